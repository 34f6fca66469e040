//! Data that is kept only for tests, and may be lost: a `test.db`, and what a `.env.test` points at.

use std::rc::Rc;

use super::expand::is_known;
use super::walker::Machine;
use super::words::names_live_system;
use super::{Walker, http, paths};
use crate::catalog::{Operation, lists, name_tokens};
use crate::parse::code::{Call, Program};

impl Walker<'_> {
    /// Notes the files of settings that a wrapper loads. A name proves nothing, so the databases in it are looked at.
    pub fn load_settings(&mut self, files: &[&str]) {
        match files {
            [] => {}
            [file] if is_for_tests(paths::file_name(file)) => self.shell.test_settings = self.test_settings_in(file),
            _ => self.shell.test_settings = None,
        }
    }

    /// The names of the settings that point at tests' data, if every database does.
    fn test_settings_in(&mut self, file: &str) -> Option<Rc<[String]>> {
        let (_, text) = self.read(file)?;
        let lines = text.lines().map(|line| line.trim().trim_start_matches("export "));
        let settings = lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='));
        let (mut names, mut has_database) = (Vec::new(), false);
        for (name, value) in settings.map(|(name, value)| (name.trim(), value.trim().trim_matches(['"', '\'']))) {
            let place = value.split('?').next().unwrap_or(value);
            let is_here = !value.contains("://") || value.starts_with("file:") || http::is_local(value);
            // A variable that is already set wins over the file.
            let is_scratch =
                is_here && is_known(value) && is_for_tests(paths::file_name(place)) && self.variable(name).is_none();
            let scheme = value.split_once(':').map_or("", |(scheme, _)| scheme);
            let is_database = scheme == "file" || lists::DATABASE_SCHEMES.has_word_of(scheme);
            let leads_to_one = lists::DATABASE_NAMES.has_word_of(name) && lists::LOCATING_NAMES.has_word_of(name);
            if (is_database || leads_to_one) && !is_scratch {
                return None;
            }
            has_database |= is_database;
            names.extend(is_scratch.then(|| name.to_owned()));
        }
        has_database.then(|| names.into())
    }

    fn test_settings(&self) -> Option<&[String]> {
        self.shell.test_settings.as_deref().filter(|_| !self.shell.live && self.shell.machine == Machine::Local)
    }

    /// Whether a framework resets or migrates the database of its tests, as with `RAILS_ENV=test`.
    pub fn is_on_test_database(&mut self, operation: &Operation, arguments: &[String]) -> bool {
        let chooses_another = |word: &String| !is_known(word) || word.contains("://") || names_live_system(word);
        let by_settings = self.test_settings().is_some() && !arguments.iter().any(chooses_another);
        let is_set = |name: &str| self.lookup(name).is_some_and(|values| *values == ["test"]);
        operation.id.get().starts_with("orm.")
            && (by_settings || ["RAILS_ENV", "MIX_ENV"].into_iter().any(is_set))
            && !self.shell.live
    }

    /// Whether a call goes through Prisma to the tests' database, in a program that chooses no other.
    pub fn queries_test_database(&self, call: &Call, program: &Program) -> bool {
        self.test_settings().is_some()
            && call.names.first().is_some_and(|client| client == "prisma")
            && !program.names.iter().any(|name| name.starts_with("datasource") || *name == "adapter")
    }

    /// Whether code knows a folder only by the name of a setting that points at tests' data: `uploadsRoot()`.
    pub fn is_test_folder(&self, target: &str) -> bool {
        let Some(variable) = target.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) else { return false };
        let subject = name_tokens(variable).next().filter(|_| is_known(variable)).unwrap_or_default();
        let is_it = |name: &String| name_tokens(name).next().is_some_and(|it| it.eq_ignore_ascii_case(subject));
        self.test_settings().is_some_and(|names| names.iter().any(is_it))
    }

    /// Whether a program is named for the tests' database, and names the files of no other.
    pub fn keeps_to_test_database(&self, program: &Program) -> bool {
        let mut databases = program.strings.iter().filter(|text| is_database_file(text)).peekable();
        self.shell.script.as_deref().is_some_and(|script| is_for_tests(paths::file_name(script)))
            && databases.peek().is_some()
            && databases.all(|file| is_test_database(file))
    }
}

/// Whether a path names a database such as `test.db`, or with a `*` at its end also that one's journals.
pub fn is_test_database(spelt: &str) -> bool {
    let name = paths::file_name(spelt).trim_end_matches(['*', '-']);
    is_database_file(name) && is_for_tests(name) && is_known(name) && !name.contains(['*', '?', '['])
}

fn is_database_file(name: &str) -> bool {
    lists::DATABASE_EXTENSIONS.has(paths::extension(name))
}

fn is_for_tests(name: &str) -> bool {
    lists::SCRATCH_DATABASES.has_word_of(name) && !lists::LIVE.has_word_of(name)
}
