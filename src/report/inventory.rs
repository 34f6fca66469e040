//! Which of the three layers each skill has.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use super::Scan;
use crate::classify::document::{CheckpointKind, Step};
use crate::claude::layout::FileKind;
use crate::claude::project::Project;
use crate::enforce::{AssessedFile, Enforcement, Verdict};
use crate::source::display_path;
use crate::text::count;

pub const SKILL: &str = "skill";
const NOUNS: [&str; 5] = [SKILL, "command", "agent", "instructions file", "file"];

/// What stands before a step, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Ungated,
    Prose,
    AskTool,
    Unverified,
    Partial,
    Enforced,
    Accepted,
}

impl Standing {
    pub const ALL: [Self; 7] =
        [Self::Ungated, Self::Prose, Self::AskTool, Self::Unverified, Self::Partial, Self::Enforced, Self::Accepted];

    pub fn of(file: &AssessedFile, step: &Step, verdict: &Verdict) -> Self {
        match (verdict.enforcement, file.document.cover_of(step).map(|checkpoint| checkpoint.kind)) {
            (Enforcement::Enforced, _) => Self::Enforced,
            _ if verdict.accepted => Self::Accepted,
            (Enforcement::Partial, _) => Self::Partial,
            (Enforcement::Unknown, _) => Self::Unverified,
            (Enforcement::None, Some(CheckpointKind::AskTool)) => Self::AskTool,
            (Enforcement::None, Some(CheckpointKind::Prose)) => Self::Prose,
            (Enforcement::None, None) => Self::Ungated,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ungated => "without a checkpoint",
            Self::Prose => "prose only",
            Self::AskTool => "ask-tool",
            Self::Unverified => "unverified",
            Self::Partial => "partly enforced",
            Self::Enforced => "enforced",
            Self::Accepted => "accepted",
        }
    }
}

/// A skill with its references, or any other file, that has destructive steps. Doubtful ones are not counted.
pub struct Entry<'a> {
    pub name: String,
    /// What the totals call it.
    pub noun: &'static str,
    pub project: &'a Project,
    pub files: Vec<&'a AssessedFile>,
    /// That of its weakest step.
    pub standing: Standing,
    pub steps: usize,
    /// Prose, ask-tool and runtime.
    pub layers: [Layer; 3],
}

/// How many of an entry's steps one layer covers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Absent,
    Some(usize, usize),
    /// A runtime gate that is not certain before every step, and a certain one before none.
    Uncertain(Standing),
    All,
}

impl std::fmt::Display for Layer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Absent => out.pad("-"),
            Self::Some(covered, steps) => out.pad(&format!("{covered}/{steps}")),
            Self::Uncertain(Standing::Partial) => out.pad("partial"),
            Self::Uncertain(_) => out.pad("unverified"),
            Self::All => out.pad("yes"),
        }
    }
}

pub struct Inventory<'a> {
    /// The weakest first.
    pub entries: Vec<Entry<'a>>,
    /// How many there are of each of [`NOUNS`], destructive or not.
    audited: [usize; NOUNS.len()],
    /// How many of each have only doubtful steps, and so no entry.
    doubtful: [usize; NOUNS.len()],
}

impl<'a> Inventory<'a> {
    pub fn of(scan: &'a Scan) -> Self {
        let mut units: BTreeMap<&OsStr, (&Project, Vec<&AssessedFile>)> = BTreeMap::new();
        for (project, file) in scan.files() {
            let found = &file.document.file;
            let path = found.skill.as_ref().unwrap_or(&found.path);
            units.entry(path.as_os_str()).or_insert((project, Vec::new())).1.push(file);
        }
        let of_noun = |noun| units.values().map(|(_, files)| files).filter(move |files| noun_of(files) == noun);
        let audited = NOUNS.map(|noun| of_noun(noun).count());
        let doubtful = NOUNS.map(|noun| of_noun(noun).filter(|files| has_only_doubtful_steps(files)).count());
        let mut entries: Vec<_> =
            units.into_iter().filter_map(|(path, (project, files))| entry(path.as_ref(), project, files)).collect();
        entries.sort_by_key(|entry| entry.standing);
        Self { entries, audited, doubtful }
    }

    /// A line for the skills, and one for each other kind of file that is destructive or that is all there is.
    pub fn totals(&self) -> Vec<String> {
        let present = (0..NOUNS.len()).filter(|&kind| self.audited[kind] > 0);
        let has_steps = |kind: usize| self.doubtful[kind] > 0 || self.entries.iter().any(|it| it.noun == NOUNS[kind]);
        let shown = present
            .enumerate()
            .filter(|&(rank, kind)| NOUNS[kind] == SKILL || has_steps(kind) || (rank == 0 && self.entries.is_empty()));
        shown.map(|(_, kind)| self.total(kind)).collect()
    }

    /// Lest "enforced" be read as a verdict on all that a skill does.
    pub fn caveat(&self) -> Option<String> {
        let has_enforced = self.entries.iter().any(|entry| entry.standing == Standing::Enforced);
        has_enforced
            .then(|| "\"Enforced\" speaks for the steps that were found. Try any other call with `explain`.".into())
    }

    /// `kind` is an index into [`NOUNS`].
    fn total(&self, kind: usize) -> String {
        let (noun, doubtful) = (NOUNS[kind], self.doubtful[kind]);
        let subject = count(self.audited[kind], noun);
        let entries = || self.entries.iter().filter(|entry| entry.noun == noun);
        let is_only_gated = |entry: &&Entry| {
            (Standing::Unverified..=Standing::Enforced).contains(&entry.standing) && entry.layers[0] != Layer::All
        };
        let shares = Standing::ALL.into_iter().filter_map(|standing| {
            let alike = || entries().filter(|entry| entry.standing == standing);
            let is_said_at_zero = match standing {
                // "0 without a checkpoint" would deny those that have a gate and none.
                Standing::Ungated => entries().find(is_only_gated).is_none(),
                _ => standing <= Standing::AskTool || standing == Standing::Enforced,
            };
            let remark = match alike().filter(is_only_gated).count() {
                0 => String::new(),
                number => format!(" ({number} with a gate but no checkpoint)"),
            };
            let number = alike().count();
            (is_said_at_zero || number > 0).then(|| format!("{number} {}{remark}", standing.name()))
        });
        let doubts = match (doubtful, entries().next()) {
            (0, _) => String::new(),
            (_, None) => format!("; {doubtful} may be destructive"),
            (_, Some(_)) => format!("; {doubtful} more may be destructive"),
        };
        match entries().count() {
            0 => format!("{subject}: 0 destructive{doubts}"),
            all => format!("{subject}: {all} destructive, of which {}{doubts}", shares.collect::<Vec<_>>().join(", ")),
        }
    }
}

fn noun_of(files: &[&AssessedFile]) -> &'static str {
    let [skill, command, agent, instructions, other] = NOUNS;
    let mut kinds = files.iter().map(|it| it.document.file.kind);
    match kinds.find(|&kind| kind != FileKind::Reference).unwrap_or(FileKind::Reference) {
        FileKind::Skill | FileKind::Reference => skill,
        FileKind::Command => command,
        FileKind::Agent => agent,
        FileKind::Rule | FileKind::Instructions => instructions,
        FileKind::Other => other,
    }
}

fn has_only_doubtful_steps(files: &[&AssessedFile]) -> bool {
    let mut steps = files.iter().flat_map(|file| &file.document.steps).peekable();
    steps.peek().is_some() && steps.all(|step| step.doubtful)
}

fn entry<'a>(path: &Path, project: &'a Project, files: Vec<&'a AssessedFile>) -> Option<Entry<'a>> {
    let steps = files.iter().flat_map(|file| file.steps().map(move |(step, verdict)| (*file, step, verdict)));
    let steps: Vec<_> = steps.filter(|(_, step, _)| !step.doubtful).collect();
    // A command that does several things is one step, and as weak as the weakest of them.
    let places = || steps.chunk_by(|(_, one, _), (_, next, _)| one.place == next.place);
    let standings =
        || places().filter_map(|it| it.iter().map(|(file, step, verdict)| Standing::of(file, step, verdict)).min());
    let standing = standings().min()?;
    let all = places().count();
    let layer = |covered| match covered {
        0 => Layer::Absent,
        _ if covered == all => Layer::All,
        _ => Layer::Some(covered, all),
    };
    // An order to call the ask tool is words too, so it counts for both layers.
    let checkpoints = |least| {
        let covers = places().map(|it| it.iter().map(|(file, step, _)| Some(file.document.cover_of(step)?.kind)).min());
        layer(covers.filter(|weakest| weakest.flatten() >= Some(least)).count())
    };
    let runtime = match (standings().filter(|&standing| standing == Standing::Enforced).count(), standing) {
        (0, Standing::Unverified | Standing::Partial) => Layer::Uncertain(standing),
        (enforced, _) => layer(enforced),
    };
    let layers = [checkpoints(CheckpointKind::Prose), checkpoints(CheckpointKind::AskTool), runtime];
    let noun = noun_of(&files);
    let folder = path.parent().filter(|folder| noun == SKILL && !folder.as_os_str().is_empty());
    Some(Entry { name: display_path(folder.unwrap_or(path)), noun, project, files, standing, steps: all, layers })
}
