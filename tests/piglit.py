#!/usr/bin/env python3
"""Run piglit's OpenCL profile, from Debian's piglit package, on the driver that the environment selects.

    weftcl run -- tests/piglit.py [--backend NAME ...] [--verbose] [PATTERN ...]

A test runs if its name matches any pattern (a regular expression). Results that piglit_wrong.txt lists are
expected to fail. The exit status is 1 if any other result fails.
"""

import argparse
import ast
import gzip
import json
import os
import re
import subprocess
import sys
import sysconfig
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

PIGLIT = Path(os.environ.get("PIGLIT_DIR", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit"))
TIMEOUT_SECONDS = 60
GOOD = {"pass", "skip", "warn"}


@dataclass
class Test:
    name: str
    command: list[str]


def profile() -> list[Test]:
    tests = []
    for entry in ElementTree.fromstring(gzip.decompress((PIGLIT / "tests/cl.xml.gz").read_bytes())):
        options = {option.attrib["name"]: ast.literal_eval(option.attrib["value"]) for option in entry}
        program, *arguments = options.get("command") or ["cl-program-tester", str(PIGLIT / options["filename"])]
        tests.append(Test(entry.attrib["name"], [str(PIGLIT / "bin" / program), *arguments]))
    return tests


def run(env: dict[str, str], test: Test) -> tuple[dict[str, str], str]:
    """Return the test's results by name, one for each subtest if it has any, and its output."""
    try:
        done = subprocess.run(test.command, cwd=PIGLIT, env=env, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return {test.name: "timeout"}, ""
    output = (done.stdout + done.stderr).decode(errors="replace")
    results: dict[str, str] = {}
    overall = "crash"
    for line in output.splitlines():
        if line.startswith("PIGLIT:"):
            record = json.loads(line.removeprefix("PIGLIT:"))
            overall = record.get("result", overall)
            results |= {f"{test.name}@{name.lower()}": result for name, result in record.get("subtest", {}).items()}
    if done.returncode < 0:
        overall = "crash"
    if not results or (overall not in GOOD and overall not in results.values()):
        results[test.name] = overall
    return results, output


def run_all(tests: list[Test], backend: str | None, is_verbose: bool) -> bool:
    """Print each unexpected result and the totals, and return whether all went well."""
    lines = Path(__file__).with_name("piglit_wrong.txt").read_text().splitlines()
    wrong = tuple(line for line in lines if line and not line.startswith("#"))
    env = os.environ | ({"WEFTCL_BACKEND": backend} if backend else {})
    totals: Counter[str] = Counter()
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for test, (results, output) in zip(tests, pool.map(partial(run, env), tests), strict=True):
            bad = {name: result for name, result in results.items() if result not in GOOD}
            unexpected = {
                name: result for name, result in bad.items() if result != "fail" or not name.startswith(wrong)
            }
            totals.update(
                result if name in unexpected or name not in bad else "known" for name, result in results.items()
            )
            failures += len(unexpected)
            for name, result in unexpected.items():
                print(f"{result}: {name}", flush=True)
            if unexpected and is_verbose:
                print(f"$ {' '.join(test.command)}\n{output}")
    print(f"{backend or 'piglit'}:", ", ".join(f"{count} {result}" for result, count in totals.most_common()))
    # Without a device, piglit skips everything.
    return failures == 0 and totals["pass"] + totals["known"] > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", default=[""])
    parser.add_argument("--backend", action="append", help="a value for WEFTCL_BACKEND; may be repeated")
    parser.add_argument("--verbose", action="store_true", help="show the output of failed tests")
    args = parser.parse_args()
    if not PIGLIT.is_dir():
        sys.exit(f"{PIGLIT} does not exist; install Debian's piglit, or set PIGLIT_DIR")
    tests = [test for test in profile() if any(re.search(pattern, test.name) for pattern in args.patterns)]
    if not tests:
        sys.exit("no test matches")
    outcomes = [run_all(tests, backend, args.verbose) for backend in args.backend or [None]]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
