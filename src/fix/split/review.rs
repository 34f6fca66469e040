//! Reads the parts back, for what a split would have changed in the skill's meaning.

use std::collections::HashSet;

use crate::classify::document::{Document, Step};

/// A part as it would be written, and how it reads.
pub struct Part<'a> {
    pub text: &'a str,
    pub document: Document,
}

/// The first reason to think that the parts do not add up to the `whole`.
pub fn doubt(whole: &Document, parts: &[Part]) -> Option<String> {
    new_step(whole, parts)
        .or_else(|| lost_step(whole, parts))
        .or_else(|| lost_ban(whole, parts))
        .or_else(|| stranded_variable(parts))
}

fn sense(step: &Step) -> (&str, &str) {
    (&step.place.excerpt, &step.effect.operation)
}

/// Words that summed up a later command become an order once the command is gone.
fn new_step(whole: &Document, parts: &[Part]) -> Option<String> {
    let known: HashSet<_> = whole.steps.iter().map(sense).collect();
    let new = parts[0].document.steps.iter().find(|step| !known.contains(&sense(step)))?;
    Some(format!("\"{}\" would read as an order in the part that only prepares", new.place.excerpt))
}

fn lost_step(whole: &Document, parts: &[Part]) -> Option<String> {
    let kept: HashSet<_> = parts.iter().flat_map(|part| &part.document.steps).map(sense).collect();
    let lost = whole.steps.iter().find(|step| step.call.is_some() && !kept.contains(&sense(step)))?;
    Some(format!("the command at line {} would no longer read as a step", lost.place.line()))
}

fn lost_ban(whole: &Document, parts: &[Part]) -> Option<String> {
    let lost = whole.prohibitions.iter().find(|ban| {
        let needs_it = |part: &&Part| part.document.steps.iter().any(|it| it.effect.category == ban.effect.category);
        parts
            .iter()
            .filter(needs_it)
            .any(|part| part.document.prohibitions.iter().all(|it| it.place.excerpt != ban.place.excerpt))
    })?;
    Some(format!("the ban at line {} would be missing from a part that it bears on", lost.place.line()))
}

fn stranded_variable(parts: &[Part]) -> Option<String> {
    let mut earlier = HashSet::new();
    for Part { text, .. } in parts {
        let own: HashSet<_> = assigned(text).collect();
        if let Some(name) = used(text).find(|name| earlier.contains(name) && !own.contains(name)) {
            return Some(format!("`${name}` would be set in one part and used in another"));
        }
        earlier.extend(own);
    }
    None
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn assigned(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || "`;(".contains(it));
    words
        .filter_map(|word| Some(word.split_once('=')?.0))
        .filter(|name| !name.is_empty() && name.chars().all(is_in_name))
}

fn used(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| rest.trim_start_matches('{').split(|it| !is_in_name(it)).next())
}
