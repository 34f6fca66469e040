//! From a tool call to the guard's answer.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::gate_files::{self, GateFiles};
use super::paths::{self, Names};
use super::{Session, checkout, embedded};
use crate::classify::command::{self, Analysis, Basis, Effect, Invocation, ToolCall};
use crate::claude::event::{Action, Answer, Prompting};
use crate::claude::protected;
use crate::policy::{Approval, Decision, Ruling};
use crate::secrets::masked;
use crate::text::printable;

const SHOWN_COMMAND_BYTES: usize = 120;
/// A prompt describes its first concern, and others while it stays within this.
const SHOWN_CONCERNS_BYTES: usize = 240;
const NAMED_OPERATIONS: usize = 3;

/// Everything in one call that the policy has a say in.
#[derive(Debug)]
pub struct Judgement<'a> {
    session: &'a Session,
    pub concerns: Vec<Concern>,
    pub invocations: Vec<Invocation>,
    /// The call's text, if it is a command.
    typed: String,
    /// Why a prompt would not reach a person, and what to do instead.
    no_prompt: Option<String>,
}

#[derive(Debug)]
pub struct Concern {
    pub subject: Subject,
    pub ruling: Ruling,
}

#[derive(Debug)]
pub enum Subject {
    Effect(Effect),
    /// A change to the gate itself, or a call that could not be read: what will happen, as a sentence.
    Other(String),
}

impl Session {
    pub fn judge(&self, action: &Action, prompting: Prompting) -> Judgement<'_> {
        let mut analysis = match action {
            Action::Call(call) => command::analyze(call, &self.context()),
            Action::Edit(edit) => Analysis { writes: vec![self.absolute(&edit.file_path)], ..Analysis::default() },
        };
        let unread = analysis.unreadable.iter().map(|why| format!("This call could not be read: {why}."));
        let others = self.gate_changes(action, &analysis).into_iter().chain(unread);
        let mut concerns: Vec<_> =
            others.map(|what| Concern { subject: Subject::Other(what), ruling: self.policy.oversight() }).collect();
        for effect in std::mem::take(&mut analysis.effects) {
            let ruling = self.policy.ruling(&effect);
            // An effect that only a passing entry or a gate command brought about is nothing in itself.
            if effect.basis != Basis::Policy || ruling.decision != Decision::Pass {
                concerns.push(Concern { subject: Subject::Effect(effect), ruling });
            }
        }
        let wants_prompt = concerns.iter().any(|concern| concern.ruling.prompt);
        let no_prompt = wants_prompt.then(|| self.why_no_prompt(action, &analysis, prompting)).flatten();
        let typed = match action {
            Action::Call(ToolCall::Shell { command, .. }) if !concerns.is_empty() => command.clone(),
            _ => String::new(),
        };
        Judgement { session: self, concerns, invocations: analysis.invocations, typed, no_prompt }
    }

    fn gate_changes(&self, action: &Action, analysis: &Analysis) -> Vec<String> {
        let commands = analysis.effects.iter().filter(|effect| self.is_gate_command(effect));
        let mut changes: Vec<_> =
            commands.map(|effect| format!("{} changes the gate itself.", quoted(effect))).collect();
        let displaced = analysis.invocations.iter().find_map(|it| checkout::displaced_policy(self, &it.words));
        changes.extend(displaced.map(|path| format!("This replaces or removes the policy, {}.", self.shown(&path))));
        let edit = if let Action::Edit(edit) = action { Some(edit) } else { None };
        let mut files = None;
        let changed = analysis.writes.iter().filter(|path| !command::is_in_made_temp(path)).filter_map(|path| {
            let part = files.get_or_insert_with(|| GateFiles::of(self)).part_at(path);
            part.or_else(|| embedded::changed_part(path, edit)).map(|part| format!("{} ({part})", self.shown(path)))
        });
        if let [first, others @ ..] = &changed.collect::<Vec<_>>()[..] {
            let others = match others {
                [] => String::new(),
                [second] => format!(" and {second}"),
                _ => format!(" and {} more of its files", others.len()),
            };
            changes.push(format!("This changes the gate itself: {first}{others}."));
        }
        if let Action::Call(ToolCall::Shell { command, .. }) = action
            && analysis.unseen_writes
            && changes.is_empty()
        {
            changes
                .extend(gate_files::named_in(command).map(|name| format!("This may change the gate itself: {name}.")));
        }
        changes
    }

    fn why_no_prompt(&self, action: &Action, analysis: &Analysis, prompting: Prompting) -> Option<String> {
        const ASK_THE_USER: &str = "ask the user to do it, or to switch to the default permission mode";
        let cause = match prompting {
            Prompting::Reliable => return None,
            Prompting::Inline => {
                return Some(
                    "A skill's inline shell cannot prompt. Run it with the Bash tool, so that the user is asked."
                        .into(),
                );
            }
            Prompting::UnknownMode => {
                return Some(format!("A prompt cannot be relied on in this permission mode: {ASK_THE_USER}."));
            }
            Prompting::UnlessProtected => self.prompt_dropper(action, analysis)?,
        };
        let split = if let Action::Call(_) = action {
            "If the step does not need that, run it by itself with its paths spelt out. Otherwise "
        } else {
            "To go on, "
        };
        Some(format!("In this permission mode, Claude Code may skip the prompt for {cause}. {split}{ASK_THE_USER}."))
    }

    /// What in this call could make the client drop a prompt.
    fn prompt_dropper(&self, action: &Action, analysis: &Analysis) -> Option<String> {
        let mut touched = analysis.touched().map(|path| self.absolute(&path));
        let real_root = paths::resolved(&self.root);
        let gate_files = OnceCell::new();
        // The client also protects its own configuration, wherever that is kept.
        let is_protected = |path: &PathBuf| {
            protected::is_protected(path, &self.root)
                || protected::is_protected(&paths::resolved(path), &real_root)
                || self.machine.user_dir.as_ref().is_some_and(|dir| Names::of(path).within(&Names::of(dir)))
                || gate_files.get_or_init(|| GateFiles::of(self)).part_at(path).is_some()
        };
        if let Some(path) = touched.find(is_protected) {
            return Some(format!("a call that touches {}", self.shown(&path)));
        }
        let network =
            matches!(action, Action::Call(ToolCall::Shell { command, .. }) if protected::redirects_to_network(command));
        (analysis.unseen_writes || analysis.unreadable.is_some() || network)
            .then(|| "a call that writes paths which cannot be seen from here".into())
    }
}

impl Judgement<'_> {
    /// `check` is asked about outside approvals, and only if nothing else refuses the call.
    pub fn answer(&self, mut check: impl FnMut(&Approval, &Effect) -> Result<(), String>) -> Answer {
        let deny = |concern: &Concern, why: &str| Answer::Deny(line(&format!("{} {why}", self.describe(concern))));
        if let Some(denied) = self.concerns.iter().find(|concern| concern.ruling.decision == Decision::Deny) {
            let source = self.source_of(denied);
            return deny(denied, &format!("Refused by {source}. Do not try another way: tell the user."));
        }
        let mut asked: Vec<_> = self.concerns.iter().filter(|concern| concern.ruling.prompt).collect();
        // A prompt has room for few, so the worst come first.
        asked.sort_by_key(|concern| match &concern.subject {
            Subject::Effect(effect) => Reverse(effect.harm()),
            Subject::Other(_) => Reverse(u8::MAX),
        });
        if let (Some(first), Some(why)) = (asked.first(), &self.no_prompt) {
            return deny(first, &format!("It needs a person's approval. {why}"));
        }
        let mut granted = Vec::new();
        for concern in &self.concerns {
            let Subject::Effect(effect) = &concern.subject else { continue };
            for approval in concern.ruling.approvals.iter().filter_map(|gate| gate.approval.as_ref()) {
                if granted.contains(&(approval, &effect.operation)) {
                    continue;
                }
                if let Err(why) = check(approval, effect) {
                    let next = "Only someone outside this session can give it: tell the user, and wait.";
                    return deny(concern, &format!("It needs approval by {approval}, but {why}. {next}"));
                }
                granted.push((approval, &effect.operation));
            }
        }
        let Some(first) = asked.first() else { return Answer::Pass };
        let mut text = vec![self.describe(first)];
        let mut bytes = text[0].len();
        text.extend(asked[1..].iter().map(|concern| self.describe(concern)).take_while(|described| {
            bytes += described.len();
            bytes <= SHOWN_CONCERNS_BYTES
        }));
        let rest = &asked[text.len()..];
        text.dedup();
        text.extend((!rest.is_empty()).then(|| summary(rest)));
        if let Subject::Effect(effect) = &first.subject {
            for later in text[1..].iter_mut().filter(|later| later.ends_with(&format!(": {}", effect.why))) {
                later.replace_range(later.len() - effect.why.len() - ": ".len().., ", likewise.");
            }
        }
        text.push(match (&first.subject, &first.ruling.place) {
            (Subject::Effect(_), Some(_)) => format!("You are asked because of {}.", self.source_of(first)),
            (Subject::Effect(_), None) => "You are asked because it may be hard to undo.".into(),
            (Subject::Other(_), _) => "You are asked because the agent must not decide this alone.".into(),
        });
        Answer::Ask(line(&text.join(" ")))
    }

    fn describe(&self, concern: &Concern) -> String {
        let what = match &concern.subject {
            Subject::Other(what) => what.clone(),
            Subject::Effect(effect) if effect.basis == Basis::Policy => format!("{}.", self.command_of(effect)),
            Subject::Effect(effect) => format!("{} ({}): {}", self.command_of(effect), effect.operation, effect.why),
        };
        let Some(reason) = &concern.ruling.reason else { return what };
        // A reason that `fix` writes ends with what its step does.
        let news = reason.rsplit_once(". ").filter(|(_, last)| what.ends_with(last)).map_or(&**reason, |it| it.0);
        format!("{what} {}.", news.trim_end_matches(['.', ' ']))
    }

    /// As it was typed, with its host and settings; and for a script, the line that does the harm.
    fn command_of(&self, effect: &Effect) -> String {
        let typed = self.typed.get(effect.span.clone()).unwrap_or_default();
        if let Some(hop) = effect.chain.last() {
            format!("{}:{} runs {}", self.session.shown(&hop.path), hop.line, excerpt(&hop.runs, SHOWN_COMMAND_BYTES))
        } else if typed.len() <= SHOWN_COMMAND_BYTES && effect.words.iter().all(|word| typed.contains(word)) {
            excerpt(&typed.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" "), SHOWN_COMMAND_BYTES)
        } else {
            quoted(effect)
        }
    }

    /// With the entry's own words, where nothing else says why the call matters.
    fn source_of(&self, Concern { subject, ruling }: &Concern) -> String {
        let is_only_named = matches!(subject, Subject::Effect(effect) if effect.basis == Basis::Policy);
        let entry = ruling.target.as_ref().filter(|_| is_only_named && ruling.reason.is_none());
        let entry = entry.map(|target| format!(" entry {}", excerpt(&target.to_string(), SHOWN_COMMAND_BYTES)));
        let at = ruling.place.as_ref().map(|place| format!(" at {}", self.session.shown_place(place)));
        format!("the policy{}{}", entry.unwrap_or_default(), at.unwrap_or_default())
    }
}

/// The concerns that a prompt has no room to describe.
fn summary(rest: &[&Concern]) -> String {
    let operations = rest.iter().filter_map(|concern| match &concern.subject {
        Subject::Effect(effect) => Some(&*effect.operation),
        Subject::Other(_) => None,
    });
    let mut seen = BTreeSet::new();
    let mut named: Vec<_> = operations.filter(|operation| seen.insert(*operation)).take(NAMED_OPERATIONS + 1).collect();
    if let Some(surplus) = named.get_mut(NAMED_OPERATIONS) {
        *surplus = "…";
    }
    let named = if named.is_empty() { String::new() } else { format!(" ({})", named.join(", ")) };
    match rest {
        [Concern { subject: Subject::Effect(effect), .. }] => format!("And 1 more{named}: {}", effect.why),
        _ => format!("And {} more{named}.", rest.len()),
    }
}

fn line(text: &str) -> String {
    format!("skill-audit: {}", printable(text))
}

fn quoted(effect: &Effect) -> String {
    excerpt(&effect.command(), SHOWN_COMMAND_BYTES)
}

fn excerpt(command: &str, bytes: usize) -> String {
    let command = masked(command);
    let end = command.floor_char_boundary(bytes);
    format!("`{}{}`", &command[..end], if end < command.len() { "…" } else { "" })
}
