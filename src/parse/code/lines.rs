//! A program as lines in blocks, which are told by their indentation, each with the subcommands that it runs for.

use std::collections::BTreeMap;

/// In the name of what a program tests, these say that it holds the subcommand.
const HOLDERS: [&str; 9] = ["cmd", "command", "action", "argv", "args", "mode", "verb", "operation", "handlers"];
/// What a parsing library tests. It stands for every level of subcommand at once.
pub const LIBRARY: &str = "command";
/// How many decorators of a function, and how many labels of a `case`, are looked at.
const DECORATORS: usize = 16;
const LABELS: usize = 256;
/// How many blocks around a line are looked at.
pub const NESTING: usize = 16;
/// A longer line is taken to test nothing.
pub const TEST_BYTES: usize = 400;

#[derive(Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub code: &'a str,
    /// The index of the line whose block this one is in.
    pub parent: Option<usize>,
    /// All must hold for the line, and its block, to run.
    pub tests: Vec<Test<'a>>,
}

/// Holds if the subject is one of the words.
#[derive(Debug, Clone)]
pub struct Test<'a> {
    pub subject: &'a str,
    pub words: Vec<&'a str>,
}

pub fn outline(text: &str) -> Vec<Line<'_>> {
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
pub fn defined(code: &str) -> Option<&str> {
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

pub fn is_holder(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    HOLDERS.iter().any(|holder| text.contains(holder))
}

pub fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|next: char| !next.is_alphanumeric() && next != '_').filter(|name| !name.is_empty())
}

pub fn strings(code: &str) -> impl Iterator<Item = &str> {
    code.split(['"', '\'']).skip(1).step_by(2)
}
