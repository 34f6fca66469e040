//! Finds and reads the files that define a call's tasks.

use std::path::Path;
use std::sync::Arc;

use super::walker::Machine;
use super::{Stream, Walker, paths};
use crate::catalog::{Fit, Runs, Wrapper};
use crate::parse::tasks::{self, Tasks};
use crate::wildcard::fits_any_case;

/// How many files have their includes read.
const INCLUDING_FILES: usize = 32;

pub struct TaskFile {
    pub path: String,
    pub tasks: Arc<Tasks>,
    /// The index of each file that it is the first to include, with [`tasks::Include::place`].
    pub included: Vec<(usize, usize)>,
}

impl Walker<'_> {
    /// The task files that the call reads, each with those that it includes. A workspace gives several: those of the
    /// `chosen` packages, or all.
    pub fn task_files(&mut self, fit: &Fit<Wrapper>, chosen: &[&str]) -> Vec<Vec<TaskFile>> {
        let (wrapper, cwd) = (fit.entry, self.shell.cwd.clone());
        if self.shell.machine == Machine::Remote {
            return Vec::new();
        }
        let named: Vec<_> = fit.args.values(wrapper.file.get()).collect();
        let manifests = if named.is_empty() { wrapper.manifests.get().split(' ').collect() } else { named };
        let is_for_several = !chosen.is_empty()
            || fit.args.has("-r --recursive --workspaces -ws --ws")
            || fit.args.operand(0) == Some("workspaces")
            || matches!(wrapper.runs, Runs::Workspace | Runs::Nx);
        if is_for_several && manifests.contains(&"package.json") {
            return self.workspace_packages(&manifests, chosen);
        }
        // A document may enter the project by the path that it has on its author's machine.
        let is_elsewhere = || paths::is_absolute(&cwd) && paths::within(&cwd, &self.root).is_none();
        let root = self.root.clone();
        let mut folder =
            if self.in_document() && is_elsewhere() && !Path::new(&*cwd).exists() { &*root } else { &*cwd };
        loop {
            let first = manifests.iter().find_map(|name| {
                let path = if paths::is_absolute(name) {
                    (*name).to_owned()
                } else {
                    self.resolve(&format!("{folder}/{name}"))
                };
                self.task_file(path, wrapper.runs)
            });
            if let Some(first) = first {
                return vec![self.with_included(first, wrapper.runs)];
            }
            if wrapper.runs == Runs::Make || paths::within(folder, &self.root).is_none_or(str::is_empty) {
                return Vec::new();
            }
            folder = paths::parent(folder);
        }
    }

    fn with_included(&mut self, first: TaskFile, runs: Runs) -> Vec<TaskFile> {
        let mut files = vec![first];
        for at in 0..INCLUDING_FILES {
            let Some(file) = files.get(at) else { break };
            let (tasks, folder) = (file.tasks.clone(), paths::parent(&file.path).to_owned());
            // Make looks from where it runs.
            let start = if runs == Runs::Make { self.shell.cwd.to_string() } else { folder.clone() };
            for include in &tasks.includes {
                let name =
                    include.path.replace(&format!("${{{}}}", tasks::FOLDER), &folder).replace("${CURDIR}", &start);
                for path in self.files_like(&if paths::is_absolute(&name) { name } else { format!("{start}/{name}") }) {
                    let is_new = self.spend(8 * files.len()) && files.iter().all(|file| file.path != path);
                    if let Some(file) = is_new.then(|| self.task_file(path, runs)).flatten() {
                        let index = files.len();
                        files[at].included.push((index, include.place));
                        files.push(file);
                    }
                }
            }
            // Each of Rake's files names the same ones.
            if tasks.is_code {
                break;
            }
        }
        files
    }

    /// `pnpm --filter web exec` runs its command in that package.
    pub fn enter_package(&mut self, chosen: &[&str]) {
        if let [files] = &self.workspace_packages(&["package.json"], chosen)[..] {
            self.change_folder(paths::parent(&files[0].path));
        }
    }

    /// The packages a few folders down that have a chosen name or path, or all of them.
    fn workspace_packages(&mut self, manifests: &[&str], chosen: &[&str]) -> Vec<Vec<TaskFile>> {
        if paths::within(&self.shell.cwd, &self.root).is_none() {
            return Vec::new();
        }
        let patterns =
            manifests.iter().flat_map(|name| ["*", "*/*", "packages/*/*"].map(|folders| format!("{folders}/{name}")));
        let found: Vec<_> = patterns.flat_map(|pattern| self.files_like(&pattern)).collect();
        let packages = found.into_iter().filter_map(|path| {
            let file = self.task_file(path, Runs::Script)?;
            let package = file.tasks.package.as_deref().unwrap_or_default();
            let is_chosen = |name: &&str| {
                // Which packages are left, or have changed, is not worked out.
                name.contains(['!', '['])
                    || fits_any_case(name, package)
                    || fits_any_case(&format!("*/{name}"), package)
                    || fits_any_case(&format!("*/{name}"), paths::parent(&file.path))
            };
            (chosen.is_empty() || chosen.iter().any(is_chosen)).then(|| vec![file])
        });
        packages.collect()
    }

    pub fn task_file(&mut self, path: String, runs: Runs) -> Option<TaskFile> {
        self.memo.note_file(&path);
        let text = match self.written.get(&path) {
            Some(Stream::Text(text)) => text.clone(),
            _ => self.read_own(&path)?,
        };
        let parses = self.parses.clone();
        let parse = || match (runs, paths::file_name(&path), paths::extension(&path)) {
            (Runs::Make, ..) => Some(tasks::make(&text)),
            (Runs::Just, ..) => Some(tasks::just(&text)),
            (Runs::Entry, ..) => tasks::entry_points(&text),
            (_, "Fastfile", _) => Some(tasks::fastfile(&text)),
            (_, "Rakefile", _) | (.., "rake") => Some(tasks::rakefile(&text)),
            (_, "project.json", _) => tasks::nx_project(&text),
            (.., "py") => Some(tasks::python(&text)),
            (.., "yml" | "yaml") => tasks::taskfile(&text),
            (_, "deno.json", _) | (.., "jsonc") => tasks::jsonc(&text),
            (.., "json") => tasks::json(&text),
            _ => tasks::toml(&text),
        };
        let parse = || self.spend(text.len()).then(|| parse().map(Arc::new));
        let tasks = Option::clone(&*parses.tasks.get((path.clone(), runs as u8), &text, parse)?)?;
        Some(TaskFile { path, tasks, included: Vec::new() })
    }
}
