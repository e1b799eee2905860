//! Seeded randomness that is the same on every platform and at every thread count.

use rand::SeedableRng;

/// The generator behind every seeded choice. Unlike `StdRng`, its output is fixed for good.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// The generator for `seed`.
pub fn generator(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}

/// A seed of its own for the `part`-th fold, class or restart, so that parts can run in any order.
pub fn derive_seed(seed: u64, part: usize) -> u64 {
    use rand::Rng;
    let base = generator(seed).next_u64();
    generator(base.wrapping_add(part as u64)).next_u64()
}
