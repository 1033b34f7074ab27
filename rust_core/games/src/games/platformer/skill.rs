//! A good runner takes the lower coins first, and meets enemies only from above.

use super::{COINS, ENEMIES, GROUND, RUN, RUNNER, TIERS};
use crate::{Buttons, Entity, World};

pub fn choose(world: &World, standing_on: Option<usize>) -> Buttons {
    let runner = &world.entities[RUNNER];
    let effort = |coin: &Entity| (coin.x - runner.x).abs() - 2.0 * coin.y;
    let coins = world.entities[COINS].iter().filter(|coin| coin.alive);
    let Some(coin) = coins.min_by(|a, b| effort(a).total_cmp(&effort(b))) else {
        return Buttons::NONE;
    };
    let (gap, rise) = (coin.x - runner.x, runner.y - coin.y);
    let towards = |x: f32| Buttons::closing(x - runner.x, RUN / 2.0);
    let away_from = |x: f32| Buttons::closing(runner.x - x, 0.0);
    // Where an enemy is about to be, if that is near, and it is `least` to `most` lower down.
    let enemy = |least: f32, most: f32| {
        let alive = world.entities[ENEMIES].iter().filter(|enemy| enemy.alive);
        let level = alive.filter(|enemy| (least..most).contains(&(enemy.y - runner.y)));
        level
            .map(|enemy| enemy.x + 2.0 * enemy.vx)
            .find(|x| (x - runner.x).abs() < 0.12)
    };
    let Some(under) = standing_on else {
        let [left, right] = [0, 1].map(|side| &world.entities[GROUND.start + side]);
        let is_over_pit = !runner.is_in_line_with(left) && !runner.is_in_line_with(right);
        return match (enemy(-0.2, 0.05), enemy(0.05, 0.25)) {
            (Some(x), _) if runner.vy < 0.0 => away_from(x),
            (_, Some(x)) => towards(x),
            _ if is_over_pit && runner.y > TIERS[1] => Buttons::closing(runner.vx, 0.0),
            _ => towards(coin.x),
        };
    };
    let (platform, onwards) = (&world.entities[under], towards(coin.x));
    let is_at_edge = (runner.x + onwards.across() * RUN - platform.x).abs() > platform.half_width;
    let leaps = (is_at_edge && rise > -0.06) || (rise > 0.05 && gap.abs() < 0.2);
    if enemy(0.0, 0.05).is_some() {
        Buttons::JUMP
    } else if leaps && enemy(-0.25, 0.0).is_some() {
        onwards.when(!is_at_edge)
    } else {
        onwards | Buttons::JUMP.when(leaps) | Buttons::DOWN.when(rise < -0.06 && gap.abs() < 0.1)
    }
}
