//! The header is the one that these sources generate, and C lays its types out as Rust does.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use memoffset::span_of;

use super::children::procstate_command;
use super::listeners::procstate_event;
use super::sources::{procstate_source, procstate_source_state};
use super::status::procstate_status;
use super::text::procstate_thrown;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn assert_generated(folder: &str, header: &str) {
    let folder = root().join(folder);
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("mod.rs")).generate();
    let mut generated = Vec::new();
    bindings.unwrap().write(&mut generated);
    let path = folder.join(header);
    if std::env::var_os("UPDATE_HEADERS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(&path).unwrap() == generated, "{header} is stale; run this with UPDATE_HEADERS=1");
}

#[test]
fn the_headers_are_current() {
    assert_generated("src/capi", "procstate.h");
    assert_generated("src/scriptc", "adapter/scriptc_core.h");
}

/// Version 1 of the ABI is these numbers, so they must hold in Rust and in C alike.
#[test]
fn both_languages_have_the_released_layouts() {
    let mut program = String::from("#include <stddef.h>\n#include \"procstate.h\"\n");
    macro_rules! layout {
        ($type:ident is $size:literal { $($field:ident: $span:expr),* }) => {{
            let name = stringify!($type);
            assert_eq!(size_of::<$type>(), $size, "{name}");
            writeln!(program, "_Static_assert(sizeof({name}) == {}, \"size\");", $size).unwrap();
            $(
                let (field, std::ops::Range { start, end }) = (stringify!($field), $span);
                assert_eq!(span_of!($type, $field), start..end, "{name}.{field}");
                let offset = format!("offsetof({name}, {field})");
                let span = format!("{offset} == {start} && {offset} + sizeof((({name} *)0)->{field}) == {end}");
                writeln!(program, "_Static_assert({span}, \"span\");").unwrap();
            )*
        }};
    }
    layout!(procstate_status is 4 {});
    layout!(procstate_thrown is 40 { name: 0..8, message: 8..16, code: 16..24, stack: 24..32, json: 32..40 });
    layout!(procstate_event is 32 { name: 0..8, thrown: 8..16, signal: 16..20, code: 20..24, from_promise: 24..25 });
    layout!(procstate_command is 48 {
        program: 0..8, arguments: 8..16, environment: 16..24, directory: 24..32, stdio: 32..40, new_session: 40..41
    });
    layout!(procstate_source_state is 16 { cap_ms: 0..8, alive: 8..9, ready: 9..10 });
    layout!(procstate_source is 32 { state: 0..8, dispatch: 8..16, hand_over: 16..24, data: 24..32 });

    let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    std::fs::write(&file, program).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I"]);
    let output = compiler.arg(root().join("src/capi")).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
