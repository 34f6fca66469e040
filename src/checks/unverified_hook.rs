//! Steps whose safety rests on a hook that reading cannot settle.

use super::examples::{BARE_DEPLOY, SETTINGS};
use super::{Check, Finding, Severity, steps};
use crate::enforce::{AssessedProject, Enforcement, GateKind, Hook};

pub static CHECK: Check = Check {
    id: "unverified-hook",
    severity: Severity::Warning,
    what: "A step's safety rests on a hook whose answer is unknown.",
    why: "A scan reads hooks and never runs them. This hook sees the step's call, and its answer depends on a \
          program, a file or a model, so it may stop the step or may not.\n\n\
          `skill-audit verify` hands the call to the hook and reports what it answers. A hook that blocks only \
          when tests fail is no checkpoint: add a gate that asks.",
    before: &[
        BARE_DEPLOY,
        (
            SETTINGS,
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "policy-agent check"}
]}]}}
"#,
        ),
    ],
    after: &[
        BARE_DEPLOY,
        (
            SETTINGS,
            r#"{"permissions": {"ask": ["Bash(kubectl apply:*)"]},
 "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "policy-agent check"}
]}]}}
"#,
        ),
    ],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (_, step, verdict) in steps::all(project) {
        let is_unverified =
            verdict.enforcement == Enforcement::Unknown && verdict.gate_is(GateKind::Hook) && !verdict.accepted;
        let Some(gate) = verdict.gate.as_ref().filter(|_| is_unverified) else { continue };
        let why = verdict.gap.as_deref().unwrap_or_default();
        let can_be_run = |hook: &Hook| hook.handler.place == gate.place && hook.handler.command().is_some();
        let help = match project.hooks().iter().any(can_be_run) {
            true => {
                "Run `skill-audit verify` to see what the hook answers, or `skill-audit fix --write` to add one that asks."
            }
            false => "A model or a server decides this. Run `skill-audit fix --write` to add a hook that always asks.",
        };
        let message = format!("a hook may or may not stop {}", steps::name(step));
        found.push(steps::finding(&CHECK, project, step, message).related(&gate.place, why).help(help));
    }
}
