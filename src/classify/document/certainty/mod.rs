//! Whether a step that was found is beyond doubt.
//!
//! It may be only a mention, part of a sample, a harmless namesake, or a script's own housekeeping. Plain steps are
//! decided by rule, and the others weighed.

mod clues;
mod echoes;
mod excuses;
mod plain;

use super::actions::Actions;
use super::page::Page;
use super::scales::BEYOND_DOUBT;
use super::{Evidence, Form, Step};
use crate::classify::command::{Basis, Context};
use crate::lexicon::{Action, Cue, Sentence};
use echoes::Calls;

/// How many words of a call are looked at.
const MOST_WORDS: usize = 12;
/// Words, and names in code spans, mislead more often than a listed command does.
const LEAST_FOR_A_GUESS: i32 = 60;
/// Below this, an unlisted name in a code span is so seldom a step that even a note would be noise.
const LEAST_FOR_A_NOTE: i32 = -150;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    FarFetched,
    Doubtful,
    Sure,
}

/// Marks the steps that are doubtful, and drops those that are far-fetched.
pub fn sift(page: &Page, purpose: Option<Action>, context: &Context, steps: &mut Vec<(usize, Step)>) {
    let is_listed_in_a_fence = |(_, step): &&(usize, Step)| step.fenced && step.effect.basis == Basis::Catalog;
    let in_fences = steps.iter().filter(is_listed_in_a_fence).map(|(_, it)| Actions::covering(&it.effect)).collect();
    let calls = Calls::among(page, steps);
    let mut kept = Vec::with_capacity(steps.len());
    // One sure effect makes its command a step, and the others come with it.
    for effects in steps.chunk_by_mut(|(_, one), (_, next)| one.place.span == next.place.span) {
        let claims = effects.iter().map(|(block, step)| Claim {
            page,
            context,
            block: *block,
            step,
            purpose,
            in_fences,
            is_an_echo: calls.are_echoed_by(page, *block, step),
        });
        let certainty = claims.map(|claim| claim.certainty()).max();
        effects.iter_mut().for_each(|(_, step)| step.doubtful = certainty != Some(Certainty::Sure));
        kept.extend(effects.iter().map(|_| certainty != Some(Certainty::FarFetched)));
    }
    let mut kept = kept.into_iter();
    steps.retain(|_| kept.next() == Some(true));
}

struct Claim<'a> {
    page: &'a Page<'a>,
    context: &'a Context<'a>,
    block: usize,
    step: &'a Step,
    /// What the file is named for.
    purpose: Option<Action>,
    /// What the listed commands in the file's fences do.
    in_fences: Actions,
    /// It may only speak of what a call elsewhere in the file does.
    is_an_echo: bool,
}

impl Claim<'_> {
    fn certainty(&self) -> Certainty {
        if self.step.effect.basis == Basis::Policy {
            return Certainty::Sure;
        }
        if self.is_excused() {
            return Certainty::Doubtful;
        }
        // A fit learns from the plain steps too.
        let least = self.least_weight();
        let weight = (least.is_some() || self.page.cases.is_some()).then(|| self.weight());
        let is_a_mention =
            || !(self.step.fenced || self.step.form == Form::Script || self.is_told() || self.is_plain());
        match weight {
            _ if weight >= least => Certainty::Sure,
            Some(..LEAST_FOR_A_NOTE) if self.step.evidence() == Evidence::Guessed && is_a_mention() => {
                Certainty::FarFetched
            }
            _ => Certainty::Doubtful,
        }
    }

    /// None where no weighing can put it in doubt.
    fn least_weight(&self) -> Option<i32> {
        match (self.is_plain(), self.step.evidence()) {
            // Little is lost by doubting an echo, since its file has the call.
            (is_plain, Evidence::Worded) if self.is_an_echo => Some(if is_plain { BEYOND_DOUBT } else { i32::MAX }),
            (true, _) if self.is_told() || !self.is_an_echo => None,
            _ if self.is_an_echo => Some(BEYOND_DOUBT),
            (_, Evidence::Worded) if !self.is_expected() => Some(LEAST_FOR_A_GUESS),
            (_, Evidence::Guessed) if !self.step.fenced && self.step.effect.basis != Basis::Text => {
                Some(LEAST_FOR_A_GUESS)
            }
            _ => Some(1),
        }
    }

    /// It is a numbered order outside the project's instructions, or a step of a skill that is named for what it does.
    fn is_expected(&self) -> bool {
        let Self { page, block, step, .. } = *self;
        let is_the_purpose = step.workflow.is_some() && self.purpose.is_some_and(|it| self.is_among(Actions::one(it)));
        ((page.is_numbered(block) && !page.file.is_standing()) || is_the_purpose) && !page.is_a_checkbox(block)
    }

    /// It runs by itself, or its sentence says to run it.
    fn is_told(&self) -> bool {
        self.step.inline || self.sentence().is_some_and(|it| it.has_at(Cue::Run, self.step.place.span.start))
    }

    fn sentence(&self) -> Option<&Sentence> {
        self.page.sentence_at(self.block, self.step.place.span.start)
    }

    /// The runs of letters in the step, in lower case.
    fn words(&self) -> Vec<String> {
        let words = self.step.place.excerpt.split(|next: char| !next.is_alphabetic()).filter(|word| !word.is_empty());
        words.take(MOST_WORDS).map(str::to_lowercase).collect()
    }

    fn names_production(&self) -> bool {
        self.words().iter().any(|word| word.starts_with("prod"))
    }

    /// What the call's own words speak of: `./ship.sh deploy`.
    fn named(&self) -> Actions {
        Sentence::first_of(&self.words().join(" ")).map(|name| Actions::spoken_of(&name)).unwrap_or_default()
    }

    fn is_among(&self, actions: Actions) -> bool {
        actions.overlaps(Actions::covering(&self.step.effect))
    }
}
