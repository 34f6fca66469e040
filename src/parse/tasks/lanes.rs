//! Fastfiles: lanes of Ruby, of which the actions, the shell commands and the other lanes are read.

use super::Tasks;

pub fn fastfile(text: &str) -> Tasks {
    let mut tasks = Tasks::default();
    let mut lane = None;
    for (index, line) in text.lines().map(str::trim).enumerate() {
        // `result = action(…)`
        let call =
            line.split_once(" = ").filter(|(name, _)| *name == leading_name(name)).map_or(line, |(_, call)| call);
        let name = leading_name(call);
        let rest = call[name.len()..].trim_start_matches([' ', '(', ':']);
        if matches!(name, "lane" | "private_lane" | "def") {
            lane = Some(tasks.by_name.entry(leading_name(rest).to_owned()).or_default());
        } else if let Some(lane) =
            lane.as_mut().filter(|_| !name.is_empty() && !call[name.len()..].starts_with([':', '.']))
        {
            lane.needs.push(name.into());
            let command = if name == "sh" { shell_text(rest) } else { format!("fastlane run {name}") };
            lane.commands.push((index + 1, command));
        }
    }
    tasks
}

fn leading_name(text: &str) -> &str {
    text.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next().unwrap_or_default()
}

/// `sh "a b"` and `sh("a", "b")` run the same.
fn shell_text(arguments: &str) -> String {
    let quote = arguments.chars().find(|next| matches!(next, '"' | '\'')).unwrap_or('"');
    arguments.split(quote).skip(1).step_by(2).collect::<Vec<_>>().join(" ").replace("#{", "${")
}
