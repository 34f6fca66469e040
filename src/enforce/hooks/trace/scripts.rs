//! The files of one hook, each read and parsed once.
//!
//! Scripts see stand-ins for the project, plugin and home folders, so that a reading does not depend on the machine.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::pattern::Regexes;
use super::value::{HOLE, Site};
use crate::enforce::hooks::words;
use crate::limits;
use crate::parse::program::{self, Kind, Language, Node};
use crate::paths::{file_name, normalize};
use crate::source::{Place, ReadError, Source, display_path};

pub const PROJECT: &str = "/project";
pub const PLUGIN: &str = "/skills/plugin";
/// Above a skill's folder. A plugin is installed alone, with nothing beside it.
const SKILLS: &str = "/skills";
pub const HOME: &str = "/home/whoever";

/// Where a hook runs.
#[derive(Debug, Default)]
pub struct Surroundings {
    pub project: PathBuf,
    pub plugin: Option<PathBuf>,
    pub in_plugin: bool,
    pub home: Option<PathBuf>,
    /// The `env` of the settings.
    pub variables: Arc<[(String, String)]>,
}

#[derive(Debug)]
pub struct Script {
    /// As scripts see it; empty for code that stands inside another script.
    pub path: String,
    pub language: Language,
    pub tree: Arc<Node>,
    /// With `\n` for line ends.
    pub text: String,
    origin: Origin,
    approving_variables: OnceLock<HashSet<String>>,
}

impl Script {
    pub fn approving_variables(&self) -> &HashSet<String> {
        self.approving_variables.get_or_init(|| words::approving_variables(&self.text))
    }
}

#[derive(Debug)]
enum Origin {
    Handler,
    File(Source),
    Inline(Site),
}

/// The handler's own command is the first script.
#[derive(Debug)]
pub struct Scripts {
    pub surroundings: Surroundings,
    /// The arguments of a handler that names a program rather than a shell command.
    pub args: Option<Vec<String>>,
    pub regexes: Regexes,
    handler: Place,
    all: Vec<Script>,
}

impl Surroundings {
    /// Whether settings replace `PATH` with one that lacks the system's folders, or counts on a `$PATH` being expanded.
    pub fn loses_path(&self) -> bool {
        self.variables.iter().rfind(|(name, _)| name == "PATH").is_some_and(|(_, path)| {
            let has = |folder: &str| path.split(':').any(|entry| entry == folder);
            path.contains('$') || !has("/bin") || !has("/usr/bin")
        })
    }

    /// Whether settings make the client return to the project's root after every command.
    pub fn stays_at_root(&self) -> bool {
        let setting = self.variables.iter().rfind(|(name, _)| name == "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR");
        setting.is_some_and(|(_, value)| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on"))
    }
}

impl Scripts {
    pub fn new(command: &str, args: Option<&[String]>, handler: &Place, surroundings: Surroundings) -> Self {
        let mut scripts = Self {
            surroundings,
            args: args.map(Vec::from),
            regexes: Regexes::default(),
            handler: handler.clone(),
            all: Vec::new(),
        };
        scripts.add("", Language::Shell, command, Origin::Handler);
        scripts
    }

    pub fn get(&self, id: u32) -> &Script {
        &self.all[id as usize]
    }

    pub fn mention(&self, text: &str) -> bool {
        self.texts().any(|script| script.contains(text))
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|script| script.text.as_str())
    }

    fn add(&mut self, path: &str, language: Language, text: &str, origin: Origin) -> u32 {
        let text = text.replace("\r\n", "\n");
        let is_in_bounds =
            text.len() + self.all.iter().map(|script| script.text.len() + 1024).sum::<usize>() <= limits::HOOK_BYTES;
        let (tree, text) =
            if is_in_bounds { (program::parse(language, &text), text) } else { (Kind::Unread.at(0), String::new()) };
        self.all.push(Script {
            path: path.into(),
            language,
            tree: Arc::new(tree),
            text,
            origin,
            approving_variables: OnceLock::new(),
        });
        self.all.len() as u32 - 1
    }

    pub fn inline(&mut self, language: Language, text: &str, site: Site) -> u32 {
        let is_same =
            |script: &Script| matches!(script.origin, Origin::Inline(known) if known == site) && script.text == text;
        match self.all.iter().position(is_same) {
            Some(id) => id as u32,
            None => self.add("", language, text, Origin::Inline(site)),
        }
    }

    /// Without a `language`, the file's first line names it. None for a language that is not read.
    pub fn load(&mut self, path: &str, file: &Path, language: Option<Language>) -> Result<Option<u32>, ReadError> {
        if let Some(id) = self.all.iter().position(|script| script.path == path) {
            return Ok(Some(id as u32));
        }
        let source = Source::read(file)?;
        let Some(language) = language.or_else(|| language_of(&source.text)) else { return Ok(None) };
        let text = source.text.clone();
        Ok(Some(self.add(path, language, &text, Origin::File(source))))
    }

    pub fn has_crlf(&self, id: u32) -> bool {
        matches!(&self.get(id).origin, Origin::File(source) if source.text.contains("\r\n"))
    }

    /// The file that a normalized path stands for, if it lies in one of the known folders.
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        let Surroundings { project, plugin, in_plugin, home, .. } = &self.surroundings;
        let skills = plugin.as_deref().filter(|_| !in_plugin).and_then(Path::parent).map(PathBuf::from);
        let folders =
            [(PROJECT, Some(project)), (PLUGIN, plugin.as_ref()), (SKILLS, skills.as_ref()), (HOME, home.as_ref())];
        folders.into_iter().filter(|_| !path.contains(HOLE)).find_map(|(stand_in, folder)| {
            let absolute = display_path(&std::path::absolute(folder?.join(".")).ok()?);
            let inside = [stand_in, &absolute].into_iter().find_map(|top| Path::new(path).strip_prefix(top).ok())?;
            let file = folder?.join(inside);
            Some(if file.as_os_str().is_empty() { ".".into() } else { file })
        })
    }

    /// The line that a site stands on; for inline code, the line that holds that code.
    pub fn place(&self, site: Site) -> Place {
        let script = self.get(site.script);
        match &script.origin {
            Origin::Handler => self.handler.clone(),
            Origin::Inline(outer) => self.place(*outer),
            Origin::File(source) => {
                let before = &script.text.as_bytes()[..script.text.len().min(site.at as usize)];
                let line = source.line_span(memchr::memchr_iter(b'\n', before).count() + 1);
                source.place(line.end - source.text[line.clone()].trim_start().len()..line.end)
            }
        }
    }
}

/// The language that an interpreter runs.
pub fn interpreter(program: &str) -> Option<Language> {
    match file_name(program).trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "sh" | "bash" | "dash" | "zsh" => Some(Language::Shell),
        "python" | "py" => Some(Language::Python),
        "node" | "bun" | "tsx" | "ts-node" | "deno" => Some(Language::JavaScript),
        _ => None,
    }
}

fn language_of(text: &str) -> Option<Language> {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(line) => {
            line.split_whitespace().find_map(|word| interpreter(word).or((word == "uv").then_some(Language::Python)))
        }
        None => (!text.contains('\0')).then_some(Language::Shell),
    }
}

pub fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None if path.contains(HOLE) => HOLE,
        None => ".",
    }
}

/// `path` from `base`, without `.` and `..`.
pub fn resolve(base: &str, path: &str) -> String {
    let joined = if path.starts_with('/') || path.starts_with(HOLE) { path } else { &format!("{base}/{path}") };
    normalize(joined, |part| part.contains(HOLE))
}

/// A path as messages show it.
pub fn shown(path: &str) -> String {
    let inside = [PROJECT, PLUGIN, SKILLS].into_iter().find_map(|top| path.strip_prefix(top)?.strip_prefix('/'));
    inside.unwrap_or(path).replacen(HOME, "~", 1).replace(HOLE, "*")
}
