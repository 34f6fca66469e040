//! The sentences that a file should get, each with the places where it could stand.

use std::collections::HashSet;

use super::lines::{self, Slot};
use super::place;
use super::wanted::{is_a_stop, lacks_question, of_references, only_listed, open_to_words, without_rule};
use crate::classify::document::{Checkpoint, CheckpointKind, Document, Evidence, MARKER, Step};
use crate::claude::tools::ASK_TOOL;
use crate::fix::names;
use crate::fix::outline::{Kind, Outline};
use crate::fix::subject::Subject;
use crate::fix::wording::{Deed, Wording, fill};
use crate::lexicon::{Cue, Sentence};
use crate::source::Span;

/// With more steps than this, a sentence names only their kinds.
const NAMED_STEPS: usize = 12;

/// With no more lines of text than this between them, a question stands just above a step.
const JUST_ABOVE: usize = 12;
/// So many more lines of an item, after its checkpoint, are what that is for.
const OWN_WORK: usize = 3;
/// How far above a step the work that leads to it is looked for.
const NEARBY_BYTES: usize = 4096;

/// One line to add: places and wordings for it, the best first.
pub type Addition = Vec<Choice>;

#[derive(Clone)]
pub struct Choice {
    pub slot: Slot,
    pub sentence: String,
    /// The steps that must be behind a checkpoint afterwards, each with the weakest kind that will do.
    pub covers: Vec<(usize, CheckpointKind)>,
}

/// A file as it stands, to which lines are to be added.
pub struct Page<'a> {
    pub outline: &'a Outline<'a>,
    pub document: &'a Document,
    pub subject: &'a Subject<'a>,
    pub wording: &'static Wording,
}

impl Page<'_> {
    /// A question right below the rule would only repeat it, so the two become one line where that reads as both.
    pub fn additions(&self, unasked: &[Vec<&Step>]) -> Vec<Addition> {
        let mut additions = self.questions(unasked);
        let Some(rule) = self.rule() else { return additions };
        let wording = self.wording;
        let is_next = |question: &&mut Addition| {
            question.first().is_some_and(|it| rule.first().is_some_and(|rule| it.slot.after == rule.slot.after))
        };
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

    /// With no description, the client shows a skill's first line in its place.
    pub fn is_described_by_first_line(&self) -> bool {
        self.document.file.kind.is_invocable() && self.document.frontmatter.get("description").is_none()
    }

    pub fn displaces_description(&self, slot: &Slot) -> bool {
        self.is_described_by_first_line() && slot.after < self.outline.blocks.first().map(|block| block.span.start)
    }

    fn rule(&self) -> Option<Addition> {
        let Self { outline, document, subject, wording } = self;
        let ours = lines::marked(outline).into_iter().map(|line| &outline.text[line]);
        let our_rules: Vec<_> = ours.filter(|line| !line.contains(ASK_TOOL) || Wording::is_rule(line)).collect();
        let is_said = |step: &Step| {
            let names = |rule: &&str| wording.is_said_in(rule, &step.effect);
            our_rules.iter().any(names) || (!our_rules.is_empty() && step.checkpoint.is_some())
        };
        let borrowed: Vec<_> = of_references(document, subject).filter(|_| our_rules.is_empty()).collect();
        let own = without_rule(document, subject).filter(|step| !is_said(step));
        let mut steps: Vec<_> = own.chain(borrowed.iter().copied()).collect();
        if steps.is_empty() {
            return None;
        }
        steps.extend(only_listed(document, subject).filter(|step| !is_said(step)));
        let slots = self.rule_slots();
        let by_kind = wording.list(steps.iter().map(|step| &step.effect));
        // The scanner knows every kind of action by its words, but may not tie an exact phrase to its steps.
        let exact = self.exact_phrases(&steps, false).pop().filter(|exact| *exact != by_kind && borrowed.is_empty());
        let exact = exact.map(|phrase| (phrase, self.covering(&steps, CheckpointKind::Prose)));
        let phrases: Vec<_> = exact.into_iter().chain([(by_kind, Vec::new())]).collect();
        let choices = slots.iter().flat_map(|slot| {
            phrases.iter().map(|(phrase, covers)| Choice {
                slot: slot.clone(),
                sentence: wording.rule(phrase),
                covers: covers.clone(),
            })
        });
        Some(choices.collect())
    }

    fn rule_slots(&self) -> Vec<Slot> {
        let first_step = self.document.steps.first().map_or(usize::MAX, |step| step.place.span.start);
        let mut slots = place::for_rule(self.outline, first_step);
        slots.retain(|slot| !self.displaces_description(slot));
        slots
    }

    /// Whether the author's question and its step share a block, so that no line fits between them.
    fn asks_in_passing(&self, stop: &Checkpoint, step: usize) -> bool {
        let Span { start, end } = stop.place.span;
        let asks = |it: &Sentence| it.has(Cue::Ask) && !it.has(Cue::Afterwards);
        self.outline.at(start) == self.outline.at(step)
            && Sentence::split(self.outline.text, start..end, &[]).iter().any(asks)
    }

    fn names_the_action(&self, stop: &Checkpoint, step: &Step) -> bool {
        stop.place.excerpt.to_lowercase().contains(self.wording.action(&step.effect))
    }

    /// The best first.
    fn exact_phrases(&self, steps: &[&Step], is_question: bool) -> Vec<String> {
        let context = self.subject.context(&self.document.file);
        if steps.chunk_by(|a, b| a.place == b.place).count() > NAMED_STEPS {
            return Vec::new();
        }
        // An entry that spells a step out does so since fewer words would name other work.
        let as_gated =
            |step: &Step| self.subject.entry_naming(step).filter(|it| step.written() == Some(it)).map(String::from);
        let name = |step| as_gated(step).or_else(|| names::readable(step, &context));
        let deeds = steps.iter().map(|step| Deed::new(step, name(step))).collect();
        if is_question {
            self.wording.for_question(deeds)
        } else {
            Vec::from_iter(self.wording.exact_list(&deeds, false))
        }
    }

    fn covering(&self, steps: &[&Step], kind: CheckpointKind) -> Vec<(usize, CheckpointKind)> {
        steps.iter().filter_map(|step| Some((self.document.steps.element_offset(step)?, kind))).collect()
    }

    /// A stop above a step that its author calls the only one.
    pub fn sole_stop_before(&self, step: &Step) -> Option<&Checkpoint> {
        let is_sole = |stop: &&Checkpoint| {
            let (outline, start) = (self.outline, stop.place.span.start);
            self.wording.is_sole_stop(&outline.text[outline.line_start(start)..outline.line_end(start)])
        };
        self.document.checkpoints.iter().take_while(|stop| stop.place.span.start < step.place.span.start).find(is_sole)
    }

    fn questions(&self, workflows: &[Vec<&Step>]) -> Vec<Addition> {
        let is_one_go = |one: &&Step, next: &&Step| {
            !place::has_stage_between(self.outline, one.place.span.start..next.place.span.start)
        };
        let mut questions = Vec::new();
        let planned: HashSet<_> = workflows.iter().flatten().map(|step| step.place.span.start).collect();
        let open: Vec<_> = open_to_words(self.document, self.subject).filter(|it| !self.only_lists(it)).collect();
        for workflow in workflows {
            let workflow: Vec<_> = workflow.iter().copied().filter(|it| !self.only_lists(it)).collect();
            let mut asked_up_to = 0;
            for steps in workflow.chunk_by(is_one_go) {
                let steps = [&self.alike_before(steps[0], &open, &planned), steps].concat();
                if !self.is_just_asked(steps[0]) {
                    questions.push(self.question(&steps, asked_up_to));
                }
                asked_up_to = steps[steps.len() - 1].place.span.start;
            }
        }
        questions
    }

    fn steps_in(&self, span: Span) -> &[Step] {
        starting_in(&self.document.steps, span, |it| it.place.span.start)
    }

    fn checkpoints_in(&self, span: Span) -> &[Checkpoint] {
        starting_in(&self.document.checkpoints, span, |it| it.place.span.start)
    }

    fn does_the_same(&self, one: &Step, other: &Step) -> bool {
        self.wording.action(&one.effect) == self.wording.action(&other.effect)
    }

    /// Whether little lies between an offset and a later step, and no block of code that holds another.
    fn is_just_above(&self, offset: usize, step: &Step) -> bool {
        let between = offset..step.place.span.start;
        let Some(text) = self.outline.text.get(between.clone()) else { return false };
        text.lines().filter(|line| !line.trim().is_empty()).nth(JUST_ABOVE).is_none()
            && place::headings_within(self.outline, between.clone()).nth(1).is_none()
            && !self.steps_in(between).iter().any(|it| it.fenced)
    }

    /// Whether the author calls the ask tool just above a step, and for a go-ahead, though the scanner does not tie the two.
    fn is_just_asked(&self, step: &Step) -> bool {
        let (outline, start) = (self.outline, step.place.span.start);
        let reach = outline.text.floor_char_boundary(start.saturating_sub(NEARBY_BYTES));
        let Some(tool) = outline.text[reach..start].rfind(ASK_TOOL).map(|at| reach + at) else { return false };
        let line = outline.line_start(tool)..outline.line_end(tool);
        if tool < outline.body_start || outline.text[line.clone()].contains(MARKER) || !self.is_just_above(tool, step) {
            return false;
        }
        let is_ruled_out = |it: &Sentence| it.span.contains(&tool) && (it.has(Cue::Ban) || it.has(Cue::Negation));
        let asked = line.start..start;
        let is_about_a_deed = |line: &str| {
            let question = line.rfind(['?', '？']).map(|end| &line[..end]).unwrap_or_default();
            Sentence::split(question, 0..question.len(), &[]).last().is_some_and(|it| it.has(Cue::Topic))
        };
        !Sentence::split(outline.text, line, &[]).iter().any(is_ruled_out)
            && (self.checkpoints_in(asked.clone()).iter().any(is_a_stop)
                || outline.text[asked].lines().any(is_about_a_deed))
    }

    /// Where the work starts that a question is about: an earlier step may do the same, though it gets no words itself.
    /// A script that is judged by its name may do anything.
    fn start_of_work(&self, step: &Step, asked_up_to: usize) -> usize {
        let start = step.place.span.start;
        let nearby = asked_up_to.max(start.saturating_sub(NEARBY_BYTES));
        let last_stop = self.checkpoints_in(nearby..start).iter().rfind(|it| is_a_stop(it));
        let asked_up_to = last_stop.map_or(nearby, |stop| stop.place.span.start);
        let is_the_same_work = |it: &&Step| {
            let between = it.place.span.start..start;
            match it.workflow.is_some() && it.workflow == step.workflow {
                true => !place::has_stage_between(self.outline, between),
                false => it.fenced && place::headings_within(self.outline, between).next().is_none(),
            }
        };
        let earlier = self.steps_in(asked_up_to + 1..start).iter();
        let mut alike = earlier
            .filter(|it| self.does_the_same(it, step) || (it.fenced && it.evidence() == Evidence::Guessed))
            .filter(|it| !it.inline && lacks_question(self.document, it) && !self.only_lists(it))
            .filter(|it| !self.subject.is_excused(self.document, it));
        alike.find(is_the_same_work).map_or(start, |it| it.place.span.start)
    }

    /// A bullet outside any procedure, such as one of a list of arguments, whose command a block of code runs later.
    fn only_lists(&self, step: &Step) -> bool {
        let (outline, start) = (self.outline, step.place.span.start);
        let mut around = outline.at(start).into_iter().flat_map(|block| outline.ancestors(block));
        let runs_it = |it: &Step| it.fenced && it.place.span.start > start && it.place.excerpt == step.place.excerpt;
        !step.fenced
            && step.workflow.is_none()
            && around.any(|block| outline.kind(block) == Kind::List { ordered: false })
            && self.document.steps.iter().any(runs_it)
    }

    /// The steps just above this one that do the same and would get no question. One below them would come too late.
    fn alike_before<'s>(&self, step: &Step, open: &[&'s Step], planned: &HashSet<usize>) -> Vec<&'s Step> {
        let start = step.place.span.start;
        let is_loose = |it: &&Step| {
            !planned.contains(&it.place.span.start)
                && lacks_question(self.document, it)
                && place::headings_within(self.outline, it.place.span.start..start).next().is_none()
        };
        let earlier = open[..open.partition_point(|it| it.place.span.start < start)].iter().copied();
        let mut alike: Vec<_> = earlier.rev().take_while(is_loose).filter(|it| self.does_the_same(it, step)).collect();
        alike.reverse();
        alike
    }

    /// A checkpoint before `asked_up_to` is for the steps that come before these.
    fn question(&self, steps: &[&Step], asked_up_to: usize) -> Addition {
        let Self { outline, document, .. } = self;
        let (first, wording) = (steps[0], self.wording);
        let start = self.start_of_work(first, asked_up_to);
        // A long list can keep the sentence from reading as a checkpoint.
        let plainer = [
            wording.list(steps.iter().map(|step| &step.effect)),
            wording.action(&first.effect).into(),
            wording.any_action().into(),
        ];
        let mut phrases: Vec<_> = self.exact_phrases(steps, true).into_iter().chain(plainer).collect();
        phrases.dedup();

        // With other work in between, a checkpoint was written for something else.
        let is_near = |stop: &Checkpoint| !place::has_stage_between(outline, stop.place.span.start..start);
        let stop = document.checkpoint_of(first).filter(|stop| is_a_stop(stop) && (stop.phase_gate || is_near(stop)));
        let stop = stop.filter(|stop| stop.place.span.start >= asked_up_to);
        // So may one in an item far up a list.
        let is_for_its_item = |at: usize| {
            let mut around = outline.at(at).into_iter().flat_map(|block| outline.ancestors(block));
            let Some(item) = around.find(|&it| outline.kind(it) == Kind::Item) else { return false };
            // The item goes on to other work, and the step is in a later section.
            let rest = outline.text.get(at..outline.blocks[item].span.end.min(start)).unwrap_or_default();
            let goes_on = rest.trim().lines().nth(OWN_WORK).is_some()
                && place::headings_within(outline, at..start).next().is_some();
            goes_on || (first.loosely_covered && !self.is_just_above(at, first))
        };
        let stop = stop.filter(|stop| !is_for_its_item(stop.place.span.start));
        let stop = stop.filter(|stop| {
            !place::has_steps_between(outline, stop.place.span.start..start) || self.names_the_action(stop, first)
        });
        let at_stop = stop.and_then(|stop| {
            // Right above the author's question, ours would read as a second one. It goes with the rule.
            let with_rule = self.rule_slots().into_iter().next().filter(|_| self.asks_in_passing(stop, start));
            with_rule
                .or_else(|| place::at_checkpoint(outline, &stop.place.span, start))
                .or_else(|| place::right_before(outline, start))
        });
        // Above a list that opens with the author's own rule or stop, a question would seem not to have read it.
        let last_said = document.checkpoints.iter().map(|it| it.place.span.end).rfind(|&end| end <= start);
        let mut before = place::before_step(outline, start);
        before.retain(|slot| !self.displaces_description(slot));
        if before.is_empty() {
            before.extend(self.rule_slots().into_iter().take(1).filter(|slot| slot.after < Some(start)));
        }
        before.sort_by_key(|slot| slot.after < last_said);
        // Where the author has just said to ask, only the means is news.
        let is_just_said = last_said.is_some_and(|end| place::headings_within(outline, end..start).next().is_none());
        let before = before.into_iter().map(|slot| {
            let sentence =
                if is_just_said && slot.after >= last_said { &wording.ask_at_checkpoint } else { &wording.ask };
            (slot, sentence)
        });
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
}

fn starting_in<T>(sorted: &[T], span: Span, start_of: impl Fn(&T) -> usize) -> &[T] {
    let before = &sorted[..sorted.partition_point(|it| start_of(it) < span.end)];
    &before[before.partition_point(|it| start_of(it) < span.start)..]
}
