"""Beyond the specification: finding the device, building and running leave the
host's signal handlers as they were, since language runtimes rely on their own."""

import ctypes
import signal

from harness import require, smoke_test

ROOM_FOR_SIGACTION = 64


def handlers() -> dict[str, int | None]:
    """Map each signal to its handler, the first word of struct sigaction."""
    found = {}
    for number in signal.Signals:
        action = (ctypes.c_void_p * ROOM_FOR_SIGACTION)()
        if ctypes.CDLL(None).sigaction(number, None, action) == 0:
            found[number.name] = action[0]
    return found


before = handlers()
smoke_test()
changed = [name for name, handler in handlers().items() if handler != before[name]]
require(not changed, f"handlers replaced: {', '.join(changed)}")
