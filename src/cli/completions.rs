//! `procstate completions`.

use clap_complete::Shell;

use crate::support::status::Status;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(procstate completions bash)
  procstate completions fish > ~/.config/fish/completions/procstate.fish")]
pub struct Args {
    /// The shell to write the script for
    shell: Shell,
}

pub fn main(args: Args, mut cli: clap::Command) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "procstate", &mut script);
    anstream::print!("{}", String::from_utf8(script)?);
    Ok(Status::Success)
}
