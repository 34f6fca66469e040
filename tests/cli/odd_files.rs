//! Pipes, odd names, closed streams and interruptions.

use std::io::Read;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::hooks;
use crate::sandbox::{BINARY, Run, Sandbox};

impl Sandbox {
    fn pipe(&self, path: &str) {
        assert!(Command::new("mkfifo").arg(self.project.join(path)).status().unwrap().success());
    }

    /// For a run whose streams the test holds itself.
    fn process(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(&self.project).stdin(Stdio::null());
        command.env("HOME", &self.home).env("SKILL_AUDIT_MANAGED_DIR", &self.managed).env_remove("CLAUDE_CONFIG_DIR");
        command
    }
}

#[test]
fn a_named_pipe_is_refused_and_never_waited_on() {
    for path in [".claude/settings.json", ".claude/skill-audit.toml", "a.sh"] {
        let sandbox = Sandbox::skill("Run `sh a.sh`, then run `git push`.");
        sandbox.pipe(path);
        assert!(sandbox.unreadable().contains("not a regular file"), "{path}");
        assert!(sandbox.run(&["--baseline", path]).stderr.contains("not a regular file"), "{path}");
    }
    let sandbox = Sandbox::new(&[]);
    sandbox.pipe("a.sh");
    sandbox.expect("default", "ask", &["sh a.sh"]);
}

#[cfg(target_os = "linux")]
#[test]
fn scripts_are_followed_in_a_project_whose_name_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new(&[]);
    let project = sandbox.project.join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    sandbox.write(project.join("a.sh"), "git push");
    let event = json!({"permission_mode": "default", "tool_name": "Bash", "tool_input": {"command": "sh a.sh"}});
    assert_eq!(
        Run::of(sandbox.command().arg("guard").current_dir(project).write_stdin(event.to_string())).decision(),
        "ask"
    );
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let sandbox = Sandbox::skill("Build it.\n\nConfirm with user before proceeding.\n\nRun `git push`.\n");
    for line in ["scan", "scan --format html", "fix", "split demo", "verify --yes", "explain -- git push", "--help"] {
        let args: Vec<_> = line.split(' ').collect();
        let (_, closed) = std::io::pipe().unwrap();
        let output = sandbox.process(&args).stdout(closed).output().unwrap();
        assert_eq!(output.status.code(), Some(sandbox.run(&args).code), "{line}");
    }
}

#[test]
fn a_home_folder_that_is_not_there_changes_nothing() {
    let sandbox = Sandbox::skill("Run `git push`.");
    let with_home = sandbox.run(&["--user"]).stdout;
    std::fs::remove_dir(&sandbox.home).unwrap();
    assert_eq!(sandbox.run(&["--user"]).stdout, with_home);
    sandbox.expect("default", "ask", &["git push"]);
}

#[test]
fn interrupting_verify_ends_the_running_hook() {
    let sandbox = hooks::project("PreToolUse", json!({}), "cat >/dev/null; exec >life; sleep 20; echo survived");
    sandbox.pipe("life");
    let mut verify = sandbox.process(&["verify", "--yes"]).stderr(Stdio::null()).spawn().unwrap();
    // Opening waits for the hook to start, and reading for all of its processes to end.
    let mut life = std::fs::File::open(sandbox.project.join("life")).unwrap();
    kill_process(Pid::from_child(&verify), Signal::TERM).unwrap();
    assert_eq!((verify.wait().unwrap().code(), life.read(&mut [0]).unwrap()), (None, 0));
}

#[test]
fn the_guard_blocks_when_its_event_never_ends() {
    let sandbox = Sandbox::new(&[]);
    let (stdin, _held_open) = std::io::pipe().unwrap();
    let output = sandbox.process(&["guard"]).stdin(stdin).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("out of time"));
}
