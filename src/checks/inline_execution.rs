//! Destructive commands that run as a skill loads.

use super::examples::SKILL;
use super::{Check, Finding, Severity, steps};
use crate::enforce::{AssessedProject, Grant};

pub static CHECK: Check = Check {
    id: "inline-execution",
    severity: Severity::Error,
    what: "A destructive inline command runs when the skill loads.",
    why: "The client runs ``!`command` `` before the model reads a word of the skill, even inside a code fence or a \
          comment. No checkpoint comes first, nobody is prompted, and PreToolUse hooks never fire. It runs whenever \
          `allowed-tools`, an allow rule or the mode permits it; otherwise the skill fails to load.\n\n\
          Keep inline commands for gathering context, and make this one an ordinary step.",
    before: &[(SKILL, "Removed: !`git clean -fdx`\n")],
    after: &[(SKILL, "To be removed: !`git clean -ndx`\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (_, step, verdict) in steps::all(project).filter(|(_, step, verdict)| step.inline && verdict.is_open()) {
        let message = format!("{} runs as the skill loads, before any checkpoint", steps::name(step));
        let mut finding = steps::finding(&CHECK, project, step, message);
        if let Some(Grant::Rule(rule)) = verdict.preapproved_by.as_deref() {
            finding = finding.related(&rule.place, "this lets it run in every mode");
        }
        found.push(finding.help("Drop the `!`, so that this becomes an ordinary step that a person can approve."));
    }
}
