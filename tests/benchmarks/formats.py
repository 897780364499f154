#!/usr/bin/env python3
"""Times reading and writing each file format through the program, beside plain bytes and NumPy.

Needs NumPy, SciPy and netCDF4.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import scipy.io
from timing import ROOT, overrides, print_row, time_stages


def save_netcdf(path: Path, values: Any) -> None:
    with netCDF4.Dataset(path, "w") as file:
        for name, size in zip(("sample", "x"), values.shape, strict=True):
            file.createDimension(name, size)
        file.createVariable("u", "f8", ("sample", "x"))[:] = values


# How Python saves each input format, and how it loads it.
INPUT_FORMATS: dict[str, tuple[Callable[[Path, Any], object], Callable[[Path], object]]] = {
    "u.npy": (np.save, np.load),
    "u.npz": (np.savez, lambda path: np.load(path)["arr_0"]),
    "deflated.npz": (np.savez_compressed, lambda path: np.load(path)["arr_0"]),
    "u.nc": (save_netcdf, lambda path: netCDF4.Dataset(path)["u"][:]),
    "u.mat": (lambda path, values: scipy.io.savemat(path, {"u": values}), scipy.io.loadmat),
    "u.csv": (
        lambda path, values: np.savetxt(path, values, "%.17g", ","),
        lambda path: np.loadtxt(path, delimiter=","),
    ),
}
OUTPUT_FORMATS = ["s.npy", "s.npz", "s.nc", "s.vtu", "s.csv"]


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def write_plain_bytes(path: Path, size: int) -> None:
    block = memoryview(os.urandom(1 << 20))
    with path.open("wb") as file:
        for done in range(0, size, len(block)):
            file.write(block[: size - done])
        file.flush()
        os.fsync(file.fileno())


def time_reading(program: Path, folder: Path, counts: list[int]) -> None:
    print_row("input", "rows of 100", "MB", "ours, ms", "Python, ms")
    example = ROOT / "examples/antiderivative.prm"
    for count in counts:
        values = np.random.default_rng(11).normal(size=(count, 100))
        for name, (save, load) in INPUT_FORMATS.items():
            save(folder / name, values)
            command = [program, "solve", example, "--input", name, "--output", "s.npy"]
            ours = time_stages(command, {"Reading": "read", "Answering": "rest"}, folder)["read"]
            size = (folder / name).stat().st_size
            print_row(name, count, size / 1e6, 1e3 * ours, 1e3 * seconds_of(load, folder / name))


def time_writing(program: Path, folder: Path, counts: list[int]) -> None:
    problem = [
        ROOT / "examples/burgers.prm",
        *overrides(["Surrogate/Iterations=100", "Gate/Mode=surrogate"]),
    ]
    time_stages([program, "run", *problem], {}, folder)
    print_row("output", "queries", "MB", "start and load, s", "answer and write, s", "bytes, s")
    stages = {"Reading": "read", "Answering": "write", "Wrote": "rest"}
    for count in counts:
        amplitudes = np.random.default_rng(11).normal(0, 0.2, (count, 1))
        np.save(folder / "u.npy", amplitudes * np.sin(2 * np.pi * np.linspace(0, 1, 101)))
        for name in OUTPUT_FORMATS:
            command = [program, "query", *problem, "--input", "u.npy", "--output", name]
            seconds = time_stages(command, stages, folder)
            size = (folder / name).stat().st_size
            (folder / name).unlink()
            plain = seconds_of(write_plain_bytes, folder / "plain", size)
            (folder / "plain").unlink()
            print_row(name, count, size / 1e6, seconds["start"], seconds["write"], plain)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[200, 10000, 100000])
    parser.add_argument("--queries", type=int, nargs="*", default=[1, 100, 1000])
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/uqdeeponet")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        time_reading(args.program.resolve(), Path(name), args.rows)
        time_writing(args.program.resolve(), Path(name), args.queries)


if __name__ == "__main__":
    main()
