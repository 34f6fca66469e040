//! Turns a command as a document writes it into one that an agent would run.

const PLAIN_VALUE: &str = "value";

/// `<branch name>` becomes `the-branch-name`, which is never the name of a build folder.
/// A redirection, which has a space or a path after its `<`, stays.
pub fn fill(command: &str) -> String {
    fill_with(command, |name| format!("the-{}", name.replace([' ', '|', '#'], "-")))
}

/// Puts a value that tells nothing for each placeholder, and for the skill's arguments.
pub fn fill_plainly(command: &str) -> String {
    let is_argument = |name: &str| name.starts_with("ARGUMENTS") || name.parse::<u8>().is_ok();
    let is_open = |word: &str| match word.strip_prefix('$') {
        Some(name) => is_argument(name.trim_matches(['{', '}'])),
        None => [('{', '}'), ('[', ']')].into_iter().any(|(open, close)| {
            let name = word.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
            name.is_some_and(|it| it.starts_with(char::is_alphabetic) && !it.contains([',', ':']))
        }),
    };
    let plain = |piece: &str| {
        let word = piece.trim_end().trim_matches(['"', '\'']);
        if is_open(word) { piece.replacen(word, PLAIN_VALUE, 1) } else { piece.to_owned() }
    };
    fill_with(command, |_| PLAIN_VALUE.into()).split_inclusive(char::is_whitespace).map(plain).collect()
}

fn fill_with(command: &str, value_of: impl Fn(&str) -> String) -> String {
    let mut filled = String::with_capacity(command.len());
    let mut rest = command;
    while let Some((before, after)) = rest.split_once('<') {
        filled.push_str(before);
        let is_name = |c: char| c.is_alphanumeric() || " -_./:|#@,".contains(c);
        let name = &after[..after.find(|c| !is_name(c)).unwrap_or(after.len())];
        let is_placeholder = name.starts_with(char::is_alphanumeric) && !name.ends_with(' ') && !filled.ends_with('<');
        if is_placeholder && after[name.len()..].starts_with('>') {
            filled.push_str(&value_of(name));
            rest = &after[name.len() + 1..];
        } else {
            filled.push('<');
            rest = after;
        }
    }
    filled + rest
}

#[test]
fn placeholders_become_words_and_redirections_stay() {
    assert_eq!(fill("git push origin <branch name>:<a|b>"), "git push origin the-branch-name:the-a-b");
    for command in ["mysql shop < dump.sql > log", "psql <<SQL >out", "sort <in.txt >out.txt"] {
        assert_eq!(fill(command), command);
    }
}
