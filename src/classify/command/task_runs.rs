//! Follows a task, after those that it needs.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::scripts::Language;
use super::task_files::TaskFile;
use super::task_variables::template;
use super::walker::Provenance;
use super::{Stream, Walker, paths};
use crate::catalog::Runs;
use crate::parse::tasks::{FOLDER, Need, READING, ROOT, STEM, Task};
use crate::wildcard::fits_any_case;

/// How a runner is asked for a task.
pub struct Goal<'g> {
    pub runs: Runs,
    /// Each as `NAME=value`.
    pub settings: &'g [&'g str],
    pub arguments: &'g [String],
    /// The call names the folder to work in, apart from the file.
    pub is_placed: bool,
}

/// One start of a runner.
struct Runner<'r> {
    files: &'r [TaskFile],
    runs: Runs,
    /// It runs no task twice in the same way.
    done: BTreeSet<String>,
}

impl Walker<'_> {
    pub fn run_goal(&mut self, files: &[TaskFile], name: &str, goal: &Goal) {
        let Goal { runs, mut arguments, .. } = *goal;
        self.shell.live |= super::words::names_deployment(name);
        self.start_runner(files, goal);
        let runner = &mut Runner { files, runs, done: BTreeSet::new() };
        if files.iter().any(|file| file.tasks.by_name.contains_key(READING)) {
            // An unknown program there says nothing of what the task does.
            let doubts = self.doubts;
            self.run_task(runner, READING, &[], "");
            self.doubts = doubts;
        }
        let has_hooks = runs.is_script() || matches!(runs, Runs::Workspace | Runs::Nx);
        if has_hooks {
            self.run_task(runner, &format!("pre{name}"), &[], "");
        }
        let mut next = Some(name);
        while let Some(name) = next {
            // `just build web deploy` names two recipes, if the first takes one argument.
            let taken = |task: &Task| task.parameters.iter().all(|it| !it.takes_rest).then_some(task.parameters.len());
            let count = matching(files, name).first().filter(|_| runs == Runs::Just).and_then(|(.., task)| taken(task));
            let (own, rest) = arguments.split_at(count.unwrap_or(usize::MAX).min(arguments.len()));
            self.run_task(runner, name, own, "");
            (next, arguments) = (rest.first().map(String::as_str), rest.get(1..).unwrap_or_default());
        }
        if has_hooks {
            self.run_task(runner, &format!("post{name}"), &[], "");
        }
    }

    fn start_runner(&mut self, files: &[TaskFile], goal: &Goal) {
        let (own, folder) = (&files[0].tasks, paths::parent(&files[0].path));
        if goal.runs != Runs::Make && !own.stays_in_place && !goal.is_placed {
            self.change_folder(folder);
        }
        self.guessed = false;
        let settings: Vec<_> = goal.settings.iter().filter_map(|setting| setting.split_once('=')).collect();
        settings.iter().for_each(|(name, value)| self.set(name, vec![(*value).to_owned()]));
        // An included Taskfile is started in its place, and keeps what the call has set.
        let is_included = goal.is_placed && self.variable(ROOT).is_some();
        if !is_included {
            self.set(ROOT, vec![folder.to_owned()]);
        }
        if goal.runs != Runs::Make {
            self.shell.task_settings = Rc::default();
        }
        Rc::make_mut(&mut self.shell.task_settings).extend(settings.iter().map(|(name, _)| (*name).to_owned()));
        self.set("CLI_ARGS", vec![goal.arguments.join(" ")]);
        self.define_file(files, 0);
    }

    /// Its variables, with those of each file that it includes in their place.
    fn define_file(&mut self, files: &[TaskFile], at: usize) {
        let (variables, mut start) = (&files[at].tasks.variables, 0);
        for (included, place) in
            files[at].included.iter().map(|&(it, place)| (Some(it), place)).chain([(None, usize::MAX)])
        {
            let end = place.min(variables.len());
            self.enter_file(paths::parent(&files[at].path));
            self.define_variables(&variables[std::mem::replace(&mut start, end)..end], true);
            included.into_iter().for_each(|it| self.define_file(files, it));
        }
    }

    fn enter_file(&mut self, folder: &str) {
        self.guessed = false;
        self.set(FOLDER, vec![folder.to_owned()]);
    }

    /// `handed` tells apart the variables that callers give it.
    fn run_task(&mut self, runner: &mut Runner, asked: &str, arguments: &[String], handed: &str) {
        if !self.spend(runner.files.iter().map(|file| file.tasks.by_name.len() / 16).sum()) {
            return;
        }
        let runs = runner.runs;
        for (file, name, task) in matching(runner.files, asked) {
            let stem = name.split_once('%').and_then(|(start, end)| asked.strip_prefix(start)?.strip_suffix(end));
            let key = format!("{}#{}", file.path, if stem.is_some() { asked } else { name });
            if !runner.done.insert(format!("{key} {arguments:?} {handed}")) {
                continue;
            }
            self.doubts += usize::from(file.tasks.is_code || task.is_a_template);
            self.scopes.push(BTreeMap::new());
            self.enter_file(paths::parent(&file.path));
            stem.iter().for_each(|stem| self.set(STEM, vec![(*stem).to_owned()]));
            self.bind_parameters(&task.parameters, arguments);
            self.define_variables(&task.variables, runs == Runs::Make);
            task.needs.iter().for_each(|need| self.run_need(runner, need, arguments));
            runner
                .files
                .iter()
                .filter(|_| !task.commands.is_empty())
                .for_each(|file| self.export(&file.tasks.exported));
            self.follow(key, &file.path, |walker, provenance| {
                let Provenance::File { hop, .. } = provenance else { return Stream::Empty };
                for (index, (line, command)) in task.commands.iter().enumerate() {
                    let takes_arguments = runs != Runs::Just
                        && index + 1 == task.commands.len()
                        && !arguments.is_empty()
                        && !command.contains("CLI_ARGS")
                        && !command.starts_with("#!");
                    let text = if takes_arguments { &format!("{} \"$@\"", command.trim_end()) } else { command };
                    let provenance = Provenance::File { hop, lines_before: line - 1 };
                    let texts = if file.tasks.pastes_variables { walker.pasted(text) } else { vec![text.clone()] };
                    texts.iter().for_each(|text| walker.run_line(task, text, arguments, provenance));
                }
                Stream::Empty
            });
            self.scopes.pop();
        }
    }

    fn run_need(&mut self, runner: &mut Runner, need: &Need, own_arguments: &[String]) {
        let names = self.values_of(&need.names).join(" ");
        let written: Vec<_> = need.arguments.iter().map(|it| template(it, None)).collect();
        let lists = if need.takes_arguments { vec![own_arguments.to_vec()] } else { self.expand(&written) };
        self.scopes.push(BTreeMap::new());
        self.define_variables(&need.variables, false);
        let handed = format!("{:?}", self.scopes.last());
        // Only Make hands a target's own variables on.
        let own = self.scopes.len() - 2;
        let hidden = (runner.runs != Runs::Make).then(|| std::mem::take(&mut self.scopes[own]));
        for (name, arguments) in names.split_whitespace().flat_map(|name| lists.iter().map(move |it| (name, it))) {
            self.deeper(|walker| {
                walker.run_task(runner, name, arguments, if need.variables.is_empty() { "" } else { &handed });
                Stream::Empty
            });
        }
        self.scopes.pop();
        self.scopes[own].extend(hidden.into_iter().flatten());
    }

    fn run_line(&mut self, task: &Task, text: &str, arguments: &[String], provenance: Provenance) {
        let folders = task.directory.as_ref().map_or(vec![".".to_owned()], |folder| self.values_of(folder));
        for folder in folders {
            self.in_subshell(|walker| {
                walker.change_folder(&folder);
                walker.shell.arguments = arguments.into();
                match Language::of_shebang(text) {
                    None | Some(Language::Shell) => walker.run_loosely(text, provenance, &Stream::Empty),
                    Some(language) => drop(walker.run_code(language, text, provenance, &Stream::Empty)),
                }
            });
        }
    }
}

/// The tasks that a name selects: itself, those that its `*` covers, or a pattern rule that covers it.
pub fn matching<'a>(files: &'a [TaskFile], name: &str) -> Vec<(&'a TaskFile, &'a String, &'a Task)> {
    let exact: Vec<_> = files
        .iter()
        .filter_map(|file| file.tasks.by_name.get_key_value(name).map(|(name, task)| (file, name, task)))
        .collect();
    if !exact.is_empty() {
        return exact;
    }
    let all = files.iter().flat_map(|file| file.tasks.by_name.iter().map(move |(name, task)| (file, name, task)));
    // A rule for `%` alone is not run for a file that is there.
    let is_a_rule = |own: &str| own.contains('%') && (own.len() > 1 || !name.contains(['.', '/']));
    all.filter(|(_, own, _)| {
        fits_any_case(name, own) || (is_a_rule(own) && fits_any_case(&own.replace('%', "*"), name))
    })
    .collect()
}
