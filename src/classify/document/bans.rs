//! Whatever a text may forbid outright.
//!
//! A [`Prohibition`](super::Prohibition) must be certain, since it is reported and becomes a deny rule. This reading errs
//! the other way, since all that it does is keep `fix` from writing "not without approval" beside a "never".

use super::page::Page;
use super::stance::{self, Stance};
use super::{actions, checkpoints, commands, placeholders};
use crate::classify::command::{self, Context, Effect, ToolCall};
use crate::lexicon::{Action, Cue, Sentence};
use crate::source::Source;

/// A longer ban that quotes no command is about something narrower than its verb: "never delete a test that fails".
const BARE_BAN_UNITS: usize = 4;

pub fn banned_in(source: &Source, body_start: usize, context: &Context) -> Vec<Effect> {
    let page = Page::new(source, body_start);
    let effects = |text: &str| {
        let call = ToolCall::Shell { dialect: commands::dialect_of(text), command: placeholders::fill(text) };
        if command::could_matter(text) { command::analyze(&call, context).effects } else { Vec::new() }
    };
    let mut banned = Vec::new();
    for (index, block) in page.blocks() {
        let is_listed = || {
            stance::of_block(&page, index) == Stance::Forbidden
                && page
                    .lead_ins(index)
                    .chain(page.subheadings(index).take(1).flat_map(|it| page.sentences(it)))
                    .all(is_flat)
        };
        if !block.is_prose() && is_listed() {
            let lines = page.text(&block.span).lines();
            banned.extend(lines.flat_map(|line| effects(line.trim_start_matches(['-', '*', ' ']))));
        }
        for sentence in page.sentences(index).iter().filter(|it| (it.has(Cue::Ban) || is_listed()) && is_flat(it)) {
            banned.extend(page.code_in(index, &sentence.span).flat_map(|code| effects(page.text(&code))));
            banned.extend(banned_in_words(sentence).map(|action| actions::effect_in_words(action, Vec::new())));
        }
    }
    banned
}

fn is_flat(sentence: &Sentence) -> bool {
    !sentence.has(Cue::Exception) && !sentence.has(Cue::Unasked) && checkpoints::stop_in(sentence).is_none()
}

fn banned_in_words(sentence: &Sentence) -> impl Iterator<Item = Action> {
    let is_bare = sentence.length() <= BARE_BAN_UNITS && !sentence.has(Cue::Qualifier);
    let negated = sentence.all(Cue::Topic).filter(|topic| stance::is_negated(sentence, topic.anchor));
    negated.filter_map(|topic| topic.action).filter(move |&action| is_bare || action == Action::ForcePush)
}
