//! Intervals that still cover when data is scarce.

use crate::aggregate::{mean, sum_of};
use crate::student::{NORMAL_CRITICAL_VALUE, critical_value};
use crate::variance::Variance;
use crate::{Bounds, MISS_RATE, Over, Table};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// The 95% interval, low then high. `None` where there is too little data for one.
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    pub(crate) fn bare(value: f64) -> Self {
        Self {
            value,
            interval: None,
        }
    }
}

/// An interval in the making. It starts at the value and only grows.
pub(crate) struct Interval {
    value: f64,
    low: f64,
    high: f64,
    bounds: Bounds,
}

impl Interval {
    pub(crate) fn around(value: f64, bounds: Bounds) -> Self {
        Self {
            value,
            low: value,
            high: value,
            bounds,
        }
    }

    pub(crate) fn covering(mut self, low: f64, high: f64) -> Self {
        self.low = self.low.min(low);
        self.high = self.high.max(high);
        self
    }

    pub(crate) fn covering_student(self, centre: f64, variance: Variance) -> Self {
        if variance.total() == 0.0 {
            return self;
        }
        let reach = variance.reach();
        self.covering(centre - reach, centre + reach)
    }

    /// The percentile interval, stretched from the normal's width to Student's. A few runs have
    /// too few distinct resamples to show a tail, so it is never less than the plain t interval.
    /// `errors` are the replicates less the value.
    pub(crate) fn covering_errors(self, mut errors: Vec<f64>, freedom: f64) -> Self {
        let (centre, deviation) = centre_and_deviation(&errors);
        let tail = (errors.len() as f64 * MISS_RATE / 2.0) as usize;
        let places = [tail, errors.len() - 1 - tail];
        let [low, high] =
            places.map(|place| *errors.select_nth_unstable_by(place, f64::total_cmp).1);
        let t = critical_value(freedom);
        let reach = |distance: f64| t * deviation.max(distance / NORMAL_CRITICAL_VALUE);
        let middle = self.value + centre;
        self.covering(middle - reach(centre - low), middle + reach(high - centre))
    }

    /// The same for a mean, with Hall's allowance on the side that it is skewed to. Runs that
    /// missed the long tail understate both the mean and its noise, which percentiles do not show.
    pub(crate) fn covering_errors_of_mean(self, errors: Vec<f64>, freedom: f64) -> Self {
        const HALL: f64 = (2.0 * NORMAL_CRITICAL_VALUE * NORMAL_CRITICAL_VALUE + 1.0) / 6.0;
        let (centre, deviation) = centre_and_deviation(&errors);
        if deviation == 0.0 {
            return self;
        }
        let standard = |error: f64| (error - centre) / deviation;
        let cubes = sum_of(&errors, |error| {
            standard(error) * standard(error) * standard(error)
        });
        let skew = cubes / errors.len() as f64;
        let reach = critical_value(freedom).copysign(skew) + HALL * skew;
        let end = self.value + centre + reach * deviation;
        self.covering(end, end).covering_errors(errors, freedom)
    }

    pub(crate) fn covering_unseen(self, unseen: Unseen) -> Self {
        let value = self.value;
        self.covering(value - unseen.fall, value + unseen.rise)
    }

    pub(crate) fn finish(self) -> Estimate {
        let low = self.low.max(self.bounds.floor);
        let high = self.high.min(self.bounds.ceiling);
        Estimate {
            value: self.value,
            interval: (low < high).then_some((low, high)),
        }
    }
}

pub(crate) fn centre_and_deviation(values: &[f64]) -> (f64, f64) {
    let centre = mean(values);
    let squares = sum_of(values, |value| (value - centre) * (value - centre));
    (centre, (squares / (values.len() - 1) as f64).sqrt())
}

/// Runs show only the outcomes that happened. This is how far a mean could be moved by one at the
/// floor or the ceiling that is rare enough to have been missed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Unseen {
    pub(crate) fall: f64,
    pub(crate) rise: f64,
}

impl Unseen {
    pub(crate) fn of(table: &Table, over: Over) -> Self {
        let chances = over.chances(table);
        Self::after(chances.runs() as f64, &chances.task_means(), table.bounds())
    }

    pub(crate) fn after(runs: f64, task_means: &[f64], bounds: Bounds) -> Self {
        Self {
            fall: shift(task_means.iter().map(|mean| mean - bounds.floor), runs),
            rise: shift(task_means.iter().map(|mean| bounds.ceiling - mean), runs),
        }
    }
}

/// From each task's distance to a bound. For 0/1 scores that never varied, this is the
/// Clopper-Pearson limit.
fn shift(rooms: impl ExactSizeIterator<Item = f64> + Clone, runs: f64) -> f64 {
    let widest = rooms.clone().fold(0.0, f64::max);
    if widest == 0.0 || widest.is_infinite() {
        return 0.0;
    }
    let tasks = rooms.len() as f64;
    let tasks_with_room: f64 = rooms.map(|room| room / widest).sum();
    let chance = 1.0 - libm::pow(MISS_RATE / 2.0, (tasks_with_room * runs).recip());
    chance * widest * (tasks_with_room / tasks)
}
