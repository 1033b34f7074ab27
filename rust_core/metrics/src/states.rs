//! How far predicted entities are from the true ones, as sums that can be pooled.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{ArrayView2, ArrayView3, Axis};

use crate::error::check_alike;
use crate::{Error, Machine};

const CHANNELS: [&str; 3] = ["x", "y", "alive"];
const ALIVE_ABOVE: f64 = 0.5;
/// Entities are packed this many at a time, and each place in a tile has its own running sum.
const TILE: usize = 128;
/// The entities of one job, whatever the number of threads.
const BLOCK: usize = 256 * TILE;

/// `f32` or `f64`.
pub trait Real: Copy + Default + Into<f64> + Sync {}
impl<V: Copy + Default + Into<f64> + Sync> Real for V {}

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
pub fn entity_sums<P: Real, T: Real>(
    prediction: ArrayView3<P>,
    truth: ArrayView3<T>,
    mask: ArrayView2<bool>,
    machine: Machine,
) -> Result<EntitySums, Error> {
    check_channels("prediction", prediction.shape())?;
    check_channels("truth", truth.shape())?;
    let sides = ("truth's [B, N]", &truth.shape()[..2]);
    check_alike(("prediction's [B, N]", &prediction.shape()[..2]), sides)?;
    check_alike(("mask", mask.shape()), sides)?;

    let in_order = mask.as_standard_layout();
    let flags = in_order.as_slice().expect("the layout is standard");
    // Memory is the limit, and it brings the channels that are skipped too.
    let work = prediction.len() + truth.len();
    let blocks = machine.share(flags.len().div_ceil(BLOCK), work, |level, block| {
        let entities = block * BLOCK..flags.len().min((block + 1) * BLOCK);
        dispatch!(level, _ => sum_block(&prediction, &truth, flags, entities))
    });
    let sums = blocks.into_iter().fold(EntitySums::default(), add);
    if !sums.distance.is_finite() {
        check_finite("prediction", &prediction, &mask)?;
        check_finite("truth", &truth, &mask)?;
    }
    Ok(sums)
}

/// Entities count on through the windows. A value that is not finite spoils the distance.
#[inline(always)]
fn sum_block<P: Real, T: Real>(
    prediction: &ArrayView3<P>,
    truth: &ArrayView3<T>,
    mask: &[bool],
    entities: Range<usize>,
) -> EntitySums {
    let (mut predicted_tile, mut true_tile) =
        ([[P::default(); 3]; TILE], [[T::default(); 3]; TILE]);
    let mut distances = [0.0; TILE];
    let [
        mut counted,
        mut predicted_alive,
        mut truly_alive,
        mut both_alive,
    ] = [0_u32; 4];
    for start in entities.clone().step_by(TILE) {
        let size = TILE.min(entities.end - start);
        let tiles = (&mut predicted_tile[..size], &mut true_tile[..size]);
        let (predicted, real) = both_packed(prediction, truth, start, tiles);
        let (predicted, real, mask) = (&predicted[..size], &real[..size], &mask[start..][..size]);
        for at in 0..size {
            let (predicted, real, counts) = (predicted[at], real[at], mask[at]);
            let dx = predicted[0].into() - real[0].into();
            let dy = predicted[1].into() - real[1].into();
            let (alive, lives): (f64, f64) = (predicted[2].into(), real[2].into());
            let distance = dx.abs() + dy.abs() + (alive - lives) * 0.0;
            distances[at] += if counts { distance } else { 0.0 };
            let alive = counts & (alive > ALIVE_ABOVE);
            let lives = counts & (lives > ALIVE_ABOVE);
            counted += u32::from(counts);
            predicted_alive += u32::from(alive);
            truly_alive += u32::from(lives);
            both_alive += u32::from(alive & lives);
        }
    }
    EntitySums {
        distance: distances.iter().sum(),
        entities: counted.into(),
        predicted_alive: predicted_alive.into(),
        truly_alive: truly_alive.into(),
        both_alive: both_alive.into(),
    }
}

/// Two wide arrays are read side by side, so that the waits for their memory overlap.
#[inline(always)]
fn both_packed<'a, P: Real, T: Real>(
    prediction: &'a ArrayView3<P>,
    truth: &'a ArrayView3<T>,
    start: usize,
    (predicted, real): (&'a mut [[P; 3]], &'a mut [[T; 3]]),
) -> (&'a [[P; 3]], &'a [[T; 3]]) {
    let widths = (prediction.len_of(Axis(2)), truth.len_of(Axis(2)));
    let (Some(left), Some(right), (4.., 4..)) = (prediction.as_slice(), truth.as_slice(), widths)
    else {
        return (
            packed(prediction, start, predicted),
            packed(truth, start, real),
        );
    };
    for (index, entities) in (start..).zip(predicted.iter_mut().zip(real.iter_mut())) {
        *entities.0 = first_three(left, index * widths.0);
        *entities.1 = first_three(right, index * widths.1);
    }
    (predicted, real)
}

/// The first three channels of as many entities as the tile holds, copied only if need be.
#[inline(always)]
fn packed<'a, V: Real>(
    states: &'a ArrayView3<V>,
    start: usize,
    tile: &'a mut [[V; 3]],
) -> &'a [[V; 3]] {
    let channels = states.len_of(Axis(2));
    match states.as_slice() {
        Some(values) if channels == 3 => return &values.as_chunks().0[start..start + tile.len()],
        Some(values) => pack_rows(&values[start * channels..], channels, tile),
        None => pack_strided(states, start, tile),
    }
    tile
}

#[inline(always)]
fn pack_rows<V: Real>(values: &[V], channels: usize, tile: &mut [[V; 3]]) {
    for (index, entity) in tile.iter_mut().enumerate() {
        *entity = first_three(values, index * channels);
    }
}

#[inline(always)]
fn first_three<V: Real>(values: &[V], from: usize) -> [V; 3] {
    let row = &values[from..][..3];
    [row[0], row[1], row[2]]
}

fn pack_strided<V: Real>(states: &ArrayView3<V>, start: usize, mut tile: &mut [[V; 3]]) {
    let (_, entities, channels) = states.dim();
    let (mut window, mut first) = (start / entities, start % entities);
    while !tile.is_empty() {
        let (part, rest) = tile.split_at_mut(tile.len().min(entities - first));
        let rows = states.index_axis(Axis(0), window);
        if let Some(values) = rows.as_slice() {
            pack_rows(&values[first * channels..], channels, part);
        } else {
            let wanted = rows.split_at(Axis(0), first).1;
            for (entity, row) in part.iter_mut().zip(wanted.outer_iter()) {
                *entity = [row[0], row[1], row[2]];
            }
        }
        (tile, window, first) = (rest, window + 1, 0);
    }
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

fn check_finite<V: Real>(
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
