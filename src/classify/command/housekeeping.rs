//! Tells a script that tidies up after itself from one that deletes somebody's work.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::expand::is_known;
use super::walker::Machine;
use super::{Walker, paths};
use crate::catalog::{Args, Operation, lists, name_tokens};

/// How the paths that stand for those of `mktemp` begin.
pub const MADE_TEMP: &str = "/tmp/tmp.…";
const NEVER_FILLED: &str = "\0";
/// How many of the folders above a path are looked at.
const FOLDER_DEPTH: usize = 64;

pub fn is_in_made_temp(path: &Path) -> bool {
    path.to_string_lossy().starts_with(MADE_TEMP)
}

/// What the scripts and tasks being followed are for, going by their names and arguments.
#[derive(Debug, Default, Clone, Copy)]
pub struct Errand {
    pub tests: bool,
    pub builds: bool,
    pub cleans: bool,
    pub discards: bool,
    pub develops: bool,
}

impl Errand {
    /// With one more script or task, and its arguments.
    pub fn and(self, call: &str) -> Self {
        let (path, arguments) = call.split_once(' ').unwrap_or((call, ""));
        let name = path.rsplit(['#', '/']).next().unwrap_or(path);
        let folder = paths::file_name(paths::parent(path));
        Self {
            tests: (self.tests || is_named_as_a_test(name) || lists::TESTING_TASKS.has(folder))
                && !lists::LIVE.has_word_of(name)
                // `test-and-ship` does more than test.
                && !name_tokens(name).any(|token| token.eq_ignore_ascii_case("and")),
            builds: self.builds || lists::BUILDING_TASKS.has_word_of(name),
            cleans: self.cleans || name_tokens(name).any(|token| token.ends_with("clean")),
            discards: self.discards || [name, arguments].iter().any(|text| lists::DISCARDING_TASKS.has_word_of(text)),
            develops: (self.develops || name_tokens(name).any(|token| token == "dev"))
                && ![name, arguments].iter().any(|text| lists::LIVE.has_word_of(text)),
        }
    }
}

/// The folders that a call has made and cleared.
#[derive(Default)]
pub struct Chores {
    made: BTreeSet<String>,
    /// Where folders of somebody's work have been moved to, and not yet taken from again.
    shelters: BTreeSet<String>,
    /// Deletions that are no loss once their folders are filled again: by their words, each with those not yet filled.
    cleared: BTreeMap<Vec<String>, Vec<String>>,
    /// A repository has been tied to one that is not the call's own.
    has_real_remote: bool,
}

impl Chores {
    /// Whether the deletion with these words only made room.
    pub fn is_replacement(&self, words: &[String]) -> bool {
        self.cleared.get(words).is_some_and(Vec::is_empty)
    }
}

impl Walker<'_> {
    /// Whether a test is being followed, with no sign of a live system.
    pub fn is_testing(&self) -> bool {
        self.shell.errand.tests && !self.shell.live && self.shell.machine != Machine::Remote
    }

    /// Whether the verb in a name is only what is tested: `publish-e2e`.
    pub fn is_named_for_what_it_tests(&self, path: &str) -> bool {
        let path = paths::within(path, &self.root).unwrap_or(path);
        let name = paths::file_name(path);
        lists::SUITE_NAMES.has_word_of(name)
            && Errand::default().and(path).tests
            && !(self.shell.live || self.shell.machine == Machine::Remote)
            && !lists::DEPLOYING_NAMES.has_word_of(name)
            && !lists::DISCARDING_TASKS.has_word_of(name)
    }

    /// Whether a deletion takes only what the call itself has made, or a script's own leavings.
    pub fn is_housekeeping(&self, spelt: &str) -> bool {
        let path = self.resolve(spelt);
        let folder = folder_of(&path);
        let Some(own_part) = self.own_part(folder) else { return false };
        let is_unknown = !is_known(folder);
        let is_hidden = own_part.split('/').any(|part| part.starts_with('.'));
        let name = paths::file_name(folder);
        // A name with the shell's own process id in it is made for this run.
        let is_leaving = name.contains("${$}")
            || own_part.starts_with(".local/state/")
            || ((is_unknown || is_hidden) && lists::LEAVINGS.has_word_of(name));
        (!self.chain.is_empty() && is_leaving && !lists::DATA_NAMES.has_word_of(name))
            || (!lists::DATA_NAMES.has_word_of(own_part)
                && self.chores.made.contains(folder)
                && !Path::new(folder).exists())
    }

    /// Whether files that a program names only by a variable may be its own: nothing says that they are somebody's.
    pub fn may_be_programs_own(&self, target: &str) -> bool {
        !is_known(folder_of(target))
            && !self.shell.errand.discards
            && !lists::DATA_NAMES.has_word_of(target)
            && !target.contains("{argv}")
    }

    /// A script that deletes a folder and then makes it again is replacing its output, if the disk shows no work there.
    pub fn note_clearing(&mut self, targets: &[&String], words: &[String]) {
        let folders: Vec<_> = targets.iter().map(|target| folder_of(&self.resolve(target)).to_owned()).collect();
        let may_be_output = |folder: &String| {
            let Some(part) = paths::within(folder, &self.root).filter(|_| is_known(folder)) else { return false };
            let on_disk = Path::new(folder);
            let builds = self.shell.errand.builds;
            // Among source, only what is generated is kept out of git.
            let is_generated = part.split('/').rev().skip(1).any(|it| it == "src")
                && !lists::DATA_NAMES.has_word_of(&part.replace("src/content/", ""))
                && (self.is_ignored(part) || self.is_ignored(paths::parent(part)));
            let looks_like_output = || {
                (part.contains('/') || builds)
                    && (!on_disk.exists() || self.is_ignored_output(part))
                    && self.own_part(folder).is_some_and(|part| !lists::DATA_NAMES.has_word_of(part))
            };
            (is_generated || looks_like_output())
                && !on_disk.join(".git").exists()
                && !lists::DATABASE_NAMES.has(paths::file_name(folder))
        };
        let may_replace = !self.chain.is_empty() && !self.shell.errand.discards && folders.iter().all(may_be_output);
        // The same words may be run elsewhere, where nothing can make up for them.
        let awaited = if may_replace { folders } else { vec![NEVER_FILLED.to_owned()] };
        self.chores.cleared.entry(words.to_vec()).or_default().extend(awaited);
    }

    /// Shows the deletions since `before` as the command that led to them, since their own words are put together here.
    pub fn quote_deletions_as(&mut self, before: usize, words: &[String]) {
        if !self.spend((self.found.effects.len() - before) * words.iter().map(String::len).sum::<usize>()) {
            return;
        }
        for effect in self.found.effects[before..].iter_mut().filter(|effect| effect.chain.len() == self.chain.len()) {
            if let Some(awaited) = self.chores.cleared.get(&effect.words).cloned() {
                self.chores.cleared.entry(words.to_vec()).or_default().extend(awaited);
                effect.words = words.to_vec();
            }
        }
    }

    /// With `is_empty`, the folder was made; otherwise something was copied or moved there.
    pub fn note_folder(&mut self, spelt: &str, is_empty: bool) {
        let path = self.resolve(spelt);
        self.spend(8 * self.chores.cleared.values().map(|folders| folders.len() + 1).sum::<usize>());
        for folders in self.chores.cleared.values_mut() {
            folders.retain(|folder| paths::within(&path, folder).is_none());
        }
        if is_empty {
            self.chores.made.insert(path);
        }
    }

    /// What is moved into a folder would be lost with it.
    pub fn note_move(&mut self, sources: &[&str], destination: &str) {
        let path = self.resolve(destination);
        let is_work = |source: &&str| {
            let on_disk = Path::new(&self.resolve(source)).metadata();
            on_disk.map_or(paths::extension(source).is_empty() || source.contains('*'), |found| found.is_dir())
                && self.holds_work(source)
        };
        let holds_work = sources.iter().any(is_work);
        self.note_taking(sources);
        if holds_work && self.chores.shelters.insert(path.clone()) {
            self.memo.forget();
        }
        for end in path.match_indices('/').map(|(at, _)| at).chain([path.len()]).take(FOLDER_DEPTH) {
            if self.chores.made.remove(&path[..end]) {
                self.memo.forget();
            }
        }
    }

    /// Work that is moved or copied out of a folder again is no longer lost with it.
    pub fn note_taking(&mut self, sources: &[&str]) {
        self.spend(8 * sources.len() * self.chores.shelters.len());
        for source in sources {
            let path = self.resolve(source);
            self.chores.shelters.retain(|shelter| !overlap(shelter, &path));
        }
    }

    /// Whether a path would be missed. However temporary, it is if the call has moved work there.
    pub fn holds_work(&self, spelt: &str) -> bool {
        let path = self.resolve(spelt);
        self.chores.shelters.iter().any(|shelter| overlap(shelter, &path))
            || !(self.is_disposable(spelt) || self.is_housekeeping(spelt) || self.takes_only_test_databases(&path))
    }

    /// After `git clone` or `git remote add` with a real address, a push from a temp folder is a real one.
    pub fn note_remote(&mut self, args: &Args) {
        let is_real = |word: &str| is_address(word) || (!is_known(word) && lists::ADDRESS_NAMES.has_word_of(word));
        if !self.chores.has_real_remote && args.operands_from(1).any(is_real) {
            self.chores.has_real_remote = true;
            self.memo.forget();
        }
    }

    /// Whether git works in a temp folder of the call's own. Branches and remotes may be real there, except in a test.
    pub fn is_in_own_repository(&self, operation: &Operation, args: &Args) -> bool {
        let id = operation.id.get();
        let names_a_remote = || args.words.iter().any(|word| is_address(word));
        let reaches_out = || names_a_remote() || (self.chores.has_real_remote && id.starts_with("git.push"));
        (matches!(id, "git.reset.hard" | "git.clean" | "git.discard")
            || (id.starts_with("git.") && self.shell.errand.tests && !reaches_out()))
            && !args.has("--git-dir --work-tree")
            && self.resolve(args.values("-C").last().unwrap_or(".")).starts_with(MADE_TEMP)
    }

    /// What follows the project or the home folder in a path, or all of an unknown one. None for source, or a site that is served.
    fn own_part<'p>(&self, folder: &'p str) -> Option<&'p str> {
        let known = paths::within(folder, &self.root).or_else(|| paths::within(folder, &self.home()?));
        let part = known.or((!paths::is_absolute(folder)).then_some(folder))?;
        let is_source =
            lists::SOURCE_FOLDERS.has(paths::file_name(part)) || part.starts_with("src/") || part.contains("HOME}");
        let is_served = !is_known(part) && lists::SERVED_NAMES.has_word_of(part);
        // `$PROJECT_DIR`, or `~/$name`.
        let is_whole_project = !is_known(part)
            && !part.contains('/')
            && (lists::PROJECT_NAMES.has_word_of(part)
                || self.home().is_some_and(|home| paths::parent(folder) == home));
        let is_kept = part.is_empty() || is_source || is_served || is_whole_project;
        (self.shell.machine == Machine::Local && !is_kept).then_some(part)
    }
}

/// A path without the wildcards at its end.
fn folder_of(path: &str) -> &str {
    let wild = path.find(['*', '?']).and_then(|at| path[..at].rfind('/'));
    wild.map_or(path, |end| &path[..end])
}

fn overlap(folder: &str, path: &str) -> bool {
    paths::within(folder, folder_of(path)).or(paths::within(path, folder)).is_some()
}

/// `test-api.sh` and `api.spec.sh` are, but `cleanup_test_users.sh` acts on what tests have left somewhere.
fn is_named_as_a_test(name: &str) -> bool {
    let stem = super::scripts::stem(name);
    let ends = [name_tokens(stem).next(), name_tokens(stem).last()];
    ends.into_iter().flatten().any(|token| lists::TESTING_TASKS.has(token))
}

fn is_address(word: &str) -> bool {
    (word.contains("://") && !word.starts_with("file:")) || word.starts_with("git@")
}
