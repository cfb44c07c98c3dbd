//! How stock Node is to run a TypeScript program, so that a built one can be compared with it.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::graph::{self, Graph, Purpose};
use super::npm;
use crate::support::files::replace;

const TSX: (&str, &str) = ("tsx", "4.23.18");

/// Node's options and the program's own file. The options may name files in the folder `scratch`.
pub fn node_arguments(file: &Path, scratch: &Path) -> Result<Vec<OsString>> {
    let work = std::path::absolute(scratch.join("for-node"))?;
    let graph = Graph::read(file, Purpose::Comparing, &work)?;
    let mut arguments: Vec<OsString> = Vec::new();
    if graph.has_undeclared_module {
        // It is about the cost of finding that out at each start, which a built program does not have.
        arguments.push("--disable-warning=MODULE_TYPELESS_PACKAGE_JSON".into());
    }
    if graph.calls_by_name || graph.tsconfig.is_some() {
        let settings = json!({ "mainFile": graph.entry, "callsByName": graph.calls_by_name, "tsconfig": graph.tsconfig });
        let scripts = graph::scripts_in(&work);
        replace(&scripts.join("settings.json"), settings.to_string().as_bytes())?;
        arguments.extend(["--require".into(), scripts.join("for_stock_node.cjs").into()]);
    }
    if graph.uses_tsx {
        let tsx = npm::find_package(&graph.entry, TSX.0).map_or_else(|| npm::install(TSX.0, TSX.1), Ok)?;
        let path = tsx.join("dist/loader.mjs").to_string_lossy().into_owned();
        let url = path.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
        arguments.extend(["--import".into(), format!("file://{url}").into()]);
    }
    arguments.push(graph.entry.into());
    Ok(arguments)
}
