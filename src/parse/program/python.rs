//! Python's statements, and the expressions that only it has.

use super::expression::{ABOVE_COMPARISON, DISJUNCTION, Parsed, Parser, assignment};
use super::{CLASS, Kind, Language, Leave, Node};

const PLAIN_DECORATORS: [&str; 6] = ["cache", "classmethod", "dataclass", "lru_cache", "staticmethod", "wraps"];

impl Parser<'_> {
    /// The statements that are indented like the next one.
    pub(super) fn python_block(&mut self) -> Node {
        let (at, indent, mut body) = (self.at(), self.indent(), Vec::new());
        while self.peek().is_some() && self.indent() == indent {
            let (start, statement_at) = (self.next, self.at());
            body.push(self.nested(Self::python_statement).filter(|_| self.opens_line()).unwrap_or_else(|| {
                self.next = self.next.max(start + 1);
                while self.peek().is_some_and(|lexeme| lexeme.indent.is_none() || lexeme.indent > indent) {
                    self.next += 1;
                }
                Kind::Unread.at(statement_at)
            }));
        }
        Kind::Block(body).at(at)
    }

    fn indent(&self) -> Option<usize> {
        self.peek()?.indent
    }

    /// Takes `else` or its like, where it continues the statement indented by `indent`.
    fn clause(&mut self, indent: Option<usize>, keyword: &str) -> bool {
        self.indent() == indent && self.eat(keyword)
    }

    fn suite(&mut self) -> Parsed {
        self.expect(":")?;
        if self.opens_line() { Some(self.python_block()) } else { self.simple_statements() }
    }

    fn optional_suite(&mut self, indent: Option<usize>, keyword: &str) -> Parsed {
        if self.clause(indent, keyword) { self.suite() } else { Some(self.null()) }
    }

    fn python_statement(&mut self) -> Parsed {
        let (mut is_static, mut decorators) = (false, Vec::new());
        while self.eat("@") {
            is_static |= self.symbol() == "staticmethod";
            decorators.push(self.expression()?);
        }
        // What any other decorator makes of a function is not followed.
        let decorator =
            decorators.into_iter().rfind(|it| !last_name(it).is_some_and(|it| PLAIN_DECORATORS.contains(&it)));
        let decorated = |definition| match decorator {
            Some(decorator) => decorator.call(vec![definition]).obscured(),
            None => definition,
        };
        let (at, indent) = (self.at(), self.indent());
        if self.eat("async") && self.symbol() == "def" {
            self.coroutines.insert(self.symbol_at(1));
        }
        let keyword = self.symbol();
        if !matches!(keyword, "if" | "for" | "while" | "try" | "with" | "def" | "class") {
            return self.simple_statements();
        }
        self.next += 1;
        match keyword {
            "if" => self.conditional(indent),
            "for" => {
                let parts = [self.loop_target()?, self.tuple()?, self.suite()?];
                let rounds = Kind::For(Box::new(parts)).at(at);
                if !self.clause(indent, "else") {
                    return Some(rounds);
                }
                // Whether a `break` has skipped it is not followed.
                let afterwards = Kind::Unknown(Vec::new()).at(at).choose(self.suite()?, self.null());
                Some(Kind::Block(vec![rounds, afterwards]).at(at))
            }
            "while" => Some(Kind::While(Box::new([self.expression()?, self.suite()?, self.null()])).at(at)),
            "try" => self.attempt(indent, at),
            "with" => {
                let mut body = Vec::new();
                while body.is_empty() || self.eat(",") {
                    let value = self.expression()?;
                    body.push(if self.eat("as") { self.expression()?.assign(value, true) } else { value });
                }
                body.push(self.suite()?);
                Some(Kind::Block(body).at(at))
            }
            "def" => Some(Node::name(self.identifier()?, at).assign(decorated(self.definition(is_static)?), true)),
            _ => Some(Node::name(self.identifier()?, at).assign(decorated(self.python_class()?), true)),
        }
    }

    fn conditional(&mut self, indent: Option<usize>) -> Parsed {
        let (condition, then) = (self.expression()?, self.suite()?);
        let otherwise = if self.clause(indent, "elif") {
            self.nested(|this| this.conditional(indent))?
        } else {
            self.optional_suite(indent, "else")?
        };
        Some(condition.choose(then, otherwise))
    }

    fn attempt(&mut self, indent: Option<usize>, at: usize) -> Parsed {
        let (body, mut handler, mut catches_exit) = (self.suite()?, None::<Node>, None);
        let (mut classes, mut takes_all) = (Vec::new(), false);
        while self.clause(indent, "except") {
            self.deepen()?;
            let listed = if self.symbol() == ":" { Node::name("BaseException", at) } else { self.expression()? };
            let listed = if let Kind::Tuple(all) = &listed.kind { all } else { std::slice::from_ref(&listed) };
            let names: Vec<_> = listed.iter().filter_map(last_name).collect();
            let takes_exit = names.iter().any(|name| matches!(*name, "SystemExit" | "BaseException"));
            takes_all |= names.iter().any(|name| matches!(*name, "Exception" | "BaseException"));
            classes.extend(names.into_iter().map(str::to_owned));
            let error = if self.eat("as") { Node::name(self.identifier()?, at) } else { self.null() };
            let next = Kind::Block(vec![error.assign(Kind::Unknown(Vec::new()).at(at), true), self.suite()?]).at(at);
            // The first handler that fits an exit decides, and one that ends in a bare `raise` passes it on.
            if takes_exit {
                catches_exit.get_or_insert(!raises_again(&next));
            }
            // Which handler takes an exception is not worked out.
            handler = Some(match handler {
                Some(earlier) => Kind::Unknown(Vec::new()).at(at).choose(earlier, next),
                None => next,
            });
        }
        let body = Kind::Block(vec![body, self.optional_suite(indent, "else")?]).at(at);
        let handler = handler.unwrap_or_else(|| self.null().leave(Leave::Throw));
        let classes = if takes_all { Vec::new() } else { classes };
        let parts = Box::new([body, handler, self.optional_suite(indent, "finally")?]);
        Some(Kind::Try { parts, catches_exit: catches_exit == Some(true), classes }.at(at))
    }

    fn definition(&mut self, is_static: bool) -> Parsed {
        self.expect("(")?;
        let is_method = !is_static && matches!(self.symbol(), "self" | "cls");
        let parameters = self.python_parameters(")")?;
        if self.eat("->") {
            self.expression()?;
        }
        let outer_names = std::mem::take(&mut self.outer_names);
        let body = self.suite();
        self.outer_names = outer_names;
        Some(Node::function(parameters, body?, is_method))
    }

    fn python_parameters(&mut self, close: &str) -> Option<Vec<Node>> {
        let parameters = self.separated(close, |this| {
            let at = this.at();
            let gathers_named = this.eat("**");
            let gathers = this.eat("*") || this.eat("/");
            let Some(name) = this.identifier() else { return gathers.then_some(None) };
            if close == ")" && this.eat(":") {
                this.expression()?;
            }
            let (name, spread) = (Node::name(name, at), |inner| Kind::Spread(Box::new(inner)).at(at));
            Some(Some(match this.eat("=") {
                true => name.assign(this.expression()?, true),
                false if gathers_named => spread(spread(name)),
                false if gathers => spread(name),
                false => name,
            }))
        })?;
        Some(parameters.into_iter().flatten().collect())
    }

    fn python_class(&mut self) -> Parsed {
        let at = self.at();
        if self.symbol() == "(" {
            self.skip();
        }
        let Kind::Block(body) = self.suite()?.kind else { return None };
        let mut members = vec![(Node::text(CLASS, at), self.null())];
        for statement in
            body.into_iter().flat_map(|line| if let Kind::Block(parts) = line.kind { parts } else { vec![line] })
        {
            match statement.kind {
                Kind::Assign { sides, .. } => {
                    let [Node { kind: Kind::Name(name), at }, value] = *sides else { return None };
                    members.push((Node::text(name, at), value));
                }
                Kind::Unread => return None,
                _ => {}
            }
        }
        Some(Kind::Map(members).at(at))
    }

    fn simple_statements(&mut self) -> Parsed {
        let (at, mut body) = (self.at(), vec![self.simple_statement()?]);
        while self.eat(";") && !self.opens_line() {
            body.push(self.simple_statement()?);
        }
        Some(Kind::Block(body).at(at))
    }

    fn simple_statement(&mut self) -> Parsed {
        let at = self.at();
        match self.symbol() {
            "return" => self.leaving(Leave::Return),
            "break" => self.leaving(Leave::Break),
            "continue" => self.leaving(Leave::Continue),
            "raise" => {
                let mut raised = self.leaving(Leave::Throw)?;
                // What is thrown is the name of its class.
                if let Kind::Leave(_, error) = &mut raised.kind
                    && let Some(class) = last_name(error).map(|class| Node::text(class, at))
                {
                    **error = Kind::Block(vec![std::mem::replace(error, self.null()), class]).at(at);
                }
                if !self.opens_line() && self.eat("from") {
                    self.expression()?;
                }
                Some(raised)
            }
            "import" | "from" => self.python_import(),
            "del" => {
                self.next += 1;
                let changed = Node::name(self.symbol(), at);
                Some(changed.assign(self.tuple()?.obscured(), false))
            }
            "assert" => {
                self.next += 1;
                let condition = self.expression()?;
                let message = if !self.opens_line() && self.eat(",") { self.expression()? } else { self.null() };
                let error = Kind::Block(vec![message, Node::text("AssertionError", at)]).at(at);
                Some(condition.choose(self.null(), error.leave(Leave::Throw)))
            }
            keyword @ ("pass" | "global" | "nonlocal") => {
                self.next += 1;
                while !self.opens_line() && self.symbol() != ";" {
                    if matches!(keyword, "global" | "nonlocal") {
                        self.outer_names.push(self.symbol());
                    }
                    self.skip();
                }
                Some(Kind::Null.at(at))
            }
            // With nothing to await it, its body does not run.
            name if self.coroutines.contains(name) => None,
            _ => self.python_assignment(),
        }
    }

    fn python_assignment(&mut self) -> Parsed {
        let declares = !self.outer_names.contains(&self.symbol());
        let target = self.tuple()?;
        let is_annotated = !self.opens_line() && self.eat(":");
        if is_annotated {
            self.expression()?;
        }
        match self.symbol() {
            symbol @ ("=" | "+=" | "-=" | "*=" | "|=") => {
                self.next += 1;
                let symbol = if symbol == "+=" { "extend" } else { symbol };
                Some(assignment(target, symbol, self.nested(Self::python_assignment)?, declares))
            }
            _ if is_annotated => Some(target.assign(self.null(), declares)),
            _ => Some(target),
        }
    }

    fn python_import(&mut self) -> Parsed {
        let at = self.at();
        let from = if self.eat("from") { Some(self.dotted_name()) } else { None };
        self.expect("import")?;
        let (is_bracketed, mut imports) = (self.eat("("), Vec::new());
        while (imports.is_empty() || self.eat(",")) && self.symbol() != ")" {
            let name = Some(self.dotted_name()).filter(|name| !name.is_empty())?;
            let alias = if self.eat("as") { self.identifier() } else { None };
            let bound = alias.or(name.split('.').next())?.to_owned();
            let import = match &from {
                Some(module) => Kind::Import { module: module.clone(), member: Some(name) },
                None => Kind::Import { module: if alias.is_some() { name } else { bound.clone() }, member: None },
            };
            imports.push(Node::name(bound, at).assign(import.at(at), true));
        }
        if is_bracketed {
            self.expect(")")?;
        }
        Some(Kind::Block(imports).at(at))
    }

    fn dotted_name(&mut self) -> String {
        let mut name = String::new();
        loop {
            if self.eat(".") {
                name.push('.');
            } else if self.symbol() != "import"
                && (name.is_empty() || name.ends_with('.'))
                && let Some(part) = self.identifier()
            {
                name.push_str(part);
            } else {
                return name;
            }
        }
    }

    /// An expression; in Python, also several with commas between them.
    pub(super) fn tuple(&mut self) -> Parsed {
        self.bare_tuple(0)
    }

    fn bare_tuple(&mut self, floor: u8) -> Parsed {
        let (at, mut items) = (self.at(), vec![self.operators(floor)?]);
        while self.language == Language::Python && self.eat(",") && !self.opens_line() {
            items.push(self.operators(floor)?);
        }
        if items.len() == 1 { items.pop() } else { Some(Kind::Tuple(items).at(at)) }
    }

    fn loop_target(&mut self) -> Parsed {
        let target = self.bare_tuple(ABOVE_COMPARISON)?;
        self.expect("in").map(|()| target)
    }

    /// The `for` and `if` clauses after `element`, as the list that they make.
    pub(super) fn comprehension(&mut self, element: Node) -> Parsed {
        let at = element.at;
        self.nested(|this| {
            if this.eat("for") {
                let (target, items) = (this.loop_target()?, this.operators(DISJUNCTION)?);
                let each = Node::function(vec![target], this.comprehension(element)?.leave(Leave::Return), false);
                Some(items.method("flatMap", vec![each]))
            } else if this.eat("if") {
                Some(this.operators(DISJUNCTION)?.choose(this.comprehension(element)?, Kind::List(Vec::new()).at(at)))
            } else {
                Some(Kind::List(vec![element]).at(at))
            }
        })
    }

    pub(super) fn lambda(&mut self) -> Parsed {
        self.expect("lambda")?;
        Some(Node::function(self.python_parameters(":")?, self.expression()?.leave(Leave::Return), false))
    }

    /// A dictionary or a set, after its `{`.
    pub(super) fn dictionary(&mut self, at: usize) -> Parsed {
        let (mut entries, mut items, mut computed) = (Vec::new(), Vec::new(), None);
        self.separated("}", |this| {
            let (is_merge, first) = (this.symbol() == "**", this.expression()?);
            let value = if this.eat(":") { Some(this.expression()?) } else { None };
            match value {
                None if this.symbol() == "for" => computed = Some(this.comprehension(first)?),
                Some(value) if this.symbol() == "for" => {
                    let pairs = this.comprehension(Kind::List(vec![first, value]).at(at))?;
                    computed = Some(Node::name("dict", at).call(vec![pairs]));
                }
                Some(value) => entries.push((first, value)),
                None if is_merge => entries.push((this.null(), first)),
                None => items.push(first),
            }
            Some(())
        })?;
        Some(computed.unwrap_or_else(|| if items.is_empty() { Kind::Map(entries) } else { Kind::List(items) }.at(at)))
    }
}

/// `c` in `a.b.c(…)`.
fn last_name(node: &Node) -> Option<&str> {
    match &node.kind {
        Kind::Name(name) | Kind::Attribute(name) => Some(name),
        Kind::Member(parts) => last_name(&parts[1]),
        Kind::Call { callee, .. } => last_name(callee),
        _ => None,
    }
}

fn raises_again(handler: &Node) -> bool {
    match &handler.kind {
        Kind::Block(body) => body.last().is_some_and(raises_again),
        kind => matches!(kind, Kind::Leave(Leave::Throw, raised) if matches!(raised.kind, Kind::Null)),
    }
}
