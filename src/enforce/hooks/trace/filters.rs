//! The text filters that hooks pass the event through: grep, sed, tr and their like.

use super::pattern::{Pattern, Syntax};
use super::utilities::utility_output;
use super::value::{self, HOLE, Marks, Value};
use super::{Cause, Tracer};

/// A filter's arguments, sorted.
#[derive(Default)]
pub struct Usage {
    pub letters: String,
    /// The values of the options that take one.
    pub values: Vec<(char, Value)>,
    pub operands: Vec<Value>,
}

impl Usage {
    fn of(args: &[Value], with_value: &str) -> Self {
        let (mut usage, mut rest) = (Self::default(), args.iter());
        while let Some(arg) = rest.next() {
            match &*arg.shown() {
                "--" => usage.operands.extend(rest.by_ref().cloned()),
                "--quiet" | "--silent" => usage.letters.push('q'),
                "--ignore-case" => usage.letters.push('i'),
                "--extended-regexp" => usage.letters.push('E'),
                "--fixed-strings" => usage.letters.push('F'),
                long if long.starts_with("--") => usage.letters.push('?'),
                short if short.len() > 1 && short.starts_with('-') => {
                    match short[1..].split_once(|letter| with_value.contains(letter)) {
                        Some((before, after)) => {
                            usage.letters.push_str(before);
                            let value = if after.is_empty() {
                                rest.next().cloned().unwrap_or_default()
                            } else {
                                Value::text(after)
                            };
                            usage.values.extend(short[1 + before.len()..].chars().next().map(|letter| (letter, value)));
                        }
                        None => usage.letters.push_str(&short[1..]),
                    }
                }
                _ => usage.operands.push(arg.clone()),
            }
        }
        usage
    }

    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    pub fn value(&self, letter: char) -> Option<&Value> {
        self.values.iter().find(|(known, _)| *known == letter).map(|(_, value)| value)
    }

    /// The `-e` values, or else the first operand.
    fn take_programs(&mut self) -> Vec<Value> {
        let given: Vec<_> =
            self.values.iter().filter(|(letter, _)| *letter == 'e').map(|(_, value)| value.clone()).collect();
        if given.is_empty() { self.operands.drain(..self.operands.len().min(1)).collect() } else { given }
    }
}

impl Tracer<'_> {
    /// None for a program that is no filter.
    pub(super) fn filter(&mut self, name: &str, args: &[Value]) -> Option<Value> {
        let mut usage = match name {
            "jq" => return Some(self.jq(args)),
            "grep" | "egrep" | "fgrep" | "rg" => return Some(self.grep(name, Usage::of(args, "efmABC"))),
            "sed" => Usage::of(args, "e"),
            "head" | "tail" | "cut" | "awk" | "tr" | "tee" | "xargs" => {
                Usage::of(args, if name == "tr" { "" } else { "ncdfFv" })
            }
            "wc" | "sort" | "uniq" => Usage::of(args, ""),
            "perl" | "base64" | "rev" | "paste" | "shasum" | "md5sum" | "sha256sum" => Usage::default(),
            _ => return None,
        };
        let programs = if matches!(name, "sed" | "awk") { usage.take_programs() } else { Vec::new() };
        let input = self.input(if matches!(name, "tr" | "tee" | "xargs") { &[] } else { &usage.operands });
        let output = match name {
            "tee" => Some(input.clone()),
            "sed" => self.sed(&usage, &programs, &input),
            _ if input.shown().is_empty() && name != "wc" => Some(input.clone()),
            _ => input.known().and_then(|text| utility_output(name, &usage, &programs, &text)).map(Value::text),
        };
        let is_program = matches!(name, "awk" | "perl") && output.is_none();
        let is_lost = output.is_none() && input.known().is_some();
        let filtered = if is_lost { self.cause(Cause::Filter(name.into())) } else { Marks::NONE };
        self.print(&output.unwrap_or_default().marked(input.marks | filtered));
        if name == "tee" {
            let opened: Vec<_> = usage.operands.iter().map(|path| self.opens(path)).collect();
            let all_open = value::all(opened.iter().map(|opens| opens.truth(false)));
            return Some(
                self.branch(&Value::from(all_open).marked(Marks::of(&opened)), |_, opens| Value::success(Some(opens))),
            );
        }
        let exits = is_program && args.iter().any(|arg| arg.shown().contains("exit"));
        Some(if exits { Value::status(value::Status::Any).marked(input.marks | filtered) } else { Value::code(0) })
    }

    pub(super) fn input(&mut self, files: &[Value]) -> Value {
        if files.is_empty() {
            return self.take_stdin();
        }
        files.iter().fold(Value::text(""), |text, file| {
            text.followed_by(&self.read_file(file).unwrap_or_else(|| Value::text("")))
        })
    }

    fn grep(&mut self, name: &str, mut usage: Usage) -> Value {
        let syntax = match name {
            _ if usage.has('F') || name == "fgrep" => Syntax::Fixed,
            _ if usage.has('P') || name == "rg" => Syntax::Perl,
            _ if usage.has('E') || name == "egrep" => Syntax::Extended,
            _ => Syntax::Basic,
        };
        let texts = usage.take_programs();
        let input = self.input(&usage.operands);
        let is_understood = usage.letters.chars().all(|letter| "EFPivwxoqcsahn".contains(letter))
            && usage
                .values
                .iter()
                .all(|(letter, value)| *letter == 'e' || (*letter == 'm' && value.as_number() > Some(0)));
        // Each line of a pattern is a pattern.
        let lines = texts.iter().flat_map(|text| {
            match text.known().filter(|text| text.contains('\n') && syntax != Syntax::Perl) {
                Some(lines) => lines.split('\n').map(|line| Value::text(line).sited(text.site)).collect(),
                None => vec![text.clone()],
            }
        });
        let patterns = lines.map(|text| {
            let known = text.known().filter(|text| is_understood && !text.contains('\n'));
            let pattern = Pattern::new(known.as_deref(), syntax, if usage.has('i') { "i" } else { "" });
            let pattern = if usage.has('w') { pattern.wrapped("(?<![[:word:]])", "(?![[:word:]])") } else { pattern };
            (if usage.has('x') { pattern.wrapped("^", "$") } else { pattern }, text.site)
        });
        let patterns: Vec<_> = patterns.collect();
        let (mut marks, mut answers, mut output) = (input.marks | Marks::of(&texts), Vec::new(), String::new());
        for line in input.known().unwrap_or(HOLE.into()).lines().map(|line| Value::text(line).marked(input.marks)) {
            let found: Vec<_> = patterns.iter().map(|(pattern, site)| self.search(pattern, *site, &line)).collect();
            marks |= Marks::of(&found);
            let answer = value::any(found.iter().map(|found| found.truth(false))).map(|found| found != usage.has('v'));
            match (answer, &patterns[..]) {
                (Some(false), _) => {}
                _ if usage.has('n') || (usage.value('m').is_some() && !output.is_empty()) => output.push_str(HOLE),
                (Some(true), _) if !usage.has('o') => output.extend([&*line.shown(), "\n"]),
                (Some(true), [(pattern, _)]) if let Some(all) = self.find_all(pattern, &line) => {
                    all.iter().for_each(|found| output.extend([&*found.groups[0].shown(), "\n"]));
                }
                _ => output.push_str(HOLE),
            }
            answers.push(answer);
        }
        if usage.has('c') && !output.contains(HOLE) {
            output = format!("{}\n", output.lines().count());
        }
        if !usage.has('q') {
            self.print(&Value::text(output).marked(marks));
        }
        Value::success(value::any(answers.into_iter())).marked(marks)
    }
}

/// A replacement that names groups as `\1`, in the regex library's syntax.
pub fn replacement(text: &str, ampersand_is_match: bool) -> String {
    let (mut result, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '&' if ampersand_is_match => result.push_str("${0}"),
            '$' => result.push_str("$$"),
            '\\' => match letters.next() {
                Some(digit @ '0'..='9') => result.extend(['$', '{', digit, '}']),
                Some('n') => result.push('\n'),
                other => result.extend(other),
            },
            _ => result.push(letter),
        }
    }
    result
}
