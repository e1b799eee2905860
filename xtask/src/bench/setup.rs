//! The peers and the public data, installed under `target/bench` when they are first needed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

const DATA_PACKAGES: [&str; 3] = ["dataset-fashion-mnist", "r-cran-mlbench", "r-cran-kernlab"];

/// A path in the folder that holds all that the benchmark installs and writes.
pub(super) fn home(name: &str) -> PathBuf {
    crate::root().join("target/bench").join(name)
}

/// One of the files in `xtask/peers`.
pub(super) fn script(name: &str) -> PathBuf {
    crate::root().join("xtask/peers").join(name)
}

/// The Python that has every peer but PyTorch.
pub(super) fn python() -> Result<PathBuf> {
    let python = home("venv/bin/python");
    once(&home("venv"), |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let install = ["-m", "pip", "install", "--quiet", "--requirement"];
        run(Command::new(&python).args(install).arg(script("requirements.txt")))
    })?;
    Ok(python)
}

/// The Python that has PyTorch, if micromamba is there to install it.
pub(super) fn torch() -> Result<Option<PathBuf>> {
    let folder = home("torch");
    if !is_ready(&folder) && Command::new("micromamba").arg("--version").output().is_err() {
        eprintln!("PyTorch is skipped: it is installed with micromamba, which is not on the PATH");
        return Ok(None);
    }
    once(&folder, |folder| {
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"];
        let packages = ["python=3.11", "pytorch-cpu", "numpy"];
        run(Command::new("micromamba").args(create).arg(folder).args(packages))
    })?;
    Ok(Some(folder.join("bin/python")))
}

/// The folder of the public sets, which has a folder for each.
pub(super) fn public_sets() -> Result<PathBuf> {
    let sets = home("public");
    once(&sets, |sets| {
        let packages = sets.join("packages");
        fs::create_dir_all(&packages)?;
        run(Command::new("apt-get").arg("download").args(DATA_PACKAGES).current_dir(&packages))
            .context("the data comes from Debian's packages; try `apt-get update` first")?;
        for package in fs::read_dir(&packages)?.collect::<io::Result<Vec<_>>>()? {
            run(Command::new("dpkg").arg("-x").arg(package.path()).arg(&packages))?;
        }
        run(Command::new(python()?).arg(script("prepare.py")).arg(&packages).arg(sets))?;
        Ok(fs::remove_dir_all(packages)?)
    })?;
    Ok(sets)
}

/// Lets `make` create `folder`, unless it has done so before. An interrupted try starts afresh.
pub(super) fn once(folder: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if is_ready(folder) {
        return Ok(());
    }
    eprintln!("Setting up {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    make(folder).with_context(|| format!("could not set up {}", folder.display()))?;
    Ok(fs::write(folder.with_added_extension("ready"), "")?)
}

fn is_ready(folder: &Path) -> bool {
    folder.exists() && folder.with_added_extension("ready").exists()
}

/// Runs a tool to its end, with its output among the notices.
pub(super) fn run(command: &mut Command) -> Result<()> {
    let tool = command.get_program().display().to_string();
    let status = command.stdout(io::stderr()).status();
    let status = status.with_context(|| format!("could not start {tool}"))?;
    ensure!(status.success(), "{tool} failed ({status})");
    Ok(())
}
