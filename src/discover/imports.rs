//! The prose that a file brings in with `@path`.

use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::AgentFile;
use super::folder::Located;
use crate::claude::layout::FileKind;
use crate::limits;
use crate::source::Source;

/// Stands for a space that a backslash keeps within a path.
const ESCAPED_SPACE: &str = "\0";

/// The prose within the project that instructions and rules among `files` import, and that `unseen` accepts.
pub fn follow(files: &[AgentFile], root: &Located, unseen: &mut impl FnMut(&AgentFile) -> bool) -> Vec<AgentFile> {
    let imports_of = |file: &AgentFile| {
        let named = named_in(file, &Located::of(file).parent(), root).into_iter();
        let kind = FileKind::Instructions;
        Vec::from_iter(named.map(|at| AgentFile { path: at.shown.into(), absolute: at.absolute, kind, ..file.clone() }))
    };
    let mut all = Vec::new();
    let mut level: Vec<AgentFile> = files.iter().filter(|file| file.kind.is_standing()).cloned().collect();
    for _ in 0..limits::IMPORT_DEPTH {
        level = level.iter().flat_map(imports_of).filter(&mut *unseen).collect();
        all.extend(level.iter().cloned());
    }
    all
}

/// What a skill or a command attaches, by a path from the project's root. It is read as a reference of that file.
pub fn attached_to(file: &AgentFile, root: &Located) -> Vec<AgentFile> {
    named_in(file, root, root).into_iter().map(|at| at.into_reference_of(file)).collect()
}

fn named_in(file: &AgentFile, start: &Located, root: &Located) -> Vec<Located> {
    // An unreadable file is reported when it is audited.
    let Ok(source) = Source::read(&file.absolute) else { return Vec::new() };
    let reach = |target: &str| {
        let path = Path::new(target);
        let (start, path) = path.strip_prefix(&root.absolute).map_or((start, path), |inside| (root, inside));
        start.reach(path, root).filter(|at| is_prose(&at.absolute))
    };
    targets(&source.text, reach)
}

/// Code and data hold no procedure. Nor do a `Makefile`, a `.env`, a script or a program, which have no extension either.
fn is_prose(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_text = |source: Source| !source.text.starts_with("#!") && !source.text.contains('\0');
    match name.rsplit_once('.') {
        Some((_, extension)) => matches!(extension, "md" | "txt" | "rst") && path.is_file(),
        None => !name.ends_with("file") && Source::read(path).is_ok_and(is_text),
    }
}

fn targets<T>(markdown: &str, reach: impl Fn(&str) -> Option<T>) -> Vec<T> {
    let target = |word: &str| {
        let path = word.strip_prefix('@')?.split('#').next()?.trim_end_matches(['.', ',', ';', ':', ')']);
        reach(&path.replace(ESCAPED_SPACE, " "))
    };
    let in_text = |text: &str, edges: &[char]| -> Vec<T> {
        let text = text.replace("\\ ", ESCAPED_SPACE);
        text.split(|it: char| it.is_whitespace() || edges.contains(&it)).filter_map(target).collect()
    };
    // Most files name nothing, and need no parsing.
    if markdown.lines().filter(|line| line.contains('@')).all(|line| in_text(line, &['*', '[', ']', '>']).is_empty()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut in_code = false;
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => found.extend(in_text(&text, &[])),
            _ => {}
        }
    }
    found
}

#[test]
fn an_import_in_code_or_a_comment_is_not_one() {
    let markdown = "See @docs/git_flow.md, not `@a.md` or @someone.\n\n```\n@b.md\n```\n<!-- @c.md -->\n";
    assert_eq!(targets(markdown, |path| path.ends_with(".md").then(|| path.to_owned())), ["docs/git_flow.md"]);
}
