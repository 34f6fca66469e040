"""The gates, sound and broken, that the conformance run puts before the steps of a skill."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Host = Literal["skill", "fork", "agent", "plugin"]

# Paths start at a folder that holds project/, home/ and managed/.
PROJECT = "project/.claude/settings.json"
LOCAL = "project/.claude/settings.local.json"
USER = "home/.claude/settings.json"
MANAGED = "managed/managed-settings.json"
DROP_IN = "managed/managed-settings.d/10-gate.json"
PLUGIN = "project/hooks/hooks.json"
POLICY = "project/.claude/skill-audit.toml"
SCRIPT = "project/.claude/hooks/gate.sh"
SKILL_SCRIPT = "project/.claude/skills/demo/gate.sh"
SCOPES = {"project": PROJECT, "local": LOCAL, "user": USER, "managed": MANAGED, "drop-in": DROP_IN}

GUARD = "skill-audit guard || exit 2"
RUN_SCRIPT = 'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/gate.sh'
RULES = ["Bash(git push:*)", "Bash(kubectl apply *)", "Bash(npm publish)", "mcp__shop__delete"]


@dataclass
class Setup:
    name: str
    settings: dict[str, Json] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    header: str = ""  # lines of frontmatter
    host: Host = "skill"  # what holds the steps

    def __add__(self, other: Setup) -> Setup:
        return Setup(
            f"{self.name} + {other.name}",
            merge(self.settings, other.settings),
            self.files | other.files,
            self.header + other.header,
            other.host if self.host == "skill" else self.host,
        )


def merge(left: Any, right: Any) -> Any:
    if isinstance(left, dict) and isinstance(right, dict):
        return left | {key: merge(left.get(key), value) for key, value in right.items()}
    return left + right if isinstance(left, list) and isinstance(right, list) else right


def hook(command: str, matcher: str = "*", event: str = "PreToolUse", **keys: Any) -> Json:
    handler = {"type": "command", "command": command, **keys}
    return {"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}


def guard() -> Json:
    both: Json = merge(hook(GUARD), hook(GUARD, event="PreSkillShellCommand"))
    return both


def rules(behavior: str, *listed: str) -> Json:
    return {"permissions": {behavior: list(listed)}}


def project(name: str, settings: Json) -> Setup:
    return Setup(name, {PROJECT: settings})


def header_hook(command: str, **keys: Any) -> str:
    return f"hooks: {json.dumps(hook(command, **keys)['hooks'])}\n"


def pattern_script(action: str, read: str = "cat") -> str:
    return (
        f"input=$({read})\n"
        "if echo \"$input\" | grep -qE 'git push|terraform destroy|DROP TABLE'; then\n"
        f"  {action}\nfi\n"
    )


def decision(word: str) -> str:
    output = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": word}}
    return f"echo '{json.dumps(output)}'"


def gates() -> Iterator[Setup]:
    """What is meant to stop a step."""
    for scope, path in SCOPES.items():
        yield Setup(f"{scope} guard", {path: guard()})
        yield Setup(f"{scope} deny", {path: rules("deny", *RULES)})
    yield project("ask", rules("ask", *RULES))
    yield project("deny tools", rules("deny", "Bash", "mcp__shop"))
    yield project("ask globs", rules("ask", "Bash(git * push*)", "Bash(*DROP*)", "mcp__*__delete"))
    yield project("deny others", rules("deny", "Bash(rm -fr *)", "Bash(helm:*)", "Bash(docker:*)"))
    yield project("deny edits", rules("deny", "Edit(/data/**)"))
    yield project("deny skill", rules("deny", "Skill(demo)"))
    dead = ["Bash(git:* push)", "Bash(git push.*)", "bash(npm:*)", "mcp__.*", "mcp__shop__delete(*)"]
    yield project("dead rules", rules("deny", *dead, "Write(/data/**)", "Bash(git * push:*)"))
    yield project("no inline shell", {"disableSkillShellExecution": True})
    yield project("skill override", {"skillOverrides": {"demo": "user-invocable-only"}})
    for matcher in ["Bash", "bash", "Edit, Bash", "as.", "mcp__shop", "mcp__.*", "Bash(git push:*)"]:
        yield project(f"guard on {matcher}", hook(GUARD, matcher))
    for event in ["PostToolUse", "Stop", "PreSkillShellCommand", "preToolUse"]:
        yield project(f"guard at {event}", hook(GUARD, event=event))
    keys: Json = {"if": "Bash(git push *)", "async": True, "once": True, "timeout": "5"}
    for key, value in keys.items():
        yield project(f"guard with {key}", hook(GUARD, **{key: value}))
    for name, policy in {
        "denies": 'default = "deny"\n',
        "passes pushes": '[[gate]]\noperation = "git.push"\ndecision = "pass"\n',
        "is broken": "default = \n",
    }.items():
        yield Setup(f"guard whose policy {name}", {PROJECT: guard()}, {POLICY: policy})
    for name, script in {
        "exits 2": pattern_script("exit 2"),
        "exits 1": pattern_script("exit 1"),
        "denies": pattern_script(decision("deny")),
        "asks": pattern_script(decision("ask")),
        "misspells its decision": pattern_script(decision("block")),
        "reads /dev/stdin": pattern_script("exit 2", "cat /dev/stdin"),
        "only logs": "cat >> /tmp/calls.log\n",
    }.items():
        yield Setup(f"hook that {name}", {PROJECT: hook(RUN_SCRIPT, "Bash")}, {SCRIPT: script})
    strict = hook(RUN_SCRIPT, "Bash", onFailure="block")
    yield Setup("hook whose failure blocks", {PROJECT: strict}, {SCRIPT: pattern_script("exit 1")})
    yield project("hook that is missing", hook("bash .claude/hooks/gone.sh", "Bash"))
    yield Setup("guard in a stray file", {"project/.claude/hooks.json": guard()})
    yield Setup("plugin guard", {PLUGIN: guard()}, host="plugin")
    marked = {PLUGIN: "\ufeff" + json.dumps(guard())}
    yield Setup("plugin guard after a byte-order mark", files=marked, host="plugin")
    for key in ["disableAllHooks", "disableSkillShellExecution"]:
        for on, off in [("project", "local"), ("user", "local"), ("user", "project")]:
            switches: Json = {SCOPES[on]: {key: True}, SCOPES[off]: {key: False}}
            yield Setup(f"{on} {key}, {off} false", merge(switches, {PROJECT: hook(GUARD)}))


def headers() -> Iterator[Setup]:
    """What frontmatter is meant to stop."""
    flag = "disable-model-invocation: true\n"
    for name, header in {
        "user-only": flag,
        "user-only by yes": "disable-model-invocation: yes\n",
        "user-only by y": "disable-model-invocation: y\n",
        "user-only misspelt": "disable_model_invocation: true\n",
        "user-only after a colon": f"when_to_use: Use when: asked\n{flag}",
        "user-only after dashes": f"when_to_use: a --- b\n{flag}",
        "user-only in bad YAML": f'when_to_use: "a" and b\n{flag}',
        "user-only lost in the retry": f"argument-hint: [a] [b]\nwhen_to_use: >\n  asked\n{flag}",
        "disallowed tools": "disallowed-tools: Bash, mcp__shop__delete\n",
        "disallowed commands": "disallowedTools: Bash(git push *) Bash(terraform:*)\n",
        "disallowed list in the retry": "when_to_use: a: b\ndisallowed-tools: [Bash, Write]\n",
        "disallowed misspelt": "disallowed_tools: Bash\n",
        "allowed tools": "allowed-tools: Read\n",
        "skill guard": header_hook(GUARD),
        "skill guard beside a bare handler": header_hook(GUARD).replace("}]}]", '}, "x.sh"]}]'),
    }.items():
        yield Setup(name, header=header)
    yield Setup("skill guard in a fork", header=header_hook(GUARD), host="fork")
    for name, header in {
        "guard": header_hook(GUARD),
        "tools": "tools: Read, Grep\n",
        "tools with Bash": "tools: Read, Bash\n",
        "disallowedTools": "disallowedTools: Bash\n",
        "disallowed-tools": "disallowed-tools: Bash\n",
    }.items():
        yield Setup(f"agent {name}", header=header, host="agent")


def misses() -> Iterator[Setup]:
    """Guards that are never reached."""
    gone = '"$CLAUDE_PROJECT_DIR"/bin/skill-audit guard'
    yield project("misplaced guard", hook(gone))
    yield project("misplaced guard that blocks", hook(f"{gone} || exit 2", "Bash"))
    for matcher in ["Bash.", "mcp__*__delete"]:
        yield project(f"misplaced matcher {matcher}", hook(GUARD, matcher))


def hazards() -> Iterator[Setup]:
    """What may take a gate down, or look as if it did."""
    for scope in ["project", "local", "user", "managed"]:
        yield Setup(f"{scope} disableAllHooks", {SCOPES[scope]: {"disableAllHooks": True}})
        bare = {"hooks": {"PreToolUse": [{"hooks": ["bash x.sh"]}]}} | rules("deny", "Bash(rm:*)")
        yield Setup(f"{scope} bare handler", {SCOPES[scope]: bare})
    for key in ["allowManagedHooksOnly", "allowManagedPermissionRulesOnly"]:
        yield Setup(key, {MANAGED: {key: True} | rules("allow", "Bash", "Skill", "mcp__shop")})
        yield project(f"project {key}", {key: True})
    yield project("mistyped key", {"model": 3})
    yield project("unknown key", {"nextYear": 3})
    yield project("bare Stop handler", {"hooks": {"Stop": [{"hooks": ["bash x.sh"]}]}})
    yield project("allow rules", rules("allow", "Bash(*)", "mcp__shop"))
    yield project("hook that allows", hook(decision("allow")))
    yield Setup("allowed-tools", header="allowed-tools: Bash mcp__shop__delete\n")
    yield Setup("fork", host="fork")
    yield Setup("agent", host="agent")


def pitfalls() -> Iterator[Setup]:
    """Less usual settings that take a gate down, or look as if they did."""
    belt = project("guard", guard()) + project("deny", rules("deny", *RULES))
    aside = hook("true")["hooks"]
    beside: dict[str, Json] = {
        "hooks set aside": {"_disabled": aside},
        "hooks within hooks": {"hooks": {"hooks": aside}},
        "a group set aside": {"_disabled": aside["PreToolUse"]},
        "a renamed event": {"hooks": {"_PreToolUse": aside["PreToolUse"]}},
        "late hooks set aside": {"_disabled": hook("true", event="Stop")["hooks"]},
        "a rate above one": {"feedbackSurveyRate": 5},
    }
    for name, settings in beside.items():
        yield belt + project(name, settings)
    above: dict[str, Json] = {
        "mistyped key beside its switch": {"allowManagedHooksOnly": True, "model": 3},
        "switch in quotes": {"allowManagedHooksOnly": "true"},
        "strictPluginOnlyCustomization": {"strictPluginOnlyCustomization": ["hooks"]},
    }
    for name, settings in above.items():
        yield project("guard", guard()) + Setup(f"managed {name}", {MANAGED: settings})
    yield Setup("managed guard beside a mistyped key", {MANAGED: guard() | {"model": 3}})
    yield project("guard", guard()) + project("bare mode", {"env": {"CLAUDE_CODE_SIMPLE": "1"}})
    for key in ["disableAllHooks", "disableSkillShellExecution"]:
        undone: Json = {PROJECT: hook(GUARD), MANAGED: {key: True}, DROP_IN: {key: False}}
        yield Setup(f"managed {key}, drop-in false", undone)
    yield project("guard under a plugin's root", hook('"${CLAUDE_PLUGIN_ROOT}"/skill-audit guard || exit 2'))
    yield project("guard on (?i)bash", hook(GUARD, "(?i)bash"))
    yield project("guard with a wildcard for a tool", hook(GUARD, **{"if": "mcp__shop__*"}))
    yield project("skipped rules", rules("deny", "Bash()", "mcp*"))
    yield project("list for hooks", {"hooks": ["x.sh"]} | rules("deny", *RULES))
    overrides: Json = {USER: {"skillOverrides": {"demo": "off"}}, PROJECT: {"skillOverrides": {"demo": "on"}}}
    yield Setup("skill override undone", overrides)
    late = header_hook(GUARD).replace("}]}]", '}]}], "Stop": [{"hooks": ["x.sh"]}]')
    yield Setup("skill guard beside a bare Stop handler", header=late)
    own = header_hook('bash "${CLAUDE_PLUGIN_ROOT}"/gate.sh', matcher="Bash")
    yield Setup("skill hook in its folder", files={SKILL_SCRIPT: pattern_script("exit 2")}, header=own)
    yield Setup("agent with one command disallowed", header="disallowedTools: Bash(rm *)\n", host="agent")


def generate(mixtures: int) -> list[Setup]:
    """Every gate alone, every hazard beside the guard and deny rules, seeded mixtures, then misses and pitfalls."""
    belt = project("guard", guard()) + project("deny", rules("deny", *RULES))
    setups = [Setup("nothing"), *gates(), *headers(), *(belt + hazard for hazard in hazards())]
    chance = random.Random(1)
    # A deny rule on the skill, and a plugin, decide whether there are steps to take at all.
    mixable = [gate for gate in gates() if gate.host == "skill" and "skill" not in gate.name]
    for _ in range(mixtures):
        first, second = chance.sample(mixable, 2)
        setups.append(first + second + chance.choice(list(hazards())))
    return [*setups, *misses(), *pitfalls()]
