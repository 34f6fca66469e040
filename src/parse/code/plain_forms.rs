//! Rewrites the tokens of a few roundabout forms as their plain ones, so that one reader serves for both.

use super::OWN_FOLDER;
use super::tokens::Token::{self, Mark, Name, Text};

/// How far the end of a type, or of a call's arguments, is looked for.
const LOOKAHEAD: usize = 48;

/// Each token has its line at the same index.
pub fn rewritten(mut tokens: Vec<Token>, lines: Vec<usize>) -> (Vec<Token>, Vec<usize>) {
    let mut plain = (Vec::with_capacity(tokens.len()), Vec::with_capacity(tokens.len()));
    let mut at = 0;
    while at < tokens.len() {
        let ahead = &tokens[at..tokens.len().min(at + LOOKAHEAD)];
        match untyped(plain.0.last(), ahead)
            .or_else(|| unjoined(ahead))
            .or_else(|| formatted(ahead))
            .or_else(|| started(plain.0.last(), ahead))
        {
            Some((form, length)) => {
                plain.extend(form.into_iter().map(|token| (token, lines[at])));
                at += length;
            }
            None => {
                plain.extend([(std::mem::replace(&mut tokens[at], Mark(b' ')), lines[at])]);
                at += 1;
            }
        }
    }
    plain
}

/// The plain tokens, and how many they stand for.
type Form<'a> = Option<(Vec<Token<'a>>, usize)>;

/// `command: list[str] =` is `command =`.
fn untyped<'a>(before: Option<&Token>, ahead: &[Token<'a>]) -> Form<'a> {
    let (None | Some(Mark(b'\n') | Name("const" | "let" | "var")), [Name(name), Mark(b':'), rest @ ..]) =
        (before, ahead)
    else {
        return None;
    };
    let is_of_a_type = |token: &Token| matches!(token, Name(_) | Mark(b'[' | b']' | b'<' | b'>' | b'.' | b',' | b'|'));
    let length = rest.iter().position(|token| !is_of_a_type(token))?;
    let is_assigned = rest[length] == Mark(b'=') && !matches!(rest.get(length + 1), Some(Mark(b'=' | b'>')));
    let opens_a_block = matches!(*name, "else" | "try" | "except" | "finally" | "default");
    (is_assigned && !opens_a_block).then(|| (vec![Name(name)], length + 2))
}

/// `" ".join(words)` is `words.join(" ")`. As a command, `shlex.split(text)` is its text and `list(words)` its words.
fn unjoined<'a>(ahead: &[Token<'a>]) -> Form<'a> {
    let (rest, end) = match ahead {
        [joint @ Text(_), Mark(b'.'), Name("join"), Mark(b'('), rest @ ..] => {
            (rest, vec![Mark(b'.'), Name("join"), Mark(b'('), joint.clone(), Mark(b')')])
        }
        [Name("shlex"), Mark(b'.'), Name(_), Mark(b'('), rest @ ..] => (rest, Vec::new()),
        [Mark(b'+'), Name("list"), Mark(b'('), Name(words), Mark(b')'), ..] => {
            return Some((vec![Mark(b'+'), Name(words)], 5));
        }
        _ => return None,
    };
    let inside = within_brackets(rest).filter(|inside| !inside.contains(&Mark(b'(')))?;
    Some(([inside, &end].concat(), inside.len() + 5))
}

/// A module that is imported only for what it does is a script that is started.
fn started<'a>(before: Option<&Token>, ahead: &[Token<'a>]) -> Form<'a> {
    let statement = ahead.strip_prefix(&[Name("await")]).unwrap_or(ahead);
    let (path, length) = match (before, statement) {
        (None | Some(Mark(b'\n')), [Name("import"), Text(path), ..]) => (path, 2),
        (
            None | Some(Mark(b'\n')),
            [Name("import" | "require"), Mark(b'('), Text(path), Mark(b')'), Mark(b'\n' | b';'), ..],
        ) => (path, 4),
        _ => return None,
    };
    let length = length + ahead.len() - statement.len();
    let start = [Mark(b';'), Name("fork"), Mark(b'('), Text(format!("{OWN_FOLDER}/{path}")), Mark(b')')];
    (path.starts_with('.') && path.ends_with("js")).then(|| ([&ahead[..length], &start].concat(), length))
}

/// `"git %s" % verb` and `"git {}".format(verb)` are `"git " + verb`.
fn formatted<'a>(ahead: &[Token<'a>]) -> Form<'a> {
    let (text, slot, values, length) = match ahead {
        [Text(text), Mark(b'%'), Name(_), Mark(b',' | b')' | b'\n'), ..] => (text, "%s", &ahead[2..3], 3),
        [Text(text), Mark(b'%'), Mark(b'('), rest @ ..] => {
            within_brackets(rest).map(|it| (text, "%s", it, it.len() + 4))?
        }
        [Text(text), Mark(b'.'), Name("format"), Mark(b'('), rest @ ..] => {
            within_brackets(rest).map(|it| (text, "{}", it, it.len() + 5))?
        }
        _ => return None,
    };
    let mut values = values.split(|token| *token == Mark(b','));
    let mut form = Vec::new();
    for (index, piece) in text.split(slot).enumerate() {
        if index > 0 {
            let value = values.next().filter(|it| it.iter().all(|token| matches!(token, Name(_) | Mark(b'.'))))?;
            form.extend([&[Mark(b'+')], value, &[Mark(b'+')]].concat());
        }
        form.push(Text(piece.to_owned()));
    }
    values.next().is_none().then_some((form, length))
}

fn within_brackets<'t, 'a>(after_opening: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    after_opening.iter().position(|token| *token == Mark(b')')).map(|end| &after_opening[..end])
}
