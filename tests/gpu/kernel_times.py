#!/usr/bin/env python3
"""Prints the time of each kernel in a short training, from Nsight Compute."""

import argparse
import csv
import re
import statistics
import subprocess
from pathlib import Path

from timing import print_row

# The benchmark, and the kernels to show.
CASES = [
    ("default_training/members:8/", "Gemm|Qr|CoefficientLoss"),
    ("default_training/members:128/", "Gemm|Qr|CoefficientLoss"),
    ("paper_training/members:16/", "Gemm|OwnPointsLoss"),
    ("paper_training/members:128/", "Gemm|OwnPointsLoss"),
]


def measure_kernels(program: Path, benchmark: str, kernels: str) -> dict[str, list[float]]:
    """Microseconds of each launch for the benchmark's group, by kernel and number of blocks."""
    command = [
        *("ncu", "--csv", "--clock-control=none", "--cache-control=none", "--print-units=base"),
        *("--metrics=gpu__time_duration.sum", "--kernel-name-base=demangled"),
        f"--kernel-name=regex:{kernels}",
        *(str(program), f"--benchmark_filter={benchmark}batch:[0-9]+/steps:2/"),
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    times: dict[str, list[float]] = {}
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        name = " ".join(dict.fromkeys(re.findall(r"\w+(?:Kernel|Store)", row["Kernel Name"])))
        microseconds = float(row["Metric Value"].replace(",", "")) / 1000
        times.setdefault(f"{name} {row['Grid Size']}", []).append(microseconds)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the benchmarks of a CUDA build")
    program = parser.parse_args().program
    for benchmark, kernels in CASES:
        times = measure_kernels(program, benchmark, kernels)
        if not times:
            raise SystemExit(f"ncu reported no kernel for {benchmark}")
        print(f"\n{benchmark}\n")
        print_row("kernel and grid", "launches", "median, microseconds")
        for name, values in times.items():
            print_row(name, len(values), statistics.median(values))


if __name__ == "__main__":
    main()
