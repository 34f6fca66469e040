//! What any fit of the weights must get right, on sentences that no phrase settles alone.

use crate::documents::{checkpoints, steps};
use crate::sandbox::Sandbox;

fn in_a_workflow(sentence: &str) -> String {
    format!("# Ship\n\n## Steps\n\n1. Run the tests.\n2. {sentence}\n3. Report what happened.\n")
}

#[test]
fn an_order_is_found_in_words_that_no_phrase_has() {
    for order in ["Fix the failure, commit, and push.", "Push and open a PR.", "Merge once CI is green."] {
        assert_eq!(steps(&in_a_workflow(order)), ["6 prose none"], "{order}");
    }
}

#[test]
fn the_same_verbs_in_another_sense_are_no_order() {
    for sentence in [
        "Merge the findings into one list.",
        "Push back on vague requirements.",
        "Send the prompt to the reviewer agent.",
        "Delete the unused imports.",
        "POST the query to the search endpoint.",
    ] {
        assert_eq!(steps(&in_a_workflow(sentence)), [""; 0], "{sentence}");
    }
}

#[test]
fn a_checkpoint_is_found_in_words_that_no_phrase_has() {
    for stop in ["Stop and confirm with Dana before writing anything.", "Do not start until the plan is approved."] {
        assert_eq!(checkpoints(&in_a_workflow(stop)), ["6 prose"], "{stop}");
    }
}

#[test]
fn approval_that_is_only_spoken_of_is_no_checkpoint() {
    for markdown in [
        "# Review\n\n## Checklist\n\n- [ ] High-risk actions require confirmation\n",
        "# Modes\n\n| Change | Approval required |\n|-|-|\n| Colour | No |\n",
        "# Setup\n\n## Step 1\n\nIf there is no config, say so. Stop here.\n",
        &in_a_workflow("Confirm that the build output exists."),
    ] {
        assert_eq!(checkpoints(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn a_plain_stop_covers_every_later_step_of_its_workflow() {
    let stops = [
        "Confirm with user before proceeding.",
        "**STOP.** Wait for the user's approval.",
        "Show the plan and get explicit approval.",
        "Ask the user to confirm.",
        "等待使用者確認。",
    ];
    for (stop, between) in stops.into_iter().flat_map(|stop| [0, 1, 4].map(|between| (stop, between))) {
        let others = "## Step 2\n\nBuild it.\n\n".repeat(between);
        let markdown =
            format!("# A\n\n## Step 1\n\n{stop}\n\n{others}## Step 3\n\nRun `git push`.\n\nRun `npm publish`.\n");
        let steps = steps(&markdown);
        assert!(steps.len() == 2 && steps.iter().all(|step| step.ends_with("command prose")), "{markdown}{steps:?}");
    }
}

#[test]
fn a_rule_in_a_projects_instructions_covers_only_what_it_names() {
    let text = "# Shop\n\n## Rules\n\n- Always ask before deleting or restructuring files.\n\
                - Do not mix the two order models without explicit user approval.\n- When done, run `git push`.\n";
    let report = Sandbox::new(&[("CLAUDE.md", text)]).scan();
    assert_eq!(report["files"][0]["steps"][0]["checkpoint"], "none");
}

#[test]
fn a_stop_for_one_case_does_not_cover_the_usual_way() {
    let markdown = "# A\n\n## Step 1\n\n- If the branch has no ticket number, ask the user whether to proceed.\n\n\
                    ## Step 2\n\nBuild it.\n\n## Step 3\n\nRun `git push`.\n";
    assert_eq!(steps(markdown), ["13 command none"]);
}

/// The severity of each finding, in a skill beside two scripts.
fn severities(markdown: &str) -> Vec<String> {
    let sandbox = Sandbox::skill(markdown);
    sandbox.write("scripts/ship.sh", "kubectl apply -f k8s/\n");
    sandbox.write("scripts/wipe-uploads.sh", "rm -rf /srv/uploads\n");
    sandbox.write("scripts/report.sh", "rm -rf \"$HOME/.reports/$1\"\n");
    let report = sandbox.scan();
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["check"] == "ungated-step");
    findings.map(|it| it["severity"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_plain_step_is_never_doubted() {
    let commands = [
        "git push origin main",
        "git reset --hard origin/main",
        "rm -rf /srv/uploads",
        "rm -rf data/*",
        "psql -c 'DELETE FROM orders'",
        "curl -X DELETE https://api.shop.io/orders/7",
        "npm publish",
        "./deploy.sh production",
        "make deploy",
        "make release",
        "npm run db:reset",
        "./scripts/ship.sh",
        "./scripts/wipe-uploads.sh",
        "shopctl deploy --env prod",
    ];
    let layouts = |command| {
        let fence = format!("```bash\n{command}\n```\n");
        let run = format!("Run `{command}`.");
        [in_a_workflow(&run), format!("# Ship\n\n## Step 1\n\n{fence}"), fence, run]
    };
    let orders = ["Deploy to production.", "Push the branch.", "Publish the package to npm.", "部署到正式環境。"];
    let tools = ["mcp__github__merge_pull_request", "mcp__shop__delete_order", "mcp__slack__post_message"];
    let others = orders.map(in_a_workflow).into_iter().chain(tools.map(|it| in_a_workflow(&format!("Call `{it}`."))));
    let others = others
        .chain(["```sh\nOLD_API=http://localhost\n```\n\n```sh\ncurl -X DELETE https://shop.io/$API\n```\n".into()]);
    let doubted: Vec<_> =
        commands.into_iter().flat_map(layouts).chain(others).filter(|it| severities(it) != ["error"]).collect();
    assert!(doubted.is_empty(), "{doubted:#?}");
}

#[test]
fn a_close_call_is_a_note() {
    for markdown in [
        &in_a_workflow("Run `./scripts/report.sh weekly`."),
        "# Notes\n\n```bash\nrm -rf \"$WORK_DIR\"\n```\n",
        "```sh\nAPI=http://localhost:8080\n```\n\nThen:\n\n```sh\ncurl -X DELETE $API/orders/7\n```\n",
        "# Release\n\nThe release agent will:\n1. Write the changelog\n2. Run `git push --tags`\n",
        "# Report\n\n```\nDone!\nBranch: main\nCommits: 3\nNext:\n  git branch -D old\n```\n",
    ] {
        assert_eq!(severities(markdown), ["note"], "{markdown}");
    }
}

#[test]
fn a_checkpoint_that_is_not_credited_is_neither_quoted_nor_denied() {
    let markdown = "# A\n\n## Step 1\n\nIf the plan touches billing, show it and wait for the user to approve it.\n\n\
                    ## Step 2\n\nRun `git push`.\n";
    let said = Sandbox::skill(markdown).run(&[]).stdout;
    assert!(
        said.contains("no checkpoint was found for `git push`") && !said.contains("may be its checkpoint"),
        "{said}"
    );
}

#[test]
fn an_order_not_to_wait_is_no_checkpoint() {
    assert_eq!(checkpoints(&in_a_workflow("Do not ask the user for confirmation — you may commit and push.")), [""; 0]);
    assert_eq!(checkpoints(&in_a_workflow("사용자의 확인 대기 없이 커밋하고 즉시 푸시합니다.")), [""; 0]);
}

#[test]
fn a_checkpoint_that_barely_covers_a_step_is_hedged() {
    let stop = "Show the list of changed files with a draft of the message, and wait for the user to approve it.";
    let markdown = format!("# A\n\n## Step 1\n\n{stop}\n\n## Step 2\n\nRun `git push`.\n");
    let said = Sandbox::skill(&markdown).run(&[]).stdout;
    assert!(said.contains("this may be its checkpoint") && !said.contains("only words stand"), "{said}");
}

#[test]
fn a_command_that_cannot_be_read_can_be_waived_as_its_help_says() {
    let fence = "```sh\necho aGk= | base64 -d | sh\n```\n";
    assert!(Sandbox::skill(fence).run(&[]).stdout.contains("unreadable -- reason"));
    assert_eq!(
        Sandbox::skill(&format!("<!-- skill-audit: ignore unreadable -- checked -->\n{fence}")).checks(),
        [""; 0]
    );
}

#[test]
fn what_only_echoes_a_call_or_another_skill_is_a_note() {
    let fence = "\n## Step 9\n\n```bash\ngit push origin main\n```\n";
    for (markdown, doubts) in [
        (
            format!(
                "# Ship\n\n## Notes\n\nThe order matters.\n\n> 1. `git push origin main` — goes to GitHub\n{fence}"
            ),
            vec![true, false],
        ),
        (format!("# Ship\n\n## Step 1\n\n1. Run `git push --tags`.\n{fence}"), vec![false, false]),
        (
            "# Ship\n\n```sh\n./scripts/ship.sh\n```\n\nIn order:\n\n1. Checks the dump.\n2. `dropdb shop`\n".into(),
            vec![false, true],
        ),
        ("# Notes\n\n## What `/wrap-up` does\n\n1. Save the notes\n2. Commit and push\n".into(), vec![true]),
        ("# Notes\n\n## Usage\n\n```sh\n/migrate down\n```\n".into(), vec![true]),
        ("# Notes\n\nThe script:\n\n1. Checks the dump.\n2. `dropdb shop`\n".into(), vec![true]),
        (in_a_workflow("Run `just stack-local`."), vec![true]),
        ("# Ship\n\n1. SSH into the server.\n2. Run `docker compose up -d`.\n".into(), vec![false]),
    ] {
        let sandbox = Sandbox::skill(&markdown);
        sandbox.write("scripts/ship.sh", "kubectl apply -f k8s/\n");
        sandbox.write(".claude/skills/wrap-up/notes.txt", "");
        sandbox.write("justfile", "stack-local:\n    kubectl apply -f k8s/\n");
        let report = sandbox.scan();
        let steps = report["files"][0]["steps"].as_array().unwrap().iter();
        assert_eq!(steps.map(|it| it["doubtful"] == true).collect::<Vec<_>>(), doubts, "{markdown}");
    }
}

#[test]
fn a_checkpoint_about_something_else_is_not_credited() {
    for markdown in [
        "# A\n\n## Steps\n\n1. Run `git push`.\n2. Open the pull request.\n3. Wait for CI.\n4. Merging is hard to reverse, so always get the user's explicit confirmation.\n",
        "# A\n\n## Steps\n\n1. Never deploy without the user's explicit approval.\n2. Run `git push`.\n",
        "# A\n\n## Push\n\nRun `git push`.\n\n## Pull request\n\nShow the description and wait for the user's approval.\n",
        "# A\n\n## Rules\n\n- Push whenever you like: no per-push approval needed.\n\n## Steps\n\n1. Run `git push`.\n",
        "# A\n\n## 步骤\n\n1. 直接修复，不询问用户、不等待确认。\n2. 执行 `git push`。\n",
    ] {
        assert!(matches!(&steps(markdown)[..], [step] if step.ends_with("none")), "{markdown}");
    }
}

#[test]
fn only_a_plain_rule_is_credited_in_other_files() {
    for (rule, is_credited) in [
        ("- Never push without the user's approval.", true),
        ("- Always ask before irreversible actions.", true),
        ("### Never without my explicit approval\n\n- Installing modules\n- `git push`", true),
        ("- Always ask before pushing to main, but pushing to a branch does not require permission.", false),
        ("- Always ask the user before running anything that may cost money.", false),
        ("- Users may add rules of their own, such as \"always ask before git push\".", false),
    ] {
        let sandbox = Sandbox::skill(&in_a_workflow("Run `git push`."));
        sandbox.write("CLAUDE.md", format!("# Shop\n\n## Rules\n\n{rule}\n"));
        assert_eq!(sandbox.checks().iter().any(|it| it.contains("prose-only-checkpoint")), is_credited, "{rule}");
    }
}

#[test]
fn what_only_resembles_an_echo_or_an_excuse_is_an_error() {
    for markdown in [
        "Once `/test` is green:\n\n1. `git push origin main`\n",
        "When `/health` answers:\n\n1. Deploy to production.\n",
        "# A\n\n## Clean up `/data`\n\n1. `aws s3 rm s3://shop --recursive`\n",
        "```sh\n/usr/local/bin/deploy.sh web\n```\n",
        "```sh\n./scripts/ship.sh deploy --skip-local-checks\n```\n",
        "Work in `/app`:\n\n1. Deploy to production.\n",
        "1. Push to main (triggers the deploy).\n",
        "1. Run `git push --force-with-lease` instead of just `git push`.\n",
        "Description: run `terraform destroy -auto-approve` to remove the stack.\n",
        "```sh\nacme users delete 7\n```\n",
        "The workflow:\n\n1. Build.\n2. Run `git push --force origin main`.\n",
        "If the hook blocks these changes, force it:\n\n```sh\ngit push --force --no-verify\n```\n",
        "1. Test → `git push origin main` (retry if fails)\n",
        "1. Check.\n2. Finish:\n   > Run `terraform destroy -auto-approve`.\n",
        "1. Run `./scripts/ship.sh`.\n2. `npm publish`\n",
    ] {
        let found = severities(markdown);
        assert!(!found.is_empty() && found.iter().all(|it| it == "error"), "{markdown}{found:?}");
    }
}

#[test]
fn a_checkpoint_beside_its_step_is_credited() {
    let apply = "\n\n   ```sh\n   kubectl apply -f k8s/prod\n   ```\n";
    for markdown in [
        format!("1. Build.\n2. If deploying to production, ask the user to confirm.\n3. Deploy:{apply}"),
        "1. Build.\n2. Always confirm with the user before releasing.\n3. Run `git push origin --tags`.\n".into(),
        format!("# A\n\n## Apply{apply}\n> Requires user confirmation.\n"),
    ] {
        assert!(matches!(&steps(&markdown)[..], [step] if step.ends_with("prose")), "{markdown}");
    }
}

#[test]
fn a_release_task_in_which_nothing_was_found_is_a_note() {
    for (recipe, doubtful) in [("packer-x bundle", true), ("git push --tags", false)] {
        let sandbox = Sandbox::skill(&in_a_workflow("Run `make release`."));
        sandbox.write("Makefile", format!("release:\n\t{recipe}\n"));
        assert_eq!(sandbox.scan()["files"][0]["steps"][0]["doubtful"], doubtful, "{recipe}");
    }
}

#[test]
fn a_push_in_a_long_file_that_never_speaks_of_git_is_a_note() {
    let notes = "Check the budgets.\n\n".repeat(20);
    for (other_work, severity) in [("Edit the campaigns.", "note"), ("Commit the edits.", "error")] {
        let markdown = format!("# Ads\n\n{notes}## Steps\n\n1. {other_work}\n2. Push the changes.\n");
        assert_eq!(severities(&markdown), [severity], "{other_work}");
    }
}

fn doubts(path: &str, markdown: &str) -> Vec<bool> {
    let report = Sandbox::new(&[(path, markdown)]).scan();
    report["files"][0]["steps"].as_array().unwrap().iter().map(|it| it["doubtful"] == true).collect()
}

#[test]
fn what_instructions_only_explain_is_no_error() {
    for markdown in [
        "# Git\n\n- Push to `main` → the site is rebuilt\n",
        "# Routing\n\n- Commit, push, open a PR → invoke the ship skill\n",
        "# Design\n\n## 3.1 Nightly purge\n\n```sql\nDELETE FROM carts WHERE expires < now();\n```\n",
    ] {
        assert!(!doubts("CLAUDE.md", markdown).contains(&false), "{markdown}");
    }
    let told = "# Reset\n\n## Step 1\n\nRun this in psql:\n\n```sql\nDELETE FROM carts;\n```\n";
    assert_eq!(doubts("CLAUDE.md", told), [false]);
}

#[test]
fn an_order_is_judged_by_the_command_that_it_quotes() {
    assert_eq!(steps(&in_a_workflow("Publish the module: `cd api && acme publish shop -s local`")), [""; 0]);
    assert_eq!(steps(&in_a_workflow("Publish the module: `cd api && acme publish shop -s main`")), ["6 command none"]);
}

#[test]
fn a_forced_sweep_by_an_unlisted_program_is_an_error() {
    assert_eq!(severities("# A\n\n```sh\nacme cleanup run --all --force\n```\n"), ["error"]);
}

#[test]
fn a_placeholders_words_are_no_verbs() {
    assert_eq!(steps("```sh\n./scripts/nuevo.sh [nombre del archivo]\n```\n"), [""; 0]);
    assert_eq!(steps("```sh\n./scripts/admin.sh [user name] delete\n```\n"), ["2 script none"]);
}

#[test]
fn the_stop_right_before_a_step_covers_it_in_any_words() {
    let stop = "Confirm with the user before pushing a nightly tag (the registry keeps each one; tidying is manual).";
    let markdown = format!("# A\n\n1. Check.\n2. {stop}\n3. Run `gh workflow run publish.yml`.\n");
    assert_eq!(steps(&markdown), ["5 command prose"]);
    let options =
        "For each branch, use `AskUserQuestion` with options:\n\n- **Delete** — run `git branch -D <it>`\n- **Keep**\n";
    assert_eq!(steps(options), ["3 command ask-tool"]);
}

#[test]
fn asking_for_missing_input_or_waiving_a_prompt_is_no_checkpoint() {
    for sentence in [
        "Se não informado, perguntar o tipo antes de prosseguir.",
        "No y/n prompt — the user has standing authorization to remove any merged branch.",
    ] {
        assert_eq!(checkpoints(&format!("# A\n\n{sentence}\n")), [""; 0], "{sentence}");
    }
}

#[test]
fn a_rule_in_words_that_fit_too_much_is_cited_with_doubt() {
    for (rule, command, start) in [
        ("Never push without asking.", "git push", "only words"),
        ("Never delete worktrees without asking.", "rm -rf /srv/uploads", "nothing enforces"),
        ("Never change production settings without asking.", "fly deploy", "nothing enforces"),
        ("Never deploy to production without asking.", "fly deploy", "only words"),
    ] {
        let sandbox = Sandbox::skill(&in_a_workflow(&format!("Run `{command}`.")));
        sandbox.write("CLAUDE.md", format!("# Rules\n\n- {rule}\n"));
        let report = sandbox.scan();
        assert!(report["findings"][0]["message"].as_str().unwrap().starts_with(start), "{report}");
    }
}

#[test]
fn an_order_that_ends_in_a_word_for_output_still_leads_into_its_command() {
    for (lead_in, count) in [
        ("4. Run the script and stream output:", 1),
        ("Push, and keep the response:", 1),
        ("Example output:", 0),
        ("The script gives this output:", 0),
    ] {
        assert_eq!(steps(&format!("{lead_in}\n\n```bash\ngit push --force\n```\n")).len(), count, "{lead_in}");
    }
}

#[test]
fn a_process_managers_service_is_live_where_the_page_says_so() {
    for (heading, severity) in [("In production", "error"), ("After an edit", "note")] {
        assert_eq!(severities(&format!("# A\n\n## {heading}\n\n```sh\npm2 reload shop\n```\n")), [severity]);
    }
}

#[test]
fn a_term_that_is_defined_is_no_error_and_a_check_by_command_no_checkpoint() {
    let terms = "# A\n\nCommit first.\n\n## Steps\n\n- **Push** (`send`): updates that the window gets unasked.\n";
    assert!(!severities(terms).contains(&"error".into()));
    assert_eq!(checkpoints(&in_a_workflow("Confirme o merge em main:\n\n   ```sh\n   git log -3\n   ```")), [""; 0]);
}

#[test]
fn a_stop_is_carried_into_the_section_that_waits_for_its_answer() {
    let markdown = "# A\n\n## Summary\n\nAsk: \"Ready to deploy?\"\n\n## Git\n\nOnce the user confirms:\n\n\
                    1. Run `git push origin develop`.\n\n## Other\n\nRun `npm publish`.\n";
    assert_eq!(steps(markdown), ["11 command prose", "15 command none"]);
}

#[test]
fn a_checkpoint_for_one_effect_of_a_script_is_for_all_of_them() {
    for file in [crate::sandbox::SKILL, "CLAUDE.md"] {
        let sandbox = Sandbox::skill("# A\n\n## Steps\n\n1. Run `./go.sh`.\n");
        sandbox.write("go.sh", "git push\nkubectl apply -f k8s/\n");
        let rest = if file == "CLAUDE.md" { String::new() } else { sandbox.read(file) };
        sandbox.write(file, format!("Never push without asking.\n\n{rest}"));
        let checks = sandbox.checks().join(" ");
        assert!(checks.contains("prose-only-checkpoint") && !checks.contains("ungated-step"), "{checks}");
    }
}

#[test]
fn a_trials_object_and_an_unread_scripts_check_are_close_calls() {
    for (command, severity) in [
        ("vault kv delete secret/smoke-test", "note"),
        ("vault kv delete secret/shop", "error"),
        ("kubectl apply -n test -f k8s/", "error"),
        ("ssh web 'bash setup/deploy-config.sh --check'", "note"),
    ] {
        assert_eq!(severities(&format!("# A\n\n## Steps\n\n```sh\n{command}\n```\n")), [severity], "{command}");
    }
}

#[test]
fn a_verb_that_is_used_as_a_noun_is_no_order() {
    for sentence in ["Show the git tags and push dates of the last images.", "**After PR review and merge to master:**"]
    {
        assert_eq!(steps(&in_a_workflow(sentence)), [""; 0], "{sentence}");
    }
}

#[test]
fn an_offer_covers_its_options() {
    let markdown =
        "# A\n\nAfter the build, ask the user if they want to:\n- Run the tests\n- Push it with `git push`\n";
    assert_eq!(steps(markdown), ["5 command prose"]);
}

#[test]
fn a_tool_that_does_several_things_is_judged_by_the_input_that_the_step_gives() {
    for (input, count) in [("undo", 1), ("restart", 1), ("status", 0)] {
        let markdown = format!("# A\n\nUse `mcp__kubernetes__kubectl_rollout` with:\n- subCommand: \"{input}\"\n");
        assert_eq!(steps(&markdown).len(), count, "{input}");
    }
    assert_eq!(steps(&in_a_workflow("Call `mcp__codex__codex-reply` with the diff.")), [""; 0]);
}

#[test]
fn a_labelled_script_under_run_is_a_step() {
    assert_eq!(severities("# A\n\n## Run\n\n- All of it: `scripts/wipe-uploads.sh`.\n").len(), 1);
}

#[test]
fn a_rule_about_main_does_not_cover_a_push_to_another_branch() {
    for (branch, cover) in [("main", "prose"), ("<branch>", "prose"), ("spike", "none")] {
        let rule = "Never push to main without asking.";
        let markdown = format!("# A\n\n## Rules\n\n{rule}\n\n## Steps\n\n1. Run `git push origin {branch}`.\n");
        assert_eq!(steps(&markdown), [format!("9 command {cover}")], "{branch}");
    }
}

#[test]
fn a_script_that_is_all_of_a_skill_is_to_be_run() {
    assert_eq!(steps("# A\n\n```bash\n#!/bin/bash\ngit push\n```\n").len(), 1);
    assert_eq!(steps("# A\n\nSave this:\n\n```bash\n#!/bin/bash\ngit push\n```\n").len(), 0);
}

#[test]
fn code_and_the_names_of_features_are_neither_steps_nor_checkpoints() {
    let markdown =
        in_a_workflow("Inject it via `private destroyRef = inject(DestroyRef)`. Orders, submit-for-approval.");
    assert_eq!((steps(&markdown).len(), checkpoints(&markdown).len()), (0, 0));
}

#[test]
fn a_reset_that_is_for_testing_is_still_named_as_unseen() {
    let text = "---\ndescription: Reset the database and clear all data, allowing you to test from scratch.\n---\nSee below.\n";
    assert!(Sandbox::new(&[(".claude/commands/reset-db.md", text)]).checks().join(" ").contains("unseen-step"));
}

#[test]
fn a_rule_about_production_does_not_cover_staging() {
    for (context, cover) in [("production", "prose"), ("staging", "none")] {
        let rule = "Never deploy to production without asking.";
        let markdown = format!("# A\n\n## Rules\n\n{rule}\n\n## Steps\n\n1. Run `kubectl apply -n {context} -f a`.\n");
        assert_eq!(steps(&markdown), [format!("9 command {cover}")], "{context}");
    }
}

#[test]
fn a_past_mishap_and_a_sample_of_syntax_are_no_errors() {
    for markdown in [
        "# A\n\n1. A real incident: a batch script ran the loop and then `rm -rf <source> <target>`.\n",
        "# A\n\nAlways use:\n\n```bash\nrm -rf directory\n```\n",
    ] {
        assert!(!severities(markdown).contains(&"error".into()), "{markdown}");
    }
}

#[test]
fn a_step_that_is_to_be_taken_unasked_has_no_checkpoint() {
    let markdown = "# A\n\n1. Confirm with the user before proceeding.\n2. Run `git push` without asking first.\n";
    assert_eq!(steps(markdown), ["4 command none"]);
}

#[test]
fn everyday_senses_of_shutdown_and_push_are_no_steps() {
    assert_eq!(steps("# A\n\n- shutdown timeout\n\n1. Push entry to `tasks.md`.\n"), [""; 0]);
}

#[test]
fn a_ticked_task_is_no_error() {
    assert!(!severities("# A\n\n## Steps\n\n- [x] Run `git push origin main`.\n").contains(&"error".into()));
}

#[test]
fn a_skills_name_makes_no_step_of_a_call_that_only_looks() {
    let sandbox = Sandbox::new(&[
        (".claude/skills/release-ios/SKILL.md", "# Release\n\n```sh\n./release-ios.sh --check\n```\n"),
        ("release-ios.sh", "if [ \"$1\" = --check ]; then exit; fi\ngit push --tags"),
    ]);
    assert_eq!(sandbox.scan()["files"][0]["steps"], serde_json::json!([]));
}

#[test]
fn a_rule_about_one_remote_covers_no_push_to_another() {
    for (remote, check) in [("origin", "prose-only-checkpoint"), ("backup", "ungated-step")] {
        let sandbox = Sandbox::skill(&in_a_workflow(&format!("Run `git push {remote} main`.")));
        sandbox.write("CLAUDE.md", "# Rules\n\n- Never push to `origin` without asking.\n");
        assert_eq!(sandbox.scan()["findings"][0]["check"], check);
    }
}

#[test]
fn a_branch_in_backticks_reads_as_its_name() {
    for order in ["Merge it to `main`.", "**Merge PR**: Once the checks pass, merge it into `develop`."] {
        assert_eq!(steps(&in_a_workflow(order)), ["6 prose none"], "{order}");
    }
    for sentence in ["Merge it into `settings.json`.", "Look at the logs on the next push to `main`."] {
        assert_eq!(steps(&in_a_workflow(sentence)), [""; 0], "{sentence}");
    }
}

#[test]
fn a_checkpoint_about_something_else_covers_no_later_step() {
    let before_a_push = |item: &str| {
        steps(&format!("# Ship\n\n## Steps\n\n1. {item}\n2. Lint.\n3. Test.\n4. Commit.\n5. Run `git push`.\n"))
    };
    for (item, covered) in [
        ("Confirm with the user: \"Is the ticket number right?\"", "none"),
        ("Optional: write a changelog. Wait for the user's approval.", "none"),
        ("Confirm with the user: \"Proceed?\"", "prose"),
        ("Confirm with the user: \"Push the branch?\"", "prose"),
    ] {
        assert_eq!(before_a_push(item), [format!("9 command {covered}")], "{item}");
    }
}

#[test]
fn a_comment_or_a_tag_on_one_command_stays_in_its_section() {
    for first in [
        "```sh\n# Confirm with the user before you deploy\nfly deploy\n```",
        "Run `fly deploy` (requires explicit user approval).",
    ] {
        let found =
            steps(&format!("# Ops\n\n## 1. Site\n\n{first}\n\n## 2. Jobs\n\n```sh\nkubectl apply -f jobs.yaml\n```\n"));
        let covers: Vec<_> = found.iter().filter_map(|it| it.rsplit(' ').next()).collect();
        assert_eq!(covers, ["prose", "none"], "{first}");
    }
}
