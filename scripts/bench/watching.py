"""What `procstate why` costs the command that it watches."""

import re
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from programs import Command, copy, node, procstate
from report import OURS, Row, Samplers, Table, memory
from samples import CONNECTIONS, WARM_UP_REQUESTS, ask

PLAIN = "unwatched"
CHILDREN = 1000
REQUESTS = 32_000

SERVICE = """const app = require("express")();
app.get("/:number", (request, response) => { response.send(`${request.params.number * 2}`); });
const server = app.listen(0, "127.0.0.1", () => console.log(server.address().port, process.pid));"""
SPAWNER = 'for (let i = 0; i < process.argv[1]; i++) child_process.spawnSync(process.argv[2], ["-e", "0"]);'


def watched_and_plain(sample: Callable[[Command], float], command: Command) -> Samplers:
    watched: Command = [procstate(), "why", "--after", "3600", *command]
    return {OURS: lambda: sample(watched), PLAIN: lambda: sample(command)}


def resident(pid: int) -> int:
    """KiB."""
    return sum(map(int, re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())))


def serve(command: Command, batches: int) -> tuple[float, int]:
    """The time for a request, and the memory that the service and its watcher then have."""
    with ExitStack() as cleanup:
        service = cleanup.enter_context(
            subprocess.Popen(
                command, cwd=copy() / "packages", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
        )
        cleanup.callback(service.terminate)
        assert service.stdout
        port, pid = map(int, service.stdout.readline().split())
        address = ("127.0.0.1", port)
        connections = [
            cleanup.enter_context(socket.create_connection(address, 30)) for _ in range(CONNECTIONS)
        ]
        ask(WARM_UP_REQUESTS, connections)
        began = time.perf_counter_ns()
        ask(batches * REQUESTS, connections)
        return (time.perf_counter_ns() - began) / (batches * REQUESTS), sum(map(resident, {pid, service.pid}))


def service(*options: str) -> Command:
    return [node(), *options, "-e", SERVICE]


def growth() -> Samplers:
    """Memory is flat if five times the requests need no more of it."""
    # V8 goes on doubling its young generation for a long time, which would look like a leak.
    watched: Command = [procstate(), "why", "--after", "3600", *service("--max-semi-space-size=4")]
    return {OURS: lambda: serve(watched, 5)[1], "a fifth of the requests": lambda: serve(watched, 1)[1]}


def start_to_end(command: Command) -> float:
    began = time.perf_counter_ns()
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter_ns() - began


def tree(name: str, label: str, command: Callable[[], Command]) -> Row:
    return Row(
        f"why-{name}", f"1,000 children: {label}", lambda: watched_and_plain(start_to_end, command()), 1.5
    )


WATCHING = Table(
    "why",
    "Under `procstate why`",
    [PLAIN],
    [
        Row(
            "why-express",
            "An express service, per request",
            lambda: watched_and_plain(lambda command: serve(command, 1)[0], service()),
            1.43,
        ),
        Row("why-memory", "Its memory and `why`'s after 160,000 requests", growth, 1.1, show=memory),
        tree("spawn", "`true`, from Node", lambda: [node(), "-e", SPAWNER, f"{CHILDREN}", "true"]),
        tree(
            "shell",
            "`true`, from a shell",
            lambda: ["sh", "-c", f"for i in $(seq {CHILDREN}); do /bin/true; done"],
        ),
        tree("nodes", "Node, from Node", lambda: [node(), "-e", SPAWNER, f"{CHILDREN}", node()]),
    ],
)
