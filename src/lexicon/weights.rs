//! The compiled weights of `rules/weights/`.

use super::clue::{self, Question};

// The sorted KEYS, their WEIGHTS, and where each bucket STARTS.
include!(concat!(env!("OUT_DIR"), "/weights.rs"));

/// Above zero, a clue speaks for a yes. Most clues weigh nothing.
pub fn weight(question: Question, clue: &[&str]) -> i32 {
    let key = clue::key(question, clue.iter().copied());
    let bucket = clue::bucket(key);
    let mut entries = usize::from(STARTS[bucket])..usize::from(STARTS[bucket + 1]);
    entries.find(|&at| KEYS[at] == key).map_or(0, |at| WEIGHTS[at].into())
}
