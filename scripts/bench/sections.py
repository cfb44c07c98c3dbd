"""The benchmark's sections: process state, jobs, built binaries, growth and the debugging tools."""

import functools
import json
import os
import time
from pathlib import Path

from measure import (
    HERE,
    ROUNDS,
    WORK,
    Command,
    alternate,
    cargo_build,
    compile_c,
    heading,
    memory,
    node,
    output,
    procstate,
    row,
    startup,
)

OPERATIONS = HERE / "operations.cjs"
# The makers' own packages, whose platform binaries need no install script.
PEER_PACKAGES = {"@oven/bun-linux-x64-baseline": "1.4.5", "@deno/linux-x64-glibc": "2.9.6"}


@functools.cache
def runtimes() -> dict[str, Command]:
    folder = WORK / "peers"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": PEER_PACKAGES}))
    os.environ["PATH"] = f"{node().parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.update(DENO_NO_UPDATE_CHECK="1", DO_NOT_TRACK="1")
    output(["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder)
    bun, deno = (folder / "node_modules" / package for package in PEER_PACKAGES)
    return {"Node": [node()], "Bun": [bun / "bin/bun"], "Deno": [deno / "deno", "run", "--allow-all"]}


def in_javascript(operation: str, count: int) -> dict[str, Command]:
    return {name: [*runtime, OPERATIONS, operation, str(count)] for name, runtime in runtimes().items()}


def island(operation: str, count: int) -> Command:
    return [procstate(), "run", OPERATIONS, operation, str(count)]


def native(operation: str, count: int, *loaded: str) -> Command:
    return [cargo_build("example", "bench-native"), operation, str(count), *loaded]


def compiled_peers(operation: str, count: int) -> dict[str, Command]:
    return {
        "bare C": [compile_c("bare"), operation, str(count)],
        "tokio": [cargo_build("example", "bench-tokio"), operation, str(count)],
    }


def state() -> None:
    heading("Signals, listeners and children")
    count = 50_000
    figures = alternate({"procstate": island("signal", count), **in_javascript("signal", count)})
    row("Signal to self, island listener", figures, "Node", 0.75, 0.45)
    figures = alternate({"procstate": native("signal", count), **compiled_peers("signal", count)})
    row("Signal to self, native listener", figures, "bare C", 1.1, 1.0)
    floor: Command = [compile_c("bare"), "toggle", str(count)]
    figures = alternate(
        {"procstate": island("toggle", count), **in_javascript("toggle", count), "bare C": floor}
    )
    row("Island's first `on` and last `off`", figures, "Node", 0.5, 0.15)
    count = 500
    peers = {**compiled_peers("spawn", count), **in_javascript("spawn", count)}
    row(
        "Native spawn and reap", alternate({"procstate": native("spawn", count), **peers}), "bare C", 1.1, 1.0
    )

    empty = WORK / "empty.cjs"
    empty.write_text("")
    programs: dict[str, Command] = {"procstate": [procstate(), "run"], **runtimes()}
    times, peaks = startup({name: [*runtime, empty] for name, runtime in programs.items()})
    row("Empty program, start to end", times, "Node", 1.25)
    row("Empty program, peak memory", peaks, "Node", 1.25, show=memory)


def jobs() -> None:
    heading("Jobs, with Node loaded")
    chains = (("tick", 2_000_000, 0.5, 0.2), ("await", 2_000_000, 0.5, 0.2), ("immediate", 200_000, 1.0, 0.4))
    for operation, count, limit, aim in chains:
        ours = {"procstate": native(operation, count, "loaded"), "without Node": native(operation, count)}
        row(
            f"Native {operation} chain",
            alternate({**ours, **in_javascript(operation, count)}),
            "Node",
            limit,
            aim,
        )
    count = 200_000
    figures = alternate(
        {"procstate": native("island-immediate", count, "loaded"), **in_javascript("immediate", count)}
    )
    row("Island immediate chain", figures, "Node", 1.1, 1.0)
    stock = in_javascript("tick", count)["Node"]
    figures = alternate({"procstate": native("alternate", count, "loaded"), "Node": stock})
    row("Ticks that alternate sides (at most 12 µs)", figures, "Node", aim=2.0)


def built() -> None:
    heading("Built binaries")
    ours, stock = WORK / "chains", WORK / "chains-stock"
    output([procstate(), "build", HERE / "chains_island.ts", "-o", ours])
    output([procstate(), "build", HERE / "chains_plain.ts", "-o", stock, "--stock"])
    chains = (("tick", 2_000_000, 0.75, 0.4), ("await", 500_000, 1.75, 1.0), ("immediate", 200_000, 1.0, 0.4))
    for operation, count, limit, aim in chains:
        words = [operation, str(count)]
        peers: dict[str, Command] = {
            name: [*runtime, HERE / "chains_plain.ts", *words] for name, runtime in runtimes().items()
        }
        figures = alternate({"procstate": [ours, *words, "loaded"], **peers})
        row(f"{operation.capitalize()} chain, Node loaded", figures, "Node", limit, aim)
        figures = alternate({"procstate": [ours, *words], "stock scriptc": [stock, *words]})
        row(f"{operation.capitalize()} chain, Node never loaded", figures, "stock scriptc", 1.1, 1.0)
    times, peaks = startup(
        {"procstate": [ours, "none", "0"], "stock scriptc": [stock, "none", "0"]}, 30 * ROUNDS
    )
    row("Start to end, Node never loaded", times, "stock scriptc", 1.25)
    row("Peak memory, Node never loaded", peaks, "stock scriptc", 1.25, show=memory)


def growth() -> None:
    heading("Cost of each, among many and among a tenth as many")
    for crowd, count in (("listeners", 100_000), ("timers", 100_000), ("children", 1_000)):
        sizes = {"procstate": count, "a tenth": count // 10}
        commands = {name: native(crowd, size) for name, size in sizes.items()}
        row(f"{count:,} native {crowd}, time", alternate(commands), "a tenth")
        peaks = startup({**commands, "one": native(crowd, 1)}, rounds=3)[1]
        base = min(peaks["one"])
        each = {
            name: [max(peak - base, 4) * 1024 / size for peak in peaks[name]] for name, size in sizes.items()
        }
        row(f"{count:,} native {crowd}, memory", each, "a tenth", show=lambda size: f"{size:.0f} B")
    count = 10_000
    figures = alternate(
        {"procstate": island("listeners", count), "Node": in_javascript("listeners", count)["Node"]}
    )
    row(f"{count:,} island once listeners", figures, "Node")


def traced(command: Command, file: Path) -> Command:
    return ["env", f"PROCSTATE_TRACE={file}", *command]


def tools() -> None:
    heading("Tracing")
    count, file = 20_000, WORK / "trace.jsonl"
    sides = (
        ("island", island("signal", count), cargo_build("bin", "procstate", with_trace=False)),
        ("native", native("signal", count), cargo_build("example", "bench-native", with_trace=False)),
    )
    for side, command, without_trace in sides:
        figures = alternate(
            {"procstate": command, "compiled out": [without_trace, *command[1:]]}, 10 * ROUNDS
        )
        row(f"Untraced delivery, {side} listener", figures, "compiled out", 1.02)
        figures = alternate({"procstate": traced(command, file), "untraced": command})
        row(f"Traced delivery, {side} listener", figures, "untraced", 2.0)

    # Each delivery is three events.
    sizes = {"procstate": 1_000_000, "a tenth": 100_000}
    readers: dict[str, Command] = {}
    for name, events in sizes.items():
        file = WORK / f"trace-{events}.jsonl"
        output(traced(native("signal", events // 3), file))
        readers[name] = ["/bin/sh", "-c", 'exec "$0" trace "$1" > /dev/null', procstate(), file]
    times, peaks = startup(readers, rounds=3)
    each = {name: [whole / size for whole in times[name]] for name, size in sizes.items()}
    row("Reading 1,000,000 events, each", each, "a tenth")
    row("Reading 1,000,000 events, peak memory (under 200 MB)", peaks, "a tenth", show=memory)

    began, cases = time.monotonic(), 500
    output([procstate(), "fuzz", "--seed", "1", "--cases", str(cases)], cwd=WORK)
    seconds = time.monotonic() - began
    print(f"\nThe fuzzer ran {cases} cases in {seconds:.0f} s: {cases / seconds:.1f} a second.")
