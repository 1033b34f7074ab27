use proptest::prelude::*;
use worldboard_aliencode::{Case, Feedback, MANUAL, Rules, Setting, Value, limits};

use crate::{drawn, examples, printed, promises, with};

const SILENT_FAILURE: Feedback = Feedback {
    output: Vec::new(),
    failed: true,
    syntax: None,
};

/// Each prints first, and then breaks a limit.
const RUNAWAYS: [&str; 9] = [
    "WHILE TRUE END",
    "DEF f() RETURN f() END f()",
    "SET x = [] WHILE TRUE SET x = [x] END",
    "SET x = [1] WHILE TRUE SET x = WEAVE(x, x) END",
    "SET x = SPAN(0, 999) WHILE TRUE SET x = [x, x, x, x] END",
    "SET x = SPAN(0, 9000) WHILE TRUE SET y = SETTLE(x) END",
    "SET x = ECHO(\"ab\", 9223372036854775807)",
    "SET x = SPAN(-9223372036854775807, 9223372036854775807)",
    "SET x = KNOT(ECHO([\"\"], 9000), ECHO(\"a\", 9000))",
];

fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(256 * 1024);
    thread.spawn(work).unwrap().join().unwrap();
}

fn gives_one(answer: &str) -> bool {
    let (inputs, output) = (Vec::new(), Value::Number(1));
    Rules::default().passes(answer, &[Case { inputs, output }])
}

#[test]
fn a_run_that_breaks_a_limit_shows_nothing() {
    on_a_small_stack(|| {
        for rules in [Rules::default(), with("number_xor", &Setting::Number(5))] {
            for runaway in RUNAWAYS {
                let source = format!("EMIT(100) {runaway}");
                assert_eq!(rules.probe(&source), SILENT_FAILURE, "{runaway}");
            }
        }
    });
}

#[test]
fn large_values_cost_fuel_by_their_size() {
    let flips = |size| format!("SET x = SPAN(0, {size}) FOR i IN SPAN(0, 99) SET x = FLIP(x) END");
    assert!(!Rules::default().probe(&flips(90)).failed);
    assert_eq!(Rules::default().probe(&flips(9000)), SILENT_FAILURE);
}

#[test]
fn nesting_is_allowed_up_to_the_limit_on_a_small_stack() {
    on_a_small_stack(|| {
        for (open, core, close) in [
            ("TEMPER(", "1", ")"),
            ("same(", "1", ")"),
            ("IF TRUE ", "RETURN 1", " END"),
            ("WHILE TRUE ", "RETURN 1", " END"),
            ("FOR x IN \"a\" ", "RETURN 1", " END"),
        ] {
            let answer = |depth| {
                let start = if core == "1" { "RETURN " } else { "" };
                let (open, close) = (open.repeat(depth), close.repeat(depth));
                format!("DEF same(x) RETURN x END DEF solve() {start}{open}{core}{close} END")
            };
            assert!(gives_one(&answer(limits::NESTING - 1)), "{open}");
            assert!(!gives_one(&answer(limits::NESTING)), "{open}");
            assert!(!gives_one(&answer(600)), "{open}");
        }
        assert!(!gives_one(&format!("EMIT({}", "[".repeat(11_000))));
        let branches = "ELIF FALSE ".repeat(1000);
        assert!(gives_one(&format!(
            "DEF solve() IF FALSE {branches} END RETURN 1 END"
        )));
    });
}

#[test]
fn calls_are_allowed_up_to_the_limit_on_a_small_stack() {
    on_a_small_stack(|| {
        let calls = |n| format!("DEF f(n) IF BELOW(1, n) f(SEVER(n, 1)) END END f({n})");
        assert!(!Rules::default().probe(&calls(limits::CALLS)).failed);
        assert!(Rules::default().probe(&calls(limits::CALLS + 1)).failed);
    });
}

#[test]
fn a_missing_primitive_fails_as_any_fault_does() {
    let rules = with("missing_arithmetic", &Setting::Choice("FUSE".into()));
    let missing = rules.probe("EMIT(1) EMIT(FUSE(1, 2))");
    assert!(missing.failed);
    assert_eq!(missing, rules.probe("EMIT(1) EMIT(SHATTER(1, 0))"));
    assert!(!rules.probe("IF FALSE EMIT(FUSE(1, 2)) END").failed);
}

#[test]
fn a_syntax_error_says_where_and_what_alike_in_every_world() {
    for (source, expected) in [
        ("EMIT(1)\nEMIT(1 + 2)", "line 2: there is no operator `+`"),
        ("EMIT(1)\rEMIT(1 + 2)", "line 2: there is no operator `+`"),
        ("So:\r\n```\r\nEMIT(\r\n```", "line 3: expected a value"),
        ("EMIT(“a”)", "straight double quotes"),
        ("EMIT('a')", "straight double quotes"),
        ("EMIT(FUSE(1))", "`FUSE` takes 2 arguments, not 1"),
        ("EMIT(PLUS(1, 2))", "but found `PLUS`"),
        ("EMIT(f(1))", "there is no function `f`. Define it"),
        ("emit(1)", "there is no function `emit`. Write `EMIT`"),
        ("EMIT(fuse(1, 2))", "Write `FUSE`"),
        ("DEF f() END f(1)", "`f` takes 0 arguments, not 1"),
        ("DEF f() END DEF f() END", "`f` is defined twice"),
        ("DEF f(a, a) END", "two parameters"),
        ("IF TRUE DEF f() END END", "DEF belongs at the top level"),
        ("IF TRUE EMIT(1)", "expected `END`, but found the end"),
        ("IF TRUE ELSE ELSE END", "expected `END`, but found `ELSE`"),
        ("x = 1", "a statement such as SET"),
        ("BREAK", "inside a loop"),
        ("RETURN 1", "inside a function"),
        ("EMIT(\"é\")", "printable ASCII"),
        ("EMIT(\"open)", "must be closed"),
        ("EMIT(99999999999999999999)", "up to 9223372036854775807"),
        ("EMIT(1)\0", "has no meaning"),
        (&format!("EMIT({}", "[".repeat(99)), "nested over 48 deep"),
        (&"EMIT(1) ".repeat(99), "over 400 bytes"),
    ] {
        let syntax = drawn().probe(source).syntax.expect(source);
        assert!(syntax.contains(expected), "{source}: {syntax}");
        promises::hold(source, &drawn());
    }
}

#[test]
fn what_editors_and_chat_windows_add_changes_nothing() {
    let full = format!("{}EMIT(1)", "#\n".repeat(196));
    assert_eq!(full.len(), limits::PROBE_BYTES - 1);
    for source in [
        "\u{feff}EMIT(1)",
        "SET x = 1 # é\r\n\tEMIT(x)\r\n\r\n",
        "# old Mac\rEMIT(1)\r",
        "```aliencode\nEMIT(1)\n```\n",
        "```EMIT(1)```",
        "`EMIT(1)`",
        "```text\nEMIT(1)```",
        "EMIT(1)\n```",
        "Here's my try:\n\n  ```\nSET x = 1\n  ```\nThen:\n````c\nEMIT(x)\n````\nIt prints **1**.",
        "SET\u{a0}x = 1;\u{200b} EMIT(x);",
        &format!("\u{feff}{}\n\n\n", full.replace('\n', "\r\n")),
    ] {
        assert_eq!(printed(&Rules::default(), source).as_deref(), Some("1"));
    }
}

#[test]
fn backticks_in_a_text_are_kept() {
    let printed = printed(&Rules::default(), "```\nEMIT(\n\"```\"\n)\n```");
    assert_eq!(printed.as_deref(), Some("\"```\""));
}

fn expressions() -> impl Strategy<Value = String> {
    let leaves = [
        "0",
        "-1",
        "3",
        "9223372036854775807",
        "TRUE",
        "\"\"",
        "\"a b\"",
        "[]",
        "[2, 1]",
    ];
    let leaf = proptest::sample::select(leaves.to_vec()).prop_map(String::from);
    leaf.prop_recursive(3, 12, 3, |inner| {
        let row = |line: &'static str| line.strip_prefix("| `")?.split_once('`');
        let forms: Vec<_> = MANUAL.lines().filter_map(row).map(|it| it.0).collect();
        let forms = forms[forms.len() - examples().len()..].to_vec();
        (
            proptest::sample::select(forms),
            [inner.clone(), inner.clone(), inner],
        )
            .prop_map(|(form, args)| {
                let (name, parameters) = form.split_once('(').unwrap();
                format!(
                    "{name}({})",
                    args[..parameters.split(',').count()].join(", ")
                )
            })
    })
}

proptest! {
    #[test]
    fn any_text_gets_bounded_feedback(source in "\\PC{0,40}|[A-Z]{2,6}[(\\[\"a1, =\\-\\])]{0,20}") {
        promises::hold(&source, &drawn());
    }

    #[test]
    fn any_expression_runs_without_a_panic(expression in expressions()) {
        let source = format!("DEF solve(x) RETURN {expression} END EMIT(solve(0))");
        prop_assume!(source.len() <= limits::PROBE_BYTES);
        prop_assert_eq!(drawn().probe(&source).syntax, None);
        promises::hold(&source, &drawn());
    }
}
