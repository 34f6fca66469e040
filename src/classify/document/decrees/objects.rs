//! Whether a ban that shares a sentence with a command is about something else.

use super::clauses::is_a_break;
use crate::classify::command::Effect;
use crate::classify::document::actions::{self, Actions};
use crate::classify::document::page::Page;
use crate::lexicon::WordClass::{Filler, Pronoun, Use};
use crate::lexicon::{Cue, Match, Sentence};

/// Whether a ban has an object of its own, and so leaves alone the command at a unit, which has this effect.
pub fn spares(page: &Page, sentence: &Sentence, ban: &Match, command: usize, effect: &Effect) -> bool {
    let Some(object) = object_of(sentence, ban) else { return false };
    let is_a_force_push = actions::force_pushes(sentence).any(|it| (it.start..it.end).contains(&object));
    if ban.anchor < command {
        // "Never force-push: run `git push`"
        return is_a_force_push
            && effect.operation == "git.push"
            && (object..command).any(|at| is_a_break(sentence, at));
    }
    if is_a_force_push {
        return !effect.operation.starts_with("git.push.force");
    }
    let mut topics = sentence.all(Cue::Topic).filter(|it| it.anchor >= object);
    let names_it = topics.any(|it| it.action.is_none_or(|it| Actions::one(it).overlaps(Actions::covering(effect))));
    let is_only_placed = sentence.all(Cue::Qualifier).any(|it| it.anchor == object);
    // In "`ship` must never be part of a hotfix", the words after the ban are still about the command.
    let is_set_off = sentence.unit(ban.start - 1) == "," && sentence.unit(object) == "`";
    !names_it && !is_only_placed && (is_set_off || is_in_a_remark(sentence, ban, command) || opens_a_line(page, ban))
}

/// Whether a negation stands in brackets, with an object that is no destructive action.
pub fn is_a_remark_on_another(sentence: &Sentence, not: &Match) -> bool {
    let is_another = |object: usize| {
        !sentence.matches(|cue| matches!(cue, Cue::Topic | Cue::Qualifier)).any(|it| it.anchor >= object)
    };
    matches!(not.cue, Cue::Ban | Cue::Negation)
        && is_in_a_remark(sentence, not, 1)
        && object_of(sentence, not).is_some_and(is_another)
}

/// The first word after a ban that could be what it forbids. "Never run this" points back, and "forbidden" stands after.
fn object_of(sentence: &Sentence, ban: &Match) -> Option<usize> {
    let is_a_verdict = sentence.all(Cue::NegationAfter).any(|it| it.anchor == ban.anchor);
    let is_empty = |at: usize| (sentence.is(at, Filler) || sentence.is(at, Use)) && !sentence.is(at, Pronoun);
    let object = (ban.end..=sentence.length()).find(|&at| !is_empty(at)).filter(|_| !is_a_verdict)?;
    let word = sentence.unit(object);
    // Where words have no spaces between them, a verb cannot be told from its object.
    let is_a_word = word == "`" || (word.starts_with(char::is_alphabetic) && word.chars().all(|c| c < '\u{2e80}'));
    (is_a_word && !sentence.is(object, Pronoun)).then_some(object)
}

/// In brackets that open after the command.
fn is_in_a_remark(sentence: &Sentence, ban: &Match, command: usize) -> bool {
    (command..ban.anchor).rev().map(|at| sentence.unit(at)).find(|it| matches!(*it, "(" | ")")) == Some("(")
}

/// A line that is a command alone has no full stop, so only a capital shows that the next one is a new sentence.
fn opens_a_line(page: &Page, ban: &Match) -> bool {
    let (before, rest) = page.source.text.split_at(ban.offset);
    before.trim_end_matches([' ', '\t', '*', '>']).ends_with('\n') && rest.starts_with(char::is_uppercase)
}
