"""Host code for kernels/e: ten kernels from as many fields."""

import hashlib

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, within


def cholesky_batch(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(50_000)
    want, out = np.tril(rng.random((n, 6, 6))) + np.eye(6), dev.output(n * 36, f64)
    k = dev.kernel("cholesky_batch", dev.put(want @ want.transpose(0, 2, 1)), out, i32(n))
    return lambda: dev.launch(k, (round_up(n, 64),), (64,)), lambda: close(dev.get(out, f64), want, 1e-11)


def seismic3d(dev: Device, rng: Generator, scale: Scale) -> Job:
    nx, ny, nz = scale(140, 3) + 8, scale(120, 3) + 8, scale(90, 3) + 8
    u, coefficient, out = rng.random((nz, ny, nx), f32), rng.random(5, f32), dev.output(nx * ny * nz)
    k = dev.kernel("seismic3d", dev.put(u), out, dev.put(coefficient), i32(nx), i32(ny), i32(nz))
    inside = np.arange(u.size).reshape(u.shape)[4:-4, 4:-4, 4:-4].ravel()
    at = inside[sample(inside.size, 30_000)]
    want = coefficient[0] * u.take(at)
    for r in range(1, 5):
        want += coefficient[r] * sum(u.take(at - r * step) + u.take(at + r * step) for step in (1, nx, nx * ny))
    size = (round_up(nx - 8, 16), round_up(ny - 8, 16))
    return lambda: dev.launch(k, size, (16, 16)), lambda: close(dev.get(out)[at], want, 1e-5)


def motion_search(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, reach = scale(720, 2, 8), scale(480, 2, 8), 4
    frame, reference = rng.integers(0, 256, (h, w), u8), rng.integers(0, 256, (h + 2 * reach, w + 2 * reach), u8)
    out, offsets = dev.output(w * h // 32, "i2"), np.array(list(np.ndindex(2 * reach + 1, 2 * reach + 1)))
    k = dev.kernel("motion_search", dev.put(frame), dev.put(reference), out, i32(w), i32(reach))
    at = sample(w * h // 64)
    y, x = at // (w // 8) * 8 + np.arange(64)[:, None] // 8, at % (w // 8) * 8 + np.arange(64)[:, None] % 8
    sums = [abs(frame[y, x].astype(int) - reference[y + dy, x + dx]).sum(0) for dy, dx in offsets]
    want = offsets[np.argmin(sums, 0), ::-1] - reach
    return lambda: dev.launch(k, (w // 8, h // 8)), lambda: same(dev.get(out, "i2").reshape(-1, 2)[at], want)


def blake2s(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1 << 17, multiple=256)
    children, out, at = rng.integers(0, 256, (n, 64), u8), dev.output(n * 32, u8), sample(n)
    k = dev.kernel("blake2s", dev.put(children), out)
    want = b"".join(hashlib.blake2s(children[i].tobytes()).digest() for i in at)
    return lambda: dev.launch(k, (n,), (256,)), lambda: dev.get(out, u8).reshape(n, 32)[at].tobytes() == want


def compact_hits(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(2_000_000)
    values, out, length = rng.random(n, f32), dev.output(n, u32), dev.state(np.zeros(1, u32))
    k = dev.kernel("compact_hits", dev.put(values), f32(0.75), out, length, u32(n))
    want = np.flatnonzero(values > 0.75)
    return (
        lambda: dev.launch(k, (round_up(n, 256),), (256,)),
        lambda: same(np.sort(dev.get(out, u32)[: dev.get(length, u32)[0]]), want),
    )


def count_triangles(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(10_000)
    tails, steps = np.nonzero(rng.random((n, 60)) < rng.uniform(0.05, 0.4, (n, 1)))
    edges = np.stack([tails, tails + steps + 1], 1).astype(i32)
    first, count = np.searchsorted(tails, np.arange(n + 62)).astype(i32), tails.size
    out, at = dev.output(count, i32), sample(count)
    k = dev.kernel("count_triangles", dev.put(edges), dev.put(first), out, i32(count))
    lists = np.split(edges[:, 1], first[1:])
    want = [np.intersect1d(lists[tail], lists[head]).size for tail, head in edges[at]]
    return lambda: dev.launch(k, (round_up(count, 128),), (128,)), lambda: same(dev.get(out, i32)[at], want)


def ray_triangles(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, count = scale(20_000), 100
    rays, out, at = rng.standard_normal((n, 3), f32), dev.output(n, i32), sample(n)
    vertices = 3 * rng.standard_normal((count, 1, 4), f32) + rng.standard_normal((count, 3, 4), f32)
    k = dev.kernel("ray_triangles", dev.put(rays), dev.put(vertices), i32(count), out)
    # A ray hits where it is a positive blend of the corners; the greater the weights, the nearer.
    weights = rays[at] @ np.linalg.inv(vertices[..., :3].astype(float))
    nearness = weights.sum(2) * (weights.min(2) >= 0)
    want, clear = np.where(nearness.any(0), nearness.argmax(0), -1), abs(weights.min(2)).min(0) > 1e-4
    return lambda: dev.launch(k, (n,)), lambda: same(dev.get(out, i32)[at[clear]], want[clear])


def norm_gelu(dev: Device, rng: Generator, scale: Scale) -> Job:
    tokens, width = scale(1000), 768
    x, (gain, bias) = rng.random((tokens, width), f32).astype("f2"), rng.random((2, width), f32)
    out, at = dev.output(x.size, "f2"), sample(tokens, 100)
    k = dev.kernel("norm_gelu", dev.put(x), dev.put(gain), dev.put(bias), out, i32(width))
    y = x[at].astype(float)
    y = (y - y.mean(1, keepdims=True)) / np.sqrt(y.var(1, keepdims=True) + 1e-5) * gain + bias
    want = 0.5 * y * (1 + np.tanh(0.7978845608 * (y + 0.044715 * y**3)))
    return lambda: dev.launch(k, (tokens,), (1,)), lambda: close(dev.get(out, "f2").reshape(x.shape)[at], want, 5e-4)


def dct8x8(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1600, 2, 8), scale(1200, 2, 8)
    image, steps, out = (
        rng.integers(0, 256, (h, w), u8),
        rng.integers(2, 20, (8, 8)).astype(f32),
        dev.output(w * h, "i2"),
    )
    basis = (np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2).astype(f32)
    basis[0] /= 2**0.5
    k = dev.kernel("dct8x8", dev.put(image), out, dev.put(basis), dev.put(steps), u32(w))
    blocks = image.reshape(h // 8, 8, w // 8, 8).swapaxes(1, 2) - f32(128)
    want = (basis @ blocks @ basis.T / steps).swapaxes(1, 2)
    return lambda: dev.launch(k, (w, h), (8, 8)), lambda: within(dev.get(out, "i2"), want, 0.501)


def cheapest_path(dev: Device, rng: Generator, scale: Scale) -> Job:
    rows, columns = 300, scale(3000)
    grid, want = rng.integers(0, 10, (rows, columns), i32), np.zeros(columns, i32)
    costs, first, second = dev.put(grid), dev.state(want), dev.output(columns, i32)
    even = dev.kernel("cheapest_path", costs, first, second, i32(columns), i32(0))
    odd = dev.another("cheapest_path", costs, second, first, i32(columns), i32(1))
    for line in grid:
        padded = np.pad(want, 1, "edge")
        want = line + np.min([padded[:-2], want, padded[2:]], 0)

    def run() -> None:
        for row in range(rows):
            k = odd if row % 2 else even
            k.set_arg(4, i32(row))
            dev.launch(k, (round_up(columns, 250),), (250,))

    return run, lambda: same(dev.get(first, i32), want)
