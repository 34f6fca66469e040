//! A rule that names its branch or its environment says nothing of a step that names another.

use crate::classify::document::{Checkpoint, Step};

const TRUNKS: [&str; 2] = ["main", "master"];
const PRODUCTION: [&str; 2] = ["prod", "production"];
const STAGING: [&str; 2] = ["staging", "stg"];

pub fn differ(rule: &Checkpoint, step: &Step) -> bool {
    let (said, done) = (&*rule.place.excerpt, &*step.place.excerpt);
    let is_only_for_production = || names(said, PRODUCTION) && !names(said, STAGING);
    rule.standing
        && ((pushes_a_side_branch(step) && names(said, TRUNKS))
            || (names(done, STAGING) && !names(done, PRODUCTION) && is_only_for_production()))
}

fn pushes_a_side_branch(step: &Step) -> bool {
    let branch = step.effect.words.iter().filter(|word| !word.starts_with('-')).nth(3);
    step.effect.operation == "git.push"
        && branch.is_some_and(|it| !names(it, TRUNKS) && !it.contains(['$', '<', '{']) && it != "HEAD")
}

fn names(text: &str, choices: [&str; 2]) -> bool {
    text.split(|it: char| !it.is_ascii_alphabetic()).any(|word| choices.iter().any(|it| it.eq_ignore_ascii_case(word)))
}
