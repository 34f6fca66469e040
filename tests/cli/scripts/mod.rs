//! Calls that lead into scripts, tasks and programs.

mod branches;
mod databases;
mod housekeeping;
mod idioms;
mod names;
mod programs;
mod runners;
mod shell;
mod tasks;

use skill_audit::classify::command::{Context, Dialect, Summaries, ToolCall, analyze};

use crate::commands::{assert_judged, event};
use crate::sandbox::Sandbox;

/// Each script is started by its path, with no arguments.
#[track_caller]
fn assert_scripts(gate: &[(&str, &str)], pass: &[(&str, &str)]) {
    let sandbox = Sandbox::new(&[gate, pass, &[("kept/a.txt", "")]].concat());
    let [gate, pass] = [gate, pass].map(|files| files.iter().map(|(path, _)| *path).collect::<Vec<_>>());
    assert_judged(&event(&sandbox), Dialect::Posix, &gate, &pass);
}

#[track_caller]
pub fn assert_call(path: &str, text: &str, call: &str, gates: bool) {
    let calls = [call];
    let (gate, pass) = calls.split_at(usize::from(gates));
    assert_judged(&event(&Sandbox::new(&[(path, text)])), Dialect::Posix, gate, pass);
}
