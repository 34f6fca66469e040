//! Which phrase of `fix.toml` says what an effect does.

use crate::catalog::{Category, UNLISTED_FAMILY, name_tokens};
use crate::classify::command::{Basis, Effect};
use crate::classify::document::Step;
use crate::paths::file_name;

/// Whole categories. A reader cannot tell from them what will happen.
pub const VAGUE: [&str; 3] = ["vcs", "data", "infra"];
/// What an agent also does harmlessly, so that a rule on all of it would reach too far.
pub const EVERYDAY: [&str; 4] = ["files", "delete_data", "migrate", "send"];
/// Two phrases that have the same object, and the one that says both.
pub const SAID_AS_ONE: [([&str; 2], &str); 7] = [
    (["migrate", "reset_data"], "migrate_or_reset"),
    (["edit_release", "withdraw"], "withdraw"),
    (["edit_release", "release"], "release_or_edit"),
    (["only_restart", "stop"], "stop"),
    (["only_stop", "stop"], "stop"),
    (["only_stop", "only_restart"], "stop"),
    (["only_restart", "roll_back"], "restart"),
];

const CLOUDS: [&str; 7] = ["aws", "az", "cloud", "cluster", "gcloud", "hosting", "platform"];

fn has_part(effect: &Effect, parts: &[&str]) -> bool {
    effect.operation.split('.').any(|part| parts.contains(&part))
}

/// A rollback is carried out as a deploy, so only its script's name or its subcommand tells them apart.
fn is_rollback(effect: &Effect) -> bool {
    let scripts = effect.chain.iter().filter_map(|hop| hop.path.file_name()?.to_str());
    scripts.chain(effect.words.iter().take(2).map(String::as_str)).any(|name| name.contains("rollback"))
        || effect.words.get(2).is_some_and(|verb| verb == "rollback")
}

/// One operation stands for all that is done to a live host's containers.
fn does_to_a_container(effect: &Effect, verbs: &[&str]) -> bool {
    let is_by_purpose = effect.operation == "prose.deploy" && effect.words.first().is_some_and(|it| it == "docker");
    (effect.operation == "docker.deploy" || is_by_purpose)
        && effect.chain.is_empty()
        && effect.words.iter().any(|word| verbs.contains(&word.as_str()))
}

fn stops_a_container(effect: &Effect) -> bool {
    does_to_a_container(effect, &["stop", "kill", "rm", "down"])
}

/// One operation stands for deleting a remote's branches and its tags.
fn names_a_tag(effect: &Effect) -> bool {
    let is_a_version =
        |word: &str| word.strip_prefix('v').is_some_and(|it| it.starts_with(|next: char| !next.is_alphabetic()));
    let is_a_tag =
        |word: &str| is_a_version(word) || name_tokens(word).any(|it| matches!(&*it.to_lowercase(), "tag" | "tags"));
    effect.words.iter().any(|word| is_a_tag(word.trim_start_matches(':')))
}

/// One operation stands for all that is done to a release. Editing a draft into a release publishes it.
fn done_to_a_release(Effect { words, .. }: &Effect) -> &'static str {
    match words.get(2).map(String::as_str) {
        Some("delete" | "delete-asset") => "withdraw",
        Some("edit") if !words.iter().any(|word| word == "--draft=false") => "edit_release",
        _ => "release",
    }
}

/// One operation stands for changes to tables, users, rights and settings.
fn alters_a_table(effect: &Effect) -> bool {
    effect.words.iter().flat_map(|word| word.split(' ')).any(|word| word.eq_ignore_ascii_case("table"))
}

/// One operation stands for emptying a store and for refreshing a CDN's copies, which deletes no data.
fn only_invalidates(effect: &Effect) -> bool {
    effect.words.iter().flat_map(|word| name_tokens(word)).any(|it| matches!(it, "invalidate" | "invalidation"))
}

/// The key under `[actions]`, by the effect's category and the parts of its operation's id.
pub fn action(effect: &Effect) -> &'static str {
    let has = |parts: &[&str]| has_part(effect, parts);
    match effect.category {
        Category::Vcs if has(&["force"]) => "force_push",
        Category::Vcs if has(&["push"]) && has(&["delete"]) && names_a_tag(effect) => "vcs",
        Category::Vcs if has(&["push", "branch"]) && has(&["delete"]) => "delete_branch",
        // One operation stands for the tools that push and those that merge.
        Category::Vcs if has(&["mcp"]) && effect.words.first().is_some_and(|tool| tool.contains("merge")) => "merge",
        Category::Vcs if has(&["push"]) => "push",
        Category::Vcs if has(&["merge"]) => "merge",
        // In words, this also stands for deleting branches.
        Category::Vcs if has(&["prose"]) => "vcs",
        Category::Vcs if has(&["discard", "reset", "clean", "stash", "worktree"]) => "discard",
        Category::Vcs => "vcs",
        Category::Files if has(&["mirror"]) && effect.words.last().is_some_and(|it| it.contains(':')) => "deploy",
        Category::Files => "files",
        Category::Data if has(&["delete"]) && has(&CLOUDS) => "delete_infra",
        Category::Data if has(&["clear"]) && only_invalidates(effect) => "data",
        Category::Data if has(&["delete", "drop", "prune", "clear"]) => "delete_data",
        Category::Data if has(&["migrate", "push"]) || (has(&["alter"]) && alters_a_table(effect)) => "migrate",
        Category::Data => "data",
        Category::Infra if has(&["delete", "destroy", "uninstall"]) => "delete_infra",
        Category::Infra if has(&["rollout"]) && effect.words.iter().any(|word| word.ends_with("scale")) => "infra",
        Category::Infra if has(&["rollout"]) || is_rollback(effect) || does_to_a_container(effect, &["restart"]) => {
            "restart"
        }
        Category::Infra if stops_a_container(effect) => "infra",
        Category::Infra if has(&["deploy", "upgrade", "workflow"]) => "deploy",
        Category::Infra => "infra",
        Category::Publish => "publish",
        Category::Send if has(&["pay", "payment"]) => "pay",
        Category::Send => "send",
    }
}

/// The actions that an author's sentence speaks of. A verb may stand for several, unless its object picks one.
pub fn meant_by(said: &Effect) -> Vec<&'static str> {
    let word = |at: usize| said.words.get(at).map_or("", String::as_str);
    match (&*said.operation, word(0), word(1)) {
        ("prose.delete", _, "") => vec!["files", "delete_branch", "delete_data", "delete_infra"],
        ("prose.delete", _, "branch" | "branches") => vec!["delete_branch"],
        ("prose.delete", _, "worktree" | "worktrees") => vec!["discard"],
        ("prose.delete", _, "data" | "database" | "databases") => vec!["delete_data", "data"],
        ("prose.discard", ..) => vec!["vcs", "discard"],
        ("prose.data", "migration" | "migrations", _) => vec!["migrate"],
        ("prose.deploy", "infrastructure" | "cluster" | "scaling", _) => {
            vec!["infra", "deploy", "restart", "delete_infra"]
        }
        ("prose.deploy", "restart" | "rollback" | "roll", _) => vec!["restart"],
        _ => vec![action(said)],
    }
}

/// A program that is only named for pushing may push anything, but a bare "push" reads as git's.
pub fn is_other_push(effect: &Effect) -> bool {
    action(effect) == "push"
        && matches!(effect.basis, Basis::Words | Basis::ScriptName)
        && !effect.words.iter().any(|word| word.split(|it: char| !it.is_alphanumeric()).any(|part| part == "git"))
}

/// An unlisted program's deed that none of its words says outright: `create-transfer` need not be a payment.
pub fn is_inferred(effect: &Effect) -> bool {
    let verb = effect.operation.split_once('.').filter(|(family, _)| *family == UNLISTED_FAMILY).map(|it| it.1);
    verb.is_some_and(|verb| !effect.words.iter().any(|word| name_tokens(word).next() == Some(verb)))
}

/// The key under `[deeds]`, where one says more than the action does.
pub fn deed(effect: &Effect) -> Option<&'static str> {
    let has = |parts: &[&str]| has_part(effect, parts);
    let says = |verbs: &[&str]| effect.words.iter().any(|word| verbs.contains(&word.as_str()));
    let acts_on_a_service = has(&["stop", "rollout"]) || effect.operation == "docker.deploy";
    Some(match action(effect) {
        "merge" if has(&["forge"]) => "merge_request",
        "files" if has(&["disk"]) => "erase_disk",
        "vcs" if has(&["history"]) => "history",
        "data" if has(&["reset", "rollback"]) && !effect.words.iter().any(|it| it.contains("uninstall")) => {
            "reset_data"
        }
        "data" if has(&["restore", "update", "overwrite"]) => "overwrite_data",
        "data" if has(&["clear"]) => "cdn",
        "data" if has(&["insert"]) => "insert",
        "delete_data" if has(&["storage"]) && says(&["sync", "rsync"]) => "mirror",
        "infra" if has(&["settings", "secrets", "access"]) => "settings",
        "infra" if has(&["dns"]) => "dns",
        "infra" if has(&["kubectl", "sync"]) => "cluster",
        "infra" if effect.operation == "terraform.apply" => "provision",
        "infra" | "restart" if acts_on_a_service && says(&["restart"]) => "only_restart",
        "infra" if acts_on_a_service && says(&["stop"]) => "only_stop",
        "restart" if is_rollback(effect) || says(&["undo"]) => "roll_back",
        "infra" if has(&["stop", "shutdown"]) || stops_a_container(effect) => "stop",
        "publish" if has(&["withdraw"]) => "withdraw",
        "publish" if has(&["release"]) => done_to_a_release(effect),
        "publish" if effect.operation.starts_with("package.publish") => "package",
        "publish" if has(&["docker"]) => "image",
        _ => return None,
    })
}

/// The action or, where its words would be false of an effect, the deed.
pub fn kind(effect: &Effect) -> &'static str {
    deed(effect)
        .filter(|deed| matches!(*deed, "insert" | "mirror" | "cdn" | "edit_release"))
        .unwrap_or_else(|| action(effect))
}

/// Whether a step changes a service in the course of a script or task that is called only to deploy, such as
/// `./deploy.sh production`. The restart may be all that could be read of it.
pub fn is_part_of_a_deploy(step: &Step) -> bool {
    const NO_DEED: [&str; 10] = ["sh", "py", "js", "mjs", "ts", "env", "prod", "production", "staging", "live"];
    let is_called_to_deploy = |call: &str| {
        let mut words = call.split_whitespace().map(file_name).flat_map(name_tokens);
        words.any(|word| word == "deploy") && words.all(|word| NO_DEED.contains(&word))
    };
    !step.effect.chain.is_empty()
        && matches!(action(&step.effect), "infra" | "restart")
        && step.written().is_some_and(is_called_to_deploy)
}

/// The action that takes this one in, so that a list need not name both.
pub fn wider(key: &str) -> Option<&'static str> {
    match key {
        "force_push" => Some("push"),
        "delete_branch" | "discard" => Some("vcs"),
        "delete_data" | "migrate" => Some("data"),
        "delete_infra" | "restart" | "deploy" => Some("infra"),
        _ => None,
    }
}

/// Whether a script that does both would do the first only in the course of the second.
pub fn is_on_the_way(lesser: &str, purpose: &str) -> bool {
    match lesser {
        "files" => !matches!(purpose, "files" | "any"),
        "delete_data" | "overwrite_data" | "stop" | "only_stop" | "only_restart" => purpose == "deploy",
        _ => false,
    }
}
