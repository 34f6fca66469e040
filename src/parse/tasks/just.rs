//! Justfiles: headers with indented commands below them.

use super::just_expressions::Expressions;
use super::{Definition, Holds, Need, Parameter, STEM, Task, Tasks, joined_lines, variable_name};

/// How many lines a variable's value may run over.
const VALUE_LINES: usize = 32;
const FOLDER_BYTES: usize = 256;
/// How many parameters of a recipe are counted for its alias.
const PARAMETERS: usize = 16;

pub fn just(text: &str) -> Tasks {
    let mut tasks = Tasks { pastes_variables: true, ..Tasks::default() };
    let (mut recipe, mut is_a_script) = (None::<String>, false);
    let (mut attributes, mut aliases, mut directory) = (String::new(), Vec::new(), None);
    let mut lines = joined_lines(text).into_iter();
    while let Some((number, line)) = lines.next() {
        let code = line.trim();
        if line.starts_with([' ', '\t']) || code.is_empty() {
            if let Some(task) = recipe.as_ref().and_then(|name| tasks.by_name.get_mut(name)) {
                add_line(task, number, code, is_a_script);
                is_a_script |= code.starts_with("#!");
            }
        } else if code.starts_with('#') {
            continue;
        } else if code.starts_with('[') {
            attributes.push_str(code);
        } else if let Some(file) = code.strip_prefix("import ").or(code.strip_prefix("import? ")) {
            tasks.includes.extend(Expressions::new(file).value().map(Into::into));
        } else if let Some(module) = code.strip_prefix("mod ").or(code.strip_prefix("mod? ")) {
            add_module(&mut tasks, number, module);
        } else if let Some((head, value)) = code.split_once(":=").filter(|(head, _)| !head.contains(['=', '"', '\''])) {
            let mut value = value.to_owned();
            for _ in 0..VALUE_LINES {
                let Some((_, next)) = is_open(&value).then(|| lines.next()).flatten() else { break };
                value.extend(["\n", &next]);
            }
            let mut expressions = Expressions::new(&value);
            match head.split_whitespace().collect::<Vec<_>>()[..] {
                ["alias", alias] => aliases.push((alias.to_owned(), value.trim().to_owned())),
                ["set", "working-directory"] => directory = expressions.value().filter(|it| it.len() < FOLDER_BYTES),
                [name] | ["export", name] => {
                    let variable = expressions.expression().map(|value| Definition::new(name, value, Holds::Always));
                    variable.iter().for_each(|it| tasks.run_on_reading(number, &it.value));
                    tasks.variables.extend(expressions.choices.into_iter().chain(variable));
                }
                _ => {}
            }
            recipe = None;
        } else if let Some((name, head)) = header(code).or_else(|| rough_header(code)) {
            let attributes = std::mem::take(&mut attributes);
            let bare = without_strings(&attributes);
            let has = |name: &str| bare.split(['[', ']', ',', '(', ':', ' ']).any(|it| it == name);
            let own_directory =
                attributes.split_once("working-directory").and_then(|(_, it)| it.split(['"', '\'']).nth(1));
            tasks.default = if has("default") { None } else { tasks.default }.or(Some(name.clone()));
            // Each system may have a recipe of that name.
            let task = tasks.by_name.entry(name.clone()).or_default();
            task.directory = own_directory.or(has("no-cd").then_some(".")).map(str::to_owned);
            task.parameters = head.parameters;
            task.needs.extend(head.needs);
            task.variables.extend(head.variables);
            task.commands.extend(has("script").then(|| (number, "#!/bin/sh".to_owned())));
            (recipe, is_a_script) = (Some(name), has("script"));
        }
    }
    for task in tasks.by_name.values_mut().filter(|task| task.directory.is_none()) {
        task.directory.clone_from(&directory);
    }
    for (alias, name) in aliases {
        let own = tasks.by_name.get(&name).into_iter().flat_map(|task| &task.parameters).take(PARAMETERS);
        let parameters = own.map(|it| Parameter { takes_rest: it.takes_rest, ..Parameter::rest() }).collect();
        let needs = vec![Need { takes_arguments: true, ..name.into() }];
        tasks.by_name.insert(alias, Task { needs, parameters, ..Task::default() });
    }
    tasks
}

/// Whether a value goes on in the next line.
fn is_open(value: &str) -> bool {
    let code = without_strings(value);
    let count = |marks: [char; 2]| code.matches(marks).count();
    count(['(', '{']) > count([')', '}'])
        || ["'''", "\"\"\"", "```"]
            .iter()
            .any(|quote| value.trim_start().starts_with(quote) && value.matches(quote).count() == 1)
}

/// Without comments too.
fn without_strings(text: &str) -> String {
    let (mut end, mut is_escaped) = (None, false);
    let is_code = |&next: &char| {
        let was_outside = end.is_none();
        match end {
            None => end = "\"'`#".contains(next).then_some(if next == '#' { '\n' } else { next }),
            Some(mark) if mark == next && !is_escaped => end = None,
            _ => {}
        }
        is_escaped = end == Some('"') && next == '\\' && !is_escaped;
        was_outside && end.is_none()
    };
    text.chars().filter(is_code).collect()
}

fn add_line(task: &mut Task, number: usize, code: &str, is_of_a_script: bool) {
    let mut expressions = Expressions::new(if is_of_a_script { code } else { code.trim_start_matches(['@', '-']) });
    let command = expressions.line();
    task.variables.extend(expressions.choices);
    match task.commands.last_mut() {
        Some((_, script)) if is_of_a_script => script.extend(["\n", &command]),
        _ if code.is_empty() => {}
        _ => task.commands.push((number, command)),
    }
}

/// Its recipes are called as `module recipe` or as `module::recipe`.
fn add_module(tasks: &mut Tasks, line: usize, module: &str) {
    let mut words = Expressions::new(module);
    let Some(name) = words.name() else { return };
    let is_a_file = |path: &String| path.ends_with("just") || path.ends_with("ustfile");
    let files = |path: String| match is_a_file(&path) {
        true => vec![path],
        false => {
            [".just", "/mod.just", "/justfile", "/Justfile", "/.justfile"].map(|end| format!("{path}{end}")).into()
        }
    };
    let files = files(words.value().map_or(name.to_owned(), |path| if is_a_file(&path) { path } else { path + "/" }));
    let start: String = files.iter().map(|path| format!(" --justfile '{path}'")).collect();
    for (name, recipe) in [(name.to_owned(), String::new()), (format!("{name}::%"), format!("${STEM}"))] {
        let commands = vec![(line, format!("just{start} {recipe} \"$@\""))];
        tasks.by_name.insert(name, Task { commands, parameters: vec![Parameter::rest()], ..Task::default() });
    }
}

/// `name parameter="default" *rest: need (other "argument") && later`
fn header(code: &str) -> Option<(String, Task)> {
    let mut words = Expressions::new(code.trim_start_matches('@'));
    let (name, mut task) = (words.name()?.to_owned(), Task::default());
    while !words.eat(":") {
        let takes_rest = words.eat("*") || words.eat("+");
        words.eat("$");
        let name = variable_name(words.name()?);
        let default = if words.eat("=") { Some(words.value()?) } else { None };
        task.parameters.push(Parameter { name, default, takes_rest });
    }
    loop {
        words.eat("&&");
        let has_arguments = words.eat("(");
        let Some(first) = words.name() else { break };
        let path: Vec<_> =
            std::iter::once(first).chain(std::iter::from_fn(|| words.eat("::").then(|| words.name())?)).collect();
        let mut need = Need::from(path.join("::"));
        need.arguments.extend(std::iter::from_fn(|| has_arguments.then(|| words.expression())?));
        task.needs.push(need);
        (!has_arguments || words.eat(")")).then_some(())?;
    }
    task.variables = words.choices;
    Some((name, task))
}

/// Only the recipe's name and what may be its needs, where an expression in the header is not understood.
fn rough_header(code: &str) -> Option<(String, Task)> {
    let code = without_strings(code);
    let (head, needs) = code.split_once(':')?;
    let name = Expressions::new(head.trim_start_matches('@')).name()?.to_owned();
    let needs = vec![needs.replace(['(', ')', '&'], " ").into()];
    Some((name, Task { needs, ..Task::default() }))
}
