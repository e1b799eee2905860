//! Where `-o` sends its output.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use limiar::OutputFile;
use same_file::Handle;

use crate::exit::Usage;

/// A file that is replaced only once its new contents are whole, or standard output.
pub(crate) struct Destination {
    name: String,
    file: Option<OutputFile>,
}

impl Destination {
    /// Opens `path`, so that a mistake in it shows before any work is done. No path, or `-`, is
    /// standard output. It may not be one of the `inputs`.
    pub(crate) fn open(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let path = path.filter(|&path| !is_dash(path) && path != "/dev/stdout");
        let name = path.map_or("standard output".into(), |path| path.display().to_string());
        let target = path.map_or_else(|| regular(Handle::stdout()), identity);
        if target.is_some() && inputs.iter().any(|input| identity(input) == target) {
            bail!(Usage(format!("{name} is also an input; write the output to another file")));
        }
        let file = path.map(OutputFile::create).transpose();
        Ok(Self { file: file.with_context(|| format!("cannot write {name}"))?, name })
    }

    pub(crate) fn is_standard_output(&self) -> bool {
        self.file.is_none()
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Lets `write` fill it, and then puts it in place.
    pub(crate) fn save<E>(self, write: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<()>
    where
        anyhow::Error: From<E>,
    {
        let mut buffer = BufWriter::new(self);
        write(&mut buffer)?;
        buffer.into_inner().map_err(io::IntoInnerError::into_error)?.commit()
    }

    fn commit(mut self) -> Result<()> {
        self.flush()?;
        let committed = self.file.map_or(Ok(()), OutputFile::commit);
        committed.with_context(|| format!("cannot write {}", self.name))
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.file {
            Some(file) => file.write(bytes),
            None => io::stdout().write(bytes),
        };
        written.map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(|error| self.named(error))
    }
}

pub(crate) fn is_dash(path: &Path) -> bool {
    path == "-"
}

/// What tells a regular file from all others, whatever it is called. `-` is standard input.
fn identity(path: &Path) -> Option<Handle> {
    if is_dash(path) {
        return regular(Handle::stdin());
    }
    // Opening a pipe could wait for ever.
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn regular(handle: io::Result<Handle>) -> Option<Handle> {
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|file| file.is_file()))
}
