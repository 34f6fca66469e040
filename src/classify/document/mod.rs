//! The destructive steps and the checkpoints of a Markdown file.

mod actions;
mod certainty;
mod checkpoints;
mod command_line;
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
mod scales;
mod stance;
mod summary;
mod tools;
mod typography;
mod waivers;

pub use coverage::apply_project_rules;
pub use decrees::{Decree, decrees_in};
pub use model::*;
pub use scales::Case;

pub use crate::lexicon::Question;

use crate::classify::command::{Basis, Context};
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
    read(file, &Page::new(file.kind, source, frontmatter.body_start), frontmatter, context)
}

/// Every weighing that [`classify`] makes.
pub fn cases(file: &AgentFile, source: &Source, context: &Context) -> Vec<Case> {
    let frontmatter = Frontmatter::parse(source);
    let mut page = Page::new(file.kind, source, frontmatter.body_start);
    page.cases = Some(Default::default());
    read(file, &page, frontmatter, context);
    page.cases.unwrap_or_default().into_inner()
}

fn read(file: &AgentFile, page: &Page, frontmatter: Frontmatter, context: &Context) -> Document {
    let purpose = purpose::of(file, context);
    let mut steps = Steps { quiet_calls: purpose.map(|_| Vec::new()), ..Steps::default() };
    commands::find(page, &frontmatter, context, &mut steps);
    tools::find(page, context, &mut steps);
    orders::find(page, purpose, &mut steps);
    // What only the policy names does not count, or the gate that `fix` writes for one step would hide the others.
    let shows_nothing = |it: &(usize, Step)| it.1.effect.basis == Basis::Policy || summary::is_one(page, it);
    if let Some(purpose) = purpose.filter(|_| steps.found.iter().all(shows_nothing)) {
        purpose::look_again(page, purpose, context, &mut steps);
    }
    let Steps { found: mut steps, unreadable, .. } = steps;
    steps.sort_by_key(|(_, step)| step.place.span.start);
    summary::leave_out(page, &mut steps);

    let mut checkpoints = checkpoints::find(page, context);
    if let Some(purpose) = purpose {
        purpose::widen_rules(purpose, &mut checkpoints);
    }
    coverage::cover(page, &mut steps, &checkpoints);
    certainty::sift(page, purpose, context, &mut steps);
    summary::mark_announcements(page, &mut steps, &checkpoints);
    let may_be_read_only = file.kind.is_invocable() && steps.is_empty();
    let unseen_purpose = purpose.filter(|_| steps.is_empty()).and_then(|it| purpose::stated(page, &frontmatter, it));
    let with_its_line = |step: Step| Step { command_line: command_line::around(&step, &page.source.text), ..step };
    Document {
        file: file.clone(),
        frontmatter,
        steps: steps.into_iter().map(|(_, step)| with_its_line(step)).collect(),
        checkpoints: checkpoints.into_iter().map(|found| found.checkpoint).collect(),
        prohibitions: if file.kind.is_standing() { prohibitions::find(page, context) } else { Vec::new() },
        waivers: waivers::find(page),
        read_only_claim: may_be_read_only.then(|| read_only_claim(page)).flatten(),
        unseen_purpose,
        unreadable,
    }
}

fn read_only_claim(page: &Page) -> Option<Place> {
    let mut sentences = page.blocks().flat_map(|(block, _)| page.sentences_for(block, Sought::ReadOnly));
    sentences.find(|sentence| sentence.has(Cue::ReadOnly)).map(|claim| page.source.place(claim.span.clone()))
}
