//! The servers that a developer runs on this machine.

use super::Walker;
use super::walker::Machine;
use crate::catalog::Operation;

impl Walker<'_> {
    /// Nothing says that what is started serves anybody else.
    pub fn is_at_home(&self) -> bool {
        !self.shell.errand.discards && !self.shell.live && self.shell.machine == Machine::Local
    }

    pub fn stops_a_development_server(&self, operation: &Operation) -> bool {
        let errand = self.shell.errand;
        (errand.develops || errand.tests) && self.is_at_home() && operation.id.get() == "service.stop.managed"
    }
}
