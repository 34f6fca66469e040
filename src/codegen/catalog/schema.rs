//! What a file under `rules/` may hold. `docs/catalog.md` explains each field.

#[path = "../../catalog/kinds.rs"]
mod kinds;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

pub use kinds::{Category, Judged, Runs, Writes};
use serde::Deserialize;

use crate::Result;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub tool: Vec<Tool>,
    pub operation: Vec<Operation>,
    pub verb: Vec<Verb>,
    pub wrapper: Vec<Wrapper>,
    pub writer: Vec<Writer>,
    /// Word lists that the classifier reads.
    pub lists: BTreeMap<String, String>,
    /// Word lists that patterns and verbs name as `{set}`.
    pub sets: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    pub names: String,
    pub id: String,
    pub valued: String,
    pub harmless: String,
    pub local: String,
    pub judged: Judged,
    pub single_dash: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operation {
    pub id: String,
    pub category: Category,
    pub why: String,
    pub r#match: Vec<String>,
    #[serde(default)]
    pub unless: String,
    gate: Vec<String>,
    pass: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verb {
    pub id: String,
    pub category: Category,
    pub why: String,
    #[serde(default)]
    pub words: String,
    #[serde(default)]
    pub weak: String,
    #[serde(default)]
    pub objects: String,
    #[serde(default)]
    pub except: String,
    #[serde(default)]
    pub noun: bool,
    #[serde(default)]
    pub transitive: bool,
    #[serde(default)]
    pub live: bool,
    gate: Vec<String>,
    pass: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wrapper {
    pub r#match: Vec<String>,
    pub unless: String,
    pub runs: Runs,
    pub valued: String,
    pub inline: String,
    pub file: String,
    pub chdir: String,
    pub manifests: String,
    pub skip: usize,
    pub remote: bool,
    pub container: bool,
    gate: Vec<String>,
    pass: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Writer {
    pub r#match: Vec<String>,
    pub unless: String,
    pub writes: Writes,
    pub valued: String,
    pub options: String,
    pub chdir: String,
    pub skip: usize,
    /// Commands, each with a path that it writes.
    examples: BTreeMap<String, String>,
}

impl Rules {
    pub fn read(folder: &Path) -> Result<Self> {
        let paths: BTreeSet<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        let mut all = Self::default();
        for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "toml")) {
            let in_file = |fault: String| format!("{}: {fault}", path.display());
            let file: Self = toml::from_str(&fs::read_to_string(path)?)
                .unwrap_or_else(|error| panic!("{}", in_file(error.to_string())));
            file.check().map_err(in_file)?;
            all.tool.extend(file.tool);
            all.operation.extend(file.operation);
            all.verb.extend(file.verb);
            all.wrapper.extend(file.wrapper);
            all.writer.extend(file.writer);
            all.lists.extend(file.lists);
            all.sets.extend(file.sets);
        }
        let mut ids = BTreeSet::new();
        match all.operation.iter().find(|operation| !ids.insert(&operation.id)) {
            Some(repeat) => Err(format!("rules: two operations have the id `{}`", repeat.id).into()),
            None => Ok(all),
        }
    }

    fn check(&self) -> std::result::Result<(), String> {
        let operations = self.operation.iter().map(|entry| (entry.id.clone(), entry.gate.len().min(entry.pass.len())));
        let verbs = self.verb.iter().map(|entry| (entry.id.clone(), entry.gate.len().min(entry.pass.len())));
        let wrappers =
            self.wrapper.iter().map(|entry| (entry.r#match.join(", "), entry.gate.len().min(entry.pass.len())));
        let writers = self.writer.iter().map(|entry| (entry.r#match.join(", "), entry.examples.len()));
        if let Some((name, _)) =
            operations.chain(verbs).chain(wrappers).chain(writers).find(|(_, examples)| *examples == 0)
        {
            return Err(format!("`{name}` lacks examples"));
        }
        match self.operation.iter().find(|entry| !entry.why.ends_with('.') || entry.r#match.is_empty()) {
            Some(entry) => Err(format!("`{}` needs a `match`, and a whole sentence as its `why`", entry.id)),
            None => Ok(()),
        }
    }

    /// Spells out each `{set}` as alternatives.
    pub fn with_lists(&self, text: &str) -> Result<String> {
        let mut pieces = text.split('{');
        let mut spelt = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
            let words =
                self.sets.get(name).or(self.lists.get(name)).ok_or(format!("rules: no set is called `{name}`"))?;
            spelt.extend([&words.split_whitespace().collect::<Vec<_>>().join("|"), rest]);
        }
        Ok(spelt)
    }
}
