//! The words of a shell script: quoting, patterns and expansions.

use shuck_ast::{
    ArithmeticExprNode, BourneParameterExpansion, HeredocBody, HeredocBodyMode, HeredocBodyPart, LiteralText,
    ParameterExpansion, ParameterOp, Pattern, PatternPart, SourceText, Span, SubscriptSelector, VarRef, Word, WordPart,
    WordPartNode,
};

use super::{Lowering, first_item, parameter, unknown};
use crate::parse::program::{Expansion, Index, Kind, Node, Shell};
use crate::parse::shell::escapes::{resolve, resolve_in_heredoc, reveal};

type Parts = Vec<(Node, bool)>;

impl Lowering<'_> {
    pub(super) fn word(self, word: &Word) -> Node {
        let mut parts = Vec::new();
        self.parts(&word.parts, false, &mut parts);
        Shell::Word(parts).at(word.span.start.offset())
    }

    pub(super) fn pattern(self, pattern: &Pattern) -> Node {
        let mut parts = Vec::new();
        for (part, span) in pattern.parts_with_spans() {
            let at = span.start.offset();
            match part {
                PatternPart::Literal(text) => parts.extend(self.literal(text, span, false)),
                PatternPart::AnyString => parts.push((Node::text("*", at), false)),
                PatternPart::AnyChar => parts.push((Node::text("?", at), false)),
                PatternPart::CharClass(class) => parts.push((Node::text(reveal(class.slice(self.text)), at), false)),
                PatternPart::Group { .. } => parts.push((unknown(at), false)),
                PatternPart::Word(word) => self.parts(&word.parts, false, &mut parts),
            }
        }
        Shell::Word(parts).at(pattern.span.start.offset())
    }

    fn parts(self, nodes: &[WordPartNode], quoted: bool, parts: &mut Parts) {
        for node in nodes {
            let at = node.span.start.offset();
            match &node.kind {
                WordPart::Literal(text) => parts.extend(self.literal(text, node.span, quoted)),
                WordPart::SingleQuoted { value, dollar } => {
                    let text = value.slice(self.text);
                    parts.push((Node::text(if *dollar { resolve(text).into() } else { reveal(text) }, at), true))
                }
                WordPart::DoubleQuoted { parts: inner, .. } if inner.is_empty() => {
                    parts.push((Node::text("", at), true))
                }
                WordPart::DoubleQuoted { parts: inner, .. } => self.parts(inner, true, parts),
                other => {
                    parts.push((self.deeper().map_or(Kind::Unread.at(at), |inner| inner.expansion(other, at)), quoted))
                }
            }
        }
    }

    fn literal(self, text: &LiteralText, span: Span, quoted: bool) -> Parts {
        let (at, meant) = (span.start.offset(), text.as_str(self.text, span));
        // The parser puts a NUL before some escaped characters.
        let meant = &*resolve(&meant.replace('\0', ""));
        let parts = unescape(&reveal(self.text.get(at..span.end.offset()).unwrap_or(meant)), at, quoted);
        let read: String = parts
            .iter()
            .filter_map(|(part, _)| if let Kind::Text(text) = &part.kind { Some(&**text) } else { None })
            .collect();
        // The source shows which characters are escaped, but the span of text that the parser has unescaped may be off.
        if matches!(text, LiteralText::Source) || read == meant {
            parts
        } else {
            vec![(if quoted { Node::text(meant, at) } else { unknown(at) }, quoted)]
        }
    }

    fn expansion(self, part: &WordPart, at: usize) -> Node {
        match part {
            WordPart::Variable(name) => parameter(name, at),
            WordPart::CommandSubstitution { body, .. } => Shell::Capture(self.block(body)).at(at),
            WordPart::ProcessSubstitution { body, .. } => {
                let output = Shell::BashOnly(Shell::Capture(self.block(body)).at(at)).at(at);
                Kind::Template(vec![output, Node::text("\n", at)]).at(at)
            }
            WordPart::ArithmeticExpansion { expression_ast: Some(sum), .. } => self.arithmetic(sum),
            WordPart::Parameter(expansion) => self.braced(expansion, at),
            WordPart::ParameterExpansion { reference, operator, operand_word_ast, colon_variant, .. } => {
                self.reference(reference, self.operation(operator, operand_word_ast.as_deref(), *colon_variant, at), at)
            }
            WordPart::ArrayAccess(reference) => self.reference(reference, Expansion::Plain, at),
            WordPart::Length(reference) | WordPart::ArrayLength(reference) => {
                self.reference(reference, Expansion::Length, at)
            }
            WordPart::ArrayIndices(reference) => self.reference(reference, Expansion::Indices, at),
            WordPart::Substring { reference, offset_ast, length, length_ast, .. } => self.reference(
                reference,
                self.slice(offset_ast.as_deref(), length.is_some(), length_ast.as_deref()),
                at,
            ),
            _ => unknown(at),
        }
    }

    fn braced(self, expansion: &ParameterExpansion, at: usize) -> Node {
        // After an escape in the same word, the parser's spans are off, and with them the operand's text.
        let written = self.text.get(expansion.span.start.offset()..expansion.span.end.offset());
        let is_in_place = written.is_some_and(|text| text.starts_with("${") && text.ends_with('}'));
        match expansion.bourne() {
            Some(BourneParameterExpansion::Access { reference }) => self.reference(reference, Expansion::Plain, at),
            Some(BourneParameterExpansion::Length { reference }) => self.reference(reference, Expansion::Length, at),
            Some(BourneParameterExpansion::Indices { reference }) => self.reference(reference, Expansion::Indices, at),
            Some(
                BourneParameterExpansion::Operation { reference, .. }
                | BourneParameterExpansion::Slice { reference, .. },
            ) if !is_in_place => self.reference(reference, Expansion::Other, at),
            Some(BourneParameterExpansion::Slice { reference, offset_ast, length, length_ast, .. }) => self.reference(
                reference,
                self.slice(offset_ast.as_deref(), length.is_some(), length_ast.as_deref()),
                at,
            ),
            Some(BourneParameterExpansion::Operation {
                reference, operator, operand_word_ast, colon_variant, ..
            }) => {
                self.reference(reference, self.operation(operator, operand_word_ast.as_deref(), *colon_variant, at), at)
            }
            _ => unknown(at),
        }
    }

    fn reference(self, reference: &VarRef, expansion: Expansion, at: usize) -> Node {
        let index = match &reference.subscript {
            None => first_item(at),
            Some(index) if index.selector() == Some(SubscriptSelector::Star) => Index::Joined,
            Some(index) if index.is_array_selector() => Index::All,
            Some(index) => {
                Index::Item(Box::new(index.arithmetic_ast.as_ref().map_or(unknown(at), |sum| self.arithmetic(sum))))
            }
        };
        Shell::Parameter { name: reference.name.to_string(), index, expansion }.at(at)
    }

    fn slice(
        self,
        offset: Option<&ArithmeticExprNode>,
        has_length: bool,
        length: Option<&ArithmeticExprNode>,
    ) -> Expansion {
        offset.filter(|_| has_length == length.is_some()).map_or(Expansion::Other, |offset| Expansion::Slice {
            offset: self.arithmetic(offset),
            length: length.map(|length| self.arithmetic(length)),
        })
    }

    fn operation(self, operator: &ParameterOp, operand: Option<&Word>, has_colon: bool, at: usize) -> Expansion {
        let tested = |expansion| if has_colon { expansion } else { Expansion::WithoutColon(Box::new(expansion)) };
        let operand = || operand.map_or(Node::text("", at), |word| self.word(word));
        let trim = |pattern, suffix, longest| Expansion::Trim { pattern: self.pattern(pattern), suffix, longest };
        let replace = |pattern, text: &SourceText, with, all| {
            // The parser unescapes a quote there twice.
            let is_unclear = ['"', '\\'].iter().all(|mark| reveal(text.slice(self.text)).contains(*mark));
            Expansion::Replace {
                pattern: self.pattern(pattern),
                with: if is_unclear { unknown(at) } else { self.word(with) },
                all,
            }
        };
        match operator {
            ParameterOp::UseDefault => tested(Expansion::Default(operand())),
            ParameterOp::AssignDefault => tested(Expansion::AssignedDefault(operand())),
            ParameterOp::UseReplacement => tested(Expansion::Alternative(operand())),
            ParameterOp::Error => Expansion::Required,
            ParameterOp::RemovePrefixShort { pattern } => trim(pattern, false, false),
            ParameterOp::RemovePrefixLong { pattern } => trim(pattern, false, true),
            ParameterOp::RemoveSuffixShort { pattern } => trim(pattern, true, false),
            ParameterOp::RemoveSuffixLong { pattern } => trim(pattern, true, true),
            // Anchored at one end.
            ParameterOp::ReplaceFirst { pattern, .. }
                if self.text.get(pattern.span.start.offset()..).is_some_and(|text| text.starts_with(['#', '%'])) =>
            {
                Expansion::Other
            }
            ParameterOp::ReplaceFirst { pattern, replacement, replacement_word_ast } => {
                replace(pattern, replacement, replacement_word_ast, false)
            }
            ParameterOp::ReplaceAll { pattern, replacement, replacement_word_ast } => {
                replace(pattern, replacement, replacement_word_ast, true)
            }
            ParameterOp::LowerAll => Expansion::Lower,
            ParameterOp::UpperAll => Expansion::Upper,
            _ => Expansion::Other,
        }
    }

    pub(super) fn heredoc(self, body: &HeredocBody) -> Node {
        let parts = body.parts_with_spans().map(|(part, span)| {
            let at = span.start.offset();
            match part {
                HeredocBodyPart::Literal(text) => {
                    let (text, expands) = (text.as_str(self.text, span), body.mode == HeredocBodyMode::Expanding);
                    Node::text(if expands { resolve_in_heredoc(text).into() } else { reveal(text) }, at)
                }
                HeredocBodyPart::Variable(name) => parameter(name, at),
                HeredocBodyPart::CommandSubstitution { body, .. } => Shell::Capture(self.block(body)).at(at),
                HeredocBodyPart::Parameter(expansion) => self.braced(expansion, at),
                HeredocBodyPart::ArithmeticExpansion { .. } => unknown(at),
            }
        });
        Kind::Template(parts.collect()).at(body.span.start.offset())
    }
}

/// Literal text as written, in which a backslash quotes the character after it.
fn unescape(mut text: &str, at: usize, quoted: bool) -> Parts {
    let mut parts = Vec::new();
    while let Some((before, after)) = text.split_once('\\') {
        let (escaped, rest) = after.split_at(after.ceil_char_boundary(1));
        let kept = match escaped {
            "\n" => String::new(),
            "$" | "`" | "\"" | "\\" => escaped.to_owned(),
            _ if quoted => format!("\\{escaped}"),
            _ => escaped.to_owned(),
        };
        parts.push((Node::text(before, at), quoted));
        parts.extend((!kept.is_empty()).then(|| (Node::text(kept, at), true)));
        text = rest;
    }
    parts.push((Node::text(text, at), quoted));
    parts
}
