//! Skills that are named for a destructive action and show no step.

use super::examples::SKILL;
use super::{Check, Finding, Severity};
use crate::enforce::AssessedProject;

pub static CHECK: Check = Check {
    id: "unseen-step",
    severity: Severity::Note,
    what: "A skill is named for a destructive action, and no step was found in it.",
    why: "Its work may be done by a program, a tool or another skill whose name tells nothing. The guard would pass that \
          call too, so a report with no errors proves nothing for this skill.\n\n\
          Name the call in a `[[gate]]` of the policy. It is then a step, and the guard stops it.",
    before: &[(SKILL, "# Deploy\n\nRun `shipyard go`.\n")],
    after: &[
        (SKILL, "# Deploy\n\nRun `shipyard go`.\n"),
        (".claude/skill-audit.toml", "[[gate]]\ncommand = \"shipyard go\"\n"),
    ],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for place in project.files.iter().filter_map(|file| file.document.unseen_purpose.as_ref()) {
        let message = "this skill sounds destructive, but no step was found in it";
        let help = "If it is, the guard may not know its command either: `skill-audit explain -- COMMAND` prints a `[[gate]]` for it.";
        found.push(CHECK.finding(place, message).help(help));
    }
}
