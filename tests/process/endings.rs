//! Each way for a program with threads to end, after Node has used libraries that have exit handlers.

use std::process::{Stdio, exit};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use procstate::{Error, Event, Process, Remote};

use crate::addon;
use crate::harness::{Expect, Program, js, variant};
use crate::support::{Run, Scratch};
use crate::threads::{begin, evaluate};

const AT_ONCE: usize = 6;

/// Each ending, and the statuses that it may give.
const ENDINGS: [(&str, &[i32]); 8] = [
    ("return", &[0]),
    ("exit here", &[3]),
    ("exit there", &[4]),
    ("signal", &[5]),
    ("panic", &[101]),
    ("shutdown", &[0]),
    ("all at once", &[3, 4, 6]),
    ("return as the loop ends", &[0]),
];

/// The exit listener needs TLS and the addon, which first added their exit handlers long after Node loaded.
const USE_LIBRARIES: &str = "const use = () => (require('tls').createSecureContext(), require(process.env.ADDON).versions());
    use();
    process.on('exit', (code) => (use(), log('island', code))).on('SIGTERM', () => process.exit(5));
    const worker = new (require('worker_threads').Worker)(
        `require(process.env.ADDON).versions(); require('worker_threads').parentPort.on('message', () => {}).postMessage(0)`,
        { eval: true });";

const STAY_BUSY: &str = "const spin = () => { for (const end = Date.now() + 3; Date.now() < end;); require('crypto').randomBytes(9, spin); }; spin()";

fn listen(process: Process) -> procstate::Result<()> {
    process.on(Event::Exit, |code| println!("native {code:?}")).map(drop)
}

/// The delay moves the return across the owner's own ending.
fn return_as_the_loop_ends(round: u64) -> ! {
    let (ending, await_ending) = std::sync::mpsc::channel();
    thread::spawn(move || {
        let process = Process::current().unwrap();
        listen(process).unwrap();
        js(&format!("{USE_LIBRARIES} worker.once('message', () => worker.unref())")).unwrap();
        process.on(Event::BeforeExit, move |_| _ = ending.send(())).unwrap();
        process.run()
    });
    await_ending.recv().unwrap();
    thread::sleep(Duration::from_micros(round * round % 20_011));
    // Rust lets only one thread into its own `exit`, and the owner does not use that.
    exit(0)
}

fn end(ending: &str, round: u64) -> procstate::Result<()> {
    if ending == "return as the loop ends" {
        return_as_the_loop_ends(round);
    }
    let remote = Remote::start()?;
    remote.run(listen).wait()?;
    let load = if round % 2 == 1 { STAY_BUSY } else { "" };
    drop(begin(&remote, &format!("{USE_LIBRARIES} worker.once('message', () => {{ begun(); {load} }})")));
    let exit_there = || remote.run(|process| Ok(process.exit(Some(4))?));
    match ending {
        "return" => exit(0),
        "exit here" => exit(3),
        "exit there" => drop(exit_there().wait()),
        "signal" => {
            rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::TERM).unwrap()
        }
        "shutdown" => exit(remote.shutdown().wait()?),
        "all at once" => {
            thread::spawn(|| crate::system::c_exit(6));
            drop((round % 4 < 2).then(exit_there));
            exit(3)
        }
        _ => panic!("the main thread's own"),
    }
    loop {
        thread::park();
    }
}

/// `scripts/soak` asks for many more rounds. They are taken in turn, so a run that is cut short has some of each.
fn check_every_ending(program: Program) {
    let rounds: usize = std::env::var("PROCSTATE_TEST_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    let (scratch, next) = (Scratch::new(), AtomicUsize::new(0));
    let addon = addon::build(&scratch);
    let check = |run: usize| {
        let (round, (ending, statuses)) = (run / ENDINGS.len(), ENDINGS[run % ENDINGS.len()]);
        let ran = program.with(format!("{ending}, {round}").leak()).command().env("ADDON", &addon).run();
        let status = ran.status.code().filter(|status| statuses.contains(status));
        let status = status.unwrap_or_else(|| panic!("{ending}, round {round}: {ran}"));
        ran.prints(&[&format!("native Code({status})"), &format!("island {status}")]);
        if (run + 1).is_multiple_of(100 * ENDINGS.len()) {
            eprintln!("{} rounds of each ending", round + 1);
        }
    };
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&run| run < rounds * ENDINGS.len());
    thread::scope(|scope| {
        (0..AT_ONCE).for_each(|_| _ = scope.spawn(|| std::iter::from_fn(take).for_each(check)))
    });
}

cases! {
    fn every_way_to_end_runs_the_sequence_once() {
        let variant = variant();
        let (ending, round) = variant.split_once(", ").unwrap();
        end(ending, round.parse().unwrap())?;
    } => check_every_ending;

    fn the_owner_returns_after_an_addon_was_used(process) {
        js(USE_LIBRARIES)?;
        process.set_exit_code(Some(7));
        exit(0);
    } => |program| {
        let scratch = Scratch::new();
        program.command().env("ADDON", addon::build(&scratch)).run().exits(7).prints(&["island 7"])
    };

    fn another_thread_exits_while_the_owner_reads_a_c_stream(process) {
        process.island().load()?;
        crate::system::print_through_c(c"buffered\n");
        thread::spawn(|| exit(3));
        crate::system::read_through_c();
        println!("never");
    } => |program| {
        let (reader, _open) = std::io::pipe().unwrap();
        program.command().stdin(Stdio::from(reader)).run().exits(3).prints(&["buffered"])
    };

    fn a_start_beside_or_after_a_shutdown_works_or_is_refused() {
        let remote = Remote::start()?;
        evaluate(&remote, "").wait()?;
        let try_one = || Remote::start()?.run(|_| Ok(())).wait();
        let others = [(); 4].map(|()| thread::spawn(move || std::iter::repeat_with(try_one).find_map(Result::err)));
        let stopped = remote.shutdown();
        assert!(matches!(Remote::start(), Err(Error::ShutDown)));
        println!("{}", stopped.wait()?);
        assert!(matches!(Remote::start(), Err(Error::ShutDown)));
        assert!(others.into_iter().all(|other| matches!(other.join().unwrap(), Some(Error::ShutDown))));
        exit(0);
    } => |program| program.prints(&["0"]);
}
