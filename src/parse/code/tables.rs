//! Tables of commands, such as a list of steps, from which a loop or a key takes one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Argument;
use super::tokens::Token::{self, Mark, Name, Text};
use super::values::{Constants, arguments};

/// How many tokens of a table are read, and how many of its entries.
const TABLE_TOKENS: usize = 1024;
const ENTRIES: usize = 24;
/// How many tables of a program are read.
const TABLES: usize = 64;

/// By each name that holds a table, or a part of one.
#[derive(Default)]
pub struct Tables<'a> {
    entries: BTreeMap<&'a str, Rc<[Argument]>>,
    /// Those that hold a part.
    parts: BTreeSet<&'a str>,
    count: usize,
}

impl<'a> Tables<'a> {
    /// Takes in a name, which `rest` follows.
    pub fn note(&mut self, name: &'a str, rest: &[Token<'a>], constants: &Constants) {
        let (variables, source) = match (name, rest) {
            ("for", _) => {
                let Some(at) = rest.iter().take(12).position(|token| matches!(token, Name("in" | "of"))) else {
                    return;
                };
                (&rest[..at], &rest[at + 1..])
            }
            (_, [Mark(b'.'), Name("forEach"), Mark(b'('), head @ ..]) => {
                (&head[..head.iter().take(12).position(|token| *token == Mark(b'=')).unwrap_or(0)], &[Name(name)][..])
            }
            (_, [Mark(b'='), source @ ..]) => (&[Name(name)][..], source),
            _ => return,
        };
        let entries = match source {
            [Name("enumerate"), Mark(b'('), Name(table), ..]
            | [Name("Object"), _, _, Mark(b'('), Name(table), ..]
            | [Name(table), ..] => self.entries.get(table).cloned(),
            [Mark(b'[' | b'(' | b'{'), ..] if self.count < TABLES => {
                entries_of(source, constants).inspect(|_| self.count += 1)
            }
            _ => None,
        };
        let takes_a_part = rest.first() != Some(&Mark(b'=')) || is_looked_into(source);
        for variable in variables {
            let Name(variable) = variable else { continue };
            self.entries.remove(variable);
            _ = if takes_a_part { self.parts.insert(variable) } else { self.parts.remove(variable) };
            self.entries.extend(entries.clone().map(|it| (*variable, it)));
        }
    }

    /// What a call may be handed first, if `inside` its bracket is an entry of a table.
    pub fn handed(&self, inside: &[Token]) -> &[Argument] {
        let Some(Name(first)) = inside.first() else { return &[] };
        self.entries
            .get(*first)
            .filter(|_| self.parts.contains(*first) || is_looked_into(inside))
            .map_or(&[], |entries| entries)
    }
}

/// Whether an expression begins as `table[key]`, `table.get(key)` or `table.name` does.
fn is_looked_into(tokens: &[Token]) -> bool {
    match tokens {
        [Name(_), Mark(b'.'), Name(method), Mark(b'('), ..] => *method == "get",
        [Name(_), Mark(b'[' | b'.'), ..] => true,
        _ => false,
    }
}

/// The lists of words and the texts of several words within the brackets that `tokens` begin with.
fn entries_of(tokens: &[Token], constants: &Constants) -> Option<Rc<[Argument]>> {
    let (mut entries, mut depth, mut lists) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate().take(TABLE_TOKENS) {
        let rest = &tokens[at..];
        match token {
            Mark(b'[') if depth > 0 && lists == 0 && is_a_list_of_words(&rest[1..]) => {
                entries.extend(
                    arguments(&rest[..rest.len().min(super::ARGUMENT_TOKENS)], constants, true).into_iter().take(1),
                );
                depth += 1;
                lists = depth;
            }
            Mark(b'[' | b'(' | b'{') => depth += 1,
            Mark(b']' | b')' | b'}') => {
                lists = if lists == depth { 0 } else { lists };
                depth -= 1;
            }
            Text(text) if lists == 0 && text.trim().contains(' ') => {
                entries.push(Argument { items: vec![text.clone()], ..Argument::default() });
            }
            _ => {}
        }
        if depth == 0 || entries.len() == ENTRIES {
            break;
        }
    }
    (!entries.is_empty()).then(|| entries.into())
}

fn is_a_list_of_words(inside: &[Token]) -> bool {
    match inside.strip_prefix(&[Mark(b'\n')]).unwrap_or(inside) {
        [Text(first), Mark(b','), rest @ ..] => {
            let second = rest.iter().take(2).find(|token| **token != Mark(b'\n'));
            !first.contains(' ')
                && !matches!(second, Some(Mark(b'[')))
                && !matches!(second, Some(Text(text)) if text.contains(' '))
        }
        [Name("sys"), ..] => true,
        _ => false,
    }
}
