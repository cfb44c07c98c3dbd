//! Other people's handlers beside the core's.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use procstate::{Listener, Process, Signal};
use tokio::signal::unix::{SignalKind, signal};

use crate::harness::{Expect, js, variant};
use crate::system;

const SIGNAL: Signal = Signal::USR2;

/// Installs a library's handler. The result waits until it has seen one more signal.
fn install(library: &str) -> Box<dyn FnMut()> {
    if library == "tokio" {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().unwrap();
        let mut deliveries = runtime.block_on(async { signal(SignalKind::user_defined2()).unwrap() });
        return Box::new(move || runtime.block_on(deliveries.recv()).unwrap());
    }
    let flag = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGNAL.number(), Arc::clone(&flag)).unwrap();
    Box::new(move || assert!(flag.swap(false, Ordering::SeqCst)))
}

fn listen(process: Process) -> Listener {
    process.on(SIGNAL, |_| say!("core")).unwrap()
}

fn raise(process: Process) {
    process.raise(SIGNAL).unwrap();
    process.dispatch();
}

cases! {
    fn tokio_and_signal_hook_work_in_either_order(process) {
        let variant = variant();
        let (library, order) = variant.split_once(' ').unwrap();
        let early = (order == "second").then(|| listen(process));
        let mut await_library = install(library);
        let mut round = |name| {
            raise(process);
            await_library();
            say!("{name}");
        };
        let listener = early.unwrap_or_else(|| listen(process));
        round("both");
        process.off(SIGNAL, &listener)?;
        round("alone");
        js("process.once('SIGUSR2', () => log('island'))")?;
        round("both");
        round("alone");
    } => |program| for variant in ["tokio first", "tokio second", "signal-hook first", "signal-hook second"] {
        program.with(variant).prints(&["core", "both", "alone", "island", "both", "alone"]);
    };

    fn a_handler_from_before_is_called_and_comes_back(process) {
        let foreign = system::install_foreign_handler(SIGNAL);
        let listener = listen(process);
        raise(process);
        process.off(SIGNAL, &listener)?;
        say!("{} {}", system::foreign_calls(), system::handler_of(SIGNAL) == foreign);
    } => |program| program.prints(&["core", "1 true"]);

    fn a_handler_installed_over_ours_is_left_alone(process) {
        let listener = listen(process);
        let foreign = system::install_foreign_handler(SIGNAL);
        process.off(SIGNAL, &listener)?;
        say!("{}", system::handler_of(SIGNAL) == foreign);
        // Whoever it was has gone again, so the next listener must be heard.
        system::ignore(SIGNAL);
        listen(process);
        raise(process);
    } => |program| program.prints(&["true", "core"]);

    fn a_handler_installed_between_two_listeners_is_called(process) {
        process.off(SIGNAL, &listen(process))?;
        system::install_foreign_handler(SIGNAL);
        listen(process);
        raise(process);
        say!("{}", system::foreign_calls());
    } => |program| program.prints(&["core", "1"]);

    fn a_foreign_sigchld_handler_below_libuvs_and_ours_survives(process) {
        let foreign = system::install_foreign_handler(Signal::CHLD);
        let listener = process.on(Signal::CHLD, |_| say!("core"))?;
        js("log(require('child_process').spawnSync('sh', ['-c', 'exit 3']).status)")?;
        process.set_immediate(move || {
            process.off(Signal::CHLD, &listener).unwrap();
            say!("{} {}", system::foreign_calls(), system::handler_of(Signal::CHLD) == foreign);
        });
    } => |program| program.prints(&["3", "core", "1 true"]);

    fn a_handler_from_before_misses_no_signal_while_ours_comes_and_goes(process) {
        const SENT: u32 = 20_000;
        system::install_foreign_handler(SIGNAL);
        let raise = || nix::sys::signal::raise(nix::sys::signal::SIGUSR2).unwrap();
        let sender = std::thread::spawn(move || (0..SENT).for_each(|_| raise()));
        while !sender.is_finished() {
            process.off(SIGNAL, &listen(process))?;
        }
        say!("missed {}", SENT - system::foreign_calls());
    } => |program| program.prints(&["missed 0"]);

    fn signals_get_their_earlier_actions_back_when_the_owner_ends() {
        let signals = [SIGNAL, Signal::HUP, Signal::TERM];
        system::install_foreign_handler(SIGNAL);
        system::ignore(Signal::HUP);
        let before = signals.map(system::handler_of);
        let owner = move || signals.map(|signal| drop(Process::current().unwrap().on(signal, |_| ()).unwrap()));
        std::thread::spawn(owner).join().unwrap();
        assert_eq!(signals.map(system::handler_of), before);
        nix::sys::signal::raise(nix::sys::signal::SIGTERM).unwrap();
    } => |program| program.run().dies_by(Signal::TERM);

    fn use_system_ca_means_the_systems_certificates() {
        js("const count = `require('tls').getCACertificates('system').length`;
            const inChild = (env) => require('child_process').execFileSync(process.execPath, ['-p', `String(${count})`], { env }).toString().trim();
            const expected = inChild({ SSL_CERT_FILE: '/etc/ssl/cert.pem', SSL_CERT_DIR: '/etc/ssl/certs' });
            log(String(eval(count)) === expected, inChild({}) === expected)")?;
    } => |program| {
        let mut command = program.command();
        command.env_remove("SSL_CERT_FILE").env_remove("SSL_CERT_DIR");
        crate::support::Run::run(&mut command).exits(0).prints(&["true true"])
    };

    fn node_and_the_host_each_keep_their_own_openssl() {
        let before = system::openssl_version();
        js("require('tls').createSecureContext();
            log(require('crypto').createHash('sha256').update('hello').digest('hex').slice(0, 8), process.versions.openssl)")?;
        assert_eq!(system::openssl_version(), before);
    } => |program| {
        let mut node = std::process::Command::new(crate::support::installation().node);
        let version = crate::support::Run::run(node.args(["-p", "process.versions.openssl"])).exits(0).stdout;
        program.prints(&[&format!("2cf24dba {}", version.trim())])
    };
}
