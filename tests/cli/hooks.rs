//! What a scan says of other people's hooks.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const GATE: &str = "sh \"$CLAUDE_PROJECT_DIR\"/gate.sh";
const HOOK_CHECKS: [&str; 4] = ["hook-fails-open", "late-hook", "writable-approval", "unverified-hook"];

/// A project whose one skill pushes on line 1, with one hook on Bash.
pub fn project(event: &str, handler: Value, script: &str) -> Sandbox {
    let mut whole = json!({"type": "command", "command": GATE});
    whole.as_object_mut().unwrap().extend(handler.as_object().unwrap().clone());
    let sandbox = Sandbox::skill("Run `git push origin main`.\n");
    sandbox
        .write(".claude/settings.json", json!({"hooks": {event: [{"matcher": "Bash", "hooks": [whole]}]}}).to_string());
    sandbox.write("gate.sh", script);
    sandbox
}

/// The step's enforcement, and each hook finding as `check severity path:line`.
fn seen(sandbox: &Sandbox) -> (String, Vec<String>) {
    let report = sandbox.scan();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings =
        report["findings"].as_array().unwrap().iter().filter(|it| HOOK_CHECKS.contains(&&*text(&it["check"])));
    let shown = findings
        .map(|it| format!("{} {} {}:{}", text(&it["check"]), text(&it["severity"]), text(&it["path"]), it["line"]));
    (text(&report["files"][0]["steps"][0]["enforcement"]), shown.collect())
}

#[test]
fn each_kind_of_hook_gives_its_enforcement_and_finding() {
    let sound = "if grep -q 'git push'; then\n  echo Blocked >&2\n  exit 2\nfi\n";
    let settings = ".claude/settings.json:1";
    for (event, handler, script, enforcement, finding) in [
        ("PreToolUse", json!({}), sound, "partial", None),
        ("PreToolUse", json!({}), "cat >> calls.log\n", "none", None),
        ("PreToolUse", json!({"async": true}), "cat >> calls.log\n", "none", None),
        (
            "PreToolUse",
            json!({}),
            &sound.replace("exit 2", "exit 1"),
            "none",
            Some("hook-fails-open error gate.sh:3".into()),
        ),
        ("PreToolUse", json!({"async": true}), sound, "none", Some(format!("hook-fails-open error {settings}"))),
        (
            "PreToolUse",
            json!({"command": "sh gate.sh"}),
            sound,
            "partial",
            Some(format!("hook-fails-open warning {settings}")),
        ),
        ("PostToolUse", json!({}), sound, "none", Some(format!("late-hook warning {settings}"))),
        ("Stop", json!({}), "npm test >&2 || exit 2\n", "none", None),
        (
            "PreToolUse",
            json!({}),
            "policy-agent\n",
            "unknown",
            Some("unverified-hook warning .claude/skills/demo/SKILL.md:1".into()),
        ),
    ] {
        assert_eq!(
            seen(&project(event, handler, script)),
            (enforcement.into(), Vec::from_iter(finding)),
            "{event} {script}"
        );
    }
}

#[test]
fn an_approval_in_the_project_is_reported_in_a_hook_and_in_the_policy() {
    let sandbox = project("PreToolUse", json!({}), "test -f approved.txt || exit 2\n");
    sandbox.write(".claude/skill-audit.toml", "[[gate]]\ntool = \"mcp__a__b\"\napproval = { file = \"/tmp/yes\" }\n");
    let findings = seen(&sandbox).1;
    assert!(findings.contains(&"writable-approval error gate.sh:1".into()), "{findings:?}");
    assert!(findings.contains(&"writable-approval error .claude/skill-audit.toml:2".into()), "{findings:?}");
}

#[test]
fn a_script_in_the_home_folder_counts_only_with_user() {
    let sandbox = project("PreToolUse", json!({"command": "sh ~/gate.sh"}), "");
    sandbox.write(sandbox.home.join("gate.sh"), "exit 2\n");
    assert_eq!(seen(&sandbox).0, "unknown");
    let report: Value = serde_json::from_str(&sandbox.run(&["scan", "--user", "--format", "json"]).stdout).unwrap();
    assert_eq!(report["files"][0]["steps"][0]["enforcement"], "partial");
}

#[test]
fn a_scan_runs_no_hook() {
    let sandbox = project("PreToolUse", json!({}), "touch \"$CLAUDE_PROJECT_DIR/marker\"; exit 2\n");
    assert_eq!(seen(&sandbox).0, "partial");
    assert!(!sandbox.project.join("marker").exists());
}

#[test]
fn a_missing_program_is_blamed_where_the_hook_gives_up() {
    let settings = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
        {"type": "command", "command": "bash \"$CLAUDE_PROJECT_DIR\"/gate.sh"}]}]}}"#;
    let script = "set -e\nc=$(jq -r .tool_input.command)\ncommand -v jq >/dev/null || exit 2\n\
                  if [[ $c == *push* ]]; then exit 2; fi\n";
    let report = Sandbox::new(&[(".claude/settings.json", settings), ("gate.sh", script)]).run(&[]).stdout;
    assert!(report.contains("without `jq`") && report.contains("gate.sh:2:"), "{report}");
}
