//! Old copies that a project keeps of itself. They are a record, and nobody starts the client in one.

use super::Notes;
use crate::discover::provenance::is_an_old_copy;
use crate::enforce::AssessedProject;

pub fn leave_out(projects: &mut Vec<AssessedProject>, notes: &mut Notes) {
    let roots: Vec<_> = projects.iter().map(|it| it.project.absolute_root.clone()).collect();
    projects.retain(|AssessedProject { project, .. }| {
        let mut below = roots.iter().filter_map(|outer| project.absolute_root.strip_prefix(outer).ok());
        let is_copy = below.any(is_an_old_copy);
        if is_copy {
            notes.about(
                &project.root,
                "looks like an archived copy, so it was left alone. If it is in use, run `fix` in it.",
            );
        }
        !is_copy
    });
}
