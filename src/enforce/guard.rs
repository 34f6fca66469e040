//! Our own guard: whether its handler finds the binary, and what it would see in a call.

use std::path::{Path, PathBuf};

use crate::classify::command::{self, Context, Effect, Origin, ToolCall};
use crate::classify::document::Variation;
use crate::claude::handler::{Launch, WhenMissing};
use crate::claude::layout;
use crate::paths::absolute;

/// A handler that starts our guard.
#[derive(Debug)]
pub struct Guard {
    pub when_missing: WhenMissing,
    /// The binary's path as the handler has it, if no program is there.
    pub missing: Option<String>,
}

impl Guard {
    pub(super) fn locate(Launch { path, when_missing }: Launch, root: Option<&Path>, own: Option<&Path>) -> Self {
        let is_missing = |path: &String| file_of(path, root, own).is_some_and(|it| which::which(it).is_err());
        Self { when_missing, missing: path.filter(is_missing) }
    }

    /// The binary is not there, and the handler then lets the call through.
    pub fn is_dead(&self) -> bool {
        self.missing.is_some() && self.when_missing != WhenMissing::Block
    }
}

/// None where that depends on something that a scan cannot know.
fn file_of(path: &str, project_root: Option<&Path>, own_folder: Option<&Path>) -> Option<PathBuf> {
    let (first, rest) = path.split_once('/').filter(|(_, rest)| !rest.contains('$'))?;
    let folder = match first.trim_matches(['$', '{', '}']) {
        "CLAUDE_PLUGIN_ROOT" if own_folder.is_some() => absolute(own_folder?),
        "CLAUDE_PROJECT_DIR" => project_root?.into(),
        "~" | "HOME" => layout::home()?,
        // The client leaves these variables empty.
        "CLAUDE_PLUGIN_ROOT" | "CLAUDE_SKILL_DIR" => "/".into(),
        _ => return Some(PathBuf::from(path)).filter(|path| path.is_absolute()),
    };
    Some(folder.join(rest))
}

/// A step's call with its placeholders filled plainly. The words of a placeholder's name may hide its
/// harm: `remove <alias>` is not about an alias.
pub fn with_plain_values(variants: &[(Variation, ToolCall)]) -> Option<&ToolCall> {
    variants.iter().find(|(how, _)| *how == Variation::PlainValues).map(|(_, call)| call)
}

/// The effects of a step's call as the guard reads it, without the document's words around it.
pub fn seen_by_guard(call: &ToolCall, effect: &Effect, context: &Context) -> impl Iterator<Item = Effect> {
    // A script that is named from its skill's folder, or from the root, can only be started from there, or by its full path.
    let other = if context.cwd == context.root { context.skill_dir } else { Some(context.root) };
    let folders = std::iter::once(context.cwd).chain(other.filter(|_| !effect.chain.is_empty()));
    folders.flat_map(move |cwd| command::analyze(call, &Context { origin: Origin::Event, cwd, ..*context }).effects)
}
