//! Words as the shell would expand them.
//!
//! What is not known stays in a word as `$NAME` or `$(…)`. A variable may have several possible values, from a loop or
//! from branches; a command is then judged once for each.

use std::rc::Rc;

use super::changes::changed;
use super::paths;
use super::variables::may_hold_back;
use super::{Stream, Walker};
use crate::catalog::lists;
use crate::parse::shell::{Change, Node, Part, Word};

pub const UNKNOWN: &str = "$(…)";
/// Stands between the elements of an array.
pub const ELEMENT_BREAK: char = '\x1f';
/// An array with no elements. Unlike an empty text, it gives no word even in quotes.
pub const NO_ELEMENTS: &str = "\x1e";
/// How many values of one variable, or spellings of one brace list, are told apart. The rest count as unknown.
pub const CHOICES: usize = 32;
/// With more mixtures of its variables' values than this, a command has only their first values, their second, and so on.
const MIXTURES: usize = 16;
/// Nor are longer values mixed, which are messages more than verbs and options.
const MIXED_BYTES: usize = 256;
/// Longer output is taken as a whole, even where branches print it.
const BRANCH_LINES: usize = 6;

/// A part of a word: its possible values, and what the shell still does to it.
struct Piece<'a> {
    values: Values<'a>,
    splits: bool,
    has_braces: bool,
    /// Which of a command's choices picks its value. Pieces with the same values are taken to be one variable.
    chooser: usize,
}

enum Values<'a> {
    Written(&'a String),
    Expanded(Rc<[String]>),
}

/// Whether text holds no variable, substitution or placeholder.
pub fn is_known(text: &str) -> bool {
    !text.contains(['$', '<', '{'])
}

/// Whether a document's `<name>` stands for an operand, and so is no `--option`.
pub fn is_an_operands_place(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    name.is_some_and(|name| {
        !name.contains(['|', '$']) && !name.starts_with('-') && !lists::CHOOSING_NAMES.has_word_of(name)
    })
}

/// Without repeats, in their order.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    items.into_iter().for_each(|item| kept.extend((!kept.contains(&item)).then_some(item)));
    kept
}

impl Walker<'_> {
    /// The possible argument lists. There is at least one.
    pub fn expand(&mut self, words: &[Word]) -> Vec<Vec<String>> {
        let mut words: Vec<_> = words.iter().map(|word| self.pieces(word)).collect();
        let values = words.iter().flatten().map(Piece::values).filter(|values| values.len() > 1);
        let may_mix = !self.is_weary() && values.flatten().map(String::len).sum::<usize>() <= MIXED_BYTES;
        let mixtures = mixtures(&mut words, may_mix);
        let bytes = |picks: &Vec<_>| words.iter().flatten().map(|piece| piece.value(picks).len() + 1).sum::<usize>();
        if !self.spend(mixtures.iter().map(bytes).sum()) {
            return vec![Vec::new()];
        }
        mixtures.iter().map(|picks| words.iter().flat_map(|pieces| fields(pieces, picks)).collect()).collect()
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
                        chooser: 0,
                    };
                }
                Part::Variable { name, default, quoted } => (self.value_of(name, default.as_ref()), !quoted),
                Part::Substitution { body, quoted } => (self.printed_by(body).into(), !quoted),
                Part::Changed { name, change: Change::Indirect, quoted } => (self.values_named_by(name), !quoted),
                Part::Changed { name, change, quoted } => {
                    let values = self.value_of(name, None);
                    let is_affordable = self.spend(values.iter().map(|value| 4 * value.len()).sum());
                    let results =
                        values.iter().flat_map(|value| changed(if is_affordable { value } else { UNKNOWN }, change));
                    (distinct(results.take(CHOICES + 1)).into(), !quoted)
                }
                Part::Assigning(assignment) => {
                    let guessed = self.guessed;
                    self.assign(assignment);
                    self.guessed |= guessed;
                    ([NO_ELEMENTS.to_owned()].into(), false)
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
            Piece { values: Values::Expanded(values), splits, has_braces: false, chooser: 0 }
        });
        pieces.collect()
    }

    fn printed_by(&mut self, body: &Node) -> Vec<String> {
        let before = self.memo.branch_outputs;
        let outputs = self.in_subshell(|walker| walker.possible_outputs(body));
        let is_by_branch = std::mem::replace(&mut self.memo.branch_outputs, before) > before;
        let mut texts: Vec<_> = outputs.into_iter().map(|output| self.substitution_text(output)).collect();
        // But `$(cd "$folder" && pwd)` is expected to print.
        let is_optional = |text: &&String| is_by_branch && !paths::is_absolute(text) && *text != UNKNOWN;
        self.guessed |= texts.iter().any(|text| is_optional(&text) || text.contains('\n'));
        let short = texts.iter().filter(is_optional).filter(|text| text.lines().nth(BRANCH_LINES).is_none());
        let lines: Vec<_> = short.flat_map(|text| text.lines()).map(str::to_owned).collect();
        // `$([ -n "$CHECK" ] && echo --dry-run)` excuses nothing.
        texts.extend(lines.iter().any(|line| may_hold_back(line)).then(String::new));
        distinct(texts.into_iter().chain(lines))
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

    fn values_named_by(&mut self, name: &str) -> Rc<[String]> {
        let names = self.value_of(name, None);
        let known: Vec<_> = names.iter().filter_map(|name| self.lookup(name.trim_end_matches("[@]"))).collect();
        let values = known.iter().flat_map(|values| values.iter().cloned()).take(CHOICES);
        distinct(values.chain((known.len() < names.len()).then(|| UNKNOWN.to_owned()))).into()
    }

    fn value_of(&mut self, name: &str, default: Option<&Word>) -> Rc<[String]> {
        match (self.lookup(name), default) {
            (Some(values), Some(default)) => {
                let is_set = |value: &&String| !matches!(value.as_str(), "" | NO_ELEMENTS);
                let unknown = format!("${{{name}}}");
                let may_be_unset = !values.iter().all(|value| is_set(&value) && *value != unknown)
                    || self.variable(name).is_some_and(|it| it.guessed);
                if !may_be_unset {
                    return values;
                }
                distinct(values.iter().filter(is_set).cloned().chain(self.expand_joined(default))).into()
            }
            (Some(values), None) => values,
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

    fn value(&self, picks: &[usize]) -> &str {
        &self.values()[picks[self.chooser.min(picks.len() - 1)].min(self.values().len() - 1)]
    }
}

/// Gives each piece its chooser, and lists what the choosers may pick. Values that one branch has set come first.
fn mixtures(words: &mut [Vec<Piece>], may_mix: bool) -> Vec<Vec<usize>> {
    let count = words.iter().flatten().map(|piece| piece.values().len()).max().unwrap_or(1);
    let mut all: Vec<_> = (0..count).map(|pick| vec![pick]).collect();
    let mut choices: Vec<&[String]> = Vec::new();
    for Piece { values, chooser, .. } in words.iter_mut().flatten() {
        let Values::Expanded(values) = &*values else { continue };
        if values.len() > 1 {
            *chooser = choices.iter().position(|it| *it == &**values).unwrap_or(choices.len());
            choices.extend((*chooser == choices.len()).then_some(&**values));
            if !may_mix || choices.iter().map(|it| it.len()).product::<usize>() > MIXTURES {
                return all;
            }
        }
    }
    let mixed = choices.iter().fold(vec![Vec::new()], |starts: Vec<Vec<usize>>, values| {
        starts.iter().flat_map(|start| (0..values.len()).map(move |pick| [&start[..], &[pick]].concat())).collect()
    });
    let is_listed = |picks: &Vec<usize>| {
        let last = picks.iter().max().copied().unwrap_or(0);
        picks.iter().zip(&choices).all(|(&pick, values)| pick == last.min(values.len() - 1))
    };
    all.extend(mixed.into_iter().filter(|picks| !is_listed(picks)));
    all
}

fn fields(pieces: &[Piece], picks: &[usize]) -> Vec<String> {
    let mut fields = Vec::new();
    let mut open: Option<String> = None;
    let is_space = |character: char| character.is_ascii_whitespace();
    for piece in pieces.iter().filter(|piece| piece.value(picks) != NO_ELEMENTS) {
        let parts = piece.value(picks).split(ELEMENT_BREAK);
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
