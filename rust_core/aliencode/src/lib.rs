//! AlienCode: a small language whose manual is wrong in 31 places, drawn from a key.

#![forbid(unsafe_code)]

mod catalogue;
mod compile;
mod dice;
mod error;
mod feedback;
mod lexer;
pub mod limits;
mod machine;
mod parser;
mod primitives;
mod reading;
mod rules;
mod sampler;
mod steps;
mod syntax;
mod tasks;
mod translate;
mod value;
mod world;

pub use catalogue::{Entry, Kind, Setting, Variant, catalogue};
pub use error::{RulesError, SyntaxError};
pub use feedback::{Case, Feedback};
pub use rules::Rules;
pub use sampler::random_probes;
pub use tasks::Task;
pub use value::Value;
pub use world::{Finding, World};

/// The same in every world.
pub const MANUAL: &str = include_str!("../data/manual.md");

/// The probes whose feedback every agent is given.
pub const EXAMPLES: [&str; 5] = [
    "EMIT(100)",
    "EMIT(\"hello\")",
    "EMIT(SHATTER(120, 40))",
    "EMIT([1, 2, 3])",
    "DEF twice(n)\n  RETURN FUSE(n, n)\nEND\nEMIT(twice(21))",
];
