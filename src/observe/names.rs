//! Short names for processes, from their command lines.

use std::path::Path;

use super::trace::wording::shortened;

const WORD_LENGTH: usize = 60;
const LINE_LENGTH: usize = 100;

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The program's name alone.
pub fn program(words: &[String]) -> Option<String> {
    Some(last_part(words.first()?.split(' ').next()?).to_owned())
}

/// Such as `npm start` for `/usr/bin/node /usr/bin/npm start`. Paths below the folder `here` are given from there.
pub fn command(words: &[String], here: &Path) -> String {
    let is_installed = |path: &String| path.contains("/bin/") || path.contains("/.bin/");
    let words = match words {
        [node, script, ..] if last_part(node) == "node" && is_installed(script) => &words[1..],
        _ => words,
    };
    let Some((program, rest)) = words.split_first() else { return "a process with no name".to_owned() };
    // A process that has set its title has one word, with spaces.
    let program =
        if rest.is_empty() && !Path::new(program).is_absolute() { program } else { last_part(program) };
    let mut line = vec![shortened(program, LINE_LENGTH)];
    let mut rest = rest.iter();
    while let Some(word) = rest.next() {
        // Launchers such as tsx put long paths of their own in front of the program.
        let is_preload = matches!(word.as_str(), "--require" | "--import" | "--loader");
        if is_preload && rest.as_slice().first().is_some_and(|module| module.contains("/node_modules/")) {
            rest.next();
            continue;
        }
        // Node's flags would crowd out its script.
        if program == "node"
            && line.len() == 1
            && (word.starts_with("--experimental-") || word == "--conditions")
        {
            if word == "--conditions" {
                rest.next();
            }
            continue;
        }
        let below = Path::new(word).strip_prefix(here).ok().filter(|_| here.parent().is_some());
        let word = below.and_then(Path::to_str).filter(|path| !path.is_empty()).unwrap_or(word);
        let is_long_path = word.len() > WORD_LENGTH && word.contains('/') && !word.contains(' ');
        line.push(if is_long_path { format!(".../{}", last_part(word)) } else { word.to_owned() });
    }
    shortened(&line.join(" "), LINE_LENGTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_keeps_what_its_user_would_know_it_by() {
        for (line, name) in [
            ("/usr/bin/node|/usr/bin/npm|start", "npm start"),
            ("/bin/sh|-c|node server.cjs", "sh -c node server.cjs"),
            ("/usr/bin/node|/app/src/a.js|/other/b", "node src/a.js /other/b"),
            (
                "node|--require|/app/node_modules/tsx/p.cjs|--import|./own.mjs|a.ts",
                "node --import ./own.mjs a.ts",
            ),
            ("nginx: master /etc/nginx", "nginx: master /etc/nginx"),
        ] {
            let words: Vec<_> = line.split('|').map(String::from).collect();
            assert_eq!(command(&words, Path::new("/app")), name);
        }
    }
}
