//! What permission rules and tool lists do with a call.

use super::case::Case;
use super::{Gate, GateKind, Grant, Verdict};
use crate::claude::hook::PERMISSION_REQUEST;
use crate::claude::layout::{FileKind, Scope};
use crate::claude::permission::{self, Behavior, Call, Rule};
use crate::claude::tools;

/// The programs whose arguments the client checks against `Edit(…)` deny rules.
const FILE_WRITERS: [&str; 3] = ["rm", "rmdir", "mv"];
/// A longer command is not quoted in a gap.
const SHOWN_BYTES: usize = 100;
const AGENT_GAP: &str = "this binds the agent only: whoever called it can still take the step";

impl<'a> Case<'a> {
    /// The deny or ask rule that decides the call. Settings come before frontmatter, which lasts only a turn.
    pub fn strongest_rule(&self, call: &Call) -> Option<&'a Rule> {
        let catching = self.restrictions().filter(|rule| rule.pattern.catches(call) || protects_target(rule, call));
        catching.min_by_key(|rule| (rule.scope == Scope::Skill, rule.behavior != Behavior::Deny))
    }

    pub fn refuses(&self, rule: &Rule) -> bool {
        // Nobody is asked about inline shell: the skill fails to load.
        self.bound && (rule.behavior == Behavior::Deny || self.inline)
    }

    pub fn by_rule(&self, rule: &Rule, call: &Call) -> Verdict {
        let kind = match (rule.scope, rule.behavior) {
            (Scope::Skill, _) => GateKind::ToolList,
            (_, Behavior::Deny) => GateKind::DenyRule,
            _ => GateKind::AskRule,
        };
        Gate::new(kind, &rule.place, rule.scope).stops(self.rule_gap(rule, call))
    }

    fn rule_gap(&self, rule: &Rule, call: &Call) -> Option<String> {
        if rule.scope == Scope::Skill {
            let is_agent = self.file.document.file.kind == FileKind::Agent;
            return Some(
                if is_agent { AGENT_GAP } else { "`disallowed-tools` ends with the user's next message" }.into(),
            );
        }
        if !self.bound {
            return Some("the rule catches the usual command, but this step names none".into());
        }
        if !call.is_mcp() {
            return Some(match self.escaping_spelling(call) {
                Some(spelling) => format!("rules match text, so `{spelling}` gets past this one"),
                None if rule.pattern.specifier.is_none() => format!("the rule covers only the {} tool", call.tool),
                None => "rules match text, so a script that runs the same command gets past this one".into(),
            });
        }
        let answered = rule.behavior == Behavior::Ask && self.hooks_on(PERMISSION_REQUEST, call).next().is_some();
        answered.then(|| "a PermissionRequest hook can answer this rule's prompt in the user's place".into())
    }

    /// Another way to write the command that no rule catches.
    fn escaping_spelling(&self, call: &Call) -> Option<String> {
        let written = Some(self.written).filter(|line| line.len() <= SHOWN_BYTES && !line.contains('\n'))?;
        let reordered = [
            ("git ", "git -C . "),
            ("rm -rf ", "rm -fr "),
            ("kubectl ", "kubectl -v=0 "),
            ("terraform ", "terraform -chdir=. "),
        ];
        let respell = |line: &str| {
            let reordered = reordered.iter().map(|(from, to)| Some(format!("{to}{}", line.strip_prefix(from)?)));
            let nested = (call.tool == tools::BASH && !line.contains('\'')).then(|| format!("bash -c '{line}'"));
            reordered.chain([nested]).collect::<Vec<_>>()
        };
        // It is tried with its placeholders filled, and shown without.
        let escapes = |spelling: &String| self.strongest_rule(&Call::of(call.tool, spelling)).is_none();
        respell(call.line).into_iter().zip(respell(written)).find_map(|(tried, shown)| tried.filter(escapes).and(shown))
    }

    /// An agent cannot make a call for which it has no tool.
    pub fn by_agent_tools(&self, call: &Call) -> Option<Verdict> {
        let (listed, place) = self.file.keys.only_tools.as_ref()?;
        let can_call = listed.iter().any(|pattern| match pattern.tool.as_str() {
            _ if call.is_mcp() => pattern.names_tool(call.tool),
            tools::BASH | tools::POWERSHELL | "Monitor" | "*" => true,
            other => !self.bound && other.starts_with(tools::MCP_PREFIX),
        });
        (!can_call).then(|| Gate::new(GateKind::ToolList, place, Scope::Skill).stops(Some(AGENT_GAP.into())))
    }

    /// What takes the ordinary prompt away. Local settings count here: they can only make things worse.
    pub fn grant(&self, call: &Call) -> Option<Grant> {
        let config = &self.project.config;
        let from_settings = config
            .loaded()
            .flat_map(|file| &file.rules)
            .filter(|rule| rule.behavior == Behavior::Allow && !rule.pattern.is_skipped());
        let allowed: Vec<_> = self.file.keys.allowed.iter().chain(from_settings).collect();
        let bypass = || config.loaded().find_map(|file| file.bypass_by_default.clone()).map(Grant::Bypass);
        permission::granting(&allowed, call).cloned().map(Grant::Rule).or_else(bypass)
    }

    fn restrictions(&self) -> impl Iterator<Item = &'a Rule> {
        // Inline shell has run by the time that `disallowed-tools` starts to hold.
        let disallowed = self.file.keys.disallowed.iter().filter(|_| !self.inline);
        self.project.config.rules().filter(|rule| rule.behavior != Behavior::Allow).chain(disallowed)
    }
}

fn protects_target(rule: &Rule, call: &Call) -> bool {
    let writes = |words: &[String]| {
        words.split_first().is_some_and(|(program, arguments)| {
            FILE_WRITERS.contains(&program.as_str())
                && arguments.iter().any(|path| !path.starts_with('-') && rule.pattern.covers_path(path))
        })
    };
    // In the user's settings, `/data` starts from their own folder.
    let starts_elsewhere =
        |glob: &String| rule.scope == Scope::User && glob.starts_with('/') && !glob.starts_with("//");
    rule.behavior == Behavior::Deny
        && rule.pattern.tool == "Edit"
        && !rule.pattern.specifier.as_ref().is_some_and(starts_elsewhere)
        && call.words().any(writes)
}
