use std::ops::Range;

use crate::dice::Dice;
use crate::{Entity, Event, Spec};

pub(crate) const GAME_OVER: Event = Event::new("game_over", "The last life is lost.");

/// All that is recorded of a game at one frame, and its dice.
pub struct World {
    pub entities: Vec<Entity>,
    pub score: u32,
    pub lives: u32,
    /// Frames until what the game is waiting for: a new life, a reload or a hop.
    pub timer: u32,
    pub over: bool,
    /// Of the step that led here, as are `points`, `died` and `spawned`.
    pub events: Vec<Event>,
    pub points: u32,
    pub died: bool,
    pub spawned: bool,
    pub(crate) dice: Dice,
}

impl World {
    pub(crate) fn new(spec: &Spec, mut dice: Dice) -> Self {
        let entities = spec.slots().map(|(_, kind)| Entity {
            half_width: kind.half_size.0,
            half_height: kind.half_size.1,
            ..Entity::default()
        });
        Self {
            entities: entities.collect(),
            score: 0,
            // Few, so that many episodes see the game end.
            lives: dice.pick(&[2, 3]),
            timer: 0,
            over: false,
            events: Vec::with_capacity(spec.events.len()),
            points: 0,
            died: false,
            spawned: false,
            dice,
        }
    }

    pub(crate) fn forget_step(&mut self) {
        self.events.clear();
        (self.points, self.died, self.spawned) = (0, false, false);
    }

    pub(crate) fn note(&mut self, event: Event) {
        if !self.events.contains(&event) {
            self.events.push(event);
        }
    }

    pub(crate) fn award(&mut self, points: u32, event: Event) {
        self.score += points;
        self.points += points;
        self.note(event);
    }

    /// Kills the entity in `slot`, and sets the timer to the `pause` before the next life.
    pub(crate) fn lose_life(&mut self, slot: usize, pause: u32, event: Event) {
        self.entities[slot].kill();
        self.note(event);
        (self.lives, self.timer, self.died) = (self.lives - 1, pause, true);
        if self.lives == 0 {
            self.over = true;
            self.note(GAME_OVER);
        }
    }

    pub(crate) fn win(&mut self, event: Event) {
        self.over = true;
        self.note(event);
    }

    pub(crate) fn are_all_dead(&self, slots: Range<usize>) -> bool {
        !self.entities[slots].iter().any(|entity| entity.alive)
    }

    pub(crate) fn spawn(&mut self, slot: usize, x: f32, y: f32) -> &mut Entity {
        self.spawned = true;
        self.entities[slot].place(x, y);
        &mut self.entities[slot]
    }

    /// Counts the timer down, and says whether it has run out.
    pub(crate) fn tick(&mut self) -> bool {
        self.timer = self.timer.saturating_sub(1);
        self.timer == 0
    }

    pub(crate) fn free_slot(&self, mut slots: Range<usize>) -> Option<usize> {
        slots.find(|&slot| !self.entities[slot].alive)
    }

    pub(crate) fn touching(&self, one: &Entity, mut slots: Range<usize>) -> Option<usize> {
        slots.find(|&slot| self.entities[slot].touches(one))
    }
}
