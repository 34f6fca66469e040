//! From a command to the script that it starts: wrappers, interpreters, and files that are not there.

use std::path::Path;

use super::expansion::positional;
use super::scripts::{self, HOME, PLUGIN, PROJECT};
use super::shell::{ARGUMENTS, ERRORS_MOVED, OUTPUT_MOVED, PIPE_FAILURE};
use super::value::{HOLE, Marks, Status, Value};
use super::world::WORKING_DIRECTORY;
use super::{Absence, Cause, Frame, Note, Tracer};
use crate::classify::command::has_script_extension;
use crate::limits;
use crate::parse::program::{Language, Leave};
use crate::paths::file_name;

/// Programs that print nothing, and do not exit 2.
const SILENT: &str = "afplay aplay chmod cp flock kill ln logger mkdir mv notify-send paplay rm rmdir say touch";
/// Programs that take no part in a decision, and do not exit 2.
const BYSTANDERS: &str = "curl date du find gh git hostname id ls mktemp osascript pgrep ps seq stat \
    terminal-notifier tmux tput uname uuidgen whoami";
/// Tools that work on the project and know nothing of hooks. They print no decision, though some exit 2.
const BUILD_TOOLS: &str = "biome black cargo ctest dotnet eslint gitleaks go gofmt gradle gradlew jest just make mvn \
    mypy npm pnpm pre-commit prettier pyright pytest ruff rustfmt shellcheck tsc vitest yarn";
/// Folders whose content is installed or built, so may be missing from a checkout.
const GENERATED: [&str; 8] =
    ["/node_modules/", "/.venv/", "/venv/", "/dist/", "/build/", "/target/", "/bin/", "/vendor/"];

impl Tracer<'_> {
    pub(super) fn run_handler(&mut self) -> Value {
        if self.scripts.surroundings.loses_path() {
            self.note(Note::MayFail("may not find its programs: `env` replaces PATH, and expands no variable in it"));
        }
        self.subshell(|this| {
            let Some(args) = &this.scripts.args else { return this.run_here(0) };
            // With `args`, the client fills in its variables and starts the program itself.
            let words = [&this.scripts.get(0).text].into_iter().chain(args);
            let fill = |word: &String| {
                Value::text(word.replace("${CLAUDE_PROJECT_DIR}", PROJECT).replace("${CLAUDE_PLUGIN_ROOT}", PLUGIN))
                    .marked(if word.starts_with('~') { Marks::LITERAL_TILDE } else { Marks::NONE })
            };
            this.run(&words.map(fill).collect::<Vec<_>>())
        })
    }

    /// Follows a script in the current scope.
    pub(super) fn run_here(&mut self, script: u32) -> Value {
        let (tree, caller, at) = (self.scripts.get(script).tree.clone(), self.frame.script, self.at);
        self.spend(self.scripts.get(script).text.len() / 256);
        self.frame.script = script;
        self.depth += limits::HOOK_DEPTH / 32;
        let value = self.eval(&tree);
        self.depth -= limits::HOOK_DEPTH / 32;
        (self.frame.script, self.at) = (caller, at);
        value
    }

    pub(super) fn source(&mut self, builtin: &str, args: &[Value]) -> Value {
        let Some(path) = args.first() else { return Value::code(2) };
        // An environment file sets variables, which are unknown in any case.
        if path.shown().contains(".env") || path.shown().ends_with("activate") {
            return Value::code(0);
        }
        let starter = if builtin == "." && self.frame.is_posix_shell { "sh" } else { "bash" };
        match self.open(path, Some(starter)) {
            Ok(script) => self.catch(Leave::Return, |this| this.run_here(script)),
            Err(status) => status,
        }
    }

    pub(super) fn launch(&mut self, words: &[Value]) -> Value {
        if let Some(status) = self.run_wrapped(words) {
            return status;
        }
        let Some((program, args)) = words.split_first() else { return Value::code(0) };
        let shown = program.shown();
        let name = file_name(&shown);
        if let Some(language) = scripts::interpreter(name) {
            return self.interpret(language, name, args);
        }
        if matches!(name, "cat" | "jq" | "echo" | "grep") && !shown.contains('/') {
            return self.run(words);
        }
        let is_among = |list: &str| list.split(' ').any(|known| known == name);
        if is_among(SILENT) {
            return Value::status(Status::Ordinary).marked(self.cause(Cause::Program(name.into())));
        }
        if is_among(BYSTANDERS) || is_among(BUILD_TOOLS) {
            let marks = Marks::of(words).only(Marks::CALL | Marks::PHANTOM) | self.cause(Cause::Program(name.into()));
            self.print(&Value::unknown().marked(marks));
            return Value::status(if is_among(BYSTANDERS) { Status::Ordinary } else { Status::Any }).marked(marks);
        }
        if !shown.contains('/') {
            return self.unread_program(name, words);
        }
        match self.open(program, None) {
            Ok(script) => {
                let line = self.scripts.get(script).text.lines().next().filter(|line| line.starts_with("#!"));
                let opening: Vec<_> = line.unwrap_or("sh").split_whitespace().map(Value::text).collect();
                let is_posix = opening.iter().any(|word| file_name(&word.shown()) == "sh");
                self.process(script, is_posix, &opening, args)
            }
            Err(status) => status,
        }
    }

    /// A program whose code is not at hand. Given the event, it may answer anything.
    pub(super) fn unread_program(&mut self, name: &str, words: &[Value]) -> Value {
        let marks = (Marks::of(words) | self.state.stdin.marks).only(Marks::CALL);
        let marks = match marks.has(Marks::CALL) {
            true => marks | Marks::UNREAD | self.cause(Cause::UnreadProgram(name.into())),
            false => self.cause(Cause::Program(name.into())),
        };
        self.print(&Value::unknown().marked(marks));
        Value::status(Status::Any).marked(marks)
    }

    pub(super) fn interpret(&mut self, language: Language, name: &str, args: &[Value]) -> Value {
        let is_posix = matches!(name, "sh" | "dash");
        let inline_flag = if language == Language::JavaScript { 'e' } else { 'c' };
        let mut rest = args;
        let options =
            &args[..args.iter().take_while(|arg| arg.shown().starts_with('-') && &*arg.shown() != "--").count()];
        let code = loop {
            let Some((arg, after)) = rest.split_first() else { break self.take_stdin() };
            rest = after;
            match &*arg.shown() {
                "-" => break self.take_stdin(),
                "run" if language == Language::JavaScript => {}
                "-m" | "-p" => return self.unread_program(name, args),
                "test" | "x" if name == "bun" => return self.unread_program(name, args),
                "-o" | "-W" | "-X" | "--import" | "--loader" => rest = rest.get(1..).unwrap_or_default(),
                flag if flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with(inline_flag) => {
                    let code = rest.first().cloned().unwrap_or_default();
                    rest = rest.get(if language == Language::Shell { 2 } else { 1 }..).unwrap_or_default();
                    break code;
                }
                flag if flag.starts_with('-') => {}
                path if name == "bun" && !has_script_extension(path) => return self.unread_program(name, args),
                _ => {
                    return self
                        .open(arg, Some(name))
                        .map_or_else(|status| status, |script| self.process(script, is_posix, options, rest));
                }
            }
        };
        // Text pasted into code has holes only in its strings, or the code does not parse.
        match code.shown() {
            text if text.starts_with(HOLE) => self.unread_program(name, args),
            text => {
                let script = self.scripts.inline(language, &text, self.site());
                self.process(script, is_posix, options, rest)
            }
        }
    }

    /// The script at a path, or else the status of the attempt to start it. Without an interpreter, it must be executable.
    fn open(&mut self, written: &Value, interpreter: Option<&str>) -> Result<u32, Value> {
        let language = interpreter.and_then(scripts::interpreter);
        let text = written.shown();
        let text = text.strip_prefix("~/").map_or_else(|| text.to_string(), |rest| format!("{HOME}/{rest}"));
        if text.starts_with(HOLE) && !text.contains('/') {
            let doubt = match self.trace.cause_of(written.marks) {
                Some((Cause::Variable(name), _)) => {
                    self.doubt_here(&format!("runs a script whose path is in `{name}`"))
                }
                _ => self.doubt_here("runs a script whose path is not known"),
            };
            return Err(self.unread_status(&doubt));
        }
        if text.contains([':', '\\', '%']) {
            return Err(self.unread_file(&text, "is a Windows path, which is not followed"));
        }
        let path = self.absolute(&text);
        let is_relative =
            !text.starts_with('/') && !text.starts_with(HOLE) && self.variable(WORKING_DIRECTORY).is_none();
        let is_handlers = self.frame.script == 0;
        let in_plugin = self.scripts.surroundings.in_plugin;
        // Python and dash exit 2 when they cannot open a script, which blocks the call. Dash may do so for `pipefail` too.
        let blocks = match interpreter {
            _ if language == Some(Language::Python) => Some(true),
            Some("sh" | "dash") => None,
            _ if self.frame.is_posix_shell && self.has_option(PIPE_FAILURE) => None,
            _ => Some(false),
        };
        let missing = |this: &mut Self, why| {
            if is_handlers {
                this.note(Note::MissingScript { path: scripts::shown(&path), why, blocks });
            }
            if blocks != Some(false) || !is_handlers { this.unread_file(&path, "is missing") } else { Value::code(127) }
        };
        if is_handlers && written.marks.has(Marks::LITERAL_TILDE) && written.shown().starts_with("~/") {
            return Err(missing(self, Absence::LiteralTilde));
        }
        // What is left of a path whose variable is empty, or a path that a plugin's users will not have.
        if ((is_relative && in_plugin) || (written.marks.has(Marks::EMPTY_DIR) && text.starts_with('/'))) && is_handlers
        {
            return Err(missing(self, if is_relative { Absence::OutsidePlugin } else { Absence::UnderNoFolder }));
        }
        let file = self.scripts.locate(&path).filter(|_| !(in_plugin && path.starts_with(PROJECT)));
        if file.is_none() && is_handlers && is_in_absent_home(&path) {
            return Err(missing(self, Absence::OnOtherMachines));
        }
        let Some(file) = file else { return Err(self.unread_file(&path, "lies outside the project")) };
        if !file.exists() {
            let is_generated = GENERATED.iter().any(|folder| path.contains(folder));
            return Err(if is_generated {
                self.unread_file(&path, "is not installed or built")
            } else {
                missing(self, Absence::Everywhere)
            });
        }
        if is_handlers && blocks != Some(true) && is_relative && !self.scripts.surroundings.stays_at_root() {
            self.note(Note::RelativeScript { path: scripts::shown(&path), blocks });
        }
        if is_handlers && blocks != Some(true) && written.marks.has(Marks::UNQUOTED_DIR) {
            self.note(Note::UnquotedDirectory { blocks });
        }
        if interpreter.is_none() && !is_executable(&file) {
            self.note(Note::NotExecutable(scripts::shown(&path)));
            if !self.event.as_intended {
                return Err(Value::code(126));
            }
        }
        match self.scripts.load(&path, &file, language) {
            Ok(Some(script)) => {
                if self.scripts.get(script).language == Language::Shell && self.scripts.has_crlf(script) {
                    self.note(Note::MayFail(
                        "starts a script with CRLF line ends, which shells outside Windows reject",
                    ));
                }
                Ok(script)
            }
            Ok(None) => Err(self.unread_file(&path, "is not shell, Python or JavaScript")),
            Err(error) => Err(self.unread_file(&path, &format!("could not be read: {error}"))),
        }
    }

    fn unread_file(&mut self, path: &str, why: &str) -> Value {
        let doubt = self.doubt(format!("{} {why}", scripts::shown(path)));
        self.unread_status(&doubt)
    }

    /// The status of a script that may have printed anything.
    fn unread_status(&mut self, output: &Value) -> Value {
        self.print(output);
        Value::status(Status::Any).marked(Marks::UNREAD)
    }

    /// Follows a script as a process of its own, and gives its exit status.
    fn process(&mut self, script: u32, is_posix_shell: bool, options: &[Value], args: &[Value]) -> Value {
        let (caller, inherited) =
            (self.frame, [WORKING_DIRECTORY, OUTPUT_MOVED, ERRORS_MOVED].map(|name| (name, self.variable(name))));
        let (language, path) = (self.scripts.get(script).language, Value::text(&self.scripts.get(script).path));
        let status = self.subshell(|this| {
            let scope = this.open_scope(None);
            this.frame = Frame {
                language,
                scope,
                globals: scope,
                environment: caller.scope,
                is_posix_shell,
                is_testing: false,
                is_guarded: false,
                ..caller
            };
            for (name, value) in inherited {
                value.into_iter().for_each(|value| this.set(name, value, true));
            }
            let arguments = if language == Language::Shell { positional(args) } else { Value::list(args.to_vec()) };
            this.set(ARGUMENTS, arguments, true);
            this.set("0", path, true);
            this.state.status = Value::code(0);
            if language == Language::Shell {
                this.set_options(options);
                let mark = this.departures.len();
                let status = this.run_here(script);
                if this.departures[mark..].iter().any(|departure| departure.how == Leave::Return) {
                    this.trace.doubt.get_or_insert("it has a `return` outside a function".into());
                }
                return this.exit_status(&status);
            }
            this.run_main(script)
        });
        self.frame = caller;
        status
    }
}

/// Whether a path lies in one person's home folder, and this is not their machine.
fn is_in_absent_home(path: &str) -> bool {
    let mut homes = Path::new(path).ancestors();
    let home = homes.find(|it| it.parent().is_some_and(|top| top == Path::new("/home") || top == Path::new("/Users")));
    !path.contains(HOLE) && home.is_some_and(|home| home != Path::new(HOME) && !home.exists())
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_file: &Path) -> bool {
    true
}
