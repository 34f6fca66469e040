//! One tree for the control flow of shell, Python and JavaScript, so that one reader can follow all three.
//!
//! The parsers take the part of each language that hooks are written in. What lies outside it
//! becomes [`Kind::Unread`], never something else.

mod expression;
mod javascript;
mod python;
mod tokens;

use std::sync::Arc;

pub(super) use tokens::regex_length;
pub use tokens::{Token, tokenize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    Shell,
    Python,
    /// With TypeScript's simpler annotations.
    JavaScript,
}

/// Line ends must be `\n`.
pub fn parse(language: Language, text: &str) -> Node {
    match language {
        Language::Shell => super::shell::program::parse(text),
        Language::Python | Language::JavaScript => expression::Parser::new(language, text, 0, 0).program(),
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    /// A byte offset into the text.
    pub at: usize,
    pub kind: Kind,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(i64),
    Text(String),
    /// JavaScript's `null`, as opposed to `undefined`.
    StrictNull,
    Regex {
        source: String,
        flags: String,
    },
    /// The parts, joined as text.
    Template(Vec<Node>),
    List(Vec<Node>),
    Tuple(Vec<Node>),
    /// As an assignment's target, each value is the target of its key.
    Map(Vec<(Node, Node)>),
    Spread(Box<Node>),
    Name(String),
    /// The key in Python's `a.b`, which no dictionary answers to.
    Attribute(String),
    /// What stands before `?.` or a later link of its chain, and so may be null.
    Optional(Box<Node>),
    /// `a.b` and `a[b]`.
    Member(Box<[Node; 2]>),
    Call {
        callee: Box<Node>,
        args: Vec<Node>,
        named: Vec<(String, Node)>,
    },
    Not(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
    Block(Vec<Node>),
    /// A body, after which these names mean again what they meant before it.
    Shadowing(Vec<String>, Box<Node>),
    /// Condition, then, else.
    If(Box<[Node; 3]>),
    /// Target, items, body.
    For(Box<[Node; 3]>),
    /// Condition, body, step.
    While(Box<[Node; 3]>),
    /// Target and value. As a target itself: a target and its default.
    Assign {
        sides: Box<[Node; 2]>,
        declares: bool,
    },
    Function(Arc<Function>),
    Leave(Leave, Box<Node>),
    /// Body, handler, finally.
    Try {
        parts: Box<[Node; 3]>,
        catches_exit: bool,
        /// The classes of error that the handler takes. Empty where it takes all.
        classes: Vec<String>,
    },
    Import {
        module: String,
        member: Option<String>,
    },
    Shell(Box<Shell>),
    /// A value that is not worked out, though its operands are.
    Unknown(Vec<Node>),
    /// Text that was not understood, and may do anything.
    Unread,
}

/// The key that marks a map as a class.
pub const CLASS: &str = "__class__";

#[derive(Debug)]
pub struct Function {
    /// Assignment targets. Python's `**name` is spread twice.
    pub parameters: Vec<Node>,
    pub body: Node,
    /// Its first parameter is the object that it is called on.
    pub is_method: bool,
    /// In JavaScript, whose call then gives a promise.
    pub is_async: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Return,
    Break,
    Continue,
    Throw,
    Exit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    /// `??`
    OrIfNull,
    Equal,
    /// `===` and `is`.
    Identical,
    Less,
    In,
    Add,
    /// Python's `+=`, which changes a list in place.
    Extend,
    Subtract,
    /// Python's `/`, which joins paths.
    Divide,
    /// `|`, which joins flags and sets.
    Union,
    /// `&`, of sets.
    Intersect,
    /// `%`, which also fills in Python's texts.
    Remainder,
}

#[derive(Debug, Clone)]
pub enum Shell {
    /// Sets `$?`. Under `set -e`, a `checked` one that fails ends the script.
    Statement {
        body: Node,
        checked: bool,
    },
    Command {
        environment: Vec<Node>,
        words: Vec<Node>,
    },
    /// Each part, and whether it is quoted.
    Word(Vec<(Node, bool)>),
    /// Words, split into a list.
    Fields(Vec<Node>),
    Parameter {
        name: String,
        index: Index,
        expansion: Expansion,
    },
    Set {
        name: String,
        value: Node,
        append: bool,
        local: bool,
    },
    /// A word as a number.
    Number(Node),
    Capture(Node),
    Subshell(Node),
    Pipeline([Node; 2]),
    Input {
        body: Node,
        from: Node,
        is_file: bool,
    },
    Output {
        body: Node,
        to: Sink,
    },
    /// A redirection that opens `path` for writing. If that fails, the body is not run.
    Opening {
        body: Node,
        path: Node,
    },
    /// `2>…`
    Errors(Node),
    /// `exec 2>…`
    MoveErrors,
    /// `2>&1`
    Merged(Node),
    /// `exec >…`, which holds for the rest of the script.
    MoveOutput,
    /// Hands a variable on to the programs that the script starts.
    Export(String),
    ReadOnly(String),
    Matches {
        subject: Node,
        pattern: Node,
        is_regex: bool,
    },
    /// Syntax that a POSIX shell lacks.
    BashOnly(Node),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sink {
    File,
    Stderr,
    /// Such as `>&3`, which may be a copy of stdout.
    Descriptor,
}

#[derive(Debug, Clone)]
pub enum Index {
    /// `[@]`
    All,
    /// `[*]`, which makes one word of the items.
    Joined,
    /// A plain variable is its own item 0.
    Item(Box<Node>),
}

#[derive(Debug, Clone)]
pub enum Expansion {
    Plain,
    Length,
    /// `${!list[@]}`
    Indices,
    /// `${text:offset:length}`
    Slice {
        offset: Node,
        length: Option<Node>,
    },
    Default(Node),
    /// `${name:=word}`
    AssignedDefault(Node),
    Alternative(Node),
    /// `${name:?}`
    Required,
    /// `${name-word}` and its like, for which an empty variable is set.
    WithoutColon(Box<Expansion>),
    Lower,
    Upper,
    Trim {
        pattern: Node,
        suffix: bool,
        longest: bool,
    },
    Replace {
        pattern: Node,
        with: Node,
        all: bool,
    },
    Other,
}

impl Kind {
    pub fn at(self, at: usize) -> Node {
        Node { at, kind: self }
    }
}

impl Shell {
    pub fn at(self, at: usize) -> Node {
        Kind::Shell(Box::new(self)).at(at)
    }
}

impl Node {
    pub fn text(text: impl Into<String>, at: usize) -> Self {
        Kind::Text(text.into()).at(at)
    }

    pub fn name(name: impl Into<String>, at: usize) -> Self {
        Kind::Name(name.into()).at(at)
    }

    pub fn negated(self) -> Self {
        let at = self.at;
        Kind::Not(Box::new(self)).at(at)
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        let at = self.at;
        Kind::Binary(operator, Box::new([self, right])).at(at)
    }

    pub fn member(self, key: Self) -> Self {
        let at = self.at;
        Kind::Member(Box::new([self, key])).at(at)
    }

    pub fn call(self, args: Vec<Self>) -> Self {
        let at = self.at;
        Kind::Call { callee: Box::new(self), args, named: Vec::new() }.at(at)
    }

    pub fn method(self, name: &str, args: Vec<Self>) -> Self {
        let at = self.at;
        self.member(Self::text(name, at)).call(args)
    }

    pub fn assign(self, value: Self, declares: bool) -> Self {
        let at = self.at;
        Kind::Assign { sides: Box::new([self, value]), declares }.at(at)
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        let at = self.at;
        Kind::If(Box::new([self, then, otherwise])).at(at)
    }

    /// Evaluates it, and gives a value that is not known.
    pub fn obscured(self) -> Self {
        let at = self.at;
        Kind::Unknown(vec![self]).at(at)
    }

    pub fn leave(self, how: Leave) -> Self {
        let at = self.at;
        Kind::Leave(how, Box::new(self)).at(at)
    }

    /// A function that was just parsed, as an `async` one or not.
    pub fn asynchronous(mut self, is_async: bool) -> Self {
        if let Kind::Function(function) = &mut self.kind
            && let Some(function) = Arc::get_mut(function)
        {
            function.is_async = is_async;
        }
        self
    }

    pub fn function(parameters: Vec<Self>, body: Self, is_method: bool) -> Self {
        let at = body.at;
        Kind::Function(Arc::new(Function { parameters, body, is_method, is_async: false })).at(at)
    }
}
