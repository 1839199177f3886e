"""The Python jobs that applications.py times, one to a process: `application_jobs.py JOB`.

They are built from the clients in tests/clients. A job whose name ends in `-rates` prints steady seconds as JSON.
Each imports only its own client, since the time of the whole process counts.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/clients"))

WATER_SIDE = 10
OPENCL_ONLY = {"UseCpuPme": "false"}


def steady_seconds(work: Callable[[], object], duration: float) -> float:
    """The best time of repeated calls, after a first one that builds the kernels."""
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < duration:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def pyopencl() -> None:
    import pyopencl_arrays

    pyopencl_arrays.main()


def opencv(size: tuple[int, int] = (640, 480), rates: bool = False) -> None:
    import opencv_umat as client

    pictures = client.make_pictures(*size)
    on_device = client.upload(pictures)

    def finish(operation: client.Operation) -> None:
        operation.run(on_device)
        client.cv2.ocl.finish()

    seconds = {}
    for name, operation in client.FILTERS.items():
        if rates:
            seconds[f"OpenCV {name}"] = steady_seconds(partial(finish, operation), 0.25)
        if problem := client.fault(operation, client.download(operation.run(on_device)), pictures):
            sys.exit(f"{name}: {problem}")
    print(json.dumps(seconds))


def openmm(rates: bool = False) -> None:
    import openmm_water as client

    context = client.water(WATER_SIDE, "OpenCL", OPENCL_ONLY)

    def advance(steps: int) -> None:
        context.getIntegrator().step(steps)
        # Rigid water keeps its total force near zero, and a blown-up box gives NaN.
        forces = client.observe(context)[1]
        if not abs(forces.sum(axis=0)).max() < 1e-3 * abs(forces).sum():
            sys.exit("the forces do not balance")

    if rates:
        print(json.dumps({"OpenMM 10 steps": steady_seconds(partial(advance, 10), 1.5)}))
    else:
        advance(20)


JOBS: dict[str, Callable[[], None]] = {
    "pyopencl": pyopencl,
    "opencv": opencv,
    "openmm": openmm,
    "opencv-rates": partial(opencv, (1920, 1080), rates=True),
    "openmm-rates": partial(openmm, rates=True),
}

if __name__ == "__main__":
    JOBS[sys.argv[1]]()
