//! The procedure that a command or a skill only points to, often one that is shared with other agents.

use std::fs;
use std::path::Path;

use super::folder::Located;
use super::{AgentFile, is_markdown};
use crate::claude::layout::FileKind;
use crate::source::Source;

/// A longer file is a procedure of its own, and its links are for further reading.
const POINTER_BYTES: u64 = 1024;
const PROCEDURE_FOLDERS: [&str; 6] = ["workflows", "commands", "prompts", "runbooks", "playbooks", "procedures"];

/// It is read as a reference of the file that points to it.
pub fn procedure_of(file: &AgentFile, root: &Located) -> Option<AgentFile> {
    let is_short = file.kind.is_invocable() && fs::metadata(&file.absolute).is_ok_and(|it| it.len() <= POINTER_BYTES);
    let source = is_short.then(|| Source::read(&file.absolute).ok())??;
    let here = Located::of(file).parent();
    let name = if file.kind == FileKind::Skill { here.name() } else { file.absolute.file_stem()? };
    let is_a_procedure = |path: &&Path| {
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        is_markdown(path.as_os_str())
            && (path.file_stem() == Some(name) || PROCEDURE_FOLDERS.iter().any(|it| folder == *it))
    };
    let words = source.text.split(|it: char| !it.is_ascii_alphanumeric() && !"-_./".contains(it));
    let paths = words.map(|word| Path::new(word.trim_end_matches('.'))).filter(is_a_procedure);
    let mut places = paths.flat_map(|path| [&here, root].map(|start| start.reach(path, root))).flatten();
    places.find(|at| at.absolute != file.absolute).map(|at| at.into_reference_of(file))
}
