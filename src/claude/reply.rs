//! What the client makes of the text that a hook prints.

use serde_json::Value;

use super::hook::{PRE_SKILL_SHELL, PRE_TOOL_USE};

/// What the keys `decision` and `permissionDecision` have in common.
pub const DECISION_STEM: &str = "ecision";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reply {
    /// No decision, and no attempt at one.
    Nothing,
    Allow,
    Ask,
    Deny,
    /// An attempt to stop the call that the client does not take.
    Malformed(Flaw),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flaw {
    BrokenJson,
    EventName,
    UnknownDecision,
    TextAround,
    WrongPlace,
    OnlyContinue,
}

impl Flaw {
    /// Whether the client counts it as a failure, which `"onFailure": "block"` turns into a stop.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::BrokenJson | Self::EventName | Self::UnknownDecision)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::BrokenJson => "its output is not valid JSON",
            Self::EventName => "`hookSpecificOutput` lacks `\"hookEventName\": \"PreToolUse\"`",
            Self::UnknownDecision => {
                "`permissionDecision` must be `deny` or `ask`, and a top-level `decision` must be `block`"
            }
            Self::TextAround => "stdout holds other text beside the JSON",
            Self::WrongPlace => "it is not under `hookSpecificOutput.permissionDecision`",
            Self::OnlyContinue => "`\"continue\": false` ends the turn only after the call has run",
        }
    }
}

impl Reply {
    pub fn of(stdout: &str) -> Self {
        let text = stdout.trim();
        let Some(opening) = text.find('{') else { return Self::Nothing };
        let json = &text[opening..];
        let flaw = if opening > 0 || !text.ends_with('}') { Flaw::TextAround } else { Flaw::BrokenJson };
        match serde_json::from_str::<Value>(json) {
            Ok(object) if opening == 0 => Self::of_object(&object),
            _ if json.contains(DECISION_STEM) && ["deny", "block", "ask"].iter().any(|word| json.contains(word)) => {
                Self::Malformed(flaw)
            }
            _ => Self::Nothing,
        }
    }

    fn of_object(object: &Value) -> Self {
        let specific = &object["hookSpecificOutput"];
        let refuses = |value: &Value| matches!(value.as_str(), Some("deny" | "block" | "ask" | "reject"));
        let (decision, legacy) = (&specific["permissionDecision"], &object["decision"]);
        // One field that fails the client's schema voids the whole object.
        let flaw = if specific.is_object() && !specific["hookEventName"].as_str().is_some_and(is_event_name) {
            Some(Flaw::EventName)
        } else if !matches!(decision.as_str(), None | Some("allow" | "deny" | "ask" | "defer"))
            || !matches!(legacy.as_str(), None | Some("approve" | "block"))
        {
            Some(Flaw::UnknownDecision)
        } else {
            None
        };
        let misplaced =
            [&object["permissionDecision"], &specific["decision"], &object["action"], &object["permission"]];
        let meant_elsewhere = misplaced.into_iter().any(refuses) || object["block"] == true;
        match (flaw, decision.as_str(), legacy.as_str()) {
            (Some(flaw), ..) if refuses(decision) || refuses(legacy) || meant_elsewhere => Self::Malformed(flaw),
            (Some(_), ..) => Self::Nothing,
            (_, Some("deny"), _) | (_, _, Some("block")) => Self::Deny,
            (_, Some("ask"), _) => Self::Ask,
            (_, Some("allow"), _) | (_, None, Some("approve")) => Self::Allow,
            _ if meant_elsewhere => Self::Malformed(Flaw::WrongPlace),
            _ if object["continue"] == false => Self::Malformed(Flaw::OnlyContinue),
            _ => Self::Nothing,
        }
    }

    pub fn stops(self) -> bool {
        matches!(self, Self::Ask | Self::Deny)
    }
}

fn is_event_name(name: &str) -> bool {
    matches!(name, PRE_TOOL_USE | PRE_SKILL_SHELL)
}
