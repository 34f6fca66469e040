//! Why a run was refused, and what to do next.

use std::fmt::Display;
use std::path::Path;

use crate::discover::MissingPath;
use crate::source::display_path;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Missing(#[from] MissingPath),
    #[error("{place} {problem}\nNothing was changed. {}, then run this again.", next.trim_end_matches('.'))]
    File { place: String, problem: String, next: String },
    #[error("{cause}\nBut these were already written and could not be put back: {files}")]
    PartlyWritten { cause: String, files: String },
    #[error("{0}")]
    Request(String),
}

impl Error {
    pub(super) fn file(path: &Path, problem: impl Display, next: &str) -> Self {
        Self::File { place: display_path(path), problem: problem.to_string(), next: next.into() }
    }

    pub(super) fn line(path: &Path, line: usize, problem: impl Display, next: &str) -> Self {
        Self::File { place: format!("{}:{line}", display_path(path)), problem: problem.to_string(), next: next.into() }
    }
}
