//! Commands in fences.

use super::{Content, Reader, analyze, is_a_noun, overlaps, shifted, sieve};
use crate::classify::command::{
    self, Analysis, Basis, Context, Dialect, Effect, Invocation, InvocationKind, Origin, ToolCall,
};
use crate::classify::document::fence::{self, Fence};
use crate::classify::document::layout;
use crate::classify::document::stance::{self, Stance};
use crate::lexicon::{Cue, Sentence};

impl Reader<'_> {
    pub fn fence(&mut self, content: Content, dialect: Dialect) {
        let fence = Fence::new(self.page, self.block, content);
        let Some(text) = sieve::commands_in(&fence.text, content, self.context) else { return };
        let context = Context { origin: Origin::Fence, ..*self.context };
        let mut analysis = command::analyze(&ToolCall::Shell { dialect, command: text.clone() }, &context);
        if analysis.unreadable.is_some() {
            analysis = self.line_by_line(&fence, &text, content, dialect);
        }
        let described = self.described_in_a_fence(&fence, &analysis);
        let Analysis { mut effects, invocations, .. } = analysis;
        effects.extend(described);
        for call in invocations.iter().filter(|_| effects.is_empty()) {
            self.note_quiet_call(&text, dialect, fence.in_file(&call.span), call);
        }
        let is_on_a_server = dialect == Dialect::Posix && self.is_on_a_server();
        if (effects.is_empty() && !is_on_a_server) || !self.is_to_be_run(dialect) {
            return;
        }
        for call in invocations.iter().filter(|call| is_on_a_server && call.kind == InvocationKind::Known) {
            if !overlaps(&effects, |it| &it.span, &call.span) {
                self.add_from_the_server(&text[call.span.clone()], fence.in_file(&call.span));
            }
        }
        for effect in
            effects.into_iter().filter(|it| reads_as_a_command(&fence, content, it) && !is_struck_out(&fence, it))
        {
            self.add(&text, dialect, fence.in_file(&effect.span), effect);
        }
    }

    /// SQL and whole scripts are mostly shown as reference, or to be saved.
    fn is_to_be_run(&self, dialect: Dialect) -> bool {
        let (page, block) = (self.page, self.block);
        let is_the_whole_task = || page.file.is_invocable() && (0..block).all(|it| !page.block(it).is_running_text());
        let is_source = (dialect == Dialect::Sql || fence::is_a_whole_script(page, block)) && !is_the_whole_task();
        let is_told_to_run = || page.lead_ins(block).any(|lead_in| lead_in.has(Cue::Execute));
        let is_an_example = || {
            let heading = page.subheadings(block).next().filter(|_| dialect == Dialect::Sql);
            heading.is_some_and(|it| page.has(it, Cue::Authoring) && !page.has(it, Cue::Execute))
                || page.lead_ins(block).any(|lead_in| lead_in.all(Cue::Contrast).any(|it| it.anchor == 1))
        };
        stance::of_block(page, block) == Stance::Open
            && (!is_source || is_told_to_run() || (layout::is_in_a_procedure(page, block) && !is_an_example()))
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
}

/// "Wrong: loses work" rules a command out, and "Reset (dangerous!)" only warns of it.
fn is_struck_out(fence: &Fence, effect: &Effect) -> bool {
    let calls_it_wrong = |words: Sentence| words.all(Cue::Forbidden).any(|it| it.anchor <= 1 || words.has(Cue::Ban));
    let strikes =
        |comment: &str| comment.contains(['❌', '🚫', '✗']) || Sentence::first_of(comment).is_some_and(calls_it_wrong);
    // "Never plain --force" beside `--force-with-lease` is about the other option, and "never `git add .`" about that.
    let is_about_it = |comment: &&str| {
        let mut options = comment.split(' ').filter(|word| word.len() > 2 && word.starts_with("--")).peekable();
        let mut quoted = comment.split('`').skip(1).step_by(2).filter(|code| code.contains(' ')).peekable();
        (options.peek().is_none() || options.any(|option| effect.words.iter().any(|word| word == option)))
            && (quoted.peek().is_none() || quoted.any(|code| code.split(' ').take(2).eq(effect.words.iter().take(2))))
    };
    // A longer comment explains, and its lines do not start where its sentences do.
    const LONGEST_VERDICT: usize = 3;
    let comments = fence.comments_on(&effect.span);
    let passed_over = if comments.len() > LONGEST_VERDICT { comments.len() - 1 } else { 0 };
    comments.into_iter().skip(passed_over).filter(is_about_it).any(strikes)
}

/// Fences hold remarks too, and plain ones sentences and diagrams, whose words can look like an unlisted program's.
fn reads_as_a_command(fence: &Fence, content: Content, effect: &Effect) -> bool {
    let text = &fence.text[effect.span.clone()];
    let is_a_remark = effect.basis == Basis::Words && fence.text[..effect.span.start].ends_with(" (");
    let has_syntax = text.contains(" --") || text.contains(" -c ") || text.contains(" <") || text.starts_with("./");
    let is_lower_case = text.starts_with(|c: char| !c.is_uppercase()) || text.contains('=');
    let is_a_file_name = text.contains('/') && !text.contains(' ') && !has_syntax;
    let is_listed = matches!(effect.basis, Basis::Catalog | Basis::Policy);
    let may_be_prose = content == Content::Mixed || fence.is_in_an_item(effect.span.start);
    let is_a_sentence = !is_lower_case || is_a_file_name || !(is_listed || has_syntax) || is_a_noun(text, effect);
    !(is_a_remark || (may_be_prose && is_a_sentence))
}
