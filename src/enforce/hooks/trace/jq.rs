//! The part of jq that hooks use: paths into the event, fallbacks, and building a decision.

use super::methods::joined;
use super::pattern::{Pattern, Syntax};
use super::value::{Data, HOLE, Marks, Status, Value};
use super::{Cause, Tracer};
use crate::claude::reply::DECISION_STEM;
use crate::limits;
use crate::parse::program::{Language, Token, tokenize};

/// Stands for `empty`, a result of no values.
const EMPTY: &str = "jq.empty";

struct Filter<'a> {
    tokens: &'a [Token<'a>],
    variables: &'a [(String, Value)],
    depth: usize,
}

impl Filter<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.tokens.first() == Some(&Token::Symbol(symbol));
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        self.eat(symbol).then_some(())
    }

    /// A name or a string, as the key of a path or of an object.
    fn key(&mut self) -> Option<String> {
        let key = match self.tokens.first()? {
            Token::Symbol(name) if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => (*name).to_owned(),
            Token::Text(pieces) => pieces.first()?.0.clone(),
            _ => return None,
        };
        self.tokens = &self.tokens[1..];
        Some(key)
    }
}

fn is_empty(value: &Value) -> bool {
    matches!(&value.data, Data::Library(name) if &**name == EMPTY)
}

fn cell(item: &Value) -> Value {
    item.each(|one| if one.data == Data::Null { Value::text("") } else { one.clone() })
}

/// To jq, only null and false are false.
fn truth(value: &Value) -> Value {
    let truth = value.each(|one| match &one.data {
        Data::Null | Data::Bool(false) => Some(false).into(),
        Data::Unknown => Value::unknown(),
        _ => Some(!is_empty(one)).into(),
    });
    truth.marked(value.marks)
}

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
                Some(input) => input,
                None => return Value::code(5),
            },
        };
        // jq's strings, names and comments are Python's, but for interpolation, which is left unknown.
        let program = without_interpolation(&program);
        let tokens: Vec<_> = tokenize(Language::Python, &program).into_iter().map(|lexeme| lexeme.token).collect();
        self.spend(tokens.len());
        let mut filter = Filter { tokens: &tokens, variables: &variables, depth: 0 };
        let results = self.jq_outputs(&mut filter, &input).filter(|_| filter.tokens.is_empty());
        let Some(results) = results else {
            let unread = if program.contains(DECISION_STEM) { Marks::UNREAD } else { Marks::NONE };
            let filtered = if text.known().is_some() { self.cause(Cause::Filter("jq".into())) } else { Marks::NONE };
            self.print(&Value::unknown().marked(input.marks | Marks::of(args) | unread | filtered));
            return Value::status(if program.contains("halt_error") { Status::Any } else { Status::Ordinary })
                .marked(input.marks | filtered);
        };
        for result in &results {
            self.print(&result.each(|one| match &one.data {
                _ if is_empty(one) => Value::text(""),
                Data::Text(_) if letters.contains(['r', 'j']) => one.followed_by(&Value::text("\n")),
                _ => one.json_text().followed_by(&Value::text("\n")),
            }));
        }
        let result = &results[results.len() - 1];
        if letters.contains('e') {
            Value::success(truth(result).truth(false)).marked(result.marks)
        } else {
            Value::code(0)
        }
    }

    /// Filters with commas between them. A comma binds tighter than a pipe, and the two together are not followed.
    fn jq_outputs(&mut self, filter: &mut Filter, input: &Value) -> Option<Vec<Value>> {
        let mut outputs = vec![self.jq_operators(filter, input)?];
        while filter.eat(",") {
            outputs.push(self.jq_operators(filter, input)?);
        }
        if outputs.len() == 1 && filter.tokens.first() == Some(&Token::Symbol("|")) {
            return Some(vec![self.jq_rest_of_pipe(filter, outputs.pop()?)?]);
        }
        Some(outputs)
    }

    fn jq_pipe(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let first = self.jq_operators(filter, input)?;
        self.jq_rest_of_pipe(filter, first)
    }

    fn jq_rest_of_pipe(&mut self, filter: &mut Filter, mut value: Value) -> Option<Value> {
        while filter.eat("|") {
            let (next, stopped) =
                (self.jq_operators(filter, &value)?, value.alternatives().iter().filter(|one| is_empty(one)).count());
            if stopped < value.alternatives().len() {
                value = if stopped > 0 { Value::either([next, Value::library(EMPTY)]) } else { next }
                    .marked(value.marks.only(Marks::MATCH));
            }
        }
        Some(value)
    }

    fn jq_operators(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let mut value = self.jq_term(filter, input)?;
        while filter.eat("+") {
            let right = self.jq_term(filter, input)?;
            value = [&value, &right]
                .iter()
                .all(|side| !matches!(side.data, Data::Map(_) | Data::List(_)))
                .then(|| value.followed_by(&right))?;
        }
        if filter.eat("==") {
            value = Value::from(value.equals(&self.jq_term(filter, input)?)).marked(value.marks);
        }
        if filter.eat("//") {
            filter.depth = Some(filter.depth + 1).filter(|depth| *depth < limits::HOOK_NESTING)?;
            let fallback = self.jq_operators(filter, input)?;
            value = self.branch(&truth(&value), |_, is_true| if is_true { value.clone() } else { fallback.clone() });
        }
        Some(value)
    }

    fn jq_term(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        filter.depth = Some(filter.depth + 1).filter(|depth| *depth < limits::HOOK_NESTING)?;
        let (first, rest) = filter.tokens.split_first()?;
        filter.tokens = rest;
        let mut value = match first {
            Token::Text(pieces) => Value::text(&pieces.first()?.0),
            Token::Number(number) => Value::number((*number)?),
            Token::Symbol(".") => {
                filter.key().map_or_else(|| input.clone(), |key| self.member(input, &Value::text(key)))
            }
            Token::Symbol("(") => self.jq_pipe(filter, input).filter(|_| filter.eat(")"))?,
            Token::Symbol("{") => self.jq_object(filter, input)?,
            Token::Symbol("[") => {
                let items = self.jq_outputs(filter, input).filter(|_| filter.eat("]"))?;
                let is_uncertain = items.iter().any(|item| !is_empty(item) && item.alternatives().iter().any(is_empty));
                Some(Value::list(items.into_iter().filter(|item| !is_empty(item)))).filter(|_| !is_uncertain)?
            }
            Token::Symbol("@") if filter.eat("tsv") => {
                let escape = |text: &str| text.replace('\\', r"\\").replace('\t', r"\t").replace('\n', r"\n");
                joined(&input.items()?.iter().map(|item| cell(item).edited(escape)).collect::<Vec<_>>(), "\t")
            }
            Token::Symbol("join") if filter.eat("(") => {
                let separator = self.jq_pipe(filter, input).filter(|_| filter.eat(")"))?;
                joined(&input.items()?.iter().map(cell).collect::<Vec<_>>(), &separator.shown())
            }
            Token::Symbol("empty") => Value::library(EMPTY),
            Token::Symbol("null") => Value::null(),
            Token::Symbol(truth @ ("true" | "false")) => Some(*truth == "true").into(),
            Token::Symbol("ascii_downcase") => input.edited(str::to_lowercase),
            Token::Symbol(name @ ("test" | "contains" | "startswith" | "select")) => {
                filter.expect("(")?;
                let argument = self.jq_pipe(filter, input).filter(|_| filter.eat(")"))?;
                let found = match *name {
                    "test" => self.search(&Pattern::new(argument.known().as_deref(), Syntax::Perl, ""), None, input),
                    "select" => truth(&argument),
                    _ => self.holds_text(input, &argument, if *name == "contains" { "" } else { "^" }, ""),
                };
                let [yes, no] = if *name == "select" {
                    [input.clone(), Value::library(EMPTY)]
                } else {
                    [Some(true).into(), Some(false).into()]
                };
                self.branch(&found, |_, is_found| if is_found { yes.clone() } else { no.clone() })
            }
            Token::Symbol(name) => filter.variables.iter().find(|(known, _)| known == name)?.1.clone(),
            Token::Regex { .. } => return None,
        };
        loop {
            if filter.eat(".") || filter.eat("?.") {
                value = self.member(&value, &Value::text(filter.key()?));
            } else if !filter.eat("?") {
                filter.depth -= 1;
                return Some(value);
            }
        }
    }

    fn jq_object(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let mut object = Value::map([]);
        while !filter.eat("}") {
            let key = filter.key()?;
            filter.expect(":")?;
            object = object.with_field(&key, &self.jq_operators(filter, input)?);
            filter.eat(",");
        }
        Some(object)
    }
}

fn without_interpolation(program: &str) -> String {
    let (mut result, mut letters) = (String::new(), program.chars());
    while let Some(letter) = letters.next() {
        match (letter, if letter == '\\' { letters.next() } else { None }) {
            (_, Some('(')) => {
                let mut depth = 1;
                letters.find(|letter| {
                    depth += i32::from(*letter == '(') - i32::from(*letter == ')');
                    depth == 0
                });
                result.push_str(HOLE);
            }
            (_, escaped) => result.extend([letter].into_iter().chain(escaped)),
        }
    }
    result
}
