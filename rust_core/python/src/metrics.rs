//! Bindings for `worldboard.metrics`. Bad input is a `ValueError`.
//!
//! Arrays are read in place, without the GIL: a copy would take longer than PSNR does.

use numpy::ndarray::Dimension;
use numpy::{
    Element, IntoPyArray, PyArray1, PyReadonlyArray, PyReadonlyArray2, PyReadonlyArray4,
    PyReadonlyArray5, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use worldboard_metrics::{
    self as metrics, CodePath, Error, Frames, Machine, Matrix, Region, Samples, Threads,
};

use crate::errors::value_error;

type PyFrames<'py> = PyReadonlyArray4<'py, u8>;
type PySamples<'py> = PyReadonlyArray5<'py, u8>;
type PyMatrix<'py> = PyReadonlyArray2<'py, f64>;
type Curve<'py> = Bound<'py, PyArray1<f64>>;
/// The code path, if one is forced, and threads.
type How = (Option<String>, Threads);

fn parts<'a, T: Element, D: Dimension, const N: usize>(
    array: &'a PyReadonlyArray<'_, T, D>,
) -> PyResult<(&'a [T], [usize; N])> {
    // `as_slice` also takes Fortran order, which would scramble the frames.
    if !array.is_c_contiguous() {
        return Err(value_error("the array is not in C order"));
    }
    Ok((array.as_slice()?, array.shape().try_into()?))
}

fn frames<'a>(name: &'static str, array: &'a PyFrames) -> PyResult<Frames<'a>> {
    let (values, shape) = parts(array)?;
    Frames::new(name, values, shape).map_err(value_error)
}

fn sampled<'a>(name: &'static str, array: &'a PySamples) -> PyResult<Samples<'a>> {
    let (values, shape) = parts(array)?;
    Samples::new(name, values, shape).map_err(value_error)
}

fn matrix<'a>(name: &'static str, array: &'a PyMatrix) -> PyResult<Matrix<'a>> {
    let (values, shape) = parts(array)?;
    Matrix::new(name, values, shape).map_err(value_error)
}

fn matrices<'a>(name: &'static str, arrays: &'a [PyMatrix]) -> PyResult<Vec<Matrix<'a>>> {
    let named = |(rollout, array): (usize, &'a PyMatrix)| {
        let (values, shape) = parts(array)?;
        Matrix::new(name, values, shape)
            .map_err(|error| value_error(format!("rollout {rollout}: {error}")))
    };
    arrays.iter().enumerate().map(named).collect()
}

fn region(dynamic: bool) -> Region {
    if dynamic {
        Region::Dynamic
    } else {
        Region::Whole
    }
}

/// Does the work without the GIL.
fn run<T: Send>(
    py: Python<'_>,
    (path, threads): How,
    work: impl FnOnce(Machine) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let path = path.map(|name| name.parse()).transpose();
    let path = path.map_err(|error| value_error(format!("WORLDBOARD_SIMD: {error}")))?;
    let path = path.unwrap_or_default();
    py.detach(|| work(Machine { path, threads }))
        .map_err(value_error)
}

fn curve(
    py: Python<'_>,
    how: How,
    work: impl FnOnce(Machine) -> Result<Vec<f64>, Error> + Send,
) -> PyResult<Curve<'_>> {
    Ok(run(py, how, work)?.into_pyarray(py))
}

#[pyfunction]
fn code_paths() -> Vec<&'static str> {
    CodePath::available().map(|path| path.name).collect()
}

#[pyfunction]
fn psnr<'py>(
    py: Python<'py>,
    prediction: PyFrames,
    truth: PyFrames,
    dynamic: bool,
    how: How,
) -> PyResult<Curve<'py>> {
    let (x, y) = (frames("prediction", &prediction)?, frames("truth", &truth)?);
    curve(py, how, |on| metrics::psnr(x, y, region(dynamic), on))
}

#[pyfunction]
fn ssim<'py>(
    py: Python<'py>,
    prediction: PyFrames,
    truth: PyFrames,
    dynamic: bool,
    how: How,
) -> PyResult<Curve<'py>> {
    let (x, y) = (frames("prediction", &prediction)?, frames("truth", &truth)?);
    curve(py, how, |on| metrics::ssim(x, y, region(dynamic), on))
}

/// Flat.
#[pyfunction]
fn dynamic_mask<'py>(
    py: Python<'py>,
    truth: PyFrames,
    how: How,
) -> PyResult<Bound<'py, PyArray1<bool>>> {
    let truth = frames("truth", &truth)?;
    Ok(run(py, how, |on| Ok(metrics::dynamic_mask(truth, on)))?.into_pyarray(py))
}

#[pyfunction]
fn calibration<'py>(
    py: Python<'py>,
    samples: PySamples,
    truth: PyFrames,
    how: How,
) -> PyResult<(Curve<'py>, Curve<'py>)> {
    let (samples, truth) = (sampled("each sample", &samples)?, frames("truth", &truth)?);
    let gaps = run(py, how, |on| metrics::calibration(&samples, truth, on))?;
    Ok((
        PyArray1::from_iter(py, gaps.iter().map(|gap| gap.expected)),
        PyArray1::from_iter(py, gaps.iter().map(|gap| gap.maximum)),
    ))
}

#[pyfunction]
fn counterfactual_divergence<'py>(
    py: Python<'py>,
    prediction_a: PySamples,
    prediction_b: PySamples,
    truth_a: PyFrames,
    truth_b: PyFrames,
    how: How,
) -> PyResult<Curve<'py>> {
    let a = sampled("prediction_a", &prediction_a)?;
    let b = sampled("prediction_b", &prediction_b)?;
    let truths = [frames("truth_a", &truth_a)?, frames("truth_b", &truth_b)?];
    let work = |on| metrics::counterfactual_divergence([&a, &b], truths, on);
    curve(py, how, work)
}

#[pyfunction]
fn failure_faithfulness<'py>(
    py: Python<'py>,
    prediction: PySamples,
    failure: PyFrames,
    success: PyFrames,
    how: How,
) -> PyResult<Curve<'py>> {
    let prediction = sampled("prediction", &prediction)?;
    let (failure, success) = (frames("failure", &failure)?, frames("success", &success)?);
    let work = |on| metrics::failure_faithfulness(&prediction, failure, success, on);
    curve(py, how, work)
}

#[pyfunction]
fn object_counts(py: Python<'_>, video: PyFrames, how: How) -> PyResult<Vec<usize>> {
    let video = frames("frames", &video)?;
    run(py, how, |on| Ok(metrics::object_counts(video, on)))
}

#[pyfunction]
fn count_conservation<'py>(
    py: Python<'py>,
    prediction: PyFrames,
    context: PyFrames,
    how: How,
) -> PyResult<Curve<'py>> {
    let prediction = frames("a predicted frame", &prediction)?;
    let context = frames("a context frame", &context)?;
    let work = |on| metrics::count_conservation(prediction, context, on);
    curve(py, how, work)
}

#[pyfunction]
fn object_permanence<'py>(
    py: Python<'py>,
    prediction: PyFrames,
    truth: PyFrames,
    how: How,
) -> PyResult<Curve<'py>> {
    let (x, y) = (frames("prediction", &prediction)?, frames("truth", &truth)?);
    curve(py, how, |on| metrics::object_permanence(x, y, on))
}

#[pyfunction]
fn latent_error<'py>(
    py: Python<'py>,
    predicted: PyMatrix,
    real: PyMatrix,
    how: How,
) -> PyResult<Curve<'py>> {
    let (predicted, real) = (matrix("prediction", &predicted)?, matrix("truth", &real)?);
    curve(py, how, |on| metrics::latent_error(predicted, real, on))
}

#[pyfunction]
fn action_recoverability(
    py: Python<'_>,
    latents: Vec<PyMatrix>,
    actions: Vec<PyMatrix>,
    how: How,
) -> PyResult<f64> {
    let latents = matrices("latents", &latents)?;
    let actions = matrices("actions", &actions)?;
    let work = |on| metrics::action_recoverability(&latents, &actions, on);
    run(py, how, work)
}

#[pyfunction]
fn usable_window(py: Python<'_>, curves: PyMatrix) -> PyResult<Option<(usize, usize)>> {
    let curves = matrix("curves", &curves)?;
    Ok(py.detach(|| metrics::usable_window(curves)))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("PSNR_CAP", metrics::psnr_cap())?;
    module.add_function(wrap_pyfunction!(code_paths, module)?)?;
    module.add_function(wrap_pyfunction!(psnr, module)?)?;
    module.add_function(wrap_pyfunction!(ssim, module)?)?;
    module.add_function(wrap_pyfunction!(dynamic_mask, module)?)?;
    module.add_function(wrap_pyfunction!(calibration, module)?)?;
    module.add_function(wrap_pyfunction!(counterfactual_divergence, module)?)?;
    module.add_function(wrap_pyfunction!(failure_faithfulness, module)?)?;
    module.add_function(wrap_pyfunction!(object_counts, module)?)?;
    module.add_function(wrap_pyfunction!(count_conservation, module)?)?;
    module.add_function(wrap_pyfunction!(object_permanence, module)?)?;
    module.add_function(wrap_pyfunction!(latent_error, module)?)?;
    module.add_function(wrap_pyfunction!(action_recoverability, module)?)?;
    module.add_function(wrap_pyfunction!(usable_window, module)?)
}
