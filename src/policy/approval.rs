//! Approvals from outside the session: a file that exists, or a command that succeeds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use wait_timeout::ChildExt;

use super::writable::writable_part;
use crate::classify::command::Effect;
use crate::source::display_path;

/// A project's settings can set any variable, so an approval command inherits none.
const SEARCH_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Approval {
    File {
        path: PathBuf,
        max_age: Option<MaxAge>,
    },
    /// The program, then its arguments. Never empty.
    Command(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct MaxAge(Duration);

impl TryFrom<String> for MaxAge {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let seconds = [('s', 1), ('m', 60), ('h', 3600), ('d', 86_400)]
            .into_iter()
            .find_map(|(unit, seconds)| text.strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(seconds));
        seconds
            .map(|it| Self(Duration::from_secs(it)))
            .ok_or("`max_age` is a number and a unit, such as \"30m\" or \"8h\"")
    }
}

impl Approval {
    /// The paths that the answer rests on, as written: the file, or the program and its path arguments.
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::File { path, .. } => vec![path],
            Self::Command(words) => {
                let is_path = |word: &&String| ["/", "./", "../", "~/"].iter().any(|start| word.starts_with(start));
                let program = words.first().filter(|program| program.contains('/'));
                program.into_iter().chain(words.iter().skip(1).filter(is_path)).map(Path::new).collect()
            }
        }
    }

    /// `Ok` if `effect` is approved, or else why it is not.
    pub fn check(&self, effect: &Effect, deadline: Instant) -> Result<(), String> {
        self.paths().into_iter().try_for_each(out_of_reach)?;
        match self {
            Self::File { path, max_age } => check_file(path, *max_age),
            Self::Command(words) => check_command(words, effect, deadline),
        }
    }
}

impl std::fmt::Display for Approval {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File { path, .. } => write!(out, "the file {}", display_path(path)),
            Self::Command(words) => write!(out, "the command `{}`", words.join(" ")),
        }
    }
}

fn out_of_reach(path: &Path) -> Result<(), String> {
    if !path.is_absolute() {
        return Err(format!("{} is not an absolute path", display_path(path)));
    }
    match writable_part(path) {
        Some(part) => Err(format!("it cannot be trusted, since the agent's user can write {}", display_path(&part))),
        None => Ok(()),
    }
}

fn check_file(path: &Path, max_age: Option<MaxAge>) -> Result<(), String> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file).ok_or("it is not there")?;
    let Some(MaxAge(max_age)) = max_age else { return Ok(()) };
    let changed = metadata.modified().map_err(|error| error.to_string())?;
    // Either way round, so that a date far in the future does not approve for ever.
    let age = changed.elapsed().unwrap_or_else(|ahead| ahead.duration());
    if age <= max_age { Ok(()) } else { Err("it is older than its `max_age`".into()) }
}

fn check_command(words: &[String], effect: &Effect, deadline: Instant) -> Result<(), String> {
    let program = which::which_in(&words[0], Some(SEARCH_PATH), "/").map_err(|_| "its program is not there")?;
    out_of_reach(&program)?;
    let mut child = Command::new(program)
        .args(&words[1..])
        .env_clear()
        .env("PATH", SEARCH_PATH)
        .env("SKILL_AUDIT_OPERATION", &*effect.operation)
        .current_dir("/")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .map_err(|error| format!("it could not be started: {error}"))?;
    match child.wait_timeout(deadline.saturating_duration_since(Instant::now())) {
        Ok(Some(status)) if status.success() => Ok(()),
        Ok(Some(status)) => Err(format!("it ended with {status}")),
        Ok(None) | Err(_) => {
            _ = child.kill();
            Err("it did not answer in time".into())
        }
    }
}
