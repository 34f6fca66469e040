//! Compiles `rules/languages/` into a trie of terms and tables of phrases. `docs/languages.md` has the syntax.

#[path = "../../lexicon/cue.rs"]
mod cue;
#[path = "../../lexicon/keys.rs"]
mod keys;
mod language;
mod prefilter;
#[path = "../../lexicon/units.rs"]
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::Result;
use cue::{Action, Cue, Element, WordClass};
use language::{Language, Term, load};
use prefilter::Prefilter;

#[derive(Default)]
struct Tables {
    sets: BTreeMap<BTreeSet<Term>, u16>,
    anchors: BTreeMap<Term, Vec<u16>>,
    anchored_cues: BTreeMap<Term, u64>,
    /// The set of each class of words.
    classes: Vec<(WordClass, u16)>,
    elements: Vec<Element>,
    phrases: Vec<String>,
    prefilter: Prefilter,
}

pub fn compile(rules: &Path, out: &Path) -> Result<()> {
    let mut codes: Vec<String> =
        fs::read_dir(rules)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect::<Result<_>>()?;
    codes.retain(|code| rules.join(code).is_dir());
    codes.sort_by_key(|code| (code != "en", code.clone()));
    let mut tables = Tables::default();
    let mut classes: BTreeMap<WordClass, BTreeSet<Term>> = BTreeMap::new();
    for (index, code) in codes.iter().enumerate() {
        let language = load(rules, code, &|text| text)?;
        for (cue, action, phrase) in &language.phrases {
            tables
                .add(&language, index, (*cue, *action), phrase)
                .map_err(|error| format!("{code}: `{phrase}`: {error}"))?;
        }
        for (class, words) in &language.classes {
            classes.entry(*class).or_default().extend(language.terms(words.iter().map(String::as_str))?);
        }
    }
    for (class, terms) in classes {
        let set = tables.set(terms)?;
        tables.classes.push((class, set));
    }
    tables.write(&codes, out)
}

impl Tables {
    fn add(
        &mut self,
        language: &Language,
        language_index: usize,
        (cue, action): (Cue, Option<Action>),
        phrase: &str,
    ) -> Result<()> {
        let parts: Vec<&str> = phrase.split_whitespace().collect();
        let only = (parts.len() == 1).then_some(0);
        let anchor = parts.iter().position(|part| part.starts_with('@')).or(only).ok_or("mark the anchor with @")?;
        let id = u16::try_from(self.phrases.len())?;
        let terms = language.terms(parts[anchor].trim_start_matches('@').split('|'))?;
        for term in &terms {
            self.anchors.entry(term.clone()).or_default().push(id);
            *self.anchored_cues.entry(term.clone()).or_default() |= cue.bit();
        }
        self.set(terms)?;
        let required = parts.iter().filter(|part| !part.starts_with(['~', '!', '[']));
        let required = required.map(|part| language.terms(part.trim_start_matches('@').split('|')));
        self.prefilter.add(cue, &required.collect::<Result<Vec<_>>>()?)?;
        let start = self.elements.len();
        for part in parts[..anchor].iter().rev().chain(&parts[anchor + 1..]) {
            let element = self.element(language, part)?;
            self.elements.push(element);
        }
        let (before, after) = (start..start + anchor, start + anchor..self.elements.len());
        self.phrases.push(format!(
            "Phrase {{ cue: {cue:?}, action: {action:?}, language: {language_index}, before: {before:?}, after: {after:?} }}"
        ));
        Ok(())
    }

    fn element(&mut self, language: &Language, part: &str) -> Result<Element> {
        let mut set = |written: &str| self.set(language.terms(written.split('|'))?);
        Ok(if let Some(units) = part.strip_prefix('~') {
            Element::Gap(units.parse()?)
        } else if let Some(written) = part.strip_prefix('!') {
            Element::Not(set(written)?)
        } else if let Some(written) = part.strip_prefix('[').and_then(|part| part.strip_suffix(']')) {
            Element::Optional(set(written)?)
        } else {
            Element::One(set(part)?)
        })
    }

    fn set(&mut self, terms: BTreeSet<Term>) -> Result<u16> {
        let next = u16::try_from(self.sets.len())?;
        Ok(*self.sets.entry(terms).or_insert(next))
    }

    fn write(&self, codes: &[String], out: &Path) -> Result<()> {
        let mut sets_of: BTreeMap<Term, Vec<u16>> = BTreeMap::new();
        for (terms, &set) in &self.sets {
            terms.iter().for_each(|term| sets_of.entry(term.clone()).or_default().push(set));
        }
        sets_of.values_mut().for_each(|sets| sets.sort_unstable());
        let keys: BTreeSet<&String> = sets_of.keys().map(|(key, _)| key).collect();
        let numbered: Vec<(&String, u32)> = keys.iter().copied().zip(0..).collect();
        let trie = yada::builder::DoubleArrayBuilder::build(&numbered)?;
        fs::write(out.join("lexicon.trie"), yada::DoubleArray::new(trie)?.0)?;

        let mut code = format!("pub const LANGUAGES: [&str; {}] = {codes:?};\n", codes.len());
        writeln!(code, "static PHRASES: &[Phrase] = &[{}];", self.phrases.join(",\n"))?;
        writeln!(code, "static ELEMENTS: &[Element] = &{:?};", self.elements)?;
        let arms: String = self.classes.iter().map(|(class, set)| format!("WordClass::{class:?} => {set},")).collect();
        writeln!(code, "pub fn set_of(class: WordClass) -> u16 {{ match class {{ {arms} }} }}")?;
        let terms: Vec<Term> = keys.iter().flat_map(|&key| [(key.clone(), false), (key.clone(), true)]).collect();
        let cues: Vec<u64> = terms.iter().map(|term| self.anchored_cues.get(term).copied().unwrap_or(0)).collect();
        writeln!(code, "static ANCHORED_CUES: &[u64] = &{cues:?};")?;
        for (name, lists) in [("SETS", &sets_of), ("ANCHORS", &self.anchors)] {
            let (mut starts, mut all) = (vec![0], Vec::<u16>::new());
            for term in &terms {
                all.extend(lists.get(term).into_iter().flatten());
                starts.push(all.len());
            }
            writeln!(code, "static {name}: &[u16] = &{all:?};\nstatic {name}_START: &[u32] = &{starts:?};")?;
        }
        code.push_str(&self.prefilter.tables());
        fs::write(out.join("lexicon-samples.txt"), &self.prefilter.samples)?;
        Ok(fs::write(out.join("lexicon.rs"), code)?)
    }
}
