//! Globs and the regular expressions of grep, sed, Python and JavaScript, in one syntax and compiled on demand.

use std::collections::HashMap;
use std::sync::Arc;

use fancy_regex::{Expr, Regex, RegexBuilder};

use crate::limits;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Fixed,
    Basic,
    Extended,
    Perl,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// In the syntax of `fancy_regex`. None where it is not known, or differs between systems.
    pub source: Option<String>,
    /// Letters as in JavaScript, and `x`.
    pub flags: String,
}

#[derive(Debug, Default)]
pub struct Regexes {
    parsed: HashMap<String, Option<Expr>>,
    compiled: HashMap<String, Option<Arc<Regex>>>,
}

impl Pattern {
    pub fn new(text: Option<&str>, syntax: Syntax, flags: &str) -> Self {
        let source =
            text.and_then(|text| if syntax == Syntax::Fixed { Some(escape(text)) } else { translate(text, syntax) });
        Self { source, flags: flags.into() }
    }

    pub fn wrapped(&self, before: &str, after: &str) -> Self {
        Self {
            source: self.source.as_ref().map(|source| format!("{before}(?:{source}){after}")),
            flags: self.flags.clone(),
        }
    }
}

fn cannot_match(expression: &Expr, lowercase: &str) -> bool {
    match expression {
        Expr::Literal { val, .. } => !lowercase.contains(&val.to_lowercase()),
        Expr::Concat(parts) => {
            let is_literal = |part: &Expr| matches!(part, Expr::Literal { .. });
            parts.chunk_by(|left, right| is_literal(left) && is_literal(right)).any(|run| match run {
                [single] => cannot_match(single, lowercase),
                _ => {
                    let letters =
                        run.iter().map(|part| if let Expr::Literal { val, .. } = part { val.as_str() } else { "" });
                    !lowercase.contains(&letters.collect::<String>().to_lowercase())
                }
            })
        }
        Expr::Alt(choices) => choices.iter().all(|choice| cannot_match(choice, lowercase)),
        Expr::Group(inner) => cannot_match(inner, lowercase),
        Expr::Repeat { child, lo, .. } => *lo > 0 && cannot_match(child, lowercase),
        _ => false,
    }
}

impl Regexes {
    /// Whether the text lacks something that every match holds, which spares compiling most patterns.
    pub fn rule_out(&mut self, pattern: &Pattern, text: &str) -> bool {
        let tree = self.parse(pattern).and_then(Option::as_ref).filter(|_| text.is_ascii());
        tree.is_some_and(|tree| cannot_match(tree, &text.to_ascii_lowercase()))
    }

    pub fn is_malformed(&mut self, pattern: &Pattern) -> bool {
        self.parse(pattern).is_some_and(Option::is_none)
    }

    /// None where that is not tried.
    fn parse(&mut self, pattern: &Pattern) -> Option<&Option<Expr>> {
        let source = pattern.source.as_ref().filter(|_| !pattern.flags.contains('x'))?;
        if !self.parsed.contains_key(source) {
            if self.parsed.len() >= limits::HOOK_REGEXES {
                self.parsed.clear();
            }
            self.parsed.insert(source.clone(), Expr::parse_tree(source).ok().map(|tree| tree.expr));
        }
        self.parsed.get(source)
    }

    pub fn compile(&mut self, pattern: &Pattern) -> Option<Arc<Regex>> {
        let flags: String = pattern.flags.chars().filter(|flag| "imsx".contains(*flag)).collect();
        let source = pattern.source.as_ref()?;
        let source = if flags.is_empty() { source.clone() } else { format!("(?{flags}){source}") };
        if self.compiled.len() >= limits::HOOK_REGEXES && !self.compiled.contains_key(&source) {
            return None;
        }
        let build =
            |source: &String| RegexBuilder::new(source).backtrack_limit(20_000).delegate_size_limit(1 << 20).build();
        self.compiled.entry(source).or_insert_with_key(|source| build(source).ok().map(Arc::new)).clone()
    }
}

pub fn escape(text: &str) -> String {
    fancy_regex::escape(text).into_owned()
}

/// A glob as an extended regular expression, without anchors. In the glob, a backslash quotes.
pub fn glob(text: &str, greedy: bool) -> String {
    let (mut regex, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '*' => regex.push_str(if greedy { ".*" } else { ".*?" }),
            '?' => regex.push('.'),
            '[' if let Some((class, class_length)) = class(&rest.replacen("[!", "[^", 1), true) => {
                regex.push_str(&class);
                length = class_length;
            }
            '\\' => {
                length = rest.ceil_char_boundary(2);
                regex.push_str(&escape(&rest[1..length]));
            }
            _ => regex.push_str(&escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    regex
}

fn translate(text: &str, syntax: Syntax) -> Option<String> {
    const OPERATORS: &str = "(){}|+?";
    let (mut regex, mut rest) = (String::new(), text);
    let is_basic = syntax == Syntax::Basic;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '[' => {
                let (class, class_length) = class(rest, syntax == Syntax::Perl)?;
                regex.push_str(&class);
                length = class_length;
            }
            '\\' => {
                let escaped = rest[1..].chars().next()?;
                length += escaped.len_utf8();
                match escaped {
                    _ if is_basic && OPERATORS.contains(escaped) => regex.push(escaped),
                    // Their Unicode forms take far longer to compile.
                    'w' => regex.push_str("[[:word:]]"),
                    's' => regex.push_str("[[:space:]]"),
                    'd' if syntax == Syntax::Perl => regex.push_str("[0-9]"),
                    'd' => return None,
                    '<' | '>' if syntax != Syntax::Perl => regex.push_str(r"\b"),
                    'Z' => regex.push_str(r"\z"),
                    _ if escaped.is_ascii_alphanumeric() => regex.push_str(&rest[..length]),
                    _ => regex.push_str(&escape(&rest[1..length])),
                }
            }
            _ if is_basic && OPERATORS.contains(first) => regex.push_str(&escape(&rest[..length])),
            '$' if is_basic && !(rest.len() == 1 || rest[1..].starts_with(r"\|") || rest[1..].starts_with(r"\)")) => {
                regex.push_str(r"\$")
            }
            // Look-around means nothing to a POSIX grep.
            '(' if syntax == Syntax::Extended && rest.starts_with("(?") => return None,
            _ => regex.push(first),
        }
        rest = &rest[length..];
    }
    Some(regex)
}

/// The bracket expression that opens the text, and its length there.
fn class(text: &str, backslash_escapes: bool) -> Option<(String, usize)> {
    let opening = if text.starts_with("[^") { 2 } else { 1 };
    let (mut class, mut at) = (text[..opening].to_owned(), opening);
    loop {
        let rest = &text[at..];
        let first = rest.chars().next().filter(|_| at < 1024)?;
        let mut length = first.len_utf8();
        match first {
            ']' if at > opening => return Some((class + "]", at + 1)),
            '[' if rest.starts_with("[:") => {
                length = rest.find(":]")? + 2;
                class.push_str(&rest[..length]);
            }
            '\\' if backslash_escapes => {
                length = rest.ceil_char_boundary(2);
                class.push_str(if matches!(&rest[..length], r"\<" | r"\>") {
                    &rest[1..length]
                } else {
                    &rest[..length]
                });
            }
            '\\' | '[' | ']' | '&' | '~' => class.extend(['\\', first]),
            _ => class.push(first),
        }
        at += length;
    }
}
