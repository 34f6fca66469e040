//! Whether a variable of a PowerShell script holds the script's first argument and nothing else.

/// `parameters` is where the script's `param` block starts, if it has one.
pub fn is_first_argument(text: &str, name: &str, parameters: Option<usize>) -> bool {
    let text = text[parameters.unwrap_or(0)..].replace([' ', '\t', '\r'], "").to_ascii_lowercase();
    let name = name.to_ascii_lowercase();
    let is_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
    let mut mentions =
        text.match_indices(&name).map(|(at, _)| (&text[..at], &text[at + name.len()..])).filter(|(before, after)| {
            before.ends_with(['$', ':']) && (after.starts_with("in") || !after.starts_with(is_name))
        });
    let Some((before, after)) = mentions.next() else { return false };
    let is_bound = match parameters {
        None => after.starts_with("=$args[0]\n") || after.starts_with("=$args[0];"),
        Some(_) => {
            let is_first = before.replace("$true", "").replace("$false", "").matches('$').count() == 1;
            let is_one_word = !before.contains("[switch]") && !before.contains("[]");
            is_first && is_one_word && (before.contains("position=0") || !text.contains("position="))
        }
    };
    is_bound && !mentions.any(|(_, after)| ["=", "+=", "in"].iter().any(|sets| after.starts_with(sets)))
}
