//! A good climber jumps the barrels, and waits beside a ladder until its top is clear.

use super::girders::{Footing, TOP, downhill, ladder, surface};
use super::{BARRELS, CLIMBER, PRIZE, WALK, is_at};
use crate::{Buttons, World};

pub fn choose(world: &World, footings: &[Footing]) -> Buttons {
    let climber = &world.entities[CLIMBER];
    let floor = match footings[CLIMBER] {
        Footing::Air => return Buttons::NONE,
        Footing::Ladder(_) => return Buttons::UP,
        Footing::Girder(floor) => floor,
    };
    let towards = |x: f32| Buttons::closing(x - climber.x, WALK / 2.0);
    if barrel_comes(world, floor, climber.x, 0.14) {
        let goal = if floor == TOP {
            &world.entities[PRIZE]
        } else {
            ladder(world, floor)
        };
        let has_far_to_go = (climber.x - goal.x) * downhill(floor) > 0.2;
        return Buttons::JUMP | towards(goal.x).when(has_far_to_go);
    }
    if floor == TOP {
        return towards(world.entities[PRIZE].x);
    }
    let ladder = ladder(world, floor);
    let is_taken = BARRELS
        .into_iter()
        .any(|slot| footings[slot] == Footing::Ladder(floor));
    if is_taken || barrel_comes(world, floor + 1, ladder.x, 0.32) {
        towards(ladder.x - 0.07 * downhill(floor))
    } else {
        towards(ladder.x) | Buttons::UP.when(is_at(climber, ladder))
    }
}

/// One on the girder, or about to land on it, is within `reach` uphill of `x`.
fn barrel_comes(world: &World, floor: usize, x: f32, reach: f32) -> bool {
    world.entities[BARRELS].iter().any(|barrel| {
        let uphill = (x - barrel.x) * downhill(floor);
        let height = surface(world, floor, barrel.x) - barrel.y;
        barrel.alive && (0.0..0.08).contains(&height) && (0.0..reach).contains(&uphill)
    })
}
