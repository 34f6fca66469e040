//! Input at a limit is read, and input past it is refused.

use serde_json::json;
use skill_audit::limits::*;

use crate::hooks;
use crate::sandbox::{Run, Sandbox};

const SKILL: &str = ".claude/skills/demo/SKILL.md";

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

impl Sandbox {
    #[track_caller]
    pub fn unreadable(&self) -> String {
        let report = self.scan();
        let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["check"] == "unreadable");
        findings.map(|it| it["message"].as_str().unwrap()).collect()
    }
}

#[test]
fn data_may_nest_up_to_its_limit() {
    let lists = |depth| nested("[", "", "]", depth);
    for past in [0, 1, 50_000] {
        let settings = format!("{{\"a\": {}}}", lists(JSON_DEPTH - 1 + past));
        let checks = Sandbox::new(&[(".claude/settings.json", &settings)]).checks();
        assert_eq!(checks == ["settings-dropped"], past > 0, "{checks:?}");

        let fault =
            Sandbox::new(&[(".claude/skill-audit.toml", &format!("a = {}", lists(TOML_DEPTH + past)))]).unreadable();
        assert_eq!(fault.contains("recurs"), past > 0, "{fault}");

        let header = format!("---\ndisable-model-invocation: true\na:\n{}b\n---\n", "- ".repeat(YAML_DEPTH - 1 + past));
        let checks = Sandbox::skill(&(header + "Run `git push`.")).checks();
        assert_eq!(checks.contains(&"lost-frontmatter".into()), past > 0, "{checks:?}");

        let event = format!(r#"{{"tool_name": "mcp__a__list", "tool_input": {}}}"#, lists(EVENT_DEPTH + past));
        let run = Run::of(Sandbox::new(&[]).command().arg("guard").write_stdin(event));
        assert_eq!(run.decision(), if past > 0 { "block" } else { "pass" });
    }
}

#[test]
fn markdown_may_nest_to_any_depth() {
    for marker in ["- ", "> ", "1. "] {
        let checks = Sandbox::skill(&(marker.repeat(10_000) + "Run `git push`.")).checks();
        assert_eq!(checks[0], "ungated-step");
    }
}

#[test]
fn aliases_that_multiply_are_refused() {
    let aliases: String = (0..40).map(|n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    assert!(Sandbox::skill(&format!("---\na0: &a0 x\n{aliases}---\nRun `git push`.")).unreadable().contains("aliases"));
}

#[test]
fn shell_past_a_limit_is_unreadable_and_asked_about() {
    Sandbox::new(&[]).expect("default", "pass", &[&nested("echo $(", "ls", ")", SHELL_NESTING)]);
    for (command, reason) in [
        (nested("echo $(", "git push", ")", SHELL_NESTING + 1), "nests substitutions"),
        (format!("git push $(({}))", nested("(", "1", ")", SHELL_OPENINGS)), "parentheses"),
        (nested("time ", "git push", "", 20_000), "within each other"),
        (nested("coproc ", "git push", "", 20_000), "within each other"),
        (nested("f () ", "git push", "", 20_000), "within each other"),
        (nested("sudo ", "git push", "", COMMAND_DEPTH), "too deeply"),
        (nested("a;", "git push", "", SHELL_WORDS), "words"),
    ] {
        let sandbox = Sandbox::skill(&format!("```sh\n{command}\n```\n"));
        assert!(sandbox.unreadable().contains(reason), "{command:.40}");
        assert!(sandbox.bash("default", &command).reason().contains(reason), "{command:.40}");
    }
}

#[test]
fn powershell_past_a_limit_is_asked_about() {
    for (command, reason) in [("a;".repeat(SHELL_WORDS + 1), "words"), ("(".repeat(50_000), "nests")] {
        assert!(Sandbox::new(&[]).call("default", "PowerShell", json!({"command": command})).reason().contains(reason));
    }
}

#[test]
fn scripts_are_followed_up_to_their_limit() {
    let sandbox = Sandbox::new(&[("0.sh", "git push")]);
    (1..=SCRIPT_DEPTH).for_each(|n| sandbox.write(format!("{n}.sh"), format!("sh {}.sh", n - 1)));
    assert!(sandbox.bash("default", &format!("sh {}.sh", SCRIPT_DEPTH - 1)).reason().contains("git.push"));
    sandbox.write(SKILL, format!("Run `sh {SCRIPT_DEPTH}.sh`."));
    assert!(sandbox.unreadable().contains("call each other"));
}

#[test]
fn a_file_past_its_size_is_refused() {
    let sandbox = Sandbox::new(&[]);
    let create = |name, bytes| std::fs::File::create(sandbox.project.join(name)).unwrap().set_len(bytes).unwrap();
    create("a.sh", FILE_BYTES + 1);
    assert!(sandbox.bash("default", "sh a.sh").reason().contains("larger than the limit"));
    create("baseline.json", BASELINE_BYTES + 1);
    let run = sandbox.run(&["--baseline", "baseline.json"]);
    assert!(run.code == 2 && run.stderr.contains("larger than the limit"), "{}", run.stderr);
}

#[test]
fn a_hook_past_a_limit_has_an_unknown_answer() {
    for script in [
        "#".repeat(HOOK_BYTES) + "\nexit 2",
        nested("( ", "exit 2", " )", HOOK_NESTING),
        nested("time ", "exit 2", "", 20_000),
        "f() { f; f; }; f; exit 2".into(),
    ] {
        let report = hooks::project("PreToolUse", json!({}), &script).scan();
        assert_eq!(report["files"][0]["steps"][0]["enforcement"], "unknown", "{script:.40}");
    }
}

#[test]
fn steps_within_steps_do_not_multiply_a_hook() {
    let script = format!("let a = 0; {}a; process.exit(2)", "-- ".repeat(60));
    let report = hooks::project("PreToolUse", json!({"command": "node gate.sh"}), &script).scan();
    assert_ne!(report["files"][0]["steps"][0]["enforcement"], "none");
}

#[test]
fn two_temporary_files_of_a_script_do_not_feed_each_other() {
    let script = format!("a=$(mktemp)\nb=$(mktemp)\necho x >$b\n{}", "echo \"$(cat $b)\" >>$a\n".repeat(40));
    Sandbox::new(&[("a.sh", &script)]).expect("default", "pass", &["sh a.sh"]);
}

#[test]
fn the_deepest_shell_within_the_limits_fits_a_worker_s_stack() {
    let innermost = nested("time ", &nested("( ", "git push", " )", 90), "", SHELL_OPENINGS - 90);
    let command = nested("sudo ", &format!("sh -c '{innermost}'"), "", COMMAND_DEPTH - 10);
    let sandbox = Sandbox::new(&[]);
    (0..40).for_each(|n| {
        sandbox
            .write(format!("{n}/SKILL.md"), if n % 20 == 19 { format!("```sh\n{command}\n```") } else { String::new() })
    });
    assert!(sandbox.checks().contains(&"unreadable".into()));
}
