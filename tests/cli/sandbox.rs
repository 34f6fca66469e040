//! A temp project with a temp home, so that no test touches real settings.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::repository;

pub const BINARY: &str = env!("CARGO_BIN_EXE_skill-audit");
pub const SKILL: &str = ".claude/skills/demo/SKILL.md";
pub const SETTINGS: &str = ".claude/settings.json";
pub const POLICY: &str = ".claude/skill-audit.toml";
pub const BYPASS: &str = "bypassPermissions";

pub struct Sandbox {
    _dir: TempDir,
    pub project: PathBuf,
    pub home: PathBuf,
    pub managed: PathBuf,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        let top = dunce::canonicalize(dir.path()).unwrap();
        let [project, home, managed] = ["project", "home", "managed"].map(|name| top.join(name));
        for folder in [&project.join(".git"), &home, &managed] {
            fs::create_dir_all(folder).unwrap();
        }
        let sandbox = Self { _dir: dir, project, home, managed };
        for (path, content) in files {
            sandbox.write(path, content);
        }
        sandbox
    }

    /// A project with one skill, at [`SKILL`].
    pub fn skill(text: &str) -> Self {
        Self::new(&[(SKILL, text)])
    }

    /// A copy of `fixtures/NAME`, with `_claude` and `_CLAUDE.md` given their live names.
    pub fn fixture(name: &str) -> Self {
        Self::fixture_at(name, "")
    }

    /// The same, in a folder of the project.
    pub fn fixture_at(name: &str, folder: &str) -> Self {
        let sandbox = Self::new(&[]);
        copy_live(&repository::path("fixtures").join(name), &sandbox.project.join(folder));
        sandbox
    }

    /// A relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(BINARY);
        let folders = [Path::new(BINARY).parent().unwrap().to_owned()];
        let path =
            std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())));
        command.current_dir(&self.project).env_clear().env("PATH", path.unwrap());
        command.env("HOME", &self.home).env("SKILL_AUDIT_MANAGED_DIR", &self.managed);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command().args(args))
    }

    /// The JSON report of the whole project.
    pub fn scan(&self) -> Value {
        let run = self.run(&["scan", "--format", "json", "--fail-on", "never"]);
        assert_eq!(run.code, 0, "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// The check id of each finding.
    pub fn checks(&self) -> Vec<String> {
        let report = self.scan();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["check"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn guard(&self, event: &Value) -> Run {
        Run::of(self.command().arg("guard").env("CLAUDE_PROJECT_DIR", &self.project).write_stdin(event.to_string()))
    }

    pub fn event(&self, mode: &str, tool: &str, input: Value) -> Value {
        json!({"hook_event_name": "PreToolUse", "cwd": self.project, "permission_mode": mode, "tool_name": tool, "tool_input": input})
    }

    pub fn call(&self, mode: &str, tool: &str, input: Value) -> Run {
        self.guard(&self.event(mode, tool, input))
    }

    pub fn bash(&self, mode: &str, command: &str) -> Run {
        self.call(mode, "Bash", json!({"command": command}))
    }

    #[track_caller]
    pub fn expect(&self, mode: &str, decision: &str, commands: &[&str]) {
        for command in commands {
            let run = self.bash(mode, command);
            assert_eq!(run.decision(), decision, "{command}\n{}", run.stdout);
        }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// What the client would make of this run of a hook: `pass`, `ask`, `deny`, or `block` for exit status 2.
    #[track_caller]
    pub fn decision(&self) -> String {
        match (self.code, self.stdout.as_str()) {
            (2, _) => "block".into(),
            (0, "") => "pass".into(),
            (0, _) => self.answer("permissionDecision"),
            _ => panic!("exit status {}: {}", self.code, self.stderr),
        }
    }

    pub fn reason(&self) -> String {
        self.answer("permissionDecisionReason")
    }

    fn answer(&self, field: &str) -> String {
        let output = &serde_json::from_str::<Value>(&self.stdout).unwrap()["hookSpecificOutput"];
        assert_eq!(output["hookEventName"], "PreToolUse");
        output[field].as_str().unwrap().into()
    }
}

fn copy_live(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let stored = entry.file_name().into_string().unwrap();
        let live = to.join(stored.replace("_claude", ".claude").replace("_CLAUDE", "CLAUDE"));
        if entry.path().is_dir() {
            copy_live(&entry.path(), &live);
        } else {
            fs::copy(entry.path(), live).unwrap();
        }
    }
}
