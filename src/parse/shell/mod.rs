//! Shell text as a small tree that every dialect shares.

mod escapes;
mod fish;
mod lower;
mod prepare;
pub(super) mod program;
mod windows;

use std::sync::Arc;

pub use fish::fish_as_bash;
pub use windows::{begins_as_powershell, parse_cmd, parse_powershell};

use crate::limits;
use crate::source::Span;

#[derive(Debug)]
pub enum Node {
    Simple(Simple),
    Sequence(Vec<Node>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    /// Runs or not, by a status that is not known.
    Maybe(Box<Node>),
    /// What follows `&&`, or without `success` what follows `||`.
    After {
        success: bool,
        body: Box<Node>,
    },
    Not(Box<Node>),
    If {
        /// Each condition, and what it leads to.
        arms: Vec<(Node, Node)>,
        otherwise: Box<Node>,
    },
    Case {
        subject: Word,
        arms: Vec<(Vec<String>, Node)>,
    },
    For {
        variable: String,
        words: Vec<Word>,
        body: Box<Node>,
    },
    While(Box<Node>),
    Function {
        name: String,
        body: Arc<Node>,
    },
    /// The PowerShell functions that a text defines, in lower case. Their bodies stand where they are written.
    Declare(Vec<String>),
    /// Those of a PowerShell script.
    Parameters(Vec<Parameter>),
    /// Variables that end with the present function.
    Local(Vec<String>),
    /// Sets variables whose names are not written out: `export $(cat .env)`.
    SetsUnnamed,
    Redirected {
        body: Box<Node>,
        redirects: Vec<Redirect>,
    },
    /// Words that are expanded and not run, as in a test or a sum.
    Expand(Vec<Word>),
    Leave(Leave),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    /// `break` or `continue`.
    Round,
    /// `return`.
    Block,
    /// `exit`.
    Shell,
}

#[derive(Debug, Default)]
pub struct Simple {
    pub span: Span,
    /// Counts from 1.
    pub line: usize,
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    /// Several for an array.
    pub values: Vec<Word>,
    pub is_array: bool,
    pub append: bool,
}

#[derive(Debug)]
pub struct Parameter {
    /// In upper case.
    pub name: String,
    pub is_switch: bool,
    pub default: Option<String>,
}

#[derive(Debug)]
pub enum Redirect {
    Read(Word),
    /// A heredoc or here-string.
    Text(Word),
    Write {
        path: Word,
        stdout: bool,
        append: bool,
    },
}

pub type Word = Vec<Part>;

#[derive(Debug)]
pub enum Part {
    Text {
        text: String,
        quoted: bool,
    },
    Variable {
        name: String,
        default: Option<Word>,
        quoted: bool,
    },
    Changed {
        name: String,
        change: Change,
        quoted: bool,
    },
    Substitution {
        body: Node,
        quoted: bool,
    },
    /// What `${NAME:=value}` or `$((count++))` does beside giving its value. It adds nothing to the word.
    Assigning(Assignment),
    /// `<(…)`: the name of a file that holds the output.
    Process(Node),
    /// A value that is not worked out, and the words expanded on the way to it.
    Opaque(Vec<Word>),
}

/// What an expansion does to a variable's value.
#[derive(Debug)]
pub enum Change {
    /// `%`, `%%`, `#` or `##`.
    Trim {
        pattern: String,
        from_end: bool,
        is_longest: bool,
    },
    Replace {
        from: String,
        to: String,
        count: usize,
    },
    Lower,
    Upper,
    /// `${!name}`: the value of the variable that it names.
    Indirect,
    /// An array's elements as one word.
    Joined,
    /// Those from this index on.
    From(usize),
    /// That at this index, if it is written out.
    Element(Option<usize>),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it nests substitutions more than {} deep", limits::SHELL_NESTING)]
    TooDeep,
    #[error("it opens more than {} parentheses or commands within each other", limits::SHELL_OPENINGS)]
    TooManyOpenings,
    #[error("it has more than {} words", limits::SHELL_WORDS)]
    TooLong,
    #[error("it is not valid shell ({0})")]
    Syntax(String),
}

/// With a [`Fault::Syntax`], the tree is a best reading, line by line.
#[derive(Debug)]
pub struct Parsed {
    pub tree: Node,
    pub fault: Option<Fault>,
}

/// Reads POSIX, Bash or Zsh text. With `placeholders`, `<name>` is a word and not two redirections.
pub fn parse(text: &str, placeholders: bool) -> Parsed {
    if let Some(fault) = prepare::past_limit(text) {
        return Parsed { tree: Node::Sequence(Vec::new()), fault: Some(fault) };
    }
    let text = prepare::mask(text, placeholders);
    let second_try = |message| prepare::open_patterns(&text).and_then(|it| lower::parse(&it, 0, 0).ok()).ok_or(message);
    match lower::parse(&text, 0, 0).or_else(second_try) {
        Ok(tree) => Parsed { tree, fault: None },
        Err(message) => Parsed { tree: line_by_line(&text), fault: Some(Fault::Syntax(message)) },
    }
}

fn line_by_line(text: &str) -> Node {
    let nodes = prepare::logical_lines(text).into_iter().map(|(span, lines_before)| {
        let line = &text[span.clone()];
        lower::parse(line, span.start, lines_before)
            .unwrap_or_else(|_| windows::parse_fragment(line, span.start, lines_before))
    });
    Node::Sequence(nodes.collect())
}

fn literal(text: &str, quoted: bool) -> Part {
    Part::Text { text: prepare::unmask(text), quoted }
}
