//! Words: their quotes, escapes and expansions.

use shuck_ast as ast;

use super::changes::variable;
use super::{Lower, parse};
use crate::parse::shell::{self, Assignment, Change, Node, Part, Word, escapes};

const HEREDOC_ESCAPES: &str = "$`\\\n";
const STRING_ESCAPES: &str = "$`\"\\\n";

impl Lower<'_> {
    pub(super) fn pattern(&self, pattern: ast::Pattern) -> Word {
        let parts = pattern.parts.into_iter().flat_map(|part| match part.kind {
            ast::PatternPart::Literal(text) => vec![resolved(text.as_str(self.source, part.span), true)],
            ast::PatternPart::Word(word) => self.parts(word.parts, true),
            _ => vec![Part::Opaque(Vec::new())],
        });
        parts.collect()
    }

    /// The shell words within arithmetic, and what it assigns.
    pub(super) fn sum(&self, expression: Option<ast::ArithmeticExprNode>) -> Vec<Word> {
        use ast::ArithmeticExpr as Sum;
        let mut words = Vec::new();
        let mut pending = Vec::from_iter(expression);
        while let Some(node) = pending.pop() {
            words.extend(changed_by(&node.kind).map(|name| vec![assigning(name, Part::Opaque(Vec::new()))]));
            match node.kind {
                Sum::Number(_) | Sum::Variable(_) => {}
                Sum::ShellWord(word) => words.push(self.word(word)),
                Sum::Indexed { index: inner, .. }
                | Sum::Parenthesized { expression: inner }
                | Sum::Unary { expr: inner, .. }
                | Sum::Postfix { expr: inner, .. }
                | Sum::Assignment { value: inner, .. } => pending.push(*inner),
                Sum::Binary { left, right, .. } => pending.extend([*right, *left]),
                Sum::Conditional { condition, then_expr, else_expr } => {
                    pending.extend([*else_expr, *then_expr, *condition])
                }
            }
        }
        words
    }

    pub(super) fn heredoc(&self, body: ast::HeredocBody) -> Word {
        use ast::HeredocBodyPart as Body;
        let expands = body.mode == ast::HeredocBodyMode::Expanding;
        let parts = body.parts.into_iter().flat_map(|part| match part.kind {
            Body::Literal(text) if expands => vec![self.unescaped(&text, part.span, HEREDOC_ESCAPES, true)],
            Body::Literal(text) => vec![literal(text.as_str(self.source, part.span), true)],
            Body::Variable(name) => vec![variable(&name, true)],
            Body::CommandSubstitution { body, .. } => {
                vec![Part::Substitution { body: self.substitution(body, part.span, false), quoted: true }]
            }
            Body::ArithmeticExpansion { expression_ast, .. } => {
                vec![Part::Opaque(self.sum(expression_ast.map(|sum| *sum)))]
            }
            Body::Parameter(parameter) => {
                self.parameter(*parameter, true).unwrap_or_else(|| vec![self.opaque(part.span)])
            }
        });
        parts.collect()
    }

    pub(super) fn words(&self, words: impl IntoIterator<Item = ast::Word>) -> Vec<Word> {
        let mut lowered: Vec<Word> = Vec::new();
        let mut end = None;
        for word in words {
            // The parser cuts `{a}/{b}` in two, where the shell sees one word.
            let touches = end.replace(word.span.end.offset()) == Some(word.span.start.offset());
            match lowered.last_mut().filter(|_| touches) {
                Some(last) => last.extend(self.word(word)),
                None => lowered.push(self.word(word)),
            }
        }
        lowered
    }

    pub(super) fn word(&self, word: ast::Word) -> Word {
        self.parts(word.parts, false)
    }

    /// Text without the backslashes that the shell removes: those before `escapable`, or all when that is empty.
    fn unescaped(&self, text: &ast::LiteralText, span: ast::Span, escapable: &str, quoted: bool) -> Part {
        let written = text.syntax_str(self.source, span);
        if !text.is_source_backed() {
            return resolved(written, quoted);
        }
        let written = escapes::reveal(written);
        if !written.contains('\\') {
            return literal(&written, quoted);
        }
        let mut plain = String::new();
        let mut characters = written.chars().peekable();
        while let Some(character) = characters.next() {
            match characters.next_if(|&next| character == '\\' && (escapable.is_empty() || escapable.contains(next))) {
                Some('\n') => {}
                escaped => plain.push(escaped.unwrap_or(character)),
            }
        }
        literal(&plain, quoted)
    }

    /// With `quoted`, the word is not split, as within quotes or in an assignment.
    pub(super) fn parts(&self, parts: Vec<ast::WordPartNode>, quoted: bool) -> Word {
        self.parts_within(parts, "", quoted)
    }

    /// Between backticks, escapes are read twice.
    fn substitution(&self, body: ast::StmtSeq, span: ast::Span, in_string: bool) -> Node {
        let as_it_stands = self.sequence(body);
        let written = self.source.get(span.start.offset()..span.end.offset());
        let inside = written.and_then(|text| text.strip_prefix('`')?.strip_suffix('`'));
        let (offset, lines_before) = (self.offset + span.start.offset() + 1, self.line_of(span) - 1);
        let reread = |inside| parse(&escapes::within_backticks(inside, in_string)?, offset, lines_before).ok();
        inside.and_then(reread).unwrap_or(as_it_stands)
    }

    fn parts_within(&self, parts: Vec<ast::WordPartNode>, escapable: &str, quoted: bool) -> Word {
        use ast::WordPart as Piece;
        let mut word = Vec::with_capacity(parts.len());
        for part in parts {
            let opaque = || self.opaque(part.span);
            word.push(match part.kind {
                Piece::Literal(text) => self.unescaped(&text, part.span, escapable, quoted),
                Piece::ZshQualifiedGlob(_) => literal(part.span.slice(self.source), quoted),
                Piece::SingleQuoted { value, dollar: true } => resolved(value.slice(self.source), true),
                Piece::SingleQuoted { value, .. } => literal(value.slice(self.source), true),
                Piece::DoubleQuoted { parts, .. } if parts.is_empty() => literal("", true),
                Piece::DoubleQuoted { parts, .. } => {
                    word.extend(self.parts_within(parts, STRING_ESCAPES, true));
                    continue;
                }
                Piece::Variable(name) => variable(&name, quoted),
                Piece::ArrayAccess(reference) => self.reference_to(&reference, quoted).unwrap_or_else(opaque),
                Piece::Substring { reference, offset, length: None, .. }
                | Piece::ArraySlice { reference, offset, length: None, .. } => {
                    self.slice(&reference, &offset, quoted).unwrap_or_else(opaque)
                }
                Piece::CommandSubstitution { body, .. } => {
                    Part::Substitution { body: self.substitution(body, part.span, escapable == STRING_ESCAPES), quoted }
                }
                Piece::ProcessSubstitution { body, .. } => Part::Process(self.sequence(body)),
                Piece::ArithmeticExpansion { expression_ast, .. } => {
                    Part::Opaque(self.sum(expression_ast.map(|sum| *sum)))
                }
                Piece::Parameter(parameter) => {
                    word.extend(self.parameter(*parameter, quoted).unwrap_or_else(|| vec![opaque()]));
                    continue;
                }
                Piece::ParameterExpansion { reference, operator, operand_word_ast, .. } => {
                    let parts = self.operation(&reference, *operator, operand_word_ast, quoted);
                    word.extend(parts.unwrap_or_else(|| vec![opaque()]));
                    continue;
                }
                _ => opaque(),
            });
        }
        word
    }

    /// An expansion whose value is not worked out. The commands within it, as in `${name#$(prefix)}`, still run.
    fn opaque(&self, span: ast::Span) -> Part {
        let written = self.source.get(span.start.offset()..span.end.offset()).unwrap_or_default();
        let commands = || {
            let start = written.match_indices("$(").chain(written.match_indices('`')).map(|(at, _)| at);
            let start = start.filter(|&at| at > 0).min()?;
            let text = written.get(start..=written.rfind([')', '`'])?)?;
            let lines_before = self.line_of(span) - 1 + written[..start].matches('\n').count();
            match parse(text, self.offset + span.start.offset() + start, lines_before).ok()? {
                Node::Simple(simple) => Some(simple.words),
                other => Some(vec![vec![Part::Substitution { body: other, quoted: true }]]),
            }
        };
        Part::Opaque(commands().unwrap_or_default())
    }

    fn parameter(&self, parameter: ast::ParameterExpansion, quoted: bool) -> Option<Word> {
        use ast::{BourneParameterExpansion as Bourne, ParameterExpansionSyntax as Syntax};
        match parameter.syntax {
            Syntax::Bourne(Bourne::Access { reference }) => Some(vec![self.reference_to(&reference, quoted)?]),
            Syntax::Bourne(Bourne::Operation { reference, operator, operand_word_ast, .. }) => {
                self.operation(&reference, *operator, operand_word_ast, quoted)
            }
            Syntax::Bourne(Bourne::Indirect { reference, operator: None, .. }) if reference.subscript.is_none() => {
                Some(vec![Part::Changed { name: reference.name.to_string(), change: Change::Indirect, quoted }])
            }
            Syntax::Bourne(Bourne::Slice { reference, offset, length: None, .. }) => {
                Some(vec![self.slice(&reference, &offset, quoted)?])
            }
            _ => None,
        }
    }

    fn operation(
        &self,
        reference: &ast::VarRef,
        operator: ast::ParameterOp,
        operand: Option<Box<ast::Word>>,
        quoted: bool,
    ) -> Option<Word> {
        let operand = || operand.map(|word| self.parts(word.parts, quoted));
        let name = reference.name.as_str();
        let with_default = |default, quoted| Part::Variable { name: name.to_owned(), default, quoted };
        let is_whole = reference.subscript.is_none() || name == "BASH_SOURCE";
        if let Some(change) = self.change_by(&operator).filter(|_| is_whole) {
            return Some(vec![Part::Changed { name: name.to_owned(), change, quoted }]);
        }
        match operator {
            ast::ParameterOp::UseDefault => Some(vec![with_default(operand(), quoted)]),
            ast::ParameterOp::AssignDefault => {
                Some(vec![assigning(name, with_default(operand(), true)), variable(name, quoted)])
            }
            // `${A[@]+"${A[@]}"}` is how an array that may be empty is expanded under `set -u`.
            ast::ParameterOp::UseReplacement => operand().map(|word| match &word[..] {
                [Part::Variable { name: inner, default: None, .. }] if inner == name => word,
                _ => vec![Part::Opaque(vec![word])],
            }),
            // Its message may run a command, and gives the word nothing, so it is kept in the shell's throwaway variable.
            ast::ParameterOp::Error => Some(vec![
                assigning("_", Part::Opaque(Vec::from_iter(operand()))),
                self.reference_to(reference, quoted)?,
            ]),
            ast::ParameterOp::ReplaceFirst { replacement_word_ast, .. }
            | ast::ParameterOp::ReplaceAll { replacement_word_ast, .. } => {
                Some(vec![Part::Opaque(vec![self.word(*replacement_word_ast)])])
            }
            _ => None,
        }
    }
}

pub(super) fn literal(text: &str, quoted: bool) -> Part {
    shell::literal(&escapes::reveal(text), quoted)
}

fn resolved(text: &str, quoted: bool) -> Part {
    shell::literal(&escapes::resolve(text), quoted)
}

fn changed_by(sum: &ast::ArithmeticExpr) -> Option<&str> {
    use ast::{ArithmeticExpr as Sum, ArithmeticUnaryOp as Sign};
    match sum {
        Sum::Assignment { target: ast::ArithmeticLvalue::Variable(name), .. } => Some(name),
        Sum::Postfix { expr, .. } | Sum::Unary { op: Sign::PreIncrement | Sign::PreDecrement, expr } => {
            if let Sum::Variable(name) = &expr.kind {
                Some(name)
            } else {
                None
            }
        }
        _ => None,
    }
}

fn assigning(name: &str, value: Part) -> Part {
    Part::Assigning(Assignment { name: name.to_owned(), values: vec![vec![value]], is_array: false, append: false })
}
