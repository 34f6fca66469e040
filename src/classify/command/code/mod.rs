//! The plain cases of Python, JavaScript and their kin: calls that run commands, delete, query or make requests.

mod browser;
mod files;
mod imports;
mod processes;
mod runners;
mod services;

use std::collections::BTreeSet;

use runners::Runners;
pub use services::names_outward;
use services::{base_of, libraries_of, request_in};

use super::expand::is_known;
use super::rehearsal::looking_argument;
use super::walker::Provenance;
use super::words::{NAME_BYTES, SUBCOMMANDS};
use super::{Basis, Origin, Stream, Walker};
use crate::catalog::{Args, Phrase, Runs, SCRIPT_FAMILY, lists, name_tokens};
use crate::parse::code::{self, Argument, Call, Code, Program, Start};

/// With more arguments than this, no option is ruled out.
const OPTIONS: usize = 64;

/// Why a program's text is read.
#[derive(Clone, Copy)]
pub enum Role<'r> {
    Main(&'r Start<'r>),
    /// Another calls these functions.
    Module(&'r BTreeSet<&'r str>),
}

impl Walker<'_> {
    pub fn code(&mut self, text: &str, hash_comments: bool, provenance: Provenance) {
        if !self.spend(text.len() / 8) {
            return;
        }
        let arguments = self.shell.arguments.sure().unwrap_or_default().to_vec();
        // In `--env build`, the word is no subcommand. In `--action read`, it is.
        let args = Args::unlisted(&arguments);
        let is_value = |position: usize| {
            let option = || arguments[args.operands[position] - 1].trim_start_matches('-');
            args.may_be_value(position) && !lists::SWITCHES.has(option()) && !matches!(option(), "action" | "command")
        };
        let count = if (0..args.operands.len()).all(is_value) { 0 } else { SUBCOMMANDS };
        let operands = args.operands_from(0).take(count);
        // Only a word that the code holds can be one of its subcommands.
        let is_held = |word: &str| word.len() < NAME_BYTES && word.split(['-', '_']).all(|part| text.contains(part));
        let operands: Vec<_> =
            operands.map(|word| is_known(word).then(|| if is_held(word) { word } else { "" })).collect();
        let operands = if operands.iter().flatten().all(|word| word.is_empty()) { &[] } else { &operands[..] };
        let options = self
            .shell
            .arguments
            .sure()
            .and_then(|_| self.plain_options(&arguments))
            .filter(|_| code::has_switches(text));
        let rehearsal = looking_argument(&arguments).map(String::as_str).filter(|word| word.starts_with('-'));
        let start = Start { operands, options: options.as_deref(), rehearsal };
        let read = |walker: &mut Self| {
            walker.run_program(text, hash_comments, Role::Main(&start), provenance);
            Stream::Unknown
        };
        // Only scripts start one program again and again.
        _ = if self.chain.is_empty() {
            read(self)
        } else {
            self.remembered(&format!("{start:?}{text}"), &Stream::Empty, read)
        };
    }

    pub fn run_program(&mut self, text: &str, hash_comments: bool, role: Role, provenance: Provenance) {
        let is_affordable = self.spend(4 * text.len());
        let parse = || is_affordable.then(|| Code::parse(text, hash_comments));
        let Some(code) = self.parses.programs.get(hash_comments, text, parse) else { return };
        code.with_dependent(|_, program| {
            let unreached = match role {
                Role::Main(start) => program.outline.unreached_lines(start),
                Role::Module(wanted) => program.lines_outside(wanted),
            };
            let is_main = matches!(role, Role::Main(_));
            let libraries = libraries_of(program);
            if program.calls.iter().any(|call| !unreached.contains(&call.line)) {
                self.judge_calls(program, &libraries, &unreached, is_main, provenance);
            }
            if is_main {
                self.follow_sql_files(program, &unreached, provenance);
            }
            let has_imports = is_main && self.follow_imports(program, hash_comments, &unreached);
            let may_unlink = (self.shell.errand.discards || self.shell.live)
                && program.names.iter().any(|name| lists::UNLINKING_NAMES.has(name));
            self.doubts += usize::from(has_imports || may_unlink || !libraries.is_empty());
        });
    }

    /// A program that runs a variable as SQL is taken to run the SQL files that it names.
    fn follow_sql_files(&mut self, program: &Program, unreached: &BTreeSet<usize>, provenance: Provenance) {
        let runs_a_variable = |call: &Call| {
            !unreached.contains(&call.line)
                && lists::SQL_FILE_CALLS.has(call.names.last().map_or("", String::as_str))
                // A regular expression has an `exec` too.
                && (!call.spelt.ends_with(".exec") || lists::SQL_HANDLES.has_word_of(&call.spelt))
                && statement_of(call).is_some_and(|text| text.starts_with("${") && !text.contains(' '))
        };
        let is_in_memory = || program.strings.iter().any(|text| text == ":memory:");
        if program.sql_files.is_empty() || is_in_memory() || !program.calls.iter().any(runs_a_variable) {
            return;
        }
        for (path, &line) in program.sql_files.iter().filter(|(_, line)| !unreached.contains(line)) {
            let path = self.placed(path);
            if self.read(&path).is_some() {
                self.locate(provenance, self.span.clone(), line);
                self.feed(Runs::Sql, &Stream::File(path), &[]);
            }
        }
    }

    /// The program's options, if no unknown word could be another. A sentence that names a script often leaves them out.
    fn plain_options<'w>(&self, arguments: &'w [String]) -> Option<Vec<&'w str>> {
        let options: Vec<_> = arguments.iter().map(String::as_str).filter(|word| word.starts_with('-')).collect();
        let may_be_one = |word: &String| word.trim_start_matches('-').starts_with('$');
        let may_have_more = self.shell.may_lose_options
            || (options.is_empty() && self.context.origin == Origin::Document && self.chain.len() <= 1)
            || arguments.len() > OPTIONS
            || arguments.iter().any(may_be_one);
        (!may_have_more).then_some(options)
    }

    /// What a module does to files is not judged, since it is mostly handed their paths. Nor is its SQL, which is mostly
    /// an application's everyday work.
    fn judge_calls(
        &mut self,
        program: &Program,
        libraries: &[String],
        unreached: &BTreeSet<usize>,
        is_main: bool,
        provenance: Provenance,
    ) {
        let mut harmless = BTreeSet::new();
        let (runners, base) = (Runners::of(program), base_of(program));
        let is_inline = provenance == Provenance::Argument;
        let may_move = is_main && files::may_move(program);
        let posting = browser::posting_click(program, |call| !unreached.contains(&call.line));
        for (index, call) in program.calls.iter().enumerate().filter(|(_, call)| !unreached.contains(&call.line)) {
            self.locate(provenance, self.span.clone(), call.line);
            if is_main && self.judge_files(program, index, is_inline, may_move) {
                continue;
            }
            if posting == Some(index) {
                self.judge_as("code:", &["post".into(), "by-browser".into()], &[format!("{}()", call.spelt)]);
            } else if is_main || !is_query(call) {
                let before = self.found.effects.len();
                self.start_processes(call, &runners);
                let first = self.found.effects.len();
                let updates = is_main && !libraries.is_empty() && call.spelt.ends_with(".update");
                let is_repeated = updates && program.outline.is_in_a_loop(call.line);
                let repeated = is_repeated.then(|| [libraries, &["--in-a-loop".to_owned()]].concat());
                self.call(call, repeated.as_deref().unwrap_or(libraries), base, &mut harmless);
                if self.found.effects.len() > first && program.outline.only_serves(call.line) {
                    self.excuse_serving(first);
                }
                if is_inline && self.chain.is_empty() && self.found.effects.len() == before {
                    self.judge_imported(call, program);
                }
            }
        }
    }

    /// `python -c "from shop import send_invoice; send_invoice(7)"` uses a function as another call would a script.
    fn judge_imported(&mut self, call: &Call, program: &Program) {
        let [name] = &call.names[..] else { return };
        if name.contains('_') && self.spend(program.names.len()) && !program.names.iter().any(|it| *it == "def") {
            let words: Vec<_> = name_tokens(name).take(SUBCOMMANDS).collect();
            let verb = Phrase { words: &words, names_tool: true, ..Phrase::default() }.verb();
            self.report_verb(verb, SCRIPT_FAMILY, Basis::Words, &[format!("{name}(…)")]);
        }
    }

    /// `harmless` holds the names of the calls that have been looked up in vain.
    fn call(&mut self, call: &Call, libraries: &[String], base: &str, harmless: &mut BTreeSet<Vec<String>>) {
        let name = call.names.last().map_or("", String::as_str);
        let first = call.arguments.first().and_then(|argument| argument.items.first()).map_or("", String::as_str);
        let argument = if is_known(first) || first.contains("://") {
            &first[..first.floor_char_boundary(120)]
        } else {
            &shown(first)
        };
        let shown = [format!("{}({argument})", call.spelt)];
        if let Some(statement) = statement_of(call) {
            let before = self.found.effects.len();
            self.sql(statement, Provenance::Argument);
            // A query builder's expression is no text to show.
            for effect in self.found.effects[before..].iter_mut().filter(|_| !statement.contains(' ')) {
                effect.words = shown.to_vec();
            }
        }
        // Supabase runs a text through a function of the project's, such as `exec_sql`.
        if name == "rpc" && name_tokens(first).any(|word| word == "sql") {
            let field = |given| ["sql", "query", "sql_query"].into_iter().find_map(|key| field_of(given, key));
            let text = call.arguments.get(1).and_then(field).filter(|text| text.contains(' '));
            self.feed(Runs::Sql, &text.map_or(Stream::Unknown, |it| Stream::Text(it.into())), &shown);
        }
        if let Some((method, url)) = request_in(call, libraries, base) {
            return self.request(method, &url, "", &shown);
        }
        // Its own name, then the chain that leads to it, nearest first, then `()` if it is given nothing, then the
        // program's libraries.
        let empty = call.arguments.is_empty().then(|| "()".to_owned());
        let terms: Vec<_> = call.names.iter().rev().cloned().chain(empty).chain(libraries.iter().cloned()).collect();
        if !harmless.contains(&terms) && !self.judge_as("code:", &terms, &shown) {
            harmless.insert(terms);
        }
        // These name what they do in a field: `runCommand({drop: "orders"})`.
        if lists::COMMAND_CALLS.has(name) || ["db.command", "admin.command"].iter().any(|it| call.spelt.ends_with(it)) {
            let command = first.split(':').next().unwrap_or_default();
            self.judge_as("code:", &[command.to_owned(), "db".to_owned()], &shown);
        }
    }
}

/// The SQL that a call may run. It may follow a connection or a context, or be a field.
fn statement_of<'c>(call: &'c Call) -> Option<&'c str> {
    let first = call.arguments.first().filter(|_| call.names.last().is_some_and(|it| lists::SQL_CALLS.has(it)))?;
    let is_handle = matches!(&first.items[..], [name] if !name.contains(' ') && lists::SQL_HANDLES.has_word_of(name));
    let argument = call.arguments.get(1).filter(|second| is_handle && !second.is_list).unwrap_or(first);
    ["text", "sql", "query"].into_iter().find_map(|key| field_of(argument, key)).or(Some(argument.items.first()?))
}

/// SQL, as text or as a query builder has it.
fn is_query(call: &Call) -> bool {
    statement_of(call).is_some_and(|text| text.trim_start().starts_with(char::is_uppercase))
        || matches!(&*call.spelt, "db.delete" | "tx.delete" | "delete")
        || matches!(&call.names[..], [.., client, _, verb] if client == "prisma" && verb == "delete")
}

/// A path without the expression that leads to its known end.
fn shown(path: &str) -> String {
    let known_end = |end: usize| Some(&path[end + 1..]).filter(|rest| rest.starts_with(['/', '.'])).unwrap_or_default();
    path.rfind(['}', ')']).map_or(path.to_owned(), |end| format!("…{}", known_end(end)))
}

/// The value of a keyword argument, or of a field of an object.
pub fn field_of<'a>(argument: &'a Argument, key: &str) -> Option<&'a str> {
    if argument.keyword.as_deref() == Some(key) {
        return argument.items.first().map(String::as_str);
    }
    argument.items.iter().filter(|_| argument.is_list).find_map(|item| item.strip_prefix(key)?.strip_prefix(':'))
}
