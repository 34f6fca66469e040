//! Every check's page is true.

use skill_audit::checks::{ALL, Check};

use crate::sandbox::Sandbox;

#[test]
fn every_before_fires_and_every_after_is_quiet() {
    let fires = |check: &Check, files| Sandbox::new(files).checks().iter().any(|id| id == check.id);
    let wrong = ALL.iter().filter(|check| !fires(check, check.before) || fires(check, check.after));
    assert_eq!(wrong.map(|check| check.id).collect::<Vec<_>>(), [""; 0]);
}
