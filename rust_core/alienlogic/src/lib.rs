//! AlienLogic: natural deduction whose rules are drawn from a key, and differ from its manual.
//!
//! A [`System`] checks proofs. [`decide`] settles a [`Problem`] within its bound, with a proof or
//! a [`Certificate`]. [`World::draw`] makes a system and its held-out tasks.

#![forbid(unsafe_code)]

mod catalogue;
mod certificate;
mod check;
mod dice;
mod draw;
mod form;
mod formula;
mod manual;
mod problem;
mod proof;
mod scope;
mod search;
mod semantics;
mod syntax;
mod system;
mod trial;

pub use catalogue::{Catalogue, Change, Changes, Kind, Place};
pub use certificate::Certificate;
pub use check::{Feedback, MAX_PROBE_BYTES, MAX_PROBE_STEPS};
pub use draw::{Rule, Task, World};
pub use form::Form;
pub use formula::{Connective, Formula};
pub use manual::{EXAMPLES, manual};
pub use problem::Problem;
pub use proof::{Line, Proof, Reason};
pub use search::{Decision, decide, prove};
pub use semantics::{is_consistent, is_valid};
pub use system::{Clause, Condition, System};
pub use trial::random_probes;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("line {0}: {1}")]
    Line(usize, String),
    #[error("{0}")]
    Text(String),
}

impl Error {
    fn at(self, line: usize) -> Self {
        match self {
            Self::Text(why) => Self::Line(line, why),
            placed => placed,
        }
    }
}

fn fail<T>(why: impl Into<String>) -> Result<T, Error> {
    Err(Error::Text(why.into()))
}
