//! Runs one simple command: its expansions, its assignments and its redirections.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use super::dispatch::matters;
use super::expand::distinct;
use super::walker::{Provenance, concatenate};
use super::{Stream, Walker};
use crate::parse::shell::{Part, Redirect, Simple};

impl Walker<'_> {
    /// What it prints, for each way in which it may be spelt.
    pub fn simple(&mut self, simple: &Simple, input: &Stream) -> Vec<Stream> {
        self.locate(self.provenance, simple.span.clone(), simple.line);
        self.guessed = false;
        let commands = distinct(self.expand(&simple.words));
        let (guessed, is_sure) = (self.guessed, commands.len() == 1);
        self.status = None;
        let mut outputs = Vec::new();
        let output = self.redirected(&simple.redirects, input, |walker, input| {
            if simple.words.is_empty() {
                simple.assignments.iter().for_each(|assignment| walker.assign(assignment));
                return Stream::Empty;
            }
            outputs = walker.with_assignments(&simple.assignments, |walker| walker.spellings(simple, &commands, input));
            concatenate(outputs.clone())
        });
        // A function has the status of its last command.
        let is_function = is_sure && commands[0].first().is_some_and(|name| self.functions.has(name));
        if !is_function {
            self.status = self.outcome(&simple.words, &commands, guessed);
            // A later round may hand the program other words.
            let may_matter = || commands[0].first().is_some_and(|program| matters(program));
            let has_a_variable = || simple.words.iter().flatten().any(|part| matches!(part, Part::Variable { .. }));
            if self.status.is_some() || (self.round_scopes > 0 && has_a_variable() && may_matter()) {
                self.note_switches(simple.words.iter().flatten());
            }
        }
        if matches!(output, Stream::Text(_)) { outputs } else { vec![output] }
    }

    /// Runs each way in which a command may be spelt. What one of them changes is not sure.
    fn spellings(&mut self, simple: &Simple, commands: &[Vec<String>], input: &Stream) -> Vec<Stream> {
        let run = |walker: &mut Self, words: &[String]| {
            walker.locate(walker.provenance, simple.span.clone(), simple.line);
            walker.command(words, input)
        };
        if let [words] = commands {
            return vec![run(self, words)];
        }
        let (start, mut folders, mut outputs) = (self.shell.cwd.clone(), Vec::new(), Vec::new());
        for words in commands {
            let rehearses = words.iter().any(|word| self.shell.rehearsal.as_deref() == Some(word));
            let may_assign = !rehearses && words.first().is_some_and(|name| self.functions.has(name));
            outputs.push(if may_assign { self.perhaps(|walker| run(walker, words)) } else { run(self, words) });
            self.leaving = None;
            folders.push(std::mem::replace(&mut self.shell.cwd, start.clone()));
        }
        // One folder stands for all: that in which most can be lost, and read.
        let rank = |folder: &Rc<str>| (self.is_disposable(folder), !Path::new(&**folder).is_dir());
        if folders.iter().any(|folder| *folder != start) {
            self.shell.cwd = folders.into_iter().min_by_key(rank).unwrap_or(start);
        }
        outputs
    }

    /// How many lines of a document's call stand before the present command's heredoc.
    fn heredoc_start(&self) -> Option<usize> {
        let rest = self.text.get(self.span.start..).filter(|_| self.in_document())?;
        let operator = rest.find("<<").filter(|&at| !rest[at..].starts_with("<<<"))?;
        Some(self.line_starts().partition_point(|&start| start <= self.span.start + operator))
    }

    pub fn redirected(
        &mut self,
        redirects: &[Redirect],
        input: &Stream,
        body: impl FnOnce(&mut Self, &Stream) -> Stream,
    ) -> Stream {
        let mut input = Cow::Borrowed(input);
        let mut target = None;
        for redirect in redirects {
            match redirect {
                Redirect::Read(word) => input = Cow::Owned(Stream::File(self.expand_joined(word).swap_remove(0))),
                Redirect::Text(word) => input = Cow::Owned(Stream::Text(self.expand_joined(word).join("\n").into())),
                Redirect::Write { path, stdout, append } => {
                    for path in self.expand_joined(path) {
                        self.note_write(&path);
                        if !append && self.replaces_a_database(&path) {
                            self.judge_word("files:", "database", &[">".to_owned(), path.clone()]);
                        }
                        target = if *stdout { Some((path, *append)) } else { target };
                    }
                }
            }
        }
        let has_text = redirects.iter().any(|redirect| matches!(redirect, Redirect::Text(_)));
        let heredoc = match self.provenance {
            Provenance::Call if has_text => self.heredoc_start(),
            // `ssh host bash` hands it on.
            Provenance::Argument if !has_text => self.heredoc,
            _ => None,
        };
        let outer = std::mem::replace(&mut self.heredoc, heredoc);
        let output = body(self, &input);
        self.heredoc = outer;
        let Some((path, append)) = target else { return output };
        self.store(&path, output, append);
        Stream::Empty
    }
}
