//! Which steps are to get a rule or a question.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use crate::classify::document::{CheckpointKind, Document, Step};
use crate::claude::layout::FileKind;
use crate::claude::tools::ASK_TOOL;
use crate::fix::subject::Subject;
use crate::fix::{FEW_STEPS, harden};

/// The names of the pages beside a skill that are written for people.
const FOR_PEOPLE: [&str; 6] = ["readme", "install", "installation", "changelog", "contributing", "examples"];

pub fn is_wanted(document: &Document, subject: &Subject) -> bool {
    without_rule(document, subject).next().is_some() || !without_question(document, subject).is_empty()
}

/// Inline shell runs before the model reads a word.
pub fn open_to_words<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let is_material = is_material(document);
    subject.steps(document).filter(move |step| !is_material && !step.inline && !subject.is_excused(document, step))
}

/// What is there to be read or copied, so that its steps are not for the agent: a page for people, an example, and a
/// reference or a template that names no command.
fn is_material(Document { file, steps, .. }: &Document) -> bool {
    let lower_case = |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    let (name, folder) = (lower_case(file.path.file_stem()), lower_case(file.path.parent().and_then(Path::file_name)));
    let is_reference = file.kind == FileKind::Reference;
    let is_copied = file.kind != FileKind::Skill && folder.contains("template");
    (is_reference && (FOR_PEOPLE.contains(&&*name) || folder == "examples"))
        || ((is_reference || is_copied) && steps.iter().all(|step| step.call.is_none()))
}

/// An order in words that stands before a workflow, which carries it out.
pub fn is_summary(document: &Document, step: &Step) -> bool {
    let mut later = document.steps.iter().rev().take_while(|later| later.place.span.start > step.place.span.start);
    step.call.is_none() && step.workflow.is_none() && later.any(|later| later.workflow.is_some())
}

pub fn without_rule<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let has_rule = document.checkpoints.iter().any(|it| it.standing && it.kind == CheckpointKind::Prose);
    open_to_words(document, subject).filter(move |step| !has_rule || step.checkpoint.is_none())
}

/// The steps of each workflow that `AskUserQuestion` does not yet cover.
pub fn without_question<'a>(document: &'a Document, subject: &'a Subject) -> Vec<Vec<&'a Step>> {
    let mut workflows = BTreeMap::<_, Vec<_>>::new();
    let is_one_task = document.file.kind == FileKind::Command && document.steps.len() <= FEW_STEPS;
    for step in open_to_words(document, subject).filter(|step| !is_asked(document, step) && !is_summary(document, step))
    {
        let stop = step.checkpoint.filter(|&index| !document.checkpoints[index].standing);
        if step.workflow.is_some() || stop.is_some() || is_one_task {
            workflows.entry(step.workflow.ok_or(stop)).or_default().push(step);
        }
    }
    workflows.into_values().filter(|_| can_ask(document, subject)).collect()
}

pub fn is_asked(document: &Document, step: &Step) -> bool {
    document.checkpoint_of(step).is_some_and(|checkpoint| checkpoint.kind == CheckpointKind::AskTool)
}

fn can_ask(document: &Document, subject: &Subject) -> bool {
    let lacks_tool = |key| subject.head_key(document, key).is_some_and(|tools| tools.to_string().contains(ASK_TOOL));
    matches!(document.file.kind, FileKind::Skill | FileKind::Command | FileKind::Reference | FileKind::Other)
        && !document.file.path.parent().is_some_and(|folder| folder.ends_with("agents"))
        && !subject.is_forked(document)
        && !harden::DISALLOWED.into_iter().any(lacks_tool)
}
