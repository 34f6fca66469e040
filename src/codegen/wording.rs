//! Embeds each language's `fix.toml`, once it is known to have every key that the English one has.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

pub fn compile(languages: &Path, out: &Path) -> crate::Result<()> {
    let english = keys(&fs::read_to_string(languages.join("en/fix.toml"))?.parse()?);
    let mut entries = BTreeSet::new();
    for folder in fs::read_dir(languages)? {
        let folder = folder?;
        let path = folder.path().join("fix.toml");
        if path.exists() {
            let text = fs::read_to_string(&path)?;
            if let Some(key) = english.symmetric_difference(&keys(&text.parse()?)).next() {
                return Err(format!("{} and the English file differ in the key `{key}`", path.display()).into());
            }
            entries.insert(format!("({:?}, {text:?}),", folder.file_name()));
        }
    }
    Ok(fs::write(out.join("wording.rs"), format!("[{}]", String::from_iter(entries)))?)
}

fn keys(table: &toml::Table) -> BTreeSet<String> {
    let inner = table.values().filter_map(toml::Value::as_table).flat_map(toml::Table::keys);
    table.keys().chain(inner).cloned().collect()
}
