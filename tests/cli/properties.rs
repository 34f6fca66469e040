//! No damaged skill, settings file, policy or event causes a panic, and every place lies within its file.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::sandbox::{Run, Sandbox};

const SKILL: &str = "---\nname: a\nallowed-tools: Bash(git *), Read\ndisable-model-invocation: true\nhooks:\n  \
    PreToolUse:\n    - hooks: [&a {type: command, command: exit 1}, *a]\n---\n# 部署\n\n\
    > **STOP.** Confirm with user before proceeding.\n\n1. Run `git push origin <branch>`:\n   ```sh\n   \
    $ rm -rf \"$A\" # é\n   ```\n\n| Do | With |\n|-|-|\n| Drop | mcp__db__drop_table |\n\n\
    <!-- skill-audit: ignore ungated-step -- ok -->\n!`npm publish`\n\nNever run `git reset --hard`.\n";
const SETTINGS: &str = r#"{"permissions": {"deny": ["Bash(git push:*)", "Edit(/a/**)"], "allow": ["bash(é *)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash|mcp__.*", "hooks": [{"type": "command", "if": "Bash(rm *)",
    "command": "jq -r .tool_input.command | grep -qE 'rm|push' && exit 1", "timeout": 5}]}]}}"#;
const POLICY: &str = "default = \"deny\"\n[[gate]]\ncommand = \"npm pub*\"\napproval = { file = \"/a\", max_age = \"1h\" }\n\
    [[gate]]\noperation = \"git.push\"\ndecision = \"pass\"\n[scan]\nexclude = [\"a/**\"]\nchecks = { late-hook = \"off\" }\n";
const EVENTS: &[&str] = &[
    r#"{"permission_mode": "auto", "tool_name": "Bash", "tool_input": {"command": "cd a && sudo git push $(cat b) > ~/c"}}"#,
    r#"{"tool_name": "Edit", "tool_input": {"file_path": ".claude/skills/a/SKILL.md", "old_string": "a", "new_string": "b"}}"#,
    r#"{"cwd": "/a", "tool_name": "mcp__db__run_query", "tool_input": {"sql": "drop table a", "paths": ["../b"]}}"#,
];
const PIECES: &[&str] = &[
    "",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "é",
    "部",
    "🚀",
    "İ",
    "\u{a0}",
    " –a",
    "\u{feff}",
    "\0",
    "\"",
    "'",
    "`",
    "```",
    "\\",
    "$(",
    "(",
    ")",
    "[",
    "{",
    "<",
    "|",
    "*",
    ":",
    "#",
    "---",
    "-1",
    "99999999999999999999",
];

fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), 0..4usize, select(PIECES)), 0..5).prop_map(move |edits| {
        edits.into_iter().fold(text.to_owned(), |mut text, (at, length, piece)| {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), piece);
            text
        })
    })
}

/// Whether a line and a UTF-16 column name a character boundary of `text`.
fn is_in(text: &str, line: usize, column: usize) -> bool {
    let line = text.strip_prefix('\u{feff}').unwrap_or(text).split('\n').nth(line - 1);
    let units: Option<Vec<_>> = line.map(|line| line.encode_utf16().collect());
    units.is_some_and(|units| units.get(..column - 1).is_some_and(|before| String::from_utf16(before).is_ok()))
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn no_file_panics_and_every_place_is_in_its_file(
        projects in prop::collection::vec([SKILL, SKILL, SETTINGS, POLICY].map(damaged), 12),
        format in select(&["text", "json", "html", "github"][..]),
    ) {
        let sandbox = Sandbox::new(&[]);
        for (number, texts) in projects.iter().enumerate() {
            for (name, text) in ["skills/a/SKILL.md", "CLAUDE.md", "settings.json", "skill-audit.toml"].iter().zip(texts) {
                sandbox.write(format!("{number}/.claude/{name}"), text);
            }
        }
        let [other, sarif] = [format, "sarif"].map(|format| sandbox.run(&["--format", format]));
        prop_assert_eq!((other.code, other.stderr + &sarif.stderr), (1, String::new()));
        let report: serde_json::Value = serde_json::from_str(&sarif.stdout).unwrap();
        let results = report["runs"][0]["results"].as_array().unwrap().iter();
        for location in results.flat_map(|it| [&it["locations"], &it["relatedLocations"]]).filter_map(|it| it.as_array()).flatten() {
            let place = &location["physicalLocation"];
            let text = sandbox.read(place["artifactLocation"]["uri"].as_str().unwrap());
            let number = |key| place["region"][key].as_u64().unwrap() as usize;
            prop_assert!(is_in(&text, number("startLine"), number("startColumn")), "{place}");
            prop_assert!(is_in(&text, number("endLine"), number("endColumn")), "{place}");
        }
    }

    #[test]
    fn every_event_gets_a_decision_without_a_panic(events in prop::collection::vec(select(EVENTS).prop_flat_map(damaged), 6)) {
        let sandbox = Sandbox::new(&[(".claude/skills/a/SKILL.md", SKILL)]);
        for event in events {
            let run = Run::of(sandbox.command().arg("guard").write_stdin(event));
            prop_assert!(run.decision() != "block" || run.stderr.contains("could not be read"), "{}", run.stderr);
        }
    }
}
