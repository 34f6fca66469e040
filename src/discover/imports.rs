//! The `@path` imports of a project's instructions.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::folder::Located;
use super::{AgentFile, is_markdown};
use crate::claude::layout::FileKind;
use crate::limits;
use crate::source::Source;

/// The Markdown within the project that `files` import, and that `unseen` accepts.
pub fn follow(files: &[AgentFile], root: &Located, unseen: &mut impl FnMut(&AgentFile) -> bool) -> Vec<AgentFile> {
    let mut all = Vec::new();
    let mut level: Vec<AgentFile> = files.iter().filter(|file| file.kind == FileKind::Instructions).cloned().collect();
    for _ in 0..limits::IMPORT_DEPTH {
        level = level.iter().flat_map(|file| imports_of(file, root)).filter(&mut *unseen).collect();
        all.extend(level.iter().cloned());
    }
    all
}

fn imports_of(file: &AgentFile, root: &Located) -> Vec<AgentFile> {
    // An unreadable file is reported when it is audited.
    let Ok(source) = Source::read(&file.absolute) else { return Vec::new() };
    let here = Located::of(file).parent();
    let imported = |at: Located| AgentFile { path: at.shown.into(), absolute: at.absolute, ..file.clone() };
    targets(&source.text).into_iter().filter_map(|target| here.reach(target.as_ref(), root)).map(imported).collect()
}

fn targets(markdown: &str) -> Vec<String> {
    let target = |word: &str| {
        let path = word.strip_prefix('@')?.trim_end_matches(['.', ',', ';', ':', ')']);
        is_markdown(path.as_ref()).then(|| path.to_owned())
    };
    let at_signs = memchr::memchr_iter(b'@', markdown.as_bytes());
    let word_at = |at: usize| markdown[at..].split(|c: char| c.is_whitespace() || c == '*').next();
    if !at_signs.filter_map(word_at).any(|word| target(word).is_some()) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut in_code = false;
    for event in TextMergeStream::new(Parser::new(markdown)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => found.extend(text.split_whitespace().filter_map(target)),
            _ => {}
        }
    }
    found
}

#[test]
fn an_import_in_code_or_a_comment_is_not_one() {
    let markdown = "See @docs/git_flow.md, not `@a.md` or @someone.\n\n```\n@b.md\n```\n<!-- @c.md -->\n";
    assert_eq!(targets(markdown), ["docs/git_flow.md"]);
}
