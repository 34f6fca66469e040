//! Whether a variable of a PowerShell script holds what the script was given, and nothing else.

/// Any more are taken to be given.
const SWITCHES: usize = 16;

/// `parameters` is where the script's `param` block starts, if it has one.
pub fn is_first_argument(text: &str, name: &str, parameters: Option<usize>) -> bool {
    let text = text[parameters.unwrap_or(0)..].replace([' ', '\t', '\r'], "").to_ascii_lowercase();
    let name = name.to_ascii_lowercase();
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

/// The names of a script's switches that only an option of the same initial can set, in lower case.
pub fn switches(text: &str) -> Vec<String> {
    let text = text.replace([' ', '\t', '\r'], "").to_ascii_lowercase();
    let sets_otherwise = ["alias(", "-variable", "valuefrom", "[ref]", "invoke-expression", "iex", "position="];
    let is_sourcing = |line: &str| line.strip_prefix('.').is_some_and(|it| it.starts_with(['.', '$', '"', '\'', '(']));
    if sets_otherwise.iter().any(|sign| text.contains(sign)) || text.split(['\n', ';', '{']).any(is_sourcing) {
        return Vec::new();
    }
    let Some((head, _)) = text.split_once('{') else { return Vec::new() };
    let names = head.split("[switch]$").skip(1).take(SWITCHES).filter_map(|rest| rest.split(|it| !is_name(it)).next());
    let is_set =
        |name: &str| ["=", "}=", ",$", "in$", "in@"].iter().any(|sets| text.contains(&format!("{name}{sets}")));
    names.filter(|name| !name.is_empty() && !is_set(name)).map(str::to_owned).collect()
}

fn is_name(next: char) -> bool {
    next.is_ascii_alphanumeric() || next == '_'
}
