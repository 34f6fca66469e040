//! Renders an audit. One file or folder a format; none of them decides what is reported.

mod context;
pub mod github;
pub mod html;
mod inventory;
pub mod json;
pub mod sarif;
mod summary;
pub mod text;

use std::path::PathBuf;

use crate::audit::Audit;
use crate::checks::Severity;
use crate::classify::command::Hop;
use crate::claude::project::Project;
use crate::enforce::{AssessedFile, AssessedProject};
use crate::source::display_path;
use crate::triage::{self, Omitted, Problem};

/// What every format renders, and what the exit status is taken from.
pub struct Scan {
    /// The arguments.
    paths: Vec<PathBuf>,
    projects: Vec<AssessedProject>,
    problems: Vec<Problem>,
    omitted: Omitted,
}

impl Scan {
    pub fn new(paths: Vec<PathBuf>, audit: Audit) -> Self {
        Self { paths, projects: audit.projects, problems: triage::fold(audit.findings), omitted: audit.omitted }
    }

    pub fn worst(&self) -> Option<Severity> {
        self.problems.iter().map(|problem| problem.first.severity).max()
    }

    fn files(&self) -> impl Iterator<Item = (&Project, &AssessedFile)> {
        self.projects.iter().flat_map(|assessed| assessed.files.iter().map(|file| (&assessed.project, file)))
    }
}

/// A script on the way to a step, named as the project's other files are.
fn hop_path(project: &Project, hop: &Hop) -> String {
    let within = hop.path.strip_prefix(&project.absolute_root);
    display_path(&within.map_or_else(|_| hop.path.clone(), |within| project.root.join(within)))
}
