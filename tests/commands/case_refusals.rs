//! What a case file with a mistake in it gets.

use crate::support::{Run, procstate, saved_on_windows};
use crate::{check, folder_of, shell_case};

/// What follows `version = 1`, and the line and words of its refusal.
const MISTAKES: &[(&str, &str)] = &[
    ("stesp = []", "2: unknown key `stesp`; did you mean `steps`?"),
    ("steps = [\n{ wait = 'a' },\n{ singal = 'SIGINT' }]", "4: unknown key `singal`; did you mean `signal`?"),
    ("[expect]\nstdot = ''", "3: unknown key `stdot`; did you mean `stdout`?"),
    ("[[steps]]\nsignal = 'TERM'", "3: unknown signal `TERM`; did you mean `SIGTERM`?"),
    ("expect.signal = 'sigint'", "2: unknown signal `sigint`; did you mean `SIGINT`?"),
    ("steps = [{ signal = 'SIGINT', to = 'grop' }]", "2: unknown recipient `grop`; did you mean `group`?"),
    ("steps = [{ close = 'stdn' }]", "2: unknown stream `stdn`; did you mean `stdin`?"),
    ("steps = [{ stall = 'stderr' }]", "2: unknown stream `stderr`. The only choice is stdout."),
    ("steps = [{ resume = 'stdin' }]", "2: unknown stream `stdin`. The only choice is stdout."),
    ("terminal = true\nexpect.terminal = 'noecho'", "3: unknown state `noecho`; did you mean `no-echo`?"),
    ("terminal = 'yes'", "2: `terminal` needs a boolean, true or false, but has a string"),
    ("args = '-v'", "2: `args` needs an array in brackets, but has a string"),
    ("args = [\n8080]", "3: `args` needs a string in quotes, but has an integer"),
    ("args = [\"\\u0000\"]", "2: `args` cannot hold a NUL"),
    ("env = ['A=1']", "2: `env` needs a table, but has an array"),
    ("env = { 'A=B' = '' }", "2: `A=B` cannot be the name of a variable"),
    ("steps = [{ sleep = '1s' }]", "2: `sleep` needs an integer, but has a string"),
    ("steps = [{ sleep = -1 }]", "2: `sleep` must be from 0 to 86400000, but is -1"),
    ("expect.status = 256", "2: `status` must be from 0 to 255"),
    ("steps = [{}]", "2: a step needs one of wait, signal"),
    ("steps = [{ wait = '' }]", "2: `wait` needs some text"),
    ("steps = [{ wait = 'a', type = 'b' }]", "2: `type` cannot stand together with `wait`"),
    ("steps = [{ wait = 'a', to = 'group' }]", "2: `to` goes only with `signal`"),
    ("steps = [{ close = 'stdin' },\n{ type = 'a' }]", "3: nothing can be typed after `close = \"stdin\"`"),
    ("[expect]\nstatus = 0\nsignal = 'SIGINT'", "4: `signal` cannot stand together with `status`"),
    ("terminal = true\nexpect.stderr = ''", "3: on a terminal all output is in `stdout`"),
    ("expect.terminal = 'raw'", "2: a terminal's state needs `terminal = true`"),
    ("program = 'a.cjs'\ncommand = ['true']", "3: `command` cannot stand together with `program`"),
    ("command = []", "2: `command` is empty"),
    ("program = 'gone.js'", "2: there is no program"),
    ("program = 'run.sh'", "2: a `program` ends in one of .js"),
    ("program = 's.scenario.json'\nargs = ['x']", "3: a scenario takes no `args`"),
    ("\nsteps = [{ wait = ready }]", "3: this is not TOML"),
    ("retries = 3", "2: unknown key `retries`. The choices are version, program"),
    ("status = 0", "2: `status` belongs under [expect]"),
    ("stdot = ''", "2: unknown key `stdot`; did you mean `stdout`? That belongs under [expect]."),
    ("[expect]\nsteps = []", "3: `steps` belongs at the top of the file, above any [table]"),
    ("[env]\nsteps = []", "3: `steps` belongs at the top of the file"),
    ("expect.wait = 'a'", "2: `wait` belongs in a step"),
    ("steps = [{ stdout = '' }]", "2: `stdout` belongs under [expect]"),
    ("pid1 = true", "2: `pid1` needs `version = 2`"),
    ("timeout = 1", "2: `timeout` needs `version = 2`"),
    ("expect.within = 1", "2: `within` needs `version = 2`"),
    ("expect.status = [0]", "2: a list in `status` needs `version = 2`"),
    ("steps = [{ sleep = [0, 1] }]", "2: a list in `sleep` needs `version = 2`"),
    ("steps = [{ port = 'open' }]", "2: `port` needs `version = 2`"),
    ("steps = [{ status = 200, response = 'a' }]", "2: `response` needs `version = 2`"),
    ("", "1: no program of the same name is beside this file"),
];

/// The same for `version = 2`.
const MISTAKES_IN_VERSION_2: &[(&str, &str)] = &[
    ("within = 5", "2: `within` belongs under [expect]"),
    ("expect.timeout = 5", "2: `timeout` belongs at the top"),
    ("expect.within = 5", "2: `within` counts from the first signal, and no step sends one"),
    ("expect.status = []", "2: `status` is empty"),
    ("timeout = 0", "2: `timeout`: expected a number of seconds above 0"),
    ("timeout = '5s'", "2: `timeout` needs a number of seconds, but has a string"),
    ("folder = 'gone'", "2: there is no folder"),
    ("command = ['true']\nport = 65536", "3: `port` must be from 1 to 65535"),
    ("command = ['a', '{port}']\nlistener = 2", "3: `listener` cannot stand together with {port}"),
    ("steps = [{ port = 'close' }]", "2: unknown state `close`; did you mean `closed`?"),
    ("steps = [{ sleep = [5, 1] }]", "2: a range of sleeps is the shortest and then the longest"),
    ("steps = [{ run = [] }]", "2: `run` is empty"),
    ("steps = [{ request = '/slow' }]", "2: a request is a method and a path"),
    ("steps = [{ request = 'GET http://localhost/' }]", "2: a request is a method and a path"),
    ("steps = [{ request = 'get /' }]", "2: a request's method is written in capitals"),
    ("steps = [{ request = 'GET /', headers = { 'a b' = '' } }]", "2: `a b` cannot be the name of a header"),
    (
        "steps = [{ request = 'GET /', headers = { a = \"\\n\" } }]",
        "2: the header `a` cannot hold a line break",
    ),
    (
        "steps = [{ request = 'GET /', status = 200 }]",
        "2: `status` goes only with `response`, or under [expect]",
    ),
    (
        "steps = [{ request = 'GET /', name = 'slow' },\n{ response = 'slwo' }]",
        "3: unknown request `slwo`; did you mean `slow`?",
    ),
    (
        "steps = [{ request = 'GET /', name = 'a' },\n{ request = 'GET /', name = 'a' }]",
        "3: two requests have the name `a`",
    ),
    (
        "steps = [{ request = 'GET /', name = 'a' },\n{ release = 'a' }]",
        "3: the request `a` needs `hold = true`",
    ),
];

#[test]
fn a_mistake_is_refused_with_its_file_its_line_and_the_nearest_word() {
    let folder = folder_of(&[("s.scenario.json", "")]);
    let mistakes = MISTAKES.iter().map(|it| (1, it)).chain(MISTAKES_IN_VERSION_2.iter().map(|it| (2, it)));
    for (version, (mistake, refusal)) in mistakes {
        let text = format!("version = {version}\n{mistake}\n");
        for text in [saved_on_windows(&text), text] {
            folder.write("a.case.toml", text);
            check(&folder, &["a.case.toml"]).run().exits(2).stdout_has(&format!("a.case.toml:{refusal}"));
        }
    }
}

#[test]
fn the_version_must_be_there_and_be_known() {
    for (text, refusal) in [
        ("steps = []", ":1: the file must start with `version = 2`"),
        ("new_key = 0\nversion = 3", ":2: this procstate reads versions 1 and 2, not version 3"),
    ] {
        check(&folder_of(&[("a.case.toml", text)]), &["."]).run().exits(2).stdout_has(refusal);
    }
}

#[test]
fn a_name_that_fits_two_programs_is_refused() {
    let folder = folder_of(&[("a.case.toml", "version = 1"), ("a.cjs", ""), ("a.mjs", "")]);
    check(&folder, &["."])
        .run()
        .exits(2)
        .stdout_has("choose one with `program`")
        .stdout_has("1 case: 1 error");
}

#[test]
fn a_command_needs_a_stated_result_and_must_exist() {
    let folder = shell_case("true", "");
    check(&folder, &["."]).run().exits(2).stdout_has("`command` needs [expect]");
    let explained = procstate().arg("explain").arg(folder.join("a.case.toml")).run();
    explained.exits(2).stderr_has("runs a `command`");
    folder.write("a.case.toml", "version = 1\ncommand = ['./gone']\nexpect.status = 0");
    check(&folder, &["."]).run().exits(2).stdout_has("cannot start ./gone");
}
