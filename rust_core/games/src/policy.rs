use crate::dice::Dice;
use crate::error::named;
use crate::{Buttons, Error, Match};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Random,
    Skilled,
    /// Skilled, with lapses into random play.
    Noisy,
}

impl Policy {
    pub const ALL: [Self; 3] = [Self::Random, Self::Skilled, Self::Noisy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Skilled => "skilled",
            Self::Noisy => "noisy",
        }
    }

    pub fn named(name: &str) -> Result<Self, Error> {
        named("policy", name, &Self::ALL, Self::name)
    }
}

pub(crate) struct Player {
    pub policy: Policy,
    dice: Dice,
    held: Buttons,
    frames_left: usize,
}

impl Player {
    pub fn new(policy: Option<Policy>, mut dice: Dice) -> Self {
        // Drawn in any case, so that naming the drawn policy gives the same game.
        let drawn = dice.pick(&Policy::ALL);
        Self {
            policy: policy.unwrap_or(drawn),
            dice,
            held: Buttons::NONE,
            frames_left: 0,
        }
    }

    /// A random move is held for a while. A new one each frame would only tremble in place.
    pub fn press(&mut self, game: &Match) -> Buttons {
        if self.frames_left == 0 {
            let lapses = match self.policy {
                Policy::Random => true,
                Policy::Skilled => false,
                Policy::Noisy => self.dice.chance(0.12),
            };
            if !lapses {
                return game.skilled();
            }
            self.held = self.dice.pick(game.spec.moves);
            self.frames_left = 1 + self.dice.below(6);
        }
        self.frames_left -= 1;
        self.held
    }
}
