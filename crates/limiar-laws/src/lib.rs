//! Property tests for classifiers: [`strategies`] that draw data, and a [`Suite`] of the laws that
//! every learner obeys. Add this crate as a dev-dependency.
//!
//! A learner joins the suite in one line of a test: `limiar_laws::check(MyLearner::new())`.
//! A law of your own is an ordinary property test:
//!
//! ```
//! use limiar_laws::proptest::prelude::*;
//! use limiar_laws::{config, strategies};
//!
//! proptest!(config(32), |(case in strategies::separable(2..40, 1..6))| {
//!     for (row, &class) in case.data.features().rows().zip(case.data.labels()) {
//!         let net = row.dot(&case.separator.normal) + case.separator.bias;
//!         prop_assert_eq!(net > 0.0, class == 1);
//!     }
//! });
//! ```

mod case;
mod compare;
mod laws;
pub mod strategies;
mod subject;
mod suite;

pub use case::Inputs;
pub use laws::Law;
pub use proptest;
use proptest::test_runner::{Config, RngSeed};
pub use suite::{Suite, Violation, check};

/// A proptest configuration that tries the same `cases` on every run, and writes no files.
///
/// The environment variables `PROPTEST_CASES` and `PROPTEST_RNG_SEED` still apply, for a longer
/// search.
pub fn config(cases: u32) -> Config {
    proptest::test_runner::contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        max_shrink_iters: 256,
        ..Config::default()
    })
}
