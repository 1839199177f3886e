"""PyOpenCL's generated kernels (random numbers, maths, reduction, scan, radix sort), checked against numpy."""

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom

COUNT = 200_003


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    generator = clrandom.PhiloxGenerator(context, seed=1)

    reals = generator.uniform(queue, COUNT, np.float32)
    host = reals.get().astype(np.float64)
    np.testing.assert_allclose([host.min(), host.mean(), host.max(), host.var()], [0, 0.5, 1, 1 / 12], atol=0.003)

    wave = clmath.sin(reals) * clmath.exp(reals) + clmath.sqrt(reals)
    np.testing.assert_allclose(wave.get(), np.sin(host) * np.exp(host) + np.sqrt(host), rtol=2e-6)
    np.testing.assert_allclose(array.dot(reals, reals).get(), host @ host, rtol=1e-5)

    keys = generator.uniform(queue, COUNT, np.int32, a=0, b=1 << 12)
    np.testing.assert_array_equal(array.cumsum(keys).get(), np.cumsum(keys.get()))

    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = sort(keys, key_bits=12)
    np.testing.assert_array_equal(ordered.get(), np.sort(keys.get()))
    print(f"PyOpenCL is right on {queue.device.platform.name}")


if __name__ == "__main__":
    main()
