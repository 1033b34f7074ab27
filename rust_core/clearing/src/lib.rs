//! A stand of trees in whole millimetres, and a body that walks in it.
//!
//! A [`History`] is the only truth: what stands and lies follows from its events. A [`World`]
//! answers the body, and [`RouteGraph`] lays out the ways to its goal. All arithmetic is on
//! integers, so every machine gives the same answers.

#![forbid(unsafe_code)]

mod error;
mod geometry;
mod goal;
mod history;
mod routes;
mod sight;
mod world;

pub use error::Error;
pub use geometry::{EXTENT_MM, LARGEST_RADIUS_MM, Point, Shape};
pub use goal::{Goal, Side};
pub use history::{Deed, Event, History, Kind, Obstacle};
pub use routes::RouteGraph;
pub use sight::{Edge, Sighting};
pub use world::{Body, LONGEST_STEP_MM, Step, World};
