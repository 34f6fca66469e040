//! Rakefiles: each task's prerequisites, and its block as a Ruby program. Blocks are told by their indentation.

use super::Tasks;

pub fn rakefile(text: &str) -> Tasks {
    let includes = vec!["lib/tasks/*.rake".into(), "lib/tasks/*/*.rake".into(), "rakelib/*.rake".into()];
    let mut tasks = Tasks { default: Some("default".into()), is_code: true, includes, ..Tasks::default() };
    // The indentation and the name of each open namespace.
    let mut namespaces: Vec<(usize, &str)> = Vec::new();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        while namespaces.pop_if(|(outer, _)| !line.trim().is_empty() && indent(line) <= *outer).is_some() {}
        let header = line.split(" do").next().unwrap_or_default();
        let mut words = header
            .split(|next: char| !next.is_alphanumeric() && !"_-:".contains(next))
            .map(|word| word.trim_matches(':'))
            .filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some("namespace"), Some(name)) => namespaces.push((indent(line), name)),
            (Some("task"), Some(name)) => {
                let within = |name: &str| namespaces.iter().map(|it| it.1).chain([name]).collect::<Vec<_>>().join(":");
                let task = tasks.by_name.entry(within(name)).or_default();
                task.needs.extend(words.flat_map(|need| [within(need).into(), need.into()]));
                // The first line stands where the task's header does.
                let mut program = "#!/usr/bin/env ruby".to_owned();
                // A block that is not indented lasts until the next task.
                let is_flat = header != line
                    && lines
                        .peek()
                        .is_some_and(|(_, next)| indent(next) == indent(line) && !matches!(next.trim(), "" | "end"));
                let is_inside = |next: &str| {
                    let opens_another = matches!(next.split_whitespace().next(), Some("task" | "desc" | "namespace"));
                    next.trim().is_empty()
                        || indent(next) > indent(line)
                        || (is_flat && indent(next) == indent(line) && !opens_another)
                };
                while let Some((_, inner)) = lines.next_if(|(_, next)| is_inside(next)) {
                    program.extend(["\n", inner]);
                }
                task.commands.push((index + 1, program));
            }
            _ => {}
        }
    }
    tasks
}
