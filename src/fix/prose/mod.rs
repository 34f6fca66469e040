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
use super::wording::{Deed, Wording, fill};
use super::{FEW_STEPS, Notes, names};
use crate::classify::document::{Checkpoint, CheckpointKind, Document, Step};
use crate::claude::layout::FileKind;
use crate::claude::tools::ASK_TOOL;
use crate::source::Source;

/// How often one file may be classified again, so that a huge file that refuses every addition stays quick.
const TRIALS: usize = 48;

/// The names of the pages beside a skill that are written for people.
const FOR_PEOPLE: [&str; 6] = ["readme", "install", "installation", "changelog", "contributing", "examples"];
/// With more steps than this, a sentence names only their kinds.
const NAMED_STEPS: usize = 12;

/// One line to add: places and wordings for it, the best first.
type Addition = Vec<Choice>;

#[derive(Clone)]
struct Choice {
    slot: Slot,
    sentence: String,
    /// The steps that must be behind a checkpoint afterwards, each with the weakest kind that will do.
    covers: Vec<(usize, CheckpointKind)>,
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
        let additions = editor.additions();
        editor.keep_what_fits(&additions);
        trials = editor.trials;
        let Some((text, edited)) = editor.result else {
            if !additions.is_empty() {
                let opens_with_step = outline.at(document.steps[0].place.span.start) == Some(0);
                let advice = match opens_with_step && is_described_by_first_line(&document) {
                    true => "Give it a `description`, so that its first line need not be one, and run `fix` again",
                    false => "Add the checkpoint by hand",
                };
                notes.about(&draft.path, &format!("has no safe place for a sentence. {advice}."));
            }
            return;
        };
        (draft.text, document) = (Some(text), Cow::Owned(edited));
        if !is_wanted(&document, subject) {
            return;
        }
    }
}

/// With no description, the client shows a skill's first line in its place.
fn is_described_by_first_line(document: &Document) -> bool {
    document.file.kind.is_invocable() && document.frontmatter.get("description").is_none()
}

/// Inline shell runs before the model reads a word.
fn open_to_words<'a>(document: &'a Document, subject: &'a Subject) -> impl Iterator<Item = &'a Step> {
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
    kept: Vec<Choice>,
    /// The text with all that is kept, and how it reads.
    result: Option<(String, Document)>,
}

impl Editor<'_> {
    /// A question right below the rule would only repeat it, so the two become one line where that reads as both.
    fn additions(&self) -> Vec<Addition> {
        let mut additions = self.questions();
        let Some(rule) = self.rule() else { return additions };
        let wording = Wording::of(self.document.language);
        let is_next = |question: &&mut Addition| question.first().is_some_and(|it| it.slot.after == rule[0].slot.after);
        match additions.first_mut().filter(is_next) {
            Some(question) => {
                let both =
                    rule.iter().filter(|it| it.slot == rule[0].slot).map(|Choice { slot, sentence, covers }| Choice {
                        slot: slot.clone(),
                        sentence: wording.with_question(sentence),
                        covers: [&covers[..], &question[0].covers].concat(),
                    });
                *question = both.chain(question.iter().chain(&rule).cloned()).collect();
            }
            None => additions.insert(0, rule),
        }
        additions
    }

    fn rule(&self) -> Option<Addition> {
        let Self { outline, document, subject, .. } = self;
        let wording = Wording::of(document.language);
        let ours = lines::marked(outline).into_iter().map(|line| &outline.text[line]);
        let our_rules: Vec<_> = ours.filter(|line| !line.contains(ASK_TOOL) || wording.is_rule(line)).collect();
        let is_said = |step: &Step| {
            let names =
                |rule: &&str| rule.contains(wording.action(&step.effect)) || rule.contains(wording.any_action());
            our_rules.iter().any(names) || (!our_rules.is_empty() && step.checkpoint.is_some())
        };
        let steps: Vec<_> = without_rule(document, subject).filter(|step| !is_said(step)).collect();
        let slots = place::for_rule(outline, document.steps.first().filter(|_| !steps.is_empty())?.place.span.start);
        let by_kind = wording.list(steps.iter().map(|step| &step.effect));
        // The scanner knows every kind of action by its words, but may not tie an exact phrase to its steps.
        let exact = self.exact_phrase(&steps, false).filter(|exact| *exact != by_kind);
        let exact = exact.map(|phrase| (phrase, self.covering(&steps, CheckpointKind::Prose)));
        let phrases: Vec<_> = exact.into_iter().chain([(by_kind, Vec::new())]).collect();
        let choices = slots.iter().flat_map(|slot| {
            phrases.iter().map(|(phrase, covers)| Choice {
                slot: slot.clone(),
                sentence: fill(&wording.rule, phrase),
                covers: covers.clone(),
            })
        });
        Some(choices.collect())
    }

    fn exact_phrase(&self, steps: &[&Step], always_named: bool) -> Option<String> {
        let context = self.subject.context(&self.document.file);
        let steps = Some(steps).filter(|steps| steps.len() <= NAMED_STEPS)?;
        let deeds: Vec<_> =
            steps.iter().map(|step| Deed { effect: &step.effect, command: names::readable(step, &context) }).collect();
        Wording::of(self.document.language).exact_list(&deeds, always_named)
    }

    fn covering(&self, steps: &[&Step], kind: CheckpointKind) -> Vec<(usize, CheckpointKind)> {
        steps.iter().filter_map(|step| Some((self.document.steps.element_offset(step)?, kind))).collect()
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
        let Self { outline, document, .. } = self;
        let (first, wording) = (steps[0], Wording::of(document.language));
        let start = first.place.span.start;
        // A long list can keep the sentence from reading as a checkpoint.
        let plainer = [
            wording.list(steps.iter().map(|step| &step.effect)),
            wording.action(&first.effect).into(),
            wording.any_action().into(),
        ];
        let mut phrases: Vec<_> = self.exact_phrase(steps, true).into_iter().chain(plainer).collect();
        phrases.dedup();

        // With other work in between, a checkpoint was written for something else.
        let is_near = |stop: &Checkpoint| !place::has_stage_between(outline, stop.place.span.start..start);
        let stop = document.checkpoint_of(first).filter(|stop| !stop.standing && (stop.phase_gate || is_near(stop)));
        let stop = stop.filter(|stop| stop.place.span.start >= asked_up_to);
        let at_stop = stop.and_then(|stop| place::at_checkpoint(outline, &stop.place.span, start));
        let before = place::before_step(outline, start).into_iter().map(|slot| (slot, &wording.ask));
        let places = at_stop.map(|slot| (slot, &wording.ask_at_checkpoint)).into_iter().chain(before);
        let covers = &self.covering(&[first], CheckpointKind::AskTool);
        let choices = places.flat_map(|(slot, sentence)| {
            phrases.iter().map(move |it| Choice {
                slot: slot.clone(),
                sentence: fill(sentence, it),
                covers: covers.clone(),
            })
        });
        choices.collect()
    }

    /// All first choices nearly always fit together. Otherwise the additions are halved, down to single ones.
    fn keep_what_fits(&mut self, additions: &[Addition]) {
        match additions {
            [] => {}
            [only] => drop(only.iter().find(|&choice| self.try_to_keep([choice]))),
            _ if self.try_to_keep(additions.iter().filter_map(|addition| addition.first())) => {}
            _ => {
                let (earlier, later) = additions.split_at(additions.len() / 2);
                self.keep_what_fits(earlier);
                self.keep_what_fits(later);
            }
        }
    }

    fn try_to_keep<'c>(&mut self, more: impl IntoIterator<Item = &'c Choice>) -> bool {
        let Some(trials) = self.trials.checked_sub(1) else { return false };
        self.trials = trials;
        let known = self.kept.len();
        self.kept.extend(more.into_iter().cloned());
        let Some(result) = self.read_back().filter(|_| self.kept.len() > known) else {
            self.kept.truncate(known);
            return false;
        };
        self.result = Some(result);
        true
    }

    fn read_back(&self) -> Option<(String, Document)> {
        let Self { outline, document, .. } = self;
        let first_block = outline.blocks.first()?.span.start;
        let comes_first = self.kept.iter().any(|it| it.slot.after.is_none_or(|after| after < first_block));
        if comes_first && is_described_by_first_line(document) {
            return None;
        }
        let additions: Vec<_> = self.kept.iter().map(|it| (&it.slot, it.sentence.as_str())).collect();
        let source = Source::new(&document.file.path, lines::insert(outline.text, &additions));
        if !lines::only_adds(outline, &Outline::parse(&source.text, outline.body_start)) {
            return None;
        }
        let edited = self.subject.classify(&document.file, &source);
        let same = |(old, new): (&Step, &Step)| {
            old.place.excerpt == new.place.excerpt && old.effect.operation == new.effect.operation
        };
        let is_covered = |&(step, kind): &(usize, CheckpointKind)| {
            edited.checkpoint_of(&edited.steps[step]).is_some_and(|checkpoint| checkpoint.kind >= kind)
        };
        let reads_as_meant = edited.steps.len() == document.steps.len()
            && document.steps.iter().zip(&edited.steps).all(same)
            && edited.prohibitions.len() == document.prohibitions.len()
            && self.kept.iter().flat_map(|it| &it.covers).all(is_covered);
        reads_as_meant.then_some((source.text, edited))
    }
}
