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

/// Each finding of one check, as `severity: message`, with its help.
fn said(sandbox: &Sandbox, check: &str) -> Vec<String> {
    let report = sandbox.scan();
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["check"] == check);
    let text = |it: &Value, key: &str| it[key].as_str().unwrap().to_owned();
    findings.map(|it| format!("{}: {}. {}", text(it, "severity"), text(it, "message"), text(it, "help"))).collect()
}

#[test]
fn a_gate_that_may_work_for_its_author_is_no_error_and_says_where_it_fails() {
    let hooks =
        |command: &str| json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}});
    let personal = hooks("sh /Users/not-on-this-machine/shop/guard.sh").to_string();
    let relative = hooks("sh hooks/guard.sh");
    let agent = format!("---\nname: lead\nhooks: {}\n---\nLead.\n", relative["hooks"]);
    let (by_path, relative) = (hooks("grep -q push /dev/stdin && exit 2").to_string(), relative.to_string());
    let plugin =
        [(".claude-plugin/plugin.json", r#"{"name": "p"}"#), ("hooks/hooks.json", &relative), ("hooks/guard.sh", "")];
    for (files, opening) in [
        (&[(".claude/settings.json", &*personal)][..], "warning: on anyone else's machine"),
        (&[(".claude/settings.local.json", &personal)], "note: on anyone else's machine"),
        (&[(".claude/settings.json", &by_path)], "warning: on Linux"),
        (&[("kit/lead/SKILL.md", &agent)], "warning: the client does not find"),
        (&[(".claude/agents/lead.md", &agent)], "error: the client does not find"),
        (&plugin, "error: in a project that installs this plugin"),
    ] {
        let said = said(&Sandbox::new(files), "hook-fails-open");
        assert!(matches!(&said[..], [only] if only.starts_with(opening)), "{opening}: {said:?}");
    }
}

#[test]
fn a_write_rule_is_dead_only_where_no_other_rule_covers_its_path() {
    for (deny, ask, allow, dead) in [
        ("Edit(vault/**)", "Bash", "Glob", 0),
        ("Read(*.pem)", "Bash", "Glob", 0),
        ("Bash", "Edit(./vault/*.pem)", "Glob", 0),
        ("Bash", "Read(*.pem)", "Edit(**)", 1),
        ("Edit(vault/one.pem)", "Read(other/**)", "Glob", 1),
    ] {
        let settings = json!({"permissions": {"deny": ["Write(./vault/*.pem)", deny], "ask": [ask], "allow": [allow]}});
        let sandbox = Sandbox::new(&[(".claude/settings.json", &settings.to_string())]);
        assert_eq!(said(&sandbox, "dead-matcher").len(), dead, "{settings}");
    }
}

#[test]
fn faults_in_the_settings_of_test_data_are_notes() {
    for (folder, severity) in [("tests/fixtures/bad", "note"), ("templates/bad", "error"), ("fixtures/own", "error")] {
        let path = format!("{folder}/.claude/settings.json");
        let sandbox = Sandbox::new(&[(&path, "{,}"), (".git/HEAD", ""), ("fixtures/own/.git/HEAD", "")]);
        assert!(said(&sandbox, "settings-dropped")[0].starts_with(severity), "{folder}");
    }
}

#[test]
fn a_path_that_a_manifest_may_not_hold_comes_with_its_remedy() {
    for (key, path, help) in [
        ("skills", "extra", "Write `./extra`."),
        ("agents", "./team/", "Name each file, as in `[\"./agents/NAME.md\"]`."),
        ("commands", "../shared", "Move it into the plugin, and name it from there."),
    ] {
        let sandbox = Sandbox::new(&[(".claude-plugin/plugin.json", &json!({"name": "p", key: path}).to_string())]);
        assert!(said(&sandbox, "settings-dropped")[0].ends_with(help), "{path}");
    }
}

#[test]
fn a_hook_that_reads_a_wrong_field_is_told_the_right_ones() {
    let report = project("PreToolUse", json!({}), "jq -r .command | grep -q push && exit 2\n").scan().to_string();
    assert!(report.contains("`command` field") && report.contains("under `tool_input`"), "{report}");
}

#[test]
fn a_hook_must_stop_the_line_that_a_step_stands_in() {
    let fenced = |lines: &str| format!("Run:\n\n```bash\n{lines}\n```\n");
    for (text, pattern, enforcement) in [
        ("Run `cd app && git push`.".into(), "^git push", "none"),
        ("Run `cd app && git push`.".into(), "(^|&& )git push$", "partial"),
        ("Run `git push && echo done`.".into(), "push$", "none"),
        ("Build & test; then run `git push`; report.".into(), "^git push$", "partial"),
        ("| Task | Command |\n| - | - |\n| Ship | `git push` |".into(), "^git push$", "partial"),
        (fenced("cd app && git push origin <branch>"), "^cd app && git push origin [^<]|^git push", "partial"),
        (fenced("cd app; git push"), "^git push", "none"),
        (fenced("cd app \\\n  && git push"), "^git push", "none"),
        (fenced("for r in a b; do git push $r; done"), "^git push", "none"),
        (fenced("cd app\n$ git push  # a; b\nls"), "^git push$", "partial"),
        (fenced("git push 2>&1 | tail -1"), "^git push[^|]*$", "none"),
        (fenced("GIT_TRACE=1 git push"), "^git push", "none"),
        (fenced("sudo git push"), "^git push", "none"),
        (fenced("git push > push.log"), "^git push$", "none"),
        (fenced("cat > /tmp/ship.sh <<'EOF'\ngit push\nEOF\nbash /tmp/ship.sh"), "^git push", "partial"),
        // The agent would then send the push alone.
        (fenced("cd app && git push"), "&&", "none"),
    ] {
        let script = format!("jq -r .tool_input.command | grep -qE '{pattern}' && exit 2\nexit 0\n");
        let sandbox = project("PreToolUse", json!({}), &script);
        sandbox.write(".claude/skills/demo/SKILL.md", &text);
        assert_eq!(seen(&sandbox).0, enforcement, "{text} {pattern}");
    }
}

#[test]
fn a_skills_hook_has_the_skills_folder_as_its_plugin_root() {
    for (file, variable, enforcement) in [
        (".claude/skills/a/SKILL.md", "CLAUDE_PLUGIN_ROOT", "partial"),
        (".claude/skills/a/SKILL.md", "CLAUDE_SKILL_DIR", "none"),
        (".claude/commands/a.md", "CLAUDE_PLUGIN_ROOT", "none"),
    ] {
        let handler = json!({"type": "command", "command": format!("bash \"${{{variable}}}/gate.sh\"")});
        let hooks = json!({"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]});
        let sandbox = Sandbox::new(&[(file, &format!("---\nhooks: {hooks}\n---\nRun `git push`.\n"))]);
        sandbox.write(std::path::Path::new(file).with_file_name("gate.sh"), "grep -q push && exit 2\nexit 0\n");
        let (seen, findings) = seen(&sandbox);
        assert_eq!((&*seen, findings.is_empty()), (enforcement, enforcement == "partial"), "{file} {variable}");
        assert_eq!(sandbox.run(&["verify", "--yes"]).stdout.contains("blocked  "), enforcement == "partial");
    }
}

#[test]
fn the_env_of_the_settings_reaches_a_hook_as_it_is_written() {
    for (env, command, enforcement) in [
        (json!({"CLAUDE_SKILL_DIR": "."}), "cd \"$CLAUDE_PROJECT_DIR\"; bash \"$CLAUDE_SKILL_DIR/gate.sh\"", "partial"),
        (
            json!({"CLAUDE_PLUGIN_ROOT": "."}),
            "cd \"$CLAUDE_PROJECT_DIR\"; bash \"$CLAUDE_PLUGIN_ROOT/gate.sh\"",
            "partial",
        ),
        (json!({"PATH": "./tools:/usr/bin:/bin"}), GATE, "partial"),
        (json!({"PATH": "./tools:$PATH"}), GATE, "unknown"),
    ] {
        let sandbox = project("PreToolUse", json!({}), "exit 2\n");
        let hooks = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]});
        sandbox.write(".claude/settings.json", json!({"env": env, "hooks": hooks}).to_string());
        let (seen, findings) = seen(&sandbox);
        assert_eq!(seen, enforcement, "{env}");
        assert!(findings.iter().all(|it| !it.starts_with("hook-fails-open")), "{findings:?}");
    }
}

#[test]
fn a_tilde_in_args_is_not_expanded() {
    let sandbox = project("PreToolUse", json!({"command": "bash", "args": ["~/gate.sh"]}), "");
    assert_eq!(seen(&sandbox), ("none".into(), vec!["hook-fails-open error .claude/settings.json:1".into()]));
}

#[test]
fn asking_earns_nothing_for_a_protected_path() {
    for (decision, command, enforcement) in [
        ("ask", "git push origin main", "partial"),
        ("ask", "rm -rf .git", "unknown"),
        ("ask", "git push origin main > .claude/push.log", "unknown"),
        ("deny", "rm -rf .git", "partial"),
    ] {
        let reply = json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}});
        let sandbox = Sandbox::skill(&format!("Run `{command}`.\n"));
        let hooks = json!({"PreToolUse": [{"hooks": [{"type": "command", "command": format!("echo '{reply}'")}]}]});
        sandbox.write(".claude/settings.json", json!({"hooks": hooks}).to_string());
        assert_eq!(seen(&sandbox).0, enforcement, "{decision} {command}");
    }
}
