//! The part of sed that hooks use: substituting, deleting and printing, on every line or on chosen ones.

use std::str::Chars;

use super::Tracer;
use super::filters::{Usage, replacement};
use super::pattern::{Pattern, Syntax};
use super::value::Value;

enum Address {
    Every,
    Line(usize),
    Matching(String),
}

enum Action {
    Substitute { search: String, with: String, flags: String },
    Delete,
    Print,
}

impl Tracer<'_> {
    pub(super) fn sed(&mut self, usage: &Usage, programs: &[Value], input: &Value) -> Option<Value> {
        let text = input.known().filter(|_| usage.letters.chars().all(|letter| "Ern".contains(letter)))?;
        let syntax = if usage.has('E') || usage.has('r') { Syntax::Extended } else { Syntax::Basic };
        let mut commands = Vec::new();
        for program in programs {
            commands.extend(parse(&program.known()?)?);
        }
        let mut output = String::new();
        'lines: for (index, line) in text.lines().enumerate() {
            let mut line = Value::text(line);
            for (address, action) in &commands {
                let applies = match address {
                    Address::Every => true,
                    Address::Line(number) => index + 1 == *number,
                    Address::Matching(search) => {
                        self.search(&Pattern::new(Some(search), syntax, ""), None, &line).truth(false)?
                    }
                };
                let prints = match action {
                    _ if !applies => false,
                    Action::Delete => continue 'lines,
                    Action::Print => true,
                    Action::Substitute { search, with, flags } => {
                        let pattern =
                            Pattern::new(Some(search), syntax, if flags.contains(['i', 'I']) { "i" } else { "" });
                        let is_found = self.search(&pattern, None, &line).truth(false)?;
                        line = self.substitute(
                            &pattern,
                            &line,
                            &Value::text(replacement(with, true)),
                            flags.contains('g'),
                        );
                        is_found && flags.contains('p')
                    }
                };
                if prints {
                    output.extend([&*line.known()?, "\n"]);
                }
            }
            if !usage.has('n') {
                output.extend([&*line.known()?, "\n"]);
            }
        }
        Some(Value::text(output))
    }
}

/// None for a program with any other address or command.
fn parse(program: &str) -> Option<Vec<(Address, Action)>> {
    let (mut commands, mut rest) = (Vec::new(), program.trim());
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let mut letters = after.strip_prefix('/').unwrap_or(after).chars();
        let address = match (number, after.starts_with('/')) {
            ("", true) => Address::Matching(pattern(&mut letters, '/')?),
            ("", false) => Address::Every,
            (_, is_pattern) => Address::Line(number.parse().ok().filter(|_| !is_pattern)?),
        };
        let command = letters.find(|letter| *letter != ' ')?;
        let operands = match command {
            's' => letters
                .next()
                .and_then(|delimiter| Some((pattern(&mut letters, delimiter)?, field(&mut letters, delimiter)?))),
            _ => None,
        };
        let (flags, after) = letters.as_str().split_once([';', '\n']).unwrap_or((letters.as_str(), ""));
        let action = match (command, operands, flags.trim()) {
            ('s', Some((search, with)), flags) if flags.chars().all(|flag| "gpiI".contains(flag)) => {
                Action::Substitute { search, with, flags: flags.into() }
            }
            ('d', _, "") => Action::Delete,
            ('p', _, "") => Action::Print,
            _ => return None,
        };
        commands.push((address, action));
        rest = after.trim();
    }
    Some(commands)
}

/// An empty pattern stands for the last one used, which is not followed.
fn pattern(letters: &mut Chars, delimiter: char) -> Option<String> {
    field(letters, delimiter).filter(|pattern| !pattern.is_empty())
}

fn field(letters: &mut Chars, delimiter: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match letters.next()? {
            letter if letter == delimiter => return Some(text),
            '\\' => text.extend(['\\', letters.next()?]),
            letter => text.push(letter),
        }
    }
}
