"""The ways to take one sample of a command."""

import re
import socket
import statistics
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from programs import Command, compile_c, output

LAUNCHES = 7
CONNECTIONS = 32
WARM_UP_REQUESTS, TIMED_REQUESTS = 16_000, 9_600


def own_timing(command: Command) -> float:
    """For a program that prints its nanoseconds per operation last."""
    return float(output(command).split()[-1])


def start_to_end(command: Command) -> float:
    launch: Command = [compile_c("launch"), *command]
    return statistics.median(float(output(launch).split()[-2]) for _ in range(LAUNCHES))


def peak_memory(command: Command) -> float:
    return own_timing([compile_c("launch"), *command])


def processor_time(pid: int) -> int:
    """Nanoseconds, of all its threads."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def read_body(connection: socket.socket) -> bytes:
    received = b""
    while more := connection.recv(4096):
        received += more
        head, gap, body = received.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)\ncontent-length: (\d+)", head)
        if gap and length and len(body) >= int(length[1]):
            return body
    raise ConnectionError("the service closed a connection")


def ask(requests: int, connections: list[socket.socket]) -> None:
    """Sends one request on every connection, checks the answers, and so on."""
    for asked in range(0, requests, len(connections)):
        for number, connection in enumerate(connections, asked):
            connection.sendall(b"GET /%d HTTP/1.1\r\nHost: bench\r\n\r\n" % number)
        for number, connection in enumerate(connections, asked):
            if int(read_body(connection)) != 2 * number:
                raise ValueError(f"a wrong answer for {number}")


class Served(NamedTuple):
    processor_time: float
    peak_memory: float


def per_request(command: Command) -> float:
    return serve(command).processor_time


def service_memory(command: Command) -> float:
    return serve(command).peak_memory


def serve(command: Command) -> Served:
    """Loads a service that prints its port, and answers GET /N with twice N."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as service, ExitStack() as cleanup:
        cleanup.callback(service.kill)
        assert service.stdout
        address = ("127.0.0.1", int(service.stdout.readline()))
        connections = [
            cleanup.enter_context(socket.create_connection(address, timeout=30)) for _ in range(CONNECTIONS)
        ]
        ask(WARM_UP_REQUESTS, connections)
        before = processor_time(service.pid)
        ask(TIMED_REQUESTS, connections)
        each = (processor_time(service.pid) - before) / TIMED_REQUESTS
        status = Path(f"/proc/{service.pid}/status").read_text()
        return Served(each, float(status.split("VmHWM:")[1].split()[0]))
