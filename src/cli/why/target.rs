//! What the words after `why` mean, and what is started for them.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use procstate::internal::Installation;
use rustix::fs::{Access, access};

use crate::cases::runner::{Invocation, Runner};
use crate::cases::{self, Case, Definition, Kind, Program};
use crate::compile::Placement;
use crate::observe::observer::OLDEST_NODE;
use crate::observe::trace::wording::shortened;

const NAME_LENGTH: usize = 100;

pub struct Target {
    /// What the report calls it.
    pub name: String,
    pub invocation: Invocation,
}

impl Target {
    /// Builds the program in the folder `scratch`, if it needs building.
    pub fn prepare(
        words: &[OsString],
        placement: Placement,
        runner: &Runner,
        scratch: &Path,
    ) -> Result<Self> {
        let (first, args) = words.split_first().context("no command was named")?;
        let path = Path::new(first);
        let definition = if path.is_file() { definition_of(&std::path::absolute(path)?)? } else { None };
        let is_typescript = definition
            .as_ref()
            .and_then(Definition::program)
            .is_some_and(|program| program.kind == Kind::TypeScript);
        let flag = placement.flags().next().filter(|_| !is_typescript);
        ensure!(
            flag.is_none(),
            "{} is for a TypeScript file, and {} is not one",
            flag.unwrap_or_default(),
            path.display()
        );

        let invocation = match definition {
            Some(mut definition) => {
                definition.overruling_placement = (placement != Placement::default()).then_some(placement);
                start_of(&definition, runner, scratch)?
            }
            None if is_executable(path) => Invocation::new(std::path::absolute(path)?),
            None => {
                ensure_in_path(path)?;
                let name = shortened(&words.join(OsStr::new(" ")).to_string_lossy(), NAME_LENGTH);
                return Ok(Self { name, invocation: Invocation::new(first).args(args) });
            }
        };
        // A file may be parted from its arguments by `--`.
        let args = args.strip_prefix(&[OsString::from("--")]).unwrap_or(args);
        Ok(Self { name: path.display().to_string(), invocation: invocation.args(args) })
    }
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, Access::EXEC_OK).is_ok()
}

fn find_in_path(name: &Path) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| is_executable(path))
}

fn ensure_in_path(name: &Path) -> Result<()> {
    let is_bare = !name.as_os_str().as_encoded_bytes().contains(&b'/');
    match name.metadata() {
        _ if is_bare && find_in_path(name).is_some() => Ok(()),
        Ok(file) if file.is_file() => {
            bail!(
                "{} is no executable and no case file, and its name ends in none of {}",
                name.display(),
                Kind::listed()
            )
        }
        Ok(_) => bail!("{} is not a file", name.display()),
        Err(_) if is_bare && name.extension().is_none() => {
            bail!("the command {} is not found in PATH", name.display())
        }
        Err(error) => Err(error).with_context(|| format!("cannot read {}", name.display())),
    }
}

/// `None` for a file that has to start by itself.
fn definition_of(path: &Path) -> Result<Option<Definition>> {
    let runs_by_itself =
        || is_executable(path) && Installation::chosen_prefix().is_none() && users_node().is_some();
    Ok(match (Program::at(path), Case::at(path)) {
        (Some(program), _) => Some(Definition::bare(program)),
        (None, Ok(case)) => Some(case.read()?),
        _ if is_node_script(path) && !runs_by_itself() => {
            Some(Definition::bare(Program { path: path.to_owned(), kind: Kind::JavaScript }))
        }
        _ => None,
    })
}

fn start_of(definition: &Definition, runner: &Runner, scratch: &Path) -> Result<Invocation> {
    let program = definition.program();
    if program.is_some_and(|program| program.kind == Kind::JavaScript)
        && let Some(node) = users_node()
    {
        ensure!(is_executable(&node), "PROCSTATE_NODE names no Node: cannot run {}", node.display());
        definition.install_packages(runner)?;
        return definition.on(Invocation::new(node), scratch);
    }
    definition.set_up(runner)?;
    match program {
        Some(Program { path, kind: Kind::TypeScript }) => {
            let flags: Vec<_> = definition.placement()?.flags().chain(["--with-core"]).collect();
            Ok(definition.driving(cases::binary::build(&flags, path, runner, scratch)?))
        }
        _ => definition.subject(runner, scratch),
    }
}

/// The Node that `PROCSTATE_NODE` names, or else the one in `PATH` if the observer can run in it.
fn users_node() -> Option<PathBuf> {
    if let Some(prefix) = Installation::chosen_prefix() {
        return std::path::absolute(prefix.join("bin/node")).ok();
    }
    let node = std::path::absolute(find_in_path(Path::new("node"))?).ok()?;
    let version = Command::new(&node).arg("--version").env_remove("NODE_OPTIONS").output().ok()?.stdout;
    let major: u32 = str::from_utf8(&version).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()?;
    (major >= OLDEST_NODE).then_some(node)
}

/// The commands that npm installs often have no ending.
fn is_node_script(path: &Path) -> bool {
    let mut start = [0; 128];
    let read = std::fs::File::open(path).and_then(|mut file| file.read(&mut start));
    let start = String::from_utf8_lossy(&start[..read.unwrap_or(0)]);
    let interpreter = start.lines().next().and_then(|line| line.strip_prefix("#!"));
    interpreter.is_some_and(|words| words.split([' ', '/']).any(|word| word == "node"))
}
