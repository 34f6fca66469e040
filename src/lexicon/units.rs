//! Cuts text into the units that phrases match: words, CJK characters and punctuation.
//!
//! The build script shares this file, so a term and a text are always spelt alike.

/// Stands for a whole code span.
pub const CODE: char = '`';
/// Stand before and after every sentence.
pub const START: char = '^';
pub const END: char = '$';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Letter,
    /// Of a script without spaces between words, or with particles joined on: each character is a unit.
    Ideograph,
    /// Punctuation, in its plain form.
    Mark(char),
    Space,
}

pub fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => Class::Letter,
        ',' | ':' | ';' | '.' | '?' | '!' | '(' | ')' | '"' | '/' | '+' | '&' | '|' | '=' => Class::Mark(c),
        '\0'..='\x7f' | '‘' | '’' | '\u{fe0f}' | '\u{200b}'..='\u{200d}' | '─'..='╿' => Class::Space,
        '，' | '、' | '·' | '・' => Class::Mark(','),
        '：' => Class::Mark(':'),
        '；' => Class::Mark(';'),
        '。' => Class::Mark('.'),
        '？' => Class::Mark('?'),
        '！' => Class::Mark('!'),
        '（' => Class::Mark('('),
        '）' => Class::Mark(')'),
        '／' => Class::Mark('/'),
        '–' | '―' => Class::Mark('—'),
        '⇒' | '➡' | '➜' => Class::Mark('→'),
        '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' => Class::Mark('"'),
        'А'..='я' => Class::Letter,
        '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => Class::Ideograph,
        _ if c.is_alphanumeric() => Class::Letter,
        _ if c.is_whitespace() => Class::Space,
        _ => Class::Mark(c),
    }
}

/// Units in lower case, with one space between any two that are not ideographs.
#[derive(Debug, Clone, Default)]
pub struct Spelling {
    pub text: String,
    after_ideograph: bool,
}

impl Spelling {
    /// Adds a unit, and returns where it starts.
    pub fn push(&mut self, unit: &str, is_ideograph: bool) -> usize {
        if !(self.text.is_empty() || is_ideograph || self.after_ideograph) {
            self.text.push(' ');
        }
        self.after_ideograph = is_ideograph;
        let start = self.text.len();
        if is_ideograph || unit.is_ascii() {
            self.text.push_str(unit);
            self.text[start..].make_ascii_lowercase();
        } else {
            self.text.extend(unit.chars().flat_map(char::to_lowercase));
        }
        start
    }
}

/// The length of the word that opens `text`. A file name or an identifier is one word.
pub fn word_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        match bytes.get(at) {
            Some(byte) if byte.is_ascii_alphanumeric() => at += 1,
            Some(b'.' | b'_') if bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => at += 1,
            Some(0x80..) => match text[at..].chars().next() {
                Some(c) if class(c) == Class::Letter => at += c.len_utf8(),
                _ => return at,
            },
            _ => return at,
        }
    }
}
