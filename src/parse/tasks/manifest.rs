//! Tasks kept as data: package.json and its kin, Taskfile.yml, and TOML manifests.

use serde_json::Value;

use super::{Task, Tasks, variable_name, with_shell_variables};

/// Where manifests keep their table of tasks.
const TABLES: [&str; 8] = [
    "/scripts",
    "/tasks",
    "/tool/poe/tasks",
    "/tool/pdm/scripts",
    "/tool/taskipy/tasks",
    "/tool/rye/scripts",
    "/tool/pixi/tasks",
    "/tool/hatch/envs/default/scripts",
];
const COMMAND_KEYS: [&str; 7] = ["run", "cmd", "cmds", "command", "shell", "script", "defer"];
const NEED_KEYS: [&str; 9] =
    ["deps", "depends", "depends_post", "depends-on", "dependencies", "sequence", "composite", "task", "ref"];
/// How many tasks have their line looked up, each by a search of the file.
const LOCATED_TASKS: usize = 500;

pub fn json(text: &str) -> Option<Tasks> {
    Some(from_tables(&serde_json::from_str(text).ok()?, text))
}

pub fn toml(text: &str) -> Option<Tasks> {
    Some(from_tables(&::toml::from_str(text).ok()?, text))
}

pub fn taskfile(text: &str) -> Option<Tasks> {
    let manifest: Value = serde_saphyr::from_str(text).ok()?;
    let mut tasks = Tasks { pastes_variables: true, ..from_tables(&manifest, text) };
    for (_, command) in tasks.by_name.values_mut().flat_map(|task| &mut task.commands) {
        *command = with_shell_variables(command);
    }
    let scopes =
        std::iter::once(&manifest).chain(manifest["tasks"].as_object().into_iter().flat_map(|all| all.values()));
    for (name, value) in scopes.filter_map(|scope| scope["vars"].as_object()).flatten() {
        tasks.variables.extend(value.as_str().map(|value| (variable_name(name), with_shell_variables(value))));
    }
    Some(tasks)
}

fn from_tables(manifest: &Value, text: &str) -> Tasks {
    let mut tasks = Tasks { package: manifest["name"].as_str().map(str::to_owned), ..Tasks::default() };
    let entries = TABLES.iter().filter_map(|table| manifest.pointer(table)?.as_object()).flatten();
    for (index, (name, definition)) in entries.enumerate() {
        let line = (index < LOCATED_TASKS).then(|| line_of_key(text, name)).flatten().unwrap_or(1);
        let mut task = Task::default();
        collect(definition, line, &mut task);
        for alias in ["alias", "aliases"].into_iter().flat_map(|key| items(&definition[key])).filter_map(Value::as_str)
        {
            tasks.by_name.entry(alias.to_owned()).or_default().needs.push(name.clone());
        }
        tasks.by_name.insert(name.clone(), task);
    }
    tasks.default = tasks.by_name.contains_key("default").then(|| "default".to_owned());
    tasks
}

fn collect(definition: &Value, line: usize, task: &mut Task) {
    match definition {
        // Composer names another script with `@`.
        Value::String(command) => match command.strip_prefix('@') {
            Some(name) if !name.contains(' ') => task.needs.push(name.to_owned()),
            other => task.commands.push((line, other.unwrap_or(command).to_owned())),
        },
        Value::Array(steps) => steps.iter().for_each(|step| collect(step, line, task)),
        Value::Object(fields) => {
            let arguments = items(&definition["args"]).iter().filter_map(Value::as_str);
            match definition["command"].as_str() {
                Some(program) => {
                    task.commands.push((line, std::iter::once(program).chain(arguments).collect::<Vec<_>>().join(" ")))
                }
                None => {
                    COMMAND_KEYS.iter().filter_map(|key| fields.get(*key)).for_each(|step| collect(step, line, task))
                }
            }
            for need in NEED_KEYS.iter().flat_map(|key| items(&definition[*key])) {
                match need.as_str() {
                    Some(name) => task.needs.push(name.to_owned()),
                    None => collect(need, line, task),
                }
            }
            if let Some(directory) = definition["dir"].as_str().or(definition["cwd"].as_str()) {
                task.directory = Some(directory.to_owned());
            }
        }
        _ => {}
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn line_of_key(text: &str, name: &str) -> Option<usize> {
    let table = ["scripts", "tasks"].iter().filter_map(|table| text.find(table)).min().unwrap_or(0);
    let (at, _) = text[table..].match_indices(name).find(|(at, _)| {
        let (before, after) = (&text[..table + at], &text[table + at + name.len()..]);
        // `build` is not the key of `build:docs`.
        let goes_on = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        !goes_on
            && before.ends_with(['"', ' ', '\n', '.'])
            && after.trim_start_matches(['"', ' ']).starts_with([':', '=', ']'])
    })?;
    Some(memchr::memchr_iter(b'\n', &text.as_bytes()[..table + at]).count() + 1)
}
