use worldboard_aliencode::{Kind, Rules, RulesError, Setting, catalogue};

use crate::{examples, printed, with};

fn choice(name: &str) -> Setting {
    Setting::Choice(name.into())
}

#[test]
fn the_rules_that_explorationbench_names_are_among_ours() {
    let inside = "DEF f() RETURN PLUCK([7, 8, 9], 1) END EMIT([f(), PLUCK([7, 8, 9], 1)])";
    for (id, value, source, expected) in [
        (
            "shatter",
            choice("a * b"),
            "EMIT(SHATTER(6, 7))",
            Some("42"),
        ),
        ("number_xor", Setting::Number(27), "EMIT(100)", Some("127")),
        (
            "pluck_origin",
            Setting::Number(1),
            "EMIT(PLUCK([7, 8], 1))",
            Some("7"),
        ),
        (
            "carve_start",
            Setting::Number(-1),
            "EMIT(CARVE([7, 8, 9], 1, 2))",
            Some("[7, 8]"),
        ),
        (
            "missing_arithmetic",
            choice("FUSE"),
            "EMIT(FUSE(1, 2))",
            None,
        ),
        ("pluck_inside", Setting::Number(1), inside, Some("[9, 8]")),
    ] {
        assert_eq!(
            printed(&with(id, &value), source).as_deref(),
            expected,
            "{id}"
        );
    }
}

#[test]
fn a_probe_tells_each_value_of_a_rule_from_all_its_others() {
    for entry in catalogue() {
        let values = entry
            .variants
            .iter()
            .map(|it| &it.value)
            .chain([&entry.manual]);
        let worlds: Vec<_> = values.map(|value| with(&entry.id, value)).collect();
        for (variant, world) in entry.variants.iter().zip(&worlds) {
            let shown = world.probe(&variant.probe);
            let alike = worlds.iter().filter(|it| it.probe(&variant.probe) == shown);
            assert_eq!(alike.count(), 1, "{} = {}", entry.id, variant.value);
        }
    }
}

#[test]
fn under_any_one_rule_every_example_of_the_manual_can_still_be_computed() {
    for entry in catalogue() {
        for variant in &entry.variants {
            let rules = with(&entry.id, &variant.value);
            for (example, expected) in examples() {
                let source = match entry.kind {
                    Kind::Function => format!("DEF f() RETURN {example} END EMIT(f())"),
                    _ => format!("EMIT({example})"),
                };
                let translated = rules.translate(&source).unwrap();
                // Some substitutes are longer than a probe. Tasks exercise those.
                if translated.len() <= worldboard_aliencode::limits::PROBE_BYTES {
                    let got = printed(&rules, &translated);
                    assert_eq!(got.as_deref(), Some(expected), "{}: {translated}", entry.id);
                }
            }
        }
    }
}

#[test]
fn no_primitive_is_safe_from_every_draw() {
    let worlds: Vec<_> = (catalogue().iter())
        .filter(|entry| !matches!(entry.kind, Kind::Literal | Kind::Function))
        .flat_map(|entry| entry.variants.iter().map(|it| with(&entry.id, &it.value)))
        .collect();
    for (example, expected) in examples() {
        let source = format!("EMIT({example})");
        let is_wrong = |rules| printed(rules, &source).as_deref() != Some(expected);
        assert!(worlds.iter().any(is_wrong), "{example}");
    }
}

#[test]
fn rules_outside_the_catalogue_are_refused() {
    let new = |id: &str, value| Rules::new(&[(id.to_owned(), value)].into()).unwrap_err();
    assert!(matches!(
        new("gravity", Setting::Number(1)),
        RulesError::Id(_)
    ));
    assert!(matches!(
        new("number_xor", Setting::Number(64)),
        RulesError::Value { .. }
    ));
}
