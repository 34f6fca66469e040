//! The on-or-off options of a Python program that its arguments leave off.

use std::collections::BTreeSet;

/// The attributes, such as `rebuild` for `--rebuild`, that argparse would leave false and nothing else sets.
pub fn left_off(text: &str, options: &[&str]) -> BTreeSet<String> {
    // argparse takes `--re` for `--rebuild`, and `-vr` for `-v -r`.
    let is_given = |declared: &str| {
        options.iter().any(|given| match declared.strip_prefix("--") {
            Some(_) => declared.starts_with(given),
            None => !given.starts_with("--") && given.contains(declared.trim_start_matches('-')),
        })
    };
    let (mut off, mut others) = (BTreeSet::new(), BTreeSet::new());
    for declaration in text.split(".add_argument(").skip(1) {
        let has_default = declaration.contains("default=True");
        let declaration = declaration.split("help").next().unwrap_or_default();
        let declaration = declaration.split(')').next().unwrap_or_default();
        let spellings: Vec<_> = declaration.split(['"', '\'']).filter(|word| word.starts_with('-')).collect();
        let is_off = declaration.contains("store_true")
            && !(has_default || declaration.contains("default"))
            && !spellings.iter().any(|word| is_given(word));
        let long = spellings.iter().filter_map(|word| word.strip_prefix("--")).map(|name| name.replace('-', "_"));
        if is_off { &mut off } else { &mut others }.extend(long.take(1));
    }
    if off.is_empty() {
        return off;
    }
    // `args.name = …` and `set_defaults(name=…)`.
    let assigned = text.split('=').filter_map(|before| before.trim_end().rsplit_once(['.', '(', ' ', '\n']));
    others.extend(assigned.map(|(_, name)| name).filter(|name| off.contains(*name)).map(str::to_owned));
    // `args.one, args.other = …`
    let targets = text.lines().filter_map(|line| line.split_once(" = ")).flat_map(|(targets, _)| targets.split(','));
    others.extend(targets.filter_map(|target| Some(target.rsplit_once('.')?.1.to_owned())));
    // Another option may be stored under the same name.
    let stored = text.split("dest=").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    others.extend(stored.map(str::to_owned));
    &off - &others
}
