//! The `jq` command: its options, its input and what it prints.

mod filter;

use self::filter::{is_empty, truth};
use super::value::{Data, HOLE, Marks, Status, Value};
use super::{Cause, Tracer};
use crate::claude::reply::DECISION_STEM;

impl Tracer<'_> {
    pub(super) fn jq(&mut self, args: &[Value]) -> Value {
        let (mut letters, mut variables, mut operands, mut rest) = (String::new(), Vec::new(), Vec::new(), args.iter());
        while let Some(arg) = rest.next() {
            match &*arg.shown() {
                option @ ("--arg" | "--argjson") => {
                    let (Some(name), Some(value)) = (rest.next(), rest.next()) else { return Value::code(2) };
                    let value = if option == "--arg" {
                        value.edited(str::to_owned)
                    } else {
                        value.parsed_json().unwrap_or_default()
                    };
                    variables.push((format!("${}", name.shown()), value));
                }
                "--raw-output" => letters.push('r'),
                "--null-input" => letters.push('n'),
                "--exit-status" => letters.push('e'),
                "--compact-output" => letters.push('c'),
                "--join-output" => letters.push('j'),
                "--raw-input" => letters.push('R'),
                "--slurp" => letters.push('s'),
                option if option.starts_with("--") => {}
                option if option.starts_with('-') => letters.push_str(option),
                _ => operands.push(arg.clone()),
            }
        }
        let program = operands.first().map_or(".".into(), Value::shown);
        let text =
            if letters.contains('n') { Value::text("null") } else { self.input(operands.get(1..).unwrap_or_default()) };
        let input = match () {
            _ if letters.contains('R') => text.clone(),
            _ if text.shown().trim().is_empty() => return Value::code(if letters.contains('e') { 4 } else { 0 }),
            _ => match text.parsed_json() {
                Some(input) if letters.contains('s') && !letters.contains('n') => Value::list([input]),
                Some(input) => input,
                None => return Value::code(5),
            },
        };
        // A pasted value that is not followed need not hide the decision around it.
        let readings = if program.contains(r"\(") { &[false, true][..] } else { &[true] };
        let results = readings
            .iter()
            .find_map(|as_holes| self.jq_program(&without_interpolation(&program, *as_holes)?, &variables, &input));
        let Some(results) = results else {
            let unread = if program.contains(DECISION_STEM) { Marks::UNREAD } else { Marks::NONE };
            let filtered = if text.known().is_some() { self.cause(Cause::Filter("jq".into())) } else { Marks::NONE };
            self.print(&Value::unknown().marked(input.marks | Marks::of(args) | unread | filtered));
            return Value::status(if program.contains("halt_error") { Status::Any } else { Status::Ordinary })
                .marked(input.marks | filtered);
        };
        let ending = Value::text(if letters.contains('j') { "" } else { "\n" });
        for result in &results {
            self.print(&result.each(|one| match &one.data {
                _ if is_empty(one) => Value::text(""),
                Data::Text(_) if letters.contains(['r', 'j']) => one.followed_by(&ending),
                _ if letters.contains('c') => one.json_text().followed_by(&ending),
                _ => one.json_text().edited(indented).followed_by(&ending),
            }));
        }
        let result = &results[results.len() - 1];
        if letters.contains('e') {
            Value::success(truth(result).truth(false)).marked(result.marks)
        } else {
            Value::code(0)
        }
    }
}

pub fn indented(json: &str) -> String {
    serde_json::from_str::<serde_json::Value>(json).map_or_else(|_| json.into(), |json| format!("{json:#}"))
}

/// The program with each `\(…)` in a string as a hole, or else as a sum of texts. None where that is not followed.
fn without_interpolation(program: &str, as_holes: bool) -> Option<String> {
    let (mut result, mut letters) = (String::new(), program.chars());
    // Where the open string starts in the result, and the filter that its pasted values go through.
    let mut string: Option<(usize, &str)> = None;
    let mut is_sum = false;
    while let Some(letter) = letters.next() {
        match (letter, if letter == '\\' { letters.next() } else { None }, string) {
            (_, Some('('), Some((start, format))) => {
                let mut depth = 1;
                let is_inside = |letter: &char| {
                    depth += i32::from(*letter == '(') - i32::from(*letter == ')');
                    depth > 0
                };
                let code: String = letters.by_ref().take_while(is_inside).collect();
                if as_holes {
                    result.push_str(HOLE);
                    continue;
                }
                (!code.contains(r"\(")).then_some(())?;
                if !std::mem::replace(&mut is_sum, true) {
                    result.insert(start, '(');
                }
                result.push_str(&format!("\" + (({code}) | {format}) + \""));
            }
            ('"', _, None) => {
                let before_format = result.trim_end().strip_suffix("@sh").filter(|_| !as_holes).map(str::len);
                result.truncate(before_format.unwrap_or(result.len()));
                string = Some((result.len(), if before_format.is_some() { "@sh" } else { "tostring" }));
                result.push('"');
            }
            ('"', _, Some(_)) => {
                result.push_str(if std::mem::take(&mut is_sum) { "\")" } else { "\"" });
                string = None;
            }
            (_, escaped, _) => result.extend([letter].into_iter().chain(escaped)),
        }
    }
    Some(result)
}
