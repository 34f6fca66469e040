//! Which of several steps a finding should lead with.

use crate::catalog::Category;
use crate::classify::command::Effect;
use crate::classify::document::Step;

/// Ordered by how surely a step is one, and then by its harm.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    is_command: bool,
    is_fenced: bool,
    is_ordered: bool,
    harm: u8,
}

impl Weight {
    pub fn of(step: &Step) -> Self {
        Self {
            is_command: step.call.is_some(),
            is_fenced: step.fenced,
            is_ordered: !step.in_passing,
            harm: harm(&step.effect),
        }
    }
}

/// What is hardest to get back ranks highest.
fn harm(Effect { category, operation, .. }: &Effect) -> u8 {
    let has = |parts: &[&str]| operation.split('.').any(|part| parts.contains(&part));
    match (category, has(&["delete", "destroy", "drop", "force", "reset"])) {
        (Category::Data | Category::Infra, true) => 6,
        (Category::Infra, false) if has(&["deploy", "rollout"]) => 5,
        (Category::Data | Category::Infra, false) => 4,
        (Category::Publish | Category::Send, _) => 3,
        (Category::Vcs, true) => 2,
        (Category::Files, _) => 1,
        (Category::Vcs, false) => 0,
    }
}
