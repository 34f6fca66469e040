//! Scripts that cannot be read to the end, judged by what the document says of them.

use super::{Reader, overlaps, sieve};
use crate::classify::command::{Analysis, Effect, Invocation, InvocationKind};
use crate::classify::document::actions::{Actions, effect_as_described};
use crate::classify::document::fence::Fence;
use crate::classify::document::orders;
use crate::lexicon::{Action, Sentence, Sought};
use crate::source::Span;

impl Reader<'_> {
    pub fn described_in_its_sentence(&self, text: &str, code: &Span, calls: &[Invocation]) -> Option<Effect> {
        let script =
            calls.iter().find(|it| is_unread(it, text)).filter(|_| self.page.may_hold(self.block, Sought::Order))?;
        Some(described_as(orders::action_in(self.page.sentence_at(self.block, code.start)?)?, script))
    }

    /// By its comment or, where it is nearly all that the fence shows, by the words above the fence.
    pub fn described_in_a_fence(&self, fence: &Fence, analysis: &Analysis) -> Vec<Effect> {
        let is_all_that_is_shown = sieve::statements(&fence.text).nth(2).is_none();
        let describe = |script: &Invocation| {
            let action = match fence.comments_on(&script.span).first() {
                // What was read outweighs a remark, but not an order.
                _ if script.leads_out_of_sight => is_all_that_is_shown.then(|| self.action_of_lead_in()).flatten(),
                Some(comment) => orders::action_in(&Sentence::first_of(comment)?),
                None => is_all_that_is_shown.then(|| self.action_above()).flatten(),
            };
            Some(described_as(action?, script))
        };
        // Words that a command beside it bears out are about that command.
        let explained: Actions = analysis.effects.iter().map(Actions::covering).collect();
        let is_unexplained = |effect: &Effect| !is_all_that_is_shown || !explained.overlaps(Actions::covering(effect));
        let is_unjudged = |call: &&Invocation| {
            (call.leads_out_of_sight || is_unread(call, &fence.text))
                && !overlaps(&analysis.effects, |it| &it.span, &call.span)
        };
        analysis.invocations.iter().filter(is_unjudged).filter_map(describe).filter(is_unexplained).collect()
    }

    fn action_above(&self) -> Option<Action> {
        let page = self.page;
        let in_the_heading = || orders::action_in_heading(page.sentences(page.subheadings(self.block).next()?).last()?);
        self.action_of_lead_in().or_else(in_the_heading)
    }

    fn action_of_lead_in(&self) -> Option<Action> {
        let lead_in = self.page.text_above(self.block).filter(|&it| self.page.may_hold(it, Sought::Order))?;
        orders::action_in(self.page.sentences(lead_in).last()?)
    }
}

fn described_as(action: Action, script: &Invocation) -> Effect {
    Effect { span: script.span.clone(), ..effect_as_described(action, script.words.clone()) }
}

/// A file that is only sourced, such as a virtual environment's, sets the stage for the step.
fn is_unread(call: &Invocation, text: &str) -> bool {
    call.kind == InvocationKind::UnreadScript
        && !["source ", ". "].iter().any(|it| text[call.span.clone()].starts_with(it))
}
