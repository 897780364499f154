#!/usr/bin/env python3
"""Trains both recipes on Burgers' equation, on the GPU and on the CPU, and compares the errors."""

import argparse
from pathlib import Path

from timing import get_arguments, print_row, run_benchmarks

MAX_ERROR_RATIO = 1.1
STAGES = ("Reducing", "Comparing", "Training", "Compiling")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the benchmarks of a CUDA build")
    parser.add_argument("--seed", type=int, choices=[11, 12, 13], default=11)
    args = parser.parse_args()

    print_row("recipe", "on", "mean error", *(f"{stage}, s" for stage in STAGES))
    errors = {}
    for row in run_benchmarks(args.program, f"^burgers/.*/seed:{args.seed}/"):
        recipe = "paper" if get_arguments(row)["paper"] else "default"
        device = "GPU" if get_arguments(row)["lock_step"] else "CPU"
        errors[recipe, device] = row["mean_error"]
        seconds = (row.get(stage, 0.0) for stage in STAGES)
        print_row(recipe, device, f"{100 * row['mean_error']:.3g}%", *seconds)
    for recipe in ("default", "paper"):
        ratio = errors[recipe, "GPU"] / errors[recipe, "CPU"]
        if not ratio <= MAX_ERROR_RATIO:
            raise SystemExit(
                f"The {recipe} recipe's error on the GPU is {ratio:.2f} times the CPU's."
            )


if __name__ == "__main__":
    main()
