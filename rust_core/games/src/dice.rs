use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};

/// A cipher's stream, so that the draws seen in a context tell nothing of those to come.
pub(crate) struct Dice(ChaCha20Rng);

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Game,
    Player,
    Staging,
}

impl Dice {
    pub fn new(game: &str, seed: u128, attempt: u32, purpose: Purpose) -> Self {
        let mut key = [0; 32];
        key[..16].copy_from_slice(&seed.to_le_bytes());
        key[16..20].copy_from_slice(&attempt.to_le_bytes());
        key[20] = purpose as u8;
        for (byte, letter) in key[21..].iter_mut().zip(game.bytes()) {
            *byte = letter;
        }
        Self(ChaCha20Rng::from_seed(key))
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        let unit = (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32;
        least + unit * (most - least)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    pub fn sign(&mut self) -> f32 {
        self.pick(&[-1.0, 1.0])
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
