//! Follows a program into the project's modules that it imports, one level deep.

use std::collections::{BTreeMap, BTreeSet};

use super::{Role, names_outward};
use crate::catalog::lists;
use crate::classify::command::scripts::has_script_extension;
use crate::classify::command::{Stream, Walker, paths};
use crate::parse::code::Program;

/// How many of a program's imports are looked for.
const MODULES: usize = 48;
/// A larger module is taken to be a library.
const MODULE_BYTES: u64 = 64 << 10;
const PYTHON_ENDINGS: [&str; 2] = [".py", "/__init__.py"];
const JAVASCRIPT_ENDINGS: [&str; 5] = [".ts", ".js", ".mjs", "/index.ts", "/index.js"];

/// Whether a module does nothing beyond what the calls to it show.
fn is_inert(module: &str) -> bool {
    lists::INERT_MODULES.has(package_of(module)) || module.ends_with(".json")
}

/// `fs` for `node:fs/promises`, and `slack` for `@slack/web-api`.
pub fn package_of(module: &str) -> &str {
    module.trim_start_matches("node:").trim_start_matches('@').split('/').next().unwrap_or_default()
}

fn may_act(text: &str) -> bool {
    ["subprocess", "child_process", "system(", "upsert", "Many(", "google-cloud", "google.cloud", "firebase", "redis"]
        .iter()
        .any(|sign| text.contains(sign))
        || names_outward(text)
}

impl Walker<'_> {
    /// Judges the functions that the program calls in them. Whether any import is not inert: a module is judged
    /// only in part, so reading it clears no doubt.
    pub fn follow_imports(&mut self, program: &Program, is_python: bool, unreached: &BTreeSet<usize>) -> bool {
        let modules: BTreeSet<_> = program.imported_outside(unreached).filter(|module| !is_inert(module)).collect();
        let files =
            modules.iter().take(MODULES).filter_map(|name| Some((name.as_str(), self.module_file(name, is_python)?)));
        let files: BTreeMap<_, _> = files.collect();
        // What Python takes from a package may be a module that was not found.
        let is_member = |name: &str| {
            is_python && files.get(paths::parent(name)).is_some_and(|(path, _)| !path.ends_with("__init__.py"))
        };
        let is_whole = modules.iter().all(|name| files.contains_key(name.as_str()) || is_member(name));
        // Where some are missing anyway, only a module that may act is worth parsing.
        let telling = files.values().filter(|(_, text)| is_whole || may_act(text));
        let foreign =
            program.modules.iter().map(String::as_str).filter(|name| is_python && !files.contains_key(name)).collect();
        let mut wanted = None;
        for (path, text) in telling {
            let (at_start, by_handlers) = wanted.get_or_insert_with(|| program.wanted(unreached, &foreign));
            for (wanted, serves) in [(&*at_start, false), (&*by_handlers, true)] {
                if serves && wanted.is_empty() {
                    break;
                }
                let first = self.found.effects.len();
                self.in_subshell(|walker| {
                    walker.shell.script = Some(path.as_str().into());
                    walker.follow(path.clone(), path, |walker, from| {
                        walker.run_program(text, is_python, Role::Module(wanted), from);
                        Stream::Unknown
                    })
                });
                if serves {
                    self.excuse_serving(first);
                }
            }
        }
        !modules.is_empty()
    }

    fn module_file(&mut self, module: &str, is_python: bool) -> Option<(String, std::rc::Rc<str>)> {
        let own = self.shell.script.as_deref().map_or(&*self.shell.cwd, paths::parent).to_owned();
        let (folders, module) = match module.strip_prefix("@/").or(module.strip_prefix("~/")) {
            // The usual aliases of a project's source.
            Some(rest) => (vec![format!("{}/src", self.shell.cwd), self.shell.cwd.to_string()], rest),
            // A module that is not spelt out.
            None if module == "." => return None,
            None if module.starts_with('.') => (vec![own], module),
            None if is_python => (vec![own.clone(), format!("{own}/.."), self.shell.cwd.to_string()], module),
            None => return None,
        };
        let endings = if is_python { &PYTHON_ENDINGS[..] } else { &JAVASCRIPT_ENDINGS };
        // TypeScript is imported by the name of what it is compiled to.
        let exact = has_script_extension(module).then(|| module.to_owned());
        let names: Vec<_> =
            exact.into_iter().chain(endings.iter().map(|end| [module.trim_end_matches(".js"), end].concat())).collect();
        let files: Vec<_> =
            folders.iter().flat_map(|folder| names.iter().map(move |name| format!("{folder}/{name}"))).collect();
        files.into_iter().find_map(|file| {
            let path = self.resolve(&file);
            let size = std::fs::metadata(&path).ok()?.len();
            (size < MODULE_BYTES).then(|| self.read_own(&path))?.map(|text| (path, text))
        })
    }
}
