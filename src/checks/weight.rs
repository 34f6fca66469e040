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
    let destroys = operation.split('.').any(|part| ["delete", "destroy", "drop", "force", "reset"].contains(&part));
    match (category, destroys) {
        (Category::Data | Category::Infra, true) => 5,
        (Category::Data | Category::Infra, false) => 4,
        (Category::Publish | Category::Send, _) => 3,
        (Category::Vcs, true) => 2,
        (Category::Files, _) => 1,
        (Category::Vcs, false) => 0,
    }
}
