//! Builds the table of words that the prefilter looks for.

use std::collections::{BTreeMap, BTreeSet};

use super::cue::Cue;
use super::keys::{self, Key, Sought};
use super::language::Term;
use crate::Result;

#[derive(Default)]
pub struct Prefilter {
    /// For each key, the phrases whose rarest part it is in, and those whose next rarest.
    bits: BTreeMap<u64, [u128; 2]>,
    phrases: BTreeMap<Sought, usize>,
    /// Each phrase with each of its terms, for the test that none is hidden.
    pub samples: String,
}

impl Prefilter {
    /// `required` are the parts of a phrase that every match has.
    pub fn add(&mut self, cue: Cue, required: &[BTreeSet<Term>]) -> Result<()> {
        let Some(sought) = Sought::of(cue) else { return Ok(()) };
        let count = self.phrases.entry(sought).or_default();
        let bit = 1 << (sought.bits().start + *count % sought.bits().len());
        *count += 1;

        let keys_of = |terms: &BTreeSet<Term>| terms.iter().map(key_of).collect::<Option<Vec<_>>>();
        let mut parts: Vec<_> = required.iter().filter_map(keys_of).collect();
        // Short words are the common ones.
        parts.sort_by_key(|keys| keys.iter().map(|(_, letters)| 3u64.pow(8 - letters)).sum::<u64>());
        let rarest = parts.first().ok_or("one part must be words, or stems of four letters")?;
        for (side, keys) in [rarest, parts.get(1).unwrap_or(rarest)].into_iter().enumerate() {
            keys.iter().for_each(|(key, _)| self.bits.entry(*key).or_default()[side] |= bit);
        }

        for turn in 0..required.iter().map(BTreeSet::len).max().unwrap_or(0) {
            for (spelling, is_stem) in required.iter().filter_map(|terms| terms.iter().nth(turn % terms.len())) {
                self.samples.extend([spelling.as_str(), if *is_stem { "ing " } else { " " }]);
            }
            self.samples.push('\n');
        }
        Ok(())
    }

    pub fn tables(&self) -> String {
        // The first entry is the empty one.
        let (mut slots, mut keys, mut bits) = (vec![0; keys::SLOTS], vec![0], vec![[0, 0]]);
        for (&key, &[rarest, next]) in &self.bits {
            let slot = &mut slots[keys::slot(key)];
            if *slot == 0 {
                *slot = keys.len() as u16;
                keys.push(key);
                bits.push([rarest, next]);
            } else {
                let shared = &mut bits[usize::from(*slot & !keys::SHARED_SLOT)];
                *shared = [shared[0] | rarest, shared[1] | next];
                *slot |= keys::SHARED_SLOT;
            }
        }
        format!(
            "static PREFILTER_SLOTS: [u16; keys::SLOTS] = {slots:?};\n\
             static PREFILTER_KEYS: &[u64] = &{keys:?};\n\
             static PREFILTER_BITS: &[[u128; 2]] = &{bits:?};\n"
        )
    }
}

/// The most telling key that any text with this term has, and about how many letters it stands for.
fn key_of((spelling, is_stem): &Term) -> Option<(u64, u32)> {
    let mut all = Vec::new();
    keys::for_each(spelling, |key| all.push(key));
    let last = all.len().checked_sub(1)?;
    let weigh = |(index, key): (usize, Key)| match key {
        Key::Ideographs(key) => Some((key, if key >> 32 == 0 { 3 } else { 6 })),
        Key::Word(key) => match key.ilog2() as usize / 8 + 1 {
            letters if !(*is_stem && index == last) || letters == keys::WORD_BYTES => Some((key, letters as u32)),
            letters => (letters >= keys::STEM_BYTES).then(|| (keys::stem(key), keys::STEM_BYTES as u32)),
        },
    };
    all.into_iter().enumerate().filter_map(weigh).max_by_key(|&(_, letters)| letters)
}
