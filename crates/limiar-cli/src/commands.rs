//! The subcommands, one to a file.

mod cluster;
mod compare;
mod completions;
mod evaluate;
mod export;
mod inspect;
mod models;
mod plot;
mod predict;
mod train;
mod tune;

use anyhow::Result;

use crate::console::Console;
pub(crate) use train::warn_unless_converged;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Train(train::Train),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Tune(tune::Tune),
    Compare(compare::Compare),
    Cluster(cluster::Cluster),
    Inspect(inspect::Inspect),
    Plot(plot::Plot),
    Export(export::Export),
    Models(models::Models),
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Train(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Evaluate(command) => command.run(console),
            Self::Tune(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Cluster(command) => command.run(console),
            Self::Inspect(command) => command.run(console),
            Self::Plot(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Models(command) => command.run(console),
            Self::Completions(command) => command.run(),
        }
    }
}
