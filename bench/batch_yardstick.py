"""Host code for kernels/yardstick: the textbook kernels."""

import hashlib
import math

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint32 as u32
from numpy.random import Generator
from workloads import Job, Scale, close, within


def saxpy(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 23, multiple=256)
    x, y, out = rng.random(n, f32), rng.random(n, f32), dev.output(n)
    k = dev.kernel("saxpy", dev.put(x), dev.put(y), out, f32(2), i32(n))
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out), 2 * x + y)


def gemm(name: str, dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(768, 3, 16)
    a, b, c = rng.random((n, n), f32), rng.random((n, n), f32), dev.output(n * n)
    k = dev.kernel(name, dev.put(a), dev.put(b), c, i32(n))
    return lambda: dev.launch(k, (n, n), (16, 16)), lambda: close(dev.get(c), a @ b)


def gemm_naive(dev: Device, rng: Generator, scale: Scale) -> Job:
    return gemm("gemm_naive", dev, rng, scale)


def gemm_tiled(dev: Device, rng: Generator, scale: Scale) -> Job:
    return gemm("gemm_tiled", dev, rng, scale)


def reduce_tree(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 22, multiple=256)
    x, out = rng.random(n, f32), dev.output(n // 256)
    k = dev.kernel("reduce_tree", dev.put(x), out, dev.local(1024))
    return lambda: dev.launch(k, (n,), (256,)), lambda: close(dev.get(out), x.reshape(-1, 256).sum(1))


def scan_block(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 22, multiple=256)
    x, out = rng.integers(0, 100, n, i32), dev.output(n, i32)
    k = dev.kernel("scan_block", dev.put(x), out, dev.local(1024))
    return lambda: dev.launch(k, (n,), (256,)), lambda: close(dev.get(out, i32), x.reshape(-1, 256).cumsum(1), 0)


def transpose(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(2000, 2, 16)
    x, out = rng.random((n, n), f32), dev.output(n * n)
    k = dev.kernel("transpose", dev.put(x), out, i32(n))
    return lambda: dev.launch(k, (n, n), (16, 16)), lambda: close(dev.get(out), x.T, 0)


def stencil(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1600, 2, 16)
    x, out = rng.random((n, n), f32), dev.output(n * n)
    k = dev.kernel("stencil", dev.put(x), out, i32(n))
    want = x.copy()
    want[1:-1, 1:-1] = 0.25 * (x[1:-1, :-2] + x[1:-1, 2:] + x[:-2, 1:-1] + x[2:, 1:-1])
    return lambda: dev.launch(k, (n * n,), (256,)), lambda: close(dev.get(out), want)


def convolve(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, side = scale(1024, 2, 16), 7
    x, w, out = rng.random((n, n), f32), rng.random((side, side), f32), dev.output(n * n)
    k = dev.kernel("convolve", dev.put(x), dev.put(w), out, i32(n), i32(side // 2))
    padded = np.pad(x, side // 2, "edge")
    want = sum(w[i, j] * padded[i : i + n, j : j + n] for i in range(side) for j in range(side))
    return lambda: dev.launch(k, (n, n)), lambda: close(dev.get(out), want)


def nbody(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(8192, 2, 64)
    bodies, out = rng.random((n, 4), f32), dev.output(n * 4)
    k = dev.kernel("nbody", dev.put(bodies), out, i32(n))
    d = bodies[None, :, :3].astype(float) - bodies[::128, None, :3]
    want = (d * (bodies[:, 3] * ((d * d).sum(2) + 0.01) ** -1.5)[..., None]).sum(1)
    return (
        lambda: dev.launch(k, (n,), (64,)),
        lambda: np.allclose(dev.get(out).reshape(n, 4)[::128, :3], want, rtol=1e-3, atol=0.5),
    )


def mandelbrot(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, limit = scale(1024, 2, 16), 256
    out = dev.output(n * n, i32)
    k = dev.kernel("mandelbrot", out, i32(n), i32(limit))
    axis = np.arange(0, n, 8) * 3 / n
    c = (axis - 2)[None, :] + 1j * (axis - 1.5)[:, None]
    z, want = np.zeros_like(c), np.zeros(c.shape, int)
    for _ in range(limit):
        alive = abs(z) <= 2
        z[alive] = z[alive] ** 2 + c[alive]
        want += alive
    return lambda: dev.launch(k, (n, n)), lambda: (dev.get(out, i32).reshape(n, n)[::8, ::8] == want).mean() > 0.99


def black_scholes(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 21, multiple=256)
    spot, strike, years = (rng.uniform(lo, hi, n).astype(f32) for lo, hi in [(5, 30), (1, 100), (0.25, 10)])
    out = dev.output(n)
    k = dev.kernel("black_scholes", dev.put(spot), dev.put(strike), dev.put(years), out, f32(0.02), f32(0.3))
    s, x, t = (v[::509].astype(float) for v in (spot, strike, years))
    cdf = np.vectorize(lambda v: 0.5 * math.erfc(-v / math.sqrt(2)))
    d1 = (np.log(s / x) + 0.065 * t) / (0.3 * np.sqrt(t))
    want = s * cdf(d1) - x * np.exp(-0.02 * t) * cdf(d1 - 0.3 * np.sqrt(t))
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out)[::509], want)


def histogram(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 23, multiple=256)
    x, bins = rng.integers(0, 256, n, np.uint8), dev.state(np.zeros(256, u32))
    k = dev.kernel("histogram", dev.put(x), bins, u32(n))
    return lambda: dev.launch(k, (256 * 64,), (256,)), lambda: close(dev.get(bins, u32), np.bincount(x), 0)


def spmv(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 17, multiple=256)
    starts = np.concatenate([[0], rng.integers(4, 48, n).cumsum()]).astype(i32)
    columns, values = rng.integers(0, n, starts[-1], i32), rng.random(starts[-1], f32)
    x, y = rng.random(n, f32), dev.output(n)
    k = dev.kernel("spmv", dev.put(starts), dev.put(columns), dev.put(values), dev.put(x), y)
    return (
        lambda: dev.launch(k, (n,), (128,)),
        lambda: close(dev.get(y), np.add.reduceat(values * x[columns], starts[:-1])),
    )


def sha1(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 20, multiple=256)
    out = dev.output(n, u32)
    k = dev.kernel("sha1", out)
    want = [int(hashlib.sha1(i.to_bytes(4, "big")).hexdigest()[:8], 16) for i in range(0, n, 1021)]
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out, u32)[::1021], want, 0)


def kmeans(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, dims, count = scale(1 << 16, multiple=256), 24, 32
    points, centres, out = rng.random((n, dims), f32), rng.random((count, dims), f32), dev.output(n, i32)
    k = dev.kernel("kmeans", dev.put(points), dev.put(centres), out, i32(dims), i32(count))
    want = ((points[::31, None] - centres) ** 2).sum(2).argmin(1)
    return lambda: dev.launch(k, (n,), (256,)), lambda: (dev.get(out, i32)[::31] == want).mean() > 0.999


def dot_strided(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, items = scale(1 << 22, multiple=256 * 32), 256 * 32
    a, b, out = rng.random(n), rng.random(n), dev.output(items, "f8")
    k = dev.kernel("dot_strided", dev.put(a), dev.put(b), out, i32(n))
    return (
        lambda: dev.launch(k, (items,), (256,)),
        lambda: close(dev.get(out, "f8"), (a * b).reshape(-1, items).sum(0), 1e-10),
    )


def matvec(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(2048, 2, 64)
    a, x, y = rng.random((n, n), f32), rng.random(n, f32), dev.output(n)
    k = dev.kernel("matvec", dev.put(a), dev.put(x), y, i32(n))
    return lambda: dev.launch(k, (n,), (64,)), lambda: close(dev.get(y), a @ x)


def resize_image(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1024, 2, 16)
    pixels, target = rng.integers(0, 256, (2 * n, 2 * n, 4), np.uint8), dev.output_image(n, n)
    k = dev.kernel("resize_image", dev.image(pixels), target)
    want = pixels.reshape(n, 2, n, 2, 4).sum((1, 3)) / 4
    return lambda: dev.launch(k, (n, n)), lambda: within(dev.get_image(target), want, 0.6)


def bitonic(dev: Device, rng: Generator, scale: Scale) -> Job:
    bits = scale.bits(17)
    x = rng.integers(0, 1 << 32, 1 << bits, u32)
    keys = dev.state(x)
    k = dev.kernel("bitonic", keys, u32(2), u32(1))

    def run() -> None:
        for stage in range(1, bits + 1):
            k.set_arg(1, u32(1 << stage))
            for step in reversed(range(stage)):
                k.set_arg(2, u32(1 << step))
                dev.launch(k, x.shape, (256,))

    return run, lambda: close(dev.get(keys, u32), np.sort(x), 0)


def haversine(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 20, multiple=256)
    places, out = rng.uniform(-1.5, 1.5, (n, 2)), dev.output(n, "f8")
    k = dev.kernel("haversine", dev.put(places), out, np.float64(0.7), np.float64(0.2))
    lat, lon = places.T
    h = np.sin((lat - 0.7) / 2) ** 2 + np.cos(0.7) * np.cos(lat) * np.sin((lon - 0.2) / 2) ** 2
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out, "f8"), 2 * np.arcsin(np.sqrt(h)), 1e-11)


def grayscale(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 22, multiple=256)
    rgb, out = rng.integers(0, 256, (n, 3), np.uint8), dev.output(n, "u1")
    k = dev.kernel("grayscale", dev.put(rgb), out)
    return lambda: dev.launch(k, (n,)), lambda: abs(dev.get(out, "u1") - rgb @ [0.299, 0.587, 0.114]).max() <= 0.501


def fma_peak(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, steps, factor = scale(1 << 18, multiple=256), 1000, f32(0.999)
    out = dev.output(n)
    k = dev.kernel("fma_peak", out, factor, i32(steps))
    decay = float(factor) ** steps
    want = (np.arange(n) & 255) * decay + (1 - decay) / (1 - float(factor))
    return lambda: dev.launch(k, (n,), (256,)), lambda: close(dev.get(out), want)
