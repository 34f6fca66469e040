//! The expressions of a justfile as shell text.

use super::{Condition, Definition, FOLDER, choice, output_of, reference};

/// How far brackets and conditionals within each other are followed.
const DEPTH: usize = 16;

pub struct Expressions<'a> {
    pub rest: &'a str,
    /// Each conditional becomes a variable, which is to be defined before the text that holds it.
    pub choices: Vec<Definition>,
    depth: usize,
}

impl<'a> Expressions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, choices: Vec::new(), depth: 0 }
    }

    pub fn eat(&mut self, start: &str) -> bool {
        self.rest.trim_start().strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn name(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let end = text.find(|next: char| !next.is_alphanumeric() && !"_-".contains(next)).unwrap_or(text.len());
        let (name, rest) = text.split_at(end);
        (end > 0).then(|| self.rest = rest).map(|()| name)
    }

    /// All that is left, as a recipe's line with `{{…}}` in it.
    pub fn line(&mut self) -> String {
        let mut text = String::new();
        while let Some((before, after)) = self.rest.split_once("{{") {
            text.push_str(before);
            if let Some(rest) = after.strip_prefix("{{") {
                text.push_str("{{");
                self.rest = rest;
                continue;
            }
            let (inside, rest) = after.split_once("}}").unwrap_or((after, ""));
            // A conditional may end in a brace of its own.
            let (inside, rest) = rest
                .strip_prefix('}')
                .filter(|_| inside.contains('{'))
                .map_or((inside, rest), |it| (&after[..=inside.len()], it));
            self.rest = inside;
            text.push_str(&self.expression().unwrap_or_else(|| reference(inside.trim())));
            self.rest = rest;
        }
        text + self.rest
    }

    pub fn expression(&mut self) -> Option<String> {
        self.depth += 1;
        let text = (self.depth <= DEPTH).then(|| self.sum()).flatten();
        self.depth -= 1;
        text
    }

    fn sum(&mut self) -> Option<String> {
        let mut text = if self.rest.trim_start().starts_with('/') { String::new() } else { self.value()? };
        loop {
            let joint = if self.eat("+") {
                ""
            } else if self.eat("/") {
                "/"
            } else {
                break;
            };
            text.extend([joint, &self.value()?]);
        }
        // The outcome of `&&` and `||` is not worked out.
        (!self.rest.trim_start().starts_with(['&', '|'])).then_some(text)
    }

    pub fn value(&mut self) -> Option<String> {
        let start = self.rest;
        if let Some(quote) = ["'''", "\"\"\"", "```", "'", "\"", "`"].into_iter().find(|quote| self.eat(quote)) {
            let is_end = |&at: &usize| {
                quote != "\"" || self.rest[..at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 0
            };
            let end = self.rest.match_indices(quote).map(|(at, _)| at).find(is_end)?;
            let text = self.rest[..end].replace("\\\"", "\"");
            self.rest = &self.rest[end + quote.len()..];
            return Some(if quote.starts_with('`') { output_of(&text) } else { text });
        }
        if self.eat("(") {
            return self.expression().filter(|_| self.eat(")"));
        }
        match self.name()? {
            "if" => self.conditional(start),
            name if self.rest.starts_with('(') => self.call(name),
            name => Some(reference(name)),
        }
    }

    fn conditional(&mut self, start: &str) -> Option<String> {
        let left = self.expression()?;
        let operator = ["==", "!=", "=~", "!~"].into_iter().find(|operator| self.eat(operator))?;
        let sides = Some([left, self.expression()?]).filter(|_| operator.ends_with('='));
        let then = self.braced()?;
        self.eat("else").then_some(())?;
        let otherwise = self.braced().or_else(|| self.expression())?;
        let test = Condition { sides, are_equal: operator == "==", is_late: false };
        Some(choice(&start[..start.len() - self.rest.len()], test, [then, otherwise], &mut self.choices))
    }

    fn braced(&mut self) -> Option<String> {
        self.eat("{").then(|| self.expression())?.filter(|_| self.eat("}"))
    }

    fn call(&mut self, name: &str) -> Option<String> {
        let mut arguments = Vec::new();
        self.eat("(");
        while !self.eat(")") {
            arguments.push(self.expression()?);
            self.eat(",");
        }
        Some(match (name, &arguments[..]) {
            ("env" | "env_var", [variable]) => reference(variable),
            // An option such as `--dry-run` is there to be overridden.
            ("env" | "env_var_or_default", [variable, default])
                if !default.contains(['$', '}']) && !default.starts_with('-') =>
            {
                reference(variable).replace('}', &format!(":-{default}}}"))
            }
            ("justfile_directory" | "justfile_dir" | "source_directory" | "source_dir", _) => reference(FOLDER),
            ("just_executable", _) => "just".to_owned(),
            ("quote", [text]) => format!("\"{text}\""),
            ("trim" | "clean" | "absolute_path" | "canonicalize" | "require" | "which", [text]) => text.clone(),
            ("join", parts) => parts.join("/"),
            ("shell", [command]) => output_of(command),
            _ => reference(name),
        })
    }
}
