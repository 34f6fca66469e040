//! Tasks kept as data: package.json and its kin, Taskfile.yml, and TOML manifests.

use serde_json::Value;

use super::{Definition, Holds, STEM, Task, Tasks, with_shell_variables};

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
const COMMAND_KEYS: [&str; 10] =
    ["run", "cmd", "cmds", "command", "commands", "options", "exec", "shell", "script", "defer"];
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
/// How many `else if` arms of a template are read.
const ARMS: usize = 8;

pub fn json(text: &str) -> Option<Tasks> {
    Some(from_tables(&serde_json::from_str(text).ok()?, text))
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

pub fn taskfile(text: &str) -> Option<Tasks> {
    let manifest: Value = serde_saphyr::from_str(text).ok()?;
    let mut tasks = Tasks { pastes_variables: true, ..from_tables(&manifest, text) };
    let patterns: Vec<_> = tasks.by_name.extract_if(.., |name, _| name.contains('*')).collect();
    tasks.by_name.extend(
        patterns.into_iter().map(|(name, task)| (name.replace('*', "%"), Task { is_a_template: true, ..task })),
    );
    for task in tasks.by_name.values_mut() {
        let readings = |(line, command): (usize, String)| {
            readings_of(&command).into_iter().map(move |text| (line, with_shell_variables(&text)))
        };
        task.commands = std::mem::take(&mut task.commands).into_iter().flat_map(readings).collect();
    }
    for (index, (namespace, included)) in manifest["includes"].as_object().into_iter().flatten().enumerate() {
        let Some(path) = included.as_str().or(included["taskfile"].as_str()) else { continue };
        let option = if path.ends_with(".yml") || path.ends_with(".yaml") { "--taskfile" } else { "--dir" };
        let command = format!("task {option} \"{}\" \"${STEM}\" -- $CLI_ARGS", with_shell_variables(path));
        let task = tasks.by_name.entry(format!("{namespace}:%")).or_default();
        let includes = text.find("includes").unwrap_or(0);
        task.commands.push((line_at(text, key_of_task(text, includes, index, namespace)), command));
    }
    tasks.variables = variables_of(&manifest, Holds::Always).collect();
    for (name, definition) in manifest["tasks"].as_object().into_iter().flatten() {
        let Some(task) = tasks.by_name.get_mut(&name.replace('*', "%")) else { continue };
        // What it hands to one task that it calls is not told apart from what it hands to the next.
        let calls = ["cmds", "deps"].into_iter().flat_map(|key| items(&definition[key]));
        let handed = calls.flat_map(|call| variables_of(call, Holds::Maybe));
        task.variables = variables_of(definition, Holds::Always).chain(handed).collect();
    }
    Some(tasks)
}

/// The ways in which a template may come out. There is at least one.
fn readings_of(template: &str) -> Vec<String> {
    let arms = 0..=template.matches("else if ").count().min(ARMS) + 1;
    let mut readings: Vec<_> = arms.filter_map(|arm| with_arm(template, arm)).collect();
    readings.extend(readings.is_empty().then(|| template.to_owned()));
    readings
}

/// A template as it comes out if each `{{if}}` in it takes the arm at this index, or its `else`. None if it has none.
fn with_arm(template: &str, chosen: usize) -> Option<String> {
    let mut pieces = template.split("{{");
    let mut text = pieces.next()?.to_owned();
    // For each open block, the index of its present arm if it is an `if`, and whether that part is left out.
    let (mut open, mut hidden, mut has_any) = (Vec::<(Option<usize>, bool)>::new(), 0_usize, false);
    for piece in pieces {
        let (inside, rest) = piece.split_once("}}")?;
        let inside = inside.trim_matches(['-', ' ']);
        let (closes, opened, kept) = match inside.split(' ').next() {
            Some("if") => (false, Some((Some(0), chosen != 0)), rest),
            Some("else") if open.last()?.0.is_some() => {
                let arm = open.last()?.0? + 1;
                (true, Some((Some(arm), arm > chosen || (arm < chosen && inside != "else"))), rest)
            }
            Some("end") => (true, None, rest),
            other => {
                (false, matches!(other, Some("range" | "with")).then_some((None, false)), &*format!("{{{{{piece}"))
            }
        };
        has_any |= matches!(opened, Some((Some(_), _)));
        hidden -= usize::from(closes && open.pop()?.1);
        hidden += usize::from(opened.is_some_and(|(_, is_hidden)| is_hidden));
        open.extend(opened);
        text.push_str(if hidden == 0 { kept } else { "" });
    }
    has_any.then_some(text)
}

fn variables_of(scope: &Value, holds: Holds) -> impl Iterator<Item = Definition> {
    let texts = scope["vars"].as_object().into_iter().flatten().filter_map(|(name, it)| Some((name, it.as_str()?)));
    texts.flat_map(move |(name, value)| {
        let readings =
            readings_of(value).into_iter().zip(std::iter::once(holds).chain(std::iter::repeat(Holds::Maybe)));
        readings.map(|(text, holds)| Definition::new(name, with_shell_variables(&text), holds))
    })
}

fn from_tables(manifest: &Value, text: &str) -> Tasks {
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
            tasks.by_name.entry(alias.to_owned()).or_default().needs.push(name.clone());
        }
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
            let places = [&definition["dir"], &definition["cwd"], &definition["options"]["cwd"]];
            if let Some(directory) = places.into_iter().find_map(Value::as_str) {
                task.directory = Some(directory.to_owned());
            }
        }
        _ => {}
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn table_start(text: &str) -> usize {
    ["scripts", "tasks"].iter().filter_map(|table| text.find(table)).min().unwrap_or(0)
}

/// The offset of a task's name after `table`.
fn key_of_task(text: &str, table: usize, index: usize, name: &str) -> Option<usize> {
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

fn line_at(text: &str, offset: Option<usize>) -> usize {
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
