//! The phrases of `rules/languages/`, compiled into static tables.

/// A human language, by the name of its folder under `rules/languages/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Language(u8);

impl Language {
    /// Such as `en`, `ja` or `zh-Hant`.
    pub fn code(self) -> &'static str {
        ["en"][usize::from(self.0)]
    }
}
