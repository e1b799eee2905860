//! The `limiar` program. Its code is a library only so that the workspace's tests can build it.

fn main() -> std::process::ExitCode {
    limiar_cli::main()
}
