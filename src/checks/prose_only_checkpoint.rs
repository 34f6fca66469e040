//! Destructive steps that only a sentence guards.

use super::examples::{GUARD, SKILL};
use super::{Check, Finding, Severity, steps};
use crate::classify::document::CheckpointKind;
use crate::enforce::AssessedProject;

const DEPLOY: (&str, &str) =
    (SKILL, "1. Confirm with the user before proceeding.\n2. Run `kubectl apply -f prod.yaml`.\n");

pub static CHECK: Check = Check {
    id: "prose-only-checkpoint",
    severity: Severity::Error,
    what: "Only words stand before a destructive step.",
    why: "\"STOP\", \"confirm with the user\" and \"never without approval\" are requests to the model, and the client \
          knows nothing of them. A model that is hurried, or whose context has been compacted, goes straight on. That \
          holds inside a user-only skill too: starting the skill is not the approval that the sentence asks for.\n\n\
          Keep the sentence, and put a PreToolUse hook behind it with `skill-audit fix --write`.",
    before: &[DEPLOY],
    after: &[DEPLOY, GUARD],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (file, step, cover) in steps::open(project) {
        let Some(checkpoint) = cover.filter(|checkpoint| checkpoint.kind == CheckpointKind::Prose) else { continue };
        let (what, label) = match (file.document.covers_loosely(step), checkpoint.standing) {
            (true, _) => ("nothing enforces a stop before", "this may be its checkpoint, but the model can skip it"),
            (false, true) => ("only words stand before", "the model can overlook this rule"),
            (false, false) => ("only words stand before", "the model can skip this"),
        };
        let message = format!("{what} {}", steps::name(step));
        let finding = steps::finding(&CHECK, project, step, message).related(&checkpoint.place, label);
        found.push(steps::despite_user_only(finding, project, file).offering_gate(steps::FIX));
    }
}
