//! `cargo xtask bench`: Limiar and its peers, side by side.

mod setup;

use anyhow::Result;

/// Sets up the benchmark's data and peers under target/bench.
#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) fn run(_: &Arguments) -> Result<()> {
    setup::public_sets()?;
    setup::torch().map(drop)
}
