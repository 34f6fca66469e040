//! `[[gate]]` entries in a policy file, for the steps that the guard would not know by itself.

use std::collections::BTreeSet;

use super::files::{Draft, line_end};
use super::{COMMENT, Error};
use crate::policy::{Policy, Target};
use crate::source::Unreadable;

/// In a managed policy, this is what keeps a project's own policy from passing a call.
const DEFAULT: &str = "default = \"ask\"";

pub fn install(draft: &mut Draft, wanted: &BTreeSet<Target>, with_default: bool) -> Result<(), Error> {
    let policy = parse(draft)?;
    let present: BTreeSet<_> = policy.gates().map(|gate| &gate.target).collect();
    let default = (with_default && draft.text.is_none()).then(|| format!("{DEFAULT}\n"));
    let gates = wanted.iter().filter(|target| !present.contains(target)).map(|target| target.entry(None, None));
    let eol = line_end(draft.text());
    for entry in default.into_iter().chain(gates) {
        // Exactly one line end goes before each entry but a new file's first, so that it can be taken out again.
        let gap = if draft.text.is_some() { eol } else { "" };
        *draft.text.get_or_insert_default() += &format!("{gap}{COMMENT}{eol}{}", entry.replace('\n', eol));
    }
    parse(draft).map(drop)
}

/// An entry to which the user has added a key is theirs now, and stays.
pub fn uninstall(draft: &mut Draft) {
    let Some(text) = &draft.text else { return };
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    for at in (0..lines.len()).rev() {
        let Some(length) = lines.get(at..).and_then(untouched_entry) else { continue };
        lines.drain(at..at + length);
        let gap = at.saturating_sub(1);
        if lines.get(gap).is_some_and(|line| line.trim().is_empty()) {
            lines.remove(gap);
        } else if at == lines.len() && at > 0 {
            lines[gap] = lines[gap].trim_end_matches(['\r', '\n']);
        }
    }
    let was_ours = lines.is_empty() && text.starts_with(COMMENT);
    draft.text = (!was_ours).then(|| lines.concat());
}

/// The length of the entry that these lines start with, if it is still as it was written.
fn untouched_entry(lines: &[&str]) -> Option<usize> {
    match lines {
        [comment, ..] if comment.trim_end() != COMMENT => None,
        [_, default, ..] if default.trim_end() == DEFAULT => Some(2),
        [_, header, name, after @ ..] if header.trim_end() == "[[gate]]" => {
            let next = after.iter().map(|line| line.trim()).find(|line| !line.is_empty() && !line.starts_with('#'));
            let ends_here = next.is_none_or(|line| line.starts_with('[') && !line.starts_with("[gate."));
            (ends_here && (name.starts_with("command = ") || name.starts_with("tool = "))).then_some(3)
        }
        _ => None,
    }
}

fn parse(draft: &Draft) -> Result<Policy, Error> {
    let policy = Policy::parse(&draft.source());
    match policy.faults.first() {
        Some(Unreadable { place, reason }) => {
            Err(Error::line(&draft.path, place.line(), format!("is not a valid policy: {reason}"), "Mend it"))
        }
        None => Ok(policy),
    }
}
