//! A code block as the commands in it, with the way back to the file's offsets.

use std::borrow::Cow;

use super::page::Page;
use super::typography::as_typed;
use crate::classify::command::Dialect;
use crate::parse::markdown::Kind;
use crate::source::Span;

/// How a skill spells out a call of the shell tool.
const TOOL_LABEL: &str = "Bash: ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Commands(Dialect),
    /// Unlabelled or plain text: commands, output, a diagram or a dialogue.
    Mixed,
    /// A template or a prompt.
    Markdown,
    /// Source code or data.
    Other,
}

pub fn content(page: &Page, block: usize) -> Option<Content> {
    let Kind::Code { language } = &page.block(block).kind else { return None };
    let mut name = Cow::Borrowed(page.text(language));
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        name.to_mut().make_ascii_lowercase();
    }
    Some(match &*name {
        "bash" | "sh" | "shell" | "zsh" | "ksh" | "fish" | "nu" | "nushell" | "console" | "terminal" | "cli"
        | "shell-session" | "shellsession" | "sh-session" | "shellscript" | "shell-script" | "!" => {
            Content::Commands(Dialect::Posix)
        }
        "powershell" | "pwsh" | "ps1" | "ps" | "cmd" | "bat" | "batch" => Content::Commands(Dialect::PowerShell),
        "sql" | "psql" | "postgresql" | "postgres" | "mysql" | "sqlite" | "tsql" => Content::Commands(Dialect::Sql),
        "" | "text" | "txt" | "plain" | "plaintext" => Content::Mixed,
        "yaml" | "yml" if page.text(&page.block(block).span).contains(TOOL_LABEL) => Content::Mixed,
        "javascript" | "js" if page.text(&page.block(block).span).contains(" Bash(\"") => Content::Mixed,
        "markdown" | "md" => Content::Markdown,
        _ => Content::Other,
    })
}

pub fn is_a_whole_script(page: &Page, block: usize) -> bool {
    page.outline.pieces(page.block(block)).first().is_some_and(|start| page.text(start).starts_with("#!"))
}

pub struct Fence {
    /// Prompts, output and decoration are blanked, so offsets hold.
    pub text: String,
    /// Where each piece starts, in `text` and in the file.
    starts: Vec<(usize, usize)>,
    /// The lines of a shell fence that had a list's number, in order. They may be sentences.
    items: Vec<Span>,
}

impl Fence {
    pub fn new(page: &Page, block: usize, content: Content) -> Self {
        let mut raw = String::new();
        let mut starts = Vec::new();
        for piece in page.outline.pieces(page.block(block)) {
            starts.push((raw.len(), piece.start));
            raw.push_str(page.text(piece));
        }
        let is_session = lines_with_ends(&raw).any(|line| prompt_length(line).is_some());
        if let Cow::Owned(typed) = as_typed(&raw) {
            raw = typed;
        }
        // `!docker ps` is how the client's prompt takes a command. In a shell the sign would have a space after it.
        let is_marked =
            |line: &str| line.strip_prefix('!').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_lowercase()));
        if lines_with_ends(&raw).any(is_marked) {
            raw = lines_with_ends(&raw)
                .flat_map(|line| if is_marked(line) { [" ", &line[1..]] } else { ["", line] })
                .collect();
        }
        if !is_session && content != Content::Mixed {
            let items = if content == Content::Commands(Dialect::Sql) { Vec::new() } else { unnumber(&mut raw) };
            return Self { text: raw, starts, items };
        }
        let mut text = String::with_capacity(raw.len());
        let mut continued = false;
        for line in lines_with_ends(&raw) {
            let bare = line.trim_end_matches('\n');
            if let Some(command) = in_a_tool_call(bare).filter(|_| !continued) {
                text.extend(std::iter::repeat_n(' ', command.start));
                text.push_str(&bare[command.clone()]);
                text.extend(std::iter::repeat_n(' ', bare.len() - command.end));
                text.push_str(&line[bare.len()..]);
                continue;
            }
            let blank = match prompt_length(bare) {
                Some(prompt) => prompt,
                None if continued || bare.trim_start().starts_with('#') => 0,
                None if is_session => bare.len(),
                None => decoration_length(bare),
            };
            continued = blank < bare.len() && bare.trim_end().ends_with(['\\', '|', '&']);
            text.extend(std::iter::repeat_n(' ', blank));
            text.push_str(&line[blank..]);
        }
        Self { text, starts, items: Vec::new() }
    }

    pub fn is_in_an_item(&self, offset: usize) -> bool {
        self.items.get(self.items.partition_point(|it| it.end <= offset)).is_some_and(|it| it.contains(&offset))
    }

    pub fn in_file(&self, span: &Span) -> Span {
        let map = |offset: usize, piece: usize| {
            self.starts.get(piece.saturating_sub(1)).map_or(0, |(here, there)| there + offset.saturating_sub(*here))
        };
        let start = map(span.start, self.starts.partition_point(|(here, _)| *here <= span.start));
        start..map(span.end, self.starts.partition_point(|(here, _)| *here < span.end)).max(start)
    }

    /// The comments about the command at a span: the one that ends its line, and those that open its group of lines.
    pub fn comments_on(&self, span: &Span) -> Vec<&str> {
        const LINES_ABOVE: usize = 12;
        const BYTES_AROUND: usize = 2048;
        let after = &self.text[span.end..self.text.floor_char_boundary(span.end + BYTES_AROUND)];
        let trailing = after.lines().next().and_then(|rest| Some(rest.split_once(" #")?.1));
        let before = &self.text[self.text.floor_char_boundary(span.start.saturating_sub(BYTES_AROUND))..span.start];
        let above = before.rsplit('\n').skip(1).take(LINES_ABOVE).map(str::trim).take_while(|line| !line.is_empty());
        let comment = |line: &'_ str| line.starts_with('#') || line.starts_with("-- ");
        trailing.into_iter().chain(above.skip_while(|line| !comment(line)).take_while(|line| comment(line))).collect()
    }
}

/// As `split_inclusive`, which is several times slower on short lines.
pub fn lines_with_ends(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty())
}

fn prompt_length(line: &str) -> Option<usize> {
    let command = line.trim_ascii_start();
    let prompt = ["$ ", "% ", "❯ ", "PS> ", TOOL_LABEL].into_iter().find(|prompt| command.starts_with(prompt))?;
    Some(line.len() - command.len() + prompt.len())
}

/// The command within `Bash("git push")` or `run(command="git push")`, or on such a call's `command:` line.
fn in_a_tool_call(line: &str) -> Option<Span> {
    let (opening, rest) = line.split_once('"').filter(|(_, rest)| rest.contains('"'))?;
    let name = opening.trim_end().strip_suffix(['=', ':', '('])?.trim();
    let is_the_command = name == "Bash" || name.rsplit(['(', '{', ' ']).next() == Some("command");
    let is_called = !name.contains(' ') || name.contains('(');
    let end = rest.find("\", ").or(rest.rfind('"'))?;
    (is_the_command && is_called).then_some(opening.len() + 1..opening.len() + 1 + end)
}

/// What stands before a command in a plain block: `2. `, `├─ `, or `Delete a server → `.
fn decoration_length(line: &str) -> usize {
    let after_label = line.rsplit_once('→').map_or(line, |(_, command)| command);
    let is_decoration = |c: char| matches!(c, ' ' | '\t' | '•' | '─'..='╿');
    // A tree or a table of files names a script, and does not run it.
    let entry = line.trim_start_matches(is_decoration);
    let (first, rest) = entry.split_once(' ').unwrap_or((entry, ""));
    let is_described = rest.starts_with(' ') && rest.trim_start().starts_with(char::is_alphabetic);
    let is_a_path = first.contains(['/', '.']) && !first.starts_with("./") && !first.ends_with('.');
    if is_a_path && (is_described || line.contains("── ")) {
        return line.len();
    }
    let rest = after_label.trim_start_matches(is_decoration).trim_start_matches("[ ] ");
    line.len() - after_a_number(rest).or(rest.strip_prefix("- ")).unwrap_or(rest).len()
}

fn after_a_number(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(|c: char| c.is_ascii_digit())?.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(". ").or(rest.strip_prefix(") "))
}

/// Blanks the numbers of a list, which a shell would take for programs, and gives the lines that had one.
fn unnumber(script: &mut String) -> Vec<Span> {
    let (mut items, mut numbers, mut start) = (Vec::new(), Vec::new(), 0);
    for line in lines_with_ends(script) {
        if let Some(rest) = after_a_number(line.trim_ascii_start()) {
            numbers.push(start..start + line.len() - rest.len());
            items.push(start..start + line.len());
        }
        // Numbers after this may be those of a text to write, or the arms of a `case`.
        if line.contains("<<") || (line.contains("case ") && line.contains(" in")) {
            break;
        }
        start += line.len();
    }
    for number in numbers {
        script.replace_range(number.clone(), &" ".repeat(number.len()));
    }
    items
}
