//! What the client does around a hook: the shell and streams that it gives, and the replies that it takes.

use super::*;
use crate::claude::hook::PRE_SKILL_SHELL;

const DENY: &str = r#""hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}"#;

fn handler(command: &str) -> Hook {
    Hook::new(command, "gate.sh", "grep -q push && exit 2")
}

fn printing(fields: &str) -> Hook {
    Hook::shell(&format!("echo '{{{fields}}}'"))
}

#[track_caller]
fn assert_seen(hook: &Hook, stops: Option<bool>, faults: &[Fault]) {
    assert_eq!((hook.stops(FORCED), &hook.faults()[..]), (stops, faults));
}

#[test]
fn one_mistyped_field_voids_a_decision() {
    for (hook, flaw) in [
        (printing(&format!(r#""systemMessage":null,{DENY}"#)), Flaw::Mistyped("/systemMessage")),
        (printing(&format!(r#""continue":"true",{DENY}"#)), Flaw::Mistyped("/continue")),
        (printing(&format!(r#""async":true,{DENY}"#)), Flaw::Detached),
        (printing(&DENY.replace("deny", "Deny")), Flaw::UnknownDecision),
        (printing(&DENY.replace(PRE_TOOL_USE, PRE_SKILL_SHELL)), Flaw::EventName),
        (Hook::python("print(json.dumps({'decision': 'block', 'reason': None}))"), Flaw::Mistyped("/reason")),
        (Hook::node("console.log(JSON.stringify({decision: 'block', reason: null}))"), Flaw::Mistyped("/reason")),
    ] {
        assert_seen(&hook, Some(false), &[Fault::Malformed(flaw)]);
    }
    assert_seen(&printing(&format!(r#""async":false,"note":null,{DENY}"#)), Some(true), &[]);
    assert_seen(&Hook::node("console.log(JSON.stringify({decision: 'block', reason: undefined}))"), Some(true), &[]);
    assert_seen(&Hook::python("print(json.dumps({'decision': 'block', 'continue': os.path.exists('x')}))"), None, &[]);
    assert_seen(&Hook::shell("echo '{\"async\":true}'; exit 2"), None, &[]);
    assert_seen(&Hook::shell("printf '{\\n\"async\": true}'; exit 2"), Some(true), &[]);
}

#[test]
fn what_only_bash_runs_earns_nothing_under_sh() {
    for script in [
        "source .env && exit 2",
        "set -o pipefail; exit 2",
        "grep push &>/dev/null && exit 2",
        "[ a == a ] && exit 2",
        "((1)) && exit 2",
        "function f { exit 2; }; f",
        "a=b; a=${a//b/c}; exit 2",
        "echo -e '{\"decision\":\"block\"}'",
    ] {
        assert_seen(&handler(script), None, &[]);
        assert_seen(&Hook::shell(script), Some(true), &[]);
    }
    assert_seen(&handler("source \"$CLAUDE_PROJECT_DIR\"/gate.sh"), None, &[]);
    assert_seen(&handler(". \"$CLAUDE_PROJECT_DIR\"/gate.sh"), Some(true), &[]);
}

#[test]
fn a_missing_script_blocks_where_sh_is_dash() {
    for (starter, stops, blocks) in [("sh", None, None), (".", None, None), ("source", Some(false), Some(false))] {
        let fault = Fault::MissingScript { path: "guard.sh".into(), why: Absence::Everywhere, blocks };
        assert_seen(&handler(&format!("{starter} \"$CLAUDE_PROJECT_DIR\"/guard.sh")), stops, &[fault]);
    }
    assert_seen(&handler("sh gate.sh"), Some(true), &[Fault::RelativePath { path: "gate.sh".into(), blocks: None }]);
}

#[test]
fn a_quoted_tilde_is_not_the_home_folder() {
    let fault = Fault::MissingScript { path: "~/gate.sh".into(), why: Absence::LiteralTilde, blocks: Some(false) };
    assert_seen(&handler("bash \"~/gate.sh\""), Some(false), &[fault]);
    for command in ["bash ~/gate.sh", "bash ~/\"gate.sh\"", "bash -c '~/gate.sh'"] {
        assert_seen(&handler(command), None, &[]);
    }
}

#[test]
fn a_refusal_behind_a_device_is_lost() {
    for (hook, path) in [
        (Hook::shell("set -e; echo Blocked > /dev/stderr; exit 2"), "/dev/stderr"),
        (Hook::shell("set -e; to=/dev/tty; echo Blocked > \"$to\"; exit 2"), "/dev/tty"),
        (Hook::shell("echo Blocked | tee /dev/stderr && exit 2"), "/dev/stderr"),
        (Hook::shell("{ echo Blocked; exit 2; } >/dev/stderr"), "/dev/stderr"),
        (Hook::shell(&format!("echo '{{{DENY}}}' > /dev/stdout")), "/dev/stdout"),
        (Hook::python("print('Blocked', file=open('/dev/stderr', 'w'))\nsys.exit(2)"), "/dev/stderr"),
        (Hook::node("fs.writeFileSync('/dev/stderr', 'Blocked'); process.exit(2)"), "/dev/stderr"),
    ] {
        assert_seen(&hook, Some(false), &[Fault::UnopenedDevice { path: path.into() }]);
    }
    for script in [
        "echo Blocked > /dev/stderr; exit 2",
        "set -e; echo Blocked > /dev/tty || true; exit 2",
        "set -e; a=$(echo b > /dev/stdout); exit 2",
        "echo '{\"decision\":\"block\"}' > /dev/stdout; exit 2",
    ] {
        assert_seen(&Hook::shell(script), Some(true), &[]);
    }
    assert_seen(&Hook::shell("exec 2>>log; set -e; echo Blocked > /dev/stderr; exit 2"), None, &[]);
}

#[test]
fn a_stop_must_hold_in_every_mode() {
    assert_seen(&Hook::shell("grep -q bypass && exit 0; exit 2"), None, &[]);
    assert_seen(&Hook::python("if e['permission_mode'] != 'acceptEdits': sys.exit(2)"), None, &[]);
    assert_seen(&Hook::python("print(e['permission_mode'], file=sys.stderr)\nsys.exit(2)"), Some(true), &[]);
    assert_seen(&printing(&DENY.replace("deny", "defer")), Some(false), &[]);
}

#[test]
fn a_hook_on_inline_shell_gets_that_event_and_may_name_either() {
    let stops = |hook: Hook| {
        hook.reading.reader().event = PRE_SKILL_SHELL;
        hook.stops(FORCED) == Some(true)
    };
    assert!(!stops(Hook::shell("grep -q PreToolUse && exit 2")));
    assert!(stops(printing(DENY)));
    assert!(stops(printing(&DENY.replace(PRE_TOOL_USE, PRE_SKILL_SHELL))));
}

#[test]
fn a_mode_that_needs_an_option_is_no_part_of_the_gate() {
    let shell = "if [ \"${1:-}\" = \"--selftest\" ]; then\n  echo 'FAIL: not blocked'; exit 1\nfi\ngrep -q push && exit 2\nexit 0\n";
    assert_seen(&Hook::shell(shell), Some(true), &[]);
    let python = "if sys.argv[1:] and sys.argv[1] == '--selftest':\n    print('not blocked'); sys.exit(1)\nif 'push' in c: sys.exit(2)";
    assert_seen(&Hook::python(python), Some(true), &[]);
}
