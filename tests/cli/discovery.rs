//! Which files a scan finds, and whose project each is in.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

fn files(report: &Value) -> Vec<String> {
    let describe = |file: &Value| format!("{} {}", file["kind"].as_str().unwrap(), file["path"].as_str().unwrap());
    let mut files: Vec<_> = report["files"].as_array().unwrap().iter().map(describe).collect();
    files.sort();
    files
}

fn scan(sandbox: &Sandbox, from: &str, args: &[&str]) -> Value {
    let mut command = sandbox.command();
    command.current_dir(sandbox.project.join(from)).args(["--format", "json"]).args(args);
    serde_json::from_str(&Run::of(&mut command).stdout).unwrap()
}

#[test]
fn follows_imports_to_prose_for_four_hops() {
    let sandbox = Sandbox::new(&[
        (".claude/rules/r.md", "@../../1.md"),
        ("1.md", "@2.md"),
        ("2.md", "@3.md"),
        ("3.md", "@4.md"),
        ("4.md", "@5.md"),
        (".claude/commands/c.md", "Follow @docs/steps.md and @CLAUDE.md with @package.json"),
        (".claude/settings.json", r#"{"outputStyle": "Terse"}"#),
        (".claude/output-styles/on.md", "---\nname: Terse\n---\n"),
        ("run", "#!/bin/sh\n"),
    ]);
    let read = ["a.txt", "a.rst", "noext", "b.md", "my file.md", "abs.md", ".claude/output-styles/on.md"];
    let unread = ["5.md", "package.json", "Makefile", ".env", ".claude/output-styles/off.md"];
    let others = ["docs/steps.md", ".claude/rules/node_modules/x.md"];
    read[..6].iter().chain(&unread).chain(&others).for_each(|path| sandbox.write(path, ""));
    let absolute = sandbox.project.join("abs.md");
    let imports = r"@a.txt @a.rst @noext @b.md#part @my\ file.md @package.json @Makefile @.env @run @docs";
    sandbox.write("CLAUDE.md", format!("{imports} @{}", absolute.display()));

    let instructions = read.iter().chain(&["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]);
    let mut expected: Vec<_> = instructions.map(|path| format!("instructions {path}")).collect();
    let command = ["command .claude/commands/c.md", "reference docs/steps.md"];
    let rules = ["rule .claude/rules/r.md", "rule .claude/rules/node_modules/x.md"];
    expected.extend(command.into_iter().chain(rules).map(String::from));
    expected.sort();
    assert_eq!(files(&sandbox.scan()), expected);
    assert_eq!(files(&scan(&sandbox, "", &[".claude/commands/c.md"])), command);
}

#[test]
fn finds_what_the_client_loads_and_nothing_else() {
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "See @docs/git.md and `@docs/other.md`."),
        ("docs/git.md", "Also @../notes/deep.md"),
        ("docs/other.md", ""),
        ("notes/deep.md", "Back to @../CLAUDE.md"),
        ("README.md", ""),
        ("AGENTS.md", ""),
        ("pkg/CLAUDE.local.md", ""),
        (".claude/commands/ops/ship.md", ""),
        (".claude/agents/helper.md", ""),
        (".claude/rules/style.md", ""),
        (".claude/skills/a/SKILL.md", ""),
        (".claude/skills/a/references/skill.md", ""),
        (".claude/skills/a/LICENSE.md", ""),
        (".claude/worktrees/copy/CLAUDE.md", ""),
        ("elsewhere/b/skill.md", ""),
        ("node_modules/c/SKILL.md", ""),
        ("docs/commands/page.md", ""),
        ("docs/cli/skill.md", ""),
    ]);
    let expected = [
        "agent .claude/agents/helper.md",
        "command .claude/commands/ops/ship.md",
        "instructions AGENTS.md",
        "instructions CLAUDE.md",
        "instructions docs/git.md",
        "instructions notes/deep.md",
        "instructions pkg/CLAUDE.local.md",
        "reference .claude/skills/a/references/skill.md",
        "rule .claude/rules/style.md",
        "skill .claude/skills/a/SKILL.md",
        "skill elsewhere/b/skill.md",
    ];
    assert_eq!(files(&sandbox.scan()), expected);
}

#[test]
fn finds_the_files_of_plugins_and_of_a_marketplace() {
    let sandbox = Sandbox::new(&[
        (".claude-plugin/marketplace.json", r#"{"plugins": [{"name": "bare", "source": "./bare"}]}"#),
        ("bare/commands/a.md", ""),
        ("full/.claude-plugin/plugin.json", r#"{"name": "full", "commands": ["./extra/b.md"]}"#),
        ("full/extra/b.md", ""),
        ("full/extra/notes.md", ""),
        ("full/agents/c.md", ""),
    ]);
    assert_eq!(
        files(&sandbox.scan()),
        ["agent full/agents/c.md", "command bare/commands/a.md", "command full/extra/b.md"]
    );
}

#[test]
fn a_kit_with_no_manifest_is_found_by_its_layout() {
    assert_eq!(files(&Sandbox::new(&[("commands/a.md", "")]).scan()), [""; 0]);
    let kit = Sandbox::new(&[("commands/a.md", ""), ("agents/b.md", "")]);
    assert_eq!(files(&kit.scan()), ["agent agents/b.md", "command commands/a.md"]);
}

#[test]
fn a_named_file_is_audited_once_whatever_it_is_called() {
    let sandbox = Sandbox::new(&[("runbook.md", ""), ("main.rs", ""), ("s/SKILL.md", "")]);
    let report = scan(&sandbox, "", &["./runbook.md", "main.rs", "s", "s/SKILL.md"]);
    assert_eq!(files(&report), ["other runbook.md", "skill s/SKILL.md"]);
}

#[test]
fn a_part_of_a_project_is_scanned_under_the_whole_project_s_rules() {
    let sandbox = Sandbox::skill("```bash\ngit push\n```\n");
    sandbox.write("CLAUDE.md", "Never push without the user's approval.\n");
    let report = scan(&sandbox, ".claude/skills", &[]);
    assert_eq!(files(&report), ["skill demo/SKILL.md"]);
    assert_eq!(report["files"][0]["steps"][0]["checkpoint"], "none");
    assert_eq!(report["findings"][0]["check"], "prose-only-checkpoint");
}

#[test]
fn personal_skills_are_found_only_on_request() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(sandbox.home.join(".claude/skills/mine/SKILL.md"), "");
    sandbox.write(sandbox.home.join(".claude/projects/x/CLAUDE.md"), "");
    assert_eq!(files(&sandbox.scan()), [""; 0]);
    let found = files(&scan(&sandbox, "", &["--user"]));
    assert!(matches!(&found[..], [only] if only.ends_with("home/.claude/skills/mine/SKILL.md")), "{found:?}");
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;

    use super::*;

    fn unreadable(report: &Value) -> Vec<&str> {
        let findings = report["findings"].as_array().unwrap().iter();
        findings.filter(|it| it["check"] == "unreadable").map(|it| it["path"].as_str().unwrap()).collect()
    }

    #[test]
    fn each_real_file_is_audited_once_and_each_skipped_link_is_named() {
        let sandbox = Sandbox::new(&[("shared/a/SKILL.md", ""), (".claude/skills/b/SKILL.md", "")]);
        sandbox.write(sandbox.home.join("outside/SKILL.md"), "");
        let link =
            |target: &str, name: &str| symlink(target, sandbox.project.join(".claude/skills").join(name)).unwrap();
        link("../../shared/a", "a");
        link(".", "b/self");
        link("../../../home/outside", "c");
        link("/", "all");
        link("gone", "broken");
        link("circle", "circle");
        let report = sandbox.scan();
        let found = ["skill .claude/skills/b/SKILL.md", "skill .claude/skills/c/SKILL.md", "skill shared/a/SKILL.md"];
        assert_eq!(files(&report), found);
        assert_eq!(unreadable(&report), [".claude/skills/all", ".claude/skills/broken", ".claude/skills/circle"]);
    }

    #[test]
    fn a_pipe_or_an_oversized_file_is_reported_and_the_rest_is_audited() {
        let sandbox = Sandbox::new(&[("good/SKILL.md", ""), ("huge/SKILL.md", ""), ("pipe/x", "")]);
        std::fs::File::create(sandbox.project.join("huge/SKILL.md")).unwrap().set_len(200 << 20).unwrap();
        assert!(
            std::process::Command::new("mkfifo").arg(sandbox.project.join("pipe/SKILL.md")).status().unwrap().success()
        );
        let report = sandbox.scan();
        assert_eq!(files(&report), ["skill good/SKILL.md"]);
        assert_eq!(unreadable(&report), ["huge/SKILL.md", "pipe/SKILL.md"]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_utf8_is_audited() {
        use std::os::unix::ffi::OsStrExt;
        let sandbox = Sandbox::new(&[]);
        sandbox.write(std::ffi::OsStr::from_bytes(b"caf\xe9/SKILL.md"), "```sh\ngit push\n```");
        assert!(sandbox.checks().contains(&"ungated-step".into()));
    }
}

#[test]
fn a_command_that_only_points_to_its_procedure_has_that_procedures_steps() {
    let push = "```sh\ngit push\n```\n";
    let sandbox = Sandbox::new(&[
        (".claude/commands/ship.md", "Follow [the steps](../../.agent/workflows/send.md)."),
        (".claude/skills/tag/SKILL.md", "Do as `docs/tag.md` says."),
        (".claude/commands/log.md", "Run `git log`. See docs/history.md."),
        (".agent/workflows/send.md", push),
        ("docs/tag.md", push),
        ("docs/history.md", push),
    ]);
    let references: Vec<_> = files(&sandbox.scan()).into_iter().filter(|it| it.starts_with("reference")).collect();
    assert_eq!(references, ["reference .agent/workflows/send.md", "reference docs/tag.md"]);
    assert!(sandbox.run(&[]).stdout.contains("\n.claude/commands/ship.md "));
}
