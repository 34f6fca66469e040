//! One file a check. A check reads an assessed project and returns findings; it opens no file.

pub mod dead_waiver;
mod finding;
pub mod unreadable;

pub use finding::*;

use crate::enforce::AssessedProject;

/// Every check, the most harmful first.
pub static ALL: &[&Check] = &[&unreadable::CHECK, &dead_waiver::CHECK];

pub fn by_id(id: &str) -> Option<&'static Check> {
    ALL.iter().copied().find(|check| check.id == id)
}

/// One finding for each occurrence. Repeats are folded after waivers and the baseline have had their say.
pub fn run(project: &AssessedProject) -> Vec<Finding> {
    let mut found = Vec::new();
    for check in ALL {
        (check.run)(project, &mut found);
    }
    found
}
