//! Every check's page is true, and `docs/checks.md` shows those pages.

use std::path::Path;

use skill_audit::checks::{ALL, Check};

use crate::sandbox::Sandbox;

#[test]
fn every_before_fires_and_every_after_is_quiet() {
    let fires = |check: &Check, files| Sandbox::new(files).checks().iter().any(|id| id == check.id);
    let wrong = ALL.iter().filter(|check| !fires(check, check.before) || fires(check, check.after));
    assert_eq!(wrong.map(|check| check.id).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_docs_page_is_current() {
    let row = |check: &&Check| {
        format!("| [`{0}`](#{0}) | {1} | {2} |\n", check.id, format!("{:?}", check.severity).to_lowercase(), check.what)
    };
    let page = format!(
        "# Checks\n\n\
         <!-- Generated from src/checks: UPDATE_DOCS=1 cargo test --test cli checks -->\n\n\
         `skill-audit explain CHECK` prints any of these pages.\n\n\
         | Check | Default | Fires when |\n| --- | --- | --- |\n{}{}",
        ALL.iter().map(row).collect::<String>(),
        ALL.iter().map(|check| format!("\n## {}\n\n{}\n", check.id, check.page())).collect::<String>(),
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/checks.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let current = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page;
    assert!(current, "docs/checks.md is stale: run `UPDATE_DOCS=1 cargo test --test cli checks`");
}
