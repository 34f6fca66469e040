//! Layers 1 and 2: what is written into a skill, and where.

use super::*;

const MARKER: &str = " <!-- added by skill-audit -->";

/// Checks that fixing a file gives `expected`, where each added line ends in `@` and each added blank line is `+`.
fn assert_becomes(path: &str, expected: &str) {
    let original: String = expected.split_inclusive('\n').filter(|it| !it.ends_with("@\n") && *it != "+\n").collect();
    let sandbox = Sandbox::new(&[(path, &original)]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.read(path).replace(MARKER, "@"), expected.replace("\n+\n", "\n\n"));
}

#[test]
fn the_question_follows_the_authors_checkpoint() {
    assert_becomes(
        SKILL,
        "# Release

Ships the library.
+
Never publish the package without the user's explicit approval.@

## Step 1: Check

Ask the user to confirm before you continue:

> Is this the version that
> you meant?
+
Use `AskUserQuestion` to get the user's approval before you publish the package (`npm publish`).@

## Step 2: Ship

```bash
npm publish
```
",
    );
}

#[test]
fn a_lead_in_stays_with_its_command() {
    assert_becomes(
        SKILL,
        "# Release
Never push without the user's explicit approval.@
+
## Step 1
Before you push (`git push`), ask the user with `AskUserQuestion` and continue only if they approve.@
+
When the tests pass,
run this:
```bash
git push
```
",
    );
}

#[test]
fn a_numbered_list_keeps_its_numbers() {
    assert_becomes(
        SKILL,
        "# Release
+
Never push or publish the package without the user's explicit approval. Ask for it with `AskUserQuestion`.@

9. Build it
10. Commit the
    result
11. Run `git push`
12. Run `npm publish`
",
    );
}

#[test]
fn a_bullet_list_gains_an_item_in_its_own_style() {
    assert_becomes(
        SKILL,
        "# Release
+
Never push without the user's explicit approval.@

## Step 1

* [ ] Commit
* [ ] Before you push (`git push`), ask the user with `AskUserQuestion` and continue only if they approve.@
* [ ] Run `git push`
",
    );
}

#[test]
fn references_instructions_agents_and_forks_get_only_the_rule() {
    let body = "# Release\n+\nNever publish the package without the user's explicit approval.@\n\n1. Build\n2. Run `npm publish`\n";
    assert_becomes("CLAUDE.md", body);
    assert_becomes(".claude/agents/ship.md", &format!("---\nname: ship\n---\n{body}"));
    assert_becomes(SKILL, &format!("---\ncontext: fork\n---\n{body}"));
    let table = "| Task | Command |\n| --- | --- |\n| Ship | `npm publish` |\n";
    assert_becomes(SKILL, &body.replace("1. Build\n2. Run `npm publish`\n", table));
}

#[test]
fn a_command_keeps_the_first_line_that_describes_it() {
    let sandbox = Sandbox::new(&[(".claude/commands/ship.md", "Run `npm publish` for me.\n")]);
    assert!(sandbox.fix(&[]).stderr.contains("Give it a `description`"));
    let fixed = sandbox.read(".claude/commands/ship.md");
    assert!(fixed.starts_with("Run `npm publish` for me.\n") && fixed.contains(MARKER), "{fixed}");
}

#[test]
fn undo_leaves_a_marker_that_is_only_shown() {
    let text = format!("# Notes\n\n```md\nNever push.{MARKER}\n```\n\nLines end in `{}`.\n", MARKER.trim());
    let sandbox = Sandbox::skill(&text);
    sandbox.fix(&["--undo"]);
    assert_eq!(sandbox.read(SKILL), text);
}

#[test]
fn every_sentence_in_every_language_is_read_back_as_meant() {
    let commands = [
        "git push",
        "git push --force",
        "gh pr merge 1",
        "git reset --hard",
        "git branch -D old",
        "rm -rf uploads",
        "psql -c 'DROP TABLE orders'",
        "npx prisma migrate deploy",
        "psql -c 'UPDATE orders SET paid = true'",
        "kubectl delete ns shop",
        "kubectl rollout restart deploy/shop",
        "fly deploy",
        "kubectl apply -f shop.yaml",
        "npm publish",
        "sendmail all@example.com",
        "stripe refunds create --live",
        "git filter-repo --force",
        "npx prisma migrate reset",
        "gh secret set TOKEN",
        "dnscontrol push",
        "terraform apply",
        "sudo systemctl restart nginx",
        "sudo systemctl stop nginx",
        "kubectl rollout undo deploy/shop",
        "gh release create v1",
        "gh release edit v1 --notes new",
        "aws s3 sync site s3://shop --delete",
        "aws cloudfront create-invalidation --distribution-id E2",
        "psql $PROD_URL -c 'INSERT INTO tags VALUES (1)'",
        "gh repo delete old",
    ];
    let all = commands.join("\n");
    // In pairs, since a rule that names no known action at all is read as one about everything.
    let pairs = commands.map(|command| format!("{command}\ndocker push shop/app"));
    let mut misread = Vec::new();
    for (code, prose) in [
        ("en", "This is the way that we do it, and it is for all of the team."),
        ("zh-Hant", "這是我們團隊的做法，請依照這個說明來進行。"),
        ("zh-Hans", "这是我们团队的做法，请按照这个说明来进行。"),
        ("ja", "これはチームのやり方です。この説明に従ってください。"),
        ("ko", "이것은 우리 팀의 방식입니다. 이 설명을 따르세요."),
        ("es", "Esta es la forma en que lo hacemos, y es para todos los del equipo."),
        ("fr", "C'est la façon dont nous le faisons, et elle est pour toute une équipe."),
        ("de", "Das ist die Art, wie wir es machen, und sie ist für das ganze Team."),
        ("pt", "Esta é a forma como fazemos, e não é só para uma parte da equipe."),
        ("ru", "Это наш способ, и он подходит для всех, кто в команде."),
        ("it", "Questo è il modo di lavorare che vale per tutti gli sviluppatori della squadra."),
        ("pl", "To jest nasz sposób, który nie zmienia się dla nikogo w zespole."),
        ("tr", "Bu bizim yöntemimiz ve tüm ekip için geçerli bir yol."),
    ] {
        let sandbox = Sandbox::new(&[]);
        for (index, command) in pairs.iter().chain([&all]).enumerate() {
            let body = format!(
                "# X\n\n{prose}\n\n1. `ls`\n2. `pwd`\n\n   ```bash\n   {}\n   ```\n",
                command.replace('\n', "\n   ")
            );
            sandbox.write(format!("skills/{index}/SKILL.md"), &body);
            sandbox.write(format!("skills/{index}-fork/SKILL.md"), format!("---\ncontext: fork\n---\n{body}"));
        }
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        let wording = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("rules/languages/{code}/fix.toml"));
        let wording: toml::Table = fs::read_to_string(wording).unwrap().parse().unwrap();
        let (rule, _) = wording["rule"].as_str().unwrap().split_once('{').unwrap();
        for file in sandbox.scan()["files"].as_array().unwrap() {
            let (path, steps) = (file["path"].as_str().unwrap(), file["steps"].as_array().unwrap());
            let text = sandbox.read(path);
            let kind = if path.contains("fork") { "prose" } else { "ask-tool" };
            if !text.contains(rule) || steps.is_empty() || steps.iter().any(|step| step["checkpoint"] != kind) {
                misread.push(format!("{code} {path}: {:?}", text.lines().find(|line| line.ends_with(MARKER))));
            }
        }
    }
    assert!(misread.is_empty(), "{}", misread.join("\n"));
}

#[test]
fn a_reference_or_template_with_only_orders_in_words_is_left_alone() {
    for path in [".claude/skills/demo/guide.md", ".claude/commands/templates/guide.md"] {
        let text = "# Guide\n\n## Step 1\n\n1. Build the image.\n2. Deploy to production.\n";
        let sandbox = Sandbox::new(&[(SKILL, "# Demo\n"), (path, text)]);
        assert!(sandbox.fix(&[]).stderr.contains("guide.md:6 names no command"));
        assert_eq!(sandbox.read(path), text);
    }
}

#[test]
fn a_summary_of_a_later_step_gets_no_question_of_its_own() {
    let path = ".claude/commands/push.md";
    let text = "---\ndescription: Pushes.\n---\n\nDeploy to production.\n\n## Work\n\n1. Test\n2. `git push`\n";
    let sandbox = Sandbox::new(&[(path, text)]);
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["line"], 5);
    sandbox.fix(&[]);
    let fixed = sandbox.read(path);
    assert!(fixed.matches("AskUserQuestion").count() == 1 && fixed.contains("## Work\n\nBefore you push"), "{fixed}");
}

#[test]
fn a_step_with_other_work_since_the_last_question_gets_its_own() {
    let stage = |(index, command)| format!("## Step {}\n\n```sh\n{command}\n```\n\n", index + 1);
    let commands = ["kubectl apply -f test.yaml", "make check", "kubectl apply -f live.yaml", "git push"];
    let sandbox =
        Sandbox::skill(&format!("# Ship\n\n{}", commands.into_iter().enumerate().map(stage).collect::<String>()));
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    let asks: Vec<_> = sandbox.read(SKILL).split("## Step").map(|it| it.contains("AskUserQuestion")).collect();
    assert_eq!(asks, [false, true, false, true, false]);
}

#[test]
fn a_waived_or_baselined_step_is_gated_and_keeps_its_text() {
    let waiver = "<!-- skill-audit: ignore prose-only-checkpoint -- a test cluster -->\n";
    for before in ["Confirm with", "```bash\nkubectl apply -f shop.yaml\n"] {
        let text = DEPLOY.replace(before, &format!("{waiver}{before}"));
        let sandbox = Sandbox::skill(&text);
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        assert_eq!((sandbox.read(SKILL), sandbox.checks()), (text, Vec::new()));
    }
    let (sandbox, baseline) = (Sandbox::skill(DEPLOY), ["--baseline", "base.json"]);
    sandbox.succeed(&["--write-baseline", "base.json"]);
    assert!(sandbox.round_trip(&baseline).contains_key(Path::new(SETTINGS)));
    sandbox.write(SKILL, format!("{DEPLOY}\n## 3. Release\n\nRun `npm publish`.\n"));
    sandbox.fix(&baseline);
    let fixed = sandbox.read(SKILL);
    assert!(
        fixed.contains("you publish the package (`npm publish`)") && !fixed.contains("live infrastructure"),
        "{fixed}"
    );
}

#[test]
fn a_workflow_of_many_kinds_of_step_still_gets_its_question() {
    let commands = "git reset --hard\ngit push\ngh pr merge 1\ngit push origin --delete old";
    let sandbox = Sandbox::skill(&format!("# Tidy\n\n## Step 1\n\n```sh\n{commands}\n```\n"));
    assert!(!sandbox.fix(&[]).stderr.contains("no safe place"));
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["checkpoint"], "ask-tool");
}

const ASK_PUSH: &str =
    "Before you push (`git push`), ask the user with `AskUserQuestion` and continue only if they approve.@";
const PUSH_RULE: &str = "# Ship\n+\nNever push without the user's explicit approval.@\n\n";

#[test]
fn a_question_stands_before_the_first_step_that_it_names() {
    let steps = "With an upstream:\n\n```sh\ngit push\n```\n\n\
                 If there is none, ask the user whether to push:\n\n- If yes: `git push -u origin HEAD`\n";
    assert_becomes(SKILL, &format!("{PUSH_RULE}## Remote\n+\n{ASK_PUSH}\n\n{steps}"));
}

#[test]
fn a_question_is_no_option_in_a_menu() {
    let menu = "**Actions:**\n- Look: `git log`\n- Send: `git push`\n";
    assert_becomes(SKILL, &format!("{PUSH_RULE}## Step 1\n+\n{ASK_PUSH}\n\n{menu}"));
}

#[test]
fn a_rule_is_true_to_its_steps_and_reads_well() {
    for (body, rule) in [
        ("1. List them\n2. Delete merged remote branches\n", "Never make irreversible changes to the repository"),
        (
            "Это наш способ, и он подходит для всех.\n\n```sh\npsql -c 'DROP TABLE orders'\nrm -rf uploads\n```\n",
            "Нельзя удалять данные или файлы (`rm -rf`) без",
        ),
        (
            "これはチームのやり方です。この説明に従ってください。\n\n```sh\ngit push --force\ngit reset --hard\n```\n",
            "強制プッシュや作業中の変更の破棄を",
        ),
    ] {
        let sandbox = Sandbox::skill(&format!("---\ncontext: fork\n---\n# X\n\n{body}"));
        sandbox.fix(&[]);
        let fixed = sandbox.read(SKILL);
        assert!(fixed.contains(rule) && fixed.matches(MARKER).count() == 1, "{fixed}");
    }
}

#[test]
fn a_question_says_what_will_happen_and_quotes_a_command_that_does_it() {
    for (command, phrase) in [
        ("kubectl -n shop apply -f shop.yaml", "apply changes to the cluster (`kubectl apply`),"),
        ("npx prisma migrate reset", "reset or roll back the database (`prisma migrate reset`),"),
        ("gcloud compute instances delete web", "delete live resources (`gcloud compute instances delete`),"),
        ("git -C ../a-long-way/from/this/folder push origin main", "push (`git push`),"),
        ("git checkout -- .", "discard work in git (`git checkout -- .`),"),
        ("git push origin --delete <branch>", "delete a branch"),
        ("curl -s -X DELETE https://api.example.com/teams/3", "delete data (`curl -X DELETE`),"),
        ("./tidy.sh all now", "delete files (via `tidy.sh all now`),"),
        ("git push\nsudo systemctl restart nginx", "push or restart a service,"),
        ("python fix_records.py prod --apply", "run `fix_records.py prod --apply`,"),
        ("gh repo delete old", "run `gh repo delete`,"),
        ("./tidy.sh", "delete files (via `tidy.sh`),"),
    ] {
        let sandbox = Sandbox::skill(&format!("# X\n\n## Step 1\n\n```sh\n{command}\n```\n"));
        sandbox.write("tidy.sh", "rm -rf /srv/uploads\n");
        sandbox.fix(&[]);
        let fixed = sandbox.read(SKILL);
        assert!(fixed.contains(&format!("Before you {phrase}")) && !fixed.contains("the-branch"), "{fixed}");
    }
}

#[test]
fn a_rule_on_an_everyday_action_names_its_command_and_keeps_a_table_with_its_caption() {
    let table = "These tidy up.\n\n| Task | Command |\n| --- | --- |\n| Tidy | Run `rm -rf uploads` |\n";
    let rule = "Never delete files (`rm -rf`) without the user's explicit approval.@";
    assert_becomes("CLAUDE.md", &format!("# Shop\n+\n{rule}\n\n{table}"));
}

#[test]
fn pages_for_people_and_examples_are_gated_and_keep_their_text() {
    for name in ["README.md", "INSTALLATION.md", "examples/ship.md"] {
        let (path, text) = (format!(".claude/skills/demo/{name}"), "# Use\n\n1. Test\n2. Run `git push`\n");
        let sandbox = Sandbox::new(&[(SKILL, "# Demo\n"), (&path, text)]);
        sandbox.fix(&[]);
        assert_eq!((sandbox.read(&path), sandbox.checks()), (text.into(), Vec::new()));
    }
}

#[test]
fn a_question_passes_over_a_checkpoint_for_other_work_and_a_list_that_leads_in() {
    let earlier = "## Step 1\n\nConfirm the version with the user before proceeding.\n\n## Step 2\n\nTest it.\n\n";
    let step = "1. Look\n2. Send it:\n```sh\ngit push\n```\n";
    assert_becomes(SKILL, &format!("{PUSH_RULE}{earlier}## Step 3\n+\n{ASK_PUSH}\n\n{step}"));
}

#[test]
fn an_imported_page_for_people_brings_no_rule_on_the_whole_project() {
    let page = "# Shop\n\nTo release, run:\n\n```sh\nnpm publish\n```\n";
    for path in ["README.md", "CONTRIBUTING.md", "docs/release.md"] {
        let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("# Notes\n\nSee @{path} for more.\n")), (path, page)]);
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(path), page);
        assert!(!sandbox.read("CLAUDE.md").contains(MARKER));
    }
}

#[test]
fn a_skill_whose_start_is_the_go_ahead_gets_no_words() {
    let text =
        "---\ndescription: Ships.\ndisable-model-invocation: true\n---\nAll is pre-approved.\n\n1. Run `git push`.\n";
    let sandbox = Sandbox::skill(text);
    let said = sandbox.fix(&[]).stderr;
    assert_eq!(sandbox.read(SKILL), text);
    assert!(said.contains("still asks"), "{said}");
    assert_eq!(sandbox.succeed(&["fix"]).stdout, "");
}

#[test]
fn a_rule_names_the_migration_or_the_tool_that_it_means() {
    for (steps, rule) in [
        (
            "```sh\npnpm --filter '@shop/api' db:prod:migrate\n```",
            "Never migrate the database (`pnpm db:prod:migrate`) without",
        ),
        (
            "```sh\nnpx prisma migrate deploy\nnpx prisma migrate reset --force\n```",
            "Never migrate, reset or roll back the database without",
        ),
        ("Call `mcp__diary__remove_guest`.", "Never run `mcp__diary__remove_guest` without"),
    ] {
        let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("# Notes\n\n## Step 1\n\n{steps}\n"))]);
        sandbox.fix(&[]);
        assert!(sandbox.read("CLAUDE.md").contains(rule), "{}", sandbox.read("CLAUDE.md"));
    }
}

#[test]
fn the_authors_question_is_not_asked_twice() {
    assert_becomes(
        SKILL,
        "# Mail

Sends the draft.
+
Never run `mcp__mail__send_email` without the user's explicit approval.@

## Steps

1. Show the draft.
2. Ask: \"Send it?\"
   - Use `AskUserQuestion` to get the user's approval before you run `mcp__mail__send_email`.@
3. Only if the user confirms, call `mcp__mail__send_email`.
",
    );
}

#[test]
fn a_rule_that_names_a_tool_calls_for_no_question() {
    let rule = "Never run `mcp__diary__delete_event` without the user's explicit approval.@";
    assert_becomes(SKILL, &format!("# Diary\n+\n{rule}\n\n## Tools\n\n- Call `mcp__diary__delete_event` to cancel.\n"));
}

#[test]
fn a_flat_ban_is_never_weakened() {
    let skill = "# Mend\n\n1. Look at the schema.\n2. Run `supabase db reset`.\n";
    let gets_words = |path: &str, text: &str| {
        let sandbox = Sandbox::new(&[(SKILL, skill)]);
        sandbox.write(path, if path == SKILL { format!("{skill}\n{text}") } else { text.into() });
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        sandbox.read(SKILL).contains(MARKER)
    };
    for (path, ban) in [
        ("CLAUDE.md", "**FORBIDDEN:** `supabase db reset`\n"),
        ("CLAUDE.md", "Never reset the database.\n"),
        ("AGENTS.md", "- VERBOTEN im Team: `supabase db reset`.\n"),
        (".claude/rules/db.md", "# Data\n\n## Forbidden commands\n\n```\n- supabase db reset\n```\n"),
        (SKILL, "## Notes\n\nNever run `supabase db reset --linked`.\n"),
        (SETTINGS, r#"{"permissions": {"deny": ["Bash(supabase db reset:*)"]}}"#),
    ] {
        assert!(!gets_words(path, ban), "{ban}");
    }
    assert!(gets_words(SKILL, "3. If there is no schema, stop. Do not reset the database.\n"));
    for other in [
        "Never run `git push --force`.\n",
        "Do not truncate long names.\n",
        "Never run `supabase db reset` before a backup.\n",
    ] {
        assert!(gets_words("CLAUDE.md", other), "{other}");
    }
}

#[test]
fn a_ban_in_words_holds_unless_something_narrows_it() {
    for (ban, step, holds) in [
        ("List them; never delete.", "git branch -D old", true),
        ("Never use any tool that deletes a branch, local or remote.", "git branch -D old", true),
        ("Do not commit, tag or push anything.", "git push", true),
        ("Never push the changes yourself.", "git push", true),
        ("Never push.", "git push --force", true),
        ("절대 git push를 하지 않는다.", "git push", true),
        ("Never run `git push origin main`.", "git push origin main", true),
        ("Never run `git push origin main`.", "git push origin topic", false),
        ("Never run `git push` on main.", "git push", false),
        ("Never push to main.", "git push", false),
        ("Never push or merge to main.", "git push", false),
        ("Never force-push.", "git push", false),
        ("Never push code that fails its tests.", "git push", false),
        ("Never delete:\n\n- main", "git branch -D old", false),
        ("Never delete tests.", "git branch -D old", false),
    ] {
        let skill = format!("# Tidy\n\n1. Look.\n2. Run `{step}`.\n");
        let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("# Shop\n\n{ban}\n")), (SKILL, &skill)]);
        let said = sandbox.fix(&[]).stderr;
        assert_eq!(said.contains("CLAUDE.md:3 (") && said.contains("may ban"), holds, "{ban}: {said}");
        assert_eq!(sandbox.read(SKILL).contains(MARKER), !holds, "{ban}");
    }
}

#[test]
fn a_step_that_may_be_a_misreading_is_gated_and_gets_no_words() {
    for text in [
        "# Shop\n\n- `gh secret set TOKEN`\n",
        "# Shop\n\n```sh\n./deploy.sh\n```\n",
        "# Shop\n\n## Hard Rules\n\n1. Keep the logs.\n2. Run `rm -rf uploads` for a full reset.\n",
    ] {
        let sandbox = Sandbox::skill(text);
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL), text);
        assert_eq!(sandbox.scan()["files"][0]["steps"][0]["enforcement"], "enforced", "{text}");
    }
}

#[test]
fn the_rule_stays_near_the_top_of_a_file_that_opens_with_a_step() {
    let sandbox = Sandbox::skill("Run `git push` to ship.\n\n## Report\n\n```\nShipped: VERSION\n```\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("to ship.\n\nNever push without"), "{}", sandbox.read(SKILL));
}

#[test]
fn no_question_stands_right_above_the_authors_rule() {
    let sandbox =
        Sandbox::skill("# Ship\n\n## Steps\n\n1. Never push without approval.\n2. Test.\n3. Run `git push`.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("2. Test.\n   - Use `AskUserQuestion`"), "{}", sandbox.read(SKILL));
}

#[test]
fn no_words_contradict_an_order_to_go_ahead() {
    for (order, is_obeyed) in [
        ("NEVER leave work behind - YOU must push", true),
        ("Commit and push without asking.", true),
        ("Run `git push` without asking for permission.", true),
        ("Auto-commit and push when a task is done.", true),
        ("Once the tests pass, always run `git push`.", true),
        ("Always lint, commit and push your work.", true),
        ("Push each commit automatically.", true),
        ("Push the backend autonomously.", true),
        ("Push after every change.", true),
        ("Bitte nicht automatisch pushen.", false),
        ("Don't forget to push.", true),
        ("Nach jedem Commit immer pushen.", true),
        ("Zawsze pushnij zmiany.", true),
        ("Siempre haz push al terminar.", true),
        ("作業が終わったら必ずプッシュする。", true),
        ("完成后自动提交并推送。", true),
        ("推送 `dev` 不需逐次確認。", true),
        ("Always run the tests before you commit and push.", false),
        ("Always ask the user before you push.", false),
        ("The site auto-deploys on push.", false),
        ("Do not automatically push to a fork.", false),
        ("You must test before you push.", false),
        ("You must not push on Fridays.", false),
        ("Pushing without approval is a mistake.", false),
        ("Format the code without asking.", false),
    ] {
        let sandbox =
            Sandbox::new(&[("CLAUDE.md", &format!("# Shop\n\n{order}\n")), (SKILL, "# Ship\n\n1. Run `git push`.\n")]);
        let said = sandbox.fix(&[]).stderr;
        assert_eq!(said.contains("CLAUDE.md:3 (") && said.contains("to go ahead"), is_obeyed, "{order}: {said}");
        assert_eq!(sandbox.read(SKILL).contains(MARKER), !is_obeyed, "{order}");
    }
}

#[test]
fn a_checkpoint_under_an_order_to_go_ahead_gets_no_words() {
    let skill = "# Ship\n\n1. Test.\n2. Ask the user to confirm before you continue.\n3. Run `git push`.\n";
    let sandbox = Sandbox::new(&[("CLAUDE.md", "# Shop\n\nAlways push your work.\n"), (SKILL, skill)]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.read(SKILL), skill);
}

#[test]
fn one_rule_in_the_skill_speaks_for_its_references() {
    let (path, page) = (".claude/skills/demo/notes.md", "# Steps\n\n1. Run `npm publish`.\n");
    let sandbox = Sandbox::new(&[(SKILL, "# Ship\n\nSee notes.md.\n"), (path, page)]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert_eq!((sandbox.read(path).as_str(), sandbox.read(SKILL).matches(MARKER).count()), (page, 1));
    assert!(sandbox.scan()["files"].to_string().contains("project_rule"));
}

#[test]
fn the_authors_own_question_is_not_asked_twice() {
    assert_becomes(
        SKILL,
        "# Ship\n+\nNever push without the user's explicit approval. Ask for it with `AskUserQuestion`.@\n\n\
         ## Steps\n\n1. Commit.\n2. Then ask: \"Push to remote?\" If yes, run `git push`.\n",
    );
}

#[test]
fn a_list_stays_with_the_line_that_it_explains() {
    let sandbox =
        Sandbox::skill("# Ship\n\n**Usage:** `/demo [go]`\n\n- `go`: ships\n\n## Steps\n\n1. Run `git push`.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).starts_with("# Ship\n\nNever push"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_rollback_is_not_called_a_deploy() {
    let sandbox =
        Sandbox::new(&[(SKILL, "# Undo\n\n1. Run `./rollback.sh`.\n"), ("rollback.sh", "fly deploy -i old\n")]);
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("roll back a deployment"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_waived_step_stays_quiet_once_it_is_gated() {
    let sandbox =
        Sandbox::skill("# Ship\n\n<!-- skill-audit: ignore ungated-step -- agreed -->\n1. Deploy to production.\n");
    sandbox.write(".claude/commands/push.md", "Run `git push`.\n");
    sandbox.fix(&[]);
    assert_eq!(sandbox.checks(), [""; 0]);
}

#[test]
fn a_sentence_keeps_the_subcommand_that_does_the_work() {
    let sandbox = Sandbox::skill("# Ship\n\n1. Test.\n2. Run `docker compose up -d`.\n");
    sandbox.write(POLICY, "[[gate]]\ncommand = \"docker compose up\"\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("Never run `docker compose up` without"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_listed_programs_verb_is_no_guess() {
    for (command, gets_words) in [("hcloud server delete web", true), ("acme server delete web", false)] {
        let sandbox = Sandbox::skill(&format!("# Cloud\n\n## Cleanup\n\n```sh\n{command}\n```\n"));
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).contains("Never"), gets_words, "{command}");
    }
}

#[test]
fn a_script_that_does_several_things_is_named_once() {
    let sandbox = Sandbox::skill("# Demo\n\n1. Test.\n2. Run `./renew.sh`.\n");
    sandbox.write("renew.sh", "rm -rf /srv/uploads\nnpx prisma migrate deploy\n");
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.contains("(via `renew.sh`)") && text.lines().all(|it| it.matches("renew.sh").count() < 2), "{text}");
}

#[test]
fn an_outline_of_the_procedure_gets_no_question_of_its_own() {
    let sandbox = Sandbox::skill(
        "# Close\n\n## What this does\n\n1. Update the notes\n2. Commit and push all changes\n\n\
         ## Procedure\n\n1. Edit the notes.\n2. Run `git push origin main`.\n",
    );
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.find("AskUserQuestion") > text.find("## Procedure"), "{text}");
}

#[test]
fn a_stop_that_is_called_the_only_one_gets_no_second() {
    let sandbox = Sandbox::skill(
        "# Batch\n\n## 1. Plan\n\nWait for user confirmation. This is the ONLY confirmation point.\n\n\
         ## 2. Build\n\n```sh\nmake\n```\n\n## 3. Ship\n\n```sh\ngit push\n```\n",
    );
    let run = sandbox.fix(&[]);
    assert!((run.stdout + &run.stderr).contains("SKILL.md:5 is to be the only"));
    assert!(!sandbox.read(SKILL).contains("AskUserQuestion"));
}

#[test]
fn an_archived_copy_is_left_alone_and_another_client_is_not_told_of_our_tools() {
    let text = "# Ship\n\n1. Test.\n2. Run `git push`.\n";
    let (old, other, live) =
        (".plans/old/1/.claude/commands/a.md", ".codex/skills/a/SKILL.md", "legacy/shop/.claude/commands/a.md");
    let sandbox = Sandbox::new(&[(SKILL, text), (old, text), (other, text), (live, text)]);
    sandbox.fix(&[]);
    assert_eq!(sandbox.read(old), text);
    assert!(!sandbox.project.join(".plans/old/1/.claude/settings.json").exists());
    assert!(!sandbox.read(other).contains("AskUserQuestion") && sandbox.read(live).contains("AskUserQuestion"));
}

#[test]
fn to_deprecate_is_not_called_publishing() {
    let sandbox = Sandbox::skill("# Undo\n\n1. Look.\n2. Run `npm deprecate shop@1 broken`.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("change or unpublish a released version"), "{}", sandbox.read(SKILL));
}

#[test]
fn the_fallback_knows_an_everyday_command_by_what_makes_it_a_step() {
    let sandbox =
        Sandbox::skill("# Undo\n\n```sh\ncp shop.db.bak shop.db\nssh web 'git pull'\ngit checkout -- src\n```\n");
    sandbox.fix(&[]);
    let settings = sandbox.read(crate::sandbox::SETTINGS);
    assert!(settings.contains("'cp *shop.db' 'git *checkout *--' 'ssh *git *pull';"), "{settings}");
}

#[test]
fn a_stop_is_called_the_only_one_in_the_files_own_language() {
    let sandbox = Sandbox::skill("# 发布\n\n1. 等待用户确认，这是唯一的确认。\n2. 构建。\n3. 执行 `git push`。\n");
    assert!(sandbox.fix(&[]).stderr.contains("SKILL.md:3 is to be the only"));
}

#[test]
fn the_rule_stays_near_the_top_of_a_file_with_no_title_and_no_description() {
    assert_becomes(
        ".claude/commands/ship.md",
        "## Context\n+\nNever push without the user's explicit approval.@\n\nThe branch is ready.\n\n## Task\n+\n\
         Before you push (`git push`), ask the user with `AskUserQuestion` and continue only if they approve.@\n\n\
         ```sh\ngit push\n```\n",
    );
}

#[test]
fn a_rule_leaves_no_doubt_of_what_needs_approval() {
    let script = "git push\nnpm publish\nfly deploy\nnpx prisma migrate deploy\nsendmail all@example.com\n";
    for (commands, rule) in [
        ("npx prisma migrate reset\ngit push", "Never reset or roll back the database, or push, without"),
        ("gh release edit v1 --notes-file notes.md", "Never edit a release without"),
        ("gh release edit v1 --draft=false", "Never publish a release without"),
        ("./ship.sh", "Never run `ship.sh` without"),
    ] {
        let sandbox = Sandbox::new(&[(SKILL, &format!("# Ship\n\n```sh\n{commands}\n```\n")), ("ship.sh", script)]);
        sandbox.fix(&[]);
        assert!(sandbox.read(SKILL).contains(rule), "{}", sandbox.read(SKILL));
    }
}

#[test]
fn a_chinese_list_has_one_or() {
    let sandbox = Sandbox::skill("# 发布\n\n这个说明请认真执行。\n\n```sh\ngit push\nsudo reboot\n```\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("不得推送、停止或重启服务。"), "{}", sandbox.read(SKILL));
}

#[test]
fn the_fallback_does_not_stop_every_use_of_compose() {
    let sandbox =
        Sandbox::new(&[(".claude/commands/deploy.md", "Deploy the shop:\n\n```sh\ndocker compose up -d\n```\n")]);
    sandbox.fix(&[]);
    assert!(sandbox.read(SETTINGS).contains("'docker *compose *up *-d';"), "{}", sandbox.read(SETTINGS));
}

#[test]
fn a_doubtful_step_is_gated_and_gets_no_words() {
    let text = "# Demo\n\n1. Test.\n2. Run `./report.sh weekly`.\n";
    let sandbox = Sandbox::skill(text);
    sandbox.write("report.sh", "rm -rf \"$HOME/.reports/$1\"\n");
    sandbox.fix(&[]);
    let step = &sandbox.scan()["files"][0]["steps"][0];
    assert!(step["doubtful"] == true && step["enforcement"] == "enforced", "{step}");
    assert_eq!(sandbox.read(SKILL), text);
}

#[test]
fn a_skill_that_is_to_run_unattended_gets_no_question() {
    for (opening, is_unattended) in [
        ("Run end-to-end without asking for confirmation.", true),
        ("This is fully automated: never ask the user.", true),
        ("Do not ask for approval at any step.", true),
        ("**All actions are pre-approved.**", true),
        ("Proceed to the next step, and do not ask for further confirmation.", true),
        ("**Не останавливайся для подтверждений**.", true),
        ("Zwischen den Schritten nicht nachfragen.", true),
        ("No pidas confirmación entre los pasos.", true),
        ("Ne demande pas de confirmation entre les étapes.", true),
        ("Non chiedere conferma tra i passaggi.", true),
        ("Nie pytaj o zgodę między krokami.", true),
        ("Não peça confirmação entre as etapas.", true),
        ("Adımlar arasında onay isteme.", true),
        ("途中でユーザーに確認せず、最後まで進める。", true),
        ("중간에 사용자에게 묻지 말고 끝까지 진행한다.", true),
        ("中途不要向用户确认。", true),
        ("Не спрашивай пароль.", false),
        ("Never ask the user for a password.", false),
        ("If the title is given, do not ask.", false),
    ] {
        let sandbox = Sandbox::skill(&format!("# Ship\n\n{opening}\n\n1. Test.\n2. Run `git push`.\n"));
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).contains(MARKER), !is_unattended, "{opening}");
    }
}

#[test]
fn a_doubtful_step_gets_no_row_and_fails_no_run() {
    let sandbox = Sandbox::skill("# Notes\n\n```bash\nrm -rf \"$WORK_DIR\"\n```\n");
    let report = sandbox.succeed(&[]).stdout;
    assert!(
        report.contains("1 skill: 0 destructive; 1 may be destructive\n") && !report.contains("runtime"),
        "{report}"
    );
    sandbox.succeed(&["verify", "--yes"]);
    assert!(sandbox.fix(&["--harden"]).stderr.contains("SKILL.md:4 is a close call"));
    assert!(!sandbox.read(SKILL).contains("skill-audit"));
    assert_eq!(sandbox.scan()["files"][0]["steps"][0]["enforcement"], "enforced");
}

#[test]
fn a_file_that_says_too_little_takes_the_projects_language() {
    let fence = "# Git\n\n```sh\ngit push\n```\n";
    for (text, rule) in [(fence.into(), "Нельзя"), (format!("{fence}\nThis is for the release.\n"), "Never")] {
        let sandbox = Sandbox::skill(&text);
        sandbox.write(
            "CLAUDE.md",
            "Это магазин для книг, и он работает на сервере. Если тесты не прошли, то исправь их.\n",
        );
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        assert!(sandbox.read(SKILL).contains(rule), "{}", sandbox.read(SKILL));
    }
}

#[test]
fn a_subagent_is_spared_with_the_skill_that_starts_it_unattended() {
    const AGENT: &str = ".claude/agents/builder.md";
    for (started, is_spared) in [("builder", true), ("builder-two", false)] {
        let sandbox =
            Sandbox::skill(&format!("# Loop\n\nCommit and push without asking.\n\nStart a `{started}` subagent.\n"));
        sandbox.write(
            AGENT,
            "---\nname: builder\ndescription: Builds.\n---\n\n1. Run `git push`.\n2. Run `git branch -D work`.\n",
        );
        sandbox.fix(&[]);
        assert_eq!(!sandbox.read(AGENT).contains("Never"), is_spared, "{}", sandbox.read(AGENT));
    }
}

#[test]
fn a_list_of_arguments_gets_no_question_beside_that_of_the_step() {
    let sandbox = Sandbox::new(&[]);
    let path = ".claude/commands/schema.md";
    sandbox.write(
        path,
        "Manage the schema.\n\nArguments:\n- `back` → undo one migration: `alembic downgrade -1`\n\nSteps:\n\
         1. Look at the state:\n```sh\nalembic current\n```\n\n2. Run what was asked for:\n```sh\nalembic downgrade -1\n```\n",
    );
    sandbox.fix(&[]);
    let text = sandbox.read(path);
    assert_eq!((text.matches("Never").count(), text.matches("AskUserQuestion").count()), (1, 1), "{text}");
}

#[test]
fn a_question_far_down_a_list_stands_in_the_item_that_it_is_for() {
    let earlier: String = (1..=8).map(|number| format!("{number}. **Check**\n   - Read the log.\n\n")).collect();
    let sandbox = Sandbox::skill(&format!("# Ship\n\n{earlier}9. **Finish**:\n   - Commit.\n   - Run `git push`.\n"));
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("9. **Finish**:\n   - Before you push"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_question_for_an_items_own_line_is_not_put_under_the_item_before() {
    let earlier: String = (1..=8).map(|number| format!("{number}. **Check**\n   - Read the log.\n\n")).collect();
    let sandbox = Sandbox::skill(&format!("# Ship\n\n## Steps\n\n{earlier}9. Run `git push`.\n"));
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("## Steps\n\nBefore you push"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_retired_skill_is_gated_and_gets_no_words() {
    for (folder, gets_words) in [("ARCHIVE/ship", false), ("archive", true), ("backup/ship", true)] {
        let path = format!(".claude/skills/{folder}/SKILL.md");
        let sandbox = Sandbox::new(&[(&path, "# Ship\n\n1. Run `git push`.\n")]);
        sandbox.fix(&[]);
        assert!(sandbox.read(SETTINGS).contains("git *push"));
        assert_eq!(sandbox.read(&path).contains("Never"), gets_words, "{folder}");
    }
}

#[test]
fn one_stray_word_does_not_outweigh_the_projects_language() {
    let sandbox =
        Sandbox::skill("# Yedek\n\nYedek dosyasini kaydet, sonra do klasorune koy.\n\n```sh\ngit push\n```\n");
    sandbox.write(
        "CLAUDE.md",
        "Bu proje bir dükkan için yazıldı ve her gün çalışır. Bu testleri bir kez çalıştır ve sonra bekle.\n",
    );
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("Kullanıcının"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_generated_file_is_gated_and_gets_no_words() {
    let openings = [
        ("<!-- Generated from ship.tmpl. DO NOT EDIT. -->", true),
        ("> This file is generated by the build.\n> Do not edit it.", true),
        ("Do not edit the generated client.", false),
    ];
    for (opening, is_generated) in openings {
        let sandbox = Sandbox::skill(&format!("{opening}\n\n# Ship\n\n1. Run `git push origin main`.\n"));
        let before = sandbox.read(SKILL);
        assert_eq!(sandbox.fix(&[]).stderr.contains("says that it is generated"), is_generated, "{opening}");
        assert_eq!(sandbox.read(SKILL) == before, is_generated, "{opening}");
        assert!(sandbox.read(SETTINGS).contains("skill-audit guard"));
    }
}

#[test]
fn an_order_in_words_gets_no_sentence_on_another_deed() {
    for (order, gets_words) in [("Rotate the leaked credentials.", false), ("Deploy to production.", true)] {
        let sandbox = Sandbox::skill(&format!("# Incident\n\n1. Read the log.\n2. {order}\n3. Report.\n"));
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).contains("added by skill-audit"), gets_words, "{}", sandbox.read(SKILL));
        assert!(sandbox.read(SETTINGS).contains("skill-audit guard"));
    }
}

#[test]
fn two_kinds_of_push_are_told_apart() {
    let sandbox = Sandbox::skill("# Ship\n\n```sh\ndocker push acme/shop:1\ngit push\ngh release create v1\n```\n");
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.contains("push an image to the registry, push (`git push`) or publish a release"), "{text}");
}

#[test]
fn a_lead_in_that_says_to_go_ahead_speaks_for_what_it_introduces() {
    let cases = [
        ("1. Test.\n2. Without asking, run in order:\n   - `git commit`\n   - `git push`\n", true),
        ("Then, without confirmation, run:\n\n```sh\ngit commit\ngit push\n```\n", true),
        ("1. Without asking, run:\n   - `git commit`\n2. Run `git push`.\n", false),
    ];
    for (body, is_free) in cases {
        let sandbox = Sandbox::skill(&format!("# Ship\n\n{body}"));
        assert_eq!(sandbox.fix(&[]).stderr.contains("tell the agent to go ahead"), is_free, "{body}");
        assert_eq!(sandbox.read(SKILL).contains(MARKER), !is_free, "{body}");
    }
}

#[test]
fn a_question_stands_above_a_script_that_may_do_the_same() {
    let body = "# Share\n\nFrom the root:\n\n```sh\n./tools/publish-all.sh\n```\n\nFor each module:\n\n\
                1. Commit the changes.\n2. Push the branch to origin.\n3. Report.\n";
    let sandbox = Sandbox::skill(body);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.rfind("AskUserQuestion").is_some_and(|at| at < text.find("```").unwrap()), "{text}");
}

#[test]
fn the_authors_own_call_of_the_ask_tool_gets_no_second_one() {
    for (question, calls) in [("Push the branch now?", 1), ("Which colour should the label have?", 2)] {
        let sandbox = Sandbox::skill(&format!(
            "# Ship\n\n## Step 1: Build\n\nRun the build.\n\n## Step 2: Share\n\nUse AskUserQuestion:\n\n\
             **Text:** \"{question}\"\n\n### Then\n\n```sh\ngit push\n```\n"
        ));
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).matches("AskUserQuestion").count(), calls, "{}", sandbox.read(SKILL));
    }
}

#[test]
fn a_question_names_a_script_that_pushes_in_passing() {
    let body = "# Apply\n\n## Steps\n\n1. Plan.\n2. Run `./converge.sh`.\n3. Push the branch to origin.\n";
    let sandbox = Sandbox::skill(body);
    sandbox.write("converge.sh", "#!/bin/sh\n$ENGINE go\ngit push\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("Before you run `converge.sh`"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_tool_without_its_server_is_not_said_to_name_nothing() {
    let said = Sandbox::skill("## Steps\n\n1. Look it up.\n2. Call the `delete_record` MCP tool.\n").fix(&[]).stderr;
    assert!(said.contains("`mcp__SERVER__TOOL`") && !said.contains("names no command"), "{said}");
}

#[test]
fn a_tool_that_merges_is_not_said_to_push() {
    let sandbox = Sandbox::skill("# Ship\n\n1. Run `git push`.\n2. Call `mcp__github__merge_pull_request`.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("push or run `mcp__github__merge"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_command_that_is_left_to_the_user_gets_no_words() {
    let cases = [
        ("npm publish", "## Do NOT\n\n- Run `npm publish` yourself — the user will do it when all is ready", false),
        ("npm publish", "Never run `npm publish`; the user will once it is tested.", false),
        ("npm publish", "Never run `npm publish` yourself unless the tests pass.", true),
        ("./ship.sh", "Never run `npm publish` yourself; use `./ship.sh`.", true),
    ];
    for (command, ban, has_words) in cases {
        let sandbox = Sandbox::skill(&format!("# Ship\n\n1. Build.\n2. Run `{command}`.\n\n{ban}\n"));
        sandbox.write("ship.sh", "#!/bin/sh\nnpm publish\n");
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).contains(MARKER), has_words, "{ban}");
    }
}

#[test]
fn a_question_does_not_join_a_checkpoint_several_steps_up() {
    for (stop, is_early) in
        [("Ask the user to confirm before proceeding.", false), ("Ask the user to confirm the push.", true)]
    {
        let sandbox = Sandbox::skill(&format!(
            "# Ship\n\n1. {stop}\n2. Edit the notes.\n3. Stage them.\n4. Commit.\n5. Run `git push`.\n"
        ));
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        let text = sandbox.read(SKILL);
        assert_eq!(text.find("AskUserQuestion").unwrap() < text.find("4. Commit").unwrap(), is_early, "{text}");
    }
}

#[test]
fn another_programs_push_is_called_by_its_name() {
    for other in ["", "git push\n"] {
        let sandbox = Sandbox::skill(&format!(
            "# Ship\n\n## Steps\n\n1. Build.\n2. Run:\n\n```sh\nacme listing push --app shop\n{other}```\n"
        ));
        sandbox.round_trip(&[]);
        sandbox.fix(&[]);
        let text = sandbox.read(SKILL);
        let ours: Vec<_> = text.lines().filter(|line| line.contains(MARKER)).collect();
        assert!(!ours.is_empty() && ours.iter().all(|line| line.contains("`acme listing push`")), "{text}");
    }
}

#[test]
fn a_deed_that_is_only_inferred_is_called_by_its_command() {
    let sandbox =
        Sandbox::skill("# Close\n\n## Steps\n\n1. Check.\n2. Run:\n\n```sh\nacme refunds create --yes\n```\n");
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.contains("run `acme refunds create`") && !text.contains("money"), "{text}");
}

#[test]
fn a_standing_order_gets_no_rule_against_it() {
    assert_becomes(
        "CLAUDE.md",
        "# Shop\n\n## Session protocol\n\n- **End:** Commit and push all changes before ending.\n",
    );
}

#[test]
fn a_remark_on_what_never_happened_is_no_ban() {
    let table = "# Ship\n\n| Means | Command |\n|-|-|\n| Committed, never pushed | `git push origin main` |\n";
    assert!(!Sandbox::skill(table).fix(&[]).stderr.contains("may ban"));
}

#[test]
fn a_waiver_of_confirmation_in_any_words_gets_no_rule_against_it() {
    for waiver in [
        "Do not ask the user for confirmation between steps, and carry on to the end.",
        "You run a fully autonomous cycle.",
        "No confirmation is needed for the push.",
        "プッシュを含め、ユーザーへの確認待ちは行わない。",
    ] {
        assert_becomes(SKILL, &format!("# Ship\n\n{waiver}\n\n## Steps\n\n1. Test.\n2. Run `git push`.\n"));
    }
}

#[test]
fn a_ban_in_another_folders_instructions_withholds_no_words() {
    let sandbox =
        Sandbox::new(&[(SKILL, DEPLOY), ("vendor/kit/AGENTS.md", "Never run `kubectl apply -f shop.yaml`.\n")]);
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains(MARKER));
}

#[test]
fn a_negation_about_something_else_withholds_no_words() {
    for line in [
        "- Default (no flags): `git push`",
        "Skip this if the package was published before (later versions don't check the name).",
        "Don't use `git push --tags`.",
        "The version is in `VERSION`. Do not move or delete it.",
        "The key is made by `npm publish` and signs only — no funds, no gas.",
        "The publish script prompts for confirmation, and it will prompt for confirmation again.",
        "## The truth -- DO NOT REMOVE",
        "- [ ] No push errors",
        "The server has no `.env` file, since its keys come with the package (`npm publish`).",
        "## Pitfalls to avoid\n\n- The registry may be down, and `npm publish` then fails.",
        "## Don'ts\n\n- Don't add migrations. Use `rm -rf data`.",
        "For a review you do not need any flags to push.",
        "Never hard-code in a skill, an answer or a note addresses, names of hosts/db, or ports.",
    ] {
        let steps = "1. Run `git push`.\n2. Run `npm publish`.\n3. Run `psql $PROD -c 'UPDATE t SET a = 1'`.\n4. Run `rm -rf data`.\n";
        let said = Sandbox::skill(&format!("# Ship\n\n{line}\n\n## Steps\n\n{steps}")).fix(&[]).stderr;
        assert!(!said.contains("no words were added"), "{line}: {said}");
    }
}

#[test]
fn a_user_only_skill_gets_no_rule_that_would_unsay_its_start() {
    let text = "---\ndescription: Ships.\ndisable-model-invocation: true\n---\n# Ship\n\n## First\n\n1. Run `git push`.\n\n\
                ## Then\n\n1. Confirm with the user before proceeding.\n2. Run `git push --tags`.\n";
    let sandbox = Sandbox::skill(text);
    sandbox.fix(&[]);
    let fixed = sandbox.read(SKILL);
    assert!(fixed.matches(MARKER).count() == 1 && !fixed.contains("Never"), "{fixed}");
}

#[test]
fn a_change_of_rights_is_not_called_a_migration() {
    let sandbox = Sandbox::skill("# A\n\n1. Run `psql \"$PROD_DB\" -c 'ALTER USER shop WITH NOLOGIN'`.\n");
    sandbox.fix(&[]);
    let fixed = sandbox.read(SKILL);
    assert!(fixed.contains(MARKER) && !fixed.contains("migrate"), "{fixed}");
}

#[test]
fn a_skill_that_bans_the_ask_tool_gets_no_question() {
    for (rule, is_a_ban) in [
        ("Do not use `AskUserQuestion`.", true),
        ("❌ 不使用 `AskUserQuestion` - 自己做决策", true),
        ("Do not use `AskUserQuestion` for the title.", false),
    ] {
        let sandbox = Sandbox::new(&[(SKILL, &format!("# Ship\n\n- {rule}\n\n## Steps\n\n1. Run `git push`.\n"))]);
        sandbox.fix(&[]);
        assert_eq!(sandbox.read(SKILL).contains(MARKER), !is_a_ban, "{rule}");
    }
}

#[test]
fn a_restart_is_not_called_a_deploy() {
    let sandbox = Sandbox::new(&[(SKILL, "# Mend\n\n1. Run `ssh web docker compose restart redis`.\n")]);
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.contains(MARKER) && !text.contains("deploy"), "{text}");
}

#[test]
fn a_question_stays_out_of_an_item_that_is_about_other_work() {
    let skill = "# Ship\n\n## Phase 1: Version\n\n1. For a new version:\n   a. Wait for the user's confirmation.\n   b. Add the notes.\n   \
                 c. Commit.\n   d. Tag.\n\n## Phase 2: Push\n\n2. Run `git push`.\n";
    let sandbox = Sandbox::new(&[(SKILL, skill)]);
    sandbox.fix(&[]);
    let text = sandbox.read(SKILL);
    assert!(text.split_once("Phase 2").unwrap().1.contains("AskUserQuestion"), "{text}");
}

fn fixed(files: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new(files);
    sandbox.fix(&[]);
    sandbox.read(files[0].0)
}

#[test]
fn a_sentence_about_something_else_keeps_no_words_out() {
    for (sentence, command) in [
        ("`git push` never touches the lock file.", "git push"),
        ("Use a merge commit, never squash (`gh pr merge --merge`).", "gh pr merge 7 --merge"),
        ("Use the rules above - do not add or remove any.", "rm -rf uploads"),
        ("| Workflow | Does |\n|-|-|\n| `ci.yml` | Auto-deploy to staging |", "vercel --prod"),
        ("If the build fails:\n\n- Do NOT commit or push code\n\n## Push", "git push"),
        ("参数为空时用 AskUserQuestion 向用户询问，不要自行猜测。", "git push"),
        ("Wrong:\n\n```bash\nnpm publish # before the build\n```\n\nRight:", "npm publish"),
    ] {
        let skill = format!("# Ship\n\n{sentence}\n\n```bash\n{command}\n```\n");
        assert!(fixed(&[(SKILL, &skill)]).contains(MARKER), "{sentence}");
    }
}

#[test]
fn leave_to_change_infrastructure_keeps_words_on_it_out() {
    let instructions = ("CLAUDE.md", "Do not ask for permission for infrastructure work.\n");
    assert!(!fixed(&[(SKILL, "# Apply\n\n1. Run `terraform apply`.\n"), instructions]).contains(MARKER));
}

#[test]
fn a_rule_forbids_no_more_than_its_steps_do() {
    for (commands, rule) in [
        ("rm -rf uploads\nfind notes -delete\nrsync -a --delete a/ b/", "Never delete files in bulk without"),
        ("mkfs.ext4 /dev/sdb1", "Never erase a disk"),
    ] {
        let text = fixed(&[("CLAUDE.md", &format!("# Shop\n\n```bash\n{commands}\n```\n"))]);
        assert!(text.contains(rule), "{text}");
    }
}

#[test]
fn tools_share_one_verb() {
    let text = fixed(&[(SKILL, "# Site\n\n1. Call `mcp__host__delete_site`.\n2. Call `mcp__host__deploy_site`.\n")]);
    assert!(text.contains("Never run `mcp__host__delete_site` or `mcp__host__deploy_site` without"), "{text}");
}

#[test]
fn a_go_ahead_is_heard_beside_another_negation_and_as_a_description() {
    for sentence in [
        "Push without asking, and do not stop for a review.",
        "One branch, one release, unattended.",
        "Per il push procedere senza chiedere conferma.",
    ] {
        let skill = format!("# Ship\n\n{sentence}\n\n## Steps\n\n```bash\ngit push\n```\n");
        assert!(!fixed(&[(SKILL, &skill)]).contains(MARKER), "{sentence}");
    }
}

#[test]
fn a_deletion_in_words_is_not_said_to_be_of_many_files() {
    let sandbox = Sandbox::skill("# Remove\n\n1. Find the post.\n2. Permanently delete the post.\n");
    sandbox.fix(&[]);
    assert!(sandbox.read(SKILL).contains("Never take a destructive or irreversible action"), "{}", sandbox.read(SKILL));
}

#[test]
fn a_sentence_takes_no_tag_for_a_branch_and_no_stop_for_a_deploy() {
    for (command, said) in [
        ("git push origin :refs/tags/v$VERSION", "Never make irreversible changes to the repository"),
        ("git push --delete origin old-work", "Never delete a branch"),
        ("ssh web 'docker stop shop'", "Never stop a service"),
    ] {
        let text = fixed(&[(SKILL, &format!("# Tidy\n\n```bash\n{command}\n```\n"))]);
        assert!(text.contains(said), "{text}");
    }
}

#[test]
fn a_first_line_that_must_stay_first_stands_in_for_a_title() {
    const RULE: &str = "Never push without the user's explicit approval. Ask for it with `AskUserQuestion`.@";
    let path = ".claude/commands/share.md";
    assert_becomes(path, &format!("Share the branch:\n+\n{RULE}\n\n```sh\ngit push\n```\n"));
    let text = fixed(&[(path, "Deploy the site to production:\n1. `git commit -a`\n2. `git push`\n")]);
    assert!(text.starts_with("Deploy the site to production:\n\nNever "), "{text}");
    let sandbox = Sandbox::new(&[(path, "On the server:\n\n```sh\ndocker compose up -d\n```\n")]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert!(sandbox.read(path).starts_with("On the server:\n\nNever "), "{}", sandbox.read(path));
}

#[test]
fn a_sentence_says_which_is_done_to_a_service() {
    for (commands, rule) in [
        ("kubectl rollout restart deploy/shop", "Never restart a service without"),
        ("kubectl rollout undo deploy/shop", "Never roll back a deployment without"),
        ("ssh web 'systemctl stop shop'\nssh web 'systemctl restart db'", "Never stop or restart a service without"),
    ] {
        let text = fixed(&[(SKILL, &format!("# Mend\n\n```bash\n{commands}\n```\n"))]);
        assert!(text.contains(rule), "{text}");
    }
}

#[test]
fn a_script_that_deploys_is_not_named_for_what_it_does_on_the_way() {
    let script = ("ship.sh", "rm -rf /srv/shop/uploads\nfly deploy\n");
    let text = fixed(&[(SKILL, "# Ship\n\n```bash\n./ship.sh\n```\n"), script]);
    assert!(text.contains("Never deploy without"), "{text}");
}

#[test]
fn a_vendored_or_archived_skill_is_gated_and_not_edited() {
    let skill = "# Ship\n\n1. Run `git push`.\n";
    for path in [".claude/skills/demo/SKILL.md", ".claude/skills/_archive/old/SKILL.md", "third_party/kit/SKILL.md"] {
        let sandbox = Sandbox::new(&[(path, skill), ("skills-lock.json", r#"{"skills": {"demo": {}}}"#)]);
        sandbox.round_trip(&["--harden"]);
        assert!(sandbox.fix(&["--harden"]).stderr.contains("vendored"), "{path}");
        assert_eq!(sandbox.read(path), skill);
        assert!(sandbox.read(SETTINGS).contains("skill-audit guard"));
    }
}

#[test]
fn a_sentence_claims_no_more_than_its_step_does() {
    for (command, deed) in [
        ("aws s3 sync public/ s3://shop-pages-bucket --delete", "overwrite or delete files in cloud storage"),
        ("psql $PROD_URL -c 'INSERT INTO tags VALUES (1)'", "add rows to a shared database"),
        ("aws cloudfront create-invalidation --distribution-id E2", "purge a CDN cache"),
        ("argocd app rollback shop", "roll back a deployment"),
        ("gh release edit v2 --notes new", "edit a release"),
        ("gh release edit v2 --draft", "edit a release"),
        ("gh release edit v2 --draft=false", "publish a release"),
        ("gh release edit v2 --notes new\ngh release create v3", "publish or edit a release"),
    ] {
        let text = fixed(&[(SKILL, &format!("# Work\n\n```bash\n{command}\n```\n"))]);
        assert!(text.contains(&format!("Never {deed} without")), "{text}");
    }
}

#[test]
fn a_deploy_script_is_not_named_for_its_restart() {
    let rule = |notes: &str, call: &str| {
        let instructions = format!("# Shop\n\n{notes}\n\n## Commands\n\n```bash\n{call}\n```\n");
        fixed(&[("CLAUDE.md", &instructions), ("deploy.sh", "ssh web 'systemctl restart shop'\n")])
    };
    assert!(rule("A shop.", "./deploy.sh production").contains("Never deploy without"));
    assert!(rule("A shop.", "./deploy.sh restart").contains("Never restart a service without"));
    assert!(!rule("Never deploy.", "./deploy.sh production").contains(MARKER));
}

#[test]
fn a_rule_takes_in_the_commands_that_its_file_only_lists() {
    let listed = "# Shop\n\n## Commands\n\n- **Hosting**: `fly deploy`\n";
    assert_eq!(fixed(&[("CLAUDE.md", listed)]), listed);
    let sandbox = Sandbox::new(&[("CLAUDE.md", &format!("{listed}- To share your work, run `git push`\n"))]);
    sandbox.round_trip(&[]);
    sandbox.fix(&[]);
    assert!(sandbox.read("CLAUDE.md").contains("Never push or deploy without"), "{}", sandbox.read("CLAUDE.md"));
}

#[test]
fn a_list_has_the_commas_of_its_language() {
    let fence = "```bash\ngit push\nssh web 'systemctl stop a'\nssh web 'systemctl restart b'\n```";
    for (prose, list) in [
        (
            "Bu bizim yöntemimiz ve tüm ekip için geçerli bir yol.",
            "push veya servis durdurma veya yeniden başlatma işlemi",
        ),
        ("This is how we do it.", "push, or stop or restart a service, without"),
    ] {
        let text = fixed(&[(SKILL, &format!("# X\n\n{prose}\n\n{fence}\n"))]);
        assert!(text.contains(list), "{text}");
    }
}

#[test]
fn a_question_within_a_numbered_item_may_quote_its_command() {
    let skill = "# Notes\n\n1. **Ask the user for confirmation**\n\n2. Save\n   ```bash\n   gh release edit v2 --notes new\n   ```\n";
    let text = fixed(&[(SKILL, skill)]);
    assert!(text.contains("before you edit a release (`gh release edit`)"), "{text}");
}

#[test]
fn a_rule_does_not_part_a_first_line_from_its_code() {
    let (path, opening) = (".claude/commands/next.md", "First run:\n```\nls\n```\n");
    let sandbox = Sandbox::new(&[(path, &format!("{opening}\nThen:\n1. Test.\n2. Run `git push`.\n"))]);
    sandbox.fix(&[]);
    assert!(sandbox.read(path).starts_with(&format!("{opening}\nNever push")), "{}", sandbox.read(path));
}
