//! Checkpoints that show what they are about. A yes to one of those is no yes to a step further off.

use crate::classify::document::actions::Actions;
use crate::classify::document::checkpoints::Found;
use crate::classify::document::fence::{self, Content};
use crate::classify::document::page::Page;
use crate::lexicon::{Cue, Sentence};

const QUOTES: [char; 5] = ['"', '“', '”', '「', '」'];

/// `block` is the step's.
pub fn is_something_else(page: &Page, found: &Found, block: usize) -> bool {
    if found.checkpoint.phase_gate || found.recalled_in.is_some() {
        return false;
    }
    let is_in_another_section = page.block(found.block).section != page.block(block).section;
    asks_about_other_work(page, found)
        || is_in_an_optional_item(page, found.block, block)
        || (is_in_another_section && (is_a_comment(page, found) || tags_its_own_command(page, found)))
}

/// The question is spelt out, and speaks neither of a destructive action nor of going on: "Run the linter too?"
fn asks_about_other_work(page: &Page, found: &Found) -> bool {
    let quoted = page.text(&found.sentence.span).split(QUOTES).nth(1).filter(|it| it.ends_with(['?', '？']));
    let is_for_a_go_ahead = |it: Sentence| {
        [Cue::Consent, Cue::GoAhead, Cue::Proposal].into_iter().any(|cue| it.has(cue))
            || !Actions::spoken_of(&it).is_empty()
    };
    found.named.is_empty() && quoted.and_then(Sentence::first_of).is_some_and(|it| !is_for_a_go_ahead(it))
}

/// Whoever skips the item skips its question.
fn is_in_an_optional_item(page: &Page, stop: usize, step: usize) -> bool {
    let around = |block| std::iter::once(block).chain(page.outline.parents(block));
    around(stop)
        .any(|item| page.is_numbered(item) && page.has(item, Cue::Skippable) && !around(step).any(|it| it == item))
}

/// A comment among commands is about those.
fn is_a_comment(page: &Page, found: &Found) -> bool {
    let is_a_command = |line: &str| !line.trim().is_empty() && !line.trim().starts_with(['#', '`', '~']);
    let below = page.source.text.get(found.sentence.span.end..page.block(found.block).span.end).unwrap_or_default();
    matches!(fence::content(page, found.block), Some(Content::Commands(_))) && below.lines().skip(1).any(is_a_command)
}

/// "`make apply` (needs approval)"
fn tags_its_own_command(page: &Page, found: &Found) -> bool {
    let sentence = &found.sentence;
    let bracket = (1..=sentence.unit_at(found.offset)).rev().find(|&at| matches!(sentence.unit(at), "(" | ")"));
    !page.is_among_rules(found.block)
        && bracket.is_some_and(|at| sentence.unit(at) == "(" && sentence.unit(at - 1) == "`")
}
