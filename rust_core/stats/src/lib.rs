//! Estimates, intervals and ranks over score tables.
//!
//! Every sum has a fixed order and every special function comes from `libm`, so that a seed gives
//! the same bits on every machine and on any number of threads.

#![forbid(unsafe_code)]

mod aggregate;
mod agreement;
mod best;
mod best_run;
mod bootstrap;
mod compare;
mod draws;
mod error;
mod estimate;
mod graph;
mod holm;
mod improvement;
mod interval;
mod lead;
mod median;
mod over;
mod ratio;
mod standings;
mod student;
mod table;
mod threads;
mod variance;

pub use aggregate::Aggregate;
pub use agreement::rank_agreement;
pub use best::best_at_k;
pub use bootstrap::Resampling;
pub use compare::{Comparison, compare};
pub use error::Error;
pub use estimate::{estimate, performance_profile};
pub use improvement::probability_of_improvement;
pub use interval::Estimate;
pub use over::Over;
pub use ratio::pooled_ratio;
pub use standings::{Rank, Standings, standings};
pub use table::{Bounds, Table};
pub use threads::{Threads, share};

/// How often an interval may miss the truth.
const MISS_RATE: f64 = 0.05;
