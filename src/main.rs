//! The `legger` command.

fn main() -> std::process::ExitCode {
    legger::main()
}
