//! shuck's syntax tree into ours. Nothing outside `parse::shell` knows shuck's types.

mod changes;
mod words;

use std::sync::Arc;

use shuck_ast as ast;
use shuck_parser::parser::{Parser, ShellDialect};

use super::{Assignment, Leave, Node, Part, Redirect, Simple, Word, escapes};
use words::literal;

/// `offset` and `lines_before` place `source` within a longer text.
pub fn parse(source: &str, offset: usize, lines_before: usize) -> Result<Node, String> {
    let source = &*escapes::hide(source);
    let lower = Lower { source, offset, lines_before, hidden_line_ends: escapes::hidden_line_ends(source) };
    let bash = Parser::new(source).parse();
    let fault = bash.is_err().then(|| bash.strict_error().to_string());
    // Lowered even when faulty: that takes long chains apart, which dropping would do by recursion.
    let tree = lower.sequence(bash.file.body);
    let Some(fault) = fault else { return Ok(tree) };
    let zsh = Parser::with_dialect(source, ShellDialect::Zsh).parse();
    let is_zsh = zsh.is_ok();
    let tree = lower.sequence(zsh.file.body);
    if is_zsh { Ok(tree) } else { Err(fault) }
}

struct Lower<'a> {
    source: &'a str,
    offset: usize,
    lines_before: usize,
    hidden_line_ends: Vec<usize>,
}

impl Lower<'_> {
    fn sequence(&self, sequence: ast::StmtSeq) -> Node {
        let mut nodes: Vec<_> = sequence.stmts.into_iter().map(|statement| self.statement(statement)).collect();
        if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) }
    }

    fn statement(&self, statement: ast::Stmt) -> Node {
        let last_redirect = statement.redirects.last().map(|redirect| redirect.span.end);
        let redirects: Vec<_> = statement.redirects.into_iter().filter_map(|one| self.redirect(one)).collect();
        let node = match statement.command {
            ast::Command::Simple(mut command) => {
                // The parser's span runs on over a comment.
                let last_word = command.args.last().unwrap_or(&command.name).span.end;
                let end = last_redirect.filter(|end| end.offset() > last_word.offset()).unwrap_or(last_word);
                let rest = self.source.get(end.offset()..).unwrap_or_default();
                if rest.trim_start_matches([' ', '\t']).starts_with('#') && end.offset() > command.span.start.offset() {
                    command.span.end = end;
                }
                let words = self.words(std::iter::once(command.name).chain(command.args)).into_iter();
                let is_absent = |word: &Word| {
                    word.iter().all(|part| matches!(part, Part::Text { text, quoted: false } if text.is_empty()))
                };
                let words = words.filter(|word| !is_absent(word)).collect();
                let assignments = command.assignments.into_iter().map(|one| self.assignment(one)).collect();
                let simple = Node::Simple(Simple { words, assignments, redirects, ..self.at(command.span) });
                return if statement.negated { Node::Not(Box::new(simple)) } else { simple };
            }
            ast::Command::Decl(clause) => self.declaration(clause),
            ast::Command::Builtin(ast::BuiltinCommand::Exit(exit)) => self.leave(Leave::Shell, exit.code),
            ast::Command::Builtin(ast::BuiltinCommand::Return(exit)) => self.leave(Leave::Block, exit.code),
            ast::Command::Builtin(_) => Node::Leave(Leave::Round),
            ast::Command::Binary(binary) => self.chain(binary),
            ast::Command::Compound(compound) if statement.negated => Node::Not(Box::new(self.compound(compound))),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let name = function.static_names().next().map(ToString::to_string).unwrap_or_default();
                Node::Function { name, body: Arc::new(self.statement(*function.body)) }
            }
            ast::Command::AnonymousFunction(function) => self.statement(*function.body),
        };
        if redirects.is_empty() { node } else { Node::Redirected { body: Box::new(node), redirects } }
    }

    fn at(&self, span: ast::Span) -> Simple {
        let start = self.source.floor_char_boundary(span.start.offset());
        let end = self.source.ceil_char_boundary(span.end.offset().clamp(start, self.source.len()));
        let end =
            start + self.source[start..end].trim_end().trim_end_matches("&&").trim_end_matches('|').trim_end().len();
        let has_separator = self.source[start..end].ends_with(';') && !self.source[start..end].ends_with("\\;");
        let end = end - usize::from(has_separator);
        Simple { span: start + self.offset..end + self.offset, line: self.line_of(span), ..Simple::default() }
    }

    fn line_of(&self, span: ast::Span) -> usize {
        let hidden = self.hidden_line_ends.partition_point(|&at| at < span.start.offset());
        self.lines_before + span.start.line() + hidden
    }

    fn expand(&self, words: impl IntoIterator<Item = ast::Word>) -> Node {
        Node::Expand(self.words(words))
    }

    fn leave(&self, leave: Leave, code: Option<ast::Word>) -> Node {
        Node::Sequence(vec![self.expand(code), Node::Leave(leave)])
    }

    /// A chain leans left and may be very long, so it is walked with a loop.
    fn chain(&self, mut binary: ast::BinaryCommand) -> Node {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let piped = is_pipe(binary.op);
        let mut nodes = Vec::new();
        loop {
            let right = self.statement(*binary.right);
            let success = matches!(binary.op, ast::BinaryOp::And);
            nodes.push(if piped { right } else { Node::After { success, body: Box::new(right) } });
            let left = *binary.left;
            match left.command {
                ast::Command::Binary(inner) if is_pipe(inner.op) == piped && left.redirects.is_empty() => {
                    binary = inner
                }
                command => {
                    nodes.push(self.statement(ast::Stmt { command, ..left }));
                    break;
                }
            }
        }
        nodes.reverse();
        if piped { Node::Pipeline(nodes) } else { Node::Sequence(nodes) }
    }

    fn declaration(&self, clause: ast::DeclClause) -> Node {
        let mut simple = self.at(clause.span);
        let mut is_local = matches!(&*clause.variant, "local" | "declare" | "typeset");
        let (mut names, mut unnamed) = (Vec::new(), Vec::new());
        for operand in clause.operands {
            match operand {
                ast::DeclOperand::Assignment(assignment) => simple.assignments.push(self.assignment(assignment)),
                ast::DeclOperand::Flag(word) => is_local &= !word.span.slice(self.source).contains('g'),
                ast::DeclOperand::Dynamic(word) => unnamed.push(word),
                ast::DeclOperand::Name(variable) => names.push(variable.name.to_string()),
            }
        }
        let mut nodes = Vec::new();
        if !unnamed.is_empty() {
            nodes.extend([self.expand(unnamed), Node::SetsUnnamed]);
        }
        if is_local {
            names.extend(simple.assignments.iter().map(|it| it.name.clone()));
            nodes.push(Node::Local(names));
        }
        nodes.push(Node::Simple(simple));
        Node::Sequence(nodes)
    }

    fn compound(&self, compound: ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as Compound;
        let boxed = |sequence| Box::new(self.sequence(sequence));
        let both = |first, second| Node::Sequence(vec![self.sequence(first), self.sequence(second)]);
        let each = |variable: &str, words, body| Node::For { variable: variable.to_owned(), words, body: boxed(body) };
        match compound {
            Compound::If(command) => {
                let arms = std::iter::once((command.condition, command.then_branch)).chain(command.elif_branches);
                let arms = arms.map(|(condition, then)| (self.sequence(condition), self.sequence(then))).collect();
                Node::If { arms, otherwise: command.else_branch.map_or_else(|| Box::new(self.expand(None)), boxed) }
            }
            Compound::For(command) => {
                let arguments = || vec![vec![Part::Variable { name: "@".into(), default: None, quoted: true }]];
                let name = command.targets.first().and_then(|target| target.name.as_deref()).unwrap_or_default();
                each(name, command.words.map_or_else(arguments, |words| self.words(words)), command.body)
            }
            Compound::Foreach(command) => each(&command.variable, self.words(command.words), command.body),
            Compound::Select(command) => each(&command.variable, self.words(command.words), command.body),
            Compound::Repeat(command) => Node::While(boxed(command.body)),
            Compound::ArithmeticFor(command) => Node::While(boxed(command.body)),
            Compound::While(command) => Node::While(Box::new(both(command.condition, command.body))),
            Compound::Until(command) => Node::While(Box::new(both(command.condition, command.body))),
            Compound::Case(command) => {
                // Where an arm goes on into the next, the subject rules none out.
                let goes_on = command.cases.iter().any(|arm| !matches!(arm.terminator, ast::CaseTerminator::Break));
                let subject = self.word(command.word);
                let subject = if goes_on { vec![Part::Opaque(vec![subject])] } else { subject };
                let arms = command.cases.into_iter().map(|arm| {
                    let patterns =
                        arm.patterns.iter().map(|pattern| escapes::resolve(&pattern.render(self.source))).collect();
                    (patterns, self.sequence(arm.body))
                });
                Node::Case { subject, arms: arms.collect() }
            }
            Compound::Subshell(body) => Node::Subshell(boxed(body)),
            Compound::BraceGroup(body) => self.sequence(body),
            Compound::Always(command) => both(command.body, command.always_body),
            Compound::Arithmetic(command) => {
                let words = vec![vec![literal("let", true)], vec![literal(command.span.slice(self.source), true)]];
                Node::Sequence(vec![
                    Node::Expand(self.sum(command.expr_ast)),
                    Node::Simple(Simple { words, ..self.at(command.span) }),
                ])
            }
            Compound::Time(command) => command.command.map_or(self.expand(None), |timed| self.statement(*timed)),
            Compound::Coproc(command) => self.statement(*command.body),
            Compound::Conditional(command) => {
                Node::Simple(Simple { words: self.test(command.expression), ..self.at(command.span) })
            }
        }
    }

    /// `[[ … ]]` as the words of a `test` command.
    fn test(&self, expression: ast::ConditionalExpr) -> Vec<Word> {
        use ast::ConditionalExpr as Test;
        let mut words = vec![vec![literal("test", true)]];
        let mut pending = vec![(None, Some(expression))];
        while let Some((operator, expression)) = pending.pop() {
            words.extend(operator.map(|operator| vec![literal(operator, true)]));
            let Some(expression) = expression else { continue };
            match expression {
                Test::Binary(binary) => {
                    pending.extend([(Some(binary.op.as_str()), Some(*binary.right)), (None, Some(*binary.left))])
                }
                Test::Unary(unary) => pending.push((Some(unary.op.as_str()), Some(*unary.expr))),
                Test::Parenthesized(inner) => pending.extend([(Some(")"), None), (Some("("), Some(*inner.expr))]),
                Test::Word(word) | Test::Regex(word) => words.push(self.parts(word.parts, true)),
                Test::Pattern(pattern) => words.push(self.pattern(pattern)),
                Test::VarRef(_) => words.push(vec![Part::Opaque(Vec::new())]),
            }
        }
        words
    }

    fn assignment(&self, assignment: ast::Assignment) -> Assignment {
        let is_array = matches!(assignment.value, ast::AssignmentValue::Compound(_));
        let values = match assignment.value {
            ast::AssignmentValue::Scalar(word) => vec![self.parts(word.parts, true)],
            ast::AssignmentValue::Compound(array) => {
                self.words(array.elements.into_iter().map(|element| match element {
                    ast::ArrayElem::Sequential(value)
                    | ast::ArrayElem::Keyed { value, .. }
                    | ast::ArrayElem::KeyedAppend { value, .. } => value.word,
                }))
            }
        };
        let is_an_element = assignment.target.subscript.is_some();
        let name = assignment.target.name.to_string();
        Assignment { name, values, is_array: is_array || is_an_element, append: assignment.append || is_an_element }
    }

    fn redirect(&self, redirect: ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind as Kind;
        let word = match redirect.target {
            ast::RedirectTarget::Word(word) => self.parts(word.parts, true),
            ast::RedirectTarget::Heredoc(heredoc) => {
                return Some(Redirect::Text(self.heredoc(heredoc.body)));
            }
        };
        let is_descriptor = matches!(&word[..], [Part::Text { text, .. }] if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-'));
        match redirect.kind {
            Kind::DupInput => None,
            // A message is no part of a command's output.
            Kind::DupOutput
                if redirect.fd.is_none_or(|fd| fd == 1)
                    && matches!(&word[..], [Part::Text { text, .. }] if text == "2") =>
            {
                Some(Redirect::Write { path: vec![literal("/dev/null", true)], stdout: true, append: true })
            }
            Kind::DupOutput if is_descriptor => None,
            Kind::Input => Some(Redirect::Read(word)),
            Kind::HereString | Kind::HereDoc | Kind::HereDocStrip => Some(Redirect::Text(word)),
            kind => Some(Redirect::Write {
                path: word,
                stdout: redirect.fd.is_none_or(|fd| fd == 1),
                append: kind == Kind::Append,
            }),
        }
    }
}
