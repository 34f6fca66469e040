//! The on-or-off options of a program, as its arguments settle them.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Line, TEST_BYTES, defined, names};

/// What programs call the options that argparse has parsed.
const PARSED: [&str; 5] = ["args", "a", "opts", "options", "ns"];
const ARGUMENT_LISTS: [&str; 7] = [
    "sys.argv",
    "sys.argv[1:]",
    "process.argv",
    "process.argv.slice(2)",
    "new Set(process.argv.slice(2))",
    "Deno.args",
    "ARGV",
];
/// How a program changes the list of its arguments.
const CHANGES: [&str; 9] = [".push", ".append", ".insert", ".extend", ".unshift", ".add(", " +=", " <<", ".splice"];
/// How many of a program's variables are followed.
const VARIABLES: usize = 48;

pub struct Switches<'a> {
    options: &'a [&'a str],
    /// The attributes, such as `rebuild` for `--rebuild`, that argparse would leave false and nothing else sets.
    attributes_off: BTreeSet<String>,
    /// A Django command's options are read by key.
    by_key: bool,
    /// What holds the arguments.
    lists: Vec<&'a str>,
    variables: BTreeMap<&'a str, bool>,
}

/// Whether a program may have any.
pub fn has_switches(text: &str) -> bool {
    ["store_true", "argv", "ARGV", "Deno.args"].iter().any(|sign| text.contains(sign))
}

impl<'a> Switches<'a> {
    /// `options` are all that the program is given, and `in_code` its names outside strings, each after its line's number.
    pub fn of(text: &'a str, lines: &[Line<'a>], in_code: &[(usize, &str)], options: &'a [&'a str]) -> Self {
        let is_changed = |list: &str| CHANGES.iter().any(|change| text.contains(&[list, change].concat()));
        let is_rewritten =
            is_changed("argv") || is_changed("ARGV") || text.contains(".argv = ") || text.contains("argv[1:] = ");
        let attributes_off = if is_rewritten || text.contains("setattr(") || text.contains("set_defaults(**") {
            BTreeSet::new()
        } else {
            attributes_left_off(text, options)
        };
        let by_key = !attributes_off.is_empty() && keeps_its_options(text);
        let lists = ARGUMENT_LISTS.into_iter().filter(|_| !is_rewritten).collect();
        let mut switches = Self { options, attributes_off, by_key, lists, variables: BTreeMap::new() };
        let mut looked_at = 0;
        for line in lines.iter().filter(|line| line.code.len() <= TEST_BYTES) {
            let Some((name, value)) = declaration(line.code).filter(|_| looked_at < VARIABLES) else { continue };
            let (is_a_list, outcome) = (switches.lists.contains(&value), switches.outcome(value));
            if is_a_list || outcome.is_some() {
                looked_at += 1;
                if is_only_read(name, line.number, lines, in_code) {
                    switches.lists.extend((is_a_list && !is_changed(name)).then_some(name));
                    switches.variables.extend(outcome.map(|outcome| (name, outcome)));
                }
            }
        }
        switches
    }

    /// Of one term of a condition, such as `not args.apply` or `process.argv.includes("--reset")`.
    pub fn outcome(&self, term: &str) -> Option<bool> {
        let term = term.trim_matches(['(', ')', ' ', ';']);
        let negated = term.strip_prefix("not ").or(term.strip_prefix('!'));
        let test = negated.unwrap_or(term).trim_start_matches('(');
        let is_off = || self.attribute(test).is_some_and(|name| self.attributes_off.contains(name)).then_some(false);
        let outcome = self.variables.get(test).copied().or_else(is_off).or_else(|| self.finds_option(test))?;
        Some(outcome != negated.is_some())
    }

    fn finds_option(&self, test: &str) -> Option<bool> {
        let [before, option, after] = test.split(['"', '\'']).collect::<Vec<_>>()[..] else { return None };
        let method = || [".includes(", ".has(", ".include?("].iter().find_map(|it| before.strip_suffix(it));
        let (list, is_wanted) = match (before, after) {
            ("", _) => after
                .strip_prefix(" in ")
                .map(|it| (it, true))
                .or(after.strip_prefix(" not in ").map(|it| (it, false)))?,
            (_, "") => (method()?, true),
            _ => return None,
        };
        (option.starts_with("--") && self.lists.contains(&list)).then(|| self.options.contains(&option) == is_wanted)
    }

    /// The name in `args.name`, `options["name"]` or `options.get("name")`.
    fn attribute<'t>(&self, expression: &'t str) -> Option<&'t str> {
        let (owner, rest) = expression.split_at(expression.find(['.', '['])?);
        let key = rest.strip_prefix('[').and_then(|it| it.strip_suffix(']')).or(rest.strip_prefix(".get("));
        key.filter(|_| self.by_key && owner == "options")
            .map(|it| it.trim_matches(['"', '\'']))
            .or(rest.strip_prefix('.'))
            .filter(|_| PARSED.contains(&owner))
    }
}

/// The name and the value in `const name = value;`.
fn declaration(code: &str) -> Option<(&str, &str)> {
    let (name, value) = code.trim_start_matches("const ").split_once(" = ")?;
    (names(name).next() == Some(name)).then(|| (name, value.trim_end_matches(';')))
}

/// Whether no other line may give a variable a value, or have a parameter of its name.
fn is_only_read(name: &str, declared_at: usize, lines: &[Line], in_code: &[(usize, &str)]) -> bool {
    let only_reads = |code: &str| {
        let code = code.trim_start_matches(['}', ' ']).trim_start_matches("else ");
        let is_a_test = matches!(names(code).next(), Some("if" | "elif" | "elsif" | "unless"));
        let opens_a_block = code.ends_with(['{', ':']) || defined(code).is_some();
        let is_a_value = |(at, _): (usize, &str)| {
            let after = code[at + name.len()..].trim_start_matches([' ', '|', '&', '?', '+', ':']);
            (code[..at].contains(['(', '=']) || is_a_test) && (!after.starts_with('=') || after.starts_with("=="))
        };
        let binds = ["=>", "lambda", "function", "for "].iter().any(|sign| code.contains(sign));
        code.len() <= TEST_BYTES && (is_a_test || !opens_a_block) && !binds && code.match_indices(name).all(is_a_value)
    };
    // What follows its declaration may go on with its value.
    let next = lines.get(lines.partition_point(|line| line.number <= declared_at));
    let line_at = |number| lines.binary_search_by_key(&number, |line| line.number).ok();
    let mut uses = in_code.iter().filter(|(number, used)| *used == name && *number != declared_at);
    !next.is_some_and(|line| line.code.starts_with(['|', '&', '?', '.']))
        && uses.all(|(number, _)| line_at(*number).is_some_and(|at| only_reads(lines[at].code)))
}

fn attributes_left_off(text: &str, options: &[&str]) -> BTreeSet<String> {
    // argparse takes `--re` for `--rebuild`, and `-vr` for `-v -r`.
    let is_given = |declared: &str| {
        options.iter().filter_map(|given| given.split('=').next()).any(|given| match declared.strip_prefix("--") {
            Some(_) => declared.starts_with(given),
            None => !given.starts_with("--") && given.contains(declared.trim_start_matches('-')),
        })
    };
    let (mut off, mut others) = (BTreeSet::new(), BTreeSet::new());
    for declaration in text.split(".add_argument(").skip(1) {
        let has_default = declaration.split(")\n").next().is_some_and(|it| it.contains("default="));
        let declaration = declaration.split("help").next().unwrap_or_default();
        let declaration = declaration.split(')').next().unwrap_or_default();
        let spellings: Vec<_> = declaration.split(['"', '\'']).filter(|word| word.starts_with('-')).collect();
        let is_off = declaration.contains("store_true")
            && !(has_default || declaration.contains("default"))
            && !spellings.iter().any(|word| is_given(word));
        let long = spellings.iter().filter_map(|word| word.strip_prefix("--")).map(|name| name.replace('-', "_"));
        if is_off { &mut off } else { &mut others }.extend(long.take(1));
    }
    if off.is_empty() {
        return off;
    }
    // `args.name = …` and `set_defaults(name=…)`.
    let assigned =
        text.split('=').filter_map(|before| before.trim_end_matches([' ', '|']).rsplit_once(['.', '(', ' ', '\n']));
    others.extend(assigned.map(|(_, name)| name).filter(|name| off.contains(*name)).map(str::to_owned));
    // `args.one, args.other = …`
    let targets = text.lines().filter_map(|line| line.split_once(" = ")).flat_map(|(targets, _)| targets.split(','));
    others.extend(targets.filter_map(|target| Some(target.rsplit_once('.')?.1.to_owned())));
    // Another option may be stored under the same name.
    let stored = text.split("dest=").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    others.extend(stored.map(str::to_owned));
    &off - &others
}

/// Whether a Django command's `options` are only ever tested, so that they hold what was parsed.
fn keeps_its_options(text: &str) -> bool {
    let only_reads = |code: &str| {
        let is_a_test = code.trim_start_matches("el").starts_with("if ") && code.ends_with(':');
        let changes = |target: &str| target.starts_with("options") || target.contains(": options[");
        is_a_test || !(code.split_once('=').is_some_and(|(target, _)| changes(target)) || code.starts_with("options."))
    };
    text.contains("**options)") && text.lines().map(str::trim).all(only_reads)
}
