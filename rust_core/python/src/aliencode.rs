//! Bindings for AlienCode. Worlds, rules and cases cross as JSON. Bad input is a `ValueError`.

use pyo3::prelude::*;
use worldboard_aliencode::{
    Case, EXAMPLES, MANUAL, Rules, World, catalogue, limits, random_probes,
};

use crate::errors::value_error;
use crate::keys::key;

#[pyclass(frozen)]
struct AlienCodeRules(Rules);

#[pymethods]
impl AlienCodeRules {
    #[new]
    fn new(values: &str) -> PyResult<Self> {
        let values = serde_json::from_str(values).map_err(value_error)?;
        Rules::new(&values).map(Self).map_err(value_error)
    }

    /// The lines shown, whether it failed, and what is wrong with its syntax.
    fn probe(&self, py: Python<'_>, source: &str) -> (Vec<String>, bool, Option<String>) {
        let feedback = py.detach(|| self.0.probe(source));
        (feedback.output, feedback.failed, feedback.syntax)
    }

    fn passes(&self, py: Python<'_>, answer: &str, cases: &str) -> PyResult<bool> {
        let cases: Vec<Case> = serde_json::from_str(cases).map_err(value_error)?;
        Ok(py.detach(|| self.0.passes(answer, &cases)))
    }
}

#[pyfunction]
fn aliencode_catalogue() -> PyResult<String> {
    serde_json::to_string(catalogue()).map_err(value_error)
}

#[pyfunction]
fn aliencode_draw(py: Python<'_>, secret: &[u8]) -> PyResult<String> {
    let key = key(secret)?;
    serde_json::to_string(&py.detach(|| World::draw(key))).map_err(value_error)
}

#[pyfunction]
fn aliencode_drift(py: Python<'_>, rules: &AlienCodeRules, secret: &[u8]) -> PyResult<String> {
    let key = key(secret)?;
    let drifted = py.detach(|| World::drifted_from(&rules.0, key));
    serde_json::to_string(&drifted.map_err(value_error)?).map_err(value_error)
}

#[pyfunction]
fn aliencode_random_probes(seed: u64, count: usize) -> Vec<String> {
    random_probes(seed, count)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ALIENCODE_MANUAL", MANUAL)?;
    module.add("ALIENCODE_EXAMPLES", EXAMPLES)?;
    module.add("ALIENCODE_PROBE_BYTES", limits::PROBE_BYTES)?;
    module.add_class::<AlienCodeRules>()?;
    module.add_function(wrap_pyfunction!(aliencode_catalogue, module)?)?;
    module.add_function(wrap_pyfunction!(aliencode_draw, module)?)?;
    module.add_function(wrap_pyfunction!(aliencode_drift, module)?)?;
    module.add_function(wrap_pyfunction!(aliencode_random_probes, module)?)
}
