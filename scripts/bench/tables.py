"""What is measured, beside which peers, and against which limits."""

from collections.abc import Callable, Mapping
from functools import partial

from programs import (
    HERE,
    WORK,
    Command,
    build,
    compile_c,
    compiled,
    copy,
    example,
    importing,
    in_javascript,
    output,
    package_program,
    procstate,
    starting,
)
from report import OFFICIAL, OURS, STOCK, Row, Samplers, Table, memory
from samples import own_timing, peak_memory, per_request, service_memory, start_to_end
from watching import WATCHING

OPERATIONS = HERE / "operations.cjs"
CHAINS = {1: "1 chain", 2: "2 chains", 16: "16 chains"}
JOB_COUNTS = {"tick": 1_000_000, "await": 500_000, "immediate": 100_000}


def each(sample: Callable[[Command], float], commands: Mapping[str, Command], *words: object) -> Samplers:
    return {name: partial(sample, [*command, *map(str, words)]) for name, command in commands.items()}


def run(script_name: str) -> dict[str, Command]:
    return {OURS: [procstate(), "run", HERE / script_name], **in_javascript(HERE / script_name)}


def rust() -> Command:
    return [example("native")]


def package_rows(name: str, label: str, count: int) -> list[Row]:
    def prepare(sample: Callable[[Command], float]) -> Samplers:
        return each(sample, importing(name), count)

    return [
        Row(f"{name}-time", label, partial(prepare, own_timing), 1.1, 1.0),
        Row(f"{name}-memory", "The same, peak memory", partial(prepare, peak_memory), 1.1, 1.0, memory),
    ]


def warm_build() -> Samplers:
    quietly = ["/bin/sh", "-c", 'exec "$@" 2>/dev/null', "sh"]
    ours: Command = [*quietly, procstate(), "build", package_program("express"), "-o", WORK / "built"]
    output(ours)
    return each(start_to_end, {OURS: ours, "Node": run("one_line.cjs")["Node"]})


def compiled_jobs(job: str, chains: int) -> Samplers:
    return each(own_timing, compiled("chains"), job, JOB_COUNTS[job], chains)


def mixed_awaits() -> Samplers:
    count = JOB_COUNTS["await"]
    ours = each(own_timing, {OURS: [build(copy() / "mixed_chains.ts", "--compiled")]}, count)
    return {**ours, **each(own_timing, in_javascript(OPERATIONS), "await", count, 2)}


def rust_jobs(job: str, chains: int) -> Samplers:
    return each(own_timing, {OURS: rust(), **in_javascript(OPERATIONS)}, job, JOB_COUNTS[job], chains)


def chain_rows(
    name: str, label: str, prepare: Callable[[int], Samplers], limits: list[float], aim: float | None = None
) -> list[Row]:
    return [
        Row(f"{name}-{chains}", f"{label}, {words}", partial(prepare, chains), limit, aim)
        for (chains, words), limit in zip(CHAINS.items(), limits, strict=True)
    ]


def island_immediates() -> Samplers:
    ours = each(own_timing, {OURS: rust()}, "island-immediate", 100_000, 1)
    return {**ours, **each(own_timing, in_javascript(OPERATIONS), "immediate", 100_000, 1)}


def never_loaded(sample: Callable[[Command], float]) -> Samplers:
    commands = compiled("chains", loads_node=False)
    return each(sample, {name: commands[name] for name in (OURS, STOCK, "Node", "Bun")}, "tick", 1, 1)


def rust_operation(operation: str, count: int) -> Samplers:
    commands: dict[str, Command] = {
        OURS: rust(),
        "bare C": [compile_c("bare")],
        "tokio": [example("tokio")],
    }
    return each(own_timing, {**commands, **in_javascript(OPERATIONS)}, operation, count)


def traced_signal() -> Samplers:
    plain = run(OPERATIONS.name)[OURS]
    traced: Command = ["env", f"PROCSTATE_TRACE={WORK / 'trace.jsonl'}", *plain]
    return each(own_timing, {OURS: traced, "untraced": plain}, "signal", 20_000)


def package_call() -> Samplers:
    by_import = each(own_timing, {OURS: [build(package_program("call"), "--compiled")]}, 1_000_000)
    by_name = each(own_timing, {"`#island`": [build(copy() / "island_call.ts", "--compiled")]}, 100_000)
    return {**by_import, **by_name}


def thread_figure(name: str) -> float:
    lines = output([example("threads")]).splitlines()
    return float(dict(line.split() for line in lines)[name])


def threads(ours: str, peer: str, theirs: str) -> Samplers:
    return {OURS: partial(thread_figure, ours), peer: partial(thread_figure, theirs)}


WORKLOADS = [
    Row(
        "run",
        "`procstate run` on a one-line program, start to end",
        lambda: each(start_to_end, run("one_line.cjs")),
        0.6,
        0.37,
    ),
    Row("build", "Building an express service, beside one start of Node", warm_build, 20),
    Row(
        "http",
        "A compiled HTTP service with Node loaded, per request",
        lambda: each(per_request, compiled("http")),
        1.0,
        0.5,
    ),
    *chain_rows(
        "immediates", "Compiled immediates", partial(compiled_jobs, "immediate"), [1.3, 1.3, 1.0], 0.5
    ),
    Row(
        "waiting-time",
        "100,000 async calls waiting at once, time of each",
        lambda: each(own_timing, compiled("waiting"), "wait", 100_000),
        1.5,
        1.0,
    ),
    Row(
        "waiting-memory",
        "100,000 async calls waiting at once, peak memory",
        lambda: each(peak_memory, compiled("waiting"), "wait", 100_000),
        1.5,
        1.0,
        memory,
    ),
    Row(
        "waiting-timers",
        "The same, each on a timer of its own, time of each",
        lambda: each(own_timing, compiled("waiting"), "timers", 100_000),
    ),
]

START_UP = [
    Row(
        "start-commander",
        "A CLI on commander",
        lambda: each(start_to_end, starting("commander"), "greet", "--times", 2, "world"),
        0.6,
        0.35,
    ),
    Row(
        "start-express",
        "An express service that listens and closes",
        lambda: each(start_to_end, starting("express"), "--close"),
        0.6,
        0.35,
    ),
]

PACKAGES = [
    Row(
        "express-time",
        "An express service, per request",
        lambda: each(per_request, importing("express")),
        1.1,
        1.0,
    ),
    Row(
        "express-memory",
        "The same, peak memory",
        lambda: each(service_memory, importing("express")),
        1.1,
        1.0,
        memory,
    ),
    *package_rows("marked", "`marked` on a page of text", 400),
    *package_rows("zod", "`zod` on a small record", 3_000_000),
    *package_rows("lodash", "`lodash-es` `forEach` calling a closure", 50_000_000),
]

WITHOUT_NODE = [
    Row("small-time", "Start to end", partial(never_loaded, start_to_end), 1.25),
    Row("small-memory", "Peak memory", partial(never_loaded, peak_memory), 1.25, show=memory),
]

CALLS = [
    Row("call", "Compiled code calls a package with a number", package_call, 0.15),
    Row(
        "thread",
        "A call from another thread, there and back",
        partial(threads, "thread-call", "a tokio channel", "tokio-channel"),
        2,
    ),
    Row(
        "bytes",
        "1 MiB of bytes from Rust, there and back",
        partial(threads, "bytes", "`memcpy`", "memcpy"),
        5,
    ),
]

PROCESS = [
    Row(
        "signal-javascript",
        "A signal to a JavaScript listener",
        lambda: each(own_timing, run(OPERATIONS.name), "signal", 30_000),
        0.9,
    ),
    Row(
        "listen",
        "JavaScript's first `on` and last `off` for a signal",
        lambda: each(own_timing, run(OPERATIONS.name), "toggle", 30_000),
        0.6,
    ),
    Row("signal-rust", "A signal to a Rust listener", partial(rust_operation, "signal", 30_000), 1.1),
    Row("spawn", "Rust starts a child and hears of its end", partial(rust_operation, "spawn", 150), 1.1),
    Row("signal-traced", "A signal to a JavaScript listener, traced", traced_signal, 2),
]

JOBS = [
    *chain_rows("ticks", "Compiled ticks", partial(compiled_jobs, "tick"), [0.75] * 3),
    *chain_rows("awaits", "Compiled awaits", partial(compiled_jobs, "await"), [1.75] * 3),
    Row("awaits-mixed", "Compiled awaits in turn with JavaScript's", mixed_awaits, 3),
    *chain_rows("rust-ticks", "Rust ticks", partial(rust_jobs, "tick"), [1.0] * 3),
    *chain_rows("rust-awaits", "Rust awaits", partial(rust_jobs, "await"), [1.0] * 3),
    *chain_rows("rust-immediates", "Rust immediates", partial(rust_jobs, "immediate"), [1.0] * 3),
    Row("javascript-immediates", "JavaScript's immediates in a Rust host", island_immediates, 1.1),
]

TABLES = [
    Table("workloads", "Real workloads", ["Node", "Bun", STOCK], WORKLOADS),
    Table("start", "Built programs with packages, start to end", [OFFICIAL, "Bun"], START_UP),
    Table("packages", "Built programs with packages, at work", ["Node", "Bun"], PACKAGES),
    Table("without-node", "A built program that never loads Node", ["Node", "Bun", STOCK], WITHOUT_NODE),
    Table("calls", "Calls into Node", ["`#island`", "a tokio channel", "`memcpy`"], CALLS),
    Table("process", "Signals and children", ["Node", "Bun", "bare C", "tokio", "untraced"], PROCESS),
    Table("jobs", "Empty jobs, with Node loaded", ["Node", "Bun", STOCK], JOBS),
    WATCHING,
]
