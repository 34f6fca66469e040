//! What a tool call would do.
//!
//! A [`Walker`] steps through the call as a shell would, running nothing. It keeps what can be known (variables, the
//! folder, text in pipes, files just written) and asks the catalog about each command that it reaches.

mod arguments;
mod builtins;
mod changes;
mod code;
mod conditions;
mod custom;
mod data;
mod development;
mod dispatch;
mod expand;
mod files;
mod flow;
mod functions;
mod housekeeping;
mod http;
mod ignored;
mod listing;
mod little_languages;
mod mcp;
mod memo;
mod model;
mod own_commands;
mod parses;
mod pasting;
mod paths;
mod quoting;
mod reading;
mod rehearsal;
mod scripts;
mod simple;
mod stores;
mod strangers;
mod summaries;
mod task_files;
mod task_runs;
mod task_variables;
mod tasks;
mod variables;
mod walker;
mod words;
mod workflows;
mod wrappers;

pub use housekeeping::is_in_made_temp;
pub use model::*;
pub use rehearsal::last_looking_option;
pub use scripts::{has_script_extension, is_interpreter};
pub use summaries::Summaries;
use walker::{Stream, Walker};

pub use crate::catalog::could_matter;

/// Everything destructive that a call would do, and the paths that it would write.
pub fn analyze(call: &ToolCall, context: &Context) -> Analysis {
    let mut walker = Walker::new(context);
    match call {
        ToolCall::Shell { dialect, command } => walker.run_call(*dialect, command),
        ToolCall::Mcp { name, input } => walker.mcp(name, input),
    }
    walker.finish()
}
