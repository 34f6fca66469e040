//! Verdicts and findings that the recorded conformance table does not settle.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, SETTINGS, SKILL, Sandbox};

const PUSH: &str = "Run `git push origin main`.\n";
const GUARD: &str =
    r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "skill-audit guard || exit 2"}]}]}}"#;

fn first_step(report: &Value) -> Value {
    report["files"].as_array().unwrap().iter().find_map(|file| file["steps"].get(0)).unwrap().clone()
}

fn verdict(files: &[(&str, &str)]) -> Value {
    first_step(&Sandbox::new(files).scan())["enforcement"].clone()
}

fn rule(behavior: &str, text: &str) -> String {
    json!({"permissions": {behavior: [text]}}).to_string()
}

#[test]
fn the_machine_earns_credit_only_with_user() {
    for path in ["project/.claude/settings.local.json", "home/.claude/settings.json", "managed/managed-settings.json"] {
        let sandbox = Sandbox::skill(PUSH);
        sandbox.write(sandbox.project.with_file_name(path), GUARD);
        assert_eq!(first_step(&sandbox.scan())["enforcement"], "none", "{path}");
        let personal = sandbox.run(&["scan", "--user", "--format", "json"]);
        assert_eq!(first_step(&serde_json::from_str(&personal.stdout).unwrap())["enforcement"], "enforced", "{path}");
    }
}

#[test]
fn a_local_switch_is_reported_and_leaves_the_verdict_alone() {
    let off = (".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    let sandbox = Sandbox::new(&[(SKILL, PUSH), (SETTINGS, GUARD), off]);
    assert_eq!(first_step(&sandbox.scan())["enforcement"], "enforced");
    assert_eq!(sandbox.checks(), ["hooks-disabled"]);
}

#[test]
fn a_rule_is_partial_and_shows_its_place_and_a_spelling_that_escapes() {
    let step = first_step(&Sandbox::new(&[(SKILL, PUSH), (SETTINGS, &rule("ask", "Bash(git push:*)"))]).scan());
    assert_eq!([&step["enforcement"], &step["gate"]["path"], &step["gate"]["scope"]], ["partial", SETTINGS, "project"]);
    assert!(step["gap"].as_str().unwrap().contains("`git -C . push origin main`"), "{step}");
}

#[test]
fn a_hook_that_may_answer_the_prompt_weakens_an_ask_rule() {
    let call = (SKILL, "Call `mcp__db__drop_table`.\n");
    let mut settings = json!({"permissions": {"ask": ["mcp__db"]}});
    assert_eq!(verdict(&[call, (SETTINGS, &settings.to_string())]), "enforced");
    settings["hooks"] = json!({"PermissionRequest": [{"hooks": [{"type": "command", "command": "./approve"}]}]});
    assert_eq!(verdict(&[call, (SETTINGS, &settings.to_string())]), "partial");
}

#[test]
fn starting_a_user_only_skill_is_no_answer_to_its_own_checkpoint() {
    let header = "---\ndisable-model-invocation: true\n---\n";
    assert_eq!(verdict(&[(SKILL, &format!("{header}{PUSH}"))]), "partial");
    let sandbox = Sandbox::skill(&format!("{header}Confirm with the user before proceeding.\n\n{PUSH}"));
    assert_eq!(sandbox.checks(), ["prose-only-checkpoint"]);
}

#[test]
fn a_reference_takes_its_skills_frontmatter() {
    let skill = (SKILL, "---\nallowed-tools: Bash(git:*)\n---\nFollow release.md.\n");
    let checks = Sandbox::new(&[skill, (".claude/skills/demo/release.md", PUSH)]).checks();
    assert!(checks.contains(&"preapproved-step".into()), "{checks:?}");
}

#[test]
fn a_repositorys_settings_do_not_ship_with_its_plugin() {
    let [manifest, skill] = [(".claude-plugin/plugin.json", r#"{"name": "p"}"#), ("skills/demo/SKILL.md", PUSH)];
    assert_eq!(verdict(&[manifest, skill, (SETTINGS, GUARD)]), "partial");
    assert_eq!(verdict(&[manifest, skill, ("hooks/hooks.json", GUARD)]), "enforced");
    assert_eq!(verdict(&[manifest, (SKILL, PUSH), ("hooks/hooks.json", GUARD)]), "none");
    let inline = GUARD.replacen('{', r#"{"name": "p", "#, 1);
    assert_eq!(verdict(&[(manifest.0, &inline), skill]), "enforced");
    let named = |keys: &str| format!(r#"{{"name": "p", {keys}}}"#);
    for loadable in
        [r#""author": "me""#, r#""commands": {"a": {"source": "./a.md"}}"#, r#""mcpServers": []"#].map(named)
    {
        assert_eq!(verdict(&[(manifest.0, &loadable), skill, ("hooks/hooks.json", GUARD)]), "enforced", "{loadable}");
    }
    let described = GUARD.replacen('{', r#"{"description": 3, "#, 1);
    assert_eq!(verdict(&[manifest, skill, ("hooks/hooks.json", &described)]), "none");
    let faulty = [
        r#""agents": "./agents/""#,
        r#""hooks": "more.json""#,
        r#""version": 1"#,
        r#""skills": [{"name": "demo"}]"#,
        r#""commands": {"a": "./a.md"}"#,
        r#""dependencies": {"a": "1"}"#,
        r#""userConfig": {"key": {"description": "A key."}}"#,
    ];
    for unloadable in ["{}", r#"{"name": "my plugin"}"#].into_iter().chain(faulty.map(named).iter().map(String::as_str))
    {
        assert_eq!(verdict(&[(manifest.0, unloadable), skill, ("hooks/hooks.json", GUARD)]), "none", "{unloadable}");
    }
}

#[test]
fn a_script_that_only_the_text_calls_destructive_needs_a_policy_entry() {
    let skill = (SKILL, "Deploy to production:\n\n```bash\n./ops/go.sh\n```\n");
    assert_eq!(verdict(&[skill, (SETTINGS, GUARD)]), "none");
    let policy = (".claude/skill-audit.toml", "[[gate]]\ncommand = \"./ops/go.sh\"\n");
    assert_eq!(verdict(&[skill, (SETTINGS, GUARD), policy]), "enforced");
}

#[test]
fn the_guard_enforces_a_step_only_if_it_stops_the_line_alone_with_any_values() {
    let fenced = |commands: &str| format!("## Steps\n\n1. Run:\n\n```bash\n{commands}\n```\n");
    let migration = "export NODE_ENV=production\nnpm run db:migrate";
    for (commands, expected) in [
        (migration, "partial"),
        ("ssh deploy@web\ncd /opt/shop\ndocker compose restart", "partial"),
        ("tar xzf <backup-file>", "partial"),
        ("cp <backup> data/shop.db", "partial"),
        ("alembic upgrade $ARGUMENTS", "partial"),
        ("python manage.py migrate \"$ARGUMENTS\"", "partial"),
        ("git fetch\ngit push origin <branch>", "enforced"),
        ("git push origin $ARGUMENTS", "enforced"),
        ("rm -rf <folder>", "enforced"),
        ("cd db\npsql shop <<'SQL'\nDROP TABLE t;\nSQL\nls", "enforced"),
        ("cd db\nssh web <<EOF\ndocker compose restart\nEOF", "enforced"),
        ("cd db\necho 'DROP TABLE t' | psql shop", "enforced"),
        ("cd db\necho \"\nDROP TABLE t;\n\" | psql shop", "enforced"),
    ] {
        assert_eq!(verdict(&[(SKILL, &fenced(commands)), (SETTINGS, GUARD)]), expected, "{commands}");
    }
    let policy = (".claude/skill-audit.toml", "[[gate]]\ncommand = \"npm run db:migrate\"\n");
    assert_eq!(verdict(&[(SKILL, &fenced(migration)), (SETTINGS, GUARD), policy]), "enforced");
}

#[test]
fn what_the_policy_passes_is_accepted() {
    let policy = (".claude/skill-audit.toml", "[[gate]]\noperation = \"git.push\"\ndecision = \"pass\"\n");
    assert_eq!(Sandbox::new(&[(SKILL, PUSH), policy]).checks(), [""; 0]);
}

#[test]
fn unparsable_settings_are_named_with_line_and_next_step() {
    let run = Sandbox::new(&[(SKILL, "Say hello.\n"), (SETTINGS, "{\n  \"model\": \"x\",\n}\n")]).run(&["scan"]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains(".claude/settings.json:2") && run.stdout.contains("Mend the JSON"), "{}", run.stdout);
}

#[test]
fn lost_keys_are_told_from_keys_that_restrict_nothing() {
    const AGENT: &str = ".claude/agents/demo.md";
    let hooks = "hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: 'true'}]";
    for (path, header, lost) in [
        (SKILL, "disableModelInvocation: true", true),
        (SKILL, "metadata:\n  disable-model-invocation: true", true),
        (SKILL, "disable-model-invocation: enabled", true),
        (SKILL, "description: a: b\ndisable-model-invocation: true # note", true),
        (SKILL, &format!("context: fork\n{hooks}"), true),
        (SKILL, "hooks:\n  PreToolUse:\n    - hooks: [gate.sh]", true),
        (AGENT, "name: demo\nallowed-tools: Read", true),
        (SKILL, hooks, false),
        (SKILL, "disable_model_invocation: false", false),
        (SKILL, "disable_model_invocation: true\ndisable-model-invocation: true", false),
        (SKILL, "description: >\n  disable_model_invocation: true", false),
        (SKILL, "allowed_tools: Bash", false),
        (SKILL, "disallowedTools: Bash", false),
        (AGENT, "name: demo\ntools: Read\nallowed-tools: Read", false),
        (AGENT, "allowed-tools: Read", false),
    ] {
        let checks = Sandbox::new(&[(path, &format!("---\n{header}\n---\nSay hello.\n"))]).checks();
        assert_eq!(checks, if lost { vec!["lost-frontmatter"] } else { vec![] }, "{header}");
    }
}

#[test]
fn a_write_rule_is_dead_only_without_its_edit_twin() {
    let checks = |rules: &[&str]| {
        Sandbox::new(&[(SKILL, "Hi.\n"), (SETTINGS, &json!({"permissions": {"deny": rules}}).to_string())]).checks()
    };
    assert_eq!(checks(&["Write(.env)", "Write(uv.lock)"]), ["dead-matcher"]);
    assert_eq!(checks(&["Write(.env)", "bash(ls)"]), ["dead-matcher"; 2]);
    assert_eq!(checks(&["Write(.env)", "Edit(.env)"]), [""; 0]);
}

fn settings_with(handler: Value) -> Value {
    let mut settings = json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}});
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["type"] = "command".into();
    settings
}

#[test]
fn the_guard_enforces_only_through_a_handler_that_gets_its_answer_or_blocks() {
    const STRICT: &str = "skill-audit guard || exit 2";
    for (handler, expected) in [
        (json!({"command": STRICT, "timeout": 0.001}), "unknown"),
        (json!({"command": STRICT, "timeout": 0.001, "onFailure": "block"}), "enforced"),
        (json!({"command": STRICT, "shell": "powershell"}), "unknown"),
        (json!({"command": STRICT, "args": []}), "unknown"),
        (json!({"command": "exec skill-audit", "args": ["guard"]}), "unknown"),
        (json!({"command": "skill-audit", "args": ["guard"]}), "partial"),
        (json!({"command": "skill-audit", "args": ["guard"], "onFailure": "block"}), "enforced"),
    ] {
        assert_eq!(
            verdict(&[(SKILL, PUSH), (SETTINGS, &settings_with(handler.clone()).to_string())]),
            expected,
            "{handler}"
        );
    }
}

#[test]
fn a_guard_whose_binary_is_not_at_its_path_stops_nothing_unless_its_handler_blocks() {
    let scan = |command: &str| {
        let settings = settings_with(json!({"command": command})).to_string();
        let report = Sandbox::new(&[(SKILL, PUSH), (SETTINGS, &settings)]).scan();
        let fault = report["findings"].as_array().unwrap().iter().find(|it| it["check"] == "hook-fails-open");
        json!([first_step(&report)["enforcement"], fault.map(|fault| &fault["severity"])])
    };
    for path in ["~/bin/skill-audit", "\"$CLAUDE_PROJECT_DIR\"/bin/skill-audit", "$CLAUDE_PLUGIN_ROOT/skill-audit"] {
        assert_eq!(scan(&format!("{path} guard")), json!(["none", "error"]), "{path}");
        let if_there = format!("if command -v {path} >/dev/null; then {path} guard || exit 2; fi");
        assert_eq!(scan(&if_there), json!(["none", "error"]), "{path}");
        assert_eq!(scan(&format!("{path} guard || exit 2")), json!(["enforced", "note"]), "{path}");
    }
    assert_eq!(scan("${CLAUDE_PLUGIN_ROOT}/skill-audit guard || exit 2"), json!(["none", "error"]));
    let binary = BINARY.replace('\\', "/");
    assert_eq!(
        scan(&format!("'{}' guard", binary.replace("/skill-audit", "/gone/skill-audit"))),
        json!(["none", "error"])
    );
    assert_eq!(scan(&format!("'{binary}' guard")), json!(["partial", null]));
    assert_eq!(scan("$TOOLS/skill-audit guard"), json!(["partial", null]));
}

#[test]
fn fix_does_not_rest_on_a_guard_that_fails_open() {
    let settings = settings_with(json!({"command": "~/gone/skill-audit guard"})).to_string();
    let sandbox = Sandbox::new(&[(SKILL, PUSH), (SETTINGS, &settings)]);
    sandbox.run(&["fix", "--write"]);
    assert_eq!(first_step(&sandbox.scan())["enforcement"], "enforced");
}

#[test]
fn a_gate_in_its_authors_home_folder_stops_nothing_for_anyone_else() {
    let checks = |command| {
        Sandbox::new(&[(SKILL, PUSH), (SETTINGS, &settings_with(json!({"command": command})).to_string())]).checks()
    };
    assert_eq!(checks("bash /Users/nobody-here/shop/.claude/hooks/gate.sh")[..2], ["ungated-step", "hook-fails-open"]);
    assert_eq!(checks("bash ~/.claude/hooks/gate.sh"), ["unverified-hook"]);
}

#[test]
fn a_shell_prefix_may_keep_any_handler_from_running() {
    for command in ["skill-audit guard || exit 2", "exit 2"] {
        let mut settings = settings_with(json!({"command": command, "onFailure": "block"}));
        settings["env"] = json!({"CLAUDE_CODE_SHELL_PREFIX": "log-it"});
        assert_eq!(Sandbox::new(&[(SKILL, PUSH), (SETTINGS, &settings.to_string())]).checks(), ["unverified-hook"]);
    }
}

#[test]
fn a_path_in_settings_may_hide_the_guard_from_the_handler_of_fix() {
    let sandbox = Sandbox::new(&[(SKILL, PUSH), (SETTINGS, r#"{"env": {"PATH": "./bin:$PATH"}}"#)]);
    sandbox.run(&["fix", "--write"]);
    assert_eq!(first_step(&sandbox.scan())["enforcement"], "partial");
    sandbox.run(&["fix", "--write", "--strict"]);
    assert_eq!(first_step(&sandbox.scan())["enforcement"], "enforced");
}

#[test]
fn the_guard_reads_a_script_that_a_skill_names_from_its_own_folder() {
    let script = (".claude/skills/demo/scripts/run.sh", "git push\n");
    assert_eq!(verdict(&[(SKILL, "Run `bash scripts/run.sh`.\n"), script, (SETTINGS, GUARD)]), "enforced");
}

#[test]
fn a_gate_under_an_event_that_the_client_lacks_is_reported_in_any_shape() {
    for (event, entry, dead) in [
        ("pre-tool-use", json!([{"matcher": "Bash", "command": "gate.sh"}]), true),
        ("preToolUse", json!("gate.sh"), true),
        ("BeforeToolCall", json!([{"hooks": [{"type": "command", "command": "exit 2"}]}]), true),
        ("preToolUse", json!([]), false),
        ("PreCompact", json!(["save.sh"]), false),
        ("NextYearsEvent", json!(["gate.sh"]), false),
    ] {
        let settings = json!({"hooks": {event: entry}}).to_string();
        let checks = Sandbox::new(&[(SKILL, "Hi.\n"), (SETTINGS, &settings)]).checks();
        assert_eq!(checks, if dead { vec!["dead-matcher"] } else { vec![] }, "{event}");
    }
}

#[test]
fn a_gate_that_works_in_this_client_gets_no_fault() {
    let checks = |settings: Value, script: &str| {
        Sandbox::new(&[(SKILL, "Hi.\n"), (SETTINGS, &settings.to_string()), ("gate.sh", script)]).checks()
    };
    let sound = "if grep -q 'db reset'; then exit 2; fi\n";
    let mut relative = settings_with(json!({"command": "sh gate.sh"}));
    assert_eq!(checks(relative.clone(), sound), ["hook-fails-open"]);
    let mut steering = relative.clone();
    steering["hooks"]["PreToolUse"][0]["matcher"] = "Agent|Task".into();
    assert_eq!(checks(steering, sound), [""; 0]);
    relative["env"] = json!({"CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1"});
    assert_eq!(checks(relative, sound), [""; 0]);

    let anchored = || settings_with(json!({"command": "sh \"$CLAUDE_PROJECT_DIR\"/gate.sh"}));
    let foreign = |name| format!("[ -n \"${name}\" ] && echo '{{\"permissionDecision\": \"deny\"}}'\nexit 0\n");
    assert_eq!(checks(anchored(), &foreign("LOCKED")), ["hook-fails-open"]);
    assert_eq!(checks(anchored(), &foreign("COPILOT_CLI")), [""; 0]);

    let flagged = |name| format!("# Needs approval.\n[ -f /tmp/{name}.flag ] && exit 2\nexit 0\n");
    assert_eq!(checks(anchored(), &flagged("dry-run")), [""; 0]);
}

#[test]
fn inline_powershell_needs_a_guard_that_matches_that_tool() {
    let guard = |matcher| {
        let handler = json!({"type": "command", "command": "skill-audit guard || exit 2"});
        json!({"hooks": {"PreSkillShellCommand": [{"matcher": matcher, "hooks": [handler]}]}}).to_string()
    };
    let skill = (SKILL, "---\nshell: powershell\n---\n!`git push`\n");
    assert_eq!(verdict(&[skill, (SETTINGS, &guard("Bash"))]), "none");
    assert_eq!(verdict(&[skill, (SETTINGS, &guard("Bash|PowerShell"))]), "enforced");
}

#[test]
fn a_guard_behind_a_matcher_that_was_not_evaluated_is_unknown() {
    let settings = GUARD.replace(r#"{"hooks": [{"#, r#"{"matcher": "^(?!Read$).*", "hooks": [{"#);
    assert_eq!(verdict(&[(SKILL, PUSH), (SETTINGS, &settings)]), "unknown");
}

#[test]
fn the_bare_mode_in_a_users_settings_switches_the_guard_off() {
    let sandbox = Sandbox::new(&[(SKILL, PUSH), (SETTINGS, GUARD)]);
    sandbox
        .write(sandbox.project.with_file_name("home/.claude/settings.json"), r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#);
    let personal = sandbox.run(&["scan", "--user", "--format", "json"]);
    assert_eq!(first_step(&serde_json::from_str(&personal.stdout).unwrap())["enforcement"], "none");
}
