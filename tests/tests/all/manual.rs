//! Runs the shell examples of every page, in order, in one folder for each page.
//!
//! A `sh` block is a script that must succeed. In a `console` block, lines after `$ ` are commands,
//! and the others must be in what they print, digits and spacing aside; `…` stands for lines left
//! out. A block marked `sh no_run` needs something that the tests lack.

use std::fs;
use std::path::Path;

use crate::shell::Shell;

include!(concat!(env!("OUT_DIR"), "/shell_tests.rs"));

/// Stands in for Cargo with the programs that are already built. Building, installing and testing
/// are what led here, the benchmark needs its peers, and the demos have tests of their own.
const CARGO: &str = r#"
cargo() {
    case "$1 ${2-}" in
        "xtask bench" | "xtask demo") xtask "$2" --help ;;
        xtask*) "$@" ;;
        run*) while [ "$1" != -- ]; do shift; done; shift; limiar "$@" ;;
        add* | build* | doc* | install* | test*) ;;
        *) echo "the tests cannot run cargo $1" >&2; return 1 ;;
    esac
}
xtask() {
    local built=$(dirname "$(readlink "$(command -v limiar)")")/xtask
    [ -x "$built" ] || { echo "xtask is not built; use cargo test --workspace" >&2; return 1; }
    "$built" "$@"
}
"#;

fn check_page(page: &str) {
    let text = fs::read_to_string(page).unwrap();
    let shell = Shell::new();
    shell.copy_in("crates/limiar/data", "crates/limiar/data");
    for (index, part) in text.split("```").enumerate() {
        match (index % 2, part.split_once('\n')) {
            (0, _) => check_links(Path::new(page), part),
            (_, Some(("sh" | "bash" | "shell", script))) => {
                drop(shell.ok(&format!("{CARGO}{script}")))
            }
            (_, Some(("console", session))) => check_session(&shell, session),
            _ => {}
        }
    }
}

fn check_session(shell: &Shell, session: &str) {
    for exchange in format!("\n{session}").split("\n$ ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let run = shell.run(&format!("{CARGO}{command}"));
        let printed = run.err + &run.out;
        assert_eq!(run.status != Some(0), shown.contains("error: "), "{command}\n{printed}");
        for line in shown.lines().filter(|line| line.trim() != "…") {
            let found = printed.lines().any(|printed| outline(printed) == outline(line));
            assert!(found || line.is_empty(), "{command}\ndoes not print: {line}\n{printed}");
        }
    }
}

/// A line without what may differ from one run or processor to the next.
fn outline(line: &str) -> String {
    line.replace(|c: char| c.is_ascii_digit() || c.is_whitespace(), "")
}

fn check_links(page: &Path, prose: &str) {
    for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
        let local = !link.is_empty() && !link.contains(':');
        assert!(!local || page.with_file_name(link).exists(), "{page:?} links to a missing {link}");
    }
}
