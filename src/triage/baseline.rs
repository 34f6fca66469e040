//! A file of accepted findings, so that a project with a backlog fails only on new ones.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Omitted;
use super::identity::{file_names, matched_texts, may_match};
use crate::checks::{self, Finding};
use crate::classify::document::Step;
use crate::limits;
use crate::paths::Anchor;
use crate::source::{Source, display_path, read_up_to};

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
#[error("cannot use the baseline {path}: {reason}. Write one with `skill-audit scan --write-baseline {path}`")]
pub struct BadBaseline {
    path: String,
    reason: String,
}

#[derive(Debug)]
pub struct Baseline {
    /// Paths start at the baseline's own folder, so the working directory does not matter.
    anchor: Anchor,
    counts: BTreeMap<Identity, usize>,
}

/// A path, a check and the matched text.
type Identity = (String, String, Vec<String>);

#[derive(Serialize, Deserialize)]
struct Saved<Entries> {
    version: u32,
    findings: Entries,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    path: String,
    check: String,
    text: Vec<String>,
    count: usize,
}

impl Baseline {
    /// A baseline that accepts these findings, to be saved at `path`.
    pub fn of(findings: &[Finding], path: &Path) -> Self {
        let mut baseline = Self { anchor: Anchor::folder_of(path), counts: BTreeMap::new() };
        for identity in baseline.identities(findings) {
            *baseline.counts.entry(identity).or_default() += 1;
        }
        baseline
    }

    pub fn read(path: &Path) -> Result<Self, BadBaseline> {
        let bad = |reason: String| BadBaseline { path: display_path(path), reason };
        let bytes = read_up_to(limits::BASELINE_BYTES, path).map_err(|error| bad(error.to_string()))?;
        let text = Source::decode(path, &bytes).text;
        // The version is read first, because it explains whatever else fails to parse.
        let Saved::<serde::de::IgnoredAny> { version, .. } =
            serde_json::from_str(&text).map_err(|error| bad(error.to_string()))?;
        if version != VERSION {
            return Err(bad(format!("it has version {version}, and this program reads version {VERSION}")));
        }
        let saved: Saved<Vec<Entry>> = serde_json::from_str(&text).map_err(|error| bad(error.to_string()))?;
        let counts = saved.findings.into_iter().map(|entry| ((entry.path, entry.check, entry.text), entry.count));
        Ok(Self { anchor: Anchor::folder_of(path), counts: counts.collect() })
    }

    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let findings: Vec<_> =
            self.counts.into_iter().map(|((path, check, text), count)| Entry { path, check, text, count }).collect();
        serde_json::to_writer_pretty(&mut *out, &Saved { version: VERSION, findings })?;
        writeln!(out)
    }

    /// Takes the accepted findings out of an audit of `scanned`. Of identical ones, the first are the accepted.
    pub fn apply(mut self, findings: &mut Vec<Finding>, omitted: &mut Omitted, scanned: &[PathBuf]) {
        let before = findings.len();
        let mut identities = self.identities(findings).into_iter();
        findings.retain(|_| {
            let allowance = identities.next().and_then(|identity| self.counts.get_mut(&identity));
            allowance.filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
        omitted.baselined = before - findings.len();

        let scanned: Vec<_> = scanned.iter().map(|path| self.anchor.relative(path)).collect();
        let was_scanned = |file: &str| scanned.iter().any(|path| Path::new(file).starts_with(path));
        omitted.stale_in_baseline =
            self.counts.iter().filter(|((file, ..), left)| **left > 0 && was_scanned(file)).map(|(_, left)| left).sum();
    }

    /// Whether it accepts the main finding of a step with this text, even if a gate has since settled that finding.
    pub fn accepts(&self, step: &Step) -> bool {
        let file = self.anchor.relative(&step.place.path);
        let from_file = self.counts.range((file.clone(), String::new(), Vec::new())..);
        from_file.take_while(|((path, ..), _)| *path == file).any(|((_, check, texts), _)| {
            checks::is_main(check) && texts.first().is_some_and(|text| may_match(text, &step.place))
        })
    }

    fn identities(&self, findings: &[Finding]) -> Vec<Identity> {
        let names = file_names(findings.iter(), |path| self.anchor.relative(path));
        let identity = |(finding, text): (&Finding, _)| {
            (names[&*finding.primary.place.path].clone(), finding.check.id.to_owned(), text)
        };
        findings.iter().zip(matched_texts(findings.iter())).map(identity).collect()
    }
}
