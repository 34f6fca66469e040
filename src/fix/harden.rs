//! `--harden`: the frontmatter keys that narrow what a skill can do.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::files::Draft;
use super::subject::Subject;
use super::{FEW_STEPS, Notes, Options, header};
use crate::checks::{Edit, Finding};
use crate::classify::document::Document;
use crate::claude::layout::{CONFIG_DIR, FileKind};
use crate::claude::safety::{AGENT_DISALLOWED_TOOLS, ALLOWED_TOOLS, DISALLOWED_TOOLS, SafetyKeys, USER_ONLY};
use crate::discover::{self, AgentFile};
use crate::lexicon::{Action, Cue, Match, Sentence};
use crate::parse::frontmatter::Frontmatter;
use crate::source::{Source, display_path};

pub const DISALLOWED: [&str; 2] = [DISALLOWED_TOOLS, AGENT_DISALLOWED_TOOLS];
const WRITE_TOOLS: &str = "Edit, Write, NotebookEdit";

/// The edits that mend misspelt safety keys, by file.
pub type Misspelt<'a> = HashMap<&'a Path, Vec<&'a Edit>>;

pub fn misspelt_keys<'a>(findings: &'a [Finding], options: &Options) -> Misspelt<'a> {
    let mut by_file = Misspelt::new();
    let lost = findings.iter().filter(|finding| options.harden && finding.check.id == "lost-frontmatter");
    for edit in lost.filter_map(|finding| finding.edit.as_ref()) {
        by_file.entry(&edit.place.path).or_default().push(edit);
    }
    by_file
}

pub fn is_wanted(document: &Document, subject: &Subject, misspelt: &Misspelt) -> bool {
    misspelt.contains_key(&*document.file.path) || wanted_key(document, subject).is_some()
}

pub fn apply(draft: &mut Draft, document: &Document, subject: &Subject, misspelt: &Misspelt, notes: &mut Notes) {
    let mut edits = misspelt.get(&*document.file.path).cloned().unwrap_or_default();
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.place.span.start));
    for edit in edits {
        if draft.still_has(&edit.place) {
            let mut text = draft.text().to_owned();
            text.replace_range(edit.place.span.clone(), &edit.replacement);
            if adopt(text, draft, document, subject, notes) {
                notes.mended(&draft.path, "a safety key that the client did not see");
            }
        }
    }
    let Some((spellings, value)) = wanted_key(document, subject) else { return };
    let present = header::keys(draft.text());
    if spellings.iter().all(|&key| !present.contains_key(key)) {
        match header::with_key(draft.text(), spellings[0], &value) {
            Some(text) => _ = adopt(text, draft, document, subject, notes),
            None => notes.about(&draft.path, &format!("has frontmatter that cannot safely take `{}`.", spellings[0])),
        }
    }
}

/// Takes an edited text, unless it would take the skill from an agent: the client preloads none that is user-only.
fn adopt(text: String, draft: &mut Draft, document: &Document, subject: &Subject, notes: &mut Notes) -> bool {
    let is_user_only =
        |text: &str| SafetyKeys::read(&document.file, &Frontmatter::parse(&Source::new("", text))).user_only.is_some();
    if is_user_only(&text)
        && !is_user_only(draft.text())
        && let Some(agent) = preloader(document, subject)
    {
        let agent = display_path(&agent);
        notes
            .about(&draft.path, &format!("stays open to the model: with `{USER_ONLY}`, {agent} could not preload it."));
        notes.to_do.dedup();
        return false;
    }
    draft.text = Some(text);
    true
}

/// An agent of the project that names a skill under `skills`, even one that the arguments leave out.
pub fn preloader(skill: &Document, subject: &Subject) -> Option<Arc<Path>> {
    let names = SafetyKeys::read(&skill.file, &skill.frontmatter).names;
    let is_it = |listed: &str| {
        let in_a_plugin = listed.split_once(':').map(|(_, name)| name).filter(|_| skill.file.in_plugin);
        names.iter().any(|name| name == listed || Some(&**name) == in_a_plugin)
    };
    let preloads = |agent: &&AgentFile| {
        let Ok(source) = Source::read(&agent.path) else { return false };
        Frontmatter::parse(&source).get("skills").is_some_and(|entry| {
            let texts = entry.node.items().iter().chain([&entry.node]).filter_map(|node| node.as_str());
            texts.flat_map(|text| text.split([',', ' '])).any(is_it)
        })
    };
    let root = &subject.project.root;
    let folders = [root.join(CONFIG_DIR), root.clone()].map(|folder| folder.join("agents"));
    let found = folders.into_iter().filter_map(|folder| discover::discover(&[folder], None).ok());
    let found: Vec<_> = found.flat_map(|it| it.projects).flat_map(|project| project.files).collect();
    let mut agents = subject.project.files.iter().chain(&found).filter(|file| file.kind == FileKind::Agent);
    agents.find(preloads).map(|agent| agent.path.clone())
}

fn wanted_key(document: &Document, subject: &Subject) -> Option<(&'static [&'static str], Value)> {
    if !document.file.kind.is_invocable() {
        None
    } else if subject.family(document).all(|document| document.steps.is_empty()) {
        let granted = || subject.head_key(document, ALLOWED_TOOLS).unwrap_or_default().to_string();
        let grants_writing = || WRITE_TOOLS.split(", ").any(|tool| granted().contains(tool));
        document.read_only_claim.as_ref().filter(|_| !grants_writing()).map(|_| (&DISALLOWED[..], WRITE_TOOLS.into()))
    } else {
        has_destructive_purpose(document, subject).then_some((&[USER_ONLY], true.into()))
    }
}

/// Its name or the start of its description says so, and it is a procedure. A skill that takes such a step on the
/// way, or a guide that lists many, must stay open to the model; so must one that the user cannot invoke.
fn has_destructive_purpose(document: &Document, subject: &Subject) -> bool {
    let key = |name| subject.head_key(document, name);
    let name =
        super::home_of(&document.file).file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    let description = key("description");
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default();
    let steps: Vec<_> = subject.steps(document).filter(|step| !step.doubtful).collect();
    let is_procedure = steps.iter().any(|step| step.workflow.is_some()) || (1..=FEW_STEPS).contains(&steps.len());
    is_procedure
        && key("user-invocable").is_none_or(|invocable| invocable != false)
        && (opens_with(&name, |found| found.cue == Cue::Topic && found.action != Some(Action::Data))
            || opens_with(description, |found| found.cue == Cue::Order))
}

/// Whether a text's first sentence has a cue.
fn opens_with(text: &str, cue: fn(&Match) -> bool) -> bool {
    Sentence::first_of(text).is_some_and(|first| first.matches(|_| true).any(|found| cue(&found)))
}
