//! The servers that a developer runs on this machine.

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
    fn is_at_home(&self) -> bool {
        !self.shell.errand.discards && !self.shell.live && self.shell.machine == Machine::Local
    }

    fn is_developing(&self) -> bool {
        self.shell.errand.develops && self.is_at_home()
    }

    pub fn stops_a_development_server(&self, operation: &Operation) -> bool {
        self.is_developing() && operation.id.get() == "service.stop.managed"
    }

    /// What a server does for its clients is not done by starting it. Takes back such effects, from `first` on.
    pub fn excuse_serving(&mut self, text: &str, first: usize) {
        let serves = |(made, started): &(&str, &str)| text.contains(made) && text.contains(started);
        if self.found.effects.len() > first && self.is_at_home() && WEB_SERVERS.iter().any(serves) {
            let is_developing = self.is_developing();
            let is_served = |effect: &Effect| takes_one_row(effect) || (is_developing && is_everyday(effect));
            let found = self.found.effects.split_off(first);
            self.found.effects.extend(found.into_iter().filter(|it| it.basis == Basis::Policy || !is_served(it)));
        }
    }
}

/// `DELETE FROM carts WHERE id = ?`
fn takes_one_row(effect: &Effect) -> bool {
    let statement = effect.words.join(" ").to_ascii_lowercase();
    let key = statement.split_once(" where ").and_then(|(_, condition)| condition.split_once('='));
    matches!(&*effect.operation, "sql.delete" | "sql.update")
        && key.is_some_and(|(column, value)| column.trim().ends_with("id") && ["?", "$1", "%s"].contains(&value.trim()))
}

/// A request or a library's call, unless it drops a whole store or takes every record.
fn is_everyday(effect: &Effect) -> bool {
    let call = effect.words.first().map_or(String::new(), |call| call.to_ascii_lowercase());
    matches!(effect.operation.split('.').next(), Some("code" | "http"))
        && call.ends_with(')')
        && !["drop", "flush", "truncate", "many()", "_all(", ".sync(", "bucket("].iter().any(|sign| call.contains(sign))
}
