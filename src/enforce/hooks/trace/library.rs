//! The built-in names and standard functions of Python and JavaScript that hooks rely on.

use std::sync::Arc;

use super::calls::{Arguments, awaited};
use super::jq::indented;
use super::listeners::TIMER;
use super::methods::{join_paths, joined};
use super::modules::SEARCH_PATH;
use super::pattern::{self, Pattern, Syntax};
use super::scripts::{self, HOME};
use super::shell::ARGUMENTS;
use super::value::{Data, Form, HOLE, Marks, Value};
use super::{Cause, Phantom, Tracer};
use crate::parse::program::CLASS;
use crate::paths::file_name;

const RESOLVED: &str = "resolved promise";

impl Tracer<'_> {
    /// A name that the script does not define, or a path into a library.
    pub(super) fn global(&mut self, name: &str) -> Value {
        let file = || Value::text(&self.scripts.get(self.frame.script).path);
        if let Some(variable) = name
            .strip_prefix("process.env.")
            .or(name.strip_prefix("os.environ.").filter(|key| !matches!(*key, "get" | "copy")))
        {
            return self.environment(variable, false).unwrap_or_else(Value::null);
        }
        match name {
            "__file__" | "__filename" | "import.meta.url" | "import.meta.filename" => file(),
            "__dirname" | "import.meta.dirname" | "import.meta.dir" => {
                file().edited(|path| scripts::parent(path).into())
            }
            "require.main" => Value::library(if self.variable("__name__") == Some(Value::text("__main__")) {
                "module"
            } else {
                "main"
            }),
            "import.meta.main" => Some(self.frame.scope == self.frame.globals).into(),
            "process.stdin.isTTY" => Value::null(),
            "sys.argv" | "process.argv" => {
                let opening = [Value::text("node"), self.variable("0").unwrap_or_default()];
                let given = self.variable(ARGUMENTS).unwrap_or_default();
                let given = match given.items().unwrap_or_default() {
                    [] => self.phantom(Phantom::Arguments).into_iter().collect(),
                    given => given.to_vec(),
                };
                let is_inline = opening[1].shown().is_empty() && self.is_javascript();
                let opening = if is_inline { &opening[..1] } else { &opening[usize::from(name == "sys.argv")..] };
                Value::list(opening.iter().cloned().chain(given))
            }
            "re.I" | "re.IGNORECASE" => Value::text("i"),
            "re.M" | "re.MULTILINE" => Value::text("m"),
            "re.S" | "re.DOTALL" => Value::text("s"),
            "re.X" | "re.VERBOSE" => Value::text("x"),
            _ => Value::library(name),
        }
    }

    pub(super) fn call_library(&mut self, name: &str, arguments: &Arguments) -> Value {
        let result = self
            .device_function(name, arguments)
            .or_else(|| self.output_function(name, arguments))
            .or_else(|| self.input_function(name, arguments))
            .or_else(|| self.control_function(name, arguments))
            .or_else(|| self.path_function(name, arguments))
            .or_else(|| self.pattern_function(name, arguments))
            .or_else(|| self.data_function(name, arguments));
        result.unwrap_or_else(|| self.unknown_call(arguments))
    }

    /// A call that is not modelled. It may call back any function that it is handed.
    pub(super) fn unknown_call(&mut self, arguments: &Arguments) -> Value {
        let unknown = Value::unknown().marked(arguments.marks());
        for callback in arguments.listed.iter().filter(|argument| matches!(argument.data, Data::Function(_))) {
            self.maybe(unknown.marks, |this| this.call(callback, &Arguments::of(vec![unknown.clone(); 3])));
        }
        unknown
    }

    /// Exits, promises, imports and other programs.
    fn control_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        match name {
            "os._exit" if self.frame.is_guarded => return Some(self.doubt_here("exits past its handlers")),
            "sys.exit" | "exit" | "quit" | "os._exit" | "SystemExit" | "process.exit" | "Deno.exit" => {
                let code = match (&first.data, arguments.named("code")) {
                    (_, Some(code)) => code.clone(),
                    (Data::Null, _) if self.is_javascript() => self.state.status.clone(),
                    // To Python any text is a message, though it be a digit.
                    (Data::Text(_), _) if !self.is_javascript() => {
                        self.complain(&first);
                        Value::number(1).marked(first.marks)
                    }
                    _ => first,
                };
                self.exit(&code);
            }
            "Promise" => {
                self.set(RESOLVED, Value::list([]), false);
                self.call(&first, &Arguments::of([Value::library("Promise.settle"), Value::library("Promise.reject")]));
                self.deliver_input();
                let settled = self.variable(RESOLVED).unwrap_or_default();
                return Some(
                    settled.each(|results| results.items().and_then(<[Value]>::first).cloned().unwrap_or_default()),
                );
            }
            "Promise.settle" => self.append_to(RESOLVED, awaited(&first)),
            "sys.path.insert" | "sys.path.append" => self.append_to(SEARCH_PATH, arguments.listed.last()?.clone()),
            "require" | "import" => return Some(self.import(&first.shown(), None)),
            "setTimeout" | "setImmediate" | "process.nextTick" => {
                self.listen(TIMER, first.clone());
                return Some(first);
            }
            "clearTimeout" => self.clear_timer(&first),
            "process.on" | "process.once" => self.listen(&first.shown(), arguments.at(1)),
            "signal.signal" => {}
            "eval" | "exec" | "os.execv" | "os.execvp" | "__import__" => {
                return Some(self.doubt_here("runs code that could not be read"));
            }
            _ if name.starts_with("subprocess.")
                || name.starts_with("child_process.")
                || name.starts_with("Bun.spawn") =>
            {
                // Another program that is handed the event may be the real gate.
                let input =
                    arguments.named("input").or(arguments.listed.last().and_then(|options| options.field("input")));
                let command = first.items().and_then(<[Value]>::first).unwrap_or(&first).shown();
                let program = file_name(command.split_whitespace().next().unwrap_or(HOLE)).to_owned();
                let marks = match input.is_some_and(|input| input.marks.has(Marks::CALL)) {
                    true => Marks::UNREAD | self.cause(Cause::UnreadProgram(program)),
                    false => self.cause(Cause::Program(program)),
                };
                self.may_throw(marks);
                return Some(self.unknown_call(arguments).marked(marks));
            }
            _ => return None,
        }
        Some(Value::null())
    }

    pub(super) fn append_to(&mut self, list: &str, item: Value) {
        let before = self.variable(list).unwrap_or_else(|| Value::list([]));
        let after = before.each(|one| Value::list(one.items().unwrap_or_default().iter().chain([&item]).cloned()));
        self.set(list, after, false);
    }

    fn path_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        Some(match name.trim_start_matches("os.") {
            "environ.get" | "getenv" => {
                let default = arguments.at(1);
                self.environment(&first.known()?, default.truth(false) == Some(true)).unwrap_or(default)
            }
            "getcwd" | "process.cwd" | "pathlib.Path.cwd" => Value::text(self.absolute(".")),
            "homedir" | "pathlib.Path.home" => Value::text(HOME),
            "tmpdir" | "tempfile.gettempdir" => Value::text("/tmp"),
            "path.join" | "pathlib.Path" | "pathlib.PurePath" | "url.fileURLToPath" => join_paths(&arguments.listed),
            "path.resolve" | "path.abspath" | "path.realpath" | "fs.realpathSync" => {
                join_paths(&arguments.listed).edited(|path| self.absolute(path))
            }
            "path.expanduser" => {
                first.edited(|path| path.strip_prefix('~').map_or(path.into(), |rest| format!("{HOME}{rest}")))
            }
            "path.dirname" => first.edited(|path| scripts::parent(path).into()),
            "path.basename" if arguments.listed.len() == 1 => first.edited(|path| file_name(path).into()),
            "path.exists" | "path.isfile" | "path.isdir" | "fs.existsSync" => self.exists(&first),
            _ => return None,
        })
    }

    fn pattern_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let compiled = |flags: Option<&Value>| match &first.data {
            Data::Pattern(_) => first.clone(),
            _ => {
                let flags = flags.map_or("".into(), Value::shown);
                let source = first.known().filter(|_| !flags.contains(HOLE));
                Value::from(Data::Pattern(Arc::new(Pattern::new(source.as_deref(), Syntax::Perl, &flags))))
                    .sited(first.site)
            }
        };
        let result = match name {
            "re.compile" | "RegExp" => self.checked(compiled(arguments.named("flags").or(arguments.listed.get(1)))),
            "re.escape" => first.edited(pattern::escape),
            "re.search" | "re.match" | "re.fullmatch" | "re.findall" | "re.finditer" | "re.sub" | "re.split" => {
                let flags_at = match name {
                    "re.sub" => 4,
                    "re.split" => 3,
                    _ => 2,
                };
                let pattern = self.checked(compiled(arguments.named("flags").or(arguments.listed.get(flags_at))));
                let listed = arguments.listed.iter().take(flags_at).skip(1).cloned().collect();
                self.method(&pattern, &name[3..], &Arguments { listed, named: arguments.named.clone() }).0
            }
            "fnmatch.fnmatch" | "fnmatch.fnmatchcase" => {
                let glob = arguments.at(1);
                let pattern =
                    Pattern { source: glob.known().map(|glob| pattern::glob(&glob, true)), flags: "s".into() };
                self.search(&pattern.wrapped("^", "$"), glob.site, &first)
            }
            _ => return None,
        };
        Some(result.marked(arguments.marks()))
    }

    fn data_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let result = match name {
            "json.dumps" | "JSON.stringify" => {
                let first = if self.is_javascript() { without_undefined(&first) } else { first };
                let indent = arguments.named("indent").or(arguments.listed.get(2));
                return Some(match indent.filter(|it| it.data != Data::Null) {
                    Some(_) => first.json_text().edited(indented),
                    None if self.is_javascript() || arguments.named("separators").is_some() => first.json_text(),
                    None => first.json_text().edited(spaced),
                });
            }
            "await" => return Some(awaited(&first)),
            "shlex.split" | "shlex.shlex" => self.lex(name, arguments)?,
            "collections.namedtuple" => {
                let fields = arguments.at(1).items().map_or(arguments.at(1), |names| joined(names, " ")).known()?;
                let names = [CLASS].into_iter().chain(fields.split([' ', ',']).filter(|name| !name.is_empty()));
                Value::map(names.map(|name| (name.into(), Value::null())))
            }
            "str" | "String" => first.edited(str::to_owned),
            "bool" | "Boolean" => self.truth(&first).into(),
            "int" | "Number" | "parseInt" => Value::number(first.as_number()?),
            "len" => {
                first.each(|one| self.sequence(one).map_or_else(Value::unknown, |items| Value::number(items.len())))
            }
            "dict" if arguments.listed.len() < 2 => {
                let start = match first.data {
                    Data::Map(_) => self.method(&first, "copy", &Arguments::default()).0,
                    _ => self.sequence(&first)?.iter().try_fold(Value::map([]), |map, pair| match pair.items()? {
                        [key, value] => Some(map.with_field(&key.as_key(), value)),
                        _ => None,
                    })?,
                };
                arguments.named.iter().fold(start, |map, (key, value)| map.with_field(key, value))
            }
            "Object.freeze" | "asyncio.run" | "Promise.resolve" | "Buffer.from" | "typing.cast" => {
                return arguments.listed.last().cloned();
            }
            "Buffer.concat" => joined(first.items()?, ""),
            "Object.entries" | "Object.keys" | "Object.values" => {
                self.method(&first, &name[7..], &Arguments::default()).0
            }
            "typeof" => first.each(|one| match type_names(one) {
                Some([_, name]) => Value::text(name),
                None if one.data == Data::Null => {
                    Value::text(if one.form == Form::StrictNull { "object" } else { "undefined" })
                }
                None => Value::unknown(),
            }),
            "isinstance" | "Array.isArray" => {
                let wanted = if name == "isinstance" { arguments.at(1) } else { Value::library("list") };
                let wanted = wanted.items().unwrap_or(std::slice::from_ref(&wanted));
                wanted.iter().all(|one| matches!(one.data, Data::Library(_))).then_some(())?;
                first.each(|one| type_names(one).map(|[name, _]| wanted.contains(&Value::library(name))).into())
            }
            _ => self.sequence_function(name, arguments)?,
        };
        Some(result.marked(arguments.marks()))
    }
}

/// `JSON.stringify` leaves out a key whose value is `undefined`.
fn without_undefined(value: &Value) -> Value {
    value.each(|one| {
        let Data::Map(entries) = &one.data else { return one.clone() };
        let defined = entries.iter().filter(|(_, value)| *value != Value::null());
        Value::map(defined.map(|(key, value)| (key.clone(), without_undefined(value)))).marked(one.marks)
    })
}

/// JSON on one line, with Python's space after each comma and colon.
fn spaced(json: &str) -> String {
    indented(json).replace(",\n", ", \n").lines().map(str::trim_start).collect()
}

/// A value's type in Python and in JavaScript.
fn type_names(value: &Value) -> Option<[&'static str; 2]> {
    match value.data {
        Data::Text(_) => Some(["str", "string"]),
        Data::Map(_) => Some(["dict", "object"]),
        Data::List(_) => Some(["list", "object"]),
        Data::Bool(_) => Some(["bool", "boolean"]),
        Data::Number(_) => Some(["int", "number"]),
        _ => None,
    }
}
