//! Trying patterns on texts, and the methods of patterns and matches.

use std::ops::Range;
use std::sync::Arc;

use fancy_regex::{Captures, Regex};

use super::calls::Arguments;
use super::filters::replacement;
use super::pattern::{Pattern, Syntax};
use super::value::{self, Data, Marks, Site, Value};
use super::{Approval, Tracer};
use crate::enforce::hooks::words;

#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The whole match first, and null for a group that took no part.
    pub groups: Vec<Value>,
    /// A map of the groups that have names.
    named: Value,
    /// None where the text is not ASCII, since each language counts other letters its own way.
    span: Option<Range<usize>>,
}

impl Match {
    fn new(regex: &Regex, text: &str, captures: &Captures<str>, marks: Marks) -> Self {
        let group = |group: Option<fancy_regex::Match>| group.map_or_else(Value::null, |it| Value::text(it.as_str()));
        let groups: Vec<_> = captures.iter().map(|found| group(found).marked(marks)).collect();
        let named = regex.capture_names().zip(&groups).filter_map(|(name, group)| Some((name?.into(), group.clone())));
        let span = captures.get(0).filter(|_| text.is_ascii()).map(|whole| whole.range());
        Self { named: Value::map(named), groups, span }
    }

    fn into_value(self) -> Value {
        Data::Match(Arc::new(self)).into()
    }

    /// What JavaScript's match has beyond a list, and Python's group by name.
    pub fn property(&self, name: &str, is_javascript: bool) -> Option<Value> {
        match name {
            _ if !is_javascript => self.named.field(name).cloned(),
            "groups" => Some(self.named.clone()),
            "index" => Some(Value::number(self.span.as_ref()?.start)),
            _ => None,
        }
    }

    pub fn method(&self, name: &str, arguments: &Arguments) -> Option<Value> {
        match (name, &arguments.listed[..]) {
            ("group", []) => self.groups.first().cloned(),
            ("group", [Value { data: Data::Number(index), .. }]) => self.groups.get(*index as usize).cloned(),
            ("group", [name]) => self.named.field(&name.known()?).cloned(),
            ("groups", []) => Some(Value::list(self.groups.iter().skip(1).cloned())),
            ("groupdict", []) => Some(self.named.clone()),
            ("start", []) => Some(Value::number(self.span.as_ref()?.start)),
            ("end", []) => Some(Value::number(self.span.as_ref()?.end)),
            _ => None,
        }
    }
}

impl Tracer<'_> {
    pub(super) fn pattern_method(
        &mut self,
        pattern: &Pattern,
        object: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let subject = arguments.at(0);
        // How many splits or replacements at most, where 0 is all.
        let most = |name: &str, position: usize| {
            let most = arguments.named(name).or(arguments.listed.get(position));
            usize::try_from(most.map_or(Some(0), Value::as_number)?).ok()
        };
        Some(match name {
            // A position to start from is not followed.
            "search" | "match" | "fullmatch" | "findall" | "finditer" if arguments.listed.len() > 1 => return None,
            // Python's `$` also matches before a last line end.
            _ if !self.is_javascript()
                && !pattern.flags.contains('m')
                && pattern.source.as_ref().is_some_and(|source| source.contains('$'))
                && arguments.at(usize::from(name == "sub")).shown().ends_with('\n') =>
            {
                return None;
            }
            "search" => self.search(pattern, object.site, &subject),
            "exec" => self.resume(pattern, object.site, &subject),
            "test" => {
                let found = self.resume(pattern, object.site, &subject);
                Value::from(found.truth(true)).marked(found.marks)
            }
            "match" => self.search(&pattern.wrapped(r"\A", ""), object.site, &subject),
            "fullmatch" => self.search(&pattern.wrapped(r"\A", r"\z"), object.site, &subject),
            "findall" | "finditer" => {
                let marks = self.search(pattern, object.site, &subject).marks;
                let as_text = |group: &Value| if group.data == Data::Null { Value::text("") } else { group.clone() };
                let shape = |found: Match| match found.groups.len() {
                    _ if name == "finditer" => found.into_value(),
                    length @ (1 | 2) => as_text(&found.groups[length - 1]),
                    _ => Value::list(found.groups[1..].iter().map(as_text)),
                };
                self.find_all(pattern, &subject)
                    .map_or_else(Value::unknown, |all| Value::list(all.into_iter().map(shape)))
                    .marked(marks)
            }
            "sub" if !subject.shown().contains(r"\g<") => {
                let all = most("count", 2).filter(|count| *count <= 1)? == 0;
                self.substitute(pattern, &arguments.at(1), &subject.edited(|text| replacement(text, false)), all)
            }
            "split" => {
                let most = Some(most("maxsplit", 1)?).filter(|most| *most > 0).unwrap_or(usize::MAX);
                let (text, regex) = (subject.known()?, self.regex(pattern)?);
                let (mut pieces, mut start) = (Vec::new(), 0);
                for captures in regex.captures_iter(&*text).take(most) {
                    let captures = captures.ok()?;
                    // The languages differ on separators of no width.
                    let separator = captures.get(0).filter(|whole| !whole.as_str().is_empty())?;
                    pieces.push(Value::text(&text[start..separator.start()]));
                    pieces.extend(Match::new(&regex, &text, &captures, Marks::NONE).groups.into_iter().skip(1));
                    start = separator.end();
                }
                pieces.push(Value::text(&text[start..]));
                Value::list(pieces.into_iter().map(|piece| piece.marked(subject.marks)))
            }
            _ => return None,
        })
    }

    /// With `g` or `y`, JavaScript searches from where the pattern last matched, which is not followed.
    fn resume(&mut self, pattern: &Pattern, site: Option<Site>, subject: &Value) -> Value {
        let found = self.search(pattern, site, subject);
        if found.data == Data::Null || !pattern.flags.contains(['g', 'y']) {
            return found;
        }
        let moved = format!("pattern {:?}", pattern.source);
        let is_fresh = self.variable(&moved).is_none() && !pattern.flags.contains('y');
        self.set(&moved, Some(true).into(), false);
        if is_fresh { found } else { Value::unknown().marked(found.marks) }
    }

    pub(super) fn find_all(&mut self, pattern: &Pattern, subject: &Value) -> Option<Vec<Match>> {
        let text = subject.known()?;
        if self.scripts.regexes.rule_out(pattern, &text) {
            return Some(Vec::new());
        }
        let regex = self.regex(pattern)?;
        regex
            .captures_iter(&*text)
            .map(|groups| Some(Match::new(&regex, &text, &groups.ok()?, subject.marks)))
            .collect()
    }

    /// Whether a text holds a part, or one of a list of them, between two anchors.
    pub(super) fn holds_text(&mut self, text: &Value, part: &Value, before: &str, after: &str) -> Value {
        let parts = part.items().unwrap_or(std::slice::from_ref(part));
        let search = |part: &Value| {
            self.search(
                &Pattern::new(part.known().as_deref(), Syntax::Fixed, "").wrapped(before, after),
                part.site,
                text,
            )
        };
        let found: Vec<_> = parts.iter().map(search).collect();
        Value::from(value::any(found.iter().map(|found| found.truth(false)))).marked(Marks::of(&found))
    }

    /// The first match, or null.
    pub(super) fn search(&mut self, pattern: &Pattern, site: Option<Site>, subject: &Value) -> Value {
        let mut marks = subject.marks;
        if marks.has(Marks::CALL) {
            marks |= Marks::MATCH;
            if let Some(word) = pattern.source.as_deref().and_then(approval_in_command) {
                marks |= self.approval(Approval::InCommand(word.into()));
            }
        }
        let Some(text) = subject.known() else {
            return if subject.data == Data::Null { Value::strict_null() } else { Value::unknown() }.marked(marks);
        };
        self.spend(1 + (text.len() + pattern.source.as_ref().map_or(0, String::len)) / 32);
        let found = if self.scripts.regexes.rule_out(pattern, &text) {
            Some(Value::strict_null())
        } else {
            self.regex(pattern).and_then(|regex| {
                let Some(groups) = regex.captures(&*text).ok()? else { return Some(Value::strict_null()) };
                Some(Match::new(&regex, &text, &groups, subject.marks.only(Marks::CALL)).into_value())
            })
        };
        let found = found.unwrap_or_default();
        if marks.has(Marks::CALL) && matches!(found.data, Data::Match(_)) {
            self.trace.matched = site.or(Some(self.site()));
        }
        found.marked(marks)
    }

    /// The subject with its first match replaced, or all of them. `${1}` in `with` is a group.
    pub(super) fn substitute(&mut self, pattern: &Pattern, subject: &Value, with: &Value, all: bool) -> Value {
        let mut replaced = || {
            let text = subject.known()?;
            if self.scripts.regexes.rule_out(pattern, &text) {
                return Some(Value::text(text));
            }
            let with = with.known().filter(|with| with.len() * text.len() < 1 << 20)?;
            Some(Value::text(self.regex(pattern)?.try_replacen(&text, usize::from(!all), &*with).ok()?))
        };
        replaced().unwrap_or_default().marked(subject.marks | with.marks)
    }

    pub(super) fn regex(&mut self, pattern: &Pattern) -> Option<Arc<Regex>> {
        self.spend(32);
        self.scripts.regexes.compile(pattern).filter(|_| self.fuel > 0)
    }
}

/// A variable such as `DEPLOY_APPROVED=`, which a pattern looks for in the command.
fn approval_in_command(pattern: &str) -> Option<&str> {
    let (before, _) = pattern.split_once('=')?;
    let name = &before[before.trim_end_matches(|c: char| c.is_ascii_uppercase() || c == '_').len()..];
    words::names_approval(name).then_some(name)
}
