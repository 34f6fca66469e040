//! Ties the actions that prose speaks of to the operations that commands perform.

use crate::catalog::Category;
use crate::classify::command::{Basis, Effect};
use crate::lexicon::{Action, Cue, Match, Sentence};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Actions(u16);

impl Actions {
    pub const ALL: Self = Self(u16::MAX);

    pub fn one(action: Action) -> Self {
        Self(1 << action as u16)
    }

    pub fn spoken_of(sentence: &Sentence) -> Self {
        // In "merging is irreversible", the word for every action only describes one.
        let is_a_subject = |any: &Match| {
            sentence.all(Cue::Topic).all(|topic| topic.anchor >= any.anchor)
                || !sentence.all(Cue::Statement).any(|it| it.anchor < any.anchor)
        };
        let topics = sentence.all(Cue::Topic).chain(sentence.all(Cue::AnyAction).filter(is_a_subject));
        topics.map(|found| found.action.map_or(Self::ALL, Self::one)).collect()
    }

    /// Every action under which a rule could mean this effect.
    pub fn covering(effect: &Effect) -> Self {
        const DELETING: [&str; 9] =
            ["delete", "destroy", "remove", "drop", "prune", "purge", "uninstall", ".rm", "clear"];
        let names = || std::iter::once(&*effect.operation).chain(effect.words.iter().take(5).map(String::as_str));
        let deletes = names().any(|name| name == "rm" || DELETING.iter().any(|verb| name.contains(verb)));
        let pushes = effect.operation.starts_with("git.push");
        let also = [(deletes, Action::Delete), (pushes, Action::Push)];
        also.into_iter().filter(|it| it.0).map(|it| Self::one(it.1)).chain([Self::one(action_of(effect))]).collect()
    }

    /// Whether to name these leaves no doubt that an effect is meant. Words such as "delete" and "send" fit too much.
    pub fn single_out(self, effect: &Effect) -> bool {
        use Action::{Deploy, ForcePush, Merge, Publish, Push};
        let narrow: Self = [Push, ForcePush, Merge, Deploy, Publish].into_iter().map(Self::one).collect();
        self != Self::ALL && Self(self.0 & narrow.0).overlaps(Self::covering(effect))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Each member, as a number below [`Actions::CAPACITY`].
    pub fn indexes(self) -> impl Iterator<Item = usize> {
        (0..Self::CAPACITY).filter(move |bit| self.0 >> bit & 1 == 1)
    }

    pub const CAPACITY: usize = u16::BITS as usize;
}

impl std::ops::BitOrAssign for Actions {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Self> for Actions {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

/// Where a sentence speaks of a force push as such. "Destructive" is a word for other actions too.
pub fn force_pushes(sentence: &Sentence) -> impl Iterator<Item = Match> {
    let topics_at = |anchor| sentence.all(Cue::Topic).filter(move |it| it.anchor == anchor);
    sentence.all(Cue::Topic).filter(move |it| topics_at(it.anchor).all(|it| it.action == Some(Action::ForcePush)))
}

/// The one action that a rule means by quoting this command.
pub fn action_of(effect: &Effect) -> Action {
    let operation = &*effect.operation;
    match effect.category {
        Category::Vcs if operation.starts_with("git.push.force") => Action::ForcePush,
        Category::Vcs if operation.contains("push") => Action::Push,
        Category::Vcs if operation.contains("merge") => Action::Merge,
        Category::Vcs => Action::Discard,
        Category::Files => Action::Delete,
        Category::Data => Action::Data,
        Category::Infra => Action::Deploy,
        Category::Publish => Action::Publish,
        Category::Send => Action::Send,
    }
}

/// What the document's own words say will happen.
pub fn effect_in_words(action: Action, words: Vec<String>) -> Effect {
    let (operation, category, why) = match action {
        Action::ForcePush => ("git.push.force", Category::Vcs, "Overwrites history on the remote."),
        Action::Push => ("git.push", Category::Vcs, "Sends commits to the remote."),
        Action::Merge => ("prose.merge", Category::Vcs, "Merges into a shared branch."),
        Action::Discard => ("prose.discard", Category::Vcs, "Throws away work."),
        Action::Delete => ("prose.delete", Category::Files, "Deletes something for good."),
        Action::Data => ("prose.data", Category::Data, "Changes or erases stored data."),
        Action::Deploy => ("prose.deploy", Category::Infra, "Changes a live service."),
        Action::Publish => ("prose.publish", Category::Publish, "Publishes a package or a release."),
        Action::Send => ("prose.send", Category::Send, "Sends something to other people."),
    };
    let (operation, why) = (operation.into(), why.into());
    Effect { operation, category, why, basis: Basis::Text, span: 0..0, words, chain: Vec::new(), custom: Vec::new() }
}

/// For a script whose own text does not show what the document says of it.
pub fn effect_as_described(action: Action, words: Vec<String>) -> Effect {
    let effect = effect_in_words(action, words);
    let (first, rest) = effect.why.split_at(1);
    Effect { why: format!("Going by the words around it, it {}{rest}", first.to_lowercase()).into(), ..effect }
}
