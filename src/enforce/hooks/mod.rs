//! Other people's hooks, read without running them.

use std::path::Path;

use crate::classify::command::ToolCall;
use crate::source::Place;

/// A command handler, and the folders that its variables name.
#[derive(Debug, Clone, Copy)]
pub struct HookCommand<'a> {
    pub command: &'a str,
    pub args: &'a [String],
    pub place: &'a Place,
    /// As reached from the arguments.
    pub project_root: &'a Path,
    pub plugin_root: Option<&'a Path>,
    pub home: Option<&'a Path>,
    /// `"onFailure": "block"`, under which any failing exit status stops the call.
    pub blocks_on_failure: bool,
}

/// What reading a hook's command and scripts shows.
#[derive(Debug, Default)]
pub struct Reading {}

#[derive(Debug, Clone)]
pub enum Answer {
    /// It blocks or asks. `by` is the pattern responsible; None if it stops every call that reaches it.
    Stops {
        by: Option<Place>,
    },
    LetsThrough,
    Unknown {
        why: String,
    },
}

pub fn read(_hook: &HookCommand) -> Reading {
    Reading {}
}

impl Reading {
    /// The hook's answer to a call that its matcher and filter let reach it.
    pub fn answer(&self, _call: &ToolCall) -> Answer {
        Answer::Unknown { why: "the hook was not read".into() }
    }
}
