use crate::error::named;
use crate::{Error, Spec};

mod pong;

pub static GAMES: [&Spec; 1] = [&pong::SPEC];

pub fn find(name: &str) -> Result<&'static Spec, Error> {
    named("game", name, &GAMES, |spec| spec.name)
}
