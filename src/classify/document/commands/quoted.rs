//! Commands in code spans.

use super::{Reader, dialect_of, is_a_script, shifted, sieve};
use crate::classify::command::{self, Analysis, Dialect, ToolCall};
use crate::classify::document::actions::action_of;
use crate::classify::document::typography::{as_typed, chained};
use crate::classify::document::{layout, orders, stance};
use crate::lexicon::{Cue, Sentence, Sought};
use crate::parse::markdown::Kind;
use crate::source::Span;

impl Reader<'_> {
    pub fn code_spans(&mut self) {
        let page = self.page;
        for code in page.code_in(self.block, &page.block(self.block).span) {
            let text = as_typed(page.text(&code));
            // Asked before it is read, since a mention is the common case and following a script is dear.
            if self.is_a_command(&text, &code) && self.is_offered(&code) {
                self.code_span(&chained(self.unwrapped(&text)), &code);
            }
        }
    }

    fn is_a_command(&self, text: &str, code: &Span) -> bool {
        // A lone word in backticks is a name, unless it is a script that the reader is told to run.
        let is_a_name = !text.contains([' ', '\n']) && !text.starts_with("./");
        let may_be_run = || command::has_script_extension(text) || !self.context.custom.is_empty();
        let is_a_pattern = text.ends_with(" *") && !text.starts_with("rm ");
        // `reload + push` is a formula.
        let is_a_formula = || matches!(text.split(' ').nth(1), Some("+" | "->" | "=>" | "→"));
        // `DROP TABLE` names a kind of statement.
        let is_all_keywords = || text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b' ');
        (!is_a_name || may_be_run())
            && !(is_a_pattern || is_all_keywords() || is_a_formula())
            && sieve::opens_a_command(text)
            && sieve::could_matter(text, self.context)
            && (!is_a_name || self.is_ordered(code) || self.is_in_a_column_of_commands() || self.opens_a_step(code))
    }

    /// Without a table's escapes and a paragraph's line breaks. Every byte keeps its offset.
    fn unwrapped(&self, text: &str) -> String {
        let line = text.replace("\n>", "  ").replace(['\r', '\n'], " ");
        if matches!(self.page.block(self.block).kind, Kind::Cell { .. }) { line.replace("\\|", " |") } else { line }
    }

    fn code_span(&mut self, text: &str, code: &Span) {
        let dialect = dialect_of(text);
        let call = ToolCall::Shell { dialect, command: text.into() };
        let Analysis { mut effects, invocations, unreadable, .. } = command::analyze(&call, self.context);
        self.unreadable(code.clone(), unreadable);
        if effects.is_empty() {
            effects.extend(self.described_in_its_sentence(text, code, &invocations));
        }
        if effects.is_empty() {
            invocations
                .iter()
                .for_each(|call| self.note_quiet_call(text, dialect, shifted(&call.span, code.start), call));
            if dialect == Dialect::Posix && !invocations.iter().any(is_a_script) && self.is_on_a_server() {
                self.add_from_the_server(text, code.clone());
            }
        }
        for effect in effects {
            self.add(text, dialect, shifted(&effect.span, code.start), effect);
        }
    }

    fn cue_at(&self, code: &Span, cue: Cue) -> bool {
        self.page.has_at(self.block, cue, code.start)
    }

    fn is_ordered(&self, code: &Span) -> bool {
        stance::is_to_be_run(self.page, self.block, code.start)
    }

    /// It is all that an item says, but for a label or a remark, under "Run" or "Steps".
    fn opens_a_step(&self, code: &Span) -> bool {
        let Self { page, block, .. } = *self;
        let is_over_steps = |heading| page.has(heading, Cue::Execute) || page.has(heading, Cue::Procedure);
        let is_all = |it: &Sentence| match it.unit_at(code.start) {
            1 => page.is_numbered(block) && matches!(it.unit(2), "" | "(" | ":"),
            at => at == it.length() && at > 0 && it.unit(at - 1) == ":",
        };
        matches!(page.block(block).kind, Kind::Item { .. })
            && page.sentences(block).first().is_some_and(is_all)
            && page.subheadings(block).take(1).any(is_over_steps)
    }

    fn is_in_a_column_of_commands(&self) -> bool {
        let block = self.page.block(self.block);
        matches!(block.kind, Kind::Cell { .. })
            && block.parent.is_some_and(|header| self.page.has(header, Cue::Execute))
    }

    fn is_offered(&self, code: &Span) -> bool {
        let is_listed = self.cue_at(code, Cue::Listed)
            && !self.cue_at(code, Cue::Means)
            && self.page.block(self.block).kind != Kind::Heading;
        // In a numbered step, a whole command is there to be run, however the sentence is built.
        let is_in_a_step = self.page.is_numbered(self.block)
            && (self.page.text(code).split(' ').count() > 2 || self.is_in_another_script());
        // A question of ours quotes the step that it is about, and is not a second one.
        if !self.is_ordered(code) && self.page.is_on_our_line(code.start) {
            return false;
        }
        let is_given = (self.is_ordered(code) || is_listed || is_in_a_step)
            && (!self.cue_at(code, Cue::Mention) || self.is_a_step_of_commands_alone(code));
        (is_given || self.spells_out_an_order(code)) && stance::is_open(self.page, self.block, code.start)
    }

    /// "Merge the pull request (e.g. `gh pr merge`)"
    fn spells_out_an_order(&self, code: &Span) -> bool {
        let Self { page, block, context, .. } = *self;
        let may_order = page.may_hold(block, Sought::Order) || page.may_hold(block, Sought::Verb);
        let is_a_step = may_order && layout::is_laid_out_as_a_step(page, block);
        let sentence = is_a_step.then(|| page.sentence_at(block, code.start)).flatten();
        let order = sentence
            .filter(|it| !it.has(Cue::Condition))
            .and_then(|it| orders::order_in(it).or_else(|| orders::opening_verb(it)))
            .filter(|(_, verb)| verb.offset < code.start);
        order.is_some_and(|(action, _)| super::quoted(page, code, context).iter().any(|it| action_of(it) == action))
    }

    /// "3. `git add`, `git commit`, `git push`" is no list of examples.
    fn is_a_step_of_commands_alone(&self, code: &Span) -> bool {
        let is_all_code = |it: &Sentence| (1..=it.length()).all(|unit| matches!(it.unit(unit), "`" | ","));
        self.page.is_numbered(self.block) && self.page.sentence_at(self.block, code.start).is_some_and(is_all_code)
    }
}
