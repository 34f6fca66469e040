//! Where a text names a skill as a slash command.

use crate::claude::project::{AgentFile, Project};
use crate::discover;
use crate::fix::outline::{Kind, Outline};
use crate::parse::frontmatter;
use crate::source::Source;

/// How many mentions in other files are listed.
const LISTED: usize = 6;

pub fn rename(text: &str, old: &str, new: &str) -> String {
    let mut renamed = text.to_owned();
    for slash in find(text, old).into_iter().rev() {
        renamed.replace_range(slash + 1..=slash + old.len(), new);
    }
    renamed
}

/// A title names the part that it stands in, and not the one to start with.
pub fn retitle(text: &str, old: &str, own: &str) -> String {
    let outline = Outline::parse(text, frontmatter::body_start(text));
    let title = outline.top_level().find(|&block| outline.kind(block) != Kind::Html);
    let mut retitled = text.to_owned();
    if let Some(title) = title.filter(|&block| matches!(outline.kind(block), Kind::Heading(_))) {
        let span = outline.blocks[title].span.clone();
        retitled.replace_range(span.clone(), &rename(&text[span], old, own));
    }
    retitled
}

/// The first mention in each of the project's other skills, commands, agents and instructions, as `path:line`.
pub fn elsewhere(names: &[&str], own: &AgentFile, project: &Project) -> Vec<String> {
    let projects = discover::discover(&[project.root.join(".")], None).map(|it| it.projects).unwrap_or_default();
    let others = projects.iter().flat_map(|project| &project.files).filter(|file| file.absolute != own.absolute);
    let first_in = |file: &AgentFile| {
        let source = Source::read(&file.path).ok()?;
        names.iter().flat_map(|name| find(&source.text, name)).min().map(|slash| source.place(slash..slash).to_string())
    };
    others.filter_map(first_in).take(LISTED).collect()
}

/// The offset of each mention's slash. A path, a URL and a route such as `POST /deploy` are no mentions.
fn find(text: &str, name: &str) -> Vec<usize> {
    let continues_a_name = |letter: char| letter.is_ascii_alphanumeric() || "-_/".contains(letter);
    let (mut in_code, mut read) = (false, 0);
    let is_mention = |&slash: &usize| {
        in_code ^= text[read..slash].matches('`').count() % 2 == 1;
        read = slash;
        let (before, after) = (&text[..slash], &text[slash + 1 + name.len()..]);
        let starts_as_one = match in_code {
            true => before.ends_with('`') || before.trim_end_matches(' ').ends_with('\n'),
            false => {
                let is_route = ["GET ", "POST ", "PUT ", "PATCH ", "DELETE "].iter().any(|it| before.ends_with(it));
                !is_route
                    && !before.ends_with("](")
                    && !before.ends_with(|it| continues_a_name(it) || ".}>~".contains(it))
            }
        };
        starts_as_one && !after.strip_prefix(['.', ':']).unwrap_or(after).starts_with(continues_a_name)
    };
    text.match_indices(&format!("/{name}")).map(|(slash, _)| slash).filter(is_mention).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_slash_commands_are_renamed() {
        let kept = "POST /go, ./go, a/go, /go.sh, /go-on, /go/on, [a](/go), `cd /go`\n```\nls /go\n";
        let text = |name: &str| format!("Type /{name}. Or `/{name} now`, \"/{name}\"\n{kept}/{name} now\n```\n");
        assert_eq!(rename(&text("go"), "go", "go-prepare"), text("go-prepare"));
    }
}
