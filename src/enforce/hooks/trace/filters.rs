//! The text filters that hooks pass the event through: grep, sed, tr and their like.

use super::builtins::unescape;
use super::pattern::{Pattern, Syntax};
use super::value::{self, HOLE, Marks, Value};
use super::{Cause, Tracer};

/// A filter's arguments, sorted.
#[derive(Default)]
struct Usage {
    letters: String,
    /// The values of the options that take one.
    values: Vec<(char, Value)>,
    operands: Vec<Value>,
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

    fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    fn value(&self, letter: char) -> Option<&Value> {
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
            "wc" | "sort" | "uniq" | "perl" | "base64" | "rev" | "paste" | "shasum" | "md5sum" | "sha256sum" => {
                Usage::default()
            }
            _ => return None,
        };
        let programs = if matches!(name, "sed" | "awk") { usage.take_programs() } else { Vec::new() };
        let input = self.input(if matches!(name, "tr" | "tee" | "xargs") { &[] } else { &usage.operands });
        let output = match name {
            "tee" => Some(input.clone()),
            "sed" => self.sed(&usage, &programs, &input),
            _ if input.shown().is_empty() && name != "wc" => Some(input.clone()),
            _ => input.known().and_then(|text| simple_filter(name, &usage, &programs, &text)).map(Value::text),
        };
        let is_program = matches!(name, "awk" | "perl") && output.is_none();
        let is_lost = output.is_none() && input.known().is_some();
        let filtered = if is_lost { self.cause(Cause::Filter(name.into())) } else { Marks::NONE };
        self.print(&output.unwrap_or_default().marked(input.marks | filtered));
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
        let is_understood = usage.letters.chars().all(|letter| "EFPivwxoqcsah".contains(letter))
            && usage.values.iter().all(|(letter, _)| *letter == 'e');
        let patterns = texts.iter().map(|text| {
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

    /// Only `s` commands are followed.
    fn sed(&mut self, usage: &Usage, programs: &[Value], input: &Value) -> Option<Value> {
        let text = input.known()?;
        let syntax = if usage.has('E') || usage.has('r') { Syntax::Extended } else { Syntax::Basic };
        let mut commands = Vec::new();
        for program in programs {
            commands.extend(substitutions(&program.known()?)?);
        }
        let mut output = String::new();
        for line in text.lines() {
            let mut line = Value::text(line);
            for [search, with, flags] in &commands {
                let pattern = Pattern::new(Some(search), syntax, if flags.contains(['i', 'I']) { "i" } else { "" });
                if self.search(&pattern, None, &line).truth(false)? {
                    line = self.substitute(&pattern, &line, &Value::text(replacement(with, true)), flags.contains('g'));
                    if flags.contains('p') {
                        output.extend([&*line.known()?, "\n"]);
                    }
                }
            }
            if !usage.has('n') {
                output.extend([&*line.known()?, "\n"]);
            }
        }
        Some(Value::text(output))
    }
}

/// The pattern, replacement and flags of each command of a sed program.
fn substitutions(program: &str) -> Option<Vec<[String; 3]>> {
    let (mut commands, mut rest) = (Vec::new(), program.trim());
    while !rest.is_empty() {
        let mut letters = rest.strip_prefix('s')?.chars();
        let delimiter = letters.next()?;
        let mut field = || {
            let mut text = String::new();
            loop {
                match letters.next()? {
                    letter if letter == delimiter => return Some(text),
                    '\\' => text.extend(['\\', letters.next()?]),
                    letter => text.push(letter),
                }
            }
        };
        let (search, with) = (field()?, field()?);
        let (flags, after) = letters.as_str().split_once([';', '\n']).unwrap_or((letters.as_str(), ""));
        flags.trim().chars().all(|flag| "gpiI".contains(flag)).then(|| commands.push([search, with, flags.into()]))?;
        rest = after.trim();
    }
    Some(commands)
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

fn simple_filter(name: &str, usage: &Usage, programs: &[Value], text: &str) -> Option<String> {
    let each_line = |change: &dyn Fn(&str) -> String| Some(text.lines().map(|line| change(line) + "\n").collect());
    match name {
        "head" | "tail" if usage.value('c').is_none() => {
            let count = usage.value('n').map_or(usage.letters.as_str().into(), Value::shown);
            let count: usize = count.parse().ok().filter(|_| !count.starts_with('+'))?;
            let skipped = if name == "tail" { text.lines().count().saturating_sub(count) } else { 0 };
            Some(text.split_inclusive('\n').skip(skipped).take(count).collect())
        }
        "cut" => {
            let (delimiter, field) =
                (usage.value('d')?.known()?, usage.value('f')?.known()?.parse::<usize>().ok()?.checked_sub(1)?);
            each_line(&|line| {
                if line.contains(&*delimiter) { line.split(&*delimiter).nth(field).unwrap_or("") } else { line }.into()
            })
        }
        "awk" if usage.values.is_empty() => {
            let program = programs.first()?.known()?.replace(' ', "");
            let field = program.strip_prefix("{print$")?.strip_suffix('}')?.parse::<usize>().ok()?.checked_sub(1)?;
            each_line(&|line| line.split_whitespace().nth(field).unwrap_or("").into())
        }
        "xargs" if usage.operands.is_empty() && !text.contains(['"', '\'', '\\']) => {
            Some(text.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        }
        "tr" => translate(usage, text),
        _ => None,
    }
}

fn translate(usage: &Usage, text: &str) -> Option<String> {
    let sets = usage.operands.iter().map(|set| letters_of(&set.known()?)).collect::<Option<Vec<_>>>()?;
    let mut letters: Vec<char> = match (usage.letters.as_str(), &sets[..]) {
        ("d", [deleted]) => text.chars().filter(|letter| !deleted.contains(letter)).collect(),
        ("s", [_]) => text.chars().collect(),
        ("" | "s", [from, to]) => {
            let map = |letter| {
                from.iter().position(|known| *known == letter).and_then(|index| to.get(index).or(to.last()).copied())
            };
            text.chars().map(|letter| map(letter).unwrap_or(letter)).collect()
        }
        _ => return None,
    };
    let squeezed = sets.last().filter(|_| usage.has('s'));
    letters.dedup_by(|next, last| next == last && squeezed.is_some_and(|set| set.contains(last)));
    Some(letters.into_iter().collect())
}

fn letters_of(set: &str) -> Option<Vec<char>> {
    let set = unescape(set)
        .replace(r"\r", "\r")
        .replace("[:upper:]", "A-Z")
        .replace("[:lower:]", "a-z")
        .replace("[:space:]", " \t\n\r");
    let written: Vec<char> = Some(set)
        .filter(|set| set.is_ascii() && set.len() < 128 && !set.contains("[:") && !set.contains('\\'))?
        .chars()
        .collect();
    let (mut letters, mut rest) = (Vec::new(), &written[..]);
    loop {
        rest = match rest {
            [from, '-', to, after @ ..] => {
                letters.extend(*from..=*to);
                after
            }
            [letter, after @ ..] => {
                letters.push(*letter);
                after
            }
            [] => return Some(letters),
        };
    }
}
