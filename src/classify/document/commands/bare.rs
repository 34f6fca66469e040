//! Commands in prose that have no backticks.

use super::{Reader, analyze, is_a_noun, shifted};
use crate::catalog::Program;
use crate::classify::command::{Basis, Dialect};
use crate::classify::document::{layout, stance};
use crate::parse::markdown::Kind;

impl Reader<'_> {
    pub fn bare(&mut self) {
        if matches!(self.page.block(self.block).kind, Kind::Item { .. }) && self.is_in_another_script() {
            self.among_other_scripts();
        } else {
            self.alone_on_its_line();
        }
    }

    pub fn is_in_another_script(&self) -> bool {
        let text = self.page.text(&self.page.block(self.block).span);
        !text.is_ascii() && text.contains(|c: char| matches!(c, '\u{370}'..='\u{1fff}' | '\u{3040}'..='\u{d7af}'))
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
                    let is_spoken_of = || !layout::is_in_a_procedure(self.page, self.block);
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

    fn alone_on_its_line(&mut self) {
        let block = self.page.block(self.block);
        let text = self.page.text(&block.span).trim_start_matches(['#', ' ']).trim_start_matches("$ ");
        if !text.starts_with(|c: char| c.is_ascii_lowercase()) {
            return;
        }
        let line = text.lines().next().unwrap_or_default().trim_end();
        let is_an_option = |word: &str| word.starts_with('-') && word.contains(char::is_alphabetic);
        // In "git push -u origin topic; open the PR (as a draft).", words follow the command.
        let first = line.split_once("; ").map(|(first, _)| first).filter(|it| it.split(' ').any(is_an_option));
        let line = first.filter(|_| line.ends_with('.')).unwrap_or(line);
        let is_plain = |c: char| c.is_ascii() && !"`*,(".contains(c);
        if !line.contains(' ') || !line.chars().all(is_plain) {
            return;
        }
        let command = line.replace("\\<", " <").replace("\\>", "> ");
        let start = block.span.end - text.len();
        let has_syntax = command.split(' ').any(is_an_option) || command.contains(" <");
        for effect in analyze(&command, Dialect::Posix, self.context).effects {
            let is_short = effect.basis == Basis::Catalog
                && effect.words.len() <= 4
                && block.kind != Kind::Heading
                && !is_a_noun(line, &effect);
            if (has_syntax || is_short) && !line.ends_with('.') && stance::is_open(self.page, self.block, start) {
                self.add(&command, Dialect::Posix, shifted(&effect.span, start), effect);
            }
        }
    }
}
