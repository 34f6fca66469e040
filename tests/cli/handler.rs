//! The handler's shell command, with the binary present, failing and missing.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use skill_audit::claude::handler::{WhenMissing, groups};

use crate::sandbox::{BINARY, Run, Sandbox};

fn names(names: &[&str]) -> WhenMissing {
    WhenMissing::StopNames(names.iter().map(|name| name.to_string()).collect())
}

/// Runs the PreToolUse handler with nothing on PATH but the sandbox's home.
fn run(sandbox: &Sandbox, when_missing: &WhenMissing, tool: &str, input: Value) -> Run {
    let groups = groups(when_missing);
    let mut shell = assert_cmd::Command::new("/bin/sh");
    shell.args(["-c", groups[0].1["hooks"][0]["command"].as_str().unwrap()]).current_dir(&sandbox.project).env_clear();
    shell.env("PATH", &sandbox.home).env("HOME", &sandbox.home).env("SKILL_AUDIT_MANAGED_DIR", &sandbox.managed);
    Run::of(shell.write_stdin(sandbox.event("default", tool, input).to_string()))
}

#[test]
fn without_the_binary_it_stops_the_projects_steps_and_passes_the_rest() {
    let sandbox = Sandbox::new(&[]);
    let known = names(&["git push", "rm", "deploy.sh", "mcp__db__drop_*"]);
    let bash = |command: &str| run(&sandbox, &known, "Bash", json!({"command": command}));
    for command in [
        "git push",
        "git -C web push -f",
        "ls\nrm -r x",
        "(/bin/rm x)",
        "./ops/deploy.sh prod",
        "> .claude/settings.json",
    ] {
        assert_eq!(bash(command).decision(), "block", "{command}");
    }
    for command in ["git status", "npm run format", "ls ops"] {
        assert_eq!(bash(command).decision(), "pass", "{command}");
    }
    assert!(bash("git push").stderr.contains("install it as its README says"));
    let other = |tool, input| run(&sandbox, &known, tool, input).decision();
    assert_eq!(other("mcp__db__drop_table", json!({})), "block");
    assert_eq!(other("mcp__db__list_tables", json!({})), "pass");
    assert_eq!(
        other("Write", json!({"file_path": "a.md", "content": "{\"command\": \"rm x\"} then git push"})),
        "pass"
    );
    assert_eq!(run(&sandbox, &WhenMissing::Block, "Bash", json!({"command": "ls"})).decision(), "block");
}

#[test]
fn a_name_from_a_users_file_stays_text() {
    let sandbox = Sandbox::new(&[]);
    let hostile = names(&["a'; >marker; '", "$(>marker)", "`>marker`", "*", "", "it's.sh"]);
    let bash = |command| run(&sandbox, &hostile, "Bash", json!({"command": command})).decision();
    assert_eq!([bash("ls"), bash("sh \"it's.sh\"")], ["pass", "block"]);
    assert!(!sandbox.project.join("marker").exists());
}

#[test]
fn the_binarys_answer_is_passed_on_and_its_failure_blocks() {
    let failing = ["/usr/bin/false", "/bin/false"].into_iter().find(|path| Path::new(path).exists()).unwrap();
    for (program, decisions) in [(BINARY, ["ask", "pass"]), (failing, ["block", "block"])] {
        let sandbox = Sandbox::new(&[]);
        symlink(program, sandbox.home.join("skill-audit")).unwrap();
        let bash = |command| run(&sandbox, &names(&[]), "Bash", json!({"command": command})).decision();
        assert_eq!([bash("git push"), bash("ls")], decisions);
    }
}
