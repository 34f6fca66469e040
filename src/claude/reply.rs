//! What the client makes of the text that a hook prints.

use serde_json::Value;

use super::hook::{PRE_SKILL_SHELL, PRE_TOOL_USE};

/// What the keys `decision` and `permissionDecision` have in common.
pub const DECISION_STEM: &str = "ecision";

type IsOfType = fn(&Value) -> bool;

/// The fields that the client knows. Each may be left out, and none may be null.
const FIELDS: [(&str, IsOfType); 12] = [
    ("/continue", Value::is_boolean),
    ("/suppressOutput", Value::is_boolean),
    ("/stopReason", Value::is_string),
    ("/decision", Value::is_string),
    ("/reason", Value::is_string),
    ("/systemMessage", Value::is_string),
    ("/terminalSequence", Value::is_string),
    ("/hookSpecificOutput", Value::is_object),
    ("/hookSpecificOutput/permissionDecision", Value::is_string),
    ("/hookSpecificOutput/permissionDecisionReason", Value::is_string),
    ("/hookSpecificOutput/additionalContext", Value::is_string),
    ("/hookSpecificOutput/updatedInput", Value::is_object),
];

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
    /// With the field's JSON pointer.
    Mistyped(&'static str),
    Detached,
    TextAround,
    WrongPlace,
    OnlyContinue,
}

impl Flaw {
    /// Whether the client counts it as a failure, which `"onFailure": "block"` turns into a stop.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::BrokenJson | Self::EventName | Self::UnknownDecision | Self::Mistyped(_))
    }

    pub fn describe(self) -> String {
        let text = match self {
            Self::BrokenJson => "its output is not valid JSON",
            Self::EventName => "`hookSpecificOutput` lacks `\"hookEventName\": \"PreToolUse\"`",
            Self::UnknownDecision => {
                "`permissionDecision` must be `deny` or `ask`, and a top-level `decision` must be `block`"
            }
            Self::Mistyped(pointer) => &format!("`{}` is null or of the wrong type", pointer[1..].replace('/', ".")),
            Self::Detached => "after `\"async\": true` in its output, the call goes ahead without it",
            Self::TextAround => "stdout holds other text beside the JSON",
            Self::WrongPlace => "it is not under `hookSpecificOutput.permissionDecision`",
            Self::OnlyContinue => "`\"continue\": false` ends the turn only after the call has run",
        };
        text.into()
    }
}

impl Reply {
    /// For a text whose event is not known. That of inline shell takes either event's name.
    pub fn of(stdout: &str) -> Self {
        Self::on(PRE_SKILL_SHELL, stdout)
    }

    pub fn on(event: &str, stdout: &str) -> Self {
        match Self::awaited(event, stdout) {
            Self::Nothing => Self::Nothing,
            reply if !detaches(stdout) && !is_async(stdout) => reply,
            Self::Allow => Self::Nothing,
            _ => Self::Malformed(Flaw::Detached),
        }
    }

    fn awaited(event: &str, stdout: &str) -> Self {
        let text = stdout.trim();
        let Some(opening) = text.find('{') else { return Self::Nothing };
        let json = &text[opening..];
        let flaw = if opening > 0 || !text.ends_with('}') { Flaw::TextAround } else { Flaw::BrokenJson };
        match serde_json::from_str::<Value>(json) {
            Ok(object) if opening == 0 => Self::of_object(event, &object),
            _ if json.contains(DECISION_STEM) && ["deny", "block", "ask"].iter().any(|word| json.contains(word)) => {
                Self::Malformed(flaw)
            }
            _ => Self::Nothing,
        }
    }

    fn of_object(event: &str, object: &Value) -> Self {
        let specific = &object["hookSpecificOutput"];
        let refuses = |value: &Value| {
            matches!(value.as_str().map(str::to_lowercase).as_deref(), Some("deny" | "block" | "ask" | "reject"))
        };
        let (decision, legacy) = (&specific["permissionDecision"], &object["decision"]);
        // One field that fails the client's schema voids the whole object.
        let flaw = if specific.is_object()
            && [PRE_TOOL_USE, event].iter().all(|name| specific["hookEventName"] != *name)
        {
            Some(Flaw::EventName)
        } else if !matches!(decision.as_str(), None | Some("allow" | "deny" | "ask" | "defer"))
            || !matches!(legacy.as_str(), None | Some("approve" | "block"))
        {
            Some(Flaw::UnknownDecision)
        } else {
            let mistyped = FIELDS.iter().find(|(pointer, fits)| object.pointer(pointer).is_some_and(|it| !fits(it)));
            mistyped.map(|(pointer, _)| Flaw::Mistyped(pointer))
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

/// Whether the first line sends the hook to the background. Only `"onFailure": "block"` then heeds its exit status.
pub fn detaches(stdout: &str) -> bool {
    stdout.trim_start().lines().next().is_some_and(is_async)
}

fn is_async(json: &str) -> bool {
    json.contains("\"async\"") && serde_json::from_str::<Value>(json).is_ok_and(|object| object["async"] == true)
}
