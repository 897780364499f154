#!/usr/bin/env python3
"""Runs clang-tidy on each source that is new or changed since its last clean result here.

A source counts as changed if it, a header that it includes, its flags or clang-tidy did.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "uqdeeponet-tidy"
# The compile commands are GCC's.
TIDY = [
    "clang-tidy-22",
    "--quiet",
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-Wno-ignored-optimization-argument",
]
VERSION = subprocess.check_output([TIDY[0], "--version"])


@functools.cache
def get_gcc_arguments(compiler: str) -> list[str]:
    """Makes clang-tidy use this GCC's libstdc++ and omp.h, whichever GCC it would find itself."""
    libgcc = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True)
    directory = Path(libgcc.strip()).parent
    return [
        f"--extra-arg=--gcc-install-dir={directory}",
        f"--extra-arg=-idirafter{directory / 'include'}",
    ]


def preprocessed(entry: dict[str, str]) -> tuple[list[str], bytes]:
    """The command without its output, and the source with its comments and macro definitions."""
    command = shlex.split(entry["command"])
    del command[command.index("-o") : command.index("-o") + 2]
    return command, subprocess.check_output([*command, "-E", "-C", "-dD"], cwd=entry["directory"])


def fingerprint(command: list[str], source: bytes) -> str:
    """Of all that decides the result, wherever the checkout lies."""
    parts = [
        VERSION,
        (ROOT / ".clang-tidy").read_bytes(),
        " ".join(TIDY + command).encode(),
        source,
    ]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()


def is_clean(entry: dict[str, str], build: str) -> bool:
    command, source = preprocessed(entry)
    stamp = CACHE / fingerprint(command, source)
    if stamp.exists():
        return True
    arguments = [*TIDY, *get_gcc_arguments(command[0]), "-p", build, entry["file"]]
    result = subprocess.run(arguments, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = sys.argv[1]
    CACHE.mkdir(parents=True, exist_ok=True)
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda entry: is_clean(entry, build), entries))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
