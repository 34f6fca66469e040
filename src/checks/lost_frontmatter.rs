//! Safety keys that the client will not see.

use super::examples::SKILL;
use super::{Check, Edit, Finding, Severity};
use crate::claude::layout::FileKind;
use crate::claude::safety::{self, LostKey};
use crate::enforce::AssessedProject;

pub static CHECK: Check = Check {
    id: "lost-frontmatter",
    severity: Severity::Error,
    what: "A safety key is in the frontmatter, and the client will not see it.",
    why: "The client ignores keys that it does not know, such as `disable_model_invocation`, or `allowed-tools` in an \
          agent, where the key is `tools`. When a header is not valid YAML, does not start on the first line, or has \
          `---` inside a value, the skill still loads, without some or all of its keys. One malformed handler loses all \
          of a skill's hooks. Only the debug log tells.\n\n\
          Mend what the finding points at. Where the meaning is plain, `skill-audit fix --harden` does it.",
    before: &[(SKILL, "---\ndisable_model_invocation: true\n---\nDeploy the service.\n")],
    after: &[(SKILL, "---\ndisable-model-invocation: true\n---\nDeploy the service.\n")],
    run,
};

fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for document in project.files.iter().map(|file| &file.document) {
        let lost = safety::lost_keys(&document.file, &document.frontmatter);
        found.extend(lost.into_iter().map(|lost| finding(lost, document.file.kind)));
    }
}

fn finding(lost: LostKey, kind: FileKind) -> Finding {
    let harm = match lost.key {
        safety::USER_ONLY => "the model can still start this skill",
        safety::HOOKS => "these hooks never run",
        _ => "no tool is taken away",
    };
    let reader = if kind == FileKind::Agent { "an agent" } else { "a skill" };
    let (fault, advice) = match lost.mend.as_ref().filter(|mend| mend.replacement == lost.key) {
        Some(rename) => {
            (format!("{reader} ignores `{}`", rename.place.excerpt), format!("Rename it to `{}`.", lost.key))
        }
        None => (format!("`{}` does not take effect", lost.key), lost.advice),
    };
    let offer = if lost.mend.is_some() { " `skill-audit fix --harden --write` does so." } else { "" };
    let finding = CHECK.finding(&lost.place, format!("{fault}, so {harm}")).help(advice + offer);
    let finding = match lost.cause_place.filter(|place| place.line() != lost.place.line()) {
        Some(place) => finding.label("the client loses this").related(&place, lost.cause),
        None => finding.label(lost.cause),
    };
    Finding { edit: lost.mend.map(|mend| Edit { place: mend.place, replacement: mend.replacement }), ..finding }
}
