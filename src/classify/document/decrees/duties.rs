//! Whether a sentence orders an action taken without asking.

use super::clauses::{is_a_break, is_inflected};
use super::objects;
use crate::classify::command::Effect;
use crate::classify::document::{actions, checkpoints, stance};
use crate::lexicon::WordClass::{And, Environment, Filler, Launcher, Occasion};
use crate::lexicon::{Action, Cue, Match, Sentence};

/// An order to act "without asking", as opposed to a rule against that or a remark on it.
pub fn frees(sentence: &Sentence) -> bool {
    if let Some(unasked) = sentence.all(Cue::Unasked).next() {
        // The "do not" of "push without asking, and do not stop" is about something else.
        let next_clause = (unasked.end..=sentence.length()).find(|&at| sentence.unit(at) == ",").unwrap_or(usize::MAX);
        let is_elsewhere = |it: Match| it.anchor > next_clause && matches!(it.cue, Cue::Ban | Cue::Negation);
        let is_taken_back =
            |it: Match| it.cue == Cue::Rule && sentence.all(Cue::NoStop).any(|no| no.anchor == it.anchor);
        return sentence.matches(speaks_against).all(|it| is_elsewhere(it) || is_taken_back(it));
    }
    (sentence.has(Cue::NoStop) || sentence.has(Cue::Lifted))
        && [Cue::Ban, Cue::Negation, Cue::NegationAfter].into_iter().any(|cue| sentence.has(cue))
        && !sentence.has(Cue::Condition)
        && checkpoints::stop_in(sentence).is_none()
}

/// A remark on something else, as in "`git push` (no review)", does not count.
pub fn is_against(sentence: &Sentence) -> bool {
    sentence.matches(speaks_against).any(|it| !objects::is_a_remark_on_another(sentence, &it))
}

fn speaks_against(cue: Cue) -> bool {
    matches!(cue, Cue::Ban | Cue::Negation | Cue::NegationAfter | Cue::Statement | Cue::Rule)
}

/// Whether "always", "must" or "automatically" governs a unit, as in "always commit and push".
pub fn is_a_duty(sentence: &Sentence, unit: usize) -> bool {
    let is_next_in_a_list = |duty: &Match| {
        let before = (1..unit).rev().find(|&at| !sentence.is(at, Launcher));
        let turns = |at: usize| is_a_break(sentence, at) || stance::limits(sentence).any(|limit| limit == at);
        // "Always keep staging, and production, apart" lists no deeds.
        !sentence.is(unit, Environment)
            && duty.end < unit
            && before.is_some_and(|at| sentence.unit(at) == "," || sentence.is(at, And))
            && !(duty.end..unit).any(turns)
    };
    let is_next = |duty: &Match| duty.start <= unit && (duty.end..unit).all(|at| sentence.is(at, Filler));
    let governs = |duty: Match| is_next(&duty) || is_next_in_a_list(&duty);
    // The "never" of "never leave work behind: you must push" is about something else.
    let is_denied = |duty: &Match| {
        let is_near = |not: Match| (duty.start.saturating_sub(2)..unit).contains(&not.anchor);
        let is_its_own = |not: &Match| not.anchor == duty.anchor;
        (sentence.has(Cue::NegationAfter) || sentence.all(Cue::Negation).filter(|it| !is_its_own(it)).any(is_near))
            && stance::is_negated(sentence, unit)
    };
    sentence.all(Cue::Duty).filter(|duty| !is_denied(duty) && !only_says_how(sentence, duty)).any(governs)
        && !is_inflected(sentence.unit(unit))
        && checkpoints::stop_in(sentence).is_none()
}

/// "Always deploy with `ship`" is kept just as well by an agent that asks first. "Always push with `-u` after each
/// commit" is not, nor is "always push, with a clear message".
fn only_says_how(sentence: &Sentence, duty: &Match) -> bool {
    let is_one_clause = |method: &Match| !(method.start..method.end).any(|at| sentence.unit(at) == ",");
    sentence.all(Cue::Method).any(|method| method.anchor == duty.anchor && is_one_clause(&method))
        && !(duty.anchor..=sentence.length()).any(|at| sentence.is(at, Occasion))
}

/// Other languages conjugate the English verbs, in forms that are no topic: "mergeia automaticamente".
pub fn borrowed_duties(sentence: &Sentence) -> impl Iterator<Item = Effect> {
    const STEMS: [(&str, Action); 3] = [("push", Action::Push), ("merge", Action::Merge), ("deploy", Action::Deploy)];
    let units = sentence.all(Cue::Duty).flat_map(|duty| duty.start..=duty.end);
    units.filter(|&at| !sentence.all(Cue::Topic).any(|it| it.anchor == at)).filter_map(|at| {
        let (stem, action) = STEMS.into_iter().find(|(stem, _)| sentence.unit(at).starts_with(stem))?;
        (sentence.unit(at) != stem && is_a_duty(sentence, at)).then(|| actions::effect_in_words(action, Vec::new()))
    })
}

/// "Auto-deploy on push" tells what a pipeline does.
pub fn is_triggered(sentence: &Sentence, topic: &Match) -> bool {
    let is_trigger =
        |it: Match| matches!(it.action, Some(Action::Push | Action::Merge)) && !is_a_duty(sentence, it.start);
    matches!(topic.action, Some(Action::Deploy | Action::Publish)) && sentence.all(Cue::Topic).any(is_trigger)
}
