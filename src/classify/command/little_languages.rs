//! Programs with a small language of their own: awk, Expect, and the clients of SFTP and FTP.

use super::expand::{UNKNOWN, is_known};
use super::walker::Provenance;
use super::wrappers::items_of;
use super::{Stream, Walker};
use crate::catalog::{Fit, Wrapper};
use crate::parse::awk::{self, FIELD};
use crate::parse::expect;

impl Walker<'_> {
    pub fn awk(&mut self, fit: &Fit<Wrapper>, input: &Stream) -> Stream {
        let args = &fit.args;
        let file = args.values(fit.entry.file.get()).next().map(|path| self.read(path));
        let text = match &file {
            Some(read) => read.as_ref().map_or("", |(_, text)| text),
            None => args.values(fit.entry.inline.get()).next().or(args.operand(0)).unwrap_or_default(),
        };
        let may_make_commands = text.contains(['"', '|']) || text.contains("system");
        if !may_make_commands || !self.spend(8 * text.len()) {
            return self.output_of("awk", args, input);
        }
        let variables = args.values("-v --assign").filter_map(|setting| setting.split_once('='));
        let program = awk::parse(text, variables.map(|(name, value)| (name, value.to_owned())).collect());
        let records = match input {
            Stream::Text(text) => items_of(text.lines()),
            _ => items_of(std::iter::empty()),
        };
        for (command, piped) in &program.commands {
            for record in records.iter().take(if command.contains(FIELD) || piped.is_some() { usize::MAX } else { 1 }) {
                let length = command.len() + piped.as_ref().map_or(0, String::len);
                if self.spend(length / FIELD.len() * record.len()) {
                    let fill = |text: &str| if text.is_empty() { record.clone() } else { text.replace(FIELD, record) };
                    let piped = piped.as_ref().map_or(Stream::Empty, |text| Stream::Text(fill(text).into()));
                    self.in_subshell(|walker| walker.run_loosely(&fill(command), Provenance::Argument, &piped));
                }
            }
        }
        // Lines such as `git branch -D {field}` may be on their way to a shell.
        let is_command = |line: &&String| line.split_once(FIELD).is_some_and(|(start, _)| start.contains(' '));
        let lines: Vec<_> = program.printed.iter().filter(is_command).map(String::as_str).collect();
        if lines.is_empty() || matches!(input, Stream::File(_) | Stream::Decoded) {
            return self.output_of("awk", args, input);
        }
        Stream::Text(lines.join("\n").replace(FIELD, &format!("{UNKNOWN}*")).into())
    }

    /// Runs what a script spawns, with all that it then types as its input.
    pub fn expect(&mut self, text: &str, provenance: Provenance) -> Stream {
        self.doubts += 1;
        for session in expect::sessions(text) {
            self.locate(provenance, self.span.clone(), session.line);
            let typed = Stream::Text(session.typed.into());
            self.in_subshell(|walker| walker.run_loosely(session.command, Provenance::Argument, &typed));
        }
        Stream::Unknown
    }

    /// Judges a session's commands, which come from an option, a batch file or the input.
    pub fn transfer(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) {
        self.doubts += 1;
        let texts = fit.args.values(fit.entry.inline.get()).map(|text| Stream::Text(text.into()));
        let files = fit.args.values(fit.entry.file.get()).filter(|path| !matches!(*path, "-" | "/dev/stdin"));
        for source in texts.chain(files.map(|path| Stream::File(path.to_owned()))).chain([input.clone()]) {
            self.feed(fit.entry.runs, &source, words);
        }
    }

    pub fn transfer_commands(&mut self, text: &str, provenance: Provenance) {
        let is_affordable = self.spend(text.len());
        for (line, number) in text.lines().zip(1..).filter(|_| is_affordable) {
            self.locate(provenance, self.span.clone(), number);
            // In a batch, `-` forgives a failure and `@` hides the command.
            let line = line.trim_start_matches([' ', '\t', '-', '@']);
            if let Some(command) = line.strip_prefix('!') {
                self.in_subshell(|walker| walker.run_loosely(command, Provenance::Argument, &Stream::Empty));
                continue;
            }
            for command in line.split([';', '&', '|']) {
                let words: Vec<_> = command.split_whitespace().map(str::to_owned).collect();
                if words.first().is_some_and(|first| !is_known(first)) {
                    self.judge_word("transfer:", "unread", &words);
                } else {
                    self.judge_as("transfer:", &words, &words);
                }
            }
        }
    }
}
