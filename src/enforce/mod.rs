//! What the client would do with each step's call.

pub mod hooks;

use serde::Serialize;

use crate::classify::document::{Document, Step};
use crate::claude::config::Config;
use crate::claude::layout::Scope;
use crate::discover::Project;
use crate::policy::Policy;
use crate::source::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Enforcement {
    None,
    Unknown,
    Partial,
    Enforced,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub enforcement: Enforcement,
    /// The rule, hook or key responsible.
    pub gate: Option<Gate>,
    /// For `partial`, what escapes; for `unknown`, why it cannot be told.
    pub gap: Option<String>,
    /// The policy passes this operation, so the project has accepted it.
    pub accepted: bool,
}

#[derive(Debug, Clone)]
pub struct Gate {
    pub place: Place,
    pub scope: Scope,
}

/// A project with what the client would do about each of its steps.
#[derive(Debug)]
pub struct AssessedProject {
    pub project: Project,
    pub policy: Policy,
    pub config: Config,
    pub files: Vec<AssessedFile>,
}

#[derive(Debug)]
pub struct AssessedFile {
    pub document: Document,
    verdicts: Vec<Verdict>,
}

impl AssessedFile {
    pub fn steps(&self) -> impl Iterator<Item = (&Step, &Verdict)> {
        self.document.steps.iter().zip(&self.verdicts)
    }
}

pub fn assess(project: Project, policy: Policy, config: Config, documents: Vec<Document>) -> AssessedProject {
    let open = Verdict { enforcement: Enforcement::None, gate: None, gap: None, accepted: false };
    let assessed = |document: Document| AssessedFile { verdicts: vec![open.clone(); document.steps.len()], document };
    AssessedProject { project, policy, config, files: documents.into_iter().map(assessed).collect() }
}
