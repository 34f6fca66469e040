//! One policy file, as it is written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::approval::{Approval, MaxAge};
use super::gate::{Gate, Target};
use super::{Decision, Level};
use crate::source::{Source, Span, Unreadable};
use crate::text::nearest;

/// What the skill-audit guard does about each operation, and how a scan is tuned.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "skill-audit policy")]
pub(super) struct PolicyFile {
    /// The decision for a destructive call that no gate of this file names.
    #[schemars(with = "Option<DefaultDecision>")]
    pub default: Option<Spanned<DefaultDecision>>,
    #[serde(default)]
    #[schemars(with = "Option<Vec<GateEntry>>")]
    gate: Vec<Spanned<GateEntry>>,
    pub scan: Option<Scan>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum DefaultDecision {
    Ask,
    /// For unattended runs.
    Deny,
}

/// Names calls by one of `operation`, `tool` and `command`. `*` is a wildcard in each.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GateEntry {
    /// An operation id, such as `git.push.force`. `skill-audit explain -- COMMAND` shows a command's.
    #[schemars(with = "Option<String>")]
    operation: Option<Spanned<String>>,
    /// An MCP tool, such as `mcp__routines__create`.
    #[schemars(with = "Option<String>")]
    tool: Option<Spanned<String>>,
    /// A program or script, and the words that follow it.
    #[schemars(with = "Option<String>")]
    command: Option<Spanned<String>>,
    /// Without it, the file's default applies, or the approval if there is one.
    decision: Option<Decision>,
    #[schemars(with = "Option<ApprovalEntry>")]
    approval: Option<Spanned<ApprovalEntry>>,
    /// Shown in the prompt or the refusal.
    reason: Option<String>,
}

/// An approval from outside the session, by one of `command` and `file`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ApprovalEntry {
    /// A program and its arguments. Exit status 0 approves.
    command: Option<Vec<String>>,
    /// A file that approves by existing.
    file: Option<PathBuf>,
    /// How long after its last change the file still approves, such as `90s`, `30m`, `8h` or `7d`.
    #[schemars(with = "Option<String>")]
    max_age: Option<MaxAge>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Scan {
    /// Globs, from the project's root, of files to leave out.
    #[serde(default)]
    #[schemars(with = "Option<Vec<String>>")]
    pub exclude: Vec<Spanned<String>>,
    /// The level of a check, by its id.
    #[serde(default)]
    #[schemars(with = "Option<BTreeMap<String, Level>>")]
    pub checks: BTreeMap<Spanned<String>, Level>,
}

/// The JSON Schema of a policy file.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(PolicyFile)
}

impl PolicyFile {
    pub fn parse(source: &Source) -> Result<(Self, Vec<Gate>), Unreadable> {
        let fault = |(span, reason)| Unreadable { place: source.place(span), reason };
        let mut file: Self = toml::from_str(&source.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let advice = source.look_alike_near(span.start).map(|advice| format!(". {}", advice.trim_end_matches('.')));
            fault((span, with_suggestion(error.message()) + &advice.unwrap_or_default()))
        })?;
        let gates = file.gate.drain(..).map(|entry| gate(entry, source)).collect::<Result<_, _>>().map_err(fault)?;
        Ok((file, gates))
    }
}

fn gate(entry: Spanned<GateEntry>, source: &Source) -> Result<Gate, (Span, String)> {
    let header = entry.span();
    let GateEntry { operation, tool, command, decision, approval, reason } = entry.into_inner();
    let (span, target) = match (operation, tool, command) {
        (Some(id), None, None) => (id.span(), Target::Operation(id.into_inner())),
        (None, Some(name), None) => (name.span(), Target::Tool(name.into_inner())),
        (None, None, Some(words)) => (words.span(), Target::Command(words.into_inner())),
        _ => return Err((header, "a gate needs exactly one of `operation`, `tool` and `command`".into())),
    };
    target.validate().map_err(|reason| (span.clone(), reason))?;
    let approval = approval.map(|entry| {
        let span = entry.span();
        self::approval(entry.into_inner(), decision).map_err(|reason| (span, reason.into()))
    });
    Ok(Gate { target, decision, approval: approval.transpose()?, reason, place: source.place(span) })
}

fn approval(entry: ApprovalEntry, decision: Option<Decision>) -> Result<Approval, &'static str> {
    if matches!(decision, Some(Decision::Deny | Decision::Pass)) {
        return Err(
            "the approval decides this gate: leave `decision` out, or make it \"ask\" to want a prompt as well",
        );
    }
    match (entry.command, entry.file, entry.max_age) {
        (None, Some(path), max_age) => Ok(Approval::File { path, max_age }),
        (Some(words), None, None) if !words.is_empty() => Ok(Approval::Command(words)),
        (Some(_), None, Some(_)) => Err("`max_age` goes with `file`: a command must check the age itself"),
        _ => Err("an approval needs either `command = [\"/path/to/program\"]` or `file = \"/path/to/file\"`"),
    }
}

/// What a file that does not parse seems to gate, line by line, so that a slip opens none of its gates.
pub(super) fn salvage(source: &Source) -> Vec<Gate> {
    let mut gates = Vec::new();
    let mut entry_start = 0;
    for (number, line) in (1..).zip(source.text.lines()) {
        if line.trim_start().starts_with('[') {
            entry_start = gates.len();
        }
        let Some((key, value)) = line.split_once(['=', ':']).filter(|(key, _)| !key.contains('#')) else { continue };
        let value = value.trim().trim_start_matches(['"', '\'', '“', '[']);
        let value = value.split(['"', '\'', '”']).next().unwrap_or_default().to_owned();
        let target = match nearest(&key.trim().to_lowercase(), ["tool", "command", "decision"]) {
            Some("tool") => Target::Tool(value),
            Some("command") => Target::Command(value),
            Some("decision") if value == "pass" && gates.len() == entry_start + 1 => {
                gates.pop();
                continue;
            }
            _ => continue,
        };
        if target.validate().is_ok() {
            let place = source.place(source.line_span(number));
            gates.push(Gate { target, decision: Some(Decision::Deny), approval: None, reason: None, place });
        }
    }
    gates
}

/// Adds a suggestion to serde's "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let message = message.trim().replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    match names.next().filter(|_| message.starts_with("unknown")) {
        Some("env") => format!("{message}; an environment variable is no approval, since the agent can set it"),
        Some("allow") => format!("{message}; did you mean `pass`?"),
        Some(written) => match nearest(&written.to_lowercase(), names) {
            Some(name) => format!("{message}; did you mean `{name}`?"),
            None => message,
        },
        None => message,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::classify::command::{Context, Dialect, Origin, ToolCall, analyze};
    use crate::policy::{Decision, Policy};
    use crate::source::Source;

    const POLICY: &str = "default = \"deny\"\n[[gate]]\ncommand = \"部署 sync\"\napproval = { file = \"/a\", max_age = \"1h\" }\n\
        [[gate]]\noperation = \"git.push\"\ndecision = \"deny\"\n";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_slip_of_one_character_lifts_a_denial(at in 0..POLICY.len(), cut in 0..2usize, typed in "[ -~\n“é]?") {
            let mut text = POLICY.to_owned();
            text.replace_range(POLICY.floor_char_boundary(at)..POLICY.floor_char_boundary(at + cut), &typed);
            let policy = Policy::parse(&Source::new("skill-audit.toml", &text));
            let call = ToolCall::Shell { dialect: Dialect::Posix, command: "git push".into() };
            let context = Context { custom: &policy.custom, ..Context::new(Origin::Event, "/project".as_ref()) };
            prop_assert_eq!(policy.ruling(&analyze(&call, &context).effects[0]).decision, Decision::Deny, "{}", text);
        }
    }
}
