"""Naming OpenCL drivers on a command line, and running a process on just one of them."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = Path(os.environ.get("WEFTCL_PEERS", Path.home() / ".cache/weftcl-peers"))


@dataclass
class Driver:
    """A library or a folder of .icd files, and the variables to set for it."""

    path: Path
    variables: dict[str, str] = field(default_factory=dict)

    @contextmanager
    def environment(self) -> Iterator[dict[str, str]]:
        """An environment in which this is the only driver, and its caches are empty."""
        with tempfile.TemporaryDirectory() as scratch:
            vendors = self.path.resolve()
            if vendors.is_file():
                Path(scratch, "driver.icd").write_text(f"{vendors}\n")
                vendors = Path(scratch)
            env = os.environ | {
                "OCL_ICD_VENDORS": str(vendors),
                "XDG_CACHE_HOME": scratch,
                "PYOPENCL_NO_CACHE": "1",
                "OPENBLAS_NUM_THREADS": "1",
            }
            # Drivers from conda-forge need their own, newer libstdc++ before numpy loads the system's.
            if (runtime := self.path / "../../../lib/libstdc++.so.6").exists():
                env["LD_PRELOAD"] = str(runtime.resolve())
            yield env | self.variables


KNOWN = {
    "weftcl": Driver(ROOT / "target/release/libweftcl.so"),
    "intel": Driver(PEERS / "intel/etc/OpenCL/vendors"),
    # Intel's driver is faster on several kernels when held to AVX2, so it runs both ways.
    "intel-avx2": Driver(PEERS / "intel/etc/OpenCL/vendors", {"CL_CONFIG_CPU_TARGET_ARCH": "core-avx2"}),
    "pocl": Driver(PEERS / "pocl/etc/OpenCL/vendors"),
}


def choose(arguments: list[str]) -> dict[str, Driver]:
    """Read arguments of the form NAME[=PATH][,VARIABLE=VALUE...]. None means weftcl and every installed peer."""
    drivers = {}
    for argument in arguments or [name for name, driver in KNOWN.items() if name == "weftcl" or driver.path.exists()]:
        head, *settings = argument.split(",")
        name, _, path = head.partition("=")
        base = KNOWN.get(path or name, Driver(Path(path)) if path else None)
        if base is None:
            sys.exit(f"{name} needs a path, as in {name}=/etc/OpenCL/vendors")
        if not base.path.exists():
            sys.exit(f"{base.path} does not exist; `cargo build --release` builds weftcl, and bench/setup its peers")
        drivers[name] = Driver(base.path, base.variables | dict(setting.split("=", 1) for setting in settings))
    return drivers
