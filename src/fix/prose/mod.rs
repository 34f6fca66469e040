//! Layers 1 and 2: one standing rule for a file, and one `AskUserQuestion` for each of its workflows.
//!
//! Nothing is added on trust. The edited text is parsed and classified again, and an addition stays only if the file's
//! structure and steps are as they were, and the scanner reads it as it was meant.

pub mod lines;
mod place;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use self::lines::Slot;
use super::files::Draft;
use super::outline::Outline;
use super::subject::Subject;
use super::wording::{Wording, fill};
use super::{FEW_STEPS, Notes, names};
use crate::classify::document::{Checkpoint, CheckpointKind, Document, Step};
use crate::claude::layout::FileKind;
use crate::claude::tools::ASK_TOOL;
use crate::source::Source;

/// A checkpoint more sections than this before a step was written for something else.
const NEAR_SECTIONS: usize = 2;
/// How often one file may be classified again, so that a huge file that refuses every addition stays quick.
const TRIALS: usize = 48;

/// One sentence to add.
struct Addition {
    /// Places and wordings for it, the best first.
    choices: Vec<(Slot, String)>,
    /// The step that must be behind `AskUserQuestion` afterwards. None for the rule.
    asks_for: Option<usize>,
}

pub fn is_wanted(document: &Document, subject: &Subject) -> bool {
    without_rule(document, subject).next().is_some() || !without_question(document, subject).is_empty()
}

pub fn add(draft: &mut Draft, document: &Document, subject: &Subject, notes: &mut Notes) {
    let (mut document, mut trials) = (Cow::Borrowed(document), TRIALS);
    loop {
        let outline = Outline::parse(draft.text(), document.frontmatter.body_start);
        let mut editor =
            Editor { outline: &outline, document: &document, subject, trials, kept: Vec::new(), result: None };
        let additions: Vec<_> = editor.rule().into_iter().chain(editor.questions()).collect();
        editor.keep_what_fits(&additions);
        trials = editor.trials;
        let Some((text, edited)) = editor.result else {
            if !additions.is_empty() {
                notes.about(&draft.path, "has no safe place for a sentence. Add the checkpoint by hand.");
            }
            return;
        };
        (draft.text, document) = (Some(text), Cow::Owned(edited));
        if !is_wanted(&document, subject) {
            return;
        }
    }
}

/// Inline shell runs before the model reads a word.
fn open_to_words<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let is_material = is_material(document);
    subject.steps(document).filter(move |step| !is_material && !step.inline && !subject.is_excused(document, step))
}

/// A reference or a template that names no command is there to be read or copied, and its orders are not for the agent.
fn is_material(Document { file, steps, .. }: &Document) -> bool {
    let is_template = |name: &OsStr| name.to_string_lossy().to_lowercase().contains("template");
    let is_copied =
        || file.kind != FileKind::Skill && file.path.parent().and_then(Path::file_name).is_some_and(is_template);
    (file.kind == FileKind::Reference || is_copied()) && steps.iter().all(|step| step.call.is_none())
}

/// An order in words that stands before a workflow, which carries it out.
fn is_summary(document: &Document, step: &Step) -> bool {
    let mut later = document.steps.iter().rev().take_while(|later| later.place.span.start > step.place.span.start);
    step.call.is_none() && step.workflow.is_none() && later.any(|later| later.workflow.is_some())
}

fn without_rule<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
    let has_rule = document.checkpoints.iter().any(|it| it.standing && it.kind == CheckpointKind::Prose);
    open_to_words(document, subject).filter(move |step| !has_rule || step.checkpoint.is_none())
}

/// The steps of each workflow that `AskUserQuestion` does not yet cover.
fn without_question<'a>(document: &'a Document, subject: &'a Subject) -> Vec<Vec<&'a Step>> {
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

fn is_asked(document: &Document, step: &Step) -> bool {
    document.checkpoint_of(step).is_some_and(|checkpoint| checkpoint.kind == CheckpointKind::AskTool)
}

fn can_ask(document: &Document, subject: &Subject) -> bool {
    let lacks_tool = |key| subject.head_key(document, key).is_some_and(|tools| tools.to_string().contains(ASK_TOOL));
    matches!(document.file.kind, FileKind::Skill | FileKind::Command | FileKind::Reference | FileKind::Other)
        && !document.file.path.parent().is_some_and(|folder| folder.ends_with("agents"))
        && !subject.is_forked(document)
        && !super::harden::DISALLOWED.into_iter().any(lacks_tool)
}

struct Editor<'a> {
    outline: &'a Outline<'a>,
    document: &'a Document,
    subject: &'a Subject<'a>,
    trials: usize,
    kept: Vec<(Slot, String, Option<usize>)>,
    /// The text with all that is kept, and how it reads.
    result: Option<(String, Document)>,
}

impl Editor<'_> {
    fn rule(&self) -> Option<Addition> {
        let Self { outline, document, subject, .. } = self;
        let wording = Wording::of(document.language);
        let ours = lines::marked(outline).into_iter().map(|line| &outline.text[line]);
        let our_rules: Vec<_> = ours.filter(|line| !line.contains(ASK_TOOL)).collect();
        let is_said =
            |action: &str| our_rules.iter().any(|rule| rule.contains(action) || rule.contains(wording.any_action()));
        let mut effects = without_rule(document, subject)
            .map(|step| &step.effect)
            .filter(|it| !is_said(wording.action(it)))
            .peekable();
        effects.peek()?;
        let sentence = fill(&wording.rule, &wording.list(effects));
        let slots = place::for_rule(outline, document.steps.first()?.place.span.start);
        Some(Addition { choices: slots.into_iter().map(|slot| (slot, sentence.clone())).collect(), asks_for: None })
    }

    fn questions(&self) -> Vec<Addition> {
        let is_one_go = |one: &&Step, next: &&Step| {
            !place::has_stage_between(self.outline, one.place.span.start..next.place.span.start)
        };
        let mut questions = Vec::new();
        let workflows = without_question(self.document, self.subject);
        let planned: HashSet<_> = workflows.iter().flatten().map(|step| step.place.span.start).collect();
        let open: Vec<_> = open_to_words(self.document, self.subject).collect();
        for workflow in workflows {
            let mut asked_up_to = 0;
            for steps in workflow.chunk_by(is_one_go) {
                let steps = [&self.alike_before(steps[0], &open, &planned), steps].concat();
                questions.push(self.question(&steps, asked_up_to));
                asked_up_to = steps[steps.len() - 1].place.span.start;
            }
        }
        questions
    }

    /// The steps just above this one that do the same and would get no question. One below them would come too late.
    fn alike_before<'s>(&self, step: &Step, open: &[&'s Step], planned: &HashSet<usize>) -> Vec<&'s Step> {
        let (start, wording) = (step.place.span.start, Wording::of(self.document.language));
        let is_loose = |it: &&Step| {
            !planned.contains(&it.place.span.start)
                && !is_asked(self.document, it)
                && !is_summary(self.document, it)
                && place::headings_within(self.outline, it.place.span.start..start).next().is_none()
        };
        let earlier = open[..open.partition_point(|it| it.place.span.start < start)].iter().copied();
        let is_alike = |it: &&Step| wording.action(&it.effect) == wording.action(&step.effect);
        let mut alike: Vec<_> = earlier.rev().take_while(is_loose).filter(is_alike).collect();
        alike.reverse();
        alike
    }

    /// A checkpoint before `asked_up_to` is for the steps that come before these.
    fn question(&self, steps: &[&Step], asked_up_to: usize) -> Addition {
        let Self { outline, document, subject, .. } = self;
        let (first, wording) = (steps[0], Wording::of(document.language));
        let start = first.place.span.start;
        let actions = wording.list(steps.iter().map(|step| &step.effect));
        let context = subject.context(&document.file);
        let command = names::readable(first, &context).filter(|_| actions == wording.action(&first.effect));
        let phrases =
            command.map(|command| wording.with_command(&actions, &command)).into_iter().chain([actions.clone()]);
        // A long list can keep the sentence from reading as a checkpoint.
        let phrases: Vec<_> =
            phrases.chain([wording.any_action().into(), wording.action(&first.effect).into()]).collect();

        let is_near =
            |stop: &Checkpoint| place::headings_within(outline, stop.place.span.start..start).count() <= NEAR_SECTIONS;
        let stop = document.checkpoint_of(first).filter(|stop| !stop.standing && (stop.phase_gate || is_near(stop)));
        let stop = stop.filter(|stop| stop.place.span.start >= asked_up_to);
        let at_stop = stop.and_then(|stop| place::at_checkpoint(outline, &stop.place.span, start));
        let before = place::before_step(outline, start).into_iter().map(|slot| (slot, &wording.ask));
        let places = at_stop.map(|slot| (slot, &wording.ask_at_checkpoint)).into_iter().chain(before);
        let choices =
            places.flat_map(|(slot, sentence)| phrases.iter().map(move |it| (slot.clone(), fill(sentence, it))));
        let asks_for = document.steps.element_offset(first);
        Addition { choices: choices.collect(), asks_for }
    }

    /// All first choices nearly always fit together. Otherwise the additions are halved, down to single ones.
    fn keep_what_fits(&mut self, additions: &[Addition]) {
        let choice = |addition: &Addition, rank: usize| {
            addition.choices.get(rank).map(|(slot, sentence)| (slot.clone(), sentence.clone(), addition.asks_for))
        };
        match additions {
            [] => {}
            [only] => drop((0..only.choices.len()).find(|&rank| self.try_to_keep(choice(only, rank)))),
            _ if self.try_to_keep(additions.iter().filter_map(|addition| choice(addition, 0))) => {}
            _ => {
                let (earlier, later) = additions.split_at(additions.len() / 2);
                self.keep_what_fits(earlier);
                self.keep_what_fits(later);
            }
        }
    }

    fn try_to_keep(&mut self, more: impl IntoIterator<Item = (Slot, String, Option<usize>)>) -> bool {
        let Some(trials) = self.trials.checked_sub(1) else { return false };
        self.trials = trials;
        let known = self.kept.len();
        self.kept.extend(more);
        let Some(result) = self.read_back().filter(|_| self.kept.len() > known) else {
            self.kept.truncate(known);
            return false;
        };
        self.result = Some(result);
        true
    }

    fn read_back(&self) -> Option<(String, Document)> {
        let Self { outline, document, .. } = self;
        // With no description, the client shows a skill's first line in its place.
        let first_block = outline.blocks.first()?.span.start;
        let comes_first = self.kept.iter().any(|(slot, ..)| slot.after.is_none_or(|after| after < first_block));
        if comes_first && document.file.kind.is_invocable() && document.frontmatter.get("description").is_none() {
            return None;
        }
        let additions: Vec<_> = self.kept.iter().map(|(slot, sentence, _)| (slot, sentence.as_str())).collect();
        let source = Source::new(&document.file.path, lines::insert(outline.text, &additions));
        if !lines::only_adds(outline, &Outline::parse(&source.text, outline.body_start)) {
            return None;
        }
        let edited = self.subject.classify(&document.file, &source);
        let same = |(old, new): (&Step, &Step)| {
            old.place.excerpt == new.place.excerpt && old.effect.operation == new.effect.operation
        };
        let reads_as_meant = edited.steps.len() == document.steps.len()
            && document.steps.iter().zip(&edited.steps).all(same)
            && edited.prohibitions.len() == document.prohibitions.len()
            && self
                .kept
                .iter()
                .filter_map(|(.., asks_for)| *asks_for)
                .all(|step| is_asked(&edited, &edited.steps[step]));
        reads_as_meant.then_some((source.text, edited))
    }
}
