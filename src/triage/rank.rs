//! Puts the findings in vendored and archived files below those in a project's own.

use std::collections::HashMap;
use std::path::Component;

use crate::checks::{Finding, Severity};
use crate::classify::document::Document;
use crate::claude::layout::FileKind;
use crate::discover::provenance::{Provenance, Provenances, is_an_old_copy};
use crate::enforce::AssessedProject;

pub fn lower_borrowed_and_retired(project: &AssessedProject, findings: &mut [Finding]) {
    if findings.iter().all(|it| it.severity == Severity::Note) {
        return;
    }
    let provenances = Provenances::new(&project.project);
    let root = &project.project.root;
    // The folders above the working directory say nothing of a project.
    let is_a_copy = root.components().all(|it| matches!(it, Component::Normal(_))) && is_an_old_copy(root);
    let of_a_copy = is_a_copy.then_some((Severity::Warning, " (in an archived copy)"));
    let documents: HashMap<_, _> = project.files.iter().map(|it| (&it.document.file.path, &it.document)).collect();
    let mut ceilings = HashMap::new();
    for finding in findings.iter_mut().filter(|it| it.severity > Severity::Note) {
        let Some(Document { file, .. }) = documents.get(&finding.primary.place.path) else { continue };
        let Some(head) = documents.get(file.skill.as_ref().unwrap_or(&file.path)) else { continue };
        let ceiling = ceilings.entry(&head.file.path).or_insert_with(|| ceiling(head, &provenances));
        if let Some((severity, reason)) = ceiling.or(of_a_copy) {
            finding.severity = finding.severity.min(severity);
            finding.message += reason;
        }
    }
}

/// What the client still loads can still do harm, so it still fails a run.
fn ceiling(
    Document { file, frontmatter, .. }: &Document,
    provenances: &Provenances,
) -> Option<(Severity, &'static str)> {
    match provenances.of(file, frontmatter) {
        Provenance::Own => None,
        Provenance::Vendored => Some((Severity::Warning, " (in a vendored skill)")),
        Provenance::Archived if file.kind == FileKind::Skill => Some((Severity::Note, " (in an archived skill)")),
        Provenance::Archived => Some((Severity::Warning, " (in an archived file)")),
    }
}
