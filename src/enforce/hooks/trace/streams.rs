//! How Python and JavaScript read the event and files, and print their answer.

use super::Tracer;
use super::calls::Arguments;
use super::listeners::{END_OF_INPUT, INPUT};
use super::methods::joined;
use super::value::{Data, Marks, Value};
use crate::parse::program::Leave;

impl Tracer<'_> {
    pub(super) fn output_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        let line = || joined(&arguments.listed, " ").followed_by(&Value::text("\n"));
        match name {
            "print" if is_stream(arguments.named("file"), "stderr") => self.complain(&line()),
            "print" if arguments.named("file").is_some() && !is_stream(arguments.named("file"), "stdout") => {}
            "print" | "console.log" | "console.info" => self.print(&line()),
            "console.error" | "console.warn" => self.complain(&line()),
            "sys.stdout.write"
            | "sys.stdout.buffer.write"
            | "process.stdout.write"
            | "sys.stderr.write"
            | "process.stderr.write" => {
                if name.contains("stderr") {
                    self.complain(&first)
                } else {
                    self.print(&first)
                }
                if let Some(when_written) = arguments.listed.last().filter(|it| matches!(it.data, Data::Function(_))) {
                    self.call(when_written, &Arguments::default());
                }
            }
            "fs.writeSync" | "fs.writeFileSync" | "os.write" if first.as_number() == Some(1) => {
                self.print(&arguments.at(1))
            }
            "json.dump" if is_stream(arguments.listed.get(1), "stdout") => self.print(&first.json_text()),
            "json.dump" if is_stream(arguments.listed.get(1), "stderr") => self.complain(&first.json_text()),
            _ => return None,
        }
        Some(Value::null())
    }

    pub(super) fn input_function(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.at(0);
        Some(match name {
            "process.stdin.read" if self.state.stdin.shown().is_empty() => Value::strict_null(),
            "sys.stdin.read"
            | "sys.stdin.buffer.read"
            | "sys.stdin.readline"
            | "input"
            | "process.stdin.read"
            | "Bun.stdin.text" => self.take_stdin(),
            "sys.stdin.isatty" => Some(false).into(),
            "json.load" | "json.loads" | "JSON.parse" | "Bun.stdin.json" => {
                let text =
                    if is_stream(Some(&first), "stdin") || name.starts_with("Bun") { self.take_stdin() } else { first };
                let parsed = text.alternatives().iter().filter_map(Value::parsed_json).collect::<Vec<_>>();
                if parsed.is_empty() { self.leave(Leave::Throw, Value::unknown()) } else { Value::either(parsed) }
            }
            "open" | "io.open" if arguments.at(1).shown().contains(['w', 'a']) => Value::unknown(),
            "open" | "io.open" | "fs.readFileSync" | "fs.readFile" | "fs.promises.readFile" | "fs.statSync" => {
                if matches!(&first.data, Data::Library(name) if name.contains("stdin")) {
                    self.take_stdin()
                } else {
                    self.contents(&first)
                }
            }
            "process.stdin.on" | "process.stdin.once" => {
                match &*first.shown() {
                    "data" => self.listen(INPUT, arguments.at(1)),
                    "readable" => drop(self.call(&arguments.at(1), &Arguments::default())),
                    "end" | "close" => self.listen(END_OF_INPUT, arguments.at(1)),
                    _ => {}
                }
                Value::library("process.stdin")
            }
            "process.stdin.setEncoding" | "process.stdin.resume" => Value::library("process.stdin"),
            _ => return None,
        })
    }

    pub(super) fn contents(&mut self, path: &Value) -> Value {
        let Some(text) = self.read_file(path) else { return self.leave(Leave::Throw, Value::unknown()) };
        if text.data == Data::Unknown && !text.marks.has(Marks::PHANTOM) {
            self.may_throw(text.marks);
        }
        text
    }
}

fn is_stream(value: Option<&Value>, stream: &str) -> bool {
    value.is_some_and(|value| matches!(&value.data, Data::Library(name) if name.ends_with(stream)))
}
