//! Whether one entry's lead over another is more than noise.

use crate::aggregate::{Statistic, clamp, mean, quartiles, sum_of};
use crate::best_run::BestRun;
use crate::holm::{Level, Test};
use crate::median::Smoothed;
use crate::table::resolution;
use crate::threads::ONE_THREAD;
use crate::variance::Variance;
use crate::{Aggregate, Bounds, Over, Resampling, Table};

/// Enough for a standard error; no tail is read from them.
const REPS: usize = 400;
/// The most that a float counts exactly.
const MOST_UNITS: u64 = 1 << 53;

/// A table, with all that can be worked out before it meets a rival.
pub(crate) struct Entry {
    pub(crate) value: f64,
    /// The value less its estimated bias.
    unbiased: f64,
    over: Over,
    units: usize,
    /// How many outcomes the value is an average of.
    episodes: f64,
    /// How much one of them is taken to be able to change by.
    swing: f64,
    /// The finest step between its scores, or 0 if they are all one.
    resolution: f64,
    noise: Noise,
}

enum Noise {
    /// A single unit shows none. Its scores are kept for a guess at how many more are needed.
    Unknown(Vec<f64>),
    /// The value moves as the mean of these independent units does, and by `extra` besides.
    Linear {
        units: Table,
        extra: Variance,
    },
    Iqm {
        table: Table,
        quartiles: (f64, f64),
        kept: f64,
    },
    /// The median over tasks: its replicates less their mean, and the finest step it can take.
    Resampled {
        errors: Vec<f64>,
        step: f64,
    },
    Best(BestRun),
}

impl Entry {
    pub(crate) fn new(table: &Table, aggregate: Aggregate, over: Over, seed: u64) -> Self {
        let (statistic, table) = aggregate.reduce(table, over);
        let over = match statistic {
            Statistic::BestRun => Over::Runs,
            _ => over,
        };
        let (value, all) = (statistic.of(&table), table.scores().len());
        let kept = match statistic {
            Statistic::Iqm => (all - 2 * (all / 4)) as f64 / all as f64,
            Statistic::Mean | Statistic::Median => 1.0,
            Statistic::BestRun => (table.runs() as f64).recip(),
        };
        let mut unbiased = value;
        let noise = match statistic {
            _ if over.units(&table) < 2 => Noise::Unknown(table.scores().to_vec()),
            Statistic::Mean => Noise::Linear {
                units: over.unit_means(&table).into_owned(),
                extra: Variance::default(),
            },
            Statistic::BestRun => Noise::Best(BestRun::new(&table)),
            Statistic::Iqm => Noise::Iqm {
                table: table.clone().into_owned(),
                quartiles: quartiles(&table),
                kept,
            },
            Statistic::Median if over == Over::Tasks => resampled(&over.unit_means(&table), seed),
            Statistic::Median => {
                let smoothed = Smoothed::new(&table);
                unbiased = smoothed.value;
                Noise::Linear {
                    units: over.unit_means(&smoothed.pulls).into_owned(),
                    extra: smoothed.roughness,
                }
            }
        };
        let range = table.bounds().ceiling - table.bounds().floor;
        let resolution = resolution(table.scores()).unwrap_or(0.0);
        Self {
            value,
            unbiased,
            over,
            units: over.units(&table),
            episodes: kept * over.chances(&table).scores().len() as f64,
            swing: if range.is_finite() { range } else { resolution },
            resolution,
            noise,
        }
    }

    /// Only as much of a lead counts as is there both with and without the bias, or as a best
    /// run's is assured. `other` ranks lower.
    fn lead(&self, other: &Self) -> f64 {
        if let Noise::Best(best) = &self.noise {
            return best.assured - other.value;
        }
        let difference = self.value - other.value;
        let unbiased = (self.unbiased - other.unbiased) * difference.signum();
        unbiased.min(difference.abs())
    }

    /// How many whole episodes the gap between the two is worth.
    pub(crate) fn worth(&self, other: &Self) -> f64 {
        let (gap, swing) = (
            (self.value - other.value).abs(),
            self.swing.max(other.swing),
        );
        let share = if swing > 0.0 { gap / swing } else { 1.0 };
        share * self.episodes.min(other.episodes)
    }

    /// `None` where there is nothing to test.
    pub(crate) fn test(&self, other: &Self, scratch: &mut Vec<f64>) -> Option<Test> {
        let lead = Some(self.lead(other)).filter(|&lead| lead > 0.0)?;
        let (t_squared, freedom) = student(lead, self.variance(other, scratch)?);
        Some(Test::new(self.worth(other), t_squared, freedom))
    }

    /// How many units each would need for the gap to pass `level`, if gap and noise stayed as seen.
    pub(crate) fn units_needed(&self, other: &Self, level: Level) -> u64 {
        let units = self.units.min(other.units) as u64;
        let variance = self.variance(other, &mut Vec::new());
        let variance = variance.unwrap_or_else(|| self.guessed_variance(other));
        let (t_squared, freedom) = student((self.value - other.value).abs(), variance);
        let suffices = |more: u64| {
            let growth = more as f64 / units as f64;
            let freedom = freedom * (more - 1) as f64 / (units - 1).max(1) as f64;
            Test::new(self.worth(other) * growth, t_squared * growth, freedom).passes(level)
        };
        let (mut too_few, mut enough) = (units, MOST_UNITS);
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if suffices(middle) {
                enough = middle;
            } else {
                too_few = middle;
            }
        }
        enough
    }

    /// Of the difference between the values.
    fn variance(&self, other: &Self, scratch: &mut Vec<f64>) -> Option<Variance> {
        if let (Noise::Best(leader), Noise::Best(trailer)) = (&self.noise, &other.noise) {
            return Some(leader.fall.plus(trailer.rise));
        }
        let seen = self.seen_variance(other, scratch)?;
        if self.over != Over::Runs {
            return Some(seen);
        }
        // A few runs of discrete scores often differ by exactly the same amount, by luck. Each
        // run's mean is known only to within the step that it moves in.
        let runs = self.units.min(other.units) as f64;
        let step = self.resolution.max(other.resolution) * runs / self.episodes.min(other.episodes);
        let rounding = Variance::single(step * step / 12.0 / runs, runs - 1.0);
        Some(if rounding.total() > seen.total() {
            rounding
        } else {
            seen
        })
    }

    fn seen_variance(&self, other: &Self, scratch: &mut Vec<f64>) -> Option<Variance> {
        use Noise::{Iqm, Linear, Resampled};
        match (&self.noise, &other.noise) {
            (
                Linear { units: a, extra },
                Linear {
                    units: b,
                    extra: more,
                },
            ) => {
                let variance = Variance::of_difference(a, b, |score| score, scratch);
                if extra.total() + more.total() == 0.0 {
                    return Some(variance);
                }
                let freedom = a.pooled_freedom().max(b.pooled_freedom());
                Some(
                    variance
                        .plus(extra.plus(*more))
                        .with_freedom_at_most(freedom),
                )
            }
            (
                Iqm {
                    table: a,
                    quartiles: own,
                    kept,
                },
                Iqm {
                    table: b,
                    quartiles: rival,
                    kept: also_kept,
                },
            ) => {
                // Yuen's test, with limits that span both entries. An entry's own would show no
                // noise once luck had put three quarters of its scores at the ceiling.
                let limits = (own.0.min(rival.0), own.1.max(rival.1));
                let kept = kept.min(*also_kept);
                Some(
                    winsorised_variance(a, b, limits, self.over, scratch)
                        .times((kept * kept).recip()),
                )
            }
            (
                Resampled { errors: a, step },
                Resampled {
                    errors: b,
                    step: other_step,
                },
            ) => {
                scratch.clear();
                scratch.extend(a.iter().zip(b).map(|(a, b)| a - b));
                let variance = sum_of(scratch, |error| error * error) / (REPS - 1) as f64;
                let step = step.max(*other_step);
                // A median's variance rests on the few tasks about the middle.
                let freedom = (self.units as f64).sqrt() * 2.0;
                Some(Variance::single(variance.max(step * step), freedom))
            }
            _ => None,
        }
    }

    /// With single runs, how far tasks disagree about the gap is the only sign of noise.
    fn guessed_variance(&self, other: &Self) -> Variance {
        let column = |scores: &Vec<f64>| Table::column(scores.clone(), Bounds::UNKNOWN);
        let tables = [self, other].map(|entry| match &entry.noise {
            Noise::Unknown(scores) if scores.len() > 1 => Some(column(scores)),
            _ => None,
        });
        let variance = match tables {
            [Some(a), Some(b)] => Variance::of_difference(&a, &b, |score| score, &mut Vec::new()),
            [Some(one), None] | [None, Some(one)] => Variance::of_mean(&one, Over::Runs).times(2.0),
            [None, None] => Variance::default(),
        };
        match self.over {
            Over::Episodes => variance,
            Over::Runs | Over::Tasks => variance.with_freedom_at_most(1.0),
        }
    }
}

/// The square of t, and its degrees of freedom. A lead that never varied passes any t test.
fn student(lead: f64, variance: Variance) -> (f64, f64) {
    let with = |freedom| (lead * lead / variance.total(), freedom);
    variance.freedom().map_or((f64::INFINITY, 1.0), with)
}

fn resampled(task_means: &Table, seed: u64) -> Noise {
    let how = Resampling {
        reps: REPS,
        seed,
        over: Over::Episodes,
        threads: ONE_THREAD,
    };
    let replicates = how.medians(task_means);
    let centre = mean(&replicates);
    Noise::Resampled {
        errors: replicates.iter().map(|each| each - centre).collect(),
        step: resolution(task_means.scores()).unwrap_or(0.0),
    }
}

fn winsorised_variance(
    a: &Table,
    b: &Table,
    limits: (f64, f64),
    over: Over,
    scratch: &mut Vec<f64>,
) -> Variance {
    let winsorise = |score| clamp(score, limits);
    let units = |table: &Table| {
        let means = if over == Over::Runs {
            let mean = |run: &[f64]| sum_of(run, winsorise) / run.len() as f64;
            table.by_run().map(mean).collect()
        } else {
            let (mut means, weight) = (vec![0.0; table.tasks()], (table.runs() as f64).recip());
            for run in table.by_run() {
                for (mean, &score) in means.iter_mut().zip(run) {
                    *mean += winsorise(score) * weight;
                }
            }
            means
        };
        Table::column(means, table.bounds())
    };
    match over {
        Over::Episodes => Variance::of_difference(a, b, winsorise, scratch),
        _ => Variance::of_difference(&units(a), &units(b), |mean| mean, scratch),
    }
}
