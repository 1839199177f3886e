"""Evidence that a client ran kernels, and did not quietly fall back to its own CPU code.

weftcl makes machine code at a kernel's first launch, and `WEFTCL_DUMP=variants` reports each such compilation.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Output:
    text: str = ""

    @property
    def shows_a_launch(self) -> bool:
        return "weftcl variants:" in self.text


def report_compilations() -> None:
    """Call this before the driver is loaded."""
    os.environ["WEFTCL_DUMP"] = "variants"


@contextmanager
def captured() -> Iterator[Output]:
    """Collect what the process, native code included, writes to standard error."""
    output = Output()
    saved = os.dup(2)
    with tempfile.TemporaryFile() as file:
        sys.stderr.flush()
        os.dup2(file.fileno(), 2)
        try:
            yield output
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            file.seek(0)
            output.text = file.read().decode(errors="replace")
