//! A body among the trees. It starts at the origin.

use std::collections::BTreeSet;

use crate::goal::FarSide;
use crate::sight::sight;
use crate::{EXTENT_MM, Error, Event, Goal, History, Kind, Obstacle, Point, Shape, Sighting};

pub const LONGEST_STEP_MM: i64 = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Body {
    pub radius: i64,
    pub sight: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step<'a> {
    Taken,
    /// By what the body would have met first. It has not moved.
    Refused(&'a Obstacle),
}

#[derive(Debug, Clone)]
pub struct World {
    history: History,
    obstacles: Vec<Obstacle>,
    pub(crate) far_side: FarSide,
    pub(crate) body: Body,
    position: Point,
    walked_micrometres: u64,
    seen: BTreeSet<String>,
}

impl World {
    pub fn new(history: History, body: Body, goal: Goal) -> Result<Self, Error> {
        for reach in [body.sight, goal.within] {
            if !(1..=EXTENT_MM).contains(&reach) {
                return Err(Error::Distance(reach));
            }
        }
        let position = Point::default();
        let standing = Shape::new(position, position, body.radius)?;
        let obstacles = history.obstacles();
        if let Some(inside) = obstacles.iter().find(|it| it.shape.overlaps(&standing)) {
            return Err(Error::StartBlocked(inside.cause.tree.clone()));
        }
        let is_goal = |it: &&Obstacle| it.kind == Kind::FallenTrunk && it.cause.tree == goal.tree;
        let Some(trunk) = obstacles.iter().find(is_goal) else {
            return Err(Error::NotFallen(goal.tree));
        };
        let far_side = FarSide {
            trunk: trunk.shape,
            direction: goal.side.direction(),
            within: goal.within,
        };
        Ok(Self {
            history,
            obstacles,
            far_side,
            body,
            position,
            walked_micrometres: 0,
            seen: BTreeSet::new(),
        })
    }

    /// Nearest first, so that the order tells nothing of the history. Nothing hides anything.
    pub fn look(&mut self) -> Vec<Sighting<'_>> {
        let sense = |obstacle| sight(obstacle, self.position, self.body.sight);
        let mut found: Vec<_> = self.obstacles.iter().filter_map(sense).collect();
        found.sort_by_key(|it| (it.distance, &it.obstacle.cause.tree, it.obstacle.kind));
        let trees = found.iter().map(|it| it.obstacle.cause.tree.clone());
        self.seen.extend(trees);
        found
    }

    pub fn step(&mut self, by: Point) -> Result<Step<'_>, Error> {
        if !by.within(LONGEST_STEP_MM) {
            return Err(Error::StepTooLong);
        }
        let sweep = Shape {
            from: self.position,
            to: self.position + by,
            radius: self.body.radius,
        };
        let contacts = (self.obstacles.iter())
            .filter_map(|obstacle| Some((sweep.first_contact(&obstacle.shape)?, obstacle)));
        if let Some((_, blocker)) = contacts.min_by_key(|&(moment, _)| moment) {
            self.seen.insert(blocker.cause.tree.clone());
            return Ok(Step::Refused(blocker));
        }
        self.position = sweep.to;
        self.walked_micrometres += by.micrometres();
        Ok(Step::Taken)
    }

    /// The history of a tree that a look or a refusal has named.
    pub fn examine(&self, tree: &str) -> Result<Vec<&Event>, Error> {
        if !self.seen.contains(tree) {
            return Err(Error::Unseen);
        }
        Ok(self.history.of(tree))
    }

    pub fn is_across(&self) -> bool {
        self.far_side.contains(self.position)
    }

    pub fn position(&self) -> Point {
        self.position
    }

    /// The length of the steps taken, in whole millimetres.
    pub fn walked(&self) -> u64 {
        self.walked_micrometres / 1000
    }

    pub fn obstacles(&self) -> &[Obstacle] {
        &self.obstacles
    }
}
