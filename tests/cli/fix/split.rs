//! `split`

use super::*;

const PREPARE: &str = ".claude/skills/demo-prepare/SKILL.md";
const EXECUTE: &str = ".claude/skills/demo-execute/SKILL.md";

#[test]
fn a_skill_becomes_a_prepare_skill_and_a_gated_user_only_one() {
    let sandbox = Sandbox::skill(&format!("{DEPLOY}\n## Notes\n\nTimes are in UTC.\n"));
    sandbox.succeed(&["split", "/demo", "--write"]);
    assert!(!sandbox.project.join(".claude/skills/demo").exists());
    let (prepare, execute) = (sandbox.read(PREPARE), sandbox.read(EXECUTE));
    assert!(
        prepare.starts_with(
            "---\nname: demo-prepare\ndescription: \"Prepares only; /demo-execute does the rest. The whole task: Rolls"
        ),
        "{prepare}"
    );
    assert!(prepare.contains("before proceeding.\n\nStop here.") && prepare.ends_with("in UTC.\n"), "{prepare}");
    assert_eq!(
        execute,
        r#"---
name: demo-execute
description: "Carries on from /demo-prepare, once you approve its result."
disable-model-invocation: true
---

# Rollout

This carries on from `/demo-prepare`. If that has not been run in this conversation, tell the user to run it first.

## 2. Roll out

```bash
kubectl apply -f shop.yaml
```

## Notes

Times are in UTC.
"#
    );
    let report = sandbox.scan();
    let files = report["files"].as_array().unwrap();
    let steps: Vec<_> = files.iter().flat_map(|file| file["steps"].as_array().unwrap()).collect();
    assert!(matches!(&steps[..], [step] if step["enforcement"] == "enforced"));
}

#[test]
fn the_prepare_skill_grants_no_later_step() {
    for (grants, kept) in [(" Read, Bash(kubectl apply *)", Some("Read")), ("\n  - Bash(kubectl *)", None)] {
        let key = format!("allowed-tools:{grants}\n");
        let sandbox = Sandbox::skill(&DEPLOY.replacen("---\n", &format!("---\n{key}"), 1));
        sandbox.succeed(&["split", "/demo", "--write"]);
        let prepare = sandbox.read(PREPARE);
        assert_eq!(prepare.lines().find_map(|line| line.strip_prefix("allowed-tools: ")), kept);
        assert!(!prepare.contains("Bash(") && sandbox.read(EXECUTE).contains(&key), "{prepare}");
    }
}

#[test]
fn the_patch_gives_the_same_tree_as_writing() {
    let [patched, written] = [(); 2].map(|()| Sandbox::skill(&DEPLOY.replace('\n', "\r\n")));
    patched.apply_patch_of(&["split", SKILL]);
    written.succeed(&["split", ".claude/skills/demo", "--write"]);
    assert_eq!(patched.tree(), written.tree());
    assert!(!written.read(EXECUTE).replace("\r\n", "").contains('\n'));
}

#[test]
fn links_and_paths_still_reach_the_skills_files() {
    let extra = "\nSee [the notes](notes.md#top) and [the wiki], then run `${CLAUDE_SKILL_DIR}/bin/watch.sh`.\n";
    let skill = DEPLOY.replace("## 2.", "[the wiki]: ./notes.md\n\n## 2.") + extra;
    let sandbox = Sandbox::new(&[(SKILL, &skill), (".claude/skills/demo/notes.md", "# Top\n")]);
    sandbox.succeed(&["split", "demo", "--write"]);
    let execute = sandbox.read(EXECUTE);
    for path in
        ["(../demo/notes.md#top)", "]: ../demo/notes.md", "${CLAUDE_SKILL_DIR}/../demo/bin/watch.sh", "-f shop.yaml"]
    {
        assert!(execute.contains(path), "{path}: {execute}");
    }
    let signpost = sandbox.read(SKILL);
    assert!(signpost.contains("/demo-prepare") && !signpost.contains("kubectl"), "{signpost}");
}

#[test]
fn each_sign_off_is_a_cut() {
    let phase =
        |number| format!("## Phase {number}\n\nDo task {number}.\n\n**STOP.** Wait for the lead to sign off.\n\n");
    let sandbox = Sandbox::skill(&format!("# Setup\n\n{}", (1..=3).map(phase).collect::<String>()));
    sandbox.succeed(&["split", "demo", "--write"]);
    for (index, name) in ["prepare", "execute-1", "execute-2"].into_iter().enumerate() {
        let part = sandbox.read(format!(".claude/skills/demo-{name}/SKILL.md"));
        assert!(part.contains(&format!("Do task {}", index + 1)) && part.matches("Do task").count() == 1, "{part}");
        assert_eq!(part.contains("disable-model-invocation: true"), index > 0);
    }
}

#[test]
fn a_numbered_list_in_a_command_is_cut_between_items() {
    let command = "Ships $ARGUMENTS.\n\n1. Build\n2. Test\n3. Run `npm publish`\n4. Report\n";
    for (flags, first_executed) in [(&[][..], "\n\n3. Run"), (&["--at", "4"], "\n\n2. Test")] {
        let sandbox = Sandbox::new(&[(".claude/commands/ship.md", command)]);
        sandbox.succeed(&[&["split", "ship", "--write"], flags].concat());
        assert!(sandbox.read(".claude/commands/ship-prepare.md").contains("`/ship-execute $ARGUMENTS`"));
        let execute = sandbox.read(".claude/commands/ship-execute.md");
        assert!(execute.contains("Ships $ARGUMENTS.") && execute.contains(first_executed), "{execute}");
    }
}

#[test]
fn what_cannot_be_split_is_refused() {
    let split = ["split", "demo", "--write"];
    assert!(Sandbox::new(&[]).refusal(&split).contains("Check the name"));
    assert!(Sandbox::skill("# Look\n\nRead the logs.\n").refusal(&split).contains("--at"));
    assert!(Sandbox::skill("# Ship\n\nRun `npm publish`.\n").refusal(&split).contains("nothing to prepare"));
    assert!(Sandbox::new(&[(SKILL, DEPLOY), (EXECUTE, "Mine.\n")]).refusal(&split).contains("exists already"));
    assert!(Sandbox::skill(DEPLOY).refusal(&["split", "demo", "--at", "99"]).contains(":99"));
}

#[test]
fn a_split_that_would_prepare_nothing_is_neither_made_nor_advised() {
    let sign_off = "**STOP.** Wait for the lead to sign off on the plan.\n\n";
    let (plan, announce) = ("## Phase 1\n\nDraft the plan.\n\n", "## Phase 2\n\nDraft the announcement.\n\n");
    for (blocks, splits) in
        [([plan, sign_off, announce], true), ([sign_off, plan, announce], false), ([plan, announce, sign_off], false)]
    {
        let sandbox = Sandbox::skill(&format!("# Launch\n\n{}", blocks.concat()));
        let report = sandbox.scan()["findings"].to_string();
        assert_eq!(report.contains("skill-audit split"), splits, "{blocks:?}: {report}");
        assert_eq!(sandbox.run(&["split", "demo"]).code == 0, splits, "{blocks:?}");
    }
    let text = "# Ship\n\n## Hosts\n\nThere are two.\n\n## Staging\n\nThis is for staging.\n\n```sh\ngit push\n```\n";
    assert!(Sandbox::skill(text).refusal(&["split", "demo"]).contains("nothing to prepare"));
}

#[test]
fn what_follows_the_stop_goes_to_the_later_part() {
    let text = "# Ship\n\n## Step 1\n\nRun the tests.\n\n## Step 2\n\nAsk the user to confirm before you continue.\n\n\
                Explain the remote.\n\nRun `git push`.\n\n## After shipping\n\nClose the ticket.\n";
    let sandbox = Sandbox::skill(text);
    sandbox.succeed(&["split", "demo", "--write"]);
    for later in ["Explain the remote", "Close the ticket"] {
        assert!(!sandbox.read(PREPARE).contains(later) && sandbox.read(EXECUTE).contains(later), "{later}");
    }
}

#[test]
fn each_part_reads_as_a_whole() {
    let text =
        "---\ndescription: Ships it\n---\n\nType `/demo now`.\n\nHave the agent:\n1. Build\n2. Run `npm publish`\n";
    let sandbox = Sandbox::new(&[(SKILL, text), ("CLAUDE.md", "# Shop\n\nRelease with /demo.\n")]);
    let said = sandbox.succeed(&["split", "demo", "--write"]).stderr;
    assert!(said.contains("/demo-prepare, as at CLAUDE.md:3."), "{said}");
    let (prepare, execute) = (sandbox.read(PREPARE), sandbox.read(EXECUTE));
    assert!(prepare.contains("The whole task: Ships it") && prepare.contains("`/demo-prepare now`"), "{prepare}");
    assert!(execute.contains("\n\nHave the agent:\n\n2. Run"), "{execute}");
}

#[test]
fn a_list_that_sums_up_the_work_is_not_cut() {
    let text = "# Ship\n\n## Workflow\n\n1. Run the tests\n2. Create GitHub release\n\n## Steps\n\n\
                ### Step 1\n\n```sh\nmake check\n```\n\n### Step 2\n\n```sh\ngh release create v1\n```\n";
    let sandbox = Sandbox::skill(text);
    assert!(sandbox.refusal(&["split", "demo"]).contains("release\" would read as a step"));
    sandbox.succeed(&["split", "demo", "--write", "--at", "19"]);
    let later = sandbox.read(EXECUTE);
    assert!(later.contains("gh release create") && !later.contains("make check"), "{later}");
}

#[test]
fn the_patch_in_reverse_joins_the_parts_again() {
    let sandbox = Sandbox::skill(DEPLOY);
    let (before, patch) = (sandbox.tree(), sandbox.succeed(&["split", "demo"]).stdout);
    sandbox.succeed(&["split", "demo", "--write"]);
    let mut git = assert_cmd::Command::new("git");
    git.current_dir(&sandbox.project).env("HOME", &sandbox.home);
    git.args(["apply", "-R"]).write_stdin(patch).assert().success();
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn modes_are_not_chained_into_one_sequence() {
    let work = |command| format!("1. Look\n2. Ask the user to confirm before you continue\n3. Run `{command}`\n");
    let (push, publish) = (work("git push"), work("npm publish"));
    for (one, other, later, is_refused) in [
        ("Mode: Ship", "Mode: Status", "Show the log.\n", true),
        ("Option 1: Push", "Option 2: Wait", "Show the log.\n", true),
        ("Branch", "Package", &publish, true),
        ("Phase 1", "Phase 2", &publish, false),
        ("Ship", "Report", "Show the log.\n", false),
    ] {
        let sandbox = Sandbox::skill(&format!("# Release\n\n## {one}\n\n{push}\n## {other}\n\n{later}"));
        let run = sandbox.run(&["split", "demo"]);
        let reason = format!("separate procedures, \"{one}\" and \"{other}\"");
        assert_eq!((run.code != 0, run.stderr.contains(&reason)), (is_refused, is_refused), "{one}: {}", run.stderr);
        sandbox.succeed(&["split", "demo", "--at", "7"]);
    }
}

#[test]
fn the_cut_follows_the_last_question_before_the_work() {
    let sandbox = Sandbox::skill(
        "# Ship\n\n## Step 1\n\nUse `AskUserQuestion` to confirm the version with the user.\n\n## Step 2\n\nCommit.\n\n\
         ## Step 3\n\nAsk the user to confirm before you continue.\n\n## Step 4\n\n```sh\ngit push\n```\n",
    );
    sandbox.succeed(&["split", "demo", "--write"]);
    assert!(sandbox.read(PREPARE).contains("before you continue.\n\nStop here."), "{}", sandbox.read(PREPARE));
}

#[test]
fn the_summary_cites_the_parts_and_not_the_file_that_is_gone() {
    let sandbox = Sandbox::skill("# Ship\n\n1. Test\n2. Run `git push`\n3. Wait\n4. Deploy to production\n");
    let said = sandbox.succeed(&["split", "demo", "--write", "--at", "6"]).stderr;
    let line = sandbox.read(EXECUTE).lines().position(|line| line.contains("Deploy to")).unwrap() + 1;
    assert!(said.contains(&format!("{EXECUTE}:{line} ")) && said.contains("(line 4) would read as a step"), "{said}");
}

#[test]
fn a_command_is_never_cut_from_its_condition() {
    for (before, step) in [
        ("1. Test\n\n", "2. Only if it is stale, clear it:\n```sh\ngit push -f\n```\nThat is rare.\n\n3. Report\n"),
        ("1. Test\n\n", "2. Only if it is stale\n```sh\ngit push -f\n```\n"),
        ("```sh\nmake check\n```\n\n", "This is only for a stale branch.\n\n```sh\ngit push -f\n```\n"),
        ("```sh\nmake check\n```\n\n", "Ask the user to confirm, and only then run:\n\n```sh\ngit push -f\n```\n"),
    ] {
        let text = format!("# Ship\n\n## Steps\n\n{before}{step}");
        let command = (text.lines().position(|it| it == "git push -f").unwrap() + 1).to_string();
        for flags in [&[][..], &["--at", &command]] {
            let sandbox = Sandbox::skill(&text);
            sandbox.succeed(&[&["split", "demo", "--write"], flags].concat());
            assert!(sandbox.read(EXECUTE).contains(step), "{}", sandbox.read(EXECUTE));
        }
    }
}

#[test]
fn parts_that_would_not_add_up_are_refused_unless_the_user_chose_the_cut() {
    for (second, reason) in [
        ("Run `TAG=$(date +%F)`", "`$TAG` would be set in one part"),
        ("Never run `git push --force`", "its ban on `git.push.force`"),
    ] {
        let sandbox = Sandbox::skill(&format!("# Ship\n\n1. Test\n2. {second}\n3. Run `git push origin ${{TAG}}`\n"));
        assert!(sandbox.refusal(&["split", "demo"]).contains(reason), "{second}");
        assert!(sandbox.succeed(&["split", "demo", "--at", "5"]).stderr.contains(reason), "{second}");
    }
}

#[test]
fn subcommands_are_not_stages() {
    let (look, ship) = ("```sh\ngit status\n```\n", "1. Test\n2. Run `git push`\n");
    for text in [
        format!("## `/demo status`\n\n{look}\n## `/demo ship`\n\n{ship}"),
        format!("## Branch\n\n{ship}\n## Package\n\n```sh\nnpm publish\n```\n"),
    ] {
        let said = Sandbox::skill(&format!("# Demo\n\n{text}")).refusal(&["split", "demo"]);
        assert!(said.contains("separate procedures"), "{said}");
    }
}

#[test]
fn a_mention_in_the_overview_is_named_as_the_obstacle() {
    let sandbox = Sandbox::skill(
        "# Ship\n\n## Background\n\nSo shipping = a green build, then `git push origin main`.\n\n## Procedure\n\n\
         ### 1. Check\n\n```sh\ngh run list\n```\n\n### 2. Ship\n\n```sh\ngit push origin main\n```\n",
    );
    assert!(sandbox.refusal(&["split", "demo"]).contains("(line 5) would read as a step"));
}

#[test]
fn entries_of_a_reference_and_labelled_options_are_not_stages() {
    for text in [
        "## Hard Rules\n\n1. Keep the logs.\n2. Run `rm -rf uploads` for a full reset.\n",
        "## Start\n\n```sh\nmake up\n```\n\n## Wipe\n\n```sh\ndocker compose down -v\n```\n",
        "## Step 1\n\n```sh\nmake up\n```\n\n## Step 2\n\n**Option A:**\n\nWait.\n\n**Option B:**\n\n1. Run `git push`\n",
    ] {
        let said = Sandbox::skill(&format!("# Demo\n\n{text}")).refusal(&["split", "demo"]);
        assert!(said.contains("nothing says that it follows"), "{said}");
    }
}

#[test]
fn a_numbered_menu_is_no_sequence() {
    let entry = |title: &str, command: &str| format!("## {title}\n\n```sh\n{command}\n```\n\n");
    let menu = [
        ("1. Status", "fly status"),
        ("2. Deploy shop", "fly deploy -a shop"),
        ("3. Deploy blog", "fly deploy -a blog"),
    ];
    let menu: String = menu.into_iter().map(|(title, command)| entry(title, command)).collect();
    let said = Sandbox::skill(&format!("# Demo\n\n{menu}")).refusal(&["split", "demo"]);
    assert!(said.contains("2. Deploy shop") && said.contains("3. Deploy blog"), "{said}");
}

#[test]
fn the_summary_line_goes_only_to_the_part_that_does_the_work() {
    let sandbox = Sandbox::skill(
        "# Ship\n\nDeploy the shop to production. It takes a minute.\n\n## Step 1: Build\n\n```sh\nmake\n```\n\n\
         ## Step 2: Roll out\n\n```sh\nfly deploy\n```\n",
    );
    sandbox.succeed(&["split", "demo", "--write"]);
    let texts = sandbox.tree().into_values().flatten().map(|bytes| String::from_utf8(bytes).unwrap());
    let parts: Vec<_> = texts.filter(|text| text.contains("It takes a minute.")).collect();
    assert_eq!(parts.len(), 2);
    assert!(parts.iter().all(|text| text.contains("Deploy the shop") == text.contains("fly deploy")), "{parts:?}");
}

#[test]
fn a_doubtful_step_is_no_cut_and_may_prepare() {
    let sandbox = Sandbox::skill(
        "---\ndescription: Ships.\n---\n# Demo\n\n1. Test.\n2. Run `./report.sh weekly`.\n3. Run `git push`.\n",
    );
    sandbox.write("report.sh", "rm -rf \"$HOME/.reports/$1\"\n");
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["doubtful"], true);
    sandbox.succeed(&["split", "/demo", "--write"]);
    assert!(sandbox.read(PREPARE).contains("report.sh") && !sandbox.read(EXECUTE).contains("report.sh"));
}

#[test]
fn numbered_sections_of_a_procedure_are_no_menu_though_they_share_a_verb() {
    let sandbox = Sandbox::skill(
        "# Ship\n\n## Background\n\n| Half | Goes out by |\n| --- | --- |\n| API | `fly deploy` |\n\n\
         ## Procedure\n\n### 1. Check\n\n```sh\ngit diff\n```\n\n### 2. Deploy the API\n\n```sh\nfly deploy\n```\n\n\
         ### 3. Deploy the site\n\n```sh\nvercel --prod\n```\n",
    );
    sandbox.succeed(&["split", "demo", "--write"]);
    assert!(sandbox.read(EXECUTE).contains("fly deploy") && sandbox.read(EXECUTE).contains("vercel --prod"));
}

#[test]
fn live_work_that_stays_in_the_first_part_is_named() {
    let items = [
        ("Take the agent off: `launchctl unload ~/Library/LaunchAgents/shop.plist`", true),
        ("Stop the billing service.", true),
        ("Checks green → `gh pr merge <PR> --merge` (do not delete the branch)", true),
        ("Never run `git reset --hard`.", false),
        ("Stop if the server is slow.", false),
        ("Run `git push --dry-run`.", false),
    ];
    for (item, is_live) in items {
        let sandbox = Sandbox::skill(&format!("# Ship\n\n1. Run `cargo test`.\n2. {item}\n3. Run `npm publish`.\n"));
        let at = sandbox.read(SKILL).lines().count().to_string();
        let said = sandbox.succeed(&["split", "demo", "--at", &at, "--write"]).stderr;
        let line = sandbox.read(PREPARE).lines().position(|line| line.contains(item)).unwrap() + 1;
        assert_eq!(said.contains(&format!("{PREPARE}:{line} may do more than prepare")), is_live, "{item}: {said}");
    }
}

#[test]
fn each_part_is_titled_with_its_own_name() {
    let sandbox = Sandbox::skill(&DEPLOY.replace("# Rollout", "# /demo: Rollout\n\nStart with /demo."));
    sandbox.succeed(&["split", "demo", "--write"]);
    assert!(sandbox.read(PREPARE).contains("# /demo-prepare: Rollout"));
    assert!(sandbox.read(EXECUTE).contains("# /demo-execute: Rollout\n\nStart with /demo-prepare."));
}

#[test]
fn a_sign_off_that_divides_no_work_is_neither_cut_at_nor_advised() {
    let gate = "**STOP.** Wait for the lead to sign off on the plan.";
    let stages: String = (1..=6).map(|n| format!("## Phase {n}\n\nWrite chapter {n}.\n\n{gate}\n\n")).collect();
    let cases = [
        (format!("# Plan\n\n## Overview\n\nShapes an idea.\n\n{gate}\n\n## Checklist\n\n1. Read.\n2. Draft.\n"), "has no"),
        (
            "# Drill\n\n1. Read the plan.\n2. Swap the cells. [APPROVAL GATE] Make the spare one the leader.\n3. Report.\n".into(),
            "its own item's work",
        ),
        (format!("# Audit\n\n## Phase 1\n\nRead.\n\n## Phase 2\n\n{gate}\n\n### Layout\n\nUse a table.\n"), "nothing says"),
        (format!("# Book\n\n{stages}"), "would become 6 skills"),
    ];
    for (body, reason) in cases {
        let sandbox = Sandbox::skill(&body);
        let (said, report) = (sandbox.refusal(&["split", "demo"]), sandbox.run(&["--format", "json"]).stdout);
        assert!(said.contains(reason), "{said}");
        assert!(report.contains("unbound-checkpoint") && !report.contains("skill-audit split"), "{report}");
    }
}

fn with_hook(command: &str, script: &str) -> Sandbox {
    let hooks =
        "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          command: ";
    let skill = DEPLOY.replacen("---\n", &format!("---\n{hooks}{command}\n"), 1);
    Sandbox::new(&[(SKILL, &skill), (".claude/skills/demo/bin/gate.sh", script)])
}

#[test]
fn a_parts_hooks_still_find_their_script() {
    for root in ["${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"] {
        let sandbox = with_hook(&format!("sh \"{root}\"/bin/gate.sh"), "grep -q 'kubectl apply' && exit 2\nexit 0\n");
        sandbox.succeed(&["split", "demo", "--write"]);
        for part in [PREPARE, EXECUTE] {
            assert!(sandbox.read(part).contains(&format!("sh \"{root}/../demo\"/bin/gate.sh")), "{part}");
        }
        fs::remove_file(sandbox.project.join(SETTINGS)).unwrap();
        let checks = sandbox.checks();
        assert_eq!(checks, ["partial-enforcement"]);
    }
    let sandbox = with_hook("sh ${CLAUDE_PLUGIN_ROOT}/.claude/gate.sh", "");
    sandbox.write(".claude-plugin/plugin.json", r#"{"name": "p"}"#);
    fs::rename(sandbox.project.join(".claude/skills"), sandbox.project.join("skills")).unwrap();
    sandbox.succeed(&["split", "demo", "--write"]);
    assert!(sandbox.read("skills/demo-execute/SKILL.md").contains("${CLAUDE_PLUGIN_ROOT}/.claude/gate.sh"));
}

#[test]
fn a_hook_whose_folder_cannot_be_repointed_is_refused() {
    for (command, script, place) in [
        ("sh ${CLAUDE_PLUGIN_ROOT:-.}/bin/gate.sh", "", "in its frontmatter"),
        ("sh ${CLAUDE_PLUGIN_ROOT}/bin/gate.sh", ". \"$CLAUDE_PLUGIN_ROOT/bin/lib.sh\"\n", "in bin/gate.sh"),
    ] {
        let refusal = with_hook(command, script).refusal(&["split", "demo", "--write"]);
        assert!(refusal.contains(place), "{refusal}");
    }
}

#[test]
fn what_a_manifest_lists_by_path_is_refused() {
    for (path, manifest, text) in [
        ("commands/demo.md", "plugin.json", r#"{"name": "p", "commands": ["./commands/demo.md"]}"#),
        ("x/demo.md", "plugin.json", r#"{"name": "p", "commands": {"demo": {"source": "./x/demo.md"}}}"#),
        ("x/demo/SKILL.md", "plugin.json", r#"{"name": "p", "skills": "./x/demo/"}"#),
        ("p/x/demo/SKILL.md", "marketplace.json", r#"{"plugins": [{"source": "./p", "skills": ["./x/demo"]}]}"#),
    ] {
        let manifest = format!(".claude-plugin/{manifest}");
        let refusal = Sandbox::new(&[(path, DEPLOY), (&manifest, text)]).refusal(&["split", "demo", "--write"]);
        assert!(refusal.contains(&format!("by its own path in {manifest}")), "{refusal}");
    }
}

#[test]
fn the_parts_are_named_as_the_user_must_type_them() {
    for (path, full, prefix) in [
        (".claude/commands/ops/demo.md", "ops:demo", "ops:"),
        ("commands/demo.md", "p:demo", "p:"),
        ("commands/ops/demo.md", "p:ops:demo", "p:ops:"),
        ("skills/demo/SKILL.md", "p:demo", ""),
    ] {
        let text = DEPLOY.replace("# Rollout\n", &format!("# Rollout\n\nUsage: `/{full}`, not `/demo`.\n"));
        let manifest = r#"{"name": "p", "skills": "./skills"}"#;
        let sandbox = Sandbox::new(&[(path, &text), (".claude-plugin/plugin.json", manifest)]);
        let run = sandbox.succeed(&["split", path, "--write"]);
        assert!((run.stdout + &run.stderr).contains(&format!("/{prefix}demo elsewhere to /{prefix}demo-prepare")));
        let prepare = sandbox.read(path.replace("demo", "demo-prepare"));
        let usage = format!("`/{prefix}demo-prepare`, not `/{prefix}demo-prepare`");
        for wanted in ["name: demo-prepare\n", &format!("run `/{prefix}demo-execute`"), &usage] {
            assert!(prepare.contains(wanted), "{wanted}: {prepare}");
        }
        assert!(sandbox.read(path.replace("demo", "demo-execute")).contains(&format!("from `/{prefix}demo-prepare`")));
    }
}

#[test]
fn an_agent_that_preloads_the_skill_is_named() {
    let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (".claude/agents/a.md", "---\nskills: [demo]\n---\n")]);
    let run = sandbox.succeed(&["split", "demo", "--write"]);
    assert!((run.stdout + &run.stderr).contains(".claude/agents/a.md preloads this skill"));
}
