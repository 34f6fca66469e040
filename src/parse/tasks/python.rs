//! The task files of Invoke and Fabric: each function as a Python program, which needs those that it calls.

use std::collections::BTreeSet;

use super::{Task, Tasks};
use crate::parse::code;

/// How many of the file's constants each function is given.
const CONSTANTS: usize = 32;
const CONSTANT_BYTES: usize = 200;

struct Function<'a> {
    name: &'a str,
    /// Where its program would begin, if the constants stood right above it.
    line: usize,
    /// They name its prerequisites.
    decorators: String,
    program: String,
}

pub fn python(text: &str) -> Tasks {
    let functions = functions_in(text);
    let names: BTreeSet<_> = functions.iter().map(|function| function.name).collect();
    let mut tasks = Tasks { is_code: true, ..Tasks::default() };
    for Function { name, line, decorators, program } in &functions {
        let (head, body) = (code::parse(decorators, true), code::parse(program, true));
        let used = head.names.iter().copied().chain(body.calls.iter().map(|call| &*call.spelt));
        let needs = used.filter(|word| names.contains(word)).map(|need| need.replace('_', "-").into()).collect();
        let task = Task { needs, commands: vec![(*line, program.clone())], ..Task::default() };
        tasks.by_name.entry((*name).to_owned()).or_default().needs.push(name.replace('_', "-").into());
        tasks.by_name.insert(name.replace('_', "-"), task);
    }
    tasks
}

fn functions_in(text: &str) -> Vec<Function<'_>> {
    let mut functions: Vec<Function> = Vec::new();
    let (mut constants, mut decorators, mut is_open) = (Vec::new(), String::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        if let Some((name, _)) = line.strip_prefix("def ").and_then(|rest| rest.split_once('(')) {
            let program = [&["#!/usr/bin/env python"], &constants[..]].concat().join("\n");
            let decorators = std::mem::take(&mut decorators);
            functions.push(Function { name, line: number - constants.len(), decorators, program });
            is_open = true;
        } else if line.starts_with('@') || !decorators.is_empty() {
            decorators.extend([line, "\n"]);
        } else if line.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            is_open = false;
            let is_constant =
                line.starts_with(char::is_uppercase) && line.ends_with(['"', '\'']) && !line.contains("\"\"\"");
            constants
                .extend((is_constant && line.len() < CONSTANT_BYTES && constants.len() < CONSTANTS).then_some(line));
        } else if let Some(function) = functions.last_mut().filter(|_| is_open) {
            function.program.extend(["\n", line]);
        }
    }
    functions
}
