//! What a check is, and what it reports.

use serde::{Deserialize, Serialize};

use super::Weight;
use crate::enforce::AssessedProject;
use crate::source::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A check and its page. `explain`, SARIF help and the docs all show this text.
#[derive(Debug)]
pub struct Check {
    pub id: &'static str,
    pub severity: Severity,
    /// When it fires, in one sentence.
    pub what: &'static str,
    /// The harm and the remedy, as Markdown.
    pub why: &'static str,
    pub before: Example,
    pub after: Example,
    pub run: fn(&AssessedProject, &mut Vec<Finding>),
}

/// A small project, as pairs of path and content.
pub type Example = &'static [(&'static str, &'static str)];

#[derive(Debug, Clone)]
pub struct Finding {
    pub check: &'static Check,
    pub severity: Severity,
    pub message: String,
    pub primary: Label,
    /// The checkpoint, the rule responsible, the scripts on the way, and folded repeats.
    pub related: Vec<Label>,
    /// The one setting at fault, where mending it settles this finding and its like in other files.
    pub cause: Option<Place>,
    /// The one thing to do.
    pub help: String,
    /// The help shows how to mend every finding with this label, so it need not be said for each.
    pub help_is_example: bool,
    /// The help says that `fix` would gate its step.
    pub offers_gate: bool,
    /// An edit that mends it, where there is a safe one.
    pub edit: Option<Edit>,
    /// Its step may be none.
    pub doubtful: bool,
    /// That of its step. The heaviest of a file's repeats heads them.
    pub weight: Weight,
}

#[derive(Debug, Clone)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Edit {
    pub place: Place,
    pub replacement: String,
}

impl Check {
    /// What, why, before and after, as Markdown.
    pub fn page(&self) -> String {
        let example = |heading: &str, files: &[(&str, &str)]| {
            let files =
                files.iter().map(|(path, content)| format!("\n\n`{path}`\n\n````\n{}\n````", content.trim_end()));
            format!("### {heading}{}", files.collect::<String>())
        };
        [self.what, self.why, &example("Before", self.before), &example("After", &self.changed())].join("\n\n")
    }

    /// The files of `after` that are new or differ.
    pub fn changed(&self) -> Vec<(&'static str, &'static str)> {
        self.after.iter().copied().filter(|file| !self.before.contains(file)).collect()
    }

    pub fn finding(&'static self, place: &Place, message: impl Into<String>) -> Finding {
        Finding {
            check: self,
            severity: self.severity,
            message: message.into(),
            primary: Label { place: place.clone(), text: String::new() },
            related: Vec::new(),
            cause: None,
            help: String::new(),
            help_is_example: false,
            offers_gate: false,
            edit: None,
            doubtful: false,
            weight: Weight::default(),
        }
    }
}

impl Finding {
    /// The primary label, then the related ones.
    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        std::iter::once(&self.primary).chain(&self.related)
    }

    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.primary.text = text.into();
        self
    }

    pub fn related(mut self, place: &Place, text: impl Into<String>) -> Self {
        self.related.push(Label { place: place.clone(), text: text.into() });
        self
    }

    /// A related place that is the cause.
    pub fn caused_by(self, place: &Place, text: impl Into<String>) -> Self {
        Self { cause: Some(place.clone()), ..self.related(place, text) }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    pub fn offering_gate(self, help: impl Into<String>) -> Self {
        Self { offers_gate: true, ..self.help(help) }
    }
}
