//! C programs that have libraries and habits of their own, and load Node beside them.

#![cfg(feature = "cli")]

#[path = "support/addon.rs"]
mod addon;
mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use support::{Run, Scratch, installation, procstate, repo};

const LIBRARIES: &str = "-lcurl -lsqlite3 -lssl -lcrypto -lz -lstdc++";

/// `flags` go through a shell.
fn compile(scratch: &Scratch, name: &str, flags: &str) -> PathBuf {
    procstate().arg("install-lib").arg(scratch.join("prefix")).run().exits(0);
    let script = format!(
        r#"cc -Wall -Wextra -Werror "$0" -Iprefix/include prefix/lib/libprocstate.a {flags} -lm -o host"#
    );
    let source = repo("tests/c/hosts").join(name);
    Command::new("sh").args(["-c", &script]).arg(source).current_dir(scratch.path()).run().exits(0);
    scratch.join("host")
}

/// Each side must report what it does when it is alone.
fn check_versions(scratch: &Scratch, flags: &str, runtime: PathBuf) {
    let (host, addon) = (compile(scratch, "many_libraries.c", flags), addon::build(scratch));
    let module = repo("tests/fixtures/island/libraries.cjs");
    let own = Command::new(&host).run().exits(0).stdout;
    let mut node = Command::new(installation().node);
    node.args(["-p", "`node: \"${require(process.argv[1]).versions(process.argv[2])}\"`"]);
    let nodes = node.arg(&module).arg(&addon).run().exits(0).stdout;
    let mut both = Command::new(host);
    both.arg(module).arg(json!([addon]).to_string()).env("PROCSTATE_RUNTIME", runtime);
    let before = if flags.contains("LATE") { "" } else { &own };
    assert_eq!(
        both.run().exits(0).stdout,
        format!("{before}{nodes}{own}{nodes}node: \"shared\"\nFROM_NODE=too\n")
    );
}

#[test]
fn each_side_keeps_its_own_libraries_whichever_loads_first() {
    let scratch = Scratch::new();
    for flags in [LIBRARIES, &format!("-no-pie -fno-pie {LIBRARIES} -ljemalloc"), "-DLATE"] {
        check_versions(&scratch, flags, PathBuf::new());
    }
}

#[test]
fn a_runtime_folder_keeps_its_libraries_apart_and_has_their_licences() {
    let scratch = Scratch::new();
    let folder = scratch.join("runtime");
    let written = procstate().arg("runtime").arg(&folder).run().exits(0);
    assert!(!written.stderr.contains("licence"), "{written}");
    for flags in [LIBRARIES, "-DLATE"] {
        check_versions(&scratch, flags, folder.clone());
    }
    let mut node = Command::new(folder.join("bin/node"));
    node.args(["-p", "require(process.argv[1]).versions()"]).arg(scratch.join("addon.node")).run().exits(0);

    let index = fs::read_to_string(folder.join("licenses/INDEX")).unwrap();
    for package in ["procstate", "nodejs", "openssl", "icu", "libuv", "libzlib", "libstdcxx", "zstd"] {
        assert!(index.lines().any(|line| line.starts_with(&format!("{package} "))), "{package}: {index}");
        assert!(fs::read_dir(folder.join("licenses").join(package)).unwrap().count() > 0, "{package}");
    }
    assert!(!index.contains("ca-certificates"), "{index}");
}

/// The first release wrote the prefix's own files, and a bridge that asks for them by their own names.
#[test]
fn a_runtime_folder_whose_libraries_have_public_names_still_opens() {
    let (scratch, node) = (Scratch::new(), installation());
    let bridge = node.bridge().unwrap();
    let mut bytes = fs::read(&bridge).unwrap();
    for name in bytes.split_mut(|byte| *byte == 0).filter(|name| name.starts_with(b"lib")) {
        name.windows(4)
            .position(|part| part == b".ps.")
            .inspect(|&at| name[at..at + 4].copy_from_slice(b".so."));
    }
    scratch.write("runtime/libscr_node_bridge.so", bytes);
    scratch.write(
        "runtime/procstate-runtime.json",
        json!({"version": 1, "module_version": node.module_version}).to_string(),
    );
    fs::create_dir(scratch.join("runtime/lib")).unwrap();
    for copy in fs::read_dir(bridge.with_file_name("lib")).unwrap() {
        let name = copy.unwrap().file_name().to_str().unwrap().replace(".ps.", ".so.");
        fs::copy(node.libnode.with_file_name(&name), scratch.join("runtime/lib").join(name)).unwrap();
    }
    check_versions(&scratch, LIBRARIES, scratch.join("runtime"));
    procstate()
        .args(["run", "-p", "6 * 7"])
        .env("PROCSTATE_RUNTIME", scratch.join("runtime"))
        .run()
        .stdout_has("42");
}

#[test]
fn a_host_may_edit_its_argv_before_node_loads() {
    let scratch = Scratch::new();
    let host = compile(&scratch, "glib_options.c", "-lglib-2.0");
    let ran = Command::new(host).args(["-v", "file", "--verbose"]).run().exits(0);
    assert_eq!(ran.stdout, "1 replaced file [[\"file\"],\"a title\"]\n");
}
