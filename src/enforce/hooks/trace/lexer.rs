//! Python's `shlex`, by which hooks cut a command into words.

use super::Tracer;
use super::calls::Arguments;
use super::value::{Data, Value};
use crate::parse::program::Leave;

/// What `punctuation_chars=True` stands for.
const PUNCTUATION: &str = "();<>|&";

impl Tracer<'_> {
    /// The words that `shlex.split` or a `shlex.shlex` gives. None where its options are not followed.
    pub(super) fn lex(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let (subject, is_split) = (arguments.at(0), name == "shlex.split");
        if subject.known().is_none() {
            self.may_throw(subject.marks);
        }
        let text = subject.known().filter(|_| arguments.listed.len() == 1)?;
        let is_on = |option, default| arguments.named(option).map_or(Some(default), |value| value.truth(false));
        let punctuation = match arguments.named("punctuation_chars") {
            Some(letters @ Value { data: Data::Text(_), .. }) => letters.known()?,
            _ => if is_on("punctuation_chars", false)? { PUNCTUATION } else { "" }.into(),
        };
        let keeps_quotes = !is_on("posix", is_split)? && text.contains(['"', '\'', '\\']);
        let drops_comment = is_on("comments", !is_split)? && text.contains('#');
        // A lexer's other options are set on it afterwards, so only a text on which they have no bearing is cut.
        let is_plain = |letter: char| {
            let joins_words = !punctuation.is_empty() && "~-./*?=".contains(letter);
            letter.is_ascii_alphanumeric() || " _".contains(letter) || joins_words || punctuation.contains(letter)
        };
        let is_settled = is_split || text.chars().all(is_plain) || (!text.contains('\n') && self.splits_at_spaces());
        if keeps_quotes || drops_comment || !is_settled {
            return None;
        }
        match words(&text, &punctuation) {
            Some(words) => Some(Value::list(words.into_iter().map(|word| Value::text(word).marked(subject.marks)))),
            // A lexer raises only once it is read.
            None => is_split.then(|| self.leave(Leave::Throw, Value::unknown())),
        }
    }

    fn splits_at_spaces(&mut self) -> bool {
        self.spend(self.scripts.get(self.frame.script).text.len() / 256);
        let script = &self.scripts.get(self.frame.script).text;
        ["whitespace_split = True", "whitespace_split=True"].iter().any(|setting| script.contains(setting))
    }
}

/// None where a quote is left open. A run of punctuation is a word of its own.
fn words(text: &str, punctuation: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut letters) = (Vec::new(), None::<String>, text.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            _ if punctuation.contains(letter) => {
                let rest = std::iter::from_fn(|| letters.next_if(|next| punctuation.contains(*next)));
                words.extend(word.take().into_iter().chain([[letter].into_iter().chain(rest).collect()]));
            }
            ' ' | '\t' | '\r' | '\n' => words.extend(word.take()),
            '\\' => word.get_or_insert_default().push(letters.next()?),
            '"' | '\'' => {
                let word = word.get_or_insert_default();
                loop {
                    match letters.next()? {
                        inner if inner == letter => break,
                        '\\' if letter == '"' => {
                            word.push(letters.next_if(|next| "\"\\".contains(*next)).unwrap_or('\\'))
                        }
                        inner => word.push(inner),
                    }
                }
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    Some(words)
}
