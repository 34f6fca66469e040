//! Points the hooks in a part's frontmatter back at the folder of the skill that it was cut from.

use std::fs;
use std::path::{Path, PathBuf};

use super::Original;
use crate::claude::layout::FileKind;
use crate::claude::safety::HOOKS;
use crate::fix::{Error, header};
use crate::parse::frontmatter;
use crate::source::{Source, display_path};

/// Outside a plugin, a skill's hook finds the skill's own folder here.
const ROOT: &str = "CLAUDE_PLUGIN_ROOT";

/// Refuses a use of the variable that a longer path cannot replace.
pub fn repoint(text: &str, original: &Original) -> Result<String, Error> {
    let is_plain_skill = original.file.kind == FileKind::Skill && original.plugin.is_none();
    let Some(folder) = original.folder_with_files().filter(|_| is_plain_skill) else { return Ok(text.into()) };
    if !header::keys(text).contains_key(HOOKS) {
        return Ok(text.into());
    }
    let (header, body) = text.split_at(frontmatter::body_start(text));
    let name = &original.name;
    let forms = [format!("${{{ROOT}}}"), format!("${ROOT}")];
    let needs_quotes = name.contains(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
    let plain_uses = if needs_quotes { 0 } else { forms.iter().map(|form| header.matches(form).count()).sum() };
    let place = if header.matches(ROOT).count() > plain_uses {
        Some("its frontmatter".into())
    } else {
        script_that_reads_it(folder).map(|script| display_path(script.strip_prefix(folder).unwrap_or(&script)))
    };
    if let Some(place) = place {
        let problem = format!("has hooks, and {ROOT} in {place} would lead each part to a folder without their files");
        return Err(Error::file(&original.file.path, problem, "Find them from \"$CLAUDE_PROJECT_DIR\" instead"));
    }
    Ok(forms.iter().fold(header.to_owned(), |header, form| header.replace(form, &format!("{form}/../{name}"))) + body)
}

fn script_that_reads_it(folder: &Path) -> Option<PathBuf> {
    let found = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| match entry.path() {
        path if entry.file_type().is_ok_and(|it| it.is_dir()) => script_that_reads_it(&path),
        path if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) => None,
        path => Source::read(&path).is_ok_and(|it| it.text.contains(ROOT)).then_some(path),
    });
    found.min()
}
