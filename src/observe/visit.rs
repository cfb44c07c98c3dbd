//! Looks at a tree that was started without us, and leaves it running.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use procfs::ProcError;
use procfs::process::{FDTarget, Status};

use super::inspector::{self, Inspector, USUAL_ADDRESS};
use super::kernel::{self, Doing};
use super::report::Report;
use super::signals::{Id, ROOT};
use super::story::Story;
use super::trace::reader::{FORMAT, Reader, VERSION};
use super::tree::{Member, Tree};
use super::{names, observer, question};

/// Node makes this many event loops as it starts, the main one among them.
const LOOPS_AT_START: usize = 3;

/// `root`, and those of `pids` that are not it. One whose parent is not among them counts as the root's.
pub(super) fn members(root: u32, pids: &[u32]) -> BTreeMap<Id, Member> {
    let here = std::env::current_dir().unwrap_or_default();
    let pids: Vec<_> = [root].into_iter().chain(pids.iter().copied().filter(|&pid| pid != root)).collect();
    let member = |(id, &pid): (Id, &u32)| {
        let status = kernel::status(pid);
        let parent = pids[..id as usize]
            .iter()
            .position(|&other| status.as_ref().is_some_and(|status| status.ppid.cast_unsigned() == other));
        let parent = (id != ROOT).then_some(parent.map_or(ROOT, |index| index as Id));
        let command = names::command(&kernel::command_line(pid), &here);
        (id, Member { pid, parent, command, is_node: kernel::is_node(pid), ..Member::default() })
    };
    (ROOT..).zip(&pids).map(member).collect()
}

/// With `use_inspector`, each Node process gets SIGUSR1 if that is safe. Otherwise none gets any signal.
pub fn visit(id: u32, use_inspector: bool) -> Result<Report> {
    let pid = check_access(id)?;
    let mut pids = kernel::descendants(pid);
    pids.retain(|&other| other != std::process::id());
    question::settle(|| Some(pids.iter().copied().chain([pid]).collect()));
    let mut tree = Tree { running: "is running".to_owned(), members: members(pid, &pids), ..Tree::default() };
    tree.name = format!("`{}`", tree[ROOT].command);
    let mut nodes = Vec::new();
    for member in tree.members.values_mut() {
        member.look();
        member.assume_pending();
        if member.is_node && member.live.is_some() {
            member.unobserved = Some("--inspector was not given".to_owned());
            nodes.push((open_inspector(member.pid).is_some(), member));
        }
    }
    while use_inspector && !nodes.is_empty() {
        // A cluster's primary signals its workers, and the first of them then has the port that the rest need.
        let next = nodes.iter().position(|(_, member)| open_inspector(member.pid).is_some()).unwrap_or(0);
        let (was_open, member) = nodes.remove(next);
        member.unobserved = ask(member, was_open).err().map(|error| format!("{error:#}"));
    }
    ensure!(tree[ROOT].live.is_some(), "process {pid} has ended");
    tree.find_writers();
    Ok(Report::new(tree))
}

/// A thread's id stands for its process.
fn check_access(id: u32) -> Result<u32> {
    let read = kernel::process(id).and_then(|process| {
        let status: Status = kernel::parse(&process, "status")?;
        // Anyone may read the status, but not the rest.
        if !status.state.starts_with('Z') {
            process.open_relative("environ")?;
        }
        Ok(status.tgid.cast_unsigned())
    });
    match read {
        Err(ProcError::NotFound(_)) => bail!("there is no process {id}"),
        Err(ProcError::PermissionDenied(_)) => {
            bail!(
                "no permission to read process {id}, which is another user's; run this as that user or as root"
            )
        }
        read => read.with_context(|| format!("cannot read process {id}")),
    }
}

fn open_inspector(pid: u32) -> Option<SocketAddr> {
    let address = inspector::stated_address(pid).ok()?.unwrap_or(USUAL_ADDRESS);
    kernel::listening(pid).contains(&address).then_some(address)
}

/// Otherwise the inspector would open only after we have gone, and stay open.
fn can_be_interrupted(member: &Member) -> bool {
    let is_epoll =
        |target: &FDTarget| matches!(target, FDTarget::AnonInode(name) if name.contains("eventpoll"));
    let loops = kernel::descriptors(member.pid).filter(|fd| is_epoll(&fd.target));
    match member.live.as_ref().map(|live| &live.doing) {
        Some(Doing::Computing | Doing::AwaitingLock) => true,
        // `execSync` waits in a loop of its own.
        Some(&Doing::AwaitingEvents { epoll: Some(epoll) }) => {
            loops.filter(|fd| fd.fd < epoll).count() < LOOPS_AT_START
        }
        _ => false,
    }
}

/// `was_open` says whether its user had opened the inspector, which then stays open.
fn ask(member: &mut Member, was_open: bool) -> Result<()> {
    let address = match open_inspector(member.pid) {
        Some(address) => address,
        None => {
            ensure!(
                can_be_interrupted(member),
                "it is stopped or in a synchronous call, so it got no signal"
            );
            let wanted = inspector::stated_address(member.pid)?.unwrap_or(USUAL_ADDRESS);
            inspector::open(member.pid, wanted)?
                .context("no inspector opened, so a listener of the program took SIGUSR1")?
        }
    };
    let mut inspector = Inspector::connect(address)?;
    let trace = take_census(&mut inspector);
    if !was_open {
        inspector.close_port(member.pid, address)?;
    }
    let trace = format!("{{\"format\":\"{FORMAT}\",\"version\":{VERSION},\"pid\":0}}\n{}", trace?);
    member.learn(&Story::of(|| Reader::new(trace.as_bytes()), true)?);
    Ok(())
}

fn take_census(inspector: &mut Inspector) -> Result<String> {
    let version = inspector.evaluate("parseInt(process.versions.node)")?.as_u64().unwrap_or_default();
    ensure!(
        version >= observer::OLDEST_NODE.into(),
        "Node {version} is older than {}",
        observer::OLDEST_NODE
    );
    inspector.evaluate(&observer::visit())?;
    loop {
        if let Some(trace) = inspector.evaluate(observer::ANSWER)?.as_str() {
            return Ok(trace.to_owned());
        }
        thread::sleep(Duration::from_millis(20));
    }
}
