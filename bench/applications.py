#!/usr/bin/env python3
"""Times whole applications on each driver: from empty caches, then again with what that run cached.

Then it takes the steady times of OpenCV's filters at 1080p and of OpenMM's steps.
Run it with a Python that has the packages in .ci/requirements.txt.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

import drivers
import programs

PYTHON_JOB = [sys.executable, str(Path(__file__).resolve().with_name("application_jobs.py"))]
COMMANDS = {name: [*PYTHON_JOB, name] for name in ("pyopencl", "opencv", "openmm")} | programs.COMMANDS
HAVE_RATES = ("opencv", "openmm")

Table = dict[str, dict[str, float]]


def run(command: list[str], environment: dict[str, str], limit: float) -> tuple[float, str]:
    """The seconds and the output of a process, or NaN if it fails or passes the limit."""
    start = time.perf_counter()
    try:
        done = subprocess.run(
            command, env=environment, cwd=environment["HOME"], capture_output=True, timeout=limit, check=True
        )
    except (subprocess.SubprocessError, OSError) as error:
        print(error, (getattr(error, "stderr", None) or b"")[-500:].decode(errors="replace"), file=sys.stderr)
        return math.nan, ""
    return time.perf_counter() - start, done.stdout.decode(errors="replace")


def show(title: str, table: Table, names: list[str], scale: float = 1) -> None:
    """Print a table, with how far the first driver is ahead of each of the others and of their best."""
    peers = names[1:]
    headings = [*names, *(f"x {peer}" for peer in peers), *["x best"] * bool(peers)]
    print(f"\n{title:24}", *(f"{heading:>10}" for heading in headings))
    all_ratios = []
    for job, row in table.items():
        times = [row.get(name, math.nan) for name in names]
        ratios = [seconds / times[0] for seconds in times[1:]]
        if peers:
            ratios.append(min(filter(math.isfinite, ratios), default=math.nan))
        all_ratios.append(ratios)
        print(f"{job:24}", *(f"{seconds * scale:10.2f}" for seconds in times), *(f"{ratio:10.2f}" for ratio in ratios))
    columns = [list(filter(math.isfinite, column)) or [math.nan] for column in zip(*all_ratios, strict=True)]
    print(f"{'geometric mean':24}", *[" " * 10] * len(names), *(f"{geometric_mean(each):10.2f}" for each in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", metavar="NAME[=PATH][,VAR=VALUE]", default=["weftcl", "intel", "pocl"])
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS), help="the jobs to run")
    parser.add_argument("--limit", type=float, default=120, help="seconds after which a process is stopped")
    arguments = parser.parse_args()
    chosen = drivers.choose(arguments.drivers)

    cold: Table = defaultdict(dict)
    warm: Table = defaultdict(dict)
    steady: Table = defaultdict(dict)
    for job in arguments.only:
        for name, driver in chosen.items():
            with driver.environment() as environment:
                # Applications keep caches of their own, which start empty and serve the warm run.
                del environment["PYOPENCL_NO_CACHE"]
                environment |= dict.fromkeys(("HOME", "XDG_DATA_HOME", "TMPDIR"), environment["XDG_CACHE_HOME"])
                for table in cold, warm:
                    table[job][name], _ = run(COMMANDS[job], environment, arguments.limit)
                if job in HAVE_RATES:
                    _, output = run([*PYTHON_JOB, f"{job}-rates"], environment, arguments.limit)
                    for row, seconds in json.loads(output.splitlines()[-1] if output else "{}").items():
                        steady[row][name] = seconds
            print(f"{job} on {name}: {cold[job][name]:.2f} s, then {warm[job][name]:.2f} s", file=sys.stderr)

    show("cold, seconds", cold, list(chosen))
    show("warm, seconds", warm, list(chosen))
    if steady:
        show("steady, milliseconds", steady, list(chosen), 1000)


if __name__ == "__main__":
    main()
