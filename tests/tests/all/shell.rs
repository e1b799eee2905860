//! A scratch folder in which commands run as a user would type them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// A path inside the checkout.
pub(crate) fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A folder with `iris.csv`, `wine.csv` and `digits.csv` in it, and `limiar` on the path.
pub(crate) struct Shell {
    folder: TempDir,
    programs: TempDir,
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Shell {
    pub(crate) fn new() -> Self {
        let shell = Self { folder: TempDir::new().unwrap(), programs: TempDir::new().unwrap() };
        symlink(env!("CARGO_BIN_EXE_limiar-under-test"), shell.programs.path().join("limiar"))
            .unwrap();
        shell.copy_in("crates/limiar/data", "");
        shell
    }

    /// Copies the files of one of the checkout's folders into `folder`.
    pub(crate) fn copy_in(&self, source: &str, folder: &str) {
        fs::create_dir_all(self.path(folder)).unwrap();
        for file in fs::read_dir(checkout(source)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), self.path(folder).join(file.file_name())).unwrap();
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a script, which stops at its first failure.
    pub(crate) fn run(&self, script: &str) -> Run {
        let path = format!("{}:{}", self.programs.path().display(), std::env::var("PATH").unwrap());
        let output = Command::new("bash")
            .args(["-euo", "pipefail", "-c", script])
            .current_dir(self.folder.path())
            .env("PATH", path)
            .env("HOME", self.folder.path())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }

    #[track_caller]
    pub(crate) fn ok(&self, script: &str) -> Run {
        let run = self.run(script);
        assert_eq!(run.status, Some(0), "{script}\n{}{}", run.out, run.err);
        run
    }

    #[track_caller]
    pub(crate) fn json(&self, script: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{script} --json")).out).unwrap()
    }

    /// The script must end with `status`, and its error must hold each of `words`.
    #[track_caller]
    pub(crate) fn fails(&self, script: &str, status: i32, words: &[&str]) {
        let run = self.run(script);
        assert_eq!(run.status, Some(status), "{script}\n{}", run.err);
        let error = run.err.split_once("error: ").map_or("", |(_, error)| error);
        for word in words {
            assert!(error.contains(word), "{script}\nno `{word}` in: {}", run.err);
        }
    }
}
