//! The strings in a module's text that may name a file or a package.

use std::collections::BTreeSet;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// What the words before a string make of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Import,
    TypeImport,
    Other,
}

/// Every stretch between two like quotes counts, so a stray one in a comment hides nothing.
pub fn strings(text: &str) -> BTreeSet<(&str, Role)> {
    let pairs = QUOTES.into_iter().flat_map(|quote| text.split(quote).zip(text.split(quote).skip(1)));
    let role = |before: &str| {
        let statement =
            ["import ", "export "].iter().filter_map(|word| before.rfind(word)).max().map(|at| &before[at..]);
        match before.trim_end().rsplit(|letter: char| letter.is_whitespace() || ";}=".contains(letter)).next()
        {
            Some("from") if statement.is_some_and(|words| words[7..].starts_with("type ")) => {
                Role::TypeImport
            }
            Some("from" | "import" | "import(") => Role::Import,
            _ => Role::Other,
        }
    };
    pairs
        .filter(|(_, string)| !string.contains('\n'))
        .map(|(before, string)| (string, role(before)))
        .collect()
}

/// The relative paths in `join(__dirname, "a", "b")`, `${import.meta.dirname}/a` and `new URL("a", import.meta.url)`.
pub fn paths_from_own_folder(text: &str) -> Vec<String> {
    let after_folder =
        ["__dirname", "import.meta.dirname"].into_iter().flat_map(|name| text.split(name).skip(1));
    let joined = after_folder.map(|mut rest| {
        if let Some(tail) = rest.strip_prefix('}') {
            return format!(".{}", tail.split('`').next().unwrap_or_default());
        }
        let mut path = String::from(".");
        while let Some(next) = rest.trim_start().strip_prefix([',', '+'])
            && let Some((part, tail)) =
                next.trim_start().strip_prefix(QUOTES).and_then(|next| next.split_once(QUOTES))
        {
            (path, rest) = (format!("{path}/{part}"), tail);
        }
        path
    });
    let addressed = text.split("new URL(").skip(1).filter_map(|rest| {
        let (path, tail) = rest.trim_start().strip_prefix(QUOTES)?.split_once(QUOTES)?;
        tail.trim_start_matches([',', ' ']).starts_with("import.meta.url").then(|| format!("./{path}"))
    });
    joined.chain(addressed).collect()
}
