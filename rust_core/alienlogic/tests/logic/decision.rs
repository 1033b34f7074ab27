use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use worldboard_alienlogic::{
    Catalogue, Certificate, Connective, Decision, Formula, Problem, Proof, System, decide,
    is_valid, prove,
};

use crate::random_proofs::random_proof;
use crate::{WORLD, problem_of, system_with, world_system};

fn formulas() -> impl Strategy<Value = Formula> {
    let atoms = select(&["p", "q", "r", "s"][..]).prop_map(Formula::atom);
    prop_oneof![20 => atoms, 1 => Just(Formula::False)].prop_recursive(3, 6, 2, |inner| {
        let binary = (select(&Connective::ALL[..]), inner.clone(), inner.clone());
        prop_oneof![
            1 => inner.prop_map(|it| it.negated()),
            2 => binary.prop_map(|(by, left, right)| Formula::binary(by, left, right)),
        ]
    })
}

fn problems() -> impl Strategy<Value = Problem> {
    let parts = (
        prop::collection::vec(formulas(), 1..4),
        formulas(),
        0..=2usize,
    );
    parts.prop_filter_map("too large", |(given, goal, depth)| {
        Problem::new(given, goal, depth).ok()
    })
}

/// With any number of changes, of any kinds.
fn systems() -> impl Strategy<Value = System> {
    prop::collection::vec(any::<(Index, Index)>(), 0..50).prop_map(|picks| {
        let changes = picks.iter().map(|(place, change)| {
            let place = place.get(&Catalogue::get().places);
            (&*place.id, &*change.get(&place.changes).value)
        });
        system_with(&Vec::from_iter(changes))
    })
}

/// Sums what `test` counts, so that a caller can see that its cases were not idle.
fn count<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> usize) -> usize {
    let config = Config {
        failure_persistence: None,
        ..Config::with_cases(cases)
    };
    let sum = Cell::new(0);
    // The cases are fixed, or a count could miss its threshold by chance.
    let rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let outcome = TestRunner::new_with_rng(config, rng).run(&strategy, |value| {
        sum.set(sum.get() + test(value));
        Ok(())
    });
    outcome.unwrap();
    sum.get()
}

/// Each beginning of a random proof that is a proof, as an answer to what it reaches.
fn solved_by_chance(seed: [u8; 32], system: &System, start: &Problem) -> Vec<Problem> {
    let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    let lines = random_proof(&mut rng, system, start);
    let whole = Proof::new(lines.clone()).unwrap();
    assert_eq!(system.check(&whole), Ok(vec![]), "{whole}");
    let solved = (start.premises().len()..lines.len()).filter_map(|last| {
        let proof = Proof::new(lines[..=last].to_vec()).ok()?;
        let goal = lines[last].formula.clone();
        let problem = Problem::new(start.premises().to_vec(), goal, start.max_depth()).ok()?;
        system.judge(&problem, &proof).is_ok().then_some(problem)
    });
    solved.collect()
}

#[test]
fn every_decision_comes_with_evidence_that_checks() {
    let proved = count(
        400,
        (systems(), problems()),
        |(system, problem)| match decide(&system, &problem) {
            Decision::Proved(proof) => {
                assert_eq!(proof.to_string().parse().as_ref(), Ok(&proof));
                assert_eq!(system.judge(&problem, &proof), Ok(()), "{proof}");
                1
            }
            Decision::Unprovable(certificate) => {
                assert!(certificate.refutes(&system, &problem));
                0
            }
        },
    );
    assert!((60..340).contains(&proved), "{proved}");
}

#[test]
fn whatever_a_random_proof_reaches_is_decided_provable() {
    let reached = count(
        150,
        (any::<[u8; 32]>(), systems(), problems()),
        |(seed, system, start)| {
            let solved = solved_by_chance(seed, &system, &start);
            assert!(solved.iter().all(|it| prove(&system, it).is_some()));
            solved.len()
        },
    );
    assert!(reached > 100, "{reached}");
}

#[test]
fn the_manual_proves_only_what_truth_tables_do() {
    let manual = system_with(&[]);
    let proved = count(150, (any::<[u8; 32]>(), problems()), |(seed, problem)| {
        let mut solved = solved_by_chance(seed, &manual, &problem);
        solved.extend(prove(&manual, &problem).map(|_| problem));
        assert!(solved.iter().all(is_valid));
        solved.len()
    });
    assert!(proved > 100, "{proved}");
}

#[test]
fn without_premises_every_system_proves_only_tautologies() {
    let refuted = count(200, (systems(), formulas()), |(system, goal)| {
        let problem = Problem::new(Vec::new(), goal, 2).unwrap();
        let decision = decide(&system, &problem);
        let has_countermodel = matches!(
            decision,
            Decision::Unprovable(Certificate::Countermodel { .. })
        );
        assert_eq!(has_countermodel, !is_valid(&problem));
        has_countermodel.into()
    });
    assert!(refuted > 100, "{refuted}");
}

#[test]
fn a_certificate_fails_in_a_system_that_has_a_proof() {
    let tried = count(
        500,
        (systems(), systems(), problems()),
        |(one, other, problem)| {
            let shallow =
                Problem::new(problem.premises().to_vec(), problem.goal().clone(), 0).unwrap();
            let mut decisions = vec![decide(&one, &problem), decide(&other, &shallow)];
            decisions.retain(|it| matches!(it, Decision::Unprovable(_)));
            if prove(&other, &problem).is_none() {
                return 0;
            }
            let holds = |it: &Decision| matches!(it, Decision::Unprovable(it) if it.refutes(&other, &problem));
            assert!(!decisions.iter().any(holds));
            decisions.len()
        },
    );
    assert!(tried > 20, "{tried}");
}

#[test]
fn closed_sets_fail_once_the_bars_are_lifted_or_a_depth_is_emptied() {
    let (system, manual, mut tried) = (world_system(), system_with(&[]), 0);
    for task in WORLD.tasks.iter().filter(|it| is_valid(&problem_of(it))) {
        if let Some(certificate @ Certificate::ClosedSets { by_depth }) = &task.certificate {
            assert!(!certificate.refutes(&manual, &problem_of(task)));
            for depth in 0..2 {
                let mut by_depth = by_depth.clone();
                by_depth[depth].clear();
                assert!(!Certificate::ClosedSets { by_depth }.refutes(&system, &problem_of(task)));
            }
            tried += 1;
        }
    }
    assert!(tried >= 11);
}

#[test]
fn the_depth_of_a_bound_matters() {
    let is_provable = |depth| {
        let problem = Problem::parse(&[] as &[&str], "p -> (q -> (p & q))", depth).unwrap();
        prove(&system_with(&[("Exp.1", "never")]), &problem).is_some()
    };
    assert_eq!([0, 1, 2].map(is_provable), [false, false, true]);
}
