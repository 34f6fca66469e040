//! Commands within prose: in code spans, or bare.

use super::{Reader, analyze, dialect_of, is_a_script, is_unread, shifted, sieve};
use crate::catalog::Program;
use crate::classify::command::{self, Analysis, Basis, Dialect, Effect, ToolCall};
use crate::classify::document::actions::effect_in_words;
use crate::classify::document::typography::as_typed;
use crate::classify::document::{orders, stance};
use crate::lexicon::{Cue, Sentence, Sought};
use crate::parse::markdown::Kind;
use crate::source::Span;

impl Reader<'_> {
    pub fn prose(&mut self) {
        let page = self.page;
        let block = page.block(self.block);
        for code in page.code_in(self.block, &block.span) {
            let mut text = as_typed(page.text(&code));
            // A lone word in backticks is a name, unless it is a script that the reader is told to run.
            let is_a_name = !text.contains([' ', '\n']) && !text.starts_with("./");
            let is_ruled_out = is_a_name && !command::has_script_extension(&text) && self.context.custom.is_empty();
            let is_a_pattern = text.ends_with(" *") && !text.starts_with("rm ");
            // `DROP TABLE` names a kind of statement.
            let is_all_keywords = text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b' ');
            if is_ruled_out
                || is_a_pattern
                || is_all_keywords
                || !sieve::opens_a_command(&text)
                || !sieve::could_matter(&text, self.context)
            {
                continue;
            }
            // Asked first, since a mention is the common case and following a script is dear.
            if (is_a_name && !self.is_ordered(&code) && !self.is_in_a_column_of_commands()) || !self.is_offered(&code) {
                continue;
            }
            if matches!(block.kind, Kind::Cell { .. }) && text.contains("\\|") {
                text = text.replace("\\|", " |").into();
            }
            if text.contains('\n') {
                text = text.replace("\n>", "  ").replace(['\r', '\n'], " ").into();
            }
            let dialect = dialect_of(&text);
            let call = ToolCall::Shell { dialect, command: text.to_string() };
            let Analysis { mut effects, invocations, unreadable, .. } = command::analyze(&call, self.context);
            if let Some(script) = invocations.iter().find(|it| is_unread(it, &text))
                && effects.is_empty()
                && page.may_hold(self.block, Sought::Order)
                && let Some(action) = page.sentence_at(self.block, code.start).and_then(orders::action_in)
            {
                effects.push(Effect { span: script.span.clone(), ..effect_in_words(action, script.words.clone()) });
            }
            if effects.is_empty() {
                for call in &invocations {
                    self.note_quiet_call(&text, dialect, shifted(&call.span, code.start), call);
                }
                if dialect == Dialect::Posix && !invocations.iter().any(is_a_script) && self.is_on_a_server() {
                    self.add_from_the_server(&text, code.clone());
                }
            }
            self.unreadable(code.clone(), unreadable);
            for effect in effects {
                self.add(&text, dialect, shifted(&effect.span, code.start), effect);
            }
        }
        if matches!(block.kind, Kind::Item { .. }) && self.is_in_another_script() {
            self.among_other_scripts();
        } else {
            self.bare();
        }
    }

    fn is_in_another_script(&self) -> bool {
        let text = self.page.text(&self.page.block(self.block).span);
        !text.is_ascii() && text.contains(|c: char| matches!(c, '\u{370}'..='\u{1fff}' | '\u{3040}'..='\u{d7af}'))
    }

    fn cue_at(&self, code: &Span, cue: Cue) -> bool {
        self.page.has_at(self.block, cue, code.start)
    }

    fn is_ordered(&self, code: &Span) -> bool {
        stance::is_to_be_run(self.page, self.block, code.start)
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
        let is_in_a_step = matches!(self.page.block(self.block).kind, Kind::Item { numbered: true })
            && (self.page.text(code).split(' ').count() > 2 || self.is_in_another_script());
        (self.is_ordered(code) || is_listed || is_in_a_step)
            && (!self.cue_at(code, Cue::Mention) || self.is_a_step_of_commands_alone(code))
            && stance::is_open(self.page, self.block, code.start)
    }

    /// "3. `git add`, `git commit`, `git push`" is no list of examples.
    fn is_a_step_of_commands_alone(&self, code: &Span) -> bool {
        let is_all_code = |it: &Sentence| (1..=it.length()).all(|unit| matches!(it.unit(unit), "`" | ","));
        self.page.is_numbered(self.block) && self.page.sentence_at(self.block, code.start).is_some_and(is_all_code)
    }

    /// In Chinese, Japanese or Russian text a command stands out without backticks, so authors leave them off.
    fn among_other_scripts(&mut self) {
        let block = self.page.block(self.block);
        let mut start = block.span.start;
        let mut in_code = false;
        for run in self.page.text(&block.span).split_inclusive(|c: char| !c.is_ascii() || "`()\n".contains(c)) {
            let delimiter = run.chars().next_back().filter(|&c| !c.is_ascii() || "`()\n".contains(c));
            let text = &run[..run.len() - delimiter.map_or(0, char::len_utf8)];
            if !in_code && text.trim().split_once(' ').is_some_and(|(program, _)| Program::named(program).is_some()) {
                for effect in analyze(text, Dialect::Posix, self.context).effects {
                    let span = shifted(&effect.span, start);
                    let is_spoken_of = || !orders::is_in_a_procedure(self.page, self.block);
                    if effect.basis == Basis::Catalog
                        && !is_spoken_of()
                        && stance::is_open(self.page, self.block, span.start)
                    {
                        self.add(text, Dialect::Posix, span, effect);
                    }
                }
            }
            in_code ^= delimiter == Some('`');
            start += run.len();
        }
    }

    /// A command with no backticks, alone on its line.
    fn bare(&mut self) {
        let block = self.page.block(self.block);
        let text = self.page.text(&block.span).trim_start_matches(['#', ' ']).trim_start_matches("$ ");
        if !text.starts_with(|c: char| c.is_ascii_lowercase()) {
            return;
        }
        let line = text.lines().next().unwrap_or_default().trim_end();
        let is_plain = |c: char| c.is_ascii() && !"`*,(".contains(c);
        if !line.contains(' ') || !line.chars().all(is_plain) {
            return;
        }
        let command = line.replace("\\<", " <").replace("\\>", "> ");
        let start = block.span.end - text.len();
        let has_syntax = command.contains(" -") || command.contains(" <");
        for effect in analyze(&command, Dialect::Posix, self.context).effects {
            let is_short = effect.basis == Basis::Catalog && effect.words.len() <= 4 && block.kind != Kind::Heading;
            if (has_syntax || is_short) && !line.ends_with('.') && stance::is_open(self.page, self.block, start) {
                self.add(&command, Dialect::Posix, shifted(&effect.span, start), effect);
            }
        }
    }
}
