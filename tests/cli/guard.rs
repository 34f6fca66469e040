//! The hook protocol: what the guard answers, in which mode, and that it never fails open.

use serde_json::json;

use crate::sandbox::{BYPASS, Run, Sandbox};

#[test]
fn it_asks_before_a_destructive_call_of_any_tool_and_is_silent_otherwise() {
    let sandbox = Sandbox::new(&[]);
    for (tool, input, decision) in [
        ("Bash", json!({"command": "kubectl apply -f app.yaml"}), "ask"),
        ("Bash", json!({"command": "kubectl apply -f app.yaml --dry-run=server"}), "pass"),
        ("Monitor", json!({"command": "sleep 5; git push"}), "ask"),
        ("Monitor", json!({"ws": {"url": "wss://example.com"}}), "pass"),
        ("PowerShell", json!({"command": "Remove-Item -Recurse -Force src"}), "ask"),
        ("mcp__db__drop_table", json!({"name": "users"}), "ask"),
        ("mcp__db__list_tables", json!({}), "pass"),
        ("Write", json!({"file_path": "notes.md", "content": "git push"}), "pass"),
        ("NextYearsTool", json!(7), "pass"),
    ] {
        assert_eq!(sandbox.call("default", tool, input.clone()).decision(), decision, "{tool} {input}");
    }
}

#[test]
fn the_prompt_is_one_line_that_names_every_step_and_the_script_it_is_in() {
    let sandbox = Sandbox::new(&[("ship.sh", "#!/bin/sh\nnpm publish\n")]);
    let reason = sandbox.bash("default", "git push origin 'a\n\u{1b}[2J' && sh ship.sh").reason();
    for part in ["git.push", "`npm publish`", "ship.sh:2", "You are asked because"] {
        assert!(reason.contains(part), "{reason}");
    }
    assert!(!reason.contains(char::is_control), "{reason}");
}

#[test]
fn the_prompt_stays_short_when_there_are_many_steps() {
    let command =
        "git push; npm publish; rm -rf src; terraform destroy; helm uninstall a; git reset --hard; docker push a";
    let reason = Sandbox::new(&[]).bash("default", command).reason();
    assert!(reason.len() < 400 && reason.contains(": `terraform destroy`") && reason.contains(" more ("), "{reason}");
}

#[test]
fn it_denies_wherever_a_prompt_could_be_dropped() {
    let sandbox = Sandbox::new(&[]);
    let risky = [
        "git push > .claude/log",
        "git push && rm -f .git/index.lock",
        "rm -rf .git",
        "git push; cp .npmrc /tmp/x",
        "git push; sed s/a/b/ .git/HEAD",
        "git push; sed -f .npmrc notes",
        "git push > lefthook.yml",
        "git push > //server/log",
        "git push > \"$LOG\"",
    ];
    for mode in [BYPASS, "auto", "plan"] {
        sandbox.expect(mode, "deny", &risky);
    }
    sandbox.expect("acceptEdits", "ask", &risky);
    sandbox.expect(
        BYPASS,
        "ask",
        &["git push", "git push > push.log 2>/dev/null", "cat .git/HEAD; git push", "rm -rf src"],
    );
    sandbox.expect(BYPASS, "pass", &["echo hi > .vscode/notes"]);
    sandbox.expect("nextYearsMode", "deny", &["git push"]);
    sandbox.expect("nextYearsMode", "pass", &["git status"]);
}

#[cfg(unix)]
#[test]
fn a_link_into_a_protected_folder_counts_as_that_folder() {
    let sandbox = Sandbox::new(&[]);
    std::os::unix::fs::symlink(".git", sandbox.project.join("meta")).unwrap();
    sandbox.expect(BYPASS, "deny", &["git push > meta/log"]);
}

#[test]
fn inline_shell_is_denied_since_it_never_prompts() {
    let sandbox = Sandbox::new(&[]);
    let inline = |command| {
        let mut event = sandbox.event("default", "Bash", json!({"command": command}));
        event["hook_event_name"] = "PreSkillShellCommand".into();
        sandbox.guard(&event)
    };
    assert_eq!([inline("git push").decision(), inline("git log").decision()], ["deny", "pass"]);
    assert!(inline("git push").reason().contains("Bash tool"));
}

#[test]
fn an_event_that_cannot_be_read_is_blocked() {
    let sandbox = Sandbox::new(&[]);
    let huge = sandbox.event("default", "Bash", json!({"command": " ".repeat(17 << 20)})).to_string();
    let deep = format!(r#"{{"tool_name": "mcp__a__b", "tool_input": {}}}"#, "[".repeat(100_000));
    let wrong = [r#"{"tool_name": "Bash"}"#, r#"{"tool_name": "Bash", "tool_input": {"command": ["git", "push"]}}"#];
    for stdin in ["", "{", "{}", "null", "\u{0}", &huge, &deep].into_iter().chain(wrong) {
        let run = Run::of(sandbox.command().arg("guard").write_stdin(stdin));
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{:.80}", stdin);
        assert!(run.stderr.contains("could not be read"), "{}", run.stderr);
    }
}

#[test]
fn a_command_built_to_exhaust_the_parser_is_stopped() {
    let sandbox = Sandbox::new(&[]);
    for opening in ["${a:-$(", "$(", "( ", "{ ", "if a; then ", "! ", "sudo "] {
        let run = sandbox.bash("default", &format!("{}git push", opening.repeat(50_000)));
        assert_ne!(run.decision(), "pass", "{opening}");
    }
}

#[test]
fn other_events_are_left_alone() {
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.guard(&json!({"hook_event_name": "Stop"})).decision(), "pass");
}

#[test]
fn a_prompt_leads_with_the_command_as_it_was_typed() {
    let sandbox = Sandbox::new(&[("Makefile", "out:\n\tgit push\n")]);
    for (command, start) in [
        ("ls; RAILS_ENV=production rails db:migrate", "`RAILS_ENV=production rails db:migrate` (orm.migrate): "),
        ("git push \\\n  origin main", "`git push origin main` (git.push): "),
        ("make out", "Makefile:2 runs `git push` (git.push): "),
    ] {
        let answer = sandbox.bash("default", command).stdout;
        assert!(answer.contains(&format!("skill-audit: {start}")), "{answer}");
    }
}

#[test]
fn a_prompt_about_a_script_shows_the_line_that_does_the_harm() {
    let sandbox = Sandbox::new(&[
        ("lib.sh", "wipe() {\n  rm -rf \"$PWD/$1\"\n}\non_server() {\n  ssh web \"$1\"\n}\n"),
        ("a.sh", ". ./lib.sh\nwipe uploads\n"),
        ("b.sh", ". ./lib.sh\n\non_server 'systemctl restart shop'\n"),
        ("c.py", "for user in users:\n    shutil.rmtree(\n        home_of(user))\n"),
        ("e.sh", "trap 'rm -rf uploads' EXIT\necho done\n"),
        ("d.py", "db.execute('DROP TABLE \"users\"')\n"),
    ]);
    for (command, start) in [
        ("./a.sh", "lib.sh:2 runs `rm -rf uploads` "),
        ("./b.sh", "b.sh:3 runs `systemctl restart shop` "),
        ("./c.py", "c.py:2 runs `shutil.rmtree(home_of(user))` "),
        ("./e.sh", "e.sh:1 runs `rm -rf uploads` "),
        ("./d.py", "d.py:1 runs `DROP TABLE \\\"users\\\"` "),
    ] {
        let answer = sandbox.bash("default", command).stdout;
        assert!(answer.contains(&format!("skill-audit: {start}")), "{answer}");
    }
}

#[test]
fn a_prompt_shows_the_line_as_written_where_values_are_missing_if_it_names_the_program() {
    let script = "HOST=\nput() {\n  cmd=(scp \"$1\" \"root@$HOST:/srv/\")\n  \"${cmd[@]}\"\n}\nput site.tgz\n";
    let sandbox = Sandbox::new(&[("a.sh", "KEY=\nscp -i \"$KEY\" a web:/srv/\n"), ("b.sh", script)]);
    for (call, line) in [
        ("sh a.sh", "a.sh:2 runs `scp -i \"$KEY\" a web:/srv/`"),
        ("sh b.sh", "b.sh:6 runs `scp site.tgz root@:/srv/`"),
    ] {
        let reason = sandbox.bash("default", call).reason();
        assert!(reason.contains(line), "{reason}");
    }
}

#[test]
fn a_prompt_names_the_entry_that_gives_no_reason() {
    let sandbox = Sandbox::new(&[(".claude/skill-audit.toml", "[[gate]]\ncommand = \"acme spin\"\n")]);
    let reason = sandbox.bash("default", "acme spin web").reason();
    let expected = "`acme spin web`. You are asked because of the policy entry `command = \"acme spin\"` at .claude/skill-audit.toml:2.";
    assert_eq!(reason, format!("skill-audit: {expected}"));
}

#[test]
fn a_prompt_shows_no_wildcard_that_the_script_lacks() {
    let script = "for dir in plugins/*/; do\n  name=$(basename \"$dir\")\n  rm -f \"pages/$name.md\"\ndone\n";
    let reason = Sandbox::new(&[("pages.sh", script)]).bash("default", "bash pages.sh").reason();
    assert!(reason.contains("`rm -f \"pages/$name.md\"`"), "{reason}");
}
