//! The text of each part: its frontmatter, its share of the skill, and the sentences that tie it to the others.

use serde_json::Value;

use super::Original;
use super::grants::Grants;
use super::parts::Body;
use crate::claude::safety::USER_ONLY;
use crate::fix::files::{Draft, line_end};
use crate::fix::outline::Outline;
use crate::fix::wording::SplitWording;
use crate::fix::{Error, header};

pub struct Writer<'a> {
    pub names: Vec<String>,
    pub original: &'a Original,
    pub draft: &'a Draft,
    pub outline: &'a Outline<'a>,
    pub wording: &'a SplitWording,
    pub grants: Grants,
}

impl Writer<'_> {
    pub fn part(&self, index: usize, body: &Body) -> Result<String, Error> {
        let Self { names, wording, .. } = self;
        let typed: Vec<_> = names.iter().map(|name| self.original.typed(name)).collect();
        let (previous, next) = (index.checked_sub(1).map(|it| &typed[it]), typed.get(index + 1));
        let arguments = if self.outline.text.contains("$ARGUMENTS") { " $ARGUMENTS" } else { "" };
        let take_over = previous.map(|previous| naming(&wording.take_over, previous)).unwrap_or_default();
        let hand_over =
            |next: &String| naming(&wording.hand_over, next).replace("{command}", &format!("{next}{arguments}"));
        let hand_over = next.map(hand_over).unwrap_or_default();

        let keys = header::keys(self.outline.text);
        let mut changes = Vec::from_iter(keys.contains_key("name").then(|| ("name", Value::from(&*names[index]))));
        match previous {
            Some(previous) => changes.extend(user_only(naming(&wording.execute_description, previous))),
            None => changes.extend(keys.get("description").and_then(Value::as_str).map(|own| {
                (
                    "description",
                    naming(&wording.prepare_description, &typed[1]).replace("{description}", own.trim()).into(),
                )
            })),
        }
        changes.extend(self.grants.change().filter(|_| previous.is_none()));
        self.file(&changes, &[&body.opening, &take_over, &body.work, &hand_over, &body.closing])
    }

    pub fn signpost(&self) -> Result<String, Error> {
        let sentence = naming(&self.wording.signpost, &self.original.typed(&self.names[0]));
        self.file(&user_only(sentence.replace('`', "")), &[&sentence])
    }

    fn file(&self, changes: &[(&str, Value)], blocks: &[&str]) -> Result<String, Error> {
        let Outline { text, body_start, .. } = self.outline;
        let eol = line_end(text);
        let blocks = [&text[..*body_start]].into_iter().chain(blocks.iter().copied());
        let blocks: Vec<_> =
            blocks.map(|it| it.trim_start_matches(['\r', '\n']).trim_end()).filter(|it| !it.is_empty()).collect();
        let whole = blocks.join(&eol.repeat(2)) + eol;
        let edited = if changes.is_empty() { Some(whole) } else { header::rewritten(&whole, changes) };
        let unsafe_header = "has frontmatter that the client would not read as it is meant";
        edited.ok_or_else(|| Error::line(&self.draft.path, 1, unsafe_header, "Make it valid YAML"))
    }
}

fn user_only(description: String) -> [(&'static str, Value); 3] {
    [("description", description.into()), (USER_ONLY, true.into()), ("user-invocable", Value::Null)]
}

fn naming(sentence: &str, skill: &str) -> String {
    sentence.replace("{skill}", skill)
}
