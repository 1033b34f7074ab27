//! The decision procedure: derives all that can be derived within a problem's bound.
//!
//! A context is a list of at most two open assumptions. Each is a bit, so that one `and` applies
//! a step in many contexts:
//!
//! | Row     | Bit `a` is the context |
//! |---------|------------------------|
//! | 0       | with no assumption     |
//! | 1       | `a`                    |
//! | 2 + `b` | `a`, then `b`          |

mod ground;
mod write_up;

use std::collections::BTreeSet;

use crate::certificate::Certificate;
use crate::formula::Formula;
use crate::problem::Problem;
use crate::proof::Proof;
use crate::semantics::countermodel;
use crate::system::System;
use ground::{Instance, ground};

/// A longer truth table costs more than the closed sets do.
const MAX_ATOMS_OF_A_COUNTERMODEL: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    Proved(Proof),
    Unprovable(Certificate),
}

/// A proof, if there is any within the bound. It is short, but not always the shortest.
pub fn prove(system: &System, problem: &Problem) -> Option<Proof> {
    Search::run(system, problem).proof()
}

pub fn decide(system: &System, problem: &Problem) -> Decision {
    let search = Search::run(system, problem);
    if let Some(proof) = search.proof() {
        return Decision::Proved(proof);
    }
    let is_small = crate::formula::atoms(problem.statements()).len() <= MAX_ATOMS_OF_A_COUNTERMODEL;
    let row = is_small.then(|| countermodel(system, problem)).flatten();
    Decision::Unprovable(match row {
        Some(true_atoms) => Certificate::Countermodel { true_atoms },
        None => search.closed_sets(),
    })
}

/// A step gave its conclusion for the first time in these contexts of a row.
struct Event {
    instance: Instance,
    row: usize,
    contexts: u64,
}

struct Search<'a> {
    system: &'a System,
    problem: &'a Problem,
    /// By row and formula, the contexts in which it has been derived.
    derived: Vec<Vec<u64>>,
    events: Vec<Event>,
}

impl<'a> Search<'a> {
    fn run(system: &'a System, problem: &'a Problem) -> Self {
        let count = problem.formulas().len();
        let mut search = Self {
            system,
            problem,
            derived: vec![vec![0; count]; 2],
            events: Vec::new(),
        };
        for premise in problem.premises() {
            let place = search.place(premise);
            search.derived[0][place] = u64::MAX;
        }
        search.saturate();
        search
    }

    fn place(&self, formula: &Formula) -> usize {
        let place = self.problem.formulas().iter().position(|it| it == formula);
        place.expect("a bound holds its premises and its goal")
    }

    fn is_solved(&self) -> bool {
        self.derived[0][self.place(self.problem.goal())] != 0
    }

    /// Goes a level deeper only when nothing else is left, which keeps proofs natural.
    fn saturate(&mut self) {
        let (discharging, plain): (Vec<_>, Vec<_>) = ground(self.system, self.problem)
            .into_iter()
            .partition(Instance::cites_subproofs);
        let (count, max_depth) = (self.problem.formulas().len(), self.problem.max_depth());
        loop {
            self.close(0, &plain);
            if self.is_solved() || max_depth == 0 {
                return;
            }
            for formula in 0..count {
                self.derived[1][formula] |= self.derived[0][formula] | 1 << formula;
            }
            self.close(1, &plain);
            if self.discharge(0, &discharging) {
                continue;
            }
            if max_depth == 1 {
                return;
            }
            self.derived.resize(2 + count, vec![0; count]);
            for assumption in 0..count {
                for formula in 0..count {
                    self.derived[2 + assumption][formula] |= self.derived[1][formula];
                }
                self.derived[2 + assumption][assumption] = u64::MAX;
                self.close(2 + assumption, &plain);
            }
            if !self.discharge(1, &discharging) {
                return;
            }
        }
    }

    fn record(&mut self, instance: &Instance, row: usize, contexts: u64) -> bool {
        let known = &mut self.derived[row][instance.conclusion()];
        let contexts = contexts & !*known;
        if contexts == 0 || !instance.allows_depth(row) {
            return false;
        }
        *known |= contexts;
        self.events.push(Event {
            instance: *instance,
            row,
            contexts,
        });
        true
    }

    /// Breadth first, so that each formula is reached in few steps.
    fn close(&mut self, row: usize, plain: &[Instance]) {
        let mut before = Vec::new();
        while before != self.derived[row] {
            before.clone_from(&self.derived[row]);
            for instance in plain {
                let contexts = instance.lines().fold(u64::MAX, |all, it| all & before[it]);
                self.record(instance, row, contexts);
            }
        }
    }

    /// Applies the first clause that gives anything new, as the later ones are less direct.
    fn discharge(&mut self, row: usize, discharging: &[Instance]) -> bool {
        discharging
            .chunk_by(|a, b| a.clause == b.clause)
            .any(|of_a_clause| {
                let mut is_new = false;
                for instance in of_a_clause {
                    let lines = instance.lines().map(|line| self.derived[row][line]);
                    let subproofs = instance.subproofs().map(|(from, to)| match row {
                        0 if self.derived[1][to] >> from & 1 == 1 => u64::MAX,
                        0 => 0,
                        _ => self.derived[2 + from][to],
                    });
                    let contexts = lines.chain(subproofs).fold(u64::MAX, |all, it| all & it);
                    is_new |= self.record(instance, row, contexts);
                }
                is_new
            })
    }

    fn proof(&self) -> Option<Proof> {
        self.is_solved().then(|| write_up::proof(self))
    }

    fn closed_sets(&self) -> Certificate {
        let count = self.problem.formulas().len();
        let sets_of = |rows: &[Vec<u64>]| {
            let sets = rows.iter().flat_map(|row| {
                (0..count).map(move |context| {
                    (0..count).fold(0, |set, formula| {
                        set | (row[formula] >> context & 1) << formula
                    })
                })
            });
            Vec::from_iter(sets.collect::<BTreeSet<u64>>())
        };
        let rows = [&self.derived[..1], &self.derived[1..2], &self.derived[2..]];
        let by_depth = rows[..=self.problem.max_depth()]
            .iter()
            .copied()
            .map(sets_of);
        Certificate::ClosedSets {
            by_depth: by_depth.collect(),
        }
    }
}
