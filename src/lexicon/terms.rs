//! The terms of the lexicon that a sentence holds.

use super::tables;
use crate::source::Span;

/// A term of the lexicon, over the units `start..end`.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub id: u32,
    pub start: u8,
    pub end: u8,
}

#[derive(Debug, Clone)]
pub struct Terms {
    /// In the order of their starts.
    pub all: Vec<Term>,
    /// For each unit, the index of the first term that starts there or later.
    first: Vec<usize>,
    /// The bit of every cue that one of them could anchor.
    pub anchored: u64,
    /// In units.
    pub longest: u8,
}

impl Terms {
    /// `unit` gives the span in `spelling` of each of `count` units.
    pub fn look_up(spelling: &str, count: usize, unit: impl Fn(usize) -> Span) -> Self {
        let mut terms =
            Self { all: Vec::with_capacity(count + 8), first: Vec::with_capacity(count), anchored: 0, longest: 0 };
        for start in 0..count {
            terms.first.push(terms.all.len());
            let (from, mut last) = (unit(start).start, start);
            for (key, length) in tables::keys_opening(&spelling[from..]) {
                while unit(last).end < from + length {
                    last += 1;
                }
                for id in tables::terms_of(key, unit(last).end == from + length) {
                    let term = Term { id, start: start as u8, end: (last + 1).min(127) as u8 };
                    terms.anchored |= tables::cues_anchored_by(id);
                    terms.longest = terms.longest.max(term.end - term.start);
                    terms.all.push(term);
                }
            }
        }
        terms
    }

    pub fn starting_in(&self, units: Span) -> &[Term] {
        let first = |unit: usize| self.first.get(unit).copied().unwrap_or(self.all.len());
        &self.all[first(units.start)..first(units.end)]
    }
}
