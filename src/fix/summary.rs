//! Tells a step that only announces a later one from the step that does the work.

use super::outline::{Kind, Outline};
use crate::classify::document::{Document, Step};

/// Whether a step is words before a workflow, or stands in a section with no code and has its command in a later one.
pub fn is_summary(outline: &Outline, document: &Document, step: &Step) -> bool {
    let start = step.place.span.start;
    let mut later = document.steps.iter().rev().take_while(|later| later.place.span.start > start);
    if step.call.is_none() && step.workflow.is_none() && later.clone().any(|later| later.workflow.is_some()) {
        return true;
    }
    let may_announce = step.call.is_none() || (!step.fenced && step.workflow.is_none());
    let Some(block) = outline.at(start).filter(|_| may_announce) else { return false };
    let is_heading = |&block: &usize| matches!(outline.kind(block), Kind::Heading(_));
    let Some(end) = (block + 1..outline.blocks.len()).find(is_heading) else { return false };
    let heading = (0..=block).rfind(is_heading).unwrap_or(0);
    let is_listed = outline.ancestors(block).any(|it| outline.kind(it) == Kind::Item);
    let rest = step.place.span.end..outline.blocks[block].span.end;
    let leads_to_a_stop = || document.checkpoints.iter().any(|stop| rest.contains(&stop.place.span.start));
    // Further down, a procedure in words is one of its own. As the first section, it is an outline.
    let is_procedure = step.workflow.is_some() && (1..heading).any(|it| is_heading(&it));
    let carries_out = |later: &Step| {
        later.call.is_some()
            && later.effect.category == step.effect.category
            && later.place.span.start >= outline.blocks[end].span.start
    };
    (step.call.is_some() || (is_listed && !is_procedure) || leads_to_a_stop())
        && (heading..end).all(|it| outline.kind(it) != Kind::Code)
        && later.any(carries_out)
}
