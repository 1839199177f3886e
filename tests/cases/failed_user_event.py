"""A user event set to an error terminates the command waiting on it: the wait
returns an error and the completion callbacks of both get a negative status."""

import time
from queue import Empty, SimpleQueue

import numpy as np
import pyopencl as cl
from harness import build, context, queue, require, upload

COMPLETE = cl.command_execution_status.COMPLETE
WAIT_FAILED = cl.status_code.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

kernel = cl.Kernel(build("kernel void mark(global int *v) { *v = 1; }"), "mark")
buffer = upload(np.zeros(1, np.int32))
kernel.set_args(buffer)
gate = cl.UserEvent(context())
command = cl.enqueue_nd_range_kernel(queue(), kernel, (1,), None, wait_for=[gate])
reports: dict[str, SimpleQueue[int]] = {"user event": SimpleQueue(), "command": SimpleQueue()}
gate.set_callback(COMPLETE, reports["user event"].put)
command.set_callback(COMPLETE, reports["command"].put)
queue().flush()
gate.set_status(-42)
time.sleep(0.2)  # Lets PyOpenCL's callback threads end before the interpreter does.

try:
    command.wait()
except cl.Error as error:
    require(error.code == WAIT_FAILED, str(error))
else:
    raise AssertionError("the wait succeeded")
status = command.command_execution_status
require(status < 0, f"the terminated command has status {status}")
for name, statuses in reports.items():
    try:
        status = statuses.get(timeout=2)
    except Empty:
        raise AssertionError(f"no callback for the {name}") from None
    require(status < 0, f"the callback for the {name} got status {status}")
