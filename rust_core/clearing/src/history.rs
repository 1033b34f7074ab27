//! The record of what was done to each tree, and the obstacles that follow from it.

use crate::{Error, Shape};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Deed {
    /// The tree, as it has grown.
    Planted(Shape),
    /// Where the trunk came to lie. The stump stays where the tree stood.
    Felled(Shape),
    /// Work that moves nothing, such as "pruned".
    Tended(String),
}

impl Deed {
    pub fn name(&self) -> &str {
        match self {
            Self::Planted(_) => "planted",
            Self::Felled(_) => "felled",
            Self::Tended(name) => name,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub id: String,
    pub tree: String,
    pub by: String,
    pub days_ago: u32,
    pub deed: Deed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    StandingTree,
    Stump,
    FallenTrunk,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::StandingTree => "standing_tree",
            Self::Stump => "stump",
            Self::FallenTrunk => "fallen_trunk",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Obstacle {
    pub kind: Kind,
    pub shape: Shape,
    /// The event that made it, which names its tree.
    pub cause: Event,
}

/// Events are only ever added, each no earlier than the last.
#[derive(Debug, Clone, Default)]
pub struct History {
    events: Vec<Event>,
}

impl History {
    pub fn append(&mut self, event: Event) -> Result<(), Error> {
        if let Some(why) = self.objection(&event) {
            let event = event.id;
            return Err(Error::Impossible { event, why });
        }
        self.events.push(event);
        Ok(())
    }

    /// Oldest first.
    pub fn of(&self, tree: &str) -> Vec<&Event> {
        self.events.iter().filter(|it| it.tree == tree).collect()
    }

    /// What is on the ground after all the events.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let mut ground: Vec<Obstacle> = Vec::new();
        for event in &self.events {
            let made = |kind, shape| Obstacle {
                kind,
                shape,
                cause: event.clone(),
            };
            match event.deed {
                Deed::Planted(tree) => ground.push(made(Kind::StandingTree, tree)),
                Deed::Felled(trunk) => {
                    for tree in ground.iter_mut().filter(|it| it.cause.tree == event.tree) {
                        *tree = made(Kind::Stump, tree.shape);
                    }
                    ground.push(made(Kind::FallenTrunk, trunk));
                }
                Deed::Tended(_) => {}
            }
        }
        ground
    }

    fn objection(&self, event: &Event) -> Option<&'static str> {
        if self.events.iter().any(|past| past.id == event.id) {
            return Some("its id is taken");
        }
        if (self.events.last()).is_some_and(|last| last.days_ago < event.days_ago) {
            return Some("it is older than the last event");
        }
        let past = self.of(&event.tree);
        let is_down = past.iter().any(|it| matches!(it.deed, Deed::Felled(_)));
        match event.deed {
            Deed::Planted(_) if !past.is_empty() => Some("its tree is already planted"),
            Deed::Planted(tree) if tree.from != tree.to => Some("a standing tree must be round"),
            Deed::Planted(_) => None,
            _ if past.is_empty() => Some("its tree was never planted"),
            Deed::Felled(_) if is_down => Some("its tree is already down"),
            _ => None,
        }
    }
}
