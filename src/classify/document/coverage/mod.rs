//! Which checkpoint covers which step. The document's structure proposes some, and each is then weighed.

mod pair;
mod rules;
mod subject;
mod targets;
mod workflow;

use std::collections::{BTreeSet, HashMap};

pub use rules::apply_project_rules;

use super::actions::Actions;
use super::checkpoints::Found;
use super::page::Page;
use super::scales::BEYOND_DOUBT;
use super::{Form, Step, decrees};
use crate::lexicon::{Cue, Sentence};
use crate::parse::markdown::Kind;
use pair::Pair;
use rules::Rules;
use workflow::{Workflow, reach_of_a_stop, workflows_around};

/// How many checkpoints above a step, below it, and among the standing rules are weighed whatever the structure says.
const NEAREST_ABOVE: usize = 4;
const NEAREST_BELOW: usize = 2;
const FIRST_RULES: usize = 8;

/// Sets each step's checkpoint and workflow. `steps` pairs each with its block, in order.
pub fn cover(page: &Page, steps: &mut [(usize, Step)], found: &[Found]) {
    if steps.is_empty() {
        return;
    }
    let strength = |&index: &usize| (found[index].checkpoint.kind, found[index].halts, index);
    let rules = Rules::new(found.iter().map(|it| &it.checkpoint));
    let standing: Vec<_> = (0..found.len()).filter(|&it| found[it].checkpoint.standing).take(FIRST_RULES).collect();
    let mut in_force: HashMap<Workflow, usize> = HashMap::new();
    let mut last_in_block: HashMap<usize, usize> = HashMap::new();
    let mut passed = 0;
    // Inline shell has run before the model reads any checkpoint.
    for (block, step) in steps.iter_mut().filter(|(_, step)| !step.inline) {
        // A checkpoint in the step's own line or sentence is about it, whichever comes first.
        while let Some(next) = found.get(passed).filter(|next| next.checkpoint.place.line() <= step.place.line()) {
            if next.halts {
                for block in next.recalled_in.into_iter().chain([next.block]) {
                    let strongest = in_force.entry(reach_of_a_stop(page, block)).or_insert(passed);
                    *strongest = std::cmp::max_by_key(*strongest, passed, strength);
                }
            }
            last_in_block.insert(next.block, passed);
            passed += 1;
        }
        step.workflow = workflow::number(page, *block);
        let earlier = workflows_around(page, *block).filter_map(|workflow| in_force.get(&workflow).copied());
        // Even a stop for trouble covers what it spells out: the steps in its own block, and those nested under it.
        let holders =
            std::iter::once(*block).filter(|&it| page.block(it).is_prose()).chain(page.outline.parents(*block));
        let holding = holders.filter_map(|holder| last_in_block.get(&holder).copied());
        let is_near =
            |next: &&Found| page.block(next.block).section == page.block(*block).section && next.block <= *block + 2;
        let below = found[passed..].iter().take(4).take_while(is_near);
        let below = below.zip(passed..).filter(|(it, _)| it.looks_back.overlaps(Actions::covering(&step.effect)));
        let in_reach: BTreeSet<_> =
            earlier.chain(holding).chain(below.map(|(_, index)| index)).chain(rules.about(step)).collect();
        let nearest = passed.saturating_sub(NEAREST_ABOVE)..found.len().min(passed + NEAREST_BELOW);
        let candidates: BTreeSet<_> = in_reach.iter().chain(&standing).copied().chain(nearest).collect();
        let weigh = |index: usize| {
            let (is_above, is_in_reach) = (index < passed, in_reach.contains(&index));
            let between = if is_above { passed - index - 1 } else { index - passed };
            let pair = Pair { page, found: &found[index], block: *block, step, is_above, is_in_reach, between };
            Some((pair.weight()?, index))
        };
        // "Push without asking first" answers to no earlier question.
        let is_unasked = page.sentence_at(*block, step.place.span.start).is_some_and(decrees::frees);
        let weighed: Vec<_> = candidates.into_iter().filter(|_| !is_unasked).filter_map(weigh).collect();
        // Of those of one kind, the one on the step's own line is surely meant.
        let rank = |index: &usize| {
            let checkpoint = &found[*index].checkpoint;
            (checkpoint.kind, checkpoint.place.line() == step.place.line(), strength(index))
        };
        step.checkpoint = weighed.iter().filter(|(weight, _)| *weight > 0).map(|&(_, index)| index).max_by_key(rank);
        step.loosely_covered =
            weighed.iter().any(|&(weight, index)| step.checkpoint == Some(index) && weight < BEYOND_DOUBT);
        step.fenced = !page.block(*block).is_prose();
    }
    // A go-ahead for one effect of a call comes before the whole call.
    for effects in steps.chunk_by_mut(|(_, one), (_, next)| one.place.span == next.place.span && !one.inline) {
        let covers = effects.iter().filter_map(|(_, step)| Some((step.checkpoint?, step.loosely_covered)));
        let best = covers.max_by_key(|&(index, is_loose)| (found[index].checkpoint.kind, !is_loose, strength(&index)));
        for (block, step) in effects.iter_mut().filter(|(_, step)| !step.inline) {
            (step.checkpoint, step.loosely_covered) = best.map_or((None, false), |it| (Some(it.0), it.1));
            step.in_passing = is_in_passing(page, *block, step);
            step.labelled = is_labelled(page, *block, step);
        }
    }
}

fn is_labelled(page: &Page, block: usize, step: &Step) -> bool {
    let ends_after_a_colon = |it: &Sentence| {
        let unit = it.unit_at(step.place.span.start);
        unit == it.length() && it.unit(unit) == "`" && it.unit(unit - 1) == ":"
    };
    matches!(page.block(block).kind, Kind::Item { .. })
        && page.sentences(block).first().is_some_and(ends_after_a_colon)
        && !page.is_among_rules(block)
}

fn is_in_passing(page: &Page, block: usize, step: &Step) -> bool {
    let is_placed =
        step.workflow.is_some() || step.checkpoint.is_some() || matches!(page.block(block).kind, Kind::Cell { .. });
    let is_loose = !is_placed && matches!(step.form, Form::Command | Form::Script);
    page.block(block).is_prose()
        && (page.is_among_rules(block) || (is_loose && !page.has_at(block, Cue::Run, step.place.span.start)))
}
