//! Five rows of ten bricks, of which the upper two take two hits. The paddle aims the ball.

use std::ops::Range;

use crate::entity::{length, mirrored};
use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Entity, Event, Field, Kind, Spec, World};

const PADDLE: usize = 0;
const BALL: usize = 1;
const BRICKS: Range<usize> = 2..52;
const COLUMNS: usize = 10;

const RADIUS: f32 = 0.02;
const PADDLE_SIZE: (f32, f32) = (0.1, 0.015);
const PADDLE_Y: f32 = 0.92;
/// The ball's centre turns here.
const FACE: f32 = PADDLE_Y - PADDLE_SIZE.1 - RADIUS;
const PADDLE_SPEED: f32 = 0.05;
const SERVE_SPEED: f32 = 0.05;
const FASTEST: f32 = 0.065;
/// The sine of the flattest return.
const WIDEST: f32 = 0.8;
const HIT: f32 = 0.5;
const PAUSE: u32 = 4;

const PADDLE_HIT: Event = Event::collision("paddle_hit", "The paddle returns the ball.");
const WALL_BOUNCE: Event = Event::collision("wall_bounce", "The ball bounces off an edge.");
const BRICK_CRACKED: Event = Event::collision("brick_cracked", "A brick survives a hit.");
const BRICK_BROKEN: Event = Event::collision("brick_broken", "A brick takes its last hit.");
const BALL_LOST: Event = Event::new("ball_lost", "The ball passes the paddle.");
const CLEARED: Event = Event::new("last_brick", "The last brick breaks, which wins the game.");

pub static SPEC: Spec = Spec {
    name: "breakout",
    kinds: &[
        Kind::new("paddle", 1, Role::Player).drawn(Shape::Box, PADDLE_SIZE, WHITE),
        Kind::new("ball", 1, Role::Projectile).drawn(Shape::Disc, (RADIUS, RADIUS), [255, 220, 60]),
        Kind::new("brick", 50, Role::Target)
            .drawn(Shape::Box, (0.045, 0.02), [255, 110, 90])
            .with(&[Field::Col, Field::Hp, Field::Row])
            .lit_by(Field::Hp),
    ],
    events: &[
        PADDLE_HIT,
        WALL_BOUNCE,
        BRICK_CRACKED,
        BRICK_BROKEN,
        BALL_LOST,
        CLEARED,
        GAME_OVER,
    ],
    moves: &[Buttons::NONE, Buttons::LEFT, Buttons::RIGHT],
    ground: [22, 18, 34],
    patches: &[],
    start,
};

struct Breakout;

/// Most games are joined part of the way through, as an episode is too short to clear a wall.
fn start(world: &mut World) -> Box<dyn Rules> {
    let standing = world.dice.pick(&[1.0, 1.0, 0.8, 0.6, 0.3, 0.04]);
    let spared = BRICKS.start + world.dice.below(BRICKS.len());
    for (index, slot) in BRICKS.enumerate() {
        let (row, column) = ((index / COLUMNS) as f32, (index % COLUMNS) as f32);
        let brick = &mut world.entities[slot];
        brick.place(0.05 + 0.1 * column, 0.2 + 0.05 * row);
        (brick[Field::Row], brick[Field::Col]) = (row, column);
        brick.alive = world.dice.chance(standing) || slot == spared;
        let hits = if row < 2.0 { 2.0 } else { 1.0 };
        brick[Field::Hp] = hits * HIT * f32::from(brick.alive);
    }
    world.entities[PADDLE].place(world.dice.between(0.2, 0.8), PADDLE_Y);
    serve(world);
    Box::new(Breakout)
}

fn serve(world: &mut World) {
    let off_centre = world.dice.between(-0.8, 0.8);
    let ball = world.spawn(BALL, world.entities[PADDLE].x, FACE);
    launch(ball, off_centre, SERVE_SPEED);
}

fn launch(ball: &mut Entity, off_centre: f32, speed: f32) {
    let sine = WIDEST * off_centre;
    (ball.vx, ball.vy) = (speed * sine, -speed * (1.0 - sine * sine).sqrt());
}

impl Rules for Breakout {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        world.entities[PADDLE].slide(buttons.across() * PADDLE_SPEED, 0.0, 0.0);
        if world.entities[BALL].alive {
            fly(world);
        } else if world.tick() {
            serve(world);
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        let (ball, paddle) = (&world.entities[BALL], &world.entities[PADDLE]);
        let mut target = ball.x;
        if ball.vy > 0.0 {
            let arrival = ball.x + ball.vx * (FACE - ball.y) / ball.vy;
            target = mirrored(arrival, RADIUS, 1.0 - RADIUS);
            // Off centre, so as to send the ball towards a brick.
            if let Some(brick) = world.entities[BRICKS].iter().rfind(|brick| brick.alive) {
                target -= (0.2 * (brick.x - target)).clamp(-0.08, 0.08);
            }
        }
        Buttons::closing(target - paddle.x, PADDLE_SPEED / 2.0)
    }
}

fn fly(world: &mut World) {
    let mut ball = world.entities[BALL];
    let was_above = ball.y <= FACE;
    // One axis at a time, which tells a brick's side from its top.
    let x = mirrored_if_outside(world, ball.x + ball.vx, 1.0 - RADIUS, &mut ball.vx);
    if strikes(world, &Entity { x, ..ball }) {
        ball.vx = -ball.vx;
    } else {
        ball.x = x;
    }
    let y = mirrored_if_outside(world, ball.y + ball.vy, 2.0, &mut ball.vy).min(1.0);
    if strikes(world, &Entity { y, ..ball }) {
        ball.vy = -ball.vy;
    } else {
        ball.y = y;
    }
    let off_centre = (ball.x - world.entities[PADDLE].x) / (PADDLE_SIZE.0 + RADIUS);
    if was_above && ball.y > FACE && off_centre.abs() <= 1.0 {
        let speed = (1.06 * length(ball.vx, ball.vy)).min(FASTEST);
        ball.y = 2.0 * FACE - ball.y;
        launch(&mut ball, off_centre, speed);
        world.note(PADDLE_HIT);
    }
    world.entities[BALL] = ball;
    if ball.y == 1.0 {
        world.lose_life(BALL, PAUSE, BALL_LOST);
    }
}

fn mirrored_if_outside(world: &mut World, place: f32, most: f32, speed: &mut f32) -> f32 {
    let inside = place.clamp(RADIUS, most);
    if inside != place {
        *speed = -*speed;
        world.note(WALL_BOUNCE);
    }
    2.0 * inside - place
}

fn strikes(world: &mut World, ball: &Entity) -> bool {
    let Some(slot) = world.touching(ball, BRICKS) else {
        return false;
    };
    let brick = &mut world.entities[slot];
    brick[Field::Hp] -= HIT;
    if brick[Field::Hp] > 0.0 {
        world.note(BRICK_CRACKED);
        return true;
    }
    brick.kill();
    world.award(1, BRICK_BROKEN);
    if world.are_all_dead(BRICKS) {
        world.win(CLEARED);
    }
    true
}
