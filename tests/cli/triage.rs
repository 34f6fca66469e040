//! Excludes, severities, waivers, the baseline and folding.

use serde_json::{Value, json};

use crate::sandbox::{POLICY, Run, SKILL, Sandbox};

const HEADER: &str = "---\nname: demo\ndescription: A demo.\n---\n\n";
const NONE: [&str; 0] = [];

fn fence(command: &str) -> String {
    format!("```bash\n{command}\n```\n\n")
}

fn skill(commands: &[&str]) -> String {
    HEADER.to_owned() + &commands.iter().copied().map(fence).collect::<String>()
}

/// Notes are left out: they are about the skill as a whole.
fn findings(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    let run = sandbox.run(&[&["scan", "--format", "json"], args].concat());
    let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let found: Vec<_> =
        report["findings"].as_array().unwrap().iter().filter(|found| found["severity"] != "note").cloned().collect();
    assert_eq!(run.code, i32::from(!found.is_empty()));
    found
}

fn checks(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    findings(sandbox, args).iter().map(|found| found["check"].as_str().unwrap().to_owned()).collect()
}

fn baselined(text: &str) -> Sandbox {
    let sandbox = Sandbox::skill(text);
    assert_eq!(sandbox.run(&["--write-baseline", "base.json"]).code, 0);
    sandbox
}

#[test]
fn repeats_fold_into_one_finding() {
    let found = findings(&Sandbox::skill(&skill(&["git push", "npm publish", "git push"])), &[]);
    let [finding] = &found[..] else { panic!("{found:?}") };
    assert_eq!((&finding["line"], &finding["occurrences"]), (&json!(11), &json!(3)));
    let lines: Vec<_> = finding["related"].as_array().unwrap().iter().map(|related| &related["line"]).collect();
    assert_eq!(lines, [7, 15]);
}

#[test]
fn an_excluded_folder_is_left_out_however_it_is_written_or_reached() {
    for pattern in ["vendor", "vendor/", "/vendor", "./vendor/**", "**/vendor", "vendor/*"] {
        let sandbox = Sandbox::new(&[
            (POLICY, &format!("[scan]\nexclude = [\"{pattern}\"]\n")),
            ("vendor/plain/SKILL.md", &skill(&["git push"])),
            ("vendor/project/.claude/skills/ship/SKILL.md", &skill(&["git push"])),
            ("vendor/project/.claude/settings.json", "{,}"),
        ]);
        #[cfg(unix)]
        std::os::unix::fs::symlink("gone", sandbox.project.join("vendor/SKILL.md")).unwrap();
        for path in [".", "vendor", "vendor/plain/SKILL.md", "../project/vendor/project/.claude/skills"] {
            assert_eq!(checks(&sandbox, &[path]), NONE, "{pattern} {path}");
        }
    }
}

#[test]
fn a_star_in_an_exclude_stays_within_one_folder() {
    let sandbox = Sandbox::new(&[(POLICY, "[scan]\nexclude = [\"*.md\"]\n"), (SKILL, &skill(&["git push"]))]);
    assert_eq!(checks(&sandbox, &[]), ["ungated-step"]);
}

#[test]
fn a_severity_in_the_policy_decides_the_exit_status_of_every_format() {
    let sandbox = Sandbox::skill(&skill(&["git push"]));
    for (level, code) in [("off", 0), ("note", 0), ("warning", 1), ("error", 1)] {
        sandbox.write(POLICY, format!("[scan]\nchecks = {{ ungated-step = \"{level}\" }}\n"));
        for format in ["text", "json", "sarif", "github", "html"] {
            let run = sandbox.run(&["--format", format]);
            let mention = if format == "sarif" { "\"ruleId\":\"ungated-step" } else { "ungated-step" };
            assert_eq!((run.code, run.stdout.contains(mention)), (code, level != "off"), "{level} {format}");
        }
    }
}

#[test]
fn a_mistake_under_scan_is_an_error_that_no_severity_hides() {
    let policy = "[scan]\nexclude = [\"a[\"]\n\n[scan.checks]\nungated-steps = \"off\"\nunreadable = \"off\"\n";
    let found = findings(&Sandbox::new(&[(POLICY, policy)]), &[]);
    assert_eq!(found.iter().map(|found| &found["line"]).collect::<Vec<_>>(), [2, 5]);
    assert_eq!(found[1]["help"], "Did you mean `ungated-step`?");
}

#[test]
fn a_waiver_silences_only_the_next_block() {
    let waiver = "<!-- skill-audit: ignore ungated-step -- a private branch -->\n";
    let sandbox = Sandbox::skill(&[HEADER, waiver, &fence("git push"), &fence("npm publish")].concat());
    let found = findings(&sandbox, &[]);
    assert_eq!((found.len(), &found[0]["line"], &found[0]["occurrences"]), (1, &json!(12), &json!(1)));
    assert_eq!(sandbox.scan()["omitted"]["waived"], 1);
}

#[test]
fn a_file_wide_waiver_silences_one_check_in_its_own_file() {
    let waiver = |check| format!("<!-- skill-audit: ignore-file {check} -- a command reference -->\n");
    let steps = [HEADER, &fence("git push"), &fence("npm publish")].concat();
    let sandbox = Sandbox::skill(&(steps.clone() + &waiver("ungated-step")));
    assert_eq!((checks(&sandbox, &[]).len(), &sandbox.scan()["omitted"]["waived"]), (0, &json!(3)));
    let other_check = Sandbox::skill(&(steps.clone() + &waiver("ask-tool-only")));
    assert_eq!(checks(&other_check, &[]), ["ungated-step", "dead-waiver"]);

    let other_file = Sandbox::skill(&[HEADER, &fence("git push")].concat());
    other_file.write("CLAUDE.md", waiver("prose-only-checkpoint") + "\nNever push without the user's approval.\n");
    assert_eq!(checks(&other_file, &[]), ["prose-only-checkpoint", "dead-waiver"]);
}

#[test]
fn a_waiver_may_stand_before_the_checkpoint_or_the_step() {
    let waiver = "<!-- skill-audit: ignore prose-only-checkpoint -- staging only -->\n";
    let (checkpoint, step) = ("Confirm with user before proceeding.\n\n", &*fence("kubectl apply -f app.yaml"));
    for blocks in [[HEADER, waiver, checkpoint, step], [HEADER, checkpoint, waiver, step]] {
        assert_eq!(checks(&Sandbox::skill(&blocks.concat()), &[]), NONE);
    }
}

#[test]
fn a_waiver_that_silences_nothing_is_reported() {
    for (waiver, said) in [
        ("ungated-step", "gives no reason"),
        ("ungated-stop -- private", "Did you mean `ungated-step`?"),
        ("ask-tool-only -- private", "matches no `ask-tool-only` finding"),
    ] {
        let sandbox = Sandbox::skill(&format!("{HEADER}<!-- skill-audit: ignore {waiver} -->\n{}", fence("git push")));
        assert_eq!(checks(&sandbox, &[]), ["ungated-step", "dead-waiver"], "{waiver}");
        assert!(findings(&sandbox, &[])[1].to_string().contains(said), "{waiver}");
    }
}

#[test]
fn a_baseline_holds_when_lines_move_and_from_any_folder() {
    let text = skill(&["git push", "git push \\\n  origin main"]);
    let sandbox = baselined(&text);
    sandbox.write(SKILL, text.replace("---\n\n", "---\n\n# Title\n\n\n").replace('\n', "\r\n"));
    assert_eq!(checks(&sandbox, &["--baseline", "base.json"]), NONE);
    for (folder, path, baseline) in
        [(".claude/skills", "demo", "../../base.json"), ("..", "project", "project/base.json")]
    {
        let mut command = sandbox.command();
        let run = Run::of(command.current_dir(sandbox.project.join(folder)).args([path, "--baseline", baseline]));
        assert_eq!(run.code, 0, "{}", run.stdout);
    }
}

#[test]
fn a_baseline_does_not_accept_a_new_a_repeated_or_a_changed_step() {
    let long = format!("git push origin {}", "topic ".repeat(100));
    for (commands, line) in [
        (&["git push", &long, "npm publish"][..], 15),
        (&["git push", &long, "git push"], 15),
        (&["git push --force", &long], 7),
        (&["git push", &format!("{long} main")], 11),
    ] {
        let sandbox = baselined(&skill(&["git push", &long]));
        sandbox.write(SKILL, skill(commands));
        let found = findings(&sandbox, &["--baseline", "base.json"]);
        assert_eq!((found.len(), &found[0]["line"], &found[0]["occurrences"]), (1, &json!(line), &json!(1)));
    }
}

#[test]
fn a_baseline_is_tied_to_the_step_behind_a_checkpoint() {
    let text = format!("{HEADER}Confirm with user before proceeding.\n\n{}", fence("kubectl apply -f staging.yaml"));
    let sandbox = baselined(&text);
    sandbox.write(SKILL, text.replace("staging", "production"));
    assert_eq!(checks(&sandbox, &["--baseline", "base.json"]), ["prose-only-checkpoint"]);
}

#[test]
fn a_baseline_is_sorted_and_says_when_it_is_stale() {
    let sandbox = baselined(&skill(&["npm publish", "git push", "git push"]));
    insta::assert_snapshot!(sandbox.read("base.json"));
    sandbox.write(SKILL, skill(&[]));
    let run = sandbox.run(&["--baseline", "base.json"]);
    assert!(run.code == 0 && run.stdout.contains("no longer found"), "{}", run.stdout);
}

#[test]
fn an_unusable_baseline_makes_no_report() {
    let sandbox =
        Sandbox::new(&[("cut.json", "{\n\"version\": 1,"), ("later.json", r#"{"version": 2, "findings": 0}"#)]);
    for (file, said) in
        [("gone.json", "--write-baseline gone.json"), ("cut.json", "line 2"), ("later.json", "version 2")]
    {
        let run = sandbox.run(&["--baseline", file]);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(said), "{}", run.stderr);
    }
}

#[test]
fn a_scan_that_skipped_something_is_not_called_clean_even_under_a_baseline() {
    let sandbox = baselined(&" ".repeat(9 << 20));
    let run = sandbox.run(&["--baseline", "base.json"]);
    assert!(run.stdout.contains("incomplete") && !run.stdout.contains("No findings"), "{}", run.stdout);
}

#[test]
fn a_waiver_also_silences_what_only_follows_from_its_step() {
    let waived = "---\nallowed-tools: Bash\n---\n\n<!-- skill-audit: ignore ungated-step -- ours alone -->\n"
        .to_owned()
        + &fence("git push");
    assert_eq!(Sandbox::skill(&waived).checks(), NONE);
    let with_another = Sandbox::skill(&(waived + &fence("npm publish")));
    assert_eq!(with_another.checks(), ["ungated-step", "preapproved-step", "model-invocable"]);
    assert!(!with_another.scan()["findings"].to_string().contains("git push"));
}

#[test]
fn a_command_heads_a_finding_before_an_order_in_words() {
    let found = findings(&Sandbox::skill("1. Deploy to production.\n2. Run `npm publish`.\n"), &[]);
    assert_eq!((&found[0]["line"], &found[0]["occurrences"]), (&json!(2), &json!(2)));
}

#[test]
fn a_waiver_on_a_doubtful_step_is_not_dead() {
    let waiver = "<!-- skill-audit: ignore unbound-step -- done by hand -->";
    for (item, is_dead) in [("Restart the service.", false), ("Read the log.", true)] {
        let sandbox = Sandbox::new(&[(SKILL, &format!("# Demo\n\n{waiver}\n- {item}\n"))]);
        assert_eq!(checks(&sandbox, &[]) == ["dead-waiver"], is_dead, "{item}");
    }
}

#[test]
fn the_worst_step_heads_a_finding() {
    for (lesser, worse) in [
        ("shopctl clear-cache --env prod", "pg_restore --clean -h db.example.com -d shop shop.dump"),
        ("kubectl rollout restart deploy/shop", "kubectl apply -f shop.yaml"),
        ("git push", "gh pr merge 7"),
        ("git reset --hard", "git push --force"),
        ("aws s3 sync dist s3://shop --delete", "terraform destroy"),
    ] {
        let found = findings(&Sandbox::skill(&format!("{}Then run `{worse}`.\n", fence(lesser))), &[]);
        assert_eq!((&found[0]["line"], &found[0]["occurrences"]), (&json!(5), &json!(2)), "{worse}");
    }
}

#[test]
fn vendored_and_archived_files_rank_below_a_projects_own() {
    let licensed = "---\ndescription: Ships.\nlicense: MIT\n---\n1. Run `git push`.\n";
    let lock = |source: &str| format!(r#"{{"skills": {{"kit": {{"sourceType": "{source}"}}}}}}"#);
    for (path, (beside, text), severity) in [
        (".claude/skills/kit/SKILL.md", ("skills-lock.json", lock("github")), "warning"),
        (".claude/skills/kit/SKILL.md", ("skills-lock.json", lock("local")), "error"),
        (".claude/skills/kit/SKILL.md", ("skills-lock.json", "{".into()), "error"),
        (".claude/skills/kit/SKILL.md", (".claude/skills/kit/LICENSE.txt", "MIT".into()), "warning"),
        ("skills/kit/SKILL.md", ("skills/kit/LICENSE.txt", "MIT".into()), "error"),
        (".agents/skills/kit/SKILL.md", ("notes.txt", String::new()), "warning"),
        (".claude/skills/archive/kit/SKILL.md", ("notes.txt", String::new()), "note"),
        (".claude.backup.0213/skills/kit/SKILL.md", ("notes.txt", String::new()), "note"),
        (".claude/skills/archive/SKILL.md", ("notes.txt", String::new()), "error"),
        ("backup/shop/.claude/commands/kit.md", ("notes.txt", String::new()), "warning"),
        (".claude/commands/archive/kit.md", ("notes.txt", String::new()), "warning"),
    ] {
        let found = &Sandbox::new(&[(path, licensed), (beside, &text)]).scan()["findings"][0];
        assert_eq!((&found["check"], &found["severity"]), (&json!("ungated-step"), &json!(severity)), "{path} {text}");
    }
}
