#!/usr/bin/env python3
"""Time ordinary OpenCL kernels on several drivers in one run and check every result.

    yardstick.py [NAME[=PATH][,VARIABLE=VALUE...] ...] [--only a,b] [--rounds N]

PATH is a driver's library or a folder of .icd files; the variables are set for that
driver alone. These names need no path, and all run if none is given: weftcl (the
release build), and intel, intel-avx2 and pocl (as installed by `setup`). One may also stand for
a path, as in `narrow=weftcl,WEFTCL_BACKEND=avx2`.
Each driver runs in its own process with empty caches. "steady" is the fastest
enqueue-to-finish time; "cold" is clBuildProgram plus what the first launch costs
over a steady one. Ratios are the best other driver's time over the first driver's,
so above 1 means the first is ahead.
"""

import argparse
import json
import math
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

from drivers import Driver, choose

HERE = Path(__file__).resolve().parent
NO_DEVICE = 3


def measure(folder: Path, names: list[str]) -> None:
    """Run the named workloads on the driver the environment selects; print JSON lines."""
    import numpy as np
    import pyopencl as cl
    from device import Device

    warnings.simplefilter("ignore")
    workloads = runpy.run_path(str(folder / "workloads.py"))["WORKLOADS"]
    try:
        device = Device(folder / "kernels")
    except cl.Error:
        sys.exit(NO_DEVICE)
    for name in names:
        try:
            run, check = workloads[name](device, np.random.default_rng(1))
            first = device.time(run)
            right = bool(check())
            times = [device.time(run)]
            while len(times) < 3 or (sum(times) < 0.15 and len(times) < 30):
                times.append(device.time(run))
            cold = device.build_seconds + max(0.0, first - sorted(times)[len(times) // 2])
            row: dict = {"steady": min(times), "cold": cold} if right else {"error": "wrong"}
        except cl.Error as error:
            print(f"{name}: {error}", file=sys.stderr)
            row = {"error": "error"}
        print(json.dumps({"name": name, **row}), flush=True)


def run_driver(driver: Driver, folder: Path, names: list[str]) -> dict[str, dict]:
    """One round on one driver. A workload that kills the process is marked and skipped."""
    rows: dict[str, dict] = {}
    while left := [name for name in names if name not in rows]:
        with driver.environment() as env:
            command = [sys.executable, __file__, "--child", "--set", str(folder), "--only", ",".join(left)]
            child = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False)
        if child.returncode == NO_DEVICE:
            sys.exit(f"no OpenCL device behind {driver.path}")
        for line in child.stdout.splitlines():
            row = json.loads(line)
            rows[row.pop("name")] = row
        if unfinished := [name for name in left if name not in rows]:
            rows[unfinished[0]] = {"error": "crash"}
    return rows


def report(results: dict[str, dict[str, list[dict]]], names: list[str]) -> dict:
    """Print one table per figure and return the geometric means of the ratios."""
    ours, *peers = results
    summary: dict = {"failed": [n for n in names if any("error" in r for r in results[ours][n])]}
    for figure in ("steady", "cold"):
        print(f"\n{figure + ' (ms)':18}" + "".join(f"{d:>11}" for d in results) + f"{'ratio':>8}")
        ratios: dict[str, list[float]] = {peer: [] for peer in [*peers, "best"]}
        for name in names:
            best, cells = {}, ""
            for driver, rows in results.items():
                errors = [row["error"] for row in rows[name] if "error" in row]
                if not errors:
                    best[driver] = min(row[figure] for row in rows[name])
                cells += f"{errors[0]:>11}" if errors else f"{best[driver] * 1e3:11.2f}"
            if ours in best and (others := {p: best[p] for p in peers if p in best}):
                for peer, seconds in (others | {"best": min(others.values())}).items():
                    ratios[peer].append(seconds / best[ours])
                cells += f"{ratios['best'][-1]:8.2f}"
            print(f"{name:18}{cells}")
        means = {p: math.exp(sum(map(math.log, r)) / len(r)) for p, r in ratios.items() if r}
        summary[figure] = means | {"worst": min(ratios["best"], default=0.0)}
        print(f"{ours} ahead by (geomean):", ", ".join(f"{p} {r:.2f}x" for p, r in summary[figure].items()))
    return summary


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("drivers", nargs="*", metavar="NAME[=PATH]")
    parser.add_argument("--set", type=Path, default=HERE, help="folder with workloads.py and kernels/")
    parser.add_argument("--only", help="comma-separated workload names")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--json", type=Path, help="write the geometric means here")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    names = args.only.split(",") if args.only else sorted(p.stem for p in args.set.glob("kernels/*.cl"))
    if args.child:
        measure(args.set, names)
        return 0
    drivers = choose(args.drivers)
    results: dict[str, dict[str, list[dict]]] = {driver: {name: [] for name in names} for driver in drivers}
    for _ in range(args.rounds):
        for driver, selector in drivers.items():
            for name, row in run_driver(selector, args.set, names).items():
                results[driver][name].append(row)
    summary = report(results, names)
    if args.json:
        args.json.write_text(json.dumps(summary))
    return 1 if summary["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
