//! What a scan advises where that depends on what `fix` or `split` would do.

use std::collections::{HashMap, HashSet};

use super::subject::Subject;
use super::{entries, runners, split};
use crate::audit::Audit;
use crate::checks::{Finding, unbound_checkpoint};
use crate::classify::document::{Form, Step};
use crate::claude::layout::FileKind;
use crate::enforce::{AssessedProject, Enforcement, Verdict};
use crate::parallel;
use crate::source::{Place, display_path};

/// Each entry is tried on every call, which would slow the scan of a project with more.
const MOST_TRIED: usize = 64;

/// Makes the help of a scan's findings offer `fix` and `split` only where a trial shows that they would help.
pub fn refine_help(audit: &mut Audit) {
    on_withheld_gates(audit);
    on_sign_offs(audit);
}

/// Advises a split at each unbound sign-off of a skill that can be split.
fn on_sign_offs(Audit { projects, findings, .. }: &mut Audit) {
    let is_sign_off = |finding: &Finding| finding.check.id == unbound_checkpoint::CHECK.id;
    let paths: HashSet<_> = findings.iter().filter(|it| is_sign_off(it)).map(|it| &it.primary.place.path).collect();
    let documents = projects.iter().flat_map(|it| it.files.iter().map(move |file| (it, &file.document)));
    let skills: Vec<_> =
        documents.filter(|(_, it)| it.file.kind == FileKind::Skill && paths.contains(&it.file.path)).collect();
    let tried = parallel::map(skills, |(project, it)| split::is_possible(project, it).then_some(&it.file.path));
    let fit: HashSet<_> = tried.into_iter().flatten().collect();
    for finding in findings.iter_mut().filter(|it| is_sign_off(it) && fit.contains(&it.primary.place.path)) {
        finding.help += &format!(" Or run `skill-audit split {}`.", display_path(&finding.primary.place.path));
    }
}

/// A finding must not offer `fix` for a step that it would leave without a gate.
fn on_withheld_gates(Audit { projects, findings, .. }: &mut Audit) {
    // Trying entries out reads a project again, and few have such a step.
    let lacks_a_gate = |verdict: &Verdict| verdict.is_open() || verdict.enforcement == Enforcement::Partial;
    let may_have_one = |project: &&AssessedProject| {
        let steps = project.files.iter().flat_map(|file| file.steps());
        (1..=MOST_TRIED)
            .contains(&steps.filter(|(step, verdict)| lacks_a_gate(verdict) && may_be_withheld(step)).count())
    };
    let projects: Vec<_> = projects.iter().filter(may_have_one).collect();
    let advice: HashMap<_, _> = parallel::map(projects, withheld_in).into_iter().flatten().collect();
    for finding in findings.iter_mut().filter(|it| it.offers_gate) {
        let Some(advice) = advice.get(&finding.primary.place) else { continue };
        finding.help = format!("`fix` writes no gate for this step: {advice}");
        if finding.doubtful {
            let check = finding.check.id;
            finding.help +=
                &format!(" If it is no step, put `<!-- skill-audit: ignore {check} -- REASON -->` above it.");
        }
    }
}

fn may_be_withheld(step: &Step) -> bool {
    entries::is_by_its_text(step)
        && step.form == Form::Command
        && runners::is_general_purpose(&step.effect.words.join(" "))
}

fn withheld_in(project: &AssessedProject) -> Vec<(Place, String)> {
    let subject = Subject::new(project, None);
    let steps = subject.documents.iter().flat_map(|document| document.steps.iter().map(move |step| (document, step)));
    steps
        .filter_map(|(document, step)| Some((step.place.clone(), subject.withheld_for(document, step)?.advice())))
        .collect()
}
