//! The files that the gate is made of.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::paths::{Names, has_wildcard, resolved};
use super::{Session, embedded};
use crate::claude::config;
use crate::claude::hook::{Action, CONFIG_CHANGE, GATING_EVENTS};
use crate::claude::layout::{CONFIG_DIR, LOCAL_SETTINGS, PLUGIN_HOOKS, PLUGIN_POLICY, POLICY, SETTINGS, Scope};
use crate::claude::settings::Settings;
use crate::source::Source;

const HOOK_SCRIPT: &str = "a hook script";
const BINARY: &str = "the guard's program";

/// What a configuration folder holds.
const CONFIG_PARTS: [(&str, &str); 4] =
    [(SETTINGS, "settings"), (LOCAL_SETTINGS, "settings"), (POLICY, "the policy"), ("hooks", "the hooks' own files")];
const PLUGIN_PARTS: [(&str, &str); 2] = [(PLUGIN_HOOKS, "a plugin's hooks"), (PLUGIN_POLICY, "a plugin's policy")];
/// Not `data`, where a plugin's skills keep their state.
const INSTALLED_PLUGINS: [&str; 3] = ["cache", "marketplaces", "installed_plugins.json"];

pub struct GateFiles<'a> {
    session: &'a Session,
    config_dirs: Vec<PathBuf>,
    /// Files and whole folders, each with what it is to the gate.
    parts: Vec<(PathBuf, &'static str)>,
    registries: OnceCell<Vec<Source>>,
}

impl<'a> GateFiles<'a> {
    pub fn of(session: &'a Session) -> Self {
        let machine = &session.machine;
        let projects = session.project_folders().into_iter().map(|folder| folder.join(CONFIG_DIR));
        let config_dirs: Vec<_> = projects.chain(machine.user_dir.clone()).collect();
        let mut parts = Vec::new();
        for dir in config_dirs.iter().cloned().flat_map(with_link_target) {
            for (name, part) in CONFIG_PARTS {
                parts.extend(with_link_target(dir.join(name)).map(|path| (path, part)));
            }
        }
        for dir in machine.user_dir.iter().map(|dir| dir.join("plugins")) {
            parts.extend(INSTALLED_PLUGINS.map(|name| (dir.join(name), "the installed plugins")));
        }
        parts.extend(machine.managed_dir.iter().map(|dir| (dir.clone(), "managed settings")));
        parts.extend(
            PLUGIN_PARTS.map(|(name, part)| (session.plugin.as_ref().unwrap_or(&session.root).join(name), part)),
        );
        let approvals = session.policy.gates().filter_map(|gate| gate.approval.as_ref()).flat_map(|it| it.paths());
        parts.extend(approvals.map(|path| (session.root.join(path), "an approval")));
        Self { session, config_dirs, parts, registries: OnceCell::new() }
    }

    /// What a write to `path` would change of the gate.
    pub fn part_at(&self, path: &Path) -> Option<&'static str> {
        let real = resolved(path);
        self.part_named(path).or_else(|| (real != path).then(|| self.part_named(&real)).flatten())
    }

    fn part_named(&self, path: &Path) -> Option<&'static str> {
        let names = Names::of(path);
        // Commands name the project and the folders above it as places to work in.
        let is_workplace = || {
            [Some(&self.session.root), self.session.home.as_ref()].into_iter().flatten().any(|it| it.starts_with(path))
        };
        let reaches = |target: &Path| {
            let target_names = Names::of(target);
            let takes_along = (names.above(&target_names) && !is_workplace()) || names.finds(&target_names);
            // `*/*/notes` would otherwise lie within `hooks/hooks.json`.
            let is_file = target.extension().is_some_and(|extension| extension == "json" || extension == "toml");
            // A search through the folders comes to no folder that is not there.
            let is_missed = || {
                names.is_deeper_than(&target_names) || (names.is_search() && !target.parent().is_some_and(Path::exists))
            };
            (names.within(&target_names) && !(is_file && is_missed())) || (takes_along && target.exists())
        };
        let elsewhere = || {
            let config = CONFIG_PARTS
                .into_iter()
                .filter(|_| path.parent().is_some_and(|dir| Names::of(dir).ends_with(CONFIG_DIR)));
            config.chain(PLUGIN_PARTS).find(|(name, _)| names.ends_with(name)).map(|(_, part)| part)
        };
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let listed = self.parts.iter().find(|(target, _)| reaches(target)).map(|(_, part)| *part);
        listed
            .or_else(elsewhere)
            .or_else(|| is_binary(path, &name, reaches).then_some(BINARY))
            .or_else(|| self.scripts_like(path, &name).any(|script| reaches(&script)).then_some(HOOK_SCRIPT))
    }

    /// The files that gating hooks run, from those registries that mention `name`.
    fn scripts_like(&self, path: &Path, name: &str) -> impl Iterator<Item = PathBuf> {
        let mentions = |source: &Source| has_wildcard(name) || source.text.to_lowercase().contains(name);
        let registries = self.registries.get_or_init(|| self.read_registries()).iter().filter(|it| mentions(it));
        let mut settings: Vec<_> = registries.map(|source| Settings::parse(source, Scope::Project)).collect();
        let skill = embedded::skill_above(path).filter(mentions);
        settings.extend(skill.as_ref().and_then(embedded::hooks_of));
        let mut scripts = Vec::new();
        for handler in settings.iter().flat_map(|file| &file.handlers) {
            let gating = GATING_EVENTS.contains(&&*handler.event) || handler.event == CONFIG_CHANGE;
            let (Action::Command { command, args }, true) = (&handler.action, gating) else { continue };
            let own_dir = handler.place.path.parent().unwrap_or(&self.session.root);
            let texts = std::iter::once(command).chain(args.iter().flatten());
            let words =
                texts.flat_map(|text| text.split([' ', '\t', '\n', ';', '&', '|', '(', ')', '<']).chain([&**text]));
            scripts.extend(words.flat_map(|word| self.places_of(word, own_dir)));
        }
        scripts.into_iter().filter(|script| script.is_file()).flat_map(|script| [resolved(&script), script])
    }

    /// Where a word of a hook's command may point. A variable is taken for any of the folders that hooks start from.
    fn places_of(&self, word: &str, own_dir: &Path) -> Vec<PathBuf> {
        let word = word.replace(['"', '\''], "");
        let anchored = word.starts_with(['$', '~']).then(|| word.split_once('/')).flatten();
        let Session { root, home, plugin, .. } = self.session;
        let bases = [Some(root.as_path()), Some(own_dir), home.as_deref(), plugin.as_deref()].into_iter().flatten();
        bases.map(|base| base.join(anchored.map_or(&*word, |(_, rest)| rest))).collect()
    }

    fn read_registries(&self) -> Vec<Source> {
        let Session { root, plugin, machine, .. } = self.session;
        let settings = self.config_dirs.iter().flat_map(|dir| [dir.join(SETTINGS), dir.join(LOCAL_SETTINGS)]);
        let managed = machine.managed_dir.iter().flat_map(|dir| config::managed_files(dir));
        let paths = settings.chain(managed).chain([plugin.as_ref().unwrap_or(root).join(PLUGIN_HOOKS)]);
        paths.filter_map(|path| Source::read(&path).ok()).collect()
    }
}

fn with_link_target(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_link(&path).is_ok().then(|| resolved(&path)).into_iter().chain([path])
}

/// The running program, or one that would be found in its place.
fn is_binary(path: &Path, name: &str, reaches: impl Fn(&Path) -> bool) -> bool {
    let is_ours = Path::new(name).file_stem() == Some(OsStr::new(env!("CARGO_PKG_NAME")));
    let is_its_folder = |dir: PathBuf| path.parent().map(Names::of) == Some(Names::of(&dir));
    let on_path = || env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(is_its_folder);
    (is_ours && on_path()) || ((is_ours || has_wildcard(name)) && env::current_exe().is_ok_and(|exe| reaches(&exe)))
}

/// A part of the gate that a command's text names, for a command whose writes cannot be worked out.
pub fn named_in(command: &str) -> Option<&'static str> {
    let command = command.to_lowercase().replace('\\', "/");
    let in_config = [SETTINGS, LOCAL_SETTINGS].into_iter().filter(|_| command.contains(CONFIG_DIR));
    in_config.chain([POLICY, PLUGIN_HOOKS]).find(|name| command.contains(name))
}
