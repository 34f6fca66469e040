//! The simple commands of a line. Like the client, this looks into no script, heredoc or `bash -c`.

use std::collections::HashMap;

use super::call::Command;
use crate::claude::tools;
use crate::parse::shell::{self, Node, Part, Simple, Word};

const VALUE_BYTES: usize = 64;

pub(super) fn split(line: &str, tool: &str) -> Vec<Command> {
    let parsed = if tool == tools::POWERSHELL {
        shell::parse_powershell(line, Default::default())
    } else {
        shell::parse(line, false)
    };
    let mut splitter = Splitter { line, variables: HashMap::new(), commands: Vec::new() };
    splitter.node(&parsed.tree);
    splitter.commands
}

struct Splitter<'a> {
    line: &'a str,
    variables: HashMap<&'a str, String>,
    commands: Vec<Command>,
}

impl<'a> Splitter<'a> {
    fn node(&mut self, node: &'a Node) {
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Sequence(nodes) | Node::Pipeline(nodes) => nodes.iter().for_each(|node| self.node(node)),
            Node::Subshell(body)
            | Node::Maybe(body)
            | Node::While(body)
            | Node::Not(body)
            | Node::After { body, .. } => self.node(body),
            Node::Leave(_) | Node::Declare(_) | Node::Parameters(_) | Node::Local(_) | Node::SetsUnnamed => {}
            Node::For { body, .. } | Node::Redirected { body, .. } => self.node(body),
            Node::Function { body, .. } => self.node(body),
            Node::If { arms, otherwise } => {
                arms.iter().flat_map(|(condition, then)| [condition, then]).for_each(|node| self.node(node));
                self.node(otherwise);
            }
            Node::Case { arms, .. } => arms.iter().for_each(|(_, body)| self.node(body)),
            Node::Expand(words) => drop(self.words(words)),
        }
    }

    fn simple(&mut self, simple: &'a Simple) {
        for assignment in &simple.assignments {
            let value = self.words(&assignment.values).join(" ");
            // A short value can name a program. Keeping long ones would let `A=$A$A` grow without bound.
            if value.len() <= VALUE_BYTES {
                self.variables.insert(&assignment.name, value);
            }
        }
        let words = self.words(&simple.words);
        let written = self.line.get(simple.span.clone()).filter(|_| simple.redirects.is_empty());
        let text = written.map_or_else(|| words.join(" "), |text| text.trim().replace("\\\n", ""));
        self.commands.push(Command { text, words });
    }

    fn words(&mut self, words: &'a [Word]) -> Vec<String> {
        words.iter().map(|word| word.iter().map(|part| self.part(part)).collect()).collect()
    }

    fn part(&mut self, part: &'a Part) -> String {
        match part {
            Part::Text { text, .. } => return text.clone(),
            Part::Variable { name, .. } => {
                return self.variables.get(name.as_str()).cloned().unwrap_or_else(|| format!("${name}"));
            }
            Part::Substitution { body, .. } | Part::Process(body) => self.node(body),
            Part::Assigning(assignment) => {
                self.words(&assignment.values);
                return String::new();
            }
            Part::Changed { .. } => {}
            Part::Opaque(words) => drop(self.words(words)),
        }
        "$(…)".into()
    }
}
