//! Settings whose fate was measured on the client.

use super::*;

fn parse(text: &str, scope: Scope) -> Settings {
    Settings::parse(&Source::new("settings.json", text), scope)
}

fn with_handler(event: &str, handler: &str) -> String {
    format!(r#"{{"hooks": {{"{event}": [{{"hooks": [{{"type": "command", "command": "ok"}}, {handler}]}}]}}}}"#)
}

#[test]
fn one_bad_value_drops_the_whole_file() {
    let handlers = [
        r#""bash x.sh""#,
        r#"{"command": "x"}"#,
        r#"{"type": "script", "command": "x"}"#,
        r#"{"type": "command"}"#,
        r#"{"type": "prompt", "command": "x"}"#,
        r#"{"type": "command", "command": "x", "timeout": "5"}"#,
        r#"{"type": "command", "command": "x", "timeout": 0}"#,
        r#"{"type": "command", "command": "x", "onFailure": "deny"}"#,
        r#"{"type": "command", "command": "x", "async": "true"}"#,
        r#"{"type": "prompt", "prompt": "x", "model": 3}"#,
        r#"{"type": "http", "url": "http://localhost:${PORT}/x"}"#,
        r#"{"type": "http", "url": "http://localhost", "headers": ["a"]}"#,
    ];
    let files = [
        r#"{"fallbackModel": "sonnet"}"#,
        r#"{"worktree": {"baseRef": "main"}}"#,
        r#"{"sandbox": {"network": {"allowedDomains": "example.com"}}}"#,
        r#"{"sandbox": {"autoAllowBashIfSandboxed": "true"}}"#,
        r#"{"hooks": [{}]}"#,
        r#"{"_off": {"PreToolUse": [{"hooks": []}]}}"#,
        r#"{"a": {"b": {"c": [{"hooks": ["x"]}]}}}"#,
        r#"{"hooks": {"hooks": {"PreToolUse": "x"}}}"#,
        r#"{"hooks": {"Soon": {"hooks": ["x"]}}}"#,
        r#"{"feedbackSurveyRate": 5}"#,
        r#"{"hooks": {"PreToolUse": [{"type": "command", "command": "x"}]}}"#,
        r#"{"hooks": {"PreToolUse": [{"matcher": ["Bash"], "hooks": []}]}}"#,
        r#"{"hooks": {"PreToolUse": {"hooks": []}}}"#,
        r#"{"PreToolUse": [{"hooks": []}]}"#,
        r#"{"model": 3}"#,
        r#"{"statusLine": {"command": "x"}}"#,
        r#"{"attribution": {"commit": false}}"#,
        r#"{"enabledPlugins": {"a@b": "yes"}}"#,
        r#"{"model": "x",}"#,
        "{\"model\": \"a\nb\"}",
        "// note\n{}",
        "[]",
        r#"{"permissions": {"allow": "Read"}}"#,
        r#"{"permissions": {"defaultMode": "yolo"}}"#,
    ];
    for text in handlers.map(|handler| with_handler("PreToolUse", handler)).iter().map(String::as_str).chain(files) {
        let settings = parse(text, Scope::Project);
        assert!(settings.is_dropped() && !settings.handlers.iter().any(Handler::is_live), "{text}");
    }
}

#[test]
fn lesser_faults_leave_the_rest_working() {
    let settings = parse(&with_handler("Stop", r#""x.sh""#), Scope::Project);
    assert!(!settings.is_dropped() && settings.handlers[0].is_live());
    for text in [
        "",
        r#"{"hooks": null, "new": 1}"#,
        r#"{"permissions": {"deny": [3, "Bash("]}}"#,
        r#"{"model": 3, "model": "x"}"#,
        r#"{"hooks": ["x.sh"]}"#,
        r#"{"_off": {"PreToolUse": [], "Stop": [{"hooks": ["x"]}]}, "env": {"PreToolUse": "x"}}"#,
        r#"{"a": {"b": {"c": {"d": [{"hooks": ["x"]}]}}}}"#,
        r#"{"hooks": {"_PreToolUse": [{"hooks": ["x"]}]}}"#,
    ] {
        assert!(!parse(text, Scope::Project).is_dropped(), "{text}");
    }
}

#[test]
fn managed_settings_lose_their_hooks_and_keep_their_rules() {
    let settings = parse(&with_handler("PreToolUse", r#""x.sh""#), Scope::Managed);
    assert!(!settings.is_dropped() && !settings.handlers[0].is_live());
}

#[test]
fn a_bare_handler_comes_with_its_mend() {
    let mut text = with_handler("PreToolUse", r#""say \"hi\"""#);
    let fault = parse(&text, Scope::Project).faults.remove(0);
    let FaultKind::BareHandler { mended } = fault.kind else { panic!("{fault}") };
    text.replace_range(fault.place.span, &mended);
    assert_eq!(parse(&text, Scope::Project).handlers[1].command(), Some("say \"hi\""));
}

#[test]
fn a_syntax_fault_names_file_and_line() {
    let fault = &parse("{\n  \"model\": \"x\",\n}", Scope::Project).faults[0];
    assert!(fault.to_string().starts_with("settings.json:2: not valid JSON (trailing commas"), "{fault}");
}
