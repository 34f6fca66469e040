//! The paths that the client protects. In some modes it drops a hook's `ask` for a call that touches one.
//!
//! The client's list grows, so this one is wider: a wrong guess here only turns a prompt into a refusal.

use std::path::{Component, Path};

use super::layout::CONFIG_DIR;

/// Protected even where the project itself lies inside one.
const FOLDERS: &str = ".git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn .config";
/// Every other hidden name is taken to be protected.
const ORDINARY_HIDDEN: &str = ".env .github .gitignore";
const NAME_STARTS: &str = "lefthook bunfig. prek. pyrightconfig. gradle-wrapper. maven-wrapper.";
const DEVICES: &str = "con prn aux nul com lpt";
/// The client takes each operand of these for a write, even one that is only read.
const FILE_COMMANDS: &str = "cp mv sed rm rmdir mkdir touch tee copy-item move-item";

pub fn is_protected(path: &Path, root: &Path) -> bool {
    let shared = path.components().zip(root.components()).take_while(|(ours, roots)| ours == roots).count();
    let name = |part: Component| part.as_os_str().to_string_lossy().to_lowercase();
    let names: Vec<_> = path.components().filter(|part| *part != Component::ParentDir).map(name).collect();
    let protects = |(at, name): (usize, &String)| match name.as_str() {
        CONFIG_DIR if names.get(at + 1).is_some_and(|next| next == "worktrees") && names.len() > at + 2 => false,
        _ => listed(FOLDERS, name) || is_odd(name) || (at >= shared && is_configuration(name)),
    };
    is_network(&path.to_string_lossy()) || names.iter().enumerate().any(protects)
}

/// The words of a simple command that the client checks as paths.
pub fn checked_operands(words: &[String]) -> impl Iterator<Item = String> {
    let program = words.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default().to_lowercase();
    let arguments = if listed(FILE_COMMANDS, &program) { &words[1..] } else { &[] };
    let is_script =
        move |word: &str| program == "sed" && ["s/", "s|", "s#"].iter().any(|start| word.starts_with(start));
    let operands = arguments.iter().filter(move |word| !word.starts_with('-') && !is_script(word));
    operands.map(|word| word.replace('\\', "/"))
}

/// Whether a redirection names a network path, a spelling that is lost once paths are made absolute.
pub fn redirects_to_network(command: &str) -> bool {
    command.split('>').skip(1).any(|target| is_network(target.trim_start_matches([' ', '\t', '"', '\'', '|', '&'])))
}

fn is_network(path: &str) -> bool {
    ["//", r"\\", "/net/", "/Network/"].iter().any(|start| path.starts_with(start))
}

fn is_configuration(name: &str) -> bool {
    let hidden = name.starts_with('.') && !listed(ORDINARY_HIDDEN, name);
    hidden || NAME_STARTS.split(' ').any(|start| name.starts_with(start))
}

/// A spelling that Windows reads as another file: `a.`, `PROGRA~1`, `x.nul`.
fn is_odd(name: &str) -> bool {
    let short = name.split('~').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let device = name.rsplit_once('.').is_some_and(|(_, end)| listed(DEVICES, end.trim_end_matches(char::is_numeric)));
    name.ends_with(['.', ' ']) || short || device
}

fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| entry == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_for_which_the_client_was_seen_to_drop_a_prompt_is_protected() {
        let root = Path::new("/home/.work/app");
        for path in [
            ".git/index.lock",
            ".Claude/log",
            ".npmrc",
            "web/.yarn/x",
            "lefthook-local.yml",
            "bunfig.toml",
            "a~1",
            "src/x.",
            "x.nul",
            "/home/.bashrc",
            "/net/a/b",
            "//a/b",
        ] {
            assert!(is_protected(&root.join(path), root), "{path}");
        }
        for path in ["src/main.rs", ".env", ".claude/worktrees/a/x", "/tmp/log", "../other", "."] {
            assert!(!is_protected(&root.join(path), root), "{path}");
        }
    }
}
