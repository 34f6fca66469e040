//! Parses each script once, however often and with whatever arguments it is run.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::parse::code::Code;
use crate::parse::shell::Parsed;
use crate::parse::tasks::Tasks;

/// Shorter text is parsed anew each time.
const SHORTEST_KEPT: usize = 256;
/// Past this much text of one kind, a shelf starts afresh. What is parsed from it is up to fifty times larger.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Parses {
    /// By whether `<name>` is a placeholder.
    pub trees: Shelf<bool, Parsed>,
    /// By whether `#` begins a comment.
    pub programs: Shelf<bool, Code>,
    /// Fish scripts, spelt as Bash.
    pub fish: Shelf<(), String>,
    /// By path, and by the kind of runner.
    pub tasks: Shelf<(String, u8), Option<Arc<Tasks>>>,
}

/// What was parsed from each text, in each `Way` that it was read.
#[derive(Debug)]
pub struct Shelf<Way, T>(Mutex<Kept<Way, T>>);

#[derive(Debug)]
struct Kept<Way, T> {
    by_way: BTreeMap<Way, BTreeMap<Box<str>, Arc<T>>>,
    bytes: usize,
}

impl<Way, T> Default for Shelf<Way, T> {
    fn default() -> Self {
        Self(Mutex::new(Kept { by_way: BTreeMap::new(), bytes: 0 }))
    }
}

impl<Way: Ord, T> Shelf<Way, T> {
    /// `parse` gives nothing if the caller cannot afford it.
    pub fn get(&self, way: Way, text: &str, parse: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        if text.len() <= SHORTEST_KEPT {
            return parse().map(Arc::new);
        }
        if let Some(known) = self.kept().by_way.get(&way).and_then(|texts| texts.get(text)) {
            return Some(known.clone());
        }
        // Without the lock, so that other threads go on.
        let parsed = Arc::new(parse()?);
        let mut kept = self.kept();
        if kept.bytes > KEPT_BYTES {
            *kept = Kept { by_way: BTreeMap::new(), bytes: 0 };
        }
        kept.bytes += text.len();
        kept.by_way.entry(way).or_default().insert(text.into(), parsed.clone());
        Some(parsed)
    }

    fn kept(&self) -> MutexGuard<'_, Kept<Way, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[test]
fn a_text_is_parsed_once_in_each_way_while_there_is_room() {
    let shelf = Shelf::default();
    let [one, other, huge] = [("a", 1000), ("b", 1000), ("c", KEPT_BYTES)].map(|(text, count)| text.repeat(count));
    let asked = [
        (true, &one),
        (true, &one),
        (false, &one),
        (true, &other),
        (true, &huge),
        (true, &huge),
        (false, &other),
        (true, &one),
    ];
    let turns = asked.into_iter().enumerate().map(|(turn, (way, text))| *shelf.get(way, text, || Some(turn)).unwrap());
    assert_eq!(turns.collect::<Vec<_>>(), [0, 0, 2, 3, 4, 4, 6, 7]);
}
