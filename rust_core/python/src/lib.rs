//! `worldboard._core`: converts between Python and the Rust crates, and nothing more.

use pyo3::prelude::*;

mod aliencode;
mod alienlogic;
mod autumn;
mod clearing;
mod errors;
mod games;
mod keys;
mod metrics;
mod queries;
mod states;
mod stats;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    aliencode::register(module)?;
    alienlogic::register(module)?;
    autumn::register(module)?;
    clearing::register(module)?;
    games::register(module)?;
    metrics::register(module)?;
    queries::register(module)?;
    states::register(module)?;
    stats::register(module)
}
