//! From states to pixels. Edges are smoothed, so that a move of less than a pixel shows.

use crate::entity::length;
use crate::error::within;
use crate::spec::{Colour, Shape};
use crate::{Entity, Error, Kind, STATE, Spec};

const MOST_PIXELS_A_SIDE: usize = 1024;

/// `states` is `[T, N, STATE]`, and the result `[T, size, size, 3]`.
pub fn render(spec: &Spec, states: &[f32], size: usize) -> Result<Vec<u8>, Error> {
    within("size", size, MOST_PIXELS_A_SIDE)?;
    let kinds: Vec<_> = spec.slots().map(|(_, kind)| kind).collect();
    let frames = states.as_chunks::<STATE>().0.chunks_exact(kinds.len());
    let mut pixels = backdrop(spec, size).repeat(frames.len());
    for (frame, pixels) in frames.zip(pixels.chunks_exact_mut(size * size)) {
        let mut canvas = Canvas { pixels, size };
        for (state, kind) in frame.iter().zip(&kinds).rev() {
            canvas.draw(kind, Entity::from_state(state));
        }
    }
    Ok(pixels.into_flattened())
}

fn backdrop(spec: &Spec, size: usize) -> Vec<Colour> {
    let centre = |pixel: usize| (pixel as f32 + 0.5) / size as f32;
    let colour = |pixel: usize| {
        let (x, y) = (centre(pixel % size), centre(pixel / size));
        let mut patches = spec.patches.iter();
        let patch = patches.find(|(across, down, _)| across.contains(&x) && down.contains(&y));
        patch.map_or(spec.ground, |patch| patch.2)
    };
    (0..size * size).map(colour).collect()
}

struct Canvas<'a> {
    pixels: &'a mut [Colour],
    size: usize,
}

impl Canvas<'_> {
    fn draw(&mut self, kind: &Kind, entity: Entity) {
        if !entity.alive {
            return;
        }
        let light = kind.lit_by.map_or(1.0, |field| 0.3 + 0.7 * entity[field]);
        let colour = kind.colour.map(|level| f32::from(level) * light);
        let laps: &[f32] = if kind.wraps {
            &[-1.0, 0.0, 1.0]
        } else {
            &[0.0]
        };
        for down in laps {
            for across in laps {
                let (x, y) = (entity.x + across, entity.y + down);
                self.fill(kind.shape, &Entity { x, y, ..entity }, colour);
            }
        }
    }

    fn fill(&mut self, shape: Shape, entity: &Entity, colour: [f32; 3]) {
        let (size, scale) = (self.size, self.size as f32);
        // Half as much again, for the corners of a turned dart.
        let span = |centre: f32, half: f32| {
            let first = ((centre - 1.5 * half) * scale - 1.0) as usize;
            first..(((centre + 1.5 * half) * scale + 2.0) as usize).min(size)
        };
        let rise = match shape {
            Shape::Beam => entity.facing.1.abs() * entity.half_width,
            _ => 0.0,
        };
        for row in span(entity.y, entity.half_height + rise) {
            for column in span(entity.x, entity.half_width) {
                let dx = (column as f32 + 0.5) / scale - entity.x;
                let dy = (row as f32 + 0.5) / scale - entity.y;
                let cover = (0.5 + depth(shape, entity, dx, dy) * scale).min(1.0);
                if cover > 0.0 {
                    for (old, new) in self.pixels[row * size + column].iter_mut().zip(colour) {
                        *old = (f32::from(*old) * (1.0 - cover) + new * cover + 0.5) as u8;
                    }
                }
            }
        }
    }
}

/// How far inside the shape a point is. It is negative outside.
fn depth(shape: Shape, entity: &Entity, dx: f32, dy: f32) -> f32 {
    let (half_width, half_height) = (entity.half_width, entity.half_height);
    let in_box = (half_width - dx.abs()).min(half_height - dy.abs());
    match shape {
        Shape::Box => in_box,
        Shape::Disc => half_width - length(dx, dy),
        Shape::Dart => {
            let (right, down) = entity.facing;
            let (ahead, aside) = (dx * right + dy * down, (dx * down - dy * right).abs());
            let in_flanks = 0.35 * (1.4 * half_width - ahead) - 0.94 * aside;
            in_flanks.min(ahead + 0.9 * half_width)
        }
        Shape::Beam => {
            let sag = dx * entity.facing.0 * entity.facing.1;
            (half_width - dx.abs()).min(half_height - (dy - sag).abs())
        }
        Shape::Ladder => {
            const RUNGS_APART: f32 = 0.045;
            let from_rung = crate::entity::around(dy / RUNGS_APART).abs() * RUNGS_APART;
            let from_rail = (dx.abs() - 0.8 * half_width).abs();
            in_box.min(0.005 - from_rung.min(from_rail))
        }
    }
}
