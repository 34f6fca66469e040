//! The part of jq's language that hooks use: paths into the event, conditions, and building a decision.

use crate::enforce::hooks::trace::Tracer;
use crate::enforce::hooks::trace::methods::joined;
use crate::enforce::hooks::trace::pattern::{Pattern, Syntax};
use crate::enforce::hooks::trace::value::{self, Data, Marks, Value};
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

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth < limits::HOOK_NESTING)?;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// A name or a string, as the key of a path or of an object.
    fn key(&mut self) -> Option<String> {
        let key = match self.tokens.first()? {
            Token::Symbol("and" | "or" | "then" | "elif" | "else" | "end") => return None,
            Token::Symbol(name) if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => (*name).to_owned(),
            Token::Text(pieces) => pieces.first()?.0.clone(),
            _ => return None,
        };
        self.tokens = &self.tokens[1..];
        Some(key)
    }
}

pub fn is_empty(value: &Value) -> bool {
    matches!(&value.data, Data::Library(name) if &**name == EMPTY)
}

/// None where there may be no value at all, which makes the whole expression give none.
fn present(value: &Value) -> Option<&Value> {
    (!value.alternatives().iter().any(is_empty)).then_some(value)
}

fn cell(item: &Value) -> Value {
    item.each(|one| if one.data == Data::Null { Value::text("") } else { one.clone() })
}

/// To jq, only null and false are false.
pub fn truth(value: &Value) -> Value {
    let truth = value.each(|one| match &one.data {
        Data::Null | Data::Bool(false) => Some(false).into(),
        Data::Unknown => Value::unknown(),
        _ => Some(!is_empty(one)).into(),
    });
    truth.marked(value.marks)
}

impl Tracer<'_> {
    /// The values that a program gives. None where it is not followed.
    pub(super) fn jq_program(
        &mut self,
        program: &str,
        variables: &[(String, Value)],
        input: &Value,
    ) -> Option<Vec<Value>> {
        // Without interpolation, jq's strings, names and comments are Python's.
        let tokens: Vec<_> = tokenize(Language::Python, program).into_iter().map(|lexeme| lexeme.token).collect();
        self.spend(tokens.len());
        let mut filter = Filter { tokens: &tokens, variables, depth: 0 };
        self.jq_outputs(&mut filter, input).filter(|_| filter.tokens.is_empty())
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
        let value = self.jq_logic(filter, input, "or")?;
        if !filter.eat("//") {
            return Some(value);
        }
        let fallback = filter.nested(|filter| self.jq_operators(filter, input))?;
        Some(self.branch(&truth(&value), |_, is_true| if is_true { value.clone() } else { fallback.clone() }))
    }

    /// Operands with `or` between them, or with `and`, which binds tighter.
    fn jq_logic(&mut self, filter: &mut Filter, input: &Value, operator: &str) -> Option<Value> {
        let mut operands = Vec::new();
        while operands.is_empty() || filter.eat(operator) {
            operands.push(if operator == "or" {
                self.jq_logic(filter, input, "and")
            } else {
                self.jq_comparison(filter, input)
            }?);
        }
        if operands.len() == 1 {
            return operands.pop();
        }
        let truths =
            operands.iter().map(|operand| Some(truth(present(operand)?).truth(false))).collect::<Option<Vec<_>>>()?;
        let truth = if operator == "or" { value::any(truths.into_iter()) } else { value::all(truths.into_iter()) };
        Some(Value::from(truth).marked(Marks::of(&operands)))
    }

    fn jq_comparison(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let left = self.jq_sum(filter, input)?;
        let is_equality = filter.eat("==");
        if !is_equality && !filter.eat("!=") {
            return Some(left);
        }
        let right = self.jq_sum(filter, input)?;
        Some(Value::from(left.equals(&right).map(|equal| equal == is_equality)).marked(left.marks | right.marks))
    }

    fn jq_sum(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let mut value = self.jq_term(filter, input)?;
        while filter.eat("+") {
            let right = self.jq_term(filter, input)?;
            let is_textual = |side: &Value| !matches!(side.data, Data::Map(_) | Data::List(_) | Data::Number(_));
            value = (is_textual(&value) && is_textual(&right)).then(|| cell(&value).followed_by(&cell(&right)))?;
        }
        Some(value)
    }

    /// What follows `if` or `elif`, up to and including `end`.
    fn jq_conditional(&mut self, filter: &mut Filter, input: &Value) -> Option<Value> {
        let condition = self.jq_pipe(filter, input).filter(|_| filter.eat("then"))?;
        let then = self.jq_pipe(filter, input)?;
        let otherwise = if filter.eat("elif") {
            filter.nested(|filter| self.jq_conditional(filter, input))?
        } else {
            if filter.eat("else") { self.jq_pipe(filter, input) } else { Some(input.clone()) }
                .filter(|_| filter.eat("end"))?
        };
        Some(
            self.branch(
                &truth(present(&condition)?),
                |_, is_true| if is_true { then.clone() } else { otherwise.clone() },
            ),
        )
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
            Token::Symbol("@") if filter.eat("sh") => {
                let is_scalar = matches!(input.data, Data::Text(_) | Data::Unknown);
                is_scalar.then(|| input.edited(|text| format!("'{}'", text.replace('\'', r"'\''"))))?
            }
            Token::Symbol("split") if filter.eat("(") => {
                let separator =
                    self.jq_pipe(filter, input).filter(|_| filter.eat(")"))?.known().filter(|it| !it.is_empty())?;
                let text = input.known().filter(|text| !text.is_empty())?;
                Value::list(text.split(&*separator).map(|piece| Value::text(piece).marked(input.marks)))
            }
            Token::Symbol("if") => self.jq_conditional(filter, input)?,
            Token::Symbol("not") => Value::from(truth(input).truth(false).map(|truth| !truth)).marked(input.marks),
            Token::Symbol("tostring") => present(input)?
                .each(|one| if matches!(one.data, Data::Text(_)) { one.clone() } else { one.json_text() }),
            Token::Symbol("strings") if matches!(input.data, Data::Text(_)) => input.clone(),
            Token::Symbol("empty") => Value::library(EMPTY),
            Token::Symbol("null") => Value::null(),
            Token::Symbol(truth @ ("true" | "false")) => Some(*truth == "true").into(),
            Token::Symbol("ascii_downcase") => input.edited(str::to_lowercase),
            Token::Symbol(name @ ("test" | "contains" | "startswith" | "select")) => {
                filter.expect("(")?;
                let argument = self.jq_pipe(filter, input)?;
                let flags = if filter.eat(";") {
                    self.jq_pipe(filter, input)?.known().filter(|it| &**it == "i")?
                } else {
                    "".into()
                };
                filter.expect(")")?;
                let found = match *name {
                    "test" => {
                        self.search(&Pattern::new(argument.known().as_deref(), Syntax::Perl, &flags), None, input)
                    }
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
            } else if filter.eat("[") {
                let key = self.jq_pipe(filter, input).filter(|_| filter.eat("]"))?;
                value = self.member(&value, &key);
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
