//! Unenforced steps that do not even get the ordinary prompt.

use super::examples::SKILL;
use super::{Check, Finding, Severity, steps};
use crate::claude::layout::Scope;
use crate::enforce::{AssessedProject, Grant};

pub static CHECK: Check = Check {
    id: "preapproved-step",
    severity: Severity::Error,
    what: "`allowed-tools` or an allow rule removes the prompt from an unenforced step.",
    why: "`allowed-tools` reads like a restriction and is a grant: what it lists runs unasked, and what it leaves out \
          can still run. An allow rule does the same for every skill. With the prompt gone, nobody sees the step before \
          it has happened, whatever the skill says about confirming.\n\n\
          Narrow the grant to the harmless commands, or run `skill-audit fix --write`: the guard's question outranks \
          every grant.",
    before: &[(SKILL, "---\nallowed-tools: Bash(kubectl *)\n---\nRun `kubectl apply -f prod.yaml`.\n")],
    after: &[(SKILL, "---\nallowed-tools: Bash(kubectl get *)\n---\nRun `kubectl apply -f prod.yaml`.\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for (file, step, verdict) in steps::all(project) {
        let Some(grant) = verdict.preapproved_by.as_deref().filter(|_| !step.inline && !step.doubtful) else {
            continue;
        };
        let (place, name, source, label) = match grant {
            Grant::Rule(rule) if rule.scope == Scope::Skill => {
                (&rule.place, rule.pattern.text.as_str(), "the grant", "`allowed-tools` grants; it never restricts")
            }
            Grant::Rule(rule) => (&rule.place, rule.pattern.text.as_str(), "the allow rule", "this removes the prompt"),
            Grant::Bypass(place) => (place, "bypassPermissions", "the mode", "this removes every prompt"),
        };
        let remedy = if matches!(grant, Grant::Rule(rule) if !rule.pattern.is_exact()) { "Narrow" } else { "Drop" };
        let call = if step.written() == Some(name) { "that tool".into() } else { steps::name(step) };
        let message = format!("{source} `{name}` lets {call} run with no prompt");
        let help =
            format!("{remedy} `{name}`, or run `skill-audit fix --write`: the guard asks even for what is allowed.");
        let mut finding = steps::finding(&CHECK, project, step, message).caused_by(place, label).offering_gate(help);
        if let Some(checkpoint) = file.document.cover_of(step) {
            finding = finding.related(&checkpoint.place, "if the model skips this, nobody is asked at all");
        }
        found.push(finding);
    }
}
