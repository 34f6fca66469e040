//! The settings, permission rules and hooks that apply to one project.

use super::layout::Machine;
use crate::discover::Project;

#[derive(Debug, Default)]
pub struct Config {}

impl Config {
    /// With a `machine`, user, managed and local settings count too.
    pub fn load(_project: &Project, _machine: Option<&Machine>) -> Self {
        Self {}
    }
}
