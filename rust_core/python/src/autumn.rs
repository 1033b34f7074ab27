//! The engine behind `worldboard.autumn.World`.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use worldboard_autumn::{Action, Threads, World};

use crate::errors::{AutumnError, autumn_error, batch_error};

pub(crate) fn read_action(action: &Bound<'_, PyAny>) -> PyResult<Action> {
    match action.cast::<PyString>() {
        Ok(text) => text.to_string_lossy().parse().map_err(autumn_error),
        Err(_) => Err(AutumnError::new_err(format!(
            "an action is a string such as \"left\" or \"click 3 4\", but this is of type {}.",
            action.get_type().name()?
        ))),
    }
}

fn read_actions(actions: &Bound<'_, PyAny>) -> PyResult<Vec<Action>> {
    let actions = actions.try_iter()?;
    actions.map(|action| read_action(&action?)).collect()
}

#[pyclass(module = "worldboard._core")]
pub(crate) struct AutumnWorld {
    pub(crate) world: World,
}

#[pymethods]
impl AutumnWorld {
    #[new]
    fn new(
        py: Python<'_>,
        source: &Bound<'_, PyString>,
        seed: u64,
        condition: Option<&Bound<'_, PyString>>,
    ) -> PyResult<Self> {
        let source = source.to_string_lossy();
        let condition = condition.map(|text| text.to_string_lossy());
        let world = py.detach(|| match &condition {
            Some(condition) => World::with_condition(&source, seed, condition),
            None => World::new(&source, seed),
        });
        Ok(Self {
            world: world.map_err(autumn_error)?,
        })
    }

    fn step(&mut self, action: &Bound<'_, PyAny>) -> PyResult<()> {
        self.world.step(read_action(action)?).map_err(autumn_error)
    }

    /// The frames end to end, in one dimension.
    fn rollout<'py>(&mut self, actions: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let py = actions.py();
        let actions = read_actions(actions)?;
        let frames = py
            .detach(|| self.world.rollout(&actions))
            .map_err(autumn_error)?;
        Ok(frames.into_pyarray(py))
    }

    fn frame<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u8>> {
        PyArray1::from_slice(py, self.world.frame())
    }

    fn render<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let palette = self.world.palette().iter();
        let names: Vec<_> = palette.map(|name| PyString::new(py, name)).collect();
        let rows = self.world.frame().chunks(self.world.size());
        rows.map(|row| PyList::new(py, row.iter().map(|&shade| &names[usize::from(shade)])))
            .collect()
    }

    fn condition_holds(&self) -> PyResult<bool> {
        self.world.condition_holds().map_err(autumn_error)
    }

    fn copy(&self) -> Self {
        Self {
            world: self.world.clone(),
        }
    }

    #[getter]
    fn palette(&self) -> &[String] {
        self.world.palette()
    }

    #[getter]
    fn size(&self) -> usize {
        self.world.size()
    }

    #[getter]
    fn background(&self) -> &str {
        self.world.background()
    }
}

fn borrow_all<'py>(
    worlds: &[Bound<'py, AutumnWorld>],
) -> PyResult<Vec<PyRefMut<'py, AutumnWorld>>> {
    let borrow = |(index, world): (usize, &Bound<'py, AutumnWorld>)| {
        world.try_borrow_mut().map_err(|_| {
            let trouble = match worlds[..index].iter().position(|other| other.is(world)) {
                Some(earlier) => format!("is the same object as world {earlier}"),
                None => "is in use by another thread".to_owned(),
            };
            AutumnError::new_err(format!("world {index} {trouble}. Give a clone()."))
        })
    };
    worlds.iter().enumerate().map(borrow).collect()
}

/// Each world's frames end to end, in one dimension.
#[pyfunction]
fn autumn_rollout_many<'py>(
    py: Python<'py>,
    worlds: Vec<Bound<'py, AutumnWorld>>,
    actions: Vec<Bound<'py, PyAny>>,
    threads: Threads,
) -> PyResult<Vec<Bound<'py, PyArray1<u8>>>> {
    let read = |(index, actions)| {
        read_actions(actions).map_err(|error| match error.is_instance_of::<AutumnError>(py) {
            true => AutumnError::new_err(format!("world {index}: {}", error.value(py))),
            false => error,
        })
    };
    let actions: Vec<_> = actions
        .iter()
        .enumerate()
        .map(read)
        .collect::<PyResult<_>>()?;
    let mut borrowed = borrow_all(&worlds)?;
    let worlds = borrowed.iter_mut().map(|each| &mut each.world);
    let mut runs: Vec<_> = worlds.zip(actions.iter().map(Vec::as_slice)).collect();
    let frames = py.detach(|| worldboard_autumn::rollout_many(&mut runs, threads));
    let frames = frames.map_err(batch_error)?.into_iter();
    Ok(frames.map(|frames| frames.into_pyarray(py)).collect())
}

/// The five moves, then a click on each cell, row by row. A negative number is no step at all.
fn numbered_action(number: i64, size: usize) -> Option<Action> {
    use Action::{Click, Down, Left, Noop, Right, Up};
    let (moves, number) = ([Left, Right, Up, Down, Noop], usize::try_from(number).ok()?);
    Some(match number.checked_sub(moves.len()) {
        None => moves[number],
        Some(cell) => Click {
            x: (cell % size) as i32,
            y: i32::try_from(cell / size).unwrap_or(i32::MAX),
        },
    })
}

/// Steps, and gives the frames end to end. `shades` has 256 for each world: what to draw each
/// index of its palette as.
#[pyfunction]
fn autumn_step_many<'py>(
    py: Python<'py>,
    worlds: Vec<Bound<'py, AutumnWorld>>,
    actions: PyReadonlyArray1<'py, i64>,
    shades: PyReadonlyArray1<'py, u8>,
    threads: Threads,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let (actions, (shades, _)) = (actions.as_slice()?, shades.as_slice()?.as_chunks::<256>());
    let mut borrowed = borrow_all(&worlds)?;
    let mut turns = Vec::with_capacity(worlds.len());
    for (each, &number) in borrowed.iter_mut().zip(actions) {
        let action = numbered_action(number, each.world.size());
        turns.push((&mut each.world, action));
    }
    let frames = py.detach(|| {
        worldboard_autumn::step_many(&mut turns, threads)?;
        let cells = turns.iter().map(|(world, _)| world.frame().len()).sum();
        let mut frames = Vec::with_capacity(cells);
        for ((world, _), shades) in turns.iter().zip(shades) {
            frames.extend(world.frame().iter().map(|&own| shades[usize::from(own)]));
        }
        Ok(frames)
    });
    Ok(frames.map_err(batch_error)?.into_pyarray(py))
}

#[pyfunction]
fn autumn_library_names() -> Vec<&'static str> {
    worldboard_autumn::library_names().collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(autumn_rollout_many, module)?)?;
    module.add_function(wrap_pyfunction!(autumn_step_many, module)?)?;
    module.add_function(wrap_pyfunction!(autumn_library_names, module)?)?;
    module.add_class::<AutumnWorld>()
}
