//! Which checkpoint covers which step: by the document's structure, and by what a standing rule is about.

use std::collections::HashMap;

use super::actions::Actions;
use super::checkpoints::Found;
use super::page::Page;
use super::{Checkpoint, Document, Form, Step};
use crate::claude::layout::{self, FileKind};
use crate::lexicon::Cue;
use crate::parse::markdown::Kind;

/// A stretch of a document that an agent works through in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Workflow {
    /// A section, with those under it.
    Section(usize),
    /// The numbered steps or phases under a section.
    Series(usize),
    /// What follows a label such as "**Option A:**", by the label's block.
    Option(usize),
}

/// Sets each step's checkpoint and workflow. `steps` pairs each with its block, in order.
pub fn cover(page: &Page, steps: &mut [(usize, Step)], found: &[Found]) {
    if steps.is_empty() {
        return;
    }
    let strength = |&index: &usize| (found[index].checkpoint.kind, found[index].halts, index);
    let rules = Rules::new(found.iter().map(|it| &it.checkpoint));
    let mut in_force: HashMap<Workflow, usize> = HashMap::new();
    let mut last_in_block: HashMap<usize, usize> = HashMap::new();
    let mut passed = 0;
    // Inline shell has run before the model reads any checkpoint.
    for (block, step) in steps.iter_mut().filter(|(_, step)| !step.inline) {
        // A checkpoint in the step's own line or sentence is about it, whichever comes first.
        while let Some(next) = found.get(passed).filter(|next| next.checkpoint.place.line() <= step.place.line()) {
            if next.halts {
                let strongest = in_force.entry(reach_of_a_stop(page, next.block)).or_insert(passed);
                *strongest = std::cmp::max_by_key(*strongest, passed, strength);
            }
            last_in_block.insert(next.block, passed);
            passed += 1;
        }
        let earlier = workflows_around(page, *block).filter_map(|workflow| in_force.get(&workflow).copied());
        // Even a stop for trouble covers what it spells out: the steps in its own block, and those nested under it.
        let holders =
            std::iter::once(*block).filter(|&it| page.block(it).is_prose()).chain(page.outline.parents(*block));
        let holding = holders.filter_map(|holder| last_in_block.get(&holder).copied());
        let is_near =
            |next: &&Found| page.block(next.block).section == page.block(*block).section && next.block <= *block + 2;
        let below = found[passed..].iter().take(4).take_while(is_near);
        let below = below.zip(passed..).filter(|(it, _)| it.looks_back.overlaps(Actions::covering(&step.effect)));
        let covering = earlier.chain(holding).chain(below.map(|(_, index)| index)).chain(rules.about(step));
        step.checkpoint = covering.max_by_key(strength);
        step.workflow = is_in_a_workflow(page, *block).then(|| match workflow_of(page, *block) {
            Workflow::Section(section) => 2 * section,
            Workflow::Option(label) => 2 * page.block(label).section,
            Workflow::Series(section) => 2 * section + 1,
        });
        step.fenced = !page.block(*block).is_prose();
        step.in_passing = is_in_passing(page, *block, step);
    }
}

fn is_in_passing(page: &Page, block: usize, step: &Step) -> bool {
    let is_placed =
        step.workflow.is_some() || step.checkpoint.is_some() || matches!(page.block(block).kind, Kind::Cell { .. });
    let is_loose = !is_placed && matches!(step.form, Form::Command | Form::Script);
    page.block(block).is_prose()
        && (page.is_among_rules(block) || (is_loose && !page.has_at(block, Cue::Run, step.place.span.start)))
}

fn is_in_a_series(page: &Page, section: usize) -> bool {
    let has = |section: usize, cue| page.outline.sections[section].heading.is_some_and(|it| page.has(it, cue));
    let under_a_procedure = page.outline.sections[section].parent.is_some_and(|it| it > 1 && has(it, Cue::Procedure));
    has(section, Cue::Sequence) || has(section, Cue::PhaseGate) || under_a_procedure
}

fn series(page: &Page, section: usize) -> Option<Workflow> {
    page.outline.sections[section].parent.filter(|_| is_in_a_series(page, section)).map(Workflow::Series)
}

/// The widest workflow that a block is a part of.
fn workflow_of(page: &Page, block: usize) -> Workflow {
    let section = page.block(block).section;
    page.outline.enclosing(section).filter_map(|it| series(page, it)).last().unwrap_or(Workflow::Section(section))
}

/// Mostly its workflow. Under "Option A" only that option, and under "Before you start" the sections after it too.
fn reach_of_a_stop(page: &Page, block: usize) -> Workflow {
    if let Some(option) = page.subheadings(block).find(|&it| page.has(it, Cue::Alternative)) {
        return Workflow::Section(page.block(option).section);
    }
    if let Some(option) = labelled_option(page, block) {
        return option;
    }
    let prelude = page.subheadings(block).find(|&it| page.has(it, Cue::Prelude));
    match (workflow_of(page, block), prelude.and_then(|it| page.outline.sections[page.block(it).section].parent)) {
        (Workflow::Section(_), Some(around)) => Workflow::Section(around),
        (workflow, _) => workflow,
    }
}

fn labelled_option(page: &Page, block: usize) -> Option<Workflow> {
    const LONGEST_OPTION: usize = 24;
    let above =
        (0..=block).rev().take(LONGEST_OPTION).take_while(|&it| page.block(it).section == page.block(block).section);
    let is_a_label =
        |&it: &usize| page.block(it).kind == Kind::Paragraph && page.text(&page.block(it).span).starts_with("**");
    above.filter(is_a_label).find(|&it| page.has(it, Cue::Alternative)).map(Workflow::Option)
}

fn workflows_around(page: &Page, block: usize) -> impl Iterator<Item = Workflow> {
    let sections = page.outline.enclosing(page.block(block).section);
    sections
        .flat_map(|section| series(page, section).into_iter().chain([Workflow::Section(section)]))
        .chain(labelled_option(page, block))
}

/// As opposed to a command reference, where each entry stands alone.
fn is_in_a_workflow(page: &Page, block: usize) -> bool {
    let is_cell = matches!(page.block(block).kind, Kind::Cell { .. });
    let in_a_series = || matches!(workflow_of(page, block), Workflow::Series(_));
    let under_a_procedure = || page.headings(block).next().is_some_and(|heading| page.has(heading, Cue::Procedure));
    !is_cell && (page.is_in_a_numbered_item(block) || in_a_series() || under_a_procedure())
}

/// The strongest standing rule about each action.
struct Rules([Option<(super::CheckpointKind, usize)>; Actions::CAPACITY]);

impl Rules {
    fn new<'a>(checkpoints: impl Iterator<Item = &'a Checkpoint>) -> Self {
        let mut strongest = [None; Actions::CAPACITY];
        for (index, checkpoint) in checkpoints.enumerate() {
            for action in checkpoint.about.indexes() {
                strongest[action] = strongest[action].max(Some((checkpoint.kind, index)));
            }
        }
        Self(strongest)
    }

    fn about(&self, step: &Step) -> Option<usize> {
        Actions::covering(&step.effect).indexes().filter_map(|action| self.0[action]).max().map(|(_, index)| index)
    }
}

/// Lets the standing rules of a project's instructions cover the steps of its other files, and those of a skill the
/// steps of its references.
/// `unlisted` are instructions that are not being audited.
pub fn apply_project_rules(documents: &mut [Document], unlisted: &[Document]) {
    let with_rules = |it: &Document| {
        let has_rules = it.checkpoints.iter().any(|it| !it.about.is_empty());
        has_rules.then(|| (it.file.clone(), Rules::new(it.checkpoints.iter()), it.checkpoints.clone()))
    };
    let instructions = documents.iter().chain(unlisted).filter(|it| it.file.kind.is_standing());
    let instructions: Vec<_> = instructions.filter_map(with_rules).collect();
    let skills = documents.iter().filter(|it| it.file.kind == FileKind::Skill).filter_map(with_rules);
    let skills: HashMap<_, _> = skills.map(|it| (it.0.path.clone(), it)).collect();
    for document in documents.iter_mut().filter(|it| !it.steps.is_empty()) {
        let file = &document.file;
        // Whoever installs a plugin never loads its CLAUDE.md.
        let loaded = (instructions.iter())
            .filter(|(it, ..)| !file.in_plugin && it.path != file.path && reaches(&it.absolute, &file.absolute));
        let loaded: Vec<_> = loaded.chain(file.skill.as_ref().and_then(|skill| skills.get(skill))).collect();
        for step in &mut document.steps {
            let rules = loaded.iter().filter_map(|(_, rules, checkpoints)| Some(&checkpoints[rules.about(step)?]));
            step.project_rule = rules.max_by_key(|rule| rule.kind).cloned();
        }
    }
}

/// A CLAUDE.md in a subfolder is loaded only for work there.
fn reaches(instructions: &std::path::Path, file: &std::path::Path) -> bool {
    let is_nested = instructions.file_name().and_then(FileKind::of_name).is_some();
    let folder = instructions.parent().filter(|folder| is_nested && !folder.ends_with(layout::CONFIG_DIR));
    folder.is_none_or(|folder| file.starts_with(folder))
}
