//! Chooses the held-out tasks, so that the provable ones look like the others.

use std::collections::BTreeMap;

use super::pool::{Candidate, LEVEL_STEPS, Pool, Sort};
use crate::dice::Dice;
use crate::formula::{Connective, Formula};
use crate::problem::Problem;
use crate::system::System;

const TASKS_PER_LEVEL: usize = 14;
const UNPROVABLE_BY_LEVEL: [usize; LEVEL_STEPS.len()] = [5, 5, 5, 4, 4];
/// How many candidates are gathered for each task.
const CHOICE_OF_PROVABLE: usize = 5;
const CHOICE_OF_UNPROVABLE: usize = 2;
const MIN_FRESH_AFTER_DRIFT: usize = 20;

/// An unprovable task, and the number of provable ones that are to look like it.
struct Group {
    sort: Sort,
    companions: usize,
}

/// Half of the groups are valid, so that a truth table says nothing of what is provable.
fn groups(dice: &mut Dice) -> Vec<Group> {
    let mut groups = Vec::new();
    let mut is_valid = dice.one_in(2);
    for (level, count) in dice.shuffled(UNPROVABLE_BY_LEVEL).into_iter().enumerate() {
        for index in 0..count {
            is_valid = !is_valid;
            groups.push(Group {
                sort: Sort {
                    level,
                    is_valid,
                    is_provable: false,
                },
                companions: (TASKS_PER_LEVEL - count + index) / count,
            });
        }
    }
    groups
}

fn provable(sort: Sort) -> Sort {
    Sort {
        is_provable: true,
        ..sort
    }
}

/// What can be seen of a problem without reasoning, each weighted by how much it stands out.
fn looks(problem: &Problem) -> [usize; 13] {
    let kind = |formula: &Formula| match formula {
        Formula::False | Formula::Atom(_) => 0,
        Formula::Not(_) => 1,
        Formula::Binary(Connective::And, ..) => 2,
        Formula::Binary(Connective::Or, ..) => 3,
        Formula::Binary(Connective::Implies, ..) => 4,
        Formula::Binary(Connective::Iff, ..) => 5,
    };
    let mut looks = [0; 13];
    for formula in problem.statements() {
        formula.visit(&mut |part| looks[kind(part)] += 1);
    }
    looks[6 + kind(problem.goal())] = 3;
    looks[12] = 3 * problem.premises().len();
    looks
}

fn distance(one: &Problem, other: &Problem) -> usize {
    let pairs = looks(one).into_iter().zip(looks(other));
    pairs.map(|(a, b)| a.abs_diff(b)).sum()
}

struct Chooser {
    left: Vec<Candidate>,
    chosen: Vec<Candidate>,
    times_needed: BTreeMap<String, usize>,
}

impl Chooser {
    /// Prefers what a drift has changed, and rules that no task needs yet.
    fn dullness(&self, candidate: &Candidate) -> usize {
        let uses = |id| self.times_needed.get(id).copied().unwrap_or(0);
        let least_uses = candidate.needs.iter().map(uses).min().unwrap_or(0);
        2 * least_uses.min(3) + 12 * usize::from(!candidate.is_fresh)
    }

    fn take(&mut self, sort: Sort, cost: impl Fn(&Self, &Problem) -> usize) -> Option<Problem> {
        let of_sort = self
            .left
            .iter()
            .enumerate()
            .filter(|(_, it)| it.sort == sort);
        let (best, _) =
            of_sort.min_by_key(|(_, it)| self.dullness(it) + cost(self, &it.problem))?;
        let candidate = self.left.remove(best);
        for id in &candidate.needs {
            *self.times_needed.entry(id.clone()).or_default() += 1;
        }
        let problem = candidate.problem.clone();
        self.chosen.push(candidate);
        Some(problem)
    }

    fn take_group(&mut self, group: &Group) -> Option<()> {
        let loneliness = |chooser: &Self, problem: &Problem| {
            let others = chooser
                .left
                .iter()
                .filter(|it| it.sort == provable(group.sort));
            let mut distances = Vec::from_iter(others.map(|it| distance(problem, &it.problem)));
            distances.sort_unstable();
            distances.get(1).copied().unwrap_or(0)
        };
        let model = self.take(group.sort, loneliness)?;
        for _ in 0..group.companions {
            self.take(provable(group.sort), |_, it| distance(it, &model))?;
        }
        Some(())
    }
}

/// In random order. None if `world` does not have enough of every sort.
pub(super) fn draw(
    dice: &mut Dice,
    world: &System,
    stale: Option<&System>,
) -> Option<Vec<Candidate>> {
    let groups = groups(dice);
    let mut wanted: Vec<(Sort, usize)> = Vec::new();
    for Group { sort, companions } in &groups {
        let counts = [CHOICE_OF_UNPROVABLE, CHOICE_OF_PROVABLE * companions];
        for (sort, count) in [*sort, provable(*sort)].into_iter().zip(counts) {
            match wanted.iter_mut().find(|it| it.0 == sort) {
                Some((_, sum)) => *sum += count,
                None => wanted.push((sort, count)),
            }
        }
    }
    let mut pool = Pool::new(dice, world, stale);
    pool.fill(dice, wanted);
    let mut chooser = Chooser {
        left: pool.candidates,
        chosen: Vec::new(),
        times_needed: BTreeMap::new(),
    };
    for group in dice.shuffled(&groups) {
        chooser.take_group(group)?;
    }
    let fresh = chooser.chosen.iter().filter(|it| it.is_fresh).count();
    (stale.is_none() || fresh >= MIN_FRESH_AFTER_DRIFT).then(|| dice.shuffled(chooser.chosen))
}
