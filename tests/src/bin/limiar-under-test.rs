//! The program, built here because Cargo gives tests only their own package's binaries.

fn main() -> std::process::ExitCode {
    limiar_cli::main()
}
