//! Orders findings, and folds the repeats of one problem in one file.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};

use crate::checks::{self, Finding, Label};

/// What a report shows as one finding.
#[derive(Debug)]
pub struct Problem {
    /// The first of the heaviest.
    pub first: Finding,
    /// The other occurrences in the same file, with the same check, severity and remedy.
    pub repeats: Vec<Finding>,
}

impl Problem {
    pub fn occurrences(&self) -> impl Iterator<Item = &Finding> {
        std::iter::once(&self.first).chain(&self.repeats)
    }

    /// Every place but the primary one, once each, with what is said of it.
    pub fn related(&self) -> Vec<(&Label, &str)> {
        let primary = &self.first.primary.place;
        let mut seen = HashSet::from([(&primary.path, &primary.span)]);
        let labels = self.occurrences().flat_map(|finding| {
            let related = finding.related.iter().map(|label| (label, label.text.as_str()));
            std::iter::once((&finding.primary, finding.message.as_str())).chain(related)
        });
        labels.filter(|(label, _)| seen.insert((&label.place.path, &label.place.span))).collect()
    }
}

/// The most harmful first. A fault in a file that several projects share is kept once.
pub fn sort(findings: &mut Vec<Finding>) {
    let rank = |finding: &Finding| checks::ALL.iter().position(|check| std::ptr::eq(*check, finding.check));
    let order = |a: &Finding, b: &Finding| {
        (Reverse(a.severity), rank(a))
            .cmp(&(Reverse(b.severity), rank(b)))
            .then_with(|| by_places(a, b))
            .then_with(|| a.message.cmp(&b.message))
    };
    // Of all that one command does, the worst is kept.
    findings.sort_by(|a, b| order(a, b).then(b.weight.cmp(&a.weight)));
    findings.dedup_by(|a, b| order(a, b).is_eq());
}

fn by_places(a: &Finding, b: &Finding) -> Ordering {
    fn key(label: &Label) -> (&std::ffi::OsStr, usize) {
        (label.place.path.as_os_str(), label.place.span.start)
    }
    a.labels().map(key).cmp(b.labels().map(key))
}

/// Keeps the order of the findings. One that carries an edit stays apart, so that its edit is not lost.
pub fn fold(findings: Vec<Finding>) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        let edit = finding.edit.as_ref().map(|edit| edit.place.span.clone());
        let remedy = if finding.help_is_example { &finding.primary.text } else { &finding.help };
        let key = (finding.check.id, finding.severity as u8, finding.primary.place.path.clone(), remedy.clone(), edit);
        let position = *positions.entry(key).or_insert(problems.len());
        match problems.get_mut(position) {
            Some(problem) if problem.first.weight < finding.weight => {
                let former = std::mem::replace(&mut problem.first, finding);
                let at = problem.repeats.partition_point(|it| by_places(it, &former).is_lt());
                problem.repeats.insert(at, former);
            }
            Some(problem) => problem.repeats.push(finding),
            None => problems.push(Problem { first: finding, repeats: Vec::new() }),
        }
    }
    problems
}
