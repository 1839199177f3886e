"""Host code for kernels/c: ten kernels from as many fields."""

import zlib

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, windows


def covariance(dev: Device, rng: Generator, scale: Scale) -> Job:
    m, n = scale(450, 3), scale(700, 3)
    data, out = rng.random((n, m), f32), dev.output(m * m)
    k = dev.kernel("covariance", dev.put(data), dev.put(data.mean(0)), out, i32(m), i32(n))
    return lambda: dev.launch(k, (round_up(m, 32),), (32,)), lambda: close(dev.get(out), np.cov(data.T), 1e-6)


def thermal_tile(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1760, 2, 16), scale(1200, 2, 16)
    (t, power), out = rng.random((2, h, w), f32), dev.output(w * h)
    k = dev.kernel("thermal_tile", dev.put(t), dev.put(power), out, i32(w), i32(h), f32(0.2), f32(3), f32(0.5))
    near = windows(t, 1)
    flow = near[..., 0, 1] + near[..., 2, 1] + near[..., 1, 0] + near[..., 1, 2] - 4 * t
    want = t + 0.2 * (power + flow / 3 + (0.5 - t) * 0.01)
    return lambda: dev.launch(k, (w, h), (16, 16)), lambda: close(dev.get(out), want, 1e-5)


def nv12_to_rgba(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1920, 2, 2), scale(1080, 2, 2)
    frame, out, at = rng.integers(0, 256, (h * 3 // 2, w), u8), dev.output(w * h * 4, u8), sample(w * h, 50_000)
    k = dev.kernel("nv12_to_rgba", dev.put(frame), out, i32(w), i32(h))
    y, x = np.divmod(at, w)
    c = 298 * (frame[y, x].astype(int) - 16) + 128
    u, v = (frame[h + y // 2, x // 2 * 2 + i].astype(int) - 128 for i in (0, 1))
    want = (np.stack([c + 409 * v, c - 100 * u - 208 * v, c + 516 * u, np.full(at.size, 65535)], 1) >> 8).clip(0, 255)
    return lambda: dev.launch(k, (w // 2, h // 2)), lambda: same(dev.get(out, u8).reshape(-1, 4)[at], want)


def crc32_packets(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(30_000)
    offsets = np.append(0, rng.integers(64, 400, n).cumsum()).astype(u32)
    data, table, out, at = (
        rng.integers(0, 256, offsets[-1], u8),
        np.arange(256, dtype=u32),
        dev.output(n, u32),
        sample(n),
    )
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * u32(0xEDB88320)
    k = dev.kernel("crc32_packets", dev.put(data), dev.put(offsets), dev.put(table), out, u32(n))
    want = [zlib.crc32(data[offsets[i] : offsets[i + 1]].tobytes()) for i in at]
    return lambda: dev.launch(k, (round_up(n, 64),), (64,)), lambda: same(dev.get(out, u32)[at], want)


def radix_scatter(dev: Device, rng: Generator, scale: Scale) -> Job:
    chunks, chunk = 32, scale(75_000)
    keys, out = rng.integers(0, 1 << 32, (chunks, chunk), u32), dev.output(chunks * chunk, u32)
    k = dev.kernel("radix_scatter", dev.put(keys), out, u32(chunk), u32(8))
    want = np.take_along_axis(keys, (keys >> 8).astype(u8).argsort(kind="stable"), 1)
    return lambda: dev.launch(k, (chunks,), (1,)), lambda: same(dev.get(out, u32), want)


def floyd_warshall(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(240, 3, 8)
    want = rng.integers(1, 1000, (n, n), u32)
    distance = dev.state(want)
    k = dev.kernel("floyd_warshall", distance, u32(n), u32(0))
    for via in range(n):
        want = np.minimum(want, want[:, via, None] + want[via])

    def run() -> None:
        for via in range(n):
            k.set_arg(2, u32(via))
            dev.launch(k, (n, n), (8, 8))

    return run, lambda: same(dev.get(distance, u32), want)


def ray_march(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, steps = scale(320, 2, 8), scale(240, 2, 8), 64
    out, at = dev.output(w * h), sample(w * h, 2000)
    k = dev.kernel("ray_march", out, i32(steps))
    rays = np.stack([at % w / w - 0.5, at // w / h - 0.5, np.ones(at.size)])
    rays /= np.linalg.norm(rays, axis=0)
    t = np.zeros(at.size)
    for _ in range(steps):
        x, y, z = t * rays
        q = np.abs([x + 1.2, y, z - 4]) - 0.6
        box = np.linalg.norm(q.clip(0), axis=0) + np.minimum(q.max(0), 0)
        d = np.min([box, np.hypot(np.hypot(x - 1, z - 4) - 0.8, y + 0.5) - 0.25, y + 1], 0)
        t += d * ((d >= 1e-4) & (t <= 20))
    return lambda: dev.launch(k, (w, h), (8, 8)), lambda: close(dev.get(out)[at], np.minimum(t, 20), 2e-4)


def matvec_q4(dev: Device, rng: Generator, scale: Scale) -> Job:
    rows, columns = scale(3000), 4096
    blocks = rng.integers(0, 256, (rows, columns // 32, 20), u8)
    scales = blocks.view(f32)[..., :1]
    scales[:] = rng.random(scales.shape, f32) / 16
    x, out, at = rng.standard_normal(columns, f32), dev.output(rows), sample(rows, 200)
    k = dev.kernel("matvec_q4", dev.put(blocks), dev.put(x), out, i32(columns))
    weights = (np.concatenate([blocks[at, :, 4:] & 15, blocks[at, :, 4:] >> 4], 2) - 8.0) * scales[at]
    want = weights.reshape(-1, columns) @ x
    return lambda: dev.launch(k, (rows * 32,), (32,)), lambda: close(dev.get(out)[at], want)


def fir_audio(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, count = scale(882_000), 63
    x, taps = rng.integers(-32768, 32768, n + count - 1, np.int16), rng.integers(-1000, 1000, count, np.int16)
    out = dev.output(n, "i2")
    k = dev.kernel("fir_audio", dev.put(x), dev.put(taps), out, i32(count), i32(n))
    want = (np.convolve(x.astype(float), taps, "valid").astype(int) + (1 << 14)) >> 15
    return lambda: dev.launch(k, (round_up(n, 256),), (256,)), lambda: same(dev.get(out, "i2"), want)


def kepler_orbit(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(400_000)
    anomaly, e, out = rng.uniform(0, 2 * np.pi, n), rng.uniform(0, 0.95, n), dev.output(n * 2, f64)
    k = dev.kernel("kepler_orbit", dev.put(anomaly - e * np.sin(anomaly)), dev.put(e), out)
    want = np.stack([np.cos(anomaly) - e, np.sqrt(1 - e * e) * np.sin(anomaly)], 1)
    return lambda: dev.launch(k, (n,)), lambda: close(dev.get(out, f64), want, 1e-11)
