//! Task files of every format, as named lists of shell commands.

mod conditionals;
mod evaluated;
mod just;
mod just_expressions;
mod lanes;
mod make;
mod manifest;
mod python;
mod rake;
mod references;
mod taskfile;
mod templates;
mod word_lists;
pub mod workflow;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

pub use just::just;
pub use lanes::fastfile;
pub use make::make;
pub use manifest::{entry_points, json, jsonc, nx_project, toml};
pub use python::python;
pub use rake::rakefile;
pub use taskfile::taskfile;

/// The variable that holds what the `%` in a task's name stood for.
pub const STEM: &str = "STEM";
/// The variables that hold the folder of the present task file, and of the one that the call began with.
pub const FOLDER: &str = "TASK_FOLDER";
pub const ROOT: &str = "TASK_ROOT";
/// The task that holds the commands which give a file's variables their values, whatever task is asked for.
pub const READING: &str = "(reading)";

#[derive(Debug, Default)]
pub struct Tasks {
    pub by_name: BTreeMap<String, Task>,
    /// What runs when no task is named.
    pub default: Option<String>,
    /// In the file's order. Commands refer to them as shell variables.
    pub variables: Vec<Definition>,
    /// A variable's text becomes part of a command before the shell reads it.
    pub pastes_variables: bool,
    pub includes: Vec<Include>,
    /// The variables that a command finds in its environment, where their values name others.
    pub exported: Vec<String>,
    /// The name by which a workspace knows the file's package.
    pub package: Option<String>,
    /// Its tasks are code that may do more than can be read.
    pub is_code: bool,
    /// Its tasks run where they are called, and not in the file's folder.
    pub stays_in_place: bool,
}

impl Tasks {
    /// Notes the commands within a value that is worked out when the file is read.
    fn run_on_reading(&mut self, line: usize, value: &str) {
        if let Some((start, end)) = value.find("$(").zip(value.rfind(')')).filter(|(start, end)| start < end) {
            let command = format!(": {}", &value[start..=end]);
            self.by_name.entry(READING.to_owned()).or_default().commands.push((line, command));
        }
    }
}

/// A file with more tasks.
#[derive(Debug)]
pub struct Include {
    /// As shell text. It may have a `*`.
    pub path: String,
    /// How many of the including file's variables are defined before its own.
    pub place: usize,
}

impl<T: Into<String>> From<T> for Include {
    fn from(path: T) -> Self {
        Self { path: path.into(), place: usize::MAX }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Task {
    pub needs: Vec<Need>,
    pub parameters: Vec<Parameter>,
    /// In a Makefile, they hold for its needs too.
    pub variables: Vec<Definition>,
    /// Each with its line.
    pub commands: Vec<(usize, String)>,
    pub directory: Option<String>,
    /// Its commands may be put together from the name by which it is called.
    pub is_a_template: bool,
}

/// The tasks that another one calls in one way. Their names and arguments are shell text.
#[derive(Debug, Default, Clone)]
pub struct Need {
    pub names: Arc<str>,
    pub arguments: Vec<String>,
    /// It is given those of its caller.
    pub takes_arguments: bool,
    pub variables: Vec<Definition>,
}

impl<T: Into<String>> From<T> for Need {
    fn from(names: T) -> Self {
        Self { names: names.into().into(), ..Self::default() }
    }
}

/// A variable that takes one of a task's arguments.
#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: String,
    /// As shell text.
    pub default: Option<String>,
    pub takes_rest: bool,
}

impl Parameter {
    fn rest() -> Self {
        Self { name: "_".into(), default: None, takes_rest: true }
    }
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub name: String,
    /// As shell text.
    pub value: String,
    pub holds: Holds,
    /// Make's conditionals around it.
    pub conditions: Vec<Condition>,
    /// The variables in its value are filled in only where it is used.
    pub is_lazy: bool,
}

impl Definition {
    fn new(name: &str, value: String, holds: Holds) -> Self {
        Self { name: variable_name(name), value, holds, conditions: Vec::new(), is_lazy: false }
    }
}

#[derive(Debug, Clone)]
pub struct Condition {
    /// What it compares, as shell text, if that could be read.
    pub sides: Option<[String; 2]>,
    pub are_equal: bool,
    /// It is tested too late to go by any variable but those that the call sets.
    pub is_late: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Always,
    /// Beside whatever other value the variable has.
    Maybe,
    /// Unless the variable has a value.
    AsDefault,
}

/// Defines a variable that has the first value where `test` holds, and refers to it. `written` tells it from others.
fn choice(written: &str, test: Condition, [then, otherwise]: [String; 2], definitions: &mut Vec<Definition>) -> String {
    let name = format!("___{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(written));
    let define = |value| Definition::new(&name, value, Holds::Always);
    definitions.extend([define(otherwise), Definition { conditions: vec![test], ..define(then) }]);
    reference(&name)
}

/// Only the folders that most often come of a command are known.
fn output_of(command: &str) -> String {
    match command.trim().trim_end_matches(" 2>/dev/null") {
        "pwd" => reference("PWD"),
        "git rev-parse --show-toplevel" => reference("CLAUDE_PROJECT_DIR"),
        _ => format!("$({command})"),
    }
}

fn reference(name: &str) -> String {
    format!("${{{}}}", variable_name(name))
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
