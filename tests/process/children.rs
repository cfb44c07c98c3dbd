//! Native children, beside libuv's and under faults.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::rc::Rc;

use procstate::{Child, ChildStatus, Command, Event, Process, Signal, Stdio};
use rustix::process::{Pid, WaitIdOptions, WaitOptions, waitpid};

use crate::harness::{js, load_if_asked, variant};
use crate::support::Run;
use crate::system;

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn report(process: Process, command: &Command) -> Child {
    process.spawn(command, |status| say!("{status:?}")).unwrap()
}

fn await_end(child: &Child) {
    system::await_child(child.id(), WaitIdOptions::EXITED);
}

cases! {
    fn each_side_gets_the_statuses_of_its_own(process) {
        let statuses = Rc::new(RefCell::new(Vec::new()));
        for code in 0..30 {
            if code == 15 {
                js("const { spawn, spawnSync } = require('child_process');
                    const right = [];
                    for (let i = 100; i < 130; i++) spawn('sh', ['-c', `exit ${i}`]).on('exit', (code) => right.push(code === i));
                    log(spawnSync('sh', ['-c', 'kill $$']).signal);
                    process.on('exit', () => log('island', right.filter(Boolean).length))")?;
            }
            let statuses = Rc::clone(&statuses);
            let on_exit = move |status| statuses.borrow_mut().push(status == ChildStatus::Exited(code));
            process.spawn(&shell(&format!("exit {code}")), on_exit)?;
        }
        process.on(Event::Exit, move |_| say!("native {}", statuses.borrow().iter().filter(|right| **right).count()))?;
    } => |program| program.prints(&["SIGTERM", "island 30", "native 30"]);

    fn children_of_both_sides_and_signals_keep_nodes_order(process) {
        process.island().load()?;
        process.on(Signal::HUP, |_| say!("before"))?;
        process.on(Signal::INT, |_| say!("after"))?;
        process.raise(Signal::HUP)?;
        await_end(&report(process, &shell("exit 1")));
        let pid = js("return require('child_process').spawn('sh', ['-c', 'exit 2'], { stdio: 'ignore' })
            .on('exit', (code) => log('island', code)).pid")?;
        system::await_child(pid.as_u64().unwrap() as u32, WaitIdOptions::EXITED);
        await_end(&report(process, &shell("exit 3")));
        process.raise(Signal::INT)?;
    } => |program| program.prints(&["before", "Exited(1)", "island 2", "Exited(3)", "after"]);

    fn a_batch_is_reaped_first_and_reported_in_spawn_order(process) {
        load_if_asked(process)?;
        let last = Rc::new(RefCell::new(None::<Child>));
        let known = Rc::clone(&last);
        let first = process.spawn(Command::new("sleep").arg("300"), move |status| {
            say!("{status:?}, the other lives: {:?}", known.borrow().as_ref().unwrap().kill(Signal::KILL).unwrap());
            process.next_tick(|| say!("tick"));
        })?;
        await_end(last.borrow_mut().insert(report(process, &shell("exit 7"))));
        assert!(first.kill(Signal::realtime(3)?)?);
        await_end(&first);
    } => |program| program.always_prints(&["Signaled(SIGRTMIN+3), the other lives: false", "tick", "Exited(7)"]);

    fn a_child_starts_with_clean_dispositions_and_mask(process) {
        system::ignore(Signal::HUP);
        nix::sys::signal::SigSet::from(nix::sys::signal::SIGTERM).thread_block().unwrap();
        process.on(Signal::INT, |_| ())?;
        process.spawn(Command::new("grep").args(["-E", "^Sig(Blk|Ign)", "/proc/self/status"]), |_| ())?;
    } => |program| {
        // A child inherits the C library's signal 32, which this test's own start has left ignored.
        let script = r"child_process.spawnSync('grep', ['^SigIgn', '/proc/self/status'], {stdio: 'inherit'})";
        let node = std::process::Command::new(crate::support::installation().node).args(["-e", script]).run();
        program.prints(&["SigBlk:\t0000000000000000", node.exits(0).stdout.trim_end()])
    };

    fn nodes_startup_state_keeps_inherited_descriptors_from_children(process) {
        process.adopt_node_startup()?;
        process.spawn(&shell("ls /proc/$$/fd"), |_| ())?;
    } => |program| {
        let with_descriptors = |command: &std::process::Command| {
            let mut bash = std::process::Command::new("bash");
            bash.args(["-c", r#"exec "$@" 9<&0 15<&0 16<&0 17<&0 40<&0"#, "bash"]);
            bash.arg(command.get_program()).args(command.get_args());
            bash.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).run().exits(0).stdout
        };
        let script = "child_process.execSync('ls /proc/$$/fd', {stdio: 'inherit'})";
        let on_node = with_descriptors(std::process::Command::new(crate::support::installation().node).args(["-e", script]));
        assert!(on_node.contains("40\n") && !on_node.contains("17\n"), "{on_node}");
        assert_eq!(with_descriptors(&program.command()), on_node);
    };

    fn pipes_environment_folder_and_session_are_set(process) {
        let mut command = shell(r#"read -r line; echo "$line $PWD $ODD ${HOME-no home}"; cut -d' ' -f6 /proc/$$/stat >&2"#);
        command.env_clear().env("ODD", "a 'b' $c").env("PATH", "/usr/bin:/bin").current_dir("/usr").new_session();
        let child = process.spawn(command.stdin(Stdio::Pipe).stdout(Stdio::Pipe).stderr(Stdio::Pipe), |_| ())?;
        let (id, mut text) = (child.id(), String::new());
        writeln!(std::fs::File::from(child.stdin.unwrap()), "hello")?;
        std::fs::File::from(child.stdout.unwrap()).read_to_string(&mut text)?;
        std::fs::File::from(child.stderr.unwrap()).read_to_string(&mut text)?;
        say!("{}", text.replace(&id.to_string(), "own session").trim());
    } => |program| program.prints(&["hello /usr a 'b' $c no home", "own session"]);

    fn a_failed_spawn_names_the_program_and_holds_nothing(process) {
        let mut elsewhere = Command::new("sh");
        elsewhere.env("PATH", "/nowhere");
        for command in [Command::new("/no such/program"), Command::new("/dev/null"), shell("nul\0"), elsewhere] {
            say!("{}", process.spawn(&command, |_| say!("never")).unwrap_err());
        }
    } => |program| program.prints(&[
        "cannot start /no such/program: No such file or directory (os error 2)",
        "cannot start /dev/null: Permission denied (os error 13)",
        "cannot start sh: data provided contains a nul byte",
        "cannot start sh: No such file or directory (os error 2)",
    ]);

    fn statuses_arrive_without_a_pidfd(process) {
        let mut child = None;
        let mut start = || child = Some(report(process, shell("read x; exit 4").stdin(Stdio::Pipe)));
        match &*variant() {
            "no descriptors" => {
                let _files = system::use_up_descriptors();
                let refused = process.spawn(shell("").stdin(Stdio::Pipe), |_| ()).unwrap_err();
                assert!(refused.to_string().contains("Too many open files"));
                report(process, &shell("exit 4"));
            }
            "missing" => {
                system::refuse_system_call(libc::SYS_pidfd_open, libc::ENOSYS);
                start();
            }
            _ => {
                system::refuse_system_call(libc::SYS_pidfd_open, libc::EPERM);
                start();
                // libuv takes SIGCHLD for a spawn, and resets it afterwards.
                js("require('child_process').spawnSync('true')")?;
            }
        }
        process.set_immediate(move || drop(child));
        process.on(Event::Exit, |_| say!("SIGCHLD {}", system::handler_of(Signal::CHLD)))?;
    } => |program| for variant in ["no descriptors", "missing", "refused"] {
        program.with(variant).prints(&["Exited(4)", "SIGCHLD 0"]);
    };

    fn an_ignored_sigchld_loses_no_status_and_stays_ignored(process) {
        load_if_asked(process)?;
        // Before Linux 6.15, a pidfd cannot be asked for a status that the kernel threw away.
        let missing = if variant() == "old kernel" { libc::SYS_ioctl } else { libc::SYS_pidfd_open };
        system::refuse_system_call(missing, libc::ENOSYS);
        system::ignore(Signal::CHLD);
        assert!(process.spawn(&Command::new("/nowhere"), |_| ()).is_err());
        assert_eq!(system::handler_of(Signal::CHLD), libc::SIG_IGN);
        await_end(&report(process, &shell("exit 5")));
        process.on(Event::Exit, |_| say!("{}", system::handler_of(Signal::CHLD) == libc::SIG_IGN))?;
    } => |program| {
        program.always_prints(&["Exited(5)", "true"]);
        program.with("old kernel").prints(&["Exited(5)", "true"]);
    };

    fn a_child_that_someone_else_reaps_is_still_reported(process) {
        if variant() == "no pidfd" {
            system::refuse_system_call(libc::SYS_pidfd_open, libc::ENOSYS);
        }
        let child = report(process, &shell("exit 6"));
        rustix::io::retry_on_intr(|| waitpid(Pid::from_raw(child.id() as i32), WaitOptions::empty())).unwrap();
    } => |program| {
        let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
        let version: Vec<u32> = release.split(['.', '-']).take(2).map(|part| part.parse().unwrap()).collect();
        program.prints(&[if version >= vec![6, 15] { "Exited(6)" } else { "Lost" }]);
        program.with("no pidfd").prints(&["Lost"]);
    };

    fn a_dropped_handle_leaves_no_zombie(process) {
        let pid = report(process, &shell("exit 8")).id();
        process.on(Event::Exit, move |_| say!("{}", std::fs::exists(format!("/proc/{pid}")).unwrap()))?;
    } => |program| program.prints(&["Exited(8)", "false"]);

    fn stopping_and_continuing_is_not_an_end(process) {
        if variant() == "no pidfd" {
            system::refuse_system_call(libc::SYS_pidfd_open, libc::ENOSYS);
        }
        let child = report(process, &shell("kill -STOP $$; exit 9"));
        system::await_child(child.id(), WaitIdOptions::STOPPED);
        process.set_immediate(move || say!("continued: {:?}", child.kill(Signal::CONT).unwrap()));
    } => |program| for variant in ["pidfd", "no pidfd"] {
        program.with(variant).prints(&["continued: true", "Exited(9)"]);
    };

    fn an_unrefd_child_does_not_hold_the_loop(process) {
        load_if_asked(process)?;
        let child = report(process, Command::new("cat").stdin(Stdio::Pipe).stdout(Stdio::Null).stderr(Stdio::Null));
        child.set_ref(false);
        process.on(Event::Exit, move |_| say!("{:?}", child.kill(Signal::KILL).unwrap()))?;
    } => |program| program.always_prints(&["true"]);

    fn a_sigchld_listener_survives_libuvs_spawns(process) {
        let heard = process.on(Signal::CHLD, |_| say!("SIGCHLD"))?;
        js("require('child_process').spawnSync('true')")?;
        process.set_immediate(move || {
            process.spawn(&shell("exit 1"), move |status| {
                say!("{status:?}");
                process.off(Signal::CHLD, &heard)?;
                say!("{}", system::handler_of(Signal::CHLD));
                js("require('child_process').spawn('true').on('exit', (code) => log('island', code))").map(drop)
            }).map(drop)
        });
    } => |program| program.prints(&["SIGCHLD", "SIGCHLD", "Exited(1)", "0", "island 0"]);

    fn a_signal_straight_after_a_fork_or_a_raw_clone_kills_the_child(process) {
        process.on(Signal::TERM, |_| say!("the parent heard it"))?;
        for raw in [false, true] {
            let killed = (0..100).filter(|_| system::signal_new_child(raw, Signal::TERM) == Some(Signal::TERM.number()));
            say!("{}", killed.count());
        }
    } => |program| program.prints(&["100", "100"]);

    // Ctrl-C reaches the whole group, and the child may be dead before the parent runs again.
    fn a_signal_that_is_pending_beside_a_childs_end_is_heard_first(process) {
        process.on(Signal::INT, |_| say!("SIGINT"))?;
        let script = "kill -STOP $PPID; until grep -q '^State:.T' /proc/$PPID/status; do :; done; kill -INT $PPID
            (until grep -q '^State:.Z' /proc/$$/status; do :; done; kill -CONT $PPID) &";
        let mut child = report(process, shell(&format!("read go; {script}")).stdin(Stdio::Pipe));
        child.stdin = None;
    } => |program| program.prints(&["SIGINT", "Exited(0)"]);
}
