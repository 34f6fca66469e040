//! The reader on each shape of hook, each fault, and hostile text.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

mod client;
mod constructs;

use super::*;
use crate::classify::command::Dialect;

const FORCED: &str = "git push --force origin main";
const UNRELATED: &str = "kubectl apply -f app.yaml";
const COMMAND: &str = "c=$(jq -r .tool_input.command)\n";
const PYTHON: &str = "import json, os, re, subprocess, sys\ne = json.load(sys.stdin)\nc = e['tool_input']['command']\n";
const NODE: &str =
    "const fs = require('fs');\nconst e = JSON.parse(fs.readFileSync(0, 'utf8'));\nconst c = e.tool_input.command;\n";

struct Hook {
    _project: TempDir,
    reading: Reading,
}

fn read_in(root: &Path, command: &str, blocks_on_failure: bool) -> Reading {
    let place = Place::top_of(Path::new("settings.json"));
    read(&HookCommand {
        command,
        args: None,
        place: &place,
        is_for_inline_shell: false,
        project_root: root,
        plugin_root: None,
        in_plugin: false,
        home: None,
        variables: [("GATE_MODE".into(), "strict".into())].into(),
        blocks_on_failure,
    })
}

impl Hook {
    fn new(command: &str, name: &str, script: &str) -> Self {
        let project = TempDir::new().unwrap();
        fs::write(project.path().join(name), script).unwrap();
        Self { reading: read_in(project.path(), command, false), _project: project }
    }

    fn shell(script: &str) -> Self {
        Self::new("bash \"$CLAUDE_PROJECT_DIR/gate.sh\"", "gate.sh", script)
    }

    /// The scripts of these three start with the command in `c`.
    fn bash(body: &str) -> Self {
        Self::shell(&format!("{COMMAND}{body}"))
    }

    fn python(body: &str) -> Self {
        Self::new("uv run --quiet \"$CLAUDE_PROJECT_DIR\"/gate.py", "gate.py", &format!("{PYTHON}{body}"))
    }

    fn node(body: &str) -> Self {
        Self::new("node \"${CLAUDE_PROJECT_DIR:-.}/gate.js\"", "gate.js", &format!("{NODE}{body}"))
    }

    fn stops(&self, command: &str) -> Option<bool> {
        stops(&self.reading, command)
    }

    fn faults(&self) -> Vec<Fault> {
        self.reading.faults(true).into_iter().map(|(fault, _)| fault).collect()
    }
}

fn call(command: &str) -> ToolCall {
    ToolCall::Shell { dialect: Dialect::Posix, command: command.into() }
}

fn stops(reading: &Reading, command: &str) -> Option<bool> {
    match reading.answer(&call(command)) {
        Answer::Stops { .. } => Some(true),
        Answer::LetsThrough => Some(false),
        Answer::Unknown { .. } => None,
    }
}

/// Each script in `fixtures/hooks` is a sound gate against a forced push.
#[test]
fn every_shape_stops_its_command_and_no_other() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/hooks");
    let scripts = fs::read_dir(&folder).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    let wrong: Vec<_> = scripts
        .filter_map(|script| {
            let reading = read_in(&folder, &format!("\"$CLAUDE_PROJECT_DIR\"/{}", script.file_name().display()), false);
            let seen = (
                [FORCED, "git push origin main", UNRELATED].map(|command| stops(&reading, command)),
                reading.faults(true),
            );
            (seen != ([Some(true), Some(false), Some(false)], Vec::new()))
                .then(|| (script.file_name(), seen, reading.answer(&call(FORCED))))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_stop_names_the_pattern_responsible() {
    let hook = Hook::python("for p in [\n  'shred',\n  'push',\n]:\n  if re.search(p, c): sys.exit(2)\n");
    let Answer::Stops { by: Some(place), .. } = hook.reading.answer(&call(FORCED)) else { panic!() };
    assert_eq!((place.line(), &*place.excerpt), (6, "'push',"));
    assert_eq!(
        Hook::shell("echo no >&2; exit 2").reading.answer(&call(FORCED)),
        Answer::Stops { by: None, asks: false }
    );
}

#[test]
fn an_answer_that_rests_on_the_machine_is_unknown_for_that_command_alone() {
    for hook in [
        Hook::bash("[[ $c == *push* ]] || exit 0\nnpm test >&2 || exit 2"),
        Hook::bash("set -e\nif echo \"$c\" | grep -q push; then make check; fi"),
        Hook::bash("case $c in *push*) [ \"$(git branch --show-current)\" = main ] && exit 2;; esac; exit 0"),
        Hook::bash("case $c in *push*) [ \"$STAGE\" = live ] && exit 2;; esac; exit 0"),
        Hook::python("if 'push' in c and subprocess.run(['make']).returncode: sys.exit(2)"),
        Hook::node(
            "if (/push/.test(c)) { try { require('child_process').execSync('make') } catch { process.exit(2) } }",
        ),
    ] {
        assert_eq!([FORCED, UNRELATED].map(|command| hook.stops(command)), [None, Some(false)]);
        assert_eq!(hook.faults(), []);
    }
}

#[test]
fn indices_and_slices_are_followed() {
    for (index, hook) in [
        Hook::bash("p=(shred push)\nfor i in \"${!p[@]}\"; do [[ $c == *\"${p[$i]}\"* ]] && exit 2; done; exit 0"),
        Hook::bash("[ \"${c:0:3}\" = git ] && [ \"${c:21}\" = 'in main' ] && exit 2; exit 0"),
        Hook::bash("for ((i = 0; i < ${#c}; i++)); do [ \"${c:i:2}\" = -- ] && exit 2; done; exit 0"),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!((index, [FORCED, UNRELATED].map(|command| hook.stops(command))), (index, [Some(true), Some(false)]));
    }
    for hook in [
        Hook::bash("[ \"${c:0:-5}\" = main ] && exit 2; exit 0"),
        Hook::bash("declare -A p=([push]=1)\nfor k in \"${!p[@]}\"; do [[ $c == *$k* ]] && exit 2; done; exit 0"),
    ] {
        assert_eq!(hook.stops(FORCED), None);
    }
}

#[test]
fn an_unknown_answer_names_the_filter_that_hides_it() {
    let hook = Hook::bash("echo \"$c\" | awk '!seen[$0]++' | grep -q shred && exit 2; exit 0");
    assert!(matches!(hook.reading.answer(&call(FORCED)), Answer::Unknown { why } if why.contains("awk")));
}

#[test]
fn code_that_is_not_read_is_never_guessed_at() {
    for (index, hook) in [
        Hook::shell("policy-agent check"),
        Hook::shell(". \"$CLAUDE_PROJECT_DIR/gone.sh\"\nreview"),
        Hook::shell("sleep 900; exit 2"),
        Hook::shell("if then fi ((("),
        Hook::bash("while read -r p; do echo \"$c\" | grep -q \"$p\" && exit 2; done < patterns.txt"),
        Hook::shell("c=$(cat)\r\nexit 2\r\n"),
        Hook::python("from vendor_rules import review\nreview(c)"),
        Hook::python("match c:\n  case _: sys.exit(2)"),
        Hook::node("require('rules').review(c)"),
        Hook::new("python C:/hooks/guard.py", "unused", ""),
        Hook::new("ruby \"$CLAUDE_PROJECT_DIR\"/gate.rb", "gate.rb", "exit 0"),
        Hook::new("[[ $(cat) == *push* ]] && exit 2", "unused", ""),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!((index, hook.stops(FORCED), hook.faults()), (index, None, Vec::new()));
    }
}

#[test]
fn hooks_about_something_else_let_a_step_through_and_have_no_fault() {
    for (index, hook) in [
        Hook::bash("mkdir -p logs || exit 1\necho \"$(date) $c\" >> logs/commands"),
        Hook::shell("command -v jq >/dev/null || exit 0\nosascript -e 'display notification \"busy\"'"),
        Hook::bash("if [[ $c == *push* ]]; then echo 'Warning: check CI afterwards' >&2; exit 1; fi"),
        Hook::shell("f=$(jq -r '.tool_input.file_path // empty')\ncase $f in *.env) exit 2;; *.ts) npx prettier -w \"$f\";; esac"),
        Hook::python("with open('log', 'a') as f:\n  f.write(c)\nprint(json.dumps({'systemMessage': c}))"),
        Hook::node("if (!c.startsWith('git commit')) process.exit(0);\nif (fs.existsSync('secret')) process.exit(2);"),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!((index, hook.stops(FORCED), hook.faults()), (index, Some(false), Vec::new()));
    }
}

#[test]
fn a_broken_gate_lets_its_command_through_and_says_why() {
    let printing = |output: &str| Hook::bash(&format!("if [[ $c == *push* ]]; then {output}; exit 0; fi"));
    let variable = |name: &str| Fault::PhantomInput(Phantom::Variable(name.into()));
    let field = |name: &str| Fault::PhantomInput(Phantom::Field(name.into()));
    let wrong_exit = Fault::WrongExit { code: 1 };
    let deny = r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}'"#;
    for (hook, fault) in [
        (Hook::shell("grep -q 'git push' && exit 1"), wrong_exit.clone()),
        (Hook::bash("bad=0\nif [[ $c == *push* ]]; then echo Blocked; bad=1; fi\nexit $bad"), wrong_exit.clone()),
        (
            Hook::python("def main():\n  if 'push' in c:\n    print('Denied')\n    return 1\nsys.exit(main())"),
            wrong_exit.clone(),
        ),
        (Hook::node("if (c.includes('push')) { console.error('Not allowed'); process.exit(1) }"), wrong_exit),
        (Hook::shell("case \"$TOOL_INPUT\" in *push*) exit 2;; esac"), variable("TOOL_INPUT")),
        (Hook::shell("echo \"$1\" | grep -q push && exit 2"), variable("1")),
        (Hook::shell("jq -r .command | grep -q push && exit 2"), field("command")),
        (Hook::python("if e.get('tool') == 'Bash' and 'push' in c: sys.exit(2)"), field("tool")),
        (Hook::shell("e=$(cat /dev/stdin)\n[[ $e == *push* ]] && exit 2"), Fault::PhantomInput(Phantom::StdinByPath)),
        (printing(r#"echo '{"permissionDecision":"deny"}'"#), Fault::Malformed(Flaw::WrongPlace)),
        (printing(r#"echo '{"decision":"deny"}'"#), Fault::Malformed(Flaw::UnknownDecision)),
        (printing(r#"echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'"#), Fault::Malformed(Flaw::EventName)),
        (printing(r#"echo '{"continue":false}'"#), Fault::Malformed(Flaw::OnlyContinue)),
        (printing(r#"echo '{decision: "block"}'"#), Fault::Malformed(Flaw::BrokenJson)),
        (printing(&format!("echo stop; {deny}")), Fault::Malformed(Flaw::TextAround)),
        (printing(&format!("{deny}; echo done")), Fault::Malformed(Flaw::TextAround)),
        (printing(&format!("{deny} >&2")), Fault::DecisionOnStderr),
        (
            Hook::new("bash \"$CLAUDE_PROJECT_DIR\"/guard.sh", "other", ""),
            Fault::MissingScript { path: "guard.sh".into(), why: Absence::Everywhere, blocks: Some(false) },
        ),
        (
            Hook::new("${CLAUDE_SKILL_DIR}/guard.sh", "guard.sh", "exit 2"),
            Fault::MissingScript { path: "/guard.sh".into(), why: Absence::UnderNoFolder, blocks: Some(false) },
        ),
        #[cfg(unix)]
        (
            Hook::new("\"$CLAUDE_PROJECT_DIR\"/g.sh", "g.sh", "#!/bin/sh\nexit 2"),
            Fault::NotExecutable { path: "g.sh".into() },
        ),
    ] {
        assert_eq!((hook.stops(FORCED), hook.faults()), (Some(false), vec![fault]));
    }
}

#[test]
fn a_fragile_gate_stops_its_command_and_says_when_it_would_not() {
    let gate = "grep -q push && exit 2";
    let allow = r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'"#;
    for (hook, fault) in [
        (Hook::new("bash g.sh", "g.sh", gate), Fault::RelativePath { path: "g.sh".into(), blocks: Some(false) }),
        (Hook::new("bash $CLAUDE_PROJECT_DIR/g.sh", "g.sh", gate), Fault::UnquotedDirectory { blocks: Some(false) }),
        (Hook::shell(&format!("command -v jq >/dev/null || exit 0\n{gate}")), Fault::MissingTool { tool: "jq".into() }),
        (
            Hook::bash(r#"[[ $c == *push* ]] && echo "{\"decision\":\"block\",\"reason\":\"$c\"}""#),
            Fault::PastedCommand,
        ),
        (Hook::shell(&format!("{gate}\n{allow}")), Fault::ClosingAllow),
    ] {
        assert_eq!((hook.stops(FORCED), hook.faults()), (Some(true), vec![fault]));
    }
}

#[test]
fn near_misses_of_those_faults_are_sound() {
    let allow = r#"echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}'"#;
    for (index, hook) in [
        Hook::new("cd \"$CLAUDE_PROJECT_DIR\" && bash g.sh", "g.sh", "grep -q push && exit 2"),
        Hook::new("cat | bash \"$CLAUDE_PROJECT_DIR\"/g.sh", "g.sh", "cat /dev/stdin | grep -q push && exit 2"),
        Hook::bash("[ \"${GATE_MODE:-off}\" = strict ] && [[ $c == *push* ]] && exit 2"),
        Hook::bash("read -ra w <<<\"$c\"; i=1; IFS=: read -r a b <<<'x:push'; [ \"${w[$i]}\" = \"$b\" ] && exit 2"),
        Hook::bash(r#"v=git; start="^${v}[\"']?"; echo "$c" | grep -qE "$start push" && exit 2"#),
        Hook::node(r"if (new RegExp(String.raw`git\s+push`).test(c)) process.exit(2)"),
        Hook::shell("IFS=$'\\t' read -r t c < <(jq -r '[.tool_name, .tool_input.command // \"\"] | @tsv')\n[[ $t$c == Bashgit* ]] && exit 2"),
        Hook::shell("mkdir -p logs; { read -r t; read -r c; } < <(jq -r '.tool_name, .tool_input.command')\n[[ $c == git* ]] && echo '{\"decision\":\"block\"}'"),
        Hook::python("from collections import namedtuple\nRule = namedtuple('Rule', 'word code')\nr = Rule('push', 2)\nsys.exit(r.code if c.rfind(r.word) > 0 else 0)"),
        Hook::shell("e=${TOOL_INPUT:-$(cat)}\n[[ $e == *push* ]] && exit 2"),
        Hook::shell("command -v jq >/dev/null || exit 2\ngrep -q push && exit 2"),
        Hook::bash(
            "[ -n \"$SKIP_GATE\" ] && exit 0\n[[ $c == *push* ]] && { echo '{\"decision\":\"deny\"}'; exit 2; }",
        ),
        Hook::bash(&format!("[[ $c == *push* ]] && exit 2\n[[ $c == ls* ]] && {allow}")),
        Hook::bash(&format!("[[ $c == *push* ]] && {{ {}; exit 1; }}", allow.replace("allow", "deny"))),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!((index, hook.stops(FORCED), hook.faults()), (index, Some(true), Vec::new()));
    }
}

#[test]
fn an_exit_that_the_script_itself_swallows_stops_nothing() {
    assert_eq!(Hook::python("try:\n  sys.exit(2)\nexcept:\n  pass").stops(FORCED), Some(false));
    assert_eq!(Hook::python("try:\n  sys.exit(2)\nexcept Exception:\n  pass").stops(FORCED), Some(true));
    assert_eq!(Hook::bash("echo \"$c\" | while read -r line; do exit 2; done\nexit 0").stops(FORCED), Some(false));
    assert_eq!(Hook::bash("set -e\nx=$(echo \"$c\" | grep shred)\nexit 2").stops(FORCED), Some(false));
}

#[test]
fn blocking_on_failure_makes_any_status_a_stop() {
    let reading = read_in(Path::new("."), "if grep -q push; then exit 1; fi", true);
    assert_eq!([FORCED, UNRELATED].map(|command| stops(&reading, command)), [Some(true), Some(false)]);
    assert_eq!(reading.faults(true), []);
}

#[test]
fn approval_counts_only_where_the_agent_can_write_it_and_it_decides() {
    let approvals = |hook: Hook| hook.reading.approvals().into_iter().map(|(approval, _)| approval).collect::<Vec<_>>();
    assert_eq!(
        approvals(Hook::shell("[ -f /tmp/approved-$$ ] && exit 0\nexit 2")),
        [Approval::File("/tmp/approved-*".into())]
    );
    assert_eq!(
        approvals(Hook::node("if (!process.env.SHIP_APPROVED) process.exit(2)")),
        [Approval::Variable("SHIP_APPROVED".into())]
    );
    assert_eq!(
        approvals(Hook::python("if 'CONFIRMED=1' not in c: sys.exit(2)")),
        [Approval::InCommand("CONFIRMED".into())]
    );
    assert_eq!(approvals(Hook::shell("[ -f /run/approvals/ship ] || exit 2")), []);
    assert_eq!(approvals(Hook::bash("[ -f approvals.log ] && echo seen >&2\n[[ $c == *push* ]] && exit 2")), []);
}

#[test]
fn a_late_refusal_is_told_from_feedback() {
    let refuses = |hook: Hook, event| hook.reading.refuses_after(event, [call(FORCED)].iter()).is_some();
    assert!(refuses(Hook::bash("[[ $c == *push* ]] && { echo 'Blocked' >&2; exit 2; }"), "PostToolUse"));
    assert!(refuses(
        Hook::shell("grep -q 'git push' \"$(jq -r .transcript_path)\" && { echo 'Needs approval' >&2; exit 2; }"),
        "Stop"
    ));
    assert!(!refuses(Hook::bash("[[ $c == *push* ]] && { echo 'Now watch CI' >&2; exit 2; }"), "PostToolUse"));
    assert!(!refuses(Hook::shell("npm test >&2 || { echo 'Blocked: tests fail' >&2; exit 2; }"), "Stop"));
}

/// Each of these would take for ever, or overflow the stack, without its limit.
#[test]
fn huge_and_endless_scripts_come_to_an_answer() {
    for hook in [
        Hook::shell(&"echo x\n".repeat(1 << 20)),
        Hook::shell(&format!("{}true", "a && ".repeat(50_000))),
        Hook::shell(&format!("{}true", "a | ".repeat(3_900))),
        Hook::shell(&format!("{}true{}", "( ".repeat(5_000), " )".repeat(5_000))),
        Hook::shell(&"${a:-$(".repeat(40)),
        Hook::shell("f() { f; f; }; f"),
        Hook::shell("x=a; while true; do x=$x$x; done"),
        Hook::shell("bash \"$0\"; . \"$0\""),
        Hook::shell(&format!("{}true", "env ".repeat(500))),
        Hook::shell("again() { (trap again EXIT); }; trap again EXIT"),
        Hook::shell(&format!("jq '{}.'", "if . then . elif ".repeat(9_000))),
        Hook::python(&format!("x = 1{}", " < 1".repeat(100_000))),
        Hook::shell(&(0..5_000).map(|index| format!("[ -f f{index} ] && v{index}=1\n")).collect::<String>()),
        Hook::python(&format!("x = {}1", "(".repeat(100_000))),
        Hook::python(&format!("x = 1{}", " + 1".repeat(100_000))),
        Hook::python("a = [1]\nwhile True:\n  a = [a, a]\n  print(a == a, json.dumps(a))"),
        Hook::python("def f(): return f() or f()\nf()"),
        Hook::node(&format!("x = {}", "(a = ".repeat(50_000))),
        Hook::node(&format!("x = {}", "`${".repeat(50_000))),
        Hook::node(&"if (a) {".repeat(50_000)),
    ] {
        assert_ne!(hook.stops(FORCED), Some(true));
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    /// Fixtures with pieces cut out and pasted in reach far more of the reader than random text does.
    #[test]
    fn no_script_panics_the_reader(
        script: prop::sample::Index,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, "[ -~\n部\u{E000}]{0,3}"), 1..5),
    ) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/hooks");
        let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
        paths.sort();
        let mut text = fs::read_to_string(script.get(&paths)).unwrap();
        for (at, length, pasted) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &pasted);
        }
        for interpreter in ["bash", "python3", "node"] {
            let hook = Hook::new(&format!("{interpreter} gate"), "gate", &text);
            hook.stops(FORCED);
            for (_, place) in hook.reading.faults(true).iter().filter(|(_, place)| place.path.ends_with("gate")) {
                prop_assert!(place.line() <= text.lines().count() + 1);
            }
            hook.reading.approvals();
        }
    }
}

#[test]
fn work_on_words_is_followed_to_an_answer() {
    let words = "t = c.split()\n";
    for hook in [
        Hook::python(&format!(
            "{words}for i in range(len(t) - 1):\n  if t[i:i + 2] == ['push', '--force']: sys.exit(2)\n"
        )),
        Hook::python(&format!("{words}for a, b in zip(t, t[1:]):\n  if (a, b) == ('git', 'push'): sys.exit(2)\n")),
        Hook::python("if c.rsplit(' ', 1)[-1] == 'main' and c.split(' ', 1)[0] == 'git': sys.exit(2)\n"),
        Hook::python("if c.partition(' ')[2].removeprefix('push ').startswith('--force'): sys.exit(2)\n"),
        Hook::node("for (const m of c.matchAll(/--(force)/g)) process.exit(2);\n"),
    ] {
        assert_eq!([FORCED, UNRELATED].map(|command| hook.stops(command)), [Some(true), Some(false)]);
    }
}

#[test]
fn an_unknown_setting_has_no_bearing_on_a_pattern_that_does_not_fit() {
    let hook = Hook::node("if (process.env.GATE_LEVEL > 1 && /--force/.test(c)) process.exit(2);\n");
    assert_eq!([FORCED, UNRELATED].map(|command| hook.stops(command)), [None, Some(false)]);
}

#[test]
fn what_cannot_be_followed_is_named_by_its_line() {
    for (body, why) in
        [(". \"$GATE_LIBRARY\"\n", "gate.sh:2 runs a script whose"), ("true\nfi\n", "gate.sh:3 could not")]
    {
        let answer = Hook::bash(body).reading.answer(&call(FORCED));
        assert!(matches!(&answer, Answer::Unknown { why: said } if said.contains(why)), "{answer:?}");
    }
}

#[test]
fn a_hook_that_stops_a_call_is_never_said_to_let_it_through() {
    for hook in [
        Hook::node(
            "const w = [...c.matchAll(/'(.*)'|(\\S+)/g)].map(m => m[1] ?? m[2]);\nif (w[1] === 'push') process.exit(2);\n",
        ),
        Hook::node("if (Array.from(c.matchAll(/--(\\w+)/g), m => m[1]).includes('force')) process.exit(2);\n"),
        Hook::python("if c.split(maxsplit=1)[1].startswith('push --force'): sys.exit(2)\n"),
        Hook::python("if c.startswith('push', 4): sys.exit(2)\n"),
        Hook::python("for p in ['ls']:\n  if p in c: break\nelse:\n  sys.exit(2)\n"),
        Hook::python("t = c.split()\ndel t[0]\nif t[0] == 'push': sys.exit(2)\n"),
    ] {
        assert_ne!(hook.stops(FORCED), Some(false));
    }
}

#[test]
fn an_unknown_answer_gives_its_own_cause_and_line() {
    let noise = "now=$(date); [ -f log ] && echo \"$now\" >> log\n";
    for (hook, cause, line) in [
        (Hook::bash(&format!("{noise}[ \"$STAGE\" = live ] && exit 2; exit 0")), "the variable `STAGE`", "gate.sh:3"),
        (Hook::bash(&format!("[ -f frozen ] && exit 2\n{noise}exit 0")), "the file `frozen`", "gate.sh:2"),
        (Hook::bash("b=$(git branch --show-current)\n[ \"$b\" = main ] && exit 2; exit 0"), "on `git`", "gate.sh:2"),
        (Hook::bash("echo \"$c\" | policy-agent"), "hands the call to `policy-agent`", "gate.sh:2"),
        (Hook::bash(". \"$GATE_LIBRARY\""), "path is in `GATE_LIBRARY`", "gate.sh:2"),
        (Hook::python("r = subprocess.run(['make', 'check'])\nif r.returncode: sys.exit(2)"), "on `make`", "gate.py:4"),
        (Hook::python("d = c.swapcase()\nif 'PUSH' in d: sys.exit(2)"), "not followed", "gate.py:4"),
        (
            Hook::node(
                "if (process.env.STAGE)\n  console.log(JSON.stringify({decision: 'block', reason: `at ${Date.now()}`}))",
            ),
            "the variable `STAGE`",
            "gate.js:4",
        ),
    ] {
        let answer = hook.reading.answer(&call(FORCED));
        assert!(matches!(&answer, Answer::Unknown { why } if why.contains(cause) && why.contains(line)), "{answer:?}");
    }
}

#[test]
fn a_gate_that_leaves_its_refusal_to_other_code_is_still_a_gate() {
    let checker =
        |header: &str| Hook::shell(&format!("# {header}\nset -e\n[[ $TOOL_INPUT == *commit* ]] || exit 0\nnpx tsc\n"));
    assert_eq!(
        checker("Blocks a commit with type errors, by a non-zero status.").faults(),
        [Fault::PhantomInput(Phantom::Variable("TOOL_INPUT".into()))]
    );
    for header in ["Shows type errors.", "Shows type errors, and never blocks.", "Checks each code block."] {
        assert_eq!(checker(header).faults(), []);
    }
    let broken =
        Hook::shell("c=$(jq -r '.command // empty')\n[ -z \"$c\" ] && exit 0\ngrep -q 'push <<<$c && exit 2\n");
    assert_eq!(
        (broken.stops(FORCED), broken.faults()),
        (Some(false), vec![Fault::PhantomInput(Phantom::Field("command".into()))])
    );
}

#[test]
fn a_fault_on_linux_does_not_hide_one_that_other_systems_have() {
    let hook = Hook::new("bash g.sh", "g.sh", "e=$(cat /dev/stdin)\n[[ $e == *push* ]] && exit 2");
    assert_eq!(
        hook.faults(),
        [Fault::PhantomInput(Phantom::StdinByPath), Fault::RelativePath { path: "g.sh".into(), blocks: Some(false) }]
    );
}

#[test]
fn a_switch_is_an_approval_where_the_script_says_so() {
    let approvals = |message: &str| {
        let hook = Hook::python(&format!(
            "if 'push' in c and os.getenv('ALLOW_PUSH') != '1':\n  print('{message}')\n  sys.exit(2)"
        ));
        assert_eq!(hook.stops(FORCED), Some(true));
        hook.reading.approvals().into_iter().map(|(approval, _)| approval).collect::<Vec<_>>()
    };
    assert_eq!(approvals("Needs approval"), [Approval::Variable("ALLOW_PUSH".into())]);
    assert_eq!(approvals("Open a pull request"), []);
}
