"""Fails if the Rust modules of any folder under src, or the adapter's C files, use each other in a circle.

The modules of a folder are its files, its folders and its own mod.rs. A name that is only
re-exported counts as an import of the module that defines it. A C file, with the headers that it
includes, uses each file that defines a function or variable which it names in a body or a macro.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).resolve().parent.parent / "src"
NOT_CODE = re.compile(r'//[^\n]*|r(#+)".*?"\1|\'"\'|"(?:\\.|[^"\\])*"', re.DOTALL)
INLINE_TESTS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")

ADAPTER = ("scriptc", "adapter")
NOT_C_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|'(?:\\.|[^'])'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
C_DIRECTIVE = re.compile(r"^#(?:\\\n|.)*", re.MULTILINE)
INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")


def module_of(file: Path) -> Module:
    parts = file.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts


def expand(tree: str) -> Iterator[list[str]]:
    """Yields each path of a `use` tree such as `a::{b, c::{d, e}}`."""
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for token in re.findall(r"\w+|[{},*]", re.sub(r"\bas \w+", "", tree) + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token in ",}" and path:
            yield prefixes[-1] + path
        if token == "}":
            prefixes.pop()
        path = [] if token in "{}," else [*path, token]


class Crates:
    """The library and the command, whose layers share the folder src."""

    def __init__(self) -> None:
        files = [file for file in SOURCE.rglob("*.rs") if not file.name.endswith(("tests.rs", "main.rs"))]
        self.code = {module_of(f): INLINE_TESTS.sub("", NOT_CODE.sub("", f.read_text())) for f in files}
        self.exports = {
            (module, path[-1]): path
            for module, code in self.code.items()
            for public, tree in USE.findall(code)
            for path in expand(tree)
            if public and len(path) > 1
        }

    def resolve(self, module: Module, path: list[str]) -> Module | None:
        """The module that defines what `path` names, or None for another crate's."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.code:
            return None
        for name in path:
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif (*module, name) in self.code:
                module = (*module, name)
            elif (module, name) in self.exports:
                return self.resolve(module, self.exports[module, name])
            elif name != "self":
                definition = rf"\b(fn|struct|enum|trait|type|const|static) {name}\b"
                return module if re.search(definition, self.code[module]) else None
        return module

    def imports(self, module: Module) -> set[Module]:
        code = self.code[module]
        paths = [path for public, tree in USE.findall(code) if not public for path in expand(tree)]
        paths += [path.split("::") for path in PATH.findall(USE.sub("", code))]
        return {found for path in paths if (found := self.resolve(module, path)) is not None}


def with_headers(file: Path, seen: set[Path]) -> str:
    seen.add(file)
    text = file.read_text()
    headers = [file.with_name(name) for name in re.findall(r'#include "(.+)"', text)]
    return text + "".join(with_headers(each, seen) for each in headers if each.exists() and each not in seen)


def names_in_c(file: Path) -> tuple[set[str], set[str]]:
    """The names that a file defines for others, and those that it uses."""
    code = NOT_C_CODE.sub("", with_headers(file, set()))
    macros = [line for line in C_DIRECTIVE.findall(code) if line.startswith("#define")]
    inner: list[str] = []
    code = C_DIRECTIVE.sub("", code)
    while bodies := INNERMOST_BRACES.findall(code):
        inner += bodies
        code = INNERMOST_BRACES.sub("@", code)
    own = file.read_text()
    inner += [macro for macro in macros if re.findall(r"\w+", macro)[1] in own]
    defined: set[str] = set()
    for item in re.findall(r"[^;]*?\)\s*@|[^;]*;", code):
        if re.match(r"\s*(static|extern|typedef|enum|struct)\b", item):
            continue
        if item.endswith("@"):
            defined.update(re.findall(r"(\w+)\(", item)[:1])
        else:
            defined.update(re.findall(r"(?:^[^(]*|, )\(\*(\w+)\)\(", item))
            defined.update(re.findall(r"(\w+)\s*[,;=]", "" if "(" in item else item))
    return defined, set(re.findall(r"(?<![.>\w])\w+", " ".join(inner)))


def adapter_graph() -> dict[str, set[str]]:
    names = {file.name: names_in_c(file) for file in SOURCE.joinpath(*ADAPTER).glob("*.c")}
    return {
        file: {other for other, (defined, _) in names.items() if other != file and defined & used}
        for file, (_, used) in names.items()
    }


def main() -> int:
    crates = Crates()
    folders: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for module in crates.code:
        for target in crates.imports(module) - {module}:
            ours, theirs = (*module, "mod.rs"), (*target, "mod.rs")
            depth = next(index for index, name in enumerate(ours) if name != theirs[index])
            folders[module[:depth]][ours[depth]].add(theirs[depth])
    # Every layer returns the one error type, which holds their types in turn.
    folders[()].pop("error", None)
    folders[ADAPTER] = adapter_graph()
    circles = 0
    for folder, graph in sorted(folders.items()):
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circles += 1
            print(f"{Path('src', *folder)}: {' imports '.join(reversed(error.args[1]))}", file=sys.stderr)
    return int(circles > 0)


if __name__ == "__main__":
    sys.exit(main())
