//! What a plugin's or a marketplace's manifest names.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::claude::layout::{self, FileKind};
use crate::source::Source;

const KINDS: [(&str, FileKind); 2] = [("commands", FileKind::Command), ("agents", FileKind::Agent)];

#[derive(Debug, Default)]
pub struct Manifests {
    pub is_plugin: bool,
    /// Files and folders. Absolute.
    pub declared: Vec<(PathBuf, FileKind)>,
}

/// A plugin, as its own manifest or a marketplace's entry describes it.
pub struct Plugin {
    /// The file that describes it. Absolute, as is `root`.
    pub manifest: PathBuf,
    root: PathBuf,
    entry: Value,
}

pub fn read(root: &Path) -> Manifests {
    let mut manifests = Manifests::default();
    for plugin in described_in(root) {
        // A plugin that a marketplace lists needs no manifest of its own.
        manifests.is_plugin |= plugin.root == root;
        for (key, kind) in KINDS {
            let usual = plugin.manifest.ends_with(layout::MARKETPLACE).then(|| plugin.root.join(key));
            manifests.declared.extend(usual.into_iter().chain(plugin.paths(key)).map(|path| (path, kind)));
        }
    }
    manifests
}

/// Each description of a plugin that a file ships with, the nearest first.
pub fn plugins_of(file: &Path) -> impl Iterator<Item = Plugin> {
    let is_shipped = |inside: &Path| !inside.iter().any(super::is_config_dir);
    let ships_it = move |plugin: &Plugin| file.strip_prefix(&plugin.root).is_ok_and(is_shipped) || plugin.lists(file);
    file.ancestors().skip(1).flat_map(described_in).filter(ships_it)
}

fn described_in(root: &Path) -> Vec<Plugin> {
    let [own, marketplace] = [layout::PLUGIN_MANIFEST, layout::MARKETPLACE].map(|name| root.join(name));
    let own = own.is_file().then(|| Plugin { entry: json(&own), manifest: own, root: root.into() });
    let listed = |entry: &Value| {
        let root = below(root, entry["source"].as_str()?);
        Some(Plugin { manifest: marketplace.clone(), root, entry: entry.clone() })
    };
    own.into_iter().chain(json(&marketplace)["plugins"].as_array().into_iter().flatten().filter_map(listed)).collect()
}

/// Null for a file that is missing or does not parse. Reading the settings reports that.
pub(super) fn json(path: &Path) -> Value {
    Source::read(path).ok().and_then(|source| serde_json::from_str(&source.text).ok()).unwrap_or_default()
}

impl Plugin {
    pub fn name(&self) -> Option<&str> {
        self.entry["name"].as_str()
    }

    /// Whether it names a command's file or a skill by its own path, and not by the folder that it lies among.
    pub fn lists(&self, file: &Path) -> bool {
        let is_skill = file.file_name().and_then(FileKind::of_name) == Some(FileKind::Skill);
        let mut paths = self.paths("commands").chain(self.paths("skills"));
        paths.any(|path| path == file || (is_skill && Some(&*path) == file.parent()))
    }

    fn paths(&self, key: &str) -> impl Iterator<Item = PathBuf> {
        let paths: Vec<_> = match &self.entry[key] {
            Value::Array(paths) => paths.iter().collect(),
            Value::Object(named) => named.values().map(|it| &it["source"]).collect(),
            path => vec![path],
        };
        paths.into_iter().filter_map(Value::as_str).map(|path| below(&self.root, path))
    }
}

fn below(root: &Path, relative: &str) -> PathBuf {
    root.components().chain(Path::new(relative).components().filter(|part| *part != Component::CurDir)).collect()
}
