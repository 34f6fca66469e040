//! Data flows one way: each group of modules in `src/lib.rs` uses only the groups above it.

use std::collections::HashMap;
use std::fs;

use crate::repository::{files_under, path};

fn group_of_each_module() -> HashMap<String, usize> {
    let lib = fs::read_to_string(path("src/lib.rs")).unwrap();
    let lines: Vec<_> = lib.lines().collect();
    let mut groups = HashMap::new();
    for (group, lines) in lines.split(|line| line.is_empty()).enumerate() {
        let modules = lines.iter().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        groups.extend(modules.map(|module| (module.to_owned(), group)));
    }
    groups
}

#[test]
fn no_module_uses_a_later_one() {
    let groups = group_of_each_module();
    let (mut uses, mut backwards) = (0, Vec::new());
    for file in files_under("src", "rs") {
        let user = file.split(['/', '.']).nth(1).unwrap();
        // The build script and the crate roots belong to no group.
        let Some(own_group) = groups.get(user) else { continue };
        for rest in fs::read_to_string(path(&file)).unwrap().split("crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_ascii_lowercase() && letter != '_').next().unwrap();
            uses += 1;
            if used != user && groups.get(used).is_none_or(|group| group >= own_group) {
                backwards.push(format!("{file} uses crate::{used}"));
            }
        }
    }
    assert!(uses > 100);
    assert_eq!(backwards, [""; 0]);
}
