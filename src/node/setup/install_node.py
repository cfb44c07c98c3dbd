"""Installs conda-forge's Node. Arguments: VERSION STAGING DESTINATION WORK."""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(version: str, staging: Path, destination: Path, work: Path) -> None:
    """Fills `staging`. Packages embed their prefix, so they are patched for `destination`."""
    records = await rattler.solve(
        ["conda-forge"],
        [f"nodejs=={version}"],
        gateway=rattler.Gateway(cache_dir=work / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        target_prefix=staging,
        alternative_target_prefix=destination,
        cache_dir=work / "packages",
        show_progress=False,
    )


def main() -> None:
    """Ends without the interpreter's shutdown, in which rattler's threads can crash."""
    status = 0
    try:
        asyncio.run(install(sys.argv[1], *map(Path, sys.argv[2:])))
    except Exception as error:  # noqa: BLE001 - rattler's errors share no base class
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        status = 1
    os._exit(status)


if __name__ == "__main__":
    main()
