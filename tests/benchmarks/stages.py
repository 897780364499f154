#!/usr/bin/env python3
"""Times each stage of a run, through the program, MPI and the operator on fields, at several sizes.

Training is cut to 100 steps, since its time is the number of steps over a rate.
"""

import argparse
import tempfile
from pathlib import Path

from timing import ROOT, overrides, print_row, time_stages

STAGES = {
    "Solving": "samples",
    "Reducing": "reduction",
    "Comparing": "training",
    "Training": "training",
    "Compiling": "compiling",
    "Calibrating": "calibration",
    "Testing": "test",
    "Writing the report": "report",
    "  Test error": "rest",
}
COLUMNS = ["start", *(name for name in dict.fromkeys(STAGES.values()) if name != "rest"), "GB"]

SETS = ("Training", "Calibration", "Test")
GRID = ("Output points", "Output times")
SMALL = [f"Samples/{name}=200" for name in SETS] + [f"Solver/burgers/{a}=33" for a in GRID]
MANY = [f"Samples/{name}=10000" for name in SETS]
FINE = [f"Solver/burgers/{axis}=321" for axis in GRID]
PAPER = ["Surrogate/Recipe=paper", "Surrogate/Ensemble size=8"]

# Each case has its number of ranks, and its changes to the Burgers example.
PROGRAM_CASES = {
    "small": (1, SMALL),
    "usual": (1, []),
    "10x samples": (1, MANY),
    "10x points": (1, FINE),
    "2 ranks": (2, []),
    "paper": (1, PAPER),
    "paper, 10x points": (1, PAPER + FINE),
}
# Refinements of step-1's mesh.
FIELD_CASES = {"fields, 1,089 unknowns": 5, "fields, 16,641 unknowns": 7}


def command_of(case: str, programs: Path, folder: Path) -> list[object]:
    if case in FIELD_CASES:
        (folder / "case.prm").write_text(
            f"set Refinements = {FIELD_CASES[case]}\nsubsection Surrogate model\n"
            "subsection Surrogate\nset Iterations = 100\nend\n"
            "subsection Samples\nset Training = 100\nset Calibration = 100\nset Test = 100\nend\n"
            "subsection Gate\nset Mode = surrogate\nend\nend\n"
        )
        return [programs / "step-1", "case.prm"]
    n_ranks, changes = PROGRAM_CASES[case]
    settings = [*changes, "Random seed=11", "Surrogate/Iterations=100"]
    launcher = ["mpirun", "-n", n_ranks] if n_ranks > 1 else []
    example = ROOT / "examples/burgers.prm"
    return [*launcher, programs / "uqdeeponet", "run", example, *overrides(settings)]


def main() -> None:
    cases = [*PROGRAM_CASES, *FIELD_CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=cases, default=cases)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    args = parser.parse_args()
    print_row("case", *COLUMNS)
    for case in args.cases:
        with tempfile.TemporaryDirectory() as name:
            command = command_of(case, args.programs.resolve(), Path(name))
            seconds = time_stages(command, STAGES, Path(name))
        print_row(case, *(seconds.get(column, "") for column in COLUMNS))


if __name__ == "__main__":
    main()
