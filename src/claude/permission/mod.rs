//! Permission rules, matched as the client matches them: by text, not by meaning.

mod call;
mod slip;
mod split;

use std::borrow::Cow;
use std::path::Path;

pub use call::Call;

use super::layout::Scope;
use super::tools;
use crate::source::Place;
use crate::wildcard::fits;

/// In order of precedence, the weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behavior {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub behavior: Behavior,
    pub pattern: Pattern,
    pub place: Place,
    pub scope: Scope,
}

impl Rule {
    /// Whether it keeps the file tools from writing the paths that it names. What may not be read may not be written.
    pub fn holds_back_writing(&self) -> bool {
        matches!(
            (&*self.pattern.tool, self.behavior),
            ("Edit", Behavior::Ask | Behavior::Deny) | ("Read", Behavior::Deny)
        )
    }
}

/// `Tool` or `Tool(specifier)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// As written.
    pub text: String,
    /// The whole text, where the parentheses are malformed.
    pub tool: String,
    /// None where the rule is about the whole tool.
    pub specifier: Option<String>,
}

impl Pattern {
    pub fn parse(text: &str) -> Self {
        let (tool, specifier) = match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
            Some((tool, "" | "*")) if !tool.starts_with(tools::MCP_PREFIX) => (tool, None),
            Some((tool, specifier)) => (tool, Some(specifier.trim_start().replace(r"\(", "(").replace(r"\)", ")"))),
            None => (text, None),
        };
        Self { text: text.into(), tool: tool.into(), specifier }
    }

    /// Whether, as a deny or ask rule, it catches the call: one command of a compound is enough.
    pub fn catches(&self, call: &Call) -> bool {
        let Some(specifier) = &self.specifier else { return self.names_tool(call.tool) };
        let opens = |text: &str| may_open(specifier, text);
        if !(opens(call.line) || call.spellings().iter().any(|text| opens(text)))
            || self.tool != call.tool
            || call.is_mcp()
        {
            return false;
        }
        let specifier = normalize(specifier, call.tool);
        let as_a_whole = !specifier.ends_with(":*") && !call.line.contains(['\n', '>']);
        let whole_line = as_a_whole && command_fits(&specifier, &normalize(call.line, call.tool));
        whole_line || call.spellings().iter().any(|text| command_fits(&specifier, text))
    }

    /// Whether it is about every call of this tool.
    pub fn names_tool(&self, tool: &str) -> bool {
        let server = || tools::is_mcp_server(&self.tool) && fits(&format!("{}__*", self.tool), tool);
        self.specifier.is_none() && (fits(&self.tool, tool) || server())
    }

    /// Whether the client takes it for invalid in a settings file.
    pub fn is_skipped(&self) -> bool {
        self.text.ends_with("()") || (self.tool.starts_with(char::is_lowercase) && !self.tool.contains('_'))
    }

    /// Whether it names one command or one MCP tool, so that there is nothing narrower.
    pub fn is_exact(&self) -> bool {
        let is_one_tool = self.tool.starts_with(tools::MCP_PREFIX) && !tools::is_mcp_server(&self.tool);
        !self.text.contains('*') && (self.specifier.is_some() || is_one_tool)
    }

    /// An allow rule may have a `*` in its tool's name only after the full name of an MCP server.
    fn can_grant(&self) -> bool {
        let after_server = |start: &str| start.strip_prefix(tools::MCP_PREFIX).is_some_and(|rest| rest.contains("__"));
        self.tool.split_once('*').is_none_or(|(start, _)| after_server(start))
    }

    /// Whether an `Edit(…)` rule covers a path as a command at the project's root spells it.
    pub fn covers_path(&self, path: &str) -> bool {
        let glob = self.specifier.as_deref().unwrap_or_default();
        let is_spelt_out = !path.contains(['*', '?', '[', '$']) && !path.contains("..");
        let is_on_its_side = path.starts_with(['/', '~']) == (glob.starts_with("//") || glob.starts_with("~/"));
        // `data/` is about what lies in that folder.
        let path =
            if glob.ends_with('/') { path.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0 } else { path };
        self.tool == "Edit" && is_spelt_out && is_on_its_side && self.names_path(path)
    }

    /// Whether its paths include those of another rule's specifier.
    pub fn spans(&self, specifier: &str) -> bool {
        self.specifier.as_deref() == Some(specifier) || self.names_path(specifier.trim_start_matches("**/"))
    }

    fn names_path(&self, path: &str) -> bool {
        let Some(glob) = self.specifier.as_deref() else { return false };
        let glob = glob.trim_end_matches("/**").trim_end_matches('/');
        let anchored = glob.strip_prefix('/').or(glob.strip_prefix("./"));
        let anywhere = anchored.is_none() && !glob.trim_start_matches("**/").contains('/');
        let is_deep_enough = |part: &str| glob.contains("**") || depth(part) == depth(anchored.unwrap_or(glob));
        let glob = anchored.unwrap_or(glob).replace("**/", if anywhere { "" } else { "*" });
        Path::new(path.trim_start_matches("./")).ancestors().any(|part| {
            let part = if anywhere { part.file_name() } else { Some(part.as_os_str()) };
            part.and_then(|part| part.to_str()).is_some_and(|part| is_deep_enough(part) && fits(&glob, part))
        })
    }
}

/// A hook's `if`. It is written as a rule is, and catches less.
#[derive(Debug, Clone)]
pub struct Filter {
    pub pattern: Pattern,
}

impl Filter {
    pub fn parse(text: &str) -> Self {
        Self { pattern: Pattern::parse(text) }
    }

    /// It needs the tool's exact name, and does not look past a program's folder.
    pub fn catches(&self, call: &Call) -> bool {
        let fits_one = |specifier: &String| {
            let mut spellings = call.commands().iter().flat_map(|command| command.spellings(false));
            spellings.any(|text| command_fits(&normalize(specifier, call.tool), &normalize(&text, call.tool)))
        };
        self.pattern.tool == call.tool
            && self.pattern.specifier.as_ref().is_none_or(|it| !call.is_mcp() && fits_one(it))
    }
}

/// The allow rule that takes the prompt away from a call. Every command of a compound needs one.
pub fn granting<'r>(allowed: &[&'r Rule], call: &Call) -> Option<&'r Rule> {
    if let Some(blanket) = allowed.iter().find(|rule| rule.pattern.can_grant() && rule.pattern.names_tool(call.tool)) {
        return Some(blanket);
    }
    let specified = || allowed.iter().filter(|rule| rule.pattern.tool == call.tool && !call.is_mcp());
    specified().next()?;
    let grants = call.commands().iter().filter(|command| !command.is_read_only()).map(|command| {
        let text = normalize(&command.text, call.tool);
        let fits = if command.needs_exact_grant() { str::eq } else { command_fits };
        let covers = |specifier: &String| may_open(specifier, &text) && fits(&normalize(specifier, call.tool), &text);
        specified().find(|rule| rule.pattern.specifier.as_ref().is_some_and(covers))
    });
    grants.collect::<Option<Vec<_>>>()?.last().map(|rule| **rule)
}

fn depth(path: &str) -> usize {
    path.trim_end_matches('/').matches('/').count()
}

/// A glance at the first word, which tells most rules from most commands.
fn may_open(specifier: &str, command: &str) -> bool {
    let word = specifier.bytes().take_while(u8::is_ascii_alphanumeric);
    word.zip(command.bytes()).all(|(wanted, byte)| wanted.eq_ignore_ascii_case(&byte))
}

fn command_fits(specifier: &str, command: &str) -> bool {
    match specifier.strip_suffix(":*") {
        Some(prefix) => command.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
        // A lone ` *` at the end also stands for no more words.
        None => fits(specifier, command) || specifier.strip_suffix(" *") == Some(command),
    }
}

/// Runs of blanks count as one space, and PowerShell ignores letter case.
fn normalize<'t>(text: &'t str, tool: &str) -> Cow<'t, str> {
    let mut text = Cow::from(text);
    if text.contains('\t') || text.contains("  ") {
        text = text.split([' ', '\t']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into();
    }
    if tool == tools::POWERSHELL { text.to_lowercase().into() } else { text }
}

#[cfg(test)]
mod tests;
