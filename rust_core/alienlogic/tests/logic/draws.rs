use std::collections::BTreeSet;

use worldboard_alienlogic::{
    Catalogue, Form, Formula, Kind, Problem, Task, is_consistent, is_valid, prove,
};

use crate::{WORLD, problem_of, system_with, world_system};

/// Proofs of one step, with every shape for A and B, outside a subproof and inside one.
fn trials(rule: &str, form: &Form) -> Vec<String> {
    let mut trials = Vec::new();
    for (a, b) in ["a", "~a", "a & e"]
        .into_iter()
        .flat_map(|a| ["b", "~b", "b & e"].map(|b| (a, b)))
    {
        let fill = |pattern: &Formula| {
            pattern.substituted(&|letter| match letter {
                "A" => a.parse().unwrap(),
                "B" => b.parse().unwrap(),
                other => Formula::atom(other),
            })
        };
        for is_inside in [false, true] {
            let given = form
                .lines()
                .iter()
                .chain(form.subproofs().iter().map(|it| &it.1));
            let mut lines = Vec::from_iter(given.map(|it| format!("{} premise", fill(it))));
            let mut cited = Vec::from_iter((1..=form.lines().len()).map(|it| it.to_string()));
            let outer = lines.len() + 1;
            lines.extend(is_inside.then(|| "h assume".to_owned()));
            for (given, (from, to)) in (form.lines().len() + 1..).zip(form.subproofs()) {
                lines.push(format!("{} assume", fill(from)));
                lines.push(format!("{} Reit {given}", fill(to)));
                cited.push(format!("{}-{}", lines.len() - 1, lines.len()));
            }
            let conclusion = fill(form.conclusion());
            lines.push(format!("{conclusion} {rule} {}", cited.join(",")));
            lines.extend(
                is_inside.then(|| format!("h -> ({conclusion}) ImpI {outer}-{}", lines.len())),
            );
            trials.push(
                (1..)
                    .zip(lines)
                    .map(|(n, line)| format!("{n}. {line}\n"))
                    .collect(),
            );
        }
    }
    trials
}

#[test]
fn no_two_answers_to_a_question_mean_the_same() {
    let places = &Catalogue::get().places;
    assert!(places.len() >= 48);
    for place in places {
        let mut forms = Vec::from_iter(place.changes.iter().map(|it| &it.clause.form));
        forms.dedup();
        let probes = Vec::from_iter(forms.iter().flat_map(|form| trials(place.rule, form)));
        let systems = place
            .changes
            .iter()
            .map(|it| system_with(&[(&place.id, &it.value)]));
        let behaviours: BTreeSet<Vec<_>> = (systems.chain([system_with(&[])]))
            .map(|system| probes.iter().map(|it| system.probe(it).unwrap()).collect())
            .collect();
        assert_eq!(behaviours.len(), place.changes.len() + 1, "{}", place.id);
        let mut added = place.changes.iter().filter(|it| it.kind == Kind::Allowed);
        assert!(added.all(|it| !it.clause.form.is_valid()), "{}", place.id);
    }
}

#[test]
fn a_system_survives_being_written_out() {
    assert_eq!(
        Catalogue::get().system(&WORLD.changes()),
        Ok(world_system())
    );
}

#[test]
fn evidence_settles_its_own_task_and_no_other() {
    let system = world_system();
    let (provable, unprovable): (Vec<_>, Vec<_>) =
        WORLD.tasks.iter().partition(|it| it.witness.is_some());
    for (one, other) in provable.into_iter().zip(unprovable) {
        for (task, stranger) in [(one, other), (other, one)] {
            assert!(task.is_settled(&system));
            let swapped = Task {
                witness: stranger.witness.clone(),
                certificate: stranger.certificate.clone(),
                ..task.clone()
            };
            assert!(!swapped.is_settled(&system), "{}", task.id);
        }
    }
}

#[test]
fn the_premises_of_no_task_prove_everything() {
    let system = world_system();
    for problem in WORLD.tasks.iter().map(problem_of) {
        assert!(is_consistent(&system, &problem), "{problem}");
        let stranger = Problem::new(problem.premises().to_vec(), Formula::atom("z"), 2).unwrap();
        assert_eq!(prove(&system, &stranger), None, "{problem}");
    }
}

#[test]
fn neither_validity_nor_level_tells_what_is_provable() {
    let count = |is_wanted: &dyn Fn(usize, bool) -> bool| {
        let tasks = WORLD
            .tasks
            .iter()
            .filter(|it| is_wanted(it.level, is_valid(&problem_of(it))));
        let (provable, unprovable): (Vec<_>, Vec<_>) = tasks.partition(|it| it.witness.is_some());
        (provable.len(), unprovable.len())
    };
    assert!(matches!(count(&|_, is_valid| is_valid), (21..=26, 11 | 12)));
    for wanted in 1..=5 {
        assert!(matches!(
            count(&|level, _| level == wanted),
            (9, 5) | (10, 4)
        ));
    }
}
