//! The two changes that the tracer makes in a stopped process.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};

use anyhow::{Result, ensure};
use nix::sys::ptrace;
use nix::unistd::Pid;

use super::gate::FOLDER_VARIABLE;
use super::kernel;
use super::observer::{self, Observer};

const WORD: u64 = 8;
const STACK_ALIGNMENT: u64 = 16;

/// Adds the observer to the NODE_OPTIONS of a Node that is stopped at its exec. The error says why it runs unobserved.
///
/// Inheriting the variable would not do: scripts set it anew, launchers clear it, and every program would see it.
pub fn inject(pid: u32, command: &[String], observer: &Observer) -> Result<()> {
    let prefix = format!("{}=", observer::VARIABLE);
    let variables = kernel::strings(pid, "environ");
    let folder =
        variables.iter().find_map(|variable| variable.strip_prefix(format!("{FOLDER_VARIABLE}=").as_bytes()));
    let is_ours = folder.is_none_or(|folder| observer.file.starts_with(OsStr::from_bytes(folder)));
    ensure!(is_ours, "another procstate observes it");
    let index = variables.iter().position(|variable| variable.starts_with(prefix.as_bytes()));
    let own = index.map(|index| OsStr::from_bytes(&variables[index][prefix.len()..]));

    let own_options = own.and_then(OsStr::to_str).unwrap_or_default().split_whitespace();
    let options = command.iter().map(String::as_str).chain(own_options);
    ensure!(!observer::is_refused_by(options), "Node's permission model lets no observer in");
    // Node would end on a file that it cannot read.
    let file = fs::metadata(format!("/proc/{pid}/root{}", observer.file.display()));
    let user = fs::metadata(format!("/proc/{pid}"))?.uid();
    ensure!(file.is_ok_and(|file| file.uid() == user), "it runs as another user, or among other files");

    let variable = [prefix.as_bytes(), observer.options(own).as_bytes(), b"\0"].concat();
    Ok(set_variable(pid, index, &variable)?)
}

/// A new stack holds the count of arguments, and then three lists that each end with zero: the arguments,
/// the variables, and the kernel's pairs. This moves them down, to make room above for one more text.
fn set_variable(pid: u32, replaced: Option<usize>, variable: &[u8]) -> io::Result<()> {
    let tracee = Pid::from_raw(pid.cast_signed());
    let mut registers = ptrace::getregs(tracee)?;
    #[cfg(target_arch = "x86_64")]
    let stack = &mut registers.rsp;
    #[cfg(not(target_arch = "x86_64"))]
    let stack = &mut registers.sp;

    let memory = File::options().read(true).write(true).open(format!("/proc/{pid}/mem"))?;
    let mut reader = BufReader::new(&memory);
    reader.seek(SeekFrom::Start(*stack))?;
    let mut next = || {
        let mut word = [0; WORD as usize];
        reader.read_exact(&mut word).map(|()| u64::from_ne_bytes(word))
    };
    let mut list = |width: usize| {
        let mut words = Vec::new();
        while words.len() < width || words[words.len() - width] != 0 {
            (0..width).try_for_each(|_| next().map(|word| words.push(word)))?;
        }
        io::Result::Ok(words)
    };
    let (arguments, mut variables, pairs) = (list(1)?, list(1)?, list(2)?);

    let index = replaced.unwrap_or_else(|| {
        variables.push(0);
        variables.len() - 2
    });
    *stack = (*stack - WORD - variable.len() as u64) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    variables[index] = *stack + WORD * (arguments.len() + variables.len() + pairs.len()) as u64;
    let words = [arguments, variables, pairs].concat().into_iter().flat_map(u64::to_ne_bytes);
    memory.write_all_at(&words.chain(variable.iter().copied()).collect::<Vec<_>>(), *stack)?;
    Ok(ptrace::setregs(tracee, registers)?)
}

/// The thread must be stopped at a system call.
pub fn fail_write_to_stderr(thread: u32) -> io::Result<()> {
    let tracee = Pid::from_raw(thread.cast_signed());
    let mut registers = ptrace::getregs(tracee)?;
    #[cfg(target_arch = "x86_64")]
    let (call, descriptor) = (registers.orig_rax, &mut registers.rdi);
    #[cfg(not(target_arch = "x86_64"))]
    let (call, descriptor) = (registers.regs[8], &mut registers.regs[0]);
    if call == libc::SYS_write as u64 && *descriptor == libc::STDERR_FILENO as u64 {
        *descriptor = u64::MAX;
        ptrace::setregs(tracee, registers)?;
    }
    Ok(())
}
