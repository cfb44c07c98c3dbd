//! Help, usage errors and shell completions.

use std::process::Command;

use crate::support::{Run, Scratch, procstate};

fn subcommands() -> Vec<String> {
    let help = procstate().arg("--help").run().exits(0).stdout_has("Examples:");
    let list = help.stdout.lines().skip_while(|line| *line != "Commands:").skip(1);
    list.map_while(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .map(String::from)
        .collect()
}

#[test]
fn every_command_has_examples_in_its_help() {
    let names = subcommands();
    assert!(names.contains(&"completions".to_owned()), "{names:?}");
    for name in names {
        let help = procstate().args([&name, "--help"]).run().exits(0);
        let (_, examples) = help.stdout.split_once("Example").unwrap_or_else(|| panic!("{help}"));
        assert!(examples.contains(&format!("procstate {name}")), "{help}");
    }
}

#[test]
fn a_usage_error_exits_2() {
    procstate().run().exits(2).stderr_has("Usage:");
    procstate().arg("frobnicate").run().exits(2).stderr_has("frobnicate");
}

#[test]
fn bash_completes_a_command() {
    let scratch = Scratch::new();
    let script = procstate().args(["completions", "bash"]).run().exits(0).stdout;
    let complete = r#"source "$1"; COMP_WORDS=(procstate compl); COMP_CWORD=1
        _procstate procstate compl procstate; echo "${COMPREPLY[@]}""#;
    let ran = Command::new("bash").args(["-c", complete, "bash"]).arg(scratch.write("script", script)).run();
    assert_eq!(ran.stdout, "completions\n", "{ran}");
}
