//! Commands in fences.

use super::{Content, Reader, analyze, is_unread, overlaps, shifted, sieve};
use crate::classify::command::{self, Analysis, Basis, Dialect, Effect, Invocation, InvocationKind, ToolCall};
use crate::classify::document::actions::{Actions, effect_in_words};
use crate::classify::document::fence::Fence;
use crate::classify::document::orders;
use crate::classify::document::stance::{self, Stance};
use crate::lexicon::{Cue, Sentence, Sought};

impl Reader<'_> {
    pub fn fence(&mut self, content: Content, dialect: Dialect) {
        let fence = Fence::new(self.page, self.block, content);
        let Some(text) = sieve::commands_in(&fence.text, content, self.context) else { return };
        let mut analysis = command::analyze(&ToolCall::Shell { dialect, command: text.clone() }, self.context);
        if analysis.unreadable.is_some() {
            analysis = self.line_by_line(&fence, &text, content, dialect);
        }
        let described = self.described_scripts(&fence, &analysis);
        let mut effects = analysis.effects;
        effects.extend(described);
        for call in analysis.invocations.iter().filter(|_| effects.is_empty()) {
            self.note_quiet_call(&text, dialect, fence.in_file(&call.span), call);
        }
        let is_on_a_server = dialect == Dialect::Posix && self.is_on_a_server();
        if (effects.is_empty() && !is_on_a_server) || stance::of_block(self.page, self.block) != Stance::Open {
            return;
        }
        for call in analysis.invocations.iter().filter(|call| is_on_a_server && call.kind == InvocationKind::Known) {
            if !overlaps(&effects, |it| &it.span, &call.span) {
                self.add_from_the_server(&text[call.span.clone()], fence.in_file(&call.span));
            }
        }
        // SQL and whole scripts are mostly shown as reference or to be saved.
        let is_source = dialect == Dialect::Sql || fence.text.starts_with("#!");
        let is_told_to_run = || self.page.lead_ins(self.block).any(|lead_in| lead_in.has(Cue::Execute));
        let is_an_example = || {
            let heading = self.page.subheadings(self.block).next().filter(|_| dialect == Dialect::Sql);
            heading.is_some_and(|it| self.page.has(it, Cue::Authoring) && !self.page.has(it, Cue::Execute))
                || self.page.lead_ins(self.block).any(|lead_in| lead_in.all(Cue::Contrast).any(|it| it.anchor == 1))
        };
        if is_source && !is_told_to_run() && (!orders::is_in_a_procedure(self.page, self.block) || is_an_example()) {
            return;
        }
        for effect in effects {
            let is_prose = content == Content::Mixed && !reads_as_a_command(&fence.text[effect.span.clone()], &effect);
            let warns = |comment: &&str| {
                comment.contains(['❌', '🚫', '✗']) || sentences(comment).first().is_some_and(calls_it_wrong)
            };
            // A word in brackets is not a subshell: "only by PR (direct push forbidden)".
            let is_an_aside = effect.basis == Basis::Words && fence.is_in_brackets(&effect.span);
            if !is_prose && !is_an_aside && !fence.comments_on(&effect.span).iter().any(warns) {
                self.add(&text, dialect, fence.in_file(&effect.span), effect);
            }
        }
    }

    /// One line of output or pseudocode must not hide the commands around it.
    fn line_by_line(&mut self, fence: &Fence, text: &str, content: Content, dialect: Dialect) -> Analysis {
        let mut all = Analysis::default();
        for span in sieve::statements(text) {
            let part = analyze(&text[span.clone()], dialect, self.context);
            all.effects.extend(part.effects.into_iter().map(|it| Effect { span: shifted(&it.span, span.start), ..it }));
            all.invocations.extend(
                part.invocations.into_iter().map(|it| Invocation { span: shifted(&it.span, span.start), ..it }),
            );
            self.unreadable(fence.in_file(&span), part.unreadable.filter(|_| content != Content::Mixed));
        }
        all
    }

    /// Scripts that cannot be read, judged by their comment or by the sentence that introduces them.
    fn described_scripts(&self, fence: &Fence, analysis: &Analysis) -> Vec<Effect> {
        let unread = analysis.invocations.iter().filter(|call| is_unread(call, &fence.text));
        let is_all_that_is_shown = sieve::statements(&fence.text).nth(2).is_none();
        let describe = |call: &Invocation| {
            let comment = fence.comments_on(&call.span).first().map(|comment| sentences(comment));
            let lead_in = || {
                self.page
                    .sentences(self.page.text_above(self.block).filter(|&it| self.page.may_hold(it, Sought::Order))?)
                    .last()
            };
            let heading = || self.page.sentences(self.page.subheadings(self.block).next()?).last();
            let action = match &comment {
                Some(comment) => orders::action_in(comment.first()?),
                None if !is_all_that_is_shown => None,
                None => lead_in().and_then(orders::action_in).or_else(|| orders::action_in_heading(heading()?)),
            }?;
            Some(Effect { span: call.span.clone(), ..effect_in_words(action, call.words.clone()) })
        };
        // Words that a command beside it bears out are about that command.
        let explained: Actions = analysis.effects.iter().map(Actions::covering).collect();
        let is_unexplained = |effect: &Effect| !is_all_that_is_shown || !explained.overlaps(Actions::covering(effect));
        let unjudged = unread.filter(|call| !overlaps(&analysis.effects, |it| &it.span, &call.span));
        unjudged.filter_map(describe).filter(is_unexplained).collect()
    }
}

/// "Wrong: loses work" rules a command out, and "Reset (dangerous!)" only warns of it.
fn calls_it_wrong(comment: &Sentence) -> bool {
    comment.all(Cue::Forbidden).any(|it| it.anchor <= 1 || comment.has(Cue::Ban))
}

fn sentences(text: &str) -> Vec<Sentence> {
    Sentence::split(text, 0..text.len(), &[])
}

/// A plain block holds sentences and diagrams too, whose words can look like an unlisted program's.
fn reads_as_a_command(text: &str, effect: &Effect) -> bool {
    let has_syntax = text.contains(" --") || text.contains(" <") || text.starts_with("./");
    let is_lower_case = text.starts_with(|c: char| !c.is_uppercase()) || text.contains('=');
    let is_a_file_name = text.contains('/') && !text.contains(' ') && !has_syntax;
    is_lower_case && !is_a_file_name && (effect.basis == Basis::Catalog || effect.basis == Basis::Policy || has_syntax)
}
