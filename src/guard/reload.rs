//! `ConfigChange`: a reload is refused only if the guard would come out of it weaker.
//!
//! The client reloads every settings file at once, those that were refused before too, so all are checked each time.

use std::env;

use super::Session;
use crate::claude::config::Config;
use crate::claude::handler;
use crate::claude::hook::{self, CONFIG_CHANGE, Handler, PRE_SKILL_SHELL, PRE_TOOL_USE};
use crate::claude::layout::{CONFIG_DIR, LOCAL_SETTINGS, Scope};
use crate::claude::project::{Project, ProjectKind};
use crate::claude::settings::Settings;
use crate::limits;
use crate::source::Source;

/// Variables that decide which program answers as the guard, whether hooks run, and which policies are read.
const STEERING: &str = "PATH HOME USERPROFILE ENV BASH_ENV LD_PRELOAD LD_LIBRARY_PATH DYLD_INSERT_LIBRARIES \
    CLAUDE_CONFIG_DIR CLAUDE_PLUGIN_ROOT CLAUDE_CODE_SHELL_PREFIX CLAUDE_CODE_SIMPLE \
    CLAUDE_CODE_SAFE_MODE SKILL_AUDIT_MANAGED_DIR";

const GUARDED_TOOLS: [&str; 7] = ["Bash", "PowerShell", "Monitor", "Edit", "Write", "NotebookEdit", "mcp__any__tool"];

pub fn check(session: &Session) -> Result<(), String> {
    let Some(weakness) = weakness(session, &load(session)) else { return Ok(()) };
    Err(format!(
        "settings were not reloaded, because {weakness}. \
         Undo that change; or, if a person means it, restart Claude Code, which loads it."
    ))
}

fn load(session: &Session) -> Config {
    let project = Project {
        root: session.root.clone(),
        absolute_root: session.root.clone(),
        kind: ProjectKind::Folder,
        files: Vec::new(),
        unlisted_instructions: Vec::new(),
    };
    let mut config = Config::load(&project, Some(&session.machine));
    // A client started in a subfolder or a worktree also loads the local settings at the top of the main checkout.
    let top = session.project_folders().into_iter().skip(1).last();
    let local = top.and_then(|top| Source::read(&top.join(CONFIG_DIR).join(LOCAL_SETTINGS)).ok());
    config.files.extend(local.map(|source| Settings::parse(&source, Scope::Local)));
    config
}

fn weakness(session: &Session, config: &Config) -> Option<String> {
    let handlers: Vec<_> = config.handlers().filter(|handler| handler.is_live()).collect();
    if handlers.iter().any(|it| it.scope == Scope::Managed && it.event == PRE_TOOL_USE && it.is_guard()) {
        return None;
    }
    if let Some(switch) = config.hooks_switch(Scope::Project) {
        return Some(format!("{} switches the guard off", session.shown_place(switch)));
    }
    if let Some(name) = steering_change(config) {
        return Some(format!("a new value of {name} under `env` could steer the guard"));
    }
    // A plugin's guard stands in no settings file, so its absence from them says nothing.
    if session.plugin.is_some() {
        return None;
    }
    let lost = lost_cover(&handlers)?;
    Some(match config.files.iter().filter(|file| file.is_dropped()).flat_map(Settings::fatal_faults).next() {
        Some(fault) => {
            format!("a fault at {} would take the guard down with its file", session.shown_place(&fault.place))
        }
        None => format!("the guard would no longer be registered for {lost}"),
    })
}

/// This process's environment shows what the settings said before.
fn steering_change(config: &Config) -> Option<&str> {
    let wanted = |name: &str| {
        let settings = config.loaded().filter(|file| file.scope != Scope::Managed).flat_map(|file| &file.env);
        settings.filter(|(key, _)| key.eq_ignore_ascii_case(name)).last().map(|(_, value)| value)
    };
    STEERING.split(' ').find(|name| wanted(name).is_some_and(|value| env::var(name).ok().as_ref() != Some(value)))
}

/// What the entries of `fix` cover is known. Of hand-written ones, only the least that makes a guard can be expected.
fn lost_cover(handlers: &[&Handler]) -> Option<&'static str> {
    let generated = handlers.iter().any(|it| it.command().is_some_and(handler::is_generated));
    let covers = |event: &str, subject: &str| {
        let matching =
            handlers.iter().copied().filter(|it| it.event == event && it.matcher.selects(subject) != Some(false));
        hook::awaited(matching.collect(), |it| it).iter().any(|it| {
            it.is_guard() && it.filter.is_none() && it.deadline() >= limits::GUARD_TIME && it.matcher.matches(subject)
        })
    };
    let tools = if generated { &GUARDED_TOOLS[..] } else { &GUARDED_TOOLS[..1] };
    let lost_tool = tools.iter().copied().find(|tool| !covers(PRE_TOOL_USE, tool));
    let lost_inline = (generated && !covers(PRE_SKILL_SHELL, "Bash")).then_some(PRE_SKILL_SHELL);
    let sources = ["user_settings", "project_settings", "local_settings"];
    let lost_reloads = (!sources.iter().all(|source| covers(CONFIG_CHANGE, source))).then_some(CONFIG_CHANGE);
    lost_tool.or(lost_inline).or(lost_reloads)
}
