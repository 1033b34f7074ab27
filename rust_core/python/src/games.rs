//! Bindings for `worldboard.games`. Bad input is a `ValueError`, and arrays go out flat.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use worldboard_games::{self as games, ACTIONS, Buttons, Field, Policy};

use crate::errors::value_error;

type Flat<'py, T> = Bound<'py, PyArray1<T>>;
type Names = Vec<&'static str>;
/// A kind's name, count, whether it is mutable, and its fields.
type Kind = (&'static str, usize, bool, Vec<usize>);
/// Kinds, scenarios, the action channels in use, and the registry.
type Declared = (
    Vec<Kind>,
    Vec<(&'static str, &'static str)>,
    [bool; ACTIONS],
    Vec<f32>,
);
/// The policy, the key frame, then states, actions, globals and rewards, and terminals.
type Played<'py> = (
    &'static str,
    Option<usize>,
    [Flat<'py, f32>; 4],
    Flat<'py, bool>,
);

/// Of the games, policies, gameplay fields, actions and globals.
#[pyfunction]
fn game_names() -> [Names; 5] {
    [
        games::GAMES.map(|spec| spec.name).into(),
        Policy::ALL.map(Policy::name).into(),
        Field::NAMES.into(),
        Buttons::NAMES.into(),
        games::GLOBAL_NAMES.into(),
    ]
}

#[pyfunction]
fn game_spec(name: &str) -> PyResult<Declared> {
    let spec = games::find(name).map_err(value_error)?;
    let kinds = spec.kinds.iter().map(|kind| {
        let fields = kind.fields.iter().map(|&field| field as usize).collect();
        (kind.name, kind.count, kind.is_mutable(), fields)
    });
    let scenarios = spec.events.iter().map(|each| (each.name, each.sentence));
    let buttons = spec.buttons().channels();
    Ok((
        kinds.collect(),
        scenarios.collect(),
        buttons,
        spec.registry(),
    ))
}

#[pyfunction]
fn game_play<'py>(
    py: Python<'py>,
    name: &str,
    seed: u128,
    scenario: Option<&str>,
    policy: Option<&str>,
    opening: PyReadonlyArray1<bool>,
    max_frames: usize,
) -> PyResult<Played<'py>> {
    let opening = opening.as_slice()?.chunks_exact(ACTIONS);
    let opening: Vec<_> = opening.map(Buttons::from_channels).collect();
    let played = py.detach(|| {
        let (spec, policy) = (games::find(name)?, policy.map(Policy::named).transpose()?);
        match scenario {
            Some(scenario) => games::stage(spec, seed, policy, spec.event(scenario)?),
            None => games::play(spec, seed, policy, &opening, max_frames),
        }
    });
    let played = played.map_err(value_error)?;
    let tensors = played.recording;
    let floats = [
        tensors.states,
        tensors.actions,
        tensors.globals,
        tensors.rewards,
    ];
    Ok((
        played.policy.name(),
        played.key_frame,
        floats.map(|values| values.into_pyarray(py)),
        tensors.terminals.into_pyarray(py),
    ))
}

#[pyfunction]
fn game_render<'py>(
    py: Python<'py>,
    name: &str,
    states: PyReadonlyArray1<f32>,
    size: usize,
) -> PyResult<Flat<'py, u8>> {
    let states = states.as_slice()?;
    let pixels = py.detach(|| games::render(games::find(name)?, states, size));
    Ok(pixels.map_err(value_error)?.into_pyarray(py))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(game_names, module)?)?;
    module.add_function(wrap_pyfunction!(game_spec, module)?)?;
    module.add_function(wrap_pyfunction!(game_play, module)?)?;
    module.add_function(wrap_pyfunction!(game_render, module)?)
}
