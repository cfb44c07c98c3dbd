//! What a child can be started with, awaiting it, and orphans.

use std::io::Read;

use procstate::{ChildStatus, Command, Event, Process, Signal, Stdio};

use crate::harness::{js, load_if_asked};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

fn stdout_of(process: Process, command: &Command) -> String {
    String::from_utf8(process.block_on(process.output(command)).unwrap().stdout).unwrap()
}

cases! {
    fn a_child_inherits_a_blocking_stdin_from_node(process) {
        crate::harness::js("process.stdin.isTTY")?;
        let mut flags = Command::new("grep");
        process.spawn(flags.args(["-c", "^flags:.*4...$", "/proc/self/fdinfo/0"]), |_| ())?;
    } => |program| {
        let (reader, _open) = std::io::pipe().unwrap();
        crate::harness::Expect::prints(crate::support::Run::run(program.command().stdin(reader)), &["0"])
    };

    fn a_program_is_found_as_node_finds_it(process) {
        let folder = std::env::var("FOLDER").unwrap();
        for (program, path) in [
            ("tool", None), ("true", None), ("tool", Some("bin")), ("tool", Some("denied:bin")), ("tool", Some("denied")),
            ("here", Some("")), ("here", Some("bin:")), ("true", Some("bin")), ("bin/tool", None), ("bin/tool/x", None),
        ] {
            let mut command = Command::new(program);
            command.env_clear().envs(path.map(|path| ("PATH", path))).current_dir(&folder);
            let ours = match process.block_on(async { process.output(&command).await }) {
                Ok(output) => String::from_utf8(output.stdout).unwrap(),
                Err(error) => procstate::Thrown::from(error).code().unwrap().to_owned(),
            };
            let nodes = crate::harness::js_with(
                "const ran = require('child_process').spawnSync(args[0], { cwd: args[1], env: args[2] === null ? {} : { PATH: args[2] } });
                return ran.error?.code ?? String(ran.stdout)",
                [serde_json::json!(program), folder.as_str().into(), path.into()].map(Into::into),
            )?;
            assert_eq!(ours, nodes.as_str().unwrap(), "{program} in {path:?}");
            say!("{}", ours.trim());
        }
    } => |program| {
        let scratch = crate::support::Scratch::new();
        for (file, mode) in [("bin/tool", 0o755), ("here", 0o755), ("denied/tool", 0o644)] {
            let path = scratch.write(file, format!("#!/bin/sh\necho {file}"));
            std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        }
        let mut command = program.command();
        command.env("FOLDER", scratch.path()).env("PATH", scratch.join("bin"));
        let found = ["ENOENT", "", "bin/tool", "bin/tool", "EACCES", "here", "here", "ENOENT", "bin/tool", "ENOTDIR"];
        crate::harness::Expect::prints(crate::support::Run::run(&mut command).exits(0), &found)
    };

    fn output_collects_more_than_a_pipe_holds_and_status_waits(process) {
        load_if_asked(process)?;
        let script = "cat; head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; exit 3";
        let output = process.block_on(process.output(&shell(script)))?;
        say!("{:?} {} {}", output.status, output.stdout.len(), output.stderr.len());
        say!("{:?}", process.block_on(process.status(&shell("echo inherited; kill $$")))?);
        say!("{}", process.block_on(process.status(&Command::new("/nowhere"))).is_err());
    } => |program| program.always_prints(&["Exited(3) 200000 300000", "inherited", "Signaled(SIGTERM)", "true"]);

    fn variables_are_added_and_removed(process) {
        let mut command = shell(r#"echo "$A ${B-none} ${PROCSTATE_TEST_PROGRAM-none}""#);
        command.envs([("A", "1"), ("B", "2")]).env_remove("B").env_remove("PROCSTATE_TEST_PROGRAM");
        say!("{}", stdout_of(process, &command).trim());
    } => |program| program.prints(&["1 none none"]);

    fn extra_descriptors_arrive_even_under_each_others_numbers(process) {
        use std::os::fd::AsRawFd;
        let (null, zero) = (std::fs::File::open("/dev/null")?, std::fs::File::open("/dev/zero")?);
        let (first, second) = (null.as_raw_fd(), zero.as_raw_fd());
        let mut command = shell(&format!("readlink /proc/$$/fd/{first} /proc/$$/fd/{second}"));
        say!("{}", stdout_of(process, command.fd(first, zero).fd(second, null)).trim());
    } => |program| program.prints(&["/dev/zero", "/dev/null"]);

    fn a_child_runs_as_another_user_or_is_refused(process) {
        let mut command = shell("id -u; id -G");
        match process.block_on(process.output(command.uid(65534).gid(65533).current_dir("/"))) {
            Ok(output) => say!("{}", String::from_utf8_lossy(&output.stdout).replace('\n', " ")),
            Err(error) => say!("{error}"),
        }
        assert_eq!(rustix::process::dumpable_behavior().unwrap(), rustix::process::DumpableBehavior::Dumpable);
    } => |program| program.prints(&[match rustix::process::geteuid().is_root() {
        true => "65534 65533 ",
        false => "cannot start sh: Operation not permitted (os error 1)",
    }]);

    fn a_signal_reaches_the_whole_group_that_a_child_leads(process) {
        let mut command = shell("sleep 300 & echo; wait");
        let mut leader = process.spawn(command.process_group(0).stdout(Stdio::Pipe), |status| say!("{status:?}"))?;
        let mut pipe = std::fs::File::from(leader.stdout.take().unwrap());
        pipe.read_exact(&mut [0])?;
        assert!(leader.kill_group(Signal::TERM)?);
        // The end comes only once the grandchild has gone too.
        assert_eq!(pipe.read(&mut [0])?, 0);
    } => |program| program.prints(&["Signaled(SIGTERM)"]);

    fn dropping_a_handle_or_a_future_kills_when_asked(process) {
        let mut command = Command::new("sleep");
        command.arg("300").kill_on_drop(true);
        drop(process.output(&command));
        drop(process.spawn(&command, |status| say!("{status:?}"))?);
    } => |program| program.prints(&["Signaled(SIGKILL)"]);

    fn orphans_are_reaped_and_no_one_elses_status_is_taken(process) {
        process.reap_orphans()?;
        let (ready, told) = std::sync::mpsc::channel();
        let (go, wait) = std::sync::mpsc::channel::<()>();
        let neighbour = std::thread::spawn(move || {
            let mut child = std::process::Command::new("sh").args(["-c", "exit 9"]).spawn().unwrap();
            crate::system::await_child(child.id(), rustix::process::WaitIdOptions::EXITED);
            ready.send(()).unwrap();
            _ = wait.recv();
            child.wait().unwrap().code()
        });
        told.recv().unwrap();
        let orphans = stdout_of(process, &shell("for i in $(seq 20); do (sleep 0.01 & echo $!); done"));
        js("let right = 0;
            for (let i = 0; i < 20; i++) require('child_process').spawn('sh', ['-c', `exit ${i}`]).on('exit', (code) => right += code === i);
            process.on('exit', () => log('island', right))")?;
        assert_eq!(process.block_on(process.status(&shell("exit 4")))?, ChildStatus::Exited(4));
        drop(go);
        say!("{:?}", neighbour.join().unwrap());
        let hold = std::cell::Cell::new(Some(process.hold()));
        let all_gone = move || orphans.lines().all(|pid| !std::fs::exists(format!("/proc/{pid}")).unwrap());
        process.set_interval(crate::harness::ms(5), move || _ = all_gone().then(|| hold.take())).set_ref(false);
        process.on(Event::Exit, |_| say!("no zombie"))?;
    } => |program| program.prints(&["Some(9)", "island 20", "no zombie"]);
}
