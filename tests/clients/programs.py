#!/usr/bin/env python3
"""Run unchanged programs and language bindings on weftcl, and check their results and that their kernels ran.

    weftcl run -- python tests/clients/programs.py [JOB...]

Several of them fall back to their own code without a word, so each run must also name its kernels in
`WEFTCL_DUMP=variants`. That reports compilations, which happen only when a kernel is launched.
"""

import contextlib
import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
TARGET = HERE.parent.parent / "target/clients"
WIDTH, HEIGHT = 322, 242
TEST_CARD = ["-f", "lavfi", "-i", f"testsrc2=size={WIDTH}x{HEIGHT}"]


class Failure(Exception):
    pass


def require(holds: object, message: str) -> None:
    if not holds:
        raise Failure(message)


def run(*command: str | Path, kernels: str = "", **variables: str) -> str:
    """The output of a command that must succeed, and launch a kernel that matches each word of `kernels`."""
    caches = {"XDG_CACHE_HOME": os.getcwd(), "XDG_DATA_HOME": os.getcwd()}
    env = os.environ | caches | {"WEFTCL_DUMP": "variants"} | variables
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace", timeout=600, check=False)
    require(
        done.returncode == 0, f"{command} gave status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
    )
    for pattern in kernels.split():
        require(re.search(f"weftcl variants: {pattern}", done.stderr), f"{command} launched no kernel {pattern}")
    return done.stdout


def require_close(name: str, actual: np.ndarray, expected: np.ndarray, tolerance: float) -> None:
    error = np.abs(actual.astype(float) - expected).max()
    require(error <= tolerance, f"{name} is off by {error}, where {tolerance} is allowed")


def clpeak() -> None:
    # It checks no results, and reports a failed call in its output alone.
    report = run("clpeak", "--kernel-latency", kernels="global_bandwidth")
    require(re.search(r"Kernel launch latency : [\d.]+ us", report), report)


def clblast() -> None:
    # Each compares with the CPU's BLAS in every precision, and exits with a failure on any difference.
    for routine in ["axpy", "dot", "gemv", "gemm", "trsm"]:
        report = run(f"clblast_test_x{routine}", kernels="X")
        require(re.search(r"[1-9]\d* test\(s\) passed", report), report)


def clfft() -> None:
    # Its check demands exact sums, which other drivers miss too for some lengths with factors of 7 and above.
    shapes = ["-x 1024 -y 60", "-x 3125 -b 7 --inv", "-x 32 -y 27 -z 8 --double", "-x 65536 -o"]
    shapes += ["-x 240 -y 16 -o --inLayout 5 --outLayout 3", "-x 96 --inLayout 2 --outLayout 2"]
    for shape in shapes:
        report = run("clFFT-client", "-c", *shape.split(), kernels="fft_")
        require("*PASS*" in report, f"{shape}: {report}")


def hashcat() -> None:
    # After its self-test, it must find the published password of its own example. One hash is fast and one iterated.
    for mode in [0, 500]:
        description = run("hashcat", "--hash-info", "-m", str(mode))
        example = dict(re.findall(r"Example\.(Hash|Pass)\.+: (.*)", description))
        options = f"-m {mode} -a 3 -D 1 -O --quiet --potfile-disable --outfile-format 2".split()
        found = run("hashcat", *options, example["Hash"], example["Pass"][:-2] + "?l?l", kernels=f"m{mode:05}")
        require(found.split() == [example["Pass"]], f"mode {mode} found {found!r}")


SHARPEN = "0 -1 0 -1 5 -1 0 -1 0"
# A filter whose OpenCL and plain forms share a formula, its arguments, its kernel, and the difference allowed in 255.
FILTERS = [
    ("avgblur", "=3", "avgblur_horiz", 2),
    ("convolution", f"=0m={SHARPEN}", "convolution_global", 1),
    ("sobel", "", "sobel_global", 1),
    ("prewitt", "", "prewitt_global", 1),
    ("erosion", "", "erosion_global", 0),
    ("dilation", "", "dilation_global", 0),
    ("transpose", "=clock", "transpose", 0),
]


def ffmpeg() -> None:
    def luma(graph: str, kernels: str = "") -> np.ndarray:
        device = ["-init_hw_device", "opencl=cl", "-filter_hw_device", "cl"] if kernels else []
        graph = f"format=yuv420p,{graph},extractplanes=y"
        run("ffmpeg", "-y", *device, *TEST_CARD, "-vf", graph, "-frames", "1", "frame.pgm", kernels=kernels)
        _, size, _, pixels = Path("frame.pgm").read_bytes().split(b"\n", 3)
        # The two forms of a filter extend the edges differently.
        return np.frombuffer(pixels, np.uint8).reshape(-1, int(size.split()[0]))[8:-8, 8:-8]

    for name, arguments, kernel, tolerance in FILTERS:
        actual = luma(f"hwupload,{name}_opencl{arguments},hwdownload,format=yuv420p", kernel)
        require_close(name, actual, luma(name + arguments), tolerance)


# A module of darktable, the version and bytes of its parameters, and one of its kernels.
MODULES = [
    ("exposure", 6, struct.pack("i4fi", 0, 0, -0.5, 50, -4, 0), "exposure"),
    ("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5), "laplacian_assemble"),
    ("sharpen", 1, struct.pack("3f", 2, 0.5, 0.5), "sharpen_mix"),
    ("velvia", 2, struct.pack("2f", 25, 1), "velvia"),
]


def darktable() -> None:
    history = "".join(
        f'<rdf:li d:num="{index}" d:operation="{name}" d:enabled="1" d:modversion="{version}" d:params="{data.hex()}"'
        ' d:multi_name="" d:multi_priority="0"/>'.replace(" d:", " darktable:")
        for index, (name, version, data, _) in enumerate(MODULES)
    )
    Path("edit.xmp").write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
 darktable:auto_presets_applied="1" darktable:history_end="{len(MODULES)}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{history}</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>""")
    run("ffmpeg", *TEST_CARD, "-frames", "1", "card.png")

    def develop(output: str, *options: str, kernels: str = "") -> np.ndarray:
        command = ["darktable-cli", "card.png", "edit.xmp", output, "--core", "--configdir", ".", "--cachedir", "."]
        # darktable asks for every kind of device but CPUs.
        log = run(*command, *options, kernels=kernels, WEFTCL_DEVICE_TYPE="gpu")
        require(not re.search("falling back|fall back|could not run module", log), log)
        pixels = np.frombuffer(Path(output).read_bytes()[-WIDTH * HEIGHT * 12 :], np.float32)
        return pixels.reshape(HEIGHT, WIDTH, 3)[16:-16, 16:-16]

    actual = develop("opencl.pfm", "-d", "opencl", kernels=" ".join(kernel for *_, kernel in MODULES))
    require_close("the picture", actual, develop("plain.pfm", "--disable-opencl"), 0.01)


def rust() -> None:
    manifest = HERE / "rust/Cargo.toml"
    run("cargo", "run", "--locked", "--manifest-path", manifest, "--target-dir", TARGET, kernels="squares cubes")


def java() -> None:
    libraries = ["-cp", "/usr/share/java/lwjgl.jar", "-Djava.library.path=/usr/lib/jni"]
    run("java", *libraries, HERE / "java/Squares.java", kernels="squares")


JOBS: dict[str, Callable[[], None]] = {
    job.__name__: job for job in [clpeak, clblast, clfft, hashcat, ffmpeg, darktable, rust, java]
}


def main() -> int:
    names = sys.argv[1:] or list(JOBS)
    if unknown := set(names) - set(JOBS):
        sys.exit(f"no job is called {', '.join(unknown)}; there are {', '.join(JOBS)}")
    failures = 0
    for name in names:
        start, outcome = time.monotonic(), "passed"
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            try:
                JOBS[name]()
            except (Failure, OSError, subprocess.TimeoutExpired) as error:
                failures, outcome = failures + 1, f"FAILED: {error}"
        print(f"{name} ({time.monotonic() - start:.1f} s) {outcome}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
