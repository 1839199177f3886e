"""Beyond the specification: weftcl's variables take effect, it is silent unless asked,
and a bad value is explained and leaves the platform without a device."""

import contextlib
import os
import subprocess
import sys

import pyopencl as cl
from harness import context, require, smoke_test

if sys.argv[1:]:
    for device in cl.get_platforms()[0].get_devices(getattr(cl.device_type, sys.argv[1])):
        smoke_test()
        print(device.max_compute_units)
        with contextlib.suppress(cl.Error):
            cl.Buffer(context(), 0, device.max_mem_alloc_size + 1)
    sys.exit(0)


def outcome(device_type: str, **variables: str) -> tuple[str, str]:
    """Return the compute units of the device of that type, if there is one, and what went to standard error."""
    env = {name: value for name, value in os.environ.items() if name != "WEFTCL_LOG"} | variables
    command = [sys.executable, sys.argv[0], device_type]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    return done.stdout.strip(), done.stderr


require(outcome("GPU") == ("", ""), "there is a GPU by default")
require(outcome("GPU", WEFTCL_DEVICE_TYPE="gpu", WEFTCL_THREADS="3") == ("3", ""), "no silent GPU of 3 units")
require("clCreateBuffer failed" in outcome("CPU", WEFTCL_LOG="errors")[1], "a failed call was not logged")
for name, value in ("BACKEND", "avx513"), ("THREADS", "0"), ("DEVICE_TYPE", "fpga"), ("LOG", "loud"):
    units, errors = outcome("ALL", **{f"WEFTCL_{name}": value})
    require(not units and errors.count(f'WEFTCL_{name}="{value}"') == 1, f"{name}={value}: {units!r}, {errors!r}")
