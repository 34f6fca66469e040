//! The variables that end with their function, so that the next function's of the same name start afresh.

use std::collections::BTreeMap;

use super::Argument;
use super::lines::defined;
use super::subcommands::Outline;
use super::values::Constants;

/// Each with the index of the line that defines its function, and the value that it hides.
#[derive(Default)]
pub struct Locals<'a>(BTreeMap<&'a str, (usize, Option<Argument>)>);

impl<'a> Locals<'a> {
    /// Before a variable is declared on a line.
    pub fn note(&mut self, name: &'a str, line: usize, outline: &Outline, constants: &Constants) {
        let is_a_function = |&at: &usize| defined(outline.lines()[at].code).is_some();
        if let Some(function) = outline.blocks_around(line).skip(1).filter(is_a_function).last() {
            self.0.entry(name).or_insert_with(|| (function, constants.get(name).cloned()));
        }
    }

    /// Ends those of earlier functions, where another is defined on this line, and names them.
    pub fn end(&mut self, line: usize, outline: &Outline, constants: &mut Constants<'a>) -> Vec<&'a str> {
        let is_open = |(function, _): &(usize, _)| outline.blocks_around(line).any(|at| at == *function);
        if self.0.values().next().is_none_or(is_open) {
            return Vec::new();
        }
        let end = |(name, (_, hidden))| {
            constants.remove(name);
            constants.extend(Option::map(hidden, |value| (name, value)));
            name
        };
        std::mem::take(&mut self.0).into_iter().map(end).collect()
    }
}
