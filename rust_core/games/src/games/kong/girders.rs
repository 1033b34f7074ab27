//! The building, and how bodies walk, climb and fall in it.

use std::ops::Range;

use crate::{Entity, World};

/// From the bottom up. Ladder `i` stands on girder `i`, and leads to the next.
pub const LADDERS: Range<usize> = 9..12;
pub const GIRDERS: Range<usize> = 12..16;
pub const TOP: usize = 3;

const SLOPE: f32 = 0.04;
/// At a girder's low end.
const GAP: f32 = 0.12;
const GRAVITY: f32 = 0.005;

#[derive(Clone, Copy, PartialEq)]
pub enum Footing {
    Girder(usize),
    Ladder(usize),
    Air,
}

pub fn build(world: &mut World) {
    for (floor, slot) in GIRDERS.enumerate() {
        let gap = if floor == 0 { 0.0 } else { GAP };
        let girder = world.spawn(
            slot,
            0.5 - downhill(floor) * gap / 2.0,
            0.95 - 0.23 * floor as f32,
        );
        (girder.half_width, girder.facing) = (0.5 - gap / 2.0, (downhill(floor), SLOPE));
    }
    for (floor, slot) in LADDERS.enumerate() {
        let x = 0.5 - downhill(floor) * world.dice.between(0.1, 0.25);
        let (foot, head) = (surface(world, floor, x), surface(world, floor + 1, x));
        world.spawn(slot, x, (foot + head) / 2.0).half_height = (foot - head) / 2.0;
    }
}

/// 1 for rightwards.
pub fn downhill(floor: usize) -> f32 {
    if floor % 2 == 1 { 1.0 } else { -1.0 }
}

pub fn ladder(world: &World, floor: usize) -> &Entity {
    &world.entities[LADDERS.start + floor]
}

pub fn surface(world: &World, floor: usize, x: f32) -> f32 {
    let girder = &world.entities[GIRDERS.start + floor];
    girder.top() + (x - girder.x) * downhill(floor) * SLOPE
}

fn spans(world: &World, floor: usize, x: f32) -> bool {
    let girder = &world.entities[GIRDERS.start + floor];
    (x - girder.x).abs() <= girder.half_width
}

pub fn walk(world: &World, body: &mut Entity, floor: usize, dx: f32) -> Footing {
    body.slide(dx, 0.0, 0.0);
    if !spans(world, floor, body.x) {
        return Footing::Air;
    }
    let y = surface(world, floor, body.x) - body.half_height;
    (body.vy, body.y) = (y - body.y, y);
    Footing::Girder(floor)
}

pub fn climb(world: &World, body: &mut Entity, floor: usize, dy: f32) -> Footing {
    let ladder = ladder(world, floor);
    let feet = (body.bottom() + dy).clamp(ladder.top(), ladder.bottom());
    let y = feet - body.half_height;
    (body.vx, body.vy, body.x, body.y) = (ladder.x - body.x, y - body.y, ladder.x, y);
    if feet == ladder.top() {
        Footing::Girder(floor + 1)
    } else if feet == ladder.bottom() {
        Footing::Girder(floor)
    } else {
        Footing::Ladder(floor)
    }
}

pub fn fall(world: &World, body: &mut Entity) -> Footing {
    let before = *body;
    body.slide(body.vx, body.vy + GRAVITY, 0.0);
    // The slack is for a body that starts on the surface, and moves uphill.
    let crossed = (0..=TOP).find(|&floor| {
        let surface = surface(world, floor, body.x);
        spans(world, floor, body.x) && (before.bottom() - 0.002..=body.bottom()).contains(&surface)
    });
    let Some(floor) = crossed else {
        return Footing::Air;
    };
    (body.y, body.vy) = (surface(world, floor, body.x) - body.half_height, 0.0);
    Footing::Girder(floor)
}
