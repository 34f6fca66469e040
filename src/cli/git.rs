//! What git would leave out of a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::paths;

pub fn checkout_of(path: &Path) -> Option<PathBuf> {
    paths::absolute(path).ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_path_buf)
}

/// Those that are ignored and not tracked. None where git cannot be asked.
pub fn ignored_among<'a>(files: impl Iterator<Item = &'a Path>) -> Vec<&'a Path> {
    let mut by_checkout = BTreeMap::<_, Vec<_>>::new();
    for (checkout, file) in files.filter_map(|file| Some((checkout_of(file)?, file))) {
        by_checkout.entry(checkout).or_default().push(file);
    }
    by_checkout.iter().filter_map(|(checkout, files)| ask_git(checkout, files)).flatten().collect()
}

fn ask_git<'a>(checkout: &Path, files: &[&'a Path]) -> Option<Vec<&'a Path>> {
    let name = |file: &Path| paths::real(file).into_os_string().into_encoded_bytes();
    let question = files.iter().map(|file| name(file)).collect::<Vec<_>>().join(&0);
    let mut git = crate::git::command_in(checkout);
    git.args(["check-ignore", "-z", "--stdin"]);
    let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut input = git.stdin.take()?;
    // Git answers while it reads, so a long question must not wait for room in the answer's pipe.
    std::thread::spawn(move || input.write_all(&question));
    let answer = git.wait_with_output().ok()?.stdout;
    let ignored: BTreeSet<_> = answer.split(|&byte| byte == 0).collect();
    Some(files.iter().copied().filter(|file| ignored.contains(&name(file)[..])).collect())
}
