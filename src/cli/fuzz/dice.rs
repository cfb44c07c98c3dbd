//! Random choices that stay the same for a seed on every machine.
//!
//! ChaCha's stream is fixed by its specification. `rand`'s ranges and weights make no such promise.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, case: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut stream = ChaCha8Rng::from_seed(key);
        stream.set_stream(case);
        Self(stream)
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.0.next_u32() % (high - low + 1)
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.between(0, 99) < chance
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.between(1, items.len() as u32) as usize - 1].clone()
    }

    pub fn weighted<T: Copy>(&mut self, items: &[(T, u32)]) -> T {
        let tickets: Vec<T> =
            items.iter().flat_map(|&(item, weight)| std::iter::repeat_n(item, weight as usize)).collect();
        self.pick(&tickets)
    }
}
