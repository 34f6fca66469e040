//! Points a part's links and paths back at the folder of the skill that it was cut from.

use std::path::Path;

/// What may stand before a path that starts at a skill's own folder.
const SKILL_DIR: [&str; 4] = ["${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/", "./"];

/// `folder` is the old skill's. The parts are its siblings, so paths that lead out of it hold as they are.
pub fn repoint(text: &str, folder: &Path, root: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_edge = |letter: char| letter.is_whitespace() || "`'\"()<>[]|=,;*@，。、：（）".contains(letter);
    let mut out = String::new();
    for piece in text.split_inclusive(is_edge) {
        let word = piece.strip_suffix(is_edge).unwrap_or(piece);
        let anchor = SKILL_DIR.into_iter().find(|anchor| word.starts_with(anchor)).unwrap_or_default();
        let path = word[anchor.len()..].split('#').next().unwrap_or_default().trim_end_matches(['.', ':']);
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let is_variable = !matches!(anchor, "" | "./");
        let is_link = out.ends_with("](") || out.ends_with("]: ");
        let is_own = || path.contains(['.', '/']) && !path.starts_with(['.', '/']) && folder.join(&*path).exists();
        // Outside a link, a path that the project has too is taken to be the project's.
        if is_variable || (is_own() && (is_link || !root.join(&*path).exists())) {
            out += &format!("{}../{name}/{}", if is_variable { anchor } else { "" }, &piece[anchor.len()..]);
        } else {
            out += piece;
        }
    }
    out
}
