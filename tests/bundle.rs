//! The scriptc example, and bundles and runtime folders that run after they are moved.

#![cfg(feature = "cli")]

mod support;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use support::{Run, Scratch, installation, procstate, repo, wrapped};

/// Asks the example for a version and stops it. Returns the files that it had mapped.
fn serve_and_stop(binary: &Path) -> String {
    let mut server =
        Command::new(binary).env_clear().current_dir("/").stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let (mut greeting, mut answer, mut rest) = (String::new(), String::new(), String::new());
    output.read_line(&mut greeting).unwrap();
    let asked = TcpStream::connect(greeting.trim().trim_start_matches("listening on http://")).and_then(
        |mut stream| {
            stream.write_all(b"GET /1.2.3 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")?;
            stream.read_to_string(&mut answer)
        },
    );
    let maps = fs::read_to_string(format!("/proc/{}/maps", server.id())).unwrap();
    kill_process(Pid::from_child(&server), Signal::TERM).unwrap();
    output.read_to_string(&mut rest).unwrap();
    let status = server.wait().unwrap();

    assert!(asked.is_ok() && answer.contains("1.3.0\n"), "{asked:?} {answer}");
    let ending =
        "native: SIGTERM, closing the server\nisland: SIGTERM\nnative: closed\nisland: exit 0, requests: 1\n";
    assert_eq!((status.code(), rest.as_str()), (Some(0), ending));
    maps
}

#[test]
fn the_example_and_its_moved_bundle_shut_down_cleanly() {
    let (project, elsewhere, node) = (Scratch::new(), Scratch::new(), installation());
    for name in ["package.json", "server.ts", "tally.cjs"] {
        fs::copy(repo("examples/scriptc").join(name), project.join(name)).unwrap();
    }
    let mut npm = Command::new(&node.node);
    npm.arg(node.prefix.join("bin/npm")).args(["install", "--no-audit", "--no-fund"]);
    npm.current_dir(project.path()).run().exits(0);
    procstate().arg("init").current_dir(project.path()).run().exits(0);
    let mut build = procstate();
    build.args(["build", "server.ts", "-o", "server", "--bundle", "dist"]);
    build.current_dir(project.path()).run().exits(0);
    assert!(serve_and_stop(&project.join("server")).contains("/lib/libnode.so"));

    fs::rename(project.join("dist"), elsewhere.join("moved")).unwrap();
    drop(project);
    let maps = serve_and_stop(&elsewhere.join("moved/server"));
    assert!(maps.contains("moved/server.island/lib/libnode.so"), "{maps}");
    for installed in [node.prefix, procstate::internal::cache_dir().unwrap()] {
        assert!(!maps.contains(installed.to_str().unwrap()), "{maps}");
    }
}

#[test]
fn a_bundle_has_the_modules_that_the_program_can_reach() {
    let (project, elsewhere) = (Scratch::new(), Scratch::new());
    let program = "import { callSync } from '#island';\nconst which = ['one'][0];\n\
                   try { console.log(callSync(`./plugins/${which}.cjs`, 'run') as string); }\n\
                   catch (error) { console.log((error as Error).message); }";
    project.write("app/main.ts", program);
    project.write(
        "app/plugins/one.cjs",
        "exports.run = () => [require('../../common'), require('linked'),\n\
        require('fs').readFileSync(__dirname + '/../../notes.txt', 'utf8'),\n\
        require('child_process').execFileSync(process.execPath, ['-p', '6 * 7'])].join(' ');",
    );
    project.write("common/index.js", "module.exports = 'common';");
    project.write("notes.txt", "notes");
    project.write("app/secret.env", "not for the bundle");
    // As pnpm lays packages out.
    let store = "node_modules/.store/node_modules";
    project.write(format!("{store}/linked/package.json"), r#"{"dependencies":{"inner":"1"}}"#);
    project.write(format!("{store}/linked/index.js"), "module.exports = require('inner');");
    project.write(format!("{store}/inner/package.json"), "{}");
    project.write(format!("{store}/inner/index.js"), "module.exports = 'inner';");
    symlink(".store/node_modules/linked", project.join("node_modules/linked")).unwrap();
    project.write("dist/mine", "kept");

    for _ in 0..2 {
        let mut build = procstate();
        build.args(["build", "app/main.ts", "--bundle", "dist", "--include", "notes.txt"]);
        build.current_dir(project.path()).run().exits(0);
    }
    fs::rename(project.join("dist"), elsewhere.join("dist")).unwrap();
    drop(project);
    let run = || Command::new(elsewhere.join("dist/main")).env_clear().run().exits(0);
    assert_eq!(run().stdout, "common inner notes 42\n\n");
    assert!(elsewhere.join("dist/mine").exists());
    assert!(!elsewhere.join("dist/main.island/modules/app/secret.env").exists());

    let libnode = installation().libnode;
    fs::remove_file(elsewhere.join("dist/main.island/lib").join(libnode.file_name().unwrap())).unwrap();
    run().stdout_has("libnode.so").stdout_has("procstate build");
}

/// The mode and the contents of everything under `folder`.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let items = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let described = items.map(|item| {
        let mode = item.metadata().unwrap().permissions().mode() & 0o7777;
        (
            item.path().strip_prefix(folder).unwrap().to_owned(),
            (mode, fs::read(item.path()).unwrap_or_default()),
        )
    });
    described.collect()
}

/// `program` with no home and no tools. Only root can also make it another user's.
fn as_a_stranger(program: &Path, folder: &Scratch) -> Command {
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(program);
    command.env_clear().env("PATH", "/nowhere").current_dir("/");
    if rustix::process::geteuid().is_root() {
        command.uid(65534).gid(65534);
    }
    command
}

#[test]
fn a_workspaces_bundle_is_small_public_repeatable_and_holds_no_secret() {
    let (project, elsewhere) = (Scratch::new(), Scratch::new());
    project.write("package.json", r#"{"workspaces":["packages/*"]}"#);
    project.write(
        "packages/app/package.json",
        r#"{"type":"module","dependencies":{"shared":"*","unused":"1"}}"#,
    );
    project.write(
        "packages/app/main.ts",
        "import { readFileSync } from 'node:fs';\nimport { join } from 'node:path';\n\
         import { greet } from 'shared';\nimport { page } from './pages.ts';\n\
         import type { Unused } from 'unused';\nconst settings: Unused = './.env';\n\
         console.log(greet(readFileSync(join(import.meta.dirname, 'public', 'a.txt'), 'utf8')), page(), settings);",
    );
    project.write(
        "packages/app/pages.ts",
        "import { readFileSync } from 'node:fs';\nimport { fileURLToPath } from 'node:url';\n\
         export const page = () => readFileSync(fileURLToPath(new URL('b.txt', import.meta.url)), 'utf8');",
    );
    project.write(
        "packages/shared/package.json",
        r#"{"name":"shared","main":"lib/index.js","files":["lib","words"]}"#,
    );
    project.write("packages/shared/lib/index.d.ts", "export function greet(name: string): string;");
    project.write(
        "packages/shared/lib/index.js",
        "exports.greet = (name) => require('fs').readFileSync([__dirname.slice(0, -4), 'words'].join('/')) + name;",
    );
    project.write("node_modules/unused/package.json", r#"{"name":"unused"}"#);
    project.write("node_modules/unused/index.d.ts", "export type Unused = string;");
    symlink("../packages/shared", project.join("node_modules/shared")).unwrap();
    for name in [
        "app/public/a.txt",
        "app/b.txt",
        "shared/words",
        "app/.env",
        "app/.wanted",
        "shared/lib/.env",
        "shared/notes",
    ] {
        let path = project.write(format!("packages/{name}"), format!("[{name}]"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o600)).unwrap();
    }

    let [first, second] = ["first", "second"].map(|name| {
        let mut build = procstate();
        build.args(["build", "main.ts", "--include", ".wanted", "--bundle"]).arg(elsewhere.join(name));
        build.current_dir(project.join("packages/app"));
        let built = wrapped(&["sh", "-c", r#"umask 077; exec "$@""#, "sh"], &build).run().exits(0);
        built.stdout_has("MB  Node ").stdout_has("MB  shared\n").stderr_has(".env is hidden");
        contents(&elsewhere.join(name))
    });
    drop(project);
    assert!(
        first == second,
        "{:?}",
        first.keys().filter(|path| first.get(*path) != second.get(*path)).collect::<Vec<_>>()
    );
    assert!(first.values().all(|(mode, _)| [0o644, 0o755, 0o777].contains(mode)));
    let has_bytes = first.iter().filter(|(_, (_, bytes))| !bytes.is_empty());
    let modules =
        has_bytes.filter_map(|(path, _)| path.strip_prefix("main.island/modules/packages").ok()?.to_str());
    assert_eq!(
        modules.collect::<Vec<_>>().join(" "),
        "app/.wanted app/b.txt app/package.json app/public/a.txt \
         shared/lib/index.d.ts shared/lib/index.js shared/package.json shared/words"
    );
    assert!(!first.keys().any(|path| path.ends_with("unused")));
    assert!(
        first.values().map(|(_, bytes)| bytes.len()).sum::<usize>()
            < 110_000_000 + first[Path::new("main")].1.len()
    );

    let ran = as_a_stranger(&elsewhere.join("first/main"), &elsewhere).run().exits(0);
    assert_eq!(ran.stdout, "[shared/words][app/public/a.txt] [app/b.txt] ./.env\n");
}

/// Bundles `main.ts`, moves the bundle, deletes the project, and runs it as a stranger.
fn moved_bundle(files: &[(&str, &str)], decision: &str) -> (Scratch, String) {
    let (project, elsewhere) = (Scratch::new(), Scratch::new());
    files.iter().for_each(|(name, text)| _ = project.write(name, text));
    let mut build = procstate();
    build.args(["build", "main.ts", "--bundle", "dist"]).current_dir(project.path());
    build.run().exits(0).stderr_has(&format!("main: {decision}"));
    fs::rename(project.join("dist"), elsewhere.join("moved")).unwrap();
    drop(project);
    let printed = as_a_stranger(&elsewhere.join("moved/main"), &elsewhere).run().exits(0).stdout;
    (elsewhere, printed)
}

#[test]
fn a_bundle_has_what_is_found_only_as_the_program_runs() {
    let main = "import { readFileSync } from 'node:fs';\nimport { createRequire } from 'node:module';\n\
        import { join } from 'node:path';\nimport { Worker } from 'node:worker_threads';\n\
        import orm from 'orm';\nimport { root } from './lib/root.ts';\n\
        const read = (path: string | URL) => readFileSync(path, 'utf8'), finder = createRequire(import.meta.url);\n\
        console.log(orm(['dri', 'ver'].join('')), read(finder.resolve('./lib/found.txt')), read(finder.resolve('theme/main.css')));\n\
        console.log(JSON.parse(read(join(root, 'package.json'))).version, read(join(root, 'views', 'a.html')));\n\
        console.log((await import(`./task-${1}.ts`)).default, new Error().stack!.includes('/moved/main.island/'));\n\
        new Worker(new URL('./lib/worker.ts', import.meta.url));";
    let orm = "module.exports = (name) => [require(name), require(`for-${'glibc'}`), require('.generated/client'),\n\
        require('fs').readFileSync(`${__dirname}/fonts.map`), require(['dev', 'driver'].join('-'))].join(' '); // 'dev-driver'";
    let orm_manifest = r#"{"optionalDependencies":{"for-glibc":"1","for-musl":"1"},
        "peerDependenciesMeta":{"driver":{"optional":true},"dev-driver":{"optional":true},"tool":{"optional":true}}}"#;
    let files = [
        (
            "package.json",
            r#"{"type":"module","version":"1.2.3","devDependencies":{"dev-driver":"1","tool":"1"}}"#,
        ),
        ("main.ts", main),
        ("task-1.ts", "export default 'task';"),
        ("views/a.html", "view"),
        (".env", "secret"),
        ("lib/root.ts", "export const root = `${import.meta.dirname}/..`;"),
        ("lib/found.txt", "found"),
        ("lib/worker.ts", "import word from 'for-worker';\nconsole.log(word);"),
        ("node_modules/orm/package.json", orm_manifest),
        ("node_modules/orm/index.js", orm),
        ("node_modules/orm/index.js.map", "{}"),
        ("node_modules/orm/fonts.map", "fonts"),
        ("node_modules/driver/index.js", "module.exports = 'driver';"),
        ("node_modules/dev-driver/index.js", "module.exports = 'dev';"),
        ("node_modules/tool/index.js", ""),
        ("node_modules/theme/main.css", "css"),
        ("node_modules/for-worker/index.js", "module.exports = 'worker';"),
        ("node_modules/for-glibc/package.json", r#"{"libc":["!musl"]}"#),
        ("node_modules/for-glibc/index.js", "module.exports = 'glibc';"),
        ("node_modules/for-musl/package.json", r#"{"libc":["musl"]}"#),
        (
            "node_modules/.generated/client/index.js",
            "module.exports = require('fs').readFileSync(__dirname + '/schema');",
        ),
        ("node_modules/.generated/client/schema", "schema"),
    ];
    let (folder, printed) = moved_bundle(&files, "runs in Node");
    assert_eq!(printed, "driver glibc schema fonts dev found css\n1.2.3 view\ntask true\nworker\n");
    let island = folder.join("moved/main.island");
    for name in [".env", "node_modules/tool", "node_modules/for-musl", "node_modules/orm/index.js.map"] {
        assert!(!island.join("modules").join(name).exists(), "{name}");
    }
    for name in ["procstate", "nodejs", "openssl"] {
        assert!(
            contents(&island.join("licenses").join(name)).values().any(|(_, text)| text.len() > 500),
            "{name}"
        );
    }
}

#[test]
fn a_compiled_programs_bundle_has_its_data_and_no_node() {
    let main = "import { readFileSync } from 'node:fs';\nimport { join } from 'node:path';\n\
        console.log(readFileSync(join(import.meta.dirname, 'words.txt'), 'utf8'));";
    let files = [("package.json", r#"{"type":"module"}"#), ("main.ts", main), ("words.txt", "words")];
    let (folder, printed) = moved_bundle(&files, "compiled");
    assert_eq!(printed, "words\n");
    assert!(!folder.join("moved/main.island/lib").exists());
    assert!(folder.join("moved/main.island/licenses/scriptc/LICENSE").is_file());
}

#[test]
fn a_host_loads_node_from_its_runtime_folder() {
    let folder = Scratch::new();
    let write = |name| procstate().arg("runtime").arg(folder.join(name)).run();
    folder.write("mine/notes", "kept");
    write("mine").exits(2).stderr_has("holds something else");
    write("written").exits(0).stdout_has(" MB");
    fs::rename(folder.join("written"), folder.join("runtime")).unwrap();

    let executable = std::env::current_exe().unwrap();
    let missing = procstate::use_runtime("absent").unwrap_err().to_string();
    assert!(missing.contains(executable.with_file_name("absent").to_str().unwrap()), "{missing}");
    procstate::use_runtime(folder.join("runtime")).unwrap();
    let chosen = procstate::internal::RuntimeFolder::chosen().unwrap().unwrap();
    assert_eq!(chosen.node(), folder.join("runtime/bin/node").canonicalize().unwrap());

    // `procstate run` is a Rust host like any other.
    fs::copy(procstate().get_program(), folder.join("host")).unwrap();
    let run = |arguments: &[&str]| {
        as_a_stranger(&folder.join("host"), &folder)
            .env("PROCSTATE_RUNTIME", folder.join("runtime"))
            .current_dir(folder.path())
            .arg("run")
            .args(arguments)
            .run()
    };
    let stock = Command::new(installation().node).arg(repo("tests/fixtures/uses_icu.cjs")).run().exits(0);
    fs::copy(repo("tests/fixtures/uses_icu.cjs"), folder.join("uses_icu.cjs")).unwrap();
    assert_eq!(run(&["uses_icu.cjs"]).exits(0).stdout, stock.stdout);
    run(&["-p", "process.execPath"]).exits(0).stdout_has("/runtime/bin/node\n");
    fs::write(folder.join("runtime/libscr_node_bridge.so"), "cut").unwrap();
    run(&["-e", "0"])
        .exits(2)
        .stderr_has("libscr_node_bridge.so is truncated")
        .stderr_has("procstate runtime");
}
