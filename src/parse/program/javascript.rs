//! JavaScript's statements, and the expressions that only it has.

use super::expression::{ABOVE_COMPARISON, Parsed, Parser};
use super::{CLASS, Kind, Leave, Node, Operator};

impl Parser<'_> {
    /// The statements up to a closing brace or the next `case`.
    pub(super) fn javascript_block(&mut self) -> Node {
        let (at, mut hoisted, mut body) = (self.at(), Vec::new(), Vec::new());
        while self.peek().is_some() && !matches!(self.symbol(), "}" | "case" | "default") {
            let (start, statement_at) = (self.next, self.at());
            let is_function =
                (0..3).map(|ahead| self.symbol_at(ahead)).find(|word| !matches!(*word, "export" | "async"))
                    == Some("function");
            let statement = self.statement().unwrap_or_else(|| {
                self.next = start;
                self.skip_statement();
                Kind::Unread.at(statement_at)
            });
            if is_function { &mut hoisted } else { &mut body }.push(statement);
        }
        hoisted.append(&mut body);
        Kind::Block(hoisted).at(at)
    }

    fn skip_statement(&mut self) {
        self.skip();
        while !self.opens_line() && self.symbol() != "}" && !self.eat(";") {
            self.skip();
        }
    }

    fn braces(&mut self) -> Parsed {
        self.expect("{")?;
        let body = self.scoped(|this| Some(this.javascript_block()))?;
        self.expect("}").map(|()| body)
    }

    fn scoped(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let (at, outer) = (self.at(), std::mem::take(&mut self.block_names));
        let body = read(self);
        let names = std::mem::replace(&mut self.block_names, outer);
        self.declare(&names, false);
        if names.is_empty() { body } else { Some(Kind::Shadowing(names, Box::new(body?)).at(at)) }
    }

    fn declare(&mut self, names: &[String], is_constant: bool) {
        for name in names {
            if is_constant {
                self.constants.insert(name.clone())
            } else {
                self.constants.remove(name)
            };
        }
    }

    fn parenthesized(&mut self) -> Parsed {
        self.expect("(")?;
        let inner = self.expression()?;
        self.expect(")").map(|()| inner)
    }

    fn statement(&mut self) -> Parsed {
        let statement = self.nested(Self::bare_statement)?;
        self.eat(";");
        Some(statement)
    }

    fn bare_statement(&mut self) -> Parsed {
        let at = self.at();
        if self.eat("export") && !self.eat("default") && self.symbol() == "{" {
            self.skip();
            return Some(self.null());
        }
        let is_named = |symbol: &str| symbol.starts_with(char::is_alphabetic);
        match self.symbol() {
            ";" => Some(self.null()),
            "{" => self.braces(),
            "return" => self.leaving(Leave::Return),
            "throw" => self.leaving(Leave::Throw),
            "break" => self.leaving(Leave::Break),
            "continue" => self.leaving(Leave::Continue),
            "const" | "let" | "var" => self.declaration(),
            "import" if !matches!(self.symbol_at(1), "(" | ".") => self.javascript_import(),
            "interface" | "type" if is_named(self.symbol_at(1)) => {
                self.skip_statement();
                Some(self.null())
            }
            "function" | "async" if self.symbol() == "function" || self.symbol_at(1) == "function" => {
                let name = self.symbol_at(if self.symbol() == "async" { 2 } else { 1 });
                Some(Node::name(name, at).assign(self.function_expression()?, true))
            }
            keyword @ ("if" | "for" | "while" | "try" | "switch" | "class") => {
                self.next += 1;
                self.compound(keyword, at)
            }
            // It throws, which is not followed.
            name if self.constants.contains(name) && matches!(self.symbol_at(1), "=" | "+=" | "++") => None,
            _ => self.expression().filter(|_| self.opens_line() || matches!(self.symbol(), ";" | "}" | "else")),
        }
    }

    fn compound(&mut self, keyword: &str, at: usize) -> Parsed {
        match keyword {
            "if" => {
                let (condition, then) = (self.parenthesized()?, self.statement()?);
                Some(condition.choose(then, if self.eat("else") { self.statement()? } else { self.null() }))
            }
            "for" => self.scoped(|this| this.for_loop(at)),
            "while" => Some(Kind::While(Box::new([self.parenthesized()?, self.statement()?, self.null()])).at(at)),
            "try" => {
                let body = self.braces()?;
                let handler =
                    if self.eat("catch") { self.scoped(Self::handler)? } else { self.null().leave(Leave::Throw) };
                let last = if self.eat("finally") { self.braces()? } else { self.null() };
                Some(
                    Kind::Try { parts: Box::new([body, handler, last]), catches_exit: false, classes: Vec::new() }
                        .at(at),
                )
            }
            "switch" => self.switch(at),
            _ => Some(Node::name(self.identifier()?, at).assign(self.javascript_class(at)?, true)),
        }
    }

    fn handler(&mut self) -> Parsed {
        let at = self.at();
        let error = if self.symbol() == "(" { self.signature()?.pop()? } else { self.null() };
        self.block_names.extend(bound_names(&error));
        Some(Kind::Block(vec![error.assign(Kind::Unknown(Vec::new()).at(at), true), self.braces()?]).at(at))
    }

    fn declaration(&mut self) -> Parsed {
        let (at, mut bindings, keyword) = (self.at(), Vec::new(), self.symbol());
        self.next += 1;
        while bindings.is_empty() || self.eat(",") {
            let target = self.operators(ABOVE_COMPARISON)?;
            let names = bound_names(&target);
            self.declare(&names, keyword == "const");
            self.block_names.extend(names.into_iter().filter(|_| keyword != "var"));
            self.skip_annotation()?;
            bindings.push(target.assign(if self.eat("=") { self.expression()? } else { self.null() }, true));
        }
        Some(Kind::Block(bindings).at(at))
    }

    fn for_loop(&mut self, at: usize) -> Parsed {
        self.eat("await");
        self.expect("(")?;
        let start = self.next;
        let is_scoped = matches!(self.symbol(), "const" | "let");
        self.next += usize::from(is_scoped || self.symbol() == "var");
        if let Some(target) = self.operators(ABOVE_COMPARISON)
            && let kind @ ("of" | "in") = self.symbol()
        {
            self.next += 1;
            self.block_names.extend(bound_names(&target).into_iter().filter(|_| is_scoped));
            let items = self.expression()?;
            let items = if kind == "in" { items.method("keys", Vec::new()) } else { items };
            self.expect(")")?;
            return Some(Kind::For(Box::new([target, items, self.statement()?])).at(at));
        }
        self.next = start;
        let first = self.statement()?;
        let condition = if self.symbol() == ";" { Kind::Bool(true).at(at) } else { self.expression()? };
        self.expect(";")?;
        let step = Kind::Block(self.separated(")", Self::expression)?).at(at);
        Some(Kind::Block(vec![first, Kind::While(Box::new([condition, self.statement()?, step])).at(at)]).at(at))
    }

    /// As a loop of one round, which gives `break` its meaning; a flag carries each case into the next.
    fn switch(&mut self, at: usize) -> Parsed {
        let (subject, entered) = (Node::name(format!("switch {at}"), at), Node::name(format!("entered {at}"), at));
        let flag = |on| entered.clone().assign(Kind::Bool(on).at(at), true);
        let mut body = vec![flag(false)];
        let value = self.parenthesized()?;
        self.expect("{")?;
        let mut has_default = false;
        while !self.eat("}") {
            // A default before other cases is not followed.
            (!has_default).then_some(())?;
            has_default = self.eat("default");
            let test = if has_default {
                Kind::Bool(true).at(at)
            } else {
                self.expect("case")?;
                entered.clone().binary(Operator::Or, subject.clone().binary(Operator::Identical, self.expression()?))
            };
            self.expect(":")?;
            body.push(test.choose(Kind::Block(vec![flag(true), self.javascript_block()]).at(at), self.null()));
        }
        Some(Kind::For(Box::new([subject, Kind::List(vec![value]).at(at), Kind::Block(body).at(at)])).at(at))
    }

    fn javascript_class(&mut self, at: usize) -> Parsed {
        let mut members = vec![(Node::text(CLASS, at), self.null())];
        self.expect("{")?;
        while !self.eat("}") {
            let mut is_async = false;
            while matches!(self.symbol(), "static" | "async" | "private" | "public" | "readonly") {
                is_async |= self.symbol() == "async";
                self.next += 1;
            }
            let name = Node::text(self.identifier()?, at);
            let value = if self.symbol() == "(" {
                self.method()?.asynchronous(is_async)
            } else {
                self.skip_annotation()?;
                if self.eat("=") { self.expression()? } else { self.null() }
            };
            self.eat(";");
            members.push((name, value));
        }
        Some(Kind::Map(members).at(at))
    }

    fn javascript_import(&mut self) -> Parsed {
        let at = self.at();
        self.next += 1;
        let mut bindings = Vec::new();
        let is_type = self.eat("type");
        while !matches!(self.symbol(), "" | "from") {
            if self.eat("{") {
                bindings.extend(self.separated("}", |this| {
                    this.eat("type");
                    let member = this.identifier()?;
                    Some((if this.eat("as") { this.identifier()? } else { member }, Some(member.to_owned())))
                })?);
            } else if !(self.eat(",") || self.eat("*") || self.eat("as")) {
                bindings.push((self.identifier()?, None));
            }
        }
        self.eat("from");
        let Kind::Text(module) = self.expression()?.kind else { return None };
        if bindings.is_empty() {
            bindings.push(("", None));
        }
        let bind =
            |(name, member)| Node::name(name, at).assign(Kind::Import { module: module.clone(), member }.at(at), true);
        Some(Kind::Block(bindings.into_iter().filter(|_| !is_type).map(bind).collect()).at(at))
    }

    /// A function or an arrow function. Where there is none, the cursor stays put.
    pub(super) fn function_expression(&mut self) -> Parsed {
        let start = self.next;
        let is_async = self.eat("async");
        let function = if self.eat("function") {
            self.identifier();
            self.signature().and_then(|parameters| Some(Node::function(parameters, self.braces()?, false)))
        } else {
            self.arrow()
        };
        if function.is_none() {
            self.next = start;
        }
        function.map(|function| function.asynchronous(is_async))
    }

    fn arrow(&mut self) -> Parsed {
        let start = self.next;
        let parameters = if self.symbol() == "(" {
            self.skip();
            matches!(self.symbol(), "=>" | ":").then(|| self.next = start)?;
            self.signature()?
        } else {
            vec![Node::name(self.identifier()?, self.at())]
        };
        self.expect("=>")?;
        let body = if self.symbol() == "{" { self.braces()? } else { self.expression()?.leave(Leave::Return) };
        Some(Node::function(parameters, body, false))
    }

    fn method(&mut self) -> Parsed {
        let mut parameters = vec![Node::name("this", self.at())];
        parameters.extend(self.signature()?);
        Some(Node::function(parameters, self.braces()?, true))
    }

    fn signature(&mut self) -> Option<Vec<Node>> {
        self.expect("(")?;
        let parameters = self.separated(")", |this| {
            let target = this.operators(ABOVE_COMPARISON)?;
            this.declare(&bound_names(&target), false);
            this.eat("?");
            this.skip_annotation()?;
            Some(if this.eat("=") { target.assign(this.expression()?, true) } else { target })
        })?;
        self.skip_annotation().map(|()| parameters)
    }

    fn skip_annotation(&mut self) -> Option<()> {
        if self.eat(":") { self.skip_type() } else { Some(()) }
    }

    pub(super) fn skip_type(&mut self) -> Option<()> {
        let mut angles = 0;
        self.peek()?;
        self.skip();
        loop {
            match self.symbol() {
                "<" => angles += 1,
                ">" if angles > 0 => angles -= 1,
                _ if angles > 0 => self.peek().map(drop)?,
                "|" | "&" | "." => self.next += 1,
                "[" if !self.opens_line() => {}
                _ => return Some(()),
            }
            self.skip();
        }
    }

    /// An object literal or pattern, after its `{`.
    pub(super) fn object(&mut self, at: usize) -> Parsed {
        let entries = self.separated("}", |this| {
            if this.symbol() == "..." {
                return Some((this.null(), this.expression()?));
            }
            let is_async = this.eat("async");
            let key_at = this.at();
            let key = if this.eat("[") {
                let key = this.expression()?;
                this.expect("]").map(|()| key)?
            } else if !matches!(this.symbol_at(1), ":" | "(") {
                return Some((Node::text(this.symbol(), key_at), this.expression()?));
            } else if let Some(name) = this.identifier() {
                Node::text(name, key_at)
            } else {
                this.expression()?
            };
            Some((key, if this.eat(":") { this.expression()? } else { this.method()?.asynchronous(is_async) }))
        })?;
        Some(Kind::Map(entries).at(at))
    }
}

fn bound_names(target: &Node) -> Vec<String> {
    match &target.kind {
        Kind::Name(name) => vec![name.clone()],
        Kind::List(targets) => targets.iter().flat_map(bound_names).collect(),
        Kind::Map(entries) => entries.iter().flat_map(|(_, target)| bound_names(target)).collect(),
        Kind::Spread(inner) => bound_names(inner),
        Kind::Assign { sides, .. } => bound_names(&sides[0]),
        _ => Vec::new(),
    }
}
