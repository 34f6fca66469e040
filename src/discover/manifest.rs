//! The commands and agents that a plugin's or a marketplace's manifest names.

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

/// A manifest that does not parse declares nothing; reading the plugin's hooks reports it.
pub fn read(root: &Path) -> Manifests {
    let parse = |source: Source| serde_json::from_str::<Value>(&source.text).ok();
    let plugin = Source::read(&root.join(layout::PLUGIN_MANIFEST));
    let mut manifests = Manifests { is_plugin: plugin.is_ok(), declared: Vec::new() };
    if let Some(plugin) = plugin.ok().and_then(parse) {
        manifests.declare(root, &plugin);
    }
    let marketplace = Source::read(&root.join(layout::MARKETPLACE)).ok().and_then(parse);
    for entry in marketplace.iter().filter_map(|marketplace| marketplace["plugins"].as_array()).flatten() {
        if let Some(source) = entry["source"].as_str() {
            let plugin_root = below(root, source);
            // A plugin that a marketplace lists needs no manifest of its own.
            manifests.is_plugin |= plugin_root == root;
            manifests.declared.extend(KINDS.map(|(folder, kind)| (plugin_root.join(folder), kind)));
            manifests.declare(&plugin_root, entry);
        }
    }
    manifests
}

impl Manifests {
    fn declare(&mut self, root: &Path, manifest: &Value) {
        for (key, kind) in KINDS {
            let paths = manifest[key].as_array().map_or(std::slice::from_ref(&manifest[key]), Vec::as_slice);
            self.declared.extend(paths.iter().filter_map(Value::as_str).map(|path| (below(root, path), kind)));
        }
    }
}

fn below(root: &Path, relative: &str) -> PathBuf {
    root.components().chain(Path::new(relative).components().filter(|part| *part != Component::CurDir)).collect()
}
