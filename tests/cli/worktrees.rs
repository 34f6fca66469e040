//! The policy holds in every worktree, and git does not take it away unasked.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use skill_audit::claude::handler::{WhenMissing, groups};

use crate::sandbox::{BYPASS, POLICY, Run, Sandbox};

const GATE: &str = "[[gate]]\ncommand = \"./ops/tick.sh\"\n";
const WORKTREE: &str = ".claude/worktrees/one";

fn git(sandbox: &Sandbox, arguments: &str) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &sandbox.home);
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(arguments.split(' '));
    assert!(git.current_dir(&sandbox.project).output().unwrap().status.success(), "{arguments}");
}

/// One commit on `main`, tagged `old`, and a policy that git does not track yet.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new(&[("ops/tick.sh", "acme tick\n"), ("other/ops/tick.sh", "acme tick\n")]);
    for arguments in ["init -b main", "add .", "commit -m first", "tag old"] {
        git(&sandbox, arguments);
    }
    sandbox.write(POLICY, GATE);
    sandbox
}

fn guard_in(sandbox: &Sandbox, root: &Path, cwd: &Path, command: &str) -> String {
    let mut event = sandbox.event(BYPASS, "Bash", json!({"command": command}));
    event["cwd"] = json!(cwd);
    Run::of(sandbox.command().arg("guard").env("CLAUDE_PROJECT_DIR", root).write_stdin(event.to_string())).decision()
}

#[test]
fn a_gate_with_a_path_holds_wherever_the_client_is() {
    let sandbox = repository();
    git(&sandbox, &format!("worktree add {WORKTREE}"));
    git(&sandbox, "worktree add ../beside");
    let (top, inner, beside) =
        (&sandbox.project, sandbox.project.join(WORKTREE), sandbox.project.with_file_name("beside"));
    let ops = top.join("ops");
    for (root, cwd) in [(top, &inner), (&inner, &inner), (&beside, &beside), (&ops, top)] {
        assert_eq!(guard_in(&sandbox, root, cwd, "./ops/tick.sh"), "ask", "{root:?} {cwd:?}");
        assert_eq!(guard_in(&sandbox, root, cwd, "./other/ops/tick.sh"), "pass", "{root:?} {cwd:?}");
    }
}

#[test]
fn a_reload_in_a_worktree_finds_the_guard_in_the_main_checkouts_local_settings() {
    let sandbox = repository();
    git(&sandbox, &format!("worktree add {WORKTREE}"));
    let groups = groups(&WhenMissing::StopNames(Vec::new())).into_iter();
    let hooks: serde_json::Map<_, _> = groups.map(|(event, group)| (event.into(), json!([group]))).collect();
    let (local, inner) = (".claude/settings.local.json", sandbox.project.join(WORKTREE));
    sandbox.write(local, json!({"env": {"CLAUDE_PROJECT_DIR": "."}, "hooks": hooks}).to_string());
    let event = json!({"hook_event_name": "ConfigChange", "cwd": inner}).to_string();
    let reload = || Run::of(sandbox.command().arg("guard").env("CLAUDE_PROJECT_DIR", &inner).write_stdin(&*event)).code;
    assert_eq!(reload(), 0);
    fs::remove_file(sandbox.project.join(local)).unwrap();
    assert_eq!(reload(), 2);
}

#[test]
fn git_asks_only_where_it_would_take_the_policy_away() {
    let sandbox = repository();
    sandbox.expect(
        BYPASS,
        "ask",
        &["git stash -u", "git stash push --include-untracked -m wip", "git -C ops stash --all"],
    );
    sandbox.expect(BYPASS, "pass", &["git stash", "git stash list -u", "git stash -u -- ops", "git checkout old"]);
    for arguments in ["add .", "commit -m policy", "branch same", "update-ref refs/remotes/origin/theirs old"] {
        git(&sandbox, arguments);
    }
    let leaving = ["git checkout old", "git switch --detach HEAD~1", "git checkout -b fix old", "git switch theirs"];
    sandbox.expect(BYPASS, "ask", &leaving);
    sandbox.expect(
        BYPASS,
        "pass",
        &["git switch same", "git checkout -b theirs", "git stash -u", "git switch nowhere"],
    );
    sandbox.write(POLICY, format!("{GATE}decision = \"deny\"\n"));
    sandbox.expect(BYPASS, "ask", &["git stash"]);
    sandbox.expect(BYPASS, "pass", &["git switch same", "git stash pop"]);
}

#[test]
fn leaving_a_worktree_asks_only_where_work_is_discarded() {
    let leave = |input| Sandbox::new(&[]).call(BYPASS, "ExitWorktree", input).decision();
    assert_eq!(leave(json!({"action": "remove", "discard_changes": true})), "ask");
    assert_eq!(leave(json!({"action": "remove"})), "pass");
    assert_eq!(leave(json!({"action": "keep", "discard_changes": true})), "pass");
}
