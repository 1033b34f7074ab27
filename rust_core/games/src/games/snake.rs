//! A snake moves one cell a frame on a grid of 20 by 20, and grows by a segment for each meal.

use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Field, Kind, Spec, World};

const HEAD: usize = 0;
const LONGEST: usize = 47;
const FOOD: usize = 47;

const SIDE: i32 = 20;
const HALF: (f32, f32) = (0.023, 0.023);
/// Numbered as in `direction`.
const WAYS: [(Buttons, Cell); 4] = [
    (Buttons::UP, (0, -1)),
    (Buttons::RIGHT, (1, 0)),
    (Buttons::DOWN, (0, 1)),
    (Buttons::LEFT, (-1, 0)),
];
const SHORTEST: usize = 5;
const PAUSE: u32 = 3;

const TURNED: Event = Event::new("turn", "The snake turns.");
const ATE: Event = Event::collision("food_eaten", "The snake eats, and grows.");
const WALL_HIT: Event = Event::collision("wall_hit", "The snake runs into the edge.");
const BITTEN: Event = Event::collision("self_collision", "The snake runs into itself.");
const GROWN: Event = Event::new("full_length", "The snake gets its 47th segment, and wins.");

const FIELDS: &[Field] = &[Field::Direction, Field::SegmentIndex];

pub static SPEC: Spec = Spec {
    name: "snake",
    kinds: &[
        Kind::new("head", 1, Role::Player)
            .drawn(Shape::Box, HALF, WHITE)
            .with(FIELDS),
        Kind::new("segment", 46, Role::Hazard)
            .drawn(Shape::Box, HALF, [100, 220, 110])
            .with(FIELDS),
        Kind::new("food", 1, Role::Target).drawn(Shape::Disc, (0.025, 0.025), [255, 90, 80]),
    ],
    events: &[TURNED, ATE, WALL_HIT, BITTEN, GROWN, GAME_OVER],
    moves: &[Buttons::UP, Buttons::RIGHT, Buttons::DOWN, Buttons::LEFT],
    ground: [16, 26, 22],
    patches: &[],
    start,
};

type Cell = (i32, i32);

/// A bit for each cell, and a word for each row.
#[derive(Clone, Copy, PartialEq)]
struct Cells([u32; SIDE as usize]);

impl Cells {
    fn free_of(segments: &[Entity]) -> Self {
        let mut rows = [(1 << SIDE) - 1; SIDE as usize];
        for (column, row) in segments.iter().map(cell_of) {
            rows[row as usize] &= !(1 << column);
        }
        Self(rows)
    }

    fn has(&self, cell: Cell) -> bool {
        is_on_grid(cell) && self.0[cell.1 as usize] & (1 << cell.0) != 0
    }

    /// How many of them can be reached from `start`, counting no further than `enough`.
    fn room(&self, start: Cell, enough: u32) -> u32 {
        let (mut reached, mut count) = ([0_u32; SIDE as usize + 2], 0);
        reached[start.1 as usize + 1] = 1 << start.0;
        loop {
            for (row, free) in self.0.iter().enumerate() {
                let [above, own, below] = [reached[row], reached[row + 1], reached[row + 2]];
                reached[row + 1] = free & (above | own | below | own << 1 | own >> 1);
            }
            let before =
                std::mem::replace(&mut count, reached.iter().map(|row| row.count_ones()).sum());
            if count == before || count >= enough {
                return count.min(enough);
            }
        }
    }
}

struct Snake {
    length: usize,
}

/// Most games are joined part of the way through, as an episode is too short to grow long.
fn start(world: &mut World) -> Box<dyn Rules> {
    for (index, segment) in world.entities[..LONGEST].iter_mut().enumerate() {
        segment[Field::SegmentIndex] = index as f32;
    }
    // A careless snake dies within a dozen frames.
    world.lives += 1;
    let mut game = Snake { length: 0 };
    let length = SHORTEST + world.dice.below(LONGEST - SHORTEST - 4);
    game.hatch(world, length);
    Box::new(game)
}

impl Snake {
    /// The body trails from the head at random, but never across the way ahead.
    fn hatch(&mut self, world: &mut World, length: usize) {
        let mut middle = || 7 + world.dice.below(6) as i32;
        let (head, mut way) = ((middle(), middle()), world.dice.below(4));
        let ahead = [1, 2, 3].map(|cells| step(head, way, cells));
        let mut cell = head;
        for slot in 0..length {
            put(world, slot, cell)[Field::Direction] = way as f32;
            self.length = slot + 1;
            // A segment's direction is the way that it came, so the next lies behind it.
            cell = step(cell, way, -1);
            let free = Cells::free_of(&world.entities[..=slot]);
            let turn = world.dice.pick(&[0, 0, 0, 1, 3]);
            let mut ways = (0..4).map(|other| (way + turn + other) % 4);
            let is_open = |behind: Cell| free.has(behind) && !ahead.contains(&behind);
            match ways.find(|&way| is_open(step(cell, way, -1))) {
                Some(open) => way = open,
                None => break,
            }
        }
        self.drop_food(world);
    }

    fn drop_food(&self, world: &mut World) {
        let free = Cells::free_of(&world.entities[..self.length]);
        loop {
            let mut any = || world.dice.below(SIDE as usize) as i32;
            let cell = (any(), any());
            if free.has(cell) {
                put(world, FOOD, cell);
                return;
            }
        }
    }

    /// The tail's cell is free, as the tail leaves it in the same step.
    fn free(&self, world: &World) -> Cells {
        Cells::free_of(&world.entities[..self.length - 1])
    }

    fn crawl(&mut self, world: &mut World, next: Cell, way: usize) {
        let eats = next == cell_of(&world.entities[FOOD]);
        let tail = world.entities[self.length - 1];
        for slot in (1..self.length).rev() {
            let ahead = world.entities[slot - 1];
            follow(
                &mut world.entities[slot],
                cell_of(&ahead),
                ahead[Field::Direction],
            );
        }
        follow(&mut world.entities[HEAD], next, way as f32);
        if eats {
            put(world, self.length, cell_of(&tail))[Field::Direction] = tail[Field::Direction];
            self.length += 1;
            world.award(1, ATE);
            self.drop_food(world);
        }
        if self.length == LONGEST {
            world.win(GROWN);
        }
    }
}

impl Rules for Snake {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        let head = world.entities[HEAD];
        if !head.alive {
            if world.tick() {
                self.hatch(world, SHORTEST);
            }
            return;
        }
        let straight = head[Field::Direction] as usize;
        let mut turns = [1, 3].into_iter().map(|turn| (straight + turn) % 4);
        let way = turns
            .find(|&way| buttons.has(WAYS[way].0))
            .unwrap_or(straight);
        let next = step(cell_of(&head), way, 1);
        if !self.free(world).has(next) {
            world.entities[..self.length]
                .iter_mut()
                .for_each(Entity::kill);
            return world.lose_life(
                HEAD,
                PAUSE,
                if is_on_grid(next) { BITTEN } else { WALL_HIT },
            );
        }
        if way != straight {
            world.note(TURNED);
        }
        self.crawl(world, next, way);
    }

    /// The way with room for the whole snake that leads nearest to the food.
    fn skilled(&self, world: &World) -> Buttons {
        let (head, food) = (&world.entities[HEAD], cell_of(&world.entities[FOOD]));
        let (free, straight) = (self.free(world), head[Field::Direction] as usize);
        let ways = [1, 3, 0].into_iter().map(|turn| (straight + turn) % 4);
        let steps = ways.map(|way| (way, step(cell_of(head), way, 1)));
        let best = steps
            .filter(|step| free.has(step.1))
            .max_by_key(|&(_, next)| {
                let distance = (next.0 - food.0).abs() + (next.1 - food.1).abs();
                (free.room(next, self.length as u32), -distance)
            });
        best.map_or(Buttons::NONE, |(way, _)| WAYS[way].0)
    }
}

fn step((column, row): Cell, way: usize, cells: i32) -> Cell {
    let (_, (right, down)) = WAYS[way];
    (column + right * cells, row + down * cells)
}

fn is_on_grid((column, row): Cell) -> bool {
    (0..SIDE).contains(&column) && (0..SIDE).contains(&row)
}

fn cell_of(entity: &Entity) -> Cell {
    (
        (entity.x * SIDE as f32) as i32,
        (entity.y * SIDE as f32) as i32,
    )
}

fn centre(index: i32) -> f32 {
    (index as f32 + 0.5) / SIDE as f32
}

fn put(world: &mut World, slot: usize, (column, row): Cell) -> &mut Entity {
    world.spawn(slot, centre(column), centre(row))
}

fn follow(segment: &mut Entity, (column, row): Cell, direction: f32) {
    let (x, y) = (centre(column), centre(row));
    (segment.vx, segment.vy) = (x - segment.x, y - segment.y);
    (segment.x, segment.y, segment[Field::Direction]) = (x, y, direction);
}
