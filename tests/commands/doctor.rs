//! `doctor` on a healthy machine. The set-up tests cover each fault.

use crate::support::{Run, installation, procstate};

#[test]
fn it_names_the_node_and_the_bridge_in_use() {
    let node = installation();
    let bridge = node.bridge().unwrap();
    let text = procstate()
        .arg("doctor")
        .run()
        .exits(0)
        .stdout_has(&node.version)
        .stdout_has(bridge.to_str().unwrap());
    assert!(!text.stdout.contains('\x1b'), "{text}");

    let report = procstate().args(["doctor", "--json"]).env("CXX", "/no/compiler").run().exits(0).json();
    let state =
        |name| &report["findings"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["state"];
    assert_eq!([state("node"), state("bridge"), state("c++")], ["ok", "ok", "warning"]);
}
