"""Beyond the specification: sources and headers build with CRLF line ends, a byte
order mark, UTF-8 or Latin-1 comments, form feeds, and no final newline."""

import tempfile
from pathlib import Path

import numpy as np
import pyopencl as cl
from harness import build, check, run

PLAIN = (
    b"#define ANSWER 40 + \\\n  2\n"
    b"#if ANSWER == 42 // a comment\n"
    b"kernel void answer(global int *out) { *out = ANSWER; }\n"
    b"#endif\n"
)
VARIANTS = {
    "crlf": PLAIN.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + PLAIN,
    "utf8": "// \u00b5m \u2192 \u6e29\u5ea6\n".encode() + PLAIN,
    "latin1": b"/* \xa9 20\xb0 */ // caf\xe9\n" + PLAIN,
    "form_feed": b"\f\n\v" + PLAIN,
    "unterminated": PLAIN + b"// the end",
}


def verify(label: str, program: cl.Program) -> None:
    out = np.zeros(1, np.int32)
    run(program, "answer", (1,), None, out)
    check(label, out, 42)


with tempfile.TemporaryDirectory() as folder:
    for name, text in VARIANTS.items():
        Path(folder, f"{name}.h").write_bytes(text)
        verify(f"{name} header", build(f'#include "{name}.h"', ["-I", folder]))
        verify(f"{name} source", build(text))
