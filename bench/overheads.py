#!/usr/bin/env python3
"""Compare drivers' fixed costs (latency.c) and transfers (transfers.c) in one run.

    overheads.py [NAME[=PATH][,VARIABLE=VALUE...] ...] [--only latency|transfers] [--rounds N]

Each figure is the least over the rounds, in microseconds (memory in megabytes). The ratio is the best other driver's
figure over the first driver's, so above 1 means the first is ahead. It needs a C compiler and the OpenCL headers.
"""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path

from drivers import choose

HERE = Path(__file__).resolve().parent
PROGRAMS = ["latency", "transfers"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("drivers", nargs="*")
    parser.add_argument("--only", choices=PROGRAMS)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    drivers = choose(options.drivers)
    figures: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for program in [options.only] if options.only else PROGRAMS:
            binary = Path(scratch, program)
            subprocess.run(["cc", "-O2", HERE / f"{program}.c", "-lOpenCL", "-o", binary], check=True)
            for name, driver in list(drivers.items()) * options.rounds:
                with driver.environment() as env:
                    done = subprocess.run([binary], env=env, stdout=subprocess.PIPE, text=True, check=False)
                if done.returncode:
                    print(f"{program} failed on {name} with status {done.returncode}")
                    continue
                for measure, figure in map(str.split, done.stdout.splitlines()):
                    row = figures.setdefault(measure, dict.fromkeys(drivers, math.inf))
                    row[name] = min(row[name], float(figure))
    print(f"{'':20}", *(f"{name:>11}" for name in drivers), f"{'ratio':>7}")
    for measure, row in figures.items():
        first, *others = row.values()
        ratio = f"{min(others) / first:7.2f}" if others and first else ""
        print(f"{measure:20}", *(f"{figure:11.2f}" for figure in row.values()), ratio)


if __name__ == "__main__":
    main()
