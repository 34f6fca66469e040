//! Reads the parts back, for what a split would have changed in the skill's meaning.

use std::collections::HashSet;

use crate::classify::command::{Context, Effect};
use crate::classify::document::{self, Decree, Document, Step};
use crate::fix::files::line_end;
use crate::source::Source;

/// A text, and how it reads.
pub struct Part<'a> {
    pub source: &'a Source,
    pub document: &'a Document,
}

/// The first reason to think that the parts do not add up to the `whole`.
pub fn doubt(whole: &Part, parts: &[Part], context: &Context) -> Option<String> {
    early_step(whole, parts)
        .or_else(|| lost_step(whole.document, parts))
        .or_else(|| lost_ban(whole, parts, context))
        .or_else(|| stranded_variable(parts))
}

fn sense(step: &Step) -> (&str, &str) {
    (&step.place.excerpt, &step.effect.operation)
}

/// The model may start the first part, so it must hold no step, unless that was in doubt or a cell of a table that
/// describes later work. Even words that summed up a later command become one, once that command is gone.
fn early_step(Part { source, document: whole }: &Part, parts: &[Part]) -> Option<String> {
    let known = |early: &Step| whole.steps.iter().find(|step| sense(step) == sense(early));
    let is_in_table = |step: &Step| source.text[source.line_span(step.place.line())].trim_start().starts_with('|');
    let is_no_order = |step: &Step| step.doubtful || (step.announces && is_in_table(step));
    let early = parts[0].document.steps.iter().find(|early| known(early).is_none_or(|step| !is_no_order(step)))?;
    let line = known(early).map(|step| format!(" (line {})", step.place.line())).unwrap_or_default();
    Some(format!("\"{}\"{line} would read as a step in the part that only prepares", early.place.excerpt))
}

/// A skill's summary of itself is no step beside the work, but would be one in the `first` part. It goes to the last.
pub fn move_summary(texts: &mut [String], first: &Document, whole: &Document) {
    let ([text, .., last], Some(step)) = (texts, first.steps.first()) else { return };
    let (before, rest) = (&text[..step.place.span.start], &text[step.place.span.end..]);
    let is_new = step.call.is_none() && whole.steps.iter().all(|known| sense(known) != sense(step));
    if !is_new || !before.ends_with('\n') {
        return;
    }
    let rest = rest.trim_start_matches(['.', '。', '!']).trim_start();
    let span = before.len()..text.len() - rest.len();
    let sentence = text[span.clone()].trim_end();
    if !last.contains(sentence) {
        let eol = line_end(last);
        let title = format!("{}{eol}", before.trim_end().lines().last().unwrap_or_default());
        let Some(at) = last.find(&title).filter(|_| title.starts_with('#')) else { return };
        last.insert_str(at + title.len(), &format!("{eol}{sentence}{eol}"));
    }
    text.replace_range(span, "");
}

fn lost_step(whole: &Document, parts: &[Part]) -> Option<String> {
    let kept: HashSet<_> = parts.iter().flat_map(|part| &part.document.steps).map(sense).collect();
    let lost = whole.steps.iter().find(|step| step.call.is_some() && !kept.contains(&sense(step)))?;
    Some(format!("the command at line {} would no longer read as a step", lost.place.line()))
}

fn lost_ban(whole: &Part, parts: &[Part], context: &Context) -> Option<String> {
    let all = bans(whole, context);
    let lost = parts.iter().find_map(|part| {
        let kept = bans(part, context);
        let bears_on_it = |ban: &&Effect| part.document.steps.iter().any(|step| step.effect.category == ban.category);
        all.iter().filter(bears_on_it).find(|ban| kept.iter().all(|it| it.operation != ban.operation))
    })?;
    Some(format!("its ban on `{}` would be missing from a part that it bears on", lost.operation))
}

pub fn bans(Part { source, document }: &Part, context: &Context) -> Vec<Effect> {
    let decrees = document::decrees_in(source, &document.frontmatter, context).into_iter();
    decrees
        .filter_map(
            |decree| {
                if let Decree::Ban(effect, _) | Decree::Reserved(effect, _) = decree { Some(effect) } else { None }
            },
        )
        .collect()
}

fn stranded_variable(parts: &[Part]) -> Option<String> {
    let mut earlier = HashSet::new();
    for text in parts.iter().map(|part| &part.source.text) {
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
