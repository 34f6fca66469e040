//! The phrases of `rules/languages/`, compiled into static tables.
//!
//! Every language is matched in every file, since real skills mix them.

mod cue;
mod gist;
mod keys;
mod matching;
mod sentence;
mod tables;
mod units;

pub use cue::{Action, Cue};
pub use gist::Gist;
pub use keys::Sought;
pub use matching::Match;
pub use sentence::Sentence;

/// A human language, by the name of its folder under `rules/languages/`. The default is English.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Language(u8);

impl Language {
    /// Such as `en`, `ja` or `zh-Hant`.
    pub fn code(self) -> &'static str {
        tables::LANGUAGES[usize::from(self.0)]
    }

    /// The language whose common words are the most frequent.
    pub fn of<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut counts = [0usize; tables::LANGUAGES.len()];
        for marker in sentences.flat_map(|sentence| sentence.all(Cue::Marker)) {
            counts[usize::from(marker.language.0)] += 1;
        }
        let commonest = counts.iter().enumerate().rev().max_by_key(|&(_, count)| count);
        Self(commonest.map_or(0, |(index, _)| index as u8))
    }
}
