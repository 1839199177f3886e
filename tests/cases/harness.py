"""Shared set-up for the cases, on the first device of the first platform."""

import functools
import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import ArrayLike, DTypeLike

Size = tuple[int, ...]

warnings.simplefilter("ignore", cl.CompilerWarning)


@functools.cache
def device() -> cl.Device:
    return cl.get_platforms()[0].get_devices()[0]


@functools.cache
def context() -> cl.Context:
    return cl.Context([device()])


@functools.cache
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(context())


def build(source: str | bytes, options: Iterable[str] = ()) -> cl.Program:
    """Build in the driver, never from PyOpenCL's own binary cache."""
    return cl.Program(context(), source).build(list(options), cache_dir=False)


def upload(array: np.ndarray) -> cl.Buffer:
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    return cl.Buffer(context(), flags, hostbuf=array)


def download(buffer: cl.Buffer, dtype: DTypeLike) -> np.ndarray:
    array = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue(), array, buffer)
    return array


def run(
    program: cl.Program, name: str, global_size: Size, local_size: Size | None, *args: Any, offset: Size | None = None
) -> None:
    """Run one kernel. Array arguments are copied in, then back in place."""
    sent = [upload(a) if isinstance(a, np.ndarray) else a for a in args]
    kernel = cl.Kernel(program, name)
    kernel.set_args(*sent)
    cl.enqueue_nd_range_kernel(queue(), kernel, global_size, local_size, offset).wait()
    for array, buffer in zip(args, sent, strict=True):
        if isinstance(array, np.ndarray):
            cl.enqueue_copy(queue(), array, buffer)


def random_uints(count: int | Size, seed: int = 1) -> np.ndarray:
    return np.random.default_rng(seed).integers(0, 2**32, count, dtype=np.uint32)


def check(label: str, got: ArrayLike, want: ArrayLike) -> None:
    np.testing.assert_array_equal(got, want, err_msg=label)


def require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def smoke_test(factor: int = 3) -> None:
    """Build and run a trivial kernel whose source depends on `factor`."""
    program = build(f"kernel void scale(global int *v) {{ v[get_global_id(0)] *= {factor}; }}")
    values = np.arange(64, dtype=np.int32)
    run(program, "scale", (64,), None, values)
    check("trivial kernel", values, np.arange(64) * factor)


def rerun(*args: str, env: Mapping[str, str] | None = None) -> str:
    """Run the calling case again in a new process and return what it printed."""
    command = [sys.executable, sys.argv[0], *args]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=15, check=False)
    require(done.returncode == 0, f"{args}: status {done.returncode}\n{done.stderr}")
    return done.stdout
