//! One file a check. A check reads an assessed project and returns findings; it opens no file.

pub mod ask_tool_only;
pub mod blocked_step;
pub mod dead_matcher;
pub mod dead_waiver;
mod examples;
mod finding;
pub mod hook_fails_open;
pub mod hooks_disabled;
pub mod inline_execution;
pub mod late_hook;
pub mod lost_frontmatter;
pub mod model_invocable;
pub mod partial_enforcement;
pub mod preapproved_step;
pub mod prose_only_checkpoint;
pub mod settings_dropped;
mod steps;
pub mod unbound_checkpoint;
pub mod unbound_step;
pub mod unenforced_prohibition;
pub mod ungated_step;
pub mod unreadable;
pub mod unseen_step;
pub mod unverified_hook;
mod weight;
pub mod writable_approval;

pub use finding::*;
pub use steps::{follows_main, is_main, is_waived, name as step_name, shorten, spares_doubts, tool_name, waives};
pub use weight::Weight;

use crate::enforce::AssessedProject;

/// Every check, the most harmful first.
pub static ALL: &[&Check] = &[
    &settings_dropped::CHECK,
    &hooks_disabled::CHECK,
    &hook_fails_open::CHECK,
    &writable_approval::CHECK,
    &inline_execution::CHECK,
    &ungated_step::CHECK,
    &prose_only_checkpoint::CHECK,
    &preapproved_step::CHECK,
    &lost_frontmatter::CHECK,
    &unreadable::CHECK,
    &ask_tool_only::CHECK,
    &unenforced_prohibition::CHECK,
    &late_hook::CHECK,
    &unverified_hook::CHECK,
    &blocked_step::CHECK,
    &dead_matcher::CHECK,
    &partial_enforcement::CHECK,
    &unbound_step::CHECK,
    &unbound_checkpoint::CHECK,
    &unseen_step::CHECK,
    &model_invocable::CHECK,
    &dead_waiver::CHECK,
];

static ON_SETTINGS: &[&Check] = &[
    &settings_dropped::CHECK,
    &hooks_disabled::CHECK,
    &hook_fails_open::CHECK,
    &writable_approval::CHECK,
    &late_hook::CHECK,
    &dead_matcher::CHECK,
];

pub fn by_id(id: &str) -> Option<&'static Check> {
    ALL.iter().copied().find(|check| check.id == id)
}

/// One finding for each occurrence. Repeats are folded after waivers and the baseline have had their say.
pub fn run(project: &AssessedProject) -> Vec<Finding> {
    let mut found = Vec::new();
    for check in ALL {
        (check.run)(project, &mut found);
    }
    // The client loads a nested project's skills, but its settings only when it is started there.
    if project.project.is_test_data() {
        let of_settings =
            found.iter_mut().filter(|finding| ON_SETTINGS.iter().any(|check| check.id == finding.check.id));
        of_settings.for_each(|finding| finding.severity = Severity::Note);
    }
    for finding in found.iter_mut().filter(|finding| finding.doubtful && is_main(finding.check.id)) {
        (finding.help, finding.offers_gate) = (steps::help_in_doubt(finding.check), true);
    }
    found
}
