//! The methods of texts, and of Python's paths, which are kept as texts.

use super::Tracer;
use super::calls::Arguments;
use super::methods::{bounds, join_paths, joined};
use super::pattern::{Pattern, Syntax};
use super::value::{Data, HOLE, Value};

impl Tracer<'_> {
    pub(super) fn text_method(&mut self, object: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let (first, text) = (arguments.at(0), object.shown());
        let pattern = match &first.data {
            Data::Pattern(pattern) => (**pattern).clone(),
            _ => Pattern::new(
                first.known().as_deref(),
                if matches!(name, "match" | "search") { Syntax::Perl } else { Syntax::Fixed },
                "",
            ),
        };
        let trimmed = |letter: char| {
            if first.data == Data::Null { letter.is_whitespace() } else { first.shown().contains(letter) }
        };
        let pieces = |pieces: &mut dyn Iterator<Item = &str>| {
            Value::list(pieces.map(|piece| Value::text(piece).marked(object.marks)))
        };
        Some(match name {
            "toString" | "decode" | "encode" | "read" | "as_posix" | "expanduser" => object.clone(),
            "normalize" if text.is_ascii() => object.clone(),
            "lower" | "casefold" | "toLowerCase" => object.edited(str::to_lowercase),
            "upper" | "toUpperCase" => object.edited(str::to_uppercase),
            "strip" | "trim" => object.edited(|text| text.trim_matches(trimmed).into()),
            "lstrip" | "trimStart" => object.edited(|text| text.trim_start_matches(trimmed).into()),
            "rstrip" | "trimEnd" => object.edited(|text| text.trim_end_matches(trimmed).into()),
            // A position is not followed.
            "includes" | "startswith" | "startsWith" | "endswith" | "endsWith" if arguments.listed.len() > 1 => {
                return None;
            }
            "includes" => self.holds_text(object, &first, "", ""),
            "startswith" | "startsWith" => self.holds_text(object, &first, r"\A", ""),
            "endswith" | "endsWith" => self.holds_text(object, &first, "", r"\z"),
            "find" | "indexOf" if text.is_ascii() && arguments.listed.len() == 1 => {
                text.find(&*first.known()?).map_or(Value::number(-1), Value::number)
            }
            "rfind" | "lastIndexOf" if text.is_ascii() && arguments.listed.len() == 1 => {
                text.rfind(&*first.known()?).map_or(Value::number(-1), Value::number)
            }
            "index" if text.is_ascii() && arguments.listed.len() == 1 => Value::number(text.find(&*first.known()?)?),
            "count" if arguments.listed.len() == 1 => Value::number(object.known()?.matches(&*first.known()?).count()),
            "isdigit" if text.is_ascii() => Some(!text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())).into(),
            "search" if self.is_javascript() && object.known().is_some() => {
                match self.search(&pattern, first.site, object) {
                    Value { data: Data::Null, marks, .. } => Value::number(-1).marked(marks),
                    found => self.member(&found, &Value::text("index")).marked(found.marks),
                }
            }
            "match" if pattern.flags.contains('g') => {
                let found = self.search(&pattern, first.site, object);
                if found.items().is_none() {
                    found
                } else {
                    Value::list(self.find_all(&pattern, object)?.into_iter().map(|found| found.groups[0].clone()))
                }
            }
            "match" => self.search(&pattern, first.site, object),
            "matchAll" if pattern.flags.contains('g') => {
                self.pattern_method(&pattern, &first, "finditer", &Arguments::of([object.clone()]))?
            }
            "replace" | "replaceAll" => {
                let (with, all) = if self.is_javascript() {
                    let with = arguments.at(1).edited(|text| javascript_replacement(text).unwrap_or(HOLE.into()));
                    (with, name == "replaceAll" || pattern.flags.contains('g'))
                } else {
                    let count = arguments.named("count").or(arguments.listed.get(2)).map_or(Some(-1), Value::as_number);
                    (arguments.at(1).edited(|text| text.replace('$', "$$")), count.filter(|it| it.abs() == 1)? < 0)
                };
                self.substitute(&pattern, object, &with, all)
            }
            "split" if self.is_javascript() => {
                let all = match first.known().as_deref() {
                    Some("") => Value::list(self.sequence(object)?),
                    _ => self.pattern_method(&pattern, &first, name, &Arguments::of([object.clone()]))?,
                };
                // The number is how many pieces are kept.
                let kept = arguments.listed.get(1).map_or(Some(i64::MAX), Value::as_number)?;
                Value::list(all.items()?.iter().take(usize::try_from(kept).ok()?).cloned())
            }
            "split" | "rsplit" => {
                let most =
                    arguments.named("maxsplit").or(arguments.listed.get(1)).map_or(Some(-1), Value::as_number)?;
                let most = usize::try_from(most).map_or(usize::MAX, |splits| splits.saturating_add(1));
                let (text, separator) = (object.known()?, arguments.named("sep").unwrap_or(&first));
                match (name, separator.known().filter(|it| !it.is_empty())) {
                    ("split", None) if separator.data == Data::Null => pieces(&mut words(&text, most).into_iter()),
                    ("split", separator) => pieces(&mut text.splitn(most, &*separator?)),
                    (_, separator) => pieces(&mut Vec::from_iter(text.rsplitn(most, &*separator?)).into_iter().rev()),
                }
            }
            "partition" | "rpartition" => {
                let (text, separator) = (object.known()?, first.known()?);
                let (halves, unparted) = match name {
                    "partition" => (text.split_once(&*separator), [&*text, "", ""]),
                    _ => (text.rsplit_once(&*separator), ["", "", &*text]),
                };
                pieces(&mut halves.map_or(unparted, |(left, right)| [left, &separator, right]).into_iter())
            }
            "removeprefix" => Value::text(object.known()?.strip_prefix(&*first.known()?).unwrap_or(&text)),
            "removesuffix" => Value::text(object.known()?.strip_suffix(&*first.known()?).unwrap_or(&text)),
            "splitlines" => pieces(&mut object.known()?.lines()),
            "slice" | "substring" => {
                let letters: Vec<char> = object.known()?.chars().collect();
                // `substring` takes its bounds in either order, and none from the end.
                let given = arguments.listed.iter().map(Value::as_number);
                (name == "slice" || [Some(0)].into_iter().chain(given).is_sorted()).then_some(())?;
                Value::text(letters[bounds(arguments, letters.len())?].iter().collect::<String>())
            }
            "charAt" => {
                let letter = object.known()?.chars().nth(usize::try_from(first.as_number()?).ok()?);
                Value::text(String::from_iter(letter))
            }
            "join" => joined(&self.sequence(&first)?, &text),
            "format" => formatted(&text, arguments),
            "resolve" | "absolute" => object.edited(|path| self.absolute(path)),
            "joinpath" => join_paths(&[std::slice::from_ref(object), &arguments.listed].concat()),
            "exists" | "is_file" | "is_dir" => self.exists(object),
            "read_text" | "read_bytes" | "stat" => self.contents(object),
            "open" if !first.shown().contains(['w', 'a']) => self.contents(object),
            _ => return None,
        })
    }
}

/// JavaScript's replacement text in the regex library's syntax. None for its rarer escapes.
fn javascript_replacement(text: &str) -> Option<String> {
    let (mut result, mut letters) = (String::new(), text.chars().peekable());
    while let Some(letter) = letters.next() {
        if letter != '$' {
            result.push(letter);
            continue;
        }
        match letters.next_if(|next| next.is_ascii_digit() || "$&`'<".contains(*next)) {
            None | Some('$') => result.push_str("$$"),
            Some('&') => result.push_str("${0}"),
            Some(digit @ '1'..='9') => result.extend(['$', '{', digit, '}']),
            Some(_) => return None,
        }
    }
    Some(result)
}

/// Python's `format`. A field that asks for more than a plain value leaves a hole.
fn formatted(template: &str, arguments: &Arguments) -> Value {
    let (mut result, mut rest, mut unnamed) = (Value::text(""), template, arguments.listed.iter());
    while let Some(at) = rest.find(['{', '}']) {
        let (literal, brace, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
        let (value, next) = match (after.strip_prefix(brace), after.split_once('}')) {
            (Some(next), _) => (Some(Value::text(brace)), next),
            (None, Some((field, next))) if field.is_empty() || field.starts_with([':', '!']) => {
                (unnamed.next().filter(|_| field.is_empty()).cloned(), next)
            }
            (None, Some((field, next))) => (
                field.parse().map_or(arguments.named(field), |index: usize| arguments.listed.get(index)).cloned(),
                next,
            ),
            (None, None) => (None, ""),
        };
        result = result.followed_by(&Value::text(literal)).followed_by(&value.unwrap_or_default());
        rest = next;
    }
    result.followed_by(&Value::text(rest))
}

/// Python's `%`, where every field is `%s`.
pub fn interpolated(template: &Value, values: &Value) -> Option<Value> {
    let (text, values) = (template.known()?, values.items().unwrap_or(std::slice::from_ref(values)));
    let literals: Vec<_> = text.split("%s").collect();
    (literals.len() == values.len() + 1 && literals.iter().all(|literal| !literal.contains('%'))).then_some(())?;
    let rest = values.iter().zip(&literals[1..]);
    Some(rest.fold(Value::text(literals[0]), |text, (value, literal)| {
        text.followed_by(value).followed_by(&Value::text(literal))
    }))
}

/// At most so many words, of which the last holds the rest of the text.
fn words(text: &str, most: usize) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (word, after) =
            rest.split_once(char::is_whitespace).filter(|_| words.len() + 1 < most).unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}
