"""What the timing scripts share."""

import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent


def time_stages(
    command: Sequence[object], stages: Mapping[str, str], folder: Path
) -> dict[str, float]:
    """Seconds by stage, and the peak memory. `stages` has the lines by which each is announced."""
    seconds: Counter[str] = Counter()
    stage, start = "start", time.perf_counter_ns()
    words = [str(word) for word in command]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        for line in process.stdout:
            following = next((name for key, name in stages.items() if line.startswith(key)), stage)
            now = time.perf_counter_ns()
            seconds[stage] += now - start
            stage, start = following, now
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{' '.join(words)} failed")
    seconds[stage] += time.perf_counter_ns() - start
    return {name: count / 1e9 for name, count in seconds.items()} | {"GB": usage.ru_maxrss / 1e6}


def overrides(settings: Iterable[str]) -> list[str]:
    return [f"--set={setting}" for setting in settings]


def print_row(*cells: object) -> None:
    texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)


def run_benchmarks(program: Path, pattern: str, repetitions: int = 1) -> list[dict[str, Any]]:
    """The results of the benchmarks that match `pattern`; medians if they are repeated."""
    command = [
        str(program),
        f"--benchmark_filter={pattern}",
        "--benchmark_format=json",
        f"--benchmark_repetitions={repetitions}",
    ]
    rows = json.loads(subprocess.check_output(command))["benchmarks"]
    return [row for row in rows if repetitions == 1 or row.get("aggregate_name") == "median"]


def get_arguments(row: Mapping[str, Any]) -> dict[str, int]:
    """The arguments in a benchmark's name, such as `training/members:16/batch:64`."""
    return {name: int(value) for name, value in re.findall(r"(\w+):(\d+)", row["run_name"])}
