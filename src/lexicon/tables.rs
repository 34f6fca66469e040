//! The compiled lexicon. It holds no pointers, so it costs nothing until it is read.

use std::ops::Range;

use yada::DoubleArray;

use super::cue::Action::{self, *};
use super::cue::Cue::{self, *};
use super::cue::Element::{self, *};
use super::cue::WordClass;
use super::keys;

pub struct Phrase {
    pub cue: Cue,
    pub action: Option<Action>,
    pub language: u8,
    /// Ranges of [`ELEMENTS`], each read outward from the anchor.
    before: Range<u16>,
    after: Range<u16>,
}

impl Phrase {
    pub fn sides(&self) -> [&'static [Element]; 2] {
        [&self.before, &self.after].map(|side| &ELEMENTS[usize::from(side.start)..usize::from(side.end)])
    }
}

// LANGUAGES, PHRASES, ELEMENTS and `set_of`; each term's SETS and the phrases that it ANCHORS; the prefilter's table.
include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));

static KEYS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lexicon.trie"));

/// The keys that `text` starts with, shortest first, with their lengths.
#[allow(unsafe_code)]
pub fn keys_opening(text: &str) -> impl Iterator<Item = (u32, usize)> {
    // SAFETY: the build script validated these bytes. Doing so again would read every page of them.
    static TRIE: std::sync::LazyLock<DoubleArray<&[u8]>> =
        std::sync::LazyLock::new(|| unsafe { DoubleArray::new_unchecked(KEYS) });
    TRIE.common_prefix_search(text)
}

/// A key has two terms: the whole word, and the stem that any ending may follow.
pub fn terms_of(key: u32, whole: bool) -> impl Iterator<Item = u32> {
    (2 * key + u32::from(!whole)..2 * key + 2).filter(|&term| !sets_of(term).is_empty())
}

pub fn is_in(term: u32, set: u16) -> bool {
    sets_of(term).binary_search(&set).is_ok()
}

fn sets_of(term: u32) -> &'static [u16] {
    &SETS[SETS_START[term as usize] as usize..SETS_START[term as usize + 1] as usize]
}

pub fn phrases_anchored_by(term: u32) -> impl Iterator<Item = &'static Phrase> {
    let ids = &ANCHORS[ANCHORS_START[term as usize] as usize..ANCHORS_START[term as usize + 1] as usize];
    ids.iter().map(|&id| &PHRASES[usize::from(id)])
}

/// The prefilter's bits for the phrases that have a word in their rarest part, in their next rarest, and so on.
///
/// No branch depends on the word. Keys that share a slot share their bits, which only lets more text through.
#[inline]
pub fn phrases_needing(key: u64) -> &'static [u128; keys::PARTS] {
    let entry = PREFILTER_SLOTS[keys::slot(key)];
    let is_shared = entry & keys::SHARED_SLOT != 0;
    let index = usize::from(entry & !keys::SHARED_SLOT);
    &PREFILTER_BITS[std::hint::select_unpredictable(is_shared | (PREFILTER_KEYS[index] == key), index, 0)]
}

pub fn cues_anchored_by(term: u32) -> u64 {
    ANCHORED_CUES[term as usize]
}
