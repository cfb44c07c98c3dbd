//! Starting the program again. In Node that is `process.execPath` and `process.argv[1]`, and here
//! the binary alone.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::ManuallyDrop;

/// Node's options whose value may be the next word.
const OPTIONS_WITH_VALUES: [&str; 7] =
    ["-r", "--require", "--import", "--loader", "-C", "--conditions", "--title"];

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
        count += if OPTIONS_WITH_VALUES.contains(&words[count].as_str()) { 2 } else { 1 };
    }
    (words[count] == program).then_some(count)
}

/// Takes `node` out from before `program` in a shell's command line, however the two are quoted.
fn in_shell(node: &str, program: &str, line: &str) -> String {
    const QUOTES: [&str; 3] = ["\"", "'", ""];
    let mut line = format!("{line} ");
    for (first, second) in QUOTES.into_iter().flat_map(|first| QUOTES.map(|second| (first, second))) {
        let script = format!("{second}{program}{second} ");
        line = line.replace(&format!("{first}{node}{first} {script}"), &script);
    }
    line.pop();
    line
}

/// `command` as it must be run, if it would have `node` run `program`: directly, through a program
/// such as `nice`, or through a shell.
fn restart(node: &str, program: &str, command: &[String]) -> Option<Restart> {
    let mut places = (0..command.len()).filter(|&place| command[place] == node);
    let direct = places.find_map(|place| Some((place, options_before(program, &command[place + 1..])?)));
    let mut command = command.to_vec();
    if let Some((place, count)) = direct {
        let options = command.drain(place..=place + count).skip(1).filter(|word| word != "--").collect();
        return Some(Restart { command, options });
    }
    let [_, flag, line, ..] = command.as_mut_slice() else { return None };
    let shorter = Some(in_shell(node, program, line)).filter(|shorter| flag == "-c" && shorter != line);
    *line = shorter?;
    Some(Restart { command, options: Vec::new() })
}

/// For the island's spawns: takes a JSON array, and gives an object or `null`.
pub(super) fn as_json(node: &str, program: &str, command: &str) -> String {
    let command: Vec<String> = serde_json::from_str(command).unwrap_or_default();
    let to_json = |Restart { command, options }| serde_json::json!({ "command": command, "flags": options });
    restart(node, program, &command).map(to_json).unwrap_or_default().to_string()
}

thread_local! {
    static REWRITTEN: ManuallyDrop<RefCell<(Vec<CString>, Vec<*const c_char>)>> =
        const { ManuallyDrop::new(RefCell::new((Vec::new(), Vec::new()))) };
}

/// For the runtime's spawns: the null-terminated `command` as it must be run. That is `command` itself,
/// or else lasts until the next call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn scriptc_core_restart(
    node: *const c_char,
    program: *const c_char,
    command: *const *const c_char,
) -> *const *const c_char {
    // SAFETY: each is a C string.
    let read = |word| unsafe { CStr::from_ptr(word) }.to_string_lossy().into_owned();
    // SAFETY: nothing is read past the null pointer that ends the array.
    let words = (0..).map(|place| unsafe { *command.add(place) }).take_while(|word| !word.is_null());
    let Some(restart) = restart(&read(node), &read(program), &words.map(read).collect::<Vec<_>>()) else {
        return command;
    };
    let words: Vec<_> = restart.command.into_iter().flat_map(CString::new).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
    let rewritten = pointers.as_ptr();
    REWRITTEN.with(|kept| kept.replace((words, pointers)));
    rewritten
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
            ("/node,/app,a", "/app,a", ""),
            ("/node,--no-warnings,-r,x,--,/app,-y", "/app,-y", "--no-warnings,-r,x"),
            ("nice,-n,5,/node,/app", "nice,-n,5,/app", ""),
            ("sh,-c,cd / && \"/node\" '/app' a", "sh,-c,cd / && '/app' a", ""),
            ("sh,-c,/node /app", "sh,-c,/app", ""),
        ] {
            let expected = Restart { command: words(command), options: words(options) };
            assert_eq!(restart("/node", "/app", &words(before)), Some(expected));
        }
    }

    #[test]
    fn other_commands_stay_as_they_are() {
        for command in
            ["/node,tool.js,/app", "/node,-e,0,/app", "/node,-r", "sh,-c,/node /app.js", "cat,/app"]
        {
            assert_eq!(restart("/node", "/app", &words(command)), None, "{command}");
        }
    }
}
