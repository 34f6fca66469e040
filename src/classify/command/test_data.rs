//! Databases that are kept only for tests, and may be lost.

use super::{Walker, paths};
use crate::catalog::{Operation, lists};

impl Walker<'_> {
    /// Whether a framework resets or migrates the database of its tests, as with `RAILS_ENV=test`.
    pub fn is_on_test_database(&mut self, operation: &Operation) -> bool {
        let is_set = |name: &str| self.lookup(name).is_some_and(|values| *values == ["test"]);
        operation.id.get().starts_with("orm.") && ["RAILS_ENV", "MIX_ENV"].into_iter().any(is_set) && !self.shell.live
    }
}

/// Whether a path names `test.db` or the like, or with a `*` at its end also that one's journals. `ab-test.db` is not one.
pub fn is_test_database(spelt: &str) -> bool {
    let name = paths::file_name(spelt).trim_end_matches(['*', '-']);
    name.split_once('.').is_some_and(|(stem, extension)| {
        lists::SCRATCH_DATABASES.has(stem) && lists::DATABASE_EXTENSIONS.has(extension)
    })
}
