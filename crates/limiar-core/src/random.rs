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

/// Up to `count` of the numbers below `len`, in order, spread out with no period that data could share.
pub fn spread(len: usize, count: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
    const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
    let count = count.min(len);
    (0..count).map(move |part| {
        let (start, end) = (part * len / count, (part + 1) * len / count);
        let fraction = (part as u64 + 1).wrapping_mul(GOLDEN) >> 32;
        start + ((fraction * (end - start) as u64) >> 32) as usize
    })
}
