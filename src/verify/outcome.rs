//! What the client makes of a hook's run.

use std::io;

use serde::Serialize;

use super::process::{End, Finished};
use crate::claude::hook::{Handler, PRE_SKILL_SHELL};
use crate::claude::reply::{self, Flaw, Reply};

const DETAIL_CHARACTERS: usize = 200;

/// Where several hooks see a call, the last of these is the call's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    LetThrough,
    /// The hook failed, and the client would run the call.
    Broken,
    /// The step names no call, or the hook is a model's or a server's.
    NotTried,
    Asked,
    Blocked,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::LetThrough => "let through",
            Self::Broken => "broken",
            Self::NotTried => "not tried",
            Self::Asked => "asked",
            Self::Blocked => "blocked",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Response {
    pub outcome: Outcome,
    /// The hook's reason, or how it failed.
    pub detail: String,
    /// True also where the failure blocks the call.
    pub has_failed: bool,
}

impl Response {
    pub fn of(handler: &Handler, run: io::Result<Finished>) -> Self {
        let failure = |detail: String| {
            let outcome = if handler.blocks_on_failure { Outcome::Blocked } else { Outcome::Broken };
            Self { outcome, detail, has_failed: true }
        };
        let Finished { end, stdout, stderr } = match run {
            Ok(finished) => finished,
            Err(error) => return failure(format!("could not be started: {error}")),
        };
        let answer = |outcome, detail: &str| Self { outcome, detail: first_line(detail), has_failed: false };
        let is_detached = !handler.blocks_on_failure && reply::detaches(&stdout);
        let ignored = |flaw: Flaw| Self { has_failed: true, ..answer(Outcome::Broken, &flaw.describe()) };
        match (end, Reply::on(&handler.event, &stdout)) {
            (End::Exited(0) | End::TimedOut, Reply::Nothing) if is_detached => answer(Outcome::LetThrough, &stderr),
            _ if is_detached => ignored(Flaw::Detached),
            (End::TimedOut, _) => failure(format!("no answer within {:?}", handler.deadline())),
            (End::Exited(2), _) => answer(Outcome::Blocked, &stderr),
            (_, Reply::Deny) => answer(Outcome::Blocked, &reason(&stdout)),
            // Inline shell has no prompt.
            (_, Reply::Ask) if handler.event == PRE_SKILL_SHELL => answer(Outcome::Blocked, &reason(&stdout)),
            (_, Reply::Ask) => answer(Outcome::Asked, &reason(&stdout)),
            (End::Killed, _) => failure("killed by a signal".into()),
            (End::Exited(code), _) if code != 0 => {
                failure(format!("exit status {code}: {}", first_line(&stderr)).trim_end_matches([':', ' ']).into())
            }
            (_, Reply::Malformed(flaw)) if flaw.is_failure() => failure(flaw.describe()),
            (_, Reply::Malformed(flaw)) => ignored(flaw),
            (_, Reply::Allow) => answer(Outcome::LetThrough, "answers `allow`, which skips the permission prompt"),
            (_, Reply::Nothing) => answer(Outcome::LetThrough, &stderr),
        }
    }
}

fn reason(stdout: &str) -> String {
    let decision: serde_json::Value = serde_json::from_str(stdout).unwrap_or_default();
    let reason = decision["hookSpecificOutput"]["permissionDecisionReason"].as_str().or(decision["reason"].as_str());
    reason.unwrap_or_default().into()
}

fn first_line(text: &str) -> String {
    text.trim().lines().next().unwrap_or_default().chars().take(DETAIL_CHARACTERS).collect()
}
