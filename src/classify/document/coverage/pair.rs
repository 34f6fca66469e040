//! Whether one checkpoint is the go-ahead for one step.

use super::subject;
use super::workflow::{self, reach_of_a_stop, workflows_around};
use crate::classify::document::Step;
use crate::classify::document::actions::Actions;
use crate::classify::document::checkpoints::Found;
use crate::classify::document::page::Page;
use crate::classify::document::scales::{BEYOND_DOUBT, Scales, order_of_size};
use crate::lexicon::{Cue, Question};
use crate::parse::markdown::Kind;

/// A sentence of no more units has no room for a second subject, so the structure alone decides.
const LONGEST_PLAIN: usize = 10;
/// How many blocks from a step a checkpoint still stands beside it.
const BESIDE: usize = 2;
/// Shorter words are in a command and a sentence by chance.
const SHORTEST_SHARED_WORD: usize = 4;

pub struct Pair<'a> {
    pub page: &'a Page<'a>,
    pub found: &'a Found,
    /// The step's.
    pub block: usize,
    pub step: &'a Step,
    /// The checkpoint stands above the step.
    pub is_above: bool,
    /// By the document's structure, or by what a standing rule names, it covers the step.
    pub is_in_reach: bool,
    /// How many other checkpoints stand between the two.
    pub between: usize,
}

impl Pair<'_> {
    /// Above zero it covers the step. None where it cannot.
    pub fn weight(&self) -> Option<i32> {
        let Self { page, found, block, step, is_above, .. } = *self;
        let recall = found.recalled_in.filter(|&it| it <= block && page.block(it).section == page.block(block).section);
        let reach = is_above.then(|| reach_of_a_stop(page, recall.unwrap_or(found.block)));
        let is_in_its_workflow = reach.is_some_and(|reach| workflows_around(page, block).any(|it| it == reach));
        let is_in_reach = self.is_in_reach || (found.halts && is_in_its_workflow);
        if page.is_ours(found.block) {
            return is_in_reach.then_some(BEYOND_DOUBT);
        }
        let side = if is_above { "above" } else { "below" };
        let kind = if found.checkpoint.standing { "rule" } else { "stop" };
        let is_in_its_section = self.is_in_its_section();
        let is_conditional =
            page.has(found.block, Cue::Condition) || page.lead_ins(found.block).any(|it| it.has(Cue::Condition));
        let has = |cue| found.sentence.has(cue);
        let is_a_rule_about_it = has(Cue::Rule) && found.checkpoint.about.overlaps(Actions::covering(&step.effect));
        let is_a_stop_above_it = has(Cue::Stop) && found.halts && is_in_its_workflow;
        let is_short = !is_conditional && found.sentence.length() <= LONGEST_PLAIN;
        // A stop between a skill's title and its first heading is for all that follows.
        let opens_the_skill = page.file.is_invocable()
            && page.block(found.block).kind == Kind::Paragraph
            && page.subheadings(found.block).next().is_none()
            && page.subheadings(block).next().is_some()
            && !has(Cue::Condition);
        let is_the_step_before = !is_conditional && page.is_numbered(found.block) && self.is_beside_it();
        let is_plain = (is_a_rule_about_it && is_short)
            || recall.is_some()
            || (is_a_stop_above_it && (is_short || opens_the_skill || is_the_step_before));
        if self.is_ruled_out(is_in_reach, is_conditional) {
            return None;
        }
        let mut scales = Scales::new(page, Question::Cover, found.block, &found.sentence, found.offset);
        scales.add(&["is", side, kind, self.subject()]);
        scales.add(&["is", if is_in_reach { "in-reach" } else { "out-of-reach" }, kind, self.subject()]);
        scales.add(&["is", side, kind, order_of_size(found.block.abs_diff(block))]);
        scales.add(&["is", side, "by", order_of_size(self.between + 1)]);
        scales.add_facts([
            ("plain", is_plain),
            ("a-rule-about-it", is_a_rule_about_it),
            ("in-reach", is_in_reach),
            ("in-its-workflow", is_in_its_workflow),
            ("in-its-section", is_in_its_section),
            ("above-in-its-section", is_above && is_in_its_section),
            ("in-its-block", found.block == block),
            ("over-it", page.outline.parents(block).any(|parent| parent == found.block)),
            ("for-a-workflow", step.workflow.is_some()),
            ("sharing-a-word", self.shares_a_word()),
            ("conditional", is_conditional),
            ("a-conditional-stop-in-reach", is_conditional && is_in_reach && !found.checkpoint.standing),
            ("on-trouble", has(Cue::OnTrouble)),
            ("a-rule", has(Cue::Rule)),
            ("among-rules", page.is_among_rules(found.block)),
            ("before-running", has(Cue::BeforeRunning)),
            ("beforehand", has(Cue::Beforehand)),
            ("for-all", has(Cue::ForAll)),
        ]);
        scales.settle_if(is_plain);
        let is_tied_to_it = is_in_reach || self.names_it() || self.is_beside_it();
        let total = Some(scales.total_for(step.place.span.start)).filter(|&it| is_tied_to_it || it >= BEYOND_DOUBT);
        // However much it weighs, a distant checkpoint that does not name the step may be for something else.
        let is_evident = is_plain
            || self.is_beside_it()
            || (!is_conditional && (found.named.single_out(&step.effect) || (is_above && is_in_its_section)));
        total.map(|total| if is_evident { total } else { total.min(BEYOND_DOUBT - 1) })
    }

    fn is_ruled_out(&self, is_in_reach: bool, is_conditional: bool) -> bool {
        let Self { page, found, block, step, is_above, .. } = *self;
        let has = |cue| found.sentence.has(cue);
        let names_it = self.names_it();
        let is_beside_it = self.is_beside_it() || (self.is_in_its_section() && has(Cue::Beforehand));
        let is_elsewhere = if found.checkpoint.standing {
            // "Always confirm first", in a later step, is about that step.
            found.block > block + 1
                && step.workflow.is_some()
                && workflow::number(page, found.block) == step.workflow
                && !(page.is_among_rules(found.block) || page.file.is_standing() || has(Cue::Ban))
        } else {
            let comes_too_late = !is_above && (self.leads_into_other_work() || !(names_it || is_beside_it));
            let is_for_another_case = (is_conditional || has(Cue::OnTrouble)) && !(names_it && is_beside_it);
            (!is_in_reach && (comes_too_late || is_for_another_case))
                || (!is_above && self.heads_a_later_command())
                || workflow::is_in_another_option(page, found.block, block)
        };
        let is_about_it = names_it || found.checkpoint.about.overlaps(Actions::covering(&step.effect));
        let is_only_for_what_it_names = !is_above || (has(Cue::Rule) && (has(Cue::Ban) || !found.halts));
        // A project's instructions are about all its work, so a rule there covers only what it names.
        let is_about_something_else = found.is_about_something_harmless || page.file.is_standing();
        is_elsewhere
            || (!self.is_beside_it() && subject::is_something_else(page, found, block))
            || (super::targets::differ(&found.checkpoint, step) && !self.is_beside_it())
            || (is_only_for_what_it_names && !found.named.is_empty() && !is_about_it)
            || (is_about_something_else && !is_in_reach)
    }

    /// It is a step of its own, or stands in a later one.
    fn leads_into_other_work(&self) -> bool {
        let Self { page, found, block, .. } = *self;
        let is_another_step = |it: usize| page.has(it, Cue::Sequence) && !page.subheadings(block).any(|own| own == it);
        page.is_numbered(found.block) || page.subheadings(found.block).any(is_another_step)
    }

    /// It is a comment in the step's fence, with a command of its own below it.
    fn heads_a_later_command(&self) -> bool {
        let Self { page, found, block, .. } = *self;
        let is_a_command = |line: &str| !line.trim().is_empty() && !line.trim().starts_with(['#', '`', '~']);
        let below = || page.source.text.get(found.sentence.span.end..page.block(block).span.end).unwrap_or_default();
        found.block == block && !page.block(block).is_prose() && below().lines().nth(1).is_some_and(is_a_command)
    }

    fn names_it(&self) -> bool {
        self.found.named.overlaps(Actions::covering(&self.step.effect))
    }

    fn is_in_its_section(&self) -> bool {
        self.page.block(self.found.block).section == self.page.block(self.block).section
    }

    fn is_beside_it(&self) -> bool {
        self.is_in_its_section() && self.found.block.abs_diff(self.block) <= BESIDE
    }

    fn subject(&self) -> &'static str {
        match self.found.named {
            Actions::ALL => "about-all",
            named if named.is_empty() => "about-nothing",
            _ if self.names_it() => "about-it",
            _ => "about-another",
        }
    }

    fn shares_a_word(&self) -> bool {
        let sentence = &self.found.sentence;
        let mut words =
            (1..=sentence.length()).map(|it| sentence.unit(it)).filter(|it| it.len() >= SHORTEST_SHARED_WORD);
        words.any(|word| self.step.effect.words.iter().take(8).any(|it| it.contains(word)))
    }
}
