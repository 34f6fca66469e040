//! The expressions that Python and JavaScript share, and the cursor that reads them.

use std::collections::HashSet;

use super::tokens::{Lexeme, Token, tokenize};
use super::{Kind, Language, Leave, Node, Operator};
use crate::limits;

/// None where the text is not understood.
pub(super) type Parsed = Option<Node>;

pub(super) struct Parser<'a> {
    pub language: Language,
    text: &'a str,
    /// Where `text` starts in its file.
    base: usize,
    pub lexemes: Vec<Lexeme<'a>>,
    pub next: usize,
    depth: usize,
    /// Bounds the text that is read twice.
    fuel: usize,
    /// The names that the current Python function declares `global` or `nonlocal`.
    pub outer_names: Vec<&'a str>,
    /// The names that the current JavaScript block or loop declares with `let` or `const`.
    pub block_names: Vec<String>,
    /// Of the JavaScript names in sight, those that were last declared with `const`.
    pub constants: HashSet<String>,
    /// The Python functions that were defined with `async`.
    pub coroutines: HashSet<&'a str>,
}

const CONDITIONAL: u8 = 2;
pub(super) const DISJUNCTION: u8 = 3;
const COMPARISON: u8 = 6;
pub(super) const ABOVE_COMPARISON: u8 = 7;
const UNARY: u8 = 10;

impl<'a> Parser<'a> {
    pub fn new(language: Language, text: &'a str, base: usize, depth: usize) -> Self {
        let lexemes = tokenize(language, text);
        Self {
            language,
            text,
            base,
            fuel: lexemes.len() * 16 + 16,
            lexemes,
            next: 0,
            depth,
            outer_names: Vec::new(),
            block_names: Vec::new(),
            constants: HashSet::new(),
            coroutines: HashSet::new(),
        }
    }

    pub fn program(mut self) -> Node {
        let body = if self.is_python() { self.python_block() } else { self.javascript_block() };
        if self.peek().is_some() { Kind::Unread.at(self.at()) } else { body }
    }

    fn is_python(&self) -> bool {
        self.language == Language::Python
    }

    pub fn peek(&self) -> Option<&Lexeme<'a>> {
        self.lexemes.get(self.next)
    }

    pub fn at(&self) -> usize {
        self.base + self.peek().map_or(self.text.len(), |lexeme| lexeme.at)
    }

    /// The symbol `ahead` tokens on; empty for any other token.
    pub fn symbol_at(&self, ahead: usize) -> &'a str {
        match self.lexemes.get(self.next + ahead) {
            Some(Lexeme { token: Token::Symbol(symbol), .. }) => symbol,
            _ => "",
        }
    }

    pub fn symbol(&self) -> &'a str {
        self.symbol_at(0)
    }

    pub fn opens_line(&self) -> bool {
        self.peek().is_none_or(|lexeme| lexeme.indent.is_some())
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.symbol() == symbol;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Option<()> {
        self.eat(symbol).then_some(())
    }

    pub fn identifier(&mut self) -> Option<&'a str> {
        let symbol = self.symbol();
        symbol.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$').then(|| self.next += 1)?;
        Some(symbol)
    }

    pub fn null(&self) -> Node {
        Kind::Null.at(self.at())
    }

    /// Counts one more level of the tree being built.
    pub fn deepen(&mut self) -> Option<()> {
        self.fuel = self.fuel.checked_sub(1)?;
        self.depth += 1;
        (self.depth < limits::HOOK_NESTING).then_some(())
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let depth = self.depth;
        let node = self.deepen().and_then(|()| read(self));
        self.depth = depth;
        node
    }

    /// Items with commas between them, up to and including `close`.
    pub fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.symbol() != close {
                return None;
            }
        }
        Some(items)
    }

    /// Steps over one token, or over a whole bracket.
    pub fn skip(&mut self) {
        let mut depth = 0;
        while self.peek().is_some() {
            depth += i32::from(matches!(self.symbol(), "(" | "[" | "{"));
            depth -= i32::from(matches!(self.symbol(), ")" | "]" | "}"));
            self.fuel = self.fuel.saturating_sub(1);
            self.next += 1;
            if depth <= 0 {
                break;
            }
        }
    }

    pub fn expression(&mut self) -> Parsed {
        self.operators(0)
    }

    /// An expression whose operators bind at least as tightly as `floor`.
    pub fn operators(&mut self, floor: u8) -> Parsed {
        self.nested(|this| {
            let mut left = this.prefix()?;
            while let Some(power) = this.binding_power().filter(|power| *power >= floor) {
                this.deepen()?;
                left = this.infix(left, power)?;
            }
            Some(left)
        })
    }

    fn binding_power(&self) -> Option<u8> {
        let python = self.is_python();
        Some(match self.symbol() {
            _ if python && self.opens_line() => return None,
            ":=" if python => 1,
            "=" | "+=" | "-=" | "*=" | "|=" | "||=" | "&&=" | "??=" if !python => 1,
            "if" if python => CONDITIONAL,
            "?" if !python => CONDITIONAL,
            "or" | "||" | "??" => DISJUNCTION,
            "and" | "&&" => 4,
            "not" if self.symbol_at(1) == "in" => COMPARISON,
            "==" | "===" | "!=" | "!==" | "<" | ">" | "<=" | ">=" | "in" | "instanceof" => COMPARISON,
            "is" if python => COMPARISON,
            "|" | "&" | "^" => ABOVE_COMPARISON,
            "+" | "-" => 8,
            "*" | "/" | "%" | "//" | "**" => 9,
            _ => return None,
        })
    }

    fn infix(&mut self, left: Node, power: u8) -> Parsed {
        let symbol = self.symbol();
        self.next += 1;
        if power == 1 {
            let value = self.expression()?;
            return Some(assignment(left, symbol, value, symbol == ":="));
        }
        if power == CONDITIONAL {
            let middle = self.expression()?;
            self.expect(if symbol == "if" { "else" } else { ":" })?;
            let last = self.expression()?;
            return Some(if symbol == "if" { middle.choose(left, last) } else { left.choose(middle, last) });
        }
        let negated = (symbol == "not" && self.eat("in")) || (symbol == "is" && self.eat("not"));
        let right = self.operators(power + 1)?;
        // Python's `a < b < c` is `a < b and b < c`. The middle is kept under a name that no script can spell.
        let is_chain = self.is_python() && power == COMPARISON && self.binding_power() == Some(COMPARISON);
        let middle = is_chain.then(|| Node::name(format!("compared {}", right.at), right.at));
        let (kept, right) = match &middle {
            Some(middle) => (Some(middle.clone().assign(right, true)), middle.clone()),
            None => (None, right),
        };
        let node = operation(left, symbol, right);
        let node = if negated { node.negated() } else { node };
        let Some((kept, middle)) = kept.zip(middle) else { return Some(node) };
        let (at, rest) = (node.at, self.nested(|this| this.infix(middle, power))?);
        Some(Kind::Block(vec![kept, node.binary(Operator::And, rest)]).at(at))
    }

    fn prefix(&mut self) -> Parsed {
        let (at, symbol, python) = (self.at(), self.symbol(), self.is_python());
        let floor = match symbol {
            "..." if python => return self.expect("...").map(|()| Kind::Unknown(Vec::new()).at(at)),
            "not" if python => COMPARISON,
            "*" | "**" | "..." => CONDITIONAL,
            "!" | "-" | "+" | "~" | "await" => UNARY,
            "++" | "--" | "typeof" | "void" | "delete" | "new" if !python => UNARY,
            _ => return self.postfix(),
        };
        self.next += 1;
        let operand = self.operators(floor)?;
        Some(match symbol {
            "not" | "!" => operand.negated(),
            "*" | "**" | "..." => Kind::Spread(Box::new(operand)).at(at),
            "-" => Kind::Number(0).at(at).binary(Operator::Subtract, operand),
            "++" | "--" => step(operand, symbol),
            "typeof" | "await" if !python => Node::name(symbol, at).call(vec![operand]),
            "await" | "new" | "void" => operand,
            _ => operand.obscured(),
        })
    }

    fn postfix(&mut self) -> Parsed {
        let python = self.is_python();
        let (mut node, mut is_optional) = (self.primary()?, false);
        while !(python && self.opens_line()) {
            let symbol = self.symbol();
            match symbol {
                "." | "?." | "(" | "[" => {}
                "++" | "--" | "!" | "as" if !python && !self.opens_line() => {}
                _ => break,
            }
            self.deepen()?;
            self.next += 1;
            is_optional |= symbol == "?.";
            // A method's call is one link with its name.
            if is_optional && matches!(symbol, "." | "?." | "[") && !(symbol == "?." && self.symbol() == "(") {
                let at = node.at;
                node = Kind::Optional(Box::new(node)).at(at);
            }
            node = match symbol {
                "?." if matches!(self.symbol(), "(" | "[") => node,
                "." if python => node.member(Kind::Attribute(self.identifier()?.into()).at(self.at())),
                "." | "?." => node.member(Node::text(self.identifier()?, self.at())),
                "(" => self.call(node)?,
                "[" => self.subscript(node)?,
                "!" => node,
                "as" => self.skip_type().map(|()| node)?,
                // Its value is the one from before the step.
                _ if is_plain(&node) => {
                    let (at, back) = (node.at, if symbol == "++" { "-" } else { "+" });
                    operation(step(node, symbol), back, Kind::Number(1).at(at))
                }
                _ => step(node, symbol),
            };
        }
        Some(node)
    }

    fn call(&mut self, callee: Node) -> Parsed {
        let (at, mut args, mut named) = (callee.at, Vec::new(), Vec::new());
        self.separated(")", |this| {
            if this.is_python() && this.symbol_at(1) == "=" {
                let name = this.identifier()?;
                this.next += 1;
                named.push((name.to_owned(), this.expression()?));
            } else {
                args.push(this.element()?);
            }
            Some(())
        })?;
        // A promise's `catch` is a `try` around it.
        if let Kind::Member(parts) = &callee.kind
            && matches!(&parts[1].kind, Kind::Text(name) if name == "catch")
        {
            let handler = args.pop()?.call(vec![Kind::Unknown(Vec::new()).at(at)]);
            let parts = Box::new([parts[0].clone(), handler, self.null()]);
            return Some(Kind::Try { parts, catches_exit: false, classes: Vec::new() }.at(at));
        }
        // How far an iterator that has a name is used up is not followed.
        if matches!(&callee.kind, Kind::Name(name) if name == "next" && self.is_python())
            && let Some(iterator) = args.first_mut().filter(|it| is_plain(it))
        {
            *iterator = iterator.clone().assign(iterator.clone().obscured(), false);
        }
        Some(Kind::Call { callee: Box::new(callee), args, named }.at(at))
    }

    fn subscript(&mut self, target: Node) -> Parsed {
        let first = if self.symbol() == ":" { self.null() } else { self.tuple()? };
        let node = if self.eat(":") {
            let end = if self.symbol() == "]" { self.null() } else { self.expression()? };
            target.method("slice", vec![first, end])
        } else {
            target.member(first)
        };
        self.expect("]").map(|()| node)
    }

    /// An expression, or a comprehension that opens with one.
    fn element(&mut self) -> Parsed {
        let element = self.expression()?;
        if self.is_python() && self.symbol() == "for" { self.comprehension(element) } else { Some(element) }
    }

    fn primary(&mut self) -> Parsed {
        let at = self.at();
        if let Some(function) = if self.is_python() { self.lambda() } else { self.function_expression() } {
            return Some(function);
        }
        let kind = match self.peek()?.token.clone() {
            Token::Text(_) => return self.text(),
            Token::Number(number) => number.map_or(Kind::Unknown(Vec::new()), Kind::Number),
            Token::Regex { source, flags } => Kind::Regex { source: source.into(), flags: flags.into() },
            Token::Symbol("true" | "True") => Kind::Bool(true),
            Token::Symbol("false" | "False") => Kind::Bool(false),
            Token::Symbol("null") if !self.is_python() => Kind::StrictNull,
            Token::Symbol("undefined" | "None") => Kind::Null,
            Token::Symbol(open @ ("(" | "[" | "{")) => {
                self.next += 1;
                return self.bracket(open, at);
            }
            Token::Symbol(_) => return Some(Node::name(self.identifier()?, at)),
        };
        self.next += 1;
        Some(kind.at(at))
    }

    fn bracket(&mut self, open: &str, at: usize) -> Parsed {
        if open == "{" {
            return if self.is_python() { self.dictionary(at) } else { self.object(at) };
        }
        let mut is_comprehension = false;
        let mut items = self.separated(if open == "(" { ")" } else { "]" }, |this| {
            if this.symbol() == "," {
                return Some(this.null());
            }
            let item = this.expression()?;
            is_comprehension = this.symbol() == "for";
            if is_comprehension { this.comprehension(item) } else { Some(item) }
        })?;
        let is_tuple = items.len() != 1 || self.lexemes[self.next - 2].token == Token::Symbol(",");
        match open {
            "(" if is_comprehension => Some(Node::name("iter", at).call(items)),
            _ if is_comprehension => items.pop(),
            "(" if !is_tuple => items.pop(),
            "(" if !self.is_python() => Some(Kind::Block(items).at(at)),
            "(" => Some(Kind::Tuple(items).at(at)),
            _ => Some(Kind::List(items).at(at)),
        }
    }

    /// A string, with those that Python joins onto it.
    fn text(&mut self) -> Parsed {
        let (at, mut parts) = (self.at(), Vec::new());
        while let Some(Lexeme { token: Token::Text(pieces), .. }) = self.peek() {
            for (piece, code) in pieces {
                parts.push(Node::text(piece, at));
                parts.extend(code.clone().map(|code| {
                    let mut inner =
                        Parser::new(self.language, &self.text[code.clone()], self.base + code.start, self.depth + 8);
                    inner.expression().filter(|_| inner.peek().is_none()).unwrap_or(Kind::Unknown(Vec::new()).at(at))
                }));
            }
            self.next += 1;
            if !self.is_python() || self.opens_line() {
                break;
            }
        }
        if parts.len() == 1 { parts.pop() } else { Some(Kind::Template(parts).at(at)) }
    }

    /// What follows `return` or `throw`.
    pub fn leaving(&mut self, how: Leave) -> Parsed {
        let at = self.at();
        self.next += 1;
        let is_bare = self.opens_line() || matches!(self.symbol(), ";" | "}");
        let value = if is_bare { self.null() } else { self.tuple()? };
        Some(Kind::Leave(how, Box::new(value)).at(at))
    }
}

fn operation(left: Node, symbol: &str, right: Node) -> Node {
    let operator = match symbol {
        "and" | "&&" => Operator::And,
        "or" | "||" => Operator::Or,
        "??" => Operator::OrIfNull,
        "==" => Operator::Equal,
        "===" | "is" => Operator::Identical,
        "extend" => Operator::Extend,
        "in" | "not" => Operator::In,
        "<" => Operator::Less,
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "/" => Operator::Divide,
        "|" => Operator::Union,
        "&" => Operator::Intersect,
        "%" => Operator::Remainder,
        "!=" => return left.binary(Operator::Equal, right).negated(),
        "!==" => return left.binary(Operator::Identical, right).negated(),
        ">" => return right.binary(Operator::Less, left),
        ">=" => return left.binary(Operator::Less, right).negated(),
        "<=" => return right.binary(Operator::Less, left).negated(),
        _ => {
            let at = left.at;
            return Kind::Unknown(vec![left, right]).at(at);
        }
    };
    left.binary(operator, right)
}

/// `target = value`, or `target += value` and its like.
pub(super) fn assignment(target: Node, symbol: &str, value: Node, declares: bool) -> Node {
    match symbol.trim_end_matches('=') {
        "" | ":" => target.assign(value, declares),
        operator if is_plain(&target) => target.clone().assign(operation(target, operator, value), declares),
        // Copies within copies would double at each level.
        _ => target.assign(value.obscured(), declares),
    }
}

fn is_plain(node: &Node) -> bool {
    match &node.kind {
        Kind::Member(parts) => parts.iter().all(is_plain),
        kind => matches!(kind, Kind::Name(_) | Kind::Attribute(_) | Kind::Text(_) | Kind::Number(_)),
    }
}

fn step(target: Node, symbol: &str) -> Node {
    let one = Kind::Number(1).at(target.at);
    assignment(target, &symbol[1..], one, false)
}
