use thiserror::Error;

/// Found from the text alone, so it is the same in every world.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("line {line}: {problem}")]
pub struct SyntaxError {
    pub line: usize,
    pub problem: String,
}

impl SyntaxError {
    pub(crate) fn new(line: usize, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self { line, problem }
    }
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum RulesError {
    #[error("AlienCode has no rule {0:?}. Use the id of one of its questions")]
    Id(String),
    #[error("the rule {id} cannot be {value}. Use a value that its question's schema allows")]
    Value { id: String, value: String },
    #[error("these rules are not those of a drawn world. Draw one, and let that drift")]
    NotDrawn,
}

/// Why a run ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Fault,
    Limit,
}
