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
fn check(hook: impl Fn(&str) -> Hook, expected: [Option<bool>; 2], scripts: &[&str]) {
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

fn bash_if(condition: &str) -> Hook {
    Hook::bash(&format!("if {condition}; then exit 2; fi"))
}

#[test]
fn the_shells_words_and_numbers_are_followed() {
    check(
        Hook::bash,
        ONLY_FORCED,
        &[
            "set -- $c; shift; while [ $# -gt 0 ]; do [ \"$1\" = --force ] && exit 2; shift; done",
            "IFS='|'; list='shred|git push'; for p in $list; do [ \"${c:0:8}\" = \"$p\" ] && exit 2; done",
            "w=($c); rest=(\"${w[@]:1}\"); [ \"${rest[0]}${w[-1]}${c: -2}\" = pushmainin ] && exit 2",
            "f() { [ \"${*:2:1}\" = push ]; }; f $c && exit 2",
            "w=($c); i=0; [ \"${w[i++]}\" = git ] && exit 2",
            "n=0; for w in $c; do ((n += 2)); let n--; done; ((n >= 5 && n != 9 && !(n <= 0))) && exit 2",
            ": \"${LEVEL:=high}\"; [ \"$LEVEL\" = high -a \"${c%% *}\" = git -o -z \"$c\" ] && exit 2",
        ],
    );
    check(Hook::bash, NEITHER, &["set -e; n=0; ((n++)); exit 2"]);
    check(
        Hook::bash,
        [None; 2],
        &[
            "for a in 1; do for w in $c; do continue 2; done; exit 2; done",
            "set -u; [ -n \"$SKIP_GATE\" ] && exit 0; exit 2",
        ],
    );
}

#[test]
fn a_trap_may_change_how_a_script_ends() {
    check(
        Hook::bash,
        ONLY_FORCED,
        &[
            "trap 'echo done >&2; exit' EXIT; [[ $c == *push* ]] && exit 2",
            "trap 'exit 0' EXIT; trap - EXIT; [[ $c == *push* ]] && exit 2",
            "trap 'exit 0' ERR; f() { false; true; }; f; if [[ $c == *push* ]]; then exit 2; fi",
            "set -e; trap 'exit 2' ERR; if [[ $c == *push* ]]; then false; fi",
            "end() { [ $? = 0 ] || exit 2; }; trap end EXIT; x=$(false); [[ $c == *push* ]] && exit 1; exit 0",
        ],
    );
    check(
        Hook::bash,
        NEITHER,
        &["trap 'exit 0' EXIT; exit 2", "trap 'exit 0' ERR; x=$(echo \"$c\" | grep shred); exit 2"],
    );
}

#[test]
fn small_filters_are_followed() {
    check(
        |filter| bash_if(&format!("echo \"$c\" | {filter} >/dev/null")),
        ONLY_FORCED,
        &[
            "awk '{print $2, $NF}' | grep -x 'push main'",
            "awk -F- 'NR==1 {print tolower($1); exit}' | grep -x 'git push '",
            "cut -d' ' -f2,4- | cut -c1-6 | grep -x 'push o'",
            "wc -w | grep -x 5",
            "head -c 8 | tr ' ' '\\n' | tail -n +2 | sort -u | grep -x push",
            "sed '/^kube/d; s/git/x/' | sed -n 1p | grep -m1 -n .",
            "grep -F $'shred\\npush'",
        ],
    );
}

#[test]
fn a_wrapper_is_seen_through_if_it_changes_nothing() {
    let wrapped = |start: &str| {
        Hook::new(&format!("{start} gate.py"), "gate.py", &format!("{}if 'push' in c: sys.exit(2)", super::PYTHON))
    };
    check(
        wrapped,
        ONLY_FORCED,
        &[
            "timeout -k 1 5 python3",
            "nice -n 5 env -u PROXY A=b python3",
            "uv run --only-group hooks --no-project",
            "poetry run python",
            "pdm run python",
            "pnpm --silent dlx python",
            "npx -y -p tools python",
            "mise exec -- python",
        ],
    );
    check(
        wrapped,
        [None; 2],
        &["conda run python", "ssh gate python3", "setsid python3", "uv run --directory elsewhere"],
    );
    check(
        Hook::bash,
        ONLY_FORCED,
        &["env C=\"$c\" python3 -c 'import os; exit(2 if \"push\" in os.environ[\"C\"] else 0)'"],
    );
}

#[test]
fn the_lines_before_a_syntax_error_still_count() {
    check(Hook::bash, [Some(true), None], &["[[ $c == *push* ]] && exit 2\nif true; then\n  echo 'a\nfi\n"]);
    check(Hook::bash, [None, Some(false)], &["[[ $c == *push* ]] || exit 0\ntrue\nfi\n"]);
    check(Hook::bash, [None; 2], &["exit 0; fi\n", "if true; then\n  exit 0\n  echo (\nfi\n", "exit 0 \\\n  (\n"]);
}

#[test]
fn conditions_and_pasted_values_in_jq_are_followed() {
    let holds = |filter: &str| Hook::shell(&format!("if jq -e '{filter}' >/dev/null; then exit 2; fi"));
    check(
        holds,
        ONLY_FORCED,
        &[
            r#".tool_name == "Bash" and (.tool_input.command | test("PUSH"; "i"))"#,
            r#".tool_name != "Bash" or (.["tool_input"].command | test("apply") | not)"#,
            r#"if .tool_name == "Edit" then true elif .cwd then .tool_input.command | split(" ")[1] == "push" else . end"#,
            r#""\(.tool_name): \(.tool_input.command | strings)" | startswith("Bash: git")"#,
        ],
    );
    check(
        Hook::shell,
        ONLY_FORCED,
        &[
            r#"eval "$(jq -r '@sh "c=\(.tool_input.command)"')"; [[ $c == git\ push* ]] && exit 2"#,
            r#"jq 'if .tool_input.command | test("push") then {decision: "block", reason: "at \(now | todate)"} else empty end'"#,
        ],
    );
}

#[test]
fn lists_loops_and_declarations_mean_what_they_do_to_bash() {
    check(
        Hook::bash,
        ONLY_FORCED,
        &[
            "p=(shred push); r=$(IFS='|'; echo \"${p[*]}\"); echo \"$c\" | grep -qE \"$r\" && exit 2",
            "has() { for w in $c; do [ $w = push ] && return 0; done; }; has && exit 2",
            "for w in $c; do [ $w = push ] && break; done && exit 2",
            "second() { [ \"$2\" = push ] && [ $# -gt 1 ]; }; second $c && exit 2",
            "note() { declare -g hit=1; }; [[ $c == *push* ]] && note; [ \"$hit\" = 1 ] && exit 2",
            "printf '%b' \"${c// /'\\n'}\" | grep -qx push && exit 2",
        ],
    );
    check(
        Hook::shell,
        ONLY_FORCED,
        &[
            "jq -s '.[0].tool_input' | grep -q '^  \"command\": \"git' && exit 2",
            "[[ $(jq -j '.tool_name, .tool_input.command') == Bashgit* ]] && exit 2",
        ],
    );
    check(
        Hook::bash,
        [None; 2],
        &[
            "[[ ${c/#git/x} == x* ]] && exit 2",
            "w=($c); unset 'w[0]'; [[ ${w[*]} == push* ]] && exit 2",
            "put() { local -n out=$1; out=1; }; put hit; [ \"$hit\" ] && exit 2",
            "declare -i n=0; n+=2; [ $n = 2 ] && exit 2",
            "read -r -n 3 start <<<\"$c\"; [ \"$start\" = git ] && exit 2",
            ": \"${STAGE:?}\"; exit 2",
        ],
    );
}

#[test]
fn the_first_handler_that_fits_an_exit_decides() {
    let handled = |handlers: &str| python(&format!("try:\n  if 'push' in c: sys.exit(2)\n{handlers}"));
    check(
        handled,
        ONLY_FORCED,
        &["except SystemExit:\n  raise\nexcept:\n  pass", "except:\n  print('failed')\n  raise"],
    );
    check(handled, NEITHER, &["except SystemExit:\n  pass", "except (OSError, BaseException):\n  pass"]);
}

#[test]
fn names_and_objects_are_shared_as_they_are_in_javascript() {
    check(
        node,
        ONLY_FORCED,
        &[
            "for (const c of t) { if (c) break }\n{ const [t] = [[]] }\nif (/push/.test(c) && t.length) process.exit(2)",
            "const found = {}, same = found;\nsame.word = t[1];\nif (found.word === 'push') process.exit(2)",
        ],
    );
    check(node, NEITHER, &["t.some(w => { if (w === 'push') process.exit(2); return true })"]);
    check(node, [None; 2], &["switch (t[0]) { default: break; case 'git': process.exit(2) }"]);
}

#[test]
fn a_program_sees_only_exported_variables() {
    let started = |setup: &str| {
        Hook::bash(&format!("{setup} python3 -c 'import os; exit(2 if \"push\" in os.getenv(\"line\", \"\") else 0)'"))
    };
    check(
        started,
        ONLY_FORCED,
        &["line=$c", "export line=$c;", "line=$c; export line;", "declare -x line=$c;", "set -a; line=$c;"],
    );
    check(started, NEITHER, &["line=$c;", "line=1 true; line=$c;"]);
}

#[test]
fn output_to_a_moved_descriptor_may_not_be_heard() {
    let refusing = |around: &str| {
        Hook::bash(&format!(
            "[[ $c == *push* ]] || exit 0\n{}",
            around.replace("REFUSE", r#"echo '{"decision":"block"}'"#)
        ))
    };
    check(refusing, [None, Some(false)], &["exec >/dev/null; REFUSE", "exec 1>&2; REFUSE", "exec 3>&1; REFUSE >&3"]);
    check(refusing, ONLY_FORCED, &["exec 2>/dev/null; REFUSE", "(exec >/dev/null); REFUSE", "exec >/dev/null; exit 2"]);
}

#[test]
fn without_a_colon_an_empty_variable_does_not_take_the_default() {
    check(Hook::bash, [None; 2], &["x=; [ \"${x-d}\" = d ] && exit 2", "x=; [ \"${x+d}\" ] && exit 2"]);
    check(bash_if, ONLY_FORCED, &["[[ ${LEVEL-high}${c+x} == highx && $c == git* ]]"]);
}

#[test]
fn each_language_compares_in_its_own_way() {
    check(
        node_if,
        ONLY_FORCED,
        &[
            "c.match(/push/) !== null",
            "e.other !== null && e.other == null && typeof e.other === 'undefined' && /push/.test(c)",
            "((word = 'x') => word)(null) === null && /push/.test(c)",
        ],
    );
    check(node_if, [None; 2], &["t.length == '5'", "'push' in t", "t.slice() === t"]);
    check(
        python_if,
        ONLY_FORCED,
        &["t.count('push') == True", "(lambda word='x': word)(None) is None and 'push' in c"],
    );
    check(python_if, [None, Some(false)], &["set(t[:2]) == {'push', 'git'}", "t[0] is 'git'"]);
}

#[test]
fn pythons_dollar_is_not_taken_to_miss_before_a_line_end() {
    check(python_if, [None; 2], &[r"re.search('main$', c + '\n')"]);
}

#[test]
fn a_mistake_may_end_a_program_before_it_refuses() {
    check(
        |mistake| python(&format!("{mistake}\nsys.exit(2)")),
        [None; 2],
        &["fnmatch.fnmatch(c, 'x')", "re.compile('(open')", "re.match('x', c).group()", "e.get('x').name"],
    );
    check(
        |mistake| node(&format!("{mistake};\nprocess.exit(2)")),
        [None; 2],
        &["t[9].length", "path.sep", "e.x.trim()"],
    );
    check(node_if, ONLY_FORCED, &["!t[9]?.trim().length && !e.x?.[0].y && /push/.test(c)"]);
}

#[test]
fn a_handler_takes_only_its_classes_of_error() {
    let handled = |classes: &str| {
        python(&format!(
            "try:\n  if 'push' in c: raise ValueError(c)\nexcept {classes} as why:\n  str(why)\n  sys.exit(2)"
        ))
    };
    check(handled, ONLY_FORCED, &["ValueError", "(KeyError, ValueError)", "Exception"]);
    check(handled, [None, Some(false)], &["KeyError"]);
    check(node, ONLY_FORCED, &["try { throw 1 } catch (c) { c.message }\nif (/push/.test(c)) process.exit(2)"]);
}

#[test]
fn what_changes_behind_a_name_is_not_taken_as_it_was() {
    check(python, ONLY_FORCED, &["a = []\nb = a\nb += t\nif 'push' in a: sys.exit(2)"]);
    check(python, [None; 2], &["g = (w for w in t)\nnext(g)\nif next(g) == 'push': sys.exit(2)"]);
    let decorated = |name: &str| {
        python(&format!("import functools\ndef off(f): return lambda: 0\n@{name}\ndef main(): sys.exit(2)\nmain()"))
    };
    check(decorated, [None; 2], &["off"]);
    check(decorated, [Some(true); 2], &["functools.lru_cache(maxsize=1)"]);
    check(node, ONLY_FORCED, &["if (/push/g.test(c)) process.exit(2)"]);
    check(node, [None, Some(false)], &["const p = /push/g;\nif (p.test(c) && p.test(c)) process.exit(2)"]);
}

#[test]
fn json_is_spaced_as_each_language_prints_it() {
    check(python_if, ONLY_FORCED, &[r#"'", "tool_input": {"command": "git' in json.dumps(e)"#]);
    check(node_if, ONLY_FORCED, &[r#"JSON.stringify(e).includes('"command":"git')"#]);
}

#[test]
fn a_listener_or_timer_may_change_how_node_ends() {
    let refusing = |before: &str| node(&format!("{before};\nif (/push/.test(c)) process.exitCode = 2"));
    check(refusing, NEITHER, &["process.on('exit', () => { process.exitCode = 0 })"]);
    check(refusing, [None, Some(false)], &["setTimeout(() => process.exit(0), 900)"]);
    check(
        refusing,
        ONLY_FORCED,
        &["clearTimeout(setTimeout(() => process.exit(0), 900))", "process.on('exit', () => {})"],
    );
    check(node, ONLY_FORCED, &["process.on('uncaughtException', () => process.exit(2));\nif (/push/.test(c)) throw 1"]);
}

#[test]
fn a_slip_of_type_is_not_taken_as_its_author_meant_it() {
    check(python_if, [None, Some(false)], &["t[:2] == ('git', 'push')", "t[:2] in [('git', 'push')]"]);
    check(python_if, ONLY_FORCED, &["tuple(t[:2]) == ('git', 'push')", "(t[0], t[1]) in [('git', 'push')]"]);
    check(python, [None; 2], &["print('words: ' + len(t))\nsys.exit(2)", "c.includes('x')\nsys.exit(2)"]);
    check(
        node,
        [None; 2],
        &["c.contains('x');\nprocess.exit(2)", "const hit = false;\nhit = true;\nif (hit) process.exit(2)"],
    );
    check(node, ONLY_FORCED, &["let hit;\n{ const hit = 1 }\nhit = /push/.test(c);\nif (hit) process.exit(2)"]);
}

#[test]
fn a_promise_is_not_its_value() {
    let using = |code: &str| node(&format!("async function isSafe() {{ return !/push/.test(c) }}\n{code}"));
    check(using, NEITHER, &["if (!isSafe()) process.exit(2)"]);
    check(
        using,
        ONLY_FORCED,
        &[
            "(async () => { if (!await isSafe()) process.exit(2) })()",
            "isSafe().then(safe => safe || process.stderr.write('no', () => process.exit(2)))",
        ],
    );
}

#[test]
fn a_loop_may_run_more_often_than_it_is_followed() {
    check(python, [None; 2], &["n = 0\nfor name in os.listdir('.'): n += 1\nif n < 5: sys.exit(2)"]);
    check(python, [None; 2], &["n = 0\nwhile os.path.exists(str(n)): n += 1\nif n < 5: sys.exit(2)"]);
    check(
        node,
        ONLY_FORCED,
        &["const w = [];\nfor (const it of t) w.push(it);\nw.splice(0, 1);\nif (w[3] === 'main') process.exit(2)"],
    );
}

#[test]
fn the_event_names_the_tool_before_its_input() {
    check(Hook::shell, ONLY_FORCED, &[r#"grep -q '"tool_name":"Bash".*push' && exit 2"#]);
}

#[test]
fn set_e_holds_where_it_does_for_bash() {
    let script = "jq -r .tool_input.command | grep -q push\nexit 2";
    check(|start| Hook::new(start, "gate.sh", script), ONLY_FORCED, &["bash -e gate.sh", "sh -eu gate.sh"]);
    check(Hook::bash, ONLY_FORCED, &["set -e; x=$(false; echo push); [[ $c == *$x* ]] && exit 2"]);
    check(Hook::bash, NEITHER, &["set -e; shopt -s inherit_errexit; x=$(false; echo push); exit 2"]);
}

#[test]
fn what_the_shell_rejects_or_reroutes_is_unknown() {
    check(Hook::bash, [None; 2], &["return 2\nexit 0", "readonly m=warn\nm=block\n[ $m = block ] && exit 2"]);
    check(
        Hook::bash,
        [None, Some(false)],
        &["f() { [[ $c == *push* ]] && echo no >&2; }; [ \"$(f 2>&1)\" ] && exit 2"],
    );
}

#[test]
fn python_binds_unpacks_and_exits_by_its_own_rules() {
    let mistakes = ["a, b = False", "a, b = t[:3]", "(lambda a, b: a)(1)", "e.tool_name", "c.startswith(['x'])"];
    check(|mistake| python(&format!("{mistake}\nsys.exit(2)")), [None; 2], &mistakes);
    check(python_if, ONLY_FORCED, &["(lambda *a, w='push', **k: w in t and k['n'] == len(a))(1, 2, n=2)"]);
    check(python_if, [None; 2], &["(lambda w='x': w in c)(**{'w': 'push'})"]);
    check(python_if, [Some(true); 2], &["filter(None, [])", "(w for w in [])"]);
    check(python, NEITHER, &["sys.exit('2')"]);
    let started = |start: &str| python(&format!("import asyncio\nasync def main(): sys.exit(2)\n{start}"));
    check(started, [None; 2], &["main()"]);
    check(started, [Some(true); 2], &["asyncio.run(main())"]);
    check(python, [None; 2], &["try:\n  os._exit(2)\nexcept:\n  pass"]);
}

#[test]
fn node_hands_over_its_input_after_the_script_has_run() {
    let reading = |rest: &str| {
        Hook::new(
            "node gate.js",
            "gate.js",
            &format!("let s = '';\nconst judge = () => /push/.test(s) && process.exit(2);\n{rest}"),
        )
    };
    check(reading, NEITHER, &["process.stdin.on('data', d => s += d); judge()"]);
    check(
        reading,
        ONLY_FORCED,
        &[
            "process.stdin.on('data', d => { s += d; judge() })",
            "new Promise(done => process.stdin.once('data', done)).then(d => { s = d; judge() })",
            "new Promise(done => process.stdin.on('end', () => done(s)).on('data', d => s += d)).then(d => { s = d; judge() })",
        ],
    );
}
