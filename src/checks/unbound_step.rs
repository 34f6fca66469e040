//! Orders in words that a live guard cannot be tied to.

use super::examples::{GUARD, SKILL};
use super::{Check, Finding, Severity, steps};
use crate::enforce::{AssessedProject, Enforcement, GateKind};

pub static CHECK: Check = Check {
    id: "unbound-step",
    severity: Severity::Note,
    what: "The guard is live, but this order in words names no command to tie it to.",
    why: "The model picks the command. If it picks one that the guard knows, such as `kubectl apply`, the call is \
          stopped; a house tool that the guard has never heard of goes through.\n\n\
          Write the command in the step. If the guard does not know it, which `skill-audit explain -- COMMAND` shows, \
          add a `[[gate]]` with `command = \"…\"` to `.claude/skill-audit.toml`.",
    before: &[(SKILL, "1. Build the image.\n2. Deploy to production.\n"), GUARD],
    after: &[(SKILL, "1. Build the image.\n2. Deploy to production: `kubectl apply -f prod.yaml`.\n"), GUARD],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (file, step, verdict) in steps::all(project) {
        if verdict.enforcement == Enforcement::Unknown && verdict.gate_is(GateKind::Guard) {
            let message = format!("{} names no command for the guard to stop", steps::name(step));
            let help = format!(
                "Write the command in the step. If it is a tool of your own, also name it in {}: `[[gate]]` with \
                 `command = \"…\"`.",
                steps::policy_of(&file.document)
            );
            found.push(steps::finding(&CHECK, step, message).help(help));
        }
    }
}
