//! No run loses a file.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::shell::Shell;

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let shell = Shell::new();
    shell.ok("limiar train iris.csv -o good; echo old > out");
    shell.ok("(cat iris.csv; echo 1,2,oops,4,setosa) > bad.csv");
    let listing = shell.ok("ls -A").out;
    for (script, status) in [
        ("limiar train bad.csv -o out", 1),
        ("limiar train iris.csv -p c=-1 -o out", 2),
        ("limiar predict good bad.csv -o out", 1),
        // A limit on the size of files fails a write as a full disk does.
        ("trap '' XFSZ; ulimit -f 1; limiar train digits.csv -o out", 1),
        ("trap '' XFSZ; ulimit -f 1; limiar predict good iris.csv -o out", 1),
    ] {
        shell.fails(script, status, &[]);
        assert_eq!((shell.read("out").as_str(), &shell.ok("ls -A").out), ("old\n", &listing));
    }
}

#[test]
fn a_killed_run_leaves_the_old_output() {
    let shell = Shell::new();
    // The rows fill the pipe, so the program is reading them by the time that it is killed.
    shell.ok("limiar train digits.csv -o m; echo old > out; mkfifo rows
        limiar predict m rows -o out & exec 3> rows; cat digits.csv >&3; kill $!; ! wait $!");
    assert_eq!(shell.read("out"), "old\n");
}

#[test]
fn an_input_is_never_overwritten() {
    let shell = Shell::new();
    shell.ok("limiar train wine.csv -o m; ln -s wine.csv soft; ln wine.csv hard; cp m x.range");
    let before = (shell.read("wine.csv"), shell.read("m"));
    for script in [
        "limiar train wine.csv -o ./wine.csv",
        "limiar train wine.csv -o soft",
        "limiar train soft -o hard",
        "limiar train - -o wine.csv < wine.csv",
        "limiar predict m wine.csv -o m",
        "limiar predict m wine.csv >> wine.csv",
        "limiar export m -o m",
        "limiar export x.range -o x",
    ] {
        shell.fails(script, 2, &["also an input"]);
    }
    assert_eq!((shell.read("wine.csv"), shell.read("m")), before);
}

#[test]
fn a_bad_output_is_found_before_the_data_is_read() {
    let shell = Shell::new();
    shell.ok("ln -s loop loop");
    for output in ["nowhere/m", ".", "new/", "loop", "iris.csv/m"] {
        shell.fails(&format!("limiar train absent.csv -o {output}"), 1, &["cannot write", output]);
    }
}

#[test]
fn links_and_permissions_are_kept() {
    let shell = Shell::new();
    shell.ok("umask 027; mkdir real; echo old > real/m; chmod 604 real/m
        ln -s real/m link; ln -s later real/dangling
        for output in link real/dangling; do limiar train iris.csv -o $output; done");
    let mode = |name| fs::metadata(shell.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("real/m"), mode("real/later")), (0o604, 0o640));
    assert!(shell.path("link").is_symlink() && shell.path("real/dangling").is_symlink());
    assert_eq!(shell.read("real/m"), shell.read("real/later"));
}

#[test]
fn devices_and_pipes_are_written_directly() {
    let shell = Shell::new();
    shell.ok("limiar train iris.csv -o m; limiar train iris.csv -o /dev/null");
    for output in ["-", "/dev/stdout"] {
        assert_eq!(shell.ok(&format!("limiar train iris.csv -o {output}")).out, shell.read("m"));
    }
    shell.ok("echo kept > log; limiar predict m iris.csv -o /dev/fd/3 3>> log");
    assert!(shell.read("log").starts_with("kept\nprediction\nsetosa\n"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let shell = Shell::new();
    shell.ok("limiar train iris.csv -o m; (cat iris.csv; for _ in {1..8}; do
        awk 'NR > 1 { for (i = 0; i < 20; i++) print }' iris.csv; done) > long.csv");
    let run = shell.ok("limiar predict m long.csv --quiet | head -n 1");
    assert_eq!((run.out.as_str(), run.err.as_str()), ("prediction\n", ""));
    for command in ["models", "inspect m", "completions bash", "train iris.csv -q -o -"] {
        let closed = "exec 3> >(true); wait $!";
        assert_eq!(shell.ok(&format!("{closed}; limiar {command} >&3")).err, "");
    }
}
