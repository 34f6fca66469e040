//! Loops over a list that is written out, so that a call in the body can be read once for each element.

use std::collections::BTreeMap;
use std::ops::Range;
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
    /// Where the calls stand that are sure to see these elements and no others.
    sure: Range<usize>,
}

impl<'a> Loops<'a> {
    /// Takes in the name at `at`, which `rest` follows.
    pub fn note(&mut self, at: usize, name: &'a str, rest: &[Token<'a>], constants: &Constants) {
        let (variable, list) = match (name, rest) {
            (_, [Mark(b'='), Mark(b'=' | b'>'), ..]) => return,
            (_, [Mark(b'='), list @ ..]) => {
                self.last.iter_mut().filter(|last| last.variable == name).for_each(|last| last.sure = 0..0);
                match elements_of(list, constants) {
                    Some((elements, _)) => _ = self.lists.insert(name, elements),
                    None => _ = self.lists.remove(name),
                }
                return;
            }
            ("for", [Mark(b'('), Name(_), Name(variable), Name("of"), list @ ..])
            | ("for", [Name(variable), Name("in"), list @ ..]) => (*variable, list),
            _ => {
                let Some((variable, _)) = for_each(rest) else { return };
                return self.begin(variable, self.lists.get(name).cloned(), at, 0..0);
            }
        };
        let (elements, body) = match list {
            [Name(list), Mark(b')' | b':'), ..] => (self.lists.get(list).cloned(), None),
            _ => elements_of(list, constants).unzip(),
        };
        let sure = body.and_then(|body| Some((at + 1 + rest.len() - body.len(), sure_length(body)?)));
        self.begin(variable, elements, at, sure.map_or(0..0, |(start, length)| start..start + length));
    }

    /// Takes in a bracket at `at`, which may open `["a", "b"].forEach(…)`.
    pub fn note_list(&mut self, at: usize, tokens: &[Token<'a>], constants: &Constants) {
        let is_a_loop = tokens.split(|token| *token == Mark(b']')).nth(1).is_some_and(|it| for_each(it).is_some());
        let Some((elements, after)) = is_a_loop.then(|| elements_of(tokens, constants)).flatten() else { return };
        if let Some((variable, inside)) = for_each(after) {
            let start = at + tokens.len() - inside.len();
            self.begin(variable, Some(elements), at, start..start + extent_of_block(inside));
        }
    }

    fn begin(&mut self, variable: &'a str, elements: Option<Rc<[Argument]>>, start: usize, sure: Range<usize>) {
        match elements {
            Some(elements) => self.last = Some(Loop { variable, elements, start, sure }),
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
        (all, last.sure.contains(&at) && !last.elements.is_empty())
    }
}

/// The variable of a `.forEach(`, and what follows that bracket.
fn for_each<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(&'a str, &'t [Token<'a>])> {
    let inside = tokens.strip_prefix(&[Mark(b'.'), Name("forEach"), Mark(b'(')])?;
    let ([Name(variable), ..] | [Mark(b'('), Name(variable), ..]) = inside else { return None };
    Some((variable, inside))
}

/// How many of the tokens after a loop's list are surely within it: its braces, or else its first call.
fn sure_length(body: &[Token]) -> Option<usize> {
    if let [Mark(b')'), Mark(b'{'), inside @ ..] = body {
        return Some(2 + extent_of_block(inside));
    }
    let [Mark(b')' | b':'), body @ ..] = body else { return None };
    let start = body.iter().position(|token| !matches!(token, Mark(b'\n') | Name("await")))?;
    Some(1 + start + body[start..].iter().position(|token| !matches!(token, Name(_) | Mark(b'.')))?)
}

/// Up to the end of a block, or to a function or a loop within it, which may give its variable other values.
fn extent_of_block(inside: &[Token]) -> usize {
    let (mut depth, mut arrows) = (0, 0);
    let is_a_callback = inside.iter().take(4).any(|token| *token == Mark(b'='));
    let ends = |token: &Token| {
        depth += i32::from(matches!(token, Mark(b'(' | b'{'))) - i32::from(matches!(token, Mark(b')' | b'}')));
        arrows += usize::from(*token == Mark(b'>'));
        depth < 0 || arrows > usize::from(is_a_callback) || matches!(token, Name("for" | "function"))
    };
    inside.iter().position(ends).unwrap_or(inside.len())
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
