//! The on-or-off options of a program that its arguments leave off.

use std::collections::BTreeSet;

/// The attributes, such as `rebuild` for `--rebuild`, that argparse would leave false and nothing else sets; and the
/// options that the program looks for by itself in vain.
pub fn left_off(text: &str, options: &[&str]) -> BTreeSet<String> {
    let may_look = text.contains("ARGV") || text.contains("argv");
    let sought = text.lines().take_while(|_| may_look).filter_map(|line| option_needed_by(line.trim()));
    let absent = sought.filter(|option| !options.contains(option)).map(str::to_owned);
    absent.chain(attributes_left_off(text, options)).collect()
}

/// The option without which a line and its block do not run: `if "--reset" in sys.argv:`.
pub fn option_needed_by(code: &str) -> Option<&str> {
    let (before, rest) = code.split_once("--")?;
    let name = rest.find(['"', '\''])?;
    let (before, after) = (before.strip_suffix(['"', '\''])?, &rest[name + 1..]);
    let is_the_whole_test = match (before, after) {
        ("if ", " in sys.argv:") | ("if (process.argv.includes(", ")) {") => true,
        (_, ")") => before.ends_with(" if ARGV.include?(") || before == "if ARGV.include?(",
        _ => false,
    };
    is_the_whole_test.then(|| &code[before.len() + 1..][..name + 2])
}

fn attributes_left_off(text: &str, options: &[&str]) -> BTreeSet<String> {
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

/// Whether a Django command's `options` are only ever tested, so that they hold what was parsed.
pub fn keeps_its_options(text: &str) -> bool {
    let only_reads = |code: &str| {
        let is_a_test = code.trim_start_matches("el").starts_with("if ") && code.ends_with(':');
        let changes = |target: &str| target.starts_with("options") || target.contains(": options[");
        is_a_test || !(code.split_once('=').is_some_and(|(target, _)| changes(target)) || code.starts_with("options."))
    };
    text.contains("**options)") && text.lines().map(str::trim).all(only_reads)
}
