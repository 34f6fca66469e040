//! The destructive steps and the checkpoints of a Markdown file.

mod model;

pub use model::*;

use crate::classify::command::Context;
use crate::discover::AgentFile;
use crate::parse::frontmatter::Frontmatter;
use crate::source::Source;

pub fn classify(file: &AgentFile, source: &Source, _context: &Context) -> Document {
    Document {
        file: file.clone(),
        frontmatter: Frontmatter::parse(source),
        language: Default::default(),
        steps: Vec::new(),
        checkpoints: Vec::new(),
        prohibitions: Vec::new(),
        waivers: Vec::new(),
        read_only_claim: None,
        unreadable: Vec::new(),
    }
}

/// Lets the standing rules of a project's instructions cover the steps of its other files.
pub fn apply_project_rules(_documents: &mut [Document]) {}
