//! What the guard makes of one call, and the policy entry that would change that.

use std::io::{self, Write};

use super::write_entry;
use crate::call::ToolCall;
use crate::classify::command::{Invocation, InvocationKind, has_script_extension, is_interpreter};
use crate::claude::event::{Action, Answer, Prompting};
use crate::claude::layout::CONFIG_DIR;
use crate::guard::{Concern, Session, Subject};
use crate::policy::{self, Decision, Target};
use crate::secrets::masked;
use crate::text::{is_plain, printable};

/// How many words after its program a suggested gate names.
const SUBCOMMANDS: usize = 2;
const PACKAGE_RUNNERS: [&str; 4] = ["npx", "bunx", "pnpx", "uvx"];

/// As if the client had been started at the top of the project that holds the working directory.
pub fn session_here() -> io::Result<Session> {
    let cwd = std::env::current_dir()?;
    let mut folders = std::iter::once(cwd.clone()).chain(policy::folders_above(&cwd));
    let root = folders.find(|folder| [CONFIG_DIR, ".git"].iter().any(|marker| folder.join(marker).exists()));
    Ok(Session::new(root.unwrap_or_else(|| cwd.clone()), cwd, None))
}

pub fn write_judgement(session: &Session, call: ToolCall, prompting: Prompting, out: &mut dyn Write) -> io::Result<()> {
    let typed = if let ToolCall::Shell { command, .. } = &call { command.clone() } else { String::new() };
    let judgement = session.judge(&Action::Call(call), prompting);
    for fault in &session.policy.faults {
        row(out, "broken", &format!("{}: {}", session.shown_place(&fault.place), fault.reason))?;
        writeln!(out)?;
    }
    let passes_unseen = judgement.concerns.is_empty();
    let mut needs_approval = false;
    let answer = judgement.answer(|_, _| {
        needs_approval = true;
        Ok(())
    });
    let (decision, message) = match &answer {
        Answer::Pass if passes_unseen => ("pass: nothing destructive was found", None),
        Answer::Pass => ("pass", None),
        Answer::Ask(message) => ("ask", Some(message)),
        Answer::Deny(message) => ("deny", Some(message)),
    };
    let condition = if needs_approval { " if the approval is given, or else deny" } else { "" };
    row(out, "decision", &format!("{decision}{condition}"))?;
    message.map_or(Ok(()), |message| row(out, "message", message))?;
    for concern in &judgement.concerns {
        write_concern(session, concern, out)?;
    }
    for invocation in judgement.invocations.iter().filter(|it| passes_unseen && it.kind != InvocationKind::Known) {
        writeln!(out)?;
        row(out, "command", &masked(&invocation.words.join(" ")))?;
        row(out, "judged by", how_judged(invocation.kind))?;
    }
    let Some(invocation) = whole_call(&typed, &judgement.invocations) else { return Ok(()) };
    let is_by_default = |it: &Concern| matches!(it.subject, Subject::Effect(_)) && it.ruling.place.is_none();
    let (purpose, words, decision) = match passes_unseen {
        true if invocation.kind != InvocationKind::Known => {
            ("If it is destructive all the same", naming_words(invocation), None)
        }
        false if judgement.concerns.iter().all(is_by_default) => (
            "To let exactly these words through, in any folder and on any host",
            &*invocation.words,
            Some(Decision::Pass),
        ),
        _ => return Ok(()),
    };
    let command = words.join(" ");
    // A policy is committed, so it must hold no secret.
    if words.iter().all(|word| is_plain(word)) && masked(&command) == command {
        write_entry(purpose, &Target::Command(command).entry(decision, None), out)?;
    }
    Ok(())
}

fn how_judged(kind: InvocationKind) -> &'static str {
    match kind {
        InvocationKind::ReadScript => "its text, as far as that can be followed",
        InvocationKind::UnreadScript => "its name alone, since it cannot be read",
        _ => "its words alone, since the guard does not know this program",
    }
}

/// The command, where nothing but an interpreter or a package runner stands around it. An entry cannot name the rest.
fn whole_call<'a>(typed: &str, invocations: &'a [Invocation]) -> Option<&'a Invocation> {
    let [invocation] = invocations else { return None };
    let typed: Vec<_> = typed.split_whitespace().collect();
    let start = typed.iter().position(|word| *word == invocation.words[0])?;
    let is_alone = start == 0 || (start == 1 && (is_interpreter(typed[0]) || PACKAGE_RUNNERS.contains(&typed[0])));
    (is_alone && typed[start..] == invocation.words).then_some(invocation)
}

/// The program and its subcommands, so that other options make no difference. After an option they cannot be told.
fn naming_words(Invocation { words, .. }: &Invocation) -> &[String] {
    let is_subcommand = |word: &&String| word.starts_with(char::is_alphabetic) && !word.contains(['.', '/']);
    match words[1..].iter().take_while(is_subcommand).take(SUBCOMMANDS).count() {
        0 if !has_script_extension(&words[0]) => words,
        count => &words[..=count],
    }
}

fn write_concern(session: &Session, Concern { subject, ruling }: &Concern, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out)?;
    match subject {
        Subject::Effect(effect) => {
            row(out, "command", &masked(&effect.command()))?;
            for hop in &effect.chain {
                row(out, "through", &format!("{}:{}", session.shown(&hop.path), hop.line))?;
            }
            row(out, "operation", &effect.operation)?;
            row(out, "effect", &effect.why)?;
        }
        Subject::Other(what) => row(out, "effect", what)?,
    }
    let source = ruling.place.as_ref().map_or("default".into(), |place| session.shown_place(place));
    row(out, "policy", &format!("{}, by {source}", ruling.decision.name()))?;
    for approval in ruling.approvals.iter().filter_map(|gate| gate.approval.as_ref()) {
        row(out, "approval", &format!("{approval} (not checked here)"))?;
    }
    Ok(())
}

pub fn row(out: &mut dyn Write, label: &str, value: &str) -> io::Result<()> {
    writeln!(out, "{label:10} {}", printable(value))
}
