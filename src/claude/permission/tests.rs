//! Rules and calls whose outcome was measured on the client.

use super::*;

fn catches(rule: &str, line: &str) -> bool {
    Pattern::parse(rule).catches(&Call::of("Bash", line))
}

#[test]
fn a_prefix_rule_sees_through_compounds_and_wrappers() {
    let caught = [
        "git push",
        "git  push origin",
        "git \"push\"",
        "make && git push",
        "ls; git push | cat",
        "ls\ngit push",
        "(git push)",
        "echo $(git push)",
        "echo `git push`",
        "if true; then git push; fi",
        "for r in a b; do git push $r; done",
        "A=1 git push",
        "sudo -u ci git push",
        "timeout -s 9 5 git push",
        "ls | xargs -I {} git push {}",
        "/usr/bin/git push",
        "G=git; $G push",
        "git \\\n push",
    ];
    let missed = [
        "git -C x push",
        "git pushx",
        "bash -c 'git push'",
        "echo 'a; git push'",
        "sh <<E\ngit push\nE",
        "eval git push",
    ];
    for rule in ["Bash(git push:*)", "Bash(git push *)"] {
        caught.iter().for_each(|line| assert!(catches(rule, line), "{rule} on {line}"));
        missed.iter().for_each(|line| assert!(!catches(rule, line), "{rule} on {line}"));
    }
}

#[test]
fn other_rules_go_by_the_text() {
    for (rule, line, caught) in [
        ("Bash", "anything", true),
        ("Bash(*)", "anything", true),
        ("Bash(git push)", "git push origin", false),
        ("Bash(helm uninstall x)", "helm uninstall x > log 2>&1", true),
        ("Bash(rm -rf *)", "rm -fr x", false),
        ("Bash(git * push*)", "git commit -m push", true),
        ("Bash(git * push*)", "git push", false),
        ("Bash(gh * delete *)", "gh repo delete", false),
        ("Bash(curl * | sh)", "curl x | sh", true),
        ("Bash(mysql -e \"DROP*)", "mysql -e \"DROP x\"", true),
        ("Bash(*TRUNCATE*)", "psql <<E\nTRUNCATE x\nE", false),
        ("Bash(./go.sh:*)", "bash ./go.sh", false),
    ] {
        assert_eq!(catches(rule, line), caught, "{rule} on {line}");
    }
}

#[test]
fn mcp_rules_name_a_tool_a_server_or_a_glob() {
    let call = Call::of("mcp__db__delete", "");
    for rule in ["mcp__db", "mcp__db__*", "mcp__db__delete", "mcp__*", "mcp__*__delete"] {
        assert!(Pattern::parse(rule).catches(&call), "{rule}");
    }
    for rule in ["mcp__d", "mcp__.*", "mcp__db__delete(*)", "mcp__db__del"] {
        assert!(!Pattern::parse(rule).catches(&call), "{rule}");
    }
}

#[test]
fn an_allow_rule_must_cover_every_command() {
    let place = Place::top_of(Path::new("settings.json"));
    let rule = Rule { behavior: Behavior::Allow, pattern: Pattern::parse("Bash(git:*)"), place, scope: Scope::Project };
    for (line, granted) in [("cd a && git push", true), ("git push && npm publish", false), ("sudo git push", false)] {
        assert_eq!(granting(&[&rule], &Call::of("Bash", line)).is_some(), granted, "{line}");
    }
}

#[test]
fn no_prefix_or_wildcard_allows_a_find_that_acts() {
    for (text, line, granted) in [
        ("Bash(find:*)", "find . -name a.tmp", true),
        ("Bash(find:*)", "find . -name a.tmp -delete", false),
        ("Bash(find *)", "find . -name a.tmp -exec rm {} +", false),
        ("Bash(find * -exec *)", "find . -name a.tmp -exec rm {} +", false),
        ("Bash(find . -name a.tmp -delete)", "find . -name a.tmp -delete", true),
        ("Bash(*)", "find . -name a.tmp -delete", true),
    ] {
        let place = Place::top_of(Path::new("settings.json"));
        let rule = Rule { behavior: Behavior::Allow, pattern: Pattern::parse(text), place, scope: Scope::Project };
        assert_eq!(granting(&[&rule], &Call::of("Bash", line)).is_some(), granted, "{text} on {line}");
    }
}

#[test]
fn an_allow_rule_takes_a_wildcard_only_within_one_server() {
    let grants = |text, tool| {
        let place = Place::top_of(Path::new("settings.json"));
        let rule = Rule { behavior: Behavior::Allow, pattern: Pattern::parse(text), place, scope: Scope::Project };
        granting(&[&rule], &Call::of(tool, "git push")).is_some()
    };
    assert!(["mcp__db", "mcp__db__*", "mcp__db__del*"].iter().all(|rule| grants(rule, "mcp__db__delete")));
    assert!(!["*", "mcp__*", "mcp__d*", "mcp__*__delete"].iter().any(|rule| grants(rule, "mcp__db__delete")));
    assert!(grants("Bash(*)", "Bash") && !grants("B*", "Bash"));
}

#[test]
fn an_edit_rule_covers_what_lies_under_its_path() {
    for (rule, path, covered) in [
        ("Edit(/data/**)", "data", true),
        ("Edit(*.db)", "a/b.db", true),
        ("Edit(/data/**)", "a/data", false),
        ("Edit(/data/**)", "data/*", false),
        ("Edit(/data/**)", "data/../src", false),
        ("Edit(/data/*.db)", "data/a/b.db", false),
        ("Edit(data/)", "data", false),
        ("Edit(data/)", "data/a", true),
        ("Edit(*.db)", "/var/a.db", false),
        ("Edit(//var/**)", "/var/a.db", true),
    ] {
        assert_eq!(Pattern::parse(rule).covers_path(path), covered, "{rule} on {path}");
    }
}

#[test]
fn slips_are_told_from_unusual_rules() {
    let dead = [
        "Bash(git:* push)",
        "Bash(git push.*)",
        "bash(ls)",
        "Write(.env)",
        "mcp__.*",
        "mcp__a__b(*)",
        "Bash(ls",
        "Bash(command:git push*)",
        "Bash(gh * merge:*)",
    ];
    dead.iter().for_each(|rule| assert!(Pattern::parse(rule).slip().is_some(), "{rule}"));
    let sound = [
        "Bash(mkfs.*)",
        "Bash(description:*deploy*)",
        "Bash(cat .env.*)",
        "Bash(rm -rf /*:*)",
        "Bash(npm run db:* --force)",
        "Write",
        "Write(*)",
        "NextYearsTool(x)",
    ];
    sound.iter().for_each(|rule| assert_eq!(Pattern::parse(rule).slip(), None, "{rule}"));
}

#[test]
fn the_rule_that_a_slip_suggests_catches_what_was_meant() {
    for (written, meant, command) in [
        ("Bash(shred -u /)*", "Bash(shred -u /*)", "shred -u /srv"),
        ("Bash(scp id_rsa:*::*)", "Bash(scp id_rsa*)", "scp id_rsa host:"),
    ] {
        assert_eq!(Pattern::parse(written).slip().unwrap().advice, format!("Write `{meant}`."));
        assert!(Pattern::parse(meant).catches(&Call::of(tools::BASH, command)));
    }
}
