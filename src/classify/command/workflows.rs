//! Follows the GitHub Actions workflow that a call starts, for what it does beyond its runner.

use std::rc::Rc;

use super::scripts::Language;
use super::walker::{Machine, Provenance};
use super::{Basis, Stream, Walker, paths};
use crate::catalog::{Category, lists, name_tokens};
use crate::parse::tasks::workflow::{Job, Step, Workflow, may_hold, with_expressions};

impl Walker<'_> {
    /// With `has_ref`, the call chooses a branch or tag.
    pub fn start_workflow(&mut self, name: &str, has_ref: bool) {
        let folder = format!("{}/.github/workflows", self.root);
        let paths = match paths::extension(name) {
            "yml" | "yaml" => vec![format!("{folder}/{}", paths::file_name(name))],
            _ => self.workflows_called(name, &folder),
        };
        // Nothing that a runner writes is written here.
        let unseen_writes = self.found.unseen_writes;
        let written = self.written.clone();
        (self.shell.machine, self.shell.cwd) = (Machine::Runner, self.root.as_str().into());
        paths.iter().for_each(|path| self.run_workflow(path, has_ref));
        (self.found.unseen_writes, self.written) = (unseen_writes, written);
    }

    /// The files with this `name:`, or this name before their extension.
    fn workflows_called(&mut self, name: &str, folder: &str) -> Vec<String> {
        let mut paths = self.files_like(&format!("{folder}/*"));
        paths.retain(|path| match paths::file_name(path).rsplit_once('.') {
            Some((stem, "yml" | "yaml")) => {
                let has_name =
                    |text: Rc<str>| Workflow::parse(&text).is_some_and(|it| it.name.eq_ignore_ascii_case(name));
                stem.eq_ignore_ascii_case(name) || self.read_own(path).is_some_and(has_name)
            }
            _ => false,
        });
        paths
    }

    fn run_workflow(&mut self, path: &str, has_ref: bool) {
        let Some((path, text)) = self.read(path) else { return };
        let Some(workflow) = self.spend(text.len()).then(|| Workflow::parse(&text)).flatten() else {
            return self.give_up(format!("{} is not a valid workflow", paths::file_name(&path)));
        };
        self.follow(path.clone(), &path, |walker, _| {
            for job in workflow.jobs().filter(|job| may_hold(&job.condition, has_ref)) {
                walker.in_subshell(|walker| walker.run_job(&workflow, job, has_ref));
            }
            Stream::Empty
        });
    }

    fn run_job(&mut self, workflow: &Workflow, job: &Job, has_ref: bool) {
        if let Some(uses) = &job.uses {
            return self.run_action(&uses.value, uses.referenced.line(), &Step::default(), has_ref);
        }
        if job.is_self_hosted() {
            self.shell.machine = Machine::Container;
        }
        let before = self.found.effects.len();
        for step in job.steps.iter().filter(|step| may_hold(&step.condition, has_ref)) {
            self.in_subshell(|walker| {
                for (name, value) in workflow.variables(job, step) {
                    walker.set(name, vec![with_expressions(&value)]);
                }
                if let Some(uses) = &step.uses {
                    walker.run_action(&uses.value, uses.referenced.line(), step, has_ref);
                } else if let Some(run) = &step.run {
                    workflow.folder(job, step).inspect(|folder| walker.change_folder(&with_expressions(folder)));
                    walker.run_step(workflow.shell(job, step), &run.value, run.referenced.line());
                }
            });
        }
        // With no credentials, the databases and clusters that it changes are those that it started.
        if !workflow.has_credentials(job) {
            let mut found = self.found.effects.split_off(before);
            found.retain(|effect| {
                matches!(effect.category, Category::Vcs | Category::Publish | Category::Send)
                    || effect.basis == Basis::Policy
                    || lists::FORGE_OPERATIONS.has(&effect.operation)
            });
            self.found.effects.extend(found);
        }
    }

    fn run_step(&mut self, shell: &str, text: &str, line: u64) {
        let provenance =
            Provenance::File { hop: self.chain.len() - 1, lines_before: (line as usize).saturating_sub(1) };
        let text = with_expressions(text);
        match shell.split(' ').next().and_then(Language::of_program) {
            None | Some(Language::Shell) => self.run_loosely(&text, provenance, &Stream::Empty),
            Some(language) => drop(self.run_code(language, &text, provenance, &Stream::Empty)),
        }
    }

    /// One of the project's own is read. Another's is judged by the words of its name, with its inputs as options.
    fn run_action(&mut self, uses: &str, line: u64, step: &Step, has_ref: bool) {
        let (before, hop) = (self.found.effects.len(), self.chain.len() - 1);
        self.chain[hop].line = line as usize;
        if let Some(own) = uses.strip_prefix("./") {
            for file in ["", "/action.yml", "/action.yaml"] {
                self.run_workflow(&format!("{}/{own}{file}", self.root), has_ref);
            }
            return;
        }
        let name = uses.split('@').next().unwrap_or(uses);
        let words = name_tokens(name.split_once('/').map_or(name, |(_owner, rest)| rest)).map(str::to_owned);
        let terms: Vec<_> = words.chain(step.inputs().map(|(name, value)| format!("--{name}={value}"))).collect();
        self.judge_as("action:", &terms, &[format!("uses:{uses}")]);
        for effect in &mut self.found.effects[before..] {
            effect.chain[hop].runs = uses.to_owned();
        }
        if terms.iter().any(|term| term == "ssh") {
            self.shell.machine = Machine::Remote;
        }
        for (_, text) in step.inputs().filter(|(name, _)| lists::COMMAND_INPUTS.has(name)) {
            if !name.ends_with("-script") {
                self.run_loosely(&with_expressions(&text), Provenance::Argument, &Stream::Empty);
            }
        }
    }
}
