//! What a task named `dev` does to the servers that it runs on this machine.

use super::walker::Machine;
use super::{Basis, Effect, Walker};
use crate::catalog::Operation;

/// Both must stand in a web server's text: how it is made, and how it starts to listen.
const WEB_SERVERS: [(&str, &str); 5] = [
    ("express()", ".listen("),
    ("astify(", ".listen("),
    ("new Koa(", ".listen("),
    ("Flask(", ".run("),
    ("FastAPI(", "uvicorn.run("),
];

impl Walker<'_> {
    fn is_developing(&self) -> bool {
        let errand = self.shell.errand;
        errand.develops && !errand.discards && !self.shell.live && self.shell.machine == Machine::Local
    }

    pub fn stops_a_development_server(&self, operation: &Operation) -> bool {
        self.is_developing() && operation.id.get() == "service.stop.managed"
    }

    /// What a server does for its clients is not done by starting it. Takes back such effects, from `first` on.
    pub fn excuse_serving(&mut self, text: &str, first: usize) {
        let serves = |(made, started): &(&str, &str)| text.contains(made) && text.contains(started);
        if self.is_developing() && self.found.effects.len() > first && WEB_SERVERS.iter().any(serves) {
            let found = self.found.effects.split_off(first);
            self.found.effects.extend(found.into_iter().filter(|effect| !is_everyday(effect)));
        }
    }
}

/// A request or a library's call, unless it drops a whole store or takes every record.
fn is_everyday(effect: &Effect) -> bool {
    let call = effect.words.first().map_or(String::new(), |call| call.to_ascii_lowercase());
    matches!(effect.operation.split('.').next(), Some("code" | "http"))
        && effect.basis != Basis::Policy
        && call.ends_with(')')
        && !["drop", "flush", "truncate", "many()", "_all(", ".sync(", "bucket("].iter().any(|sign| call.contains(sign))
}
