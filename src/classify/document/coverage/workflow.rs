//! The stretches of a document that a stop can hold back.

use crate::classify::document::page::Page;
use crate::lexicon::Cue;
use crate::parse::markdown::Kind;

/// A stretch of a document that an agent works through in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Workflow {
    /// A section, with those under it.
    Section(usize),
    /// The numbered steps or phases under a section.
    Series(usize),
    /// What follows a label such as "**Option A:**", by the label's block.
    Option(usize),
}

/// Whether a section is one of several that are taken in order.
fn is_a_stage(page: &Page, section: usize) -> bool {
    let has = |section: usize, cue| page.outline.sections[section].heading.is_some_and(|it| page.has(it, cue));
    let under_a_procedure = page.outline.sections[section].parent.is_some_and(|it| it > 1 && has(it, Cue::Procedure));
    has(section, Cue::Sequence) || has(section, Cue::PhaseGate) || under_a_procedure
}

fn series(page: &Page, section: usize) -> Option<Workflow> {
    page.outline.sections[section].parent.filter(|_| is_a_stage(page, section)).map(Workflow::Series)
}

/// The widest workflow that a block is a part of.
fn workflow_of(page: &Page, block: usize) -> Workflow {
    let section = page.block(block).section;
    page.outline.enclosing(section).filter_map(|it| series(page, it)).last().unwrap_or(Workflow::Section(section))
}

/// Mostly its workflow. Under "Option A" only that option, and under "Before you start" the sections after it too.
pub fn reach_of_a_stop(page: &Page, block: usize) -> Workflow {
    if let Some(option) = option_around(page, block) {
        return option;
    }
    let prelude = page.subheadings(block).find(|&it| page.has(it, Cue::Prelude));
    match (workflow_of(page, block), prelude.and_then(|it| page.outline.sections[page.block(it).section].parent)) {
        (Workflow::Section(_), Some(around)) => Workflow::Section(around),
        (workflow, _) => workflow,
    }
}

pub fn is_in_another_option(page: &Page, stop: usize, step: usize) -> bool {
    option_around(page, stop).is_some_and(|option| !workflows_around(page, step).any(|it| it == option))
}

fn option_around(page: &Page, block: usize) -> Option<Workflow> {
    let heading = page.subheadings(block).find(|&it| page.has(it, Cue::Alternative));
    heading.map(|it| Workflow::Section(page.block(it).section)).or_else(|| labelled_option(page, block))
}

fn labelled_option(page: &Page, block: usize) -> Option<Workflow> {
    const LONGEST_OPTION: usize = 24;
    let above =
        (0..=block).rev().take(LONGEST_OPTION).take_while(|&it| page.block(it).section == page.block(block).section);
    let is_a_label =
        |&it: &usize| page.block(it).kind == Kind::Paragraph && page.text(&page.block(it).span).starts_with("**");
    above.filter(is_a_label).find(|&it| page.has(it, Cue::Alternative)).map(Workflow::Option)
}

pub fn workflows_around(page: &Page, block: usize) -> impl Iterator<Item = Workflow> {
    let sections = page.outline.enclosing(page.block(block).section);
    sections
        .flat_map(|section| series(page, section).into_iter().chain([Workflow::Section(section)]))
        .chain(labelled_option(page, block))
}

/// See [`Step::workflow`](super::Step::workflow).
pub fn number(page: &Page, block: usize) -> Option<usize> {
    is_in_a_workflow(page, block).then(|| match workflow_of(page, block) {
        Workflow::Section(section) => 2 * section,
        Workflow::Option(label) => 2 * page.block(label).section,
        Workflow::Series(section) => 2 * section + 1,
    })
}

/// As opposed to a command reference, where each entry stands alone.
fn is_in_a_workflow(page: &Page, block: usize) -> bool {
    let is_cell = matches!(page.block(block).kind, Kind::Cell { .. });
    let in_a_series = || matches!(workflow_of(page, block), Workflow::Series(_));
    let under_a_procedure = || page.headings(block).next().is_some_and(|heading| page.has(heading, Cue::Procedure));
    !is_cell && (page.is_in_a_numbered_item(block) || in_a_series() || under_a_procedure())
}
