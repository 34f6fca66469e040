//! Which of several steps a finding should lead with.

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
            harm: step.effect.harm(),
        }
    }
}
