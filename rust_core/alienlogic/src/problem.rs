//! What is to be proved, and the bound that makes that decidable.

use std::fmt;

use crate::formula::{Formula, parts_and_negations};
use crate::{Error, fail};

/// The search keeps a set of formulas in one word.
const MAX_FORMULAS: usize = 64;
pub(crate) const MAX_DEPTH: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    premises: Vec<Formula>,
    goal: Formula,
    max_depth: usize,
    formulas: Vec<Formula>,
    anchors: Vec<Formula>,
}

impl Problem {
    pub fn new(premises: Vec<Formula>, goal: Formula, max_depth: usize) -> Result<Self, Error> {
        let mut formulas = parts_and_negations(premises.iter().chain([&goal]));
        if !formulas.contains(&Formula::False) {
            formulas.push(Formula::False);
        }
        if formulas.len() > MAX_FORMULAS || max_depth > MAX_DEPTH {
            return fail(format!(
                "a bound has at most {MAX_FORMULAS} formulas and a depth of {MAX_DEPTH}, and this \
                 has {} and {max_depth}",
                formulas.len()
            ));
        }
        Ok(Self {
            anchors: parts_and_negations(&premises),
            premises,
            goal,
            max_depth,
            formulas,
        })
    }

    pub fn parse(premises: &[impl AsRef<str>], goal: &str, depth: usize) -> Result<Self, Error> {
        let premises = premises.iter().map(|it| it.as_ref().parse());
        Self::new(premises.collect::<Result<_, _>>()?, goal.parse()?, depth)
    }

    pub fn premises(&self) -> &[Formula] {
        &self.premises
    }

    pub fn goal(&self) -> &Formula {
        &self.goal
    }

    /// How many assumptions may be open at once.
    pub fn max_depth(&self) -> usize {
        self.max_depth
    }

    /// All that a line may hold: the parts of the premises and the goal, their negations, `false`.
    pub fn formulas(&self) -> &[Formula] {
        &self.formulas
    }

    /// All that an invalid step may cite.
    pub(crate) fn anchors(&self) -> &[Formula] {
        &self.anchors
    }

    pub(crate) fn statements(&self) -> impl Iterator<Item = &Formula> {
        self.premises.iter().chain([&self.goal])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let premises: Vec<_> = self.premises.iter().map(Formula::to_string).collect();
        write!(out, "{} |- {}", premises.join(", "), self.goal)
    }
}
