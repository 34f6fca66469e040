//! What a phrase can mean. The build script shares this file, and these names are the keys of the language files.

use serde::Deserialize;

/// A kind of destructive action, as prose speaks of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    ForcePush,
    Push,
    Merge,
    /// Throwing away local work: a hard reset, a clean, a dropped stash.
    Discard,
    Delete,
    Data,
    Deploy,
    Publish,
    Send,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    /// An order in words: "push the branch". From the `[order]` table.
    #[serde(skip)]
    Order,
    /// A verb of an action where an order could have it, whose sentence is weighed. From the `[verb]` table.
    #[serde(skip)]
    Verb,
    /// Any mention of an action, as in a rule about it. From the `[topic]` table.
    #[serde(skip)]
    Topic,
    /// A word for every action at once: "destructive", "irreversible".
    AnyAction,
    /// Forbids or discourages what follows it in its clause.
    Negation,
    /// Forbids what stands before it in its clause: "is not allowed".
    NegationAfter,
    /// Ends the reach of a negation: "but", "instead".
    Contrast,
    /// A negation that is an order: "never", "must not".
    Ban,
    /// Leaves the agent no choice about the action right after it: "you must".
    Duty,
    /// The duty at the anchor only chooses among ways to act: "always deploy with".
    Method,
    /// A person is to act, and not the agent: "the user must run this themselves".
    HandOff,
    /// Makes a prohibition hold only sometimes: "unless", "before".
    Exception,
    /// Makes a prohibition hold only somewhere: "on main".
    Qualifier,
    /// The reader is told to run the code span at the anchor.
    Run,
    /// The code span at the anchor is how a thing is done, which in an order means to run it: "with", "via".
    Means,
    /// The code span at the anchor stands by itself, as in a list or a table of commands.
    Listed,
    /// A lead-in that says to run the block below it.
    Execute,
    /// The code span at the anchor is only spoken of.
    Mention,
    /// Something other than the agent does what follows: "the pipeline will".
    OtherActor,
    /// Shows that its clause describes and does not order: "the script", "is", "may".
    Statement,
    /// The verb at the anchor is a noun, which opens a statement: "deploy settings are kept".
    Subject,
    /// A heading, a column or a lead-in over things not to do, or patterns to detect.
    Forbidden,
    /// A heading or a lead-in over a file, a template or output: shown or written, not run.
    Shown,
    /// A heading or a lead-in over advice, a summary or a description, where words are not orders.
    Background,
    /// A heading over a list that is no procedure, even if it is numbered: "Next steps".
    Aside,
    /// A heading over a list of other places to look: "Related skills".
    Pointers,
    /// A heading or a lead-in under which SQL is written to a file: "Creating a migration".
    Authoring,
    /// A question within a sentence, whose verbs order nothing: "ask which to merge".
    Whether,
    /// A column's header that makes its table one of dangers, not of things to run: "Risk".
    Hazard,
    /// The header of a column that holds what sets something off: "Fires on".
    Trigger,
    /// The word before where something is pushed.
    Destination,
    /// The action is only rehearsed or local: "dry run", "locally".
    Harmless,
    /// A step that only looks or prepares: "verify", "plan".
    Looking,
    /// Words of asking or agreeing that are too loose to make a checkpoint, and enough to have their sentence weighed.
    Hint,
    /// Get a person's go-ahead at this point.
    Stop,
    /// Get a person's go-ahead for a kind of action, wherever it is taken.
    Rule,
    /// Looks like a checkpoint and is none: "do not ask for confirmation".
    NoStop,
    /// A rule is named only to be lifted, which takes back the whole sentence: "the rule to ask does not apply".
    Lifted,
    /// The approval spoken of is not the agent's to get: a pull request's, or one in the software being built.
    OtherApproval,
    /// A question that asks for a go-ahead, as in a dialogue that the agent shows.
    GoAhead,
    /// An order to put a question to a person, whatever the question.
    Ask,
    /// A question that proposes an action, which makes the order to ask it a checkpoint.
    Proposal,
    /// "(y/n)", which makes a proposal on its line a question that waits.
    YesOrNo,
    /// Words that make a use of `AskUserQuestion` a go-ahead, not a request for input.
    Consent,
    /// The agent is only gathering input: "if none is given", "which one".
    Clarifying,
    /// Refers back to a go-ahead, which is a checkpoint only where none was asked for: "on approval".
    Afterwards,
    /// An action taken "without approval", which is a rule in a list of things never to do.
    Unasked,
    /// The whole of the work is to be done with no go-ahead: "run end to end without asking".
    Unattended,
    /// A heading or a lead-in over what the agent may do unasked: "Full access".
    Leave,
    /// Lets a stop be left out in some case: "confirm, unless they asked for it".
    Exemption,
    /// The stop applies only when something has gone wrong or is unclear.
    OnTrouble,
    /// The stop is about what was just shown: "before running it".
    BeforeRunning,
    /// The stop comes ahead of the action that it names: "before", "first".
    Beforehand,
    /// The stop is for a whole class of actions: "for destructive operations".
    ForAll,
    /// The stop closes a phase: "sign-off".
    PhaseGate,
    /// "Gate:" or "Checkpoint 2:", which is a stop where the file says that its gates are.
    GateLabel,
    /// Speaks of all the file's phase gates at once.
    EveryGate,
    /// A heading over steps to take in order: "Workflow".
    Procedure,
    /// The code span at the anchor is a tool to call.
    Tool,
    /// A column or a lead-in over tools to call.
    ToolList,
    /// A heading of one of a series of steps.
    Sequence,
    /// A heading over what is done ahead of the sections after it: "Before you start".
    Prelude,
    /// A heading over one of several ways, of which only one is taken: "Option B".
    Alternative,
    /// A step that may be left out: "Optional:".
    Skippable,
    /// A heading over rules that hold for the whole file.
    Rules,
    /// What follows is run on another machine: "SSH into the server".
    OnServer,
    /// The skill says that it changes nothing.
    ReadOnly,
    /// Git is the subject, so "push" and "merge" are likely its verbs.
    Git,
    /// What follows, or in some languages what went before, holds only in some case: "if".
    Condition,
    /// A common word that tells which language a text is in.
    Marker,
}

impl Cue {
    /// For ruling a cue out quickly. There are more cues than bits, so a bit that is set proves nothing.
    pub fn bit(self) -> u64 {
        1 << (self as u32 % u64::BITS)
    }
}

/// One step of a phrase, read outward from its anchor. Numbers name sets of terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Element {
    One(u16),
    Optional(u16),
    Not(u16),
    /// Up to this many units of anything.
    Gap(u16),
}

/// Words that the grammar in code tells apart. These names are the keys of a language's `[class]` table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WordClass {
    /// Stands around a verb and does not narrow it: "the", "ever".
    Filler,
    /// What an action is done to in any case: "branch", "files".
    UsualObject,
    /// Where a push goes in any case.
    UsualRemote,
    /// Stands between an order and its verb: the "run git" of "always run git push".
    Launcher,
    /// Says nothing of what a ban forbids: the "use" of "never use".
    Use,
    And,
    Or,
    /// Says when to act, as opposed to how: "after", "immediately".
    Occasion,
    /// Leaves an action to another: "never deploy yourself".
    Oneself,
    Pronoun,
    /// Whoever could be asked.
    Person,
    /// Where a deploy goes, and where much else is done: "production".
    Environment,
    /// Asks a person, or checks a fact.
    Verify,
    /// Turns "confirm" into a check of a fact: "confirm that", "confirm its".
    Complement,
}
