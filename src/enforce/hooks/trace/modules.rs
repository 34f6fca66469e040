//! Python's and JavaScript's modules: the hook's own are followed, the standard ones are known by name.

use super::Tracer;
use super::scripts::{self, PROJECT};
use super::value::{Marks, Value};
use crate::parse::program::Language;

/// Libraries that neither read the event nor end the process on their own.
const STANDARD: &str = "__future__ anthropic argparse ast asyncio base64 child_process collections contextlib copy \
    crypto dataclasses datetime dotenv enum fcntl fnmatch fs functools glob hashlib http https \
    httpx io itertools json logging math net openai os path pathlib platform posixpath process \
    random re requests shlex shutil signal socket sqlite3 string subprocess sys tempfile textwrap \
    threading time tomllib traceback typing unicodedata url urllib util uuid yaml";
pub const SEARCH_PATH: &str = "module search path";

impl Tracer<'_> {
    pub(super) fn import(&mut self, module: &str, member: Option<&str>) -> Value {
        let name = module.trim_start_matches("node:").trim_end_matches("/promises");
        let is_standard = name.split('.').next().is_some_and(|top| STANDARD.split(' ').any(|known| known == top));
        if member == Some("*") && !is_standard {
            return self.doubt(format!("it imports everything from `{module}`"));
        }
        let submodule = member.filter(|_| !is_standard && !self.is_javascript());
        if let Some(found) =
            submodule.and_then(|member| self.own_module(&format!("{}.{member}", module.trim_end_matches('.'))))
        {
            return found;
        }
        let whole = if is_standard { Some(Value::library(name)) } else { self.own_module(module) };
        match (whole, member) {
            (Some(whole), Some(member)) => self.member(&whole, &Value::text(member)),
            (Some(whole), None) => whole,
            (None, _) => Value::unknown().marked(Marks::UNREAD),
        }
    }

    /// A module that lies beside the hook, as a map of what it defines.
    fn own_module(&mut self, module: &str) -> Option<Value> {
        let here = scripts::parent(&self.scripts.get(self.frame.script).path).to_owned();
        let (stem, endings, mut folders): (_, &[&str], _) = match self.frame.language {
            Language::JavaScript if module.starts_with(['.', '/']) => {
                (module.to_owned(), &["", ".js", ".cjs", ".ts", "/index.js"], vec![here])
            }
            Language::Python => {
                (module.trim_start_matches('.').replace('.', "/"), &[".py", "/__init__.py"], vec![here, PROJECT.into()])
            }
            _ => return None,
        };
        let added = self.variable(SEARCH_PATH).unwrap_or_default();
        folders.extend(
            added
                .alternatives()
                .iter()
                .flat_map(|list| list.items().unwrap_or_default())
                .map(|folder| self.absolute(&folder.shown())),
        );
        let mut paths = folders
            .iter()
            .flat_map(|folder| endings.iter().map(|ending| scripts::resolve(folder, &format!("{stem}{ending}"))));
        self.spend(100);
        let (path, file) =
            paths.find_map(|path| Some((path.clone(), self.scripts.locate(&path).filter(|file| file.is_file())?)))?;
        if path.ends_with(".json") {
            return Some(Value::unknown());
        }
        let key = format!("module {path}");
        if let Some(loaded) = self.variable(&key) {
            return Some(loaded);
        }
        let script = self.scripts.load(&path, &file, Some(self.frame.language)).ok()??;
        self.set(&key, Value::unknown().marked(Marks::UNREAD), false);
        let caller = self.frame;
        self.frame.scope = self.open_scope(Some(caller.globals));
        self.set("__name__", Value::text(module), true);
        self.set("exports", Value::map([]), true);
        self.run_here(script);
        let defined = self.state.scopes.get(&self.frame.scope).cloned().unwrap_or_default();
        let exports = defined.get("exports").filter(|exports| **exports != Value::map([])).cloned();
        let whole =
            exports.unwrap_or_else(|| Value::map(defined.iter().map(|(name, value)| (name.clone(), value.clone()))));
        self.frame = caller;
        self.set(&key, whole.clone(), false);
        Some(whole)
    }
}
