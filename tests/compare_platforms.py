#!/usr/bin/env python3
"""Runs generated kernels on every OpenCL platform that the loader finds, and compares what they leave in memory.

The interpreter shares the front end and the built-in library with the back ends, so only another implementation
can judge those. The kernels come from `miscompiles show --portable`, and get other random bits in their buffers.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

SCALARS: dict[str, Callable[[str], object]] = {"int": np.int32, "uint": np.uint32, "float": np.float32}


def initial_words(text: str, random: np.random.Generator) -> NDArray[np.uint32]:
    length, *limits = (int(number) for number in re.findall(r"\d+", text))
    return random.integers(limits[-1] if ".." in text else 1 << 32, size=length, dtype=np.uint32)


def run(context: cl.Context, source: str, seed: int) -> list[bytes]:
    """Gives the contents of each buffer after each launch."""
    directives = "\n".join(line[4:] for line in source.splitlines() if line.startswith("//! "))
    options, *launches = directives.split("\nlaunch ")
    kernel = cl.Program(context, source).build(options.split()[1:], cache_dir=False).test
    queue, random, contents = cl.CommandQueue(context), np.random.default_rng(seed), []
    for launch in launches:
        shape, *parameters = launch.splitlines()
        sizes = [[int(size) for size in text.split(",")] for text in re.findall(r"=(\S+)", shape)]
        buffers: list[cl.Buffer] = []
        arguments: list[object] = []
        for kind, rest in (parameter.split(" ", 1) for parameter in parameters):
            if kind == "buffer":
                buffers.append(cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=initial_words(rest, random)))
                arguments.append(buffers[-1])
            elif kind == "same":
                arguments.append(buffers[int(rest)])
            elif kind == "local":
                arguments.append(cl.LocalMemory(int(rest)))
            else:
                name, value = rest.split()
                arguments.append(SCALARS[name](value))
        kernel(queue, sizes[0], sizes[1], *arguments, global_offset=sizes[2])
        for buffer in buffers:
            data = bytearray(buffer.size)
            cl.enqueue_copy(queue, data, buffer)
            contents.append(bytes(data))
    return contents


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--generator", default="target/debug/miscompiles")
    options = parser.parse_args()
    contexts = [cl.Context(platform.get_devices()[:1]) for platform in cl.get_platforms()]
    if len(contexts) < 2:
        parser.error("the loader must find at least two platforms")
    differing = 0
    for seed in range(options.first, options.first + options.count):
        source = subprocess.check_output([options.generator, "show", "--portable", str(seed)], text=True)
        results = [run(context, source, seed) for context in contexts]
        if any(result != results[0] for result in results):
            print(f"seed {seed}: the platforms differ", flush=True)
            differing += 1
    print(f"{options.count - differing} of {options.count} kernels agree")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
