//! However a word is quoted and escaped, and wherever it stands, it has the value that the shell gives it.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use skill_audit::classify::command::{Context, Dialect, Origin, ToolCall, analyze};

use crate::commands::{assert_judged, event};
use crate::properties::seeded;
use crate::sandbox::Sandbox;

/// A piece as it is written, and its value where `T` is `users` and `U` is empty.
type Piece = (&'static str, &'static str);

const BARE: &[Piece] = &[
    ("ab", "ab"),
    ("é", "é"),
    ("=", "="),
    (r#"\""#, "\""),
    (r"\'", "'"),
    (r"\$", "$"),
    (r"\\", "\\"),
    (r"\ ", " "),
    (r"\`", "`"),
    ("a\\\nb", "ab"),
    ("$T/", "users/"),
    ("${T}", "users"),
    ("$(echo s)", "s"),
    ("`echo s`", "s"),
    (r#"$'a\\b\"'"#, "a\\b\""),
];
const IN_SINGLE_QUOTES: &[Piece] =
    &[("a b", "a b"), ("é", "é"), ("\"", "\""), ("\\", "\\"), ("$T", "$T"), ("`", "`"), ("\\\n.", "\\\n.")];
const IN_DOUBLE_QUOTES: &[Piece] = &[
    ("a b", "a b"),
    ("部", "部"),
    ("'", "'"),
    ("{", "{"),
    (")", ")"),
    (" # ", " # "),
    ("\n.", "\n."),
    (r#"\""#, "\""),
    (r"\$", "$"),
    (r"\\", "\\"),
    (r"\`", "`"),
    (r"\q", "\\q"),
    ("\\\n", ""),
    ("$T/", "users/"),
    ("${T}", "users"),
    ("${U:-d}", "d"),
    ("$(echo s)", "s"),
    ("`echo s`", "s"),
    (r#"$(echo "c d")"#, "c d"),
    (r#"$(echo "c\"$T")"#, "c\"users"),
    ("$(echo c \\\n d)", "c d"),
    (r#"`echo \"c  d\"`"#, "c  d"),
    (r"`echo \`echo \$T\``", "users"),
];
/// Each hands the word to `x`.
const PLACES: &[&str] = &[
    "x WORD",
    "V=WORD; x \"$V\"",
    "export V=WORD; x \"$V\"",
    "f() { local V=WORD; x \"$V\"; }; f",
    "A=(WORD); x \"${A[@]}\"",
    "for i in WORD; do x \"$i\"; done",
    "echo \"$(x WORD)\"",
    "V=$(x WORD)",
];

fn segment(quote: &'static str, pieces: &'static [Piece]) -> impl Strategy<Value = (String, String)> {
    prop::collection::vec(select(pieces), 1..5).prop_map(move |pieces| {
        let (written, value): (String, String) = pieces.into_iter().unzip();
        (format!("{quote}{written}{quote}"), value)
    })
}

fn word() -> impl Strategy<Value = (String, String)> {
    let segment =
        prop_oneof![1 => segment("", BARE), 1 => segment("'", IN_SINGLE_QUOTES), 3 => segment("\"", IN_DOUBLE_QUOTES)];
    prop::collection::vec(segment, 1..4).prop_map(|segments| segments.into_iter().unzip())
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_word_has_the_value_that_the_shell_gives_it((written, value) in word(), place in select(PLACES)) {
        let command = format!("T=users; U=; {}", place.replace("WORD", &written));
        let found = analyze(&ToolCall::Shell { dialect: Dialect::Posix, command }, &context());
        let call = found.invocations.into_iter().find(|it| it.words[0] == "x");
        prop_assert_eq!((found.unreadable, call.map(|it| it.words)), (None, Some(vec!["x".into(), value])));
    }
}

fn context() -> Context<'static> {
    Context::new(Origin::Event, Path::new("/no/such/project"))
}

#[test]
fn an_escape_hides_no_command() {
    let gate = [
        r#"T=a; psql -h db.example --command="SELECT \"b\" FROM $T; DROP TABLE c""#,
        r"echo `echo \`git push\``",
        "# a comment does not go on \\\ngit push",
        "echo \"it's\" # nor this \"one \\\ngit push",
        "cat <<'END'\nsay \"a\\\nEND\ngit push",
        "cat <<eof\nDon't\neof\necho \"it's\"\n# no \\\ngit push",
        "cat <<'eof'\nC:\\a\\\neof\ngit push",
        "echo $'can\\'t' \"won't\"\n# no \\\ngit push\necho \"'\"'\"'",
        "echo '\"' \"a \\\n部 `git push`\"",
    ];
    assert_judged(&context(), Dialect::Posix, &gate, &[r#"echo "\$(git push) \`git push\`""#]);
}

#[test]
fn lines_are_counted_past_a_continued_string() {
    let sandbox = Sandbox::new(&[("a.sh", "echo \"a \\\nb \\\nc\"\ngit push\n")]);
    let found = analyze(&ToolCall::Shell { dialect: Dialect::Posix, command: "./a.sh".into() }, &event(&sandbox));
    assert_eq!(found.effects[0].chain[0].line, 4);
}

#[test]
fn a_command_runs_within_any_expansion() {
    let gate = [
        "echo ${v#$(git push)}",
        "echo \"${v%%`git push`}\"",
        "echo ${v/a/$(git push) (done)}",
        "echo ${v/a/$(git push)}",
        "echo ${v:$(git push):2}",
        "echo ${a[$(git push)]}",
        "cat <<END\n${v#$(git push)}\nEND",
    ];
    assert_judged(&context(), Dialect::Posix, &gate, &["echo ${v#$(echo git push)}", "echo ${v//[()]/git push}"]);
}

#[test]
fn a_prompt_invents_no_path_and_names_what_a_chain_acts_on() {
    let sandbox = Sandbox::new(&[
        ("a.sh", "if [ $# -gt 1 ]; then T=$2; else T=/tmp; fi\nW=$T/work\nrm -f $W/*.bin\n"),
        ("b.sh", "W=/srv/work\nrm -f $W/*.bin\n"),
        ("package.json", "{\"scripts\": {\n\"x\": \"rm $(find . -name '*.js' | grep -v vendor)\"\n}}"),
        (
            "c.js",
            "require('@supabase/supabase-js')\nconst a = await db\n  .from('orders')\n  .delete()\n  .neq('id', 0)\n",
        ),
    ]);
    for (call, quoted) in [
        ("sh a.sh", "`rm -f $W/*.bin`"),
        ("sh b.sh", "`rm -f /srv/work/*.bin`"),
        ("npm run x", "grep -v vendor)`"),
        ("node c.js", "`db.from('orders').delete()`"),
    ] {
        let reason = sandbox.bash("default", call).reason();
        assert!(reason.contains(quoted), "{reason}");
    }
}
