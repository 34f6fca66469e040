//! Rules that are spelt so that they catch nothing.

use super::{Filter, Pattern};
use crate::claude::tools::{self, Slip};

/// Programs whose second word is a subcommand, so that `.*` after it cannot be a file's extension.
const WITH_SUBCOMMANDS: [&str; 7] = ["docker", "gh", "git", "helm", "kubectl", "npm", "terraform"];
/// The inputs of a shell tool that a rule can test, as `Bash(FIELD:VALUE)`.
const OTHER_FIELDS: [&str; 4] = ["description", "timeout", "run_in_background", "dangerouslyDisableSandbox"];

impl Pattern {
    /// It names a tool whose paths the client checks against `Edit` rules instead.
    pub fn is_on_writing_tool(&self) -> bool {
        matches!(&*self.tool, "Write" | "NotebookEdit" | "MultiEdit")
    }

    pub fn slip(&self) -> Option<Slip> {
        let write = |cause: &str, rule: String| Some(Slip::new(cause, format!("Write `{rule}`.")));
        let tool = self.tool.as_str();
        if let Some(meant) = tools::miscased(tool) {
            return Some(Slip::misspelt(tool, meant));
        }
        if let Some(opening) = tool.strip_suffix(")*").filter(|opening| opening.contains('(')) {
            return write("nothing may follow the closing parenthesis", format!("{opening}*)"));
        }
        if tool.contains(['(', ')', ' ', ':']) {
            let advice = "Write the tool, then all the rest in parentheses, as in `Bash(git push *)`.";
            return Some(Slip::new("a rule is `Tool` or `Tool(specifier)`, with nothing around it", advice));
        }
        if tool.contains(".*") {
            return write("a rule takes `*`, not a regular expression", tool.replace(".*", "*"));
        }
        if tool.starts_with("mcp*") {
            return write("the client skips a name in lower case that has no `_`", "mcp__*".into());
        }
        let specifier = self.specifier.as_deref()?;
        if [")|", ") |", "),"]
            .iter()
            .any(|joint| specifier.split(joint).skip(1).any(|it| it.contains(&format!("{tool}("))))
        {
            return Some(Slip::new("it takes one pattern, and no list", "Write one entry for each pattern."));
        }
        match tool {
            _ if tool.starts_with(tools::MCP_PREFIX) => {
                write("a rule on an MCP tool takes no parentheses", tool.into())
            }
            _ if self.is_on_writing_tool() => {
                write("only `Edit` rules are checked against the paths that are written", format!("Edit({specifier})"))
            }
            tools::BASH | tools::POWERSHELL => {
                let (cause, meant) = command_slip(specifier)?;
                // `git push origin :topic` deletes a branch, so there the colon may be meant.
                let or_colon = (specifier.starts_with("git push") && specifier.ends_with(" :*"))
                    .then(|| format!(" To match only a `:branch` argument, write `{tool}({specifier}*)`."));
                Some(Slip::new(cause, format!("Write `{tool}({meant})`.{}", or_colon.unwrap_or_default())))
            }
            _ => None,
        }
    }
}

impl Filter {
    pub fn slip(&self) -> Option<Slip> {
        let tool = &self.pattern.tool;
        let is_inexact = tool.contains('*') || tools::is_mcp_server(tool);
        let inexact = || Slip::new("an `if` takes one tool's exact name", "Choose the tools in the `matcher` instead.");
        self.pattern.slip().filter(|_| tool != "Write").or_else(|| is_inexact.then(inexact))
    }
}

fn command_slip(specifier: &str) -> Option<(&'static str, String)> {
    match specifier.split_once(':') {
        Some(("command", text)) if text != "*" => {
            return Some(("a rule matches the command itself, not its `command` field", text.trim_start().into()));
        }
        Some((field, _)) if OTHER_FIELDS.contains(&field) => return None,
        _ => {}
    }
    if let Some(prefix) = specifier.strip_suffix(":*") {
        let literal_star = prefix.contains('*') && !prefix.ends_with(" *") && !prefix.ends_with("/*");
        return if prefix.ends_with(' ') {
            Some(("the space before `:*` keeps it from matching", format!("{prefix}*")))
        } else {
            let meant = || format!("{}*", prefix.replace(":*", "*").trim_end_matches([':', '*']));
            literal_star.then(|| ("before a final `:*`, a `*` is not a wildcard", meant()))
        };
    }
    if specifier.split_once(":*").is_some_and(|(program, _)| program.bytes().all(|byte| byte.is_ascii_alphabetic())) {
        return Some(("`:*` is a wildcard only at the end of a rule", specifier.replacen(":*", " *", 1)));
    }
    let (program, rest) = specifier.split_once(' ')?;
    let subcommand = rest.split_once(".*")?.0;
    let is_regex = WITH_SUBCOMMANDS.contains(&program) && subcommand.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_regex.then(|| ("a rule takes `*`, not a regular expression", specifier.replace(".*", "*")))
}
