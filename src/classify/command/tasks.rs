//! Finds the Make targets, package scripts, just recipes and other tasks that a call asks for.

use super::dispatch::{bare_name, listed};
use super::scripts::{has_script_extension, is_interpreter};
use super::task_files::TaskFile;
use super::task_runs::{Goal, matching};
use super::{InvocationKind, Stream, Walker};
use crate::catalog::{Args, Fit, Runs, Wrapper, lists};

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
        let (mut settings, mut names): (Vec<_>, Vec<_>) = own.partition(|word| word.contains('='));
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
        if runs == Runs::Just {
            // All that follows a recipe is its own, and a folder may stand before its name.
            let (own, recipe) = fit
                .inner()
                .split_at(fit.inner().iter().take_while(|word| word.contains('=') || word.starts_with('-')).count());
            let (folder, name) = recipe.first().map(|path| path.rsplit_once('/').unwrap_or((".", path))).unzip();
            folder.iter().for_each(|folder| self.change_folder(folder));
            (settings, names) =
                (own.iter().map(String::as_str).collect(), Vec::from_iter(name.filter(|it| !it.is_empty())));
            arguments = recipe.get(1..).unwrap_or_default().to_vec();
        } else if is_script {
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
        for name in names.iter_mut().filter(|_| runs == Runs::Workspace) {
            let (package, task) = name.split_once('#').unzip();
            chosen.extend(package);
            *name = task.unwrap_or(name);
        }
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
        let is_placed = args.has(fit.entry.chdir.get()) && args.has(fit.entry.file.get());
        let (mut kind, mut any_in_doubt) = (InvocationKind::ReadScript, false);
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
            // Unless a script has its name, `pnpm deploy FOLDER` only copies a package there.
            let is_a_folder = |word: &str| word.contains(['/', '$']) || word.starts_with('.');
            let only_copies = (words[0].as_str(), name, fit.taken) == ("pnpm", "deploy", 0)
                && defining.is_empty()
                && own_args.operands_from(0).any(is_a_folder);
            if runs == Runs::Lifecycle || only_copies {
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
                    walker.in_subshell(|walker| {
                        walker.run_goal(
                            files,
                            goal,
                            &Goal { runs, settings: &settings, arguments: &arguments, is_placed },
                        )
                    });
                }
            });
            any_in_doubt |= is_in_doubt;
            if is_in_doubt && !self.is_named_for_what_it_tests(name) {
                self.judge_name(name, &own_args, words);
            }
        }
        self.note_invocation(words, kind);
        self.note_sight(any_in_doubt);
        Stream::Unknown
    }

    /// Follows a task of one file, and tells whether the file has it.
    pub fn run_task_of(&mut self, path: String, runs: Runs, name: &str, arguments: &[String]) -> bool {
        let Some(file) = self.task_file(path, runs).filter(|file| file.tasks.by_name.contains_key(name)) else {
            return false;
        };
        self.in_subshell(|walker| {
            walker.run_goal(&[file], name, &Goal { runs, settings: &[], arguments, is_placed: false })
        });
        true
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
