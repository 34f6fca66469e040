//! The examples and links of the READMEs and `docs/` work.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::repository::{self, files_under};
use crate::sandbox::{POLICY, Run, Sandbox};

const DEMO: &str = "fixtures/demo";
/// In shown output, a line that stands for any number of lines.
const SKIP: &str = "...";

#[derive(Default)]
struct Page {
    /// The language and the text of each.
    fences: Vec<(String, String)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (mut page, mut text, mut language) = (Self::default(), String::new(), String::new());
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (name.to_string(), String::new())
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Text(part) | Event::Code(part) => text += &part,
                Event::End(TagEnd::CodeBlock) => page.fences.push((std::mem::take(&mut language), text.clone())),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
}

fn pages() -> Vec<String> {
    let top = fs::read_dir(repository::path("")).unwrap().map(|entry| entry.unwrap().file_name().display().to_string());
    top.filter(|name| name.ends_with(".md")).chain(files_under("docs", "md")).collect()
}

/// The page and the text of each fence of a language.
fn fences(language: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for name in pages() {
        let own = Page::read(&repository::path(&name)).fences.into_iter().filter(|(own, _)| own == language);
        found.extend(own.map(|(_, text)| (name.clone(), text)));
    }
    assert!(!found.is_empty(), "no {language} fence");
    found
}

/// The demo is the project, unless the example names it by its place in the repository.
fn sandbox_for(example: &str) -> Sandbox {
    Sandbox::fixture_at("demo", if example.contains(DEMO) { DEMO } else { "" })
}

/// Runs a line as far as its first pipe or redirection, with no shell. None if it starts another program.
fn run(sandbox: &Sandbox, page: &str, line: &str) -> Option<Run> {
    let words = shlex::split(line)?;
    let variables: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
    let (_, rest) = words[variables.len()..].split_first().filter(|(program, _)| *program == "skill-audit")?;
    let args = rest.iter().take_while(|word| !["|", "||", "&&", ">"].contains(&word.as_str()));
    let run = Run::of(sandbox.command().envs(variables).args(args));
    assert!(matches!(run.code, 0 | 1), "{page}: `{line}` ended with {}:\n{}", run.code, run.stderr);
    Some(run)
}

fn shows(shown: &[&str], actual: &[&str]) -> bool {
    match (shown, actual) {
        ([SKIP, rest @ ..], _) => (0..=actual.len()).any(|skipped| shows(rest, &actual[skipped..])),
        ([first, rest @ ..], [line, later @ ..]) => first.trim_end() == line.trim_end() && shows(rest, later),
        _ => shown.is_empty() && actual.is_empty(),
    }
}

#[test]
fn every_command_runs() {
    let mut runs = 0;
    for (page, text) in fences("sh") {
        let sandbox = sandbox_for(&text);
        runs += text.lines().filter_map(|line| run(&sandbox, &page, line)).count();
    }
    assert!(runs > 10);
}

#[test]
fn shown_output_is_real() {
    for (page, text) in fences("console") {
        let (sandbox, lines) = (sandbox_for(&text), Vec::from_iter(text.lines()));
        for exchange in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
            let Some(run) = run(&sandbox, &page, exchange[0].trim_start_matches("$ ")) else { continue };
            let output = run.stderr + &run.stdout;
            assert!(shows(&exchange[1..], &Vec::from_iter(output.lines())), "{page}:\n{}\n{output}", exchange[0]);
        }
    }
}

#[test]
fn every_policy_is_valid_and_other_data_parses() {
    for (page, text) in fences("toml") {
        let table: toml::Table = text.parse().unwrap_or_else(|error| panic!("{page}: {error}"));
        if ["default", "gate", "scan"].iter().any(|key| table.contains_key(*key)) {
            assert_eq!(Sandbox::new(&[(POLICY, &text)]).checks(), [""; 0], "{page}:\n{text}");
        }
    }
    for (page, text) in fences("json") {
        assert!(serde_json::from_str::<serde_json::Value>(&text).is_ok(), "{page}:\n{text}");
    }
    for (page, text) in fences("yaml") {
        assert!(serde_saphyr::from_str::<serde_json::Value>(&text).is_ok(), "{page}:\n{text}");
    }
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for name in pages() {
        let path = repository::path(&name);
        for link in Page::read(&path).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(&target).anchors.iter().any(|own| own == anchor)) {
                broken.push(format!("{name}: {link}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
