#!/usr/bin/env python3
"""Time ordinary OpenCL kernels on several drivers in one run and check every result.

    yardstick.py [NAME[=PATH][,VARIABLE=VALUE...] ...] [--batch a,b] [--only x,y] [--scale F] [--rounds N]

PATH is a driver's library or a folder of .icd files; the variables are set for that
driver alone. These names need no path, and all run if none is given: weftcl (the
release build), and intel, intel-avx2 and pocl (as installed by `setup`). One may also stand for
a path, as in `narrow=weftcl,WEFTCL_BACKEND=avx2`.
Each driver runs in its own process with empty caches. "steady" is the fastest
enqueue-to-finish time; "cold" is clBuildProgram plus what the first launch costs
over a steady one. Results are checked after the first launch and after the last.
Ratios are the best other driver's time over the first driver's, so above 1 means
the first is ahead.
"""

import argparse
import importlib
import json
import math
import subprocess
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from drivers import Driver, choose

if TYPE_CHECKING:
    from device import Device
    from workloads import Job

KERNELS = Path(__file__).resolve().parent / "kernels"
BATCH_OF = {path.stem: path.parent.name for path in sorted(KERNELS.glob("*/*.cl"))}
FIGURES = ("steady", "cold")
NO_DEVICE = 3

# By workload, then by driver: seconds for each figure, or an "error".
Results = dict[str, dict[str, dict]]


def time_job(device: "Device", job: "Job") -> dict:
    """After the first run, time 3 to 30 more: as many as fill 0.15 seconds."""
    run, check = job
    device.poison()
    first = device.time(run)
    if not check():
        return {"error": "wrong"}
    times = [device.time(run), device.time(run)]
    while sum(times) + times[-1] < 0.15 and len(times) < 29:
        times.append(device.time(run))
    device.poison()
    times.append(device.time(run))
    if not check():
        return {"error": "wrong-last"}
    return {"steady": min(times), "cold": device.build_seconds + max(0.0, first - sorted(times)[len(times) // 2])}


def measure(names: list[str], scale: float) -> None:
    """Run the named workloads on the driver the environment selects; print JSON lines."""
    import numpy as np
    import pyopencl as cl
    from device import Device
    from workloads import Scale

    warnings.simplefilter("ignore")
    try:
        device = Device(KERNELS)
    except cl.Error:
        sys.exit(NO_DEVICE)
    for name in names:
        workload = getattr(importlib.import_module(f"batch_{BATCH_OF[name]}"), name)
        device.kernels = KERNELS / BATCH_OF[name]
        try:
            row = time_job(device, workload(device, np.random.default_rng(1), Scale(scale)))
        except cl.Error as error:
            print(f"{name}: {error}", file=sys.stderr)
            row = {"error": "error"}
        device.forget()
        print(json.dumps({"name": name, **row}), flush=True)


def run_driver(driver: Driver, names: list[str], scale: float) -> dict[str, dict]:
    """One round on one driver. A workload that kills the process is marked and skipped."""
    rows: dict[str, dict] = {}
    while left := [name for name in names if name not in rows]:
        with driver.environment() as env:
            command = [sys.executable, __file__, "--child", "--scale", str(scale), "--only", ",".join(left)]
            child = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False)
        if child.returncode == NO_DEVICE:
            sys.exit(f"no OpenCL device behind {driver.path}")
        for line in child.stdout.splitlines():
            row = json.loads(line)
            rows[row.pop("name")] = row
        if unfinished := [name for name in left if name not in rows]:
            rows[unfinished[0]] = {"error": "crash"}
    return rows


def best_of(rounds: list[dict]) -> dict:
    """The least of each figure, unless any round failed."""
    failures = [row for row in rounds if "error" in row]
    return failures[0] if failures else {figure: min(row[figure] for row in rounds) for figure in FIGURES}


def ratios(rows: dict[str, dict], figure: str) -> dict[str, float]:
    """How far the first driver is ahead of each other one on a workload, and of the best of them."""
    (_, ours), *peers = rows.items()
    ahead = {peer: row[figure] / ours[figure] for peer, row in peers if figure in row and figure in ours}
    return ahead | {"best": min(ahead.values())} if ahead else {}


def means(results: Results, figure: str) -> dict[str, float]:
    """The geometric means of the ratios, and the worst ratio to the best peer."""
    by_peer: dict[str, list[float]] = {}
    for rows in results.values():
        for peer, ratio in ratios(rows, figure).items():
            by_peer.setdefault(peer, []).append(ratio)
    geometric = {peer: math.exp(sum(map(math.log, each)) / len(each)) for peer, each in by_peer.items()}
    return geometric | {"worst": min(by_peer.get("best", []), default=0.0)}


def summarise(results: Results, ours: str) -> dict:
    batches: dict[str, Results] = {}
    for name, rows in results.items():
        batches.setdefault(BATCH_OF[name], {})[name] = rows
    return {
        "failed": [name for name, rows in results.items() if "error" in rows[ours]],
        **{figure: means(results, figure) for figure in FIGURES},
        "batches": {batch: {figure: means(part, figure) for figure in FIGURES} for batch, part in batches.items()},
        "kernels": results,
    }


def print_table(table: list[list[str]], markdown: bool) -> None:
    print()
    if markdown:
        for cells in [table[0], ["---"] + ["---:"] * (len(table[0]) - 1), *table[1:]]:
            print("|", " | ".join(cells), "|")
        print()
    else:
        for name, *cells in table:
            print(f"{name:20}" + "".join(f"{cell:>11}" for cell in cells))


def report(summary: dict, drivers: list[str], markdown: bool) -> None:
    """Print one table per figure, and under it the geometric means."""
    for figure in FIGURES:
        table = [[f"{figure} (ms)", *drivers, "ratio"]]
        for name, rows in summary["kernels"].items():
            cells = [row.get("error") or f"{row[figure] * 1e3:.2f}" for row in rows.values()]
            ahead = ratios(rows, figure)
            table.append([name, *cells, f"{ahead['best']:.2f}" if ahead else ""])
        print_table(table, markdown)
        parts = {f"batch {batch}": part for batch, part in summary["batches"].items() if len(summary["batches"]) > 1}
        for label, part in (parts | {f"{drivers[0]} ahead by": summary}).items():
            if "best" in part[figure]:
                listed = ", ".join(f"{peer} {ratio:.2f}x" for peer, ratio in part[figure].items())
                print(f"{'- ' if markdown else ''}{label} (geomean): {listed}")


def select(batches: str | None, only: str | None) -> list[str]:
    """The workloads that --batch and --only leave."""
    known = sorted(set(BATCH_OF.values()))
    chosen = batches.split(",") if batches else known
    if unknown := [batch for batch in chosen if batch not in known]:
        sys.exit(f"no batch {unknown[0]}; the batches are {', '.join(known)}")
    names = [name for batch in chosen for name in BATCH_OF if BATCH_OF[name] == batch]
    wanted = only.split(",") if only else names
    if unknown := [name for name in wanted if name not in names]:
        sys.exit(f"no workload {unknown[0]} in batch {', '.join(chosen)}")
    return wanted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("drivers", nargs="*", metavar="NAME[=PATH]")
    parser.add_argument("--batch", help="comma-separated folders of kernels/ (default: all)")
    parser.add_argument("--only", help="comma-separated workload names")
    parser.add_argument("--scale", type=float, default=1.0, help="the amount of work, from 0.01 to 10 (default: 1)")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--json", type=Path, help="write the geometric means and each kernel's seconds here")
    parser.add_argument("--markdown", action="store_true", help="print the tables as Markdown")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not 0.01 <= args.scale <= 10 or args.rounds < 1:
        parser.error("--scale must be from 0.01 to 10, and --rounds at least 1")
    names = select(args.batch, args.only)
    if args.child:
        measure(names, args.scale)
        return 0
    drivers = choose(args.drivers)
    rounds = [
        {label: run_driver(driver, names, args.scale) for label, driver in drivers.items()} for _ in range(args.rounds)
    ]
    results = {name: {label: best_of([each[label][name] for each in rounds]) for label in drivers} for name in names}
    summary = summarise(results, next(iter(drivers))) | {"scale": args.scale}
    report(summary, list(drivers), args.markdown)
    if args.json:
        args.json.write_text(json.dumps(summary))
    return 1 if summary["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
