//! Finds phrases in a sentence. All the ways to match advance together as a bit set, so nothing backtracks.

use super::cue::{Action, Cue, Element, WordClass};
use super::sentence::Sentence;
use super::terms::Term;
use super::{Language, tables};

/// A phrase in a sentence. `start`, `anchor` and `end` count units.
#[derive(Debug, Clone, Copy)]
pub struct Match {
    pub cue: Cue,
    /// For an order or a topic.
    pub action: Option<Action>,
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
        self.matches_among(&self.terms().all, wanted)
    }

    fn matches_among<'a>(
        &'a self,
        anchors: &'a [Term],
        wanted: impl Fn(Cue) -> bool + Copy,
    ) -> impl Iterator<Item = Match> {
        anchors.iter().flat_map(move |term| {
            tables::phrases_anchored_by(term.id).filter(move |phrase| wanted(phrase.cue)).filter_map(move |phrase| {
                let [before, after] = phrase.sides();
                let starts = self.advance(term.start, before, Direction::Back)?;
                let ends = self.advance(term.end, after, Direction::Forth)?;
                Some(Match {
                    cue: phrase.cue,
                    action: phrase.action,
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
        let may_have = self.terms().anchored & cue.bit() != 0;
        may_have.then(|| self.matches(move |it| it == cue)).into_iter().flatten()
    }

    /// Whether a phrase of this cue is anchored on the unit at an offset in the file.
    pub fn has_at(&self, cue: Cue, offset: usize) -> bool {
        let unit = self.unit_at(offset);
        self.matches_among(self.terms().starting_in(unit..unit + 1), move |it| it == cue).next().is_some()
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.all(cue).next().is_some()
    }

    pub fn is(&self, unit: usize, class: WordClass) -> bool {
        self.terms().starting_in(unit..unit + 1).iter().any(|term| tables::is_in(term.id, tables::set_of(class)))
    }

    /// The boundaries between units at which `elements` can end.
    fn advance(&self, from: u8, elements: &[Element], direction: Direction) -> Option<u128> {
        elements.iter().try_fold(1u128 << from, |at, &element| {
            let next = match (element, direction) {
                (Element::One(set), _) => self.cross(at, set, direction).1,
                (Element::Optional(set), _) => at | self.cross(at, set, direction).1,
                (Element::Not(set), _) => at & !self.cross(at, set, direction).0,
                (Element::Gap(units), Direction::Back) => (0..units).fold(at, |next, _| next | next >> 1),
                (Element::Gap(units), Direction::Forth) => (0..units).fold(at, |next, _| next | next << 1),
            };
            (next != 0).then_some(next)
        })
    }

    /// Of the terms of a set that touch a boundary in `at`: their near edges, and their far ones.
    fn cross(&self, at: u128, set: u16, direction: Direction) -> (u128, u128) {
        let terms = self.terms();
        let (first, last) = (at.trailing_zeros() as usize, at.ilog2() as usize);
        let starts = match direction {
            Direction::Back => first.saturating_sub(terms.longest.into())..last,
            Direction::Forth => first..last + 1,
        };
        let (mut near_edges, mut far_edges) = (0, 0);
        for &Term { id, start, end } in terms.starting_in(starts) {
            let (near, far) = if matches!(direction, Direction::Back) { (end, start) } else { (start, end) };
            if at >> near & 1 == 1 && tables::is_in(id, set) {
                (near_edges, far_edges) = (near_edges | 1 << near, far_edges | 1 << far);
            }
        }
        (near_edges, far_edges)
    }
}
