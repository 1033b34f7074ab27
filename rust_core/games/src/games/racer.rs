//! A road of four lanes, seen from above. The faster the car, the higher up the field it is.

use std::ops::Range;

use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Kind, Spec, World};

const CAR: usize = 0;
const TRAFFIC: Range<usize> = 1..6;

const SIZE: (f32, f32) = (0.045, 0.065);
const VERGE: f32 = 0.14;
/// Each lane's middle, and the speed of its traffic.
const LANES: [(f32, f32); 4] = [(0.23, 0.02), (0.41, 0.016), (0.59, 0.012), (0.77, 0.008)];
/// The car's heights at the fastest and the slowest.
const HEIGHTS: (f32, f32) = (0.6, 0.9);
const THROTTLE: f32 = 0.015;
const STEERING: f32 = 0.014;
const GRIP: f32 = 0.6;
const FRAMES_BETWEEN_CARS: u32 = 7;
const PAUSE: u32 = 4;

const ENTERED: Event = Event::new("traffic_ahead", "A car comes into sight.");
const OVERTAKEN: Event = Event::new("overtake", "A car is left behind, out of sight.");
const SCRAPE: Event = Event::collision("barrier_scrape", "The car hits the barrier, and slows.");
const CRASH: Event = Event::collision("crash", "The car hits another.");

/// Faint, as is the verge, so that the video metrics count only cars as objects.
const PAINT: [u8; 3] = [50, 50, 56];

pub static SPEC: Spec = Spec {
    name: "racer",
    kinds: &[
        Kind::new("car", 1, Role::Player).drawn(Shape::Box, SIZE, WHITE),
        Kind::new("traffic", 5, Role::Hazard).drawn(Shape::Box, SIZE, [250, 120, 70]),
    ],
    events: &[ENTERED, OVERTAKEN, SCRAPE, CRASH, GAME_OVER],
    moves: &[
        Buttons::NONE,
        Buttons::LEFT,
        Buttons::RIGHT,
        Buttons::UP,
        Buttons::DOWN,
        Buttons::UP.and(Buttons::LEFT),
        Buttons::UP.and(Buttons::RIGHT),
    ],
    ground: [28, 58, 37],
    patches: &[
        (0.312..0.328, 0.0..1.0, PAINT),
        (0.492..0.508, 0.0..1.0, PAINT),
        (0.672..0.688, 0.0..1.0, PAINT),
        (VERGE..1.0 - VERGE, 0.0..1.0, [38, 38, 44]),
    ],
    start,
};

struct Racer {
    frames_to_car: u32,
}

fn start(world: &mut World) -> Box<dyn Rules> {
    let mut game = Racer { frames_to_car: 0 };
    let (x, _) = world.dice.pick(&LANES);
    world.entities[CAR].place(x, world.dice.between(0.75, HEIGHTS.1));
    for _ in 0..8 + world.dice.below(8) {
        game.move_traffic(world);
    }
    Box::new(game)
}

/// How fast a lane's traffic comes down the field.
fn closing_speed(car: &Entity, x: f32) -> f32 {
    let own = LANES
        .iter()
        .find(|lane| lane.0 == x)
        .map_or(0.0, |lane| lane.1);
    0.035 + 0.08 * (HEIGHTS.1 - car.y) - own
}

impl Racer {
    fn move_traffic(&mut self, world: &mut World) {
        let car = world.entities[CAR];
        self.frames_to_car = self.frames_to_car.saturating_sub(1);
        // Before any leaves, so that no slot goes from the bottom to the top without a death.
        let free = world.free_slot(TRAFFIC).filter(|_| self.frames_to_car == 0);
        for slot in TRAFFIC {
            let other = &mut world.entities[slot];
            if other.alive {
                other.vy = closing_speed(&car, other.x);
                other.y = (other.y + other.vy).min(1.0);
                if other.y == 1.0 {
                    other.kill();
                    world.award(1, OVERTAKEN);
                }
            }
        }
        if let Some(slot) = free {
            let (x, _) = world.dice.pick(&LANES);
            let is_in_the_way =
                |other: &Entity| other.alive && other.x == x && other.y < 3.0 * SIZE.1;
            if !world.entities[TRAFFIC].iter().any(is_in_the_way) {
                world.spawn(slot, x, 0.0).vy = closing_speed(&car, x);
                world.note(ENTERED);
                self.frames_to_car = FRAMES_BETWEEN_CARS;
            }
        }
    }
}

impl Rules for Racer {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        let car = world.entities[CAR];
        if car.alive {
            drive(world, buttons);
        }
        self.move_traffic(world);
        let restarted = Entity {
            y: HEIGHTS.1,
            alive: true,
            ..car
        };
        if let Some(other) = world.touching(&world.entities[CAR], TRAFFIC) {
            world.entities[other].kill();
            world.lose_life(CAR, PAUSE, CRASH);
        } else if !car.alive && world.tick() && world.touching(&restarted, TRAFFIC).is_none() {
            world.spawn(CAR, restarted.x, restarted.y);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        let car = &world.entities[CAR];
        let others = || world.entities[TRAFFIC].iter().filter(|other| other.alive);
        // Frames until the lane's next car is alongside.
        let clear_for = |x: f32| {
            let coming = others().filter(|other| other.x == x && other.top() < car.bottom());
            coming
                .map(|other| (car.top() - other.bottom()) / other.vy)
                .fold(20.0, f32::min)
        };
        let is_open = |x: f32| {
            let on_the_way =
                |lane: f32| (lane - car.x) * (x - lane) >= 0.0 && (lane - car.x).abs() > 0.08;
            LANES.iter().all(|lane| {
                !on_the_way(lane.0) || clear_for(lane.0) > 3.0 + 30.0 * (lane.0 - car.x).abs()
            })
        };
        let worth = |x: f32| clear_for(x) - 15.0 * (x - car.x).abs();
        let open = LANES.into_iter().map(|lane| lane.0).filter(|&x| is_open(x));
        let best = open
            .max_by(|&a, &b| worth(a).total_cmp(&worth(b)))
            .unwrap_or(car.x);
        let pedal = if clear_for(best) < 8.0 {
            Buttons::DOWN
        } else {
            Buttons::UP
        };
        Buttons::closing(best - car.x - 1.5 * car.vx, 0.025) | pedal
    }
}

fn drive(world: &mut World, buttons: Buttons) {
    let mut car = world.entities[CAR];
    let wanted = car.x + GRIP * car.vx + STEERING * buttons.across();
    let x = wanted.clamp(VERGE + SIZE.0, 1.0 - VERGE - SIZE.0);
    let mut dy = THROTTLE * buttons.downwards();
    if x != wanted {
        dy = 2.0 * THROTTLE;
        world.note(SCRAPE);
    }
    let y = (car.y + dy).clamp(HEIGHTS.0, HEIGHTS.1);
    (car.vx, car.vy, car.x, car.y) = (x - car.x, y - car.y, x, y);
    world.entities[CAR] = car;
}
