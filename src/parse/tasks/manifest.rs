//! Tasks kept as data: package.json and its kin, and TOML manifests.

use serde_json::Value;

use super::{Task, Tasks};

/// Where manifests keep their table of tasks.
const TABLES: [&str; 11] = [
    "/scripts",
    "/wireit",
    "/targets",
    "/nx/targets",
    "/tasks",
    "/tool/poe/tasks",
    "/tool/pdm/scripts",
    "/tool/taskipy/tasks",
    "/tool/rye/scripts",
    "/tool/pixi/tasks",
    "/tool/hatch/envs/default/scripts",
];
const COMMAND_KEYS: [&str; 11] =
    ["run", "file", "cmd", "cmds", "command", "commands", "options", "exec", "shell", "script", "defer"];
const NEED_KEYS: [&str; 10] = [
    "deps",
    "depends",
    "dependsOn",
    "depends_post",
    "depends-on",
    "dependencies",
    "sequence",
    "composite",
    "task",
    "ref",
];
/// How many tasks have their line looked up, each by a search of the file.
const LOCATED_TASKS: usize = 500;
/// How many of a task's commands do, and how far below its name.
const LOCATED_COMMANDS: usize = 32;
const TASK_BYTES: usize = 4096;

pub fn json(text: &str) -> Option<Tasks> {
    Some(from_tables(&serde_json::from_str(text).ok()?, text))
}

/// Deno allows comments.
pub fn jsonc(text: &str) -> Option<Tasks> {
    Some(from_tables(&jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()?, text))
}

pub fn toml(text: &str) -> Option<Tasks> {
    Some(from_tables(&::toml::from_str(text).ok()?, text))
}

pub fn nx_project(text: &str) -> Option<Tasks> {
    Some(Tasks { stays_in_place: true, ..json(text)? })
}

/// The programs that a `pyproject.toml` installs, where to run one is to run its module.
pub fn entry_points(text: &str) -> Option<Tasks> {
    let manifest: Value = ::toml::from_str(text).ok()?;
    let mut tasks = Tasks { stays_in_place: true, ..Tasks::default() };
    let start = table_start(text);
    let tables = ["/project/scripts", "/tool/poetry/scripts"].map(|table| manifest.pointer(table)?.as_object());
    for (index, (name, function)) in tables.into_iter().flatten().flatten().enumerate() {
        let is_main = |(_, function): &(&str, &str)| {
            matches!(*function, "app" | "run" | "start")
                || ["main", "cli", "entry"].iter().any(|it| function.contains(it))
        };
        if let Some((module, _)) = function.as_str().and_then(|it| it.split_once(':')).filter(is_main) {
            let command = (line_at(text, key_of_task(text, start, index, name)), format!("python -m {module}"));
            tasks.by_name.entry(name.clone()).or_default().commands.push(command);
        }
    }
    Some(tasks)
}

pub fn from_tables(manifest: &Value, text: &str) -> Tasks {
    // Most of Nx's targets are an executor's, which is code.
    let is_code = ["/targets", "/nx/targets"].iter().any(|table| manifest.pointer(table).is_some());
    let mut tasks = Tasks { package: manifest["name"].as_str().map(str::to_owned), is_code, ..Tasks::default() };
    let start = table_start(text);
    let entries = TABLES.iter().filter_map(|table| manifest.pointer(table)?.as_object()).flatten();
    for (index, (name, definition)) in entries.enumerate() {
        let key = key_of_task(text, start, index, name);
        // A second table says more about a task of the first.
        let task = tasks.by_name.entry(name.clone()).or_default();
        let known = task.commands.len();
        collect(definition, line_at(text, key), task);
        for (line, command) in task.commands[known..].iter_mut().take(LOCATED_COMMANDS) {
            *line += key.map_or(0, |key| lines_down_to(command, &text[key..]));
        }
        for alias in ["alias", "aliases"].into_iter().flat_map(|key| items(&definition[key])).filter_map(Value::as_str)
        {
            tasks.by_name.entry(alias.to_owned()).or_default().needs.push(name.clone().into());
        }
    }
    tasks.default = tasks.by_name.contains_key("default").then(|| "default".to_owned());
    tasks
}

fn collect(definition: &Value, line: usize, task: &mut Task) {
    match definition {
        // Composer names another script with `@`.
        Value::String(command) => match command.strip_prefix('@') {
            Some(name) if !name.contains(' ') => task.needs.push(name.into()),
            Some(call) if !call.starts_with("php ") && !call.starts_with("composer ") => {
                task.needs.extend(call.split(' ').next().map(Into::into));
                task.commands.push((line, call.to_owned()));
            }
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
                    Some(name) => task.needs.push(name.into()),
                    None => collect(need, line, task),
                }
            }
            let places = [&definition["dir"], &definition["cwd"], &definition["options"]["cwd"]];
            if let Some(directory) = places.into_iter().find_map(Value::as_str) {
                task.directory = Some(directory.to_owned());
            }
        }
        _ => {}
    }
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn table_start(text: &str) -> usize {
    ["scripts", "tasks"].iter().filter_map(|table| text.find(table)).min().unwrap_or(0)
}

/// The offset of a task's name after `table`.
pub fn key_of_task(text: &str, table: usize, index: usize, name: &str) -> Option<usize> {
    let is_key = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        // `build` is not the key of `build:docs`.
        let goes_on = after.strip_prefix(':').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        !goes_on
            && before.ends_with(['"', ' ', '\n', '.'])
            && after.trim_start_matches(['"', ' ']).starts_with([':', '=', ']'])
    };
    let find = || text[table..].match_indices(name).map(|(at, _)| table + at).find(is_key);
    (index < LOCATED_TASKS).then(find).flatten()
}

pub fn line_at(text: &str, offset: Option<usize>) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.unwrap_or(0)]).count() + 1
}

/// How many lines into a task's text a command begins, if it stands there as it is run.
fn lines_down_to(command: &str, task: &str) -> usize {
    let first = command.lines().next().unwrap_or_default();
    let mut lines = task[..task.floor_char_boundary(TASK_BYTES)].lines();
    // A string with escapes in it is on the line of its name.
    let is_own_line = lines.clone().next().is_some_and(|line| line.contains('\\'));
    lines.position(|line| line.contains(first)).filter(|_| !is_own_line).unwrap_or(0)
}
