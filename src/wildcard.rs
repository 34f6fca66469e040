//! Patterns in which `*` stands for any run of characters.

/// Letter case counts, as it does in permission rules and in the shell.
pub fn fits(pattern: &str, text: &str) -> bool {
    fits_with(pattern, text, u8::eq, |_| true)
}

/// Blind to ASCII letter case.
pub fn fits_any_case(pattern: &str, text: &str) -> bool {
    fits_with(pattern, text, u8::eq_ignore_ascii_case, |_| true)
}

/// Whether `words` are the pattern's words and no others.
///
/// This is how a command is let through, so `*` stands only for a plain name: never for an option,
/// a refspec (`x:main`, `+x`), a parent folder or anything that the shell has yet to expand.
pub fn spells_out(pattern: &str, words: &[String]) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-/".contains(&byte);
    let same = |(wanted, word): (&str, &String)| {
        let [wanted, word] = [wanted, word].map(|text| text.strip_prefix("./").unwrap_or(text));
        wanted.starts_with('-') == word.starts_with('-')
            && wanted.matches("..").count() == word.matches("..").count()
            && fits_with(wanted, word, u8::eq, is_plain)
    };
    pattern.split_whitespace().count() == words.len() && pattern.split_whitespace().zip(words).all(same)
}

fn fits_with(pattern: &str, text: &str, same: impl Fn(&u8, &u8) -> bool, star_takes: impl Fn(u8) -> bool) -> bool {
    let (mut pattern, mut text) = (pattern.as_bytes(), text.as_bytes());
    // What follows the last star, and the text that the star has not taken.
    let mut retry: Option<(&[u8], &[u8])> = None;
    while let [byte, later_text @ ..] = text {
        (pattern, text) = match (pattern, retry) {
            ([b'*', later @ ..], _) => *retry.insert((later, text)),
            ([wanted, later @ ..], _) if same(wanted, byte) => (later, later_text),
            (_, Some((after_star, [taken, left @ ..]))) if star_takes(*taken) => *retry.insert((after_star, left)),
            _ => return false,
        };
    }
    pattern.iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_run() {
        assert!(fits("mcp__*__delete_*", "mcp__db__delete_rows") && fits("*", "") && fits("a*a", "aa"));
        assert!(!fits("a*a", "a") && !fits("mcp__db", "mcp__db__drop"));
        assert!(fits_any_case("Remove-*s", "remove-ITEMS") && !fits("-D", "-d"));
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
