//! Phase sign-offs that no tool call marks the crossing of.

use super::examples::SKILL;
use super::{Check, Finding, Severity};
use crate::classify::document::{CheckpointKind, Document};
use crate::enforce::AssessedProject;

pub static CHECK: Check = Check {
    id: "unbound-checkpoint",
    severity: Severity::Note,
    what: "No step that the runtime could gate lies between a phase sign-off and the next.",
    why: "A hook sees tool calls, not phases. Where the next phase only reads and drafts, there is no call to stop, so \
          the sign-off stays a request to the model.\n\n\
          Either cut the skill there with `skill-audit split`, so that only the user can start the next phase, or name \
          the call that opens that phase and give it a `[[gate]]` in `.claude/skill-audit.toml`.",
    before: &[(
        SKILL,
        "## Phase 1: Plan\n\nDraft the plan.\n\n**STOP.** Wait for the lead to sign off on the plan.\n\n\
         ## Phase 2: Announce\n\nDraft the announcement.\n",
    )],
    after: &[
        (SKILL, "Draft the plan. Then tell the user that `/announce` comes next.\n"),
        (".claude/skills/announce/SKILL.md", "---\ndisable-model-invocation: true\n---\nDraft the announcement.\n"),
    ],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for document @ Document { checkpoints, steps, .. } in project.files.iter().map(|file| &file.document) {
        let mut sign_offs = checkpoints.iter().filter(|checkpoint| checkpoint.phase_gate).peekable();
        let mut calls = steps.iter().filter(|step| !step.inline).map(|step| step.place.span.start).peekable();
        while let Some(sign_off) = sign_offs.next() {
            let phase_end = sign_offs.peek().map_or(usize::MAX, |next| next.place.span.start);
            while calls.next_if(|call| *call < sign_off.place.span.start).is_some() {}
            if sign_off.kind != CheckpointKind::Prose || calls.peek().is_some_and(|call| *call < phase_end) {
                continue;
            }
            let help = format!(
                "Name the call that opens the next phase in {}: `[[gate]]` with `command = \"…\"` or `tool = \"…\"`.",
                super::steps::policy_of(document)
            );
            let finding = CHECK.finding(&sign_off.place, "nothing holds the model at this sign-off");
            found.push(finding.label("no call follows that a hook could stop").help(help));
        }
    }
}
