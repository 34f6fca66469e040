//! A quick look at a text's words, which rules most text out before it is cut into sentences.
//!
//! A phrase needs its two rarest parts. Where either is absent, the phrase cannot match.

use super::keys::{self, Key, Sought};
use super::tables;

#[derive(Debug, Clone, Copy)]
pub struct Gist(u128);

impl Gist {
    pub fn of(text: &str) -> Self {
        let (mut rarest, mut next_rarest) = (0, 0);
        keys::for_each(
            text,
            #[inline(always)]
            |key| {
                let (Key::Word(whole) | Key::Ideographs(whole)) = key;
                for key in [whole, keys::stem(whole)] {
                    let [first, second] = tables::phrases_needing(key);
                    (rarest, next_rarest) = (rarest | first, next_rarest | second);
                }
            },
        );
        Self(rarest & next_rarest)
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
    fn rules_out_ordinary_prose() {
        let gist = Gist::of("Read the file and list its functions.");
        assert!(!gist.may_hold(Sought::Order) && !gist.may_hold(Sought::Checkpoint));
    }
}
