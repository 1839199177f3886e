"""Host code for kernels/b: ten kernels from as many fields."""

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy import uint64 as u64
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, within


def gauss_eliminate(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(250, 3)
    a = rng.random((n, n), f32) + n * np.eye(n, dtype=f32)
    matrix, want = dev.state(a), a.astype(float)
    k = dev.kernel("gauss_eliminate", matrix, i32(n), i32(0))
    for p in range(n - 1):
        want[p + 1 :, p + 1 :] -= np.outer(want[p + 1 :, p] / want[p, p], want[p, p + 1 :])

    def run() -> None:
        for pivot in range(n - 1):
            k.set_arg(2, i32(pivot))
            dev.launch(k, (round_up(n - 1 - pivot, 16),) * 2, (16, 16))

    return run, lambda: close(dev.get(matrix), want, 2e-5)


def game_of_life(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1200, 2), scale(900, 2)
    board, out = rng.integers(0, 2, (h, w), u8), dev.output(w * h, u8)
    k = dev.kernel("game_of_life", dev.put(board), out, i32(w), i32(h))
    around = sum(np.roll(board, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dx or dy)
    return lambda: dev.launch(k, (w, h)), lambda: same(dev.get(out, u8), (around | board) == 3)


def alpha_blend(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(1920 * 1080)
    (over, under), out = rng.integers(0, 256, (2, n, 4), u8), dev.output(n * 4, u8)
    k = dev.kernel("alpha_blend", dev.put(over), dev.put(under), out, u32(n))
    alpha = over[:, 3:].astype("u2")
    want = (over * alpha + under * (255 - alpha) + 127) // 255
    want[:, 3] = 255
    return lambda: dev.launch(k, (round_up(n, 256),), (256,)), lambda: same(dev.get(out, u8), want)


def philox(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(2_000_000, multiple=64)
    key, out, at = rng.integers(0, 1 << 32, 2, u32), dev.output(n * 4), sample(n, 5000)
    k = dev.kernel("philox", out, key.view(u64)[0])
    c, low = [at.astype(u64), *np.zeros((3, at.size), u64)], 0xFFFFFFFF
    for _ in range(10):
        p0, p1 = c[0] * 0xD2511F53, c[2] * 0xCD9E8D57
        c = [(p1 >> 32) ^ c[1] ^ key[0], p1 & low, (p0 >> 32) ^ c[3] ^ key[1], p0 & low]
        key = key + np.array([0x9E3779B9, 0xBB67AE85], u32)
    want = (np.stack(c, 1) >> 8) / 2**24
    return lambda: dev.launch(k, (n,), (64,)), lambda: same(dev.get(out).reshape(n, 4)[at], want)


def merge_pass(dev: Device, rng: Generator, scale: Scale) -> Job:
    run, n = 1000, scale(600_000, multiple=2000)
    keys, out = np.sort(rng.integers(0, 100_000, (n // run, run), i32)), dev.output(n, i32)
    k = dev.kernel("merge_pass", dev.put(keys), out, i32(run), i32(n))
    want = np.sort(keys.reshape(-1, 2 * run))
    return lambda: dev.launch(k, (round_up(n, 128),), (128,)), lambda: same(dev.get(out, i32), want)


def particle_bounce(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, dt = scale(700_000), 0.01
    start = rng.random((n, 8), f32) - f32(0.1)
    start[:, 7] = 0
    particles, want, alive = dev.state(start), start[:, :7].copy(), start[:, 6] > 0
    k = dev.kernel("particle_bounce", particles, f32(dt), i32(n))
    bounced = alive & (start[:, 1] < 0)
    want[:, 4] -= 9.8 * dt
    want[bounced] *= np.array([1, -1, 1, 1, -0.8, 1, 1], f32)
    want[:, :3] += want[:, 3:6] * dt
    want[:, 6] -= dt
    want[~alive] = start[~alive, :7]

    def check() -> bool:
        got = dev.get(particles).reshape(n, 8)
        return close(got[:, :7], want, 1e-6) and same(got.view(i32)[:, 7], bounced)

    return lambda: dev.launch(k, (round_up(n, 100),), (100,)), check


def conv_layer(dev: Device, rng: Generator, scale: Scale) -> Job:
    size, channels, filters = scale(56, 2), 24, 32
    x, weights = rng.random((channels, size, size), f32), rng.standard_normal((filters, channels, 3, 3), f32)
    bias, out = rng.random((filters, 1, 1), f32), dev.output(filters * size * size)
    k = dev.kernel("conv_layer", dev.put(x), dev.put(weights), dev.put(bias), out, i32(channels), i32(size))
    padded = np.pad(x, ((0, 0), (1, 1), (1, 1)))
    patches = np.lib.stride_tricks.sliding_window_view(padded, (1, 3, 3))[:, :, :, 0]
    want = np.maximum(np.tensordot(weights, patches, ((1, 2, 3), (0, 3, 4))) + bias, 0)
    return lambda: dev.launch(k, (size, size, filters)), lambda: close(dev.get(out), want)


def fft_radix2(dev: Device, rng: Generator, scale: Scale) -> Job:
    bits = scale.bits(17)
    x = rng.standard_normal(2 << bits, f32)
    scratch = [dev.output(x.size), dev.output(x.size)]
    passes = [dev.kernel("fft_radix2", dev.put(x), scratch[0], i32(1))]
    passes += [dev.another("fft_radix2", scratch[1 - p % 2], scratch[p % 2], i32(1 << p)) for p in range(1, bits)]
    want = np.fft.fft(x.astype(float).view(complex)).view(float)

    def run() -> None:
        for k in passes:
            dev.launch(k, (x.size // 4,), (64,))

    return run, lambda: within(dev.get(scratch[1 - bits % 2]), want, 1e-5 * 2 ** (bits / 2))


def lorenz_rk4(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, steps, h = scale(24_000, multiple=32), 200, 0.005
    rho, out, at = rng.uniform(10, 30, n), dev.output(n * 3, f64), sample(n, 200)
    k = dev.kernel("lorenz_rk4", dev.put(rho), out, f64(h), i32(steps))

    def slope(s: np.ndarray) -> np.ndarray:
        return np.array([10 * (s[1] - s[0]), s[0] * (rho[at] - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]])

    want = np.ones((3, at.size))
    for _ in range(steps):
        k1 = slope(want)
        k2 = slope(want + h / 2 * k1)
        k3 = slope(want + h / 2 * k2)
        want += h / 6 * (k1 + 2 * k2 + 2 * k3 + slope(want + h * k3))
    return lambda: dev.launch(k, (n,), (32,)), lambda: close(dev.get(out, f64).reshape(n, 3)[at], want.T, 1e-10)


def edit_distance(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(30_000)
    words, lengths, query = (
        rng.integers(97, 103, (n, 32), u8),
        rng.integers(5, 33, n, i32),
        rng.integers(97, 103, 19, u8),
    )
    out, at = dev.output(n, i32), sample(n)
    k = dev.kernel("edit_distance", dev.put(words), dev.put(lengths), dev.put(query), i32(query.size), out)
    table = np.add.outer(np.arange(33), np.arange(query.size + 1))[..., None].repeat(at.size, 2)
    for i, j in np.ndindex(32, query.size):
        substituted = table[i, j] + (words[at, i] != query[j])
        table[i + 1, j + 1] = np.minimum(np.minimum(table[i, j + 1], table[i + 1, j]) + 1, substituted)
    want = table[lengths[at], -1, np.arange(at.size)]
    return lambda: dev.launch(k, (n,), (1,)), lambda: same(dev.get(out, i32)[at], want)
