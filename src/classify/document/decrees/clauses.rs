//! The parts of a sentence that bans and duties share.

use crate::classify::command::Effect;
use crate::classify::document::actions;
use crate::lexicon::WordClass::{And, Filler, Or};
use crate::lexicon::{Cue, Match, Sentence};

/// The units that limit a ban. In "never deploy; the user will when it is ready", the "when" is about another's work.
pub fn limits(sentence: &Sentence) -> impl Iterator<Item = usize> {
    let is_in_a_reason = |unit: usize| {
        let clause = (1..unit).rev().find(|&at| matches!(sentence.unit(at), "—" | "–" | ";"));
        clause.is_some_and(|start| sentence.all(Cue::OtherActor).any(|actor| (start..unit).contains(&actor.anchor)))
    };
    sentence.all(Cue::Exception).map(|it| it.anchor).filter(move |&unit| !is_in_a_reason(unit))
}

/// An action's effect. Its words are the verb, and the object if there is one.
pub fn in_words(sentence: &Sentence, verb: &Match) -> Option<Effect> {
    let object = (verb.end..=sentence.length()).find(|&at| !sentence.is(at, Filler));
    let words = [verb.anchor].into_iter().chain(object.filter(|&at| !ends_a_phrase(sentence, at)));
    Some(actions::effect_in_words(verb.action?, words.map(|at| sentence.unit(at).into()).collect()))
}

/// "Deploys", "deployed" and "deployment" describe, and order nothing.
pub fn is_inflected(word: &str) -> bool {
    ["s", "ed", "ing", "ment"].iter().any(|ending| word.ends_with(ending))
}

pub fn is_a_break(sentence: &Sentence, at: usize) -> bool {
    matches!(sentence.unit(at), "—" | "–" | ":" | "(" | ")")
}

pub fn ends_a_list_item(sentence: &Sentence, at: usize) -> bool {
    matches!(sentence.unit(at), "," | "/") || sentence.is(at, Or) || sentence.is(at, And)
}

/// Not a colon or a closing bracket: "never delete:" and "logs (do not delete)" have their object elsewhere.
pub fn ends_a_phrase(sentence: &Sentence, at: usize) -> bool {
    ends_a_list_item(sentence, at) || matches!(sentence.unit(at), "—" | "–" | "(")
}
