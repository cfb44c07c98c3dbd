"""The benchmark: python3 scripts/bench [SECTION]...  `docs/benchmarks.md` gives the method."""

import argparse
from collections.abc import Callable

import sections

SECTIONS: dict[str, Callable[[], None]] = {
    "state": sections.state,
    "jobs": sections.jobs,
    "built": sections.built,
    "growth": sections.growth,
    "tools": sections.tools,
}

parser = argparse.ArgumentParser(
    prog="python3 scripts/bench", description="Prints procstate's costs beside its peers'."
)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
chosen = parser.parse_args().sections or list(SECTIONS)
for unknown in set(chosen) - set(SECTIONS):
    parser.error(f"no section is called {unknown}")
for name in chosen:
    SECTIONS[name]()
