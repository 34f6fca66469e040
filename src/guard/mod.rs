//! The hook: one event on stdin, one decision on stdout.

use std::process::ExitCode;

pub fn run() -> ExitCode {
    ExitCode::from(2)
}
