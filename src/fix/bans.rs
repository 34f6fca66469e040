//! The steps that a project forbids outright, beside which "not without approval" would read as a way round.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use super::actions;
use super::subject::Subject;
use crate::classify::document::{self, Document, Step};
use crate::claude::permission::{Behavior, Call};
use crate::policy::Decision;
use crate::source::Source;

/// For each file, the actions that it forbids. A file is read for them only when a step needs to know.
pub struct Bans(HashMap<PathBuf, OnceLock<HashSet<&'static str>>>);

impl Bans {
    pub fn of<'a>(documents: impl Iterator<Item = &'a Document>) -> Self {
        Self(documents.map(|document| (document.file.path.to_path_buf(), OnceLock::new())).collect())
    }

    /// Bans are compared by the words that a sentence would use, since those are what a reader sets beside them.
    pub fn forbid(&self, document: &Document, step: &Step, subject: &Subject) -> bool {
        let action = actions::action(&step.effect);
        let mut in_force = subject.family(document).chain(subject.instructions());
        is_refused(step, subject) || in_force.any(|it| self.in_file(it, subject).contains(action))
    }

    fn in_file(&self, Document { file, frontmatter, .. }: &Document, subject: &Subject) -> &HashSet<&'static str> {
        self.0[&*file.path].get_or_init(|| {
            let banned = |source| document::banned_in(&source, frontmatter.body_start, &subject.context(file));
            Source::read(&file.path).map(banned).unwrap_or_default().iter().map(actions::action).collect()
        })
    }
}

fn is_refused(step: &Step, subject: &Subject) -> bool {
    let is_denied =
        |call: Call| subject.config.rules().any(|it| it.behavior == Behavior::Deny && it.pattern.catches(&call));
    subject.ruling(step).is_some_and(|ruling| ruling.decision == Decision::Deny)
        || step.call.as_ref().map(Call::new).is_some_and(is_denied)
}
