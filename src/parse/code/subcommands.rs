//! The lines of a program that its arguments rule out, mostly because they belong to another subcommand.
//!
//! Whatever is not understood counts as reached.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::lines::{LIBRARY, Line, NESTING, TEST_BYTES, Test, names, outline};
use super::links::Links;
use super::switches::Switches;
use super::{arms, dry_run};

/// How Python's libraries make a group of subcommands, and put one into another.
const GROUP_SIGNS: [&str; 5] = ["Typer(", ".group(", ".group\n", "Group(", "add_subparsers("];
const GROUP_LINKS: [&str; 2] = ["add_typer(", "add_command("];

/// What a program is started with.
#[derive(Debug, Default)]
pub struct Start<'a> {
    /// Each if it is known.
    pub operands: &'a [Option<&'a str>],
    /// Its options, if it may have switches and no unknown word could be one.
    pub options: Option<&'a [&'a str]>,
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
    /// By the options that were given.
    switched_off: Mutex<BTreeMap<String, BTreeSet<usize>>>,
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
        self.blocks_around(line).map(|at| self.lines()[at].code).any(|code| {
            matches!(names(code).next(), Some("for" | "while"))
                || (code.len() <= TEST_BYTES
                    && code.contains("=>")
                    && (code.contains(".forEach(") || code.contains(".map(")))
        })
    }

    /// The indexes of a line, and of those that open the blocks around it.
    pub(super) fn blocks_around(&self, line: usize) -> impl Iterator<Item = usize> {
        let start = self.lines().binary_search_by_key(&line, |it| it.number).ok();
        std::iter::successors(start, |&at| self.lines()[at].parent).take(NESTING)
    }

    fn links(&self) -> &Links<'a> {
        self.links.get_or_init(|| Links::of(self.text, self.lines(), &self.names))
    }

    /// The indexes of the lines that a program's switches rule out.
    fn switched_off(&self, options: &[&str]) -> BTreeSet<usize> {
        let find = || {
            let switches = Switches::of(self.text, self.lines(), &self.names, options);
            arms::skipped(self.lines(), &|term| switches.outcome(term))
        };
        let mut known = self.switched_off.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(options.join("\0")).or_insert_with(find).clone()
    }

    /// The lines whose calls are not made. They count from 1.
    pub fn unreached_lines(&self, Start { operands, options, rehearsal }: &Start) -> BTreeSet<usize> {
        let text = self.text;
        if operands.is_empty() && options.is_none() && rehearsal.is_none() {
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
        let switched_off = options.map(|options| self.switched_off(options)).unwrap_or_default();
        if decided.is_empty() && switched_off.is_empty() && rehearsal.is_none() {
            return BTreeSet::new();
        }
        let links @ Links { methods, chosen, .. } = self.links();
        // One entry of a table may call another.
        let is_called = |line: &Line| line.code.split_once(':').is_some_and(|(key, _)| methods.contains(key));
        let fails = |test: &Test| {
            decided.contains(test.subject) && !test.words.iter().any(|word| is_given(word) || chosen.contains(word))
        };
        let skipped = rehearsal.map(|option| dry_run::skipped(lines, option)).unwrap_or_default();
        let is_ruled_out = |at: usize| {
            let line = &lines[at];
            (line.tests.iter().any(fails) && !is_called(line)) || switched_off.contains(&at) || skipped.contains(&at)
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
