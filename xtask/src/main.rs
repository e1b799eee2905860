//! `cargo xtask`: the commands that run from a checkout. Each has a module of its own.

mod bench;
mod demo;
mod generate;

use std::path::Path;

use clap::Parser;

/// Limiar's own commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    Generate(generate::Arguments),
    Demo(demo::Arguments),
    Bench(bench::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Bench(arguments) => bench::run(&arguments),
    }
}

/// The top folder of the checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the checkout")
}
