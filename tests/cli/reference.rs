//! The reference pages under `docs/` are made from the source, and are current.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use skill_audit::catalog::operation_ids;
use skill_audit::checks::{self, Check};
use skill_audit::limits::*;
use toml::Value;

use crate::repository::{self, catalog_entries};
use crate::sandbox::Sandbox;

const UPDATE: &str = "UPDATE_DOCS=1 cargo test --test cli reference::";

fn assert_current(name: &str, title: &str, source: &str, body: &str) {
    let page = format!("# {title}\n\n<!-- Generated from {source}: {UPDATE} -->\n\n{body}");
    let path = repository::path(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page, "{name} is stale: run `{UPDATE}`");
}

#[test]
fn checks() {
    let row = |check: &&Check| format!("| [`{0}`](#{0}) | {1} | {2} |\n", check.id, check.severity.name(), check.what);
    let section = |check: &&Check| format!("\n## {}\n\n{}\n", check.id, check.page());
    let body = format!(
        "`skill-audit explain CHECK` prints any of these pages.\n\n\
         | Check | Default | Fires when |\n| --- | --- | --- |\n{}{}",
        checks::ALL.iter().map(row).collect::<String>(),
        checks::ALL.iter().map(section).collect::<String>(),
    );
    assert_current("docs/checks.md", "Checks", "src/checks", &body);
}

#[test]
fn command_line() {
    let sandbox = Sandbox::new(&[]);
    let fenced = |help: &str| {
        let lines = help.lines().map(|line| line.trim_end().replace(".exe", "") + "\n");
        format!("```text\n{}```\n", lines.collect::<String>())
    };
    let help = sandbox.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    // The options of `scan` are those of the bare command.
    let names = listed.filter_map(|line| line.split(' ').nth(2)).filter(|name| !["", "scan", "help"].contains(name));
    let sections = names.map(|name| format!("\n## {name}\n\n{}", fenced(&sandbox.run(&[name, "--help"]).stdout)));
    assert_current("docs/cli.md", "The command line", "src/cli", &(fenced(&help) + &sections.collect::<String>()));
}

#[test]
fn limits() {
    let (size, number) = (|bytes: u64| format!("{} MiB", bytes >> 20), |count: usize| count.to_string());
    let rows = [
        ("A Markdown, settings, policy or script file", size(FILE_BYTES), UNREAD),
        ("Files and folders in one scan", number(WALKED_ENTRIES), "`unreadable`"),
        ("A baseline", size(BASELINE_BYTES), "exit status 2"),
        ("Nesting of settings", number(JSON_DEPTH), "`settings-dropped`"),
        ("Nesting of a policy", number(TOML_DEPTH), "`unreadable`; the guard denies every step"),
        ("Nesting of frontmatter", number(YAML_DEPTH), "its safety keys earn no credit"),
        ("What YAML aliases expand to", size(YAML_COPIED_BYTES as u64), "`unreadable`"),
        ("Words in one command or shell script", number(SHELL_WORDS), UNREAD),
        ("Nesting of `$(…)` and `${…}`", number(SHELL_NESTING), UNREAD),
        ("Open parentheses", number(SHELL_OPENINGS), UNREAD),
        ("Scripts that call each other", format!("{SCRIPT_DEPTH} deep"), UNREAD),
        ("Nesting of blocks, wrappers and functions together", number(COMMAND_DEPTH), UNREAD),
        ("Text handled in following one call", format!("about {}", size(COMMAND_WORK as u64)), UNREAD),
        ("The scripts of another hook", format!("{} KiB", HOOK_BYTES >> 10), UNKNOWN),
        ("Nesting within another hook", number(HOOK_NESTING), UNKNOWN),
        ("Steps in tracing another hook", number(HOOK_STEPS), UNKNOWN),
        ("A hook event", size(EVENT_BYTES as u64), BLOCKED),
        ("Nesting of an MCP tool's input", number(EVENT_DEPTH), BLOCKED),
        ("The guard's time for one event", format!("{} s", GUARD_TIME.as_secs()), BLOCKED),
        ("The approval commands of one call", format!("{} s", APPROVAL_TIME.as_secs()), "the guard denies"),
    ];
    const UNREAD: &str = "`unreadable`; the guard asks";
    const UNKNOWN: &str = "its answer is unknown";
    const BLOCKED: &str = "the guard blocks";
    let rows = rows.map(|(what, limit, past)| format!("| {what} | {limit} | {past} |\n")).concat();
    let body = format!(
        "Input past a limit is refused quickly, and the other files are still audited.\n\n\
         | What | Limit | Past it |\n| --- | --- | --- |\n{rows}\n\
         Markdown may nest to any depth. The first {LISTED_FILES} packages of a workspace, or files of tasks, are searched, \
         and a task\nbeyond them is judged by its name.\n\n\
         Time and memory grow in step with the input. The exception is inherent: each step is tried against each rule, \
         hook and\npolicy entry of its project, and follows its own scripts.\n\n\
         The guard also blocks when it panics, overflows its stack, runs out of memory or cannot read its event.\n"
    );
    assert_current("docs/limits.md", "Limits", "src/limits.rs", &body);
}

#[test]
fn operations() {
    let (operations, verbs) = (by_id("operation"), by_id("verb"));
    let ids = operation_ids();
    let by_words = ids.iter().filter(|id| !operations.contains_key(*id)).filter_map(|id| id.split_once('.'));
    let families: BTreeSet<_> = by_words.map(|(family, _)| format!("`{family}`")).collect();
    let body = format!(
        "The ids that reports show and a [policy](guard.md#the-policy) names. Any prefix names a family: `git`, \
         `git.push`.\n`skill-audit explain -- COMMAND` shows the id of a command.\n\n\
         ## Listed commands\n\n{}\n\
         ## Found by their words\n\n\
         A call that no entry above matches may still be judged by its words. Its id is then `FAMILY.VERB`, such as \
         `cli.delete`.\nThe families are {}.\n\n{}",
        table("Operation", &operations),
        Vec::from_iter(families).join(", "),
        table("Verb", &verbs),
    );
    assert_current("docs/operations.md", "Operations", "rules/", &body);
}

/// The first entry of each id.
fn by_id(section: &str) -> BTreeMap<String, Value> {
    catalog_entries(section).into_iter().rev().map(|entry| (entry["id"].as_str().unwrap().into(), entry)).collect()
}

fn table(heading: &str, entries: &BTreeMap<String, Value>) -> String {
    let row = |(id, entry): (&String, &Value)| {
        let [category, why] = ["category", "why"].map(|key| entry[key].as_str().unwrap());
        let mut examples = entry["gate"].as_array().unwrap().iter().filter_map(Value::as_str);
        let example = examples.find(|text| !text.contains(['\n', '`', '|'])).map(|text| format!("`{text}`"));
        format!("| `{id}` | {category} | {why} | {} |\n", example.unwrap_or_default())
    };
    let rows: String = entries.iter().map(row).collect();
    format!("| {heading} | Category | Effect | Example |\n| --- | --- | --- | --- |\n{rows}")
}
