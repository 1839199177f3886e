"""Host code for kernels/d: ten kernels from as many fields."""

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, windows, within


def gemm_float4(dev: Device, rng: Generator, scale: Scale) -> Job:
    m, n, inner = scale(480, 3, 32), scale(608, 3, 32), scale(500, 3, 4)
    a, b, out = rng.random((m, inner), f32), rng.random((inner, n), f32), dev.output(m * n)
    k = dev.kernel("gemm_float4", dev.put(a), dev.put(b), out, u32(inner // 4), u32(n // 4))
    return lambda: dev.launch(k, (n // 4, m // 4), (8, 8)), lambda: close(dev.get(out), a @ b, 1e-5)


def lattice_boltzmann(dev: Device, rng: Generator, scale: Scale) -> Job:
    nx, ny = scale(960, 2, 64), scale(400, 2)
    src, solid, out = rng.random((9, ny, nx), f32), rng.random((ny, nx)) < 0.02, dev.output(9 * nx * ny)
    k = dev.kernel("lattice_boltzmann", dev.put(src), out, dev.put(solid), i32(nx), i32(ny), f32(1.2))
    e, at = np.array([[0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]]), sample(nx * ny, 20_000)
    f = np.stack([np.roll(src[q], e[:, q], (1, 0)).ravel()[at] for q in range(9)])
    u, weight = e @ f / f.sum(0), 4 / 9 / 4 ** abs(e).sum(0)[:, None]
    equilibrium = weight * f.sum(0) * (1 + 3 * e.T @ u + 4.5 * (e.T @ u) ** 2 - 1.5 * (u * u).sum(0))
    want = np.where(solid.ravel()[at], f[[0, 3, 4, 1, 2, 7, 8, 5, 6]], f + 1.2 * (equilibrium - f))
    return lambda: dev.launch(k, (nx, ny), (64, 1)), lambda: close(dev.get(out).reshape(9, -1)[:, at], want, 1e-5)


def median_depth(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1280, 2), scale(720, 2)
    image, out, at = rng.integers(0, 65536, (h, w), np.uint16), dev.output(w * h, "u2"), sample(w * h, 50_000)
    k = dev.kernel("median_depth", dev.put(image), out, i32(w), i32(h))
    want = np.sort(windows(image, 1)[at // w, at % w].reshape(-1, 9))[:, 4]
    return lambda: dev.launch(k, (round_up(w, 32), round_up(h, 4)), (32, 4)), lambda: same(dev.get(out, "u2")[at], want)


def rotate_image(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(800, 2), scale(600, 2)
    pixels, out, at = rng.integers(0, 256, (h, w, 4), u8), dev.output_image(w, h), sample(w * h, 20_000)
    k = dev.kernel("rotate_image", dev.image(pixels), out, f32(0.28), f32(0.96))
    middle = complex(w - 1, h - 1) / 2
    source = middle + (at % w + 1j * (at // w) - middle) * (0.96 + 0.28j)
    want = np.zeros((at.size, 4))
    for dx, dy in np.ndindex(2, 2):
        x, y = np.floor(source.real).astype(int) + dx, np.floor(source.imag).astype(int) + dy
        weight = (1 - abs(source.real - x)) * (1 - abs(source.imag - y)) * (x % w == x) * (y % h == y)
        want += weight[:, None] * pixels[y % h, x % w]
    return (
        lambda: dev.launch(k, (round_up(w, 16), round_up(h, 16)), (16, 16)),
        lambda: within(dev.get_image(out).reshape(-1, 4)[at], want, 1),
    )


def bloom_insert(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, hashes = scale(200_000), 4
    keys, bits = rng.integers(0, 1 << 64, n, u64), 10 * n + 3
    marked = np.zeros(round_up(bits, 32), bool)
    out = dev.state(np.zeros(marked.size // 32, u32))
    k = dev.kernel("bloom_insert", dev.put(keys), out, u64(bits), i32(hashes))
    z = keys[:, None] + np.arange(hashes, dtype=u64) * u64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> 30)) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * u64(0x94D049BB133111EB)
    marked[(z ^ (z >> 31)) % bits] = True
    return lambda: dev.launch(k, (n,)), lambda: same(dev.get(out, u8), np.packbits(marked, bitorder="little"))


def sort_tiles(dev: Device, rng: Generator, scale: Scale) -> Job:
    tiles, size = scale(5000), 96
    keys, out = rng.integers(0, 500, (tiles, size)).astype(f32), dev.output(tiles * size, u32)
    k = dev.kernel("sort_tiles", dev.put(keys), out, dev.local(4 * size))
    want = keys.argsort(kind="stable")
    return lambda: dev.launch(k, (keys.size,), (size,)), lambda: same(dev.get(out, u32), want)


def coulomb_grid(dev: Device, rng: Generator, scale: Scale) -> Job:
    side, count = scale(195, 2, 15), 500
    atoms, out, at = rng.uniform(0, 20, (count, 4)).astype(f32), dev.output(side * side), sample(side * side)
    k = dev.kernel("coulomb_grid", dev.put(atoms), i32(count), f32(0.1), f32(-1), out)
    points = np.stack([at % side * 0.1, at // side * 0.1, np.full(at.size, -1)], 1)
    want = (atoms[:, 3] / np.linalg.norm(points[:, None] - atoms[:, :3], axis=2)).sum(1)
    return lambda: dev.launch(k, (side, side), (15, 15)), lambda: close(dev.get(out)[at], want, 1e-5)


def forest_predict(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, trees, features, size = scale(10_000), 40, 28, 511
    roots, index = np.arange(trees, dtype=i32) * size, np.arange(trees * size)
    leaf = (index % size >= size // 2) | (rng.random(index.size) < 0.08)
    feature, value = np.where(leaf, -1, rng.integers(0, features, index.size)), rng.random(index.size, f32) - f32(0.5)
    left = index + index % size + 1
    nodes = np.stack([feature, value.view(i32), left, left + 1], 1).astype(i32)
    x, out, at = rng.random((n, features), f32) - f32(0.5), dev.output(n), sample(n)
    k = dev.kernel("forest_predict", dev.put(nodes), dev.put(roots), i32(trees), dev.put(x), i32(features), out, i32(n))
    node = np.tile(roots, (at.size, 1))
    while not leaf[node].all():
        node = np.where(leaf[node], node, left[node] + (x[at[:, None], feature[node]] >= value[node]))
    want = 1 / (1 + np.exp(-value[node].sum(1)))
    return lambda: dev.launch(k, (round_up(n, 64),), (64,)), lambda: close(dev.get(out)[at], want, 1e-5)


def biquad_bank(dev: Device, rng: Generator, scale: Scale) -> Job:
    channels, length = 64, scale(44_100)
    filters, x = rng.uniform(-0.45, 0.45, (channels, 5)), rng.random((channels, length), f32)
    out = dev.output(x.size)
    k = dev.kernel("biquad_bank", dev.put(filters), dev.put(x), out, i32(length))

    def check() -> bool:
        """The output satisfies the difference equation, from a silent start."""
        pairs = zip(filters, x, dev.get(out).reshape(x.shape), strict=True)
        return all(
            within(np.convolve(y, [1, *f[3:]])[:length], np.convolve(signal, f[:3])[:length], 1e-6)
            for f, signal, y in pairs
        )

    return lambda: dev.launch(k, (channels,), (1,)), check


def pagerank(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, steps = scale(2500), 100
    first = np.append(0, rng.geometric(0.2, n).cumsum()).astype(i32)
    sources, want = rng.integers(0, n, first[-1], i32), np.ones(n)
    degrees, rank, share = np.bincount(sources, minlength=n).astype(i32), dev.state(np.ones(n, f32)), dev.output(n)
    gather = dev.kernel("pagerank", dev.put(first), dev.put(sources), share, rank, f32(0.85), i32(n))
    spread = dev.another("share_rank", rank, dev.put(degrees), share, i32(n))
    for _ in range(steps):
        want = 0.15 + 0.85 * np.add.reduceat(want[sources] / degrees[sources], first[:-1])

    def run() -> None:
        for k in [spread, gather] * steps:
            dev.launch(k, (round_up(n, 64),), (64,))

    return run, lambda: close(dev.get(rank), want, 1e-5)
