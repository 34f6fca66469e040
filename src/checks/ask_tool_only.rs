//! Destructive steps that only `AskUserQuestion` guards.

use super::examples::{GUARD, SKILL};
use super::{Check, Finding, Severity, steps};
use crate::classify::document::CheckpointKind;
use crate::enforce::AssessedProject;

const DEPLOY: (&str, &str) =
    (SKILL, "1. Use AskUserQuestion to get approval for the deploy.\n2. Run `kubectl apply -f prod.yaml`.\n");

pub static CHECK: Check = Check {
    id: "ask-tool-only",
    severity: Severity::Warning,
    what: "Only `AskUserQuestion` stands before a destructive step.",
    why: "The pause is real once the model calls the tool, but the model decides whether to call it, and a \"no\" does \
          not stop its next call. A subagent, a forked skill and an unattended `claude -p` have no such tool.\n\n\
          Keep the question, which makes for a good dialogue, and put a PreToolUse hook behind it with \
          `skill-audit fix --write`.",
    before: &[DEPLOY],
    after: &[DEPLOY, GUARD],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (file, step, cover) in steps::open(project) {
        let Some(checkpoint) = cover.filter(|checkpoint| checkpoint.kind == CheckpointKind::AskTool) else { continue };
        let message = format!("only a question that the model may skip stands before {}", steps::name(step));
        let label = if file.keys.in_subagent {
            "this runs in a subagent, which has no AskUserQuestion"
        } else {
            "a real pause, but only if the model asks"
        };
        let finding = steps::finding(&CHECK, project, step, message).related(&checkpoint.place, label);
        found.push(steps::despite_user_only(finding, project, file).offering_gate(steps::FIX));
    }
}
