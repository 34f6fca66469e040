//! Expect scripts: the commands that they spawn, and what they type into each.

pub struct Session<'a> {
    pub line: usize,
    pub command: &'a str,
    pub typed: String,
}

pub fn sessions(text: &str) -> Vec<Session<'_>> {
    let mut sessions: Vec<Session> = Vec::new();
    for (line, code) in (1..).zip(text.lines().map(str::trim)).filter(|(_, code)| !code.starts_with('#')) {
        if let Some(rest) = after_word(code, "spawn").next() {
            let command = rest.split("; expect").next().unwrap_or(rest).trim_start_matches("-noecho ");
            sessions.push(Session { line, command, typed: String::new() });
        }
        let texts = after_word(code, "send").filter_map(|rest| rest.trim_start_matches(['-', ' ']).strip_prefix('"'));
        if let Some(session) = sessions.last_mut() {
            texts.for_each(|text| session.typed.extend([&*unquoted(text), "\n"]));
        }
    }
    sessions
}

/// What follows each use of a command.
fn after_word<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    let uses = code.match_indices(word).filter(|(at, _)| *at == 0 || code[..*at].ends_with([' ', '{', ';']));
    uses.filter_map(|(at, _)| code[at + word.len()..].strip_prefix(' '))
}

/// Up to the closing quote.
fn unquoted(text: &str) -> String {
    let mut characters = text.chars();
    let next = || match characters.next()? {
        '"' => None,
        '\\' => characters.next().map(|escaped| if matches!(escaped, 'r' | 'n') { '\n' } else { escaped }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
