use crate::frames::{MOST_CHANNELS, MOST_SAMPLES};
use crate::latents::{FEWEST_ROLLOUTS, LARGEST_PROBE};
use crate::matrix::LARGEST_VALUE;

/// Input that no metric can be computed from. Rollouts, rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{name} has the shape {shape:?}, which is empty. Give at least one of each.")]
    Empty {
        name: &'static str,
        shape: Vec<usize>,
    },
    #[error("{name} has {values} values, which do not fill the shape {shape:?}.")]
    Unfilled {
        name: &'static str,
        values: usize,
        shape: Vec<usize>,
    },
    #[error(
        "{name} has {channels} channels. Give 1 to {MOST_CHANNELS}, last. \
         If channels come first, move them with np.moveaxis(frames, -3, -1)."
    )]
    Channels { name: &'static str, channels: usize },
    #[error("{} has the shape {:?}, but {} has {:?}. Give both one shape.", .0.0, .0.1, .1.0, .1.1)]
    Mismatch((&'static str, Vec<usize>), (&'static str, Vec<usize>)),
    #[error("there are {0} samples. Give at most {MOST_SAMPLES}.")]
    TooManySamples(usize),
    #[error("one sample has no spread to calibrate. Give two or more, as [S, T, H, W, C].")]
    OneSample,
    #[error(
        "{name} holds {value:e} at row {row}, column {column}. \
         Give finite numbers within ±{LARGEST_VALUE:e}."
    )]
    NotFinite {
        name: &'static str,
        row: usize,
        column: usize,
        value: f64,
    },
    #[error("there are latents for {0} rollouts and actions for {1}. Give both for each.")]
    Unpaired(usize, usize),
    #[error("the probe needs {FEWEST_ROLLOUTS} rollouts to hold some out, and has {0}. Give more.")]
    TooFewRollouts(usize),
    #[error(
        "rollout {rollout} has {latents} latents and {actions} actions. Give two latents or more: \
         one for each action, after the last context frame's if you have it."
    )]
    Steps {
        rollout: usize,
        latents: usize,
        actions: usize,
    },
    #[error(
        "rollout {rollout} has {name} of size {found}, but rollout 0 has {expected}. \
         Give rollouts of one model on one data set."
    )]
    Widths {
        rollout: usize,
        name: &'static str,
        found: usize,
        expected: usize,
    },
    #[error(
        "every rollout takes the same actions, so there is nothing to recover. \
         Give rollouts whose actions differ."
    )]
    SameActions,
    #[error(
        "{examples} steps with latents of size {size} are too many for the probe. \
         Give at most {LARGEST_PROBE} steps, or pool the latents to size {}.", LARGEST_PROBE / 2
    )]
    ProbeTooLarge { examples: usize, size: usize },
    #[error("{name} has the shape {shape:?}. Give x, y and alive as its first three channels.")]
    StateChannels {
        name: &'static str,
        shape: Vec<usize>,
    },
    #[error(
        "{name} holds {value} as {channel} of window {window}, entity {entity}. \
         Give finite numbers for every entity in the mask, dead ones included."
    )]
    StateNotFinite {
        name: &'static str,
        window: usize,
        entity: usize,
        channel: &'static str,
        value: f64,
    },
    #[error("this processor has no code path {name:?}. Use one of: {available}.")]
    UnknownPath { name: String, available: String },
}

/// Refuses a shape that is empty, or is not that of so many values.
pub(crate) fn check_filled(
    name: &'static str,
    values: usize,
    shape: &[usize],
) -> Result<(), Error> {
    let size = (shape.iter()).try_fold(1, |size: usize, &side| size.checked_mul(side));
    match size {
        Some(0) => Err(Error::Empty {
            name,
            shape: shape.to_vec(),
        }),
        Some(size) if size == values => Ok(()),
        _ => Err(Error::Unfilled {
            name,
            values,
            shape: shape.to_vec(),
        }),
    }
}

pub(crate) fn check_alike(
    (name, shape): (&'static str, &[usize]),
    (other_name, other): (&'static str, &[usize]),
) -> Result<(), Error> {
    if shape == other {
        return Ok(());
    }
    Err(Error::Mismatch(
        (name, shape.to_vec()),
        (other_name, other.to_vec()),
    ))
}
