//! The shell's built-in commands, and the small utilities that hooks use like them.

use super::expansion::positional;
use super::scripts::{self, PROJECT};
use super::shell::{ARGUMENTS, EXIT_ON_ERROR, EXIT_ON_UNSET, EXPORT_ALL};
use super::traps::INHERIT_ERROR_TRAP;
use super::value::{self, Data, HOLE, Marks, Value};
use super::world::WORKING_DIRECTORY;
use super::{Cause, Note, Tracer};
use crate::parse::program::{Language, Leave, Operator};
use crate::paths::file_name;

/// What hooks parse their event with. These are taken to be installed, unless the event supposes otherwise.
const PARSERS: [&str; 4] = ["jq", "python3", "python", "node"];

impl Tracer<'_> {
    /// Runs a function, a built-in or a program, and gives its status.
    pub(super) fn run(&mut self, words: &[Value]) -> Value {
        let Some((name, args)) = words.split_first() else { return Value::code(0) };
        match self.variable(&format!("{}()", name.shown())) {
            Some(function) => self.for_each(&function, |this, function| {
                let Data::Function(closure) = &function.data else { return this.run_builtin(words) };
                let caller = this.frame;
                (this.frame.scope, this.frame.script) = (this.open_scope(Some(caller.scope)), closure.script);
                this.set(ARGUMENTS, positional(args), true);
                let status = this.catch(Leave::Return, |this| this.eval(&closure.function.body));
                this.state.scopes.remove(&this.frame.scope);
                this.frame = caller;
                status
            }),
            None => self.run_builtin(words),
        }
    }

    fn run_builtin(&mut self, words: &[Value]) -> Value {
        let Some((name, args)) = words.split_first().filter(|_| !self.state.has_left) else { return Value::code(0) };
        let shown = name.shown();
        let name = shown.strip_prefix("/usr").unwrap_or(&shown);
        let name = name.strip_prefix("/bin/").unwrap_or(&shown);
        if self.event.missing_tool == Some(name) {
            self.note(Note::RanMissingTool);
            return Value::code(127);
        }
        let first = args.first().map_or("".into(), Value::shown);
        if self.frame.is_posix_shell && differs_in_dash(name, args, self.frame.is_heard) {
            self.needs_bash();
        }
        match name {
            "source" | "." => self.source(name, args),
            "exec" if !args.is_empty() => {
                let status = self.launch(args);
                self.exit(&status)
            }
            "command" if !first.starts_with('-') => self.run(args),
            "eval" | "let" => match super::methods::joined(args, if name == "let" { ", " } else { " " }).known() {
                Some(code) => {
                    let code = if name == "let" { format!("(({code}))").into() } else { code };
                    let script = self.scripts.inline(Language::Shell, &code, self.site());
                    self.run_here(script)
                }
                None => self.doubt_here("evaluates text that is not known"),
            },
            _ => self.builtin(name, args).or_else(|| self.filter(name, args)).unwrap_or_else(|| self.launch(words)),
        }
    }

    fn builtin(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let first = args.first().cloned().unwrap_or_else(|| Value::text(""));
        let last = args.last().unwrap_or(&first);
        let line = |text: Value| text.followed_by(&Value::text("\n"));
        match name {
            "true" | ":" | "exec" | "wait" | "disown" | "umask" | "export" => {}
            "sleep" => self.note(Note::MayFail("sleeps, and may run past its timeout")),
            "false" => return Some(Value::code(1)),
            "test" => return Some(self.test(args)),
            "[" => return Some(self.test(&args[..args.len().saturating_sub(1)])),
            "echo" => {
                let is_flag = |arg: &&Value| matches!(&*arg.shown(), "-n" | "-e" | "-ne" | "-en");
                let flags: String = args.iter().take_while(is_flag).map(|flag| flag.shown().to_string()).collect();
                let text = super::methods::joined(&args[args.iter().take_while(is_flag).count()..], " ");
                let text = if flags.contains('e') { text.edited(unescape) } else { text };
                self.print(&if flags.contains('n') { text } else { line(text) });
            }
            "printf" => match &*first.shown() {
                "-v" => self.set(&args.get(1)?.shown(), format(args.get(2..)?), false),
                "--" => self.print(&format(&args[1..])),
                _ => self.print(&format(args)),
            },
            "cat" => {
                let stdin = [Value::text("-")];
                for path in if args.is_empty() { &stdin } else { args } {
                    let Some(text) = self.read_file(path) else { return Some(Value::code(1)) };
                    self.print(&text);
                    if text.data == Data::Unknown {
                        return Some(Value::success(None).marked(text.marks));
                    }
                }
            }
            "read" | "mapfile" | "readarray" => return Some(self.read(name, args)),
            "cd" | "pushd" => self.set(WORKING_DIRECTORY, Value::text(self.absolute(&last.shown())), false),
            "pwd" => self.print(&line(Value::text(self.absolute(".")))),
            "dirname" => self.print(&line(last.edited(|path| scripts::parent(path).into()))),
            "basename" if args.len() == 1 => self.print(&line(last.edited(|path| file_name(path).into()))),
            "realpath" | "readlink" => self.print(&line(last.edited(|path| self.absolute(path)))),
            "git" if &*last.shown() == "--show-toplevel" => self.print(&line(Value::text(PROJECT))),
            "git" if matches!(&*last.shown(), "--git-dir" | "--git-common-dir") => {
                self.print(&line(Value::text(format!("{PROJECT}/.git"))))
            }
            "command" | "which" | "type" | "hash" => return Some(self.probe(last)),
            "shift" => {
                let arguments = self.variable(ARGUMENTS).unwrap_or_default();
                let count = first.as_number().unwrap_or(1).max(0) as usize;
                let rest = arguments
                    .items()
                    .map_or_else(Value::unknown, |items| Value::list(items.iter().skip(count).cloned()));
                self.set(ARGUMENTS, rest.marked(arguments.marks.only(Marks::CALL)), true);
            }
            "unset" => args.iter().map(Value::shown).for_each(|name| match name.split_once('[') {
                // The gap that this leaves among the indices is not followed.
                Some((list, _)) => self.set(list, Value::unknown(), false),
                None => self.set(&name, Value::null(), false),
            }),
            "shopt" => self.set(&format!("option {}", last.shown()), Some(&*first.shown() == "-s").into(), false),
            "set" => self.set_options(args),
            "trap" => self.set_traps(args),
            _ => return None,
        }
        Some(Value::code(0))
    }

    pub(super) fn set_options(&mut self, args: &[Value]) {
        let mut is_on = true;
        for (index, arg) in args.iter().map(Value::shown).enumerate() {
            match &*arg {
                "--" => {
                    // A word that is not known may stand for any number of them.
                    let given = &args[index + 1..];
                    let is_known = given.iter().all(|word| word.known().is_some());
                    let list = if is_known { Value::list(given.to_vec()) } else { Value::unknown() };
                    return self.set(ARGUMENTS, list.marked(Marks::of(given)), true);
                }
                "pipefail" | "errexit" | "nounset" | "errtrace" | "allexport" => {
                    self.set(&format!("option {arg}"), Some(is_on).into(), false)
                }
                _ if arg.starts_with(['-', '+']) && !arg.starts_with("--") => {
                    is_on = arg.starts_with('-');
                    let options =
                        [('e', EXIT_ON_ERROR), ('u', EXIT_ON_UNSET), ('E', INHERIT_ERROR_TRAP), ('a', EXPORT_ALL)];
                    for (_, option) in options.into_iter().filter(|(letter, _)| arg.contains(*letter)) {
                        self.set(option, Some(is_on).into(), false);
                    }
                }
                _ => {}
            }
        }
    }

    fn probe(&mut self, tool: &Value) -> Value {
        let name = tool.shown();
        let is_parser = PARSERS.contains(&&*name);
        if is_parser {
            self.note(Note::ProbedTool(name.to_string()));
        }
        let is_there = match &*name {
            name if self.event.missing_tool == Some(name) => Some(false),
            "git" | "bash" | "sh" | "grep" | "sed" | "awk" | "cat" | "timeout" => Some(true),
            _ => (is_parser || self.variable(&format!("{name}()")).is_some()).then_some(true),
        };
        if is_there != Some(false) {
            self.print(&if is_there.is_some() { tool.clone() } else { Value::unknown() });
        }
        let cause = if is_there.is_none() { self.cause(Cause::Program(name.to_string())) } else { Marks::NONE };
        Value::success(is_there).marked(cause)
    }

    fn read(&mut self, builtin: &str, args: &[Value]) -> Value {
        let flags: Vec<_> = args.iter().map(Value::shown).filter(|arg| arg.starts_with('-')).collect();
        let has = |letter| flags.iter().any(|flag| flag.contains(letter));
        let is_name = |arg: &std::sync::Arc<str>| arg.starts_with(|c: char| c.is_alphabetic() || c == '_');
        let names: Vec<_> = args.iter().map(Value::shown).filter(is_name).collect();
        let input = self.state.stdin.clone();
        let text = input.shown();
        // The event is one line, however little of it is known.
        let is_event = text.starts_with("{\"") && input.marks.has(Marks::CALL);
        let reads_to_end = args.iter().any(|arg| matches!(&*arg.shown(), "" | "\0"));
        let stops_early = has('n') || has('N') || (has('d') && !reads_to_end);
        if stops_early {
            self.state.stdin = Value::unknown().marked(input.marks);
        }
        if (text.contains(HOLE) && !is_event) || names.is_empty() || stops_early {
            names.iter().for_each(|name| self.set(name, Value::unknown().marked(input.marks), false));
            return Value::success(None).marked(input.marks);
        }
        let piece = |text: &str| Value::text(text).marked(input.marks);
        if builtin != "read" || has('d') {
            self.take_stdin();
            let is_whole = builtin == "read";
            self.set(&names[0], if is_whole { input.clone() } else { Value::list(text.lines().map(piece)) }, false);
            return Value::code(is_whole.into());
        }
        let (line, rest) = text.split_once('\n').unwrap_or((&text, ""));
        self.state.stdin = piece(rest);
        let separators = self.field_separators();
        let is_space = |letter: char| letter.is_whitespace() && separators.contains(letter);
        let mut rest = line.trim_matches(is_space);
        let mut next_field = |takes_all: bool| {
            let (field, after) =
                rest.split_once(|letter| separators.contains(letter)).filter(|_| !takes_all).unwrap_or((rest, ""));
            let was_empty = std::mem::replace(&mut rest, after.trim_start_matches(is_space)).is_empty();
            (!was_empty).then(|| piece(field))
        };
        for (index, name) in names.iter().enumerate() {
            let value = match has('a') {
                true => Value::list(std::iter::from_fn(|| next_field(false))),
                false => next_field(index + 1 == names.len()).unwrap_or_else(|| piece("")),
            };
            self.set(name, value, false);
        }
        Value::success(Some(text.contains('\n')))
    }

    fn test(&mut self, args: &[Value]) -> Value {
        let shown: Vec<_> = args.iter().map(Value::shown).collect();
        let words: Vec<&str> = shown.iter().map(|word| &**word).collect();
        let text = |index: usize| args[index].edited(str::to_owned);
        let number = |index: usize| args[index].each(|one| one.as_number().map_or_else(Value::unknown, Value::number));
        let mut less = |left, right| self.operate(Operator::Less, &number(left), &number(right)).truth(false);
        let not = |truth: Option<bool>| truth.map(|truth| !truth);
        let truth = match words[..] {
            [] => Some(false),
            [_] => text(0).truth(false),
            [_, "=" | "==", _] => text(0).equals(&text(2)),
            [_, "!=", _] => not(text(0).equals(&text(2))),
            [_, "-eq", _] => number(0).equals(&number(2)),
            [_, "-ne", _] => not(number(0).equals(&number(2))),
            [_, "-lt", _] => less(0, 2),
            [_, "-gt", _] => less(2, 0),
            [_, "-ge", _] => not(less(0, 2)),
            [_, "-le", _] => not(less(2, 0)),
            _ if let Some(at) = connective(&words, "-o").or_else(|| connective(&words, "-a")) => {
                let sides = [self.test(&args[..at]), self.test(&args[at + 1..])];
                let truths = sides.iter().map(|side| side.truth(false));
                let truth = if words[at] == "-o" { value::any(truths) } else { value::all(truths) };
                return Value::success(truth).marked(Marks::of(&sides));
            }
            ["!", ..] => {
                let inner = self.test(&args[1..]);
                return Value::success(not(inner.truth(false))).marked(inner.marks);
            }
            ["-n", _] => text(1).truth(false),
            ["-z", _] => not(text(1).truth(false)),
            ["-t", _] => Some(false),
            ["-e" | "-f" | "-d" | "-r" | "-s" | "-x", _] => {
                let exists = self.exists(&args[1]);
                return Value::success(exists.truth(false)).marked(exists.marks);
            }
            _ => None,
        };
        Value::success(truth).marked(Marks::of(args))
    }
}

/// Whether dash lacks a built-in, or this use of it.
fn differs_in_dash(name: &str, args: &[Value], is_heard: bool) -> bool {
    let any = |is: fn(&str) -> bool| args.iter().any(|arg| is(&arg.shown()));
    match name {
        "source" | "let" | "shopt" | "pushd" | "mapfile" | "readarray" => true,
        "set" => any(|arg| matches!(arg, "pipefail" | "errtrace") || (arg.starts_with('-') && arg.contains('E'))),
        "trap" => any(|arg| arg == "ERR"),
        "test" | "[" => any(|arg| arg == "=="),
        "read" => any(|arg| arg.starts_with('-') && arg.contains(['a', 'd', 'n', 't'])),
        "printf" => any(|arg| arg == "-v"),
        // It prints `-e`, and always resolves escapes. That is harmless in a message.
        "echo" if is_heard || Marks::of(args).has(Marks::CALL) => {
            any(|arg| arg == "-e" || arg.contains(r"\n") || arg.contains(r"\\"))
        }
        _ => false,
    }
}

/// Where `-a` or `-o` joins two tests, as opposed to being an operand. Brackets are not followed.
fn connective(words: &[&str], operator: &str) -> Option<usize> {
    let takes_operand = |word: &str| matches!(word, "=" | "==" | "!=" | "!" | "-n" | "-z");
    let joins = |at: &usize| words[*at] == operator && !takes_operand(words[at - 1]);
    (1..words.len().saturating_sub(1)).find(joins).filter(|_| !words.contains(&"(") && words.len() < 64)
}

pub fn unescape(text: &str) -> String {
    let pieces = text.split(r"\\").map(|piece| piece.replace(r"\n", "\n").replace(r"\t", "\t").replace("\\\"", "\""));
    pieces.collect::<Vec<_>>().join("\\")
}

/// `printf`, whose format is used again while arguments remain.
fn format(args: &[Value]) -> Value {
    let Some((template, rest)) = args.split_first() else { return Value::text("") };
    let (text, mut rest) = (unescape(&template.shown()).replace("%%", "\u{1}"), rest.iter().peekable());
    let mut output = Value::text("").marked(template.marks);
    loop {
        for (index, piece) in text.split('%').enumerate() {
            let mut literal = piece;
            if index > 0 {
                let argument = rest.next().cloned().unwrap_or_else(|| Value::text(""));
                let argument = if piece.starts_with('b') { argument.edited(unescape) } else { argument };
                let is_plain = piece.starts_with(['s', 'd', 'b']);
                output = output.followed_by(&if is_plain { argument } else { Value::unknown().marked(argument.marks) });
                literal = piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, after)| after);
            }
            output = output.followed_by(&Value::text(literal.replace('\u{1}', "%")));
        }
        if rest.peek().is_none() || !text.contains('%') {
            return output;
        }
    }
}
