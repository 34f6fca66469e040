//! Follows Make targets, package scripts, just recipes and other tasks.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::dispatch::{bare_name, listed};
use super::expand::is_known;
use super::scripts::{Language, has_script_extension, is_interpreter};
use super::task_files::TaskFile;
use super::walker::Provenance;
use super::{InvocationKind, Stream, Walker, paths};
use crate::catalog::{Args, Fit, Runs, Wrapper, lists};
use crate::parse::shell::{Assignment, Part};
use crate::parse::tasks::{self, Condition, Definition, Holds, STEM};
use crate::wildcard::fits_any_case;

const NX_TARGETS: &str = "-t --target --targets";

impl Walker<'_> {
    pub fn tasks(&mut self, fit: &Fit<Wrapper>, words: &[String], input: &Stream) -> Stream {
        let (runs, args) = (fit.entry.runs, &fit.args);
        let option = words.iter().position(|word| word == "--set").filter(|_| runs == Runs::Just);
        if let Some((start, [_, name, value, rest @ ..])) = option.map(|at| words.split_at(at)) {
            return self.command(&[start, &[format!("{name}={value}")], rest].concat(), input);
        }
        let is_script = runs.is_script();
        let own_end = args.dashes.unwrap_or(args.words.len());
        let own = args
            .operands
            .iter()
            .skip(fit.taken)
            .filter(|&&index| index < own_end)
            .map(|&index| args.words[index].as_str());
        let (settings, mut names): (Vec<_>, Vec<_>) = own.partition(|word| word.contains('='));
        names.iter_mut().for_each(|name| *name = without_rake_arguments(name));
        // npm runs the project's own scripts only when it installs the project.
        let is_package = |word: &str| word.starts_with(|first: char| first.is_ascii_lowercase() || first == '@');
        let is_npm = bare_name(&words[0]).eq_ignore_ascii_case("npm");
        if is_npm
            && runs == Runs::Lifecycle
            && matches!(names[..], ["install", package, ..] if is_package(package) && !matches!(package, "true" | "false"))
        {
            self.note_invocation(words, InvocationKind::Known);
            return Stream::Unknown;
        }
        let mut arguments: Vec<_> = args.words.iter().skip(own_end + 1).cloned().collect();
        if is_script || runs == Runs::Just {
            // npm keeps the options before `--` for itself.
            let passed = fit
                .inner()
                .iter()
                .skip(1)
                .take_while(|word| *word != "--")
                .filter(|word| !is_npm || !word.starts_with('-'));
            arguments.splice(0..0, passed.cloned());
            names.truncate(1);
        }
        // A package is chosen by an option that the entry lists as `inline`, or by the operand of `yarn workspace`.
        let chosen = args.values(fit.entry.inline.get()).flat_map(|list| list.split(','));
        let chosen = chosen.chain(args.operand(1).filter(|_| args.operand(0) == Some("workspace")));
        let mut chosen: Vec<_> = chosen.map(|name| name.trim_matches(['.', '/', '{', '}'])).collect();
        if runs == Runs::Nx {
            names = nx_targets(args, &mut chosen);
        }
        let groups = self.task_files(fit, &chosen);
        if runs == Runs::Nx && args.operand(0) == Some("run") {
            // `web:build:production` may end in a configuration. Where no target is found, all of it is a name.
            let shorter = names.first().and_then(|target| target.rsplit_once(':')).map(|(target, _)| target);
            let is_defined = |name: &&str| groups.iter().any(|files| !matching(files, name).is_empty());
            names = Vec::from_iter(names.into_iter().chain(shorter).find(is_defined).or(args.operand(1)));
        }
        let mut kind = InvocationKind::ReadScript;
        let default =
            groups.iter().flatten().find_map(|file| file.tasks.default.as_deref()).filter(|_| names.is_empty());
        for name in names.into_iter().chain(default) {
            let pattern = name_pattern(name);
            let goal = pattern.as_deref().unwrap_or(name);
            let defines = |files: &&Vec<TaskFile>| runs == Runs::Lifecycle || !matching(files, goal).is_empty();
            let defining: Vec<_> = groups.iter().filter(defines).collect();
            let as_option = |setting: &&str| format!("--{}", setting.to_lowercase().replace('_', "-"));
            let all_arguments: Vec<_> = arguments.iter().cloned().chain(settings.iter().map(as_option)).collect();
            let own_args = Args::unlisted(&all_arguments);
            if runs == Runs::Lifecycle {
                kind = InvocationKind::Known;
            } else if defining.is_empty() {
                // An everyday word is likelier a task, unless the tasks have been read and it is none of them.
                let is_no_task = !lists::EVERYDAY_WORDS.has(name) || (fit.taken > 0 && !groups.is_empty());
                let is_program =
                    (listed(name).is_some() && is_no_task) || has_script_extension(name) || is_interpreter(name);
                if runs == Runs::ScriptOrCommand && is_program {
                    return self.command(fit.inner(), input);
                }
                let call = [&[name.to_owned()], &arguments[..]].concat();
                let (is_a_file, is_in_doubt) =
                    self.doubting(|walker| walker.own_subcommand(fit.entry.manifests.get(), &call, input));
                if !is_a_file || is_in_doubt {
                    kind = self.judge_name(name, &own_args, words);
                }
            }
            let ((), is_in_doubt) = self.doubting(|walker| {
                for files in defining {
                    walker.in_subshell(|walker| walker.run_goal(files, goal, runs, &settings, &arguments));
                }
            });
            if is_in_doubt && !self.is_named_for_what_it_tests(name) {
                self.judge_name(name, &own_args, words);
            }
        }
        self.note_invocation(words, kind);
        Stream::Unknown
    }

    /// Follows a task of one file, and tells whether the file has it.
    pub fn run_task_of(&mut self, path: String, runs: Runs, name: &str, arguments: &[String]) -> bool {
        let Some(file) = self.task_file(path, runs).filter(|file| file.tasks.by_name.contains_key(name)) else {
            return false;
        };
        self.in_subshell(|walker| walker.run_goal(&[file], name, runs, &[], arguments));
        true
    }

    fn run_goal(&mut self, files: &[TaskFile], name: &str, runs: Runs, settings: &[&str], arguments: &[String]) {
        self.shell.live |= super::words::names_deployment(name);
        if runs != Runs::Make && !files[0].tasks.stays_in_place {
            self.change_folder(paths::parent(&files[0].path));
        }
        let settings: Vec<_> = settings.iter().filter_map(|setting| setting.split_once('=')).collect();
        settings.iter().for_each(|(name, value)| self.set(name, vec![(*value).to_owned()]));
        if runs != Runs::Make {
            self.shell.task_settings = Rc::default();
        }
        Rc::make_mut(&mut self.shell.task_settings).extend(settings.iter().map(|(name, _)| (*name).to_owned()));
        let own = &files[0].tasks;
        let (before, after) = own.variables.split_at(own.variables_before_includes.unwrap_or(own.variables.len()));
        let included = files[1..].iter().map(|file| &file.tasks.variables[..]);
        std::iter::once(before).chain(included).chain([after]).for_each(|part| self.define_variables(part));
        self.set("CLI_ARGS", vec![arguments.join(" ")]);
        let mut done = BTreeSet::new();
        if runs.is_script() || matches!(runs, Runs::Workspace | Runs::Nx) {
            self.run_task(files, &format!("pre{name}"), &[], runs, &mut done);
            self.run_task(files, name, arguments, runs, &mut done);
            self.run_task(files, &format!("post{name}"), &[], runs, &mut done);
        } else {
            self.run_task(files, name, arguments, runs, &mut done);
        }
        // `just build deploy` names two recipes, when the first takes no arguments.
        let takes_none = matching(files, name).iter().all(|(_, _, task)| task.parameters.is_empty());
        for next in arguments.iter().filter(|_| runs == Runs::Just && takes_none) {
            self.run_task(files, next, &[], runs, &mut done);
        }
    }

    fn define_variables(&mut self, definitions: &[Definition]) {
        for Definition { name, value, holds, conditions, deferred } in definitions {
            let outcomes: Vec<_> = conditions.iter().map(|it| self.outcome_of(it)).collect();
            let is_default = *holds == Holds::AsDefault;
            // A script's variable reaches the runner only if it is exported, which is not followed.
            let is_given = is_default && self.chain.is_empty() && self.sure_values(name).is_some();
            if is_given || self.shell.task_settings.contains(name) || outcomes.contains(&Some(false)) {
                continue;
            }
            let is_optional =
                *holds == Holds::Maybe || outcomes.contains(&None) || (is_default && self.variable(name).is_some());
            let assign = |walker: &mut Self| {
                let values = vec![template(value, deferred)];
                walker.assign(&Assignment { name: name.clone(), values, is_array: false, append: false });
                Stream::Empty
            };
            _ = if is_optional { self.perhaps(assign) } else { assign(self) };
        }
    }

    fn outcome_of(&mut self, condition: &Condition) -> Option<bool> {
        self.guessed = false;
        let sides = condition.sides.as_ref()?.each_ref().map(|side| self.expand_joined(&template(side, &[])));
        let [[left], [right]] = sides.each_ref().map(Vec::as_slice) else { return None };
        (is_known(left) && is_known(right) && !self.guessed)
            .then(|| (left.trim() == right.trim()) == condition.are_equal)
    }

    fn run_task(
        &mut self,
        files: &[TaskFile],
        asked: &str,
        arguments: &[String],
        runs: Runs,
        done: &mut BTreeSet<String>,
    ) {
        if !self.spend(files.iter().map(|file| file.tasks.by_name.len() / 16).sum()) {
            return;
        }
        for (file, name, task) in matching(files, asked) {
            let stem = name.split_once('%').and_then(|(start, end)| asked.strip_prefix(start)?.strip_suffix(end));
            let key = format!("{}#{}", file.path, if stem.is_some() { asked } else { name });
            if !done.insert(key.clone()) {
                continue;
            }
            self.doubts += usize::from(file.tasks.is_code || task.is_a_template);
            self.scopes.push(BTreeMap::new());
            self.define_variables(&task.variables);
            for need in &task.needs {
                let needs = self.expand_joined(&template(need, &[])).join(" ");
                for need in needs.split_whitespace() {
                    self.deeper(|walker| {
                        walker.run_task(files, need, &[], runs, done);
                        Stream::Empty
                    });
                }
            }
            self.follow(key, &file.path, |walker, provenance| {
                let Provenance::File { hop, .. } = provenance else { return Stream::Empty };
                for (index, (line, command)) in task.commands.iter().enumerate() {
                    walker.in_subshell(|walker| {
                        stem.iter().for_each(|stem| walker.set(STEM, vec![(*stem).to_owned()]));
                        task.directory.iter().for_each(|folder| walker.change_folder(folder));
                        for (at, name) in task.parameters.iter().enumerate() {
                            walker.set(name, Vec::from_iter(arguments.get(at).cloned()));
                        }
                        walker.shell.arguments = arguments.into();
                        let takes_arguments = runs != Runs::Just
                            && index + 1 == task.commands.len()
                            && !arguments.is_empty()
                            && !command.contains("CLI_ARGS")
                            && !command.starts_with("#!");
                        let text = if takes_arguments { &format!("{} \"$@\"", command.trim_end()) } else { command };
                        let provenance = Provenance::File { hop, lines_before: line - 1 };
                        let texts = if file.tasks.pastes_variables { walker.pasted(text) } else { vec![text.clone()] };
                        for text in &texts {
                            walker.in_subshell(|walker| match Language::of_shebang(text) {
                                None | Some(Language::Shell) => walker.run_loosely(text, provenance, &Stream::Empty),
                                Some(language) => drop(walker.run_code(language, text, provenance, &Stream::Empty)),
                            });
                        }
                    });
                }
                Stream::Empty
            });
            self.scopes.pop();
        }
    }
}

/// The targets of `nx run web:build`, `nx build web` and `nx run-many -t build lint`. Their projects join `chosen`.
fn nx_targets<'a>(args: &Args<'a>, chosen: &mut Vec<&'a str>) -> Vec<&'a str> {
    match (args.operand(0), args.operand(1)) {
        (Some("run"), Some(task)) => {
            let (project, target) = task.split_once(':').unzip();
            chosen.extend(project);
            vec![target.unwrap_or(task)]
        }
        (Some("run-many" | "affected"), _) => {
            let mut targets: Vec<_> = args.values(NX_TARGETS).flat_map(|list| list.split(',')).collect();
            for &at in &args.operands[1..] {
                let option = args.flags[..args.flags.partition_point(|flag| flag.index < at)].last();
                match option {
                    Some(flag) if flag.is(NX_TARGETS) => targets.push(&args.words[at]),
                    Some(flag) if flag.is("-p --projects") => chosen.push(&args.words[at]),
                    _ => {}
                }
            }
            targets
        }
        (target, project) => {
            chosen.extend(project);
            Vec::from_iter(target)
        }
    }
}

/// `users:purge[7]`
pub fn without_rake_arguments(task: &str) -> &str {
    task.split_once('[').filter(|(name, rest)| !name.is_empty() && rest.ends_with(']')).map_or(task, |(name, _)| name)
}

/// A name that is known in part, as in `version:$type`, with a `*` from its first unknown part to its last.
fn name_pattern(name: &str) -> Option<String> {
    let start = name.find(['$', '<', '{'])?;
    let end = name.rfind(['}', ')', '>']).filter(|&end| end > start && !name[end..].contains('$'));
    let pattern = [&name[..start], "*", end.map_or("", |end| &name[end + 1..])].concat();
    pattern.contains(char::is_alphanumeric).then_some(pattern)
}

/// The tasks that a name selects: itself, those that its `*` covers, or a pattern rule that covers it.
fn matching<'a>(files: &'a [TaskFile], name: &str) -> Vec<(&'a TaskFile, &'a String, &'a tasks::Task)> {
    let exact: Vec<_> = files
        .iter()
        .filter_map(|file| file.tasks.by_name.get_key_value(name).map(|(name, task)| (file, name, task)))
        .collect();
    if !exact.is_empty() {
        return exact;
    }
    let all = files.iter().flat_map(|file| file.tasks.by_name.iter().map(move |(name, task)| (file, name, task)));
    all.filter(|(_, own, _)| {
        fits_any_case(name, own) || (own.len() > 1 && own.contains('%') && fits_any_case(&own.replace('%', "*"), name))
    })
    .collect()
}

/// A task file's value as a word: its `${NAME}` references are expanded, but for the `deferred`, and nothing in it is run.
fn template(value: &str, deferred: &[String]) -> Vec<Part> {
    let text = |text: &str| Part::Text { text: text.to_owned(), quoted: true };
    let value = match value.find("$(").zip(value.rfind(')')).filter(|(start, end)| start < end) {
        Some((start, end)) => &[&value[..start], super::expand::UNKNOWN, &value[end + 1..]].concat(),
        None => value,
    };
    let mut pieces = value.split("${");
    let mut word = vec![text(pieces.next().unwrap_or_default())];
    for (name, rest) in pieces.map(|piece| piece.split_once('}').unwrap_or((piece, ""))) {
        let (name, default) = name.split_once(":-").map_or((name, None), |(name, it)| (name, Some(vec![text(it)])));
        let variable = match deferred.iter().any(|it| it == name) {
            true => text(&format!("${{{name}}}")),
            false => Part::Variable { name: name.to_owned(), default, quoted: true },
        };
        word.extend([variable, text(rest)]);
    }
    word
}
