//! The parts of a sentence that bans and duties share.

use crate::classify::command::Effect;
use crate::classify::document::actions;
use crate::lexicon::WordClass::{And, Filler, Or};
use crate::lexicon::{Match, Sentence};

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
