//! What `fix` notes in a settings file for `--undo`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The key of the [`Record`]. The client ignores it.
pub const RECORD_KEY: &str = "skillAudit";

/// What undo cannot tell from the file itself, as it can tell our handlers by their command.
/// It is a stored format: later releases must be able to read it.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added_deny: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added_ask: Vec<String>,
    /// Top-level keys that were set to true.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added_keys: Vec<String>,
    /// What was there already but empty, and so must outlive our entries: the text of each object or list by JSON
    /// pointer, and that of the whole file under [`WHOLE_FILE`]. [`FOLDER`] stands for the file's folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub was_empty: BTreeMap<String, String>,
}

pub const WHOLE_FILE: &str = "file";
pub const FOLDER: &str = "folder";
