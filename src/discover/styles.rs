//! The output style that a project's settings choose, which the model reads as it does a CLAUDE.md.

use std::fs;

use super::folder::{Folder, Root};
use super::{AgentFile, is_markdown, manifest};
use crate::claude::layout::{self, FileKind};
use crate::parse::frontmatter::Frontmatter;
use crate::source::Source;

/// A style goes by its file's name or by its `name`.
pub fn active(root: &Root) -> Vec<AgentFile> {
    let config = Folder::config_of(root);
    let folder = config.at.join("output-styles");
    let Ok(entries) = fs::read_dir(&folder.absolute) else { return Vec::new() };
    let settings = [layout::SETTINGS, layout::LOCAL_SETTINGS].map(|it| manifest::json(&config.at.absolute.join(it)));
    let is_chosen = |name: Option<&str>| name.is_some() && settings.iter().any(|it| it["outputStyle"].as_str() == name);
    let is_active = |source: Source| {
        is_chosen(source.path.file_stem().and_then(|stem| stem.to_str()))
            || is_chosen(Frontmatter::parse(&source).get("name").and_then(|entry| entry.node.as_str()))
    };
    let styles = entries.flatten().map(|entry| folder.join(entry.file_name())).filter(|at| is_markdown(at.name()));
    let active = styles.filter(|at| Source::read(&at.absolute).is_ok_and(is_active));
    active.map(|at| config.file(at, FileKind::Instructions)).collect()
}
