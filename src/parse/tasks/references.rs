//! Make's references and functions as shell text.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Condition, Definition, Holds, STEM, variable_name};

/// How the name of a variable begins that stands for an `$(if …)`.
pub const CHOICE: &str = "___";
/// How long the text of a `$(call …)` may grow.
const CALL_BYTES: usize = 2048;
/// How far functions within functions are followed.
const DEPTH: usize = 6;

#[derive(Default)]
pub struct References {
    /// The variables so far, as shell text.
    pub functions: BTreeMap<String, String>,
    /// Each `$(if …)` becomes a variable, which is to be defined before the line that holds it.
    pub choices: Vec<Definition>,
    depth: usize,
}

impl References {
    pub fn shell_text(&mut self, text: &str) -> String {
        let mut shell = String::new();
        let mut rest = text;
        self.depth += 1;
        while let Some((before, after)) = rest.split_once('$') {
            shell.push_str(before);
            let first = after.chars().next();
            let length =
                first.map_or(0, |it| if matches!(it, '(' | '{') { bracketed_length(after) } else { it.len_utf8() });
            let inside = after.get(1..length.saturating_sub(1)).unwrap_or_default();
            rest = &after[length..];
            match first {
                None => {}
                Some('$') => shell.push('$'),
                Some('*') => shell.extend(["${", STEM, "}"]),
                Some(digit @ '0'..='9') => shell.push_str(&format!("${{_{digit}}}")),
                _ if inside == "MAKE" => shell.push_str("make"),
                _ => shell.push_str(&self.function(inside).unwrap_or_else(|| reference(inside))),
            }
        }
        self.depth -= 1;
        shell + rest
    }

    fn function(&mut self, inside: &str) -> Option<String> {
        let (name, rest) = inside.split_once(' ').filter(|_| self.depth <= DEPTH)?;
        let arguments = |count| split_arguments(rest, count);
        match name {
            "shell" => Some(format!("$({})", rest.replace("$$", "$"))),
            "call" => Some(self.called(&arguments(10))),
            "strip" => Some(self.shell_text(rest.trim())),
            "foreach" => Some(self.shell_text(arguments(3).get(2)?)),
            "if" | "or" => {
                let parts: Vec<_> = arguments(3).into_iter().map(|part| self.shell_text(part)).collect();
                let choice = format!("{CHOICE}{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(inside));
                let test = Condition { sides: Some([parts[0].clone(), String::new()]), are_equal: false };
                let [then, otherwise] = if name == "if" { [1, 2] } else { [0, 1] };
                let define = |at: usize| {
                    let value = parts.get(at).map_or("", |part| part.trim().trim_start_matches('@'));
                    Definition::new(&choice, value.to_owned(), Holds::Always)
                };
                self.choices.extend([define(otherwise), Definition { conditions: vec![test], ..define(then) }]);
                Some(reference(&choice))
            }
            _ => None,
        }
    }

    /// `$(call name,a,b)`. Calls within its arguments are not filled in.
    fn called(&mut self, call: &[&str]) -> String {
        let name = variable_name(call[0].trim());
        let Some(body) = self.functions.get(&name).filter(|body| body.len() < CALL_BYTES && call.len() > 1) else {
            return reference(&name);
        };
        (1..).zip(&call[1..]).fold(body.clone(), |body, (number, argument)| {
            let is_small = body.len() < CALL_BYTES && argument.len() < CALL_BYTES && !argument.contains("call ");
            let filled = is_small.then(|| body.replace(&format!("${{_{number}}}"), &self.shell_text(argument)));
            filled.filter(|it| it.len() < CALL_BYTES).unwrap_or(body)
        })
    }
}

fn reference(name: &str) -> String {
    format!("${{{}}}", variable_name(name))
}

/// The last of `count` keeps its commas.
fn split_arguments(text: &str, count: usize) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |next: char| {
        depth += i32::from(matches!(next, '(' | '{')) - i32::from(matches!(next, ')' | '}'));
        next == ',' && depth == 0
    };
    text.splitn(count, is_separator).collect()
}

fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i64::from(matches!(byte, b'(' | b'{')) - i64::from(matches!(byte, b')' | b'}'));
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}
