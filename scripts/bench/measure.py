"""Alternating runs and the table of ratios, shared by every section of the benchmark."""

import functools
import os
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
WORK = TARGET / "bench"
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "21"))

Command = Sequence[str | Path]
# Each program's samples, by round.
Figures = dict[str, list[float]]


def output(command: Command, cwd: Path = ROOT) -> str:
    """Runs a command that must succeed, and returns what it printed."""
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


@functools.cache
def cargo_build(kind: str, name: str, with_trace: bool = True) -> Path:
    """Builds a `bin` or an `example` with optimisation."""
    target = TARGET if with_trace else WORK / "without-trace"
    cargo: Command = ["cargo"] if with_trace else ["env", "PROCSTATE_BENCH_WITHOUT_TRACE=1", "cargo"]
    output([*cargo, "build", "--quiet", "--release", "--locked", "--target-dir", target, f"--{kind}", name])
    return target / "release" / ("examples" if kind == "example" else "") / name


def procstate() -> Path:
    return cargo_build("bin", "procstate")


@functools.cache
def node() -> Path:
    """The stock Node that belongs to the libnode in use."""
    return Path(output([procstate(), "run", "--print", "process.execPath"]))


@functools.cache
def compile_c(name: str) -> Path:
    WORK.mkdir(parents=True, exist_ok=True)
    output([os.environ.get("CC", "cc"), "-O2", "-o", WORK / name, HERE / f"{name}.c"])
    return WORK / name


def in_turns(samplers: Mapping[str, Callable[[], float]], rounds: int = ROUNDS) -> Figures:
    """Takes one sample of each in turn, so that all meet the same noise."""
    samples: Figures = {name: [] for name in samplers}
    for _ in range(rounds):
        for name, sampler in samplers.items():
            samples[name].append(sampler())
    return samples


def printed(command: Command, index: int = -1) -> float:
    return float(output(command).split()[index])


def alternate(commands: Mapping[str, Command], rounds: int = ROUNDS) -> Figures:
    """For programs that time themselves and print nanoseconds per operation last."""
    return in_turns({name: functools.partial(printed, command) for name, command in commands.items()}, rounds)


def startup(commands: Mapping[str, Command], rounds: int = 3 * ROUNDS) -> tuple[Figures, Figures]:
    """Nanoseconds from start to end, and peak resident kibibytes."""

    def column(index: int) -> Figures:
        launch = compile_c("launch")
        return in_turns(
            {
                name: functools.partial(printed, [launch, *command], index)
                for name, command in commands.items()
            },
            rounds,
        )

    return column(-2), column(-1)


def duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"


def memory(kibibytes: float) -> str:
    return f"{kibibytes / 1024:.1f} MiB"


def heading(title: str) -> None:
    print(
        f"\n## {title}\n\n| Operation | procstate | Peer | Ratio | At most | Aim | Others |\n|{' --- |' * 7}"
    )


def row(
    label: str,
    figures: Figures,
    peer: str,
    limit: float | None = None,
    aim: float | None = None,
    show: Callable[[float], str] = duration,
) -> None:
    """Prints each median, and the median of each round's ratio of "procstate" to `peer`."""
    ratio = statistics.median(a / b for a, b in zip(figures["procstate"], figures[peer], strict=True))
    shown = {name: show(statistics.median(samples)) for name, samples in figures.items()}
    ours, theirs = shown.pop("procstate"), shown.pop(peer)
    others = ", ".join(f"{name} {figure}" for name, figure in shown.items())
    missed = " **missed**" if limit is not None and ratio > limit else ""
    cells = [label, ours, f"{peer} {theirs}", f"{ratio:.2f}{missed}", limit, aim, others]
    print("| " + " | ".join("" if cell is None else str(cell) for cell in cells) + " |", flush=True)
