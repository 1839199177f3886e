#!/usr/bin/env python3
"""Compare drivers on the warm speed of Debian's CLBlast, clFFT, hashcat and clpeak.

Every figure is a rate, so higher is better. CLBlast's and clFFT's results are compared with NumPy's, and hashcat
tests itself before it measures; clpeak checks nothing. A wrong result or a failed run shows as nan.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import drivers

FILTERS = "avgblur_opencl=3,unsharp_opencl,sobel_opencl,transpose_opencl"
# Short jobs, for applications.py to time as whole processes.
COMMANDS: dict[str, list[str]] = {
    "ffmpeg": (
        "ffmpeg -nostdin -v error -init_hw_device opencl=cl -filter_hw_device cl -f lavfi -i testsrc2=size=1280x720"
        f" -vf format=yuv420p,hwupload,{FILTERS},hwdownload,format=yuv420p -frames 10 -f null -"
    ).split(),
    "clFFT": "clFFT-client -c -x 1024 -y 60 -p 1".split(),
    "hashcat": "hashcat -b -m 0 -D 1".split(),
}
HASH_MODES = {
    "md5": 0,
    "sha1": 100,
    "sha256": 1400,
    "sha512": 1700,
    "sha3": 17400,
    "blake2b": 600,
    "descrypt": 1500,
    "sha512crypt": 1800,
    "bcrypt": 3200,
    "wpa": 22000,
}
# For these, hashcat's benchmark times a single pass, which holds the first launches and so is not warm.
ITERATED_HASHES = ["sha512crypt", "bcrypt", "wpa"]
HASHCAT_OUT_OF_TIME = 4

Rates = dict[str, float]
Run = Callable[[list[str]], str]


def library(arguments: str, run: Run) -> Rates:
    return {"GFLOPS": float(run([sys.executable, str(Path(__file__).with_name("libraries.py")), *arguments.split()]))}


def hashcat(mode: int, run: Run) -> Rates:
    # It refuses some versions of PoCL unless forced. The last field of its result is hashes per second.
    report = run(f"hashcat -b -m {mode} -D 1 --force --machine-readable --quiet".split())
    result = re.search(rf"^1:{mode}:.*:(\d+)$", report, re.MULTILINE)
    return {"kH/s": int(result[1]) / 1000} if result else {}


def hashcat_sustained(mode: int, run: Run) -> Rates:
    """Tries words in capitals, which cannot match, on hashcat's own example for a few seconds."""
    description = run(f"hashcat --hash-info -m {mode} --machine-readable --quiet".split())
    example = json.loads(description)[str(mode)]["example_hash"]
    options = f"-m {mode} -a 3 -D 1 -O -w 3 --force --runtime 3 --status-json --potfile-disable --restore-disable"
    try:
        report = run(["hashcat", *options.split(), example, "?u" * 8])
    except subprocess.CalledProcessError as error:
        if error.returncode != HASHCAT_OUT_OF_TIME:
            raise
        report = error.output
    return {"kH/s": int(re.findall(r'"speed": (\d+)', report)[-1]) / 1000}


def clpeak(test: str, run: Run) -> Rates:
    report = run(["clpeak", f"--{test}"])
    return {name: float(rate) for name, rate in re.findall(r"((?:float|double|int)\d*) +: ([\d.]+)", report)}


JOBS: dict[str, Callable[[Run], Rates]] = {
    **{f"clblast sgemm {order}": partial(library, f"sgemm {order}") for order in (256, 1024)},
    **{
        f"clfft {batch} of {shape.replace(' ', 'x')}": partial(library, f"fft {batch} {shape}")
        for batch, shape in [(512, "1024"), (512, "1001"), (512, "729"), (1, "512 512")]
    },
    **{f"hashcat {name}": partial(hashcat, mode) for name, mode in HASH_MODES.items()},
    **{f"hashcat-sustained {name}": partial(hashcat_sustained, HASH_MODES[name]) for name in ITERATED_HASHES},
    **{
        f"clpeak {test}": partial(clpeak, test)
        for test in ("global-bandwidth", "compute-sp", "compute-dp", "compute-integer")
    },
}


def measure(job: str, driver: drivers.Driver, timeout: float) -> Rates:
    with driver.environment() as env:
        env["XDG_DATA_HOME"] = env["XDG_CACHE_HOME"]
        try:
            return JOBS[job](
                partial(subprocess.check_output, stdin=subprocess.DEVNULL, env=env, text=True, timeout=timeout)
            )
        except (OSError, subprocess.SubprocessError) as error:
            print(error, file=sys.stderr)
            return {}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", help="NAME[=PATH][,VARIABLE=VALUE...]; the first is held to the rest")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the jobs whose names match")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for one job on one driver")
    options = parser.parse_args()
    chosen = drivers.choose(options.drivers)

    print(f"{'':40}" + "".join(f"{name:>12}" for name in [*chosen, "over best"]))
    ratios: dict[str, list[float]] = {}
    failed = False
    for job in filter(re.compile(options.only).search, JOBS):
        results = [measure(job, driver, options.timeout) for driver in chosen.values()]
        failed |= not results[0] or any(map(math.isnan, results[0].values()))
        for label in dict.fromkeys(label for rates in results for label in rates):
            ours, *peers = (rates.get(label, math.nan) for rates in results)
            ratio = ours / max((rate for rate in peers if rate > 0), default=math.nan)
            print(f"{job + ' ' + label:40}" + "".join(f"{rate:12.2f}" for rate in [ours, *peers, ratio]), flush=True)
            if ratio > 0:
                ratios.setdefault(job.split()[0], []).append(ratio)
    for program, values in ratios.items():
        print(f"{program}: {statistics.geometric_mean(values):.2f} times the best peer, as a geometric mean")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
