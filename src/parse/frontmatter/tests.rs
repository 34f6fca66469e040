//! Headers whose fate was measured on the client.

use super::*;

const FLAG: &str = "disable-model-invocation: true";

fn parse(text: &str) -> Frontmatter {
    Frontmatter::parse(&Source::new("SKILL.md", text.replace("FLAG", FLAG)))
}

fn sees_flag(text: &str) -> bool {
    parse(text).get("disable-model-invocation").is_some_and(|entry| entry.node.as_bool() == Some(true))
}

#[test]
fn loose_headers_keep_their_keys() {
    let lines = [
        "",
        "\n",
        "# note\n",
        "metadata:\n\ta: b\n",
        "description: a\n\tb\n",
        "disable-model-invocation: false\n",
        "description: Use when: x\n",
        "argument-hint: [a] [b]\n",
        "description: `x` y\n",
        "description: *x\n",
        "description: @x\n",
        "description: [x\n",
        "description: !foo a\n",
        "description: \"a\" and: b\n",
        "description: a: b\nmetadata:\n\ta: b\n",
        "description: {{x}}\nz: |\n  a\n",
        "tags: [\n  a\n]\n",
    ];
    for line in lines {
        let text = format!("---\n{line}FLAG\n---\nBody\n");
        assert!(sees_flag(&text), "{line:?}");
        assert!(sees_flag(&text.replace('\n', "\r\n")), "{line:?} with CRLF");
    }
    for text in ["---  \nFLAG\n----\n", "---\n  a: b\n  FLAG\n---", "---\nx: &a\n  FLAG\n<<: *a\n---\n"] {
        assert!(sees_flag(text), "{text:?}");
    }
}

#[test]
fn broken_headers_lose_their_keys_and_say_where() {
    let lines = [
        "description: \"open\n",
        "description: \"a\" and b\n",
        "description: \"say \"hi\"\"\n",
        "description: 'it's'\n",
        "description: \"\\q\"\n",
        "name:x\n",
        "name：x\n",
        "description: ends:\n",
        "description: a\nb\n",
        "description: a\n  b: c\n",
        "description: a: b\n  more\n",
        "description: \"a\nb\"\n",
        "description: - a\n",
        "tags: [a,\nb]\n",
        "k8s: a: b\n",
        "tools:\n  - *x\n",
        "description: a --- b\n",
        "# --- note ---\n",
        "argument-hint: [a] [b]\ndescription: >\n  x\n",
    ];
    let whole = [
        "\n---\nFLAG\n---\n",
        "<!-- c -->\n---\nFLAG\n---\n",
        "----\nFLAG\n---\n",
        "---\nFLAG\n\nBody",
        "---\nFLAG\n...\n",
    ];
    for text in lines.map(|line| format!("---\n{line}FLAG\n---\nBody\n")).iter().map(String::as_str).chain(whole) {
        assert!(!sees_flag(text), "{text:?}");
        assert!(parse(text).loss().is_some(), "{text:?}");
        assert!(parse(text).written_keys().any(|key| key.name == "disable-model-invocation"), "{text:?}");
    }
}

#[test]
fn a_mend_brings_the_keys_back() {
    for text in ["\n---\nFLAG\n---\n", "---\nFLAG\n...\n", "---\nhint: [a] [b]\nabout: >\n  x\nFLAG\n---\n"] {
        let mut text = text.replace("FLAG", FLAG);
        let mend = parse(&text).loss().unwrap().mend.unwrap();
        text.replace_range(mend.place.span, &mend.replacement);
        assert!(sees_flag(&text), "{text:?}");
    }
}

#[test]
fn the_body_starts_after_the_header_that_was_meant() {
    for text in ["---\na: b\n---\nBody", "\n---\na: b --- c\n---\r\nBody", "Body"] {
        assert_eq!(&text[body_start(text)..], "Body");
    }
    assert_eq!(body_start("---\nRun it now.\n---\n"), 0);
}

#[test]
fn keys_keep_their_lines_through_the_retry() {
    let frontmatter = parse("---\ndescription: 部署: \"x\"\nFLAG\n---\n");
    let place = frontmatter.source().unwrap().place(frontmatter.keys()[1].span());
    assert_eq!((place.line(), &*place.excerpt), (3, FLAG));
}

#[test]
fn a_utf16_file_has_no_header_for_the_client() {
    let text = format!("\u{feff}---\n{FLAG}\n---\n");
    let parse = |bytes: &[u8]| Frontmatter::parse(&Source::decode("SKILL.md".as_ref(), bytes));
    let wide = parse(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(wide.keys().is_empty() && wide.loss().unwrap().cause.contains("UTF-16"));
    assert_eq!(parse(text.as_bytes()).keys().len(), 1);
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let frontmatter = parse(&format!("---\na0: &a0 x\n{levels}---\n"));
    assert!(frontmatter.keys().is_empty() && frontmatter.oversized().is_some());
}
