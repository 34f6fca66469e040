//! Destructive steps with nothing at all before them.

use super::examples::{BARE_DEPLOY, GUARD};
use super::{Check, Finding, Severity, steps};
use crate::enforce::AssessedProject;

pub static CHECK: Check = Check {
    id: "ungated-step",
    severity: Severity::Error,
    what: "A destructive step has no checkpoint and no enforcement.",
    why: "The model takes the step as soon as it gets there. All that is left is the ordinary permission prompt, which \
          an allow rule or a permissive mode removes.\n\n\
          If the step may happen once a person agrees, `skill-audit fix --write` registers the guard and adds a \
          question before the step. If it must never happen, add a `permissions.deny` rule. If it is fine \
          unattended, give it a `[[gate]]` with `decision = \"pass\"` in `.claude/skill-audit.toml`.",
    before: &[BARE_DEPLOY],
    after: &[BARE_DEPLOY, GUARD],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (_, step, _) in steps::open(project).filter(|(_, _, cover)| cover.is_none()) {
        let message = format!("no checkpoint was found for {}", steps::name(step));
        found.push(steps::finding(&CHECK, project, step, message).offering_gate(steps::FIX));
    }
}
