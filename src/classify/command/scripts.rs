//! Follows scripts and functions. Where a script can be read its content decides; where it cannot, its name.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use super::expand::{distinct, is_known};
use super::walker::{Machine, Provenance};
use super::{Hop, InvocationKind, Stream, Walker, dispatch, paths, rehearsal};
use crate::catalog::{Args, Runs, Setting, lists};
use crate::limits;
use crate::parse::code;
use crate::parse::shell::{self, Leave};

/// Where most images keep the project.
const USUAL_WORKDIR: &str = "/app/";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell,
    PowerShell,
    Cmd,
    /// With Ruby, Perl and others that have `#` comments.
    Python,
    /// With PHP and others that have `//` comments.
    JavaScript,
    Expect,
}

impl Language {
    pub fn is_program(self) -> bool {
        matches!(self, Self::Python | Self::JavaScript)
    }

    pub fn of_extension(path: &str) -> Option<Self> {
        let by_list = [
            (lists::SHELL_EXTENSIONS, Self::Shell),
            (lists::POWERSHELL_EXTENSIONS, Self::PowerShell),
            (lists::EXPECT_EXTENSIONS, Self::Expect),
            (lists::CMD_EXTENSIONS, Self::Cmd),
            (lists::PYTHON_EXTENSIONS, Self::Python),
            (lists::JAVASCRIPT_EXTENSIONS, Self::JavaScript),
        ];
        let extension = Some(paths::extension(path)).filter(|it| !it.is_empty())?;
        by_list.into_iter().find(|(extensions, _)| extensions.has(extension)).map(|(_, language)| language)
    }

    pub fn of_program(name: &str) -> Option<Self> {
        let wrapper = dispatch::listed(paths::file_name(name))?.wrapper(&[], &Setting::LOCAL)?;
        match wrapper.entry.runs {
            Runs::Shell => Some(Self::Shell),
            Runs::Powershell => Some(Self::PowerShell),
            Runs::Expect => Some(Self::Expect),
            Runs::Python => Some(Self::Python),
            Runs::Javascript => Some(Self::JavaScript),
            _ => None,
        }
    }

    pub fn of_shebang(text: &str) -> Option<Self> {
        text.lines().next()?.strip_prefix("#!")?.split_whitespace().find_map(Self::of_program)
    }
}

/// A file that has been read.
struct Script {
    language: Language,
    path: String,
    text: Rc<str>,
}

fn is_fish(path: &str, text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(shebang) => shebang.split_whitespace().any(|word| paths::file_name(word) == "fish"),
        None => paths::extension(path) == "fish",
    }
}

pub fn has_script_extension(path: &str) -> bool {
    Language::of_extension(path).is_some()
}

/// A file's name without its extension, if that is a script's.
pub fn stem(name: &str) -> &str {
    name.rsplit_once('.').filter(|_| has_script_extension(name)).map_or(name, |(stem, _)| stem)
}

/// Whether a path that begins a document's line is there to be run, and is not just a file, a route or a slash command.
pub fn is_shown_as_script(words: &[String]) -> bool {
    let path = words[0].as_str();
    let is_placed = path.starts_with("./") || lists::SCRIPT_FOLDERS.has(paths::file_name(paths::parent(path)));
    // A word with a space in it was quoted, and so is an argument.
    let is_described = words.get(1).is_some_and(|next| {
        lists::PROSE.has(next)
            || next == "-"
            || !(next.starts_with(|first: char| first.is_ascii()) || next.contains(' '))
    });
    !is_described
        && match Language::of_extension(path) {
            Some(Language::Python | Language::JavaScript) => {
                let is_argument = |word: &String| ["--", "$", "<"].iter().any(|start| word.starts_with(start));
                is_placed || words[1..].iter().any(is_argument) || words.get(1).is_some_and(|first| first.contains(' '))
            }
            Some(_) => true,
            None => is_placed && paths::extension(path).is_empty() && !path.ends_with('/'),
        }
}

pub fn is_interpreter(name: &str) -> bool {
    Language::of_program(name).is_some()
}

impl Walker<'_> {
    /// `words` are the script's path and its arguments.
    pub fn script(&mut self, words: &[String], language: Option<Language>, input: &Stream) -> Stream {
        let run = |walker: &mut Self| walker.in_new_process(|walker| walker.run_file(words, language, false, input));
        // The call's own commands are each noted where they stand.
        if self.chain.is_empty() { run(self) } else { self.remembered(&words.join("\0"), input, run) }
    }

    pub fn source(&mut self, words: &[String], input: &Stream) -> Stream {
        let Some(script) = words.get(1..).filter(|script| !script.is_empty()) else { return Stream::Empty };
        // A file of settings holds secrets and no commands.
        if (paths::file_name(&script[0]).contains(".env") || script[0].starts_with("/etc/"))
            && !has_script_extension(&script[0])
        {
            self.shell.live |= super::words::names_live_system(&script[0]);
            self.note_unread_settings();
            self.note_invocation(words, InvocationKind::Known);
            return Stream::Empty;
        }
        let outer = (self.shell.script.clone(), self.shell.arguments.clone());
        let language = Language::of_extension(&script[0]).or(Some(Language::Shell));
        let output = self.with_custom(script, |walker| walker.run_file(script, language, true, input));
        (self.shell.script, self.shell.arguments) = outer;
        output
    }

    fn run_file(&mut self, words: &[String], language: Option<Language>, is_sourced: bool, input: &Stream) -> Stream {
        // A loop's variable may stand for each script of a folder.
        let is_a_pattern = words[0].contains('*') && has_script_extension(&words[0]);
        if is_a_pattern && is_known(&words[0]) && !(self.in_document() && self.chain.is_empty()) {
            // Of what `find` would give, the nearest two folders.
            let patterns = distinct(["/", "/*/"].map(|folders| words[0].replacen("/**/", folders, 1)));
            let paths: Vec<_> = patterns.iter().flat_map(|pattern| self.files_like(pattern)).collect();
            for path in paths.into_iter().filter(|path| !path.contains('*')) {
                let words = [&[path], &words[1..]].concat();
                let run = |walker: &mut Self| walker.run_file(&words, language, is_sourced, input);
                self.with_custom(&words, |walker| if is_sourced { run(walker) } else { walker.apart(run) });
            }
        }
        let args = Args::unlisted(&words[1..]);
        let as_code = |(path, text): (String, Rc<str>)| {
            let plain = (!text.starts_with("#!")).then_some(Language::Shell);
            let language = language.or_else(|| Language::of_shebang(&text)).or(Language::of_extension(&path));
            Some(Script { language: language.or(plain)?, path, text })
        };
        // On Windows, a POSIX shell too hands such paths on.
        let Some(script) = self.read(&words[0].replace('\\', "/")).and_then(as_code) else {
            let before = self.found.effects.len();
            self.found.unseen_writes |= self.written.contains_key(&self.resolve(&words[0]));
            if is_sourced {
                self.note_unread_settings();
            }
            let is_plain = self.judge_handed(words, &args);
            let is_tested = self.is_testing() && !has_script_extension(&words[0]);
            let kind =
                if is_plain || is_tested { InvocationKind::Known } else { self.judge_name(&words[0], &args, words) };
            self.note_invocation(words, kind);
            // A server's copy may differ from the project's, so that one can add to its name but never excuse it.
            if self.found.effects.len() == before {
                match self.copy_in_project(&words[0]).and_then(as_code) {
                    Some(copy) => _ = self.in_subshell(|walker| walker.run_read(copy, words, is_sourced, input)),
                    None if kind == InvocationKind::UnreadScript && !is_sourced => self.judge_unread(words),
                    None => {}
                }
            }
            return Stream::Unknown;
        };
        self.note_invocation(words, InvocationKind::ReadScript);
        let (output, is_in_doubt) = self.doubting(|walker| walker.run_read(script, words, is_sourced, input));
        self.note_sight(is_in_doubt);
        output
    }

    /// The project's file of the name by which a server's checkout, or a container, has it.
    fn copy_in_project(&mut self, spelt: &str) -> Option<(String, Rc<str>)> {
        if !matches!(self.shell.machine, Machine::Remote | Machine::Container) || spelt.contains("..") {
            return None;
        }
        let after = |folder: &str| Some(spelt.rsplit_once(&format!("/{folder}/"))?.1);
        let in_checkout = after(paths::file_name(&self.root)).or(spelt.strip_prefix(USUAL_WORKDIR)).unwrap_or(spelt);
        let path = self.resolve(&format!("{}/{in_checkout}", self.root));
        let machine = std::mem::replace(&mut self.shell.machine, Machine::Local);
        let text = self.read_own(&path);
        self.shell.machine = machine;
        Some((path, text?))
    }

    fn run_read(&mut self, script: Script, words: &[String], is_sourced: bool, input: &Stream) -> Stream {
        let Script { language, path, text } = script;
        let as_bash = (language == Language::Shell && is_fish(&path, &text))
            .then(|| self.parses.fish.get((), &text, || shell::fish_as_bash(&text)));
        // The reading is rough, so the script's name counts too.
        let is_rough = as_bash.is_some();
        if as_bash == Some(None) {
            self.give_up(format!("{} is not valid fish, or nests too deeply", paths::file_name(&path)));
        }
        let text = as_bash.flatten().map_or(text, |it| it.as_str().into());
        let is_program = language.is_program();
        if is_program && rehearsal::only_helps(&text, &words[1..]) {
            return Stream::Unknown;
        }
        // A PowerShell script has switches of its own.
        self.shell.rehearsal.take_if(|_| language == Language::PowerShell && !is_sourced);
        self.shell.live |= super::words::is_deployment(&path, &words[1..]);
        if !(is_sourced && self.is_in_default_rehearsal()) {
            if let Some(option) = rehearsal::looking_argument(&words[1..]) {
                self.shell.rehearsal = Some(option.as_str().into());
            } else if (!is_sourced || self.chain.is_empty()) && self.is_set_to_rehearse() {
                self.shell.rehearsal = Some("--dry-run".into());
            }
        }
        // A test that leaves the arguments out mostly wants to see the script refuse.
        if self.shell.errand.tests && words.len() == 1 && !is_sourced {
            self.shell.rehearsal.get_or_insert_with(|| "--help".into());
        }
        // When a program starts itself, one more round with any arguments stands for all the others.
        let is_restart = is_program && self.chain.iter().any(|hop| hop.path == Path::new(&path));
        let is_helper = self.shell.script.is_some();
        let arguments = (!is_restart).then(|| &words[1..]);
        // A file that is sourced with no arguments sees those of its caller.
        let inherits = is_sourced && is_helper && words.len() == 1 && language == Language::Shell;
        if !inherits {
            self.shell.arguments = arguments.map(Into::into).unwrap_or_default();
        }
        self.shell.script = Some(path.as_str().into());
        let key = format!("{path} {}", arguments.map_or("…".into(), |known| known.join(" ")));
        let looping = std::mem::take(&mut self.looping);
        let run = |walker: &mut Walker| {
            walker.doubts += usize::from(is_rough);
            walker.follow(key.clone(), &path, |walker, provenance| walker.run_code(language, &text, provenance, input))
        };
        let follow = |walker: &mut Self| if is_sourced { run(walker) } else { walker.summarised(&path, input, run) };
        // A helper such as `lib/teardown.js` is named for its part in its script, unless it calls on other systems.
        let counts = || !is_helper || (is_program && super::code::names_outward(&text));
        let doubts = self.doubts;
        if language == Language::Shell
            && !is_sourced
            && self.shell.rehearsal.is_none()
            && rehearsal::default_switch(&text).is_some_and(|switch| self.rehearses_by_default(switch, run))
        {
            self.looping = looping;
            return Stream::Unknown;
        }
        let (output, is_in_doubt) = self.doubting(follow);
        if is_in_doubt && counts() && !self.is_named_for_what_it_tests(&path) {
            let noticed = rehearsal::noticed(&text, &words[1..]);
            let args = Args::unlisted(&noticed);
            if super::words::only_reads(&noticed) && noticed[0].starts_with('-') {
                // Nor is the name of the task that runs it in doubt.
                self.doubts = doubts;
            } else if !self.judge_handed(words, &args) {
                self.judge_name(&words[0], &args, words);
            }
        }
        self.looping = looping;
        self.leaving.take_if(|leave| *leave != Leave::Shell);
        output
    }

    /// Follows a script or task, and tells whether that found nothing but led out of sight. Then its name still counts.
    pub fn doubting<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let (effects, doubts) = (self.found.effects.len(), self.doubts);
        let result = body(self);
        let found_nothing = self.found.effects[effects..].iter().all(|it| self.chores.is_replacement(&it.words));
        (result, found_nothing && self.doubts > doubts)
    }

    /// Runs `body` one file further along the chain, unless `key` is already being followed.
    pub fn follow(&mut self, key: String, path: &str, body: impl FnOnce(&mut Self, Provenance) -> Stream) -> Stream {
        if self.active.contains(&key) {
            return Stream::Empty;
        }
        // Tasks of one file call each other freely: only other files count towards the depth.
        let files = self.chain.iter().map(|hop| hop.path.as_os_str()).collect::<BTreeSet<_>>().len();
        if files >= limits::SCRIPT_DEPTH && self.chain.last().is_some_and(|hop| hop.path != Path::new(path)) {
            self.give_up(format!("its scripts call each other more than {} deep", limits::SCRIPT_DEPTH));
            return Stream::Unknown;
        }
        let outer = self.shell.errand;
        self.shell.errand = outer.and(key.strip_prefix(&self.root).unwrap_or(&key));
        self.active.push(key);
        self.chain.push(Hop::new(path.into()));
        let provenance = Provenance::File { hop: self.chain.len() - 1, lines_before: 0 };
        let output = self.deeper(|walker| body(walker, provenance));
        self.chain.pop();
        self.active.pop();
        self.shell.errand = outer;
        output
    }

    pub fn run_code(&mut self, language: Language, text: &str, provenance: Provenance, input: &Stream) -> Stream {
        if language != Language::Shell && !self.spend(text.len()) {
            return Stream::Unknown;
        }
        self.shell.windows = matches!(language, Language::PowerShell | Language::Cmd);
        self.shell.may_lose_options |= self.shell.windows;
        match language {
            Language::Shell => self.run_text(text, provenance, input),
            Language::PowerShell => {
                let left_out = self.shell.rehearsal.as_ref().map(|option| code::left_out_by(option, text));
                self.run_parsed(&shell::parse_powershell(text, left_out.unwrap_or_default()), provenance, input)
            }
            Language::Cmd => self.run_parsed(&shell::parse_cmd(text), provenance, input),
            Language::Python | Language::JavaScript => {
                self.code(text, language == Language::Python, provenance);
                Stream::Unknown
            }
            Language::Expect => self.expect(text, provenance),
        }
    }

    /// Runs the code that an interpreter reads from its input.
    pub fn run_stream(&mut self, language: Language, input: &Stream, words: &[String]) -> Stream {
        match input {
            Stream::Empty => {}
            Stream::Text(text) => {
                let heredoc = self.heredoc.filter(|_| language == Language::Shell);
                let from = heredoc.map_or(Provenance::Argument, |lines_before| Provenance::Heredoc { lines_before });
                return self.run_code(language, text, from, &Stream::Empty);
            }
            Stream::File(spelt) => {
                return self.with_custom(std::slice::from_ref(spelt), |walker| match walker.read_here(spelt) {
                    Some((path, text)) => walker.follow(path.clone(), &path, |walker, from| {
                        walker.run_code(language, &text, from, &Stream::Empty)
                    }),
                    None => {
                        walker.judge_name(spelt, &Args::unlisted(&[]), words);
                        Stream::Unknown
                    }
                });
            }
            Stream::Decoded => self.give_up("it runs text that it decodes first"),
            Stream::Unknown => {
                self.found.unseen_writes = true;
                self.note_invocation(words, InvocationKind::UnreadScript);
            }
        }
        Stream::Unknown
    }
}
