#!/usr/bin/env python3
"""Times batches of queries on the host's threads and on the GPU."""

import argparse
from pathlib import Path

from timing import get_arguments, print_row, run_benchmarks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the benchmarks of a CUDA build")
    times: dict[tuple[int, ...], dict[int, float]] = {}
    for row in run_benchmarks(parser.parse_args().program, "^batches/"):
        arguments = get_arguments(row)
        case = tuple(arguments[name] for name in ("members", "batch", "deviation"))
        times.setdefault(case, {})[arguments["device"]] = 1e6 / row["fields_per_second"]
    print("Microseconds per field\n")
    print_row("members", "batch", "deviation", "host", "GPU")
    for case, by_device in sorted(times.items()):
        print_row(*case, by_device[0], by_device[1])


if __name__ == "__main__":
    main()
