//! `limiar completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  limiar completions bash > ~/.local/share/bash-completion/completions/limiar
  limiar completions fish > ~/.config/fish/completions/limiar.fish";

/// Print the script that completes this program's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // The generator panics if it cannot write, as into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "limiar", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
