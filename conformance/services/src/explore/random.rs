//! Random choices that are the same for one seed on every platform.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    /// Each episode has its own generator, so it can be drawn without drawing the episodes before it.
    pub fn new(seed: u64, episode: u64) -> Self {
        let base: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        Self(Xoshiro256PlusPlus::seed_from_u64(base.wrapping_add(episode)))
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.0.random_ratio(percent, 100)
    }

    /// A number from `low` to `high`, inclusive.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        self.0.random_range(low..=high)
    }

    /// One of the options, which must not be empty.
    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.between(0, options.len() - 1)].clone()
    }

    pub fn any<T>(&mut self, options: impl IntoIterator<Item = T>) -> Option<T> {
        let mut options = Vec::from_iter(options);
        let last = options.len().checked_sub(1)?;
        Some(options.swap_remove(self.between(0, last)))
    }

    pub fn weighted<T: Clone>(&mut self, options: &[(usize, T)]) -> T {
        let tickets = options.iter().flat_map(|(weight, option)| std::iter::repeat_n(option, *weight));
        self.pick(&Vec::from_iter(tickets)).clone()
    }

    /// Keeps each option with a probability of `percent`.
    pub fn some<T>(&mut self, options: impl IntoIterator<Item = T>, percent: u32) -> Vec<T> {
        options.into_iter().filter(|_| self.chance(percent)).collect()
    }
}
