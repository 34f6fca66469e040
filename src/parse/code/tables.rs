//! Tables of commands, such as a list of steps, from which a loop or a key takes one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Argument;
use super::tokens::Token::{self, Mark, Name, Text};
use super::values::{Constants, arguments};

/// How many tokens of a table are read, and how many of its entries.
const TABLE_TOKENS: usize = 1024;
const ENTRIES: usize = 24;
/// How many of a program's lists and objects are looked into.
const TABLES: usize = 1024;

/// Each has the key that it stands under as its keyword.
type Entries = Rc<[Rc<Argument>]>;

/// By each name that holds a table, or a part of one.
#[derive(Default)]
pub struct Tables<'a> {
    entries: BTreeMap<&'a str, Entries>,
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
            | [Name(table), ..] => self.entries.get(table).map(|all| chosen(all, source).cloned().collect()),
            [Mark(b'[' | b'(' | b'{'), ..] if self.count < TABLES => {
                self.count += 1;
                entries_of(source, constants)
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
    pub fn handed(&self, inside: &[Token]) -> Vec<Argument> {
        let Some(Name(first)) = inside.first() else { return Vec::new() };
        let entries = self.entries.get(*first).filter(|_| self.parts.contains(*first) || is_looked_into(inside));
        entries
            .into_iter()
            .flat_map(|all| chosen(all, inside))
            .map(|it| Argument { keyword: None, ..Argument::clone(it) })
            .collect()
    }
}

/// Those under the key that an expression such as `step.command` or `table["push"]` names, or else all.
fn chosen<'e>(entries: &'e [Rc<Argument>], expression: &[Token]) -> impl Iterator<Item = &'e Rc<Argument>> {
    let key = match expression {
        [_, Mark(b'.'), key, ..] | [_, Mark(b'['), key @ Text(_), Mark(b']'), ..] => key_of(key),
        _ => None,
    };
    let key = key.filter(|key| entries.iter().any(|it| it.keyword.as_ref() == Some(key)));
    entries.iter().filter(move |it| key.is_none() || it.keyword == key)
}

fn key_of(token: &Token) -> Option<String> {
    match token {
        Name(name) => Some((*name).to_owned()),
        Text(text) => Some(text.clone()),
        Mark(_) => None,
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
fn entries_of(tokens: &[Token], constants: &Constants) -> Option<Entries> {
    let (mut entries, mut depth, mut lists) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate().take(TABLE_TOKENS) {
        let rest = &tokens[at..];
        let keyword = || if let [.., key, Mark(b':')] = &tokens[..at] { key_of(key) } else { None };
        match token {
            Mark(b'[') if depth > 0 && lists == 0 && is_a_list_of_words(&rest[1..]) => {
                let list =
                    arguments(&rest[..rest.len().min(super::ARGUMENT_TOKENS)], constants, true).into_iter().next();
                entries.extend(list.map(|it| Argument { keyword: keyword(), ..it }));
                depth += 1;
                lists = depth;
            }
            Mark(b'[' | b'(' | b'{') => depth += 1,
            Mark(b']' | b')' | b'}') => {
                lists = if lists == depth { 0 } else { lists };
                depth -= 1;
            }
            Text(text) if lists == 0 && text.trim().contains(' ') && rest.get(1) != Some(&Mark(b':')) => {
                entries.push(Argument { items: vec![text.clone()], keyword: keyword(), is_list: false });
            }
            _ => {}
        }
        if depth == 0 || entries.len() == ENTRIES {
            break;
        }
    }
    (!entries.is_empty()).then(|| entries.into_iter().map(Rc::new).collect())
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
