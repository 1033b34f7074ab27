use std::borrow::Cow;
use std::str::FromStr;

use crate::best_run::scores_of_best;
use crate::table::sorted;
use crate::{Error, Over, Table};

/// How a table becomes one score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aggregate {
    /// The mean of all scores but the lowest and highest quarter.
    Iqm,
    Mean,
    /// The median of the task means.
    Median,
    /// The mean shortfall from a score of 1. Lower is better.
    OptimalityGap,
    /// The highest mean of a whole run. Its interval is always over runs.
    BestRun,
}

impl FromStr for Aggregate {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "iqm" => Ok(Self::Iqm),
            "mean" => Ok(Self::Mean),
            "median" => Ok(Self::Median),
            "optimality_gap" => Ok(Self::OptimalityGap),
            "best_run" => Ok(Self::BestRun),
            _ => Err(Error::UnknownAggregate(name.to_owned())),
        }
    }
}

impl Aggregate {
    pub fn lower_is_better(self) -> bool {
        self == Self::OptimalityGap
    }

    /// This aggregate of `table`, as a statistic and the table to take it of.
    pub(crate) fn reduce(self, table: &Table, over: Over) -> (Statistic, Cow<'_, Table>) {
        match self {
            Self::Iqm => (Statistic::Iqm, Cow::Borrowed(table)),
            // Of one or two fixed tasks, the median is the mean.
            Self::Median if table.tasks() > 2 || over == Over::Tasks => {
                (Statistic::Median, Cow::Borrowed(table))
            }
            Self::Mean | Self::Median => (Statistic::Mean, Cow::Borrowed(table)),
            Self::OptimalityGap => (Statistic::Mean, Cow::Owned(table.shortfalls())),
            Self::BestRun => (Statistic::BestRun, Cow::Borrowed(table)),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Statistic {
    Iqm,
    Mean,
    Median,
    BestRun,
}

impl Statistic {
    pub(crate) fn of(self, table: &Table) -> f64 {
        match self {
            Self::Iqm => {
                let scores = sorted(table.scores());
                let cut = scores.len() / 4;
                mean(&scores[cut..scores.len() - cut])
            }
            Self::Mean => mean(&sorted(table.scores())),
            Self::Median => median(&mut table.task_means()),
            Self::BestRun => mean(scores_of_best(table)),
        }
    }
}

/// Exact when the values are all the same, so that rounding is never taken for spread.
pub(crate) fn mean(values: &[f64]) -> f64 {
    if values.iter().all(|&value| value == values[0]) {
        return values[0];
    }
    let (low, high) = values
        .iter()
        .fold((values[0], values[0]), |(low, high), &value| {
            (low.min(value), high.max(value))
        });
    (values.iter().sum::<f64>() / values.len() as f64).clamp(low, high)
}

/// Reorders `values`.
pub(crate) fn median(values: &mut [f64]) -> f64 {
    let (low, high) = middle_pair(values);
    (low + high) / 2.0
}

fn middle_pair(values: &mut [f64]) -> (f64, f64) {
    let count = values.len();
    let (below, &mut high, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 {
        return (high, high);
    }
    (below.iter().copied().fold(f64::MIN, f64::max), high)
}

/// The lowest and highest score that the IQM keeps.
pub(crate) fn quartiles(table: &Table) -> (f64, f64) {
    let order = sorted(table.scores());
    let cut = order.len() / 4;
    (order[cut], order[order.len() - 1 - cut])
}

/// `f64::clamp` without its care for NaN, which would keep loops from being vectorised.
pub(crate) fn clamp(value: f64, (low, high): (f64, f64)) -> f64 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}

/// Four running sums, so that each addition need not wait for the last.
pub(crate) fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (fours, rest) = values.as_chunks::<4>();
    let mut sums = [0.0; 4];
    for four in fours {
        sums = std::array::from_fn(|lane| sums[lane] + term(four[lane]));
    }
    rest.iter().map(|&value| term(value)).sum::<f64>() + sums.iter().sum::<f64>()
}
