//! Which of several steps a finding should lead with.

use crate::catalog::Category;
use crate::classify::command::Effect;
use crate::classify::document::{Evidence, Step};

/// A call that is ordered comes before a mention and before words. Among those the worst leads, and then the surest.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    is_command: bool,
    is_ordered: bool,
    gravity: u8,
    is_known: bool,
    is_fenced: bool,
}

impl Weight {
    pub fn of(step: &Step) -> Self {
        Self {
            is_command: step.call.is_some(),
            is_ordered: !step.in_passing,
            gravity: gravity(&step.effect),
            is_known: step.evidence() != Evidence::Guessed,
            is_fenced: step.fenced,
        }
    }
}

/// [`Effect::harm`] ranks what one call does. Whole steps need ranks between its own, so those are doubled.
fn gravity(effect: &Effect) -> u8 {
    let has = |parts: &[&str]| effect.operation.split('.').any(|part| parts.contains(&part));
    let is_of_a_cache = || effect.words.iter().any(|word| word.split(['-', '_', ':']).any(|part| part == "cache"));
    match effect.category {
        // What was there before is as lost as if it had been deleted.
        Category::Data | Category::Files if has(&["restore", "disk"]) => 14,
        Category::Data | Category::Infra if has(&["delete", "clear"]) && is_of_a_cache() => 1,
        // A mirror deletes only what its source no longer has.
        Category::Data if has(&["delete"]) && effect.words.iter().any(|word| word == "sync") => 11,
        // A service comes back as it was.
        Category::Infra if has(&["rollout", "stop"]) || effect.words.iter().any(|word| word == "restart") => 9,
        // Others lose by these too.
        Category::Vcs if has(&["push"]) && has(&["force", "delete"]) => 7,
        Category::Vcs if has(&["merge"]) => 3,
        _ => 2 * effect.harm(),
    }
}
