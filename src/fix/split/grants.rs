//! Takes from the part that the model may start the grants that would let it run the later parts' steps unasked.

use serde_json::Value;

use crate::classify::document::Document;
use crate::claude::permission::{Call, Rule};
use crate::claude::safety::{ALLOWED_TOOLS, SafetyKeys};

/// The entries of a skill's `allowed-tools`, as written.
pub struct Grants {
    kept: Vec<String>,
    pub withheld: Vec<String>,
}

impl Grants {
    pub fn of(whole: &Document) -> Self {
        let calls = whole.steps.iter().flat_map(|step| step.call.iter().chain(step.variants.iter().map(|it| &it.1)));
        let calls: Vec<_> = calls.map(Call::new).collect();
        let allowed = SafetyKeys::read(&whole.file, &whole.frontmatter).allowed;
        let (withheld, kept) = allowed.into_iter().partition(|rule| calls.iter().any(|it| rule.pattern.catches(it)));
        let texts = |rules: Vec<Rule>| rules.into_iter().map(|rule| rule.pattern.text).collect();
        Self { kept: texts(kept), withheld: texts(withheld) }
    }

    /// What the first part's frontmatter needs.
    pub fn change(&self) -> Option<(&'static str, Value)> {
        let kept = if self.kept.is_empty() { Value::Null } else { self.kept.join(", ").into() };
        (!self.withheld.is_empty()).then_some((ALLOWED_TOOLS, kept))
    }
}
