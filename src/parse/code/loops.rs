//! Loops over a list that is written out, so that a call in the body can be read once for each element.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::branches::extent;
use super::tokens::Token::{self, Mark, Name, Text};
use super::values::{Constants, arguments};
use super::{ARGUMENT_TOKENS, Argument};

/// A longer list is data.
const LIST_BYTES: usize = 4096;

#[derive(Default)]
pub struct Loops<'a> {
    /// The elements that each name was last given.
    lists: BTreeMap<&'a str, Rc<[Argument]>>,
    last: Option<Loop<'a>>,
}

struct Loop<'a> {
    variable: &'a str,
    elements: Rc<[Argument]>,
    start: usize,
    /// Where the call stands that is sure to see these elements and no others: the first, of a list in the loop's head.
    sure_call: Option<usize>,
}

impl<'a> Loops<'a> {
    /// Takes in the name at `at`, which `rest` follows.
    pub fn note(&mut self, at: usize, name: &'a str, rest: &[Token<'a>], constants: &Constants) {
        let (variable, list) = match (name, rest) {
            (_, [Mark(b'='), list @ ..]) => {
                match elements_of(list, constants) {
                    Some((elements, _)) => _ = self.lists.insert(name, elements),
                    None => _ = self.lists.remove(name),
                }
                return;
            }
            ("for", [Mark(b'('), Name(_), Name(variable), Name("of"), list @ ..])
            | ("for", [Name(variable), Name("in"), list @ ..]) => (*variable, list),
            (_, [Mark(b'.'), Name("forEach"), Mark(b'('), Name(variable), ..])
            | (_, [Mark(b'.'), Name("forEach"), Mark(b'('), Mark(b'('), Name(variable), ..]) => {
                (*variable, &[Name(name), Mark(b')')][..])
            }
            _ => return,
        };
        let (elements, body) = match list {
            [Name(list), Mark(b')' | b':'), ..] => (self.lists.get(list).cloned(), None),
            _ => elements_of(list, constants).unzip(),
        };
        let first_call = |body: &[Token]| {
            let [Mark(b')' | b':'), body @ ..] = body else { return None };
            let start = body.iter().position(|token| !matches!(token, Mark(b'{' | b'\n') | Name("await")))?;
            let bracket = start + body[start..].iter().position(|token| !matches!(token, Name(_) | Mark(b'.')))?;
            Some(at + rest.len() - body.len() + bracket)
        };
        match elements {
            Some(elements) => {
                self.last = Some(Loop { variable, elements, start: at, sure_call: body.and_then(first_call) })
            }
            None => _ = self.last.take_if(|last| last.variable == variable),
        }
    }

    /// The arguments of the call at `at` for each element, and whether those are all. `inside` follows its bracket.
    pub fn handed(&self, at: usize, inside: &[Token], constants: &mut Constants<'a>) -> (Vec<Vec<Argument>>, bool) {
        let Some(last) = self.last.as_ref().filter(|last| at - last.start < ARGUMENT_TOKENS) else {
            return (Vec::new(), false);
        };
        let inside = extent(inside, false);
        let slots = [format!("${{{}}}", last.variable), format!("{{{}}}", last.variable)];
        let is_in_text = |token: &Token| matches!(token, Text(text) if text.contains(&slots[1]));
        if !inside.iter().any(|token| *token == Name(last.variable) || is_in_text(token)) {
            return (Vec::new(), false);
        }
        let earlier = constants.remove(last.variable);
        let with = |element: &Argument| {
            let value = element.items.join(" ");
            let fill = |text: &String| slots.iter().fold(text.clone(), |text, slot| text.replacen(slot, &value, 1));
            let tokens =
                inside.iter().map(|token| if let Text(text) = token { Text(fill(text)) } else { token.clone() });
            constants.insert(last.variable, element.clone());
            arguments(&tokens.collect::<Vec<_>>(), constants, false)
        };
        let all = last.elements.iter().map(with).collect();
        constants.remove(last.variable);
        constants.extend(earlier.map(|value| (last.variable, value)));
        (all, last.sure_call == Some(at) && !last.elements.is_empty())
    }
}

/// The elements of the list that `tokens` begin with, and what follows it. A comprehension or a choice hides them.
fn elements_of<'t, 'a>(tokens: &'t [Token<'a>], constants: &Constants) -> Option<(Rc<[Argument]>, &'t [Token<'a>])> {
    let inside = tokens.strip_prefix(&[Mark(b'[')])?;
    let mut depth = 1;
    let end = inside.iter().position(|token| {
        depth += i32::from(*token == Mark(b'[')) - i32::from(*token == Mark(b']'));
        depth == 0
    })?;
    let hides = |token: &Token| matches!(token, Mark(b'{' | b'?' | b'|') | Name("for" | "if" | "or"));
    // An empty element would be passed over.
    let has_empty = inside[..=end].windows(2).any(|pair| {
        pair == [Mark(b'['), Mark(b']')] || matches!(pair, [Text(text), Mark(b',' | b']')] if text.is_empty())
    });
    let elements =
        (!has_empty && !inside[..end].iter().any(hides)).then(|| arguments(&inside[..end], constants, false))?;
    let bytes: usize = elements.iter().flat_map(|element| &element.items).map(String::len).sum();
    (bytes <= LIST_BYTES).then(|| (elements.into(), &inside[end + 1..]))
}
