"""Alternating runs and the table of ratios, shared by every section of the benchmark."""

import functools
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
WORK = TARGET / "bench"
ROUNDS = int(os.environ.get("BENCH_ROUNDS", "11"))

Command = Sequence[str | Path]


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


def in_turns(samplers: Mapping[str, Callable[[], float]], rounds: int = ROUNDS) -> dict[str, float]:
    """Takes one sample of each in turn, so that all meet the same noise, and returns the least of each."""
    samples: dict[str, list[float]] = {name: [] for name in samplers}
    for _ in range(rounds):
        for name, sampler in samplers.items():
            samples[name].append(sampler())
    return {name: min(values) for name, values in samples.items()}


def printed(command: Command, index: int = -1) -> float:
    return float(output(command).split()[index])


def alternate(commands: Mapping[str, Command], rounds: int = ROUNDS) -> dict[str, float]:
    """For programs that time themselves and print nanoseconds per operation last."""
    return in_turns({name: functools.partial(printed, command) for name, command in commands.items()}, rounds)


def startup(
    commands: Mapping[str, Command], rounds: int = 5 * ROUNDS
) -> tuple[dict[str, float], dict[str, float]]:
    """Nanoseconds from start to end, and peak resident kibibytes."""

    def column(index: int, rounds: int) -> dict[str, float]:
        launch = compile_c("launch")
        return in_turns(
            {
                name: functools.partial(printed, [launch, *command], index)
                for name, command in commands.items()
            },
            rounds,
        )

    return column(-2, rounds), column(-1, min(rounds, ROUNDS))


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
    figures: Mapping[str, float],
    peer: str,
    limit: float | None = None,
    aim: float | None = None,
    show: Callable[[float], str] = duration,
) -> None:
    """Prints `figures["procstate"]` as a ratio to `figures[peer]`, and the other figures beside it."""
    ours, ratio = figures["procstate"], figures["procstate"] / figures[peer]
    others = ", ".join(
        f"{name} {show(value)}" for name, value in figures.items() if name not in ("procstate", peer)
    )
    missed = " **missed**" if limit is not None and ratio > limit else ""
    cells = [label, show(ours), f"{peer} {show(figures[peer])}", f"{ratio:.2f}{missed}", limit, aim, others]
    print("| " + " | ".join("" if cell is None else str(cell) for cell in cells) + " |", flush=True)
