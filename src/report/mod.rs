//! Renders an audit. One file or folder a format; none of them decides what is reported.

mod context;
pub mod github;
pub mod html;
mod inventory;
pub mod json;
pub mod sarif;
mod summary;
pub mod terminal;
pub mod text;

pub use summary::count;

use std::path::PathBuf;

use crate::audit::Audit;
use crate::checks::Severity;
use crate::enforce::{AssessedFile, AssessedProject};
use crate::source::{Place, display_path};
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

    fn files(&self) -> impl Iterator<Item = &AssessedFile> {
        self.projects.iter().flat_map(|project| &project.files)
    }
}

fn path_and_line(place: &Place) -> String {
    format!("{}:{}", display_path(&place.path), place.line())
}
