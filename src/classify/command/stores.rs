//! Data that is lost without a statement: a database's file replaced, a backup unpacked over a volume, a seeder run.

use std::path::Path;

use super::expand::is_known;
use super::walker::Machine;
use super::{Stream, Walker, paths};
use crate::catalog::{Args, Operation, Program, lists};

/// How far into a call a backup is looked for.
const RESTORING_WORDS: usize = 32;

impl Walker<'_> {
    /// Whether the path names a database that is there, and that holds more than a test's data.
    pub fn is_database_on_disk(&self, spelt: &str) -> bool {
        self.is_database(spelt) && self.shell.machine == Machine::Local && Path::new(&self.resolve(spelt)).is_file()
    }

    /// Whether to write a file is to lose a database: one that is there, or one that the call fills from a backup.
    pub fn replaces_a_database(&self, spelt: &str) -> bool {
        let names_a_backup = || self.text.split_whitespace().take(RESTORING_WORDS).any(is_backup);
        self.is_database_on_disk(spelt) || (self.chain.is_empty() && self.is_database(spelt) && names_a_backup())
    }

    /// A script often clears the way for one that it makes. A fresh clone lacks the one that a step or a `reset` is for.
    pub fn loses_a_database(&self, spelt: &str) -> bool {
        let is_the_point = self.chain.is_empty() || self.shell.errand.discards || self.shell.errand.cleans;
        if is_the_point { self.is_database(spelt) } else { self.is_database_on_disk(spelt) }
    }

    fn is_database(&self, spelt: &str) -> bool {
        lists::DATABASE_EXTENSIONS.has(paths::extension(spelt))
            && !is_test_database(spelt)
            && !is_backup(spelt)
            && !self.is_testing()
            && !self.is_disposable(spelt)
    }

    /// Whether a test's pattern such as `prisma/test*` fits nothing on the disk but databases and their journals.
    pub fn takes_only_test_databases(&self, path: &str) -> bool {
        let Some(stem) = paths::file_name(path).strip_suffix('*') else { return false };
        let is_spared_or_database = |entry: std::fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
            let extension = paths::extension(&name).split('-').next().unwrap_or_default();
            !name.starts_with(&stem.to_ascii_lowercase()) || lists::DATABASE_EXTENSIONS.has(extension)
        };
        self.is_testing()
            && self.shell.machine == Machine::Local
            && lists::SCRATCH_DATABASES.has(stem)
            && paths::within(paths::parent(path), &self.root).is_some_and(|folder| !folder.is_empty())
            && std::fs::read_dir(paths::parent(path)).is_ok_and(|entries| entries.flatten().all(is_spared_or_database))
    }

    /// Whether a framework resets or migrates the database of its tests, as with `RAILS_ENV=test`.
    pub fn is_on_test_database(&mut self, operation: &Operation) -> bool {
        let is_set = |name: &str| self.lookup(name).is_some_and(|values| *values == ["test"]);
        operation.id.get().starts_with("orm.") && ["RAILS_ENV", "MIX_ENV"].into_iter().any(is_set) && !self.shell.live
    }

    /// Whether Prisma migrates a SQLite file of the project, or a temporary one, named in the variable that its schema reads.
    pub fn migrates_own_file(&mut self, program: &Program, operation: &Operation, args: &Args) -> bool {
        let is_plain =
            program.name.get() == "prisma" && operation.id.get() == "orm.migrate.configured" && args.flags.is_empty();
        if !is_plain || self.shell.machine != Machine::Local || self.read("prisma.config.ts").is_some() {
            return false;
        }
        let Some((_, schema)) = self.read("prisma/schema.prisma") else { return false };
        let source = schema.split("datasource ").nth(1).and_then(|rest| rest.split('}').next()).unwrap_or_default();
        let strings: Vec<_> = source.split('"').skip(1).step_by(2).collect();
        let ["sqlite", name] = strings[..] else { return false };
        let Some(urls) = self.sure_values(name) else { return false };
        let is_own = |path: &str| {
            self.is_disposable(path) || (is_known(path) && paths::within(&self.resolve(path), &self.root).is_some())
        };
        urls.iter().all(|url| url.strip_prefix("file:").is_some_and(is_own))
    }

    /// A folder in which a server keeps its data.
    fn is_store(&self, spelt: &str) -> bool {
        let path = self.resolve(spelt);
        let is_volume = self.shell.machine != Machine::Local && lists::VOLUME_NAMES.has(paths::file_name(&path));
        lists::STORE_FOLDERS.has(&path) || is_volume
    }

    pub fn judge_copying(&mut self, sources: &[&str], destination: &str, words: &[String]) {
        let restores = || sources.iter().any(|source| is_backup(source));
        if self.is_database_on_disk(destination)
            || (restores() && (self.is_database(destination) || self.is_store(destination)))
        {
            self.judge_word("files:", "restore", words);
        }
    }

    pub fn judge_unpacking(&mut self, operands: &[&str], folder: &str, words: &[String]) {
        let is_in_use = || {
            let is_root = folder == "/";
            let is_fresh = is_backup(folder) || self.is_disposable(folder) || self.is_housekeeping(folder);
            is_root || !is_fresh
        };
        if self.is_store(folder) || (operands.iter().any(|archive| is_backup(archive)) && is_in_use()) {
            self.judge_word("files:", "restore", words);
        }
    }

    /// Follows the files, and the files of the folders, in which a framework looks for its seed data.
    pub fn seed(&mut self, places: &str) {
        for place in places.split(' ').map(|place| self.resolve(place)).collect::<Vec<_>>() {
            if matches!(paths::file_name(&place), "package.json" | "prisma.config.ts") {
                self.run_configured_seeder(&place);
                continue;
            }
            for file in self.files_like(&format!("{place}/*")).into_iter().chain([place]) {
                if super::has_script_extension(&file) && self.read(&file).is_some() {
                    self.script(&[file], None, &Stream::Empty);
                }
            }
        }
    }

    /// Prisma's settings may name any command.
    fn run_configured_seeder(&mut self, place: &str) {
        let Some((path, text)) = self.read(place) else { return };
        let command = match serde_json::from_str::<serde_json::Value>(&text) {
            Ok(manifest) => manifest["prisma"]["seed"].as_str().map(str::to_owned),
            Err(_) => {
                text.split_once("seed:").and_then(|(_, rest)| rest.split(['"', '\'', '`']).nth(1)).map(str::to_owned)
            }
        };
        if let Some(command) = command {
            self.follow(format!("{path}#seed"), &path, |walker, from| walker.run_text(&command, from, &Stream::Empty));
        }
    }
}

/// Going by the file's name and its folder's.
fn is_backup(path: &str) -> bool {
    path.rsplit('/').take(2).any(|part| lists::BACKUP_NAMES.has_word_of(part))
}

/// Whether a path names `test.db` or the like, or with a `*` at its end also that one's journals. `ab-test.db` is not one.
pub fn is_test_database(spelt: &str) -> bool {
    let name = paths::file_name(spelt).trim_end_matches(['*', '-']);
    name.split_once('.').is_some_and(|(stem, extension)| {
        lists::SCRATCH_DATABASES.has(stem) && lists::DATABASE_EXTENSIONS.has(extension)
    })
}
