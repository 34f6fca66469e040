//! Whether a sentence forbids an action wherever it is taken.

use super::clauses::{ends_a_list_item, ends_a_phrase, in_words, is_a_break, is_inflected};
use crate::classify::command::Effect;
use crate::classify::document::actions;
use crate::classify::document::stance::{self, is_flat, limits, speaks_of_asking};
use crate::lexicon::WordClass::{Filler, Oneself, Or, Pronoun, UsualObject, UsualRemote};
use crate::lexicon::{Action, Cue, Match, Sentence};

/// A ban this short has no room to be narrower than its verb, as "never delete a test that fails" is.
const BARE_BAN_UNITS: usize = 4;

/// Where "yourself" stands, if nothing else limits the ban.
pub fn reserved_up_to(sentence: &Sentence) -> Option<usize> {
    let is_reserved = limits(sentence).all(|unit| sentence.is(unit, Oneself)) && !speaks_of_asking(sentence);
    limits(sentence).next().filter(|_| is_reserved)
}

pub fn is_qualified_at(sentence: &Sentence, unit: usize) -> bool {
    sentence.all(Cue::Qualifier).any(|it| it.anchor == unit) && !sentence.is(unit + 1, UsualRemote)
}

/// The actions that a sentence forbids wherever they are taken.
pub fn banned_in_words(sentence: &Sentence) -> impl Iterator<Item = Effect> {
    let is_flat = is_flat(sentence);
    let is_bare = is_flat && sentence.length() <= BARE_BAN_UNITS && !sentence.has(Cue::Qualifier);
    let is_forced = |topic: &Match| actions::force_pushes(sentence).any(|it| it.anchor == topic.anchor);
    let is_only_reserved = reserved_up_to(sentence).is_some();
    // "Do not delete it" is about one thing.
    let keeps_one = |topic: &Match| {
        let is_bare_any = sentence.unit(topic.end) == "any" && topic.end == sentence.length();
        topic.action == Some(Action::Delete) && (sentence.is(topic.end, Pronoun) || is_bare_any)
    };
    sentence
        .all(Cue::Topic)
        .filter(move |topic| stance::is_negated(sentence, topic.anchor) && !keeps_one(topic))
        .filter_map(move |topic| {
            let is_whole = (is_flat || is_only_reserved) && is_banned_whole(sentence, &topic);
            // "No merge conflicts" bans no merge.
            let is_a_noun = sentence.unit(topic.start.saturating_sub(1)) == "no" && topic.end <= sentence.length();
            let is_bare = is_bare && !is_a_noun && !is_inflected(sentence.unit(topic.anchor));
            (is_bare || is_whole || (is_flat && is_forced(&topic))).then(|| in_words(sentence, &topic))?
        })
}

/// Whether a verb hangs on a ban, alone or in a list, and nothing after it narrows it.
fn is_banned_whole(sentence: &Sentence, verb: &Match) -> bool {
    let is_plain = |at: usize| sentence.is(at, Filler) || sentence.is(at, UsualObject);
    let rest = |from: usize| (from..=sentence.length()).find(|&at| !is_plain(at));
    let is_narrowed = rest(verb.end).is_some_and(|at| {
        // The verbs of "never push or merge to main" share what follows the last.
        let mut list = (at..=sentence.length()).take_while(|&at| !is_a_break(sentence, at));
        !ends_a_phrase(sentence, at) || list.any(|at| is_qualified_at(sentence, at) && !sentence.is(at - 1, Or))
    });
    let before = (1..verb.start).rev().find(|&at| !sentence.is(at, Filler)).unwrap_or(0);
    // "No push" mostly tells what something leaves out.
    sentence.all(Cue::Ban).filter(|ban| sentence.unit(ban.anchor) != "no").any(|ban| {
        let is_placed = sentence.all(Cue::Qualifier).any(|it| it.anchor < ban.anchor);
        if ban.anchor > verb.anchor {
            // Where the ban closes the sentence, whatever narrows it stands before the verb.
            let is_first = before <= 2;
            return is_first
                && !is_placed
                && ban.anchor - verb.end <= BARE_BAN_UNITS
                && sentence.all(Cue::NegationAfter).any(|it| it.anchor == ban.anchor);
        }
        // In "never log the names of hosts/databases", the slash joins two nouns.
        let joins_nouns =
            sentence.unit(before) == "/" && before > ban.end + 1 && !ends_a_list_item(sentence, before - 2);
        let is_listed = ends_a_list_item(sentence, before)
            && !joins_nouns
            && !(ban.end..verb.start).any(|at| is_a_break(sentence, at));
        let is_relative =
            sentence.unit(before) == "that" && (ban.end..before).any(|at| sentence.unit(at).starts_with("any"));
        let is_verb = is_relative || !is_inflected(sentence.unit(verb.anchor));
        (before < ban.end || is_listed || is_relative)
            && is_verb
            && !is_narrowed
            && !stance::is_stated(sentence, ban.anchor)
    })
}
