//! Eight seeded arcade games, recorded as entity states in AutoWorldModel-Bench's layout.
//!
//! The field is the unit square, y grows downwards, and time is in frames. The games use only
//! the float operations that IEEE 754 rounds exactly, so every machine plays the same bits.

#![forbid(unsafe_code)]

mod buttons;
mod dice;
mod entity;
mod error;
mod games;
mod layout;
mod play;
mod policy;
mod render;
mod spec;
mod world;

pub use buttons::Buttons;
pub use entity::{Entity, Field};
pub use error::Error;
pub use games::{GAMES, find};
pub use layout::{ACTIONS, GLOBAL_NAMES, GLOBALS, REGISTRY, Recording, STATE};
pub use play::{Match, Playthrough, play, stage};
pub use policy::Policy;
pub use render::render;
pub use spec::{Event, Kind, Spec};
pub use world::World;
