//! A record's site, taken apart.

use std::fmt;
use std::path::Path;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    /// `None` in the program's own files.
    pub package: Option<String>,
    pub file: String,
    pub line: Option<u32>,
}

/// The innermost installed package that a site lies in.
pub fn package_of(site: &str) -> Option<&str> {
    let (_, inside) = site.rsplit_once("node_modules/")?;
    let (end, _) = inside.match_indices('/').nth(usize::from(inside.starts_with('@')))?;
    Some(&inside[..end])
}

impl Place {
    /// From `FILE:LINE:COLUMN`, `FILE:LINE` or any other text.
    pub fn of(site: &str) -> Self {
        fn split_number(text: &str) -> Option<(&str, u32)> {
            let (rest, number) = text.rsplit_once(':')?;
            Some((rest, number.parse().ok()?))
        }
        let numbered = split_number(site).map(|last| split_number(last.0).unwrap_or(last));
        let (file, line) = numbered.map_or((site, None), |(file, line)| (file, Some(line)));
        Self { package: package_of(site).map(Into::into), file: file.to_owned(), line }
    }

    /// `FILE:LINE`, from the current folder if the file is below that.
    pub fn file_and_line(&self) -> String {
        let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
        let file = Path::new(&self.file);
        let file = here.and_then(|here| file.strip_prefix(here).ok()).unwrap_or(file).display();
        self.line.map_or(file.to_string(), |line| format!("{file}:{line}"))
    }
}

/// Such as `app.js:3` or `the package pg (node_modules/pg/lib/client.js:90)`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.package {
            Some(package) => write!(f, "the package {package} ({})", self.file_and_line()),
            None => f.write_str(&self.file_and_line()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_gives_its_innermost_package_and_its_line() {
        for (site, package, file, line) in [
            ("/a:b/app.js:3:9", None, "/a:b/app.js", Some(3)),
            ("/app.ts:3", None, "/app.ts", Some(3)),
            ("./server+0x1f", None, "./server+0x1f", None),
            (
                "/node_modules/a/node_modules/@b/c/d.js:1:2",
                Some("@b/c"),
                "/node_modules/a/node_modules/@b/c/d.js",
                Some(1),
            ),
            ("/node_modules/loose.js:1:2", None, "/node_modules/loose.js", Some(1)),
        ] {
            assert_eq!(Place::of(site), Place { package: package.map(Into::into), file: file.into(), line });
        }
    }
}
