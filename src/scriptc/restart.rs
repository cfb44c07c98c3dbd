//! Starting the program again. In Node that is `process.execPath` and `process.argv[1]`, and here
//! the binary alone.

use std::cell::RefCell;
use std::ffi::{CStr, CString, OsString, c_char};
use std::mem::ManuallyDrop;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// With this first argument, a binary takes the rest as `node` does. `stored_spawns.cjs` passes it.
const AS_NODE: &str = "--procstate-as-node";
/// The argument counts only beside this variable, as Node's options run any code.
const PERMIT: &str = "PROCSTATE_AS_NODE";

const NODE_OPTIONS: &str = "NODE_OPTIONS";

/// Node's options whose value may be the next word.
const OPTIONS_WITH_VALUES: &str = "\
    --allow-fs-read --allow-fs-write --build-snapshot-config --conditions --cpu-prof-dir \
    --cpu-prof-interval --cpu-prof-name --debug-port --diagnostic-dir --disable-proto --disable-warning \
    --dns-result-order --env-file --env-file-if-exists --eval --experimental-config-file \
    --experimental-loader --experimental-sea-config --experimental-test-isolation --heap-prof-dir \
    --heap-prof-interval --heap-prof-name --heapsnapshot-near-heap-limit --heapsnapshot-signal \
    --icu-data-dir --import --input-type --inspect-port --inspect-publish-uid --loader --localstorage-file \
    --max-http-header-size --max-old-space-size-percentage --network-family-autoselection-attempt-timeout \
    --openssl-config --redirect-warnings --report-dir --report-directory --report-filename --report-signal \
    --require --run --secure-heap --secure-heap-min --security-revert --security-reverts --snapshot-blob \
    --stack-trace-limit --test-concurrency --test-coverage-branches --test-coverage-exclude \
    --test-coverage-functions --test-coverage-include --test-coverage-lines --test-global-setup \
    --test-isolation --test-name-pattern --test-random-seed --test-reporter --test-reporter-destination \
    --test-rerun-failures --test-shard --test-skip-pattern --test-timeout --title --tls-cipher-list \
    --tls-keylog --trace-event-categories --trace-event-file-pattern --trace-require-module \
    --unhandled-rejections --use-largepages --v8-pool-size --watch-kill-signal --watch-path -C -e -pe -r";

/// With one of these, Node does not simply run the file that follows.
const OTHER_TASKS: [&str; 10] =
    ["-e", "--eval", "-p", "--print", "-pe", "-c", "--check", "--test", "--run", "--watch"];

#[derive(Debug, PartialEq)]
struct Restart {
    command: Vec<String>,
    /// The options that were meant for Node.
    options: Vec<String>,
}

/// How many of `words` are options for Node, if the script that follows them is `program`.
fn options_before(program: &str, words: &[String]) -> Option<usize> {
    let mut count = 0;
    while words.get(count)?.starts_with('-') {
        let option = words[count].replace('_', "-");
        if OTHER_TASKS.contains(&option.split('=').next()?) {
            return None;
        }
        count += if OPTIONS_WITH_VALUES.split(' ').any(|known| known == option) { 2 } else { 1 };
    }
    (words[count] == program).then_some(count)
}

/// Puts `binary` for `node program` in a shell's command line, however the two are quoted.
fn in_shell(node: &str, program: &str, binary: &str, line: &str) -> String {
    const QUOTES: [&str; 3] = ["\"", "'", ""];
    let (mut line, binary) = (format!("{line} "), format!("'{}' ", binary.replace('\'', r"'\''")));
    for (first, second) in QUOTES.into_iter().flat_map(|first| QUOTES.map(|second| (first, second))) {
        let script = format!("{second}{program}{second} ");
        line = line.replace(&format!("{first}{node}{first} {script}"), &binary);
    }
    line.pop();
    line
}

/// `command` as it must be run, if it would have `node` run `program`: directly, through a program
/// such as `nice`, or through a shell.
fn restart(node: &str, program: &str, binary: &str, command: &[String]) -> Option<Restart> {
    let mut places = (0..command.len()).filter(|&place| command[place] == node);
    let direct = places.find_map(|place| Some((place, options_before(program, &command[place + 1..])?)));
    let mut command = command.to_vec();
    if let Some((place, count)) = direct {
        let options = command.drain(place..=place + count).skip(1).filter(|word| word != "--").collect();
        binary.clone_into(&mut command[place]);
        return Some(Restart { command, options });
    }
    let [_, flag, line, ..] = command.as_mut_slice() else { return None };
    let shorter =
        Some(in_shell(node, program, binary, line)).filter(|shorter| flag == "-c" && shorter != line);
    *line = shorter?;
    Some(Restart { command, options: Vec::new() })
}

fn binary() -> String {
    let path = std::env::current_exe().unwrap_or_default().to_string_lossy().into_owned();
    path.strip_suffix(" (deleted)").unwrap_or(&path).to_owned()
}

/// Node's arguments, if the program has started this binary in Node's place.
///
/// # Safety
/// No other thread may run yet.
pub(super) unsafe fn arguments_as_node() -> Option<Vec<OsString>> {
    std::env::var_os(PERMIT)?;
    // SAFETY: no other thread reads the environment.
    unsafe { std::env::remove_var(PERMIT) };
    let mut arguments = std::env::args_os().skip(1);
    (arguments.next()? == AS_NODE).then(|| arguments.collect())
}

/// A value for `NODE_OPTIONS`, by which a compiled program's Node gets `options`.
fn with_options(inherited: &str, options: &[String]) -> String {
    let escaped = options
        .iter()
        .filter(|word| *word != "--")
        .map(|word| word.replace('\\', r"\\").replace('"', "\\\""));
    escaped.fold(inherited.to_owned(), |all, word| format!("{all} \"{word}\""))
}

/// Becomes the compiled program, if Node's `arguments` name its `main_file`. Its Node gets the options.
pub(super) fn become_compiled(main_file: &Path, arguments: &[OsString]) -> std::io::Result<()> {
    let is_main = |word: &OsString| std::path::absolute(word).is_ok_and(|path| path == main_file);
    let words =
        arguments.iter().map(|word| if is_main(word) { "".into() } else { word.to_string_lossy().into() });
    let words: Vec<String> = words.collect();
    let Some(count) = options_before("", &words) else { return Ok(()) };
    let mut command = Command::new(binary());
    command.arg0(std::env::args_os().next().unwrap_or_default()).args(&arguments[count + 1..]);
    if count > 0 {
        command.env(
            NODE_OPTIONS,
            with_options(&std::env::var(NODE_OPTIONS).unwrap_or_default(), &words[..count]),
        );
    }
    Err(command.exec())
}

/// A null-terminated array of C strings, and the strings.
#[derive(Default)]
struct Words(#[allow(dead_code, reason = "the pointers borrow it")] Vec<CString>, Vec<*const c_char>);

impl Words {
    /// Holds `words` in place of the last ones, and returns the array.
    fn keep(&mut self, words: Vec<CString>) -> *const *const c_char {
        let pointers = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
        *self = Self(words, pointers);
        self.1.as_ptr()
    }
}

/// What the last call has made.
#[derive(Default)]
struct Rewritten {
    command: Words,
    options: Vec<String>,
    environment: Words,
}

thread_local! {
    static REWRITTEN: ManuallyDrop<RefCell<Rewritten>> = ManuallyDrop::default();
}

/// # Safety
/// `array` must hold C strings up to a null pointer, which last as long as the result.
unsafe fn strings_in<'a>(array: *const *const c_char) -> impl Iterator<Item = &'a CStr> {
    // SAFETY: nothing is read past the null pointer.
    let pointers = (0..).map(move |place| unsafe { *array.add(place) }).take_while(|word| !word.is_null());
    // SAFETY: each is a C string.
    pointers.map(|word| unsafe { CStr::from_ptr(word) })
}

/// For the runtime's spawns: the null-terminated `command` as it must be run. That is `command` itself,
/// or else lasts until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_restart(
    node: *const c_char,
    program: *const c_char,
    command: *const *const c_char,
) -> *const *const c_char {
    // SAFETY: the two are C strings, and the command is an array of them.
    let (node, program, words) =
        unsafe { (CStr::from_ptr(node), CStr::from_ptr(program), strings_in(command)) };
    let words: Vec<_> = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let Some(restart) = restart(&node.to_string_lossy(), &program.to_string_lossy(), &binary(), &words)
    else {
        return command;
    };
    REWRITTEN.with(|rewritten| {
        let mut rewritten = rewritten.borrow_mut();
        rewritten.options = restart.options;
        rewritten.command.keep(restart.command.into_iter().flat_map(CString::new).collect())
    })
}

/// The `environment` for the command that `scriptc_core_restart` has just changed. It lasts as long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_restart_environment(
    environment: *const *const c_char,
) -> *const *const c_char {
    REWRITTEN.with(|rewritten| {
        let mut rewritten = rewritten.borrow_mut();
        if rewritten.options.is_empty() {
            return environment;
        }
        let start = format!("{NODE_OPTIONS}=");
        // SAFETY: it is an array of C strings.
        let pairs = unsafe { strings_in(environment) }.map(CStr::to_owned);
        let (inherited, mut pairs): (Vec<_>, Vec<_>) =
            pairs.partition(|pair| pair.as_bytes().starts_with(start.as_bytes()));
        let inherited = inherited.first().map_or(start.into(), |pair| pair.to_string_lossy());
        pairs.extend(CString::new(with_options(&inherited, &rewritten.options)));
        rewritten.environment.keep(pairs)
    })
}

#[cfg(test)]
mod tests {
    use super::{Restart, restart};

    fn words(line: &str) -> Vec<String> {
        line.split_terminator(',').map(str::to_owned).collect()
    }

    #[test]
    fn node_and_its_options_leave_the_command() {
        for (before, command, options) in [
            ("/node,/app,a", "/bin,a", ""),
            ("/node,--no-warnings,-r,x,--,/app,-y", "/bin,-y", "--no-warnings,-r,x"),
            ("nice,-n,5,/node,/app", "nice,-n,5,/bin", ""),
            ("sh,-c,cd / && \"/node\" '/app' a", "sh,-c,cd / && '/bin' a", ""),
            ("sh,-c,/node /app", "sh,-c,'/bin'", ""),
            ("/node,--env-file,.env,--stack-size=9,/app", "/bin", "--env-file,.env,--stack-size=9"),
        ] {
            let expected = Restart { command: words(command), options: words(options) };
            assert_eq!(restart("/node", "/app", "/bin", &words(before)), Some(expected));
        }
    }

    #[test]
    fn other_commands_stay_as_they_are() {
        for command in
            ["/node,tool.js,/app", "/node,-e,0,/app", "/node,-r", "sh,-c,/node /app.js", "cat,/app"]
        {
            assert_eq!(restart("/node", "/app", "/bin", &words(command)), None, "{command}");
        }
    }
}
