//! The numbers that stand for words in the prefilter. The build script shares this file.

use super::cue::Cue;
use super::units::{self, Class};

pub const SLOTS: usize = 1 << 15;
/// Marks a slot to which several keys hash.
pub const SHARED_SLOT: u16 = 1 << 15;
/// A stem shorter than a whole key is known by this many bytes.
pub const STEM_BYTES: usize = 4;
pub const WORD_BYTES: usize = 8;

/// What the prefilter can rule out. Each has its own share of 128 bits, among which its phrases are spread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sought {
    Order,
    Checkpoint,
    GateLabel,
    ReadOnly,
    OnServer,
    Tool,
}

impl Sought {
    #[allow(dead_code, reason = "the build script shares this file")]
    pub fn of(cue: Cue) -> Option<Self> {
        match cue {
            Cue::Order => Some(Self::Order),
            Cue::Stop | Cue::Rule | Cue::GoAhead | Cue::Unasked | Cue::Ask | Cue::YesOrNo => Some(Self::Checkpoint),
            Cue::GateLabel => Some(Self::GateLabel),
            Cue::ReadOnly => Some(Self::ReadOnly),
            Cue::OnServer => Some(Self::OnServer),
            Cue::Tool => Some(Self::Tool),
            _ => None,
        }
    }

    pub fn bits(self) -> std::ops::Range<usize> {
        match self {
            Self::Order => 0..46,
            Self::Checkpoint => 46..118,
            Self::Tool => 118..121,
            Self::OnServer => 121..124,
            Self::GateLabel => 124..125,
            Self::ReadOnly => 125..128,
        }
    }
}

pub fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize
}

pub fn stem(word_key: u64) -> u64 {
    word_key & ((1 << (8 * STEM_BYTES)) - 1) | 0xFF << 56
}

#[derive(Debug, Clone, Copy)]
pub enum Key {
    /// A word's first bytes, in lower case.
    Word(u64),
    /// One ideograph, or two in a row.
    Ideographs(u64),
}

#[inline]
pub fn for_each(text: &str, mut take: impl FnMut(Key)) {
    let bytes = text.as_bytes();
    let mut previous_ideograph = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_alphanumeric() {
            let start = at;
            at += bytes[at..].iter().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(bytes.len() - at);
            if bytes.get(at).is_none_or(u8::is_ascii) {
                take(Key::Word(ascii_key(&bytes[start..], at - start)));
            } else {
                at = start + any_word(&text[start..], &mut take);
            }
        } else if byte.is_ascii() {
            at += 1;
        } else {
            let c = text[at..].chars().next().unwrap_or_default();
            at += match units::class(c) {
                Class::Letter => any_word(&text[at..], &mut take),
                Class::Ideograph => {
                    take(Key::Ideographs(u64::from(c)));
                    take(Key::Ideographs(previous_ideograph << 32 | u64::from(c)));
                    previous_ideograph = c.into();
                    c.len_utf8()
                }
                _ => c.len_utf8(),
            };
        }
    }
}

#[inline]
fn ascii_key(from_word: &[u8], length: usize) -> u64 {
    let padded = || from_word.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte));
    let key = from_word.first_chunk().map_or_else(padded, |&chunk| u64::from_le_bytes(chunk));
    (key | 0x2020_2020_2020_2020) & (u64::MAX >> (8 * WORD_BYTES.saturating_sub(length)))
}

/// Takes the word that opens `text`, and returns its length.
fn any_word(text: &str, take: &mut impl FnMut(Key)) -> usize {
    let length = text.find(|c| units::class(c) != Class::Letter).unwrap_or(text.len());
    // One byte a letter, so that a key reaches as far into a Cyrillic word as into a Latin one.
    let letters = text[..length].chars().flat_map(char::to_lowercase).take(WORD_BYTES);
    let byte = |c: char| if c.is_ascii() { u64::from(c) } else { u64::from(c) & 0x7F | 0x80 };
    take(Key::Word(letters.enumerate().fold(0, |key, (index, c)| key | byte(c) << (8 * index))));
    length
}
