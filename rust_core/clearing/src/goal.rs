//! The far side of a fallen tree.

use std::str::FromStr;

use crate::geometry::wide;
use crate::{Error, Point, Shape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    North,
    East,
    South,
    West,
}

impl Side {
    pub fn direction(self) -> Point {
        match self {
            Self::North => Point::new(0, 1),
            Self::East => Point::new(1, 0),
            Self::South => Point::new(0, -1),
            Self::West => Point::new(-1, 0),
        }
    }
}

impl FromStr for Side {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "north" => Ok(Self::North),
            "east" => Ok(Self::East),
            "south" => Ok(Self::South),
            "west" => Ok(Self::West),
            _ => Err(Error::Side(name.to_owned())),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Goal {
    pub tree: String,
    pub side: Side,
    pub within: i64,
}

/// The ground that the trunk's centre line sweeps when moved `within` towards `side`.
#[derive(Debug, Clone)]
pub(crate) struct FarSide {
    pub trunk: Shape,
    pub direction: Point,
    pub within: i64,
}

impl FarSide {
    pub fn contains(&self, place: Point) -> bool {
        // `place` is `along / whole` of the way down the trunk, and `beyond / whole` mm past it.
        let (line, offset) = (self.trunk.to - self.trunk.from, place - self.trunk.from);
        let whole = line.cross(self.direction);
        let along = offset.cross(self.direction) * whole.signum();
        let beyond = line.cross(offset) * whole.signum();
        (0..=whole.abs()).contains(&along)
            && beyond > 0
            && beyond <= wide(self.within) * whole.abs()
    }

    /// Places in it, at most `spacing` apart, along the three edges by which it can be entered.
    pub fn rim(&self, spacing: i64) -> Vec<Point> {
        let (from, to) = self.trunk.ends();
        // A millimetre short, as the points between the corners are rounded.
        let depth = self.direction.times(self.within - 1);
        let corners = [from, from + depth, to + depth, to];
        let places = corners.windows(2).flat_map(|ends| {
            let (start, edge) = (ends[0], ends[1] - ends[0]);
            let parts = edge.length() / spacing + 1;
            (0..parts).map(move |part| start + edge.fraction(part, parts))
        });
        places.filter(|&place| self.contains(place)).collect()
    }
}
