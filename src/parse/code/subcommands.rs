//! The lines of a program that its arguments rule out, mostly because they belong to another subcommand.
//!
//! Blocks are told by their indentation. Whatever is not understood counts as reached.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use super::dry_run;
use super::switches::option_needed_by;

/// In the name of what a program tests, these say that it holds the subcommand.
const HOLDERS: [&str; 9] = ["cmd", "command", "action", "argv", "args", "mode", "verb", "operation", "handlers"];
/// What programs call the options that argparse has parsed.
const PARSED: [&str; 5] = ["args", "a", "opts", "options", "ns"];
/// How a program calls a function whose name is in a string.
const BY_NAME: [&str; 9] =
    ["getattr(", "globals()", "locals()", "vars()", "eval(", "this[", "exports[", "public_send", "send(:"];
/// How Python's libraries make a group of subcommands, and put one into another.
const GROUP_SIGNS: [&str; 5] = ["Typer(", ".group(", ".group\n", "Group(", "add_subparsers("];
const GROUP_LINKS: [&str; 2] = ["add_typer(", "add_command("];
/// What a parsing library tests. It stands for every level of subcommand at once.
const LIBRARY: &str = "command";
/// How many decorators of a function, and how many labels of a `case`, are looked at.
const DECORATORS: usize = 16;
const LABELS: usize = 256;
/// How many blocks around a line are looked at.
const NESTING: usize = 16;
/// A longer line is taken to test nothing.
const TEST_BYTES: usize = 400;

#[derive(Debug)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub code: &'a str,
    /// The index of the line whose block this one is in.
    pub parent: Option<usize>,
    /// All must hold for the line, and its block, to run.
    tests: Vec<Test<'a>>,
}

/// Holds if the subject is one of the words.
#[derive(Debug, Clone)]
struct Test<'a> {
    subject: &'a str,
    words: Vec<&'a str>,
}

/// What a program is started with.
#[derive(Debug, Default)]
pub struct Start<'a> {
    /// Each if it is known.
    pub operands: &'a [Option<&'a str>],
    /// Its switches that are off.
    pub off: BTreeSet<String>,
    /// The option that asks it to change nothing.
    pub rehearsal: Option<&'a str>,
}

/// What holds however a program is started. Each part is worked out when it is first needed.
#[derive(Debug, Default)]
pub struct Outline<'a> {
    text: &'a str,
    /// Each name outside a string or a comment, after the number of its line.
    pub(super) names: Vec<(usize, &'a str)>,
    lines: OnceLock<Vec<Line<'a>>>,
    links: OnceLock<Links<'a>>,
    serving_lines: OnceLock<BTreeSet<usize>>,
}

/// How one part of a program leads to another.
#[derive(Debug)]
struct Links<'a> {
    /// For each line, the function that it defines.
    defined: Vec<Option<&'a str>>,
    /// For each line, the other functions of the program that it names.
    mentions: Vec<Vec<&'a str>>,
    /// The functions that any other line names, even in a string.
    mentioned: BTreeSet<&'a str>,
    /// The names that follow a dot.
    methods: BTreeSet<&'a str>,
    chosen: BTreeSet<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }

    pub(super) fn lines(&self) -> &[Line<'a>] {
        self.lines.get_or_init(|| outline(self.text))
    }

    /// Whether a line runs only when a request comes in: in a handler, or in a function that only handlers name.
    pub fn only_serves(&self, line: usize) -> bool {
        let find = || {
            let handlers = super::routes::handler_lines(self.text);
            if handlers.is_empty() {
                return handlers;
            }
            let lines = self.lines();
            let is_handler = |at: usize| handlers.contains(&lines[at].number);
            // Such as `@app.on_event("startup")`: a framework calls it, at its start or by the clock.
            let is_decorated = |at: usize| {
                at > 0 && lines[at - 1].code.split('(').next().is_some_and(|it| it.starts_with('@') && it.contains('.'))
            };
            let with = self.links().reach(lines, |_| false, is_decorated);
            let without = self.links().reach(lines, is_handler, is_decorated);
            (0..lines.len())
                .filter(|&at| is_handler(at) || (with[at] && !without[at]))
                .map(|at| lines[at].number)
                .collect()
        };
        self.serving_lines.get_or_init(find).contains(&line)
    }

    pub fn is_in_a_loop(&self, line: usize) -> bool {
        let lines = self.lines();
        let start = lines.binary_search_by_key(&line, |it| it.number).ok();
        let around = std::iter::successors(start, |&at| lines[at].parent).take(NESTING);
        around.map(|at| lines[at].code).any(|code| {
            matches!(names(code).next(), Some("for" | "while"))
                || (code.len() <= TEST_BYTES
                    && code.contains("=>")
                    && (code.contains(".forEach(") || code.contains(".map(")))
        })
    }

    fn links(&self) -> &Links<'a> {
        self.links.get_or_init(|| Links::of(self.text, self.lines(), &self.names))
    }

    /// The lines whose calls are not made. They count from 1.
    pub fn unreached_lines(&self, Start { operands, off, rehearsal }: &Start) -> BTreeSet<usize> {
        let text = self.text;
        if operands.is_empty() && off.is_empty() && rehearsal.is_none() {
            return BTreeSet::new();
        }
        let given: BTreeSet<_> = operands.iter().flatten().map(|operand| operand.replace('-', "_")).collect();
        let is_given = |word: &&str| !word.is_empty() && given.contains(&word.replace('-', "_"));
        let lines = self.lines();
        // A subject is known to hold an argument only if one of its tests asks for a word that was given.
        let tests = lines.iter().flat_map(|line| &line.tests);
        let mut decided: BTreeSet<_> =
            tests.filter(|test| test.words.iter().any(is_given)).map(|test| test.subject).collect();
        // So is a constant that is the first argument, unless it is tested for an option.
        let is_a_word = |subject: &&str| {
            let mut tests = lines.iter().flat_map(|line| &line.tests).filter(|test| test.subject == *subject);
            tests.all(|test| test.words.iter().all(|word| word.starts_with(char::is_alphabetic)))
        };
        if matches!(operands, [Some(_)]) {
            let first = lines.iter().find_map(|line| {
                line.code.strip_prefix("const ")?.trim_end_matches(';').strip_suffix(" = process.argv[2]")
            });
            decided.extend(first.filter(is_a_word));
        }
        let may_be_a_group = |word| may_nest(text) && !is_a_leaf(word, lines);
        if matches!(operands, [None, ..]) || matches!(operands, [Some(first), None, ..] if may_be_a_group(first)) {
            decided.remove(LIBRARY);
        }
        // A loop's variable takes other values too.
        for line in lines.iter().filter(|line| line.code.starts_with("for")) {
            names(line.code).take_while(|name| !matches!(*name, "in" | "of")).for_each(|name| _ = decided.remove(name));
        }
        if decided.is_empty() && off.is_empty() && rehearsal.is_none() {
            return BTreeSet::new();
        }
        let links @ Links { methods, chosen, .. } = self.links();
        // One entry of a table may call another.
        let is_called = |line: &Line| line.code.split_once(':').is_some_and(|(key, _)| methods.contains(key));
        let fails = |test: &Test| {
            decided.contains(test.subject) && !test.words.iter().any(|word| is_given(word) || chosen.contains(word))
        };
        let is_switched_off = |line: &Line| {
            let tested = line.code.trim_start_matches("el").strip_prefix("if ").and_then(|rest| rest.strip_suffix(':'));
            tested
                .and_then(|it| it.split_once('.'))
                .is_some_and(|(owner, name)| PARSED.contains(&owner) && off.contains(name))
                || (!off.is_empty() && option_needed_by(line.code).is_some_and(|option| off.contains(option)))
        };
        let skipped = rehearsal.map(|option| dry_run::skipped(lines, option)).unwrap_or_default();
        let is_ruled_out = |at: usize| {
            let line = &lines[at];
            (line.tests.iter().any(fails) && !is_called(line)) || is_switched_off(line) || skipped.contains(&at)
        };
        let reached = links.reach(lines, is_ruled_out, |at| !lines[at].tests.is_empty());
        let unreached = lines.iter().zip(reached).filter(|(_, reached)| !reached).map(|(line, _)| line.number);
        unreached.chain(rehearsal.iter().flat_map(|option| dry_run::handed_on(lines, &skipped, option))).collect()
    }
}

/// Whether a subcommand may have subcommands of its own. Only of Python's libraries is it known that they do not.
fn may_nest(text: &str) -> bool {
    let groups: usize = GROUP_SIGNS.iter().map(|sign| text.matches(sign).count()).sum();
    groups != 1 || GROUP_LINKS.iter().any(|sign| text.contains(sign))
}

/// Whether a word names a decorated function of Click or Typer, and no group of them.
fn is_a_leaf(word: &str, lines: &[Line]) -> bool {
    let is_its_function = |line: &Line| {
        line.code.starts_with("def ")
            && line.tests.iter().any(|test| test.subject == LIBRARY && test.words.contains(&word))
    };
    let is_its_group = |(above, line): (&Line, &Line)| {
        let has_sign = |code: &str| GROUP_SIGNS.iter().chain(&GROUP_LINKS).any(|sign| code.contains(sign));
        (has_sign(above.code) || has_sign(line.code) || line.code.starts_with("name")) && line.code.contains(word)
    };
    lines.iter().any(is_its_function) && !lines.iter().zip(&lines[1..]).any(is_its_group)
}

/// The subcommands that a program picks for itself, as in `command = "up"` or `dispatch("up")`.
fn chosen_within<'a>(lines: &[Line<'a>]) -> BTreeSet<&'a str> {
    let takes_one = |line: &&Line| line.code.split_once('(').is_some_and(|(_, parameters)| is_holder(parameters));
    let dispatchers: BTreeSet<_> = lines.iter().filter(takes_one).filter_map(|line| defined(line.code)).collect();
    let chosen = |line: &Line<'a>| {
        let (before, _) = line.code.split_once(['"', '\''])?;
        let last = names(before).last()?;
        let is_assigned = before.ends_with(" = ") && is_holder(last);
        let is_passed = before.trim_end_matches('[').ends_with('(') && dispatchers.contains(last);
        (is_assigned || is_passed).then(|| strings(line.code).next())?
    };
    lines.iter().filter_map(chosen).collect()
}

impl<'a> Links<'a> {
    fn of(text: &'a str, lines: &[Line<'a>], in_code: &[(usize, &'a str)]) -> Self {
        let mut has_calls = vec![false; lines.len()];
        lines
            .iter()
            .filter(|line| line.code.contains('('))
            .filter_map(|line| line.parent)
            .for_each(|at| has_calls[at] = true);
        // A table of handlers is reached by its name, as a function is.
        let defined = lines.iter().zip(has_calls).map(|(line, has_calls)| {
            let table = || table_at(line.code).filter(|_| line.parent.is_none() && !has_calls);
            defined(line.code).or_else(table)
        });
        let defined: Vec<_> = defined.collect();
        let functions: BTreeSet<_> = defined.iter().flatten().collect();
        let calls_by_name = BY_NAME.iter().any(|sign| text.contains(sign));
        // A function's name in a message or a docstring does not call it.
        let in_code: BTreeSet<_> = in_code.iter().filter(|(_, name)| functions.contains(name)).copied().collect();
        let mut mentioned = BTreeSet::new();
        let mentions = lines.iter().zip(&defined).map(|(line, own)| {
            let named = names(line.code).filter(|name| Some(*name) != *own && functions.contains(name));
            let is_plain = !calls_by_name && !line.code.contains(['{', '/']);
            let may_call = |name: &&str| !is_plain || in_code.contains(&(line.number, name));
            named.inspect(|name| _ = mentioned.insert(*name)).filter(may_call).collect()
        });
        let mentions = mentions.collect();
        let after_dots = text.split('.').skip(1).filter(|rest| !rest.trim_start().starts_with(['/', '#', '*']));
        let methods = after_dots.filter_map(|rest| names(rest).next()).collect();
        Self { mentions, mentioned, defined, methods, chosen: chosen_within(lines) }
    }

    /// From the top level, through blocks and the functions that they name. A function that nothing names is reached too.
    fn reach(
        &self,
        lines: &[Line],
        is_ruled_out: impl Fn(usize) -> bool,
        is_called_back: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let mut blocks = vec![Vec::new(); lines.len()];
        let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut pending = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            match self.defined[at].filter(|name| self.mentioned.contains(name)) {
                Some(name) => functions.entry(name).or_default().push(at),
                None if is_ruled_out(at) => {}
                None => line.parent.map_or(&mut pending, |parent| &mut blocks[parent]).push(at),
            }
            // As a library calls the function of the subcommand that was given.
            if self.defined[at].is_some() && is_called_back(at) && !is_ruled_out(at) {
                pending.push(at);
            }
        }
        let mut reached = vec![false; lines.len()];
        while let Some(at) = pending.pop() {
            reached[at] = true;
            pending.append(&mut blocks[at]);
            pending.extend(self.mentions[at].iter().filter_map(|name| functions.remove(name)).flatten());
        }
        reached
    }
}

pub(super) fn outline(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = Vec::new();
    // The indentation and the index of each block that is open.
    let mut open: Vec<(usize, usize)> = Vec::new();
    // The words of the subcommand last declared, by the variable that it was kept in.
    let mut declared = BTreeMap::new();
    for (index, whole) in text.lines().enumerate() {
        let code = whole.trim();
        if code.is_empty() || code.starts_with('#') || code.starts_with("//") {
            continue;
        }
        let indent = whole.len() - whole.trim_start().len();
        // The end of a long list of parameters does not end the function.
        let goes_on = usize::from(code.starts_with(')') && code.ends_with([':', '{']));
        let sibling = open.split_off(open.partition_point(|(outer, _)| *outer < indent + goes_on)).first().copied();
        let parent = open.last().map(|(_, at)| *at);
        let holder = parent.map(|at| lines[at].code).filter(|header| header.len() <= TEST_BYTES && is_holder(header));
        let tests = if code.len() > TEST_BYTES {
            Vec::new()
        } else if let Some(words) = label(code) {
            let may_fall = code.starts_with("case ") && !holder.is_some_and(|header| header.starts_with("match "));
            let earlier = sibling.map(|(_, at)| &lines[at]).filter(|_| may_fall && falls_through(&lines));
            let words =
                words.into_iter().chain(earlier.into_iter().flat_map(|it| &it.tests).flat_map(|it| it.words.clone()));
            let follows_any = earlier.is_some_and(|it| it.tests.is_empty());
            Vec::from_iter(
                holder.filter(|_| !follows_any).map(|subject| Test { subject, words: words.take(LABELS).collect() }),
            )
        } else {
            let by_library = library_words(code, &lines, &mut declared);
            by_library.map_or_else(|| conditions(code), |words| vec![Test { subject: LIBRARY, words }])
        };
        open.push((indent, lines.len()));
        lines.push(Line { number: index + 1, code, parent, tests });
    }
    lines
}

/// The words of `case "a":`, `when "a"` or a table's `"a": handler`.
fn label(code: &str) -> Option<Vec<&str>> {
    let words: Vec<_> = match code.strip_prefix("case ").or(code.strip_prefix("when ")) {
        Some(rest) => strings(rest).collect(),
        None => vec![code.split_once(": ")?.0.trim_matches(['"', '\''])],
    };
    let is_entry = code.starts_with(['"', '\'']) || code.ends_with([',', '{']);
    let is_word = |word: &str| names(word).count() > 0 && !word.contains([' ', '(']) && word != "default";
    (code.starts_with("case ") || code.starts_with("when ") || (is_entry && is_word(words[0])))
        .then_some(words)
        .filter(|words| !words.is_empty())
}

/// Whether the `case` before may run on into the next.
fn falls_through(lines: &[Line]) -> bool {
    let last = lines.iter().rev().take(2).find(|line| line.code != "}").map_or("", |line| line.code);
    last.starts_with("if") || !names(last).any(|name| matches!(name, "break" | "return" | "exit" | "throw"))
}

/// The tests of `if command == "a" and action in ("b", "c")`.
fn conditions(code: &str) -> Vec<Test<'_>> {
    let code = code.trim_start_matches(['}', ' ']).trim_start_matches("else ");
    let Some(condition) = ["if ", "if(", "elif ", "elsif "].iter().find_map(|keyword| code.strip_prefix(keyword))
    else {
        return Vec::new();
    };
    // A condition that goes on in the next line, or a line that holds its own `else`, may run in other cases.
    if !code.ends_with([':', '{', ';', '"', '\'']) || names(condition).any(|name| name == "else") {
        return Vec::new();
    }
    let parts = |word, mark| condition.split(word).flat_map(move |part| part.split(mark));
    let choices: Vec<_> = parts(" or ", "||").map(comparison).collect();
    match &choices[..] {
        [_] => parts(" and ", "&&").filter_map(comparison).collect(),
        [Some(first), ..] if choices.iter().all(|it| it.as_ref().is_some_and(|it| it.subject == first.subject)) => {
            vec![Test { words: choices.iter().flatten().flat_map(|it| it.words.clone()).collect(), ..*first }]
        }
        _ => Vec::new(),
    }
}

fn comparison(text: &str) -> Option<Test<'_>> {
    let (subject, values) = text.split_once("==").or_else(|| text.split_once(" in "))?;
    let (subject, values) = (subject.trim_matches(['(', ' ']), values.trim_start_matches(['=', ' ', '(', '[', '{']));
    let words: Vec<_> = strings(values).collect();
    let is_plain = is_holder(subject) && !subject.contains([' ', '!']) && values.starts_with(['"', '\'']);
    // An option is no operand, so nothing is known of it.
    (is_plain && !words.iter().all(|word| word.starts_with('-'))).then_some(Test { subject, words })
}

/// The subcommand to which argparse, Click, Typer or Commander ties this line.
fn library_words<'a>(
    code: &'a str,
    earlier: &[Line<'a>],
    declared: &mut BTreeMap<&'a str, Vec<&'a str>>,
) -> Option<Vec<&'a str>> {
    let variable = if code.starts_with('.') { "" } else { names(code).next()? };
    let first_words = |code: &'a str| strings(code).filter_map(|text| text.split(' ').next());
    if code.contains(".add_parser(") || code.contains(".command(") {
        declared.extend([variable, ""].map(|key| (key, first_words(code).collect())));
    } else if let Some(head) = earlier.last().filter(|line| line.code.ends_with(".add_parser(")) {
        declared.extend([names(head.code).next()?, ""].map(|key| (key, first_words(code).collect())));
    } else if code.starts_with("aliases") {
        let head = earlier.iter().rev().take(DECORATORS).find(|line| line.code.contains(".add_parser("))?;
        for key in [names(head.code).next()?, ""] {
            declared.get_mut(key)?.extend(first_words(code));
        }
    } else if code.starts_with(".alias") {
        declared.get_mut("")?.extend(first_words(code));
    }
    let decorator = earlier
        .iter()
        .rev()
        .take(DECORATORS)
        .take_while(|line| line.code.starts_with('@'))
        .find(|line| line.code.contains(".command("));
    let words: Vec<_> = match (defined(code), decorator) {
        (Some(name), Some(decorator)) => first_words(decorator.code)
            .chain([name, name.trim_end_matches("_cmd").trim_end_matches("_command")])
            .collect(),
        _ if code.contains(".set_defaults(") || code.contains(".action(") => declared.remove(variable)?,
        _ => return None,
    };
    (!words.is_empty()).then_some(words)
}

/// The function whose definition begins on this line.
pub(super) fn defined(code: &str) -> Option<&str> {
    let mut words = names(code).skip_while(|word| matches!(*word, "export" | "async"));
    let (keyword, name) = (words.next()?, words.next()?);
    let is_arrow = || {
        keyword == "const"
            && code.split_once(" = ").is_some_and(|(_, value)| {
                value.trim_start_matches("async ").starts_with('(') && value.ends_with("=> {")
            })
    };
    (code.starts_with(char::is_alphabetic) && (matches!(keyword, "def" | "function") || is_arrow())).then_some(name)
}

/// The name in `HANDLERS = {`.
fn table_at(code: &str) -> Option<&str> {
    let name = code.strip_suffix(" = {")?.trim_start_matches("const ").split(':').next()?;
    (names(name).next() == Some(name)).then_some(name)
}

fn is_holder(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    HOLDERS.iter().any(|holder| text.contains(holder))
}

pub(super) fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|name| !name.is_empty())
}

fn strings(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'']).skip(1).step_by(2)
}
