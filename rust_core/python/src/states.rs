//! Bindings for the state metrics. Arrays are read in place, whatever their strides.

use numpy::{PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use worldboard_metrics::{self as metrics, Machine};

use crate::errors::value_error;

enum States<'py> {
    Single(PyReadonlyArray3<'py, f32>),
    Double(PyReadonlyArray3<'py, f64>),
}

impl<'py> States<'py> {
    // A derived extraction would build an exception on the way, which costs more than a small batch.
    fn of(given: &Bound<'py, PyAny>) -> PyResult<Self> {
        match given.extract() {
            Ok(single) => Ok(Self::Single(single)),
            Err(_) => Ok(Self::Double(given.extract()?)),
        }
    }
}

/// The distance, the entities, and those alive in both, in the prediction and in the truth.
#[pyfunction]
fn entity_sums(
    py: Python<'_>,
    prediction: &Bound<'_, PyAny>,
    truth: &Bound<'_, PyAny>,
    mask: PyReadonlyArray2<'_, bool>,
) -> PyResult<(f64, u64, u64, u64, u64)> {
    let mask = mask.as_array();
    macro_rules! sums {
        ($prediction:ident, $truth:ident) => {{
            let (prediction, truth) = ($prediction.as_array(), $truth.as_array());
            py.detach(|| metrics::entity_sums(prediction, truth, mask, Machine::default()))
        }};
    }
    let sums = match (States::of(prediction)?, States::of(truth)?) {
        (States::Single(x), States::Single(y)) => sums!(x, y),
        (States::Single(x), States::Double(y)) => sums!(x, y),
        (States::Double(x), States::Single(y)) => sums!(x, y),
        (States::Double(x), States::Double(y)) => sums!(x, y),
    }
    .map_err(value_error)?;
    Ok((
        sums.distance,
        sums.entities,
        sums.both_alive,
        sums.predicted_alive,
        sums.truly_alive,
    ))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(entity_sums, module)?)
}
