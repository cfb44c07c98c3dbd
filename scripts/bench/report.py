"""Takes the samples of a row in turns, and prints them as a Markdown table."""

import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from subprocess import SubprocessError

OURS = "procstate"
STOCK = "stock scriptc"
OFFICIAL = "official Node"

Sampler = Callable[[], float]
Samplers = Mapping[str, Sampler]


def duration(nanoseconds: float) -> str:
    rounded = float(f"{nanoseconds:.3g}")
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if rounded >= size:
            return f"{rounded / size:g} {unit}"
    return f"{rounded:g} ns"


def memory(kibibytes: float) -> str:
    return f"{kibibytes / 1024:.1f} MiB"


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    # Builds the programs. Ours comes first, and then the peer that the ratio is to.
    prepare: Callable[[], Samplers]
    limit: float | None = None
    aim: float | None = None
    show: Callable[[float], str] = duration


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    peers: Sequence[str]
    rows: Sequence[Row]


def in_turns(samplers: Samplers, rounds: int) -> dict[str, list[float]]:
    """Takes one sample of each in turn, so that all meet the same noise."""
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    for _ in range(rounds):
        for name in list(samples):
            try:
                samples[name].append(samplers[name]())
            except (OSError, SubprocessError, ValueError) as error:
                # That it cannot build or run a program is a result. For any other it is a fault.
                if name != STOCK:
                    raise
                print(f"{STOCK} fails: {error}", file=sys.stderr)
                del samples[name]
    return samples


def cells(row: Row, peers: Sequence[str], rounds: int) -> list[str]:
    samplers = row.prepare()
    samples = in_turns(samplers, rounds)
    shown = {name: "fails" for name in samplers}
    shown.update({name: row.show(statistics.median(each)) for name, each in samples.items()})
    peer = list(samplers)[1]
    ratio = statistics.median(a / b for a, b in zip(samples[OURS], samples[peer], strict=True))
    whose = "" if peer == "Node" else f" of {peer}"
    missed = " **missed**" if row.limit is not None and ratio > row.limit else ""
    targets = [str(target or "") for target in (row.limit, row.aim)]
    figures = [shown.get(name, "") for name in (OURS, *peers)]
    return [row.label, *figures, f"{ratio:.2f}{whose}{missed}", *targets]


def print_line(line: Sequence[str]) -> None:
    print(f"| {' | '.join(line)} |", flush=True)


def print_table(table: Table, rows: Sequence[Row], rounds: int) -> None:
    print(f"\n### {table.title}\n")
    headings = ["Work", OURS, *table.peers, "Ratio", "At most", "Aim"]
    print_line(headings)
    print_line(["---"] * len(headings))
    for row in rows:
        print_line(cells(row, table.peers, rounds))
