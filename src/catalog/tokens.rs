//! How the prefilters cut and hash text. The build script shares this file.

/// The bit that every text has among its programs, so that a keyword with it matters alone.
pub const ANY_PROGRAM: u64 = 1 << 63;

/// The runs of ASCII letters and digits.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    pieces(text, |byte| byte.is_ascii_alphanumeric())
}

/// The longest stretches of ASCII bytes that `is_inside` accepts.
pub fn pieces(text: &str, is_inside: impl Fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let start = end + bytes[end..].iter().position(|&byte| is_inside(byte))?;
        end = bytes[start..].iter().position(|&byte| !is_inside(byte)).map_or(bytes.len(), |length| start + length);
        Some(&text[start..end])
    })
}

/// Whether a term of a pattern asks something of the whole call, and takes no operand.
pub fn is_condition(term: &str) -> bool {
    term.starts_with(['-', '!', '@', '^'])
}

/// Of a run, blind to letter case.
pub fn hash(word: &str) -> u32 {
    fnv(0x811c_9dc5, word.as_bytes())
}

/// Of a whole file name, blind also to a version at its end. A program never shares a hash with the same word as a run.
pub fn program_hash(name: &str) -> u32 {
    fnv(0x1234_5679, name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.').as_bytes())
}

/// One bit for how a word begins, blind to letter case. A pattern that can begin in many ways has them all.
pub fn opening(word: &str) -> u128 {
    let start = &word.as_bytes()[..word.len().min(3)];
    if start.contains(&b'*') { u128::MAX } else { 1 << (fnv(0, start) % u128::BITS) }
}

fn fnv(seed: u32, word: &[u8]) -> u32 {
    word.iter().fold(seed, |hash, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193))
}
