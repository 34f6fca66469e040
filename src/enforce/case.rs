//! One call before all of a project's gates, of which the strongest gives the verdict.

use std::borrow::Cow;

use super::{AssessedFile, AssessedProject, Enforcement, Gate, GateKind, Verdict};
use crate::catalog::Category;
use crate::classify::command::{Dialect, Effect, ToolCall};
use crate::classify::document::{Prohibition, Step};
use crate::claude::layout::Scope;
use crate::claude::permission::Call;
use crate::policy::Decision;

pub(super) struct Case<'a> {
    pub project: &'a AssessedProject,
    pub file: &'a AssessedFile,
    pub effect: &'a Effect,
    /// For an order in words, the usual command, if there is one.
    pub tool_call: Option<Cow<'a, ToolCall>>,
    /// The text names the very call, so it is known what a gate would see.
    pub bound: bool,
    pub inline: bool,
    /// Nothing in the file asks for a second go-ahead, so starting the skill is the only one.
    invocation_approves: bool,
}

impl<'a> Case<'a> {
    pub fn of_step(project: &'a AssessedProject, file: &'a AssessedFile, step: &'a Step) -> Self {
        let bare_sql = matches!(step.call, Some(ToolCall::Shell { dialect: Dialect::Sql, .. }));
        Self {
            project,
            file,
            effect: &step.effect,
            tool_call: step.call.as_ref().map(Cow::Borrowed).or_else(|| usual_call(&step.effect).map(Cow::Owned)),
            bound: step.call.is_some() && !bare_sql,
            inline: step.inline,
            invocation_approves: step.inline || step.checkpoint.is_none(),
        }
    }

    pub fn of_prohibition(project: &'a AssessedProject, file: &'a AssessedFile, rule: &'a Prohibition) -> Self {
        let tool_call = Some(Cow::Borrowed(&rule.call));
        Self { project, file, effect: &rule.effect, tool_call, bound: true, inline: false, invocation_approves: false }
    }

    pub fn call(&self) -> Option<Call<'_>> {
        self.tool_call.as_deref().map(Call::new)
    }

    pub fn verdict(&self) -> Verdict {
        let call = self.call();
        let call = call.as_ref();
        let rule = call.and_then(|call| self.strongest_rule(call));
        // In the order that settles a tie. A later gate is not consulted once one leaves no gap.
        let gates: [&dyn Fn() -> Option<Verdict>; 6] = [
            &|| self.by_inline_switch(),
            &|| self.by_guard(call),
            &|| Some(self.by_rule(rule?, call?)),
            &|| self.by_agent_tools(call),
            &|| self.by_other_hooks(call?),
            &|| self.by_invocation(),
        ];
        let mut best = Verdict::default();
        for gate in gates {
            if let Some(verdict) = gate().map(|it| self.within_reach(it)).filter(|it| it.enforcement > best.enforcement)
            {
                best = verdict;
            }
            if best.enforcement == Enforcement::Enforced {
                break;
            }
        }
        best.accepted = self.project.policy.ruling(self.effect).decision == Decision::Pass;
        best.refused_by = rule.filter(|rule| self.refuses(rule)).cloned().map(Box::new);
        best.preapproved_by = call.filter(|_| best.is_open()).and_then(|call| self.grant(call)).map(Box::new);
        best
    }

    fn by_inline_switch(&self) -> Option<Verdict> {
        let mut files = self.project.config.counted().filter(|_| self.inline);
        files.find_map(|file| {
            Some(Gate::new(GateKind::NoInlineShell, file.disable_inline_shell.as_ref()?, file.scope).stops(None))
        })
    }

    fn by_invocation(&self) -> Option<Verdict> {
        let (place, scope) = self.project.user_only(self.file).filter(|_| self.invocation_approves)?;
        let gap = "the skill is gated, not the command: the model can still read the file and run it";
        Some(Gate::new(GateKind::UserOnly, place, scope).stops(Some(gap.into())))
    }

    /// A repository's settings guard its own checkout, not the people who install its plugin.
    fn within_reach(&self, verdict: Verdict) -> Verdict {
        let stays_home = |gate: &Gate| matches!(gate.scope, Scope::Project | Scope::Local);
        match verdict.gate.clone().filter(stays_home) {
            Some(gate) if self.file.document.file.in_plugin && verdict.enforcement == Enforcement::Enforced => gate
                .stops(Some(
                    "these settings do not ship with the plugin, so those who install it are not covered".into(),
                )),
            _ => verdict,
        }
    }
}

/// `git.push` is usually done by `git push`.
fn usual_call(effect: &Effect) -> Option<ToolCall> {
    let mut parts = effect.operation.split('.');
    let (program, subcommand) = parts.next().zip(parts.next())?;
    let flags: String =
        parts.filter(|part| matches!(*part, "force" | "hard")).map(|flag| format!(" --{flag}")).collect();
    let is_program = !matches!(program, "prose" | "sql" | "mcp") && effect.category != Category::Files;
    is_program.then(|| ToolCall::Shell { dialect: Dialect::Posix, command: format!("{program} {subcommand}{flags}") })
}
