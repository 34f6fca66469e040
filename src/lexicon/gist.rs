//! A quick look at a text's words, which rules most text out before it is cut into sentences.
//!
//! A phrase needs its rarest parts. Where one is absent, the phrase cannot match.

use super::keys::{self, Key, Sought};
use super::tables;

#[derive(Debug, Clone, Copy)]
pub struct Gist(u128);

impl Gist {
    pub fn of(text: &str) -> Self {
        let mut present = [0; keys::PARTS];
        keys::for_each(
            text,
            #[inline(always)]
            |key| {
                let mut note = |key| {
                    present.iter_mut().zip(tables::phrases_needing(key)).for_each(|(all, bits)| *all |= bits);
                };
                let (Key::Word(whole) | Key::Ideographs(whole)) = key;
                note(whole);
                if matches!(key, Key::Word(_)) {
                    note(keys::stem(whole));
                }
            },
        );
        Self(present.into_iter().fold(u128::MAX, |all, part| all & part))
    }

    pub fn may_hold(self, sought: Sought) -> bool {
        self.0 >> sought.bits().start & ((1 << sought.bits().len()) - 1) != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lexicon::Sentence;

    /// Every phrase of every language, spelt out with each of its terms in turn, as the build script wrote them.
    const SAMPLES: &str = include_str!(concat!(env!("OUT_DIR"), "/lexicon-samples.txt"));

    #[test]
    fn hides_no_phrase() {
        let mut matched = 0;
        for text in SAMPLES.lines().flat_map(|line| [line.into(), line.to_uppercase(), line.replace(' ', "**\n")]) {
            for sentence in Sentence::split(&text, 0..text.len(), &[]) {
                for sought in sentence.matches(|_| true).filter_map(|found| Sought::of(found.cue)) {
                    assert!(Gist::of(&text).may_hold(sought), "{sought:?} in {text:?}");
                    matched += 1;
                }
            }
        }
        assert!(matched > SAMPLES.lines().count());
    }

    #[test]
    fn words_are_cut_alike_wherever_they_stand() {
        let keys_of = |text: &str| {
            let mut all = Vec::new();
            keys::for_each(text, |(Key::Word(key) | Key::Ideographs(key))| all.push(key));
            all
        };
        let words = ["Push", "it", "confirmation", "部署", "aprovação", &"long".repeat(40), "a"];
        let apart: Vec<_> = words.into_iter().flat_map(keys_of).collect();
        assert_eq!(apart.len(), 10);
        for (indent, between) in (0..=64).flat_map(|indent| [" ", "**, ", "—"].map(|between| (indent, between))) {
            assert_eq!(keys_of(&(" ".repeat(indent) + &words.join(between))), apart);
        }
    }

    #[test]
    fn rules_out_ordinary_prose() {
        let gist = Gist::of("Read the file and list its functions.");
        assert!(!gist.may_hold(Sought::Order) && !gist.may_hold(Sought::Checkpoint));
    }
}
