//! `--format github`: workflow commands that annotate a pull request.

use std::io::{self, Write};

use super::inventory::Inventory;
use super::{Scan, summary};
use crate::checks::Severity;
use crate::paths::Anchor;
use crate::text::printable;
use crate::triage::identity::file_names;

const LISTED_PLACES: usize = 10;

pub fn write(scan: &Scan, out: &mut dyn Write) -> io::Result<()> {
    let root = Anchor::repository_of(&scan.paths);
    let names = file_names(scan.problems.iter().flat_map(|problem| problem.occurrences()), |path| root.relative(path));
    for problem in &scan.problems {
        let (first, place) = (&problem.first, &problem.first.primary.place);
        let level = if first.severity == Severity::Note { "notice" } else { first.severity.name() };
        let file = escape(&names[&*place.path]).replace(':', "%3A").replace(',', "%2C");
        write!(out, "::{level} file={file},line={},endLine={}", place.start.line, place.end.line)?;
        // The runner takes columns only within one line.
        if place.start.line == place.end.line {
            write!(out, ",col={},endColumn={}", place.start.column, place.end.column)?;
        }
        // The log shows only the message, so that names the place too.
        let message = format!("{}:{}: {}", names[&*place.path], place.line(), first.message);
        write!(out, ",title={}::{}", first.check.id, escape(&message))?;
        for (label, said) in problem.related().into_iter().take(LISTED_PLACES) {
            write!(out, "%0A{}", escape(&format!("{}:{}: {said}", names[&*label.place.path], label.place.line())))?;
        }
        writeln!(out, "%0A{}", escape(&first.help))?;
    }
    for line in Inventory::of(scan).totals().iter().chain(&summary::sentences(scan)) {
        writeln!(out, "{}", printable(line))?;
    }
    Ok(())
}

fn escape(text: &str) -> String {
    printable(text).replace('%', "%25")
}
