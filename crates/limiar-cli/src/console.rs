//! Results on standard output; notices and progress on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use limiar::core::Progress;
use serde_json::Value;

use crate::text::printable;

/// The options that every subcommand takes.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "General")]
pub(crate) struct Console {
    /// The seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,

    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,

    /// Print no notices and no progress
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Console {
    /// Prints the result, in whichever form was asked for.
    pub(crate) fn result(
        &self,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        let result = if self.json { format!("{:#}", json()) } else { printable(text().trim_end()) };
        if result.is_empty() {
            return Ok(());
        }
        writeln!(io::stdout(), "{result}").context("cannot write standard output")
    }

    pub(crate) fn notice(&self, notice: impl Display) {
        if !self.quiet {
            // A closed standard error is no reason to stop.
            let _ = writeln!(io::stderr(), "{}", printable(&notice.to_string()));
        }
    }

    /// Shows on a terminal that `task` is under way, until the bar and its watchers are dropped.
    pub(crate) fn progress(&self, task: impl Into<String>) -> Bar {
        if self.quiet || !io::stderr().is_terminal() {
            return Bar(ProgressBar::hidden());
        }
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let bar =
            bar.with_prefix(task.into()).with_style(style("{spinner} {prefix} {msg} {elapsed}"));
        bar.enable_steady_tick(Duration::from_millis(120));
        Bar(bar)
    }
}

#[derive(Clone)]
pub(crate) struct Bar(ProgressBar);

impl Bar {
    /// Shows how much is done of a task with no known end.
    pub(crate) fn count(&self, done: usize, unit: &str) {
        self.0.set_message(format!("{done} {unit}"));
    }

    /// What a fit calls to move the bar.
    pub(crate) fn watcher(&self) -> impl Fn(Progress) -> ControlFlow<()> + Send + Sync + use<> {
        let bar = self.0.clone();
        move |progress| {
            if !bar.is_hidden() {
                if bar.length().is_none() {
                    bar.set_style(style("{prefix} {bar:30} {pos}/{len} {msg} {elapsed}"));
                }
                bar.set_length(progress.total);
                bar.set_position(progress.done);
                bar.set_message(progress.unit);
            }
            ControlFlow::Continue(())
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}
