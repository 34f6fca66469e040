//! The numbers that stand for words in the prefilter. The build script shares this file.

use std::ops::Range;

use super::cue::Cue;
use super::units::{self, Class};

pub const SLOTS: usize = 1 << 15;
/// Marks a slot to which several keys hash.
pub const SHARED_SLOT: u16 = 1 << 15;
/// A stem shorter than a whole key is known by this many bytes.
pub const STEM_BYTES: usize = 4;
pub const WORD_BYTES: usize = 8;
/// How many of a phrase's parts are looked for.
pub const PARTS: usize = 3;

/// What the prefilter can rule out. Each has its own share of 128 bits, among which its phrases are spread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sought {
    Order,
    Verb,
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
            Cue::Verb => Some(Self::Verb),
            Cue::Stop | Cue::Rule | Cue::GoAhead | Cue::Unasked | Cue::Ask | Cue::YesOrNo | Cue::Hint => {
                Some(Self::Checkpoint)
            }
            Cue::GateLabel => Some(Self::GateLabel),
            Cue::ReadOnly => Some(Self::ReadOnly),
            Cue::OnServer => Some(Self::OnServer),
            Cue::Tool => Some(Self::Tool),
            _ => None,
        }
    }

    pub fn bits(self) -> Range<usize> {
        match self {
            Self::Order => 0..40,
            Self::Verb => 40..46,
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
    let mut previous_ideograph = 0;
    for_each_run(
        text.as_bytes(),
        #[inline(always)]
        |run| match ascii_key(&text.as_bytes()[run.start..], run.len()) {
            Some(key) => take(Key::Word(key)),
            None => in_any_script(&text[run], &mut previous_ideograph, &mut take),
        },
    );
}

/// Each stretch between ASCII spaces and punctuation.
///
/// Where a word ends cannot be predicted, so the ends are read off a bit mask rather than found by a test of each byte.
#[inline]
fn for_each_run(text: &[u8], mut take: impl FnMut(Range<usize>)) {
    let is_inside = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let mut carried = 0;
    for (chunk, offset) in text.chunks(64).zip((0..).step_by(64)) {
        let mut padded = [0; 64];
        padded[..chunk.len()].copy_from_slice(chunk);
        let inside = packed(padded.map(|byte| is_inside(byte).into()));
        let mut starts = inside & !(inside << 1 | carried);
        carried = inside >> 63;
        while starts != 0 {
            let start = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let mut end = offset + start + (inside >> start).trailing_ones() as usize;
            if end == offset + 64 {
                end += text[end..].iter().take_while(|&&byte| is_inside(byte)).count();
            }
            take(offset + start..end);
        }
    }
}

/// Ones and zeros as bits, the first lowest. One multiplication gathers eight.
#[inline]
fn packed(flags: [u8; 64]) -> u64 {
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

#[inline]
fn ascii_key(from_run: &[u8], length: usize) -> Option<u64> {
    let padded = || from_run.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte));
    let key = from_run.first_chunk().map_or_else(padded, |&chunk| u64::from_le_bytes(chunk));
    let key = (key | 0x2020_2020_2020_2020) & (u64::MAX >> (8 * WORD_BYTES.saturating_sub(length)));
    (key.to_le_bytes().is_ascii() && (length <= WORD_BYTES || from_run[..length].is_ascii())).then_some(key)
}

fn in_any_script(mut run: &str, previous_ideograph: &mut u64, take: &mut impl FnMut(Key)) {
    while let Some(c) = run.chars().next() {
        let length = match units::class(c) {
            Class::Letter => any_word(run, take),
            Class::Ideograph => {
                take(Key::Ideographs(u64::from(c)));
                take(Key::Ideographs(*previous_ideograph << 32 | u64::from(c)));
                *previous_ideograph = c.into();
                c.len_utf8()
            }
            _ => c.len_utf8(),
        };
        run = &run[length..];
    }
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
