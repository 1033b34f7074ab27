use worldboard_alienlogic::{EXAMPLES, Formula, Line, Problem, Proof, Reason, manual};

use crate::random_proofs::has_a_form_of_its_rule;
use crate::{WORLD, problem_of, system_with, world_system};

fn lines(text: &str) -> String {
    let numbered = (1..).zip(text.split(" / "));
    numbered.map(|(n, line)| format!("{n}. {line}\n")).collect()
}

#[test]
fn the_proofs_in_the_manual_and_the_examples_mean_what_they_seem_to() {
    let (manual, system) = (manual(), system_with(&[]));
    assert_eq!(
        system.probe(manual.split("```").nth(1).unwrap()),
        Ok(vec![])
    );
    let feedback = EXAMPLES.map(|source| system.probe(source).ok());
    let fine = Some(vec![]);
    assert_eq!(
        feedback,
        [fine.clone(), fine.clone(), fine, Some(vec![3]), None]
    );
    for clause in &system.clauses {
        assert!(clause.form.is_valid() && manual.contains(&format!("`{}`", clause.form)));
    }
}

#[test]
fn connectives_bind_as_the_manual_says() {
    for (text, meaning) in [
        ("~a & b | c -> d <-> e", "(((~a & b) | c) -> d) <-> e"),
        ("a <-> b -> c | d & ~e", "a <-> (b -> (c | (d & ~e)))"),
        ("a & b & c | d | e", "(((a & b) & c) | d) | e"),
        ("a -> b -> c <-> d <-> e", "(a -> (b -> c)) <-> (d <-> e)"),
        ("¬a ∧ b ∨ c → ⊥ ↔ e", "(((~a & b) | c) -> false) <-> e"),
        (r"!a /\ b \/ c v v => _|_", "(((~a & b) | c) | v) -> false"),
    ] {
        assert_eq!(text.parse::<Formula>().unwrap().to_string(), meaning);
    }
}

#[test]
fn a_connective_is_no_rules_name() {
    assert!("1. p - w".parse::<Proof>().is_ok());
    assert!("1. p - v".parse::<Proof>().is_err());
}

#[test]
fn each_kind_of_change_refuses_and_accepts_what_it_says() {
    let plain = "p -> q premise / p premise / q MP 2, 1 / p & q MP 1, 2 / p MP 1, 3";
    let negated = "~p -> q premise / ~p premise / q MP 1, 2";
    let inside = "p & r -> q premise / p & r assume / q MP 1, 2 / p & r -> q ImpI 2-3";
    for (id, value, refused) in [
        ("MP", "never", [&[3, 4, 5][..], &[3], &[3]]),
        ("MP", "only outside subproofs", [&[4, 5], &[], &[3]]),
        ("MP", "only inside a subproof", [&[3, 4, 5], &[3], &[]]),
        ("MP", "only if A is an atom", [&[4, 5], &[3], &[3]]),
        ("MP", "unless A is an atom", [&[3, 4, 5], &[], &[]]),
        ("MP", "unless A is a negation", [&[4, 5], &[3], &[]]),
        ("MP", "unless A is binary", [&[4, 5], &[], &[3]]),
        ("MP", "unless B is binary", [&[4, 5], &[], &[]]),
        ("MP", "gives A & B", [&[3, 5], &[3], &[3]]),
        ("MP.extra", "A -> B, B |- A", [&[4], &[], &[]]),
    ] {
        let system = system_with(&[(id, value)]);
        let found = [plain, negated, inside].map(|it| system.probe(&lines(it)).unwrap());
        assert_eq!(found, refused, "{value}");
    }
}

#[test]
fn an_invalid_step_cannot_make_a_premise_prove_anything() {
    let system = system_with(&[("AndE.extra", "A | B |- B")]);
    let leap = |start| system.probe(&lines(&format!("{start} / q AndE 2")));
    assert_eq!(leap("p premise / p | q premise"), Ok(vec![]));
    assert_eq!(leap("p premise / p | q OrI 1"), Ok(vec![3]));
}

#[test]
fn lines_out_of_scope_cannot_be_cited() {
    for (proof, cause) in [
        ("p Reit 1", "no earlier line"),
        ("p premise / p Reit 0", "no earlier line"),
        ("p assume", "never discharged"),
        ("p assume / p -> p ImpI 1-1 / p Reit 1", "has ended"),
        (
            "p assume / q premise / p -> q ImpI 1-2",
            "inside a subproof",
        ),
        ("p premise / p -> p ImpI 1-1", "must start with `assume`"),
        ("p assume / p -> p ImpI 1-2", "no range"),
        (
            "p assume / p -> p ImpI 1-1 / p -> p ImpI 1-2",
            "another last line",
        ),
        (
            "p assume / q assume / p -> q ImpI 1-2 / q -> q ImpI 2-2",
            "must end before",
        ),
        (
            "p assume / q assume / p Reit 1 / p -> p ImpI 1-2 / q -> p ImpI 2-3",
            "must end before",
        ),
        (
            "p assume / q assume / p Reit 1 / p Reit 1 / p -> p ImpI 1-4 / q -> p ImpI 2-3",
            "only from the level",
        ),
    ] {
        let error = lines(proof).parse::<Proof>().unwrap_err().to_string();
        assert!(error.contains(cause), "{proof}: {error}");
    }
}

#[test]
fn an_answer_is_held_to_its_task_and_its_bound() {
    let problem = Problem::parse(&["p"], "q -> p", 1).unwrap();
    let judged = |text: &str| system_with(&[]).judge(&problem, &lines(text).parse().unwrap());
    let start = "p premise / q assume / p Reit 1 / q -> p ImpI 2-3";
    assert_eq!(judged(start), Ok(()));
    for (text, cause) in [
        ("q -> p premise", "no such premise"),
        ("p premise", "not the goal"),
        (&format!("{start} / p | q OrI 1 / q -> p Reit 4"), "outside"),
        (&format!("{start} / q Reit 1 / q -> p Reit 4"), "refused"),
        (
            "p premise / q assume / q assume / p Reit 1 / q -> p ImpI 3-4 / p Reit 1 / q -> p ImpI 2-6",
            "more assumptions",
        ),
    ] {
        let error = judged(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

/// Every way to spoil one line.
fn mutants(proof: &[Line], index: usize) -> Vec<Line> {
    let Line { formula, reason } = &proof[index];
    let mut reasons = vec![Reason::Premise, Reason::Assumption];
    if let Reason::Rule {
        name,
        lines,
        subproofs,
    } = reason
    {
        let rule = |name: &str, lines: &[usize]| Reason::Rule {
            name: name.into(),
            lines: lines.into(),
            subproofs: subproofs.clone(),
        };
        reasons.push(rule(if name == "LEM" { "MP" } else { "LEM" }, lines));
        for (place, cited) in lines.iter().enumerate() {
            let without = [&lines[..place], &lines[place + 1..]].concat();
            reasons.push(rule(name, &without));
            let others =
                (1..=proof.len()).filter(|it| proof[it - 1].formula != proof[cited - 1].formula);
            reasons.extend(others.map(|other| rule(name, &[&without[..], &[other]].concat())));
        }
    }
    let line = |formula, reason| Line { formula, reason };
    let others = reasons.into_iter().filter(|it| it != reason);
    let mut mutants = Vec::from_iter(others.map(|it| line(formula.clone(), it)));
    mutants.push(line(formula.negated(), reason.clone()));
    mutants
}

#[test]
fn mutated_proofs_are_rejected() {
    let (system, mut tried) = (world_system(), 0);
    for task in &WORLD.tasks {
        let Some(witness) = &task.witness else {
            continue;
        };
        let (problem, proof) = (problem_of(task), witness.parse::<Proof>().unwrap());
        for index in 0..proof.lines().len() {
            for mutant in mutants(proof.lines(), index) {
                let is_given = problem.premises().contains(&mutant.formula);
                // Another citation may do as well, as `~~p` does for `p` beside `~p`.
                let is_sound = mutant.formula == proof.lines()[index].formula
                    && has_a_form_of_its_rule(&system, proof.lines(), &mutant);
                if is_sound || (is_given && mutant.reason == Reason::Premise) {
                    continue;
                }
                let mut lines = proof.lines().to_vec();
                lines[index] = mutant;
                let verdict = Proof::new(lines.clone()).and_then(|it| system.judge(&problem, &it));
                assert!(verdict.is_err(), "{witness}{:?}", lines[index]);
                tried += 1;
            }
        }
    }
    assert!(tried > 2000, "{tried}");
}
