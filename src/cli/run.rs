//! `procstate run`: a Node program in this process, on the core.

use std::ffi::OsString;
use std::path::Path;

use crate::cases::scenario;
use crate::support::status::Status;
use crate::support::terminal;

/// Node's status when it cannot find the program.
const NO_SUCH_PROGRAM: i32 = 1;

/// Run a Node program in this process, on the core; its status is the program's
#[derive(clap::Args)]
#[command(
    override_usage = "procstate run [NODE FLAGS] FILE [ARGS]...",
    after_help = "\
Examples:
  procstate run server.js --port 8080
  procstate run --enable-source-maps main.mjs
  procstate run -p process.version"
)]
pub struct Args {
    /// Node's flags, the program and its arguments, as `node` takes them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_hint = clap::ValueHint::FilePath)]
    words: Vec<OsString>,
}

impl Args {
    /// Takes the words after `run` as they are, where clap would drop a `--`. A lone request for
    /// help is left to clap.
    pub fn untouched(words: &[OsString]) -> Option<Self> {
        let asks_for_help = matches!(words, [word] if word == "--help" || word == "-h");
        (!asks_for_help).then(|| Self { words: words.to_vec() })
    }
}

pub fn main(args: Args) -> anyhow::Result<Status> {
    if let Some(file) = missing_program(&args.words) {
        terminal::error(format_args!(
            "cannot run {}: no such file\nName a JavaScript file, by its full path or from the current folder.",
            file.display()
        ));
        std::process::exit(NO_SUCH_PROGRAM);
    }
    if let [file] = &args.words[..]
        && scenario::is_scenario(Path::new(file))
    {
        match scenario::run(Path::new(file))? {}
    }
    Err(anyhow::Error::msg(procstate::internal::run_node(args.words).to_string()))
}

/// Spares a typo the first-use install and Node's stack trace. Flags can install loaders that find
/// anything, so with flags Node decides.
fn missing_program(words: &[OsString]) -> Option<&Path> {
    let file = words.first()?;
    let has_flags = file.as_encoded_bytes().starts_with(b"-") || std::env::var_os("NODE_OPTIONS").is_some();
    let absent = |ending: &str| {
        let mut name = file.clone();
        name.push(ending);
        Path::new(&name).try_exists().is_ok_and(|exists| !exists)
    };
    (!has_flags && ["", ".js", ".json", ".node"].into_iter().all(absent)).then_some(Path::new(file))
}
