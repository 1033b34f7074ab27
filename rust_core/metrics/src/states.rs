//! How far predicted entities are from the true ones, as sums that can be pooled.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayView3};
use worldboard_stats::{Threads, share};

use crate::Error;
use crate::error::check_alike;

const CHANNELS: [&str; 3] = ["x", "y", "alive"];
const ALIVE_ABOVE: f64 = 0.5;
/// Windows are summed in blocks of about this many entities, whatever the number of threads.
const BLOCK: usize = 1 << 14;
const WORK_PER_ENTITY: usize = 8;

/// Sums over the entities that count.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct EntitySums {
    /// Of `|dx| + |dy|`.
    pub distance: f64,
    pub entities: u64,
    pub predicted_alive: u64,
    pub truly_alive: u64,
    pub both_alive: u64,
}

/// States are `[B, N, >=3]` with any strides. What the mask leaves out may hold anything.
pub fn entity_sums<P, T>(
    prediction: ArrayView3<P>,
    truth: ArrayView3<T>,
    mask: ArrayView2<bool>,
    threads: Threads,
) -> Result<EntitySums, Error>
where
    P: Copy + Into<f64> + Sync,
    T: Copy + Into<f64> + Sync,
{
    check_channels("prediction", prediction.shape())?;
    check_channels("truth", truth.shape())?;
    let true_sides = ("truth's [B, N]", &truth.shape()[..2]);
    check_alike(
        ("prediction's [B, N]", &prediction.shape()[..2]),
        true_sides,
    )?;
    check_alike(("mask", mask.shape()), true_sides)?;

    let (windows, entities) = mask.dim();
    let step = (BLOCK / entities.max(1)).max(1);
    let block = |index: usize| {
        let rows = index * step..windows.min((index + 1) * step);
        sum_windows(&prediction, &truth, &mask, rows)
    };
    let sums = if windows <= step {
        block(0)
    } else {
        let work = mask.len() * WORK_PER_ENTITY;
        let blocks = share(windows.div_ceil(step), work, threads, block);
        blocks.into_iter().fold(EntitySums::default(), add)
    };
    if !sums.distance.is_finite() {
        check_finite("prediction", &prediction, &mask)?;
        check_finite("truth", &truth, &mask)?;
    }
    Ok(sums)
}

/// A value that counts and is not finite leaves the distance not finite.
fn sum_windows<P: Copy + Into<f64>, T: Copy + Into<f64>>(
    prediction: &ArrayView3<P>,
    truth: &ArrayView3<T>,
    mask: &ArrayView2<bool>,
    windows: Range<usize>,
) -> EntitySums {
    let mut sums = EntitySums::default();
    for window in windows {
        for entity in 0..mask.ncols() {
            let [x, y, alive] = [0, 1, 2].map(|at| prediction[[window, entity, at]].into());
            let [true_x, true_y, lives] = [0, 1, 2].map(|at| truth[[window, entity, at]].into());
            let distance: f64 = (x - true_x).abs() + (y - true_y).abs() + (alive - lives) * 0.0;
            // Masks are irregular, so a branch on one would often be mispredicted.
            let counts = u64::from(mask[[window, entity]]);
            let predicted = counts & u64::from(alive > ALIVE_ABOVE);
            let real = counts & u64::from(lives > ALIVE_ABOVE);
            sums.distance += f64::from_bits(distance.to_bits() & counts.wrapping_neg());
            sums.entities += counts;
            sums.predicted_alive += predicted;
            sums.truly_alive += real;
            sums.both_alive += predicted & real;
        }
    }
    sums
}

fn add(a: EntitySums, b: EntitySums) -> EntitySums {
    EntitySums {
        distance: a.distance + b.distance,
        entities: a.entities + b.entities,
        predicted_alive: a.predicted_alive + b.predicted_alive,
        truly_alive: a.truly_alive + b.truly_alive,
        both_alive: a.both_alive + b.both_alive,
    }
}

fn check_channels(name: &'static str, shape: &[usize]) -> Result<(), Error> {
    if shape[2] >= CHANNELS.len() {
        return Ok(());
    }
    let shape = shape.to_vec();
    Err(Error::StateChannels { name, shape })
}

fn check_finite<V: Copy + Into<f64>>(
    name: &'static str,
    states: &ArrayView3<V>,
    mask: &ArrayView2<bool>,
) -> Result<(), Error> {
    for ((window, entity), _) in mask.indexed_iter().filter(|(_, counts)| **counts) {
        for (at, channel) in CHANNELS.into_iter().enumerate() {
            let value: f64 = states[[window, entity, at]].into();
            if !value.is_finite() {
                return Err(Error::StateNotFinite {
                    name,
                    window,
                    entity,
                    channel,
                    value,
                });
            }
        }
    }
    Ok(())
}
