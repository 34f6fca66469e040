//! Steps that a text leaves to a person. "Ask, then run it" would hand them back to the agent.

use super::bans::is_qualified_at;
use super::clauses::in_words;
use crate::classify::command::Effect;
use crate::classify::document::checkpoints;
use crate::classify::document::fence::lines_with_ends;
use crate::classify::document::page::Page;
use crate::lexicon::{Action, Cue, Match, Sentence};
use crate::parse::markdown::Kind;
use crate::source::Span;

/// How many units before a hand-off its subject, or a negation of it, can stand.
const LEAD: usize = 3;

pub struct HandOff {
    pub sentence: Span,
    /// The text whose steps it is about.
    pub reach: Span,
    /// What it leaves to a person wherever it is done: "deploys are human-only".
    pub actions: Vec<Effect>,
}

pub fn in_block(page: &Page, block: usize) -> Vec<HandOff> {
    if !page.block(block).is_prose() {
        return Vec::from_iter(in_a_comment(page, block));
    }
    let hand_off = |sentence: &Sentence| {
        let phrase = phrase_in(sentence).filter(|_| !page.lead_ins(block).any(|it| it.has(Cue::OnTrouble)))?;
        let is_in_words = page.code_in(block, &sentence.span).next().is_none() && !leads_in(sentence);
        let actions = if is_in_words { actions_named(sentence, &phrase).collect() } else { Vec::new() };
        Some(HandOff { sentence: sentence.span.clone(), reach: reach(page, block, sentence), actions })
    };
    page.sentences(block).iter().filter_map(hand_off).collect()
}

fn in_a_comment(page: &Page, fence: usize) -> Option<HandOff> {
    let reach = page.block(fence).span.clone();
    let mut end = reach.start;
    let comments = lines_with_ends(page.text(&reach)).filter_map(|line| {
        end += line.len();
        line.trim_start().starts_with("# ").then(|| Sentence::split(&page.source.text, end - line.len()..end, &[]))
    });
    let sentence = comments.flatten().find(|it| phrase_in(it).is_some())?.span;
    Some(HandOff { sentence, reach, actions: Vec::new() })
}

/// Not a fallback ("if it fails, have the user run it"), and not a choice between that and asking.
fn phrase_in(sentence: &Sentence) -> Option<Match> {
    let is_denied = |phrase: &Match| {
        let lead = phrase.start.saturating_sub(LEAD)..phrase.start;
        let is_in_its_clause = |not: &Match| !(not.anchor..=phrase.start).any(|at| sentence.unit(at) == ",");
        sentence
            .matches(|cue| matches!(cue, Cue::Negation | Cue::Ban))
            .any(|not| lead.contains(&not.anchor) && is_in_its_clause(&not))
    };
    let phrase = sentence.all(Cue::HandOff).find(|it| !is_denied(it))?;
    let is_for_one_case = sentence.has(Cue::Condition) || sentence.has(Cue::OnTrouble);
    (!is_for_one_case && checkpoints::stop_in(sentence).is_none()).then_some(phrase)
}

fn leads_in(sentence: &Sentence) -> bool {
    sentence.unit(sentence.length()) == ":"
}

/// "Only people push to main" leaves other pushes to the agent.
fn actions_named(sentence: &Sentence, phrase: &Match) -> impl Iterator<Item = Effect> {
    let near = phrase.start.saturating_sub(LEAD)..=phrase.end + 1;
    let is_some_pushes = |topic: &Match| topic.action == Some(Action::Push) && is_qualified_at(sentence, topic.end);
    let topics = sentence.all(Cue::Topic).filter(move |it| near.contains(&it.anchor) && !is_some_pushes(it));
    topics.filter_map(|topic| in_words(sentence, &topic))
}

/// A heading speaks for its section and a cell for its row. A sentence speaks for the command that it quotes, or else
/// for what stands on either side of it.
fn reach(page: &Page, block: usize, sentence: &Sentence) -> Span {
    let later = block + 1..page.outline.blocks.len();
    let (first, last) = match page.block(block).kind {
        Kind::Heading => (block, later.take_while(|&it| page.headings(it).any(|over| over == block)).last()),
        Kind::Cell { row } => (row, later.take_while(|&it| page.block(it).kind == Kind::Cell { row }).last()),
        _ if leads_in(sentence) => (block, page.introduced_by(block).last()),
        _ if page.code_in(block, &sentence.span).next().is_some() => return sentence.span.clone(),
        _ => {
            let fence_above = block.checked_sub(1).filter(|&it| !page.block(it).is_prose());
            let is_a_new_item = matches!(page.block(block).kind, Kind::Item { .. });
            (fence_above.filter(|_| !is_a_new_item).unwrap_or(block), page.introduced_by(block).last())
        }
    };
    page.block(first).span.start..page.block(last.unwrap_or(block)).span.end
}
