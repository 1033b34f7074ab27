//! Truth tables, for classical logic and for a system with invalid steps.
//!
//! Take a row in which the premises are true, and in which every invalid step that they anchor
//! happens to keep truth. By induction, each line of an accepted proof is true in that row if its
//! open assumptions are. So what is false there has no proof, of any length or depth.

use crate::form::{Binding, Form, instances};
use crate::formula::{Formula, atoms};
use crate::problem::Problem;
use crate::system::System;

/// The invalid steps that a problem's premises make possible.
pub(crate) struct Leaps<'a>(Vec<(&'a Form, Binding<'a>)>);

impl<'a> Leaps<'a> {
    /// Side conditions are passed over, which can only lose a model.
    pub fn new(system: &'a System, problem: &'a Problem) -> Self {
        let forms = system.clauses.iter().map(|clause| &clause.form);
        let leaps = forms.filter(|form| !form.is_valid()).flat_map(|form| {
            let found = instances(form.lines(), problem.anchors());
            found.into_iter().map(move |(binding, _)| (form, binding))
        });
        Self(leaps.collect())
    }

    pub fn keep_truth(&self, is_true: &impl Fn(&str) -> bool) -> bool {
        self.0.iter().all(|(form, binding)| {
            form.keeps_truth(binding.map(|value| value.map(|it| it.holds(is_true))))
        })
    }
}

/// The true atoms of a row that makes the premises true and `unwanted` false.
fn model(problem: &Problem, leaps: &Leaps, unwanted: &Formula) -> Option<Vec<String>> {
    let names = atoms(problem.statements());
    let value = |row: u64, name: &str| {
        let column = names.iter().position(|it| *it == name);
        column.is_some_and(|column| row >> column & 1 == 1)
    };
    let row = (0..1 << names.len()).find(|row| {
        let is_true = |name: &str| value(*row, name);
        !unwanted.holds(&is_true)
            && problem.premises().iter().all(|it| it.holds(&is_true))
            && leaps.keep_truth(&is_true)
    })?;
    let true_names = names.iter().filter(|name| value(row, name));
    Some(true_names.map(|name| (*name).to_owned()).collect())
}

pub(crate) fn countermodel(system: &System, problem: &Problem) -> Option<Vec<String>> {
    model(problem, &Leaps::new(system, problem), problem.goal())
}

/// Whether the goal follows in classical logic.
pub fn is_valid(problem: &Problem) -> bool {
    model(problem, &Leaps(Vec::new()), problem.goal()).is_none()
}

/// If so, no proof from these premises reaches `false`, and so they do not prove everything.
pub fn is_consistent(system: &System, problem: &Problem) -> bool {
    model(problem, &Leaps::new(system, problem), &Formula::False).is_some()
}
