"""Host code for kernels/a: ten kernels from as many fields."""

import zlib

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, windows


def syrk(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, m = scale(300, 3), scale(250, 3)
    a, c = rng.random((n, m), f32), rng.random((n, n), f32)
    out, size = dev.state(c), (round_up(n, 32), round_up(n, 8))
    k = dev.kernel("syrk", dev.put(a), out, f32(1.5), f32(0.5), i32(n), i32(m))
    return lambda: dev.launch(k, size, (32, 8)), lambda: close(dev.get(out), 1.5 * a @ a.T + 0.5 * c)


def heat3d(dev: Device, rng: Generator, scale: Scale) -> Job:
    nx, ny, nz = scale(200, 3), scale(150, 3), scale(130, 3)
    u, out = rng.random((nz, ny, nx), f32), dev.output(nx * ny * nz)
    k = dev.kernel("heat3d", dev.put(u), out, f32(0.1), i32(nx), i32(ny), i32(nz))
    around = sum(np.roll(u, step, axis) for step in (-1, 1) for axis in range(3))
    inside, size = (slice(1, -1),) * 3, (round_up(nx - 2, 64), round_up(ny - 2, 4), nz - 2)
    want = (0.4 * u + 0.1 * around)[inside]
    return lambda: dev.launch(k, size, (64, 4, 1)), lambda: close(dev.get(out).reshape(u.shape)[inside], want, 1e-5)


def sobel(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1920, 2), scale(1080, 2)
    image, out = rng.integers(0, 256, (h, w), u8), dev.output(w * h, u8)
    k = dev.kernel("sobel", dev.put(image), out, i32(w), i32(h))
    near = windows(image.astype("i2"), 1)
    gx = sum(weight * (near[..., i, 2] - near[..., i, 0]) for i, weight in enumerate((1, 2, 1)))
    gy = sum(weight * (near[..., 2, i] - near[..., 0, i]) for i, weight in enumerate((1, 2, 1)))
    want = np.minimum((np.abs(gx) + np.abs(gy)) // 2, 255)
    return lambda: dev.launch(k, (round_up(w, 16), round_up(h, 16)), (16, 16)), lambda: same(dev.get(out, u8), want)


def monte_carlo_pi(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, samples = scale(50_000), 300
    seeds, out, at = rng.integers(1, 1 << 32, n, u32), dev.output(n, u32), sample(n)
    k = dev.kernel("monte_carlo_pi", dev.put(seeds), out, i32(samples))
    state, draws = seeds[at], []
    for _ in range(2 * samples):
        state ^= state << 13
        state ^= state >> 17
        state ^= state << 5
        draws.append((state >> 21) ** 2)
    want = (np.reshape(draws, (samples, 2, -1)).sum(1) < 2048**2).sum(0)
    return lambda: dev.launch(k, (n,)), lambda: same(dev.get(out, u32)[at], want)


def bfs(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(200_000)
    degrees = rng.integers(2, 10, n, i32)
    edges, sources = rng.integers(0, n, degrees.sum(), i32), np.repeat(np.arange(n), degrees)
    want = np.full(n, -1, i32)
    want[0] = levels = 0
    depth, nodes = dev.state(want), np.stack([degrees.cumsum() - degrees, degrees], 1).astype(i32)
    k = dev.kernel("bfs", dev.put(nodes), dev.put(edges), depth, i32(0), i32(n))
    while (reached := edges[(want == levels)[sources]]).size:
        levels += 1
        want[reached[want[reached] < 0]] = levels

    def run() -> None:
        for level in range(levels):
            k.set_arg(3, i32(level))
            dev.launch(k, (round_up(n, 256),), (256,))

    return run, lambda: same(dev.get(depth, i32), want)


def ray_spheres(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, count = scale(800, 2), scale(600, 2), 24
    spheres = rng.uniform([-3, -3, 5, 0.3, 0, 0, 0, 0], [3, 3, 9, 0.9, 1, 1, 1, 1], (count, 8)).astype(f32)
    out, at = dev.output(w * h * 4), sample(w * h, 4000)
    k = dev.kernel("ray_spheres", dev.put(spheres), i32(count), out, i32(w), i32(h))
    rays = np.stack([at % w / w - 0.5, at // w / h - 0.5, np.ones(at.size)], 1)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    centres, radii = spheres[:, :3].astype(float), spheres[:, 3]
    along = rays @ centres.T
    discriminant = along**2 - (centres**2).sum(1) + radii**2
    t = np.where(discriminant < 0, 1e9, along - np.sqrt(abs(discriminant)))
    hit, nearest = t.argmin(1), t.min(1, keepdims=True)
    light = np.maximum((nearest * rays - centres[hit]) @ [0, 0.6, -0.8] / radii[hit], 0.2)
    want = np.where(nearest < 1e9, spheres[hit, 4:] * light[:, None], 0.1)
    # Rounding decides for a ray that grazes a sphere, or meets two at once.
    clear = (abs(discriminant).min(1) > 1e-3) & ((t < nearest + 1e-3).sum(1) % count <= 1)
    return (
        lambda: dev.launch(k, (round_up(w, 8), round_up(h, 8)), (8, 8)),
        lambda: close(dev.get(out).reshape(-1, 4)[at[clear]], want[clear], 2e-3),
    )


def softmax(dev: Device, rng: Generator, scale: Scale) -> Job:
    rows, columns = scale(2000), 1000
    logits, out = 6 * rng.random((rows, columns), f32), dev.output(rows * columns)
    k = dev.kernel("softmax", dev.put(logits), out, i32(columns), dev.local(256))
    want = np.exp(logits)
    want /= want.sum(1, keepdims=True)
    return lambda: dev.launch(k, (rows * 64,), (64,)), lambda: close(dev.get(out) / want.ravel(), 1, 1e-5)


def lennard_jones(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, count = scale(36_000), 60
    position, out, at = rng.uniform(0, 4, (n, 4)), dev.output(n * 4, f64), sample(n)
    neighbours = (np.arange(n, dtype=i32) + rng.integers(1, 300, (count, n), i32)) % n
    k = dev.kernel("lennard_jones", dev.put(position), dev.put(neighbours), out, i32(count), f64(9), i32(n))
    d = (position[at] - position[neighbours[:, at]]) * [1, 1, 1, 0]
    r2 = (d * d).sum(2, keepdims=True)
    want = (d * (r2 < 9) * (48 * r2**-7 - 24 * r2**-4)).sum(0)
    return (
        lambda: dev.launch(k, (round_up(n, 128),), (128,)),
        lambda: close(dev.get(out, f64).reshape(n, 4)[at], want, 1e-9),
    )


def adler32(dev: Device, rng: Generator, scale: Scale) -> Job:
    blocks, size = 8, scale(1_500_000)
    data, out = rng.integers(0, 256, (blocks, size), u8), dev.output(blocks, u32)
    k = dev.kernel("adler32", dev.put(data), u64(size), out)
    want = [zlib.adler32(block.tobytes()) for block in data]
    return lambda: dev.launch(k, (blocks,), (1,)), lambda: same(dev.get(out, u32), want)


def wave_steps(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, steps = scale(5000), 400
    now = rng.random(n, f32)
    first, second = dev.state(now), dev.state(now)
    even = dev.kernel("wave_steps", first, second, f32(0.25), u32(n))
    odd = dev.another("wave_steps", second, first, f32(0.25), u32(n))
    want, before = now.astype(float), now.astype(float)
    for _ in range(steps):
        before[1:-1] = 2 * want[1:-1] - before[1:-1] + 0.25 * np.diff(want, 2)
        want, before = before, want

    def run() -> None:
        for step in range(steps):
            dev.launch(odd if step % 2 else even, (n,))

    return run, lambda: close(dev.get(first), want)
