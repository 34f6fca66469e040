//! A shell script with its control flow, as a [`program`](crate::parse::program) tree.

mod arithmetic;
mod words;

use shuck_ast::{
    ArrayElem, Assignment, AssignmentValue, BinaryOp, BuiltinCommand, CaseCommand, CaseTerminator, Command,
    CompoundCommand, ConditionalBinaryOp, ConditionalExpr, ConditionalUnaryOp, DeclClause, DeclOperand, Redirect,
    RedirectKind, RedirectTarget, Stmt, StmtSeq, StmtTerminator, Word, WordPart,
};
use shuck_parser::parser::Parser;

use crate::limits;
use crate::parse::program::{Expansion, Index, Kind, Leave, Node, Operator, Shell, Sink};

/// How many shorter scripts are parsed in search of the part before a syntax error.
const PREFIX_ATTEMPTS: usize = 8;

pub fn parse(text: &str) -> Node {
    // A chain of `&&` or `|` is a tree as deep as it is long, and is dropped by recursion.
    let links = text.matches("&&").count() + text.matches("||").count() + text.matches('|').count() / 2;
    if super::prepare::past_limit(text).is_some() || links > limits::HOOK_LINKS {
        return Kind::Unread.at(0);
    }
    let text = &*super::escapes::hide(text);
    let parsed = Parser::new(text).parse();
    if !parsed.is_err() {
        return Lowering { text, depth: 0 }.block(&parsed.file.body);
    }
    let fault = parsed.diagnostics.first().map_or(0, |it| it.span.start.offset());
    Kind::Block(lines_before(text, &parsed.file.body, fault).into_iter().chain([Kind::Unread.at(fault)]).collect())
        .at(0)
}

/// A shell runs a script as it reads it, so the whole lines before a statement that does not parse still count.
fn lines_before(text: &str, recovered: &StmtSeq, fault: usize) -> Option<Node> {
    let ends = recovered.iter().map(|statement| statement.span.end.offset()).filter(|end| *end <= fault);
    let line_ends = ends.filter_map(|end| Some(end + text.get(end.checked_sub(1)?..fault)?.find('\n')?));
    // The recovered tree may have cut a statement short, so what is kept must parse by itself.
    line_ends.collect::<Vec<_>>().into_iter().rev().take(PREFIX_ATTEMPTS).find_map(|end| {
        let text = text.get(..end).filter(|text| !text.ends_with("\\\n"))?;
        let parsed = Parser::new(text).parse();
        (!parsed.is_err()).then(|| Lowering { text, depth: 0 }.block(&parsed.file.body))
    })
}

#[derive(Clone, Copy)]
struct Lowering<'a> {
    text: &'a str,
    depth: usize,
}

impl Lowering<'_> {
    fn deeper(self) -> Option<Self> {
        (self.depth < limits::HOOK_NESTING).then_some(Self { depth: self.depth + 1, ..self })
    }

    fn block(self, list: &StmtSeq) -> Node {
        Kind::Block(list.iter().map(|statement| self.statement(statement)).collect()).at(list.span.start.offset())
    }

    fn statement(self, statement: &Stmt) -> Node {
        let at = statement.span.start.offset();
        let Some(inner) = self.deeper() else { return Kind::Unread.at(at) };
        let mut body = inner.command(&statement.command, at);
        // Innermost first: the input, and then the last redirection of a stream, which is the one that holds.
        let mut redirects: Vec<_> = statement.redirects.iter().rev().take(limits::HOOK_NESTING).collect();
        redirects.sort_by_key(|redirect| {
            !matches!(
                redirect.kind,
                RedirectKind::Input | RedirectKind::HereDoc | RedirectKind::HereDocStrip | RedirectKind::HereString
            )
        });
        for redirect in redirects {
            body = inner.redirect(body, redirect);
        }
        if matches!(&statement.command, Command::Simple(it) if it.args.is_empty() && it.name.render_syntax(self.text) == "exec")
        {
            body = lasting(body);
        }
        if matches!(statement.terminator, Some(StmtTerminator::Background(_))) {
            let detached = Shell::Output { body: Shell::Subshell(body).at(at), to: Sink::File }.at(at);
            body = Kind::Block(vec![detached, command(&["true"], Vec::new(), at)]).at(at);
        }
        let checked = !statement.negated
            && match &statement.command {
                Command::Binary(binary) => matches!(binary.op, BinaryOp::Pipe | BinaryOp::PipeAll),
                Command::Compound(compound) => {
                    matches!(
                        compound,
                        CompoundCommand::Subshell(_) | CompoundCommand::Conditional(_) | CompoundCommand::Arithmetic(_)
                    )
                }
                _ => true,
            };
        Shell::Statement { body: if statement.negated { body.negated() } else { body }, checked }.at(at)
    }

    fn redirect(self, body: Node, redirect: &Redirect) -> Node {
        let at = body.at;
        let word = match &redirect.target {
            RedirectTarget::Heredoc(heredoc) => {
                return Shell::Input { body, from: self.heredoc(&heredoc.body), is_file: false }.at(at);
            }
            RedirectTarget::Word(word) => word,
        };
        match redirect.kind {
            RedirectKind::HereString => {
                let from = Kind::Template(vec![self.word(word), Node::text("\n", at)]).at(at);
                Shell::BashOnly(Shell::Input { body, from, is_file: false }.at(at)).at(at)
            }
            RedirectKind::Input => {
                let is_file = !matches!(word.part(0), Some(WordPart::ProcessSubstitution { .. }));
                Shell::Input { body, from: self.word(word), is_file }.at(at)
            }
            RedirectKind::DupInput | RedirectKind::ReadWrite => body,
            RedirectKind::DupOutput
                if redirect.fd == Some(2) && word.try_static_text(self.text).as_deref() == Some("1") =>
            {
                Shell::Merged(body).at(at)
            }
            RedirectKind::OutputBoth => Shell::BashOnly(self.output(Shell::Errors(body).at(at), redirect, word)).at(at),
            _ => self.output(body, redirect, word),
        }
    }

    fn output(self, body: Node, redirect: &Redirect, target: &Word) -> Node {
        let (at, name) = (body.at, target.try_static_text(self.text));
        let body = match name.as_deref() {
            _ if redirect.fd == Some(2) => Shell::Errors(body).at(at),
            _ if redirect.fd.is_some_and(|descriptor| descriptor != 1) || redirect.fd_var.is_some() => body,
            Some("1" | "/dev/stdout" | "/dev/fd/1") => body,
            Some("2" | "/dev/stderr" | "/dev/fd/2") => Shell::Output { body, to: Sink::Stderr }.at(at),
            _ if redirect.kind == RedirectKind::DupOutput => Shell::Output { body, to: Sink::Descriptor }.at(at),
            _ => Shell::Output { body, to: Sink::File }.at(at),
        };
        // Only a device is ever known not to open, and commands that give a path are not followed.
        let may_be_device = match name {
            Some(name) => name.starts_with('/') && name != "/dev/null",
            None => !target.render_syntax(self.text).contains(['(', '`']),
        };
        if may_be_device { Shell::Opening { body, path: self.word(target) }.at(at) } else { body }
    }

    fn command(self, node: &Command, at: usize) -> Node {
        let leave = |how, code: &Option<Word>| {
            code.as_ref().map_or_else(|| parameter("?", at), |code| self.word(code)).leave(how).kind.at(at)
        };
        // Leaving several loops at once is not followed.
        let leave_loop = |how, loops: &Option<Word>| match loops {
            Some(loops) if loops.try_static_text(self.text).as_deref() != Some("1") => Kind::Unread.at(at),
            _ => leave(how, &None),
        };
        match node {
            Command::Simple(simple) => {
                let environment = simple.assignments.iter().map(|assignment| self.set(assignment, false)).collect();
                let name = Some(&simple.name).filter(|name| !name.render_syntax(self.text).is_empty());
                let words = name.into_iter().chain(&simple.args).map(|word| self.word(word)).collect();
                Shell::Command { environment, words }.at(at)
            }
            Command::Builtin(BuiltinCommand::Exit(exit)) => leave(Leave::Exit, &exit.code),
            Command::Builtin(BuiltinCommand::Return(back)) => leave(Leave::Return, &back.code),
            Command::Builtin(BuiltinCommand::Break(it)) => leave_loop(Leave::Break, &it.depth),
            Command::Builtin(BuiltinCommand::Continue(it)) => leave_loop(Leave::Continue, &it.depth),
            Command::Decl(declaration) if matches!(declaration.variant.as_str(), "declare" | "typeset") => {
                Shell::BashOnly(self.declaration(declaration, at)).at(at)
            }
            Command::Decl(declaration) => self.declaration(declaration, at),
            Command::Binary(binary) => {
                let (left, right) = (self.statement(&binary.left), self.statement(&binary.right));
                match binary.op {
                    BinaryOp::And => left.binary(Operator::And, right),
                    BinaryOp::Or => left.binary(Operator::Or, right),
                    BinaryOp::Pipe | BinaryOp::PipeAll => Shell::Pipeline([left, right]).at(at),
                }
            }
            Command::Compound(compound) => self.compound(compound, at),
            Command::Function(function) => {
                // With brackets, since functions and variables have separate names.
                let name = function.static_names().next().map_or_else(String::new, |name| format!("{name}()"));
                let define = Node::name(name, at)
                    .assign(Node::function(Vec::new(), self.statement(&function.body), false), false);
                let define = Shell::Command { environment: vec![define], words: Vec::new() }.at(at);
                let has_keyword = self.text.get(at..).is_some_and(|text| text.starts_with("function "));
                if has_keyword { Shell::BashOnly(define).at(at) } else { define }
            }
            Command::AnonymousFunction(_) => Kind::Unread.at(at),
        }
    }

    fn declaration(self, declaration: &DeclClause, at: usize) -> Node {
        let has_flag = |letters: &[char]| {
            let is_given = |flag: &Word| flag.try_static_text(self.text).is_some_and(|text| text.contains(letters));
            declaration.operands.iter().any(|operand| matches!(operand, DeclOperand::Flag(flag) if is_given(flag)))
        };
        let declares = matches!(declaration.variant.as_str(), "local" | "declare" | "typeset");
        // These change what every later assignment does: a reference to another variable, lower case, upper case.
        if declares && has_flag(&['n', 'l', 'u']) {
            return Kind::Unread.at(at);
        }
        let (local, is_integer) = (declares && !has_flag(&['g']), has_flag(&['i']));
        let sets = declaration.operands.iter().filter_map(|operand| match operand {
            DeclOperand::Assignment(assignment) if is_integer => {
                let name = assignment.target.name.to_string();
                Some(
                    Shell::Set { name, value: Shell::Number(self.set(assignment, local)).at(at), append: false, local }
                        .at(at),
                )
            }
            DeclOperand::Assignment(assignment) => Some(self.set(assignment, local)),
            DeclOperand::Name(name) if local => {
                Some(Node::name(name.name.as_str(), at).assign(Node::text("", at), true))
            }
            _ => None,
        });
        let attribute: Option<fn(String) -> Shell> = match declaration.variant.as_str() {
            "readonly" => Some(Shell::ReadOnly),
            variant => (variant == "export" || has_flag(&['x'])).then_some(Shell::Export),
        };
        let attributes = declaration.operands.iter().filter_map(|operand| match operand {
            DeclOperand::Assignment(Assignment { target: name, .. }) | DeclOperand::Name(name) => {
                Some(attribute?(name.name.to_string()).at(at))
            }
            _ => None,
        });
        Kind::Block(sets.chain(attributes).chain([command(&["true"], Vec::new(), at)]).collect()).at(at)
    }

    fn set(self, assignment: &Assignment, local: bool) -> Node {
        let at = assignment.span.start.offset();
        let value = match &assignment.value {
            _ if assignment.target.subscript.is_some() => unknown(at),
            AssignmentValue::Scalar(word) => self.word(word),
            AssignmentValue::Compound(array) => {
                let words = array.elements.iter().map(|element| match element {
                    ArrayElem::Sequential(value) => Some(self.word(&value.word)),
                    _ => None,
                });
                Shell::BashOnly(words.collect::<Option<_>>().map_or(unknown(at), |words| Shell::Fields(words).at(at)))
                    .at(at)
            }
        };
        Shell::Set { name: assignment.target.name.to_string(), value, append: assignment.append, local }.at(at)
    }

    fn compound(self, compound: &CompoundCommand, at: usize) -> Node {
        let success = || command(&["true"], Vec::new(), at);
        // A loop has the status of its last round, which is success if that ends in `break` or `continue`.
        let keep = |status| Node::name(format!("loop {at}"), at).assign(status, true);
        let round = |body| Kind::Block(vec![keep(success()), keep(self.block(body))]).at(at);
        let looping = |rounds: Kind| {
            Kind::Block(vec![keep(success()), rounds.at(at), Node::name(format!("loop {at}"), at)]).at(at)
        };
        let repeat = |condition, body| looping(Kind::While(Box::new([condition, round(body), Kind::Null.at(at)])));
        match compound {
            CompoundCommand::If(chain) if chain.elif_branches.len() < limits::HOOK_NESTING => {
                let last = chain.else_branch.as_ref().map_or_else(success, |body| self.block(body));
                let rest = chain
                    .elif_branches
                    .iter()
                    .rfold(last, |rest, (condition, body)| self.block(condition).choose(self.block(body), rest));
                self.block(&chain.condition).choose(self.block(&chain.then_branch), rest)
            }
            CompoundCommand::For(each) => {
                let name =
                    each.targets.first().and_then(|target| target.name.as_ref()).map_or("", |name| name.as_str());
                let items = each.words.as_ref().map_or_else(
                    || parameter("@", at),
                    |words| Shell::Fields(words.iter().map(|word| self.word(word)).collect()).at(at),
                );
                looping(Kind::For(Box::new([Node::name(name, at), items, round(&each.body)])))
            }
            CompoundCommand::While(it) => repeat(self.block(&it.condition), &it.body),
            CompoundCommand::Until(it) => repeat(self.block(&it.condition).negated(), &it.body),
            CompoundCommand::ArithmeticFor(it) => {
                let [first, condition, step] = [&it.init_ast, &it.condition_ast, &it.step_ast]
                    .map(|part| part.as_ref().map_or(unknown(at), |part| self.arithmetic(part)));
                Kind::Block(vec![
                    Shell::BashOnly(first).at(at),
                    looping(Kind::While(Box::new([condition, round(&it.body), step]))),
                ])
                .at(at)
            }
            CompoundCommand::Case(case) => self.case(case, at).unwrap_or(Kind::Unread.at(at)),
            CompoundCommand::Subshell(body) => Shell::Subshell(self.block(body)).at(at),
            CompoundCommand::BraceGroup(body) => self.block(body),
            CompoundCommand::Arithmetic(sum) => {
                let value = sum.expr_ast.as_ref().map_or(unknown(at), |sum| self.arithmetic(sum));
                Shell::BashOnly(value.choose(success(), command(&["false"], Vec::new(), at))).at(at)
            }
            CompoundCommand::Conditional(test) => Shell::BashOnly(self.conditional(&test.expression)).at(at),
            _ => Kind::Unread.at(at),
        }
    }

    fn case(self, case: &CaseCommand, at: usize) -> Option<Node> {
        let subject = Node::name(format!("case {at}"), at);
        let mut rest = command(&["true"], Vec::new(), at);
        let mut inner = self;
        for arm in case.cases.iter().rev() {
            inner = inner.deeper().filter(|_| arm.terminator == CaseTerminator::Break)?;
            let patterns = arm.patterns.iter().map(|pattern| self.pattern(pattern)).collect();
            let pattern = Kind::List(patterns).at(at);
            let test = Shell::Matches { subject: subject.clone(), pattern, is_regex: false }.at(at);
            let body = if arm.body.is_empty() { command(&["true"], Vec::new(), at) } else { inner.block(&arm.body) };
            rest = test.choose(body, rest);
        }
        Some(Kind::Block(vec![subject.assign(self.word(&case.word), true), rest]).at(at))
    }

    fn conditional(self, test: &ConditionalExpr) -> Node {
        let at = test.span().start.offset();
        let Some(inner) = self.deeper() else { return Kind::Unread.at(at) };
        let whole = |operand: &ConditionalExpr| Kind::Template(vec![inner.operand(operand)]).at(at);
        match test {
            ConditionalExpr::Parenthesized(group) => inner.conditional(&group.expr),
            ConditionalExpr::Unary(unary) if unary.op == ConditionalUnaryOp::Not => {
                inner.conditional(&unary.expr).negated()
            }
            ConditionalExpr::Unary(unary) => command(&["test", unary.op.as_str()], vec![whole(&unary.expr)], at),
            ConditionalExpr::Binary(binary) => {
                let join =
                    |operator| inner.conditional(&binary.left).binary(operator, inner.conditional(&binary.right));
                let matches = |is_regex| {
                    let pattern = Kind::List(vec![inner.operand(&binary.right)]).at(at);
                    Shell::Matches { subject: whole(&binary.left), pattern, is_regex }.at(at)
                };
                match binary.op {
                    ConditionalBinaryOp::And => join(Operator::And),
                    ConditionalBinaryOp::Or => join(Operator::Or),
                    ConditionalBinaryOp::RegexMatch => matches(true),
                    ConditionalBinaryOp::PatternEq | ConditionalBinaryOp::PatternEqShort => matches(false),
                    ConditionalBinaryOp::PatternNe => matches(false).negated(),
                    other => command(
                        &["test"],
                        vec![whole(&binary.left), Node::text(other.as_str(), at), whole(&binary.right)],
                        at,
                    ),
                }
            }
            word => command(&["test", "-n"], vec![whole(word)], at),
        }
    }

    fn operand(self, operand: &ConditionalExpr) -> Node {
        match operand {
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => self.word(word),
            ConditionalExpr::Pattern(pattern) => self.pattern(pattern),
            other => unknown(other.span().start.offset()),
        }
    }
}

/// What the redirections of a bare `exec` mean for the commands after it.
fn lasting(redirected: Node) -> Node {
    let at = redirected.at;
    let Kind::Shell(shell) = redirected.kind else { return redirected };
    match *shell {
        bare @ Shell::Command { .. } => bare.at(at),
        Shell::Output { body, .. } => Kind::Block(vec![lasting(body), Shell::MoveOutput.at(at)]).at(at),
        Shell::Merged(_) => Kind::Block(vec![Shell::MoveErrors.at(at), Shell::MoveOutput.at(at)]).at(at),
        Shell::Errors(body) => Kind::Block(vec![lasting(body), Shell::MoveErrors.at(at)]).at(at),
        Shell::Opening { body, path } => Shell::Opening { body: lasting(body), path }.at(at),
        Shell::BashOnly(body) => Shell::BashOnly(lasting(body)).at(at),
        _ => Kind::Unread.at(at),
    }
}

fn unknown(at: usize) -> Node {
    Kind::Unknown(Vec::new()).at(at)
}

fn first_item(at: usize) -> Index {
    Index::Item(Box::new(Kind::Number(0).at(at)))
}

fn parameter(name: &str, at: usize) -> Node {
    Shell::Parameter { name: name.into(), index: first_item(at), expansion: Expansion::Plain }.at(at)
}

fn command(opening: &[&str], rest: Vec<Node>, at: usize) -> Node {
    let words = opening.iter().map(|word| Node::text(*word, at)).chain(rest).collect();
    Shell::Command { environment: Vec::new(), words }.at(at)
}
