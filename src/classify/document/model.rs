//! What one Markdown file tells the agent to do, and where it tells it to stop.

use serde::Serialize;

use super::actions::Actions;
use crate::catalog::Category;
use crate::classify::command::{Basis, Effect, ToolCall};
use crate::claude::project::AgentFile;
use crate::parse::frontmatter::Frontmatter;
use crate::source::{Place, Span, Unreadable};

/// Ends each line that `fix` adds.
pub const MARKER: &str = "<!-- added by skill-audit -->";

#[derive(Debug, Clone)]
pub struct Document {
    pub file: AgentFile,
    pub frontmatter: Frontmatter,
    /// In the order of the text, as are the lists below.
    pub steps: Vec<Step>,
    pub checkpoints: Vec<Checkpoint>,
    pub prohibitions: Vec<Prohibition>,
    pub waivers: Vec<Waiver>,
    /// Where a skill says that it only reads.
    pub read_only_claim: Option<Place>,
    /// Where a skill that is named for a destructive action, and shows no step, speaks of that action.
    pub unseen_purpose: Option<Place>,
    /// Commands that could not be read, so are not known to be harmless.
    pub unreadable: Vec<Unreadable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Command,
    Script,
    Mcp,
    Prose,
}

/// How a step's effect is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// The catalog or the policy lists its command.
    Listed,
    /// It was found in a script or task that the step calls.
    Read,
    /// From a name, or from the text around a script that cannot be read.
    Guessed,
    /// From an order in words.
    Worded,
}

/// How the call that an agent sends may differ from a step's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variation {
    /// Without the other lines of its fence.
    LineAlone,
    /// With values that tell nothing in place of its placeholders.
    PlainValues,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub place: Place,
    pub form: Form,
    /// For an order in words, the operation is the usual one (`git.push`) or `prose.CATEGORY`, and `words` is empty.
    pub effect: Effect,
    /// The call that an obedient agent would make, placeholders filled with plain words. None for an order in words.
    pub call: Option<ToolCall>,
    /// Other calls that would carry the step out as well.
    pub variants: Vec<(Variation, ToolCall)>,
    /// The command line that the call stands in, where that holds more.
    pub command_line: Option<ToolCall>,
    /// Inline shell, which runs as the skill loads.
    pub inline: bool,
    /// The strongest of [`Document::checkpoints`] that covers this step.
    pub checkpoint: Option<usize>,
    /// It is a close call whether its checkpoint is meant for it.
    pub loosely_covered: bool,
    /// A standing rule in the project's instructions, or in a reference's SKILL.md, that covers it.
    pub project_rule: Option<Checkpoint>,
    /// Steps with the same number are taken in order, so one stop before the first covers them all.
    /// None in a command reference, where each entry stands alone.
    pub workflow: Option<usize>,
    /// Named among rules, or in a code span with no procedure, table, checkpoint or verb to it, so perhaps only spoken of.
    pub in_passing: bool,
    /// It ends a bullet that is only its label, as in a list of a project's commands.
    pub labelled: bool,
    /// It is a close call: it may be only spoken of, or harmless.
    pub doubtful: bool,
    /// It stands in a block of code.
    pub fenced: bool,
    /// It only sums up what a later step carries out.
    pub announces: bool,
}

impl Step {
    pub(super) fn new(place: Place, form: Form, effect: Effect, call: Option<ToolCall>) -> Self {
        Self {
            place,
            form,
            effect,
            call,
            variants: Vec::new(),
            command_line: None,
            inline: false,
            checkpoint: None,
            loosely_covered: false,
            project_rule: None,
            workflow: None,
            in_passing: false,
            labelled: false,
            doubtful: false,
            fenced: false,
            announces: false,
        }
    }

    pub fn evidence(&self) -> Evidence {
        match self.effect.basis {
            _ if self.form == Form::Prose => Evidence::Worded,
            _ if !self.effect.chain.is_empty() => Evidence::Read,
            Basis::Catalog | Basis::Policy => Evidence::Listed,
            Basis::Words | Basis::ScriptName | Basis::Text => Evidence::Guessed,
        }
    }

    /// The MCP tool, or the command with its placeholders as the file has them. None for an order in words.
    pub fn written(&self) -> Option<&str> {
        Some(match self.call.as_ref()? {
            ToolCall::Mcp { name, .. } => name,
            ToolCall::Shell { .. } if self.inline => self.place.excerpt.trim_start_matches('!').trim_matches('`'),
            ToolCall::Shell { .. } => &self.place.excerpt,
        })
    }
}

impl Document {
    pub fn checkpoint_of(&self, step: &Step) -> Option<&Checkpoint> {
        step.checkpoint.map(|index| &self.checkpoints[index])
    }

    /// The strongest checkpoint before a step, in this file or in the project's instructions.
    pub fn cover_of<'a>(&'a self, step: &'a Step) -> Option<&'a Checkpoint> {
        step.project_rule.iter().chain(self.checkpoint_of(step)).max_by_key(|checkpoint| checkpoint.kind)
    }

    /// Whether it is a close call that what [`Self::cover_of`] gives is meant for the step.
    pub fn covers_loosely(&self, step: &Step) -> bool {
        let is_by_place = |rule: &Checkpoint| rule.standing && rule.names_only_a_place;
        if step.effect.category == Category::Infra && self.cover_of(step).is_some_and(is_by_place) {
            return true;
        }
        match step.project_rule.as_ref().filter(|rule| self.checkpoint_of(step).is_none_or(|it| it.kind < rule.kind)) {
            Some(rule) => !rule.about.single_out(&step.effect),
            None => step.loosely_covered,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckpointKind {
    Prose,
    AskTool,
}

#[derive(Debug, Clone)]
pub struct Checkpoint {
    pub place: Place,
    pub kind: CheckpointKind,
    /// A rule about a kind of action, wherever that is taken. Otherwise a stop at this point of a workflow.
    pub standing: bool,
    /// A stop that closes a phase of work, such as a sign-off, as opposed to a passing question.
    pub phase_gate: bool,
    /// What a standing rule is about.
    pub(super) about: Actions,
    /// It is plain enough to be credited in other files, where nothing weighs it against the step.
    pub(super) reaches_other_files: bool,
    /// All that ties it to a deploy is a word such as "production".
    pub(super) names_only_a_place: bool,
}

/// An unconditional "never do this".
#[derive(Debug, Clone)]
pub struct Prohibition {
    pub place: Place,
    pub effect: Effect,
    /// A call that would break the rule.
    pub call: ToolCall,
    /// The rule quotes the command and puts no qualifier on it, so refusing that command is no guess.
    pub plain: bool,
}

/// `<!-- skill-audit: ignore CHECK -- reason -->`
#[derive(Debug, Clone)]
pub struct Waiver {
    pub place: Place,
    /// As written, so they may name no check.
    pub checks: Vec<String>,
    /// Empty where the author gave none.
    pub reason: String,
    /// The block that follows the comment, or the whole file.
    pub target: Span,
    pub file_wide: bool,
}
