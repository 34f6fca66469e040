//! The types that the client demands of known keys. Unknown keys are harmless.

use crate::parse::tree::{Entry, Node};

/// The type of each key of an object.
pub type Schema = fn(&str) -> Option<Type>;

#[derive(Debug, Clone, Copy)]
pub enum Type {
    Bool,
    Text,
    Url,
    Number,
    Fraction,
    Positive,
    Count,
    List,
    Texts,
    OneOf(&'static [&'static str]),
    /// An object, and the keys that it must have.
    Object(Schema, &'static [&'static str]),
    Either(&'static [Type; 2]),
}

const ANY_OBJECT: Type = Type::Object(|_| None, &[]);
const TEXT_OR_TEXTS: Type = Type::Either(&[Type::Text, Type::Texts]);
const DISABLE: Type = Type::OneOf(&["disable"]);
const SHELL: Type = Type::OneOf(&["bash", "powershell"]);

impl Type {
    fn admits(self, node: &Node) -> bool {
        match self {
            Self::Bool => node.as_bool().is_some(),
            Self::Text => node.as_str().is_some(),
            Self::Url => node.as_str().is_some_and(is_a_url),
            Self::Number => node.as_number().is_some(),
            Self::Fraction => node.as_number().is_some_and(|number| (0.0..=1.0).contains(&number)),
            Self::Positive => node.as_number().is_some_and(|number| number > 0.0),
            Self::Count => node.as_number().is_some_and(|number| number > 0.0 && number.fract() == 0.0),
            Self::List => node.is_list(),
            Self::Texts => node.is_list() && node.items().iter().all(|item| item.as_str().is_some()),
            Self::OneOf(words) => node.as_str().is_some_and(|word| words.contains(&word)),
            Self::Object(_, needed) => node.is_map() && needed.iter().all(|key| node.get(key).is_some()),
            Self::Either(kinds) => kinds.iter().any(|kind| kind.admits(node)),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Bool => "an unquoted `true` or `false`".into(),
            Self::Text => "a string".into(),
            Self::Url => "a full URL".into(),
            Self::Number => "an unquoted number".into(),
            Self::Fraction => "a number from 0 to 1".into(),
            Self::Positive => "an unquoted number above zero".into(),
            Self::Count => "a whole number above zero".into(),
            Self::List => "a list".into(),
            Self::Texts => "a list of strings".into(),
            Self::OneOf([word]) => format!("`{word}`"),
            Self::OneOf(words) => format!("one of `{}`", words.join("`, `")),
            Self::Object(_, []) => "an object".into(),
            Self::Object(_, needed) => format!("an object with `{}`", needed.join("` and `")),
            Self::Either(kinds) => kinds.map(Self::describe).join(", or "),
        }
    }
}

/// No variable is filled in, so one cannot stand for the scheme or the port.
fn is_a_url(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, rest)| {
        let authority = rest.trim_start_matches('/').split('/').next().unwrap_or_default();
        !scheme.contains('$') && !authority.rsplit('@').next().unwrap_or_default().contains(":$")
    })
}

/// The entries of an object, at any depth, that have the wrong type, and the type that each must have.
pub fn mistyped(object: &Node, schema: Schema) -> Vec<(&Entry, Type)> {
    let known = object.entries().iter().filter_map(|entry| Some((entry, schema(&entry.key)?)));
    let faults = known.flat_map(|(entry, kind)| match kind {
        _ if !kind.admits(&entry.node) => vec![(entry, kind)],
        Type::Object(inner, _) | Type::Either(&[Type::Object(inner, _), _]) => mistyped(&entry.node, inner),
        _ => Vec::new(),
    });
    faults.collect()
}

const BOOL_KEYS: &str = "agentPushNotifEnabled allowManagedHooksOnly allowManagedMcpServersOnly \
    allowManagedPermissionRulesOnly alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled \
    autoScrollEnabled autoUploadSessions awaySummaryEnabled axScreenReader bashEditDiffEnabled channelsEnabled \
    disableAgentView disableAllHooks disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources \
    disableRemoteControl disableReplyCheck disableSideloadFlags disableSkillShellExecution disableWorkflows \
    enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode fastModePerSessionOptIn \
    fileCheckpointingEnabled forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy includeGitInstructions \
    inputNeededNotifEnabled isolatePeerMachines precomputeCompactionEnabled prefersReducedMotion \
    promptSuggestionEnabled remoteControlAtStartup respectGitignore showClearContextOnPlanAccept showMessageTimestamps \
    showThinkingSummaries showTurnDuration skipAutoPermissionPrompt skipDangerousModePermissionPrompt \
    skipWebFetchPreflight skipWorkflowUsageWarning spinnerTipsEnabled switchModelsOnFlag syntaxHighlightingDisabled \
    terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled totalTokensReminderAfterUserTurn \
    useAutoModeDuringPlan verbose voiceEnabled wslInheritsWindowsSettings";
const TEXT_KEYS: &str = "$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh \
    awsCredentialExport claudeMd customHeadersHelper daemonColdStart defaultView downloadsMirrorUrl feedbackDrafts \
    gcpAuthRefresh language managedSourcesBehavior minimumVersion model modelCatalogPublicKey modelCatalogUrl \
    otelHeadersHelper outputStyle parentSettingsBehavior plansDirectory pluginTrustMessage prUrlTemplate \
    proxyAuthHelper requiredMaximumVersion requiredMinimumVersion totalTokensReminder";
const TEXTS_KEYS: &str = "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements \
    disabledMcpjsonServers enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars";
const OBJECT_KEYS: &str = "env pluginConfigs";

const SANDBOX_BOOL_KEYS: &str = "allowAppleEvents allowManagedExcludedCommandsOnly allowNestedUserNamespaces \
    allowUnsandboxedCommands autoAllowBashIfSandboxed enableWeakerNestedSandbox enableWeakerNetworkIsolation enabled \
    failIfUnavailable";

fn among(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known == key)
}

/// A plugin's manifest. The client lets its descriptive keys, such as `author`, have any type.
pub fn manifest(key: &str) -> Option<Type> {
    const OBJECTS: Type = Type::Object(|_| Some(ANY_OBJECT), &[]);
    const PATHS: Type = Type::Either(&[Type::Text, Type::List]);
    const OPTION: Type = Type::Object(|_| None, &["type", "title", "description"]);
    Some(match key {
        "version" => Type::Text,
        "agents" | "skills" | "outputStyles" => TEXT_OR_TEXTS,
        "commands" => Type::Either(&[OBJECTS, TEXT_OR_TEXTS]),
        "mcpServers" | "lspServers" => Type::Either(&[OBJECTS, PATHS]),
        "hooks" => Type::Either(&[ANY_OBJECT, PATHS]),
        "dependencies" | "channels" => Type::List,
        "defaultEnabled" => Type::Bool,
        "settings" => ANY_OBJECT,
        "userConfig" => Type::Object(|_| Some(OPTION), &[]),
        _ => return None,
    })
}

pub fn plugin_hooks(key: &str) -> Option<Type> {
    (key == "description").then_some(Type::Text)
}

pub fn settings(key: &str) -> Option<Type> {
    Some(match key {
        "permissions" => Type::Object(permissions, &[]),
        "sandbox" => Type::Object(sandbox, &[]),
        "statusLine" => Type::Object(status_line, &["type", "command"]),
        "fileSuggestion" => Type::Object(status_line, &["type", "command"]),
        "autoMode" => Type::Object(|key| among("allow environment soft_deny", key).then_some(Type::Texts), &[]),
        "spinnerVerbs" => Type::Object(spinner_verbs, &["mode", "verbs"]),
        "worktree" => Type::Object(worktree, &[]),
        "remote" => Type::Object(|key| (key == "defaultEnvironmentId").then_some(Type::Text), &[]),
        "remoteTools" => Type::Object(remote_tools, &[]),
        "forceLoginOrgUUID" => TEXT_OR_TEXTS,
        "voice" => Type::Object(voice, &[]),
        "allowedChannelPlugins" | "blockedMarketplaces" | "sshConfigs" | "strictKnownMarketplaces" => Type::List,
        "attribution" => Type::Either(&[Type::Object(attribution, &[]), Type::Bool]),
        "enabledPlugins" => Type::Object(|_| Some(Type::Either(&[Type::Bool, Type::Texts])), &[]),
        "skillOverrides" => {
            Type::Object(|_| Some(Type::OneOf(&["on", "name-only", "user-invocable-only", "off"])), &[])
        }
        "cleanupPeriodDays" | "skillListingMaxDescChars" => Type::Count,
        "modelOverrides" => Type::Object(|_| Some(Type::Text), &[]),
        "totalTokensReminderBudget" => Type::Number,
        "feedbackSurveyRate" | "skillListingBudgetFraction" => Type::Fraction,
        "autoUpdatesChannel" => Type::OneOf(&["latest", "stable", "rc"]),
        "tui" => Type::OneOf(&["default", "fullscreen"]),
        "defaultShell" => SHELL,
        "disableAutoMode" | "disableDeepLinkRegistration" => DISABLE,
        _ if among(BOOL_KEYS, key) => Type::Bool,
        _ if among(TEXT_KEYS, key) => Type::Text,
        _ if among(TEXTS_KEYS, key) => Type::Texts,
        _ if among(OBJECT_KEYS, key) => ANY_OBJECT,
        _ => return None,
    })
}

fn permissions(key: &str) -> Option<Type> {
    const MODES: &[&str] = &["default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"];
    Some(match key {
        "allow" | "ask" | "deny" => Type::List,
        "blockReadsOutsideWorkingDirectories" | "blockWritesOutsideWorkingDirectories" | "denyInsteadOfPrompting" => {
            Type::Bool
        }
        "additionalDirectories" => Type::Texts,
        "defaultMode" => Type::OneOf(MODES),
        "disableAutoMode" | "disableBypassPermissionsMode" => DISABLE,
        _ => return None,
    })
}

fn sandbox(key: &str) -> Option<Type> {
    match key {
        "excludedCommands" => Some(Type::Texts),
        "ignoreViolations" => Some(ANY_OBJECT),
        "filesystem" => Some(Type::Object(sandbox_filesystem, &[])),
        "network" => Some(Type::Object(sandbox_network, &[])),
        _ => among(SANDBOX_BOOL_KEYS, key).then_some(Type::Bool),
    }
}

fn sandbox_filesystem(key: &str) -> Option<Type> {
    match key {
        "allowManagedReadPathsOnly" => Some(Type::Bool),
        _ => among("allowRead allowWrite denyRead denyWrite", key).then_some(Type::List),
    }
}

fn sandbox_network(key: &str) -> Option<Type> {
    match key {
        "deniedDomains" => Some(TEXT_OR_TEXTS),
        "httpProxyPort" | "socksProxyPort" => Some(Type::Number),
        "tlsTerminate" => Some(ANY_OBJECT),
        "allowAllUnixSockets" | "allowLocalBinding" | "allowManagedDomainsOnly" | "strictAllowlist" => Some(Type::Bool),
        _ => among("allowLocalPorts allowMachLookup allowUnixSockets allowedDomains trustGitOverSsh", key)
            .then_some(Type::List),
    }
}

fn remote_tools(key: &str) -> Option<Type> {
    match key {
        "allowUnattendedServing" | "allowWithoutSandbox" => Some(Type::Bool),
        "chatTools" => Some(Type::List),
        _ => None,
    }
}

fn spinner_verbs(key: &str) -> Option<Type> {
    match key {
        "mode" => Some(Type::OneOf(&["append", "replace"])),
        "verbs" => Some(Type::Texts),
        _ => None,
    }
}

fn worktree(key: &str) -> Option<Type> {
    match key {
        "baseRef" => Some(Type::OneOf(&["fresh", "head"])),
        "sparsePaths" | "symlinkDirectories" => Some(Type::Texts),
        _ => None,
    }
}

fn voice(key: &str) -> Option<Type> {
    match key {
        "mode" => Some(Type::OneOf(&["hold", "tap"])),
        "autoSubmit" | "enabled" => Some(Type::Bool),
        _ => None,
    }
}

fn status_line(key: &str) -> Option<Type> {
    match key {
        "type" => Some(Type::OneOf(&["command"])),
        "command" => Some(Type::Text),
        "padding" => Some(Type::Number),
        "hideVimModeIndicator" => Some(Type::Bool),
        _ => None,
    }
}

fn attribution(key: &str) -> Option<Type> {
    matches!(key, "commit" | "pr").then_some(Type::Text)
}

pub fn group(key: &str) -> Option<Type> {
    match key {
        "matcher" => Some(Type::Text),
        "hooks" => Some(Type::List),
        _ => None,
    }
}

pub fn handler(key: &str) -> Option<Type> {
    Some(match key {
        "type" => Type::OneOf(&["command", "prompt", "agent", "http", "mcp_tool"]),
        "if" | "statusMessage" => Type::Text,
        "once" => Type::Bool,
        "timeout" => Type::Positive,
        "onFailure" => Type::OneOf(&["block", "continue"]),
        _ => return None,
    })
}

/// The keys that only one type of handler has. On any other they are unknown, and so harmless.
pub fn own_keys(handler_type: Option<&str>) -> Schema {
    match handler_type {
        Some("command") => |key| match key {
            "command" | "rewakeMessage" => Some(Type::Text),
            "async" | "asyncRewake" => Some(Type::Bool),
            "args" => Some(Type::Texts),
            "shell" => Some(SHELL),
            _ => None,
        },
        Some("prompt" | "agent") => |key| among("prompt model", key).then_some(Type::Text),
        Some("mcp_tool") => |key| among("server tool", key).then_some(Type::Text),
        Some("http") => |key| match key {
            "url" => Some(Type::Url),
            "headers" => Some(Type::Object(|_| Some(Type::Text), &[])),
            "allowedEnvVars" => Some(Type::Texts),
            _ => None,
        },
        _ => |_| None,
    }
}

/// The keys that a handler of this type must have. The first says what it does.
pub fn needed_keys(handler_type: Option<&str>) -> &'static [&'static str] {
    match handler_type {
        None => &["type"],
        Some("prompt" | "agent") => &["prompt"],
        Some("http") => &["url"],
        Some("mcp_tool") => &["tool", "server"],
        Some(_) => &["command"],
    }
}
