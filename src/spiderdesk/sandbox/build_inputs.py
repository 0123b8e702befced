"""What goes into a layer's build, whichever program runs it."""

import io
import os
import re
import shlex
import ssl
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from spiderdesk.errors import UsageError
from spiderdesk.sandbox.recipe import Recipe

DEBIAN_RELEASE = "bookworm"
DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
MIRROR_VARIABLE = "SPIDERDESK_DEBIAN_MIRROR"
CERTIFICATES = "/run/certificates.pem"
"""Where a build finds the host's CA bundle. Nothing under /run stays in a layer."""

# A mirror stands in for Debian's own sources only while this runs. The host's resolver reaches builds through /run.
BOOTSTRAP = f"""
exec mmdebstrap --mode="$1" --variant=apt --format=tar --aptopt='Acquire::Retries "5"' {DEBIAN_RELEASE} - \\
    --setup-hook='cd "$1/etc/apt"; cp sources.list own; [ -z "$SOURCES" ] || echo "$SOURCES" > sources.list' \\
    --customize-hook='cd "$1/etc"; mv apt/own apt/sources.list; rm -f ../var/lib/apt/lists/*_*' \\
    --customize-hook='cd "$1/etc"; ln -sf /run/resolv.conf resolv.conf; echo desktop > hostname' \\
    --customize-hook='printf "127.0.0.1 localhost desktop\\n::1 localhost\\n" > "$1/etc/hosts"'
"""
"""Prints Debian as a tar. Its argument is mmdebstrap's mode."""

_APT_SETTINGS, _APT_SOURCES = "/run/apt.conf", "/run/sources.list"
_PASSED_TO_BUILDS = (
    *("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT", "UV_DEFAULT_INDEX", "UV_HTTP_TIMEOUT"),
)


def files_of(recipe: Recipe) -> dict[str, bytes]:
    """The recipe's own, its script, and the host's settings."""
    sources, certificates = _mirrored_sources(), host_certificates()
    settings = [f'Dir::Etc::SourceList "{_APT_SOURCES}";', 'Dir::Etc::SourceParts "-";'] * bool(sources)
    settings += [f'Acquire::https::CaInfo "{CERTIFICATES}";'] * bool(certificates)
    return {
        **recipe.all_files(),
        "/run/build.sh": _script_of(recipe).encode(),
        CERTIFICATES: certificates,
        _APT_SETTINGS: "\n".join([*settings, ""]).encode(),
        _APT_SOURCES: sources.encode(),
    }


def archive_of(files: Mapping[str, bytes]) -> IO[bytes]:
    """A temporary file with their tar."""
    target = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    with tarfile.open(fileobj=target, mode="w") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path.lstrip("/"))
            entry.size, entry.mode = len(content), 0o755 if content.startswith((b"#!", b"\x7fELF")) else 0o644
            entry.mtime = 1_700_000_000
            archive.addfile(entry, io.BytesIO(content))
    target.seek(0)
    return target


def host_settings() -> dict[str, str]:
    return {name: os.environ[name] for name in _PASSED_TO_BUILDS if name in os.environ}


def bootstrap_settings() -> dict[str, str]:
    return {"SOURCES": _mirrored_sources()}


def environment() -> dict[str, str]:
    trust = ("SSL_CERT_FILE", "PIP_CERT", "NODE_EXTRA_CA_CERTS") if host_certificates() else ()
    fixed = {"DEBIAN_FRONTEND": "noninteractive", "HOME": "/tmp", "DO_NOT_TRACK": "1", "LANG": "C.UTF-8"}
    return host_settings() | fixed | {"APT_CONFIG": _APT_SETTINGS} | dict.fromkeys(trust, CERTIFICATES)


def host_certificates() -> bytes:
    return host_file(
        os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt"
    )


def host_file(path: str) -> bytes:
    return Path(path).read_bytes() if Path(path).is_file() else b""


def _script_of(recipe: Recipe) -> str:
    if not recipe.packages:
        return recipe.script
    return f"""
        printf '#!/bin/sh\\nexit 101\\n' > /usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d
        apt-get update --error-on=any
        apt-get install --yes --no-install-recommends -o Dpkg::Options::=--force-unsafe-io {shlex.join(recipe.packages)}
        apt-get clean && rm -rf /var/lib/apt/lists/*
        \n{recipe.script}"""


def _mirrored_sources() -> str:
    """For apt, or nothing if no mirror is named. The security archive lies beside the main one, unless it is named."""
    if not (named := [each.rstrip("/") for each in os.environ.get(MIRROR_VARIABLE, "").split()]):
        return ""
    if len(named) == 1:
        named += re.sub(r"(://.*/debian)(?=/|$)", r"\1-security", named[0]).split()
    if len(set(named)) != 2 or len(named) != 2 or not all(re.match(r"https?://", each) for each in named):
        example = "an http or https address with /debian in its path"
        raise UsageError(f"{MIRROR_VARIABLE} is {example}, or two addresses: the archive's and the security archive's")
    main, security = named
    # A snapshot's lists have expired by design.
    options = f"signed-by={DEBIAN_KEYRING}" + " check-valid-until=no" * bool(re.search(r"/\d{8}(T\d{6}Z)?$", main))
    suites = ((main, ""), (main, "-updates"), (security, "-security"))
    return "".join(f"deb [{options}] {address} {DEBIAN_RELEASE}{suffix} main\n" for address, suffix in suites)
