//! The phrases of `rules/languages/` and the weights of `rules/weights/`, compiled into static tables.
//!
//! Every language is matched in every file, since real skills mix them.

mod clue;
mod cue;
mod gist;
mod keys;
mod matching;
mod sentence;
mod tables;
mod terms;
mod units;
mod weights;

pub use clue::Question;
pub use cue::{Action, Cue, WordClass};
pub use gist::Gist;
pub use keys::Sought;
pub use matching::Match;
pub use sentence::Sentence;
pub use weights::weight;

const MOST_UNITS_PER_MARKER: usize = 32;

/// A human language, by the name of its folder under `rules/languages/`. The default is English.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Language(u8);

impl Language {
    /// Such as `en`, `ja` or `zh-Hant`.
    pub fn code(self) -> &'static str {
        tables::LANGUAGES[usize::from(self.0)]
    }

    /// The language whose common words are the most frequent. English where the text seems to be in none of ours.
    pub fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut counts = [0usize; tables::LANGUAGES.len()];
        let mut units = 0;
        let mut distinct = std::collections::BTreeSet::new();
        for sentence in sentences {
            units += sentence.length();
            for marker in sentence.all(Cue::Marker) {
                // Short words of the Latin alphabet turn up in other languages by chance.
                let weight = if sentence.unit(marker.anchor).is_ascii() { 1 } else { 4 };
                counts[usize::from(marker.language.0)] += weight;
                distinct.insert((usize::from(marker.language.0), sentence.unit(marker.anchor)));
            }
        }
        let is_borne_out = |&(language, count): &(usize, &usize)| {
            let kinds = distinct.iter().filter(|it| it.0 == language).count();
            count * MOST_UNITS_PER_MARKER >= units && kinds > (units / MOST_UNITS_PER_MARKER).min(2)
        };
        let commonest = counts.iter().enumerate().rev().max_by_key(|&(_, count)| count);
        Self(commonest.filter(is_borne_out).map_or(0, |(index, _)| index as u8))
    }
}

#[test]
fn a_language_that_is_not_built_in_is_taken_for_english() {
    let code = |text: &str| Language::of(Sentence::split(text, 0..text.len(), &[]).iter()).code();
    let romanian = "Salvează baza, apoi da drumul la teste. ".to_owned() + &"Scrie rezultatul pe scurt. ".repeat(12);
    assert_eq!(
        [code(&romanian), code("Rode os testes da aplicação."), code("部署后检查 pod 日志")],
        ["en", "pt", "zh-Hans"]
    );
}
