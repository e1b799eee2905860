//! The `limiar` program: arguments and printing only.

mod commands;
mod console;
mod destination;
mod exit;
mod fitting;
mod reading;
mod scores;
mod searching;
mod sheet;
mod splitting;
mod stopwatch;
mod text;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use commands::Command;
use console::Console;

const EXAMPLES: &str = "\
Examples:
  limiar train iris.csv --holdout 0.2         How well does the default model do?
  limiar train iris.csv -o iris.model         Train on every row, and save
  limiar predict iris.model new.csv           Label new rows
  limiar models svm                           What can be set with -p?

Exit status: 0 done, 1 bad data or a failed fit, 2 bad usage.";

/// Classical pattern classifiers: from a data file to a trusted model
#[derive(Parser)]
#[command(name = "limiar", bin_name = "limiar", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use this many threads [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    #[command(flatten)]
    console: Console,
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    run(Cli::parse()).map_or_else(|error| exit::report(&error), |()| ExitCode::SUCCESS)
}

fn run(cli: Cli) -> Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    cli.command.run(&cli.console)
}
