//! For any mix of blocks and any layout of settings, a fix settles and undo restores.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const HEADERS: &[&str] =
    &["", "---\ndescription: Ships.\n---\n", "---\nname: a\nhooks:\n  Stop: []\n---\n\n", "---\n---\n", "\u{feff}"];
const BLOCKS: &[&str] = &[
    "# Title",
    "## Step 1",
    "## Step 2: 部署",
    "Steps\n-----",
    "Some text that\nwraps, then:",
    "**Label**",
    "Confirm with user before proceeding.",
    "> **STOP.** Wait for the user's approval.",
    "1. Build it",
    "2) Run `git push origin main`",
    "3. Ship:\n   ```bash\n   npm publish\n   ```",
    "- Run `terraform destroy`",
    "\t* nested",
    "   - [ ] Ask the user to confirm before continuing",
    "-",
    "```bash\nkubectl delete ns shop\n```",
    "```",
    "    git reset --hard",
    "| Do | With |\n| --- | --- |\n| Push | `git push` |",
    "<details>",
    "[link]: other.md",
    "---",
    "Call `mcp__db__drop_table`.",
];
const GAPS: &[&str] = &["\n", "\n\n", "\n\n", "\r\n\r\n", "\n \n", "\n\n\n"];
const LAYOUTS: &[&str] = &[
    "{~}~",
    "{~\"model\":~\"opus\"~}",
    "{~\"hooks\":~{~},~\"permissions\":~{~\"ask\":~[~]~}~}~",
    "{~\"hooks\":~{~\"Stop\":~[~]~},~\"hooks\":~{~\"PreToolUse\":~[~{~\"hooks\":~[~]~}~]~}~}",
    "~{~\"permissions\":~{~\"ask\":~[~\"Bash(\\u00e9 *)\"~,~\"Read\"~]~}~}",
];
const SPACES: &[&str] = &["", " ", "\n  ", "\r\n\t", "\n\n"];
const FLAGS: &[&[&str]] = &[&[], &[], &["--harden"], &["--rules-only"], &["--strict", "--scope", "local"]];

fn skill() -> impl Strategy<Value = String> {
    let blocks = prop::collection::vec((select(BLOCKS), select(GAPS)), 1..12);
    (select(HEADERS), blocks, any::<bool>()).prop_map(|(header, blocks, ends_line)| {
        let text = blocks.iter().fold(header.to_owned(), |text, (block, gap)| text + block + gap);
        if ends_line { text } else { text.trim_end().into() }
    })
}

fn settings() -> impl Strategy<Value = String> {
    (select(LAYOUTS), prop::collection::vec(select(SPACES), 1..3)).prop_map(|(layout, spaces)| {
        layout.split('~').zip(spaces.iter().cycle()).flat_map(|(token, space)| [token, space]).collect()
    })
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_fix_settles_and_undo_restores(
        skills in prop::collection::vec(skill(), 8),
        settings in prop::option::of(settings()),
        flags in select(FLAGS),
    ) {
        let sandbox = Sandbox::new(&[]);
        for (index, skill) in skills.iter().enumerate() {
            sandbox.write(format!("skills/deploy-{index}/SKILL.md"), skill);
        }
        settings.inspect(|text| sandbox.write(SETTINGS, text));
        sandbox.round_trip(flags);
    }
}
