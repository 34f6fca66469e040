//! A plugin's manifest, as far as it registers hooks or keeps the plugin from loading.

use super::{Cost, Reader, Settings, schema};
use crate::claude::layout::Scope;
use crate::parse::tree::Node;
use crate::source::Source;

/// The keys that hold paths, and how each path must end.
const PATH_KEYS: [(&str, &str); 5] =
    [("hooks", ".json"), ("agents", ".md"), ("commands", ""), ("skills", ""), ("outputStyles", "")];

impl Settings {
    /// The hooks that a manifest holds, and the files of hooks that it names, from the plugin's root.
    pub fn of_manifest(source: &Source) -> (Self, Vec<String>) {
        let mut reader = Reader::new(source, Scope::Plugin);
        let files = reader.parse(Cost::Plugin).map(|root| reader.manifest(&root)).unwrap_or_default();
        (reader.finish(), files)
    }
}

impl Reader<'_> {
    fn manifest(&mut self, root: &Node) -> Vec<String> {
        let name = root.get("name");
        if name.and_then(Node::as_str).is_none_or(|name| name.is_empty() || name.contains([' ', '/', '@'])) {
            let span = name.map_or(root.span.start..root.span.start + 1, |name| name.span.clone());
            self.fault(span, Cost::Plugin, "it has no valid `name`", "Give the plugin a `name` such as `my-plugin`.");
        }
        self.check_types(root, schema::manifest, Cost::Plugin);
        self.strays_beside_hooks(root, Cost::Plugin);
        let values = |key| root.get(key).into_iter().flat_map(|value| value.items().iter().chain([value]));
        for (key, ending) in PATH_KEYS {
            let is_sound = |path: &str| (path.starts_with("./") || path == ".") && path.ends_with(ending);
            for (node, path) in values(key).filter_map(|node| Some((node, node.as_str()?))).filter(|it| !is_sound(it.1))
            {
                let (cause, advice) = if !path.ends_with(ending) {
                    let advice = format!("Name each file, as in `[\"./{key}/NAME{ending}\"]`.");
                    (format!("`{key}` takes `{ending}` files, and no folder"), advice)
                } else if path.starts_with(['/', '~', '$']) || path.starts_with("..") {
                    ("a path must start with `./`".into(), "Move it into the plugin, and name it from there.".into())
                } else {
                    ("a path must start with `./`".into(), format!("Write `./{path}`."))
                };
                self.fault(node.span.clone(), Cost::Plugin, cause, advice);
            }
        }
        values("hooks").for_each(|events| self.events(events));
        values("hooks").filter_map(|value| Some(value.as_str()?.strip_prefix("./")?.to_owned())).collect()
    }
}
