//! Decides what one simple command is: a function, a builtin, a listed program, a script or a stranger.

use super::expand::DECODED;
use super::scripts::{has_script_extension, is_interpreter, is_shown_as_script};
use super::walker::{Machine, STEP_COST};
use super::{Basis, Invocation, InvocationKind, Stream, Walker, paths, words};
use crate::catalog::{Args, Judged, Program, Runs, Setting, lists, program_of_package};

impl Walker<'_> {
    pub fn command(&mut self, words: &[String], input: &Stream) -> Stream {
        // An empty variable, or `"$@"` with no arguments, leaves nothing in its place.
        // A task file's variable may begin with an assignment.
        let is_assignment = |word: &str| {
            word.split_once('=')
                .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
        };
        let (dropped, words) =
            words.split_at(words.iter().take_while(|word| word.is_empty() || is_assignment(word)).count());
        // Unless it stood for the program, as in `"$COMPILER" src/setup.iss`.
        if dropped.last().is_some_and(String::is_empty) && words.first().is_some_and(|first| is_data_file(first)) {
            return Stream::Unknown;
        }
        if words.is_empty() || !self.spend(words.iter().map(|word| word.len() + STEP_COST).sum()) {
            return Stream::Empty;
        }
        self.deeper(|walker| walker.with_custom(words, |walker| walker.dispatch(words, input)))
    }

    fn dispatch(&mut self, words: &[String], input: &Stream) -> Stream {
        let (spelt, arguments) = (words[0].as_str(), &words[1..]);
        if let Some(output) = self.call_function(spelt, arguments, input) {
            return output;
        }
        // In a document, a capital begins a sentence or a label.
        if self.in_document()
            && !self.shell.windows
            && spelt.starts_with(char::is_uppercase)
            && !spelt.contains(['-', '/', '.'])
            && !lists::CAPITALISED_PROGRAMS.has(spelt)
        {
            return Stream::Unknown;
        }
        let name = self.program_name(spelt);
        if let Some(output) = self.builtin(&name, arguments, input) {
            self.note_invocation(words, InvocationKind::Known);
            return output;
        }
        if matches!(spelt, "source" | ".") {
            return self.source(words, input);
        }
        if matches!(paths::parent(spelt), "/etc/init.d" | "/etc/rc.d") {
            return self.command(&[&["service".to_owned(), name], arguments].concat(), input);
        }
        let is_path = spelt.contains('/') || (self.shell.windows && spelt.contains('\\'));
        let is_installed =
            || paths::is_absolute(spelt) || lists::PROGRAM_FOLDERS.has(paths::file_name(paths::parent(spelt)));
        // Such as `@google/clasp`.
        let is_package = spelt.starts_with('@') && !lists::EVERYDAY_WORDS.has(&name);
        match listed(&name) {
            Some(program) if !is_path || is_package || is_installed() || lists::LAUNCHERS.has(&name) => {
                self.listed_program(program, words, input)
            }
            Some(program) if program.can_matter() && self.is_a_copy_of(&name, spelt) => {
                self.listed_program(program, words, input)
            }
            _ if spelt == DECODED => {
                self.give_up("it runs text that it decodes first");
                Stream::Unknown
            }
            _ if self.in_document() && (is_path || has_script_extension(spelt)) && !is_shown_as_script(words) => {
                Stream::Unknown
            }
            _ if is_path || has_script_extension(spelt) => self.script(words, None, input),
            _ => self.unlisted_program(words, input),
        }
    }

    /// `venv/Scripts/python.exe` and `.tools/kubectl` are the programs that they are named for, unless they are scripts.
    fn is_a_copy_of(&mut self, name: &str, path: &str) -> bool {
        (is_interpreter(name) || !lists::EVERYDAY_WORDS.has(name))
            && !has_script_extension(path)
            && self.read(&path.replace('\\', "/")).is_none()
    }

    /// In lower case, with PowerShell's aliases resolved.
    fn program_name(&self, spelt: &str) -> String {
        let name = bare_name(spelt).to_ascii_lowercase();
        match &*name {
            "rm" | "rmdir" | "del" | "erase" | "rd" | "ri" if self.shell.windows => "remove-item".into(),
            "sl" if self.shell.windows => "set-location".into(),
            "ls" if self.shell.windows => "get-childitem".into(),
            _ => name,
        }
    }

    /// Such as `/opt/shop` or `~/shop/prod`. What the project's own folders are called says nothing.
    /// Where the call runs, or where the file lies that it is set up by.
    fn is_in_a_live_folder(&self, arguments: &[String]) -> bool {
        let options = arguments.windows(2).filter(|pair| matches!(&*pair[0], "-f" | "--file" | "--project-directory"));
        let given = options.map(|pair| &*pair[1]).filter(|path| paths::is_absolute(path));
        given.chain([&*self.shell.cwd]).any(|path| {
            paths::within(path, &self.root).is_none()
                && (lists::SERVICE_FOLDERS.has(path) || path.split('/').any(|part| lists::LIVE.has(part)))
        })
    }

    pub fn listed_program(&mut self, program: &'static Program, words: &[String], input: &Stream) -> Stream {
        // In a document, a note may point back at its command.
        let note =
            words.iter().skip(2).position(|word| word.starts_with(['←', '⟵', '⬅'])).filter(|_| self.in_document());
        let words = &words[..note.map_or(words.len(), |at| at + 2)];
        // In `node $NODE_FLAGS ship.js`, the variable is not the script.
        if matches!(words, [_, flags, _, ..] if holds_options(flags)) && is_interpreter(program.name.get()) {
            return self.deeper(|walker| walker.listed_program(program, &[&words[..1], &words[2..]].concat(), input));
        }
        let arguments = &words[1..];
        let args = program.args(arguments);
        if let Some(expanded) = (program.name.get() == "git").then(|| without_git_alias(&args)).flatten() {
            // git ignores an alias that is named as one of its own commands, so both are judged.
            self.in_subshell(|walker| walker.command(&expanded, input));
        }
        let setting = Setting { remote: self.shell.machine == Machine::Remote, ..Setting::LOCAL };
        let is_own_option =
            arguments.last().is_some_and(|last| last == "-h") && lists::OWN_SHORT_H.has(program.name.get());
        let args = if is_own_option { program.args(&arguments[..arguments.len() - 1]) } else { args };
        let rehearses = program.only_rehearses(&args);
        let disposable = |path: &str| !path.contains(':') && self.is_disposable(path);
        let live = || {
            self.shell.live
                || self.is_in_a_live_folder(arguments)
                || arguments.iter().any(|word| words::names_live_system(word))
        };
        let operation = program.operation(&args, &Setting { disposable: &disposable, live: &live, ..setting });
        if let Some(fit) = program.writer(arguments, &setting).filter(|_| !args.has("--help")) {
            self.note_writes(&fit, words, input);
        }
        if let Some(operation) = operation {
            if !rehearses
                && !self.is_in_own_repository(operation, &args)
                && !self.is_on_test_database(operation)
                && !self.stops_a_development_server(operation, &args)
                && !self.updates_a_local_cluster(operation, &args)
                && !self.migrates_own_file(program, operation, &args)
            {
                self.report(operation, Basis::Catalog, words);
            } else if rehearses && !args.asks_for_help() {
                self.judge_as("rehearsal:", &[&[program.name.get().to_owned()], arguments].concat(), words);
            }
        } else {
            let (wrapper, before) = (program.wrapper(arguments, &setting), self.found.effects.len());
            if let Some(fit) = wrapper.as_ref().filter(|fit| fit.entry.runs != Runs::Own) {
                return self.wrapped(fit, words, input);
            }
            if let Some(family) = program.family_for(&args).filter(|_| !rehearses)
                && !(program.judged == Judged::Unlisted && self.in_document() && words::is_prose(words))
            {
                self.judge_subcommands(family, &words[0], &args, program.judged == Judged::Live, words);
            }
            if let Some(fit) = wrapper.filter(|_| !rehearses && self.found.effects.len() == before) {
                self.framework_subcommand(&fit, &words[0], input);
            }
        }
        self.doubts += usize::from(!rehearses && self.may_change_a_service(program, &args));
        self.note_invocation(words, InvocationKind::Known);
        self.output_of(program.name.get(), &args, input)
    }

    /// Whether a call that is no operation still does more than look at something beyond the project.
    fn may_change_a_service(&self, program: &Program, args: &Args) -> bool {
        let name = program.name.get();
        let reaches_out = self.shell.machine == Machine::Remote
            || program.judged == Judged::Live
            || lists::REACHING_PROGRAMS.has(name)
            || (self.shell.live && lists::CONTAINER_PROGRAMS.has(name));
        reaches_out && !args.operands_from(0).take(3).any(|word| lists::READING.has(word) || lists::REPORTING.has(word))
    }

    pub fn note_invocation(&mut self, words: &[String], kind: InvocationKind) {
        self.doubts += usize::from(matches!(kind, InvocationKind::Unknown | InvocationKind::UnreadScript));
        if self.chain.is_empty() {
            let (span, words) = (self.span.clone(), words.to_vec());
            self.found.invocations.push(Invocation { span, words, kind, leads_out_of_sight: false });
        }
    }

    /// Of the script or task that was noted last.
    pub fn note_sight(&mut self, is_in_doubt: bool) {
        if let Some(call) = self.found.invocations.last_mut().filter(|_| self.chain.is_empty()) {
            call.leads_out_of_sight = is_in_doubt;
        }
    }

    /// Reports what a mechanism has found, by the word that the catalog has for it: `files: database`.
    pub fn judge_word(&mut self, language: &str, word: &str, shown: &[String]) {
        self.judge_as(language, &[word.to_owned()], shown);
    }

    /// Looks up text that another program interprets, such as a statement, under a name such as `sql:`.
    pub fn judge_as(&mut self, language: &str, terms: &[String], shown: &[String]) -> bool {
        self.judge_on(Basis::Catalog, language, terms, shown)
    }

    /// The same, where the terms may be only the words of a name.
    pub fn judge_on(&mut self, basis: Basis, language: &str, terms: &[String], shown: &[String]) -> bool {
        let live = self.shell.live;
        let setting = Setting { remote: self.shell.machine == Machine::Remote, live: &|| live, ..Setting::LOCAL };
        let operation = Program::named(language).and_then(|program| program.operation(&program.args(terms), &setting));
        operation.inspect(|operation| self.report(operation, basis, shown)).is_some()
    }
}

fn is_data_file(path: &str) -> bool {
    let extension = paths::extension(bare_name(path));
    let is_word = !extension.is_empty() && extension.bytes().all(|byte| byte.is_ascii_lowercase());
    is_word && path.contains('/') && !has_script_extension(path) && listed(bare_name(path)).is_none()
}

/// What `git -c alias.p=push p origin` stands for.
fn without_git_alias(args: &Args) -> Option<Vec<String>> {
    let name = args.operand(0)?;
    let mut settings = args.values("-c");
    let text = settings.find_map(|setting| setting.strip_prefix("alias.")?.strip_prefix(name)?.strip_prefix('='))?;
    let start = match text.strip_prefix('!') {
        Some(shell) => vec!["eval", shell],
        None => std::iter::once("git").chain(text.split_whitespace()).collect(),
    };
    Some(start.into_iter().map(str::to_owned).chain(args.words[args.operands[0] + 1..].iter().cloned()).collect())
}

/// A program's name without its folder, version or Windows extension.
pub fn bare_name(spelt: &str) -> &str {
    let file = paths::file_name(spelt).trim_start_matches('@').trim_start_matches("nixpkgs#");
    let name = file.split('@').next().unwrap_or(file);
    name.rsplit_once('.')
        .filter(|(_, extension)| lists::PROGRAM_EXTENSIONS.has(extension))
        .map_or(name, |(stem, _)| stem)
}

/// `python3.13` is `python`, and `mkfs.ext4` is `mkfs`.
pub fn listed(name: &str) -> Option<&'static Program> {
    // Names such as `sql:` stand for languages.
    if name.len() > 1 && name.ends_with(':') {
        return None;
    }
    // But `k6` is not `k`.
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    let unversioned = || Program::named(Some(stem).filter(|stem| stem.len() > 2)?);
    let packaged = program_of_package(name);
    Program::named(name)
        .or_else(unversioned)
        .or_else(|| Program::named(packaged?).filter(|it| it.can_matter() && !lists::EVERYDAY_WORDS.has(it.name.get())))
        .or_else(|| Program::named(name.split_once('.').filter(|(stem, _)| *stem == "mkfs")?.0))
}

/// Whether some call of a program can be destructive or run something else.
pub fn matters(name: &str) -> bool {
    listed(name).is_some_and(Program::can_matter)
}

fn holds_options(word: &str) -> bool {
    word.starts_with("${") && word.ends_with('}') && !word.contains('/') && lists::OPTION_VARIABLES.has_word_of(word)
}
