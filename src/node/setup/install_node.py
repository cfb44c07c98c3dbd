"""Installs conda-forge's Node. Arguments: VERSION STAGING DESTINATION WORK."""

import asyncio
import os
import shutil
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
    keep_licences(staging)
    trust_the_system(staging)


def keep_licences(prefix: Path) -> None:
    """A package has its licence beside the files that it installs, and the package itself is deleted."""
    for record in map(rattler.PrefixRecord.from_path, (prefix / "conda-meta").glob("*.json")):
        texts = Path(record.extracted_package_dir or "") / "info/licenses"
        if texts.is_dir():
            shutil.copytree(texts, prefix / "conda-meta/licenses" / record.name.normalized)


def trust_the_system(prefix: Path) -> None:
    """Has `bin/node --use-system-ca` read the system's certificates, as the official Node does."""
    shutil.rmtree(prefix / "ssl/certs", ignore_errors=True)
    for name in ["cert.pem", "certs"]:
        (prefix / "ssl" / name).unlink(missing_ok=True)
        (prefix / "ssl" / name).symlink_to(Path("/etc/ssl") / name)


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
