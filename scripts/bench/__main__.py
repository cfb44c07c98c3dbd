"""The benchmark: python3 scripts/bench [NAME]...  `docs/benchmarks.md` gives the method."""

import argparse

from report import Row, Table, print_table
from tables import TABLES


def is_named(name: str, table: Table, row: Row) -> bool:
    return name in (table.name, row.name) or row.name.startswith(f"{name}-")


parser = argparse.ArgumentParser(
    prog="python3 scripts/bench",
    description="Prints procstate's costs beside its peers'.",
    epilog="\n".join(f"{table.name}: {' '.join(row.name for row in table.rows)}" for table in TABLES),
    formatter_class=argparse.RawDescriptionHelpFormatter,
)
parser.add_argument(
    "names", nargs="*", metavar="NAME", help="a table, a row, or a row's first words (default: all)"
)
parser.add_argument("--rounds", type=int, default=5, help="how often each program runs (default: 5)")
arguments = parser.parse_args()
if arguments.rounds < 1:
    parser.error("--rounds must be 1 or more")
names = arguments.names or [table.name for table in TABLES]
for name in names:
    if not any(is_named(name, table, row) for table in TABLES for row in table.rows):
        parser.error(f"no table or row is called {name}; --help lists them")
for table in TABLES:
    if rows := [row for row in table.rows if any(is_named(name, table, row) for name in names)]:
        print_table(table, rows, arguments.rounds)
