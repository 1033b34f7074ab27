//! The best run's mean, as an estimate of the best that so many runs can be expected to reach.
//!
//! Its errors are lopsided. A lucky best shows itself by standing apart from the other runs, but
//! runs that were all unlucky look like a steady entry.

use crate::aggregate::mean;
use crate::interval::{Interval, Unseen};
use crate::table::sorted;
use crate::variance::Variance;
use crate::{Estimate, Over, Table};

/// The far tail by which the worst of three normal runs exceeds their expected best is that of
/// Student's t, scaled by this share of their deviation.
const LUCK_OF_THE_THIRD: f64 = 0.125;

pub(crate) struct BestRun {
    pub(crate) value: f64,
    /// The third best run's mean. Whatever the runs' distribution, three seldom beat the truth.
    pub(crate) assured: f64,
    /// Of how far the truth may lie below `assured`.
    pub(crate) fall: Variance,
    /// Of how far it may lie above `value`: as far as any one run strays.
    pub(crate) rise: Variance,
}

impl BestRun {
    /// Needs at least two runs.
    pub(crate) fn new(table: &Table) -> Self {
        let (means, runs) = (sorted(&table.run_means()), table.runs());
        // Runs may score alike by luck. Tasks that vary show the least that a run's mean does.
        let [seen, least] = [Over::Runs, Over::Episodes].map(|over| Variance::of_mean(table, over));
        let of_a_run = seen.total().max(least.total()) * runs as f64;
        let (value, rise) = (
            means[runs - 1],
            Variance::single(of_a_run, (runs - 1) as f64),
        );
        let (assured, fall) = match runs.checked_sub(3) {
            Some(third) => (means[third], rise.times(LUCK_OF_THE_THIRD.powi(2))),
            None => (value, rise),
        };
        Self {
            value,
            assured,
            fall,
            rise,
        }
    }
}

/// The scores of the first run with the highest mean.
pub(crate) fn scores_of_best(table: &Table) -> &[f64] {
    let better = |best, run| if mean(run) > mean(best) { run } else { best };
    table.by_run().reduce(better).unwrap_or_default()
}

/// Nothing is resampled: a few runs have too few resamples, and none of them beats the best.
pub(crate) fn estimate(table: &Table) -> Estimate {
    let scores = scores_of_best(table);
    if table.runs() < 2 {
        return Estimate::bare(mean(scores));
    }
    let best = BestRun::new(table);
    Interval::around(best.value, table.bounds())
        .covering(
            best.assured - best.fall.reach(),
            best.value + best.rise.reach(),
        )
        .covering_unseen(Unseen::after(1.0, scores, table.bounds()))
        .finish()
}
