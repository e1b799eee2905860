//! The tests that span crates. Those that run the program do so from a POSIX shell.

#![cfg(unix)]

mod cluster;
mod damage;
mod dual_perceptron;
mod format_1;
mod libsvm;
mod manual;
mod outputs;
mod pictures;
mod pipeline;
mod program;
mod registry;
mod search;
mod shell;
