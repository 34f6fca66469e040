//! One call before all of a project's gates, of which the strongest gives the verdict.

use std::borrow::Cow;

use super::{AssessedFile, AssessedProject, Enforcement, Gate, GateKind, Verdict};
use crate::classify::command::{Dialect, Effect, ToolCall};
use crate::classify::document::{Prohibition, Step, Variation};
use crate::claude::layout::Scope;
use crate::claude::permission::Call;
use crate::claude::tools;
use crate::policy::Decision;

pub(super) struct Case<'a> {
    pub project: &'a AssessedProject,
    pub file: &'a AssessedFile,
    pub effect: &'a Effect,
    /// For an order in words, the usual command, if there is one.
    pub tool_call: Option<Cow<'a, ToolCall>>,
    /// The command line that the call stands in, where that holds more.
    pub command_line: Option<&'a ToolCall>,
    pub variants: &'a [(Variation, ToolCall)],
    /// The call as the text has it, placeholders and all.
    pub written: &'a str,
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
            command_line: step.command_line.as_ref(),
            variants: &step.variants,
            written: step.written().unwrap_or_default(),
            bound: step.call.is_some() && !bare_sql,
            inline: step.inline,
            invocation_approves: step.inline || step.checkpoint.is_none(),
        }
    }

    pub fn of_prohibition(project: &'a AssessedProject, file: &'a AssessedFile, rule: &'a Prohibition) -> Self {
        let tool_call = Some(Cow::Borrowed(&rule.call));
        Self {
            project,
            file,
            effect: &rule.effect,
            tool_call,
            command_line: None,
            variants: &[],
            written: rule.call.text(),
            bound: true,
            inline: false,
            invocation_approves: false,
        }
    }

    pub fn call(&self) -> Option<Call<'_>> {
        self.tool_call.as_deref().map(Call::new)
    }

    pub fn verdict(&self) -> Verdict {
        // With no command to go by, only what covers the whole shell can be said to apply.
        let call = &self.call().unwrap_or_else(|| Call::of(tools::BASH, ""));
        let rule = self.strongest_rule(call);
        // In the order that settles a tie. A later gate is not consulted once one leaves no gap.
        let gates: [&dyn Fn() -> Option<Verdict>; 6] = [
            &|| self.by_inline_switch(),
            &|| self.by_guard(call),
            &|| Some(self.by_rule(rule?, call)),
            &|| self.by_agent_tools(call),
            &|| self.by_other_hooks(call),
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
        best.preapproved_by = best.is_open().then(|| self.grant(call)).flatten().map(Box::new);
        best
    }

    fn by_inline_switch(&self) -> Option<Verdict> {
        let (place, scope) = self.project.config.inline_shell_switch().filter(|_| self.inline)?;
        Some(Gate::new(GateKind::NoInlineShell, place, scope).stops(None))
    }

    fn by_invocation(&self) -> Option<Verdict> {
        let (place, scope) = self.project.user_only(self.file).filter(|_| self.invocation_approves)?;
        let gap = "starting the skill is the go-ahead, as it asks for no other; but the model can still read the file and \
                   run the command";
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

/// Most orders in words could be carried out by any tool, but a push has one usual command.
fn usual_call(effect: &Effect) -> Option<ToolCall> {
    let command = match &*effect.operation {
        "git.push" => "git push",
        "git.push.force" => "git push --force",
        _ => return None,
    };
    Some(ToolCall::Shell { dialect: Dialect::Posix, command: command.into() })
}
