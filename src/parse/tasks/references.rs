//! Make's references and functions as shell text.

use std::collections::{BTreeMap, BTreeSet};

use super::{Condition, Definition, FOLDER, STEM, choice, output_of, reference, variable_name};

/// How long the text of a `$(call …)` may grow.
const CALL_BYTES: usize = 2048;
/// How far functions within functions are followed.
const DEPTH: usize = 8;
/// How much text calls and computed names may add to one file.
const ADDED_BYTES: usize = 512 << 10;
/// How many variables a computed name may stand for, and among how many they are looked for.
const NAMES: usize = 8;
const NAMES_SEARCHED: usize = 256;

#[derive(Default)]
pub struct References {
    /// The variables so far, as they are written.
    pub functions: BTreeMap<String, String>,
    /// Each `$(if …)` becomes a variable, which is to be defined before the line that holds it.
    choices: Vec<Definition>,
    depth: usize,
    /// How much text calls and computed names have added to the file.
    added_bytes: usize,
}

impl References {
    pub fn take_choices(&mut self) -> impl Iterator<Item = Definition> {
        let mut seen = BTreeSet::new();
        let distinct = self.choices.drain(..).filter(move |it| seen.insert((it.name.clone(), it.conditions.len())));
        distinct.map(|it| Definition { is_lazy: true, ..it })
    }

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
                _ if inside == "MAKE" => shell.push_str("make"),
                _ => shell.push_str(
                    &self.function(inside).or_else(|| self.computed(inside)).unwrap_or_else(|| reference(inside)),
                ),
            }
        }
        self.depth -= 1;
        shell + rest
    }

    fn function(&mut self, inside: &str) -> Option<String> {
        let (name, rest) = inside.split_once(' ').filter(|_| self.depth <= DEPTH)?;
        let arguments = |count| split_arguments(rest, count);
        match name {
            "shell" if rest.starts_with("dirname ") && rest.contains("MAKEFILE_LIST") => Some(reference(FOLDER)),
            "shell" => Some(output_of(&rest.replace("$$", "$"))),
            "call" => Some(self.called(&arguments(10))),
            "dir" => Some(self.shell_text(rest.trim()) + "/../")
                .filter(|path| path.contains(FOLDER) || self.is_own_file(rest)),
            "patsubst" if rest.starts_with("%/,%,") => Some(self.shell_text(arguments(3)[2].trim())),
            "firstword" | "lastword" if rest.trim() == "$(MAKEFILE_LIST)" => Some(reference(FOLDER) + "/Makefile"),
            "strip" | "abspath" | "realpath" => Some(self.shell_text(rest.trim())),
            "foreach" => {
                let [variable, list, text] = arguments(3)[..] else { return None };
                let (slot, unknown) = (format!("$({})", variable.trim()), format!("$(each_{})", variable.trim()));
                let words: Vec<_> = list.split_whitespace().collect();
                let is_plain = self.depth == 1
                    && !list.contains('$')
                    && list.len() < CALL_BYTES
                    && words.len() <= NAMES
                    && text.len() < CALL_BYTES;
                let words = if is_plain { words } else { vec![&*unknown] };
                Some(
                    words
                        .iter()
                        .map(|word| {
                            self.shell_text(
                                &text.replace(&slot, word).replace(&format!("${{{}}}", variable.trim()), word),
                            )
                        })
                        .collect::<Vec<_>>()
                        .join(" "),
                )
            }
            "if" | "or" => {
                let mut part =
                    |text: Option<&&str>| self.shell_text(text.map_or("", |it| it.trim().trim_start_matches('@')));
                let parts = arguments(if name == "if" { 3 } else { 2 });
                let test = part(parts.first());
                let (then, otherwise) = match (name, &parts[..]) {
                    ("if", _) => (part(parts.get(1)), part(parts.get(2))),
                    (_, [_, rest]) => (test.clone(), part(Some(&&*format!("$(or {rest})")))),
                    _ => return Some(test),
                };
                let test = Condition { sides: Some([test, String::new()]), are_equal: false, is_late: true };
                Some(choice(inside, test, [then, otherwise], &mut self.choices))
            }
            _ => None,
        }
    }

    fn is_own_file(&self, text: &str) -> bool {
        let name = variable_name(text.trim().trim_matches(['$', '(', ')', '{', '}']));
        self.functions.get(&name).is_some_and(|value| value.contains("MAKEFILE_LIST"))
    }

    /// `$(COMMAND_$(ENV))` is whichever of the variables so named its inner part selects.
    fn computed(&mut self, inside: &str) -> Option<String> {
        let (start, rest) = inside.split_at(inside.find("$(").or(inside.find("${"))?);
        let (inner, end) = rest.split_at(1 + bracketed_length(&rest[1..]));
        let selector = (!inside.contains([' ', ':']) && self.depth <= DEPTH && self.added_bytes < ADDED_BYTES)
            .then(|| self.shell_text(inner))?;
        self.added_bytes += NAMES * (inside.len() + 64);
        let names = self.functions.range(start.to_owned()..).map(|(name, _)| name).take(NAMES_SEARCHED);
        let fitting = names.filter_map(|name| Some((name, name.strip_prefix(start)?.strip_suffix(end)?)));
        let fitting = fitting.take(NAMES).filter(|_| inner.len() < inside.len());
        Some(fitting.fold(reference(inside), |otherwise, (name, key)| {
            let test = Condition { sides: Some([selector.clone(), key.to_owned()]), are_equal: true, is_late: false };
            choice(&format!("{inside} {name}"), test, [reference(name), otherwise], &mut self.choices)
        }))
    }

    /// `$(call name,a,b)`.
    fn called(&mut self, call: &[&str]) -> String {
        let name = variable_name(call[0].trim());
        let body = self
            .functions
            .get(&name)
            .filter(|body| body.len() < CALL_BYTES && call.len() > 1 && self.added_bytes < ADDED_BYTES);
        let Some(body) = body else { return reference(&name) };
        let filled = with_arguments(body, call);
        self.added_bytes += filled.len() + 64;
        self.shell_text(&filled)
    }
}

/// A function's text as `$(call …)` fills it in. `call` begins with the function's name.
pub fn with_arguments(body: &str, call: &[&str]) -> String {
    (1..10).fold(body.to_owned(), |body, number| {
        let argument = call.get(number).copied().unwrap_or_default();
        let slots = [format!("$({number})"), format!("${{{number}}}"), format!("${number}")];
        // `$$1` is the shell's.
        let fill = |part: &str| slots.iter().fold(part.to_owned(), |part, slot| part.replace(slot, argument));
        let size = slots.iter().map(|slot| body.matches(slot).count() * argument.len()).sum::<usize>();
        if size < CALL_BYTES { body.split("$$").map(fill).collect::<Vec<_>>().join("$$") } else { body }
    })
}

/// The last of `count` keeps its commas.
pub fn split_arguments(text: &str, count: usize) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |next: char| {
        depth += i32::from(matches!(next, '(' | '{')) - i32::from(matches!(next, ')' | '}'));
        next == ',' && depth == 0
    };
    text.splitn(count, is_separator).collect()
}

pub fn bracketed_length(text: &str) -> usize {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i64::from(matches!(byte, b'(' | b'{')) - i64::from(matches!(byte, b')' | b'}'));
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}
