//! Layer 3, in each scope.

use serde_json::json;

use super::*;

const PUBLISH: &str = "---\ndescription: Ships.\n---\n\n# Ship\n\n```bash\nnpm publish\n```\n";
const PLUGIN: (&str, &str) = (".claude-plugin/plugin.json", r#"{"name": "ops"}"#);

fn guard_command(settings: &Value) -> &str {
    let groups = settings["hooks"]["PreToolUse"].as_array().unwrap();
    groups.last().unwrap()["hooks"][0]["command"].as_str().unwrap()
}

fn enforcement(report: &Value) -> Vec<&str> {
    let steps = report["files"].as_array().unwrap().iter().flat_map(|file| file["steps"].as_array().unwrap());
    steps.map(|step| step["enforcement"].as_str().unwrap()).collect()
}

#[test]
fn a_prose_only_checkpoint_becomes_enforced() {
    let sandbox = Sandbox::skill(DEPLOY);
    assert!(sandbox.checks().contains(&"prose-only-checkpoint".into()));
    let before = sandbox.tree();
    assert!(sandbox.succeed(&["fix"]).stdout.starts_with("diff --git "));
    assert_eq!(sandbox.tree(), before);

    let run = sandbox.fix(&[]);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("subfolder") && run.stderr.contains("from PATH"), "{}", run.stderr);
    assert_eq!(enforcement(&sandbox.scan()), ["enforced"]);
    assert_eq!(sandbox.run(&["scan"]).code, 0);
}

#[test]
fn it_says_when_the_binary_is_not_on_path() {
    let sandbox = Sandbox::skill(DEPLOY);
    assert!(Run::of(sandbox.command().env("PATH", "").arg("fix")).stderr.contains("not on PATH"));
}

#[test]
fn a_harmless_project_is_left_alone() {
    let sandbox = Sandbox::skill("# Look\n\n```bash\ngit status\n```\n");
    let before = sandbox.tree();
    assert!(sandbox.fix(&[]).stderr.contains("no destructive step"));
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn what_was_there_and_empty_outlives_undo() {
    for settings in ["", "{}", "{ }\r\n", r#"{"hooks":{ }}"#, "{\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t]\n\t}\n}"]
    {
        Sandbox::new(&[(SKILL, DEPLOY), (SETTINGS, settings)]).round_trip(&[]);
    }
    let sandbox = Sandbox::new(&[("skills/demo/SKILL.md", DEPLOY)]);
    sandbox.round_trip(&[]);
    fs::create_dir(sandbox.project.join(".claude")).unwrap();
    sandbox.round_trip(&[]);
}

#[test]
fn undo_keeps_later_edits() {
    let sandbox = Sandbox::skill(DEPLOY);
    sandbox.fix(&[]);
    let mut settings = sandbox.json(SETTINGS);
    let theirs = json!({"type": "command", "command": "true"});
    settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    settings["model"] = json!("opus");
    sandbox.write(SETTINGS, serde_json::to_string_pretty(&settings).unwrap());
    sandbox.write(SKILL, sandbox.read(SKILL) + "\nThen watch it.\n");

    sandbox.fix(&["--undo"]);
    let matcher = &settings["hooks"]["PreToolUse"][0]["matcher"];
    let group = json!({"matcher": matcher, "hooks": [theirs]});
    assert_eq!(sandbox.json(SETTINGS), json!({"model": "opus", "hooks": {"PreToolUse": [group]}}));
    assert_eq!(sandbox.read(SKILL), format!("{DEPLOY}\nThen watch it.\n"));
}

#[test]
fn undoing_one_skill_leaves_the_gate_to_the_others() {
    let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (".claude/skills/ship/SKILL.md", PUBLISH)]);
    let before = sandbox.tree();
    sandbox.fix(&[]);
    assert!(sandbox.fix(&["--undo", SKILL]).stderr.contains("keeps its gate"));
    assert_eq!(sandbox.read(SKILL), DEPLOY);
    assert_eq!(enforcement(&sandbox.scan()), ["enforced", "enforced"]);
    sandbox.fix(&["--undo", ".claude/skills"]);
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn a_guard_registered_by_hand_is_neither_doubled_nor_undone() {
    let own =
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "skill-audit guard || exit 2"}]}]}}"#;
    let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (SETTINGS, own)]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.json(SETTINGS)["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
}

#[test]
fn a_later_run_updates_our_entry_and_never_weakens_it() {
    let sandbox = Sandbox::skill(DEPLOY);
    sandbox.fix(&[]);
    sandbox.write(".claude/skills/ship/SKILL.md", PUBLISH);
    sandbox.fix(&[".claude/skills/ship"]);
    let settings = sandbox.json(SETTINGS);
    assert_eq!(settings["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
    assert!(["kubectl", "npm"].iter().all(|name| guard_command(&settings).contains(name)));

    sandbox.fix(&["--strict"]);
    assert!(!guard_command(&sandbox.json(SETTINGS)).contains("kubectl"));
    assert_eq!(sandbox.succeed(&["fix"]).stdout, "");
}

#[test]
fn a_bare_string_handler_is_mended_for_good() {
    let bare = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": ["true"]}]}}"#;
    let local = ".claude/settings.local.json";
    let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (SETTINGS, bare), (local, bare)]);
    assert!(!sandbox.fix(&[]).stderr.contains("Left for you"));
    assert_eq!(enforcement(&sandbox.scan()), ["enforced"]);
    sandbox.fix(&["--undo"]);
    for file in [SETTINGS, local] {
        assert_eq!(sandbox.read(file), bare.replace(r#""true""#, r#"{"type": "command", "command": "true"}"#));
    }
}

#[test]
fn a_mended_hook_finds_its_script_from_any_folder() {
    let bare = r#"{"hooks": {"PreToolUse": [{"hooks": ["python3 .claude/a.py", "./.claude/b.sh ~/.claude/c"]}]}}"#;
    let sandbox = Sandbox::new(&[(SETTINGS, bare)]);
    sandbox.fix(&[]);
    let handlers = &sandbox.json(SETTINGS)["hooks"]["PreToolUse"][0]["hooks"];
    assert_eq!(handlers[0]["command"], r#"python3 "$CLAUDE_PROJECT_DIR"/.claude/a.py"#);
    assert_eq!(handlers[1]["command"], r#""$CLAUDE_PROJECT_DIR"/.claude/b.sh ~/.claude/c"#);
}

#[test]
fn a_step_that_only_the_text_shows_gets_a_policy_entry() {
    let skill = "# Rollout\n\n1. Deploy to production:\n\n   ```bash\n   ./ops/go.sh <region>\n   ```\n";
    for policy in [None, Some(""), Some("default = \"ask\""), Some("[scan]\r\nexclude = []\r\n")] {
        let sandbox = Sandbox::skill(skill);
        policy.inspect(|text| sandbox.write(POLICY, text));
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        assert!(sandbox.read(POLICY).contains("go.sh\""));
        assert_eq!(enforcement(&sandbox.scan()), ["enforced"]);

        sandbox.write(POLICY, sandbox.read(POLICY) + "decision = \"deny\"\n");
        sandbox.fix(&["--undo"]);
        assert!(sandbox.read(POLICY).contains("go.sh\""), "an entry that the user has edited is theirs");
    }
}

#[test]
fn a_policy_entry_leaves_a_scripts_other_uses_alone() {
    let sandbox =
        Sandbox::skill("# Rollout\n\nDeploy to production:\n\n```bash\npython3 ops/go.py wave --apply\n```\n");
    sandbox.fix(&[]);
    let is_stopped =
        |command| !sandbox.guard(&sandbox.event("default", "Bash", json!({"command": command}))).stdout.is_empty();
    assert!(is_stopped("cd ops && python3 go.py wave eu --apply"));
    assert!(!is_stopped("python3 ops/go.py wave") && !is_stopped("python3 ops/go.py status"));
}

#[test]
fn only_a_plain_prohibition_that_nothing_contradicts_is_denied() {
    let denied = |files: &[(&str, &str)]| {
        let sandbox = Sandbox::new(&[&[(SKILL, DEPLOY)], files].concat());
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        sandbox.json(SETTINGS)["permissions"]["deny"].clone()
    };
    let never = "- Never run `git push --force`.\n";
    assert_eq!(denied(&[("CLAUDE.md", never)]), json!(["Bash(git push --force *)"]));
    let own_step = "# Sync\n\n```bash\ngit push --force origin mirror\n```\n";
    let preview = "# Preview\n\n```bash\nnpm publish --dry-run\n```\n";
    for files in [
        &[("CLAUDE.md", "- Never force-push.\n")][..],
        &[("CLAUDE.md", "- Never run `git push --force` on main.\n")],
        &[("web/CLAUDE.md", never)],
        &[("CLAUDE.local.md", never)],
        &[("CLAUDE.md", never), (".claude/commands/sync.md", own_step)],
        &[("CLAUDE.md", "- Never run `npm publish`.\n"), (".claude/commands/preview.md", preview)],
    ] {
        assert_eq!(denied(files), Value::Null, "{files:?}");
    }
}

#[test]
fn an_mcp_tool_gets_an_ask_rule_until_the_policy_decides_otherwise() {
    let sandbox = Sandbox::skill("# Close\n\nCall `mcp__crm__delete_tenant` with the id.\n");
    sandbox.fix(&[]);
    assert_eq!(sandbox.json(SETTINGS)["permissions"]["ask"], json!(["mcp__crm__delete_tenant"]));
    sandbox.write(POLICY, "[[gate]]\ntool = \"mcp__crm__*\"\ndecision = \"pass\"\n");
    sandbox.fix(&[]);
    assert_eq!(sandbox.json(SETTINGS)["permissions"], Value::Null);
}

#[test]
fn rules_only_needs_no_binary() {
    let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (".claude/skills/ship/SKILL.md", PUBLISH)]);
    sandbox.round_trip(&["--rules-only"]);
    sandbox.fix(&["--rules-only", "--runtime-only"]);
    let settings = sandbox.json(SETTINGS);
    assert_eq!(settings["permissions"]["ask"], json!(["Bash(kubectl apply *)", "Bash(npm publish *)"]));
    assert_eq!(settings["hooks"], Value::Null);
    assert_eq!(enforcement(&sandbox.scan()), ["partial", "partial"]);
    assert_eq!(sandbox.read(SKILL), DEPLOY);

    let piped = Sandbox::skill("# Tidy\n\n```bash\nls -td old_* | tail -n +6 | xargs rm -rf\n```\n");
    piped.fix(&["--rules-only"]);
    assert_eq!(enforcement(&piped.scan()), ["partial"]);
}

#[test]
fn each_scope_writes_its_own_file() {
    for (scope, file) in [
        ("local", ".claude/settings.local.json"),
        ("user", "../home/.claude/settings.json"),
        ("managed", "managed-settings/managed-settings.d/skill-audit.json"),
    ] {
        let sandbox = Sandbox::skill(DEPLOY);
        let before = tree(&sandbox.project.join(".."));
        sandbox.fix(&["--scope", scope]);
        assert!(guard_command(&sandbox.json(file)).contains(" guard "));
        assert!(!sandbox.project.join(SETTINGS).exists());
        assert_eq!(sandbox.succeed(&["fix", "--scope", scope]).stdout, "");
        sandbox.fix(&["--undo", "--scope", scope]);
        assert_eq!(tree(&sandbox.project.join("..")), before, "{scope}");
    }
}

#[test]
fn plugins_and_personal_skills_have_scopes_of_their_own() {
    let sandbox =
        Sandbox::new(&[PLUGIN, ("skills/demo/SKILL.md", DEPLOY), ("../home/.claude/skills/a/SKILL.md", PUBLISH)]);
    let fixed = sandbox.round_trip(&[]);
    assert!(fixed.contains_key(Path::new("hooks/hooks.json")) && !fixed.contains_key(Path::new(".claude")));
    sandbox.write("hooks/hooks.json", r#"{"description": "Gates", "hooks": {}}"#);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.json("hooks/hooks.json").as_object().unwrap().len(), 2, "the client reports any other key");
    sandbox.fix(&["../home/.claude/skills"]);
    assert!(guard_command(&sandbox.json("../home/.claude/settings.json")).contains("npm"));
    assert!(Sandbox::skill(DEPLOY).refusal(&["fix", "--scope", "plugin"]).contains("is not a plugin"));
}

#[test]
fn the_skill_scope_joins_hooks_that_are_there() {
    let own = "hooks:\n    PreToolUse:\n    - matcher: Edit\n      hooks:\n      - {type: command, command: \"true\"}\nname: demo";
    for skill in [DEPLOY, &DEPLOY.replace("name: demo", own), &DEPLOY[DEPLOY.find('#').unwrap()..]] {
        let sandbox = Sandbox::skill(skill);
        sandbox.round_trip(&["--scope", "skill"]);
        sandbox.fix(&["--scope", "skill"]);
        assert_eq!(enforcement(&sandbox.scan()), ["partial"]);
    }
}

#[test]
fn harden_sets_and_mends_frontmatter_keys() {
    let reader = "---\ndescription: Reads logs.\n---\n\nThis skill only reads.\n";
    let guide = "---\ndescription: Explains git.\n---\n\n# Git\n\n```bash\ngit push\n```\n";
    let files = [
        (".claude/commands/deploy.md", DEPLOY),
        (".claude/commands/logs.md", reader),
        (".claude/commands/guide.md", guide),
    ];
    let sandbox = Sandbox::new(&files);
    sandbox.round_trip(&["--harden"]);
    let misspelt = PUBLISH.replace("Ships.", "Ships.\ndisable_model_invocation: true");
    sandbox.write(".claude/commands/ship.md", &misspelt);
    sandbox.fix(&["--harden", "--runtime-only"]);
    assert!(sandbox.read(files[0].0).contains("\ndisable-model-invocation: true\n---"));
    assert!(sandbox.read(files[1].0).contains("\ndisallowed-tools: Edit, Write, NotebookEdit\n---"));
    assert_eq!(sandbox.read(files[2].0), guide);
    assert_eq!(sandbox.read(".claude/commands/ship.md"), misspelt.replace('_', "-"));
}

#[test]
fn harden_takes_no_skill_from_an_agent_that_preloads_it() {
    let path = ".claude/skills/deploy/SKILL.md";
    let misspelt = DEPLOY.replacen("---\n", "---\ndisable_model_invocation: true\n", 1);
    for (skill, skills, target) in [(DEPLOY, "[deploy]", "."), (DEPLOY, "lint, demo", path), (&misspelt, "deploy", ".")]
    {
        let sandbox = Sandbox::new(&[(path, skill), (".claude/agents/a.md", &format!("---\nskills: {skills}\n---\n"))]);
        let run = sandbox.fix(&["--harden", "--runtime-only", target]);
        assert_eq!(sandbox.read(path), skill);
        assert_eq!((run.stdout + &run.stderr).matches(".claude/agents/a.md could not preload it").count(), 1);
    }
}

#[test]
fn an_import_that_is_not_markdown_is_gated_and_gets_no_words() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@release.rst\n"), ("release.rst", PUBLISH)]);
    sandbox.fix(&[]);
    assert!(sandbox.read("release.rst") == PUBLISH && sandbox.project.join(SETTINGS).exists());
}

#[test]
fn a_script_that_only_the_scan_can_find_gets_a_policy_entry() {
    for (call, needs_entry) in [("bash scripts/pack.sh", false), ("bash ~/work/demo/scripts/pack.sh --all", true)] {
        let sandbox = Sandbox::skill(&format!("# Pack\n\n1. Build\n2. Run `{call}`\n"));
        sandbox.write(".claude/skills/demo/scripts/pack.sh", "#!/bin/sh\ngit push origin main\n");
        sandbox.round_trip(&[]);
        assert!(!sandbox.fix(&[]).stderr.contains("Left for you"));
        let policy = fs::read_to_string(sandbox.project.join(POLICY)).ok();
        assert_eq!(policy.map(|it| it.contains("command = \"pack.sh\"\n")), needs_entry.then_some(true), "{call}");
        assert_eq!(sandbox.scan()["files"][0]["steps"][0]["enforcement"], "enforced");
    }
}

#[test]
fn a_script_far_down_a_fence_gets_its_entry_too() {
    let sandbox =
        Sandbox::skill(&format!("```sh\n{}bash ~/work/demo/scripts/pack.sh\n```\n", "echo packing\n".repeat(4)));
    sandbox.write(".claude/skills/demo/scripts/pack.sh", "#!/bin/sh\ngit push origin main\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(POLICY).contains("command = \"pack.sh\"\n"));
}

#[test]
fn a_step_that_no_narrow_entry_would_stop_is_left_to_the_user() {
    let sandbox = Sandbox::skill("# Reset\n\n1. Look\n2. Run `psql shop -f ~/work/demo/sql/step.sql`\n");
    sandbox.write(".claude/skills/demo/sql/step.sql", "DROP TABLE users;\n");
    for _ in 0..2 {
        let said = sandbox.fix(&[]).stderr;
        assert!(said.contains("Left for you:\n  .claude/skills/demo/SKILL.md:"), "{said}");
    }
    assert!(!sandbox.project.join(POLICY).exists());
}

#[test]
fn the_summary_says_what_to_stage_and_how_to_let_an_operation_through() {
    let said = Sandbox::skill(DEPLOY).fix(&[]).stderr;
    assert!(said.contains("git add") && said.contains("`decision = \"pass\"` in .claude/skill-audit.toml"), "{said}");
    assert!(!Sandbox::skill(DEPLOY).fix(&["--scope", "local"]).stderr.contains("git add"));
}

#[test]
fn a_marketplace_ships_the_gate_or_is_told_that_it_does_not() {
    let marketplace = |source: &str| {
        let list = format!(r#"{{"name": "shop", "plugins": [{{"name": "ops", "source": "{source}"}}]}}"#);
        Sandbox::new(&[(".claude-plugin/marketplace.json", &list), (&format!("{source}skills/demo/SKILL.md"), DEPLOY)])
    };
    let at_root = marketplace("./");
    let fixed = at_root.round_trip(&[]);
    assert!(fixed.contains_key(Path::new("hooks/hooks.json")) && !fixed.contains_key(Path::new(SETTINGS)));
    assert!(!at_root.fix(&[]).stderr.contains("get no hook"));
    assert!(marketplace("./ops/").fix(&[]).stderr.contains("get no hook"));
}

#[test]
fn advice_names_the_policy_of_the_steps_own_plugin() {
    let sandbox = Sandbox::new(&[]);
    for (name, step) in [("a", "Run `git push`"), ("b", "Deploy to production.")] {
        sandbox.write(format!("plugins/{name}/.claude-plugin/plugin.json"), format!(r#"{{"name": "{name}"}}"#));
        sandbox.write(format!("plugins/{name}/skills/ship/SKILL.md"), format!("# Ship\n\n1. Test\n2. {step}\n"));
    }
    let said = sandbox.fix(&[]).stderr;
    assert!(said.contains("for it to plugins/b/hooks/skill-audit.toml"), "{said}");
    assert!(!said.contains("to plugins/a/"), "{said}");
    assert!(sandbox.scan()["findings"].to_string().contains("its plugin's `hooks/skill-audit.toml`"));
}

#[test]
fn what_is_left_for_the_user_comes_last() {
    let sandbox = Sandbox::skill("---\ndisable_model_invocation: true\n---\n# Ship\n\nRun `git push`.\n");
    let said = sandbox.fix(&[]).stderr;
    assert_eq!(said.lines().rfind(|line| !line.starts_with(' ')), Some("Left for you:"), "{said}");
}

#[test]
fn an_entry_that_a_wider_one_takes_in_is_left_out() {
    let step = |words| format!("Deploy to production:\n\n```sh\n./ops/go.sh{words}\n```\n\n");
    let sandbox = Sandbox::skill(&[" west", "", " east"].map(step).concat());
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    let entry = "[[gate]]\ncommand = \"go.sh\"\nreason = \"A step of /demo. \
        Going by the words around it, it changes a live service.\"\n";
    assert_eq!(sandbox.read(POLICY), format!("# added by skill-audit\n{entry}"));
}

#[test]
fn without_the_binary_an_everyday_program_is_known_by_what_makes_it_destructive() {
    let commands = "git -C app branch -D old\nfind uploads -delete\ncurl -X DELETE https://api.example.com/teams/3";
    let sandbox = Sandbox::skill(&format!("```sh\n{commands}\n```\n"));
    sandbox.fix(&[]);
    let settings = sandbox.read(SETTINGS);
    assert!(settings.contains("'curl *-X *DELETE' 'find *-delete' 'git *branch *-D';"), "{settings}");
}

#[test]
fn a_gate_in_a_subfolder_of_the_repository_is_said_to_load_only_there() {
    let said = |path| Sandbox::new(&[(path, "Run `git push`.\n")]).fix(&[]).stderr;
    assert!(said("app/.claude/skills/a/SKILL.md").contains("app/.claude/settings.json loads only"));
    assert!(!said(SKILL).contains("loads only"));
}

#[test]
fn a_set_up_command_gets_no_gate_whatever_the_text_says_of_it() {
    for (script, is_gated) in [("./tools/go.ps1", true), ("./env/Scripts/Activate.ps1", false)] {
        let sandbox = Sandbox::skill(&format!("1. Deploy to production: run `{script}`.\n"));
        assert_eq!(sandbox.succeed(&["fix"]).stdout.contains("[[gate]]"), is_gated, "{script}");
    }
}

#[test]
fn a_tool_without_its_server_is_to_be_named_as_a_tool() {
    let sandbox = Sandbox::skill("1. Call the `delete_event` MCP tool.\n");
    sandbox.fix(&[]);
    let report = sandbox.run(&[]).stdout;
    assert!(report.contains("mcp__SERVER__TOOL") && !report.contains("command ="), "{report}");
}

#[test]
fn a_plugin_is_not_told_to_pass_a_step_in_its_own_policy() {
    let files = [(".claude-plugin/plugin.json", r#"{"name": "shop"}"#), ("skills/demo/SKILL.md", DEPLOY)];
    let said = Sandbox::new(&files).fix(&[]).stderr;
    assert!(said.contains("\"pass\"` in the .claude/skill-audit.toml of the project where it runs."), "{said}");
}

#[test]
fn an_entry_keeps_a_subcommand_that_follows_options() {
    let sandbox =
        Sandbox::new(&[(".claude/commands/deploy.md", "# Deploy\n\n1. Run `docker compose -f {file} up -d`\n")]);
    sandbox.fix(&[]);
    assert!(sandbox.read(POLICY).contains("command = \"docker compose -f up -d\""), "{}", sandbox.read(POLICY));
}

#[test]
fn a_named_scope_gets_the_guard_where_no_step_is_found() {
    for sandbox in [Sandbox::new(&[]), Sandbox::skill("# Notes\n\nSum up the file.\n")] {
        let before = sandbox.tree();
        assert!(sandbox.fix(&[]).stderr.contains("run this again with `--scope project --write`"));
        assert_eq!(sandbox.tree(), before);
        sandbox.round_trip(&["--scope", "project"]);
        sandbox.apply_patch_of(&["fix", "--scope", "project"]);
        assert!(guard_command(&sandbox.json(SETTINGS)).contains("skill-audit guard"));
        assert!(!sandbox.fix(&[]).stderr.contains("--scope"));
        assert_eq!(sandbox.checks(), [""; 0]);
    }
}

#[test]
fn the_handler_lists_no_name_that_another_takes_in() {
    let sandbox = Sandbox::skill(
        "# Tidy\n\n```sh\ndocker volume prune -af\ndocker volume rm shop\ngit push\ngit subtree push -P a b c\n```\n",
    );
    sandbox.fix(&[]);
    let settings = sandbox.json(SETTINGS);
    assert!(guard_command(&settings).contains("'docker *volume *rm' 'git *push';"), "{settings}");
}

#[test]
fn an_order_that_names_no_command_is_pointed_out() {
    let sandbox = Sandbox::skill("# Demo\n\n1. Test.\n2. Deploy to production.\n");
    assert!(sandbox.fix(&[]).stderr.contains("SKILL.md:4 names no command"));
}

#[test]
fn without_the_binary_a_common_program_is_not_stopped_by_its_name_alone() {
    for (command, name) in [
        ("pnpm --filter api db:prod:migrate", "'pnpm *db:prod:migrate'"),
        ("find uploads -type f -name '*.png' -mtime +30 -exec rm {} +", "'find *-exec'"),
        ("curl -s -o /dev/null -w done -H Auth -X DELETE https://api.example.com/teams/3", "'curl *-X *DELETE'"),
        ("ssh web 'sudo tee /etc/nginx/nginx.conf'", "'ssh *tee'"),
    ] {
        let sandbox = Sandbox::skill(&format!("```sh\n{command}\n```\n"));
        sandbox.fix(&[]);
        assert!(sandbox.read(SETTINGS).contains(name), "{}", sandbox.read(SETTINGS));
    }
}
