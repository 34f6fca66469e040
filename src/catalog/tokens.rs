//! How the prefilter cuts and hashes text. The build script shares this file.

/// The bit that every text has among its programs, so that a keyword with it matters alone.
pub const ANY_PROGRAM: u32 = 1 << 31;

/// The runs of ASCII letters and digits.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|run| !run.is_empty())
}

/// FNV-1a, blind to letter case and to a version at the end, and never zero.
pub fn hash(word: &str) -> u32 {
    let word = word.trim_end_matches(|last: char| last.is_ascii_digit());
    word.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193)).max(1)
}
