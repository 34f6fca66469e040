//! Makefiles: rules, and the variables around them.

use std::collections::BTreeSet;

use super::conditionals::Conditionals;
use super::references::{CHOICE, References};
use super::{Definition, Holds, Tasks, joined_lines, variable_name};

/// How many targets of one rule get its recipe.
const TARGETS_A_RULE: usize = 64;

pub fn make(text: &str) -> Tasks {
    let mut tasks = Tasks { pastes_variables: true, ..Tasks::default() };
    let mut targets: Vec<String> = Vec::new();
    let mut definition: Option<(String, String)> = None;
    let mut references = References::default();
    // The indexes of the variables that are expanded when they are used.
    let mut lazy = BTreeSet::new();
    let mut define = |tasks: &mut Tasks, references: &mut References, variable: Option<Definition>, is_lazy: bool| {
        let start = tasks.variables.len();
        tasks.variables.extend(references.choices.drain(..).chain(variable));
        lazy.extend((start..tasks.variables.len()).filter(|_| is_lazy));
    };
    let mut conditionals = Conditionals::default();
    for (number, line) in joined_lines(text) {
        if let Some((name, mut body)) = definition.take() {
            if line.trim() == "endef" {
                references.functions.insert(name.clone(), body.trim_end().to_owned());
                let variable =
                    Definition { conditions: conditionals.all(), ..Definition::new(&name, body, Holds::Always) };
                define(&mut tasks, &mut references, Some(variable), true);
            } else {
                body.extend([&*command(&line, &mut references), "\n"]);
                definition = Some((name, body));
            }
            continue;
        }
        let code = line.split('#').next().unwrap_or_default().trim();
        let mut recipe = None;
        // A recipe may have been saved with spaces for its tab, and a conditional's lines are often indented by them.
        let is_an_assignment = || code.split(' ').nth(1).is_some_and(|it| matches!(it, "=" | ":=" | "?=" | "+="));
        let is_indented =
            line.starts_with('\t') || (line.starts_with(' ') && !(conditionals.is_open() && is_an_assignment()));
        if !line.starts_with('\t') && conditionals.read(code, |side| references.shell_text(side)) {
            continue;
        } else if is_indented && !targets.is_empty() {
            recipe = Some(line.as_str());
        } else if let Some(name) = code.strip_prefix("define ") {
            definition = Some((variable_name(name.trim_matches([' ', '=', ':'])), String::new()));
        } else if let Some(files) = code.trim_start_matches(['-', 's']).strip_prefix("include ") {
            tasks.variables_before_includes.get_or_insert(tasks.variables.len());
            tasks.includes.extend(files.split_whitespace().map(str::to_owned));
        } else if let Some((name, value)) =
            code.split_once('=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
        {
            let variable = assignment(name, value, &conditionals, &mut references);
            // The call may give another value to one that is only a default, so that is run too.
            let other = if name.ends_with('?') { format!("; ${{{}}}", variable.name) } else { String::new() };
            references.functions.insert(variable.name.clone(), variable.value.clone() + &other);
            if variable.name == "_DEFAULT_GOAL" {
                tasks.default = Some(variable.value.trim().to_owned());
            }
            define(&mut tasks, &mut references, Some(variable), !name.ends_with([':', '!']));
        } else if let Some((names, rest)) = code.split_once(':') {
            let (needs, inline) = rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            let own =
                needs.split_once('=').map(|(name, value)| assignment(name, value, &conditionals, &mut references));
            recipe = Some(inline);
            targets = names.split_whitespace().take(TARGETS_A_RULE).map(str::to_owned).collect();
            let needs = if own.is_some() { String::new() } else { references.shell_text(needs) };
            declare(&mut tasks, &targets, &needs, own);
        }
        for (target, recipe) in
            targets.iter().flat_map(|target| Some((target, recipe.filter(|recipe| !recipe.trim().is_empty())?)))
        {
            let command = command(&recipe.replace("$@", target), &mut references);
            tasks.by_name.entry(target.clone()).or_default().commands.push((number, command));
        }
        define(&mut tasks, &mut references, None, true);
    }
    defer_unsettled(&mut tasks, &lazy);
    tasks
}

/// `name` still ends in the first half of its operator, as in `+=`.
fn assignment(name: &str, value: &str, conditionals: &Conditionals, references: &mut References) -> Definition {
    let (appends, is_default) = (name.ends_with('+'), name.ends_with('?'));
    let name = variable_name(name.trim_end_matches([':', '?', '+', '!']).split_whitespace().last().unwrap_or_default());
    let earlier = if appends { format!("${{{name}}} ") } else { String::new() };
    let value = earlier + &references.shell_text(value.trim());
    let holds = if is_default { Holds::AsDefault } else { Holds::Always };
    Definition { conditions: conditionals.all(), ..Definition::new(&name, value, holds) }
}

fn declare(tasks: &mut Tasks, targets: &[String], needs: &str, variable: Option<Definition>) {
    for target in targets {
        if tasks.default.is_none() && !target.starts_with('.') && !target.contains('%') {
            tasks.default = Some(target.clone());
        }
        let task = tasks.by_name.entry(target.clone()).or_default();
        task.variables.extend(variable.clone());
        task.needs.extend(needs.split_whitespace().filter(|need| !matches!(*need, "|" | ":")).map(str::to_owned));
    }
}

fn command(line: &str, references: &mut References) -> String {
    references.shell_text(line.trim_start_matches([' ', '\t', '@', '-', '+']))
}

/// What is expanded when it is used cannot go by a variable that is set again, further down or for one target.
fn defer_unsettled(tasks: &mut Tasks, lazy: &BTreeSet<usize>) {
    let own = tasks.by_name.values().flat_map(|task| &task.variables);
    let mut unsettled: BTreeSet<_> = own.map(|it| it.name.clone()).collect();
    for (at, definition) in tasks.variables.iter_mut().enumerate().rev() {
        let names_in = |text: &str| -> Vec<String> {
            let names = text.split("${").skip(1).filter_map(|piece| piece.split('}').next());
            names.filter(|name| *name != definition.name && unsettled.contains(*name)).map(str::to_owned).collect()
        };
        if lazy.contains(&at) {
            definition.deferred = names_in(&definition.value);
            for condition in definition.conditions.iter_mut().filter(|_| definition.name.starts_with(CHOICE)) {
                condition.sides.take_if(|[test, _]| !names_in(test).is_empty());
            }
        }
        unsettled.extend((!definition.name.starts_with(CHOICE)).then(|| definition.name.clone()));
    }
}
