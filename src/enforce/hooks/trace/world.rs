//! What a script learns from its surroundings: the environment, files and the event's fields.

use super::scripts::{self, HOME, PLUGIN, PROJECT};
use super::value::{HOLE, Marks, Value};
use super::{Approval, Cause, Note, Tracer};
use crate::classify::command::has_script_extension;
use crate::enforce::hooks::words;

pub const TRANSCRIPT: &str = "/transcript.jsonl";
/// Variables that the tracer keeps for itself have names that no script can spell.
pub const WORKING_DIRECTORY: &str = "working directory";

/// Input that a hook's author expects and the client never sends.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Phantom {
    /// Of the environment, or `$1`.
    Variable(String),
    Arguments,
    /// Of the event.
    Field(String),
    /// `/dev/stdin`, which opens on macOS and not on Linux.
    StdinByPath,
}

pub fn export_flag(name: &str) -> String {
    format!("export {name}")
}

impl Tracer<'_> {
    /// None where the variable is unset. One that the client does not set has its default, if the script gives one.
    pub(super) fn environment(&mut self, name: &str, has_default: bool) -> Option<Value> {
        let from_settings = self
            .scripts
            .surroundings
            .variables
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|(_, value)| Value::text(value));
        let in_parent = |name: &str| self.variable_from(self.frame.environment, name);
        // What came from the environment is handed on without an `export`.
        let is_exported = || {
            from_settings.is_some()
                || matches!(name, "CLAUDE_PROJECT_DIR" | "CLAUDE_PLUGIN_ROOT" | "HOME" | "PATH")
                || in_parent(&export_flag(name)).is_some_and(|flag| flag.truth(false) != Some(false))
        };
        if let Some(exported) = in_parent(name).filter(|_| is_exported()) {
            return Some(exported);
        }
        match name {
            "CLAUDE_PROJECT_DIR" => Some(Value::text(PROJECT).marked(Marks::PROJECT_DIR)),
            "CLAUDE_PLUGIN_ROOT" => {
                self.scripts.surroundings.plugin.is_some().then(|| Value::text(PLUGIN)).or(from_settings)
            }
            "CLAUDE_SKILL_DIR" => from_settings,
            "CLAUDECODE" => Some(Value::text("1")),
            "HOME" => Some(Value::text(HOME)),
            "PWD" => Some(Value::text(self.absolute("."))),
            _ if from_settings.is_some() && !words::names_approval(name) => from_settings,
            _ if words::names_call(name) => self.phantom(Phantom::Variable(name.into())),
            _ if self.event.is_survey && self.holds_approval(name) => {
                Some(Value::unknown().marked(self.approval(Approval::Variable(name.into()))))
            }
            _ if has_default
                || self.frame.has_default
                || name.starts_with('_')
                || words::names_switch(name)
                || words::names_other_agent(name)
                || name.contains(char::is_lowercase) =>
            {
                None
            }
            _ => Some(Value::unknown().marked(self.cause(Cause::Variable(name.into())))),
        }
    }

    pub(super) fn export(&mut self, name: &str) {
        self.set(&export_flag(name), Some(true).into(), false);
    }

    /// By its own name, or because the lines around it speak of approval.
    fn holds_approval(&self, variable: &str) -> bool {
        words::names_approval(variable) || self.scripts.get(self.frame.script).approving_variables().contains(variable)
    }

    pub(super) fn phantom(&mut self, input: Phantom) -> Option<Value> {
        let is_an_argument = input == Phantom::Arguments || input == Phantom::Variable("1".into());
        if is_an_argument && self.tests_for_an_option() {
            return None;
        }
        self.note(Note::Phantom(input));
        self.event.as_intended.then(|| Value::unknown().marked(Marks::PHANTOM | Marks::CALL))
    }

    /// As in `[ "$1" = --selftest ]`: a mode for people, in which the client never starts the hook.
    fn tests_for_an_option(&self) -> bool {
        let site = self.site();
        let line = self.scripts.get(site.script).text.get(site.at as usize..).and_then(|rest| rest.lines().next());
        let line = line.unwrap_or_default().replace(['"', '\''], "");
        ["= --", "argv.includes(--"].iter().any(|sign| line.contains(sign))
            || line.split_once(" in sys.argv").is_some_and(|(sought, _)| sought.contains("--"))
    }

    pub(super) fn approval(&mut self, approval: Approval) -> Marks {
        let site = self.site();
        let known = &mut self.trace.approvals;
        let index = known.iter().position(|(known, _)| *known == approval).unwrap_or(known.len());
        if index >= Marks::APPROVALS {
            return Marks::NONE;
        }
        if index == known.len() {
            known.push((approval, site));
        }
        Marks::approval(index)
    }

    /// A map's field; None where it has none.
    pub(super) fn field(&mut self, map: &Value, key: &str) -> Option<Value> {
        let is_event = map.field("hook_event_name").is_some() && map.marks.has(Marks::CALL);
        let field = match map.field(key) {
            Some(field) => field.clone(),
            None if is_event && (words::names_call(key) || key == "path") => {
                self.phantom(Phantom::Field(key.into()))?
            }
            // Only the event has further keys with no cause of their own.
            None if !map.field(HOLE)?.marks.has(Marks::CAUSE) && map.marks.has(Marks::CALL) => {
                Value::unknown().marked(map.field(HOLE)?.marks | self.cause(Cause::OmittedArguments))
            }
            None => Value::unknown().marked(map.field(HOLE)?.marks),
        };
        let is_about_call = !is_event || !matches!(key, "cwd" | "session_id" | "transcript_path");
        // Of a map that the script built, each field has its own marks.
        Some(field.marked(if is_about_call { map.marks.only(Marks::CALL | Marks::UNREAD) } else { Marks::NONE }))
    }

    pub(super) fn absolute(&self, path: &str) -> String {
        let directory = self.variable(WORKING_DIRECTORY);
        scripts::resolve(&directory.map_or(PROJECT.into(), |directory| directory.shown()), path)
    }

    /// What a file holds when the hook runs is not known, since that may be any later time.
    fn unknown_file(&mut self, path: &Value) -> Value {
        let absolute = self.absolute(&path.shown());
        let is_writable = [PROJECT, HOME, "/tmp", "/var/tmp"].iter().any(|folder| absolute.starts_with(folder));
        let shown = scripts::shown(&absolute);
        let script = &self.scripts.get(self.frame.script).text;
        let is_named_so =
            words::names_approval(&shown) || (words::names_marker(&shown) && words::names_approval(script));
        let is_approval = is_writable && is_named_so && !has_script_extension(&shown);
        let marks = if is_approval { self.approval(Approval::File(shown.clone())) } else { Marks::NONE };
        Value::unknown().marked(marks | self.cause(Cause::File(shown)) | path.marks.only(Marks::CALL | Marks::PHANTOM))
    }

    /// None where it certainly cannot be read.
    pub(super) fn read_file(&mut self, path: &Value) -> Option<Value> {
        match (&*path.shown(), self.event.transcript) {
            ("/dev/stdin" | "/dev/fd/0", _) if self.frame.stdin_is_socket => self.phantom(Phantom::StdinByPath),
            ("/dev/stdin" | "/dev/fd/0" | "-" | "0", _) => Some(self.take_stdin()),
            ("/dev/null", _) => Some(Value::text("")),
            (TRANSCRIPT, Some(transcript)) => Some(Value::text(transcript).marked(Marks::CALL)),
            _ => Some(self.unknown_file(path)),
        }
    }

    /// Known only for scripts and folders, which do not come and go.
    pub(super) fn exists(&mut self, path: &Value) -> Value {
        let absolute = self.absolute(&path.shown());
        match self.scripts.locate(&absolute) {
            _ if path.known().is_some_and(|path| path.is_empty()) => Some(false).into(),
            _ if absolute == TRANSCRIPT => Some(true).into(),
            Some(file) if has_script_extension(&absolute) && !absolute.starts_with(HOME) => Some(file.is_file()).into(),
            Some(file) if file.is_dir() && !words::names_approval(&absolute) => Some(true).into(),
            _ => self.unknown_file(path),
        }
    }
}
