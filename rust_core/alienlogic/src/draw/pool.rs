//! Gathers problems that could be tasks, of every level and sort.
//!
//! All are made and graded in one way, by the manual and a planted step, before the world has
//! any say. So how a problem looks tells little of whether the world proves it.

use std::collections::BTreeSet;

use super::sketch::sketch;
use crate::catalogue::Catalogue;
use crate::check::steps;
use crate::dice::Dice;
use crate::form::Form;
use crate::formula::{Formula, atoms};
use crate::manual::EXAMPLES;
use crate::problem::Problem;
use crate::proof::{Proof, Reason};
use crate::search::prove;
use crate::semantics::{is_consistent, is_valid};
use crate::system::{Clause, Condition, System};

/// For each level, the fewest steps in the proof that grades it.
pub(super) const LEVEL_STEPS: [usize; 5] = [1, 2, 3, 5, 7];
const MAX_WITNESS_STEPS: usize = 20;
const MAX_SKETCHES: usize = 10_000;
/// Invalid steps that the world lacks. They are few, so that they recur as its own do.
const DECOYS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Sort {
    /// From 0.
    pub level: usize,
    pub is_valid: bool,
    pub is_provable: bool,
}

pub(super) struct Candidate {
    pub sort: Sort,
    pub problem: Problem,
    pub needs: BTreeSet<String>,
    /// Whether the rules from before a drift lead to a wrong answer.
    pub is_fresh: bool,
}

pub(super) struct Pool<'a> {
    world: &'a System,
    stale: Option<&'a System>,
    manual: System,
    /// What tasks are built around: each changed step, in its old form and its new.
    valid_plants: Vec<Clause>,
    invalid_plants: Vec<Clause>,
    decoys: Vec<Clause>,
    seen: BTreeSet<String>,
    pub candidates: Vec<Candidate>,
}

impl<'a> Pool<'a> {
    pub fn new(dice: &mut Dice, world: &'a System, stale: Option<&'a System>) -> Self {
        let catalogue = Catalogue::get();
        let manual = catalogue.manual_system();
        let mut plants = differences(world, &manual);
        if let Some(stale) = stale {
            let drifted = differences(world, stale);
            plants.extend(
                drifted
                    .iter()
                    .cycle()
                    .take(plants.len())
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        let (valid_plants, invalid): (Vec<_>, Vec<_>) =
            plants.into_iter().partition(|it| it.form.is_valid());
        let (invalid_plants, mut decoys): (Vec<_>, Vec<_>) = invalid
            .into_iter()
            .partition(|it| world.clauses.contains(it));
        let changes = catalogue.places.iter().flat_map(|place| &place.changes);
        let foreign = changes.map(|change| &change.clause);
        let foreign = foreign.filter(|it| !it.form.is_valid() && !world.clauses.contains(it));
        decoys.extend(dice.shuffled(foreign).into_iter().take(DECOYS).cloned());
        let examples = EXAMPLES.iter().filter_map(|it| it.parse::<Proof>().ok());
        let seen =
            examples.filter_map(|it| Some(outline(it.premises(), &it.lines().last()?.formula)));
        Self {
            world,
            stale,
            manual,
            valid_plants,
            invalid_plants,
            decoys,
            seen: seen.collect(),
            candidates: Vec::new(),
        }
    }

    /// Gathers so many of each sort, or fewer of one that is rare in this world.
    pub fn fill(&mut self, dice: &mut Dice, mut wanted: Vec<(Sort, usize)>) {
        let manual = self.manual.clone();
        let forms = Vec::from_iter(manual.clauses.iter().map(|clause| &clause.form));
        for _ in 0..MAX_SKETCHES {
            wanted.retain(|(_, count)| *count > 0);
            if wanted.is_empty() {
                return;
            }
            let (aim, _) = *dice.pick(&wanted);
            if let Some(candidate) = self.attempt(dice, &forms, aim, &wanted) {
                for (_, count) in wanted.iter_mut().filter(|it| it.0 == candidate.sort) {
                    *count -= 1;
                }
                self.candidates.push(candidate);
            }
        }
    }

    fn attempt(
        &mut self,
        dice: &mut Dice,
        forms: &[&Form],
        aim: Sort,
        wanted: &[(Sort, usize)],
    ) -> Option<Candidate> {
        let plants = match aim {
            Sort { is_valid: true, .. } => &self.valid_plants,
            Sort {
                is_provable: true, ..
            } => &self.invalid_plants,
            _ => &self.decoys,
        };
        let plant = dice.pick(plants);
        let size = LEVEL_STEPS[aim.level] + dice.below(1 + aim.level);
        let problem = sketch(dice, forms, &[&plant.form], size)?;
        let level = self.grade(&problem, plant)?;
        let is_wanted = |is_provable| {
            let sort = Sort {
                level,
                is_provable,
                ..aim
            };
            wanted.iter().any(|it| it.0 == sort).then_some(sort)
        };
        is_wanted(true).or(is_wanted(false))?;
        let witness = prove(self.world, &problem);
        let sort = is_wanted(witness.is_some())?;
        let is_fit = witness
            .as_ref()
            .is_none_or(|it| it.steps() <= MAX_WITNESS_STEPS)
            && is_valid(&problem) == sort.is_valid
            && is_consistent(self.world, &problem);
        if !is_fit {
            return None;
        }
        let errs = |answer: &Option<Proof>| match answer {
            Some(proof) => self.world.judge(&problem, proof).is_err(),
            None => witness.is_some(),
        };
        // What is neither valid nor provable, the manual cannot get wrong.
        let trusting = sort
            .is_valid
            .then(|| prove(&self.manual, &problem))
            .flatten();
        if (sort.is_valid && !errs(&trusting))
            || !self
                .seen
                .insert(outline(problem.premises(), problem.goal()))
        {
            return None;
        }
        let mut needs = disputed(&problem, witness.as_ref(), self.world, &self.manual);
        needs.extend(disputed(
            &problem,
            trusting.as_ref(),
            &self.manual,
            self.world,
        ));
        let is_fresh = self.stale.is_some_and(|it| errs(&prove(it, &problem)));
        Some(Candidate {
            sort,
            problem,
            needs,
            is_fresh,
        })
    }

    /// The level, if the problem has no idle premise.
    fn grade(&self, problem: &Problem, plant: &Clause) -> Option<usize> {
        let mut grader = self.manual.clone();
        if !grader.clauses.iter().any(|it| it.form == plant.form) {
            grader.clauses.push(plant.clone());
        }
        let proof = prove(&grader, problem)?;
        let is_cited = |number: usize| {
            proof.lines().iter().any(|line| match &line.reason {
                Reason::Rule { lines, .. } => lines.contains(&number),
                _ => false,
            })
        };
        let level = LEVEL_STEPS
            .iter()
            .rposition(|least| proof.steps() >= *least);
        level.filter(|_| (1..=problem.premises().len()).all(is_cited))
    }
}

/// The steps on which two systems differ, without their conditions.
fn differences(one: &System, other: &System) -> Vec<Clause> {
    let only_in = |first: &System, second: &System| {
        let clauses = first
            .clauses
            .iter()
            .filter(|it| !second.clauses.contains(it));
        clauses.cloned().collect::<Vec<_>>()
    };
    let mut clauses = [only_in(one, other), only_in(other, one)].concat();
    clauses.sort_by(|a, b| a.id.cmp(&b.id));
    clauses.dedup_by(|a, b| a.form == b.form);
    for clause in &mut clauses {
        clause.condition = Condition::Always;
    }
    clauses
}

/// The clauses by which `author` accepts those steps of a proof that `critic` refuses.
fn disputed(
    problem: &Problem,
    proof: Option<&Proof>,
    author: &System,
    critic: &System,
) -> BTreeSet<String> {
    let anchors = problem.anchors();
    let mut ids = BTreeSet::new();
    for step in proof.into_iter().flat_map(steps) {
        if !critic.accepts(&step, anchors) {
            let clauses = author
                .clauses
                .iter()
                .filter(|it| it.accepts(&step, anchors));
            ids.extend(clauses.map(|clause| clause.id.clone()));
        }
    }
    ids
}

/// The same for problems that differ only in their atoms' names and their premises' order.
fn outline<'a>(premises: impl IntoIterator<Item = &'a Formula>, goal: &'a Formula) -> String {
    let mut formulas = Vec::from_iter(premises);
    formulas.sort_by_cached_key(|it| it.substituted(&|_| Formula::False));
    formulas.insert(0, goal);
    let names = atoms(formulas.iter().copied());
    let renamed =
        |name: &str| Formula::atom(&format!("{:?}", names.iter().position(|it| *it == name)));
    formulas
        .iter()
        .map(|it| it.substituted(&renamed).to_string() + ",")
        .collect()
}
