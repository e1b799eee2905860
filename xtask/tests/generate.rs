//! The program itself. Cargo builds it for this test, and the manual's examples then run it too.

use std::process::Command;

#[test]
fn generate_writes_a_header_and_the_rows_asked_for() {
    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.args(["generate", "moons", "--rows", "7"]).output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), 1 + 7);
}
