//! The scriptc example, and bundles that run after they are moved.

#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use support::{Run, Scratch, installation, procstate, repo};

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
    assert!(serve_and_stop(&project.join("server")).contains(node.libnode.to_str().unwrap()));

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
