//! Steps through a shell tree: lists, pipes, branches, loops and redirections.

use std::borrow::Cow;

use super::expand::is_known;
use super::walker::concatenate;
use super::{Stream, Walker};
use crate::catalog::glob;
use crate::parse::shell::{self, Node, Redirect, Simple, Word};

impl Walker<'_> {
    pub fn run(&mut self, node: &Node, input: &Stream) -> Stream {
        self.deeper(|walker| walker.step(node, input))
    }

    fn step(&mut self, node: &Node, input: &Stream) -> Stream {
        match node {
            Node::Simple(simple) => self.simple(simple, input),
            Node::Sequence(nodes) => concatenate(nodes.iter().map(|node| self.run(node, input)).collect()),
            Node::Pipeline(stages) => {
                stages.iter().fold(input.clone(), |piped, stage| self.in_subshell(|walker| walker.run(stage, &piped)))
            }
            Node::Subshell(body) => self.in_subshell(|walker| walker.run(body, input)),
            Node::Maybe(body) => self.maybe(body, input),
            Node::If { condition, then, otherwise } => match self.decide(condition, input) {
                Some(true) => self.run(then, input),
                Some(false) => self.run(otherwise, input),
                None => concatenate(vec![self.maybe(then, input), self.maybe(otherwise, input)]),
            },
            Node::Case { subject, arms } => self.case(subject, arms, input),
            Node::For { variable, words, body } => {
                let values = self.expand(words).concat();
                self.set(variable, values);
                self.maybe(body, input)
            }
            Node::While(body) => {
                let outer = std::mem::replace(&mut self.looping, true);
                let output = self.maybe(body, input);
                self.looping = outer;
                output
            }
            Node::Function { name, body } => {
                self.functions.insert(name.clone(), (body.clone(), self.provenance));
                Stream::Empty
            }
            Node::Redirected { body, redirects } => {
                self.redirected(redirects, input, |walker, input| walker.run(body, input))
            }
            Node::Expand(words) => {
                self.expand(words);
                Stream::Empty
            }
        }
    }

    fn maybe(&mut self, node: &Node, input: &Stream) -> Stream {
        let outer = std::mem::replace(&mut self.uncertain, true);
        let output = self.run(node, input);
        self.uncertain = outer;
        output
    }

    /// Runs a condition, and gives its outcome if it only compares text that is known.
    fn decide(&mut self, condition: &Node, input: &Stream) -> Option<bool> {
        self.run(condition, input);
        let Node::Simple(Simple { words, .. }) = condition else { return None };
        let is_plain = |part: &shell::Part| matches!(part, shell::Part::Text { .. } | shell::Part::Variable { .. });
        if self.looping || !words.iter().flatten().all(is_plain) {
            return None;
        }
        self.guessed = false;
        let [words] = &self.expand(words)[..] else { return None };
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            _ if self.guessed || !words.iter().all(|word| is_known(word)) => None,
            ["test", left, operator @ ("=" | "==" | "!="), right]
            | ["[", left, operator @ ("=" | "==" | "!="), right, "]"] => Some((left == right) != (operator == "!=")),
            _ => None,
        }
    }

    /// Runs the arms that the subject can reach, so that `./ops.sh status` is not taken for `./ops.sh deploy`.
    fn case(&mut self, subject: &Word, arms: &[(Vec<String>, Node)], input: &Stream) -> Stream {
        self.guessed = false;
        let mut values = self.expand_joined(subject);
        let is_open = self.guessed || !values.iter().all(|value| is_known(value));
        let is_single = values.len() == 1 && !self.looping;
        let mut outputs = Vec::new();
        for (patterns, body) in arms {
            let before = values.len();
            values.retain(|value| !patterns.iter().any(|pattern| glob(pattern, value)));
            if is_open || patterns.iter().any(|pattern| pattern.contains(['[', '?', '$', '(', '"', '\''])) {
                outputs.push(self.maybe(body, input));
            } else if values.len() < before {
                outputs.push(if is_single { self.run(body, input) } else { self.maybe(body, input) });
            }
        }
        concatenate(outputs)
    }

    fn simple(&mut self, simple: &Simple, input: &Stream) -> Stream {
        self.locate(self.provenance, simple.span.clone(), simple.line);
        let mut commands = self.expand(&simple.words);
        commands.dedup();
        self.redirected(&simple.redirects, input, |walker, input| {
            let run = |walker: &mut Self| {
                simple.assignments.iter().for_each(|assignment| walker.assign(assignment));
                let outputs = commands.iter().map(|words| {
                    walker.locate(walker.provenance, simple.span.clone(), simple.line);
                    walker.command(words, input)
                });
                concatenate(outputs.collect())
            };
            // `NAME=value command` sets the variable for that command alone.
            if simple.words.is_empty() || simple.assignments.is_empty() { run(walker) } else { walker.in_subshell(run) }
        })
    }

    fn redirected(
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
                        target = if *stdout { Some((path, *append)) } else { target };
                    }
                }
            }
        }
        let output = body(self, &input);
        let Some((path, append)) = target else { return output };
        self.store(&path, output, append);
        Stream::Empty
    }
}
