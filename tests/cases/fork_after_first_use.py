"""Beyond the specification: a child forked after first use either runs kernels
or gets an OpenCL error, never a hang or a crash, and the parent carries on."""

import contextlib
import multiprocessing

import pyopencl as cl
from harness import context, queue, require, smoke_test


def child() -> None:
    context.cache_clear()
    queue.cache_clear()
    with contextlib.suppress(cl.Error):
        smoke_test(factor=5)


smoke_test()
inherited = context(), queue()
process = multiprocessing.get_context("fork").Process(target=child)
process.start()
process.join(6)
status = process.exitcode
process.kill()
process.join()
smoke_test(factor=7)
require(status is not None, "the child hung")
require(status == 0, f"the child ended with status {status}")
