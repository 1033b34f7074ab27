//! The player's paddle is on the left. The other follows the ball, but too slowly for a steep one.

use crate::entity::mirrored;
use crate::spec::{Role, Rules, Shape, WHITE};
use crate::world::GAME_OVER;
use crate::{Buttons, Event, Kind, Spec, World};

const PLAYER: usize = 0;
const OPPONENT: usize = 1;
const BALL: usize = 2;
const WALLS: [usize; 2] = [3, 4];

const WALL: f32 = 0.03;
const RADIUS: f32 = 0.025;
const PADDLE: (f32, f32) = (0.02, 0.1);
const PADDLE_X: f32 = 0.06;
/// The ball's centre turns here, and as far from the other side.
const FACE: f32 = PADDLE_X + PADDLE.0 + RADIUS;
const CEILING: f32 = WALL + RADIUS;
const PLAYER_SPEED: f32 = 0.035;
const OPPONENT_SPEED: f32 = 0.016;
const FASTEST: f32 = 0.055;
const STEEPEST: f32 = 0.045;
const PAUSE: u32 = 4;
const WINNING_SCORE: u32 = 3;

const PADDLE_HIT: Event = Event::collision("paddle_hit", "The player returns the ball.");
const OPPONENT_HIT: Event = Event::collision("opponent_hit", "The opponent returns the ball.");
const WALL_BOUNCE: Event = Event::collision("wall_bounce", "The ball bounces off a wall.");
const POINT_WON: Event = Event::new("point_won", "The ball passes the opponent.");
const POINT_LOST: Event = Event::new("point_lost", "The ball passes the player.");

pub static SPEC: Spec = Spec {
    name: "pong",
    kinds: &[
        Kind::new("paddle", 1, Role::Player).drawn(Shape::Box, PADDLE, WHITE),
        Kind::new("opponent", 1, Role::Opponent).drawn(Shape::Box, PADDLE, [255, 140, 90]),
        Kind::new("ball", 1, Role::Projectile).drawn(Shape::Disc, (RADIUS, RADIUS), [255, 220, 60]),
        Kind::new("wall", 2, Role::Scenery).drawn(Shape::Box, (0.5, WALL / 2.0), [90, 100, 120]),
    ],
    events: &[
        PADDLE_HIT,
        OPPONENT_HIT,
        WALL_BOUNCE,
        POINT_WON,
        POINT_LOST,
        GAME_OVER,
    ],
    moves: &[Buttons::NONE, Buttons::UP, Buttons::DOWN],
    ground: [18, 24, 38],
    patches: &[],
    start,
};

struct Pong;

fn start(world: &mut World) -> Box<dyn Rules> {
    for (paddle, x) in [(PLAYER, PADDLE_X), (OPPONENT, 1.0 - PADDLE_X)] {
        world.entities[paddle].place(x, world.dice.between(0.25, 0.75));
    }
    world.entities[WALLS[0]].place(0.5, WALL / 2.0);
    world.entities[WALLS[1]].place(0.5, 1.0 - WALL / 2.0);
    let towards = world.dice.sign();
    serve(world, towards);
    Box::new(Pong)
}

fn serve(world: &mut World, towards: f32) {
    let vx = towards * world.dice.between(0.025, 0.035);
    let vy = world.dice.between(-0.03, 0.03);
    let ball = world.spawn(BALL, 0.5, 0.5);
    (ball.vx, ball.vy) = (vx, vy);
}

impl Rules for Pong {
    fn step(&mut self, world: &mut World, buttons: Buttons) {
        let ball = world.entities[BALL];
        world.entities[PLAYER].slide(0.0, buttons.downwards() * PLAYER_SPEED, WALL);
        let opponent = &mut world.entities[OPPONENT];
        let gap = if ball.vx > 0.0 { ball.y } else { 0.5 } - opponent.y;
        opponent.slide(0.0, gap.clamp(-OPPONENT_SPEED, OPPONENT_SPEED), WALL);
        if ball.alive {
            fly(world);
        } else if world.tick() {
            serve(world, (ball.x - 0.5).signum());
        }
    }

    fn skilled(&self, world: &World) -> Buttons {
        let (ball, paddle) = (&world.entities[BALL], &world.entities[PLAYER]);
        let mut target = 0.5;
        if ball.vx < 0.0 {
            let arrival = ball.y + ball.vy * (FACE - ball.x) / ball.vx;
            target = mirrored(arrival, CEILING, 1.0 - CEILING);
            // Off centre, for a steep return.
            target += 0.7 * PADDLE.1 * (target - 0.5).signum();
        }
        let gap = target - paddle.y;
        Buttons::UP.when(gap < -0.02) | Buttons::DOWN.when(gap > 0.02)
    }
}

fn fly(world: &mut World) {
    let mut ball = world.entities[BALL];
    let was_in_court = (FACE..=1.0 - FACE).contains(&ball.x);
    ball.advance();
    if !(CEILING..=1.0 - CEILING).contains(&ball.y) {
        (ball.y, ball.vy) = (mirrored(ball.y, CEILING, 1.0 - CEILING), -ball.vy);
        world.note(WALL_BOUNCE);
    }
    let (paddle, hit) = if ball.vx < 0.0 {
        (PLAYER, PADDLE_HIT)
    } else {
        (OPPONENT, OPPONENT_HIT)
    };
    let off_centre = (ball.y - world.entities[paddle].y) / (PADDLE.1 + RADIUS);
    if was_in_court && !(FACE..=1.0 - FACE).contains(&ball.x) && off_centre.abs() <= 1.0 {
        ball.x = mirrored(ball.x, FACE, 1.0 - FACE).clamp(FACE, 1.0 - FACE);
        ball.vx = (-1.08 * ball.vx).clamp(-FASTEST, FASTEST);
        ball.vy = off_centre * STEEPEST;
        world.note(hit);
    }
    ball.x = ball.x.clamp(0.0, 1.0);
    world.entities[BALL] = ball;
    if ball.x == 0.0 {
        world.lose_life(BALL, PAUSE, POINT_LOST);
    } else if ball.x == 1.0 {
        world.entities[BALL].kill();
        world.award(1, POINT_WON);
        (world.timer, world.over) = (PAUSE, world.score == WINNING_SCORE);
    }
}
