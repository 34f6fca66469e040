//! Builds the table of words that the prefilter looks for.

use std::collections::{BTreeMap, BTreeSet};

use super::cue::Cue;
use super::keys::{self, Key, PARTS, Sought};
use super::language::Term;
use crate::Result;

/// The keys of a part's terms, and how common each is.
type Part = BTreeMap<u64, u64>;

#[derive(Default)]
pub struct Prefilter {
    /// For each key, the phrases whose rarest part it is in, those whose next rarest, and so on.
    bits: BTreeMap<u64, [u128; PARTS]>,
    /// For each bit, how common each part of its phrases is.
    commonness: BTreeMap<usize, [u64; PARTS]>,
    /// Each phrase with each of its terms, for the test that none is hidden.
    pub samples: String,
}

impl Prefilter {
    /// `required` are the parts of a phrase that every match has.
    pub fn add(&mut self, cue: Cue, required: &[BTreeSet<Term>]) -> Result<()> {
        let Some(sought) = Sought::of(cue) else { return Ok(()) };
        let keys_of = |terms: &BTreeSet<Term>| terms.iter().map(key_of).collect::<Option<Part>>();
        let mut parts: Vec<_> = required.iter().filter_map(keys_of).collect();
        parts.sort_by_key(|part| part.values().sum::<u64>());
        let commonest = parts.last().ok_or("one part must be words, or stems of four letters")?;
        self.give_a_bit(sought, std::array::from_fn(|rank| parts.get(rank).unwrap_or(commonest)));

        for turn in 0..required.iter().map(BTreeSet::len).max().unwrap_or(0) {
            for (spelling, is_stem) in required.iter().filter_map(|terms| terms.iter().nth(turn % terms.len())) {
                self.samples.extend([spelling.as_str(), if *is_stem { "ing " } else { " " }]);
            }
            self.samples.push('\n');
        }
        Ok(())
    }

    /// Phrases that share a bit let through any mix of their parts, so each joins those to which it adds the least.
    fn give_a_bit(&mut self, sought: Sought, parts: [&Part; PARTS]) {
        let words: [Vec<_>; PARTS] = std::array::from_fn(|rank| {
            let bits_of = |key| self.bits.get(key).map_or(0, |bits| bits[rank]);
            parts[rank].iter().map(|(key, commonness)| (bits_of(key), *commonness)).collect()
        });
        let choices = sought.bits().map(|bit| {
            let before = self.commonness.get(&bit).copied().unwrap_or_default();
            let added = |rank: usize| words[rank].iter().filter(|it| it.0 >> bit & 1 == 0).map(|it| it.1).sum::<u64>();
            let after: [_; PARTS] = std::array::from_fn(|rank| before[rank] + added(rank));
            (after.iter().product::<u64>() - before.iter().product::<u64>(), bit, after)
        });
        let (_, bit, after) = choices.min().expect("each has some bits");
        self.commonness.insert(bit, after);
        for (rank, part) in parts.into_iter().enumerate() {
            part.keys().for_each(|&key| self.bits.entry(key).or_default()[rank] |= 1 << bit);
        }
    }

    pub fn tables(&self) -> String {
        // The first entry is the empty one.
        let (mut slots, mut keys, mut bits) = (vec![0; keys::SLOTS], vec![0], vec![[0; PARTS]]);
        for (&key, &own) in &self.bits {
            let slot = &mut slots[keys::slot(key)];
            if *slot == 0 {
                *slot = keys.len() as u16;
                keys.push(key);
                bits.push(own);
            } else {
                let shared = &mut bits[usize::from(*slot & !keys::SHARED_SLOT)];
                *shared = std::array::from_fn(|rank| shared[rank] | own[rank]);
                *slot |= keys::SHARED_SLOT;
            }
        }
        format!(
            "static PREFILTER_SLOTS: [u16; keys::SLOTS] = {slots:?};\n\
             static PREFILTER_KEYS: &[u64] = &{keys:?};\n\
             static PREFILTER_BITS: &[[u128; keys::PARTS]] = &{bits:?};\n"
        )
    }
}

/// The most telling key that any text with this term has, and how common it is. Short words are the common ones.
fn key_of((spelling, is_stem): &Term) -> Option<(u64, u64)> {
    let mut all = Vec::new();
    keys::for_each(spelling, |key| all.push(key));
    let last = all.len().checked_sub(1)?;
    let weigh = |(index, key): (usize, Key)| match key {
        Key::Ideographs(key) => Some((key, if key >> 32 == 0 { 3 } else { 6 })),
        Key::Word(key) => match key.ilog2() as usize / 8 + 1 {
            letters if !(*is_stem && index == last) || letters == keys::WORD_BYTES => Some((key, letters as u32)),
            letters => (letters >= keys::STEM_BYTES).then(|| (keys::stem(key), keys::STEM_BYTES as u32)),
        },
    };
    let (key, letters) = all.into_iter().enumerate().filter_map(weigh).max_by_key(|&(_, letters)| letters)?;
    Some((key, 3u64.pow(8 - letters)))
}
