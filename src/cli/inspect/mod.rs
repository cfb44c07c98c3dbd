//! `procstate inspect`.

mod snapshot;

use anstream::println;
use anyhow::{Result, ensure};

use self::snapshot::{SignalSet, Snapshot, Thread};
use crate::support::status::Status;
use crate::support::terminal::{self, BOLD, WARN, safe};

/// Show a process's signals, children and zombies as the kernel holds them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  procstate inspect 4242
  procstate inspect $$ --json")]
pub struct Args {
    /// Any process; it is only read
    #[arg(value_parser = clap::value_parser!(i32).range(1..))]
    pid: i32,
    /// Print one JSON document
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<Status> {
    let snapshot = Snapshot::take(args.pid)?;
    if args.json {
        terminal::print_json(&snapshot)?;
    } else {
        print(&snapshot);
    }
    ensure!(
        snapshot.libnode.mapped.is_some(),
        "no permission to read the memory map of process {}, so whether libnode is mapped is unknown; \
         run this as its user or as root",
        snapshot.pid
    );
    Ok(Status::Success)
}

fn row(label: &str, text: impl std::fmt::Display) {
    println!("  {BOLD}{label:<9}{BOLD:#} {text}");
}

/// A set with most signals in it is easier to read by what it lacks.
fn names(set: SignalSet) -> String {
    match (set.names(), set.complement().names()) {
        (held, _) if held.is_empty() => "none".to_owned(),
        (held, lacking) if held.len() > 48 && !lacking.is_empty() => format!("all but {}", lacking.join(" ")),
        (held, _) => held.join(" "),
    }
}

fn print(snapshot: &Snapshot) {
    let Snapshot { pid, name, state, threads, children, libnode, .. } = snapshot;
    println!("{BOLD}{}{BOLD:#}, process {pid}, {state}", safe(name));
    row("caught", names(snapshot.caught));
    row("ignored", names(snapshot.ignored));
    row("pending", names(snapshot.pending));
    print_threads(threads);
    let zombies = children.iter().filter(|child| child.zombie).count();
    row("children", format_args!("{}, zombies {zombies}", children.len()));
    for child in children {
        let style = if child.zombie { WARN } else { anstyle::Style::new() };
        println!("    {style}{} {}, {}{style:#}", child.pid, safe(&child.name), child.state);
    }
    match (&libnode.path, libnode.mapped) {
        (Some(path), _) => row("libnode", format_args!("mapped from {}", safe(path))),
        (None, Some(_)) => row("libnode", "not mapped"),
        (None, None) => row("libnode", "unknown"),
    }
}

/// Threads that block and hold the same signals share their lines.
fn print_threads(threads: &[Thread]) {
    let mut groups: Vec<Vec<&Thread>> = Vec::new();
    for thread in threads {
        let alike = |other: &Thread| (other.blocked, other.pending) == (thread.blocked, thread.pending);
        match groups.iter_mut().find(|group| alike(group[0])) {
            Some(group) => group.push(thread),
            None => groups.push(vec![thread]),
        }
    }
    if let [all] = &groups[..]
        && all[0].pending.names().is_empty()
    {
        row("blocked", names(all[0].blocked));
        return row("threads", threads.len());
    }
    row("threads", threads.len());
    for group in groups {
        let members: Vec<_> =
            group.iter().map(|thread| format!("{} {}", thread.tid, safe(&thread.name))).collect();
        println!("    {}", members.join(", "));
        println!("      blocked {}", names(group[0].blocked));
        println!("      pending {}", names(group[0].pending));
    }
}
