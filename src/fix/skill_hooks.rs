//! The skill scope: the guard as a hook in a skill's own frontmatter.

use super::files::Draft;
use super::runtime::Needs;
use super::subject::Subject;
use super::{Error, Notes, Options, header, settings};
use crate::classify::document::Document;
use crate::claude::handler;
use crate::claude::hook::{PRE_SKILL_SHELL, PRE_TOOL_USE};

/// A skill's hooks start after its own inline shell has run.
const TOO_EARLY: &str = PRE_SKILL_SHELL;

pub fn is_wanted(document: &Document, subject: &Subject, notes: &mut Notes) -> bool {
    let has_steps = subject.family(document).any(|document| subject.steps(document).next().is_some());
    let can_hook = document.file.kind.is_invocable() && !subject.is_forked(document);
    if has_steps && !can_hook && document.file.skill.is_none() {
        notes.about(&document.file.path, "cannot hold a skill's hook, so its steps need another scope.");
    }
    has_steps && can_hook
}

pub fn install(draft: &mut Draft, document: &Document, subject: &Subject, options: &Options) -> Result<(), Error> {
    let mut needs = Needs::default();
    for document in subject.family(document) {
        needs.add_names(document, subject);
    }
    let (mut text, earlier) = (header::without(draft.text(), is_entry), guard_of(draft.text(), PRE_TOOL_USE));
    let when_missing = settings::at_least(&needs.when_missing(options), earlier.clone());
    if earlier.as_ref() == Some(&when_missing) {
        return Ok(());
    }
    for (event, group) in handler::groups(&when_missing) {
        if event != TOO_EARLY && guard_of(&text, event).is_none() {
            text = header::with_hook(&text, event, &group).ok_or_else(|| {
                let problem = "has frontmatter that cannot safely take a hook";
                Error::line(&draft.path, 1, problem, "Make it valid block-style YAML or choose another --scope")
            })?;
        }
    }
    draft.text = Some(text);
    Ok(())
}

/// Of our entries in a header, the hooks are the list items.
pub fn is_entry(entry: &str) -> bool {
    entry.trim_start().starts_with('-')
}

fn guard_of(text: &str, event: &str) -> Option<handler::WhenMissing> {
    let keys = header::keys(text);
    let groups = keys.get("hooks")?[event].as_array()?;
    groups.iter().filter_map(|group| group["hooks"].as_array()).flatten().find_map(settings::as_guard)
}
