//! Writing a file without putting its previous contents at risk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// A file that takes the place of the old one only at [`commit`](Self::commit). Until then a
/// failure, a full disk or an interrupt leaves the old one whole.
///
/// A symbolic link is followed, and the file keeps its permissions. A device or a pipe, such as
/// `/dev/stdout`, cannot be replaced and is written directly.
#[derive(Debug)]
pub struct OutputFile(Target);

#[derive(Debug)]
enum Target {
    Replaced(AtomicWriteFile),
    Direct(File),
}

impl OutputFile {
    /// Starts the file. It fails at once if `path` cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = follow_links(path.as_ref())?;
        // Renaming ignores a file's write protection, so opening it is the test.
        let target = match File::options().append(true).open(&path) {
            Ok(file) if is_descriptor(&path) || !file.metadata()?.is_file() => Target::Direct(file),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(error) if path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(error);
            }
            _ => Target::Replaced(AtomicWriteFile::open(path)?),
        };
        Ok(Self(target))
    }

    /// Puts what was written in place.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Target::Replaced(file) => file.commit(),
            Target::Direct(_) => Ok(()),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Target::Replaced(file) => file.write(bytes),
            Target::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where the links lead, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if is_descriptor(&path) || !path.is_symlink() {
            break;
        }
        path.set_file_name(fs::read_link(&path)?);
    }
    Ok(path)
}

/// Whether it names a file that is already open, perhaps to be appended to.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd")
}
