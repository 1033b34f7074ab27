//! Exact tests on points and rounded segments.

use std::ops::{Add, Sub};

use crate::Error;

/// Nothing is planted further than this from the origin, along either axis.
pub const EXTENT_MM: i64 = 100_000;
pub const LARGEST_RADIUS_MM: i64 = 10_000;

/// Contacts are ordered to one part in this many of a step, which is under half a millimetre.
/// Shapes that pass `boxes_meet` differ by under 2^18 mm, so once scaled by this their squared
/// cross products stay under 2^123.
const MOMENTS: i64 = 4096;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub east: i64,
    pub north: i64,
}

impl Point {
    pub const fn new(east: i64, north: i64) -> Self {
        Self { east, north }
    }

    pub(crate) fn dot(self, other: Self) -> i128 {
        wide(self.east) * wide(other.east) + wide(self.north) * wide(other.north)
    }

    pub(crate) fn cross(self, other: Self) -> i128 {
        wide(self.east) * wide(other.north) - wide(self.north) * wide(other.east)
    }

    pub(crate) fn times(self, factor: i64) -> Self {
        Self::new(self.east * factor, self.north * factor)
    }

    /// Halves round away from zero, so turning and mirroring commute with it.
    pub(crate) fn fraction(self, above: i64, below: i64) -> Self {
        let part = |of: i64| (2 * of * above + of.signum() * below) / (2 * below);
        Self::new(part(self.east), part(self.north))
    }

    /// Rounded down.
    pub(crate) fn length(self) -> i64 {
        self.dot(self).isqrt() as i64
    }

    pub(crate) fn micrometres(self) -> u64 {
        (self.dot(self) * 1_000_000).isqrt() as u64
    }

    /// Safe on any point.
    pub(crate) fn within(self, reach: i64) -> bool {
        let boxed = |of: i64| (-reach..=reach).contains(&of);
        boxed(self.east) && boxed(self.north) && self.dot(self) <= wide(reach).pow(2)
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.east + other.east, self.north + other.north)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.east - other.east, self.north - other.north)
    }
}

pub(crate) fn wide(value: i64) -> i128 {
    value.into()
}

/// All that is nearer than a radius to a segment. It is a disc if the segment's ends are one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub(crate) from: Point,
    pub(crate) to: Point,
    pub(crate) radius: i64,
}

impl Shape {
    pub fn new(from: Point, to: Point, radius: i64) -> Result<Self, Error> {
        let places = [from.east, from.north, to.east, to.north];
        if let Some(&far) = places
            .iter()
            .find(|of| !(-EXTENT_MM..=EXTENT_MM).contains(of))
        {
            return Err(Error::Distance(far));
        }
        if !(1..=LARGEST_RADIUS_MM).contains(&radius) {
            return Err(Error::Radius(radius));
        }
        Ok(Self { from, to, radius })
    }

    pub fn ends(&self) -> (Point, Point) {
        (self.from, self.to)
    }

    pub fn radius(&self) -> i64 {
        self.radius
    }

    /// Shapes that only touch do not overlap.
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        self.boxes_meet(other)
            && (self.crosses(other)
                || self.passes(other.from, reach)
                || self.passes(other.to, reach)
                || other.passes(self.from, reach)
                || other.passes(self.to, reach))
    }

    /// When a disc that sweeps this shape first overlaps `other`, from 0 to `MOMENTS`.
    pub(crate) fn first_contact(&self, other: &Self) -> Option<i64> {
        if !self.overlaps(other) {
            return None;
        }
        let (mut sweep, other) = (self.scaled(), other.scaled());
        Some(first_true(0, MOMENTS, |moment| {
            sweep.to = sweep.from + (self.to - self.from).times(moment);
            sweep.overlaps(&other)
        }))
    }

    fn scaled(&self) -> Self {
        Self {
            from: self.from.times(MOMENTS),
            to: self.to.times(MOMENTS),
            radius: self.radius * MOMENTS,
        }
    }

    fn boxes_meet(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        let meet = |along: fn(Point) -> i64| {
            let [a, b, c, d] = [self.from, self.to, other.from, other.to].map(along);
            a.min(b) < c.max(d) + reach && c.min(d) < a.max(b) + reach
        };
        meet(|point| point.east) && meet(|point| point.north)
    }

    fn crosses(&self, other: &Self) -> bool {
        self.separates(other) && other.separates(self)
    }

    fn separates(&self, other: &Self) -> bool {
        let side = |point: Point| (self.to - self.from).cross(point - self.from).signum();
        side(other.from) * side(other.to) < 0
    }

    /// Whether the segment comes nearer to `point` than `reach`.
    fn passes(&self, point: Point, reach: i64) -> bool {
        let (line, offset) = (self.to - self.from, point - self.from);
        let (along, limit) = (line.dot(offset), wide(reach).pow(2));
        if along <= 0 {
            offset.dot(offset) < limit
        } else if along >= line.dot(line) {
            (offset - line).dot(offset - line) < limit
        } else {
            line.cross(offset).pow(2) < limit * line.dot(line)
        }
    }
}

/// The least number from `low` at which `holds`, given that it does at `high`.
pub(crate) fn first_true(mut low: i64, mut high: i64, mut holds: impl FnMut(i64) -> bool) -> i64 {
    while low < high {
        let middle = low + (high - low) / 2;
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}
