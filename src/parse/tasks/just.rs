//! Justfiles: headers with indented commands below them.

use super::{Definition, Holds, Tasks, joined_lines, variable_name, with_shell_variables};

pub fn just(text: &str) -> Tasks {
    let mut tasks = Tasks { pastes_variables: true, ..Tasks::default() };
    let mut recipe: Option<String> = None;
    for (number, line) in joined_lines(text) {
        let code = line.trim();
        if line.starts_with([' ', '\t']) || code.is_empty() {
            let Some(task) = recipe.as_ref().and_then(|name| tasks.by_name.get_mut(name)) else { continue };
            let command = with_shell_variables(code.trim_start_matches(['@', '-']));
            match task.commands.first_mut() {
                // A recipe that opens with `#!` is one script.
                Some((_, script)) if script.starts_with("#!") => script.extend(["\n", &with_shell_variables(code)]),
                _ if code.is_empty() => {}
                _ => task.commands.push((number, command)),
            }
        } else if code.starts_with(['#', '[']) {
            continue;
        } else if let Some(file) = code.strip_prefix("import ").or(code.strip_prefix("import? ")) {
            tasks.includes.push(file.trim_matches(['\'', '"', ' ']).to_owned());
        } else if let Some(module) = code.strip_prefix("mod ").or(code.strip_prefix("mod? ")) {
            let (name, path) = module.split_once(' ').unwrap_or((module, module));
            let path = path.trim_matches(['\'', '"', ' ']);
            let option =
                if path.ends_with("just") || path.ends_with("ustfile") { "--justfile" } else { "--working-directory" };
            let task = tasks.by_name.entry(name.to_owned()).or_default();
            task.parameters.push("recipe".to_owned());
            task.commands.push((number, format!("just {option} '{path}' \"$@\"")));
        } else if let Some((name, value)) = code.split_once(":=") {
            let (last, value) = (name.split_whitespace().last().unwrap_or_default(), value.trim());
            if name.starts_with("alias ") {
                tasks.by_name.entry(last.to_owned()).or_default().needs.push(value.to_owned());
            } else if let Some(text) = string_literal(value) {
                tasks.variables.push(Definition::new(last, text.into(), Holds::Always));
            }
        } else if let Some((header, needs)) = code.split(" #").next().and_then(|code| code.rsplit_once(':')) {
            let mut words = header.trim_start_matches('@').split_whitespace();
            let name = words.next().unwrap_or_default().to_owned();
            tasks.default.get_or_insert_with(|| name.clone());
            let task = tasks.by_name.entry(name.clone()).or_default();
            let parameter = |word: &str| {
                variable_name(word.trim_start_matches(['*', '+', '$']).split('=').next().unwrap_or_default())
            };
            task.parameters = words.map(parameter).collect();
            let needs = needs
                .split([' ', '(', ')'])
                .filter(|need| need.starts_with(|first: char| first.is_alphabetic() || first == '_'));
            task.needs.extend(needs.map(str::to_owned));
            recipe = Some(name);
        }
    }
    tasks
}

/// The text of a just value that is one string, perhaps with a comment after it.
fn string_literal(value: &str) -> Option<&str> {
    let quote = value.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    let (text, rest) = value[1..].split_once(quote)?;
    (rest.is_empty() || rest.trim_start().starts_with('#')).then_some(text)
}
