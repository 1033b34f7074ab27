//! How a Rust error becomes a Python exception.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;
use worldboard_autumn::{BatchError, Error};

pyo3::import_exception!(worldboard.autumn, AutumnError);
pyo3::import_exception!(worldboard.errors, InputError);

pub(crate) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub(crate) fn autumn_error(error: Error) -> PyErr {
    placed(error.to_string(), &error)
}

pub(crate) fn batch_error(fault: BatchError) -> PyErr {
    placed(fault.to_string(), &fault.error)
}

fn placed(message: String, error: &Error) -> PyErr {
    let (line, column) = error.place.map(|place| (place.line, place.column)).unzip();
    AutumnError::new_err((message, line, column))
}
