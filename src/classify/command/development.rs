//! The servers that a developer runs on this machine.

use super::walker::Machine;
use super::{Effect, Walker};
use crate::catalog::{Args, Operation, lists};
use crate::parse::tasks::ROOT;

impl Walker<'_> {
    /// Nothing says that what is started serves anybody else.
    fn is_at_home(&self) -> bool {
        !self.shell.errand.discards && !self.shell.live && self.shell.machine == Machine::Local
    }

    pub fn stops_a_development_server(&self, operation: &Operation, args: &Args) -> bool {
        let errand = self.shell.errand;
        (errand.develops || errand.tests)
            && self.is_at_home()
            && operation.id.get() == "service.stop.managed"
            && !args.operands_from(0).any(|word| word == "all" || word == "kill")
    }

    /// To delete from one still loses its data. In a task file, the context is mostly a default that settings override.
    pub fn updates_a_local_cluster(&mut self, operation: &Operation, args: &Args) -> bool {
        let contexts: Vec<_> = args.values("--context --kube-context").collect();
        matches!(operation.id.get(), "kubectl.apply" | "kubectl.rollout" | "helm.upgrade")
            && self.is_at_home()
            && matches!(contexts[..], [name] if lists::LOCAL_CLUSTERS.has(name) && !lists::LIVE.has_word_of(&name.replace(char::is_numeric, "")))
            && !self.guessed
            && self.variable(ROOT).is_none()
            && !args.has("-s --server --cluster --kubeconfig --kube-apiserver --prune --force")
    }

    /// What a server does for its clients is not done by starting it. Takes back such effects, from `first` on.
    pub fn excuse_serving(&mut self, first: usize) {
        if self.is_at_home() {
            let found = self.found.effects.split_off(first);
            self.found.effects.extend(found.into_iter().filter(takes_a_whole_store));
        }
    }
}

fn takes_a_whole_store(effect: &Effect) -> bool {
    let call = effect.words.join(" ").to_ascii_lowercase();
    ["drop", "flush", "truncate", "_all("].iter().any(|sign| call.contains(sign))
}
