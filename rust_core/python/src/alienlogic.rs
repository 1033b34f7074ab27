//! Bindings for AlienLogic. Worlds and certificates cross as JSON. Bad input is a `ValueError`.

use pyo3::prelude::*;
use worldboard_alienlogic::{
    Catalogue, Certificate, Changes, EXAMPLES, MAX_PROBE_BYTES, Place, Problem, System, World,
    manual, prove, random_probes,
};

use crate::errors::value_error;
use crate::keys::key;

/// Premises, goal, and how many assumptions may be open.
type Sequent = (Vec<String>, String, usize);
/// Id, text, the manual's answer, and the other answers.
type Question = (String, String, &'static str, Vec<String>);

fn problem((premises, goal, max_depth): Sequent) -> PyResult<Problem> {
    Problem::parse(&premises, &goal, max_depth).map_err(value_error)
}

#[pyclass(frozen)]
struct AlienLogicSystem(System);

#[pymethods]
impl AlienLogicSystem {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        text.parse().map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn with_changes(changes: Changes) -> PyResult<Self> {
        let system = Catalogue::get().system(&changes);
        system.map(Self).map_err(value_error)
    }

    fn refused_lines(&self, probe: &str) -> PyResult<Vec<usize>> {
        self.0.probe(probe).map_err(value_error)
    }

    fn accepts(&self, sequent: Sequent, answer: &str) -> PyResult<bool> {
        let problem = problem(sequent)?;
        let verdict = answer.parse().and_then(|it| self.0.judge(&problem, &it));
        Ok(verdict.is_ok())
    }

    fn prove(&self, sequent: Sequent) -> PyResult<Option<String>> {
        Ok(prove(&self.0, &problem(sequent)?).map(|proof| proof.to_string()))
    }

    fn is_refuted(&self, sequent: Sequent, certificate: &str) -> PyResult<bool> {
        let certificate: Certificate = serde_json::from_str(certificate).map_err(value_error)?;
        Ok(certificate.refutes(&self.0, &problem(sequent)?))
    }
}

#[pyfunction]
fn alienlogic_manual() -> String {
    manual()
}

#[pyfunction]
fn alienlogic_questions() -> Vec<Question> {
    let question = |place: &Place| {
        let values = place.changes.iter().map(|it| it.value.clone()).collect();
        (
            place.id.clone(),
            place.question(),
            place.manual_value(),
            values,
        )
    };
    Catalogue::get().places.iter().map(question).collect()
}

#[pyfunction]
fn alienlogic_draw(py: Python<'_>, secret: &[u8]) -> PyResult<String> {
    let key = key(secret)?;
    serde_json::to_string(&py.detach(|| World::draw(key))).map_err(value_error)
}

#[pyfunction]
fn alienlogic_drift(py: Python<'_>, changes: Changes, secret: &[u8]) -> PyResult<String> {
    let key = key(secret)?;
    let drifted = py.detach(|| World::drifted(&changes, key));
    serde_json::to_string(&drifted.map_err(value_error)?).map_err(value_error)
}

#[pyfunction]
fn alienlogic_random_probes(seed: &[u8], count: usize) -> PyResult<Vec<String>> {
    Ok(random_probes(key(seed)?, count))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ALIENLOGIC_EXAMPLES", EXAMPLES)?;
    module.add("ALIENLOGIC_PROBE_BYTES", MAX_PROBE_BYTES)?;
    module.add_class::<AlienLogicSystem>()?;
    module.add_function(wrap_pyfunction!(alienlogic_manual, module)?)?;
    module.add_function(wrap_pyfunction!(alienlogic_questions, module)?)?;
    module.add_function(wrap_pyfunction!(alienlogic_draw, module)?)?;
    module.add_function(wrap_pyfunction!(alienlogic_drift, module)?)?;
    module.add_function(wrap_pyfunction!(alienlogic_random_probes, module)?)
}
