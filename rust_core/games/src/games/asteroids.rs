//! A ship with inertia shoots rocks, which split in two. Everything wraps around the edges.

use std::ops::Range;

use crate::entity::{around, length};
use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Field, Kind, Spec, World};

const SHIP: usize = 0;
const BULLETS: Range<usize> = 1..5;
const ROCKS: Range<usize> = 5..20;

/// The cosine and sine of 15 degrees.
const TURN: (f32, f32) = (0.965_925_8, 0.258_819_04);
const THRUST: f32 = 0.003;
const DRAG: f32 = 0.92;
const BULLET_SPEED: f32 = 0.045;
const AGEING: f32 = 1.0 / 16.0;
const RELOAD: u32 = 4;
const PAUSE: u32 = 5;
/// By size class.
const RADII: [f32; 3] = [0.028, 0.05, 0.08];
const LARGE: usize = 2;

const ROCK_CRACKED: Event = Event::collision("rock_cracked", "A large rock survives a bullet.");
const ROCK_SPLIT: Event = Event::collision("rock_split", "A rock splits in two smaller ones.");
const ROCK_DESTROYED: Event = Event::collision("rock_destroyed", "A bullet ends a small rock.");
const BULLET_WRAP: Event = Event::new("bullet_wrap", "A bullet crosses an edge.");
const BULLET_EXPIRED: Event = Event::new("bullet_expired", "A bullet dies of age.");
const SHIP_HIT: Event = Event::collision("ship_hit", "A rock hits the ship.");

pub static SPEC: Spec = Spec {
    name: "asteroids",
    kinds: &[
        Kind::new("ship", 1, Role::Player)
            .drawn(Shape::Dart, (0.035, 0.035), WHITE)
            .wrapping(),
        Kind::new("bullet", 4, Role::Projectile)
            .drawn(Shape::Disc, (0.012, 0.012), [255, 220, 60])
            .with(&[Field::Age])
            .wrapping(),
        Kind::new("rock", 15, Role::Hazard)
            .drawn(Shape::Disc, (RADII[LARGE], RADII[LARGE]), [190, 160, 140])
            .with(&[Field::Hp, Field::SizeClass])
            .lit_by(Field::Hp)
            .wrapping(),
    ],
    events: &[
        ROCK_CRACKED,
        ROCK_SPLIT,
        ROCK_DESTROYED,
        BULLET_WRAP,
        BULLET_EXPIRED,
        SHIP_HIT,
        GAME_OVER,
    ],
    moves: &[
        Buttons::NONE,
        Buttons::LEFT,
        Buttons::RIGHT,
        Buttons::UP,
        Buttons::FIRE,
        Buttons::UP.and(Buttons::FIRE),
        Buttons::UP.and(Buttons::LEFT),
        Buttons::RIGHT.and(Buttons::FIRE),
    ],
    ground: [10, 10, 24],
    patches: &[],
    start,
};

struct Asteroids;

fn start(world: &mut World) -> Box<dyn Rules> {
    let turns = world.dice.below(24);
    world.spawn(SHIP, 0.5, 0.5).facing = (0..turns).fold((0.0, -1.0), |way, _| turned(way, TURN));
    for slot in ROCKS.take(4) {
        let size = if slot == ROCKS.start { 1 } else { LARGE };
        send_rock(world, slot, size);
    }
    Box::new(Asteroids)
}

impl Rules for Asteroids {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        for rock in &mut world.entities[ROCKS] {
            rock.advance_wrapping();
        }
        for slot in BULLETS {
            if world.entities[slot].alive {
                fly_bullet(world, slot);
            }
        }
        let is_ready = world.tick();
        let ship = world.entities[SHIP];
        if ship.alive {
            fly_ship(world, buttons, is_ready);
        } else if is_ready
            && rock_near(
                world,
                &Entity {
                    x: 0.5,
                    y: 0.5,
                    ..ship
                },
                0.04,
            )
            .is_none()
        {
            world.spawn(SHIP, 0.5, 0.5);
        }
        // Every rock must have slots for all the pieces that it can become.
        let alive = world.entities[ROCKS].iter().filter(|rock| rock.alive);
        let pieces: usize = alive.map(|rock| 1 << rock[Field::SizeClass] as usize).sum();
        if pieces + (1 << LARGE) <= ROCKS.len()
            && world.dice.chance(0.05)
            && let Some(slot) = world.free_slot(ROCKS)
        {
            send_rock(world, slot, LARGE);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        let ship = &world.entities[SHIP];
        let rocks = world.entities[ROCKS].iter().filter(|rock| rock.alive);
        let Some(rock) = rocks.min_by(|a, b| apart(ship, a).total_cmp(&apart(ship, b))) else {
            return Buttons::NONE;
        };
        let flight = apart(ship, rock) / BULLET_SPEED;
        let dx = around(rock.x - ship.x) + rock.vx * flight;
        let dy = around(rock.y - ship.y) + rock.vy * flight;
        let (right, down) = ship.facing;
        let (ahead, aside) = (dx * right + dy * down, dy * right - dx * down);
        Buttons::closing(aside, 0.14 * ahead.max(0.0))
            | Buttons::FIRE.when(ahead > 0.0 && aside.abs() < 2.0 * rock.half_width)
            | Buttons::UP.when(ahead > 0.25)
    }
}

fn fly_ship(world: &mut World, buttons: Buttons, is_loaded: bool) {
    let mut ship = world.entities[SHIP];
    if buttons.across() != 0.0 {
        ship.facing = turned(ship.facing, (TURN.0, buttons.across() * TURN.1));
    }
    let (right, down) = ship.facing;
    let thrust = THRUST * f32::from(buttons.has(Buttons::UP));
    (ship.vx, ship.vy) = (
        DRAG * ship.vx + thrust * right,
        DRAG * ship.vy + thrust * down,
    );
    ship.advance_wrapping();
    world.entities[SHIP] = ship;
    // The dart fills only the middle of its circle.
    if rock_near(world, &ship, -0.01).is_some() {
        world.lose_life(SHIP, PAUSE, SHIP_HIT);
    } else if is_loaded
        && buttons.has(Buttons::FIRE)
        && let Some(slot) = world.free_slot(BULLETS)
    {
        let bullet = world.spawn(slot, ship.x, ship.y);
        (bullet.vx, bullet.vy) = (BULLET_SPEED * right, BULLET_SPEED * down);
        bullet[Field::Age] = 0.0;
        bullet.advance_wrapping();
        world.timer = RELOAD;
    }
}

fn fly_bullet(world: &mut World, slot: usize) {
    let (before, mut bullet) = (world.entities[slot], world.entities[slot]);
    bullet.advance_wrapping();
    bullet[Field::Age] += AGEING;
    if let Some(rock) = rock_near(world, &bullet, 0.0) {
        bullet.kill();
        strike(world, rock);
    } else if bullet[Field::Age] >= 1.0 {
        bullet.kill();
        world.note(BULLET_EXPIRED);
    } else if (bullet.x - before.x).abs().max((bullet.y - before.y).abs()) > 0.5 {
        world.note(BULLET_WRAP);
    }
    world.entities[slot] = bullet;
}

fn strike(world: &mut World, slot: usize) {
    let rock = world.entities[slot];
    let size = rock[Field::SizeClass] as usize;
    if size == LARGE && rock[Field::Hp] == 1.0 {
        world.entities[slot][Field::Hp] = 0.5;
        return world.note(ROCK_CRACKED);
    }
    world.entities[slot][Field::Hp] = 0.0;
    world.entities[slot].kill();
    if size == 0 {
        return world.award(3, ROCK_DESTROYED);
    }
    world.award(3 - size as u32, ROCK_SPLIT);
    let twin = ROCKS
        .into_iter()
        .find(|&other| other != slot && !world.entities[other].alive);
    for (piece, side) in [slot].into_iter().chain(twin).zip([-1.0, 1.0]) {
        let velocity = turned((rock.vx, rock.vy), (1.0, side * 0.75));
        shape(world.spawn(piece, rock.x, rock.y), size - 1, velocity);
    }
}

/// It comes from far enough away to be dodged.
fn send_rock(world: &mut World, slot: usize, size: usize) {
    let (ship, dice) = (world.entities[SHIP], &mut world.dice);
    let (along, far) = (dice.between(-0.5, 0.5), dice.between(0.35, 0.65));
    let (dx, dy) = dice.pick(&[(along, far), (far, along)]);
    let mut speed = || dice.sign() * dice.between(0.002, 0.01);
    let velocity = (speed(), speed());
    let (x, y) = (ship.x + dx, ship.y + dy);
    shape(
        world.spawn(slot, x - x.floor(), y - y.floor()),
        size,
        velocity,
    );
}

fn shape(rock: &mut Entity, size: usize, velocity: (f32, f32)) {
    (rock.vx, rock.vy) = velocity;
    (rock.half_width, rock.half_height) = (RADII[size], RADII[size]);
    (rock[Field::SizeClass], rock[Field::Hp]) = (size as f32, 1.0);
}

fn rock_near(world: &World, one: &Entity, margin: f32) -> Option<usize> {
    ROCKS.into_iter().find(|&slot| {
        let rock = &world.entities[slot];
        rock.alive && apart(one, rock) < one.half_width + rock.half_width + margin
    })
}

fn apart(a: &Entity, b: &Entity) -> f32 {
    length(around(a.x - b.x), around(a.y - b.y))
}

fn turned((x, y): (f32, f32), (cosine, sine): (f32, f32)) -> (f32, f32) {
    (x * cosine - y * sine, x * sine + y * cosine)
}
