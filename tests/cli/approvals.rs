//! Approvals from outside the session. System files stand for approvals, since an ordinary user cannot write them.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::sandbox::{BINARY, POLICY, Run, Sandbox};

const NOBODY: u32 = 65534;

/// The guard's answer to a gated tool. Root can write anything, so under root it runs as another user.
fn answer(sandbox: &Sandbox, approval: &str) -> Run {
    sandbox.write(POLICY, format!("[[gate]]\ntool = \"mcp__routines__create\"\napproval = {approval}\n"));
    let mut command = Command::new(BINARY);
    if rustix::process::geteuid().is_root() {
        fs::set_permissions(sandbox.project.parent().unwrap(), fs::Permissions::from_mode(0o755)).unwrap();
        // Copied by another process, so that no thread of this one holds it open for writing when it starts.
        let copy = sandbox.home.join("skill-audit");
        assert!(copy.exists() || Command::new("cp").arg(BINARY).arg(&copy).status().unwrap().success());
        command = Command::new(copy);
        command.uid(NOBODY).gid(NOBODY);
    }
    command.arg("guard").current_dir(&sandbox.project).env_clear().env("APPROVED", "1");
    command.env("HOME", &sandbox.home).env("SKILL_AUDIT_MANAGED_DIR", &sandbox.managed);
    let event = sandbox.event("bypassPermissions", "mcp__routines__create", json!({}));
    Run::of(assert_cmd::Command::from_std(command).write_stdin(event.to_string()))
}

#[track_caller]
fn assert_denied(run: Run, why: &str) {
    assert_eq!(run.decision(), "deny");
    assert!(run.reason().contains(why), "{}", run.reason());
}

#[test]
fn a_file_approves_while_it_is_there_and_fresh() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(answer(&sandbox, "{ file = '/etc/passwd' }").decision(), "pass");
    assert_denied(answer(&sandbox, "{ file = '/etc/no-such-approval' }"), "is not there");
    assert_denied(answer(&sandbox, "{ file = '/etc/passwd', max_age = '0s' }"), "max_age");
}

#[test]
fn a_command_approves_by_succeeding_in_time_without_the_sessions_variables() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(answer(&sandbox, "{ command = ['true'] }").decision(), "pass");
    assert_denied(answer(&sandbox, "{ command = ['false'] }"), "exit status: 1");
    assert_denied(answer(&sandbox, "{ command = ['printenv', 'APPROVED'] }"), "exit status: 1");
    assert_denied(answer(&sandbox, "{ command = ['/usr/no-such-program'] }"), "is not there");
    assert_denied(answer(&sandbox, "{ command = ['sleep', '60'] }"), "in time");
}

#[test]
fn what_the_agents_user_could_write_is_no_approval() {
    let sandbox = Sandbox::new(&[("approved", "exit 0")]);
    let [file, link] = ["approved", "link"].map(|name| sandbox.project.join(name));
    symlink("/etc/passwd", &link).unwrap();
    for approval in [
        format!("{{ file = {file:?} }}"),
        format!("{{ file = {link:?} }}"),
        format!("{{ command = ['sh', {file:?}] }}"),
    ] {
        assert_denied(answer(&sandbox, &approval), "the agent's user can write");
    }
    assert_denied(answer(&sandbox, "{ file = 'approved' }"), "not an absolute path");
}

#[test]
fn a_projects_approval_does_not_replace_an_administrators_prompt() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(sandbox.managed.join("skill-audit.toml"), "default = \"ask\"");
    assert_eq!(answer(&sandbox, "{ command = ['true'] }").decision(), "ask");
    assert_eq!(answer(&sandbox, "{ command = ['false'] }").decision(), "deny");
}
