"""Host code for kernels/g: ten kernels from as many fields."""

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, windows, within


def householder(dev: Device, rng: Generator, scale: Scale) -> Job:
    rows, columns = 150, scale(700)
    want, reflectors = rng.random((rows, columns)), np.triu(rng.standard_normal((rows, rows)))
    reflectors /= np.linalg.norm(reflectors, axis=1, keepdims=True)
    matrix = dev.state(want)
    k = dev.kernel("householder", matrix, dev.put(reflectors), i32(rows), i32(columns), i32(0))
    for v in reflectors:
        want -= np.outer(2 * v, v @ want)

    def run() -> None:
        for step in range(rows):
            k.set_arg(4, i32(step))
            dev.launch(k, (round_up(columns, 32),), (32,))

    return run, lambda: close(dev.get(matrix, f64), want, 1e-11)


def advect_smoke(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(640, 2), scale(480, 2)
    smoke, velocity = rng.random((h, w), f32), rng.integers(-64, 65, (w * h, 2)).astype(f32) / 8
    out, at = dev.output(w * h), sample(w * h, 20_000)
    k = dev.kernel("advect_smoke", dev.image(smoke), dev.put(velocity), out, f32(0.5), f32(0.1))
    y, x = np.divmod(at, w)
    near, each = windows(smoke, 4)[y, x], np.arange(-4, 5)
    across, down = np.maximum(1 - abs(each + 0.5 * velocity[at].T[..., None]), 0)
    around = near[:, 4, 3] + near[:, 4, 5] + near[:, 3, 4] + near[:, 5, 4]
    want = 0.9 * np.einsum("nyx,ny,nx->n", near, down, across) + 0.025 * around
    return lambda: dev.launch(k, (w, h)), lambda: close(dev.get(out)[at], want)


def bilateral(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, radius = scale(500, 2), scale(375, 2), 2
    image, out, at = rng.integers(0, 256, (h, w), u8), dev.output(w * h, u8), sample(w * h, 20_000)
    k = dev.kernel("bilateral", dev.put(image), out, i32(w), i32(h), i32(radius), f32(0.125), f32(0.0005))
    y, x = np.divmod(at, w)
    # A border this far from every grey has no weight.
    near = windows(np.pad(image.astype(float), 1, constant_values=1e4), radius)[y + 1, x + 1]
    spread = ((np.indices(near.shape[1:]) - radius) ** 2).sum(0)
    weights = np.exp(-0.125 * spread - 0.0005 * (near - image[y, x, None, None]) ** 2)
    want, size = np.average(near, (1, 2), weights), (round_up(w, 16), round_up(h, 16))
    return lambda: dev.launch(k, size, (16, 16)), lambda: within(dev.get(out, u8)[at], want, 0.501)


def normal_noise(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, pairs = scale(100_000), 36
    seeds, out, at = rng.integers(0, 1 << 64, n, u64), dev.output(n * pairs * 2), sample(n)
    k = dev.kernel("normal_noise", dev.put(seeds), out, u32(pairs))
    state, uniform = seeds[at], np.empty((2 * pairs, at.size))
    for draw in uniform:
        bits, turn = ((state >> 18 ^ state) >> 27).astype(u32), (state >> 59).astype(u32)
        draw[:] = (((bits >> turn | bits << (32 - turn) % 32) >> 8) + 1) / 2**24
        state = state * u64(6364136223846793005) + (2 * at + 1).astype(u64)
    want = np.sqrt(-2 * np.log(uniform[::2])) * np.exp(2j * np.pi * uniform[1::2])
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out, "c8").reshape(pairs, n)[:, at], want, 1e-5)


def sample_buckets(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(600_000)
    keys = rng.integers(0, 1 << 32, n, u32)
    splitters, out, sizes = np.sort(keys[:255]), dev.output(n, u8), dev.state(np.zeros(256, u32))
    k = dev.kernel("sample_buckets", dev.put(keys), dev.put(splitters), out, sizes, u32(n))
    want = np.searchsorted(splitters, keys)
    return (
        lambda: dev.launch(k, (scale(60) * 256,), (256,)),
        lambda: same(dev.get(out, u8), want) and same(dev.get(sizes, u32), np.bincount(want, minlength=256)),
    )


def colour_graph(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, degree = scale(400_000), 10
    neighbours = (np.arange(n, dtype=i32) + rng.integers(-500, 500, (degree, n), i32)) % n
    priority, colours = rng.random(n, f32), np.maximum(rng.integers(-8, 8, n, i32), -1)
    out, at = dev.output(n, i32), sample(n, 20_000)
    k = dev.kernel("colour_graph", *map(dev.put, (neighbours, priority, colours)), out, i32(degree), i32(n))
    near = neighbours[:, at]
    wins = (colours[at] < 0) & ~((colours[near] < 0) & (priority[near] > priority[at])).any(0)
    want = np.where(wins, (colours[near][..., None] == np.arange(9)).any(0).argmin(1), colours[at])
    return lambda: dev.launch(k, (round_up(n, 192),), (192,)), lambda: same(dev.get(out, i32)[at], want)


def deposit_charge(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, side = scale(200_000, multiple=64), scale(300, 2)
    particles = rng.random((n, 3), f32) * np.array([side - 0.01, side - 0.01, 1], f32)
    grid, want = dev.state(np.zeros(side * side, f32)), np.zeros(side * side)
    k = dev.kernel("deposit_charge", dev.put(particles), grid, i32(side))
    for corner in np.ndindex(2, 2):
        point = particles[:, :2].astype(int) + corner
        share = (1 - abs(particles[:, :2] - point)).prod(1)
        want += np.bincount(point % side @ [1, side], share * particles[:, 2], want.size)
    return lambda: dev.launch(k, (n,), (64,)), lambda: close(dev.get(grid), want, 1e-5)


def bvh_traverse(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, levels = scale(240, 2, 8), scale(160, 2, 8), 10
    centres = rng.uniform(-1, 1, (1 << levels, 4)).astype(f32)
    for level in range(levels):
        parts = centres.reshape(1 << level, -1, 4)
        parts[:] = np.take_along_axis(parts, parts[..., level % 3, None].argsort(1), 1)
    groups = [centres.reshape(1 << level, -1, 4) for level in range(levels + 1)]
    nodes = np.concatenate([np.stack([group.min(1) - 0.04, group.max(1) + 0.04], 1) for group in groups])
    rays, (y, x) = np.ones((w * h, 2, 4), f32), np.divmod(np.arange(w * h), w)
    rays[:, 0, :3], rays[:, 1, 0], rays[:, 1, 1] = (0, 0, -3), (x + 0.5) / w - 0.5, (y + 0.5) / h - 0.5
    out, at = dev.output(w * h), sample(w * h, 300)
    k = dev.kernel("bvh_traverse", dev.put(nodes), i32(len(centres)), dev.put(rays), out)
    planes = (nodes[-len(centres) :, :, :3] - rays[0, 0, :3]) / rays[at, 1, :3][:, None, None]
    enter, leave = planes.min(2).max(2), planes.max(2).min(2)
    want, clear = np.where(enter <= leave, enter, 1000).min(1), abs(enter - leave).min(1) > 1e-5
    return lambda: dev.launch(k, (w, h), (8, 8)), lambda: close(dev.get(out)[at[clear]], want[clear], 1e-5)


def depthwise_int8(dev: Device, rng: Generator, scale: Scale) -> Job:
    side, channels = scale(150, 2), 144
    x = rng.integers(-128, 128, (side + 2, side + 2, channels), "i1")
    weights, bias = rng.integers(-127, 128, (3, 3, channels), "i1"), rng.integers(-5000, 5000, channels, i32)
    out, shifted = dev.output(side * side * channels, "i1"), x.astype(i32) - 3
    k = dev.kernel(
        "depthwise_int8", *map(dev.put, (x, weights, bias)), out, i32(side), i32(channels), i32(3), f32(1 / 256)
    )
    sums = bias + sum(shifted[dy : dy + side, dx : dx + side] * weights[dy, dx] for dy, dx in np.ndindex(3, 3))
    want = np.rint(sums / 256).clip(0, 127)
    return lambda: dev.launch(k, (channels // 4, side, side)), lambda: same(dev.get(out, "i1"), want)


def american_put(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, steps, strike, rate = scale(3000), 100, 100.0, 0.04
    spot, volatility, out, at = rng.uniform(70, 130, n), rng.uniform(0.1, 0.5, n), dev.output(n, f64), sample(n, 200)
    k = dev.kernel("american_put", dev.put(spot), dev.put(volatility), out, f64(strike), f64(rate))
    up, growth = np.exp(volatility[at] / steps**0.5), np.exp(rate / steps)
    chance, want = (growth - 1 / up) / (up - 1 / up), np.zeros((steps + 2, at.size))
    for step in range(steps, -1, -1):
        stock = spot[at] * up ** np.arange(-step, step + 1, 2)[:, None]
        want = np.maximum((chance * want[1:] + (1 - chance) * want[:-1]) / growth, strike - stock)
    return lambda: dev.launch(k, (n,), (1,)), lambda: close(dev.get(out, f64)[at], want, 1e-10)
