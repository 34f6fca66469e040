//! Waivers that silence nothing.

use super::{ALL, Check, Edit, Finding, Severity, by_id};
use crate::classify::document::Waiver;
use crate::enforce::AssessedProject;
use crate::text::nearest;

pub static CHECK: Check = Check {
    id: "dead-waiver",
    severity: Severity::Warning,
    what: "A waiver gives no reason, names no known check, or matches no finding.",
    why: "A waiver without a reason or a known check has no effect. One that has outlived its finding would silence \
          the next step that is written below it. Give it the form `<!-- skill-audit: ignore CHECK -- reason -->`, \
          directly before the block that it excuses, or delete it. `ignore-file` in the place of `ignore` covers the \
          whole file.",
    before: &[(
        ".claude/skills/sync/SKILL.md",
        "<!-- skill-audit: ignore ungated-step -->\n```sh\ngit push origin notes\n```\n",
    )],
    after: &[(
        ".claude/skills/sync/SKILL.md",
        "<!-- skill-audit: ignore ungated-step -- the branch is private -->\n```sh\ngit push origin notes\n```\n",
    )],
    run,
};

const FORM: &str = "Write `<!-- skill-audit: ignore CHECK -- reason -->`.";

/// Whether a waiver matches is known only once every check has run: see [`unused`].
fn run(project: &AssessedProject, found: &mut Vec<Finding>) {
    for waiver in project.files.iter().flat_map(|file| &file.document.waivers) {
        let mut report = |message: String, help: &str| {
            found.push(CHECK.finding(&waiver.place, message).label("has no effect").help(help));
        };
        if waiver.checks.is_empty() {
            report("this waiver names no check".into(), FORM);
        } else if waiver.reason.is_empty() {
            report("this waiver gives no reason".into(), FORM);
        }
        for id in &waiver.checks {
            if let Some(advice) = advice_on_unknown(id) {
                report(format!("this waiver names `{id}`, which is not a check"), &advice);
            }
        }
    }
}

/// The checks that a waiver can silence.
pub fn usable_checks(waiver: &Waiver) -> impl Iterator<Item = &'static Check> {
    waiver.checks.iter().filter(|_| !waiver.reason.is_empty()).filter_map(|id| by_id(id))
}

pub fn unused(waiver: &Waiver, check: &Check) -> Finding {
    let (reach, help) = match waiver.file_wide {
        true => ("this file", "Delete the waiver."),
        false => ("the block after it", "Delete the waiver, or move it directly before the block that it excuses."),
    };
    let message = format!("this waiver matches no `{}` finding in {reach}", check.id);
    let finding = CHECK.finding(&waiver.place, message).label("silences nothing");
    if waiver.checks.len() > 1 {
        return finding.help(format!("Take `{}` out of the waiver.", check.id));
    }
    let edit = Some(Edit { place: waiver.place.clone(), replacement: String::new() });
    Finding { edit, ..finding.help(help) }
}

/// What to do about an id, if it names no check.
pub fn advice_on_unknown(id: &str) -> Option<String> {
    if by_id(id).is_some() {
        return None;
    }
    Some(match nearest(id, ALL.iter().map(|check| check.id)) {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => "`skill-audit explain` lists the checks.".into(),
    })
}
