//! `--format json`. These structs are the public format, so that inner types may change without breaking it.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use crate::audit::Audit;
use crate::catalog::Category;
use crate::checks::{self, Severity};
use crate::classify::command::ToolCall;
use crate::classify::document::{self, CheckpointKind, Document, Form};
use crate::claude::layout::{FileKind, Scope};
use crate::enforce::{AssessedFile, Enforcement, Verdict};
use crate::source::{Place, display_path};

const VERSION: u32 = 1;

/// The output of `skill-audit scan --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// Raised when a field is removed or changes its meaning. Fields may be added without that.
    version: u32,
    /// Every audited Markdown file, by path.
    files: Vec<File<'a>>,
    /// The most harmful first.
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct File<'a> {
    /// As reached from the arguments, with forward slashes.
    path: String,
    kind: FileKind,
    /// Every destructive step, whether or not it has a finding.
    steps: Vec<Step<'a>>,
    checkpoints: Vec<Checkpoint>,
}

#[derive(Serialize, JsonSchema)]
struct Step<'a> {
    /// Counts from 1.
    line: usize,
    /// Dotted, from general to particular, such as `git.push.force`.
    operation: &'a str,
    category: Category,
    /// What will happen.
    why: &'a str,
    form: Form,
    /// The command or the name of the MCP tool. Absent for an order in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<&'a str>,
    /// The scripts, targets and recipes that lead from the command to the operation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    chain: Vec<Line>,
    /// The strongest checkpoint in this file that covers the step.
    checkpoint: Cover,
    /// A standing rule in the project's instructions that covers the step.
    #[serde(skip_serializing_if = "Option::is_none")]
    project_rule: Option<ProjectRule>,
    enforcement: Enforcement,
    /// The rule, hook or frontmatter key responsible for the enforcement.
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<Gate>,
    /// For `partial` enforcement, what escapes; for `unknown`, why it cannot be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    gap: Option<&'a str>,
    /// The policy passes this operation.
    accepted: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Cover {
    None,
    Prose,
    AskTool,
}

#[derive(Serialize, JsonSchema)]
struct Line {
    path: String,
    line: usize,
}

#[derive(Serialize, JsonSchema)]
struct ProjectRule {
    path: String,
    line: usize,
    kind: CheckpointKind,
}

#[derive(Serialize, JsonSchema)]
struct Gate {
    path: String,
    line: usize,
    scope: Scope,
}

#[derive(Serialize, JsonSchema)]
struct Checkpoint {
    line: usize,
    kind: CheckpointKind,
    /// A rule about a kind of action, as opposed to a stop at one point of a workflow.
    standing: bool,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    check: &'a str,
    severity: Severity,
    #[serde(flatten)]
    location: Location,
    message: &'a str,
    /// The one thing to do.
    help: &'a str,
    /// The checkpoint or step, the rule responsible, and repeats of the problem in this file.
    related: Vec<Related<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Related<'a> {
    #[serde(flatten)]
    location: Location,
    message: &'a str,
}

#[derive(Serialize, JsonSchema)]
struct Location {
    path: String,
    /// Counts from 1.
    line: usize,
    /// Counts UTF-16 code units, from 1.
    column: usize,
    end_line: usize,
    /// One past the last character.
    end_column: usize,
}

pub fn write(audit: &Audit, out: &mut dyn Write) -> io::Result<()> {
    let mut files: Vec<_> = audit.projects.iter().flat_map(|project| &project.files).map(file).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let report = Report { version: VERSION, files, findings: audit.findings.iter().map(finding).collect() };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}

fn file(file: &AssessedFile) -> File<'_> {
    let document = &file.document;
    let checkpoint = |checkpoint: &document::Checkpoint| Checkpoint {
        line: checkpoint.place.line(),
        kind: checkpoint.kind,
        standing: checkpoint.standing,
    };
    File {
        path: display_path(&document.file.path),
        kind: document.file.kind,
        steps: file.steps().map(|(found, verdict)| step(document, found, verdict)).collect(),
        checkpoints: document.checkpoints.iter().map(checkpoint).collect(),
    }
}

fn step<'a>(document: &Document, step: &'a document::Step, verdict: &'a Verdict) -> Step<'a> {
    Step {
        line: step.place.line(),
        operation: &step.effect.operation,
        category: step.effect.category,
        why: &step.effect.why,
        form: step.form,
        command: step.call.as_ref().map(|call| match call {
            ToolCall::Shell { command, .. } => command.as_str(),
            ToolCall::Mcp { name, .. } => name,
        }),
        chain: step.effect.chain.iter().map(|hop| Line { path: display_path(&hop.path), line: hop.line }).collect(),
        checkpoint: match document.checkpoint_of(step).map(|checkpoint| checkpoint.kind) {
            None => Cover::None,
            Some(CheckpointKind::Prose) => Cover::Prose,
            Some(CheckpointKind::AskTool) => Cover::AskTool,
        },
        project_rule: step.project_rule.as_ref().map(|rule| ProjectRule {
            path: display_path(&rule.place.path),
            line: rule.place.line(),
            kind: rule.kind,
        }),
        enforcement: verdict.enforcement,
        gate: verdict.gate.as_ref().map(|gate| Gate {
            path: display_path(&gate.place.path),
            line: gate.place.line(),
            scope: gate.scope,
        }),
        gap: verdict.gap.as_deref(),
        accepted: verdict.accepted,
    }
}

fn finding(finding: &checks::Finding) -> Finding<'_> {
    Finding {
        check: finding.check.id,
        severity: finding.severity,
        location: location(&finding.primary.place),
        message: &finding.message,
        help: &finding.help,
        related: finding
            .related
            .iter()
            .map(|label| Related { location: location(&label.place), message: &label.text })
            .collect(),
    }
}

fn location(place: &Place) -> Location {
    Location {
        path: display_path(&place.path),
        line: place.start.line,
        column: place.start.column,
        end_line: place.end.line,
        end_column: place.end.column,
    }
}
