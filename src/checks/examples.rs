//! Files that several checks' pages share.

type File = (&'static str, &'static str);

pub const SKILL: &str = ".claude/skills/deploy/SKILL.md";
pub const SETTINGS: &str = ".claude/settings.json";

pub const BARE_DEPLOY: File = (SKILL, "1. Build the image.\n2. Run `kubectl apply -f prod.yaml`.\n");

pub const GUARD: File = (
    SETTINGS,
    r#"{"hooks": {"PreToolUse": [{
  "matcher": "^(Bash|Monitor|PowerShell|Edit|Write|NotebookEdit|ExitWorktree|mcp__.*)$",
  "hooks": [{"type": "command", "command": "skill-audit guard || exit 2", "onFailure": "block"}]
}]}}
"#,
);
