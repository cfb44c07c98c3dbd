//! The `procstate` command, and the layers that only it uses.

mod cases;
mod cli;
mod compile;
mod observe;
mod support;

fn main() -> std::process::ExitCode {
    cli::main()
}
