//! The operations and wrappers of `rules/`, compiled into static tables.

use serde::{Deserialize, Serialize};

/// The kind of harm that an operation does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Vcs,
    Files,
    Data,
    Infra,
    Publish,
    Send,
}
