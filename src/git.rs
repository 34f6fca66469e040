//! Starts git to ask it about a repository.

use std::path::Path;
use std::process::Command;

/// A repository's settings may name a program to watch its files, which is not started.
pub fn command_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).current_dir(folder);
    git
}
