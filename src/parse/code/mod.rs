//! The calls and strings of a program in Python, JavaScript, Ruby, Perl, PHP or a language like them.
//!
//! Any text gives a result, with no control flow. Hooks need more, and are read by [`super::program`].

mod arms;
mod branches;
mod dry_run;
mod library;
mod lines;
mod links;
mod locals;
mod loops;
mod plain_forms;
mod powershell;
mod routes;
mod subcommands;
mod switches;
mod tables;
mod tokens;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use branches::Branches;
pub use dry_run::stops_at;
use locals::Locals;
use loops::Loops;
pub use powershell::left_out_by;
use subcommands::Outline;
pub use subcommands::Start;
pub use switches::has_switches;
use tables::Tables;
use tokens::{Token, tokenize};
pub use values::OWN_FOLDER;
use values::arguments;

/// How many tokens of a call's arguments are read, which keeps nested calls linear.
const ARGUMENT_TOKENS: usize = 120;
/// How much is kept of what else its calls may be given, in branches, loops and tables.
const OTHER_READINGS_BYTES: usize = 4 << 20;
/// How many names of a chain such as `a.b().c()` are kept.
const CHAIN_NAMES: usize = 6;
/// How many of a function's parameters are kept.
const PARAMETERS: usize = 4;

self_cell::self_cell!(
    /// A program that owns its text.
    pub struct Code {
        owner: Box<str>,
        #[not_covariant]
        dependent: Program,
    }
    impl {Debug}
);

impl Code {
    pub fn parse(text: &str, hash_comments: bool) -> Self {
        Self::new(text.into(), |text| parse(text, hash_comments))
    }
}

#[derive(Debug, Default)]
pub struct Program<'a> {
    pub calls: Vec<Call<'a>>,
    pub strings: Vec<String>,
    /// The paths of SQL files that it keeps in variables or hands to calls, each with the line that first has it.
    pub sql_files: BTreeMap<String, usize>,
    pub names: BTreeSet<&'a str>,
    /// The modules that it imports, as paths. What Python imports from one may be a module too, and is listed after it.
    pub modules: Vec<String>,
    /// The line on which each of those is imported.
    import_lines: Vec<usize>,
    pub outline: Outline<'a>,
}

#[derive(Debug)]
pub struct Call<'a> {
    /// The chain that leads to it, in lower case and ending in its own name: `shutil`, `rmtree`.
    pub names: Vec<String>,
    /// The same as the author wrote it: `fs.rmSync`.
    pub spelt: String,
    pub arguments: Vec<Argument>,
    pub line: usize,
    /// The function whose definition began last before it.
    pub after: Option<Definition<'a>>,
}

#[derive(Debug, Clone)]
pub struct Definition<'a> {
    pub name: &'a str,
    pub parameters: Arc<[&'a str]>,
}

/// An expression, reduced to its strings. What is not known stands as `$name`.
#[derive(Debug, Default, Clone)]
pub struct Argument {
    pub keyword: Option<String>,
    /// One for each element of a list or field of an object; otherwise one.
    pub items: Vec<String>,
    pub is_list: bool,
}

/// `hash_comments` tells Python, Ruby and Perl, where backticks run a command, from the C family.
pub fn parse(text: &str, hash_comments: bool) -> Program<'_> {
    let (tokens, lines) = tokenize(text, hash_comments).into_iter().unzip();
    let (tokens, lines) = plain_forms::rewritten(tokens, lines);
    let mut program = Program { outline: Outline::of(text), ..Program::default() };
    let mut constants = BTreeMap::new();
    let mut chain: Vec<&str> = Vec::new();
    let mut outer_chains = Vec::new();
    let mut after = None;
    let mut loops = Loops::default();
    let mut branches = Branches::default();
    let mut locals = Locals::default();
    // Python declares a variable by assigning to it.
    let assigning_declares = text.contains("def ") && !text.contains("global ");
    let mut tables = Tables::default();
    let mut aliases = BTreeMap::new();
    let mut bytes_left = OTHER_READINGS_BYTES;
    for (at, token) in tokens.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let rest = &tokens[at + 1..tokens.len().min(at + ARGUMENT_TOKENS)];
        match token {
            Token::Text(text) => program.strings.push(text.clone()),
            Token::Mark(b'(') => outer_chains.push(chain.clone()),
            Token::Mark(b')') => chain = outer_chains.pop().unwrap_or_default(),
            Token::Mark(b'[') => loops.note_list(at, &tokens[at..=at + rest.len()], &constants),
            Token::Mark(_) => {}
            Token::Name(name) => {
                let is_member = before == Some(&Token::Mark(b'.'));
                chain.drain(..if is_member { chain.len().saturating_sub(CHAIN_NAMES) } else { chain.len() });
                chain.push(name);
                program.names.insert(name);
                program.outline.names.push((lines[at], name));
                program.modules.extend(imported(name, before, rest));
                program.import_lines.resize(program.modules.len(), lines[at]);
                branches.grow(name, rest, &mut constants);
                tables.note(name, &tokens[at + 1..], &constants);
                aliases.extend(alias(name, rest));
                loops.note(at, name, rest, &constants);
                let arguments = match rest {
                    _ if matches!(before, Some(Token::Name("def" | "function" | "sub" | "class" | "fn" | "func"))) => {
                        branches.forget(&locals.end(lines[at], &program.outline, &mut constants));
                        after = parameters_of(rest).map(|parameters| Definition { name, parameters });
                        continue;
                    }
                    [Token::Mark(b'='), value @ ..] if !matches!(value, [Token::Mark(b'='), ..]) => {
                        let is_new = matches!(before, Some(Token::Name("const" | "let" | "var")));
                        if outer_chains.is_empty() || is_new {
                            after = arrow_parameters(value).map(|parameters| Definition { name, parameters }).or(after);
                            if is_new || (assigning_declares && !is_member) {
                                locals.note(name, lines[at], &program.outline, &constants);
                            }
                            branches.assign(name, value, (lines[at], is_new), &program.outline, &mut constants);
                            program.note_sql_file(constants.get(name), lines[at]);
                        }
                        continue;
                    }
                    [Token::Mark(b'('), inside @ ..] if !hash_comments && is_a_method(name, before, inside) => {
                        after = parameters_of(rest).map(|parameters| Definition { name, parameters });
                        continue;
                    }
                    [Token::Mark(b'('), inside @ ..] => arguments(inside, &constants, false),
                    // Ruby and Perl call without brackets.
                    [Token::Text(_) | Token::Name("glob"), ..] => arguments(rest, &constants, true),
                    [] | [Token::Mark(b'\n' | b';' | b'}'), ..] if is_member && hash_comments => Vec::new(),
                    _ => continue,
                };
                program.note_sql_file(arguments.first(), lines[at]);
                let inside = rest.strip_prefix(&[Token::Mark(b'(')]).unwrap_or_default();
                let (mut readings, mut is_whole) = (Vec::new(), false);
                if bytes_left > 0 {
                    (readings, is_whole) = loops.handed(at, inside, &mut constants);
                    let others = arguments.get(1..).unwrap_or_default();
                    readings.extend(tables.handed(inside).into_iter().map(|it| [&[it], others].concat()));
                    readings.extend(branches.handed(inside, lines[at], &program.outline, &mut constants));
                    let filled = readings.iter().chain([&arguments]).flat_map(|it| branches.filled(it, &constants));
                    readings.extend(filled.collect::<Vec<_>>());
                    let items = readings.iter().flatten().flat_map(|argument| &argument.items);
                    bytes_left = bytes_left.saturating_sub(items.map(|item| item.len() + 64).sum());
                }
                for arguments in (!is_whole).then_some(arguments).into_iter().chain(readings) {
                    let meant = |name| aliases.get(name).filter(|_| chain.len() == 1).unwrap_or(name);
                    let names = chain.iter().map(|name| meant(name).to_ascii_lowercase()).collect();
                    program.calls.push(Call {
                        names,
                        spelt: chain.join("."),
                        arguments,
                        line: lines[at],
                        after: after.clone(),
                    });
                }
            }
        }
    }
    program
}

impl Program<'_> {
    fn note_sql_file(&mut self, value: Option<&Argument>, line: usize) {
        for path in value.into_iter().flat_map(|value| &value.items) {
            if path.ends_with(".sql") && !path.contains(' ') {
                self.sql_files.entry(path.clone()).or_insert(line);
            }
        }
    }
}

/// Whether a name and its bracket declare a method: `remove(id) {`, or `remove(id: string): void`.
fn is_a_method(name: &str, before: Option<&Token>, inside: &[Token]) -> bool {
    use Token::{Mark, Name};
    let inside = inside.strip_prefix(&[Mark(b'\n')]).unwrap_or(inside);
    let mut depth = 1;
    let closes = |token: &Token| {
        depth += i32::from(*token == Mark(b'(')) - i32::from(*token == Mark(b')'));
        depth == 0
    };
    let is_typed = matches!(inside, [Name(_), Mark(b':'), ..] | [Name(_), Mark(b'?'), Mark(b':'), ..]);
    let is_followed_by_its_body = |end: usize| match inside.get(end + 1) {
        Some(Mark(b'{')) => !library::KEYWORDS.contains(&name) && !matches!(name, "foreach" | "elseif"),
        next => is_typed && next == Some(&Mark(b':')),
    };
    matches!(before, Some(Mark(b'\n' | b';' | b'{') | Name("async" | "static" | "private" | "public")))
        && inside.iter().position(closes).is_some_and(is_followed_by_its_body)
}

/// Another name for a function, and that function's: `run as start`, or `start = promisify(exec)`.
fn alias<'a>(name: &'a str, rest: &[Token<'a>]) -> Option<(&'a str, &'a str)> {
    use Token::{Mark, Name};
    let line = rest.split(|token| matches!(token, Mark(b'\n' | b';'))).next()?;
    match line {
        [Name("as"), Name(other), ..]
            if matches!(name, "run" | "call" | "check_call" | "check_output" | "Popen" | "system")
                || name.starts_with("exec")
                || name.starts_with("spawn") =>
        {
            Some((other, name))
        }
        [Mark(b'='), value @ .., Name(function), Mark(b')')] if value.contains(&Name("promisify")) => {
            Some((name, function))
        }
        _ => None,
    }
}

/// None if it has none.
fn parameters_of<'a>(after_name: &[Token<'a>]) -> Option<Arc<[&'a str]>> {
    let list = after_name.strip_prefix(&[Token::Mark(b'(')])?.split(|token| *token == Token::Mark(b')')).next()?;
    let name = |token: &Token<'a>| if let Token::Name(name) = token { Some(*name) } else { None };
    let names = list.split(|token| *token == Token::Mark(b',')).filter_map(|parameter| parameter.iter().find_map(name));
    Some(names.filter(|name| *name != "self").take(PARAMETERS).collect::<Arc<[_]>>()).filter(|it| !it.is_empty())
}

/// Of a value such as `async (command) => …`.
fn arrow_parameters<'a>(value: &[Token<'a>]) -> Option<Arc<[&'a str]>> {
    let value = value.strip_prefix(&[Token::Name("async")]).unwrap_or(value);
    let end = value.iter().position(|token| *token == Token::Mark(b')'))?;
    parameters_of(value).filter(|_| value[end + 1..].starts_with(&[Token::Mark(b'='), Token::Mark(b'>')]))
}

/// The modules that a statement beginning with `keyword` brings in. One that is not spelt out is named `.`.
fn imported(keyword: &str, before: Option<&Token>, rest: &[Token]) -> Vec<String> {
    if !matches!(keyword, "import" | "from" | "require" | "require_relative" | "require_once" | "use") {
        return Vec::new();
    }
    let is_statement = matches!(before, None | Some(Token::Mark(b'\n' | b';')));
    let line = rest.split(|token| matches!(token, Token::Mark(b'\n' | b';'))).next().unwrap_or_default();
    let named = |tokens: &[Token]| match tokens.first() {
        Some(Token::Text(text)) => text.clone(),
        _ => module_path(tokens),
    };
    match (keyword, rest) {
        _ if before == Some(&Token::Mark(b'.')) => Vec::new(),
        (_, [Token::Text(module), ..]) => vec![module.clone()],
        ("import" | "require", [Token::Mark(b'('), Token::Mark(b'\n'), inside @ ..]) if is_statement => {
            let inside = inside.iter().take_while(|token| **token != Token::Mark(b')'));
            inside
                .filter(|token| matches!(token, Token::Text(_)))
                .map(|token| named(std::slice::from_ref(token)))
                .collect()
        }
        ("import" | "require", [Token::Mark(b'('), inside @ ..])
            if is_statement || keyword == "require" || matches!(inside, [Token::Text(_), ..]) =>
        {
            vec![if matches!(inside, [Token::Text(_), ..]) { named(inside) } else { ".".to_owned() }]
        }
        // In JavaScript the module comes later, after `from`.
        ("import", _) if line.iter().any(|token| matches!(token, Token::Name("from") | Token::Mark(b'{'))) => {
            Vec::new()
        }
        ("import", _) if is_statement => line.split(|token| *token == Token::Mark(b',')).map(named).collect(),
        ("from", _) if is_statement => {
            let (module, after) = (named(line), rest.splitn(2, |token| *token == Token::Name("import")).nth(1));
            let end =
                |token: &Token| *token == Token::Mark(if line.contains(&Token::Mark(b'(')) { b')' } else { b'\n' });
            let members = after.unwrap_or_default().iter().take_while(|token| !end(token));
            let members = members
                .filter_map(|it| if let Token::Name(name) = it { Some(format!("{module}/{name}")) } else { None });
            std::iter::once(module.clone()).chain(members).collect()
        }
        _ if is_statement => vec![named(line)],
        _ => Vec::new(),
    }
}

/// `a.b` as `a/b`, and `..a` as `./../a`.
fn module_path(tokens: &[Token]) -> String {
    let dots = tokens.iter().take_while(|token| **token == Token::Mark(b'.')).count();
    let mut parts: Vec<_> = (0..dots).map(|up| if up == 0 { "." } else { ".." }).collect();
    for pair in tokens[dots..].chunks(2) {
        match pair[0] {
            Token::Name(name) if name != "import" => parts.push(name),
            _ => break,
        }
        if pair.get(1) != Some(&Token::Mark(b'.')) {
            break;
        }
    }
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}
