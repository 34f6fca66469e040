//! Task files of every format, as named lists of shell commands.

mod conditionals;
mod just;
mod lanes;
mod make;
mod manifest;
mod python;
mod rake;
mod references;
pub mod workflow;

use std::collections::BTreeMap;

pub use just::just;
pub use lanes::fastfile;
pub use make::make;
pub use manifest::{entry_points, json, nx_project, taskfile, toml};
pub use python::python;
pub use rake::rakefile;

/// The variable that holds what the `%` in a task's name stood for.
pub const STEM: &str = "STEM";

#[derive(Debug, Default)]
pub struct Tasks {
    pub by_name: BTreeMap<String, Task>,
    /// What runs when no task is named.
    pub default: Option<String>,
    /// In the file's order. Commands refer to them as shell variables.
    pub variables: Vec<Definition>,
    /// A variable's text becomes part of a command before the shell reads it.
    pub pastes_variables: bool,
    /// Files with more tasks, from this one's folder. A name may have a `*`.
    pub includes: Vec<String>,
    /// How many of its variables are defined before those files' own, if not all.
    pub variables_before_includes: Option<usize>,
    /// The name by which a workspace knows the file's package.
    pub package: Option<String>,
    /// Its tasks are code that may do more than can be read.
    pub is_code: bool,
    /// Its tasks run where they are called, and not in the file's folder.
    pub stays_in_place: bool,
}

#[derive(Debug, Default, Clone)]
pub struct Task {
    pub needs: Vec<String>,
    /// The variables that take its arguments.
    pub parameters: Vec<String>,
    /// They hold for its needs too.
    pub variables: Vec<Definition>,
    /// Each with its line.
    pub commands: Vec<(usize, String)>,
    pub directory: Option<String>,
    /// Its commands may be put together from the name by which it is called.
    pub is_a_template: bool,
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    /// As shell text.
    pub value: String,
    pub holds: Holds,
    /// Make's conditionals around it.
    pub conditions: Vec<Condition>,
    /// The variables in its value that are filled in only where it is used.
    pub deferred: Vec<String>,
}

impl Definition {
    fn new(name: &str, value: String, holds: Holds) -> Self {
        Self { name: variable_name(name), value, holds, conditions: Vec::new(), deferred: Vec::new() }
    }
}

#[derive(Debug, Clone)]
pub struct Condition {
    /// What it compares, as shell text, if that could be read.
    pub sides: Option<[String; 2]>,
    pub are_equal: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Always,
    /// Beside whatever other value the variable has.
    Maybe,
    /// Unless the variable has a value.
    AsDefault,
}

/// Turns `{{name}}` and `{{.NAME}}` into shell variables.
fn with_shell_variables(template: &str) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, rest) = piece.split_once("}}").unwrap_or(("", piece));
        let name = inside.trim().trim_start_matches('.');
        match name.split_once("| default \"").and_then(|(name, value)| Some((name.trim(), value.strip_suffix('"')?))) {
            Some((name, default)) => text.extend(["${", &variable_name(name), ":-", default, "}", rest]),
            None => text.extend(["${", &variable_name(name), "}", rest]),
        }
    }
    text
}

/// A name that the shell accepts. An expression becomes a variable that nothing sets.
fn variable_name(name: &str) -> String {
    let legal = name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    if legal.starts_with(|first: char| !first.is_ascii_digit()) { legal } else { format!("_{legal}") }
}

/// Lines with their continuations, each with its number.
fn joined_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        match lines.last_mut() {
            Some((_, last)) if last.ends_with('\\') => {
                last.pop();
                last.extend([" ", line.trim_start()]);
            }
            _ => lines.push((index + 1, line.to_owned())),
        }
    }
    lines
}
