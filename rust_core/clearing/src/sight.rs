//! What a body senses of an obstacle.

use crate::geometry::{first_true, wide};
use crate::{Obstacle, Point};

/// Where the stretch that is in sight stops, from the body's centre.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub offset: Point,
    /// False if the obstacle goes on out of sight.
    pub is_end: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting<'a> {
    pub obstacle: &'a Obstacle,
    /// To the nearest point of its centre line, in whole millimetres.
    pub distance: i64,
    /// The same twice, for a round thing.
    pub edges: [Edge; 2],
}

/// The part of the obstacle's centre line that is within `range` of `eye`.
pub(crate) fn sight(obstacle: &Obstacle, eye: Point, range: i64) -> Option<Sighting<'_>> {
    let (from, to) = obstacle.shape.ends();
    let (start, line) = (from - eye, to - from);
    let last = line.length() + 1;
    let mark = |number: i64| start + line.fraction(number, last);
    let nearest = (-start.dot(line) * wide(last) / line.dot(line).max(1)).clamp(0, wide(last));
    let nearest = nearest as i64;
    if !mark(nearest).within(range) {
        return None;
    }
    let edge = |end: i64| {
        let is_end = mark(end).within(range);
        let inwards = |by: i64| mark(end + by * (nearest - end).signum());
        let most = if is_end { 0 } else { (nearest - end).abs() };
        let offset = inwards(first_true(0, most, |by| inwards(by).within(range)));
        Edge { offset, is_end }
    };
    Some(Sighting {
        obstacle,
        distance: mark(nearest).length(),
        edges: [edge(0), edge(last)],
    })
}
