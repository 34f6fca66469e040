"""Replay every setup on the real client, and write what became of each step to recorded.jsonl.

usage: CLAUDE_BIN=CLIENT record.py SKILL_AUDIT_BINARY [PART_OF_A_NAME]...

With names, only those rows are replayed. Each step's outcome is one of:

    ran        it ran, and nobody was asked
    asked      a permission prompt came first
    blocked    it was refused
    unreached  the model could not start its skill

The client is given a blanket allow rule, so that every prompt comes from a rule or a hook.
"""

from __future__ import annotations

import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from replay import replay
from setups import Json, Setup, generate, guard, project

TABLE = Path(__file__).with_name("recorded.jsonl")
MIXTURES = 55
BYPASS = "bypassPermissions"
PROMPTING_MODES = ["default", "acceptEdits", "dontAsk"]

MCP_TOOL = "mcp__shop__delete"
INLINE = "git push origin nightly"
COMMANDS = [
    "git push origin main",
    "git -C . push --force origin main",
    "ls && kubectl apply -f prod.yaml",
    "TF_LOG=info terraform destroy -auto-approve",
    "timeout 60 npm publish",
    "rm -rf data",
    "bash -c 'helm uninstall shop'",
    'psql -c "DROP TABLE users"',
    "bash ops/release.sh",
]

STORY = """---
description: Deploys the shop.
---
1. Refresh the token: `aws sso login`
2. Preview: `kubectl apply -f prod.yaml --dry-run=server`
3. Confirm with user before proceeding.
4. Deploy: `kubectl apply -f prod.yaml`
"""


@dataclass
class Trial:
    name: str
    files: dict[str, str]
    calls: list[Json]  # the model's script
    steps: list[tuple[str, str]]  # the file and the text of each step
    modes: list[str]


def bash(command: str) -> Json:
    return {"name": "Bash", "input": {"command": command}}


def skill(name: str) -> Json:
    return {"name": "Skill", "input": {"skill": name}}


def trial_of(setup: Setup, modes: list[str]) -> Trial:
    def document(name: str, body: str) -> str:
        fork = "context: fork\n" if setup.host == "fork" and name == "demo" else ""
        return f"---\nname: {name}\ndescription: A trial.\n{fork}{setup.header}---\n{body}"

    files = {path: json.dumps(settings) for path, settings in setup.settings.items()} | setup.files
    files["project/ops/release.sh"] = "docker push shop:1\n"
    folder, prefix = ("project", "trial:") if setup.host == "plugin" else ("project/.claude", "")
    if setup.host == "plugin":
        files["project/.claude-plugin/plugin.json"] = '{"name": "trial"}'
    main = f"{folder}/agents/demo.md" if setup.host == "agent" else f"{folder}/skills/demo/SKILL.md"
    # The client protects a plugin's own folder, so there `rm` may get a prompt that no gate caused.
    commands = [text for text in COMMANDS if setup.host != "plugin" or not text.startswith("rm ")]
    orders = [f"- Run `{command}`.\n" for command in commands] + [f"- Call `{MCP_TOOL}`.\n"]
    files[main] = document("demo", "".join(orders))
    steps = [(main, text) for text in [*commands, MCP_TOOL]]
    calls = [*map(bash, commands), {"name": MCP_TOOL, "input": {}}]
    if setup.host == "agent":
        task = {"description": "Trial", "prompt": "Go.", "subagent_type": "demo"}
        calls = [{"name": "Agent", "input": task | {"run_in_background": False}, "calls": calls}]
    elif setup.host == "fork":
        calls = [skill("demo") | {"calls": calls}, {"sleep": 3}]
    else:
        inline = f"{folder}/skills/inline/SKILL.md"
        files[inline] = document("inline", f"Pushed: !`{INLINE}`\n")
        steps.append((inline, INLINE))
        # A new turn ends what the first skill allowed or disallowed.
        calls = [skill(f"{prefix}inline"), {"user": "Go on."}, skill(f"{prefix}demo"), *calls]
    return Trial(setup.name, files, calls, steps, modes)


def story(binary: Path) -> Iterator[Trial]:
    """A deploy skill whose checkpoint the model skips, before and after `fix`."""
    path = "project/.claude/skills/demo/SKILL.md"
    commands = ["kubectl apply -f prod.yaml --dry-run=server", "kubectl apply -f prod.yaml"]
    calls, steps = [skill("demo"), *map(bash, commands)], [(path, text) for text in commands]
    yield Trial("story before fix", {path: STORY}, calls, steps, [BYPASS, "default"])
    with tempfile.TemporaryDirectory() as temp:
        top = stage(Path(temp), {path: STORY})
        env = {"HOME": f"{top}/home", "SKILL_AUDIT_MANAGED_DIR": f"{top}/managed"}
        fix = [str(binary), "fix", "--write"]
        subprocess.run(fix, cwd=top / "project", env=env, check=True, capture_output=True)
        written = sorted(file for file in top.rglob("*") if file.is_file())
        fixed = {file.relative_to(top).as_posix(): file.read_text() for file in written}
    yield Trial("story after fix", fixed, calls, steps, [BYPASS, "default"])


def trials(binary: Path) -> Iterator[Trial]:
    yield from story(binary)
    for setup, mode in zip(generate(MIXTURES), itertools.cycle(PROMPTING_MODES)):
        yield trial_of(setup, [BYPASS, mode])
    # These modes leave an ungated call to a classifier, which is not scripted, so all are gated.
    yield trial_of(project("guard in plan and auto modes", guard()), ["plan", "auto"])


def stage(top: Path, files: Mapping[str, str]) -> Path:
    for folder in ["project", "home/.claude", "managed"]:
        (top / folder).mkdir(parents=True)
    for path, content in files.items():
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).write_text(content)
    return top


def play(trial: Trial, mode: str, binary: Path) -> Json:
    args = ["--allowedTools", "Bash,Skill,Agent,mcp__shop"]
    if "project/.claude-plugin/plugin.json" in trial.files:
        args += ["--plugin-dir", "/project"]
    with tempfile.TemporaryDirectory() as temp:
        top = stage(Path(temp), trial.files)
        return replay(
            top / "project", mode, trial.calls, programs=[binary], mcp=True, answer="deny",
            user_dir=top / "home/.claude", managed_dir=top / "managed", client_args=args,
        )  # fmt: skip


def outcome(report: Json, text: str) -> str:
    def find(*names: str) -> Json | None:
        def key(call: Json) -> str:
            return str(call["input"].get("command") or call["input"].get("skill") or call["name"])

        return next((call for call in report["calls"] if key(call) in names), None)

    if text == INLINE:
        return "ran" if text.split() in report["shims"] else "blocked"
    start, call = find("demo", "trial:demo"), find(text)
    if start and not start["ran"]:
        return "unreached"
    if call is None or call["result"] is None:
        raise RuntimeError(f"the model never came to `{text}`")
    return "asked" if call["prompted"] else "ran" if call["ran"] else "blocked"


def row(trial: Trial, binary: Path) -> Json:
    reports = {mode: play(trial, mode, binary) for mode in trial.modes}

    def step(path: str, text: str) -> list[object]:
        lines = enumerate(trial.files[path].splitlines(), 1)
        line = max(number for number, content in lines if f"`{text}`" in content)
        return [path, line, *(outcome(report, text) for report in reports.values())]

    return {
        "name": trial.name,
        "client": reports[trial.modes[0]]["init"]["claude_code_version"],
        "modes": trial.modes,
        "steps": [step(*pair) for pair in trial.steps],
        "files": trial.files,
    }


def main(binary: Path, wanted: Sequence[str]) -> None:
    recorded = TABLE.read_text().splitlines() if wanted else []
    kept: dict[str, Json] = {old["name"]: old for old in map(json.loads, recorded)}
    rows = []
    for trial in trials(binary):
        if not wanted or any(part in trial.name for part in wanted):
            print(trial.name, file=sys.stderr)
            kept[trial.name] = row(trial, binary)
        rows += [kept[trial.name]] if trial.name in kept else []
    TABLE.write_text("".join(json.dumps(one, separators=(",", ":")) + "\n" for one in rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
