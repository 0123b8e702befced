"""Locks and installs conda-forge's packages. A lock has a line `SUBDIR/FILE SHA256` for each, and no addresses.

python packages.py lock conda.in > conda.txt
python packages.py install conda.txt PREFIX
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler
from rattler.package import BuildString

_CHANNEL = "conda-forge"
# What Debian 12 offers, whatever the machine that writes the lock.
_GUEST = {"__glibc": "2.36", "__linux": "5.10", "__unix": "0"}


async def lock(wanted: Path) -> None:
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), BuildString("0"))
        for name, version in _GUEST.items()
    ]
    specs = wanted.read_text().splitlines()
    records = await rattler.solve([_CHANNEL], specs, platforms=["linux-64", "noarch"], virtual_packages=system)
    for record in sorted(records, key=lambda record: record.file_name):
        print(f"{record.subdir}/{record.file_name} {record.sha256.hex()}")


async def install(locked: Path, prefix: str) -> None:
    channel = rattler.Channel(_CHANNEL).base_url
    records = []
    for path, sha256 in map(str.split, locked.read_text().splitlines()):
        subdir, file = path.split("/")
        name, version, build = file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
        package = rattler.PackageRecord(name, version, BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256))
        records.append(rattler.RepoDataRecord(package, file, channel + path, channel))
    print(f"Installing {len(records)} packages from {_CHANNEL}", flush=True)
    await rattler.install(records, prefix, cache_dir="/tmp/conda/cache", show_progress=False)


if __name__ == "__main__":
    verb, source, *rest = sys.argv[1:]
    asyncio.run(lock(Path(source)) if verb == "lock" else install(Path(source), *rest))
    # rattler's threads may still use the interpreter while it shuts down, which crashes it now and then.
    sys.stdout.flush()
    os._exit(0)
