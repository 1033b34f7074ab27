//! Any bytes, through the parser and the checker, and what they prove through the search.

#![no_main]

use std::sync::LazyLock;

use worldboard_alienlogic::{Catalogue, Problem, Proof, System, is_valid, prove};

/// The manual's system, and one in which every place has changed.
static SYSTEMS: LazyLock<[System; 2]> = LazyLock::new(|| {
    let catalogue = Catalogue::get();
    let changes = catalogue.places.iter().enumerate().map(|(index, place)| {
        let change = &place.changes[index % place.changes.len()];
        (place.id.clone(), change.value.clone())
    });
    let changed = catalogue.system(&changes.collect()).unwrap();
    [catalogue.manual_system(), changed]
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = String::from_utf8_lossy(bytes);
    let [manual, changed] = &*SYSTEMS;
    let errors = [manual, changed].map(|system| system.probe(&source).err());
    assert_eq!(errors[0], errors[1], "an error gives away a rule");

    let Ok(proof) = source.parse::<Proof>() else {
        return;
    };
    // Writing out adds brackets and margins, which may pass the limit on bytes.
    let written = proof.to_string();
    assert!(written.len() > 32_768 || written.parse().as_ref() == Ok(&proof));
    let goal = proof.lines().last().unwrap().formula.clone();
    let Ok(problem) = Problem::new(proof.premises().cloned().collect(), goal, 2) else {
        return;
    };
    for system in [manual, changed] {
        assert!(system.judge(&problem, &proof).is_err() || prove(system, &problem).is_some());
    }
    if problem.formulas().len() < 32 && manual.check(&proof) == Ok(Vec::new()) {
        assert!(is_valid(&problem));
    }
});
