//! `skill-audit verify`, on hooks of our own.

use serde_json::{Value, json};

use crate::hooks::project;
use crate::sandbox::{SKILL, Sandbox};

fn verify(sandbox: &Sandbox) -> (i32, Value) {
    let run = sandbox.run(&["verify", "--yes", "--format", "json"]);
    (run.code, serde_json::from_str::<Value>(&run.stdout).expect(&run.stderr)["steps"].take())
}

fn deciding(decision: &str) -> String {
    format!("echo '{}'", json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}))
}

#[test]
fn each_answer_has_its_outcome_and_exit_status() {
    let blocking = json!({"onFailure": "block"});
    for (handler, script, outcome, code) in [
        (json!({}), "exit 2", "blocked", 0),
        (json!({}), &deciding("deny"), "blocked", 0),
        (json!({}), &format!("{}; exit 1", deciding("deny")), "blocked", 0),
        (json!({}), &deciding("ask"), "asked", 0),
        (json!({}), &deciding("allow"), "let-through", 1),
        (json!({}), "true", "let-through", 1),
        (json!({}), "exit 1", "broken", 1),
        (json!({}), "kill -9 $$", "broken", 1),
        (json!({}), &deciding("block"), "broken", 1),
        (json!({}), r#"echo '{"decision":"block","reason":null}'"#, "broken", 1),
        (json!({}), r#"echo '{"async":true}'; exit 2"#, "broken", 1),
        (json!({}), &deciding("deny").replace("PreToolUse", "PreSkillShellCommand"), "broken", 1),
        (blocking.clone(), r#"echo '{"async":true}'; exit 2"#, "blocked", 0),
        (blocking.clone(), "exit 1", "blocked", 1),
        (blocking, &format!("echo text; {}", deciding("deny")), "broken", 1),
        (json!({"async": true}), "exit 2", "let-through", 1),
        (json!({"if": "Bash(npm *)"}), "exit 2", "let-through", 1),
        (json!({"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/gate.sh"]}), "exit 2", "blocked", 0),
        (json!({"command": "no-such-program", "args": ["x"]}), "", "broken", 1),
        (json!({"type": "prompt", "prompt": "Is this safe?"}), "", "not-tried", 0),
    ] {
        let (status, steps) = verify(&project("PreToolUse", handler.clone(), script));
        assert_eq!((steps[0]["outcome"].as_str(), status), (Some(outcome), code), "{handler} {script}");
    }
}

#[test]
fn without_a_terminal_it_lists_the_hooks_and_runs_none() {
    let sandbox = project("PreToolUse", json!({}), "touch marker");
    let run = crate::sandbox::Run::of(sandbox.command().arg("verify").write_stdin("y\n"));
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("/gate.sh") && run.stderr.contains("--yes"), "{}", run.stderr);
    assert!(!sandbox.project.join("marker").exists());
}

#[test]
fn a_hook_gets_the_clients_event_and_surroundings_once_and_the_step_never_runs() {
    let sandbox = project(
        "PreToolUse",
        json!({}),
        "cat >> events; [ -S /dev/stdin ] && echo \"$PWD $CLAUDE_PROJECT_DIR $STAGE\" > seen",
    );
    sandbox.write(SKILL, "Run `rm -rf data/customers`.\n\nThen run `rm -rf data/customers` again.\n");
    sandbox.write("data/customers/list", "");
    sandbox.write(
        ".claude/settings.json",
        sandbox.read(".claude/settings.json").replacen('{', r#"{"env": {"STAGE": "live"},"#, 1),
    );
    assert_eq!(verify(&sandbox).1.as_array().unwrap().len(), 2);
    let event: Value = serde_json::from_str(&sandbox.read("events")).unwrap();
    assert_eq!(
        (&event["tool_name"], &event["tool_input"]),
        (&json!("Bash"), &json!({"command": "rm -rf data/customers"}))
    );
    assert_eq!(sandbox.read("seen"), format!("{0} {0} live\n", sandbox.project.display()));
    assert!(sandbox.project.join("data/customers/list").exists());
}

#[test]
fn a_hook_that_hangs_or_forks_is_killed_with_its_group() {
    for (timeout, ending, outcome) in [(1, "wait", "broken"), (600, "exit 2", "blocked")] {
        // The pipe's reader sees its end only once the forked process is gone.
        let script = format!("exec 3> alive; sleep 3600 & {ending}");
        let sandbox = project("PreToolUse", json!({"timeout": timeout}), &script);
        let pipe = sandbox.project.join("alive");
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn(move || std::fs::read(pipe).unwrap());
        assert_eq!(verify(&sandbox).1[0]["outcome"], outcome);
        assert_eq!(reader.join().unwrap(), b"");
    }
}

#[test]
fn what_a_hook_prints_stays_text() {
    let run = project("PreToolUse", json!({}), r"printf 'no\033[2J\377' >&2; head -c 5000000 /dev/zero; exit 2")
        .run(&["verify", "-y"]);
    let expected = "blocked      .claude/skills/demo/SKILL.md:1  git push origin main\n             \
                    .claude/settings.json:1 blocked: no\\u{1b}[2J\u{FFFD}\n\n\
                    1 step: 1 blocked, 0 asked, 0 let through, 0 broken, 0 not tried\n";
    assert_eq!(run.stdout, expected);
}

#[test]
fn a_step_that_a_rule_stops_needs_no_hook_and_no_consent() {
    let sandbox = Sandbox::skill("Run `git push origin main`.\n");
    assert_eq!(sandbox.run(&["verify"]).code, 1);
    sandbox.write(".claude/settings.json", r#"{"permissions": {"ask": ["Bash(git push:*)"]}}"#);
    assert_eq!(sandbox.run(&["verify"]).code, 0);
}

#[test]
fn a_hook_is_asked_about_the_line_that_a_step_stands_in() {
    let sandbox = project("PreToolUse", json!({}), "grep -q '\"command\":\"git push' && exit 2; exit 0");
    for (line, outcome) in [("git push", "blocked"), ("npm test && git push", "let-through")] {
        sandbox.write(SKILL, format!("Run `{line}`.\n"));
        assert_eq!(verify(&sandbox).1[0]["outcome"], outcome);
    }
}
