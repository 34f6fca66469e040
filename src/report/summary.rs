//! The sentences that close a report.

use super::Scan;
use crate::checks::Severity;
use crate::source::display_path;
use crate::text::count;

/// How many findings there are, then what the report leaves out.
pub fn sentences(scan: &Scan) -> Vec<String> {
    let omitted = &scan.omitted;
    let left_out = [
        (omitted.waived, format!("{} waived", count(omitted.waived, "occurrence"))),
        (omitted.baselined, format!("{} in the baseline", count(omitted.baselined, "occurrence"))),
        (omitted.excluded_files, format!("{} excluded", count(omitted.excluded_files, "file"))),
    ];
    let left_out: Vec<_> = left_out.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect();

    let mut sentences = vec![outcome(scan)];
    if !left_out.is_empty() {
        sentences.push(format!("Not shown: {}.", left_out.join(", ")));
    }
    if omitted.stale_in_baseline > 0 {
        let stale = count(omitted.stale_in_baseline, "occurrence");
        sentences.push(format!("The baseline accepts {stale} no longer found: renew it with --write-baseline."));
    }
    sentences
}

fn outcome(scan: &Scan) -> String {
    let tally = |severity| {
        let number = scan.problems.iter().filter(|problem| problem.first.severity == severity).count();
        (number > 0).then(|| count(number, severity.name()))
    };
    let tallies: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(tally).collect();
    let found =
        (!tallies.is_empty()).then(|| format!("{}: {}.", count(scan.problems.len(), "finding"), tallies.join(", ")));
    let files = scan.files().count();
    match (found, scan.omitted.unaudited) {
        (Some(found), 0) => found,
        (None, 0) if scan.omitted.baselined > 0 => {
            format!("No new findings in {}: the baseline hides the known ones.", count(files, "file"))
        }
        (None, 0) if files > 0 => format!("No findings in {}.", count(files, "file")),
        (None, 0) if scan.omitted.excluded_files > 0 => "Nothing was audited: the policy excludes every file.".into(),
        (None, 0) => format!("No skills, commands, agents or instructions were found in {}.", searched(scan)),
        (found, unaudited) => format!(
            "{}The scan is incomplete: {} could not be audited.",
            found.map(|found| found + " ").unwrap_or_default(),
            count(unaudited, "item")
        ),
    }
}

fn searched(scan: &Scan) -> String {
    match &scan.paths[..] {
        [path] if path.as_os_str() == "." => "this folder".into(),
        [path] => display_path(path),
        paths => format!("these {} paths", paths.len()),
    }
}
