//! Lists the pages of the manual, so that a new page is tested without being named anywhere.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut pages = Vec::new();
    for watched in ["README.md", "docs"] {
        println!("cargo::rerun-if-changed=../{watched}");
        find_pages(root.join(watched), &mut pages)?;
    }

    let (mut doctests, mut shell_tests) = (String::new(), String::new());
    for page in pages {
        let stem = page.strip_prefix(&root).unwrap_or(&page).with_extension("");
        let name =
            stem.to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "_").to_lowercase();
        doctests += &format!("#[doc = include_str!({page:?})] mod {name} {{}}\n");
        shell_tests += &format!("#[test] fn {name}() {{ check_page({page:?}); }}\n");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("doctests.rs"), doctests)?;
    fs::write(out.join("shell_tests.rs"), shell_tests)
}

fn find_pages(path: PathBuf, pages: &mut Vec<PathBuf>) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| find_pages(entry?.path(), pages))?;
    } else if path.is_file() && path.extension().is_some_and(|extension| extension == "md") {
        pages.push(path);
    }
    Ok(())
}
