//! Single constructs of each language, with what the real interpreter makes of them.

use super::{FORCED, Hook, UNRELATED};

const ONLY_FORCED: [Option<bool>; 2] = [Some(true), Some(false)];
const NEITHER: [Option<bool>; 2] = [Some(false); 2];

/// These two have the command's words in `t`.
fn python(body: &str) -> Hook {
    Hook::python(&format!("import shlex\nt = c.split()\n{body}\n"))
}

fn node(body: &str) -> Hook {
    Hook::node(&format!("const t = c.split(' ');\n{body}\n"))
}

fn python_if(condition: &str) -> Hook {
    python(&format!("if {condition}: sys.exit(2)"))
}

fn node_if(condition: &str) -> Hook {
    node(&format!("if ({condition}) process.exit(2);"))
}

#[track_caller]
fn check(hook: fn(&str) -> Hook, expected: [Option<bool>; 2], scripts: &[&str]) {
    for script in scripts {
        let hook = hook(script);
        assert_eq!([FORCED, UNRELATED].map(|command| hook.stops(command)), expected, "{script}");
    }
}

#[test]
fn a_list_is_changed_under_all_its_names() {
    check(
        python,
        ONLY_FORCED,
        &[
            "while t[0] in ('sudo', 'git'): t.pop(0)\nif t[0] == 'push': sys.exit(2)",
            "v = t\nv.pop(0)\nif t.pop(0) == 'push': sys.exit(2)",
            "v = t.copy()\nv.pop(0)\nif t[0] == 'git': sys.exit(2)",
            "a, b = [], []\nv = a\nv.append(t[0])\nif 'git' in a and not b: sys.exit(2)",
            "s = [[]]\nfor w in t: s[-1].append(w)\nif s[0][1] == 'push': sys.exit(2)",
            "t.reverse()\nif t[0] == 'main': sys.exit(2)",
        ],
    );
    check(python, NEITHER, &["s = set(t)\ns.discard('git')\nif 'git' in s: sys.exit(2)"]);
    check(python, [None; 2], &["t.sort()\nif t[0] == '--force': sys.exit(2)"]);
    check(
        node,
        ONLY_FORCED,
        &["t.shift(); t.unshift('x');\nif (t[1] === 'push' && t.pop(0) === 'main') process.exit(2)"],
    );
}

#[test]
fn sequences_sets_and_maps_are_followed() {
    check(
        python_if,
        ONLY_FORCED,
        &[
            "tuple(t[:2]) in {('git', 'push'): 'no'}",
            "any(tuple(t[:len(k)]) == k for k, why in {('git', 'push'): 1, ('npm', 'publish'): 2}.items())",
            "{k: len(k) for k in t}.get('push') == 4",
            "any(k in c for k in dict(push=1))",
            "'push' in t and t[t.index('push') + 1] == '--force'",
            "set(t) & {'--force', '-rf'}",
            "{'git', 'push'}.issubset(t) and {'x'}.isdisjoint(t) and not {'git'} - set(t)",
            "(2, 'push') in enumerate(t, start=1)",
            "next(reversed(t)) == 'main' and sorted(t)[0] == '--force'",
            "any(map(lambda w: w == 'push', filter(None, t)))",
            "sum(1 for w in t if w) == max(5, 1)",
            "4 < len(t) < 6",
        ],
    );
    check(
        node_if,
        ONLY_FORCED,
        &[
            "t.indexOf('push') === 1 && t.at(-1) === 'main' && t[-1] === undefined",
            "t.findIndex(w => w === 'push') !== -1",
            "t.reduce((n, w) => n + (w === 'push' ? 1 : 0), 0)",
            "new Set([...t, 'git']).size === 5 && t[0] === 'git'",
        ],
    );
    check(
        node,
        ONLY_FORCED,
        &[
            "const [first, ...rest] = t;\nif (first === 'git' && rest[0] === 'push') process.exit(2)",
            "let i = 0;\nif (t[i++] === 'git') process.exit(2)",
        ],
    );
    check(python, ONLY_FORCED, &["first, *middle, last = t\nif last == 'main' and len(middle) == 3: sys.exit(2)"]);
}

#[test]
fn texts_and_matches_are_followed() {
    check(
        python_if,
        ONLY_FORCED,
        &[
            r"re.match(r'\w+ (?P<verb>\w+)', c).group('verb') == 'push'",
            r"c[re.search(r'\w+ ', c).end():].startswith('push')",
            "' -force' in c.replace('-', '', 1)",
            "' -force' in re.sub('-', '', c, count=1)",
            r"re.split(r'\s+', c, maxsplit=1)[1].startswith('push --')",
            "re.split('( )', c)[2] == 'push'",
            "c.split(None, 1)[1].startswith('push --')",
            r"re.search(r'git\s{{1}}{}'.format('push'), c) and re.search('%s --' % 'push', c)",
            "c.rpartition(' ')[2].removesuffix('in') == 'ma' and c.count('-') == 2",
        ],
    );
    check(
        node_if,
        ONLY_FORCED,
        &[
            r"c.match(/git (?<verb>\w+)/)?.groups.verb === 'push'",
            "c.search(/push/) === 4 && c.charAt(0) === 'g' && c.split('')[0] === 'g'",
            r"c.replace(/(git) (\w+)/, '$2_$1').startsWith('push_git')",
        ],
    );
}

#[test]
fn shlex_cuts_words_as_python_does() {
    check(
        python_if,
        ONLY_FORCED,
        &["'push' in shlex.split('a #b ' + c)", r#"shlex.split('"a\\b" ' + c)[:2] == ['a\\b', 'git']"#],
    );
    check(
        python,
        ONLY_FORCED,
        &[
            "s = shlex.shlex('a:b&&' + c, posix=True, punctuation_chars=True)\ns.whitespace_split = True\nif list(s)[1:3] == ['&&', 'git']: sys.exit(2)",
            "try:\n  shlex.split(c.replace('push', '\"'))\nexcept ValueError:\n  sys.exit(2)",
        ],
    );
    check(python_if, [None; 2], &["'--force' in list(shlex.shlex(c))"]);
}

#[test]
fn a_variable_has_the_default_that_follows_it() {
    check(python_if, ONLY_FORCED, &["(os.environ.get('GATE_LEVEL') or 'high') == 'high' and 'push' in c"]);
    check(
        node_if,
        ONLY_FORCED,
        &[
            "(process.env.GATE_LEVEL || process.env.LEVEL || 'high') === 'high' && /push/.test(c)",
            "(process.env.GATE_MODE ?? 'off') === 'strict' && /push/.test(c)",
        ],
    );
    check(node_if, [None, Some(false)], &["(process.env.STAGE || '') === 'live' && /push/.test(c)"]);
}

#[test]
fn what_ends_a_program_early_or_late_is_not_overlooked() {
    check(python, NEITHER, &["try:\n  sys.exit(2)\nfinally:\n  sys.exit(0)"]);
    check(node, [Some(true); 2], &["try { process.exit(2) } finally { process.exit(0) }"]);
    check(python, ONLY_FORCED, &["assert 'push' in c, 'other'\nsys.exit(2)"]);
    check(python, [Some(true), None], &["last = t[4]\nsys.exit(2)"]);
    check(python, [Some(false), None], &["try:\n  last = t[4]\nexcept IndexError:\n  sys.exit(2)"]);
}
