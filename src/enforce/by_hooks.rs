//! What our guard and other people's hooks do with a call.

use std::cmp::Reverse;

use super::case::Case;
use super::hooks::{Answer, Reading};
use super::{Gate, GateKind, Hook, Verdict, seen_by_guard, with_plain_values};
use crate::classify::command::{self, Context, Origin, ToolCall};
use crate::classify::document::Variation;
use crate::claude::handler::WhenMissing;
use crate::claude::hook::{self, Action, Handler, PRE_SKILL_SHELL, PRE_TOOL_USE};
use crate::claude::layout::{self, FileKind, Scope};
use crate::claude::matcher::Matcher;
use crate::claude::permission::Call;
use crate::claude::{protected, tools};
use crate::parallel;
use crate::policy::Decision;

/// The client hands every hook's command to the program that this variable names.
const SHELL_PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
const UNREAD_MATCHER: &str = "its matcher uses a feature of JavaScript's patterns that was not evaluated";
/// How many of a command's words are looked for in a handler's text.
const COMPARED_WORDS: usize = 8;

impl<'a> Case<'a> {
    /// The live hooks that run before the call and are waited for.
    pub fn hooks_reached(&self, call: &Call) -> impl Iterator<Item = &'a Hook> {
        self.hooks_on(if self.inline { PRE_SKILL_SHELL } else { PRE_TOOL_USE }, call)
    }

    pub fn hooks_on(&self, event: &str, call: &Call) -> impl Iterator<Item = &'a Hook> {
        let (project, file) = (self.project, self.file);
        let shared = project.hooks[..project.settings_hooks]
            .iter()
            .filter(|hook| !hook.in_plugin || file.document.file.in_plugin);
        // A skill's own hooks start after its inline shell has run.
        let own = project.hooks[file.own_hooks.clone()].iter().filter(|_| !self.inline);
        let matching = shared.chain(own).filter(|Hook { handler, .. }| {
            handler.is_live()
                && handler.event == event
                && handler.matcher.selects(call.tool) != Some(false)
                && handler.filter.as_ref().is_none_or(|filter| filter.catches(call))
        });
        hook::awaited(matching.collect(), |hook| &hook.handler).into_iter()
    }

    pub fn by_guard(&self, call: &Call) -> Option<Verdict> {
        // Where that tool is switched on, `shell: powershell` sends a skill's inline shell through it.
        let shell = self.file.document.frontmatter.get("shell").filter(|_| self.inline).and_then(|it| it.node.as_str());
        let other_tool = shell.filter(|shell| shell.eq_ignore_ascii_case(tools::POWERSHELL)).map(|_| tools::POWERSHELL);
        let may_cover = |matcher: &Matcher| other_tool.is_none_or(|tool| matcher.selects(tool) != Some(false));
        let is_unread = |hook: &Hook| hook.handler.matcher.selects(call.tool).is_none();
        let is_alive = |hook: &Hook| hook.guard.as_ref().is_some_and(|guard| !guard.is_dead());
        let guards = self.hooks_reached(call).filter(|hook| is_alive(hook) && may_cover(&hook.handler.matcher));
        let stays_home = |scope| self.file.document.file.in_plugin && matches!(scope, Scope::Project | Scope::Local);
        let hook = guards
            .min_by_key(|hook| (is_unread(hook), self.guard_gap(hook).is_some(), stays_home(hook.handler.scope)))?;
        let gate = Gate::new(GateKind::Guard, &hook.handler.place, hook.handler.scope);
        if self.bound {
            let as_written = self.tool_call.as_deref().map(|call| self.guard_would_stop(call));
            let stops = || match self.guard_gap(hook) {
                _ if is_unread(hook) => gate.might_stop(UNREAD_MATCHER),
                Some(gap) => gate.stops(Some(gap)),
                None => {
                    let gap = match as_written {
                        Some(false) => Some("the guard passes this step with some values of its placeholders".into()),
                        _ => self.variant_gap(),
                    };
                    Verdict { needs_policy_entry: gap.is_some(), ..gate.stops(gap) }
                }
            };
            let verdict = || self.behind_prefix(&hook.handler).unwrap_or_else(stops);
            let stops_plain_values =
                || with_plain_values(self.variants).is_some_and(|call| self.guard_would_stop(call));
            return (as_written == Some(true) || stops_plain_values()).then(verdict);
        }
        let passes = self.project.policy.ruling(self.effect).decision == Decision::Pass;
        (!passes).then(|| gate.might_stop("the guard stops the commands that it knows, and this step names none"))
    }

    fn guard_gap(&self, hook: &Hook) -> Option<String> {
        self.handler_gap(&hook.handler).or_else(|| {
            let WhenMissing::StopNames(names) = &hook.guard.as_ref()?.when_missing else { return None };
            if names.is_empty() {
                return Some("where skill-audit is not found, this handler lets the call through".into());
            }
            let gap = "`env` sets PATH, so this handler may not find skill-audit, and then only matches text";
            self.sets("PATH").then(|| gap.into())
        })
    }

    fn sets(&self, variable: &str) -> bool {
        self.project.variables.iter().any(|(name, value)| name == variable && !value.is_empty())
    }

    /// Whatever a handler would answer, the program that it is handed to need not start it.
    fn behind_prefix(&self, handler: &Handler) -> Option<Verdict> {
        let why = || format!("`env` sets {SHELL_PREFIX}, whose program may not start this handler");
        self.sets(SHELL_PREFIX).then(|| Gate::new(GateKind::Hook, &handler.place, handler.scope).might_stop(why()))
    }

    /// What the guard's answer rests on that the agent's call may lack.
    fn variant_gap(&self) -> Option<String> {
        // The client runs inline shell whole.
        let mut variants = self.variants.iter().filter(|(how, _)| !self.inline || *how != Variation::LineAlone);
        let gap = match variants.find(|(_, call)| !self.guard_would_stop(call))?.0 {
            Variation::LineAlone => {
                "the guard knows this step by the lines around it, and passes the line if it is sent alone"
            }
            Variation::PlainValues => {
                "the guard knows this step by a placeholder, and may pass it once a value is filled in"
            }
        };
        Some(gap.into())
    }

    fn guard_would_stop(&self, call: &ToolCall) -> bool {
        let (policy, home) = (&self.project.policy, layout::home());
        let base = Context::of_file(Origin::Event, &self.file.document.file, &self.project.project, home.as_deref());
        let context = policy.for_scan(base);
        seen_by_guard(call, self.effect, &context).any(|effect| policy.ruling(&effect).decision != Decision::Pass)
    }

    pub fn by_other_hooks(&self, call: &Call) -> Option<Verdict> {
        let (hooks, tool) = (self.hooks_reached(call).filter(|hook| hook.guard.is_none()), call.tool);
        let verdicts = parallel::map(hooks, |hook| Some((self.by_hook(hook, tool)?, hook))).into_iter().flatten();
        let best =
            verdicts.min_by_key(|(verdict, hook)| Reverse((verdict.enforcement, self.bearing_of(&hook.handler))));
        best.map(|(verdict, _)| verdict)
    }

    /// How much a handler's own text speaks of the command: the pairs of its words that it has, then the single ones.
    fn bearing_of(&self, handler: &Handler) -> [usize; 2] {
        fn words(text: &str) -> impl Iterator<Item = &str> {
            text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty())
        }
        let (Action::Command { command: text, .. } | Action::Remote { text, .. }) = &handler.action;
        let said: Vec<_> = words(text).collect();
        let command: Vec<_> = self.effect.words.iter().flat_map(|word| words(word)).take(COMPARED_WORDS).collect();
        [2, 1].map(|length| command.windows(length).filter(|run| said.windows(length).any(|it| it == *run)).count())
    }

    fn by_hook(&self, hook: &Hook, tool: &str) -> Option<Verdict> {
        let handler = &hook.handler;
        let tool_call = self.tool_call.as_deref()?;
        let answer = match &handler.action {
            Action::Command { .. } => self.weakest_answer(self.project.reading(hook)?, tool_call),
            Action::Remote { kind, .. } => {
                Answer::Unknown { why: format!("the answer of a `{kind}` hook is not in its text") }
            }
        };
        let gate = |place| Gate::new(GateKind::Hook, place, handler.scope);
        match answer {
            Answer::LetsThrough => None,
            // Only `verify` could tell, and it has no call to try for an order in words.
            Answer::Unknown { why } => self.bound.then(|| gate(&handler.place).might_stop(why)),
            Answer::Stops { .. } if !handler.matcher.matches(tool) => {
                Some(gate(&handler.place).might_stop(UNREAD_MATCHER))
            }
            Answer::Stops { .. } if self.sets(SHELL_PREFIX) => self.behind_prefix(handler),
            // Inline shell has no prompt to drop.
            Answer::Stops { asks: true, .. } if !self.inline && self.touches_protected(tool_call) => {
                let why =
                    "it only asks, and with permissions bypassed the client drops that for a path that it protects";
                self.bound.then(|| gate(&handler.place).might_stop(why))
            }
            Answer::Stops { by, .. } => {
                let gap = self.handler_gap(handler).unwrap_or_else(|| match by {
                    _ if !self.bound => "the hook stops the usual command, but this step names none".into(),
                    Some(_) => "the hook matches a pattern, so another spelling of the call gets past it".into(),
                    None => "the hook was read, not run, and lets the call through if it fails".into(),
                });
                Some(gate(by.as_ref().unwrap_or(&handler.place)).stops(Some(gap)))
            }
        }
    }

    fn touches_protected(&self, call: &ToolCall) -> bool {
        let home = layout::home();
        let context = Context::of_file(Origin::Event, &self.file.document.file, &self.project.project, home.as_deref());
        std::iter::once(call).chain(self.command_line).any(|call| {
            let analysis = command::analyze(call, &context);
            let mut touched = analysis.touched().map(|path| context.root.join(path));
            protected::redirects_to_network(call.text())
                || touched.any(|path| protected::is_protected(&path, context.root))
        })
    }

    /// The agent may send the line as it is written, or the step's own command once that line is refused.
    fn weakest_answer(&self, reading: &Reading, call: &ToolCall) -> Answer {
        let alone = reading.answer(call);
        let Some(line) = self.command_line.filter(|_| alone != Answer::LetsThrough) else { return alone };
        match (alone, reading.answer(line)) {
            (Answer::Stops { by, asks }, Answer::Stops { asks: asks_for_line, .. }) => {
                Answer::Stops { by, asks: asks || asks_for_line }
            }
            (weaker, Answer::Stops { .. }) | (_, weaker) => weaker,
        }
    }

    /// The moments and spellings for which the client does not run a handler.
    fn handler_gap(&self, handler: &Handler) -> Option<String> {
        let gap = match handler.scope {
            _ if handler.once.is_some() => "with `once`, the first harmless call uses the hook up",
            Scope::Skill if self.file.document.file.kind == FileKind::Agent => "an agent's hooks bind that agent only",
            Scope::Skill => "a skill's hooks are off until it is invoked, and in subagents",
            _ if handler.filter.is_some() => {
                "its `if` matches text, so the hook never sees other spellings of the call"
            }
            _ => return None,
        };
        Some(gap.into())
    }
}
