//! Evidence that a problem has no proof. Checking it searches for nothing, and shares no code
//! with the search.

use serde::{Deserialize, Serialize};

use crate::form::instances;
use crate::formula::Formula;
use crate::problem::Problem;
use crate::semantics::Leaps;
use crate::system::{Clause, System};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Certificate {
    /// A row of the truth table that no step leads out of. It holds under any bound.
    Countermodel { true_atoms: Vec<String> },
    /// For each depth from 0, sets of formulas that no step at that depth leads out of. Bit `i`
    /// of a set stands for formula `i` of the bound.
    ClosedSets { by_depth: Vec<Vec<u64>> },
}

impl Certificate {
    /// If so, `system` accepts no proof of `problem`.
    pub fn refutes(&self, system: &System, problem: &Problem) -> bool {
        match self {
            Self::Countermodel { true_atoms } => {
                let is_true = |name: &str| true_atoms.iter().any(|it| it == name);
                problem.premises().iter().all(|it| it.holds(&is_true))
                    && !problem.goal().holds(&is_true)
                    && Leaps::new(system, problem).keep_truth(&is_true)
            }
            Self::ClosedSets { by_depth } => {
                let is_in = |set: u64, formula: &Formula| {
                    let place = problem.formulas().iter().position(|it| it == formula);
                    place.is_some_and(|place| has(set, place))
                };
                let separates = |set: &u64| {
                    problem.premises().iter().all(|it| is_in(*set, it))
                        && !is_in(*set, problem.goal())
                };
                by_depth.len() == problem.max_depth() + 1
                    && by_depth[0].iter().any(separates)
                    && (system.clauses.iter()).all(|it| are_closed(by_depth, it, problem))
            }
        }
    }
}

fn has(set: u64, place: usize) -> bool {
    set >> place & 1 == 1
}

/// By induction on a proof, a line is in every set of its depth that holds the premises and the
/// open assumptions with all that the outer levels have. So a subproof that starts from `set`
/// cannot reach a formula that some deeper set, holding `set` and the assumption, lacks.
fn are_closed(by_depth: &[Vec<u64>], clause: &Clause, problem: &Problem) -> bool {
    let (form, formulas) = (&clause.form, problem.formulas());
    let is_closed_under = |places: &[usize]| {
        let (conclusion, (lines, ends)) = (places[0], places[1..].split_at(form.lines().len()));
        let is_anchor = |line: &usize| problem.anchors().contains(&formulas[*line]);
        if !form.is_valid() && !lines.iter().all(is_anchor) {
            return true;
        }
        let leads_out = |depth: usize, set: u64| {
            let may_reach = |ends: &[usize]| {
                let start = set | 1 << ends[0];
                by_depth.get(depth + 1).is_some_and(|deeper| {
                    (deeper.iter()).all(|it| it & start != start || has(*it, ends[1]))
                })
            };
            !has(set, conclusion)
                && lines.iter().all(|line| has(set, *line))
                && ends.chunks(2).all(may_reach)
        };
        (0..by_depth.len())
            .filter(|depth| clause.condition.allows_depth(*depth))
            .all(|depth| !by_depth[depth].iter().any(|set| leads_out(depth, *set)))
    };
    (instances(form.patterns(), formulas).iter())
        .all(|(binding, places)| !clause.condition.allows(binding) || is_closed_under(places))
}
