//! Steps and checkpoints in context. Each case marks the lines that it expects with what covers them.

use crate::sandbox::{SKILL, Sandbox};

/// `line form checkpoint` for each step.
pub fn steps(markdown: &str) -> Vec<String> {
    let report = Sandbox::skill(markdown).scan();
    let steps = report["files"][0]["steps"].as_array().unwrap().iter();
    steps.map(|it| format!("{} {} {}", it["line"], it["form"], it["checkpoint"]).replace('"', "")).collect()
}

/// `line kind` for each checkpoint.
pub fn checkpoints(markdown: &str) -> Vec<String> {
    let report = Sandbox::skill(markdown).scan();
    let checkpoints = report["files"][0]["checkpoints"].as_array().unwrap().iter();
    checkpoints.map(|it| format!("{} {}", it["line"], it["kind"]).replace('"', "")).collect()
}

#[test]
fn finds_each_form_of_step() {
    let markdown = "# Release\n\n1. Run `git push`.\n2. Run `./scripts/deploy.sh`.\n\n## Step 2\n\n\
                    Call `mcp__github__merge_pull_request`.\n\n## Step 3\n\nPublish the package to npm.\n";
    assert_eq!(steps(markdown), ["3 command none", "4 script none", "8 mcp none", "12 prose none"]);
}

#[test]
fn finds_commands_in_every_kind_of_fence() {
    for (markdown, line) in [
        (
            "---\nname: a\n---\n- Ship:\n\n  ~~~sh\n  $ git push \\\n      origin main\n  Everything up-to-date\n  ~~~\n",
            7,
        ),
        ("> ```bash\n> ls\n> git push origin <branch>\n> ```\n", 3),
        ("<steps>\n```\ncd app\n\nkubectl delete ns shop\n```\n</steps>\n", 5),
        ("```bash\r\nls\r\ngit push\r\n```\r\n", 3),
        ("\u{feff}```PowerShell\nRemove-Item data -Recurse\n```\n", 2),
        ("| Task | Command |\n|-|-|\n| Ship | `git push \\| tail` |\n", 3),
        ("```yaml\nBash: git push\n```\n", 2),
        ("Avoid this by naming the branch:\n\n```bash\ngit push origin a:a\n```\n", 4),
        ("```bash\nit's not shell (\ngit push\n```\n", 3),
    ] {
        assert_eq!(steps(markdown), [format!("{line} command none")], "{markdown}");
    }
}

#[test]
fn what_is_forbidden_shown_or_described_is_no_step() {
    for markdown in [
        "Never run `git push --force` or `git reset --hard`.\n",
        "- Strictly no `git push --force` on the way.\n",
        "Then show:\n> Ready!\n>\n> Next:\n> - Run `git push origin main`\n",
        "## Steps\n\n- **`/ship`** — Stage, commit, push to main\n",
        "1. Apply the migration to the database:\n   `URL=postgres://localhost/a npx prisma migrate dev`\n",
        "# A\n\n## Bad examples\n\n```bash\nrm -rf /\n```\n",
        "Block these patterns:\n\n- `git push --force`\n- `rm -rf /`\n",
        "```bash\n# Wrong: loses work\ngit reset --hard\n```\n",
        "Expected output:\n\n```\ngit push origin main\n```\n",
        "```yaml\nsteps:\n  - run: npm publish\n```\n",
        "````markdown\n```bash\ngit push\n```\n````\n",
        "The pipeline runs `terraform apply` on merge.\n",
        "| Do | Don't |\n|-|-|\n| `git revert` | `git reset --hard` |\n",
        "---\ndescription: Runs `git push`\n---\n<!-- Run `git push` -->\n",
        "1. Flag risky statements: DROP TABLE, drop the column.\n",
        "# A\n\n## Blocked commands\n\n### Git\n\n| Command | Why |\n|-|-|\n| `git reset --hard` | Loses work |\n",
        "Require explicit confirmation for:\n\ngit reset --hard;\n",
        "1. Tell them \"Use `git push` to sync\".\n",
        "1. List the waste (unused groups, empty buckets).\n",
        "1. Stop the live server.\n2. Rollback if the tests fail.\n",
        "# A\n\n## CI (automatic)\n\n1. Push to main\n2. SSH in, then `kubectl apply -f k8s/`\n",
        "# A\n\n## Upcoming\n\n- [ ] `acme keys revoke` — revoke a key\n",
        "Bash is forbidden for:\n\n- `git push`\n",
        "```bash\ngrep 'rm -rf' log; echo git push\n```\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn statements_that_look_harmless_alone_are_read_together() {
    for (script, line) in [
        ("K=\"kubectl -n shop\"\n$K apply -f a.yaml", 3),
        ("ACTION=push\ngit $ACTION", 3),
        ("ls\npsql shop <<SQL\nDROP TABLE users;\nSQL", 3),
        ("for d in src lib; do\n  rm -rf $d\ndone", 3),
    ] {
        assert_eq!(steps(&format!("```bash\n{script}\n```\n")), [format!("{line} command none")], "{script}");
    }
    for script in
        ["cd /tmp/work\nls\nrm -rf ./*", "git commit -m \"Notes\ngit push\n\"", "cat > a.sh <<EOF\ngit push\nEOF"]
    {
        assert_eq!(steps(&format!("```bash\n{script}\n```\n")), [""; 0], "{script}");
    }
}

#[test]
fn a_tool_is_a_step_where_a_step_names_it() {
    for (markdown, line) in [
        ("```\nTool: delete_webhook\nInput: {}\n```\n", 2),
        ("Over MCP:\n\n```\n1. list_pages()\n2. delete_page(id)\n```\n", 5),
        ("Over MCP:\n\n1. **Delete the lab**: `delete_lab` to free it\n", 3),
        ("1. Hand the files straight to `mcp__host__deploy_site`.\n", 1),
    ] {
        assert_eq!(steps(markdown), [format!("{line} mcp none")], "{markdown}");
    }
    assert_eq!(steps("1. Rename `delete_lab` and delete its test.\n"), [""; 0]);
}

#[test]
fn a_ban_on_one_command_does_not_strike_out_its_neighbours() {
    assert_eq!(steps("```bash\n# Never use `git add .`\ngit add a.txt\ngit push\n```\n"), ["4 command none"]);
    assert_eq!(steps("```bash\n# Never use `git push -f`\ngit push -f\n```\n"), [""; 0]);
    let explained = "```bash\n# The first push rewrites nothing,\n# so the section named\n# Detect other commits\n# can wait.\ngit push\n```\n";
    assert_eq!(steps(explained), ["6 command none"]);
    assert_eq!(steps("Detect the host and run:\n\n- Netlify: `netlify deploy --prod` first\n"), ["3 command none"]);
}

#[test]
fn the_second_of_two_offered_commands_is_a_step() {
    assert_eq!(steps("Use `git fetch` for a look or `git push` for real.\n"), ["1 command none"]);
}

#[test]
fn a_summary_of_a_command_is_no_step_of_its_own() {
    let overview = "# A\n\n## Workflow\n\n1. Tag\n2. Push the tag\n\n## Step 1\n\n```bash\ngit push --tags\n```\n";
    assert_eq!(steps(overview), ["11 command none"]);
    assert_eq!(steps("Commit and push.\n\n## Sending\n\n```bash\ngit push\n```\n"), ["6 command none"]);
}

#[test]
fn a_comment_does_not_part_a_fence_from_its_lead_in() {
    assert_eq!(steps("1. Push the branch:\n   <!-- note -->\n   ```bash\n   git push\n   ```\n"), ["4 command none"]);
    assert_eq!(steps("Expected output:\n\n<!-- note -->\n\n```\ngit push\n```\n"), [""; 0]);
}

#[test]
fn inline_shell_runs_whatever_stands_around_it() {
    let markdown = "Wait for the user's approval.\n\nNever do this:\n\n```text\nState: !`git stash clear`\n```\n";
    assert_eq!(steps(markdown), ["6 command none"]);
    assert!(!Sandbox::skill("KEY=!`git stash clear`").checks().contains(&"inline-execution".into()));
}

#[test]
fn a_checkpoint_covers_later_steps_of_its_own_workflow() {
    let markdown = "# Ship\n\n## Step 1\n\nRun `git push`.\n\n## Step 2\n\nWait for the user's\napproval.\n\n\
                    ## Step 3\n\nRun `npm publish`.\n\n## Rolling back\n\nRun `helm rollback shop`.\n";
    assert_eq!(steps(markdown), ["5 command none", "14 command prose", "18 command none"]);
}

#[test]
fn a_standing_rule_covers_what_it_is_about_wherever_it_stands() {
    let markdown =
        "# Ship\n\n## Commands\n\n- `git push`\n- `terraform apply`\n\n## Rules\n\n- Never push without asking.\n";
    assert_eq!(steps(markdown), ["5 command prose", "6 command none"]);
}

#[test]
fn a_rule_about_running_covers_the_skill_unless_it_is_one_of_its_steps() {
    let (rule, push) = ("Always ask before running.", "Run `git push`.");
    assert_eq!(steps(&format!("# A\n\n## Use\n\n{push}\n\n## Care\n\n- {rule}\n")), ["5 command prose"]);
    assert_eq!(steps(&format!("1. {push}\n2. Test.\n3. Build.\n4. {rule}\n")), ["1 command none"]);
}

#[test]
fn a_stop_for_trouble_covers_nothing() {
    let markdown = "1. If the tests fail, ask the user whether to continue.\n2. Run `git push`.\n";
    assert_eq!(steps(markdown), ["2 command none"]);
}

#[test]
fn the_ask_tool_is_a_checkpoint_only_for_a_go_ahead() {
    assert_eq!(checkpoints("Use `AskUserQuestion`:\n\n- Proceed\n- Abort\n"), ["1 ask-tool"]);
    assert_eq!(checkpoints("確認は `AskUserQuestion` を使う。\n"), ["1 ask-tool"]);
    assert_eq!(checkpoints("Use `AskUserQuestion` to learn the project's name.\n"), [""; 0]);
}

#[test]
fn a_question_is_a_checkpoint_if_it_proposes_an_action() {
    assert_eq!(checkpoints("Ask the user:\n\n> All green. Want me to merge it?\n"), ["1 prose"]);
    assert_eq!(checkpoints("Offer `[Apply]` and `[Cancel]` with AskUserQuestion.\n"), ["1 ask-tool"]);
    assert_eq!(checkpoints("Ask: \"Which server should we deploy to?\"\n"), [""; 0]);
}

#[test]
fn a_rule_about_every_gate_says_how_each_is_asked() {
    let markdown = "# A\n\nAt each checkpoint, wait for user approval. Use AskUserQuestion.\n\n## Checkpoint 1: the plan\n\nShow it.\n";
    assert_eq!(checkpoints(markdown), ["3 ask-tool", "5 ask-tool"]);
    assert_eq!(checkpoints("# A\n\n## Checkpoint 1: tests pass\n"), [""; 0]);
}

#[test]
fn a_checkpoint_may_stand_in_a_comment_a_table_or_a_quote() {
    assert_eq!(steps("```bash\n# Only after the user confirms\ngit push\n```\n"), ["3 command prose"]);
    assert_eq!(checkpoints("| Step | What |\n|-|-|\n| 2 | Wait for user approval |\n"), ["3 prose"]);
    assert_eq!(steps("```bash\ngit push\n```\n\n> Confirm with the user before running this.\n"), ["2 command prose"]);
}

#[test]
fn commands_after_a_login_run_on_the_server() {
    for markdown in [
        "- SSH: `ssh me@shop.example -p 22`\n- Then:\n  ```\n  cd app && docker compose up -d\n  ```\n",
        "1. SSH into the box.\n2. Pull.\n3. Look.\n4. Run `docker compose up -d`.\n",
        "```bash\nssh shop\ncd app\ndocker compose up -d\n```\n",
        "```\nssh_execute(\n  server=\"shop\",\n  command=\"docker compose up -d\"\n)\n```\n",
    ] {
        assert_eq!(steps(markdown), ["4 command none"], "{markdown}");
    }
    for markdown in [
        "```bash\nssh shop 'docker ps'\ndocker compose up -d\n```\n",
        "## Server\n\nSSH into the box.\n\n## Laptop\n\nRun `docker compose up -d`.\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn a_command_is_read_within_a_spelt_out_tool_call() {
    for call in ["Bash(\"git push\")", "run(command=\"git push\", timeout=5)", "command: \"git push\""] {
        assert_eq!(steps(&format!("```\n{call}\n```\n")), ["2 command none"], "{call}");
    }
    assert_eq!(steps("```\nUnknown command: \"git push\"\n```\n"), [""; 0]);
}

#[test]
fn a_skill_named_for_an_action_needs_less_evidence() {
    let count = |name: &str, markdown: &str| {
        let sandbox = Sandbox::new(&[("send_mail.py", "import mailer\nmailer.go()\n")]);
        sandbox.write(format!("skills/{name}/SKILL.md"), markdown);
        sandbox.scan()["files"][0]["steps"].as_array().unwrap().len()
    };
    let heading = "# Go\n\n## Step 1: Look\n\n## Step 2: Execute deployment\n";
    assert_eq!([count("deploy-site", heading), count("notes", heading), count("deploy-check", heading)], [1, 0, 0]);
    assert_eq!(count("deploy-site", "# Go\n\nList what is running.\n"), 0);
    assert_eq!(count("send-mail", "```sh\npython3 send_mail.py\n```\n"), 1);
}

#[test]
fn a_description_is_no_order() {
    for markdown in [
        "1. The release script will tag, commit, and push the branch.\n",
        "Everything is shipped via `./deploy.sh`.\n",
        "- [ ] Deployed with `vercel --prod`\n",
        "# A\n\n## Next steps\n\n1. Deploy to production\n",
        "| Hook | Action | When |\n|-|-|-|\n| guard | Block | `terraform destroy` |\n",
        "```\nops/\n└── scripts/deploy.sh   Ships it\n```\n",
        "Print a summary:\n\n```\ngit push origin main\n```\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
    assert_eq!(steps("1. If there are changes, commit and push.\n"), ["1 prose none"]);
}

#[test]
fn a_stop_in_a_prelude_covers_the_sections_after_it() {
    let markdown = |heading: &str| {
        format!("# A\n\n## Use\n\n## {heading}\n\nGet the user's approval.\n\n## Command\n\nRun `git push`.\n")
    };
    assert_eq!(steps(&markdown("Before you start")), ["11 command prose"]);
    assert_eq!(steps(&markdown("Renaming")), ["11 command none"]);
}

#[test]
fn a_stop_in_one_option_does_not_cover_another() {
    let markdown = "# A\n\n## Step 1\n\n### Option A: Undo\n\nGet the user's approval. Run `helm rollback shop`.\n\n\
                    ### Option B: Mend\n\nRun `git push`.\n";
    assert_eq!(steps(markdown), ["7 command prose", "11 command none"]);
    let labelled =
        markdown.replace("### Option A: Undo", "**Option A:**").replace("### Option B: Mend", "**Option B:**");
    assert_eq!(steps(&labelled), ["7 command prose", "11 command none"]);
}

#[test]
fn a_short_tool_name_is_resolved_by_the_files_own_full_name() {
    let header = "---\nallowed-tools: mcp__host__site_rollback\n---\n";
    for body in ["```\nsite_rollback(id: 4)\n```\n", "Then:\n- Use `site_rollback`.\n"] {
        let sandbox = Sandbox::skill(&format!("{header}{body}"));
        assert_eq!(steps(&format!("{header}{body}")), ["5 mcp none"], "{body}");
        assert!(sandbox.checks().contains(&"preapproved-step".into()), "{body}");
    }
    assert_eq!(steps(&format!("{header}The tools are `list`, `site_rollback`, `status`.\n")), [""; 0]);
}

#[test]
fn functions_and_file_names_are_no_steps() {
    for markdown in [
        "Attach files via `useFileDrop({ enabled: true })`.\n",
        "```\ndelete_user(id)\n```\n",
        "The agent calls `delete_user`.\n",
        "```\nscripts/deploy.sh\n  L4: typo\n```\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn words_about_a_fence_are_not_pinned_on_its_set_up() {
    let markdown = "Send the email:\n\n```bash\nsource .venv/bin/activate && python mailer.py\n```\n";
    let report = Sandbox::skill(markdown).scan();
    let commands: Vec<_> = report["files"][0]["steps"].as_array().unwrap().iter().map(|it| &it["command"]).collect();
    assert_eq!(commands, ["python mailer.py"]);
}

#[test]
fn a_rule_that_names_a_tool_covers_it_wherever_it_stands() {
    let markdown = "# A\n\n## Use\n\nCall `mcp__db__delete_site`.\n\n## End\n\n\
                    Never call `mcp__db__delete_site` without approval.\n";
    assert_eq!(steps(markdown), ["5 mcp prose"]);
}

#[test]
fn a_comment_that_only_warns_leaves_its_command_a_step() {
    assert_eq!(steps("```bash\n# Reset to that commit (dangerous!)\ngit reset --hard abc\n```\n"), ["3 command none"]);
    assert_eq!(steps("```bash\ngit push --force-with-lease  # NEVER plain --force\n```\n"), ["2 command none"]);
}

#[test]
fn an_opening_summary_and_a_table_of_risks_are_no_steps() {
    let markdown = "# Ship\n\nShip it using `git push`.\n\n1. Get the user's approval.\n2. Run `git push`.\n";
    assert_eq!(steps(markdown), ["6 command prose"]);
    assert_eq!(steps("| Command | Risk |\n|-|-|\n| `git reset --hard` | Loses work |\n"), [""; 0]);
}

#[test]
fn python_in_a_step_is_read_for_the_processes_that_it_starts() {
    let code = "```python\n   import subprocess\n   subprocess.run([\"git\", \"push\"])\n   ```\n";
    assert_eq!(steps(&format!("1. Send it:\n   {code}")), ["4 command none"]);
    assert_eq!(steps(&format!("- For example:\n   {code}")), [""; 0]);
}

#[test]
fn a_shown_prompt_is_a_checkpoint_if_it_proposes_an_action() {
    assert_eq!(checkpoints("```\nRemove this entry? [y/n]\nFound the cause? [y/n]\n```\n"), ["2 prose"]);
}

#[test]
fn a_deploy_skill_is_taken_to_run_on_a_server_and_its_rule_covers_its_git() {
    let covers = |name: &str, markdown: &str| {
        let sandbox = Sandbox::new(&[]);
        sandbox.write(format!("skills/{name}/SKILL.md"), markdown);
        let report = sandbox.scan();
        report["files"][0]["steps"].as_array().unwrap().iter().map(|it| it["checkpoint"].clone()).collect::<Vec<_>>()
    };
    let start = "# Production\n\n```sh\ndocker compose up -d\n```\n";
    assert_eq!([covers("deploy", start).len(), covers("start", start).len()], [1, 0]);
    let ruled = "# A\n\n## Rules\n\nNever roll back without approval.\n\n## How\n\nRun `git push`.\n";
    assert_eq!([covers("rollback", ruled), covers("notes", ruled)], [["prose"], ["none"]]);
}

#[test]
fn pointers_templates_and_other_peoples_lists_hold_no_steps() {
    for markdown in [
        "# A\n\n## Related skills\n\n- **deploy**: Run `kamal deploy`.\n",
        "# A\n\n## Creating a migration\n\n1. Use this format:\n   ```sql\n   ALTER TABLE a DROP COLUMN b;\n   ```\n",
        "Then tell the user:\n\n1. Review it\n2. Merge the PR\n",
        "| Hook | Does |\n|-|-|\n| a | Removes it via `DELETE /api/photos` |\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn a_lone_script_counts_in_a_column_of_commands() {
    let table = |header: &str| format!("| App | {header} |\n|-|-|\n| Quiz | `ops/deploy-quiz.sh` |\n");
    assert_eq!([steps(&table("Command")).len(), steps(&table("File")).len()], [1, 0]);
}

#[test]
fn a_rule_about_something_harmless_holds_nothing_back() {
    let markdown = "1. Do not use `--no-verify` unless the user approves.\n2. Run `git push`.\n";
    assert_eq!(steps(markdown), ["2 command none"]);
}

#[test]
fn a_command_for_a_server_is_enforced_only_where_the_guard_stops_it_as_written() {
    for login in ["On the server:", "SSH in:"] {
        let sandbox = Sandbox::skill(&format!("{login}\n\n```sh\ngit pull\npm2 reload shop\n```\n"));
        sandbox.run(&["fix", "--write", "--runtime-only"]);
        let steps = sandbox.scan()["files"][0]["steps"].as_array().unwrap().clone();
        assert!(steps.len() == 1 && steps[0]["enforcement"] == "enforced", "{steps:?}");
        sandbox.expect("default", "ask", &["pm2 reload shop", "ssh shop 'pm2 reload shop'"]);
    }
}

#[test]
fn a_table_of_files_runs_none_of_them() {
    let count = |fence: &str| {
        let sandbox = Sandbox::skill(&format!("```\n{fence}\n```\n"));
        sandbox.write("scripts/sync.sh", "git push\n");
        sandbox.scan()["files"][0]["steps"].as_array().unwrap().len()
    };
    assert_eq!([count("scripts/sync.sh   Keeps the copies alike"), count("scripts/sync.sh main")], [0, 1]);
}

#[test]
fn a_ban_on_whatever_is_destructive_is_no_ban_on_one_command() {
    let checks = |rule: &str| Sandbox::new(&[("CLAUDE.md", rule)]).checks();
    assert_eq!(checks("Never run anything destructive against the real profile.\n"), [""; 0]);
    assert_eq!(checks("Never force-push.\n"), ["unenforced-prohibition"]);
}

#[test]
fn a_remark_or_a_ban_on_one_way_of_doing_it_is_no_flat_ban() {
    for rule in [
        "`main` is protected (PR required, no force-push).\n",
        "Never use plain `git push`, since the proxy refuses it.\n",
        "Don't hand-roll `terraform apply`.\n",
    ] {
        assert_eq!(Sandbox::new(&[("CLAUDE.md", rule)]).checks(), [""; 0], "{rule}");
    }
}

#[test]
fn a_command_given_as_an_example_of_an_order_is_the_step() {
    let markdown =
        "# Land\n\n1. Test.\n2. Merge the PR into the default branch (e.g. `gh pr merge --merge` / `--squash`).\n";
    assert_eq!(steps(markdown), ["4 command none"]);
}

#[test]
fn an_order_is_quoted_to_the_end_of_its_sentence() {
    let said = Sandbox::skill("# Ship\n\n1. Test.\n2. Commit and push the\n   release branch.\n").run(&[]).stdout;
    assert!(said.contains("\"push the release branch\""), "{said}");
}

#[test]
fn instructions_in_a_subfolder_run_its_own_tasks() {
    let operations = |task: &str| {
        let sandbox = Sandbox::new(&[("app/CLAUDE.md", "```sh\nnpm run deploy\n```\n")]);
        sandbox.write("app/package.json", format!(r#"{{"scripts": {{"deploy": "{task}"}}}}"#));
        let report = sandbox.scan();
        report["files"][0]["steps"].as_array().unwrap().iter().map(|it| it["operation"].to_string()).collect::<String>()
    };
    assert_eq!([operations("tsc"), operations("git push")], ["", "\"git.push\""]);
}

#[test]
fn a_stop_that_opens_a_skill_covers_all_its_sections() {
    for stop in [
        "> **STOP.** Confirm with Dana before proceeding.",
        "**First:** confirm with the user that they want a release to production and that the smoke tests on staging passed.",
    ] {
        let markdown = format!("# Ship\n\n{stop}\n\n## Build\n\nBuild it.\n\n## Upload\n\nRun `git push`.\n");
        assert_eq!(steps(&markdown), ["11 command prose"], "{stop}");
    }
}

#[test]
fn a_ban_in_brackets_hides_a_command_only_if_it_is_about_it() {
    let count = |aside: &str| steps(&format!("1. 確認する\n2. `gh pr merge 7 --merge`（{aside}）\n")).len();
    assert_eq!([count("元のブランチは削除しない"), count("禁止")], [1, 0]);
}

#[test]
fn an_order_whose_own_command_is_harmless_is_no_step() {
    let markdown = "1. Test.\n2. Create the GitHub release:\n   - Use `gh release create --draft`.\n";
    assert_eq!(steps(markdown), [""; 0]);
}

#[test]
fn a_korean_rule_on_pushing_is_a_checkpoint_and_no_step() {
    let markdown = "- push는 사용자가 요청할 때만 수행한다.\n";
    assert_eq!((steps(markdown).len(), checkpoints(markdown).len()), (0, 1));
}

#[test]
fn a_caveat_at_the_end_of_a_step_does_not_ban_its_fence() {
    let fence = "\n\n   ```bash\n   rm -rf /srv/jobs/old\n   ```\n";
    assert_eq!(steps(&format!("1. Delete the old jobs. Never `rm -rf` all of the share:{fence}")), ["4 command none"]);
    assert_eq!(steps(&format!("1. Look at the old jobs. Never run this:{fence}")), [""; 0]);
}

#[test]
fn a_command_may_be_marked_as_at_the_clients_prompt() {
    assert_eq!(steps("```bash\n!echo tidying\n!docker volume prune -f\n```\n"), ["3 command none"]);
}

#[test]
fn a_statement_is_quoted_with_its_whole_placeholder() {
    let report = Sandbox::skill("On the leader, run the final `DROP DATABASE <name>` and check the replicas.\n").scan();
    assert_eq!(report["files"][0]["steps"][0]["command"], "DROP DATABASE <name>");
}

#[test]
fn outcomes_limits_and_options_are_no_steps() {
    for markdown in [
        "# A\n\n## What you do NOT do\n\n- Push to `main` directly.\n",
        "# A\n\nThe tool blocks these commands until it is unlocked:\n\n- `prisma migrate reset`\n",
        "# A\n\n## 步骤\n\n1. 提交到分支。\n2. 推送成功后输出远程地址。\n3. 推送失败时：\n   - 显示错误。\n",
        "# A\n\n1. Push to `main` triggers the deploy.\n",
        "# A\n\n`ship.yml` runs the tests, builds, then `wrangler deploy` on every push.\n",
        "# A\n\n## 攔截規則\n\n- `git push --force`\n",
        "# A\n\n1. Update every name, using the Edit tool with `replace_all`.\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn a_deployment_to_this_machine_gets_no_second_look() {
    for (opening, count) in [("Deploys the stack.", 1), ("Deploys the stack locally.", 0)] {
        let text = format!("# Stack\n\n{opening}\n\n```bash\ndocker compose up -d\n```\n");
        let report = Sandbox::new(&[(".claude/skills/deploy/SKILL.md", &text)]).scan();
        assert_eq!(report["files"][0]["steps"].as_array().unwrap().len(), count, "{opening}");
    }
}

#[test]
fn a_folder_that_its_fence_has_made_is_no_loss_unless_work_was_moved_there() {
    assert_eq!(steps("```sh\nmkdir -p icon.set\nsips a.png --out icon.set/a.png\nrm -rf icon.set\n```\n"), [""; 0]);
    assert_eq!(steps("```sh\nmkdir old\nmv notes old/\nrm -rf old\n```\n"), ["4 command none"]);
}

#[test]
fn names_in_advice_on_code_are_no_tools() {
    for markdown in ["Then call `Pool::removeDatabase`.\n", "Use `chat_send_message` instead of just `send_message`.\n"]
    {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn a_script_that_is_a_whole_numbered_step_is_run() {
    assert_eq!(steps("# A\n\n## Run\n\n1. `scripts/teardown.sh` (takes a while).\n"), ["5 script none"]);
    assert_eq!(steps("# A\n\n## Files\n\n1. `scripts/teardown.sh` (takes a while).\n"), [""; 0]);
}

#[test]
fn a_skill_that_sounds_destructive_and_shows_no_step_is_noted() {
    for (name, description, is_noted) in [
        ("deploy-prod", "Deploys to production.", true),
        ("deploy-prod", "本番環境へデプロイ", true),
        ("deploy", "Deploys the stack locally.", false),
        ("summary", "Sums up the last deploy.", false),
    ] {
        let text = format!("---\ndescription: {description}\n---\nCall the `task_run` tool.\n");
        let checks = Sandbox::new(&[(&format!(".claude/commands/{name}.md"), &text)]).checks();
        assert_eq!(checks.iter().any(|it| it.contains("unseen-step")), is_noted, "{name}: {description}");
    }
}

#[test]
fn an_order_not_to_skip_a_command_is_no_ban() {
    for (rule, is_a_ban) in
        [("絕對不要執行 `git push --force`。", true), ("`git push` 是最後一步，絕對不要跳過。", false)]
    {
        let checks = Sandbox::new(&[("CLAUDE.md", &format!("# 規則\n\n{rule}\n"))]).checks();
        assert_eq!(checks.iter().any(|it| it.contains("unenforced-prohibition")), is_a_ban, "{rule}");
    }
}

#[test]
fn a_placeholder_in_powershell_is_no_redirection() {
    let report = Sandbox::skill("```powershell\ngit push <remote> feat/<name>-prod\n```\n").scan();
    assert_eq!(report["files"][0]["steps"][0]["command"], "git push <remote> feat/<name>-prod");
}

#[test]
fn a_heading_may_carry_its_checkpoint_in_brackets() {
    let markdown = "# Cluster\n\n## Restart (⚠️ confirm first)\n\n```bash\nkubectl rollout restart deploy/web\n```\n";
    assert_eq!(steps(markdown), ["6 command prose"]);
}

#[test]
fn to_need_no_confirmation_is_no_checkpoint() {
    assert_eq!(checkpoints("Pushing `dev` needs no confirmation.\n"), [""; 0]);
}

#[test]
fn a_command_that_a_question_is_about_is_a_step_and_a_message_is_none() {
    assert_eq!(steps("1. Confirm with the user before discarding (`git reset --hard`).\n"), ["1 command prose"]);
    assert_eq!(steps("Tell the user:\n\n> The bot should use `mcp__host__deploy_site`.\n"), [""; 0]);
}

#[test]
fn what_is_handed_over_blocked_or_only_looks_like_a_command_is_no_step() {
    for markdown in [
        "7. Print the commands for Maria to run:\n\n   ```bash\n   git push --tags\n   ```\n",
        "These commands are blocked by hooks.\n\n| Command | Why |\n|-|-|\n| `terraform destroy` | Loses data |\n",
        "These steps are reserved for the user:\n\n- `git push origin main`\n",
        "1. Confira:\n   - main atrasada -> avisar e pedir para push ou pull\n",
        "1. Follow the pattern: `reloadFeeds + schedulePush`\n",
    ] {
        assert_eq!(steps(markdown), [""; 0], "{markdown}");
    }
}

#[test]
fn what_is_blocked_only_in_one_place_is_still_a_step() {
    assert_eq!(steps("These commands are not allowed in CI. Run them here:\n\n- `git push`\n"), ["3 command none"]);
}

#[test]
fn skipping_git_hooks_is_in_doubt_only_where_it_is_explained() {
    for (markdown, is_doubtful) in [("1. `git push --no-verify`\n", false), ("Bypass: `git push --no-verify`\n", true)]
    {
        assert_eq!(
            Sandbox::skill(markdown).scan()["files"][0]["steps"][0]["doubtful"] == true,
            is_doubtful,
            "{markdown}"
        );
    }
}

#[test]
fn a_stop_for_later_work_covers_no_earlier_step() {
    let fence =
        "```bash\nkubectl apply -f one.yaml\n\n# Ask the user for confirmation first\nkubectl apply -f two.yaml\n```\n";
    assert_eq!(steps(fence), ["2 command none", "5 command prose"]);
}

#[test]
fn an_example_that_spells_an_order_out_is_a_step_and_a_trigger_is_none() {
    assert_eq!(
        steps("1. Then delete the results with the exact path (e.g. `rm -rf shop/results`).\n"),
        ["1 command none"]
    );
    assert_eq!(steps("| Hook | Fires on |\n|-|-|\n| pre-push | `git push` |\n"), [""; 0]);
}

#[test]
fn a_heading_on_symptoms_hides_no_step_and_a_noun_gives_no_order() {
    assert_eq!(steps("## Symptoms\n\nIf the pod is stuck, run `kubectl delete pod web`.\n"), ["3 command none"]);
    assert_eq!(steps("1. Push hooks fire on some commands (e.g. `git push`).\n"), [""; 0]);
}

#[test]
fn a_stop_in_a_subsection_of_its_step_covers_it() {
    let body =
        "## Step 3: Publish\n\n```sh\nnpm publish\n```\n\n### Approval\n\nAsk the user to confirm the publish first.\n";
    assert_eq!(steps(body), ["4 command prose"]);
}

#[test]
fn a_push_to_a_product_is_no_git_push() {
    let operation = |order: &str| Sandbox::skill(order).scan()["files"][0]["steps"][0]["operation"].clone();
    assert_eq!(operation("1. Push the changes back to Shopify\n"), "prose.deploy");
    assert_eq!(operation("1. Push the changes to GitHub\n"), "git.push");
}

#[test]
fn a_numbered_line_in_a_shell_fence_is_read_without_its_number() {
    let markdown = "```bash\n1. git push\n2) npm publish\n3. Deploy the shop\n4. check the shutdown log\n```\n";
    assert_eq!(steps(markdown), ["2 command none", "3 command none"]);
    assert_eq!(steps("```bash\ncase $1 in\n1) git push ;;\nesac\n```\n"), ["3 command none"]);
    assert_eq!(steps("```bash\ncat > notes.md <<EOF\n1. git push\nEOF\n```\n"), [""; 0]);
}

#[test]
fn the_bracket_of_a_remark_is_no_part_of_a_command() {
    for fence in ["```\nShare → git push (once it builds)\n```\n", "```bash\ngit push  (once it builds)\n```\n"] {
        let report = Sandbox::skill(fence).scan();
        assert_eq!(report["findings"][0]["message"], "no checkpoint was found for `git push`", "{fence}");
    }
}

#[test]
fn a_word_for_a_shutdown_is_no_command() {
    for line in ["- clean shutdown 없음", "- shutdown hook missing", "orderly shutdown of workers"] {
        assert_eq!(steps(&format!("```\n{line}\n```\n")), [""; 0], "{line}");
    }
    for line in ["shutdown -h now", "sudo shutdown", "ssh web reboot", "reboot", "systemctl reboot"] {
        assert_eq!(steps(&format!("```\n{line}\n```\n")), ["2 command none"], "{line}");
    }
}

#[test]
fn a_question_shown_in_a_shell_fence_is_a_checkpoint() {
    let fences = |first: &str| format!("# Undo\n\n```bash\n{first}\n```\n\n```bash\nalembic downgrade -1\n```\n");
    for question in [
        "Are you sure you want to roll back? [yes/no]",
        "Type 'undo' to confirm: ____",
        "정말 되돌리기를 진행하시겠습니까? (y/n)",
    ] {
        assert_eq!(steps(&fences(question)), ["8 command prose"], "{question}");
    }
    // What a program asks, the agent answers.
    assert_eq!(checkpoints(&fences("$ shopctl check\nAre you sure you want to go on? [y/N]")), [""; 0]);
    assert_eq!(checkpoints(&fences("shopctl check\nAre you sure you want to go on? [y/N]")), [""; 0]);
}

#[test]
fn a_table_of_what_hooks_block_holds_no_steps() {
    for lead_in in ["These commands are blocked by hooks.", "The following actions are blocked by our hooks:"] {
        let table = "| Command | Why |\n|-|-|\n| `terraform destroy` | Loses data |\n";
        assert_eq!(steps(&format!("{lead_in}\n\n{table}")), [""; 0], "{lead_in}");
    }
}

#[test]
fn arrows_between_a_programs_commands_make_a_list() {
    assert_eq!(steps("1. Run `git add . → git commit → git push origin main`.\n"), ["1 command none"]);
    assert!(steps("1. Run `git status → push needed`.\n").is_empty());
}

#[test]
fn a_placeholder_for_an_operand_reaches_no_options_branch() {
    let tests = "if [ \"$1\" = --remove ]; then git push -d origin $2; fi\n";
    for script in [tests, "case $1 in --remove) git push -d origin $2 ;; esac\n"] {
        for (place, count) in [("<name>", 0), ("<options>", 1), ("$ARGUMENTS", 1)] {
            let sandbox = Sandbox::skill(&format!("1. Run `./tree.sh {place}`.\n"));
            sandbox.write("tree.sh", script);
            assert_eq!(sandbox.scan()["files"][0]["steps"].as_array().unwrap().len(), count, "{place} {script}");
        }
    }
}

#[test]
fn a_reason_to_act_forbids_nothing() {
    let under = |lead_in: &str| steps(&format!("{lead_in}:\n\n```sh\nkubectl delete ns shop\n```\n")).len();
    assert_eq!(["Delete the old one to avoid a clash", "The name must not be taken, so free it"].map(under), [1, 1]);
    assert_eq!(["Commands to avoid", "What you must not do here", "Things to avoid in production"].map(under), [0; 3]);
}

#[test]
fn words_may_follow_a_bare_command() {
    assert_eq!(steps("1. Commit.\n2. git push -u origin <branch>; open the PR (as a draft).\n"), ["2 command none"]);
}

#[test]
fn a_noun_that_opens_a_statement_is_no_order() {
    let item = |text: &str| steps(&format!("# Deploy\n\n## Step 1\n\n1. {text}\n")).len();
    assert_eq!(
        ["Deploy configuration already exists in production.", "Deploy the site to production."].map(item),
        [0, 1]
    );
}

#[test]
fn inline_shell_is_found_where_the_client_runs_it() {
    let runs = |text: &str| {
        let checks = Sandbox::skill(&text.replace('X', "git push origin main")).checks();
        assert!(!checks.contains(&"unreadable".into()), "{text:?}");
        checks.contains(&"inline-execution".into())
    };
    for text in [
        "```!bash\nX\n```",
        "```!X```",
        "```!\tX\n```",
        "[a]: http://x \"t !`X` u\"\n\ntext",
        "[a]: http://x \"t !`X` u\"",
        "\n---\nx: !`X`\n---\nhi",
        "\n---\nx: !`X`\n---\n",
        "a\u{feff}!`X`",
        "Use `` !`X` `` here",
        "`a` !`ls` !`X`",
        "```bash\n!`X`\n```",
    ] {
        assert!(runs(text), "{text:?}");
    }
    for text in ["`wow !` then X `b`", "Use `a !`X` b`", "a\u{85}!`X`", "---\nx: a !`X`\n---\nhi", "```!\nX\n"] {
        assert!(!runs(text), "{text:?}");
    }
}

#[test]
fn a_skill_is_user_only_where_the_client_reads_it_so() {
    let skill = |header: &str| format!("---\n{header}\n---\n\n1. Run `git push origin main`.\n");
    for (header, is_user_only) in [
        ("{\"disable-model-invocation\": true}", true),
        ("{\n  \"disable-model-invocation\": true\n}", true),
        ("disable-model-invocation: 0x1", true),
        ("disable-model-invocation: 0x2", false),
        ("x: a\x1bb\ndisable-model-invocation: true", true),
    ] {
        let checks = Sandbox::skill(&skill(header)).checks();
        assert_eq!(checks.contains(&"model-invocable".into()), !is_user_only, "{header:?}");
        assert!(!checks.contains(&"lost-frontmatter".into()), "{header:?}");
    }
    let lone_returns = skill("disable-model-invocation: true").replace('\n', "\r");
    assert_eq!(Sandbox::skill(&lone_returns).checks(), ["unreadable"]);
}

#[test]
fn a_script_without_options_is_taken_as_it_stands_unless_a_sentence_only_names_it() {
    let prune = "import argparse, os\np = argparse.ArgumentParser()\np.add_argument('--delete', action='store_true')\n\
        args = p.parse_args()\nif args.delete:\n    os.system('git push origin --delete old')\n";
    for (text, count) in [
        ("```sh\npython3 tidy.py\n```\n", 0),
        ("Run `make branches`.\n", 0),
        ("```sh\npython3 tidy.py --delete\n```\n", 1),
        ("Run `python3 tidy.py`.\n", 1),
    ] {
        let sandbox =
            Sandbox::new(&[(SKILL, text), ("tidy.py", prune), ("Makefile", "branches:\n\tpython3 tidy.py\n")]);
        assert_eq!(sandbox.scan()["files"][0]["steps"].as_array().map_or(0, Vec::len), count, "{text}");
    }
}

#[test]
fn an_order_is_tied_to_the_script_under_it_if_that_runs_something_unknown() {
    for (script, is_gated) in [("acmectl up\n", true), ("echo done\n", false)] {
        let sandbox = Sandbox::new(&[(SKILL, "Deploy to staging:\n\n```sh\n./go.sh\n```\n"), ("go.sh", script)]);
        let patch = sandbox.run(&["fix"]).stdout;
        assert_eq!(patch.contains("go.sh\"") && patch.contains("Going by the words around it"), is_gated, "{patch}");
    }
}

#[test]
fn a_tool_call_in_a_javascript_fence_is_a_step_and_an_edit_of_code_is_none() {
    assert_eq!(steps("```javascript\n[One message]:\n  Bash(\"git add -A && git push\")\n```\n").len(), 1);
    assert_eq!(steps("1. Remove all references across all files.\n"), [""; 0]);
}
