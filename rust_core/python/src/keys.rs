//! The secret that a world is drawn from.

use pyo3::PyResult;

use crate::errors::value_error;

pub(crate) fn key(bytes: &[u8]) -> PyResult<[u8; 32]> {
    let wrong = |_| value_error(format!("a key is 32 bytes, not {}", bytes.len()));
    bytes.try_into().map_err(wrong)
}
