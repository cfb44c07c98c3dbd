//! Writes generated programs as TypeScript and as case files.

use super::generate::MAX_NESTING;
use super::program::{Program, Statement};
use crate::cli::fuzz::sample::Sample;

const MARK: &str = "// procstate: compiled it tests the adapter\n";

/// Each is part of a file only if the name before it is.
const DECLARATIONS: [(&str, &str); 8] = [
    ("spawn(", r#"import { spawn } from "node:child_process";"#),
    (" spawnSync(", r#"import { spawnSync } from "node:child_process";"#),
    ("createServer(", r#"import { createServer, get } from "node:http";"#),
    ("call(", r##"import { call } from "#island";"##),
    ("callSync(", r##"import { callSync } from "#island";"##),
    (
        "DESCRIBE_STDIO",
        r#"
// A shell script that says which streams are terminals, and whether stdout blocks.
const DESCRIBE_STDIO = "for fd in 0 1 2; do test -t $fd && echo terminal $fd; done; " +
  "while read -r key bits; do test $key = flags: && echo nonblocking $((bits & 04000)); done </proc/$$/fdinfo/1";"#,
    ),
    (
        "afterQueues(",
        r#"
// Calls `next` once the jobs that are queued now, and all that they queue, have run.
function afterQueues(next: () => void, turns: number = TURNS): void {
  setImmediate(() => { if (turns > 0) afterQueues(next, turns - 1); else next(); });
}"#,
    ),
    // With no import or export, Node would run the file as CommonJS.
    ("", "export {};\nprocess.on(\"exit\", (code) => console.log(\"exit with \" + code));\n"),
];

/// The program by itself, with its case file.
pub fn sample(program: &Program) -> Sample {
    let script = program.script();
    let steps: String = script.steps.iter().map(|step| format!("  {{ {step} }},\n")).collect();
    let case_file = format!("version = 1\nterminal = {}\nsteps = [\n{steps}]\n", script.terminal);
    let source = with_declarations(&format!("{}{}();\n", functions(program, ""), first_stage(program, "")));
    Sample {
        files: vec![(".case.toml", case_file), (".ts", format!("{MARK}{source}"))],
        beside: &[],
        kinds: program.kinds(),
    }
}

/// One program that runs the one of these whose index is its first argument.
pub fn batch(programs: &[Program]) -> String {
    let one = |(index, program)| {
        let prefix = format!("program{index}_");
        let (functions, start) = (functions(program, &prefix), first_stage(program, &prefix));
        format!("{functions}if (process.argv[2] === \"{index}\") {start}();\n\n")
    };
    with_declarations(&programs.iter().enumerate().map(one).collect::<String>())
}

fn with_declarations(code: &str) -> String {
    let used = DECLARATIONS.iter().filter(|(name, _)| code.contains(name));
    let declarations: String = used.flat_map(|(_, declaration)| [declaration, "\n"]).collect();
    declarations.trim_start().replace("TURNS", &(MAX_NESTING + 1).to_string()) + code
}

fn first_stage(program: &Program, prefix: &str) -> String {
    format!("{prefix}stage{}", program.stages[0].number)
}

fn functions(program: &Program, prefix: &str) -> String {
    let function = |index: usize| {
        let stage = &program.stages[index];
        let next =
            program.stages.get(index + 1).map(|next| format!("afterQueues({prefix}stage{});", next.number));
        let code = filled(stage.wait.code, stage.number, &stage.body, &next.unwrap_or_default());
        format!("function {prefix}stage{}(): void {{\n{}}}\n\n", stage.number, indented(&code, "  "))
    };
    (0..program.stages.len()).map(function).collect()
}

fn filled(template: &str, number: u32, body: &[Statement], next: &str) -> String {
    let statement =
        |statement: &Statement| filled(statement.form.code, statement.number, &statement.body, "");
    let line = |line: &str| {
        let indent = &line[..line.len() - line.trim_start().len()];
        match line.trim_start() {
            "BODY" => indented(&body.iter().map(statement).collect::<String>(), indent),
            "NEXT" => indented(next, indent),
            _ => line.replace('#', &number.to_string()) + "\n",
        }
    };
    template.lines().map(line).collect()
}

fn indented(code: &str, indent: &str) -> String {
    code.lines().flat_map(|line| [indent, line, "\n"]).collect()
}
