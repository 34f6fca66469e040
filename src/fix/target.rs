//! The files that hold the runtime layer in each scope.

use std::path::{Path, PathBuf};

use super::files::Bounds;
use super::{Error, Options};
use crate::claude::layout::{self, Scope};
use crate::claude::project::{AgentFile, Project, ProjectKind};

/// A drop-in, so that deploying it overwrites none of the administrator's own settings.
const MANAGED_DROP_IN: &str = "skill-audit.json";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub scope: Scope,
    /// None in the skill scope, where each skill's frontmatter holds the hooks.
    pub settings: Option<PathBuf>,
    pub policy: PathBuf,
    pub bounds: Bounds,
}

impl Options {
    pub(super) fn scope_of(&self, file: &AgentFile, project: &Project) -> Scope {
        self.scope.unwrap_or(match project.kind {
            ProjectKind::Personal => Scope::User,
            // The client ignores a plugin's permission rules.
            _ if file.in_plugin && !self.rules_only => Scope::Plugin,
            _ => Scope::Project,
        })
    }

    /// The target of a scope that serves every project, if one was asked for.
    pub(super) fn machine_target(&self) -> Result<Option<Target>, Error> {
        let (scope, folder, settings) = match self.scope {
            Some(Scope::User) => (Scope::User, user_dir()?, PathBuf::from(layout::SETTINGS)),
            Some(Scope::Managed) => {
                (Scope::Managed, self.managed_out.clone(), Path::new(layout::MANAGED_DROP_INS).join(MANAGED_DROP_IN))
            }
            _ => return Ok(None),
        };
        let (settings, policy) = (Some(folder.join(settings)), folder.join(layout::POLICY));
        Ok(Some(Target { scope, settings, policy, bounds: Bounds::Anywhere }))
    }

    pub(super) fn target(&self, scope: Scope, project: &Project) -> Result<Target, Error> {
        if let Some(target) = self.machine_target()? {
            return Ok(target);
        }
        let personal = project.kind == ProjectKind::Personal;
        let folder = if personal { project.root.clone() } else { project.root.join(layout::CONFIG_DIR) };
        let (settings, policy) = match scope {
            Scope::Skill if project.kind == ProjectKind::Plugin => (None, project.root.join(layout::PLUGIN_POLICY)),
            Scope::Skill => (None, folder.join(layout::POLICY)),
            Scope::Plugin if project.kind == ProjectKind::Plugin => {
                (Some(project.root.join(layout::PLUGIN_HOOKS)), project.root.join(layout::PLUGIN_POLICY))
            }
            Scope::Plugin => {
                let problem = format!("is not a plugin, as it has no {}", layout::PLUGIN_MANIFEST);
                return Err(Error::file(&project.absolute_root, problem, "Choose another --scope"));
            }
            Scope::Project | Scope::Local if personal => {
                return Err(Error::file(&project.absolute_root, "holds personal skills", "Choose --scope user"));
            }
            Scope::Local => (Some(folder.join(layout::LOCAL_SETTINGS)), folder.join(layout::POLICY)),
            _ => (Some(folder.join(layout::SETTINGS)), folder.join(layout::POLICY)),
        };
        Ok(Target { scope, settings, policy, bounds: self.bounds(project) })
    }

    /// The targets that lie in a project's own folder.
    pub(super) fn own_targets(&self, project: &Project) -> Vec<Target> {
        let scopes: &[_] = match project.kind {
            ProjectKind::Folder => &[Scope::Project, Scope::Local],
            ProjectKind::Plugin => &[Scope::Project, Scope::Local, Scope::Plugin],
            ProjectKind::Personal => &[Scope::User],
        };
        let unscoped = Self { paths: self.paths.clone(), follow_links: self.follow_links, ..Self::default() };
        scopes.iter().filter_map(|&scope| unscoped.target(scope, project).ok()).collect()
    }
}

fn user_dir() -> Result<PathBuf, Error> {
    layout::user_dir().ok_or_else(|| Error::Request("there is no home folder. Set HOME or CLAUDE_CONFIG_DIR.".into()))
}
