#!/usr/bin/env python3
"""Runs the examples from scratch on several seeds, and prints what each run's summary says."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = {
    "antiderivative": ("antiderivative", []),
    "reaction-diffusion": ("reaction-diffusion", []),
    "burgers": ("burgers", []),
    "burgers-rough": ("burgers-rough", []),
    "burgers-no-symmetries": ("burgers", ["Surrogate/Use symmetries=false"]),
    "reaction-diffusion-learned": ("reaction-diffusion", ["Surrogate/Trunk=learned"]),
    "burgers-learned": ("burgers", ["Surrogate/Trunk=learned"]),
}


def run_case(program: Path, case: str, seed: int) -> str:
    example, changes = CASES[case]
    with tempfile.TemporaryDirectory() as directory:
        settings = [*changes, f"Random seed={seed}", f"Output directory={directory}"]
        command = [str(program), "run", str(ROOT / f"examples/{example}.prm")]
        subprocess.check_output(command + [f"--set={setting}" for setting in settings])
        summary = json.loads((Path(directory) / "summary.json").read_text())
    test, gate, seconds, gain = (summary[key] for key in ("test", "gate", "seconds", "speed_up"))
    return (
        f"{case}, seed {seed}: mean {100 * test['mean_error']:.2g}%, "
        f"99th percentile {100 * test['p99_error']:.2g}%, accepted {gate['accepted']:.1%}, "
        f"missed {gate['missed']:.2%}, rank correlation {test['rank_correlation']:.2f}, "
        f"{seconds['total']:.0f} s; solve {1e6 * seconds['per_solve']:.3g} us, "
        f"answer {1e6 * seconds['per_answer']:.3g} us, overall {gain['overall']:.2g}x, "
        f"break-even {gain['break_even_calls']}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/uqdeeponet")
    args = parser.parse_args()
    for seed in args.seeds:
        for case in args.cases:
            print(run_case(args.program, case, seed), flush=True)


if __name__ == "__main__":
    main()
