//! Git commands that take a policy away without naming it.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use super::Session;
use crate::claude::layout::{CONFIG_DIR, POLICY};

/// The project's policy, if this simple command would replace or remove it.
pub fn displaced_policy(session: &Session, words: &[String]) -> Option<PathBuf> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (folder, rest) = match &words[..] {
        ["git", "-C", folder, rest @ ..] => (*folder, rest),
        ["git", rest @ ..] => (".", rest),
        _ => return None,
    };
    let [subcommand @ ("checkout" | "switch" | "stash"), arguments @ ..] = rest else { return None };
    let cwd = session.absolute(Path::new(folder));
    // With paths of its own, it changes only those.
    if arguments.contains(&"--") {
        return None;
    }
    let policies = session.project_folders().into_iter().map(|folder| folder.join(CONFIG_DIR).join(POLICY));
    policies.filter(|policy| policy.exists()).find(|policy| match *subcommand {
        "stash" => is_stashed(&cwd, arguments, policy),
        _ => differs_at_target(&cwd, arguments, policy),
    })
}

fn is_stashed(cwd: &Path, arguments: &[&str], policy: &Path) -> bool {
    if arguments.first().is_some_and(|first| !first.starts_with('-') && !matches!(*first, "push" | "save")) {
        return false;
    }
    let has = |letter: char, name: &str| {
        let is_short =
            |word: &str| word.strip_prefix('-').is_some_and(|it| !it.starts_with('-') && it.contains(letter));
        arguments.iter().any(|word| *word == name || is_short(word))
    };
    let status = git(cwd, &["status", "--porcelain", "--ignored", "--untracked-files"], policy);
    match status.as_ref().and_then(|status| status.stdout.first()) {
        None => false,
        Some(b'!') => has('a', "--all"),
        Some(b'?') => has('a', "--all") || has('u', "--include-untracked"),
        Some(_) => true,
    }
}

fn differs_at_target(cwd: &Path, arguments: &[&str], policy: &Path) -> bool {
    let Some(&target) = arguments.iter().rfind(|word| **word == "-" || !word.starts_with('-')) else { return false };
    let makes_branch = matches!(arguments, [.., "-b" | "-B" | "-c" | "-C", _]);
    let differs = |revision: &str| {
        let code = git(cwd, &["diff-tree", "-r", "--quiet", "HEAD", revision], policy)?.status.code()?;
        (code <= 1).then_some(code == 1)
    };
    let target = if target == "-" { "@{-1}" } else { target };
    // Git also takes a name for the remote branch of that name.
    !makes_branch && differs(target).or_else(|| differs(&format!("origin/{target}"))).unwrap_or(false)
}

fn git(cwd: &Path, arguments: &[&str], policy: &Path) -> Option<Output> {
    crate::git::command_in(cwd).args(arguments).arg("--").arg(policy).stdin(Stdio::null()).output().ok()
}
