//! The searches behind `worldboard.queries`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};
use worldboard_autumn::World;
use worldboard_search::{self as search, Answer, Belief, Budget, Limit, Moves, Pattern};

use crate::autumn::{AutumnWorld, read_action};
use crate::errors::{InputError, autumn_error};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const UNSEEN: &str = "mask";

/// The most states to hold, and the most steps to try.
type Bounds = (usize, u64);
/// The actions if yes, the states met, and the limit if unknown.
type Reply = (Option<Vec<String>>, usize, Option<&'static str>);
/// The distinct frames, each state's place among them, the edges, how many states were expanded,
/// and the limit if one was hit.
type Explored<'py> = (
    Vec<Bound<'py, PyBytes>>,
    Vec<u32>,
    Vec<(u32, u32, String)>,
    usize,
    Option<&'static str>,
);

/// Runs `work` without the GIL, taking it back now and then to let Ctrl-C through.
fn bounded<T: Send>(
    py: Python<'_>,
    (states, steps): Bounds,
    work: impl FnOnce(&mut Budget) -> T + Send,
) -> PyResult<T> {
    py.detach(|| {
        let (mut signals, mut checked) = (Ok(()), Instant::now());
        let mut is_interrupted = || {
            if checked.elapsed() > SIGNAL_INTERVAL {
                signals = Python::attach(|py| py.check_signals());
                checked = Instant::now();
            }
            signals.is_err()
        };
        let outcome = work(&mut Budget::new(states, steps, &mut is_interrupted));
        signals.map(|()| outcome)
    })
}

fn name(limit: Limit) -> &'static str {
    match limit {
        Limit::States => "states",
        Limit::Steps => "steps",
        Limit::Memory => "memory",
        Limit::Interrupted => "interrupted",
    }
}

fn reply((answer, states): (Answer, usize)) -> Reply {
    match answer {
        Answer::Yes(plan) => (
            Some(plan.iter().map(ToString::to_string).collect()),
            states,
            None,
        ),
        Answer::No => (None, states, None),
        Answer::Unknown(limit) => (None, states, Some(name(limit))),
    }
}

fn read_moves(
    world: &World,
    actions: Option<Vec<Bound<'_, PyAny>>>,
    horizon: Option<usize>,
) -> PyResult<Moves> {
    let Some(actions) = actions else {
        return Ok(Moves::all(world, horizon));
    };
    let actions = actions.iter().map(read_action).collect::<PyResult<_>>()?;
    Moves::only(world, actions, horizon).map_err(autumn_error)
}

fn side_of<'py>(items: &Bound<'py, PyAny>, side: usize) -> Option<Vec<Bound<'py, PyAny>>> {
    if items.is_instance_of::<PyString>() || items.len().ok()? != side {
        return None;
    }
    match items.cast::<PyList>() {
        Ok(list) => Some(list.iter().collect()),
        Err(_) => items
            .extract()
            .ok()
            .filter(|all: &Vec<_>| all.len() == side),
    }
}

fn read_pattern(world: &World, grid: &Bound<'_, PyAny>, what: &str) -> PyResult<Pattern> {
    let side = world.size();
    let misshapen = |fault: String| {
        InputError::new_err(format!(
            "{what} {fault}. This world's grid is a list of {side} rows, each a list of {side} colour names."
        ))
    };
    let rows = side_of(grid, side).ok_or_else(|| misshapen(format!("is not {side} rows")))?;
    let mut pattern = Pattern::new(world);
    // A rendered grid repeats a few string objects, so most cells need no look-up.
    let (mut last, mut shade) = (grid.py().None().into_bound(grid.py()), None);
    for (y, row) in rows.iter().enumerate() {
        let cells = side_of(row, side)
            .ok_or_else(|| misshapen(format!("does not have {side} cells in row {y}")))?;
        for (x, cell) in cells.into_iter().enumerate() {
            if !cell.is(&last) {
                shade = match cell.cast::<PyString>() {
                    Ok(text) => {
                        let text = text.to_string_lossy();
                        (text != UNSEEN).then(|| Pattern::shade(world, &text))
                    }
                    Err(_) if cell.is_none() => None,
                    Err(_) => {
                        let kind = cell.get_type().name()?;
                        return Err(misshapen(format!(
                            "holds a value of type {kind} at x {x}, y {y}"
                        )));
                    }
                };
                last = cell;
            }
            if let Some(shade) = shade {
                pattern.require(y * side + x, shade);
            }
        }
    }
    Ok(pattern)
}

/// Whether the present frame fits `grid`.
#[pyfunction]
fn shows(world: &AutumnWorld, grid: &Bound<'_, PyAny>, what: &str) -> PyResult<bool> {
    Ok(read_pattern(&world.world, grid, what)?.fits(world.world.frame()))
}

#[pyfunction]
fn reach(
    world: &AutumnWorld,
    goal: &Bound<'_, PyAny>,
    actions: Option<Vec<Bound<'_, PyAny>>>,
    horizon: Option<usize>,
    bounds: Bounds,
) -> PyResult<Reply> {
    let (py, world) = (goal.py(), &world.world);
    let goal = read_pattern(world, goal, "the goal")?;
    let moves = read_moves(world, actions, horizon)?;
    bounded(py, bounds, |budget| {
        search::reach(world, &goal, &moves, budget)
    })
    .map(reply)
}

#[pyfunction]
fn distinguish(
    py: Python<'_>,
    first: &AutumnWorld,
    second: &AutumnWorld,
    actions: Option<Vec<Bound<'_, PyAny>>>,
    horizon: Option<usize>,
    bounds: Bounds,
) -> PyResult<Reply> {
    let (first, second) = (&first.world, &second.world);
    let moves = read_moves(first, actions, horizon)?;
    bounded(py, bounds, |budget| {
        search::distinguish(first, second, &moves, budget)
    })
    .map(reply)
}

#[pyfunction]
fn explore<'py>(
    py: Python<'py>,
    world: &AutumnWorld,
    actions: Option<Vec<Bound<'_, PyAny>>>,
    horizon: Option<usize>,
    bounds: Bounds,
) -> PyResult<Explored<'py>> {
    let world = &world.world;
    let moves = read_moves(world, actions, horizon)?;
    let graph = bounded(py, bounds, |budget| search::explore(world, &moves, budget))?;
    let frames = graph.frames.iter().map(|frame| PyBytes::new(py, frame));
    let edges = graph.edges.iter();
    let edges = edges.map(|(&(from, to), action)| (from, to, action.to_string()));
    let limit = graph.limit.map(name);
    Ok((
        frames.collect(),
        graph.shown,
        edges.collect(),
        graph.expanded,
        limit,
    ))
}

/// It never changes, so copies of a belief can share one.
#[pyclass(frozen, module = "worldboard._core")]
struct PossibleStates {
    /// For its size and palette, which outlast the states.
    origin: Arc<World>,
    belief: Belief,
}

#[pymethods]
impl PossibleStates {
    #[new]
    fn new(world: &AutumnWorld) -> Self {
        Self {
            origin: Arc::new(world.world.clone()),
            belief: Belief::new(&world.world),
        }
    }

    /// The states that may follow, or else the limit that was hit.
    fn after(
        &self,
        action: &Bound<'_, PyAny>,
        grid: &Bound<'_, PyAny>,
        bounds: Bounds,
    ) -> PyResult<(Option<Self>, Option<&'static str>)> {
        let (py, action) = (action.py(), read_action(action)?);
        self.origin.admit(action).map_err(autumn_error)?;
        let seen = read_pattern(&self.origin, grid, "the frame")?;
        let origin = Arc::clone(&self.origin);
        Ok(
            match bounded(py, bounds, |budget| {
                self.belief.after(action, &seen, budget)
            })? {
                Ok(belief) => (Some(Self { origin, belief }), None),
                Err(limit) => (None, Some(name(limit))),
            },
        )
    }

    fn frames<'py>(&self, py: Python<'py>) -> PyResult<Vec<Vec<Bound<'py, PyList>>>> {
        let palette = self.origin.palette().iter();
        let names: Vec<_> = palette.map(|name| PyString::new(py, name)).collect();
        let row = |row: &[u8]| PyList::new(py, row.iter().map(|&shade| &names[usize::from(shade)]));
        let grid = |frame: &[u8]| frame.chunks(self.origin.size()).map(row).collect();
        self.belief.frames().into_iter().map(grid).collect()
    }

    fn __len__(&self) -> usize {
        self.belief.len()
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(shows, module)?)?;
    module.add_function(wrap_pyfunction!(reach, module)?)?;
    module.add_function(wrap_pyfunction!(distinguish, module)?)?;
    module.add_function(wrap_pyfunction!(explore, module)?)?;
    module.add_class::<PossibleStates>()
}
