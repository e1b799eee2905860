//! How an error ends the program.

use std::error::Error as StdError;
use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::text::printable;

/// A mistake in the arguments that the parser cannot see.
#[derive(Debug)]
pub(crate) struct Usage(pub(crate) String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl StdError for Usage {}

/// Prints the error, and gives the exit status.
pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if error.chain().any(is_closed_pipe) {
        return ExitCode::SUCCESS;
    }
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
    ExitCode::from(if error.chain().any(is_usage) { 2 } else { 1 })
}

fn is_closed_pipe(error: &(dyn StdError + 'static)) -> bool {
    let io = match error.downcast_ref() {
        Some(limiar::Error::Io(io)) => Some(io),
        _ => error.downcast_ref::<io::Error>(),
    };
    io.is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
}

fn is_usage(error: &(dyn StdError + 'static)) -> bool {
    error.is::<Usage>()
        || error.downcast_ref().is_some_and(limiar::Error::is_usage)
        || error.downcast_ref().is_some_and(limiar::data::Error::is_usage)
        || matches!(error.downcast_ref(), Some(limiar::core::Error::Parameter { .. }))
}
