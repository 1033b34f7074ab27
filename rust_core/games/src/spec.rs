//! What a game declares, and the rules that it implements.

use std::ops::Range;

use crate::error::named;
use crate::{Buttons, Error, Field, World};

pub(crate) type Colour = [u8; 3];

pub(crate) trait Rules {
    fn step(&mut self, world: &mut World, buttons: Buttons);

    /// What a good player would press.
    fn skilled(&self, world: &World) -> Buttons;
}

pub struct Spec {
    pub name: &'static str,
    /// Their entities fill the slots in this order. Earlier ones are drawn over later ones.
    pub kinds: &'static [Kind],
    /// Each is also a scenario.
    pub events: &'static [Event],
    /// What a random player chooses from.
    pub moves: &'static [Buttons],
    pub(crate) ground: Colour,
    /// Painted on the ground, the first uppermost: across, downwards, and colour.
    pub(crate) patches: &'static [(Range<f32>, Range<f32>, Colour)],
    pub(crate) start: fn(&mut World) -> Box<dyn Rules>,
}

impl Spec {
    /// The type id and kind of each slot.
    pub fn slots(&self) -> impl Iterator<Item = (usize, &'static Kind)> {
        let kinds = self.kinds.iter().enumerate();
        kinds.flat_map(|each| std::iter::repeat_n(each, each.1.count))
    }

    pub fn entities(&self) -> usize {
        self.kinds.iter().map(|kind| kind.count).sum()
    }

    pub fn buttons(&self) -> Buttons {
        self.moves.iter().fold(Buttons::NONE, |all, &one| all | one)
    }

    pub fn event(&self, name: &str) -> Result<Event, Error> {
        named("scenario", name, self.events, |event| event.name)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Player,
    Opponent,
    Projectile,
    Hazard,
    Target,
    Carrier,
    Goal,
    Scenery,
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Box,
    Disc,
    /// Points the way that it faces.
    Dart,
    /// Slopes the way that it faces.
    Beam,
    Ladder,
}

pub struct Kind {
    pub name: &'static str,
    pub count: usize,
    pub fields: &'static [Field],
    /// It leaves by one edge and comes back by the other.
    pub wraps: bool,
    pub(crate) role: Role,
    pub(crate) half_size: (f32, f32),
    pub(crate) shape: Shape,
    pub(crate) colour: Colour,
    /// It is drawn the brighter, the nearer this field is to 1.
    pub(crate) lit_by: Option<Field>,
}

impl Kind {
    pub(crate) const fn new(name: &'static str, count: usize, role: Role) -> Self {
        Self {
            name,
            count,
            fields: &[],
            wraps: false,
            role,
            half_size: (0.0, 0.0),
            shape: Shape::Box,
            colour: [0; 3],
            lit_by: None,
        }
    }

    pub(crate) const fn drawn(self, shape: Shape, half_size: (f32, f32), colour: Colour) -> Self {
        Self {
            shape,
            half_size,
            colour,
            ..self
        }
    }

    pub(crate) const fn with(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    pub(crate) const fn lit_by(mut self, field: Field) -> Self {
        self.lit_by = Some(field);
        self
    }

    pub(crate) const fn wrapping(mut self) -> Self {
        self.wraps = true;
        self
    }

    /// Scenery never changes, and so is not scored.
    pub fn is_mutable(&self) -> bool {
        self.role != Role::Scenery
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub name: &'static str,
    pub sentence: &'static str,
    pub(crate) is_collision: bool,
}

impl Event {
    pub(crate) const fn new(name: &'static str, sentence: &'static str) -> Self {
        Self {
            name,
            sentence,
            is_collision: false,
        }
    }

    pub(crate) const fn collision(name: &'static str, sentence: &'static str) -> Self {
        Self {
            is_collision: true,
            ..Self::new(name, sentence)
        }
    }
}

pub(crate) const WHITE: Colour = [250, 250, 250];
