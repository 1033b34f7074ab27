//! The variance of a table's mean, in closed form.

use crate::aggregate::sum_of;
use crate::student::critical_value;
use crate::{Over, Table};

/// A sum of independent sample variances, and how well it is known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Variance {
    total: f64,
    /// The sum of variance² / (freedom + 2), over `total`², since the sum itself could overflow.
    instability: f64,
    pooled_freedom: f64,
}

impl Variance {
    /// Needs at least two units.
    pub(crate) fn of_mean(table: &Table, over: Over) -> Self {
        let units = over.unit_means(table);
        Self::consuming(&mut units.scores().to_vec(), units.tasks())
    }

    /// Of the difference between the means of two tables of independent episodes, after `change`.
    /// Equal run counts are compared run by run, which cancels the luck of shared episodes and is
    /// just as valid when none were shared.
    pub(crate) fn of_difference(
        a: &Table,
        b: &Table,
        change: impl Fn(f64) -> f64,
        scratch: &mut Vec<f64>,
    ) -> Self {
        if a.scores().len() == b.scores().len() {
            let pairs = a.scores().iter().zip(b.scores());
            scratch.clear();
            scratch.extend(pairs.map(|(&a, &b)| change(a) - change(b)));
            return Self::consuming(scratch, a.tasks());
        }
        let [own, rival] = [a, b].map(|table| {
            scratch.clear();
            scratch.extend(table.scores().iter().map(|&score| change(score)));
            Self::consuming(scratch, table.tasks())
        });
        own.plus(rival)
    }

    /// Of the mean of independent episodes that lie run by run, which it overwrites.
    fn consuming(scores: &mut [f64], tasks: usize) -> Self {
        let runs = scores.len() / tasks;
        let squares = squares_by_task(scores, tasks);
        let sum = sum_of(squares, |square| square);
        if sum < f64::MIN_POSITIVE {
            return Self::default();
        }
        let (freedom, tasks) = ((runs - 1) as f64, tasks as f64);
        let scale = sum.recip();
        Self {
            total: sum / (freedom * runs as f64 * tasks * tasks),
            instability: sum_of(squares, |s| (s * scale) * (s * scale)) / (freedom + 2.0),
            pooled_freedom: freedom * tasks,
        }
    }

    /// One variance, known to within so many degrees of freedom.
    pub(crate) fn single(total: f64, freedom: f64) -> Self {
        if total < f64::MIN_POSITIVE {
            return Self::default();
        }
        Self {
            total,
            instability: (freedom + 2.0).recip(),
            pooled_freedom: freedom,
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let total = self.total + other.total;
        if total == 0.0 {
            return self;
        }
        let part = |of: Self| of.instability * (of.total / total) * (of.total / total);
        Self {
            total,
            instability: part(self) + part(other),
            pooled_freedom: self.pooled_freedom + other.pooled_freedom,
        }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            total: self.total * factor,
            ..self
        }
    }

    pub(crate) fn with_freedom_at_most(self, freedom: f64) -> Self {
        Self {
            pooled_freedom: self.pooled_freedom.min(freedom),
            ..self
        }
    }

    pub(crate) fn total(self) -> f64 {
        self.total
    }

    /// Half the width of Student's interval. Zero when nothing varied.
    pub(crate) fn reach(self) -> f64 {
        let with = |freedom| critical_value(freedom) * self.total.sqrt();
        self.freedom().map_or(0.0, with)
    }

    /// Welch's degrees of freedom, in the form that is not biased low by few runs per task.
    /// `None` when nothing varied.
    pub(crate) fn freedom(self) -> Option<f64> {
        let welch = || (self.instability.recip() - 2.0).min(self.pooled_freedom);
        (self.total > 0.0).then(|| welch().max(1.0))
    }
}

/// Each task's sum of squares about its mean: exactly zero for a task that never varies.
/// Welford's update keeps the means in the first run and the squares in the second.
fn squares_by_task(scores: &mut [f64], tasks: usize) -> &[f64] {
    if tasks == 1 {
        let first = scores[0];
        let offset = sum_of(scores, |score| score - first) / scores.len() as f64;
        scores[0] = sum_of(scores, |s| (s - first - offset) * (s - first - offset));
        return &scores[..1];
    }
    let (means, rest) = scores.split_at_mut(tasks);
    let (squares, rest) = rest.split_at_mut(tasks);
    for (mean, square) in means.iter_mut().zip(&mut *squares) {
        let distance = *square - *mean;
        *mean += distance / 2.0;
        *square = distance * distance / 2.0;
    }
    for (index, run) in rest.chunks_exact(tasks).enumerate() {
        let weight = ((index + 3) as f64).recip();
        for ((mean, square), score) in means.iter_mut().zip(&mut *squares).zip(run) {
            let distance = score - *mean;
            *mean += distance * weight;
            *square += distance * (score - *mean);
        }
    }
    squares
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::aggregate::mean;
    use crate::bootstrap::tests::tables;

    #[test]
    fn freedom_comes_only_from_the_tasks_that_vary() {
        let one_of_two = Variance::consuming(&mut [-1.0, 0.1, 0.0, 0.1, 1.0, 0.1], 2);
        let both = Variance::consuming(&mut [-1.0, -1.0, 0.0, 0.0, 1.0, 1.0], 2);
        assert!((one_of_two.freedom().unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(both.freedom(), Some(4.0));
        assert_eq!(Variance::consuming(&mut [0.1; 6], 2).freedom(), None);
    }

    proptest! {
        #[test]
        fn kernel_equals_the_textbook_sum(table in (1..12usize).prop_flat_map(tables)) {
            let squares = |runs: Vec<f64>| -> f64 {
                runs.iter().map(|score| (score - mean(&runs)).powi(2)).sum()
            };
            let within = table.by_task().map(squares).sum::<f64>() / table.pooled_freedom();
            let plain = within / table.scores().len() as f64;
            prop_assert!((Variance::of_mean(&table, Over::Episodes).total() - plain).abs() < 1e-12);
        }
    }
}
