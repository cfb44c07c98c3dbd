//! A case file as the client of a service: ports, requests, answers and `run`.

use std::net::TcpListener;

use crate::support::{Ran, Run};
use crate::{check, folder_of, path_with_node, services, shell_case};

/// Answers in the way that the path names, and ends at SIGTERM.
const SERVER: &str = r#"
const serve = (name) => require('http').createServer((request, response) => {
  const { url, socket } = request;
  if (url === '/reset') socket.resetAndDestroy();
  else if (url === '/cut') socket.end('HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf');
  else if (url === '/other') socket.end('+OK\r\n');
  else if (url === '/hosted') response.end(`${process.env.PORT} ${HOSTED}`);
  else if (url === '/port') response.end(process.env.PORT);
  else if (url === '/large') response.end(Buffer.alloc(20 << 20));
  else if (url === '/open') first.getConnections((_, count) => response.end(String(count)));
  else if (url === '/never') console.log('read');
  else request.pipe(response.setHeader('Server', name).setHeader('Echo', request.headers.note ?? ''));
});
const first = serve('first').listen(process.env.PORT ?? 0, '127.0.0.1', () => {
  if (process.env.SECOND) serve('second').listen(0, '127.0.0.1', () => console.log('both'));
});
process.on('SIGTERM', () => process.exit());
"#;

const GIVEN_A_PORT: &str = "command = ['node', 'server.cjs']\nenv.PORT = '{port}'\nexpect.status = 0";

/// Plays `steps` between the port's opening and SIGTERM.
fn play(keys: &str, steps: &str) -> Ran {
    let case =
        format!("version = 2\n{keys}\nsteps = [{{ port = 'open' }}, {steps}, {{ signal = 'SIGTERM' }}]");
    let folder = folder_of(&[("server.cjs", SERVER), ("server.case.toml", &case)]);
    check(&folder, &["."]).env("PATH", path_with_node()).env_remove("PORT").run()
}

fn exchange(request: &str, response: &str) -> String {
    format!("{{ name = 'a', request = {request} }}, {{ response = 'a'{response} }}")
}

#[test]
fn a_service_that_drains_passes_and_one_that_drops_its_request_fails() {
    let folder = services();
    let run = || check(&folder, &["drains.case.toml", "--repeat=2"]).env("PATH", path_with_node()).run();
    run().exits(0).stdout_has("2 of 2 runs match");
    std::fs::copy(folder.join("drops.cjs"), folder.join("drains.cjs")).unwrap();
    let ran = run().exits(1).stdout_has("0 of 2 runs match").stdout_has(r#"step 5, response = "slow""#);
    ran.stdout_has(
        "failed: the connection was cut off after 0 bytes, with no answer\n    the command exited with 0",
    );
}

#[test]
fn each_stated_part_of_an_answer_is_judged() {
    let request = "'PUT /', headers = { Note = 'é {port}' }, body = 'a ü'";
    let right = ", status = [201, 200], headers = { echo = '[..] {port}' }, body = 'a [..]'";
    play(GIVEN_A_PORT, &exchange(request, right)).exits(0);
    for (wrong, complaint) in [
        (", status = [201, 202]", "the answer's status is 200, not 201 or 202"),
        (", headers = { Server = 'x' }", r#"the answer's header Server is "first", not "x""#),
        (", headers = { Age = '1' }", "the answer has no header Age"),
        (", body = 'a'", r#"the answer's body is "a ü", not "a""#),
    ] {
        play(GIVEN_A_PORT, &exchange(request, wrong)).exits(1).stdout_has(complaint);
    }
}

#[test]
fn long_requests_and_answers_go_through_whole() {
    let body = "0123456789".repeat(500_000);
    play(GIVEN_A_PORT, &exchange(&format!("'POST /', body = '{body}'"), &format!(", body = '{body}'")))
        .exits(0);
    play(GIVEN_A_PORT, &exchange("'GET /large'", "")).exits(0);
}

#[test]
fn a_failure_says_what_the_client_saw() {
    for (path, seen) in [
        ("reset", "the connection was reset"),
        ("cut", "the answer was cut off after 42 bytes"),
        ("other", "the answer is not HTTP"),
    ] {
        play(GIVEN_A_PORT, &exchange(&format!("'GET /{path}'"), "")).exits(1).stdout_has(seen);
    }
    let silent = "{ request = 'GET /never', name = 'a' }, { signal = 'SIGCONT' }, { response = 'a' }";
    let ran = play(&format!("{GIVEN_A_PORT}\nexpect.within = 100"), silent).exits(1);
    ran.stdout_has("never finished").stdout_has("no answer came");
    let folder =
        shell_case("read -r line", "args = ['{port}']\nsteps = [{ request = 'GET /' }]\nexpect.status = 0");
    check(&folder, &["."])
        .run()
        .exits(1)
        .stdout_has("step 1, request = \"GET /\", failed: the connection was refused");
}

#[test]
fn a_request_is_over_only_once_the_program_has_read_it() {
    let stopped = "{ signal = 'SIGSTOP' }, { idle = 20 }, { request = 'GET /' }";
    let ran = play(&format!("{GIVEN_A_PORT}\nexpect.within = 1500"), stopped).exits(1);
    ran.stdout_has("the program did not read the request");
    play(&format!("{GIVEN_A_PORT}\nexpect.stdout = \"read\\n\""), "{ request = 'GET /never' }").exits(0);
}

#[test]
fn a_held_request_is_whole_only_once_it_is_released() {
    let held = "{ request = 'GET /never', name = 'a', hold = true }";
    play(&format!("{GIVEN_A_PORT}\nexpect.stdout = ''"), held).exits(0);
    play(GIVEN_A_PORT, &format!("{held}, {{ release = 'a' }}, {{ wait = 'read' }}")).exits(0);
}

#[test]
fn the_client_closes_after_the_answer_unless_it_keeps_alive() {
    for (keep_alive, open) in [(false, 1), (true, 2)] {
        let count = format!(
            "{{ idle = 50 }}, {{ request = 'GET /open', name = 'b' }}, {{ response = 'b', body = '{open}' }}"
        );
        play(
            GIVEN_A_PORT,
            &format!("{}, {count}", exchange(&format!("'GET /', keep_alive = {keep_alive}"), "")),
        )
        .exits(0);
    }
}

#[test]
fn a_port_that_never_opens_or_closes_fails_the_case() {
    let folder = shell_case("true", "steps = [{ port = 'open' }]\nexpect.status = 0");
    check(&folder, &["."]).run().exits(1).stdout_has(r#"step 1, port = "open", never finished"#);
    let ran =
        play(&format!("{GIVEN_A_PORT}\nexpect.within = 100"), "{ signal = 'SIGCONT' }, { port = 'closed' }");
    ran.exits(1).stdout_has("the port is still open");
}

#[test]
fn a_program_that_is_given_no_port_is_reached_on_its_own() {
    let two = "command = ['node', 'server.cjs']\nenv.SECOND = 'yes'\nexpect.status = 0";
    let served_by = |name| exchange("'GET /'", &format!(", headers.Server = '{name}'"));
    play(two, &served_by("first")).exits(0);
    play(&format!("{two}\nlistener = 2"), &served_by("second")).exits(0);
}

#[test]
fn a_fixed_port_counts_only_if_the_program_listens_on_it() {
    let ours = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = ours.local_addr().unwrap().port();
    let case = format!("port = {port}\nsteps = [{{ request = 'GET /' }}]\nexpect.status = 0");
    check(&shell_case("read -r line", &case), &["."]).run().exits(1).stdout_has("refused");
    ours.set_nonblocking(true).unwrap();
    assert!(ours.accept().is_err());
    // Neither the kernel nor `{port}` hands out a port this low.
    let port = 10_000 + std::process::id() % 10_000;
    play(&format!("{GIVEN_A_PORT}\nport = {port}"), &exchange("'GET /port'", &format!(", body = '{port}'")))
        .exits(0);
}

#[test]
fn answers_are_compared_with_nodes() {
    play("env.PORT = '{port}'", &exchange("'GET /port'", "")).exits(0).stdout_has("against Node");
    let ran = play("env.PORT = '{port}'", &exchange("'GET /hosted'", "")).exits(1);
    ran.stdout_has("the answer to `a` differs (- Node, + procstate)");
}

#[test]
fn a_run_step_gets_the_port_and_must_exit_with_0() {
    let case = "args = ['{port}']\nenv.PORT = '{port}'\nexpect.status = 0
        steps = [{ run = ['sh', 'client.cjs', '{port}'] }, { type = \"go\\n\" }]";
    let folder = shell_case(r#"read -r line; test "$(cat seen)" = "$1 $1" -a "$1" -gt 0"#, case);
    folder.write("client.cjs", "sleep 0.05; echo $1 $PORT >seen");
    check(&folder, &["."]).run().exits(0).stdout_has("1 case: 1 match");
    folder.write("client.cjs", "printf 'no \\033luck' >&2; exit 3");
    check(&folder, &["."])
        .run()
        .exits(1)
        .stdout_has("failed: its command exited with 3\n      no \\u{1b}luck");
}

#[test]
fn a_run_step_that_never_ends_is_killed_with_the_run() {
    let case = "timeout = 2\nsteps = [{ run = ['sh', '-c', 'exec sleep 600'] }]\nexpect.status = 0";
    check(&shell_case("true", case), &["."]).run().exits(1).stdout_has("its command did not end");
}

#[test]
fn version_1_leaves_the_ports_placeholder_as_it_is() {
    let case = "version = 1\ncommand = ['printf', '{port}']\nexpect.stdout = '{port}'";
    check(&folder_of(&[("a.case.toml", case)]), &["."]).run().exits(0);
}
