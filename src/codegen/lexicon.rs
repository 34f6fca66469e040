//! Compiles `rules/languages/` into a trie of terms and tables of phrases. `docs/languages.md` has the syntax.

#[path = "../lexicon/cue.rs"]
mod cue;
#[path = "../lexicon/units.rs"]
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use serde::Deserialize;

use crate::Result;
use cue::{Action, Cue, Element};
use units::{Class, Spelling};

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct LanguageFile {
    /// Another language whose phrases hold here too, respelt with `characters`.
    extends: Option<String>,
    /// Pairs of a character in that language and the same in this one.
    characters: String,
    words: BTreeMap<String, String>,
    order: BTreeMap<Action, Vec<String>>,
    topic: BTreeMap<Action, Vec<String>>,
    cue: BTreeMap<Cue, Vec<String>>,
    /// Sentences for the tests.
    #[serde(rename = "examples")]
    _examples: toml::Table,
}

#[derive(Debug, Default)]
struct Language {
    words: BTreeMap<String, Vec<String>>,
    phrases: Vec<(Cue, String)>,
}

/// A spelling, and whether it is a stem.
type Term = (String, bool);

#[derive(Default)]
struct Tables {
    sets: BTreeMap<BTreeSet<Term>, u16>,
    anchors: BTreeMap<Term, Vec<u16>>,
    elements: Vec<Element>,
    phrases: Vec<String>,
}

pub fn compile(rules: &Path, out: &Path) -> Result<()> {
    let mut codes: Vec<String> =
        fs::read_dir(rules)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect::<Result<_>>()?;
    codes.retain(|code| rules.join(code).is_dir());
    codes.sort_by_key(|code| (code != "en", code.clone()));
    let mut tables = Tables::default();
    for (index, code) in codes.iter().enumerate() {
        let language = load(rules, code, &|text| text)?;
        for (cue, phrase) in &language.phrases {
            tables.add(&language, index, *cue, phrase).map_err(|error| format!("{code}: `{phrase}`: {error}"))?;
        }
    }
    tables.write(&codes, out)
}

fn load(rules: &Path, code: &str, respell: &dyn Fn(String) -> String) -> Result<Language> {
    let mut paths: Vec<_> = fs::read_dir(rules.join(code))?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "toml") && !path.ends_with("fix.toml"));
    paths.sort();
    let mut language = Language::default();
    for path in paths {
        let file: LanguageFile = toml::from_str(&respell(fs::read_to_string(&path)?))
            .map_err(|error| format!("{}: {error}", path.display()))?;
        if let Some(base) = &file.extends {
            let pairs =
                file.characters.split_whitespace().filter_map(|pair| pair.chars().next().zip(pair.chars().nth(1)));
            let pairs: BTreeMap<char, char> = pairs.collect();
            language = load(rules, base, &|text| text.chars().map(|c| *pairs.get(&c).unwrap_or(&c)).collect())?;
            language.phrases.retain(|(cue, _)| *cue != Cue::Marker);
        }
        for (name, list) in file.words {
            let terms = list.split([',', '\n']).map(str::trim).filter(|term| !term.is_empty());
            language.words.entry(name).or_default().extend(terms.map(String::from));
        }
        let orders = file.order.into_iter().map(|(action, phrases)| (Cue::Order(action), phrases));
        let topics = file.topic.into_iter().map(|(action, phrases)| (Cue::Topic(action), phrases));
        for (cue, phrases) in orders.chain(topics).chain(file.cue) {
            language.phrases.extend(phrases.into_iter().map(|phrase| (cue, phrase)));
        }
    }
    Ok(language)
}

impl Language {
    fn terms<'a>(&self, written: impl Iterator<Item = &'a str>) -> Result<BTreeSet<Term>> {
        let mut terms = BTreeSet::new();
        for term in written {
            if let Some(name) = term.strip_prefix('<').and_then(|name| name.strip_suffix('>')) {
                let words = self.words.get(name).ok_or(format!("no words are named {name}"))?;
                terms.extend(self.terms(words.iter().map(String::as_str))?);
            } else {
                terms.insert((spell(term)?, term.ends_with('*')));
            }
        }
        Ok(terms)
    }
}

fn spell(term: &str) -> Result<String> {
    let mut spelling = Spelling::default();
    let term = term.replace('_', " ");
    let mut rest = term.as_str();
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        match units::class(c) {
            Class::Letter => {
                length = units::word_length(rest);
                spelling.push(&rest[..length], false)
            }
            Class::Ideograph => spelling.push(&rest[..length], true),
            Class::Mark(mark) => spelling.push(&mark.to_string(), false),
            Class::Space if [units::CODE, units::START, units::END].contains(&c) => spelling.push(&rest[..1], false),
            Class::Space => 0,
        };
        rest = &rest[length..];
    }
    if spelling.text.is_empty() { Err(format!("`{term}` spells nothing").into()) } else { Ok(spelling.text) }
}

impl Tables {
    fn add(&mut self, language: &Language, language_index: usize, cue: Cue, phrase: &str) -> Result<()> {
        let parts: Vec<&str> = phrase.split_whitespace().collect();
        let only = (parts.len() == 1).then_some(0);
        let anchor = parts.iter().position(|part| part.starts_with('@')).or(only).ok_or("mark the anchor with @")?;
        let id = u16::try_from(self.phrases.len())?;
        let terms = language.terms(parts[anchor].trim_start_matches('@').split('|'))?;
        terms.iter().for_each(|term| self.anchors.entry(term.clone()).or_default().push(id));
        self.set(terms)?;
        let start = self.elements.len();
        for part in parts[..anchor].iter().rev().chain(&parts[anchor + 1..]) {
            let element = self.element(language, part)?;
            self.elements.push(element);
        }
        let (before, after) = (start..start + anchor, start + anchor..self.elements.len());
        self.phrases.push(format!(
            "Phrase {{ cue: {cue:?}, language: {language_index}, before: {before:?}, after: {after:?} }}"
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
        let keys: BTreeSet<&String> = sets_of.keys().map(|(key, _)| key).collect();
        let numbered: Vec<(&String, u32)> = keys.iter().copied().zip(0..).collect();
        let trie = yada::builder::DoubleArrayBuilder::build(&numbered)?;
        fs::write(out.join("lexicon.trie"), yada::DoubleArray::new(trie)?.0)?;

        let mut code = format!("pub const LANGUAGES: [&str; {}] = {codes:?};\n", codes.len());
        writeln!(code, "static PHRASES: &[Phrase] = &[{}];", self.phrases.join(",\n"))?;
        writeln!(code, "static ELEMENTS: &[Element] = &{:?};", self.elements)?;
        for (name, lists) in [("SETS", &sets_of), ("ANCHORS", &self.anchors)] {
            let (mut starts, mut all) = (vec![0], Vec::<u16>::new());
            for term in keys.iter().flat_map(|&key| [(key.clone(), false), (key.clone(), true)]) {
                all.extend(lists.get(&term).into_iter().flatten());
                starts.push(all.len());
            }
            writeln!(code, "static {name}: &[u16] = &{all:?};\nstatic {name}_START: &[u32] = &{starts:?};")?;
        }
        Ok(fs::write(out.join("lexicon.rs"), code)?)
    }
}
