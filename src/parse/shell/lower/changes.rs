//! The expansions that change a variable's value in a way that is written out.

use shuck_ast as ast;

use super::Lower;
use crate::parse::shell::{Change, Part};

/// A longer pattern or replacement is not worked with.
const PATTERN_BYTES: usize = 64;

impl Lower<'_> {
    pub(super) fn change_by(&self, operator: &ast::ParameterOp) -> Option<Change> {
        use ast::ParameterOp as Operator;
        let plain = |text: String| {
            (text.len() < PATTERN_BYTES
                && !text.contains(|it: char| "$`?[(\"'\\~&".contains(it) || !it.is_ascii() || it.is_control()))
            .then_some(text)
        };
        let trim = |pattern: &ast::Pattern, from_end, is_longest| {
            Some(Change::Trim { pattern: plain(pattern.render(self.source))?, from_end, is_longest })
        };
        let replace = |pattern: &ast::Pattern, to: &ast::SourceText, count| {
            let from =
                plain(pattern.render(self.source)).filter(|it| !it.is_empty() && !it.contains(['*', '#', '%']))?;
            Some(Change::Replace { from, to: plain(to.slice(self.source).to_owned())?, count })
        };
        match operator {
            Operator::RemovePrefixShort { pattern } => trim(pattern, false, false),
            Operator::RemovePrefixLong { pattern } => trim(pattern, false, true),
            Operator::RemoveSuffixShort { pattern } => trim(pattern, true, false),
            Operator::RemoveSuffixLong { pattern } => trim(pattern, true, true),
            Operator::ReplaceFirst { pattern, replacement, .. } => replace(pattern, replacement, 1),
            Operator::ReplaceAll { pattern, replacement, .. } => replace(pattern, replacement, usize::MAX),
            Operator::LowerAll => Some(Change::Lower),
            Operator::UpperAll => Some(Change::Upper),
            _ => None,
        }
    }

    /// `${@:2}` or `${list[@]:1}`.
    pub(super) fn slice(&self, reference: &ast::VarRef, offset: &ast::SourceText, quoted: bool) -> Option<Part> {
        let offset: usize = offset.slice(self.source).trim().parse().ok()?;
        let start = if reference.name.as_str() == "@" {
            offset.checked_sub(1)?
        } else {
            reference.has_array_selector().then_some(offset)?
        };
        Some(Part::Changed { name: reference.name.to_string(), change: Change::From(start), quoted })
    }

    /// A variable, all of an array, or one of its elements.
    pub(super) fn reference_to(&self, reference: &ast::VarRef, quoted: bool) -> Option<Part> {
        let name = reference.name.to_string();
        let change = match reference.subscript.as_ref().map(|it| it.text.slice(self.source)) {
            Some("*") => Change::Joined,
            Some(index) if index.contains(['(', '`']) => return None,
            Some(index) if index != "@" && name != "BASH_SOURCE" => Change::Element(index.parse().ok()),
            _ => return Some(variable(&name, quoted)),
        };
        Some(Part::Changed { name, change, quoted })
    }
}

pub(super) fn variable(name: &str, quoted: bool) -> Part {
    match name {
        "*" if quoted => Part::Changed { name: name.to_owned(), change: Change::Joined, quoted },
        _ => Part::Variable { name: name.to_owned(), default: None, quoted },
    }
}
