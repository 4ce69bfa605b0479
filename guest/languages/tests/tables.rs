//! Hits beside their harmless lookalikes.

use toolgate_languages::{Findings, awk, graphql_is_query, jq, sed};

fn summary(findings: &Findings) -> String {
    let lists = [("read", &findings.reads), ("write", &findings.writes), ("run", &findings.commands)];
    let flags = [
        ("read ?", findings.reads_unknown),
        ("write ?", findings.writes_unknown),
        ("run ?", findings.runs_unknown),
        ("environment", findings.environment),
    ];
    let literal = lists.iter().flat_map(|(verb, list)| list.iter().map(move |text| format!("{verb} {text}")));
    let unknown = flags.iter().filter(|(_, set)| *set).map(|(label, _)| label.to_string());
    literal.chain(unknown).collect::<Vec<_>>().join(", ")
}

fn check(language: fn(&str) -> Findings, rows: &[(&str, &str)]) {
    let wrong: Vec<_> = rows
        .iter()
        .map(|(text, expected)| (text, expected, summary(&language(text))))
        .filter(|(_, expected, found)| *expected != found)
        .collect();
    assert!(wrong.is_empty(), "text, expected, found: {wrong:#?}");
}

#[test]
fn sed_scripts() {
    check(
        sed,
        &[
            ("", ""),
            ("1,20p;$=;5q", ""),
            ("\u{FDD2},+\u{FDD2}p", ""),
            ("/start/,/end/I!{s/a/w x/2g;d}", ""),
            ("0~2{p};\\,a/w b,d", ""),
            (":a;N;$!ba;s/\\n/ /g", ""),
            ("s/[/]/w x/;y/we/ew/", ""),
            ("s|a\\|w x|e|", ""),
            ("s/a/b\\\nw x/", ""),
            ("s/\u{FDD3}/\u{FDD3}/", ""),
            ("1a text;w x", ""),
            ("1i\\\nw x\\\ne y", ""),
            ("p # w x", ""),
            ("w out;p", "write out;p"),
            ("/a/ W out ", "write out , write out"),
            ("s/a/b/gw /dev/stdout", "write /dev/stdout"),
            ("s/a/b/ w out", "write out"),
            ("1r in\n2R in", "read in"),
            ("1a text\nw out", "write out"),
            ("1a text\\\\\nw out", "write out"),
            ("# note\\\nw out", "write out"),
            (":a w out", "write out"),
            ("ba;w out", "write out"),
            (":a;a\\\nw out", "write out"),
            ("s/[\\]/x/w out", "write out"),
            ("s/[[:alpha:]/]/w out/", "write out/"),
            ("w out\u{FDD2}", "write ?"),
            ("1e ls -l", "run ls -l"),
            ("e", "run ?"),
            ("e l\\x73", "run ?"),
            ("s/a/b/ge", "run ?"),
            ("w out\nk", "write out, run ?"),
            ("s/a/b", "run ?"),
            ("ba#;w out", "write out, run ?"),
            ("b\ri;w out", "run ?"),
            ("#\rw out\\", "write ?"),
            ("#\rw out", "write out"),
            ("ba}#;w out", "write out"),
            ("\u{FDD3}p", "run ?"),
            ("sxax\u{FDD3}x", "run ?"),
        ],
    );
}

#[test]
fn awk_programs() {
    check(
        awk,
        &[
            ("$1 > 5 && $2 < 3 { print $1FS$2 } NR > 1", ""),
            ("{ print ($1 > 2), a[$1 > 2]; if (a > b) n++ }", ""),
            ("{ print $1\n x = a > b }", ""),
            ("/system|getline/ || /[^/]*$/ { print \"a > b | system(c)\" } # system(d)", ""),
            ("{ s /= 2; $1 /= 2; print s / 2, (s) / 1e3, 0x1F, n++ / 2 }", ""),
            ("NR >= \u{FDD2} { print \"\u{FDD3}\" }", ""),
            ("{ while ((getline line) > 0 && n < 3) n++ }", ""),
            ("FILENAME == ARGV[1] { next }", ""),
            ("{ if (x) /\"/; system(\"ls\") } # \"", "run ls"),
            ("{ x = a / 2; system(\"ls\"); y = b / 2 }", "run ls"),
            ("BEGIN { x = 1system(\"echo \\\"a\\\"\") }", "run echo \"a\""),
            ("{ print | \"sort\" }", "run sort"),
            ("BEGIN { while (\"date\" | getline d) n++ }", "run date"),
            ("{ print > \"out\"; printf(\"%s\", $1) >> \"/dev/stderr\" }", "write out, write /dev/stderr"),
            ("{ print $1, # note\n\n $2 > \"out\" }", "write out"),
            ("{ print $1 \\\n > \"out\" }", "write out"),
            ("{ print > \"out\" $1 }", "write ?"),
            ("{ print $1 > 2 ? 3 : 4 }", "write ?"),
            ("{ print > \"\\057out\" }", "write ?"),
            ("BEGIN { while ((getline a[n++] < \"in\") > 0) ; }", "read in"),
            ("{ getline $(1) < $2 }", "read ?"),
            ("{ getline < \"in\" \"put\" }", "read ?"),
            ("BEGIN { ARGV[1] = \"in\" }", "read ?"),
            ("BEGIN { getline ARGV[1] == 1 }", "read ?"),
            ("BEGIN { split(\"in\", ARGV) }", "read ?"),
            ("BEGIN { print SYMTAB[x][y] }", "read ?, environment"),
            ("BEGIN { print ENVIRON[\"KEY\"] }", "environment"),
            ("BEGIN { ENVIRON[\"PATH\"] = \".\"; system(\"ls\") }", "run ls, run ?, environment"),
            ("{ print > \"/inet/tcp/0/example.com/80\" }", "write /inet/tcp/0/example.com/80, run ?"),
            ("{ system(\"ls \" $1) }", "run ?"),
            ("{ $1 \"ls\" | getline }", "run ?"),
            ("{ print |& \"cat\" }", "run ?"),
            ("@load \"filefuncs\"", "run ?"),
            ("{ f = \"system\"; @f(\"ls\") }", "run ?"),
            ("{ x = length /\"/; system(\"ls\") } # \"", "run ?"),
            ("{ x = 1 /=\"/; system(\"ls\") } # \"", "run ?"),
            ("/[]/; system(\"ls\"); /]/", "run ?"),
            ("{ print \u{FDD3} }", "run ?"),
            ("{ print \"open }", "run ?"),
        ],
    );
}

#[test]
fn jq_filters() {
    check(
        jq,
        &[
            (".env, .system, .a.import, .[\"env\"], \"env $ENV\", $env, $__loc__, $__prog_args", ""),
            ("{env: 1, system, include}", ""),
            ("@text \"\\(.env) env \\\\(env)\" # env", ""),
            (".[\u{FDD2}] | select(.id == \"\u{FDD3}\")", ""),
            ("env.KEY", "environment"),
            ("$ENV", "environment"),
            ("$ # note\n ENV", "environment"),
            ("{$ENV}", "environment"),
            ("{a: env}", "environment"),
            ("{(env.KEY): 1}", "environment"),
            ("{a: if . then 1, env, 2 else 3 end}", "environment"),
            (".[1, env:2]", "environment"),
            ("\"#\\(\"\\((1), env)\")\"", "environment"),
            ("import \"a\" as $a; .", "read ?"),
            ("include \"a\"; .", "read ?"),
            ("\"a\" | modulemeta", "read ?"),
            ("system(\"ls\")", "run ?"),
            ("# \\\n\"\nenv # \"", "run ?"),
            ("\"open", "run ?"),
            (".a | \u{FDD3}", "run ?"),
        ],
    );
}

#[test]
fn graphql_documents() {
    for query in [
        "{ viewer { login } }",
        "query Q($a: In = {b: 1}) { a(n: \u{FDD2}, s: \"} mutation {\u{FDD3}\") { ...F } } fragment F on T { mutation }",
        "# mutation\nquery { a(s: \"\"\" \" } mutation { \"\"\") }",
    ] {
        assert!(graphql_is_query(query), "{query}");
    }
    for other in [
        "",
        "mutation { a }",
        "subscription { a }",
        "query { a } mutation { b }",
        "query mutation { a }",
        "{ a } # \rmutation { b }",
        "{ a(s: \"#\") },mutation { b }",
        "fragment F on T { a }",
        "{ a } \u{FDD3} { b }",
        "query { a",
    ] {
        assert!(!graphql_is_query(other), "{other}");
    }
}

#[test]
fn deep_nesting_needs_no_stack() {
    let nested = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    assert_eq!(sed(&nested("{", "}")), Findings::default());
    assert_eq!(awk(&nested("(", ")")), Findings::default());
    assert_eq!(jq(&nested("\"\\(", ")\"")), Findings::default());
    assert!(graphql_is_query(&nested("{a", "}")));
}
