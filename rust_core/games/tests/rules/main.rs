//! Each game's rules, as properties of every step under any buttons.

mod asteroids;
mod breakout;
mod every_game;
mod frogger;
mod kong;
mod platformer;
mod pong;
mod racer;
mod snake;
mod steps;
