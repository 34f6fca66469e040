//! Files are kept whole and as they were saved, and the patch is what `--write` does.

use super::*;

#[test]
fn the_patch_gives_the_same_tree_as_writing() {
    let crlf = DEPLOY.replace('\n', "\r\n");
    let sandbox = Sandbox::new(&[
        ("skills/crlf/SKILL.md", &crlf),
        ("skills/no end/SKILL.md", DEPLOY.trim_end()),
        ("skills/部署/SKILL.md", &format!("\u{feff}{DEPLOY}")),
        ("skills/lone-cr/SKILL.md", &DEPLOY.replace("Rollout", "Roll\rout")),
    ]);
    sandbox.write("skills/latin/SKILL.md", [DEPLOY.as_bytes(), b"caf\xe9 \xef\xbf\xbd \xf0\x9f\n"].concat());
    if cfg!(unix) {
        sandbox.write("skills/a\"b\\c\td/SKILL.md", DEPLOY);
    }
    let before = sandbox.tree();
    let fixed = sandbox.round_trip(&[]);
    assert!(before.iter().all(|(path, bytes)| bytes.is_none() || fixed[path] != *bytes));

    sandbox.apply_patch_of(&["fix"]);
    assert_eq!(sandbox.tree(), fixed);
    assert!(!sandbox.read("skills/crlf/SKILL.md").replace("\r\n", "").contains('\n'));
    sandbox.apply_patch_of(&["fix", "--undo"]);
    assert_eq!(sandbox.tree(), before);
}

#[test]
fn settings_that_the_client_would_drop_stop_everything() {
    for (settings, line) in [("{\n  \"model\": \"x\",\n}\n", 3), ("{\n  \"model\": 3\n}\n", 2), ("[]", 1)] {
        let sandbox = Sandbox::new(&[(SKILL, DEPLOY), (SETTINGS, settings)]);
        let message = sandbox.refusal(&["fix", "--write"]);
        let names_line = |line: usize| message.contains(&format!("{SETTINGS}:{line} "));
        assert!(names_line(line) || names_line(line - 1), "{message}");
    }
}

#[test]
fn a_header_that_is_never_closed_takes_no_hook() {
    let sandbox = Sandbox::skill("---\ndescription: Ships.\nRun `git push`.\n");
    assert!(sandbox.refusal(&["fix", "--scope", "skill", "--write"]).contains("cannot safely take a hook"));
}

#[test]
fn an_unclosed_header_may_end_in_a_wide_character() {
    Sandbox::skill("---\ndescription: 部署\n\nRun `git push`.\n").round_trip(&[]);
}

#[test]
fn a_read_only_file_stops_everything() {
    let sandbox = Sandbox::skill(DEPLOY);
    let mut permissions = fs::metadata(sandbox.project.join(SKILL)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.project.join(SKILL), permissions).unwrap();
    assert!(sandbox.refusal(&["fix", "--write"]).contains("SKILL.md is read-only"));
}

#[test]
fn a_utf16_skill_is_gated_and_left_as_it_is() {
    let sandbox = Sandbox::new(&[]);
    let bytes: Vec<_> = format!("\u{feff}{DEPLOY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write(SKILL, &bytes);
    assert!(sandbox.fix(&[]).stderr.contains("UTF-16"));
    assert_eq!(fs::read(sandbox.project.join(SKILL)).unwrap(), bytes);
    assert!(sandbox.read(SETTINGS).contains("skill-audit guard"));
}

#[test]
fn runs_at_once_end_as_one_run_does() {
    let sandbox = Sandbox::new(&[]);
    for index in 0..20 {
        sandbox.write(format!("skills/s{index}/SKILL.md"), DEPLOY);
    }
    let fixed = sandbox.round_trip(&[]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| sandbox.run(&["fix", "--write"]));
        }
    });
    assert_eq!(sandbox.tree(), fixed);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_and_its_targets_mode_are_kept() {
        let sandbox = Sandbox::new(&[(SKILL, DEPLOY), ("dotfiles/claude.json", "{}\n")]);
        let target = sandbox.project.join("dotfiles/claude.json");
        fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
        symlink("../dotfiles/claude.json", sandbox.project.join(SETTINGS)).unwrap();
        let fixed = sandbox.round_trip(&[]);
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o600);
        sandbox.apply_patch_of(&["fix"]);
        assert_eq!(sandbox.tree(), fixed);
        assert!(sandbox.project.join(SETTINGS).is_symlink());
    }

    #[test]
    fn links_out_of_the_project_into_git_or_to_nowhere_are_refused() {
        for (target, cause) in
            [("../../home/s.json", "out of the project"), ("../.git/s.json", "into .git"), ("gone.json", "link")]
        {
            let sandbox = Sandbox::new(&[(SKILL, DEPLOY), ("../home/s.json", "{}"), (".git/s.json", "{}")]);
            symlink(target, sandbox.project.join(SETTINGS)).unwrap();
            assert!(sandbox.refusal(&["fix", "--write"]).contains(cause), "{target}");
            assert_eq!(sandbox.run(&["fix", "--write", "--follow-links"]).code == 0, target.contains("home"));
        }
    }

    #[test]
    fn a_file_size_limit_leaves_no_trace() {
        let sandbox = Sandbox::new(&[("skills/demo/SKILL.md", &format!("{DEPLOY}{}", "\nText.\n".repeat(4000)))]);
        let before = sandbox.tree();
        let mut shell = assert_cmd::Command::new("sh");
        shell.current_dir(&sandbox.project).env("HOME", &sandbox.home).env_remove("CLAUDE_CONFIG_DIR");
        let run = Run::of(shell.args(["-c", "ulimit -f 16; exec \"$0\" fix --write", crate::sandbox::BINARY]));
        assert_eq!(run.code, 2, "{}", run.stderr);
        assert_eq!(sandbox.tree(), before);
    }
}

#[test]
fn a_file_that_git_ignores_is_named() {
    for (ignored, is_named) in [(".claude/\n", true), (".claude/*\n!.claude/skills\n!.claude/*.json\n", false)] {
        let sandbox = Sandbox::skill(DEPLOY);
        sandbox.write(".gitignore", ignored);
        let mut git = std::process::Command::new("git");
        assert!(
            git.args(["init", "-q"])
                .current_dir(&sandbox.project)
                .env("HOME", &sandbox.home)
                .status()
                .unwrap()
                .success()
        );
        let said = sandbox.fix(&[]).stderr;
        let warning = said.split_once("git ignores these").map_or("", |(_, rest)| rest);
        assert_eq!(warning.contains("\n  .claude/settings.json\n"), is_named, "{said}");
    }
}
