//! The commands that a project adds to its framework, or installs as programs of its own.

use super::expand::is_known;
use super::tasks::without_rake_arguments;
use super::walker::Machine;
use super::words::NAME_BYTES;
use super::{Stream, Walker, paths};
use crate::catalog::{Fit, Runs, Wrapper, lists};

/// In a pattern of files, this stands for the command's name.
const NAME: &str = "{}";

impl Walker<'_> {
    /// Looks beside the `launcher`, such as `shop/manage.py` or `shop/bin/rails`. A container has a copy of the project.
    pub fn framework_subcommand(&mut self, fit: &Fit<Wrapper>, launcher: &str, input: &Stream) {
        self.in_subshell(|walker| {
            if walker.shell.machine == Machine::Container {
                walker.shell.cwd = walker.root.as_str().into();
            }
            let folder = paths::parent(launcher);
            let is_for_programs = lists::PROGRAM_FOLDERS.has(paths::file_name(folder));
            walker.change_folder(if is_for_programs { paths::parent(folder) } else { folder });
            walker.own_subcommand(fit.entry.manifests.get(), fit.inner(), input);
        });
    }

    /// Follows the file that defines the command `words[0]`, and tells whether there is one. Where a pattern of
    /// `places` does not name the file, the file must name the command.
    pub fn own_subcommand(&mut self, places: &str, words: &[String], input: &Stream) -> bool {
        let Some(name) = words.first().map(|word| without_rake_arguments(word)).filter(|name| is_a_name(name)) else {
            return false;
        };
        let mut is_defined = false;
        for place in places.split(' ').filter(|place| place.contains(NAME) || place.contains('*')) {
            for path in self.files_like(&place.replace(NAME, &name.replace(':', "/"))) {
                if paths::extension(&path) == "rake" {
                    is_defined |= self.run_task_of(path, Runs::Tasks, name, &[]);
                } else if self.read(&path).is_some_and(|(_, text)| place.contains(NAME) || declares(&text, name)) {
                    is_defined = true;
                    self.unannounced(|walker| walker.script(&[&[path], &words[1..]].concat(), None, input));
                }
            }
        }
        is_defined
    }

    /// Follows a program that the project's `pyproject.toml` installs.
    pub fn own_program(&mut self, words: &[String]) {
        let Some((path, text)) = is_a_name(&words[0]).then(|| self.read("pyproject.toml")).flatten() else { return };
        if text.contains(&*words[0]) {
            self.run_task_of(path, Runs::Entry, &words[0], &words[1..]);
        }
    }

    /// The call is noted as it was written, and not as the file that it leads to.
    fn unannounced(&mut self, body: impl FnOnce(&mut Self) -> Stream) {
        let noted = self.found.invocations.len();
        body(self);
        self.found.invocations.truncate(noted);
    }
}

fn is_a_name(word: &str) -> bool {
    is_known(word) && word.len() < NAME_BYTES && !word.contains(['/', '*', ' ']) && !word.starts_with(['-', '.'])
}

/// As `$signature = 'users:prune {--days=}'` and `#[AsCommand(name: 'users:prune')]` do, but not a call of it.
fn declares(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let lead = before.strip_suffix(['\'', '"']).map(str::trim_end);
        let lead = lead.map(|lead| lead.strip_suffix('=').unwrap_or(lead).trim_end());
        lead.is_some_and(|lead| {
            ["signature", "$name", "Name", "name:", "AsCommand(", "setName("].iter().any(|sign| lead.ends_with(sign))
        }) && after.starts_with(['\'', '"', ' ', '\n'])
    })
}
