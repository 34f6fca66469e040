//! Steps through a shell tree: lists, pipes, branches and loops.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::expand::{is_an_operands_place, is_known};
use super::walker::concatenate;
use super::{Stream, Walker};
use crate::parse::shell::{Leave, Node, Part, Word};
use crate::wildcard::{fits, fits_any_case};

impl Walker<'_> {
    pub fn run(&mut self, node: &Node, input: &Stream) -> Stream {
        if self.leaving.is_some() {
            return Stream::Empty;
        }
        let output = self.deeper(|walker| walker.step(node, input));
        if !matches!(node, Node::Simple(_) | Node::Sequence(_) | Node::After { .. } | Node::Not(_)) {
            self.status = None;
        }
        output
    }

    /// `first || second` prints what either does, and not both. So do the spellings of a command. There is at least one.
    pub fn possible_outputs(&mut self, node: &Node) -> Vec<Stream> {
        let nodes = match node {
            Node::Sequence(nodes) => nodes,
            Node::Simple(simple) if self.leaving.is_none() => return self.simple(simple, &Stream::Empty),
            _ => return vec![self.run(node, &Stream::Empty)],
        };
        let mut outputs = vec![Vec::new()];
        for node in nodes {
            outputs.extend(matches!(node, Node::After { success: false, .. }).then(Vec::new));
            outputs.last_mut().expect("never empty").push(self.run(node, &Stream::Empty));
        }
        let outputs: Vec<_> = outputs.into_iter().map(concatenate).filter(|output| *output != Stream::Empty).collect();
        if outputs.is_empty() { vec![Stream::Empty] } else { outputs }
    }

    fn step(&mut self, node: &Node, input: &Stream) -> Stream {
        match node {
            Node::Simple(simple) => concatenate(self.simple(simple, input)),
            Node::Sequence(nodes) => self.sequence(nodes, input),
            Node::Pipeline(stages) => {
                stages.iter().fold(input.clone(), |piped, stage| self.in_subshell(|walker| walker.run(stage, &piped)))
            }
            Node::Subshell(body) => self.apart(|walker| walker.run(body, input)),
            Node::Maybe(body) => self.maybe(body, input),
            Node::After { success, body } => self.after(*success, body, input),
            Node::Not(body) => {
                let output = self.run(body, input);
                self.status = self.status.map(|succeeded| !succeeded);
                output
            }
            Node::If { arms, otherwise } => self.branch(arms, otherwise, input),
            // The round that met the dry-run option is over, but those of the other arguments are not.
            Node::Leave(Leave::Round) if !self.uncertain => Stream::Empty,
            // Elsewhere a wrong guess at a condition would hide all that follows.
            Node::Leave(leave) => {
                self.may_have_returned |= *leave == Leave::Block;
                self.leaving = self.shell.rehearsal.is_some().then_some(*leave);
                Stream::Empty
            }
            Node::Case { subject, arms } => self.case(subject, arms, input),
            Node::For { variable, words, body } => {
                let values = self.expand_list(words);
                self.set(variable, values);
                self.rounds(body, input)
            }
            Node::While(body) => {
                let outer = std::mem::replace(&mut self.looping, true);
                let output = self.rounds(body, input);
                self.looping = outer;
                output
            }
            Node::Function { name, body } => {
                self.define(name, body.clone(), self.provenance);
                Stream::Empty
            }
            Node::Declare(names) => {
                if self.spend(self.shell.declared.len()) {
                    Rc::make_mut(&mut self.shell.declared).extend(names.iter().cloned());
                }
                Stream::Empty
            }
            Node::Parameters(parameters) => {
                self.bind_by_name(parameters);
                Stream::Empty
            }
            Node::Local(names) => {
                if self.spend(self.shell.locals.len()) {
                    Rc::make_mut(&mut self.shell.locals).extend(names.iter().cloned());
                }
                Stream::Empty
            }
            Node::SetsUnnamed => {
                self.note_unread_settings();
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
        let output = self.perhaps(|walker| walker.run(node, input));
        self.memo.branch_outputs += usize::from(matches!(output, Stream::Text(_)));
        output
    }

    /// One arm of several.
    fn arm(&mut self, node: &Node, input: &Stream) -> Stream {
        self.leaving_temp_folder(|walker| walker.maybe(node, input))
    }

    /// A temp folder that a branch enters is no excuse for what comes after it.
    fn leaving_temp_folder(&mut self, branch: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let folder = self.shell.cwd.clone();
        let output = branch(self);
        if self.shell.cwd != folder && self.is_disposable(".") {
            self.shell.cwd = folder;
        }
        output
    }

    fn sequence(&mut self, nodes: &[Node], input: &Stream) -> Stream {
        let run = |walker: &mut Self| concatenate(nodes.iter().map(|node| walker.run(node, input)).collect());
        // What follows a test is a branch, where what follows `mkdir` is expected to run.
        let is_test = |word: &Word| matches!(&word[..], [Part::Text { text, .. }] if text == "[" || text == "test");
        match nodes {
            // Where the test fails, nothing more is run.
            [.., Node::After { success: false, body }] if ends_by_leaving(body) => run(self),
            [Node::Simple(first), Node::After { .. }, ..] if first.words.first().is_some_and(is_test) => {
                self.leaving_temp_folder(run)
            }
            _ => run(self),
        }
    }

    /// Follows what may not run.
    pub fn perhaps(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = std::mem::replace(&mut self.uncertain, true);
        self.scopes.push(BTreeMap::new());
        let earlier = self.leaving;
        let output = self.in_a_branch(body);
        self.doubt_scope();
        self.merge_scope();
        (self.uncertain, self.leaving) = (outer, earlier);
        output
    }

    fn in_a_branch(&mut self, body: impl FnOnce(&mut Self) -> Stream) -> Stream {
        let outer = std::mem::take(&mut self.is_sure_in_function);
        let output = body(self);
        self.is_sure_in_function = outer;
        output
    }

    /// Runs a loop's body again while it flips a switch that an earlier round took as settled.
    fn rounds(&mut self, body: &Node, input: &Stream) -> Stream {
        let (start, outer) = (self.shell.clone(), self.uncertain);
        let mut flipped = BTreeSet::new();
        loop {
            self.uncertain = true;
            self.scopes.push(BTreeMap::new());
            let outer_round = std::mem::replace(&mut self.round_scopes, self.scopes.len());
            let output = self.in_a_branch(|walker| walker.run(body, input));
            self.round_scopes = outer_round;
            let known = flipped.len();
            flipped.extend(self.flipped_switches());
            self.merge_scope();
            // Only the round that meets the dry-run option is sure to happen.
            self.leaving.take_if(|leave| self.uncertain || *leave == Leave::Round);
            if flipped.len() == known || self.leaving.is_some() {
                self.uncertain = outer;
                return output;
            }
            self.shell = start.clone();
        }
    }

    fn after(&mut self, success: bool, body: &Node, input: &Stream) -> Stream {
        match self.status {
            Some(status) if status == success => self.run(body, input),
            Some(_) => Stream::Empty,
            None => {
                let output = self.maybe(body, input);
                // `unknown && false` fails either way.
                self.status.take_if(|status| *status == success);
                output
            }
        }
    }

    fn branch(&mut self, arms: &[(Node, Node)], otherwise: &Node, input: &Stream) -> Stream {
        let mut outputs = Vec::new();
        let mut last = otherwise;
        for (condition, then) in arms {
            let was_uncertain = self.uncertain;
            self.run(condition, input);
            let has_others = self.shell.arguments.sure().is_none_or(|all| all.len() > 1);
            match self.status {
                // A loop has met the dry-run option, and its other arguments take the other arms.
                Some(true) if was_uncertain && !self.uncertain && has_others => outputs.push(self.run(then, input)),
                Some(true) => {
                    last = then;
                    break;
                }
                Some(false) => {}
                None => outputs.push(self.arm(then, input)),
            }
        }
        outputs.push(if outputs.is_empty() { self.run(last, input) } else { self.arm(last, input) });
        concatenate(outputs)
    }

    /// Runs the arms that the subject can reach, so that `./ops.sh status` is not taken for `./ops.sh deploy`.
    fn case(&mut self, subject: &Word, arms: &[(Vec<String>, Node)], input: &Stream) -> Stream {
        self.guessed = false;
        let mut values = self.expand_joined(subject);
        let is_open = self.guessed || !values.iter().all(|value| is_known(value));
        self.note_switches(subject.iter().filter(|_| !is_open));
        let is_single = values.len() == 1 && !self.looping;
        let outer_values = self.shell.option_values.clone();
        let selects = if self.shell.windows { fits_any_case } else { fits };
        let is_an_operand = self.in_document() && !self.guessed && values.iter().all(|it| is_an_operands_place(it));
        let mut outputs = Vec::new();
        for (patterns, body) in arms {
            if is_an_operand && patterns.iter().all(|pattern| pattern.starts_with('-')) {
                continue;
            }
            let matched: Vec<_> =
                values.extract_if(.., |value| patterns.iter().any(|pattern| selects(pattern, value))).collect();
            // `getopts` gives `-h` as `h`.
            let is_option =
                |option: &str| matched.iter().any(|it| it == option || option.strip_prefix('-') == Some(it));
            if self.looping {
                let is_its_own =
                    |word: &str| patterns.iter().any(|it| it == word || word.strip_prefix('-') == Some(it));
                self.shell.option_values = self.shell.arguments.values_after(is_its_own);
            }
            if self.shell.rehearsal.as_deref().is_some_and(is_option) {
                // A loop over the arguments is sure to come to this one.
                let outer = std::mem::take(&mut self.uncertain);
                outputs.push(self.run(body, input));
                self.uncertain = outer && self.leaving.is_none();
            } else if is_open || patterns.iter().any(|pattern| pattern.contains(['[', '?', '$', '(', '"', '\''])) {
                outputs.push(self.arm(body, input));
            } else if !matched.is_empty() {
                outputs.push(if is_single { self.run(body, input) } else { self.arm(body, input) });
            }
        }
        self.shell.option_values = outer_values;
        concatenate(outputs)
    }
}

fn ends_by_leaving(node: &Node) -> bool {
    matches!(node, Node::Leave(_)) || matches!(node, Node::Sequence(nodes) if nodes.last().is_some_and(ends_by_leaving))
}
