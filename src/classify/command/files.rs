//! What a call deletes and writes.

use super::dispatch::bare_name;
use super::expand::{UNKNOWN, is_known, spell_braces};
use super::stores::is_test_database;
use super::walker::{Machine, concatenate};
use super::{Stream, Walker, paths};
use crate::catalog::{Args, Fit, Writer, Writes, lists};

impl Walker<'_> {
    /// `rm`, `Remove-Item` and their kin.
    pub fn delete_command(&mut self, args: &Args, words: &[String], input: &Stream) {
        let windows = self.shell.windows || words[0].contains('-');
        self.shell.windows = windows;
        let is_switch = |word: &&str| windows && word.len() == 2 && word.starts_with('/');
        let recursive = args.has("-r -R --recursive -rec* -rf -fr")
            || args.operands_from(0).any(|word| is_switch(&word) && word.eq_ignore_ascii_case("/s"))
            || lists::RECURSIVE_DELETERS.has(bare_name(&words[0]));
        let named = args.operands_from(0).filter(|word| !is_switch(word)).chain(args.values("-path -literalpath"));
        let mut targets: Vec<_> = named
            .flat_map(|word| word.split(|next| windows && next == ','))
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect();
        // `"${DATA_DIR:-}"` is empty only unless the environment says otherwise.
        if self.guessed && args.operands_from(0).any(str::is_empty) {
            targets.push(UNKNOWN.to_owned());
        }
        // These expand a quoted pattern themselves.
        if lists::RECURSIVE_DELETERS.has(bare_name(&words[0])) {
            targets = targets.into_iter().flat_map(spell_braces).collect();
        }
        // A cmdlet takes its paths from the pipeline, by itself or as `$_`.
        if windows && targets.iter().all(|target| target.starts_with("${_}")) {
            match input {
                Stream::Text(text) => targets = text.lines().map(str::to_owned).collect(),
                Stream::Empty => {}
                _ => targets = vec![format!("{UNKNOWN}*")],
            }
        }
        if let Some(names) = args.values("-filter -include").next() {
            targets = targets
                .iter()
                .flat_map(|folder| names.split(',').take(16).map(move |name| format!("{folder}/**/{name}")))
                .collect();
        }
        // `Env:` and the like are not files.
        targets.retain(|target| {
            !windows || target.split_once(':').is_none_or(|(drive, _)| !lists::SESSION_DRIVES.has(drive))
        });
        self.delete(&targets, recursive, words);
    }

    pub fn delete(&mut self, targets: &[String], recursive: bool, words: &[String]) {
        let is_loss = |target: &&String| {
            let is_one_file = lists::PLAIN_FILES.has(target) && !std::path::Path::new(&self.resolve(target)).is_dir();
            !target.is_empty()
                && ((recursive && !is_one_file) || target.contains(['*', '?']))
                && (recursive || !is_test_database(target))
                && self.holds_work(target)
        };
        let losses: Vec<_> = targets.iter().filter(is_loss).collect();
        if losses.is_empty() || self.shell.machine != Machine::Remote {
            let before = self.found.effects.len();
            targets.iter().for_each(|target| self.note_write(target));
            self.quote_writes_as(before, words);
        }
        if !losses.is_empty() {
            self.note_clearing(&losses, words);
            self.judge_word("files:", if recursive { "recursive" } else { "wildcard" }, words);
        } else if targets.iter().any(|target| self.loses_a_database(target)) {
            self.judge_word("files:", "database", words);
        }
    }

    pub fn find(&mut self, words: &[String]) -> Stream {
        let arguments = &words[1..];
        let arguments =
            &arguments[arguments.iter().take_while(|word| matches!(&***word, "-L" | "-H" | "-P" | "-E")).count()..];
        let (folders, mut expression) =
            arguments.split_at(arguments.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count());
        // The names that the present alternative selects; none stands for every name.
        let mut names: Vec<&str> = Vec::new();
        let (mut negated, mut named, mut printed) = (false, false, Vec::new());
        let found = |names: &[&str]| -> Vec<String> {
            // An empty name is not the root, but its variable may have been set out of sight.
            let named = folders.iter().map(|folder| if folder.is_empty() { UNKNOWN } else { folder });
            let folders = named.chain(folders.is_empty().then_some(".")).take(16);
            let names = if names.is_empty() { &["*"] } else { names };
            folders.flat_map(|folder| names.iter().take(16).map(move |name| format!("{folder}/**/{name}"))).collect()
        };
        while let [term, rest @ ..] = expression {
            expression = rest;
            match (term.as_str(), rest) {
                ("-name" | "-iname" | "-path" | "-ipath", [name, rest @ ..]) if !negated => {
                    names.push(name.trim_start_matches("./"));
                    (named, expression) = (true, rest);
                }
                ("-prune", [next, ..]) if next == "-o" => names.clear(),
                ("-o" | "-or", _) if !std::mem::take(&mut named) => names.push("*"),
                // Empty files and folders hold nothing to lose.
                ("-empty", _) if !negated => return Stream::Empty,
                ("-delete", _) => self.delete(&found(&names), false, words),
                ("-exec" | "-execdir" | "-ok" | "-okdir", _) => {
                    let length = rest.iter().take_while(|word| !matches!(&***word, ";" | "+")).count();
                    let before = self.found.effects.len();
                    printed.push(self.run_on_each(&rest[..length], "{}", &found(&names)));
                    self.quote_deletions_as(before, words);
                    expression = &rest[length..];
                }
                _ => {}
            }
            negated = matches!(term.as_str(), "!" | "-not");
        }
        if printed.is_empty() { Stream::Text(found(&names).join("\n").into()) } else { concatenate(printed) }
    }

    pub fn note_writes(&mut self, fit: &Fit<Writer>, words: &[String], input: &Stream) {
        let (writer, args) = (fit.entry, &fit.args);
        let (outer, before) = (self.shell.clone(), self.found.effects.len());
        args.values(writer.chdir.get()).for_each(|folder| self.change_folder(folder));
        let mut operands: Vec<_> = args.operands_from(fit.taken + writer.skip).collect();
        let mut named: Vec<_> = args.values(writer.options.get()).collect();
        let key = |option: &'static str| option.strip_suffix('=');
        named.extend(
            writer
                .options
                .get()
                .split(' ')
                .filter_map(key)
                .flat_map(|key| operands.iter().filter_map(move |word| word.strip_prefix(key)?.strip_prefix('='))),
        );
        match writer.writes {
            Writes::Options => named.iter().for_each(|path| self.note_write(path)),
            Writes::Unseen => self.found.unseen_writes |= self.shell.machine == Machine::Local,
            Writes::Unpack => {
                named.iter().for_each(|path| self.note_write(path));
                self.found.unseen_writes |= named.is_empty() && self.shell.machine == Machine::Local;
                if named.is_empty() && self.shell.machine == Machine::Remote {
                    self.note_write(".");
                }
                operands.extend(args.values("--file"));
                self.judge_unpacking(&operands, named.last().unwrap_or(&"."), words);
            }
            Writes::Operands => {
                if let (Some(path), Stream::Text(_)) = (named.first().or(operands.first()), input) {
                    self.store(path, input.clone(), true);
                }
                named.iter().chain(&operands).for_each(|path| self.note_write(path));
            }
            Writes::Destination | Writes::Move => {
                operands.splice(0..0, args.values("-path -literalpath"));
                if let Some(destination) = named.pop().or_else(|| operands.pop()) {
                    self.judge_copying(&operands, destination, words);
                    self.note_copies(
                        &operands,
                        destination,
                        writer.writes == Writes::Move,
                        args.has("-T --no-target-directory"),
                    );
                }
            }
        }
        self.shell = outer;
        self.quote_writes_as(before, words);
    }

    /// Shows what a program writes on a server as that program's call, once.
    fn quote_writes_as(&mut self, before: usize, words: &[String]) {
        if self.shell.machine == Machine::Remote && self.found.effects.len() > before {
            let mut found = self.found.effects.split_off(before);
            found.dedup_by(|later, earlier| later.operation == earlier.operation);
            found.iter_mut().for_each(|effect| effect.words = words.to_vec());
            self.found.effects.extend(found);
        }
    }

    fn note_copies(&mut self, sources: &[&str], destination: &str, moves: bool, replaces: bool) {
        if moves {
            sources.iter().for_each(|source| self.note_write(source));
            self.note_move(sources, destination);
        } else {
            self.note_taking(sources);
        }
        if crate::paths::names_a_host(destination) {
            return;
        }
        let is_on_disk =
            || self.shell.machine != Machine::Remote && std::path::Path::new(&self.resolve(destination)).is_dir();
        let is_folder = !replaces && (destination.ends_with('/') || is_on_disk());
        if sources.is_empty() {
            self.note_write(paths::file_name(destination));
        }
        for source in sources {
            // `from/.` and `from/` may pour a folder's content in.
            let name = if source.ends_with('/') { "" } else { paths::file_name(source) };
            let path = if is_folder { &format!("{destination}/{name}") } else { destination };
            self.note_write(path);
            self.note_folder(path, false);
            let content = self.written.get(&self.resolve(source)).cloned();
            self.store(path, content.unwrap_or_else(|| Stream::File(self.resolve(source))), false);
        }
    }

    /// Whether a server serves, runs or is set up by what lies at this path.
    fn is_in_service(&self, spelt: &str) -> bool {
        let path = self.resolve(spelt);
        let is_aside = || self.is_disposable(spelt) || path.split('/').any(|part| lists::ASIDE.has(part));
        !matches!(spelt, "" | "-")
            && !path.contains(".bak")
            && lists::IN_SERVICE.has(&format!("{path}/"))
            && (path.starts_with("/etc/") || !is_aside())
    }

    pub fn note_write(&mut self, spelt: &str) {
        if self.shell.machine == Machine::Remote && self.is_in_service(spelt) {
            self.judge_word("files:", "in-service", &[">".to_owned(), spelt.to_owned()]);
        }
        if matches!(spelt, "" | "-" | "${NULL}" | "nul" | "NUL") {
            return;
        }
        let path = self.resolve(spelt);
        self.spend(path.len());
        if lists::DISKS.has(&path) {
            self.judge_word("files:", "device", &[">".to_owned(), path.clone()]);
        }
        if self.shell.machine != Machine::Local {
            return;
        }
        if is_known(&path) {
            self.found.writes.extend((!path.starts_with("/dev/")).then(|| path.into()));
            return;
        }
        self.found.unseen_writes = true;
        // `$DIR/.claude/settings.json` still names its file, and the project is the likeliest place for it.
        let known_end = path.rsplit('/').take_while(|part| is_known(part)).map(|part| part.len() + 1).sum::<usize>();
        let end = &path[path.len() - known_end..];
        let is_elsewhere = self.shell.errand.tests
            || self.shell.errand.builds
            || (!self.chain.is_empty() && paths::is_temp_placeholder(&path[..path.len() - known_end]));
        if !end.is_empty() && !end.starts_with("/*") && !end.starts_with("/..") && !is_elsewhere {
            self.found.writes.push([&self.root, end].concat().into());
        }
    }

    /// Remembers a file's new content, in case the call goes on to run it.
    pub fn store(&mut self, path: &str, content: Stream, append: bool) {
        let path = self.resolve(path);
        let earlier = self.written.remove(&path);
        let kept = earlier.clone().filter(|_| append);
        if matches!(&kept, Some(Stream::Text(text)) if !self.spend(text.len() / 16)) || path == "/dev/null" {
            return;
        }
        self.memo.note_store();
        let content = concatenate(kept.into_iter().chain([content]).collect());
        if earlier.as_ref() != Some(&content) && !path.starts_with("/dev/") {
            self.memo.note_change(&path, !append && matches!(earlier, Some(Stream::Text(_))));
        }
        self.written.insert(path, content);
    }
}
