//! Which steps are to get a rule or a question.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use crate::catalog::UNLISTED_FAMILY;
use crate::classify::command::Basis;
use crate::classify::document::{Checkpoint, CheckpointKind, Document, Step};
use crate::claude::layout::{CONFIG_DIR, FileKind};
use crate::claude::project::AgentFile;
use crate::claude::tools::ASK_TOOL;
use crate::fix::subject::Subject;
use crate::fix::wording::Wording;
use crate::fix::{FEW_STEPS, harden};
use crate::source::Place;

/// The names of pages that are written for people.
const FOR_PEOPLE: [&str; 6] = ["readme", "install", "installation", "changelog", "contributing", "examples"];

/// The folders of agents that have no `AskUserQuestion`. `.agents` is left out, since `.claude` often links to it.
const OTHER_CLIENTS: [&str; 6] = [".codex", ".cursor", ".gemini", ".kiro", ".opencode", ".windsurf"];

pub fn is_wanted(document: &Document, subject: &Subject) -> bool {
    without_rule(document, subject).chain(of_references(document, subject)).next().is_some()
        || !without_question(document, subject).is_empty()
}

pub fn open_to_words<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let takes_words = is_for_the_agent(document, subject) && skill_speaking_for(document, subject).is_none();
    subject.steps(document).filter(move |step| takes_words && needs_words(document, step, subject))
}

fn is_for_the_agent(document: &Document, subject: &Subject) -> bool {
    !is_for_people(&document.file, subject) && !is_material(document)
}

fn needs_words(document: &Document, step: &Step, subject: &Subject) -> bool {
    could_take_words(document, step, subject) && subject.order_to_go_ahead(document, step).is_none()
}

/// The orders to go ahead unasked that keep words from a step.
pub fn overruled<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = (&'a Place, &'a Step)> {
    let steps = subject.steps(document).filter(|_| is_for_the_agent(document, subject));
    let steps = steps.filter(|step| could_take_words(document, step, subject));
    steps.filter_map(|step| Some((subject.order_to_go_ahead(document, step)?, step)))
}

/// The bans that keep words from a step.
pub fn bans<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = (&'a Place, &'a Step)> {
    let steps = subject.steps(document).filter(|_| is_for_the_agent(document, subject));
    steps
        .filter(|step| suits_words(document, step, subject))
        .filter_map(|step| Some((subject.ban(document, step)?, step)))
}

fn could_take_words(document: &Document, step: &Step, subject: &Subject) -> bool {
    suits_words(document, step, subject) && !subject.is_banned(document, step)
}

fn suits_words(document: &Document, step: &Step, subject: &Subject) -> bool {
    !step.in_passing && could_be_named(document, step, subject)
}

/// The commands that a file only lists under a label. They call for no rule, but one that is written for other steps
/// would seem to leave them free.
pub fn only_listed<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    subject.steps(document).filter(move |step| {
        step.in_passing
            && step.labelled
            && document.cover_of(step).is_none()
            && could_be_named(document, step, subject)
            && !subject.is_banned(document, step)
            && subject.order_to_go_ahead(document, step).is_none()
    })
}

/// Inline shell runs before the model reads a word.
fn could_be_named(document: &Document, step: &Step, subject: &Subject) -> bool {
    !step.inline
        && is_sure(step)
        && !Wording::would_misname(step)
        && !subject.entries.has_made(document, step)
        && !subject.is_excused(document, step)
        && !subject.is_approved_by_start(document, step)
}

/// A needless gate costs one prompt, but a wrong sentence misleads whoever reads the file. A listed program's verbs
/// mean what they say, and a sentence about an MCP tool gives only its name.
fn is_sure(step: &Step) -> bool {
    let is_unlisted =
        step.effect.basis == Basis::Words && step.effect.operation.split('.').next() == Some(UNLISTED_FAMILY);
    let is_guess = is_unlisted || step.effect.basis == Basis::ScriptName;
    !step.doubtful && (!is_guess || step.workflow.is_some())
}

/// The SKILL.md whose rule is to cover a reference. In a user-only skill, a rule would unsay that its start is a go-ahead.
fn skill_speaking_for<'a>(page: &Document, subject: &'a Subject) -> Option<&'a Document> {
    subject.head(page).filter(|skill| page.file.skill.is_some() && !subject.is_user_only(skill))
}

/// The references whose rule goes in this file.
pub fn references<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Document> {
    let family = (document.file.kind == FileKind::Skill).then(|| subject.family(document)).into_iter().flatten();
    family.filter(|page| is_for_the_agent(page, subject) && skill_speaking_for(page, subject).is_some())
}

/// Their steps that have no checkpoint.
pub fn of_references<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    references(document, subject).flat_map(move |page| {
        subject.steps(page).filter(move |step| page.cover_of(step).is_none() && needs_words(page, step, subject))
    })
}

/// A README, a guide or an example, beside a skill or imported by a CLAUDE.md.
fn is_for_people(file: &AgentFile, subject: &Subject) -> bool {
    let name = lower_case(file.path.file_name());
    let by_name = name.split('.').next().is_some_and(|stem| FOR_PEOPLE.contains(&stem));
    let in_project = within_project(file, subject);
    let in_docs = !in_project.starts_with(CONFIG_DIR) && in_project.iter().any(|it| it == "docs" || it == "doc");
    match file.kind {
        // The words that would be added are Markdown.
        _ if !name.ends_with(".md") && !name.ends_with(".markdown") => true,
        FileKind::Reference => by_name || folder_of(file) == "examples",
        FileKind::Command | FileKind::Agent => name == "readme.md",
        _ => file.is_imported() && (by_name || in_docs),
    }
}

/// A reference or a template that names no command is there to be read or copied.
fn is_material(Document { file, steps, .. }: &Document) -> bool {
    let is_copied = file.kind != FileKind::Skill && folder_of(file).contains("template");
    (file.kind == FileKind::Reference || is_copied) && steps.iter().all(|step| step.call.is_none())
}

fn within_project<'a>(file: &'a AgentFile, subject: &Subject) -> &'a Path {
    file.absolute.strip_prefix(&subject.project.absolute_root).unwrap_or(Path::new(""))
}

fn folder_of(file: &AgentFile) -> String {
    lower_case(file.path.parent().and_then(Path::file_name))
}

fn lower_case(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn without_rule<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let has_rule = document.checkpoints.iter().any(|it| it.standing && it.kind == CheckpointKind::Prose);
    // A rule would unsay that the start of a user-only skill is a go-ahead.
    let would_unsay = subject.steps(document).any(|step| subject.is_approved_by_start(document, step));
    open_to_words(document, subject).filter(move |step| !would_unsay && (!has_rule || step.checkpoint.is_none()))
}

/// The steps of each workflow that `AskUserQuestion` does not yet cover.
pub fn without_question<'a>(document: &'a Document, subject: &'a Subject) -> Vec<Vec<&'a Step>> {
    let mut workflows = BTreeMap::<_, Vec<_>>::new();
    let is_one_task = document.file.kind == FileKind::Command && document.steps.len() <= FEW_STEPS;
    for step in open_to_words(document, subject).filter(|step| lacks_question(document, step)) {
        let stop = step.checkpoint.filter(|&index| is_a_stop(&document.checkpoints[index]));
        if step.workflow.is_some() || stop.is_some() || is_one_task {
            workflows.entry(step.workflow.ok_or(stop)).or_default().push(step);
        }
    }
    let mut workflows: Vec<_> = workflows.into_values().filter(|_| can_ask(document, subject)).collect();
    workflows.sort_by_key(|steps| steps[0].place.span.start);
    workflows
}

/// A stop at one point of the work. A rule of ours is none, even where it names its step only by a tool.
pub fn is_a_stop(checkpoint: &Checkpoint) -> bool {
    !checkpoint.standing && !Wording::is_rule(&checkpoint.place.excerpt)
}

pub fn lacks_question(document: &Document, step: &Step) -> bool {
    !step.announces && document.checkpoint_of(step).is_none_or(|checkpoint| checkpoint.kind != CheckpointKind::AskTool)
}

fn can_ask(document: &Document, subject: &Subject) -> bool {
    let lacks_tool = |key| subject.head_key(document, key).is_some_and(|tools| tools.to_string().contains(ASK_TOOL));
    matches!(document.file.kind, FileKind::Skill | FileKind::Command | FileKind::Reference | FileKind::Other)
        && !document.file.path.parent().is_some_and(|folder| folder.ends_with("agents"))
        && !is_for_another_client(&document.file, subject)
        && !subject.is_forked(document)
        && !harden::DISALLOWED.into_iter().any(lacks_tool)
}

fn is_for_another_client(file: &AgentFile, subject: &Subject) -> bool {
    within_project(file, subject).iter().any(|folder| OTHER_CLIENTS.iter().any(|other| folder == *other))
}
