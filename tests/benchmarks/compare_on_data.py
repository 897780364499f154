#!/usr/bin/env python3
"""Test error and training time on public data, beside DeepXDE and neuraloperator's FNO.

Needs: pip install deepxde neuraloperator torch netCDF4
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import netCDF4
import numpy as np
from peers_on_data import Array, Split, deeponet, fno

ROOT = Path(__file__).resolve().parents[2]
IBERIA_TRAINING_DAYS = 14610
DR = "operators/dr_train_ls_0.5_1e5.npz"


def with_test_files(pattern: str, x: str, y: str) -> dict[str, str]:
    train, test = (pattern.format(part) for part in ("train", "test"))
    return {
        "Inputs": f"{train}:{x}",
        "Outputs": f"{train}:{y}",
        "Test inputs": f"{test}:{x}",
        "Test outputs": f"{test}:{y}",
    }


FILES = {
    "antiderivative": {
        **with_test_files("operators/antiderivative_aligned_{}_plain.npz", "branch", "y"),
        "Points": "operators/antiderivative_aligned_train_plain.npz:trunk",
    },
    "burgers": with_test_files("operators/burgers_{}_16.npz", "x", "y"),
    "darcy": with_test_files("operators/darcy_{}_16.npz", "x", "y"),
    "dr": {"Inputs": f"{DR}:X_train0", "Outputs": f"{DR}:y_train", "Points": f"{DR}:X_train1"},
    "iberia": {"Inputs": "climate/NCEP_2T.nc:2T", "Outputs": "climate/NCEP_SLP.nc:SLP"},
}
# Only what defines the test split.
SPLITS = {"dr": ["Data files/Order=file", "Samples/Test=100"], "iberia": ["Samples/Test=3616"]}


def ours(case: str, args: argparse.Namespace) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as directory:
        settings = [f"Data files/{entry}={args.data / name}" for entry, name in FILES[case].items()]
        settings += [*SPLITS.get(case, []), *args.set, f"Output directory={directory}"]
        options = [f"--set={setting}" for setting in settings]
        subprocess.check_output([args.program, "run", "/dev/null", *options])
        summary = json.loads((Path(directory) / "summary.json").read_text())
    error = summary["test"]["rms_error" if case == "iberia" else "mean_error"]
    return error, summary["seconds"]["training"]


def read(data: Path, source: str) -> Array:
    name, variable = source.split(":")
    if name.endswith(".nc"):
        return np.ma.filled(netCDF4.Dataset(data / name)[variable][:], np.nan).squeeze()
    return np.load(data / name)[variable].astype("float32")


def load(case: str, data: Path) -> tuple[Split, Split, Array]:
    """The third part says which function each row of the test outputs belongs to."""
    arrays = {entry: read(data, source) for entry, source in FILES[case].items()}
    x, y = arrays["Inputs"], arrays["Outputs"]
    if case == "dr":
        _, firsts, functions = np.unique(x, axis=0, return_index=True, return_inverse=True)
        held = firsts[functions] >= np.sort(firsts)[-100]
        train, test = (Split(x[rows], y[rows], arrays["Points"][rows]) for rows in (~held, held))
        return train, test, functions[held]
    if case == "iberia":
        days = np.flatnonzero(np.isfinite(y).all(axis=(1, 2)))
        train, test = (Split(x[rows], y[rows]) for rows in np.split(days, [IBERIA_TRAINING_DAYS]))
    else:
        train, test = Split(x, y), Split(arrays["Test inputs"], arrays["Test outputs"])
    return train, test, np.arange(len(test.y))


def theirs(case: str, tool: str, args: argparse.Namespace) -> tuple[float, float]:
    train, test, functions = load(case, args.data)
    gaps = (deeponet if tool == "deepxde" else fno)(train, test, args.seconds) - test.y
    if case == "iberia":
        return np.sqrt(np.mean(gaps**2)), args.seconds
    errors = [
        np.linalg.norm(gaps[functions == f]) / np.linalg.norm(test.y[functions == f])
        for f in np.unique(functions)
    ]
    return np.mean(errors), args.seconds


def main() -> None:
    tools = ["ours", "deepxde", "fno"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=list(FILES), default=list(FILES))
    parser.add_argument("--tools", nargs="+", choices=tools, default=tools)
    parser.add_argument("--seconds", type=float, default=60, help="that each peer trains")
    parser.add_argument("--set", action="append", default=[], help="a parameter of ours")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/uqdeeponet")
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data")
    args = parser.parse_args()
    if not args.data.is_dir():
        parser.error(f"there are no data at {args.data}; name them with --data")
    for case in args.cases:
        for tool in args.tools:
            if (case, tool) == ("dr", "fno"):  # it needs a grid
                continue
            error, seconds = ours(case, args) if tool == "ours" else theirs(case, tool, args)
            figure = f"{error:.0f} Pa" if case == "iberia" else f"{100 * error:.3g}%"
            print(f"{case}, {tool}: {figure} after {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
