//! The destructive steps and the checkpoints of a Markdown file.

mod actions;
mod checkpoints;
mod commands;
mod coverage;
mod decrees;
mod fence;
mod layout;
mod model;
mod orders;
mod page;
mod placeholders;
mod prohibitions;
mod purpose;
mod stance;
mod summary;
mod tools;
mod typography;
mod waivers;

pub use coverage::apply_project_rules;
pub use decrees::{Decree, decrees_in};
pub use model::*;

use crate::classify::command::Context;
use crate::claude::project::AgentFile;
use crate::lexicon::{Cue, Sought};
use crate::parse::frontmatter::Frontmatter;
use crate::source::{Place, Source, Unreadable};
use page::Page;

/// What the readers of a page have found so far. Each step is paired with its block.
#[derive(Default)]
struct Steps {
    found: Vec<(usize, Step)>,
    /// Kept only for a file that has a purpose.
    quiet_calls: Option<Vec<purpose::QuietCall>>,
    unreadable: Vec<Unreadable>,
}

pub fn classify(file: &AgentFile, source: &Source, context: &Context) -> Document {
    let frontmatter = Frontmatter::parse(source);
    let page = Page::new(source, frontmatter.body_start);
    let purpose = purpose::of(file, context);
    let mut steps = Steps { quiet_calls: purpose.map(|_| Vec::new()), ..Steps::default() };
    commands::find(&page, context, file.kind.is_invocable(), &mut steps);
    tools::find(&page, context, &mut steps);
    orders::find(&page, file.kind, &mut steps);
    if let Some(purpose) = purpose.filter(|_| steps.found.iter().all(|it| summary::is_one(&page, it))) {
        purpose::look_again(&page, purpose, context, &mut steps);
    }
    let Steps { found: mut steps, unreadable, .. } = steps;
    steps.sort_by_key(|(_, step)| step.place.span.start);
    summary::leave_out(&page, &mut steps);

    let mut checkpoints = checkpoints::find(&page, context, file.kind);
    if let Some(purpose) = purpose {
        purpose::widen_rules(purpose, &mut checkpoints);
    }
    coverage::cover(&page, &mut steps, &checkpoints);
    let is_quiet = steps.is_empty() && (checkpoints.is_empty() || !file.kind.is_invocable());
    let may_be_read_only = file.kind.is_invocable() && steps.is_empty();
    Document {
        file: file.clone(),
        frontmatter,
        language: if is_quiet { Default::default() } else { page.language() },
        steps: steps.into_iter().map(|(_, step)| step).collect(),
        checkpoints: checkpoints.into_iter().map(|found| found.checkpoint).collect(),
        prohibitions: if file.kind.is_standing() { prohibitions::find(&page, context) } else { Vec::new() },
        waivers: waivers::find(&page),
        read_only_claim: may_be_read_only.then(|| read_only_claim(&page)).flatten(),
        unreadable,
    }
}

fn read_only_claim(page: &Page) -> Option<Place> {
    let mut sentences = page.blocks().flat_map(|(block, _)| page.sentences_for(block, Sought::ReadOnly));
    sentences.find(|sentence| sentence.has(Cue::ReadOnly)).map(|claim| page.source.place(claim.span.clone()))
}
