use crate::error::named;
use crate::{Error, Spec};

mod asteroids;
mod breakout;
mod frogger;
mod kong;
mod platformer;
mod pong;
mod racer;
mod snake;

pub static GAMES: [&Spec; 8] = [
    &asteroids::SPEC,
    &breakout::SPEC,
    &frogger::SPEC,
    &kong::SPEC,
    &platformer::SPEC,
    &pong::SPEC,
    &racer::SPEC,
    &snake::SPEC,
];

pub fn find(name: &str) -> Result<&'static Spec, Error> {
    named("game", name, &GAMES, |spec| spec.name)
}
