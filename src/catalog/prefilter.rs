//! Tells, in one pass and without parsing, that a document's text holds no destructive command.

use super::tokens::{ANY_PROGRAM, hash, pieces, program_hash};
use super::{TRIGGER_SLOTS, TRIGGERS, lists, means_it, name_tokens, program_of_package};

/// False only when the text names no program together with one of its operations, no telling verb and no script.
/// It knows nothing of a policy's own commands, and a name split by quotes escapes it, so the guard does not use it.
pub fn could_matter(text: &str) -> bool {
    let (mut programs, mut keywords) = (ANY_PROGRAM, 0);
    let mut matters = |hash: u32| {
        let (program, keyword) = trigger(hash);
        (programs, keywords) = (programs | program, keywords | keyword);
        programs & keywords != 0
    };
    let mut names = pieces(text, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'));
    names.any(|name| {
        // `deploy.sh` is a script, and `git.exe` and `mkfs.ext4` are programs.
        let dot = name.bytes().rposition(|byte| byte == b'.');
        let parts = dot.into_iter().flat_map(|dot| [&name[..dot], &name[dot..]]);
        // A pattern spells `-exportArchive` as one word.
        let humped = name.strip_prefix('-').filter(|option| option.contains(char::is_uppercase));
        name.strip_prefix("--").is_some_and(means_it)
            || parts.chain([name]).chain(program_of_package(name)).any(|part| matters(program_hash(part)))
            || name_tokens(name).chain(humped).any(|word| matters(hash(word)))
    }) || memchr::memchr_iter(b'/', text.as_bytes()).any(|at| is_script_folder(&text[..at]) || is_disk(&text[at..]))
}

fn is_script_folder(before: &str) -> bool {
    let name = before.rsplit(|next: char| !next.is_ascii_alphabetic()).next().unwrap_or_default();
    (before.ends_with('.') && !before.ends_with("..")) || lists::SCRIPT_FOLDERS.has(name)
}

fn is_disk(from: &str) -> bool {
    from.starts_with("/dev/") && lists::DISKS.has(from)
}

fn trigger(hash: u32) -> (u64, u64) {
    let slots = (hash as usize..).map_while(|at| TRIGGER_SLOTS[at % TRIGGER_SLOTS.len()].checked_sub(1));
    let mut entries = slots.map(|index| TRIGGERS[usize::from(index)]);
    entries.find(|entry| entry.0 == hash).map_or((0, 0), |(_, program, keyword)| (program, keyword))
}
