//! With no rule changed, the language is what the manual says.

use worldboard_aliencode::{Case, MANUAL, Rules, Value, limits, random_probes};

use crate::{examples, printed};

fn value(expression: &str) -> Option<String> {
    printed(&Rules::default(), &format!("EMIT({expression})"))
}

#[test]
fn each_primitive_gives_the_value_in_its_row() {
    assert_eq!(examples().len(), 37);
    for (example, expected) in examples() {
        assert_eq!(value(example).as_deref(), Some(expected), "{example}");
    }
}

#[test]
fn each_program_prints_what_its_comment_says() {
    let programs: Vec<_> = MANUAL.split("```").skip(1).step_by(2).collect();
    assert_eq!(programs.len(), 3);
    for program in programs {
        let (_, expected) = program.trim().split_once("# prints ").unwrap();
        assert_eq!(printed(&Rules::default(), program).unwrap(), expected);
    }
}

#[test]
fn the_limits_are_those_in_the_table() {
    use limits::*;
    let last_cell = |line: &str| line.rsplit('|').nth(1)?.trim().parse().ok();
    let stated: Vec<usize> = MANUAL.lines().filter_map(last_cell).collect();
    let real = [
        FUEL,
        CALLS,
        NESTING,
        VALUE_SIZE,
        VALUE_DEPTH,
        PROBE_BYTES,
        LINES_SHOWN,
        LINE_WIDTH,
        ANSWER_BYTES,
    ];
    assert_eq!(stated, real);
    assert!(MANUAL.contains(&format!("every {ITEMS_PER_FUEL} items")));
}

#[test]
fn edge_cases_have_the_stated_values() {
    let least = "SEVER(-9223372036854775807, 1)";
    for (expression, expected) in [
        ("SHATTER(7, -2)", "-4"),
        ("DREGS(7, -2)", "-1"),
        (&format!("DREGS({least}, -1)"), "0"),
        ("SURGE(0, 0)", "1"),
        ("SURGE(-1, 9223372036854775807)", "-1"),
        ("CARVE(\"planet\", -3, 2)", "\"pl\""),
        ("CARVE([1, 2], 1, 99)", "[2]"),
        ("CARVE([1, 2], 2, 1)", "[]"),
        ("ECHO(\"\", 9223372036854775807)", "\"\""),
        ("ECHO([1], -1)", "[]"),
        ("SPAN(5, 2)", "[]"),
        ("SEEK(\"moon\", \"oo\")", "-1"),
        ("MIRROR(1, TRUE)", "FALSE"),
        ("CLEAVE(\"\", \",\")", "[\"\"]"),
        (r#"["a\"b", "\\",]"#, r#"["a\"b", "\\"]"#),
    ] {
        assert_eq!(value(expression).as_deref(), Some(expected), "{expression}");
    }
}

#[test]
fn wrong_kinds_overflows_and_absent_things_are_faults() {
    let least = "SEVER(-9223372036854775807, 1)";
    for expression in [
        "FUSE(9223372036854775807, 1)",
        "SWARM(4294967296, 4294967296)",
        "SURGE(2, 63)",
        "SURGE(2, -1)",
        "HOARD([9223372036854775807, 1])",
        &format!("SHATTER({least}, -1)"),
        &format!("INVERT({least})"),
        &format!("TEMPER({least})"),
        "SHATTER(1, 0)",
        "DREGS(1, 0)",
        "FUSE(1, TRUE)",
        "CHORUS(FALSE, 1)",
        "WEAVE(\"a\", [1])",
        "PLUCK([1], -1)",
        "PLUCK(\"a\", 1)",
        "MORPH([1], 1, 0)",
        "RUNE(10)",
        "CIPHER(\"ab\")",
        "DIVINE(\"1x\")",
        "unset",
    ] {
        assert_eq!(value(expression), None, "{expression}");
    }
}

#[test]
fn statements_do_what_the_table_says() {
    for (source, expected) in [
        ("SET x = 1 DEF f() RETURN x END EMIT(f())", None),
        (
            "SET x = 1 DEF f() SET x = 2 END EMIT([f(), x])",
            Some("[0, 1]"),
        ),
        ("f(1) DEF f(x) EMIT(x) END", Some("1")),
        (
            "FOR a IN \"xy\" FOR b IN [1, 2] BREAK END EMIT([a, b]) END",
            Some("[\"x\", 1]\n[\"y\", 1]"),
        ),
        (
            "DEF f(s) FOR x IN s RETURN x END END EMIT([f([4, 5]), f([6])])",
            Some("[4, 6]"),
        ),
        ("IF 1 EMIT(1) END", None),
        ("FOR x IN 3 END", None),
        ("", Some("")),
    ] {
        assert_eq!(
            printed(&Rules::default(), source).as_deref(),
            expected,
            "{source}"
        );
    }
}

#[test]
fn a_fault_keeps_what_was_printed_before_it() {
    let feedback = Rules::default().probe("EMIT(1) EMIT(SHATTER(1, 0)) EMIT(2)");
    assert_eq!(
        (feedback.output, feedback.failed),
        (vec!["1".to_owned()], true)
    );
}

#[test]
fn output_is_cut_to_the_screen() {
    let output = Rules::default()
        .probe("FOR x IN SPAN(0, 9) EMIT(SPAN(0, 99)) END")
        .output;
    assert_eq!(output.len(), limits::LINES_SHOWN);
    assert_eq!(output[0].len(), limits::LINE_WIDTH);
    assert!(output[0].ends_with("..."));
}

#[test]
fn an_answer_is_judged_by_solve_alone() {
    let (inputs, output) = (vec![Value::Number(1)], Value::Number(1));
    let cases = [Case { inputs, output }];
    let passes = |answer| Rules::default().passes(answer, &cases);
    assert!(passes("DEF solve(n) RETURN n END WHILE TRUE END"));
    assert!(!passes("DEF solve(n) RETURN TRUE END"));
    assert!(!passes("DEF solve(n) EMIT(n) END"));
    assert!(!passes("DEF solve(n, m) RETURN n END"));
    assert!(!passes("DEF other(n) RETURN n END"));
}

#[test]
fn random_probes_fill_the_screen_and_follow_their_seed() {
    let probes = random_probes(3, 40);
    assert_eq!(probes, random_probes(3, 40));
    assert_ne!(probes, random_probes(4, 40));
    for probe in probes {
        let lines = printed(&Rules::default(), &probe).unwrap();
        assert_eq!(lines.lines().count(), limits::LINES_SHOWN, "{probe}");
    }
}
