//! Variables, and words as the shell would expand them.
//!
//! What is not known stays in a word as `$NAME` or `$(…)`. A variable may have several possible values, from a loop or
//! from branches; a command is then judged once for each.

use std::rc::Rc;

use super::paths;
use super::walker::Machine;
use super::{Stream, Walker};
use crate::catalog::lists;
use crate::parse::shell::{Assignment, Part, Word};

pub const UNKNOWN: &str = "$(…)";
/// Stands between the elements of an array.
const ELEMENT_BREAK: char = '\x1f';
/// An array with no elements. Unlike an empty text, it gives no word even in quotes.
const NO_ELEMENTS: &str = "\x1e";
/// How many values of one variable, or spellings of one brace list, are told apart. The rest count as unknown.
const CHOICES: usize = 32;
/// Of long values, such as reports, fewer are.
const CHOICE_BYTES: usize = 4096;
const FEWEST_CHOICES: usize = 3;
const BUILT_UP_CHOICES: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    values: Rc<[String]>,
    guessed: bool,
    /// Set on reading a dry-run option, so no earlier value is left.
    is_sure: bool,
}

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

    /// An assigned variable, noted as an input of the running function or script if it comes from outside.
    pub fn variable(&mut self, name: &str) -> Option<Variable> {
        let scope = self.scopes.iter().rposition(|scope| scope.contains_key(name));
        let variable = scope.map(|scope| self.scopes[scope][name].clone());
        self.memo.note_variable(name, scope, variable.as_ref());
        variable
    }

    /// The values of a variable that the call has set, and not from a default.
    pub fn sure_values(&mut self, name: &str) -> Option<Rc<[String]>> {
        self.variable(name).filter(|variable| !variable.guessed).map(|variable| variable.values)
    }

    pub fn lookup(&mut self, name: &str) -> Option<Rc<[String]>> {
        if let Some(variable) = self.variable(name) {
            self.guessed |= variable.guessed;
            return Some(variable.values);
        }
        let folder =
            |path: Option<&std::path::Path>| path.filter(|_| self.shell.machine == Machine::Local).map(paths::text_of);
        let value = match (name, name.parse::<usize>()) {
            ("0" | "BASH_SOURCE", _) => self.shell.script.as_deref()?.to_owned(),
            ("PSSCRIPTROOT", _) => paths::parent(self.shell.script.as_deref()?).to_owned(),
            ("@" | "*" | "ARGS", _) => array(self.shell.arguments.as_ref()?),
            ("#", _) if self.shell.rehearsal.is_some() && self.shell.arguments.as_deref() == Some(&[]) => {
                "0".to_owned()
            }
            ("#", _) if !self.looping => self.plain_arguments()?.len().to_string(),
            (_, Ok(1)) if self.shell.rehearsal.is_some() && self.shell.arguments.as_deref() == Some(&[]) => {
                String::new()
            }
            // A loop that shifts sees each argument in turn.
            (_, Ok(1)) if self.looping => {
                return self.shell.arguments.clone().filter(|all| (1..=CHOICES).contains(&all.len()));
            }
            (_, Ok(position @ 1..)) if !self.looping => {
                self.shell.arguments.as_ref()?.get(position - 1).cloned().unwrap_or_default()
            }
            ("PWD" | "CURDIR", _) => self.shell.cwd.to_string(),
            ("HOME" | "USERPROFILE", _) => folder(self.context.home)?,
            ("RM", _) => "rm -f".to_owned(),
            ("CLAUDE_PROJECT_DIR", _) => self.root.clone(),
            ("CLAUDE_SKILL_DIR", _) => folder(self.context.skill_dir)?,
            ("CLAUDE_PLUGIN_ROOT", _) => folder(self.context.plugin_root)?,
            _ if lists::TEMP_VARIABLES.has(name) => "/tmp".to_owned(),
            _ => return None,
        };
        Some([value].into())
    }

    /// The arguments, if there are some and each is known. A document often leaves them all out.
    pub fn plain_arguments(&self) -> Option<&[String]> {
        self.shell.arguments.as_deref().filter(|all| {
            !all.is_empty() && all.iter().all(|word| !word.is_empty() && is_known(word) && !word.contains('*'))
        })
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        self.guessed = false;
        let name = &assignment.name;
        // Any other array may be filled in a way that is not followed, so it keeps a place among the words.
        let holds_options = assignment.is_array && !assignment.append && lists::OPTION_VARIABLES.has_word_of(name);
        let join = |fields: &Vec<String>| match fields.is_empty() && holds_options {
            true => NO_ELEMENTS.to_owned(),
            false => array(fields),
        };
        let mut values: Vec<_> = self.expand(&assignment.values).iter().map(join).collect();
        // The variable's name says more than nothing does.
        let is_temp = || lists::TEMP_NAMES.has_word_of(name);
        let is_blank = |value: &str| value == UNKNOWN || (value.starts_with('$') && !value.contains(' ') && is_temp());
        values.iter_mut().filter(|value| is_blank(value)).for_each(|value| *value = format!("${{{name}}}"));
        let earlier = assignment.append.then(|| self.lookup(name)).flatten().unwrap_or_default();
        if let Some(start) = earlier.first().filter(|start| *start != NO_ELEMENTS && self.spend(start.len())) {
            let is_array = assignment.is_array || start.contains(ELEMENT_BREAK) || start.is_empty();
            for value in &mut values {
                *value = if is_array { format!("{start}{ELEMENT_BREAK}{value}") } else { format!("{start}{value}") };
            }
        }
        self.set(name, values);
    }

    /// What a dry-run option has set is not sure where the code that reads the option may not run.
    pub fn doubt_scope(&mut self) {
        self.scopes.last_mut().expect("never empty").values_mut().for_each(|variable| variable.is_sure = false);
    }

    /// Ends the scope of a branch that may not have run: each variable may have its new values or its old ones.
    pub fn merge_scope(&mut self) {
        for (name, variable) in self.scopes.pop().expect("never empty") {
            self.guessed = variable.guessed;
            let earlier = (!variable.is_sure).then(|| self.lookup(&name)).flatten().unwrap_or_default();
            if !self.spend(variable.values.iter().chain(&*earlier).map(|value| value.len() + 8).sum()) {
                return;
            }
            let kept = earlier.iter().filter(|value| !variable.values.contains(value));
            let mut values: Vec<_> = variable.values.iter().chain(kept).cloned().collect();
            // Text that is built up piece by piece is followed with most of the pieces and with few.
            let is_built_up =
                || earlier.iter().all(|start| variable.values.iter().any(|value| value.starts_with(start)));
            if values.len() > BUILT_UP_CHOICES && is_built_up() {
                values.drain(BUILT_UP_CHOICES / 2..values.len() - BUILT_UP_CHOICES / 2);
            }
            self.bind(name, values, variable.is_sure);
        }
    }

    /// Notes that a branch was chosen by these words.
    pub fn note_switches<'w>(&mut self, parts: impl Iterator<Item = &'w Part>) {
        for part in parts {
            if let Part::Variable { name, .. } = part
                && !self.switches.contains(name)
            {
                self.switches.insert(name.clone());
            }
        }
    }

    /// The new values that the innermost scope gives to variables which have chosen a branch, each with its name.
    pub fn flipped_switches(&self) -> Vec<(String, String)> {
        let (inner, outer) = self.scopes.split_last().expect("never empty");
        let switches = inner.iter().filter(|(name, _)| self.switches.contains(*name));
        let mut flipped = Vec::new();
        for (name, now) in switches {
            let Some(earlier) = outer.iter().rev().find_map(|scope| scope.get(name)) else { continue };
            if earlier.values.iter().all(|value| is_known(value)) {
                // Text that grows in each round counts once.
                let is_grown = |value: &str| earlier.values.iter().any(|start| value.starts_with(start));
                let new = now.values.iter().filter(|value| !earlier.values.contains(value));
                flipped.extend(
                    new.map(|value| (name.clone(), if is_grown(value) { String::new() } else { value.clone() })),
                );
            }
        }
        flipped
    }

    /// After settings that are not read, whatever was off may be on.
    pub fn doubt_defaults(&mut self) {
        let is_off =
            |variable: &Variable| matches!(&*variable.values, [value] if matches!(&**value, "" | "0" | "false" | "no"));
        if !self.spend(self.scopes.iter().map(|scope| scope.len()).sum()) {
            return;
        }
        let names = self.scopes.iter().flatten().filter(|(_, variable)| is_off(variable)).map(|(name, _)| name.clone());
        for name in names.collect::<Vec<_>>() {
            if let Some(variable) = self.variable(&name).filter(is_off) {
                self.scopes.last_mut().expect("never empty").insert(name, Variable { guessed: true, ..variable });
            }
        }
    }

    pub fn set(&mut self, name: &str, mut values: Vec<String>) {
        let is_setting = lists::SETTING_NAMES.has_word_of(name);
        self.shell.live |= is_setting && values.iter().any(|value| super::words::names_live_system(value));
        let is_sure = self.shell.rehearsal.is_some() && !self.uncertain;
        // A loop's arguments are followed all at once, so another that sets this variable may come later.
        let round = self.scopes.last().filter(|_| is_sure && self.scopes.len() == self.round_scopes);
        let rival = round.and_then(|scope| scope.get(name)).filter(|rival| !rival.is_sure);
        values.extend(rival.iter().flat_map(|rival| rival.values.iter().cloned()));
        self.bind(name.to_owned(), values, is_sure);
    }

    fn bind(&mut self, name: String, mut values: Vec<String>, is_sure: bool) {
        if self.is_weary() {
            let count = values.len();
            values.retain(|value| !is_vague(value));
            values.extend((values.len() < count).then(|| format!("${{{name}}}")));
            let mut seen = std::collections::BTreeSet::new();
            values.retain(|value| seen.insert(value.clone()));
        }
        values.dedup();
        let mut bytes = 0;
        let is_affordable = |value: &&String| {
            bytes += value.len();
            bytes <= CHOICE_BYTES
        };
        let kept = values.iter().take(CHOICES).take_while(is_affordable).count().max(FEWEST_CHOICES);
        if values.is_empty() || values.len() > kept {
            values.truncate(kept - 1);
            values.push(format!("${{{name}}}"));
        }
        let variable = Variable { values: values.into(), guessed: self.guessed, is_sure };
        self.scopes.last_mut().expect("never empty").insert(name, variable);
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

/// Whether a value is the output of commands, or text for the screen, more than a name or a command.
fn is_vague(value: &str) -> bool {
    value.starts_with(UNKNOWN)
        || value.matches(UNKNOWN).nth(1).is_some()
        || value.contains("\\033")
        || (value.contains('\n') && !is_known(value))
}

fn array(elements: &[String]) -> String {
    elements.join(ELEMENT_BREAK.encode_utf8(&mut [0; 4]))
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
