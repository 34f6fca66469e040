//! A file as people really save it gives the same result, or a message that names the cause.

use crate::sandbox::Sandbox;

const PATH: &str = ".claude/skills/demo/SKILL.md";
const SKILL: &str = "---\ndescription: Ships.\n---\n\n1. Don't go on without the user's approval.\n2. Ship it:\n\n   \
                     ```sh\n   git push --force origin main\n   ```\n3. Run `rm -rf /srv/old`.\n";

fn saved(bytes: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(PATH, bytes);
    sandbox
}

fn steps(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.scan();
    let steps = report["files"][0]["steps"].as_array().unwrap().iter();
    steps.map(|it| format!("{} {} {}", it["line"], it["operation"], it["checkpoint"]).replace('"', "")).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn line_ends_encodings_and_typography_change_nothing() {
    let expected = ["9 git.push.force prose", "11 files.delete.recursive prose"];
    for changes in [
        &[("\n", "\r\n")][..],
        &[("   ", "\t"), ("2. ", "2.\t")],
        &[("'", "’")],
        &[("git push ", "git\u{a0}push\u{a0}"), ("rm ", "rm\u{a0}"), ("the user", "the\u{a0}user")],
        &[(" --", " —"), (" -rf", " –rf")],
        &[(" --", " –")],
    ] {
        let sandbox = saved(changes.iter().fold(SKILL.to_owned(), |text, (from, to)| text.replace(from, to)));
        assert_eq!(steps(&sandbox), expected, "{changes:?}");
    }
    assert_eq!(steps(&saved(utf16(&format!("\u{feff}{SKILL}")))), expected);
}

#[test]
fn a_file_that_would_be_misread_is_reported() {
    assert!(saved(SKILL.replace('\n', "\r")).unreadable().contains("carriage return"));
    assert!(saved(utf16(SKILL)).unreadable().contains("UTF-16"));
}

#[test]
fn a_look_alike_that_breaks_settings_or_a_policy_is_named() {
    for (value, cause) in [("\u{a0}\"ask\"", "no-break space"), ("“ask”", "curly quotes")] {
        let settings = Sandbox::new(&[(".claude/settings.json", &format!("{{\"model\":{value}}}"))]);
        assert!(settings.run(&[]).stdout.contains(cause));
        assert!(
            Sandbox::new(&[(".claude/skill-audit.toml", &format!("default ={value}"))]).unreadable().contains(cause)
        );
    }
}
