//! Registers the guard and permission rules in a settings file, and takes them out again.

pub mod json;
mod mend;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use self::json::Json;
pub use self::mend::mend_bare_handlers;
use self::record::{FOLDER, RECORD_KEY, Record, WHOLE_FILE};
use super::Error;
use super::files::Draft;
use crate::claude::handler::{self, WhenMissing};
use crate::claude::hook::{CONFIG_CHANGE, PRE_TOOL_USE};
use crate::claude::layout::Scope;
use crate::claude::settings::{Fault, Settings as ClientView};

const NEW_FILE: &str = "{}\n";
const MANAGED_HOOKS_ONLY: &str = "allowManagedHooksOnly";

/// What a settings file should come to hold.
#[derive(Debug, Default)]
pub struct Wanted {
    pub guard: Option<Guard>,
    pub deny: BTreeSet<String>,
    pub ask: BTreeSet<String>,
    /// Ask rules to take out if they are ours.
    pub withdrawn: BTreeSet<String>,
    pub managed_hooks_only: bool,
}

/// How the handler finds the binary.
#[derive(Debug)]
pub enum Guard {
    OnPath(WhenMissing),
    At(PathBuf),
}

struct Settings {
    json: Json,
    scope: Scope,
    record: Record,
}

pub fn install(draft: &mut Draft, wanted: &Wanted, scope: Scope) -> Result<(), Error> {
    check_is_loaded(draft, scope)?;
    let mut settings = Settings::open(draft, scope)?;
    let untouched = settings.json.text().to_owned();
    if draft.text.is_none() && draft.path.parent().is_some_and(|dir| fs::read_dir(dir).is_ok_and(|it| it.count() == 0))
    {
        settings.record.was_empty.insert(FOLDER.into(), String::new());
    } else if let Some(text) = draft.text.as_ref().filter(|_| settings.json.empty_text("").is_some()) {
        settings.record.was_empty.insert(WHOLE_FILE.into(), text.clone());
    }
    settings.install(wanted).map_err(|pointer| {
        let key = pointer[1..].replace('/', ".");
        Error::file(&draft.path, format!("has a value of the wrong type at `{key}`"), "Mend it")
    })?;
    if settings.json.text() != untouched {
        settings.save_record();
        draft.text = Some(settings.json.text().into());
    }
    Ok(())
}

pub fn uninstall(draft: &mut Draft, scope: Scope) -> Result<(), Error> {
    if ![RECORD_KEY, "skill-audit"].iter().any(|mark| draft.text().contains(mark)) {
        return Ok(());
    }
    let mut settings = Settings::open(draft, scope)?;
    settings.uninstall();
    let Settings { json, mut record, .. } = settings;
    draft.keep_folder = record.was_empty.contains_key(FOLDER);
    draft.text = match json.empty_text("") {
        Some(_) => record.was_empty.remove(WHOLE_FILE),
        None => Some(json.text().into()),
    };
    Ok(())
}

/// A gate in a file that the client drops would only look like one.
fn check_is_loaded(draft: &Draft, scope: Scope) -> Result<(), Error> {
    match ClientView::parse(&draft.source(), scope).fatal_faults().next() {
        Some(Fault { place, cause, advice, .. }) => {
            Err(Error::line(&draft.path, place.line(), format!("would be dropped by the client: {cause}"), advice))
        }
        None => Ok(()),
    }
}

/// Each handler of an event, with its pointer.
fn handlers<'a>(json: &'a Json, event: &str) -> impl Iterator<Item = (String, &'a Value)> + use<'a> {
    let groups = format!("/hooks/{event}");
    (0..json.items(&groups).len()).flat_map(move |group| {
        let list = format!("{groups}/{group}/hooks");
        json.items(&list).iter().enumerate().map(move |(index, handler)| (format!("{list}/{index}"), handler))
    })
}

impl Settings {
    fn open(draft: &Draft, scope: Scope) -> Result<Self, Error> {
        let text = if draft.text().trim().is_empty() { NEW_FILE } else { draft.text() };
        let json = Json::parse(text)
            .map_err(|error| Error::line(&draft.path, error.line(), format!("is not JSON: {error}"), "Mend it"))?;
        if !json.get("").is_some_and(Value::is_object) {
            return Err(Error::line(&draft.path, 1, "does not hold a JSON object", "Mend it"));
        }
        let mut settings = Self { json, scope, record: Record::default() };
        let record =
            settings.json.get(&settings.record_pointer()).map(Record::deserialize).transpose().map_err(|error| {
                Error::file(
                    &draft.path,
                    format!("has a damaged `{RECORD_KEY}` record: {error}"),
                    "Mend or remove that key",
                )
            })?;
        settings.record = record.unwrap_or_default();
        Ok(settings)
    }

    /// In a plugin's file the client logs an error for an unknown key, unless it is in a handler.
    fn record_pointer(&self) -> String {
        let handler = self.our_handlers().into_iter().next().filter(|_| self.scope == Scope::Plugin);
        format!("{}/{RECORD_KEY}", handler.unwrap_or_default())
    }

    /// The pointer of each, under whatever event.
    fn our_handlers(&self) -> Vec<String> {
        let events = self.json.get("/hooks").and_then(Value::as_object).into_iter().flat_map(|events| events.keys());
        events.flat_map(|event| handlers(&self.json, event)).filter(|(_, it)| is_ours(it)).map(|(at, _)| at).collect()
    }

    /// The error is the pointer of a value that cannot take our entry.
    fn install(&mut self, wanted: &Wanted) -> Result<(), String> {
        let denied = self.add_rules("/permissions/deny", &wanted.deny)?;
        note(&mut self.record.added_deny, denied);
        let asked = self.add_rules("/permissions/ask", &wanted.ask)?;
        note(&mut self.record.added_ask, asked);
        let withdrawn: Vec<_> = self.record.added_ask.extract_if(.., |rule| wanted.withdrawn.contains(rule)).collect();
        self.remove_rules("/permissions/ask", &withdrawn);
        if let Some(guard) = &wanted.guard {
            self.register_guard(guard)?;
        }
        if wanted.managed_hooks_only && self.json.get(&format!("/{MANAGED_HOOKS_ONLY}")).is_none() {
            self.json.append("", Some(MANAGED_HOOKS_ONLY), &Value::Bool(true));
            note(&mut self.record.added_keys, vec![MANAGED_HOOKS_ONLY]);
        }
        Ok(())
    }

    /// Returns those that were not there.
    fn add_rules<'r>(&mut self, list: &str, rules: &'r BTreeSet<String>) -> Result<Vec<&'r str>, String> {
        let present: BTreeSet<_> = self.json.items(list).iter().filter_map(Value::as_str).collect();
        let added: Vec<_> = rules.iter().map(String::as_str).filter(|rule| !present.contains(rule)).collect();
        if let [first, rest @ ..] = &added.iter().map(|rule| json!(rule)).collect::<Vec<_>>()[..] {
            self.push_new(list, first)?;
            self.json.extend(list, rest);
        }
        Ok(added)
    }

    fn register_guard(&mut self, guard: &Guard) -> Result<(), String> {
        let earlier = self.our_guard(PRE_TOOL_USE).and_then(|(_, earlier)| as_guard(earlier));
        let groups = match guard {
            Guard::OnPath(when_missing) => handler::groups(&at_least(when_missing, earlier)),
            Guard::At(binary) => handler::managed_groups(binary),
        };
        for (event, group) in groups {
            if let Some((pointer, _)) = self.our_guard(event) {
                self.json.set(&format!("{pointer}/command"), &group["hooks"][0]["command"]);
            } else if !self.has_guard_like(event, &group) {
                self.push_new(&format!("/hooks/{event}"), &group)?;
            }
        }
        Ok(())
    }

    fn our_guard(&self, event: &str) -> Option<(String, &Value)> {
        handlers(&self.json, event).find(|(_, handler)| is_ours(handler))
    }

    /// Whether the user has registered the guard by hand, with nothing that narrows it and no less care than ours takes
    /// of a missing binary.
    fn has_guard_like(&self, event: &str, ours: &Value) -> bool {
        let is_careful = |handler: &Value| {
            let blocks = handler["onFailure"] == "block";
            as_guard(handler).is_some_and(|it| it != WhenMissing::PASS || blocks || event == CONFIG_CHANGE)
        };
        let is_whole = |handler: &Value| {
            is_careful(handler) && ["if", "async", "asyncRewake"].iter().all(|key| handler.get(key).is_none())
        };
        self.json.items(&format!("/hooks/{event}")).iter().any(|group| {
            let matcher = group["matcher"].as_str().unwrap_or_default();
            let is_wide = matches!(matcher, "" | "*") || ours["matcher"] == matcher;
            is_wide && group["hooks"].as_array().is_some_and(|handlers| handlers.iter().any(is_whole))
        })
    }

    /// Appends to a list at `/SECTION/NAME`, making both as needed. An item that is there already is left.
    fn push_new(&mut self, list: &str, item: &Value) -> Result<(), String> {
        if self.json.items(list).contains(item) {
            return Ok(());
        }
        let (section, name) = list.rsplit_once('/').unwrap_or_default();
        let (into, key, value) = match (self.json.get(section), self.json.get(list)) {
            (None, _) => ("", Some(&section[1..]), json!({name: [item]})),
            (Some(Value::Object(_)), None) => (section, Some(name), json!([item])),
            (Some(Value::Object(_)), Some(Value::Array(_))) => (list, None, item.clone()),
            (Some(Value::Object(_)), _) => return Err(list.into()),
            _ => return Err(section.into()),
        };
        if let Some(text) = self.json.empty_text(into).filter(|_| !into.is_empty()) {
            self.record.was_empty.insert(into.into(), text.into());
        }
        self.json.append(into, key, &value);
        Ok(())
    }

    fn save_record(&mut self) {
        let (pointer, record) = (self.record_pointer(), json!(self.record));
        if self.record == Record::default() {
            self.json.remove(&pointer);
        } else if self.json.get(&pointer).is_some() {
            self.json.set(&pointer, &record);
        } else {
            self.json.append(parent(&pointer), Some(RECORD_KEY), &record);
        }
    }

    fn uninstall(&mut self) {
        self.json.remove(&self.record_pointer());
        for handler in self.our_handlers().iter().rev() {
            let list = parent(handler);
            self.remove(if self.json.items(list).len() == 1 { parent(list) } else { handler });
        }
        self.remove_rules("/permissions/deny", &self.record.added_deny.clone());
        self.remove_rules("/permissions/ask", &self.record.added_ask.clone());
        for key in &self.record.added_keys {
            self.json.remove(&format!("/{key}"));
        }
    }

    fn remove_rules(&mut self, list: &str, rules: &[String]) {
        let last_at: BTreeMap<_, _> = self.json.items(list).iter().map(Value::as_str).zip(0..).collect();
        let indexes: BTreeSet<usize> = rules.iter().filter_map(|rule| last_at.get(&Some(rule)).copied()).collect();
        if let [first, rest @ ..] = &Vec::from_iter(indexes)[..] {
            self.json.remove_items(list, rest);
            self.remove(&format!("{list}/{first}"));
        }
    }

    /// Also removes what that leaves empty, unless it was there before.
    fn remove(&mut self, pointer: &str) {
        self.json.remove(pointer);
        let holder = parent(pointer);
        if !holder.is_empty() && self.json.empty_text(holder).is_some() {
            match self.record.was_empty.remove(holder) {
                Some(text) => self.json.respell(holder, &text),
                None => self.remove(holder),
            }
        }
    }
}

fn parent(pointer: &str) -> &str {
    pointer.rsplit_once('/').unwrap_or_default().0
}

fn note(list: &mut Vec<String>, added: Vec<&str>) {
    let known: BTreeSet<_> = list.iter().cloned().collect();
    list.extend(added.into_iter().filter(|it| !known.contains(*it)).map(String::from));
}

fn is_ours(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(handler::is_generated)
}

pub fn as_guard(handler: &Value) -> Option<WhenMissing> {
    Some(handler::recognize(handler["command"].as_str()?)?.when_missing)
}

/// A run over part of a project, or without `--strict`, never weakens what an earlier run wrote.
pub fn at_least(wanted: &WhenMissing, earlier: Option<WhenMissing>) -> WhenMissing {
    match (wanted, earlier) {
        (WhenMissing::StopNames(names), Some(WhenMissing::StopNames(earlier))) => {
            WhenMissing::StopNames(names.iter().cloned().chain(earlier).collect::<BTreeSet<_>>().into_iter().collect())
        }
        (_, Some(WhenMissing::Block)) => WhenMissing::Block,
        _ => wanted.clone(),
    }
}
