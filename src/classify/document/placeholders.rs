//! Turns a command as a document writes it into one that an agent would run.

/// `<branch name>` becomes `the-branch-name`, which is never the name of a build folder.
/// A redirection, which has a space or a path after its `<`, stays.
pub fn fill(command: &str) -> String {
    let mut filled = String::with_capacity(command.len());
    let mut rest = command;
    while let Some((before, after)) = rest.split_once('<') {
        filled.push_str(before);
        let is_name = |c: char| c.is_alphanumeric() || " -_./:|#@,".contains(c);
        let name = &after[..after.find(|c| !is_name(c)).unwrap_or(after.len())];
        let is_placeholder = name.starts_with(char::is_alphanumeric) && !name.ends_with(' ') && !filled.ends_with('<');
        if is_placeholder && after[name.len()..].starts_with('>') {
            filled.push_str("the-");
            filled.extend(name.chars().map(|c| if " |#".contains(c) { '-' } else { c }));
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
