"""Host code for kernels/f: ten kernels from as many fields."""

import numpy as np
from device import Device
from numpy import float32 as f32
from numpy import float64 as f64
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy import uint32 as u32
from numpy.random import Generator
from workloads import Job, Scale, close, round_up, same, sample, windows


def thomas_solve(dev: Device, rng: Generator, scale: Scale) -> Job:
    rows, n = 50, scale(35_000)
    lower, upper, want = rng.random((3, rows, n))
    diagonal, out = 3 + lower, dev.output(rows * n, f64)
    rhs = diagonal * want
    rhs[1:] += lower[1:] * want[:-1]
    rhs[:-1] += upper[:-1] * want[1:]
    k = dev.kernel("thomas_solve", *map(dev.put, (lower, diagonal, upper, rhs)), out, i32(rows), i32(n))
    return lambda: dev.launch(k, (round_up(n, 64),), (64,)), lambda: close(dev.get(out, f64), want, 1e-12)


def red_black_sor(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, sweeps = scale(250, 2), scale(190, 2), 120
    want, source = rng.random((2, h, w), f32)
    u, parity = dev.state(want), np.indices((h - 2, w - 2)).sum(0) % 2
    arguments = u, dev.put(source), i32(w), i32(h), f32(1.5)
    colours = dev.kernel("red_black_sor", *arguments, i32(0)), dev.another("red_black_sor", *arguments, i32(1))
    inside = want[1:-1, 1:-1]
    for sweep in range(sweeps):
        around = want[1:-1, :-2] + want[1:-1, 2:] + want[:-2, 1:-1] + want[2:, 1:-1]
        inside += (parity == sweep % 2) * (1.5 * (0.25 * (around - source[1:-1, 1:-1]) - inside))

    def run() -> None:
        for sweep in range(sweeps):
            dev.launch(colours[sweep % 2], (round_up(w, 16), round_up(h, 16)), (16, 16))

    return run, lambda: close(dev.get(u), want)


def demosaic(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h = scale(1640, 2), scale(1232, 2)
    raw, out, at = rng.integers(0, 4096, (h, w), "u2"), dev.output(w * h * 4, u8), sample(w * h, 30_000)
    k = dev.kernel("demosaic", dev.put(raw), out, i32(w), i32(h))
    y, x = np.divmod(at, w)
    near = windows(raw, 1)[y, x].astype(int)
    centre, across, down = near[:, 1, 1], near[:, 1, ::2].sum(1) // 2, near[:, ::2, 1].sum(1) // 2
    corners, cross = near[:, ::2, ::2].sum((1, 2)) // 4, (across + down) // 2
    sites = [[centre, cross, corners], [across, centre, down], [down, centre, across], [corners, cross, centre]]
    rgb = np.array(sites)[y % 2 * 2 + x % 2, :, np.arange(at.size)] >> 4
    want, size = np.insert(rgb, 3, 255, 1), (round_up(w, 32), round_up(h, 4))
    return lambda: dev.launch(k, size, (32, 4)), lambda: same(dev.get(out, u8).reshape(-1, 4)[at], want)


def hash_join(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, stored, capacity = scale(600_000), 40_000, 100_003
    known = rng.choice(1 << 31, 2 * stored, replace=False).astype(u32)
    hashes = (known ^ known >> 16) * u32(0x85EBCA6B)
    hashes = (hashes ^ hashes >> 13) * u32(0xC2B2AE35)
    table = np.full((capacity, 2), -1, i32)
    for row, slot in enumerate(((hashes ^ hashes >> 16) % capacity)[:stored].tolist()):
        while table[slot, 1] >= 0:
            slot = (slot + 1) % capacity
        table[slot] = known[row], row
    picks, out = rng.integers(0, 2 * stored, n), dev.output(n, i32)
    k = dev.kernel("hash_join", dev.put(table), u32(capacity), dev.put(known[picks]), out)
    return lambda: dev.launch(k, (n,)), lambda: same(dev.get(out, i32), np.where(picks < stored, picks, -1))


def sort_segments(dev: Device, rng: Generator, scale: Scale) -> Job:
    n = scale(40_000)
    lists, lengths = rng.random((n, 32), f32), rng.integers(4, 33, n)
    present, starts = np.arange(32) < lengths[:, None], np.append(0, lengths.cumsum()).astype(i32)
    out, want = dev.output(starts[-1]), np.sort(np.where(present, lists, 2))[present]
    k = dev.kernel("sort_segments", dev.put(lists[present]), dev.put(starts), out, i32(n))
    return lambda: dev.launch(k, (round_up(n, 96),), (96,)), lambda: same(dev.get(out), want)


def relax_edges(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, unreached = scale(200_000), 0xFFFFFFFF
    degrees = rng.geometric(1 / 6, n)
    first, tails = np.append(0, degrees.cumsum()).astype(i32), np.repeat(np.arange(n), degrees)
    heads, weights = rng.integers(0, n, tails.size, i32), rng.integers(1, 400, tails.size, u32)
    distance = np.where(rng.random(n) < 0.2, unreached, rng.integers(0, 1000, n)).astype(u32)
    out, want = dev.state(distance), distance.astype(int)
    k = dev.kernel("relax_edges", *map(dev.put, (first, heads, weights, distance)), out, i32(n))
    np.minimum.at(want, heads, want[tails] + weights)
    return lambda: dev.launch(k, (round_up(n, 256),), (256,)), lambda: same(dev.get(out, u32), want)


def sph_density(dev: Device, rng: Generator, scale: Scale) -> Job:
    side = scale(16, 3)
    n = 5 * side**3
    particles = rng.random((n, 4), f32) * np.array([side - 0.001] * 3 + [1], f32)
    cells = particles[:, :3].astype(int) @ [1, side, side * side]
    particles, starts = particles[cells.argsort()], np.searchsorted(np.sort(cells), np.arange(side**3 + 1))
    out, at = dev.output(n), sample(n, 100)
    k = dev.kernel("sph_density", dev.put(particles), dev.put(starts.astype(u32)), out, i32(side), u32(n))
    gaps = (np.maximum(1 - ((particles[:, :3] - particles[i, :3]) ** 2).sum(1), 0) for i in at)
    want = [315 / (64 * np.pi) * gap**3 @ particles[:, 3] for gap in gaps]
    return lambda: dev.launch(k, (round_up(n, 128),), (128,)), lambda: close(dev.get(out)[at], want)


def volume_render(dev: Device, rng: Generator, scale: Scale) -> Job:
    w, h, side = scale(250, 2), scale(180, 2), 72
    volume, transfer = rng.integers(0, 256, (side,) * 3, u8), rng.random((256, 4), f32) ** 4 / 4
    out, at = dev.output(w * h * 4), sample(w * h, 2000)
    k = dev.kernel("volume_render", dev.put(volume), dev.put(transfer), out, i32(side), i32(w), i32(h))
    slope = np.array([at // w - h // 2, at % w - w // 2]) / 1024
    want, clear = np.zeros((at.size, 4)), np.ones(at.size, bool)
    for z in range(side):
        y, x = (side / 2 + (40 + z) * slope).astype(int).clip(0, side - 1)
        want += (want[:, 3:] < 0.95) * (1 - want[:, 3:]) * transfer[volume[z, y, x]]
        clear &= abs(want[:, 3] - 0.95) > 1e-5
    size = (round_up(w, 8), round_up(h, 8))
    return lambda: dev.launch(k, size, (8, 8)), lambda: close(dev.get(out).reshape(-1, 4)[at[clear]], want[clear])


def attention(dev: Device, rng: Generator, scale: Scale) -> Job:
    heads, tokens = 12, scale(384, 2, 64)
    queries, keys, values = rng.standard_normal((3, heads, tokens, 32), f32)
    out = dev.output(values.size)
    k = dev.kernel("attention", *map(dev.put, (queries, keys, values)), out, i32(tokens))
    weights = np.tril(np.exp(queries @ keys.swapaxes(1, 2) / 32**0.5))
    want = weights @ values / weights.sum(2, keepdims=True)
    return lambda: dev.launch(k, (tokens, heads), (64, 1)), lambda: close(dev.get(out), want)


def resample_audio(dev: Device, rng: Generator, scale: Scale) -> Job:
    n, up, down = scale(1_500_000), 160, 147
    audio, filters = rng.integers(-32768, 32768, n + 16, "i2"), rng.integers(-4000, 4000, (up, 16), "i2")
    out, at = dev.output(n, "i2"), sample(n, 20_000)
    k = dev.kernel("resample_audio", dev.put(audio), dev.put(filters), out, i32(up), i32(down), i32(n))
    start, phase = np.divmod(at * down, up)
    sums = (audio[start[:, None] + np.arange(16)].astype(int) * filters[phase]).sum(1)
    want = ((sums + (1 << 14)) >> 15).clip(-32768, 32767)
    return lambda: dev.launch(k, (24,), (1,)), lambda: same(dev.get(out, "i2")[at], want)
