//! A policy entry stops its step, and no other work.

use super::*;

const STAGING: &str = ".claude/commands/deploy-staging.md";

fn project(step: &str, everyday: &str) -> Sandbox {
    let command = format!("# Staging\n\nUse this to deploy the shop to staging.\n\n```sh\n{step}\n```\n");
    Sandbox::new(&[(STAGING, &command), ("CLAUDE.md", &format!("# Shop\n\n## Local work\n\n```sh\n{everyday}\n```\n"))])
}

#[test]
fn an_everyday_program_is_gated_only_as_the_step_spells_it() {
    let sandbox = project("docker compose -f shop.yml up -d --timeout 30", "docker compose up -d");
    let instructions = sandbox.read("CLAUDE.md");
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    let entry = "command = \"docker compose -f shop.yml up -d --timeout\"\n\
                 reason = \"A step of /deploy-staging. Going by the words around it, it changes a live service.\"\n";
    assert!(sandbox.read(POLICY).ends_with(entry), "{}", sandbox.read(POLICY));
    assert!(sandbox.read(SETTINGS).contains("shop.yml"), "{}", sandbox.read(SETTINGS));
    assert_eq!(sandbox.read("CLAUDE.md"), instructions);
}

#[test]
fn a_sentence_forbids_no_more_than_the_gate_stops() {
    let sandbox = project("docker compose up -d --build", "docker compose up -d");
    sandbox.fix(&[]);
    assert!(sandbox.read(STAGING).contains("Never run `docker compose up -d --build` "), "{}", sandbox.read(STAGING));
}

#[test]
fn a_call_that_is_also_everyday_work_gets_a_note_and_no_gate() {
    for everyday in ["docker compose up -d", "make dev"] {
        let sandbox = project("docker compose up -d", everyday);
        sandbox.write("Makefile", "dev:\n\tdocker compose up -d\n");
        sandbox.round_trip(&[]);
        let said = sandbox.fix(&[]).stderr;
        assert!(said.contains("deploy-staging.md:6 is not gated: CLAUDE.md:6 makes the same call"), "{said}");
        assert!(!sandbox.project.join(POLICY).exists() && !sandbox.read(SETTINGS).contains("compose"));
        assert!(!sandbox.read("CLAUDE.md").contains("Never"));
    }
}

#[test]
fn a_script_with_a_harmless_use_is_gated_with_its_option() {
    let sandbox = Sandbox::skill("1. Deploy to production: run `./ops/go.sh --all`.\n");
    sandbox.write("CLAUDE.md", "# Local work\n\n```sh\n./ops/go.sh --watch\n```\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(POLICY).contains("command = \"go.sh --all\""), "{}", sandbox.read(POLICY));
}

#[test]
fn only_the_users_own_entry_earns_a_call_words() {
    let sandbox = Sandbox::skill("1. Deploy to production: run `./ops/go.sh`.\n");
    sandbox.fix(&[]);
    sandbox.write("CLAUDE.md", "# Local work\n\n```sh\n./ops/go.sh\n```\n");
    assert_eq!(sandbox.succeed(&["fix"]).stdout, "");
    sandbox.write(POLICY, sandbox.read(POLICY).replace("# added by skill-audit\n", ""));
    assert!(sandbox.succeed(&["fix"]).stdout.contains("+Never run `go.sh`"));
}

#[test]
fn undo_keeps_an_entry_whose_reason_the_user_wrote() {
    let sandbox = Sandbox::skill("1. Deploy to production: run `./ops/go.sh`.\n");
    sandbox.fix(&[]);
    sandbox.write(POLICY, sandbox.read(POLICY).replace("A step of /demo", "Ask the on-call first"));
    sandbox.fix(&["--undo"]);
    assert!(sandbox.read(POLICY).contains("go.sh"));
}

#[test]
fn a_projects_own_script_or_task_is_gated_wherever_else_it_is_called() {
    for (call, entry) in [("./ops/go.sh", "go.sh"), ("npm run go:far", "npm run go:far")] {
        let sandbox = Sandbox::skill(&format!("```sh\n{call}  # Deploy to production\n```\n"));
        sandbox.write("CLAUDE.md", format!("# Local work\n\n```sh\n{call}\n```\n"));
        sandbox.round_trip(&[]);
        assert!(!sandbox.fix(&[]).stderr.contains("is not gated"));
        assert!(sandbox.read(POLICY).contains(&format!("command = \"{entry}\"")), "{}", sandbox.read(POLICY));
    }
}

#[test]
fn a_mention_withholds_no_gate() {
    let sandbox = project("docker compose up -d", "ls");
    sandbox.write("CLAUDE.md", "# Shop\n\nThe containers that `docker compose up -d` starts share one network.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(POLICY).contains("docker compose up -d"));
}

#[test]
fn a_reference_page_withholds_no_gate() {
    let sandbox = project("docker compose up -d", "ls");
    sandbox.write(".claude/skills/notes/SKILL.md", "# Notes\n\nSee stack.md.\n");
    sandbox.write(".claude/skills/notes/stack.md", "# Stack\n\n```sh\ndocker compose up -d\n```\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(POLICY).contains("docker compose up -d"));
}

#[test]
fn the_note_on_a_withheld_gate_gives_the_entry() {
    let said = project("docker compose up -d", "docker compose up -d").fix(&[]).stderr;
    assert!(said.contains("`command = \"docker compose up -d\"`"), "{said}");
}

#[test]
fn the_fallback_names_a_runner_only_with_its_task() {
    let calls = [
        ("pnpm --filter shop ship", Some("'pnpm *ship'")),
        ("npm --silent run ship", Some("*ship'")),
        ("make -j4 ship", Some("'make *ship'")),
        ("make", None),
    ];
    for (call, name) in calls {
        let sandbox = Sandbox::skill(&format!("1. Run:\n\n```sh\n{call}\n```\n"));
        sandbox.write("package.json", r#"{"name": "shop", "scripts": {"ship": "git push"}}"#);
        sandbox.write("Makefile", "ship:\n\tgit push\n");
        sandbox.fix(&[]);
        let settings = sandbox.read(SETTINGS);
        assert!(name.is_none_or(|name| settings.contains(name)), "{settings}");
        assert!(!["'pnpm'", "'npm'", "'npm *run'", "'make'"].iter().any(|bare| settings.contains(bare)), "{settings}");
    }
}

const DOUBTFUL: &str = "# Sync\n\n## Prerequisites\n\n- Access: `ssh web`\n- Local database: `docker compose up -d`\n";

#[test]
fn an_everyday_call_that_may_be_no_step_gets_neither_gate_nor_words() {
    let sandbox = Sandbox::new(&[(".claude/commands/copy.md", DOUBTFUL)]);
    sandbox.round_trip(&[]);
    let said = sandbox.fix(&[]).stderr;
    assert!(said.contains("is not gated: it may be everyday") && said.contains("\"docker compose up -d\""), "{said}");
    assert!(!sandbox.project.join(POLICY).exists() && !sandbox.read(SETTINGS).contains("compose"));
    assert_eq!(sandbox.read(".claude/commands/copy.md"), DOUBTFUL);
}

#[test]
fn the_gate_of_a_sure_step_earns_a_doubtful_one_no_words() {
    let sandbox = project("docker compose up -d", "ls");
    sandbox.write(".claude/commands/copy.md", DOUBTFUL);
    sandbox.round_trip(&[]);
    assert!(!sandbox.fix(&[]).stderr.contains("is not gated"));
    assert!(sandbox.read(POLICY).contains("docker compose up -d"));
    assert_eq!(sandbox.read(".claude/commands/copy.md"), DOUBTFUL);
}

#[test]
fn a_scan_does_not_offer_fix_for_a_gate_that_it_withholds() {
    let sandbox = project("docker compose up -d", "docker compose up -d");
    for _ in ["before", "after"] {
        let report = sandbox.run(&["--format", "json"]).stdout;
        assert!(report.contains("writes no gate for this step") && !report.contains("fix --write"), "{report}");
        sandbox.fix(&[]);
    }
}

#[test]
fn a_placeholders_name_does_not_hide_a_call_from_the_guard() {
    for before in ["", "acme status\n"] {
        let sandbox = Sandbox::skill(&format!(
            "# Ship\n\nRun:\n\n```sh\n{before}\"$ACME\" bundle push <kind> <input-file>\n```\n"
        ));
        let said = sandbox.fix(&["--strict"]).stderr;
        assert!(!said.contains("the guard passes"), "{said}");
        let scan = sandbox.run(&["--format", "json"]);
        assert!(scan.code == 0 && scan.stdout.contains("\"enforcement\": \"partial\""), "{}", scan.stdout);
    }
}

#[test]
fn a_flood_of_entries_is_withheld() {
    let lines: String = (0..501).map(|n| format!("docker compose -p shop{n} restart\n")).collect();
    let sandbox = Sandbox::skill(&format!("SSH into the server.\n\n```sh\n{lines}```\n"));
    assert!(sandbox.fix(&[]).stderr.contains("over 500 entries"));
    assert!(!sandbox.project.join(POLICY).exists());
    assert_eq!(sandbox.succeed(&["fix"]).stdout, "");
}

#[test]
fn a_step_that_some_values_would_hide_gets_a_gate() {
    let sandbox = Sandbox::skill("```sh\nacme delete <package> --yes\n```\n");
    sandbox.succeed(&["fix", "--write"]);
    sandbox.expect("default", "ask", &["acme delete auth-module --yes"]);
}

#[test]
fn a_script_behind_a_variable_is_gated_without_its_namesakes() {
    let sandbox = Sandbox::new(&[
        (".claude/skills/sync/SKILL.md", "# Sync\n\n```bash\nbash \"$SKILL_DIR/scripts/build.sh\"\n```\n"),
        (".claude/skills/sync/scripts/build.sh", "git push\n"),
        ("build.sh", "echo built\n"),
    ]);
    sandbox.fix(&[]);
    sandbox.expect("default", "ask", &["bash \"$SKILL_DIR/scripts/build.sh\""]);
    sandbox.expect("default", "pass", &["./build.sh"]);
    let reason = sandbox.bash("default", ".claude/skills/sync/scripts/build.sh").reason();
    assert_eq!(reason.matches("Sends commits").count(), 1, "{reason}");
}

#[test]
fn the_summary_names_the_tasks_that_will_prompt() {
    let sandbox = Sandbox::new(&[
        (SKILL, "# Roll back\n\n1. On the server, run `docker compose up -d api`.\n"),
        ("Makefile", "rebuild:\n\tdocker compose up -d --build api\ntest:\n\tpytest\n"),
        ("package.json", r#"{"scripts": {"ship": "npm publish", "sync": "git push", "lint": "eslint ."}}"#),
        (POLICY, "[[gate]]\noperation = \"git.push\"\ndecision = \"pass\"\n"),
    ]);
    let said = sandbox.fix(&[]).stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains("will stop `npm run ship`, `make rebuild`. "), "{said}");
}

#[test]
fn the_summary_says_that_inline_shell_will_be_refused() {
    let said = Sandbox::skill("Sent: !`git push`\n").fix(&[]).stderr;
    assert!(said.contains("SKILL.md:1 is inline shell"), "{said}");
}

#[test]
fn a_rule_and_a_sentence_quote_commands_that_exist() {
    let sandbox = Sandbox::new(&[
        (
            SKILL,
            "# Migrate\n\n1. Migrate production:\n\n   ```sh\n   aws lambda invoke --function-name shop-migrate prod.json\n   ```\n",
        ),
        ("CLAUDE.md", "Never run `npx supabase db reset`.\n"),
    ]);
    sandbox.fix(&[]);
    assert!(
        sandbox.read(SKILL).contains("`aws lambda invoke --function-name shop-migrate`"),
        "{}",
        sandbox.read(SKILL)
    );
    let rules = ["Bash(npx supabase db reset *)", "Bash(supabase db reset *)"];
    assert_eq!(sandbox.json(SETTINGS)["permissions"]["deny"], serde_json::json!(rules));
}

#[test]
fn a_gap_that_fix_would_leave_is_not_said_to_be_closed_by_it() {
    let sandbox = project("docker compose up -d", "docker compose up -d");
    sandbox.write(SETTINGS, r#"{"permissions": {"ask": ["Bash(docker compose:*)"]}}"#);
    let report = sandbox.scan();
    let gap = report["findings"].as_array().unwrap().iter().find(|it| it["check"] == "partial-enforcement").unwrap();
    assert!(gap["help"].as_str().unwrap().starts_with("`fix` writes no gate"), "{gap}");
}
