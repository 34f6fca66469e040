//! A rule that names its branch, its remote or its environment says nothing of a step that names another.

use crate::catalog::List;
use crate::catalog::lists::{PRODUCTION_NAMES, STAGING_NAMES, TRUNK_NAMES, USUAL_REMOTES};
use crate::classify::document::{Checkpoint, Step};

pub fn differ(rule: &Checkpoint, step: &Step) -> bool {
    let (said, done) = (&*rule.place.excerpt, &*step.place.excerpt);
    let is_only_for_production = || names(said, PRODUCTION_NAMES) && !names(said, STAGING_NAMES);
    rule.standing
        && ((pushes_a_side_branch(step) && names(said, TRUNK_NAMES))
            || pushes_elsewhere(step, said)
            || (names(done, STAGING_NAMES) && !names(done, PRODUCTION_NAMES) && is_only_for_production()))
}

fn pushes_a_side_branch(step: &Step) -> bool {
    let branch = push_operand(step, 1);
    branch.is_some_and(|it| !names(it, TRUNK_NAMES) && !it.contains(['$', '<', '{']) && it != "HEAD")
}

fn pushes_elsewhere(step: &Step, rule: &str) -> bool {
    let remote = push_operand(step, 0);
    names(rule, USUAL_REMOTES)
        && remote.is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_lowercase()) && !rule.contains(it.as_str()))
}

/// The remote of a plain push, and then its branch.
fn push_operand(step: &Step, position: usize) -> Option<&String> {
    let mut operands = step.effect.words.iter().filter(|word| !word.starts_with('-'));
    operands.nth(2 + position).filter(|_| step.effect.operation == "git.push")
}

fn names(text: &str, choices: List) -> bool {
    text.split(|it: char| !it.is_ascii_alphabetic()).any(|word| choices.has(word))
}
