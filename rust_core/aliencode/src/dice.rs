use chacha20::ChaCha20Rng;
use chacha20::rand_core::{Rng, SeedableRng};

/// A cipher's stream, so that what an agent sees of a draw tells nothing of the rest.
pub(crate) struct Dice(ChaCha20Rng);

impl Dice {
    pub fn new(key: [u8; 32]) -> Self {
        Self(ChaCha20Rng::from_seed(key))
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    /// Both ends included.
    pub fn between(&mut self, least: i64, most: i64) -> i64 {
        least + self.below((most - least + 1) as usize) as i64
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// From few letters, so that a given one is often in a text.
    pub fn word(&mut self, shortest: i64, longest: i64) -> String {
        let length = self.between(shortest, longest);
        (0..length)
            .map(|_| char::from(*self.pick(b"aeiklnorstuz")))
            .collect()
    }
}
