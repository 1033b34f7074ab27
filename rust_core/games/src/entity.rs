use std::ops::{Index, IndexMut};

/// The gameplay fields that our games use, numbered by their place among the published 14.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Age = 0,
    Col = 1,
    Direction = 2,
    Hp = 3,
    LaneType = 4,
    OnGround = 5,
    Reached = 7,
    Row = 9,
    SegmentIndex = 10,
    SizeClass = 11,
}

impl Field {
    pub const NAMES: [&str; 14] = [
        "age",
        "col",
        "direction",
        "hp",
        "lane_type",
        "on_ground",
        "piece_type",
        "reached",
        "rotation",
        "row",
        "segment_index",
        "size_class",
        "tagged",
        "tagged_count",
    ];
}

/// A box, known by its centre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entity {
    pub x: f32,
    pub y: f32,
    pub alive: bool,
    pub vx: f32,
    pub vy: f32,
    pub fields: [f32; Field::NAMES.len()],
    pub facing: (f32, f32),
    pub half_width: f32,
    pub half_height: f32,
}

impl Entity {
    /// Brings it to life, at rest.
    pub(crate) fn place(&mut self, x: f32, y: f32) {
        (self.x, self.y, self.vx, self.vy, self.alive) = (x, y, 0.0, 0.0, true);
    }

    /// It stays where it died.
    pub(crate) fn kill(&mut self) {
        (self.vx, self.vy, self.alive) = (0.0, 0.0, false);
    }

    pub(crate) fn advance(&mut self) {
        self.x += self.vx;
        self.y += self.vy;
    }

    pub(crate) fn advance_wrapping(&mut self) {
        self.advance();
        self.x -= self.x.floor();
        self.y -= self.y.floor();
    }

    /// Moves as far as keeps it whole between `margin` and `1 - margin`.
    pub(crate) fn slide(&mut self, dx: f32, dy: f32, margin: f32) {
        let along = |place: f32, by: f32, half: f32| {
            if by == 0.0 {
                place
            } else {
                (place + by).clamp(margin + half, 1.0 - margin - half)
            }
        };
        let x = along(self.x, dx, self.half_width);
        let y = along(self.y, dy, self.half_height);
        (self.vx, self.vy, self.x, self.y) = (x - self.x, y - self.y, x, y);
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.alive
            && other.alive
            && self.is_in_line_with(other)
            && (self.y - other.y).abs() < self.half_height + other.half_height
    }

    /// One is over the other, at any height.
    pub fn is_in_line_with(&self, other: &Self) -> bool {
        (self.x - other.x).abs() < self.half_width + other.half_width
    }

    pub fn top(&self) -> f32 {
        self.y - self.half_height
    }

    pub fn bottom(&self) -> f32 {
        self.y + self.half_height
    }
}

impl Index<Field> for Entity {
    type Output = f32;

    fn index(&self, field: Field) -> &f32 {
        &self.fields[field as usize]
    }
}

impl IndexMut<Field> for Entity {
    fn index_mut(&mut self, field: Field) -> &mut f32 {
        &mut self.fields[field as usize]
    }
}

/// The shorter way, where the field's edges are joined.
pub(crate) fn around(gap: f32) -> f32 {
    gap - (gap + 0.5).floor()
}

/// Where a straight path to `place` ends if it is mirrored at `least` and `most`.
pub(crate) fn mirrored(place: f32, least: f32, most: f32) -> f32 {
    let lap = 2.0 * (most - least);
    least + (around((place - least) / lap) * lap).abs()
}

/// `hypot` is the platform's, and may round otherwise.
pub(crate) fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}
