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
    ("steps = [{ stall = 'stderr' }]", "2: unknown stream `stderr`; did you mean `stdout`?"),
    ("steps = [{ resume = 'stdin' }]", "2: unknown stream `stdin`; did you mean `stdout`?"),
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
    ("", "1: no program of the same name is beside this file"),
];

#[test]
fn a_mistake_is_refused_with_its_file_its_line_and_the_nearest_word() {
    let folder = folder_of(&[("s.scenario.json", "")]);
    for (mistake, refusal) in MISTAKES {
        let text = format!("version = 1\n{mistake}\n");
        for text in [saved_on_windows(&text), text] {
            folder.write("a.case.toml", text);
            check(&folder, &["a.case.toml"]).run().exits(2).stdout_has(&format!("a.case.toml:{refusal}"));
        }
    }
}

#[test]
fn the_version_must_be_there_and_be_known() {
    for (text, refusal) in [
        ("steps = []", ":1: the file must start with `version = 1`"),
        ("new_key = 0\nversion = 2", ":2: this procstate reads version 1, not version 2"),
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
