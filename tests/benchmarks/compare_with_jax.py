#!/usr/bin/env python3
"""Times training or queries beside the JAX peers, on the same cores or card, and prints a table."""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from timing import ROOT, get_arguments, print_row, run_benchmarks


def run_peer(script: Path, *words: str, **options: object) -> dict[str, Any]:
    flags = [f"--{name}={value}" for name, value in options.items()]
    result: dict[str, Any] = json.loads(
        subprocess.check_output([sys.executable, str(script), *words, *flags])
    )
    return result


def compare_training(program: Path, peers: Path, on_gpu: bool) -> None:
    print("Member-steps per second\n")
    print_row("recipe", "members", "batch", "ours", "JAX", "ratio", "device")
    # On a GPU both layouts advance all members together, and `tuned` does less work.
    layouts = ["tuned"] if on_gpu else ["tuned", "vectorized"]
    for row in run_benchmarks(program, "_training/.*steps:[0-9]{4}", 1 if on_gpu else 3):
        shape = {name: get_arguments(row)[name] for name in ("members", "batch")}
        recipe = row["run_name"].partition("_")[0]
        is_small = on_gpu and shape["members"] <= 16
        if recipe == "default":
            runs = [
                run_peer(peers / "jax_default_recipe.py", steps=400 if is_small else 80, **shape)
            ]
        else:
            script, steps = peers / "jax_ensemble.py", 2000 if is_small else 300
            runs = [run_peer(script, "train", layout=x, steps=steps, **shape) for x in layouts]
        ours = row["member_steps_per_second"]
        theirs = max(run["member_steps_per_second"] for run in runs)
        rates = (f"{ours:.0f}", f"{theirs:.0f}", ours / theirs)
        print_row(recipe, *shape.values(), *rates, runs[0]["device"])


def compare_queries(program: Path, peers: Path, paper: bool) -> None:
    rows = run_benchmarks(program, f"queries/paper:{int(paper)}/", 3)
    print("Microseconds per field, 16 members\n")
    print_row("batch", "deviation", "ours", "JAX", "ratio")
    for batch in (1, 256):
        jax = run_peer(peers / "jax_ensemble.py", "predict", queries=batch)[
            "microseconds_per_field"
        ]
        for row in rows:
            if get_arguments(row)["batch"] == batch:
                time = 1e6 / row["fields_per_second"]
                deviation = bool(get_arguments(row)["deviation"])
                print_row(batch, deviation, f"{time:.1f}", f"{jax:.0f}", f"{jax / time:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["training", "gpu-training", "queries", "paper-queries"])
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/benchmarks")
    parser.add_argument("--peers", type=Path, default=ROOT.parent / "shared/peers")
    args = parser.parse_args()
    if not (args.peers / "jax_ensemble.py").is_file():
        parser.error(f"{args.peers} holds no jax_ensemble.py; name its directory with --peers")
    if args.job.endswith("training"):
        compare_training(args.program, args.peers, on_gpu=args.job == "gpu-training")
    else:
        compare_queries(args.program, args.peers, paper=args.job == "paper-queries")


if __name__ == "__main__":
    main()
