//! Runs each case's program in a new process, and its check in this one.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use libtest_mimic::{Arguments, Trial};
use procstate::{Arg, Process, Signal, Thrown};
use serde_json::{Value, json};

use crate::support::{Ran, Run, installation, repo};

const PROGRAM: &str = "PROCSTATE_TEST_PROGRAM";
const VARIANT: &str = "PROCSTATE_TEST_VARIANT";

pub type Done = Result<(), Thrown>;

pub struct Case {
    pub name: &'static str,
    pub program: fn() -> Done,
    pub check: fn(Program),
}

/// `fn name(process) { main body } => |program| check;` The loop runs after the body.
macro_rules! cases {
    ($(fn $name:ident($($process:ident)?) $body:block => $check:expr;)*) => {
        pub const CASES: &[$crate::harness::Case] = &[$($crate::harness::Case {
            name: concat!(module_path!(), "::", stringify!($name)),
            program: || {
                $(let $process = procstate::Process::current()?;)?
                $body
                #[allow(unreachable_code)]
                Ok(())
            },
            check: |program| {
                let check: fn($crate::harness::Program) -> _ = $check;
                check(program);
            },
        }),*];
    };
}

/// A line through the ordered writer.
macro_rules! say {
    ($($format:tt)*) => {{
        use std::io::Write;
        writeln!(procstate::Process::current().unwrap().stdout(), $($format)*).unwrap()
    }};
}

#[derive(Clone, Copy)]
pub struct Program {
    name: &'static str,
    variant: &'static str,
}

impl Program {
    /// The program reads it with `variant()`.
    pub fn with(self, variant: &'static str) -> Self {
        Self { variant, ..self }
    }

    pub fn command(self) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(PROGRAM, self.name).env(VARIANT, self.variant).env_remove("PROCSTATE_TRACE");
        command.stdin(Stdio::null());
        command
    }

    pub fn run(self) -> Ran {
        self.command().run()
    }

    /// Ends with status 0 and this output.
    #[track_caller]
    pub fn prints(self, lines: &[&str]) {
        self.run().exits(0).prints(lines);
    }

    /// Runs `check` with Node never loaded, and with Node loaded by `load_if_asked`.
    pub fn with_and_without_node(self, check: impl Fn(Self)) {
        check(self);
        check(self.with("loaded"));
    }

    /// Prints this, with and without Node.
    pub fn always_prints(self, lines: &[&str]) {
        self.with_and_without_node(|program| program.prints(lines));
    }

    /// Reads stdout only once the program has said "full" on stderr.
    pub fn run_with_slow_reader(self) -> Ran {
        let mut child = self.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = [0; 5];
        child.stderr.as_mut().unwrap().read_exact(&mut said).unwrap();
        assert_eq!(String::from_utf8_lossy(&said), "full\n");
        child.wait_with_output().unwrap().into()
    }
}

pub trait Expect {
    fn prints(self, lines: &[&str]) -> Self;
    fn dies_by(self, signal: Signal) -> Self;
}

impl Expect for Ran {
    #[track_caller]
    fn prints(self, lines: &[&str]) -> Self {
        assert_eq!(self.stdout.lines().collect::<Vec<_>>(), lines, "{self}");
        self
    }

    #[track_caller]
    fn dies_by(self, signal: Signal) -> Self {
        assert_eq!(self.status.signal(), Some(signal.number()), "{self}");
        self
    }
}

pub fn variant() -> String {
    std::env::var(VARIANT).unwrap_or_default()
}

pub fn load_if_asked(process: Process) -> Done {
    if variant() == "loaded" {
        process.island().load()?;
    }
    Ok(())
}

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn fixture(name: &str) -> String {
    repo("tests/fixtures/island").join(name).to_str().unwrap().to_owned()
}

/// Runs a function body in the island. It sees `require`, `log` and `args`.
pub fn js(body: &str) -> Result<Value, Thrown> {
    js_with(body, [])
}

pub fn js_with(body: &str, arguments: impl IntoIterator<Item = Arg>) -> Result<Value, Thrown> {
    let arguments = std::iter::once(json!(body).into()).chain(arguments);
    Process::current()?.island().call_sync(&fixture("evaluate.cjs"), "evaluate", arguments)
}

pub fn main(groups: &[&'static [Case]]) {
    let mut cases = groups.iter().copied().flatten();
    if let Ok(name) = std::env::var(PROGRAM) {
        crate::system::end_if_stuck();
        (cases.find(|case| case.name == name).unwrap().program)().unwrap();
        Process::current().unwrap().run();
    }
    let trials = cases.map(|case| {
        Trial::test(case.name.trim_start_matches("process::"), move || {
            // Here, so that no program's output or children include the set-up's.
            installation().bridge().unwrap();
            (case.check)(Program { name: case.name, variant: "" });
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
