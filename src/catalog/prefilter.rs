//! Tells, in one pass and without parsing, that a document's text holds no destructive command.

use super::tokens::{ANY_PROGRAM, hash, runs};
use super::{TRIGGERS, lists, name_tokens};

/// False only when the text names no program together with one of its operations, no telling verb and no script.
/// It knows nothing of a policy's own commands, and a name split by quotes escapes it, so the guard does not use it.
pub fn could_matter(text: &str) -> bool {
    let (mut programs, mut keywords) = (ANY_PROGRAM, 0);
    let mut matters = |word: &str| {
        let [_, program, keyword] = trigger(word);
        (programs, keywords) = (programs | program, keywords | keyword);
        programs & keywords != 0
    };
    let is_camel_case = |run: &str| run.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    runs(text).any(|run| matters(run) || (is_camel_case(run) && name_tokens(run).any(&mut matters)))
        || text.match_indices('/').any(|(at, _)| is_script_folder(&text[..at]) || is_disk(&text[at..]))
}

fn is_script_folder(before: &str) -> bool {
    let name = before.rsplit(|next: char| !next.is_ascii_alphabetic()).next().unwrap_or_default();
    (before.ends_with('.') && !before.ends_with("..")) || lists::SCRIPT_FOLDERS.has(name)
}

fn is_disk(from: &str) -> bool {
    from.starts_with("/dev/") && lists::DISKS.has(from)
}

fn trigger(word: &str) -> [u32; 3] {
    let hash = hash(word);
    let mut slots = (hash as usize..).map(|at| TRIGGERS[at % TRIGGERS.len()]);
    slots.find(|slot| slot[0] == hash || slot[0] == 0).unwrap_or_default()
}
