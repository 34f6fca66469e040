//! A skill's first sentence often says what the whole does, and is then no step of its own.

use super::actions::action_of;
use super::page::Page;
use super::{Form, Step};
use crate::lexicon::Cue;
use crate::parse::markdown::Kind;

pub fn is_one(page: &Page, (block, step): &(usize, Step)) -> bool {
    let is_the_title = |above: usize| above == 0 && page.block(above).kind == Kind::Heading;
    page.block(*block).kind == Kind::Paragraph
        && (0..*block).all(|above| page.block(above).kind == Kind::Comment || is_the_title(above))
        && !step.inline
        && (step.form == Form::Prose || page.has_at(*block, Cue::Means, step.place.span.start))
}

/// It stays where no later step does the same.
pub fn leave_out(page: &Page, steps: &mut Vec<(usize, Step)>) {
    let [first, later @ ..] = &steps[..] else { return };
    let does_it_too =
        |(block, step): &(usize, Step)| *block != first.0 && action_of(&step.effect) == action_of(&first.1.effect);
    if is_one(page, first) && later.iter().any(does_it_too) {
        steps.remove(0);
    }
}
