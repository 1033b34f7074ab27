//! Barrels roll down four sloping girders, and the climber must reach the prize at the top.

mod girders;
mod skill;

use std::ops::Range;

use self::girders::{Footing, TOP, climb, downhill, fall, ladder, surface, walk};
use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Kind, Spec, World};

const CLIMBER: usize = 0;
const BARRELS: Range<usize> = 1..7;
/// These go down every ladder that they pass.
const BLUE_BARRELS: Range<usize> = 5..7;
const KONG: usize = 7;
const PRIZE: usize = 8;

const BARREL: (f32, f32) = (0.024, 0.024);
const WALK: f32 = 0.02;
const CLIMB: f32 = 0.025;
const LEAP: f32 = 0.033;
const ROLL: f32 = 0.022;
const THROWN_FROM: f32 = 0.15;
const FRAMES_BETWEEN_THROWS: u32 = 30;
const PAUSE: u32 = 5;

const THROWN: Event = Event::new("barrel_thrown", "Kong throws a barrel.");
const LANDED: Event = Event::collision("barrel_drop", "A barrel lands on the girder below.");
const JUMPED: Event = Event::new("barrel_jumped", "The climber jumps over a barrel.");
const CLIMBED: Event = Event::new("ladder_climbed", "The climber gets to the top of a ladder.");
const HIT: Event = Event::collision("barrel_hit", "A barrel hits the climber.");
const WON: Event = Event::new("prize_reached", "The climber reaches the prize, and wins.");

pub static SPEC: Spec = Spec {
    name: "kong",
    kinds: &[
        Kind::new("climber", 1, Role::Player).drawn(Shape::Box, (0.02, 0.035), WHITE),
        Kind::new("barrel", 4, Role::Hazard).drawn(Shape::Disc, BARREL, [255, 170, 60]),
        Kind::new("blue_barrel", 2, Role::Hazard).drawn(Shape::Disc, BARREL, [100, 160, 255]),
        Kind::new("kong", 1, Role::Scenery).drawn(Shape::Box, (0.05, 0.06), [150, 90, 50]),
        Kind::new("prize", 1, Role::Scenery).drawn(Shape::Disc, (0.03, 0.03), [255, 140, 220]),
        Kind::new("ladder", 3, Role::Scenery).drawn(Shape::Ladder, (0.028, 0.115), [70, 190, 190]),
        Kind::new("girder", 4, Role::Scenery).drawn(Shape::Beam, (0.5, 0.012), [200, 60, 90]),
    ],
    events: &[THROWN, LANDED, JUMPED, CLIMBED, HIT, WON, GAME_OVER],
    moves: &[
        Buttons::NONE,
        Buttons::LEFT,
        Buttons::RIGHT,
        Buttons::UP,
        Buttons::DOWN,
        Buttons::JUMP,
        Buttons::LEFT.and(Buttons::JUMP),
        Buttons::RIGHT.and(Buttons::JUMP),
    ],
    ground: [16, 14, 22],
    patches: &[],
    start,
};

struct Kong {
    /// By slot.
    footings: [Footing; BARRELS.end],
    frames_to_throw: u32,
}

fn start(world: &mut World) -> Box<dyn Rules> {
    girders::build(world);
    for (slot, x) in [(KONG, 0.06), (PRIZE, 0.3)] {
        let y = surface(world, TOP, x) - world.entities[slot].half_height;
        world.spawn(slot, x, y);
    }
    let mut game = Kong {
        footings: [Footing::Air; BARRELS.end],
        frames_to_throw: 0,
    };
    for _ in 0..60 + world.dice.below(120) {
        game.roll_barrels(world);
    }
    let (floor, x) = (world.dice.below(2), world.dice.between(0.2, 0.8));
    game.enter(world, floor, x);
    Box::new(game)
}

impl Kong {
    fn stand(&mut self, world: &mut World, slot: usize, floor: usize, x: f32) {
        let y = surface(world, floor, x) - world.entities[slot].half_height;
        world.spawn(slot, x, y);
        self.footings[slot] = Footing::Girder(floor);
    }

    /// Barrels too near to be dodged are taken away.
    fn enter(&mut self, world: &mut World, floor: usize, x: f32) {
        self.stand(world, CLIMBER, floor, x);
        let y = world.entities[CLIMBER].y;
        for barrel in &mut world.entities[BARRELS] {
            if (barrel.x - x).abs() < 0.2 && (barrel.y - y).abs() < 0.12 {
                barrel.kill();
            }
        }
    }

    fn roll_barrels(&mut self, world: &mut World) {
        for slot in BARRELS {
            if world.entities[slot].alive {
                self.roll(world, slot);
            }
        }
        self.frames_to_throw = self.frames_to_throw.saturating_sub(1);
        if self.frames_to_throw == 0
            && let Some(slot) = world.free_slot(BARRELS)
        {
            self.stand(world, slot, TOP, THROWN_FROM);
            world.entities[slot].vx = ROLL;
            world.note(THROWN);
            self.frames_to_throw = FRAMES_BETWEEN_THROWS;
        }
    }

    fn roll(&mut self, world: &mut World, slot: usize) {
        let (mut barrel, before) = (world.entities[slot], self.footings[slot]);
        self.footings[slot] = match before {
            Footing::Girder(floor @ 1..)
                if BLUE_BARRELS.contains(&slot) && is_at(&barrel, ladder(world, floor - 1)) =>
            {
                climb(world, &mut barrel, floor - 1, ROLL)
            }
            Footing::Girder(floor) => walk(world, &mut barrel, floor, downhill(floor) * ROLL),
            Footing::Ladder(floor) => climb(world, &mut barrel, floor, ROLL),
            Footing::Air => fall(world, &mut barrel),
        };
        if before == Footing::Air && self.footings[slot] != Footing::Air {
            world.note(LANDED);
        }
        if before == Footing::Girder(0) && barrel.x <= barrel.half_width {
            barrel.kill();
        }
        world.entities[slot] = barrel;
    }

    fn steer(&mut self, world: &mut World, buttons: Buttons) {
        let (mut climber, before) = (world.entities[CLIMBER], self.footings[CLIMBER]);
        let (dx, dy) = (buttons.across() * WALK, buttons.downwards() * CLIMB);
        self.footings[CLIMBER] = match before {
            Footing::Girder(_) if buttons.has(Buttons::JUMP) => {
                (climber.vx, climber.vy) = (dx, -LEAP);
                fall(world, &mut climber)
            }
            Footing::Girder(floor @ ..TOP) if dy < 0.0 && is_at(&climber, ladder(world, floor)) => {
                climb(world, &mut climber, floor, dy)
            }
            Footing::Girder(floor @ 1..)
                if dy > 0.0 && is_at(&climber, ladder(world, floor - 1)) =>
            {
                climb(world, &mut climber, floor - 1, dy)
            }
            Footing::Girder(floor) => walk(world, &mut climber, floor, dx),
            Footing::Ladder(floor) => climb(world, &mut climber, floor, dy),
            Footing::Air => fall(world, &mut climber),
        };
        world.entities[CLIMBER] = climber;
        if matches!(before, Footing::Ladder(floor) if self.footings[CLIMBER] == Footing::Girder(floor + 1))
        {
            world.note(CLIMBED);
        }
    }
}

impl Rules for Kong {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        self.roll_barrels(world);
        if !world.entities[CLIMBER].alive {
            if world.tick() {
                self.enter(world, 0, 0.2);
            }
            return;
        }
        self.steer(world, buttons);
        let climber = world.entities[CLIMBER];
        let passes_under = |barrel: &Entity| {
            let gap = barrel.x - climber.x;
            let has_crossed = (gap > 0.0) != (gap - barrel.vx + climber.vx > 0.0);
            barrel.alive && has_crossed && (0.0..0.15).contains(&(barrel.y - climber.y))
        };
        if world.touching(&climber, BARRELS).is_some() {
            world.lose_life(CLIMBER, PAUSE, HIT);
        } else if climber.touches(&world.entities[PRIZE]) {
            world.award(10, WON);
            world.over = true;
        } else if self.footings[CLIMBER] == Footing::Air
            && world.entities[BARRELS].iter().any(passes_under)
        {
            world.award(1, JUMPED);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        skill::choose(world, &self.footings)
    }
}

fn is_at(body: &Entity, ladder: &Entity) -> bool {
    (body.x - ladder.x).abs() < 0.015
}
