//! Which tools a hook's `matcher` selects.

use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::tools::{self, Slip};
use crate::limits;

#[derive(Debug, Clone, Default)]
pub struct Matcher {
    /// As written. Empty where there is none.
    pub text: String,
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Matcher {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), regex: OnceLock::new() }
    }

    pub fn matches(&self, tool: &str) -> bool {
        self.selects(tool).unwrap_or(false)
    }

    /// None for a regex that JavaScript, which the client uses, may read in another way.
    pub fn selects(&self, tool: &str) -> Option<bool> {
        if matches!(self.text.as_str(), "" | "*") {
            return Some(true);
        }
        if let Some(mut names) = self.names() {
            return Some(names.any(|name| name == tool));
        }
        let by_regex = || self.regex().is_some_and(|regex| regex.is_match(tool));
        plain_regex_matches(&self.text, tool).or_else(|| (!self.reads_otherwise()).then(by_regex))
    }

    /// Why the matcher, or one of its alternatives, can match no tool.
    pub fn slip(&self) -> Option<Slip> {
        self.text.split(['|', ',']).find_map(|part| self.slip_in(part.trim())).or_else(|| self.slip_in_whole())
    }

    fn misses(&self, tool: &str) -> bool {
        self.selects(tool) == Some(false)
    }

    /// An alternative that starts out to name a tool, and misses it.
    fn slip_in(&self, part: &str) -> Option<Slip> {
        if part.contains("mcp__*__") {
            let advice = format!("Write `{}`.", part.replace('*', ".*").replace("..*", ".*"));
            return Some(Slip::new("a matcher is a regular expression, where `*` alone is no wildcard", advice));
        }
        if self.names().is_some() && tools::is_mcp_server(part) {
            return Some(Slip::new("this names a server, not one of its tools", format!("Write `{part}__.*`.")));
        }
        let from_name = part.trim_start_matches(['^', '(', '/', '"', '\'']);
        let (name, rest) = from_name.split_at(from_name.bytes().take_while(|&byte| is_name_byte(byte)).count());
        let tool = tools::meant_by(name).filter(|tool| tools::family(tool).all(|tool| self.misses(tool)))?;
        let advice = format!("Write `{tool}`.");
        if name != tool {
            // As a pattern, `write.*` may be meant for the tools of an MCP server.
            let is_whole = self.names().is_some() || self.text.starts_with('^') || part == name || tool == tools::BASH;
            return is_whole.then(|| Slip::misspelt(name, tool));
        }
        Some(if rest.trim_start_matches(['\\', ' ']).starts_with(['(', ':']) {
            let advice = format!("Write `{tool}`, and test the arguments in the hook or in its `if`.");
            Slip::new("a matcher sees only the tool's name, never its arguments", advice)
        } else if self.names().is_some() || self.is_invalid() {
            return None;
        } else {
            Slip::new(format!("as a regular expression, this does not match the name `{tool}`"), advice)
        })
    }

    fn slip_in_whole(&self) -> Option<Slip> {
        if !tools::BUILT_IN.iter().all(|tool| self.misses(tool)) {
            return None;
        }
        let advice = "List tool names with `|` between them, such as `Bash|Write`.";
        let is_expression = self.text.contains("==") || self.text.contains("&&");
        if is_expression || self.text.split(['|', ',']).all(|part| part.trim().contains([' ', '"', '\''])) {
            return Some(Slip::new(
                "a matcher is compared with the tool's name, which has no spaces or quotes",
                advice,
            ));
        }
        (self.names().is_none() && self.is_invalid())
            .then(|| Slip::new("this is not a valid regular expression", advice))
    }

    fn is_invalid(&self) -> bool {
        plain_regex_matches(&self.text, "").is_none() && self.regex().is_none()
    }

    /// A matcher without regex characters is a list of exact names.
    fn names(&self) -> Option<impl Iterator<Item = &str>> {
        let listed = self.text.bytes().all(|byte| is_name_byte(byte) || matches!(byte, b'|' | b',' | b' '));
        listed.then(|| self.text.split(['|', ',']).map(str::trim))
    }

    fn regex(&self) -> Option<&Regex> {
        let compile = || RegexBuilder::new(&self.text).size_limit(limits::MATCHER_BYTES).build();
        self.regex.get_or_init(compile).as_ref().ok().filter(|_| !self.is_refused_by_javascript())
    }

    /// A flag for the rest of the pattern, Python's named group, or a possessive quantifier.
    fn is_refused_by_javascript(&self) -> bool {
        let is_flags = |rest: &str| rest.trim_start_matches(|it: char| it.is_ascii_lowercase()).starts_with(')');
        let text = self.text.replace("\\+", "").replace("\\*", "");
        text.split("(?").skip(1).any(is_flags) || ["(?P<", "++", "*+", "?+"].iter().any(|sign| text.contains(sign))
    }

    /// Look-around, an escape such as `\A` or `\1`, a class that is empty or holds another, or a lone brace.
    fn reads_otherwise(&self) -> bool {
        let is_shared =
            |escaped: &str| !escaped.starts_with(|it: char| it.is_alphanumeric() && !"dDwWsSbB".contains(it));
        let counts = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
        ["(?=", "(?!", "(?<=", "(?<!", "[]", "[^]", "[["].iter().any(|sign| self.text.contains(sign))
            || !self.text.split('\\').skip(1).all(is_shared)
            || !self.text.split('{').skip(1).all(counts)
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Answers for `a|b.*` and `^(a|b.*)$`, the shapes of nearly every matcher. None for any other.
fn plain_regex_matches(regex: &str, tool: &str) -> Option<bool> {
    let anchored = regex.strip_prefix("^(").and_then(|rest| rest.strip_suffix(")$"));
    anchored.unwrap_or(regex).split('|').try_fold(false, |matched, alternative| {
        let open_ended = alternative.strip_suffix(".*");
        let name = open_ended.unwrap_or(alternative);
        let hit = match (anchored, open_ended) {
            (None, _) => tool.contains(name),
            (Some(_), Some(_)) => tool.starts_with(name),
            (Some(_), None) => tool == name,
        };
        name.bytes().all(is_name_byte).then_some(matched || hit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claude::handler::PRE_TOOL_USE_MATCHER;

    #[test]
    fn matchers_select_as_the_client_does() {
        for text in ["", "*", ".*", "Bash", "Bash|Monitor", "Edit, Bash", "as.", "^Bash$", "^(Bash|Edit)$"] {
            assert!(Matcher::new(text).matches("Bash"), "{text}");
            assert_eq!(Matcher::new(text).slip(), None, "{text}");
        }
        for text in ["bash", "Bas", "Bash Monitor", "Bash(git push:*)", "Bash(*)", "Edit", "^(Bas|Edit.*)$", "[Bash"] {
            assert!(!Matcher::new(text).matches("Bash"), "{text}");
        }
        assert!(Matcher::new("Write|mcp__.*").matches("TodoWrite"));
        for text in ["^(?!Read).*", r"\ABash", "[[:alpha:]]+", r"(B)\1?ash", "Bash|x{"] {
            assert_eq!(Matcher::new(text).selects("Bash"), None, "{text}");
        }
        assert!(Matcher::new("(?i:bash)").matches("Bash"));
        for text in ["(?i)bash", "(?P<a>Bash)", "Bash++"] {
            assert!(!Matcher::new(text).matches("Bash") && Matcher::new(text).slip().is_some(), "{text}");
        }
    }

    #[test]
    fn slips_are_told_from_tools_that_we_do_not_know() {
        for text in ["bash", "Edit|bash", "Bash(git push:*)", "mcp__db", "Bash Monitor", "[Bash", "tool == \"Bash\""] {
            assert!(Matcher::new(text).slip().is_some(), "{text}");
        }
        for text in ["NextYearsTool", "Bash|bash", "mcp__db__.*", "mcp__(a|b)__x", "Bash|Bash(git *)", "^(?!Read).*"] {
            assert_eq!(Matcher::new(text).slip(), None, "{text}");
        }
    }

    #[test]
    fn a_pattern_that_misses_the_tool_that_it_names_is_a_slip() {
        for text in ["Bash.", "Edit|Bash.+", "/Bash/", r"Bash\(git.*", "^bash$", "Bsah", "Edit, Bash.*", "mcp__*__drop"]
        {
            assert!(Matcher::new(text).slip().is_some(), "{text}");
        }
        for text in ["Bash*", "Task.+", "Task(Create|Update)", "write.*", "Web.*", "mcp__db__*", "Tasks?", "Ready.*"] {
            assert_eq!(Matcher::new(text).slip(), None, "{text}");
        }
    }

    #[test]
    fn a_matcher_cannot_test_arguments() {
        for text in
            ["Bash:git", "Edit|Bash:git.*", r#"tool == "Bash" && tool_input.command matches "(npm|yarn|bun) run""#]
        {
            assert!(Matcher::new(text).slip().is_some(), "{text}");
        }
        assert_eq!(Matcher::new("(?:Bash|Edit)").slip(), None);
    }

    #[test]
    fn the_guards_matcher_compiles_no_regex() {
        let matcher = Matcher::new(PRE_TOOL_USE_MATCHER);
        assert!(matcher.matches("mcp__db__drop") && !matcher.matches("TodoWrite") && matcher.slip().is_none());
        assert!(matcher.regex.get().is_none());
    }
}
