//! Words as the shell would expand them.
//!
//! What is not known stays in a word as `$NAME` or `$(…)`. A variable may have several possible values, from a loop or
//! from branches; a command is then judged once for each.

use std::rc::Rc;

use super::paths;
use super::{Stream, Walker};
use crate::parse::shell::{Part, Word};

pub const UNKNOWN: &str = "$(…)";
/// Stands between the elements of an array.
pub const ELEMENT_BREAK: char = '\x1f';
/// An array with no elements. Unlike an empty text, it gives no word even in quotes.
pub const NO_ELEMENTS: &str = "\x1e";
/// How many values of one variable, or spellings of one brace list, are told apart. The rest count as unknown.
pub const CHOICES: usize = 32;

/// A part of a word: its possible values, and what the shell still does to it.
struct Piece<'a> {
    values: Values<'a>,
    splits: bool,
    has_braces: bool,
}

enum Values<'a> {
    Written(&'a String),
    Expanded(Rc<[String]>),
}

/// Whether text holds no variable, substitution or placeholder.
pub fn is_known(text: &str) -> bool {
    !text.contains(['$', '<', '{'])
}

impl Walker<'_> {
    /// The possible argument lists. There is at least one.
    pub fn expand(&mut self, words: &[Word]) -> Vec<Vec<String>> {
        let words: Vec<_> = words.iter().map(|word| self.pieces(word)).collect();
        let choices = words.iter().flatten().map(|piece| piece.values().len()).max().unwrap_or(1);
        let bytes = |choice| words.iter().flatten().map(|piece| piece.value(choice).len() + 1).sum::<usize>();
        if !self.spend((0..choices).map(bytes).sum()) {
            return vec![Vec::new()];
        }
        (0..choices).map(|choice| words.iter().flat_map(|pieces| fields(pieces, choice)).collect()).collect()
    }

    /// The possible values of a word that is not split. There is at least one.
    pub fn expand_joined(&mut self, word: &Word) -> Vec<String> {
        self.expand(std::slice::from_ref(word)).into_iter().map(|fields| fields.join(" ")).collect()
    }

    /// The values of a loop's variable. A loop over an empty array is followed once, with nothing.
    pub fn expand_list(&mut self, words: &[Word]) -> Vec<String> {
        let values = self.expand(words).concat();
        let is_quoted = |part: &Part| matches!(part, Part::Variable { quoted: true, .. });
        if values.is_empty() && words.iter().flatten().any(is_quoted) { vec![String::new()] } else { values }
    }

    fn pieces<'a>(&mut self, word: &'a Word) -> Vec<Piece<'a>> {
        let pieces = word.iter().map(|part| {
            let (values, splits) = match part {
                Part::Text { text, quoted } => {
                    return Piece {
                        values: Values::Written(text),
                        splits: false,
                        has_braces: !quoted && text.contains('{'),
                    };
                }
                Part::Variable { name, default, quoted } => (self.value_of(name, default.as_ref()), !quoted),
                Part::Substitution { body, quoted } => {
                    let outputs = self.in_subshell(|walker| walker.possible_outputs(body));
                    let mut texts: Vec<_> = outputs.into_iter().map(|output| self.substitution_text(output)).collect();
                    texts.dedup();
                    // The lines may come from branches of which only one runs.
                    self.guessed |= texts.iter().any(|text| text.contains('\n'));
                    (texts.into(), !quoted)
                }
                Part::Process(body) => {
                    let output = self.in_subshell(|walker| walker.run(body, &Stream::Empty));
                    let path = format!("/dev/fd/{}", 63 + self.written.len());
                    self.written.insert(path.clone(), output);
                    ([path].into(), false)
                }
                Part::Opaque(words) => {
                    self.expand(words);
                    ([UNKNOWN.to_owned()].into(), false)
                }
            };
            Piece { values: Values::Expanded(values), splits, has_braces: false }
        });
        pieces.collect()
    }

    fn substitution_text(&mut self, output: Stream) -> String {
        // Only code is read: any other file may hold a secret, and words are shown to people.
        let is_code = |path: &str| matches!(paths::extension(path), "sql" | "sh");
        let text = match output {
            Stream::Text(text) => Some(text),
            Stream::File(path) if is_code(&path) => self.read(&path).map(|(_, text)| text),
            Stream::Decoded => return DECODED.to_owned(),
            _ => None,
        };
        text.map_or(UNKNOWN.to_owned(), |text| text.trim_end_matches('\n').to_owned())
    }

    fn value_of(&mut self, name: &str, default: Option<&Word>) -> Rc<[String]> {
        match (self.lookup(name), default) {
            (Some(values), Some(default)) if *values == [""] || *values == [NO_ELEMENTS] => {
                self.expand_joined(default).into()
            }
            (Some(values), Some(default)) if self.variable(name).is_some_and(|it| it.guessed) => {
                let others = self.expand_joined(default).into_iter().filter(|it| !values.contains(it));
                values.iter().cloned().chain(others).collect()
            }
            (Some(values), _) => values,
            (None, Some(default)) => {
                self.guessed = true;
                let values = self.expand_joined(default);
                // A deployment is mostly told another address.
                let is_local = |value: &String| value.starts_with("http") && super::http::is_local(value);
                if self.shell.live && values.iter().all(is_local) {
                    [format!("${{{name}}}")].into()
                } else {
                    values.into()
                }
            }
            (None, None) => [format!("${{{name}}}")].into(),
        }
    }
}

/// Stands for text that was decoded, which is refused if it is ever run.
pub const DECODED: &str = "${DECODED_TEXT}";

impl Piece<'_> {
    fn values(&self) -> &[String] {
        match &self.values {
            Values::Written(text) => std::slice::from_ref(text),
            Values::Expanded(values) => values,
        }
    }

    fn value(&self, choice: usize) -> &str {
        &self.values()[choice.min(self.values().len() - 1)]
    }
}

fn fields(pieces: &[Piece], choice: usize) -> Vec<String> {
    let mut fields = Vec::new();
    let mut open: Option<String> = None;
    let is_space = |character: char| character.is_ascii_whitespace();
    for piece in pieces.iter().filter(|piece| piece.value(choice) != NO_ELEMENTS) {
        let parts = piece.value(choice).split(ELEMENT_BREAK);
        let parts = parts.flat_map(|part| part.splitn(if piece.splits { usize::MAX } else { 1 }, is_space));
        for (index, text) in parts.enumerate() {
            if index > 0 {
                fields.extend(open.take());
            }
            if !text.is_empty() || !piece.splits {
                open.get_or_insert_default().push_str(text);
            }
        }
    }
    fields.extend(open);
    if pieces.iter().any(|piece| piece.has_braces) {
        fields.into_iter().flat_map(spell_braces).collect()
    } else {
        fields
    }
}

/// `a/{b,c}` as `a/b` and `a/c`.
pub fn spell_braces(field: String) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![field]);
    while let Some(field) = pending.pop() {
        let mut lists = field.match_indices('{').take(CHOICES).filter_map(|(start, _)| {
            let length = field[start + 1..].find(['{', '}'])?;
            let inside = &field[start + 1..start + 1 + length];
            let is_list = field[start + 1 + length..].starts_with('}') && inside.contains(',');
            is_list.then(|| (&field[..start], inside, &field[start + length + 2..]))
        });
        match lists.next().filter(|(_, inside, _)| done.len() + pending.len() + inside.matches(',').count() < CHOICES) {
            Some((before, inside, after)) => {
                pending.extend(inside.rsplit(',').map(|item| [before, item, after].concat()))
            }
            None => done.push(field.clone()),
        }
    }
    done
}
