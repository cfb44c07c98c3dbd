//! Programs that `procstate build` leaves to Node, whole and inside the binary.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use support::{Ran, Run, Scratch, installation, procstate, saved_on_windows, wrapped};

const MODULES: (&str, &str) = ("package.json", r#"{"type":"module"}"#);

struct Project(Scratch);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(Scratch::new());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        self.0.write(name, text);
    }

    fn binary(&self) -> PathBuf {
        self.0.join("app")
    }

    fn try_build(&self, flags: &[&str]) -> Ran {
        procstate().args(["build", "main.ts", "-o", "app"]).args(flags).current_dir(self.0.path()).run()
    }

    fn built(self) -> Self {
        self.try_build(&["--in-node"]).exits(0);
        self
    }

    fn prints(&self) -> String {
        Command::new(self.binary()).current_dir("/").run().exits(0).stdout
    }

    /// Has `check` compare the program with Node or tsx.
    fn matches_its_oracle(&self) {
        let mut check = procstate();
        check
            .args(["check", "--in-node", "main.ts"])
            .current_dir(self.0.path())
            .run()
            .exits(0)
            .stdout_has("1 match");
    }
}

#[test]
fn the_graph_says_why_a_program_runs_in_node() {
    let project = Project::with(&[
        MODULES,
        ("node_modules/one/index.js", "module.exports = 1;"),
        ("plain.js", "export {};"),
        ("data.json", "1"),
        ("state.ts", "export let count = 0;"),
        ("later.ts", "import './state.ts';"),
        ("back.ts", "import './main.ts';"),
        ("kinds.ts", "export interface Kind {}"),
    ]);
    for (program, reason) in [
        ("\nimport 'one';", "main.ts:2 imports one at start-up"),
        ("import './plain.js';", "plain.js:1 is not a TypeScript module"),
        ("import './data.json' with { type: 'json' };", "data.json:1 is a JSON module"),
        ("await import(process.argv[2] ?? 'node:os');", "main.ts:1 loads a module whose name is computed"),
        (
            "import './state.ts';\nawait import('./later.ts');",
            "main.ts:2 import() of ./later.ts shares state.ts",
        ),
        ("import './back.ts';", "back.ts:1 imports ./main.ts in a cycle"),
        ("\n\nenum Level { Low }", "main.ts:3 is written for tsx"),
        ("\nimport { Kind } from './kinds.ts';", "main.ts:2 is written for tsx"),
        ("const same = (it: any) => it;\n@same class A {}", "main.ts:2 is written for tsx"),
    ] {
        project.write("main.ts", program);
        let ran = project.try_build(&[]).exits(0);
        assert!(
            ran.stderr.lines().last().unwrap().starts_with(&format!("app: runs in Node: {reason}")),
            "{ran}"
        );
        project.prints();
    }
}

#[test]
fn a_program_that_cannot_start_is_refused_and_the_old_binary_stays() {
    let project = Project::with(&[
        MODULES,
        ("app", "old"),
        ("bad.ts", &saved_on_windows("// é\n\nconst = 1;\n")),
        ("twice.js", "let a;\nlet a;"),
        ("kinds.ts", "export const a = 1;"),
        ("node_modules/needy/index.mjs", "\nimport 'absent';"),
    ]);
    for (program, complaint) in [
        ("import './bad.ts';", "bad.ts:3 "),
        ("import './twice.js';", "twice.js:2 "),
        ("\nimport './absent.ts';", "main.ts:2 cannot find ./absent.ts"),
        ("enum A {}\nimport a from 'absent';\na();", "main.ts:2 cannot find absent"),
        ("import 'needy/index.mjs';", "index.mjs:2 cannot find absent"),
        ("\nimport { b } from './kinds.ts';\nconsole.log(b);", "main.ts:2 "),
    ] {
        project.write("main.ts", program);
        project.try_build(&[]).exits(2).stderr_has(complaint);
        assert_eq!(fs::read(project.binary()).unwrap(), b"old");
    }
    project.write("main.ts", "await import('./bad.ts').catch((error) => console.log(error.name));");
    project.try_build(&["--in-node"]).exits(0).stderr_has("warning: bad.ts:3 ");
    assert_eq!(project.prints(), "SyntaxError\n");
}

#[test]
fn own_modules_come_from_the_binary_on_every_thread_and_in_every_child() {
    let main = r#"import { execSync, fork, spawnSync } from 'node:child_process';
        import cluster from 'node:cluster';
        import { once } from 'node:events';
        import { Worker } from 'node:worker_threads';
        import { word } from './a b%23.ts';
        const [node, self, role]: string[] = process.argv;
        if (cluster.isWorker) process.send!(word, () => process.exit());
        else if (role) console.log(role, word, process.execArgv, Object.keys(process.env).filter((name) => /PROCSTATE_AS/.test(name)));
        else {
          console.log(self === import.meta.filename, import.meta.main, new Error().stack!.split('\n')[1]);
          console.log(...await once(new Worker(new URL('./worker.ts', import.meta.url)), 'message'));
          console.log((await once(fork(`${import.meta.dirname}/child.cts`), 'message'))[0]);
          console.log((await once(cluster.fork(), 'message'))[0]);
          console.log(spawnSync(node, ['--title', 'x', self, 'direct']).stdout + '' + execSync(`nice "${node}" ${JSON.stringify(self)} shell`));
          console.log((await import('./later.ts')).default);
        }"#;
    let project = Project::with(&[
        MODULES,
        ("main.ts", main),
        ("a b#.ts", "export const word: string = 'kept';"),
        (
            "worker.ts",
            "import { parentPort } from 'node:worker_threads';\nparentPort!.postMessage('worker');",
        ),
        (
            "child.cts",
            "process.send!(require('./data.json').name + (require.main === module), () => process.exit());",
        ),
        ("data.json", r#"{"name":"child"}"#),
        ("later.ts", "export default 'later';"),
    ]);
    let stock = Command::new(installation().node)
        .arg(project.0.join("main.ts"))
        .run()
        .exits(0)
        .stdout_has("shell kept [] []");
    let project = project.built();
    project.write("later.ts", "export default 'edited';");
    for name in ["package.json", "main.ts", "a b#.ts", "worker.ts", "child.cts", "data.json"] {
        fs::remove_file(project.0.join(name)).unwrap();
    }
    assert_eq!(project.prints(), stock.stdout);

    // Its own arguments never make it act as Node.
    let ran = Command::new(project.binary()).args(["--procstate-as-node", "-p", "6 * 7"]).run().exits(0);
    assert_eq!(ran.stdout, "--procstate-as-node kept [] []\n");
}

#[test]
fn a_project_for_tsx_means_what_it_means_there() {
    let settings = r#"{ "compilerOptions": { "experimentalDecorators": true, "useDefineForClassFields": false,
        "jsxFactory": "h", "paths": { "@/*": ["./lib/*"] } } }"#;
    let main = "import { Worker } from 'node:worker_threads';\nimport { name } from './package.json';\n\
        import { Kind, Level } from '@/level';\nimport { view } from './view.js';\nimport part from 'parts/part';\n\
        const log = (_: object, key: string) => console.log('decorated', key);\n\
        class Box { unset?: Kind; constructor(readonly size = Level.High) {} @log open() {} }\n\
        console.log(name, new Box(), view, part, typeof require, new Error().stack!.includes('main.ts:8'));\n\
        import(`./tasks/${'one'}`).then((task) => console.log(task.default));\n\
        process.once('beforeExit', () => new Worker(new URL('./lib/level.ts', import.meta.url)).on('exit', console.log));";
    let project = Project::with(&[
        ("tsconfig.json", settings),
        ("main.ts", main),
        ("lib/level.ts", "export enum Level { Low, High }\nexport interface Kind {}"),
        ("view.tsx", "const h = (...all: unknown[]) => all;\nexport const view = <b>x</b>;"),
        ("tasks/one.ts", "import { Level } from '../lib/level';\nexport default Level[0];"),
        ("node_modules/parts/part.js", "module.exports = 'part';"),
    ]);
    for (kind, require) in [("module", "undefined"), ("commonjs", "function")] {
        project.write("package.json", &format!(r#"{{"name":"shop","type":"{kind}"}}"#));
        project.matches_its_oracle();
        project.try_build(&[]).exits(0);
        let expected = format!(
            "decorated open\nshop Box {{ size: 1 }} [ 'b', null, 'x' ] part {require} true\nLow\n0\n"
        );
        assert_eq!(project.prints(), expected);
    }
}

#[test]
fn calls_by_name_need_no_init() {
    let project = Project::with(&[
        MODULES,
        (
            "main.ts",
            "import { callSync } from '#island';\nimport './lib/near.ts';\nconsole.log(callSync('./here.cjs', 'where'));",
        ),
        (
            "lib/near.ts",
            "import { call } from '@scriptc/node';\nconsole.log(await call('./here.cjs', 'where'));",
        ),
        ("here.cjs", "exports.where = () => 'top';"),
        ("lib/here.cjs", "exports.where = () => 'lib';"),
    ]);
    project.matches_its_oracle();
    assert_eq!(project.built().prints(), "lib\ntop\n");
}

#[test]
fn packages_that_change_after_the_build_are_noticed() {
    let project = Project::with(&[
        MODULES,
        ("main.ts", "import outer from 'outer';\nimport modern from 'modern';\nconsole.log(outer, modern);"),
        ("node_modules/outer/package.json", "{}"),
        (
            "node_modules/outer/index.js",
            "module.exports = [require('inner'), require('./part'), __filename].join(' ');",
        ),
        ("node_modules/outer/part.json", "\"json\""),
        ("node_modules/inner/package.json", "{}"),
        ("node_modules/inner/index.js", "module.exports = 'one';"),
        ("node_modules/modern/package.json", r#"{"exports":{"custom":"./b.mjs","default":"./a.mjs"}}"#),
        ("node_modules/modern/a.mjs", "export default import.meta.url.slice(-5) + 1;"),
        ("node_modules/modern/b.mjs", "export default 'b';"),
    ])
    .built();
    let agrees = |options: &str| {
        let run = |command: &mut Command| command.env("NODE_OPTIONS", options).run().exits(0).stdout;
        let ours = run(&mut Command::new(project.binary()));
        assert_eq!(ours, run(Command::new(installation().node).arg(project.0.join("main.ts"))), "{options}");
        ours
    };
    let mut last = agrees("");
    for options in ["--conditions=custom", "--no-experimental-require-module", "--max-old-space-size=200"] {
        agrees(options);
    }
    for (name, text) in [
        // V8 itself tells one source from another only by its length.
        ("inner/index.js", "module.exports = 'two';"),
        ("modern/a.mjs", "export default import.meta.url.slice(-5) + 2;"),
        ("outer/part.js", "module.exports = 'script';"),
        ("outer/node_modules/inner/index.js", "module.exports = 'nested';"),
        ("modern/package.json", r#"{"exports":"./b.mjs"}"#),
    ] {
        project.write(&format!("node_modules/{name}"), text);
        assert_ne!(std::mem::replace(&mut last, agrees("")), last, "{name}");
    }
}

#[test]
fn damaged_code_in_the_binary_only_costs_time() {
    let project = Project::with(&[
        ("main.ts", "console.log(require('one'));"),
        ("node_modules/one/index.js", "module.exports = 'a text that only the code holds';"),
    ])
    .built();
    let mut bytes = fs::read(project.binary()).unwrap();
    let place = bytes
        .windows(11)
        .position(|window| window == b"a text that")
        .expect("the binary has the package's code");
    bytes[place] = b'X';
    // Another thread's child could still have a file open that this process wrote, and so keep it from running.
    let mut write = wrapped(&["cp"], &Command::new(project.0.write("damaged", bytes)));
    write.arg(project.binary()).run().exits(0);
    assert_eq!(project.prints(), "a text that only the code holds\n");
}

#[test]
fn the_programs_own_hooks_see_its_packages() {
    let main = "import { register, registerHooks } from 'node:module';\n\
        const change = (loaded: any, word: string) => ({ ...loaded, source: loaded.source && `${loaded.source}`.replace('old', word) });\n\
        registerHooks({ load: (url, context, next) => url.endsWith('a.mjs') ? change(next(url, context), 'new') : next(url, context) });\n\
        console.log((await import('one/a.mjs')).default);\n\
        register('./hooks.mjs', import.meta.url);\n\
        console.log((await import('one/b.mjs')).default, (await import('./own.ts')).default);";
    let hooks = "export async function load(url, context, next) {\n\
        return url.endsWith('b.mjs') ? { format: 'module', source: 'export default \"far\"', shortCircuit: true } : next(url, context); }";
    let project = Project::with(&[
        MODULES,
        ("main.ts", main),
        ("hooks.mjs", hooks),
        ("own.ts", "export default 'own';"),
        ("node_modules/one/a.mjs", "export default 'old';"),
        ("node_modules/one/b.mjs", "export default 'old';"),
    ]);
    assert_eq!(project.built().prints(), "new\nfar own\n");
}

#[test]
fn as_the_first_process_it_reaps_orphans() {
    let main = "import { execSync } from 'node:child_process';\n\
        const orphan = Number(execSync('sleep 0.05 >/dev/null & echo $!'));\n\
        const timer = setInterval(() => { try { process.kill(orphan, 0); } catch { clearInterval(timer); console.log(process.pid); } }, 5);";
    let project = Project::with(&[MODULES, ("main.ts", main)]).built();
    let first = ["unshare", "-Upf", "--map-current-user", "--kill-child"];
    assert_eq!(wrapped(&first, &Command::new(project.binary())).run().exits(0).stdout, "1\n");
}

#[test]
fn a_compiled_program_carries_what_it_imports_later() {
    let main = "const later = await import('./later.ts');\nconsole.log(later.twice(21));\nexport {};";
    let project = Project::with(&[
        MODULES,
        ("main.ts", &format!("// a remark of the compiled part\n{main}")),
        ("later.ts", "import factor from 'factor';\nexport const twice = (n: number): number => n * factor;"),
        ("node_modules/factor/index.js", "module.exports = 2;"),
        ("node_modules/factor/index.d.ts", "declare const factor: number;\nexport = factor;"),
    ]);
    project.try_build(&[]).exits(0).stderr_has("app: compiled\n");
    assert!(!fs::read(project.binary()).unwrap().windows(8).any(|bytes| bytes == b"a remark"));
    fs::remove_file(project.0.join("later.ts")).unwrap();
    assert_eq!(project.prints(), "42\n");

    project.write("main.ts", "import { word } from 'modern';\nconsole.log(`${word}`);");
    project.write("node_modules/modern/package.json", MODULES.1);
    project.write("node_modules/modern/index.js", "export const word = 'modern';");
    project.write("node_modules/modern/index.d.ts", "export const word: string;");
    project.try_build(&["--compiled"]).exits(0);
    let mut run = Command::new(project.binary());
    assert_eq!(run.env("NODE_OPTIONS", "--no-experimental-require-module").run().exits(0).stdout, "modern\n");
}
