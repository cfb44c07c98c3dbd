//! Real npm packages that decide by the listener lists.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use procstate::Signal;
use serde_json::json;

use crate::harness::{Expect, variant};
use crate::support::{Run, installation, repo};

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("packages")
}

static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| {
    std::fs::create_dir_all(folder()).unwrap();
    let lock = std::fs::File::create(folder().join("lock")).unwrap();
    lock.lock().unwrap();
    for name in ["package.json", "package-lock.json", "hooks.cjs", "children.mjs"] {
        std::fs::copy(repo("tests/fixtures/packages").join(name), folder().join(name)).unwrap();
    }
    let node = installation();
    let mut npm = Command::new(&node.node);
    npm.arg(node.prefix.join("bin/npm")).args(["install", "--ignore-scripts", "--no-audit", "--no-fund"]);
    npm.current_dir(folder()).run().exits(0);
    folder()
});

fn stock_node() -> Command {
    Command::new(installation().node)
}

cases! {
    fn signal_exit_counts_native_listeners_as_it_counts_any(process) {
        if variant() == "listener" {
            process.on(Signal::TERM, move |_| {
                say!("listener");
                process.set_exit_code(Some(3));
            })?;
        }
        process.island().set_base(folder())?;
        process.island().call_sync("./hooks.cjs", "hook", [])?;
        process.raise(Signal::TERM)?;
        process.set_immediate(|| ());
    } => |program| for (variant, lines) in [("alone", &["onExit null SIGTERM"][..]), ("listener", &["listener", "onExit 3 null"])] {
        let node = stock_node().arg(INSTALLED.join("hooks.cjs")).arg(variant).run().prints(lines);
        assert_eq!(program.with(variant).run().prints(lines).status, node.status);
    };

    fn execa_runs_and_cleans_up_its_children(process) {
        process.island().set_base(folder())?;
        let arguments = [json!("echo").into(), json!(["called"]).into()];
        process.island().call("execa", "execa", arguments).then(|result| result.map(|ran| say!("{}", ran["stdout"])));
    } => |program| {
        let script = INSTALLED.join("children.mjs");
        let mut ours = crate::support::procstate();
        ours.arg("run");
        for mut runtime in [stock_node(), ours] {
            runtime.arg(&script).run().dies_by(Signal::TERM).prints(&["hello", "3 true", "SIGHUP", "cleaned up"]);
        }
        program.prints(&["\"called\""]);
    };
}
