//! The `*` patterns of policies and permission rules. Letter case counts.

/// Whether `text` fits `pattern`, where `*` stands for any run of characters.
pub fn fits(pattern: &str, text: &str) -> bool {
    fits_with(pattern, text, |_| true)
}

/// Whether `words` are the pattern's words and no others.
///
/// This is how a command is let through, so `*` stands only for a plain name: never for an option,
/// a refspec (`x:main`, `+x`), a parent folder or anything that the shell has yet to expand.
pub fn spells_out(pattern: &str, words: &[String]) -> bool {
    let plain = |run: &str| !run.contains("..") && run.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let same = |(wanted, word): (&str, &String)| {
        let [wanted, word] = [wanted, word].map(|text| text.strip_prefix("./").unwrap_or(text));
        wanted.starts_with('-') == word.starts_with('-') && fits_with(wanted, word, plain)
    };
    pattern.split_whitespace().count() == words.len() && pattern.split_whitespace().zip(words).all(same)
}

fn fits_with(pattern: &str, text: &str, allowed: impl Fn(&str) -> bool) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut text) = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail)) else { return false };
    for piece in middle.split('*') {
        match text.split_once(piece) {
            Some((skipped, after)) if allowed(skipped) => text = after,
            _ => return false,
        }
    }
    allowed(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_run() {
        assert!(fits("mcp__*__delete_*", "mcp__db__delete_rows") && fits("*", "") && fits("a*a", "aa"));
        assert!(!fits("a*a", "a") && !fits("mcp__db", "mcp__db__drop"));
    }

    #[test]
    fn a_command_is_spelt_out_only_by_plain_names() {
        let spelt = |pattern, line: &str| spells_out(pattern, &line.split(' ').map(String::from).collect::<Vec<_>>());
        assert!(spelt("git push origin feature/*", "git push origin feature/ui/dark-mode"));
        for tail in ["feature/x main", "feature/x:main", "+feature/x", "feature/$B", "feature/x -f", "feature/../main"]
        {
            assert!(!spelt("git push origin feature/*", &format!("git push origin {tail}")), "{tail}");
        }
        assert!(!spelt("git push origin *", "git push origin --mirror"));
    }
}
