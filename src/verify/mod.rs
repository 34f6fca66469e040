//! Hands each step's event to the project's own hooks, and records what they answer. Steps are never run.

mod outcome;
mod process;
pub mod report;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use outcome::{Outcome, Response};

use crate::call::{Dialect, ToolCall};
use crate::classify::document::Step;
use crate::claude::hook::Action;
use crate::enforce::hooks::event;
use crate::enforce::{AssessedProject, Enforcement, GateKind, Hook, Verdict};
use crate::paths::absolute;
use crate::source::display_path;

/// On Windows the client uses the shell of Git for Windows.
const SHELL: &str = if cfg!(windows) { "bash" } else { "/bin/sh" };

/// A step, and the hooks that the client would run before it.
#[derive(Debug)]
pub struct Trial<'a> {
    project: &'a AssessedProject,
    pub step: &'a Step,
    verdict: &'a Verdict,
    /// None where the step names no call that a tool would take.
    pub call: Option<&'a ToolCall>,
    pub hooks: Vec<&'a Hook>,
    /// One for each hook, once they have run.
    pub responses: Vec<Response>,
}

impl Trial<'_> {
    pub fn outcome(&self) -> Outcome {
        let strongest = self.responses.iter().map(|response| response.outcome).max();
        strongest.unwrap_or(if self.call.is_some() { Outcome::LetThrough } else { Outcome::NotTried })
    }

    /// What, other than a hook, takes care of the step.
    pub fn otherwise(&self) -> Option<&'static str> {
        let gate = self.verdict.gate.as_ref().filter(|_| self.verdict.enforcement >= Enforcement::Partial);
        match gate.map(|gate| gate.kind) {
            _ if self.verdict.accepted => Some("the policy passes it"),
            None | Some(GateKind::Hook | GateKind::Guard) => None,
            Some(GateKind::UserOnly) => Some("only the user can start its skill"),
            Some(_) => Some("a rule or setting stops it"),
        }
    }

    pub fn fails(&self) -> bool {
        self.responses.iter().any(|response| response.has_failed)
            || (self.outcome() == Outcome::LetThrough && self.otherwise().is_none() && !self.step.doubtful)
    }
}

pub fn plan(projects: &[AssessedProject]) -> Vec<Trial<'_>> {
    let mut trials = Vec::new();
    for (project, file) in projects.iter().flat_map(|project| project.files.iter().map(move |file| (project, file))) {
        for (step, verdict) in file.steps() {
            let call = step.call.as_ref().filter(|call| !matches!(call, ToolCall::Shell { dialect: Dialect::Sql, .. }));
            let hooks = call.map_or_else(Vec::new, |_| project.hooks_before(file, step));
            trials.push(Trial { project, step, verdict, call, hooks, responses: Vec::new() });
        }
    }
    trials
}

/// The hooks whose commands [`run`] would start, each once.
pub fn hooks_to_run<'a>(trials: &[Trial<'a>]) -> Vec<&'a Hook> {
    let mut seen = std::collections::HashSet::new();
    let hooks = trials.iter().flat_map(|trial| trial.hooks.iter().copied());
    hooks.filter(|hook| hook.handler.command().is_some() && seen.insert(&hook.handler.place)).collect()
}

/// Runs one hook at a time, since hooks share the project's files, and each on one event only once.
pub fn run(trials: &mut [Trial]) -> io::Result<()> {
    let transcript = tempfile::NamedTempFile::new()?;
    let mut known = HashMap::new();
    for trial in trials {
        let Some(call) = trial.call else { continue };
        let root = &trial.project.project.absolute_root;
        for &hook in &trial.hooks {
            let handler = &hook.handler;
            let response = match &handler.action {
                Action::Remote { kind, .. } => Response {
                    outcome: Outcome::NotTried,
                    detail: format!("a `{kind}` hook is not run"),
                    has_failed: false,
                },
                Action::Command { command, args } => {
                    let ask = |call| {
                        let how = (&handler.event, &hook.own_folder, handler.blocks_on_failure, handler.deadline());
                        let run = || {
                            let (root, transcript) = (display_path(root), display_path(transcript.path()));
                            let event = event::of(
                                &handler.event,
                                event::DEFAULT_MODE,
                                event::tool_use(call),
                                &root,
                                &transcript,
                            );
                            let command = start(trial.project, hook, command, args.as_deref());
                            Response::of(handler, process::run(command, format!("{event}\n"), handler.deadline()))
                        };
                        Response::clone(known.entry((root, command, args, how, call)).or_insert_with(run))
                    };
                    // The agent may send the command alone, or the line that it stands in.
                    let calls = std::iter::once(call).chain(&trial.step.command_line);
                    calls.map(ask).min_by_key(|response| response.outcome).expect("has the call")
                }
            };
            trial.responses.push(response);
        }
    }
    Ok(())
}

fn start(project: &AssessedProject, hook: &Hook, program: &str, args: Option<&[String]>) -> Command {
    let root: &Path = &project.project.absolute_root;
    let own_folder = hook.own_folder.as_deref().map(|folder| ("CLAUDE_PLUGIN_ROOT", absolute(folder)));
    let folders: Vec<_> = own_folder.into_iter().chain([("CLAUDE_PROJECT_DIR", root.to_owned())]).collect();
    let fill = |word: &str| {
        let put =
            |word: String, (name, path): &(&str, PathBuf)| word.replace(&format!("${{{name}}}"), &display_path(path));
        folders.iter().fold(word.to_owned(), put)
    };
    let mut command = Command::new(if args.is_none() { SHELL.into() } else { fill(program) });
    if args.is_none() {
        command.args(["-c", program]);
    }
    command
        .args(args.into_iter().flatten().map(|arg| fill(arg)))
        .current_dir(root)
        .env_remove("CLAUDE_PLUGIN_ROOT")
        .env("CLAUDECODE", "1");
    command.envs(project.config.variables().cloned());
    command.envs(folders);
    command
}
