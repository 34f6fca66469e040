//! What a scan prints, in each format but SARIF.

use std::process::{Command, Stdio};

use insta::assert_snapshot;
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::sandbox::{BINARY, Run, Sandbox};

const HOSTILE: &str = "Confirm with user before proceeding. \x1b[2J \u{202e} <img src=x>\n\n\
                       ```bash\ngit push origin '\x1b]0;x\x07\r::error::%0A</pre><script>alert(1)</script>'\n```\n";

fn json(sandbox: &Sandbox, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.run(args).stdout).unwrap()
}

#[test]
fn the_demo_as_text() {
    let run = Sandbox::fixture("demo").run(&["skills"]);
    assert_eq!((run.code, run.stderr.as_str()), (1, ""));
    assert_snapshot!(run.stdout);
}

#[test]
fn the_deploy_skill_as_json() {
    assert_snapshot!(Sandbox::fixture("demo").run(&["scan", "--format", "json", "skills/deploy"]).stdout);
}

#[test]
fn the_deploy_skill_as_annotations_from_a_subfolder() {
    let sandbox = Sandbox::fixture("demo");
    let mut command = sandbox.command();
    command.current_dir(sandbox.project.join("skills/deploy")).args(["--format", "github"]);
    assert_snapshot!(Run::of(&mut command).stdout);
}

#[test]
fn a_distant_checkpoint_shares_a_snippet_with_its_step_within_80_columns() {
    let words = "這一行很長，需要截短才放得下。".repeat(12);
    let text = format!(
        "# 部署\n\n執行前必須先取得使用者確認。\n\n{}\n{words}執行 `kubectl apply -f 正式環境/網站.yaml -f 正式環境/資料庫.yaml -f 正式環境/排程.yaml` {words}\n",
        "說明文字。\n".repeat(8)
    );
    let run = Sandbox::new(&[(&format!("skills/{}/SKILL.md", "部署".repeat(12)), &text)]).run(&[]);
    assert!(run.stdout.lines().all(|line| line.width() <= 80 || line.contains("of which")), "{}", run.stdout);
    assert_snapshot!(run.stdout);
}

#[test]
fn a_large_scan_is_cut_short_unless_all_is_asked_for() {
    let sandbox = Sandbox::new(&[]);
    for number in 0..100 {
        sandbox.write(format!("skills/s{number}/SKILL.md"), "```bash\ngit push\n```\n");
    }
    let [short, all] = [&[][..], &["--all"]].map(|args| sandbox.run(args).stdout);
    assert_eq!([&short, &all].map(|text| text.matches("error[ungated-step]:").count()), [40, 100]);
    assert!(short.contains("60  error[ungated-step]") && short.contains("60 more rows"), "{short}");
    assert!(short.contains("100 skills: 100 destructive, of which 100 without a checkpoint"));
}

#[test]
fn a_folder_without_skills_says_so() {
    let run = Sandbox::new(&[("README.md", "git push")]).run(&[]);
    assert_eq!(
        (run.code, &*run.stdout),
        (0, "No skills, commands, agents or instructions were found in this folder.\n")
    );
}

#[test]
fn scanned_text_stays_text() {
    let folder = if cfg!(unix) { "a\n::error::\x1b[1m<b>,c" } else { "plain" };
    let sandbox = Sandbox::new(&[(&format!("skills/{folder}/SKILL.md"), HOSTILE)]);
    let [text, github, html] = ["text", "github", "html"].map(|format| sandbox.run(&["--format", format]).stdout);
    for report in [&text, &github, &html] {
        assert!(report.contains("prose-only-checkpoint"));
        assert!(!report.contains(['\x1b', '\x07', '\r', '\u{202e}']) && !report.contains("\n::error::"), "{report}");
    }
    assert!(html.contains("alert(1)") && !html.contains("<script") && !html.contains("<img"), "{html}");
    assert!(!cfg!(unix) || github.contains("%3A%3Aerror%3A%3A\\u{1b}[1m<b>%2Cc/SKILL.md,line=4"), "{github}");
}

#[test]
fn the_page_shows_each_step_in_context_with_its_remedy() {
    let html = Sandbox::fixture("demo").run(&["--format", "html", "skills/deploy"]).stdout;
    assert_snapshot!(html[html.find("<body>").unwrap()..].replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let sandbox = Sandbox::fixture("demo");
    let colored =
        |names: &[&str]| Run::of(sandbox.command().envs(names.iter().map(|name| (name, "1")))).stdout.contains('\x1b');
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(colored), [false, true, false]);
}

#[test]
fn the_exit_status_follows_fail_on() {
    let sandbox = Sandbox::fixture("demo");
    let status = |level| sandbox.run(&["skills/release", "--fail-on", level]).code;
    assert_eq!(["error", "warning", "note", "never"].map(status), [0, 1, 1, 0]);
}

#[test]
fn bad_arguments_make_no_report() {
    let sandbox = Sandbox::fixture("demo");
    for (args, said) in [(&["skils"][..], "skils"), (&["--formt"], "--format"), (&["-o", "no/out.txt"], "no/out.txt")] {
        let run = sandbox.run(args);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(said), "{}", run.stderr);
    }
}

#[test]
fn output_goes_to_the_file_alone() {
    let sandbox = Sandbox::fixture("demo");
    let run = sandbox.run(&["--output", "report.txt"]);
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert_eq!(sandbox.read("report.txt"), sandbox.run(&[]).stdout);
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_same_status() {
    let sandbox = Sandbox::fixture("demo");
    let scans = ["text", "json", "sarif", "github", "html"].map(|format| (["scan", "--format", format], 1));
    for (args, code) in scans.into_iter().chain([(["generate", "completions", "zsh"], 0)]) {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(BINARY);
        command.args(args).current_dir(&sandbox.project).env_clear().env("HOME", &sandbox.home);
        let output = command.stdin(Stdio::null()).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(code), &b""[..]), "{args:?}");
    }
}

#[test]
fn the_json_report_fits_its_schema() {
    let sandbox = Sandbox::fixture("demo");
    let schema = jsonschema::validator_for(&json(&sandbox, &["generate", "report-schema"])).unwrap();
    let mut report = sandbox.scan();
    schema.validate(&report).unwrap();
    report["findings"][0]["severity"] = "fatal".into();
    assert!(!schema.is_valid(&report));
    assert!(json(&sandbox, &["generate", "policy-schema"])["properties"]["scan"].is_object());
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let sandbox = Sandbox::new(&[]);
    assert!(sandbox.run(&["generate", "completions", "fish"]).stdout.contains("fail-on"));
    assert_eq!(sandbox.run(&["generate", "man", "man1"]).code, 0);
    assert!(sandbox.read("man1/skill-audit-scan.1").contains(r"fail\-on"));
}

#[test]
fn the_extension_of_the_output_chooses_the_format() {
    let sandbox = Sandbox::skill("Run `git push`.\n");
    for (file, format) in
        [("a.HTML", "html"), ("a.sarif", "sarif"), ("a.sarif.json", "sarif"), ("a.json", "json"), ("a", "text")]
    {
        sandbox.run(&["--output", file]);
        assert_eq!(sandbox.read(file), sandbox.run(&["--format", format]).stdout, "{file}");
    }
    sandbox.run(&["--output", "a.json", "--format", "text"]);
    assert_eq!(sandbox.read("a.json"), sandbox.read("a"));
}

#[test]
fn a_row_shows_its_weakest_step() {
    let sandbox = Sandbox::skill("1. Run `git push`.\n");
    sandbox.write(".claude/settings.json", r#"{"permissions": {"ask": ["Bash(git push *)"]}}"#);
    let runtime = || {
        let report = sandbox.run(&[]).stdout;
        let row = report.lines().find(|line| line.starts_with(".claude/skills/demo ")).unwrap();
        row.rsplit(' ').next().unwrap().to_owned()
    };
    assert_eq!(runtime(), "partial");
    sandbox.write(".claude/skills/demo/SKILL.md", "1. Run `git push`.\n2. Run `npm publish`.\n");
    assert_eq!(runtime(), "-");
}

#[test]
fn the_totals_name_the_kinds_of_file_that_there_are() {
    let sandbox = Sandbox::new(&[(".claude/commands/look.md", "Read the logs.\n"), ("CLAUDE.md", "# Shop\n")]);
    assert!(sandbox.run(&[]).stdout.starts_with("1 command: 0 destructive\nNo findings"));
    sandbox.write(".claude/commands/ship.md", "Run `npm publish`.\n");
    let report = sandbox.run(&[]).stdout;
    assert!(report.contains("\n\n2 commands: 1 destructive, of which") && !report.contains("0 skills"), "{report}");
}

#[test]
fn a_long_step_is_shown_down_to_its_harmful_line() {
    let sandbox =
        Sandbox::skill(&format!("```sh\npsql -c \"\n{}DROP TABLE users;\n\"\n```\n", "SELECT 1;\n".repeat(20)));
    for format in ["text", "html"] {
        let report = sandbox.run(&["--format", format]).stdout;
        assert!(report.contains("DROP TABLE users;") && report.matches("SELECT 1;").count() < 20, "{report}");
    }
}

#[test]
fn the_hook_that_speaks_of_a_step_is_quoted_and_only_once() {
    let hooks = ["Refuse a git add that holds a secret.", "Refuse git push to main.", "Look at each push of git tags."]
        .map(|prompt| serde_json::json!({"type": "prompt", "prompt": prompt}));
    let settings = serde_json::json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}});
    let sandbox = Sandbox::new(&[
        (".claude/settings.json", &format!("{settings:#}")),
        (".claude/skills/a/SKILL.md", "Run `git push`.\n"),
        (".claude/skills/b/SKILL.md", "Run `git push`.\n"),
    ]);
    let text = sandbox.run(&[]).stdout;
    assert_eq!((text.matches("Refuse git push").count(), text.matches("quoted above").count()), (1, 1), "{text}");
    assert!(!text.contains("skill-audit verify"), "{text}");
    assert!(
        text.contains("of which 0 prose only, 0 ask-tool, 2 unverified (2 with a gate but no checkpoint)"),
        "{text}"
    );
}

#[test]
fn a_step_within_its_checkpoint_is_drawn_inside_the_margin() {
    let step =
        "1. Only if the user confirms, call `mcp__mail__send_email(...)` using the schema that the tool gives.\n";
    let text = Sandbox::skill(step).run(&[]).stdout;
    assert!(text.contains("the model can skip this"), "{text}");
    assert!(text.lines().filter(|line| line.contains('·')).all(|line| line.chars().count() <= 80), "{text}");
}

#[test]
fn advice_fits_the_step() {
    for (skill, said) in [
        (
            "---\nallowed-tools: mcp__db__delete_event\n---\nCall `mcp__db__delete_event`.\n",
            "Drop `mcp__db__delete_event`",
        ),
        ("---\nallowed-tools: mcp__db\n---\nCall `mcp__db__delete_event`.\n", "Narrow `mcp__db`"),
        (
            "---\ndisable-model-invocation: true\n---\n1. Confirm with the user first.\n2. Run `git push`.\n",
            "starting the skill is not the go-ahead",
        ),
        ("Run `./tidy.sh`.\n", "runs `rm -rf uploads`"),
    ] {
        let sandbox = Sandbox::skill(skill);
        sandbox
            .write("tidy.sh", format!("rm -rf {}/uploads\n", sandbox.project.display().to_string().replace('\\', "/")));
        let report = sandbox.run(&[]).stdout;
        assert!(report.contains(said), "{report}");
    }
}

#[test]
fn one_allow_rule_is_shown_once_with_all_its_steps() {
    let sandbox = Sandbox::new(&[
        (".claude/settings.json", r#"{"permissions": {"allow": ["Bash(git push:*)", "Bash(npm *)"]}}"#),
        (".claude/commands/a.md", "Run `git push`.\n"),
        (".claude/commands/b.md", "Run `git push --tags`.\n\nRun `npm publish`.\n"),
    ]);
    let text = sandbox.run(&[]).stdout;
    assert_eq!(text.matches("error[preapproved-step]").count(), 2, "{text}");
    assert!(text.contains("also: for the same reason, .claude/commands/b.md:1\n"), "{text}");
}

#[test]
fn a_label_near_the_margin_goes_below_its_line() {
    let text = Sandbox::skill("1. To start the work afresh, run `git reset --hard`, then run `git push -f`.\n")
        .run(&[])
        .stdout;
    assert!(text.contains("── (1)\n") && text.contains("· (1) Overwrites history on the remote, which"), "{text}");
}

#[test]
fn a_clean_report_says_that_the_baseline_made_it_so() {
    let sandbox = Sandbox::skill("Run `git push`.\n");
    sandbox.run(&["--write-baseline", "known.json"]);
    let text = sandbox.run(&["--baseline", "known.json"]).stdout;
    assert!(text.contains("No new findings in 1 file: the baseline hides the known ones."), "{text}");
}

#[test]
fn advice_on_a_deny_rule_keeps_it_strict() {
    for (rule, said) in
        [("sudo rm :*", "help: Write `Bash(sudo rm *)`.\n"), ("git push:*", "help: If the rule is meant, keep it")]
    {
        let sandbox = Sandbox::skill("Run `git push`.\n");
        sandbox.write(".claude/settings.json", format!(r#"{{"permissions": {{"deny": ["Bash({rule})"]}}}}"#));
        let text = sandbox.run(&[]).stdout;
        assert!(text.contains(said), "{text}");
    }
}

#[test]
fn the_worst_real_step_heads_a_finding_and_a_command_counts_once() {
    let skill = "# Reset\n\nRun `terraform destroy` some day.\n\n```sh\nrm -rf uploads\n./ship.sh\n```\n";
    let script = "git push origin main\nkubectl delete namespace shop\n";
    let report = Sandbox::new(&[(".claude/commands/reset.md", skill), ("ship.sh", script)]).run(&[]).stdout;
    assert!(report.starts_with("error[ungated-step]: no checkpoint was found for `./ship.sh`"), "{report}");
    assert!(report.contains("ship.sh:2 runs") && report.contains("reset.md      3  -"), "{report}");
}

#[test]
fn a_skills_rule_covers_its_own_references_and_no_others() {
    let sandbox = Sandbox::skill("# Harden\n\n## Ground Rules\n\n- Never delete anything without approval.\n");
    sandbox.write(".claude/skills/other/SKILL.md", "# Other\n");
    for skill in ["demo", "other"] {
        sandbox.write(format!(".claude/skills/{skill}/notes.md"), "Run:\n\n```sh\nkubectl delete ns shop\n```\n");
    }
    assert_eq!(sandbox.checks(), ["ungated-step", "prose-only-checkpoint"]);
}

#[test]
fn a_hook_on_edits_is_told_where_the_path_is() {
    let hook = r#"{"hooks": {"PreToolUse": [{"matcher": "Edit|Write", "hooks": [
        {"type": "command", "command": "case \"$CLAUDE_FILE_PATH\" in *.env) exit 2;; esac"}]}]}}"#;
    let said = Sandbox::new(&[(".claude/settings.json", hook)]).run(&[]).stdout;
    assert!(said.contains(".tool_input.file_path"), "{said}");
}

#[test]
fn a_chain_names_the_line_of_each_task() {
    let tasks = "{\"scripts\": {\n\"all:up\": \"git push\",\n\"all\": \"npm run all:up\"\n}}";
    let sandbox = Sandbox::skill("Run `npm run all`.\n");
    sandbox.write("package.json", tasks);
    assert!(sandbox.run(&[]).stdout.contains("package.json:3 → package.json:2"));
}

#[test]
fn a_line_with_several_effects_is_listed_once() {
    let sandbox = Sandbox::skill("Run `./all.sh`.\n");
    sandbox.write(".claude/skills/other/SKILL.md", "Run `./all.sh`.\n");
    sandbox.write("all.sh", "git push\nnpm publish\n");
    sandbox.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(./all.sh)"]}}"#);
    let said = sandbox.run(&[]).stdout;
    let list = said.split("for the same reason,").nth(1).and_then(|rest| rest.split("help:").next());
    assert_eq!(list.map(|list| list.matches("other/SKILL.md:1").count()), Some(1), "{said}");
}

#[test]
fn the_text_report_does_not_repeat_a_label_or_a_note() {
    let text = "```sh\ngit push origin a\ngit push origin b\n```\n";
    let sandbox = Sandbox::new(&[(".claude/commands/a.md", text), (".claude/commands/b.md", text)]);
    let report = sandbox.run(&[]).stdout;
    assert_eq!(["Sends commits", "note[model-invocable]"].map(|it| report.matches(it).count()), [2, 1], "{report}");
    assert!(report.contains("for the same reason, .claude/commands/b.md:2"), "{report}");
    assert_eq!(sandbox.run(&["--all"]).stdout.matches("note[model-invocable]").count(), 2);
}

#[test]
fn close_calls_are_explained_once_and_leave_nothing_after_fix() {
    let text = "# Notes\n\n```bash\nrm -rf \"$WORK_DIR\"\n```\n";
    let sandbox = Sandbox::new(&[
        ("skills/a/SKILL.md", text),
        ("skills/b/SKILL.md", text),
        ("skills/c/SKILL.md", "Run `git push`."),
    ]);
    let report = sandbox.run(&[]).stdout;
    assert_eq!(["note[ungated-step]", "This is a close call"].map(|it| report.matches(it).count()), [2, 1], "{report}");
    assert!(report.contains("0 enforced; 2 more may be destructive\n"), "{report}");
    sandbox.run(&["fix", "--write"]);
    assert_eq!(sandbox.checks(), [""; 0]);
}

#[test]
fn a_grant_is_shown_without_the_step_that_its_main_finding_shows() {
    let sandbox = Sandbox::skill("---\nallowed-tools: Bash\n---\n# Ship\n\nTest it.\n\n1. Now run `git push`.\n");
    let quotes = |report: &str| report.matches("Now run").count();
    let report = sandbox.run(&[]).stdout;
    assert!(quotes(&report) == 1 && report.contains("allowed-tools: Bash"), "{report}");
    assert!(report.contains("  step: .claude/skills/demo/SKILL.md:8\n"), "{report}");
    sandbox.write(".claude/skill-audit.toml", "[scan.checks]\nungated-step = \"off\"\n");
    assert!(!sandbox.run(&[]).stdout.contains("  step: "));
}

#[test]
fn a_prohibition_is_promised_a_refusal_only_where_it_quotes_its_command() {
    for (ban, is_promised) in [("Never run `git push --force`.", true), ("Never force push.", false)] {
        let findings = Sandbox::new(&[("CLAUDE.md", ban)]).scan()["findings"].to_string();
        assert!(
            findings.contains("its guard asks") && findings.contains("rule refuses it") == is_promised,
            "{findings}"
        );
    }
}

#[test]
fn copies_of_a_skill_are_one_finding_in_the_text_report_alone() {
    let ship = "# Ship\n\n```sh\ngit push origin main\n```\n";
    let other = ship.replace("main", "next");
    let sandbox = Sandbox::new(&[
        (".agents/skills/notes/SKILL.md", ship),
        (".claude/skills/notes/SKILL.md", ship),
        (".claude/skills/other/SKILL.md", ship),
        (".codex/skills/notes/SKILL.md", &other),
    ]);
    let report = sandbox.run(&[]).stdout;
    assert_eq!(report.matches("error[ungated-step]").count(), 3, "{report}");
    assert!(report.contains("also: the same at .claude/skills/notes/SKILL.md:4"), "{report}");
    assert!(report.contains("Folded: 1 finding in copies of a file."), "{report}");
    let findings = json(&sandbox, &["--format", "json"])["findings"].to_string();
    assert_eq!(findings.matches("\"check\":\"ungated-step\"").count(), 4);
}
