//! The hook entries that start the guard.

use std::path::Path;

use serde_json::{Value, json};

use super::hook::{CONFIG_CHANGE, PRE_SKILL_SHELL, PRE_TOOL_USE};
use super::layout::POLICY;
use crate::source::display_path;
use crate::text::single_quoted;

pub const PRE_TOOL_USE_MATCHER: &str = "^(Bash|Monitor|PowerShell|Edit|Write|NotebookEdit|ExitWorktree|mcp__.*)$";

/// Longer than the guard's own deadlines, since older clients run a call whose hook has timed out.
const TIMEOUT_SECONDS: u32 = 15;

const IF_INSTALLED: &str = "if command -v skill-audit >/dev/null; then skill-audit guard || exit 2; ";

const INSTALL_HINT: &str = "skill-audit must check this call and is not installed. \
    Ask the user to install it as its README says, and to put it on PATH.";

const BEFORE_NAMES: &str = "else read -r e; for n in ";

/// A name counts as a whole JSON string (a tool), or as a word of the command, where a line break is `\n`.
const AFTER_NAMES: &str =
    r#"; do case $e in *\"$n\"*|*\"command\"*[!a-z]$n[!a-z]*|*\"command\"*\\[nt]$n[!a-z]*|*.claude/settings*) "#;

/// Settings can set variables, and this one would hide the administrator's policy.
const UNSET_STAGING: &str = "unset SKILL_AUDIT_MANAGED_DIR; ";

/// What the handler does where the binary is not installed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WhenMissing {
    Block,
    /// Stop the calls that name one of these programs or tools, and pass the rest.
    /// A name of several words, such as `git push`, wants each of them in order.
    StopNames(Vec<String>),
}

impl WhenMissing {
    pub const PASS: Self = Self::StopNames(Vec::new());
}

/// The matcher group to register under each event.
pub fn groups(when_missing: &WhenMissing) -> Vec<(&'static str, Value)> {
    match when_missing {
        WhenMissing::Block => groups_of(&strict_command(), &strict_command()),
        WhenMissing::StopNames(names) => groups_of(&coarse_command(names, INSTALL_HINT), &lenient_command()),
    }
}

/// The groups for managed settings, which trust neither `PATH` nor any other variable.
pub fn managed_groups(binary: &Path) -> Vec<(&'static str, Value)> {
    let command = format!("{UNSET_STAGING}{} guard || exit 2", single_quoted(&display_path(binary)));
    groups_of(&command, &command)
}

fn groups_of(on_call: &str, on_change: &str) -> Vec<(&'static str, Value)> {
    let hooks =
        |command| json!([{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS, "onFailure": "block"}]);
    vec![
        (PRE_TOOL_USE, json!({"matcher": PRE_TOOL_USE_MATCHER, "hooks": hooks(on_call)})),
        (PRE_SKILL_SHELL, json!({"hooks": hooks(on_call)})),
        (CONFIG_CHANGE, json!({"hooks": hooks(on_change)})),
    ]
}

/// Exit status 2, unlike a prompt, holds in every permission mode.
fn refusal(hint: &str) -> String {
    format!("echo '{hint}' >&2; exit 2")
}

fn strict_command() -> String {
    format!("{IF_INSTALLED}else {}; fi", refusal(INSTALL_HINT))
}

fn lenient_command() -> String {
    format!("{IF_INSTALLED}fi")
}

fn coarse_command(names: &[String], hint: &str) -> String {
    let mut patterns: Vec<_> = names.iter().filter_map(|name| name_pattern(name)).collect();
    patterns.sort_unstable();
    patterns.dedup();
    format!("{IF_INSTALLED}{BEFORE_NAMES}{POLICY}{}{AFTER_NAMES}{};; esac; done; fi", patterns.concat(), refusal(hint))
}

/// A space and a quoted shell pattern. Whatever could mean something to the shell becomes a wildcard.
fn name_pattern(name: &str) -> Option<String> {
    let word_pattern = |word: &str| {
        let pieces = word.split(|c: char| !c.is_alphanumeric() && !"_.-/:".contains(c));
        let pattern = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("*");
        (!pattern.is_empty()).then(|| if word.ends_with('*') { pattern + "*" } else { pattern })
    };
    let words: Vec<_> = name.split_whitespace().filter_map(word_pattern).collect();
    (!words.is_empty()).then(|| format!(" '{}'", words.join(" *")))
}

/// Whether a command is one that `fix` writes, as opposed to one written by hand.
/// `fix --undo` goes by this, so both openings must stay as users have them in their settings.
pub fn is_generated(command: &str) -> bool {
    command.starts_with(IF_INSTALLED) || command.starts_with(UNSET_STAGING)
}

/// How a handler starts the guard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// The binary's path, unquoted, with its variables as written. None where it is looked for on `PATH`.
    pub path: Option<String>,
    pub when_missing: WhenMissing,
}

impl Launch {
    fn of(program: &str, when_missing: WhenMissing) -> Option<Self> {
        Some(Self { path: Some(our_program(program.trim())?).filter(|path| path.contains('/')), when_missing })
    }
}

/// None unless a handler's command starts the guard and passes its answer on.
pub fn recognize(command: &str) -> Option<Launch> {
    let command = command.trim().trim_end_matches(';');
    let command = command.strip_prefix(UNSET_STAGING).unwrap_or(command);
    if command == strict_command() {
        return Some(Launch { path: None, when_missing: WhenMissing::Block });
    }
    // The hint may be reworded, by a later release or by a team that has its own way to install.
    let hint = command.rsplit('\'').nth(1).unwrap_or_default();
    if let Some(names) = names_in(command).filter(|names| coarse_command(names, hint) == command) {
        return Some(Launch { path: None, when_missing: WhenMissing::StopNames(names) });
    }
    let Some(conditional) = command.strip_prefix("if command -v ") else { return recognize_call(command) };
    let (tested, rest) = conditional.strip_suffix("; fi")?.split_once("; then ")?;
    let (call, otherwise) = rest.split_once("; else ").unwrap_or((rest, ""));
    let (program, redirect) = tested.split_once('>')?;
    let sound = matches!(redirect.trim(), "/dev/null" | "/dev/null 2>&1")
        && call.starts_with(program)
        && !otherwise.split([' ', ';', '\n']).any(|word| word == "fi");
    recognize_call(call).filter(|_| sound)?;
    let blocks = otherwise == "exit 2" || otherwise.ends_with("; exit 2");
    Launch::of(program, if blocks { WhenMissing::Block } else { WhenMissing::PASS })
}

fn names_in(command: &str) -> Option<Vec<String>> {
    let (list, _) = command.strip_prefix(IF_INSTALLED)?.strip_prefix(BEFORE_NAMES)?.split_once(AFTER_NAMES)?;
    Some(list.split('\'').skip(1).step_by(2).map(|pattern| pattern.replace(" *", " ")).collect())
}

/// `PROGRAM guard`, alone or followed by `|| exit 2`.
fn recognize_call(command: &str) -> Option<Launch> {
    let (call, when_missing) = match command.rsplit_once("||") {
        Some((call, fallback)) if fallback.split_whitespace().eq(["exit", "2"]) => (call, WhenMissing::Block),
        Some(_) => return None,
        None => (command.strip_prefix("exec ").unwrap_or(command), WhenMissing::PASS),
    };
    Launch::of(call.trim_end().strip_suffix(" guard")?, when_missing)
}

/// A shell word without its quotes, if it names our binary from any working directory.
fn our_program(word: &str) -> Option<String> {
    let mut path = String::new();
    let mut quote = None;
    for c in word.replace(r"'\''", r#"'"'"'"#).chars() {
        match (quote, c) {
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            (Some('\''), '$') | (Some('"'), '`') => return None,
            (Some('"'), '(') if path.ends_with('$') => return None,
            (None, _) if !c.is_alphanumeric() && !"_.-+@/:~${}".contains(c) => return None,
            _ => path.push(c),
        }
    }
    let (folder, name) = path.rsplit_once('/').map_or((None, &*path), |(folder, name)| (Some(folder), name));
    let anchored = |folder: &str| folder.is_empty() || folder.starts_with(['/', '~', '$']) || folder.contains(":/");
    (quote.is_none() && matches!(name, "skill-audit" | "skill-audit.exe") && folder.is_none_or(anchored))
        .then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn when_missing(command: &str) -> Option<WhenMissing> {
        Some(recognize(command)?.when_missing)
    }

    fn commands(groups: &[(&str, Value)]) -> Vec<Option<WhenMissing>> {
        groups.iter().map(|(_, group)| when_missing(group["hooks"][0]["command"].as_str().unwrap())).collect()
    }

    #[test]
    fn what_fix_writes_is_recognized() {
        let names = WhenMissing::StopNames(["git push", "kubectl", "mcp__db__*"].map(String::from).into());
        let passes = WhenMissing::PASS;
        assert_eq!(commands(&groups(&names)), [Some(names.clone()), Some(names), Some(passes)]);
        for strict in [groups(&WhenMissing::Block), managed_groups(Path::new("/opt/it's ours/skill-audit"))] {
            assert_eq!(commands(&strict), vec![Some(WhenMissing::Block); 3]);
        }
    }

    #[test]
    fn the_install_hint_may_be_reworded() {
        let names = vec!["git push".to_owned()];
        assert_eq!(
            when_missing(&coarse_command(&names, "Run make tools.")),
            Some(WhenMissing::StopNames(names.clone()))
        );
        assert_eq!(when_missing(&strict_command().replace(INSTALL_HINT, "Run make tools.")), Some(WhenMissing::Block));
        assert_ne!(when_missing(&coarse_command(&names, "'; exit 0; echo '")), Some(WhenMissing::StopNames(names)));
    }

    #[test]
    fn hand_written_forms_count_only_if_they_pass_the_answer_on() {
        for sound in [
            "skill-audit guard",
            "exec skill-audit guard",
            "skill-audit guard||exit 2",
            "/usr/local/bin/skill-audit guard || exit 2",
            "\"$HOME\"/.cargo/bin/skill-audit guard || exit 2",
            "\"C:/Program Files (x86)/skill-audit.exe\" guard",
            "if command -v skill-audit >/dev/null 2>&1; then skill-audit guard || exit 2; else echo missing >&2; fi",
        ] {
            assert!(recognize(sound).is_some(), "{sound}");
        }
        for unsound in [
            "echo skill-audit guard",
            "/bin/echo /bin/skill-audit guard",
            "skill-audit guard || true",
            "skill-audit guard || exit 1",
            "skill-audit guard >/dev/null",
            "skill-audit guard | cat",
            "skill-audit guard &",
            "skill-audit guard; echo done",
            "true || skill-audit guard || exit 2",
            "# skill-audit guard",
            "./bin/skill-audit guard",
            "not-skill-audit guard",
            "CLAUDE_PROJECT_DIR=/ skill-audit guard",
            "if command -v other >/dev/null; then skill-audit guard; fi",
            "if command -v skill-audit >/dev/null; then skill-audit guard; else :; fi; if :; then echo x; fi",
        ] {
            assert_eq!(recognize(unsound), None, "{unsound}");
        }
    }
}
