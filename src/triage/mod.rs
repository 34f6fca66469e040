//! Decides which findings are reported, and in what order. Every format and the exit status start from its result.

pub mod baseline;
pub mod exclude;
pub mod identity;
mod problem;
mod rank;
mod waivers;

pub use problem::{Problem, fold, sort};

use crate::checks::{self, Finding, Severity};
use crate::enforce::AssessedProject;
use crate::policy::{Level, Policy};
use crate::source::Unreadable;

/// What a report leaves out, so that its summary can say so.
#[derive(Debug, Default, Clone, Copy)]
pub struct Omitted {
    pub excluded_files: usize,
    pub waived: usize,
    pub baselined: usize,
    /// Accepted by the baseline, and no longer found.
    pub stale_in_baseline: usize,
    /// Files and commands that could not be audited, whether or not their findings are shown.
    pub unaudited: usize,
}

/// Applies a project's waivers and severities to its findings.
pub fn tune(project: &AssessedProject, findings: &mut Vec<Finding>) -> Omitted {
    let unaudited = findings.iter().filter(|finding| finding.check.id == checks::unreadable::CHECK.id).count();
    let waived = waivers::apply(project, findings);
    rank::lower_borrowed_and_retired(project, findings);
    findings.retain_mut(|finding| {
        finding.severity = match project.policy.levels.get(finding.check.id) {
            None => finding.severity,
            Some((Level::Off, _)) => return false,
            Some((Level::Note, _)) => Severity::Note,
            Some((Level::Warning, _)) => Severity::Warning,
            Some((Level::Error, _)) => Severity::Error,
        };
        true
    });
    findings.extend(mistakes(&project.policy));
    Omitted { waived, unaudited, ..Omitted::default() }
}

/// Entries under `[scan]` that can have no effect.
fn mistakes(policy: &Policy) -> impl Iterator<Item = Finding> {
    let checks = policy.levels.iter().filter_map(|(id, (_, place))| {
        let advice = checks::dead_waiver::advice_on_unknown(id)?;
        Some((place, format!("the policy names `{id}`, which is not a check"), advice))
    });
    let globs = policy.exclude.iter().filter_map(|(pattern, place)| {
        let error = exclude::glob(pattern).err()?;
        Some((place, format!("`{pattern}` is not a glob: {}", error.kind()), "Mend the pattern.".to_owned()))
    });
    checks.chain(globs).map(|(place, reason, help)| {
        checks::unreadable::finding(&Unreadable { place: place.clone(), reason }).help(help)
    })
}
