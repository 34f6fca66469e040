//! Makefiles and justfiles: headers with indented commands below them.

use std::collections::BTreeMap;

use super::conditionals::Conditionals;
use super::{Definition, Holds, STEM, Tasks, variable_name, with_shell_variables};

/// How many targets of one rule get its recipe.
const TARGETS_A_RULE: usize = 64;
/// How long the text of a `$(call …)` may grow.
const CALL_BYTES: usize = 2048;

/// The variables of a Makefile so far, as shell text.
type Functions = BTreeMap<String, String>;

pub fn make(text: &str) -> Tasks {
    let mut tasks = Tasks { pastes_variables: true, ..Tasks::default() };
    let mut targets: Vec<String> = Vec::new();
    let mut definition: Option<(String, String)> = None;
    let mut functions = Functions::new();
    let mut conditionals = Conditionals::default();
    for (number, line) in joined_lines(text) {
        if let Some((name, mut body)) = definition.take() {
            if line.trim() == "endef" {
                functions.insert(name.clone(), body.trim_end().to_owned());
                tasks.variables.push(Definition {
                    name,
                    value: body,
                    holds: Holds::Always,
                    conditions: conditionals.all(),
                });
            } else {
                body.extend([&*make_command(&line, &functions), "\n"]);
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
        if !line.starts_with('\t') && conditionals.read(code, |side| make_references(side, &functions)) {
            continue;
        } else if is_indented && !targets.is_empty() {
            recipe = Some(line.as_str());
        } else if let Some(name) = code.strip_prefix("define ") {
            definition = Some((variable_name(name.trim_matches([' ', '=', ':'])), String::new()));
        } else if let Some(files) = code.trim_start_matches(['-', 's']).strip_prefix("include ") {
            tasks.includes.extend(files.split_whitespace().map(str::to_owned));
        } else if let Some((name, value)) =
            code.split_once('=').filter(|(name, _)| !name.trim_end_matches(':').contains(':'))
        {
            let variable = assignment(name, value, &conditionals, &functions);
            // The call may give another value to one that is only a default, so that is run too.
            let other = if name.ends_with('?') { format!("; ${{{}}}", variable.name) } else { String::new() };
            functions.insert(variable.name.clone(), variable.value.clone() + &other);
            if variable.name == "_DEFAULT_GOAL" {
                tasks.default = Some(variable.value.trim().to_owned());
            }
            tasks.variables.push(variable);
        } else if let Some((names, rest)) = code.split_once(':') {
            let (needs, inline) = rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            let own = needs.split_once('=').map(|(name, value)| assignment(name, value, &conditionals, &functions));
            recipe = Some(inline);
            targets = names.split_whitespace().take(TARGETS_A_RULE).map(str::to_owned).collect();
            declare(&mut tasks, &targets, if own.is_some() { "" } else { needs }, own);
        }
        for (target, recipe) in
            targets.iter().flat_map(|target| Some((target, recipe.filter(|recipe| !recipe.trim().is_empty())?)))
        {
            let command = make_command(&recipe.replace("$@", target), &functions);
            tasks.by_name.entry(target.clone()).or_default().commands.push((number, command));
        }
    }
    tasks
}

/// `name` still ends in the first half of its operator, as in `+=`.
fn assignment(name: &str, value: &str, conditionals: &Conditionals, functions: &Functions) -> Definition {
    let (appends, is_default) = (name.ends_with('+'), name.ends_with('?'));
    let name = variable_name(name.trim_end_matches([':', '?', '+', '!']).split_whitespace().last().unwrap_or_default());
    let earlier = if appends { format!("${{{name}}} ") } else { String::new() };
    let value = earlier + &make_references(value.trim(), functions);
    Definition {
        name,
        value,
        holds: if is_default { Holds::AsDefault } else { Holds::Always },
        conditions: conditionals.all(),
    }
}

fn declare(tasks: &mut Tasks, targets: &[String], needs: &str, variable: Option<Definition>) {
    for target in targets {
        if tasks.default.is_none() && !target.starts_with('.') && !target.contains('%') {
            tasks.default = Some(target.clone());
        }
        let task = tasks.by_name.entry(target.clone()).or_default();
        task.variables.extend(variable.clone());
        task.needs.extend(
            needs
                .split_whitespace()
                .filter(|need| !matches!(*need, "|" | ":"))
                .map(|need| make_references(need, &Functions::new())),
        );
    }
}

fn make_command(line: &str, functions: &Functions) -> String {
    make_references(line.trim_start_matches([' ', '\t', '@', '-', '+']), functions)
}

/// Make's references as the shell's.
fn make_references(text: &str, functions: &Functions) -> String {
    let mut shell = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        shell.push_str(before);
        let Some(first) = after.chars().next() else { return shell };
        let length = if matches!(first, '(' | '{') { bracketed_length(after) } else { first.len_utf8() };
        let inside = after.get(1..length - 1).unwrap_or_default();
        rest = &after[length..];
        match inside.split_once(' ') {
            _ if first == '$' => shell.push('$'),
            _ if first == '*' => shell.extend(["${", STEM, "}"]),
            _ if inside == "MAKE" => shell.push_str("make"),
            Some(("shell", command)) => shell.extend(["$(", &command.replace("$$", "$"), ")"]),
            Some(("call", call)) => shell.push_str(&called(call, functions)),
            _ if first.is_ascii_digit() => shell.push_str(&format!("${{_{first}}}")),
            _ => shell.extend(["${", &variable_name(inside), "}"]),
        }
    }
    shell + rest
}

/// `$(call name,a,b)`. Calls within its arguments are not filled in.
fn called(call: &str, functions: &Functions) -> String {
    let (name, arguments) = call.split_once(',').unwrap_or((call, ""));
    let name = variable_name(name.trim());
    let mut depth = 0;
    let is_separator = |next: char| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        next == ',' && depth == 0
    };
    let fill = |body: String, (number, argument): (usize, &str)| {
        let is_small = body.len() < CALL_BYTES && argument.len() < CALL_BYTES && !argument.contains("call ");
        let filled = is_small.then(|| body.replace(&format!("${{_{number}}}"), &make_references(argument, functions)));
        filled.filter(|it| it.len() < CALL_BYTES).unwrap_or(body)
    };
    match functions.get(&name).filter(|body| body.len() < CALL_BYTES && !arguments.is_empty()) {
        Some(body) => (1..10).zip(arguments.split(is_separator)).fold(body.clone(), fill),
        None => format!("${{{name}}}"),
    }
}

fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i64::from(matches!(byte, b'(' | b'{')) - i64::from(matches!(byte, b')' | b'}'));
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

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
