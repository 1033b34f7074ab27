//! The published tensors' channels. `docs/games.md` says which meanings are our own choice.

use crate::{Buttons, Entity, Field, Spec, World};

pub const REGISTRY: usize = 34;
pub const STATE: usize = 23;
pub const ACTIONS: usize = Buttons::NAMES.len();
pub const GLOBALS: usize = 17;
/// The channels after these are 0.
pub const GLOBAL_NAMES: [&str; 7] = [
    "score", "lives", "timer", "collided", "died", "spawned", "scored",
];

const FIELDS: std::ops::Range<usize> = 5..5 + Field::NAMES.len();

/// Each tensor in C order, with time as its first axis.
#[derive(Debug, PartialEq)]
pub struct Recording {
    pub states: Vec<f32>,
    pub actions: Vec<f32>,
    pub globals: Vec<f32>,
    pub rewards: Vec<f32>,
    pub terminals: Vec<bool>,
}

impl Recording {
    pub(crate) fn with_capacity(frames: usize, entities: usize) -> Self {
        Self {
            states: Vec::with_capacity(frames * entities * STATE),
            actions: Vec::with_capacity(frames * ACTIONS),
            globals: Vec::with_capacity(frames * GLOBALS),
            rewards: Vec::with_capacity(frames),
            terminals: Vec::with_capacity(frames),
        }
    }

    /// A frame, and the buttons that lead on from it.
    pub(crate) fn push(&mut self, world: &World, buttons: Buttons) {
        for entity in &world.entities {
            self.states.extend(entity.state());
        }
        self.actions.extend(buttons.channels().map(f32::from));
        let named: [f32; GLOBAL_NAMES.len()] = [
            world.score as f32 / 10.0,
            world.lives as f32,
            world.timer as f32 / 10.0,
            world.events.iter().any(|each| each.is_collision).into(),
            world.died.into(),
            world.spawned.into(),
            (world.points > 0).into(),
        ];
        self.globals.extend(named);
        self.globals.extend([0.0; GLOBALS - GLOBAL_NAMES.len()]);
        self.rewards.push(world.points as f32);
        self.terminals.push(world.over);
    }
}

impl Entity {
    fn state(&self) -> [f32; STATE] {
        let mut state = [0.0; STATE];
        let (right, down) = self.facing;
        state[..FIELDS.start].copy_from_slice(&[
            self.x,
            self.y,
            self.alive.into(),
            self.vx,
            self.vy,
        ]);
        state[FIELDS].copy_from_slice(&self.fields);
        state[FIELDS.end..].copy_from_slice(&[right, down, self.half_width, self.half_height]);
        state
    }

    pub fn from_state(state: &[f32; STATE]) -> Self {
        let [
            x,
            y,
            alive,
            vx,
            vy,
            fields @ ..,
            right,
            down,
            half_width,
            half_height,
        ] = *state;
        Self {
            x,
            y,
            alive: alive > 0.5,
            vx,
            vy,
            fields,
            facing: (right, down),
            half_width,
            half_height,
        }
    }
}

impl Spec {
    /// `[N, REGISTRY]`, the same for every episode.
    pub fn registry(&self) -> Vec<f32> {
        let row = |(slot, (type_id, kind)): (usize, (usize, &crate::Kind))| {
            let mut row = [0.0; REGISTRY];
            row[type_id] = 1.0;
            row[16 + kind.role as usize] = 1.0;
            row[24] = slot as f32 / self.entities() as f32;
            row[25] = kind.is_mutable().into();
            row[26] = kind.wraps.into();
            (row[27], row[28]) = kind.half_size;
            row
        };
        self.slots().enumerate().flat_map(row).collect()
    }
}
