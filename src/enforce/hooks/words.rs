//! What a hook's messages and names say of its author's intent.

use std::collections::HashSet;

const REFUSAL: &[&str] = &[
    "block",
    "denied",
    "deny",
    "forbid",
    "not allowed",
    "not permitted",
    "disallow",
    "refus",
    "prohibit",
    "reject",
    "abort",
    "bloque",
    "bloqué",
    "verboten",
    "禁止",
    "阻止",
    "拦截",
    "拒绝",
    "拒否",
    "ブロック",
    "차단",
    "금지",
    "запрещ",
];
const ADVICE: &[&str] =
    &["warn", "remind", "note:", "hint", "consider", "hook error", "non-blocking", "警告", "경고", "⚠"];
const APPROVAL: &[&str] = &[
    "approv", "confirm", "signoff", "sign-off", "sign_off", "authoriz", "authoris", "consent", "批准", "承認", "승인",
];
const GATE: &[&str] = &[
    "block", "deny", "guard", "gate", "protect", "prevent", "enforce", "valid", "safe", "secur", "danger", "firewall",
    "policy", "restrict", "approv", "confirm", "check", "pre-tool", "pre_tool", "pretool", "pre-bash", "pre_bash",
];
const SWITCH: &[&str] = &["skip", "disable", "bypass", "allow", "override", "force", "debug", "verbose", "dry_run"];

fn has(words: &[&str], text: &str) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

pub fn refuses(message: &str) -> bool {
    has(REFUSAL, message) && !has(&["non-blocking", "not block", "code block"], message)
}

/// Stronger than [`refuses`]: the bare word "block" is also how a Stop hook asks for more work.
pub fn forbids(message: &str) -> bool {
    let is_denial = message.contains("permissionDecision");
    is_denial || names_approval(message) || refuses(&message.replace("\"block\"", ""))
}

/// Whether a script's opening comment says that it is there to stop something.
pub fn declares_gate(script: &str) -> bool {
    let lines = script.lines().map(str::trim).filter(|line| !line.is_empty());
    let header = lines.take_while(|line| line.starts_with(['#', '/', '*', '"'])).collect::<Vec<_>>().join(" ");
    let header = header.to_lowercase();
    let words: Vec<_> = header.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let stops = |at: &usize| {
        matches!(words[*at], "block" | "blocks" | "deny" | "denies" | "refuse" | "refuses" | "reject" | "rejects")
    };
    let is_negated =
        |at: usize| words[at.saturating_sub(2)..at].iter().any(|word| matches!(*word, "never" | "not" | "t" | "no"));
    let mut verbs = (0..words.len()).filter(stops).peekable();
    verbs.peek().is_some() && !verbs.any(is_negated) && refuses(&header)
}

pub fn advises(message: &str) -> bool {
    has(ADVICE, message)
}

pub fn names_approval(text: &str) -> bool {
    has(APPROVAL, text)
}

/// A file whose mere presence lets a call through.
pub fn names_marker(path: &str) -> bool {
    let turns_a_mode_on =
        has(&["dry-run", "dry_run", "dryrun", "freeze", "maintenance", "readonly", "read-only"], path);
    has(&["marker", "sentinel", "flag", "token", ".ok", "unlock", "reviewed", "allow"], path) && !turns_a_mode_on
}

/// The `ALLOW_…` variables that a script names within two lines of a word for approval.
pub fn approving_variables(script: &str) -> HashSet<String> {
    let lines: Vec<_> = script.lines().collect();
    let is_near_approval =
        |at: &usize| lines[at.saturating_sub(2)..lines.len().min(at + 3)].iter().any(|line| names_approval(line));
    let near = (0..lines.len()).filter(|at| lines[*at].contains("ALLOW")).filter(is_near_approval);
    let names = near.flat_map(|at| lines[at].split(|it: char| !it.is_alphanumeric() && it != '_'));
    names.filter(|name| name.split('_').any(|word| word == "ALLOW")).map(Into::into).collect()
}

pub fn names_gate(path: &str) -> bool {
    has(GATE, path.rsplit('/').next().unwrap_or(path))
}

/// An environment variable that someone sets on purpose, to turn a hook off or make it talk.
pub fn names_switch(variable: &str) -> bool {
    has(SWITCH, variable)
}

/// A variable that only another agent sets, by which a shared hook picks that agent's protocol.
pub fn names_other_agent(variable: &str) -> bool {
    ["COPILOT_", "CODEX_", "GEMINI_CLI", "GEMINI_PROJECT", "OPENCODE"].iter().any(|start| variable.starts_with(start))
}

/// An environment variable or event field that authors expect to hold the call, and that the client never sets.
pub fn names_call(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('_', "");
    let name = name.strip_prefix("claude").unwrap_or(&name);
    let name = name.strip_prefix("hook").unwrap_or(name);
    name.starts_with("tool")
        && ["input", "name", "arg", "param", "command", "call"].iter().any(|part| name.contains(part))
        || matches!(
            name,
            "command"
                | "bashcommand"
                | "filepath"
                | "filepaths"
                | "tool"
                | "input"
                | "params"
                | "parameters"
                | "arguments"
                | "args"
        )
}

#[test]
fn a_permission_approves_only_near_a_word_for_approval() {
    let script = "ALLOW_A\n\nALLOW_B $CI\n\n# Set once approved.\n\n${DB_ALLOW:-} SHALLOW\nALLOW_C\n";
    assert_eq!(approving_variables(script), ["ALLOW_B".into(), "DB_ALLOW".into()].into());
}
