//! The C compiler.

use std::path::Path;

use anyhow::Result;
use procstate::internal::Tool;

/// The flags that scriptc gives for its runtime.
pub const C_FLAGS: [&str; 9] = [
    "-std=c11",
    "-D_GNU_SOURCE",
    "-O2",
    "-fPIE",
    "-pthread",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-math-errno",
    "-fno-strict-aliasing",
];

pub const C_CURE: &str = "Install a C compiler (gcc on Debian and Fedora), or name one in CC.";

pub fn c_compiler() -> Tool {
    Tool::new("a C compiler", "cc", C_CURE).or_from_env("CC")
}

pub fn compile_c(source: &Path, object: &Path, runtime: &Path) -> Result<()> {
    c_compiler().run(&format!("compiling {}", source.display()), C_CURE, |cc| {
        cc.args(C_FLAGS).arg("-isystem").arg(runtime).arg("-c").arg(source).arg("-o").arg(object)
    })?;
    Ok(())
}
