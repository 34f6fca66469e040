//! Reads one language's folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::cue::{Action, Cue, WordClass};
use super::units::{self, Class, Spelling};
use crate::Result;

#[derive(Debug, Default, Clone, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct LanguageFile {
    /// Another language whose phrases hold here too, respelt with `characters`.
    extends: Option<String>,
    /// Pairs of a character in that language and the same in this one.
    characters: String,
    words: BTreeMap<String, String>,
    class: BTreeMap<WordClass, String>,
    order: BTreeMap<Action, Vec<String>>,
    verb: BTreeMap<Action, Vec<String>>,
    topic: BTreeMap<Action, Vec<String>>,
    cue: BTreeMap<Cue, Vec<String>>,
    /// Sentences for the tests.
    #[serde(rename = "examples")]
    _examples: toml::Table,
}

#[derive(Debug, Default)]
pub struct Language {
    words: BTreeMap<String, Vec<String>>,
    pub classes: BTreeMap<WordClass, Vec<String>>,
    pub phrases: Vec<(Cue, Option<Action>, String)>,
}

/// A spelling, and whether it is a stem.
pub type Term = (String, bool);

pub fn load(rules: &Path, code: &str, respell: &dyn Fn(String) -> String) -> Result<Language> {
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
            language.phrases.retain(|(cue, ..)| *cue != Cue::Marker);
        }
        for (name, list) in file.words {
            language.words.entry(name).or_default().extend(listed(&list));
        }
        for (class, list) in file.class {
            language.classes.entry(class).or_default().extend(listed(&list));
        }
        let by_action = [(Cue::Order, file.order), (Cue::Verb, file.verb), (Cue::Topic, file.topic)].into_iter();
        let by_action = by_action.flat_map(|(cue, table)| table.into_iter().map(move |it| (cue, Some(it.0), it.1)));
        let others = file.cue.into_iter().map(|(cue, phrases)| (cue, None, phrases));
        for (cue, action, phrases) in by_action.chain(others) {
            language.phrases.extend(phrases.into_iter().map(|phrase| (cue, action, phrase)));
        }
    }
    Ok(language)
}

fn listed(list: &str) -> impl Iterator<Item = String> {
    list.split([',', '\n']).map(str::trim).filter(|term| !term.is_empty()).map(String::from)
}

impl Language {
    pub fn terms<'a>(&self, written: impl Iterator<Item = &'a str>) -> Result<BTreeSet<Term>> {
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
