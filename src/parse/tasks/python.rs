//! The task files of Invoke and Fabric: each function as a Python program, which needs those that it names.

use std::collections::BTreeSet;

use super::{Task, Tasks};

pub fn python(text: &str) -> Tasks {
    let mut functions: Vec<(usize, &str, String)> = Vec::new();
    // A task's decorators name its prerequisites.
    let (mut decorators, mut is_open) = (String::new(), false);
    for (index, line) in text.lines().enumerate() {
        if let Some((name, _)) = line.strip_prefix("def ").and_then(|rest| rest.split_once('(')) {
            // The first line stands where the function's header does.
            functions.push((index + 1, name, format!("#!/usr/bin/env python {}", std::mem::take(&mut decorators))));
            is_open = true;
        } else if line.starts_with('@') || !decorators.is_empty() {
            decorators.push_str(line);
        } else if line.starts_with(|first: char| first.is_alphabetic() || first == '_') {
            is_open = false;
        } else if let Some((.., program)) = functions.last_mut().filter(|_| is_open) {
            program.extend(["\n", line]);
        }
    }
    let names: BTreeSet<_> = functions.iter().map(|(_, name, _)| *name).collect();
    let mut tasks = Tasks { is_code: true, ..Tasks::default() };
    for (line, name, program) in &functions {
        let (head, body) = program.split_once('\n').unwrap_or((program, ""));
        let is_apart = |next: char| !next.is_alphanumeric() && next != '_' && next != '.';
        let called = body.split('(').filter_map(|before| before.rsplit(is_apart).next());
        let needs = head.split(is_apart).chain(called).filter(|word| names.contains(word));
        let needs = needs.map(|need| need.replace('_', "-")).collect();
        let task = Task { needs, commands: vec![(*line, program.clone())], ..Task::default() };
        tasks.by_name.entry((*name).to_owned()).or_default().needs.push(name.replace('_', "-"));
        tasks.by_name.insert(name.replace('_', "-"), task);
    }
    tasks
}
