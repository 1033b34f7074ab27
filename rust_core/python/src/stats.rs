//! Bindings for `worldboard.stats`. Bad input is a `ValueError`.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use worldboard_stats::{self as stats, Aggregate, Bounds, Error, Resampling, Table, Threads};

use crate::errors::value_error;

/// Value, low and high.
type Estimate = (f64, Option<f64>, Option<f64>);
/// Resamples, seed, what they are over, and threads.
type How = (usize, u64, String, Threads);
/// Entry, value, rank, best, worst and tier.
type Rank = (usize, f64, usize, usize, usize, usize);

fn flat(found: stats::Estimate) -> Estimate {
    let (low, high) = found.interval.unzip();
    (found.value, low, high)
}

/// Does the work without the GIL.
fn resampled<T: Send>(
    py: Python<'_>,
    (reps, seed, over, threads): How,
    work: impl FnOnce(Resampling) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let how = Resampling {
        reps,
        seed,
        over: over.parse().map_err(value_error)?,
        threads,
    };
    py.detach(|| work(how)).map_err(value_error)
}

/// A checked copy of an array, which other threads cannot change while the GIL is released.
#[pyclass(frozen)]
struct ScoreTable(Table);

#[pymethods]
impl ScoreTable {
    #[new]
    fn new(scores: PyReadonlyArray2<'_, f64>, bounds: Option<(f64, f64)>) -> PyResult<Self> {
        let bounds = bounds.map(|(floor, ceiling)| Bounds::new(floor, ceiling));
        let bounds = bounds.transpose().map_err(value_error)?;
        let scores = scores.as_array();
        let (runs, tasks) = scores.dim();
        let scores: Vec<f64> = scores.iter().copied().collect();
        let table = Table::new(&scores, runs, tasks, bounds);
        table.map(Self).map_err(value_error)
    }

    #[getter]
    fn tasks(&self) -> usize {
        self.0.tasks()
    }
}

#[pyclass(frozen)]
struct Standings(stats::Standings);

#[pymethods]
impl Standings {
    #[new]
    fn new(
        py: Python<'_>,
        tables: Vec<Bound<'_, ScoreTable>>,
        aggregate: &str,
        over: &str,
        seed: u64,
        threads: Threads,
    ) -> PyResult<Self> {
        let tables: Vec<&Table> = tables.iter().map(|table| &table.get().0).collect();
        py.detach(|| stats::standings(&tables, aggregate.parse()?, over.parse()?, seed, threads))
            .map(Self)
            .map_err(value_error)
    }

    fn ranks(&self) -> Vec<Rank> {
        let ranks = self.0.ranks.iter();
        ranks
            .map(|at| (at.entry, at.value, at.rank, at.best, at.worst, at.tier))
            .collect()
    }

    fn leads(&self) -> Vec<(usize, usize)> {
        self.0.leads().collect()
    }

    /// Leader, trailer, leader and so on.
    fn essential_leads<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<usize>> {
        let leads = self.0.essential_leads.iter();
        PyArray1::from_iter(py, leads.flat_map(|&(leader, trailer)| [leader, trailer]))
    }

    fn units_needed(&self) -> Option<u64> {
        self.0.units_needed
    }
}

#[pyfunction]
fn lower_is_better(aggregate: &str) -> PyResult<bool> {
    let aggregate = aggregate.parse().map_err(value_error);
    aggregate.map(Aggregate::lower_is_better)
}

#[pyfunction]
fn estimate(py: Python<'_>, table: &ScoreTable, aggregate: &str, how: How) -> PyResult<Estimate> {
    let work = |how| Ok(stats::estimate(&table.0, aggregate.parse()?, how));
    resampled(py, how, work).map(flat)
}

#[pyfunction]
fn best_at_k(py: Python<'_>, table: &ScoreTable, k: usize, how: How) -> PyResult<Estimate> {
    resampled(py, how, |how| stats::best_at_k(&table.0, k, how)).map(flat)
}

#[pyfunction]
fn pooled_ratio(
    py: Python<'_>,
    numerators: &ScoreTable,
    denominators: &ScoreTable,
    how: How,
) -> PyResult<Estimate> {
    let work = |how| stats::pooled_ratio(&numerators.0, &denominators.0, how);
    resampled(py, how, work).map(flat)
}

#[pyfunction]
fn performance_profile(
    py: Python<'_>,
    table: &ScoreTable,
    thresholds: Vec<f64>,
    how: How,
) -> PyResult<Vec<Estimate>> {
    let work = |how| stats::performance_profile(&table.0, &thresholds, how);
    Ok(resampled(py, how, work)?.into_iter().map(flat).collect())
}

#[pyfunction]
fn probability_of_improvement(
    py: Python<'_>,
    a: &ScoreTable,
    b: &ScoreTable,
    how: How,
) -> PyResult<Estimate> {
    let work = |how| stats::probability_of_improvement(&a.0, &b.0, how);
    resampled(py, how, work).map(flat)
}

#[pyfunction]
fn compare(
    py: Python<'_>,
    a: &ScoreTable,
    b: &ScoreTable,
    over: &str,
) -> PyResult<(Estimate, Estimate, Vec<Estimate>)> {
    let found = py.detach(|| stats::compare(&a.0, &b.0, over.parse()?));
    let found = found.map_err(value_error)?;
    let tasks = found.tasks.into_iter().map(flat).collect();
    Ok((flat(found.difference), flat(found.improvement), tasks))
}

#[pyfunction]
fn rank_agreement(py: Python<'_>, x: Vec<f64>, y: Vec<f64>) -> PyResult<Option<Estimate>> {
    let found = py.detach(|| stats::rank_agreement(&x, &y));
    Ok(found.map_err(value_error)?.map(flat))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ScoreTable>()?;
    module.add_class::<Standings>()?;
    module.add_function(wrap_pyfunction!(lower_is_better, module)?)?;
    module.add_function(wrap_pyfunction!(estimate, module)?)?;
    module.add_function(wrap_pyfunction!(best_at_k, module)?)?;
    module.add_function(wrap_pyfunction!(pooled_ratio, module)?)?;
    module.add_function(wrap_pyfunction!(performance_profile, module)?)?;
    module.add_function(wrap_pyfunction!(probability_of_improvement, module)?)?;
    module.add_function(wrap_pyfunction!(compare, module)?)?;
    module.add_function(wrap_pyfunction!(rank_agreement, module)?)
}
