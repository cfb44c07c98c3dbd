"""Installs one package with pip, into the Python environment that runs this. Argument: REQUIREMENT.

The user's settings may name an index, a proxy or certificates, and those count. They may also send
packages elsewhere or restrict them, as PIP_USER does, and those do not.
"""

import ast
import os
import subprocess
import sys

PIP = [sys.executable, "-I", "-m", "pip"]
# In the order in which one overrides another.
SECTIONS = ["global", "install", ":env:"]
KEPT = """cert client-cert extra-index-url find-links index-url keyring-provider no-index proxy retries
timeout default-timeout trusted-host use-feature""".split()  # noqa: SIM905 - a list would take a line for each


def network_settings() -> dict[str, str]:
    """The settings to keep, from pip's files and variables, as variables."""
    listed = subprocess.run([*PIP, "config", "list"], check=True, stdout=subprocess.PIPE, text=True).stdout
    settings = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    return {
        "PIP_" + name.upper().replace("-", "_"): ast.literal_eval(settings[f"{section}.{name}"])
        for section in SECTIONS
        for name in KEPT
        if f"{section}.{name}" in settings
    }


def main() -> None:
    """Becomes pip."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    install = [*PIP, "install", "--quiet", "--no-cache-dir", "--only-binary=:all:", sys.argv[1]]
    os.execve(sys.executable, install, others | network_settings() | {"PIP_CONFIG_FILE": os.devnull})


if __name__ == "__main__":
    main()
