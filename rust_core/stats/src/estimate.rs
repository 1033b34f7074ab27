use crate::aggregate::{Statistic, clamp, quartiles};
use crate::interval::{Interval, Unseen};
use crate::threads::{ONE_THREAD, share};
use crate::variance::Variance;
use crate::{Aggregate, Bounds, Error, Estimate, Resampling, Table, best_run, median};

/// The table's aggregate, with a 95% interval.
pub fn estimate(table: &Table, aggregate: Aggregate, how: Resampling) -> Estimate {
    let (statistic, table) = aggregate.reduce(table, how.over);
    let value = statistic.of(&table);
    if statistic != Statistic::BestRun && !how.gives_interval(&table) {
        return Estimate::bare(value);
    }
    let interval = Interval::around(value, table.bounds());
    match statistic {
        Statistic::Mean => covering_mean(interval, &table, value, how),
        Statistic::Iqm => covering_iqm(interval, &table, value, how),
        Statistic::Median => median::covering(interval, &table, how.over),
        Statistic::BestRun => return best_run::estimate(&table),
    }
    .covering_unseen(Unseen::of(&table, how.over))
    .finish()
}

/// The share of scores above each threshold. Each interval holds by itself at 95%.
pub fn performance_profile(
    table: &Table,
    thresholds: &[f64],
    how: Resampling,
) -> Result<Vec<Estimate>, Error> {
    if let Some(index) = thresholds.iter().position(|threshold| threshold.is_nan()) {
        return Err(Error::Threshold(index));
    }
    let each = Resampling {
        threads: ONE_THREAD,
        ..how
    };
    let work = (thresholds.len() * table.scores().len()).saturating_mul(how.reps);
    Ok(share(thresholds.len(), work, how.threads, |index| {
        let above = table.map(Bounds::UNIT, |score| f64::from(score > thresholds[index]));
        estimate(&above, Aggregate::Mean, each)
    }))
}

/// Makes room for the noise in the mean of `table`, which is `value`.
pub(crate) fn covering_mean(
    interval: Interval,
    table: &Table,
    value: f64,
    how: Resampling,
) -> Interval {
    match Variance::of_mean(table, how.over).freedom() {
        Some(freedom) => interval.covering_errors_of_mean(how.mean_errors(table, value), freedom),
        None => interval,
    }
}

fn covering_iqm(interval: Interval, table: &Table, value: f64, how: Resampling) -> Interval {
    let limits = quartiles(table);
    let winsorised = table.map(table.bounds(), |score| clamp(score, limits));
    let freedom = Variance::of_mean(&winsorised, how.over).freedom();
    // Scores beyond the quartiles can reach the middle of a resample, though they alone vary.
    let alike = || how.over.unit_means(table).pooled_freedom();
    let varies = || Variance::of_mean(table, how.over).total() > 0.0;
    match freedom.or_else(|| varies().then(alike)) {
        Some(freedom) => interval.covering_errors(how.iqm_errors(table, value), freedom),
        None => interval,
    }
}
