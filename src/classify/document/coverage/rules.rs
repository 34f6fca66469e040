//! Standing rules, which cover a kind of action wherever it is taken.

use std::collections::HashMap;

use crate::classify::document::actions::Actions;
use crate::classify::document::{Checkpoint, CheckpointKind, Document, Step};
use crate::claude::layout::FileKind;

/// The strongest standing rule about each action.
pub struct Rules([Option<(CheckpointKind, usize)>; Actions::CAPACITY]);

impl Rules {
    pub fn new<'a>(checkpoints: impl Iterator<Item = &'a Checkpoint>) -> Self {
        let mut strongest = [None; Actions::CAPACITY];
        for (index, checkpoint) in checkpoints.enumerate() {
            for action in checkpoint.about.indexes() {
                strongest[action] = strongest[action].max(Some((checkpoint.kind, index)));
            }
        }
        Self(strongest)
    }

    pub fn about(&self, step: &Step) -> Option<usize> {
        Actions::covering(&step.effect).indexes().filter_map(|action| self.0[action]).max().map(|(_, index)| index)
    }
}

/// Lets the standing rules of a project's instructions cover the steps of its other files, and those of a skill the
/// steps of its references.
/// `unlisted` are instructions that are not being audited.
pub fn apply_project_rules(documents: &mut [Document], unlisted: &[Document]) {
    let with_rules = |it: &Document| {
        let rules: Vec<_> = it.checkpoints.iter().filter(|it| it.reaches_other_files).cloned().collect();
        (!rules.is_empty()).then(|| (it.file.clone(), Rules::new(rules.iter()), rules))
    };
    let instructions = documents.iter().chain(unlisted).filter(|it| it.file.kind.is_standing());
    let instructions: Vec<_> = instructions.filter_map(with_rules).collect();
    let skills = documents.iter().filter(|it| it.file.kind == FileKind::Skill).filter_map(with_rules);
    let skills: HashMap<_, _> = skills.map(|it| (it.0.path.clone(), it)).collect();
    for document in documents.iter_mut().filter(|it| !it.steps.is_empty()) {
        let file = &document.file;
        // Whoever installs a plugin never loads its CLAUDE.md.
        let loaded =
            (instructions.iter()).filter(|(it, ..)| !file.in_plugin && it.path != file.path && it.reaches(file));
        let loaded: Vec<_> = loaded.chain(file.skill.as_ref().and_then(|skill| skills.get(skill))).collect();
        for effects in document.steps.chunk_by_mut(|one, next| one.place.span == next.place.span) {
            let rules = loaded.iter().flat_map(|(_, rules, checkpoints)| {
                effects.iter().filter_map(|step| {
                    Some(&checkpoints[rules.about(step)?]).filter(|it| !super::targets::differ(it, step))
                })
            });
            let strongest = rules.max_by_key(|rule| rule.kind).cloned();
            effects.iter_mut().for_each(|step| step.project_rule.clone_from(&strongest));
        }
    }
}
