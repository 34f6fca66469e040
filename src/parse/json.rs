//! Strict JSON, with the span of every value.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::tree::{Entry, Node, SyntaxError, Value};
use crate::source::Span;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// None for a blank text.
pub fn parse(text: &str) -> Result<Option<Node>, SyntaxError> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT).map_err(|error| SyntaxError {
        span: error.range().start..error.range().end,
        message: error.kind().to_string(),
    })?;
    let Some(value) = parsed.value else { return Ok(None) };
    // Even its strict mode takes raw control characters in strings, and spaces that JSON does not have.
    serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| locate(text, &error))?;
    Ok(Some(node(value)))
}

fn locate(text: &str, error: &serde_json::Error) -> SyntaxError {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let end = line_start + error.column();
    let message = error.to_string();
    SyntaxError {
        span: end.saturating_sub(1)..end,
        message: message.split(" at line ").next().unwrap_or_default().into(),
    }
}

fn span(of: &impl Ranged) -> Span {
    of.start()..of.end()
}

fn node(parsed: ast::Value) -> Node {
    let entry = |property: ast::ObjectProp| Entry {
        key_span: span(&property.name),
        key: property.name.into_string(),
        node: node(property.value),
    };
    let span = span(&parsed);
    let value = match parsed {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(literal) => Value::String(literal.value.into_owned()),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(node).collect()),
        ast::Value::Object(object) => Value::map(object.properties.into_iter().map(entry).collect()),
    };
    Node { span, value }
}
