//! Finds and reads the files that a call runs.

use std::path::Path;
use std::rc::Rc;

use super::scripts::has_script_extension;
use super::walker::Machine;
use super::{Stream, Walker, paths};
use crate::catalog::lists;
use crate::limits;
use crate::source::{ReadError, Source};

impl Walker<'_> {
    /// A file's absolute path and text: what the call wrote there, or else what is on the disk.
    pub fn read(&mut self, spelt: &str) -> Option<(String, Rc<str>)> {
        let mut path = self.resolve(spelt);
        for _ in 0..limits::SCRIPT_DEPTH {
            self.memo.note_file(&path);
            match self.written.get(&path) {
                Some(Stream::Text(text)) => return Some((path, text.clone())),
                Some(Stream::File(copied)) => path = self.resolve(copied),
                Some(Stream::Decoded) => {
                    self.give_up("it runs text that it decodes first");
                    return None;
                }
                Some(_) => return None,
                None => break,
            }
        }
        let elsewhere = if self.in_document() { self.places_in_skill(spelt) } else { Vec::new() };
        std::iter::once(path).chain(elsewhere).find_map(|path| self.read_own(&path).map(|text| (path, text)))
    }

    /// A document names its scripts from its skill or plugin, often after a placeholder or the place of installation.
    fn places_in_skill(&self, spelt: &str) -> Vec<String> {
        let folders = [self.context.skill_dir, self.context.plugin_root, Some(self.context.root)]
            .into_iter()
            .flatten()
            .map(paths::text_of);
        let places = folders.filter_map(|folder| {
            let after_name = spelt.rsplit_once(&format!("/{}/", paths::file_name(&folder))).map(|(_, rest)| rest);
            let after_unknown = spelt.rfind(['}', '>', ')']).map(|end| spelt[end + 1..].trim_start_matches('/'));
            let rest = after_name.or(after_unknown).unwrap_or(spelt);
            (!rest.is_empty() && !paths::is_absolute(rest)).then(|| self.resolve(&format!("{folder}/{rest}")))
        });
        places.collect()
    }

    /// Installed software is not read, nor for a document anything outside its project and plugin.
    pub fn read_own(&mut self, path: &str) -> Option<Rc<str>> {
        let folders = [Some(self.context.root), self.context.skill_dir, self.context.plugin_root];
        let own = folders
            .into_iter()
            .flatten()
            .find_map(|folder| Some((folder, paths::within(path, &paths::text_of(folder))?)));
        let is_installed = match own {
            Some((_, rest)) => rest.split('/').any(|part| lists::INSTALLED.has(part)),
            None if self.in_document() => true,
            None => {
                let in_home = self.home().and_then(|home| paths::within(path, &home));
                lists::INSTALLED.has(path)
                    || in_home.is_some_and(|rest| rest.starts_with('.') && !rest.starts_with(".claude/"))
            }
        };
        if is_installed || self.shell.machine == Machine::Remote || !paths::is_absolute(path) || !self.spend(256) {
            return None;
        }
        if let Some(known) = self.texts.get(path) {
            return known.clone();
        }
        // As text, a folder's name loses the bytes that are not UTF-8.
        let file = own.map_or_else(|| path.into(), |(folder, rest)| folder.join(rest.trim_start_matches('/')));
        let text = if is_binary(path) { None } else { self.read_disk(path, &file) };
        self.texts.insert(path.to_owned(), text.clone());
        text
    }

    fn read_disk(&mut self, path: &str, file: &Path) -> Option<Rc<str>> {
        let hides_code = |error: &ReadError| match error {
            ReadError::TooLarge { .. } => paths::extension(path) != "sql",
            _ => !error.is_missing() && has_script_extension(path) && file.exists() && !file.is_dir(),
        };
        match Source::read(file) {
            Ok(source) => self.spend(source.text.len()).then(|| source.text.replace("\r\n", "\n").into()),
            Err(error) if hides_code(&error) => {
                self.give_up(format!("{} cannot be read: {error}", paths::file_name(path)));
                None
            }
            Err(_) => None,
        }
    }
}

/// Whether a file without a script's extension starts as no text does, so that a large program is not read whole.
fn is_binary(path: &str) -> bool {
    use std::io::Read;
    let mut start = [1; 64];
    !has_script_extension(path)
        && Path::new(path).is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read(&mut start)).is_ok()
        && start.windows(2).any(|pair| pair == [0, 0])
}
