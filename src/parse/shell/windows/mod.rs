//! A forgiving tokenizer for PowerShell and cmd, which also reads the fragments that are not valid shell.

mod arrays;
mod parameters;
mod selector;
mod words;

use std::collections::BTreeSet;

use super::{Assignment, Fault, Node, Parsed, Part, Redirect, Simple, Word, literal};
use crate::limits;

/// Words that only lead up to a command.
const KEYWORDS: [&str; 13] =
    ["if", "then", "else", "elif", "elseif", "do", "while", "until", "try", "finally", "return", "call", "!"];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    PowerShell,
    Cmd,
    Fragment,
}

/// `.\build.ps1`, `& $tool`, `$env:NAME` or `Remove-Item`, but not a title such as `Post-Release Checks`.
pub fn begins_as_powershell(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let is_capitalised =
        |word: &str| word.starts_with(|it: char| it.is_ascii_uppercase()) && word.contains(char::is_lowercase);
    let is_cmdlet = first.split_once('-').is_some_and(|(verb, noun)| is_capitalised(verb) && is_capitalised(noun));
    [".\\", "..\\", "$env:"].iter().any(|start| first.starts_with(start))
        || first == "&"
        || (first.ends_with(".ps1") && first.contains('\\'))
        || (is_cmdlet && (line.contains(" -") || !words.next().is_some_and(is_capitalised)))
}

/// Without the commands that begin on the lines `left_out`.
pub fn parse_powershell(text: &str, left_out: BTreeSet<usize>) -> Parsed {
    Reader { left_out, ..Reader::new(text, Syntax::PowerShell) }.parse()
}

pub fn parse_cmd(text: &str) -> Parsed {
    Reader::new(text, Syntax::Cmd).parse()
}

pub(super) fn parse_fragment(text: &str, offset: usize, lines_before: usize) -> Node {
    Reader { offset, line: lines_before + 1, ..Reader::new(text, Syntax::Fragment) }.parse().tree
}

fn is_in_a_name(next: char) -> bool {
    next.is_ascii_alphanumeric() || next == '_'
}

fn is_keyword(word: &Word, keyword: &str) -> bool {
    matches!(&word[..], [Part::Text { text, quoted: false }] if text.eq_ignore_ascii_case(keyword))
}

/// The text of a word that is a plain name, quoted or not.
fn label_of(word: &Word) -> Option<String> {
    let texts = word.iter().map(|part| if let Part::Text { text, .. } = part { Some(text.as_str()) } else { None });
    texts.collect::<Option<String>>().filter(|label| {
        label.starts_with(|first: char| first.is_ascii_alphabetic())
            && label.chars().all(|next| next.is_ascii_alphanumeric() || "-_:".contains(next))
    })
}

struct Reader<'a> {
    text: &'a str,
    syntax: Syntax,
    at: usize,
    offset: usize,
    line: usize,
    depth: usize,
    fault: Option<Fault>,
    functions: Vec<String>,
    left_out: BTreeSet<usize>,
    /// Where the script's own `param` block starts.
    parameters: Option<usize>,
    /// The switches that it declares.
    switches: Option<Vec<String>>,
    /// Only a script's first `switch` is taken to choose its subcommand.
    has_switched: bool,
    /// Within a `switch` on the script's first argument.
    is_selecting: bool,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, syntax: Syntax) -> Self {
        Self {
            text,
            syntax,
            at: 0,
            offset: 0,
            line: 1,
            depth: 0,
            fault: None,
            functions: Vec::new(),
            left_out: BTreeSet::new(),
            parameters: None,
            switches: None,
            has_switched: false,
            is_selecting: false,
        }
    }

    fn parse(mut self) -> Parsed {
        if super::prepare::has_too_many_words(self.text) {
            return Parsed { tree: Node::Sequence(Vec::new()), fault: Some(Fault::TooLong) };
        }
        let mut tree = self.block(None);
        if !self.functions.is_empty() {
            tree = Node::Sequence(vec![Node::Declare(self.functions), tree]);
        }
        Parsed { tree, fault: self.fault }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|next| !wanted(next)).unwrap_or(self.rest().len()))
    }

    fn take_char(&mut self) -> &'a str {
        self.take(self.peek().map_or(0, char::len_utf8))
    }

    fn take_through(&mut self, end: &str) -> &'a str {
        let inside = self.take(self.rest().find(end).unwrap_or(self.rest().len()));
        self.close(end);
        inside
    }

    fn close(&mut self, end: &str) {
        if !self.eat(end) && self.syntax == Syntax::PowerShell {
            self.fault.get_or_insert(Fault::Syntax(format!("no closing {}", end.trim())));
        }
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest().starts_with(start) && !self.take(start.len()).is_empty()
    }

    fn escape(&self) -> char {
        match self.syntax {
            Syntax::PowerShell => '`',
            Syntax::Cmd => '^',
            Syntax::Fragment => '\\',
        }
    }

    fn block(&mut self, closer: Option<char>) -> Node {
        if self.depth > 4 * limits::SHELL_NESTING {
            self.fault = Some(Fault::TooDeep);
            self.at = self.text.len();
        }
        self.depth += 1;
        let (mut statements, mut pipeline) = (Vec::new(), Vec::new());
        loop {
            pipeline.push(self.command());
            if !self.rest().starts_with("||") && self.eat("|") {
                self.take_while(char::is_whitespace);
                continue;
            }
            let stages = std::mem::take(&mut pipeline);
            statements.push(if stages.len() > 1 { Node::Pipeline(stages) } else { Node::Sequence(stages) });
            let separator = self.peek();
            if !self.eat("||") {
                self.take_char();
            }
            if separator.is_none() || separator == closer {
                self.depth -= 1;
                return Node::Sequence(statements);
            }
        }
    }

    fn command(&mut self) -> Node {
        let mut simple = Simple::default();
        let mut blocks = Vec::new();
        loop {
            self.skip_blanks();
            let (start, line) = (self.offset + self.at, self.line);
            match self.peek() {
                None | Some('\n' | ';' | '|' | '&' | ')' | '}') => break,
                Some('{') if self.syntax == Syntax::PowerShell => {
                    self.take_char();
                    blocks.push(self.braces(&mut simple.words));
                }
                // To cmd, a bracket in a message is text.
                Some('(')
                    if self.syntax == Syntax::Cmd && simple.words.first().is_some_and(|it| is_keyword(it, "echo")) =>
                {
                    self.take_while(|next| !"\n&|>)".contains(next));
                    self.eat(")");
                }
                Some('(') if simple.words.is_empty() || self.syntax == Syntax::Cmd => {
                    self.take_char();
                    blocks.push(self.block(Some(')')));
                }
                Some('<' | '>') if self.placeholder().is_none() => self.redirect(&mut simple, true),
                Some('1'..='6' | '*') if self.rest()[1..].starts_with('>') => {
                    let stdout = self.take_char() == "1";
                    self.redirect(&mut simple, stdout);
                }
                _ => {
                    let word = if simple.words.is_empty() { self.first_word() } else { self.word() };
                    if simple.words.is_empty() {
                        if self.syntax == Syntax::PowerShell && self.declares(&word, &mut blocks) {
                            continue;
                        }
                        if self.leads_up(&word) {
                            continue;
                        }
                        (simple.span.start, simple.line) = (start, line);
                        if let [Part::Variable { name, .. }] = &word[..]
                            && let Some(operator) = self.assigning_operator()
                        {
                            // `$null` stands in until there is a value, and says nothing of it.
                            if self.eat_null() {
                                continue;
                            }
                            let (name, list) = (name.clone(), self.list(operator != "="));
                            match list {
                                Some(words) if operator == "in " => {
                                    let body = Box::new(Node::Sequence(Vec::new()));
                                    blocks.push(Node::For { variable: name, words, body });
                                }
                                Some(values) => {
                                    let append = operator == "+=";
                                    simple.assignments.push(Assignment { name, values, is_array: true, append });
                                }
                                None => {
                                    let values = vec![vec![Part::Substitution { body: self.assigned(), quoted: true }]];
                                    simple.assignments.push(Assignment {
                                        name,
                                        values,
                                        is_array: false,
                                        append: false,
                                    });
                                }
                            }
                            simple.span.end = self.offset + self.at;
                            break;
                        }
                    }
                    // In a table, `key = value` runs only its value.
                    let is_key =
                        matches!(&simple.words[..], [key] if key.iter().all(|part| matches!(part, Part::Text { .. })));
                    if self.syntax == Syntax::PowerShell && is_key && is_keyword(&word, "=") {
                        simple.words.clear();
                        continue;
                    }
                    simple.words.push(word);
                    simple.span.end = self.offset + self.at;
                }
            }
        }
        // In PowerShell a string or variable alone is its own output.
        let is_value =
            matches!(&simple.words[..], [word] if !matches!(word[..], [Part::Text { quoted: false, .. }, ..]));
        if self.syntax == Syntax::PowerShell && is_value && !self.is_called(simple.span.start) {
            simple.words.insert(0, vec![literal("echo", true)]);
        }
        // A list of strings is data too, though its value is not worked out.
        if self.syntax == Syntax::PowerShell
            && let [first, _, ..] = &simple.words[..]
            && matches!(&first[..], [Part::Text { quoted: true, .. }, .., Part::Text { text, quoted: false }] if text == ",")
        {
            simple.words.insert(0, vec![literal("write-host", true)]);
        }
        if !self.left_out.contains(&simple.line) {
            blocks.insert(0, Node::Simple(simple));
        }
        Node::Sequence(blocks)
    }

    /// The block that follows `words`. An arm of the `switch` that chooses a subcommand takes its label from them.
    fn braces(&mut self, words: &mut Vec<Word>) -> Node {
        if self.depth == 1 {
            self.is_selecting = matches!(&words[..], [word, _] if is_keyword(word, "switch")) && self.selects(words);
        }
        let is_arm = self.is_selecting && self.depth == 2;
        let initial = self.tested_switch().and_then(|name| name.chars().next());
        let body = Node::Maybe(Box::new(self.block(Some('}'))));
        self.is_selecting &= self.depth > 1;
        if let Some(initial) = initial {
            // An option may be cut short, begin with a typeset dash, or come from a table.
            let patterns = [&format!("*-{initial}*"), "*–*", "*—*", "*@*"].map(str::to_owned).into();
            let subject = vec![Part::Variable { name: "@".into(), default: None, quoted: true }];
            return Node::Case { subject, arms: vec![(patterns, body)] };
        }
        let Some(label) = words.first().filter(|_| is_arm && words.len() == 1).and_then(label_of) else { return body };
        words.clear();
        if label.eq_ignore_ascii_case("default") {
            return body;
        }
        // After an option, with no argument or with a list, any arm may run.
        let patterns = [&label, "-*", "", "*,*"].map(str::to_owned).into();
        let subject = vec![Part::Variable { name: "1".into(), default: None, quoted: true }];
        Node::Case { subject, arms: vec![(patterns, body)] }
    }

    /// The switch in the `if ($Name) {` that has just opened, outside any function.
    fn tested_switch(&self) -> Option<&String> {
        let switches = self.switches.as_ref().filter(|_| self.depth == 1)?;
        let head = self.text[..self.at - 1].trim_end().strip_suffix(')')?.trim_end();
        let before = head.trim_end_matches(is_in_a_name);
        let keyword =
            before.strip_suffix('$')?.trim_end().strip_suffix('(')?.trim_end().as_bytes().last_chunk::<2>()?;
        let name = &head[before.len()..];
        switches.iter().find(|switch| keyword.eq_ignore_ascii_case(b"if") && switch.eq_ignore_ascii_case(name))
    }

    /// Whether the `switch` that has just opened is on the script's first argument.
    fn selects(&mut self, words: &[Word]) -> bool {
        let head = self.text[..self.at - 1].trim_end().strip_suffix(')').and_then(|head| head.rsplit_once('('));
        let name = head.and_then(|(_, subject)| subject.trim().strip_prefix('$'));
        !std::mem::replace(&mut self.has_switched, true)
            && matches!(words[1][..], [Part::Substitution { .. }])
            && name
                .is_some_and(|name| !name.is_empty() && selector::is_first_argument(self.text, name, self.parameters))
    }

    /// Notes a `param` block, or takes the head of a function. Whether it took one.
    fn declares(&mut self, word: &Word, blocks: &mut Vec<Node>) -> bool {
        if self.depth == 1 && is_keyword(word, "param") {
            if self.parameters.replace(self.at).is_none() {
                blocks.push(Node::Parameters(parameters::declared(self.rest())));
            }
            self.switches.get_or_insert_with(|| selector::switches(&self.text[self.at..]));
        }
        if !is_keyword(word, "function") && !is_keyword(word, "filter") {
            return false;
        }
        self.skip_blanks();
        let name = self.take_while(|next| next.is_alphanumeric() || "-_:".contains(next));
        self.functions.push(name.rsplit(':').next().unwrap_or(name).to_ascii_lowercase());
        self.skip_blanks();
        if self.eat("(") {
            blocks.push(Node::Subshell(Box::new(self.block(Some(')')))));
        }
        true
    }

    fn eat_null(&mut self) -> bool {
        self.skip_blanks();
        let is_null = self.rest().split_at_checked(5).is_some_and(|(value, after)| {
            value.eq_ignore_ascii_case("$null")
                && after.trim_start_matches(' ').starts_with(['\r', '\n', ';', '#', '}'])
        });
        is_null && !self.take(5).is_empty()
    }

    fn is_called(&self, start: usize) -> bool {
        self.text[..start].trim_end().strip_suffix('&').is_some_and(|before| !before.ends_with('&'))
    }

    fn assigning_operator(&mut self) -> Option<&'static str> {
        self.skip_blanks();
        let is_shallow = self.depth <= 4 * limits::SHELL_NESTING;
        ["=", "+=", "in "].into_iter().find(|operator| is_shallow && self.eat(operator))
    }

    /// Takes a value that is only strings and variables: `@("a", $b)` or `"a", $b`, or with `may_be_one` just `"a"`.
    fn list(&mut self, may_be_one: bool) -> Option<Vec<Word>> {
        self.skip_blanks();
        let (elements, length) =
            arrays::elements(self.rest(), may_be_one).filter(|_| self.syntax == Syntax::PowerShell)?;
        let words = elements.into_iter().map(|text| Reader::new(text, Syntax::PowerShell).word()).collect();
        self.take(length);
        Some(words)
    }

    fn assigned(&mut self) -> Node {
        self.depth += 1;
        let value = self.command();
        self.depth -= 1;
        value
    }

    fn leads_up(&mut self, word: &Word) -> bool {
        let [Part::Text { text, quoted: false }] = &word[..] else { return false };
        let text = text.trim_start_matches('@').to_ascii_lowercase();
        if self.syntax == Syntax::Cmd && (text == "rem" || text.starts_with("::")) {
            self.take_while(|next| next != '\n');
            return true;
        }
        if self.syntax == Syntax::Cmd && matches!(&*text, "exist" | "defined" | "errorlevel") {
            self.skip_blanks();
            self.word();
            return true;
        }
        KEYWORDS.contains(&&*text) || text == "not" || (text == "foreach" && self.rest().trim_start().starts_with('('))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_while(|next| next.is_whitespace() && next != '\n');
            if self.rest().strip_prefix(self.escape()).is_some_and(|rest| rest.starts_with(['\r', '\n'])) {
                self.take_char();
                self.eat("\r");
                self.eat("\n");
            } else if self.syntax == Syntax::PowerShell && self.eat("<#") {
                self.take_through("#>");
            } else if self.syntax != Syntax::Cmd && self.peek() == Some('#') {
                self.take_while(|next| next != '\n');
            } else {
                return;
            }
        }
    }

    fn redirect(&mut self, simple: &mut Simple, stdout: bool) {
        let arrow = self.take_while(|next| matches!(next, '<' | '>'));
        if self.eat("&") {
            self.take_while(|next| next.is_ascii_digit());
            return;
        }
        self.skip_blanks();
        let path = self.word();
        if arrow == "<<" {
            let body = self.take(self.rest().len());
            simple.redirects.push(Redirect::Text(vec![literal(body, true)]));
        } else if arrow.starts_with('<') {
            simple.redirects.push(Redirect::Read(path));
        } else {
            simple.redirects.push(Redirect::Write { path, stdout, append: arrow == ">>" });
        }
    }
}
