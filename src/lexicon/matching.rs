//! Finds phrases in a sentence. All the ways to match advance together as a bit set, so nothing backtracks.

use super::cue::{Cue, Element};
use super::sentence::{Sentence, Term};
use super::{Language, tables};

/// A phrase in a sentence. `start`, `anchor` and `end` count units.
#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub cue: Cue,
    pub language: Language,
    pub start: usize,
    pub anchor: usize,
    pub end: usize,
    /// Of the anchor, in the file.
    pub offset: usize,
}

#[derive(Clone, Copy)]
enum Direction {
    Back,
    Forth,
}

impl Sentence {
    /// The phrases of every wanted cue, in the order of their anchors.
    pub fn matches(&self, wanted: impl Fn(Cue) -> bool + Copy) -> impl Iterator<Item = Match> {
        self.terms.iter().flat_map(move |term| {
            tables::phrases_anchored_by(term.id).filter(move |phrase| wanted(phrase.cue)).filter_map(move |phrase| {
                let [before, after] = phrase.sides();
                let starts = self.advance(term.start, before, Direction::Back)?;
                let ends = self.advance(term.end, after, Direction::Forth)?;
                Some(Match {
                    cue: phrase.cue,
                    language: Language(phrase.language),
                    start: starts.ilog2() as usize,
                    anchor: term.start.into(),
                    end: ends.trailing_zeros() as usize,
                    offset: self.units[usize::from(term.start)].offset,
                })
            })
        })
    }

    pub fn all(&self, cue: Cue) -> impl Iterator<Item = Match> {
        self.matches(move |it| it == cue)
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.all(cue).next().is_some()
    }

    /// The boundaries between units at which `elements` can end.
    fn advance(&self, from: u8, elements: &[Element], direction: Direction) -> Option<u128> {
        let edges = |term: &Term| match direction {
            Direction::Back => (1u128 << term.end, 1u128 << term.start),
            Direction::Forth => (1u128 << term.start, 1u128 << term.end),
        };
        elements.iter().try_fold(1u128 << from, |at, &element| {
            let crossings = |set: u16| {
                let crosses = move |term: &&Term| edges(term).0 & at != 0 && tables::sets_of(term.id).contains(&set);
                self.terms.iter().filter(crosses).map(edges)
            };
            let next = match (element, direction) {
                (Element::One(set), _) => crossings(set).fold(0, |next, (_, far)| next | far),
                (Element::Optional(set), _) => crossings(set).fold(at, |next, (_, far)| next | far),
                (Element::Not(set), _) => crossings(set).fold(at, |next, (near, _)| next & !near),
                (Element::Gap(units), Direction::Back) => (0..units).fold(at, |next, _| next | next >> 1),
                (Element::Gap(units), Direction::Forth) => (0..units).fold(at, |next, _| next | next << 1),
            };
            (next != 0).then_some(next)
        })
    }
}
