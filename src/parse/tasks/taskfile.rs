//! What a Taskfile has beyond a manifest's tasks: variables, templates and included files.

use serde_json::Value;

use super::manifest::{from_tables, items, key_of_task, line_at};
use super::templates::{readings_of, with_shell_variables};
use super::{Definition, FOLDER, Holds, Need, ROOT, STEM, Task, Tasks, output_of, reference};

const FILE_NAMES: [&str; 6] =
    ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml", "Taskfile.dist.yaml"];
/// How many aliases of an included file are followed.
const ALIASES: usize = 4;

pub fn taskfile(text: &str) -> Option<Tasks> {
    // A task may be named `y` or `on`.
    let manifest: Value =
        serde_saphyr::from_str_with_options(text, serde_saphyr::options! { strict_booleans: true }).ok()?;
    let mut tasks =
        Tasks { pastes_variables: true, variables: variables_of(&manifest), ..from_tables(&manifest, text) };
    for (name, definition) in manifest["tasks"].as_object().into_iter().flatten() {
        let Some(task) = tasks.by_name.remove(name) else { continue };
        let task = Task { is_a_template: name.contains('*'), ..with_templates(task, definition) };
        tasks.by_name.insert(name.replace('*', "%"), task);
    }
    let table = text.find("vars").unwrap_or(0);
    for (index, (name, value)) in manifest["vars"].as_object().into_iter().flatten().enumerate() {
        if let Some(command) = value["sh"].as_str() {
            tasks.run_on_reading(line_at(text, key_of_task(text, table, index, name)), &output_of(command));
        }
    }
    let table = text.find("includes").unwrap_or(0);
    for (index, (namespace, included)) in manifest["includes"].as_object().into_iter().flatten().enumerate() {
        include(&mut tasks, namespace, included, line_at(text, key_of_task(text, table, index, namespace)));
    }
    Some(tasks)
}

fn with_templates(task: Task, definition: &Value) -> Task {
    let steps: Vec<_> =
        ["cmds", "deps"].into_iter().flat_map(|key| items(&definition[key])).chain(items(definition)).collect();
    let calls = steps.iter().flat_map(|step| [*step, &step["defer"], &step["cmd"]]).filter_map(|call| {
        Some(Need { variables: variables_of(call), ..with_shell_variables(call["task"].as_str()?).into() })
    });
    let named =
        items(&definition["deps"]).iter().filter_map(Value::as_str).map(|name| with_shell_variables(name).into());
    let (of_root, needs): (Vec<Need>, _) = calls.chain(named).partition(|need: &Need| need.names.starts_with(':'));
    let readings = |(line, command): &(usize, String)| {
        readings_of(command).iter().map(|text| (*line, with_shell_variables(text))).collect::<Vec<_>>()
    };
    let line = task.commands.first().map_or(1, |(line, _)| *line);
    let root_calls = of_root.iter().map(|need| (line, format!("task --dir \"${ROOT}\" {}", &need.names[1..])));
    Task {
        needs,
        commands: root_calls.chain(task.commands.iter().flat_map(readings)).collect(),
        variables: variables_of(definition).into_iter().chain(loop_values(&steps)).collect(),
        directory: task.directory.as_deref().map(with_shell_variables),
        ..task
    }
}

/// An included file's tasks run in the folder of this one, unless the entry names another.
fn include(tasks: &mut Tasks, namespace: &str, included: &Value, line: usize) {
    let Some(path) = included.as_str().or(included["taskfile"].as_str()).map(with_shell_variables) else { return };
    let is_a_file = path.ends_with(".yml") || path.ends_with(".yaml");
    let files = if is_a_file { vec![path] } else { FILE_NAMES.map(|name| format!("{path}/{name}")).into() };
    if included["flatten"] == true {
        return tasks.includes.extend(files.into_iter().map(Into::into));
    }
    let placed =
        |path: &str| if path.starts_with(['/', '$', '~']) { path.to_owned() } else { format!("${FOLDER}/{path}") };
    let directory = included["dir"].as_str().map_or(".".to_owned(), |it| placed(&with_shell_variables(it)));
    let options: String = files.iter().map(|path| format!(" --taskfile \"{}\"", placed(path))).collect();
    for prefix in items(&included["aliases"]).iter().filter_map(Value::as_str).take(ALIASES).chain([namespace]) {
        for (name, called) in [(prefix.to_owned(), "default"), (format!("{prefix}:%"), &*format!("\"${STEM}\""))] {
            let commands = vec![(line, format!("task --dir \"{directory}\"{options} {called} -- $CLI_ARGS"))];
            tasks.by_name.entry(name).or_insert(Task {
                commands,
                variables: variables_of(included),
                ..Task::default()
            });
        }
    }
}

fn variables_of(scope: &Value) -> Vec<Definition> {
    let entries = [("vars", Holds::Always), ("env", Holds::AsDefault)]
        .into_iter()
        .flat_map(|(key, holds)| scope[key].as_object().into_iter().flatten().map(move |entry| (entry, holds)));
    let definitions = entries.flat_map(|((name, value), holds)| {
        let texts = match value.as_str() {
            Some(text) => readings_of(text).iter().map(|it| with_shell_variables(it)).collect(),
            None => vec![value["sh"].as_str().map_or_else(|| reference(name), output_of)],
        };
        alternatives(name, texts, holds)
    });
    definitions.collect()
}

/// One loop's are not told apart from another's.
fn loop_values(steps: &[&Value]) -> Vec<Definition> {
    let loops = steps.iter().map(|step| &step["for"]).filter(|it| !it.is_null());
    let value = |item: &Value| match item.as_str() {
        Some(text) => with_shell_variables(text),
        None => reference(item["var"].as_str().unwrap_or("ITEM")),
    };
    let listed = loops.flat_map(items).map(value);
    alternatives("ITEM", listed.collect(), Holds::Always)
}

fn alternatives(name: &str, texts: Vec<String>, first: Holds) -> Vec<Definition> {
    let holds = std::iter::once(first).chain(std::iter::repeat(Holds::Maybe));
    texts.into_iter().zip(holds).map(|(text, holds)| Definition::new(name, text, holds)).collect()
}
