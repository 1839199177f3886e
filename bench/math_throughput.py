#!/usr/bin/env python3
"""Time each math function on several OpenCL drivers, and check the results.

    math_throughput.py [DRIVER...] [--only exp,log] [--options=-cl-fast-relaxed-math]

Drivers are named as for yardstick.py. Each work-item adds up sixteen calls on ordinary arguments that are in the
cache. Figures are billions of calls a second in the quickest launch. The ratio is the first driver's figure over the
best of the others.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
from device import Device
from drivers import Driver, choose

ITEMS = 1 << 18
CALLS = 16
# No two of the calls that run in lockstep share an argument, so a compiler cannot merge any.
STRIDE = 144
CHECKED_ITEMS = 1024
SECONDS_PER_FUNCTION = 0.02
TYPES = {"float": np.float32, "double": np.float64}
TOLERANCES = {"float": 1e-5, "double": 1e-11}
ROUGH_TOLERANCES = {"float": 1e-2}

SOURCE = """
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(global const T *xs, global const T *ys, global const int *ns, global T *sums) {
    size_t item = get_global_id(0);
    T sum = 0;
    for (int call = 0; call < CALLS; call++) {
        size_t at = item + call * STRIDE;
        T x = xs[at], y = ys[at], second;
        int n = ns[at], whole;
        sum += EXPRESSION;
    }
    sums[item] = sum;
}
"""

Array = Any
Range = tuple[float, float]
Rates = dict[str, float]


@dataclass(frozen=True)
class Function:
    expression: str
    reference: Callable[[Array, Array, Array], Array]
    x: Range
    y: Range = (0.5, 4)


def unary(name: str, reference: Callable[[Array], Array], x: Range) -> tuple[str, Function]:
    return name, Function(f"{name}(x)", lambda x, y, n: reference(x), x)


def binary(name: str, reference: Callable[[Array, Array], Array], x: Range, y: Range) -> tuple[str, Function]:
    return name, Function(f"{name}(x, y)", lambda x, y, n: reference(x, y), x, y)


def with_int(name: str, reference: Callable[[Array, Array], Array], x: Range) -> tuple[str, Function]:
    return name, Function(f"{name}(x, n)", lambda x, y, n: reference(x, n), x)


def storing(name: str, second: str, total: Callable[[Array], Array], x: Range) -> tuple[str, Function]:
    return name, Function(f"({name}(x, &{second}) - {second})", lambda x, y, n: total(x), x)


def remainder(x: Array, y: Array) -> Array:
    return x - np.rint(x / y) * y


def remainder_less_quotient(x: Array, y: Array, n: Array) -> Array:
    return remainder(x, y) - np.rint(x / y)


WIDE, UNIT, POSITIVE, DIVISOR = (-20.0, 20.0), (-0.999, 0.999), (0.01, 100.0), (0.5, 4.0)
FUNCTIONS = dict(
    [
        unary("acos", np.arccos, UNIT),
        unary("acosh", np.arccosh, (1, 100)),
        unary("acospi", lambda x: np.arccos(x) / np.pi, UNIT),
        unary("asin", np.arcsin, UNIT),
        unary("asinh", np.arcsinh, WIDE),
        unary("asinpi", lambda x: np.arcsin(x) / np.pi, UNIT),
        unary("atan", np.arctan, WIDE),
        binary("atan2", np.arctan2, WIDE, WIDE),
        binary("atan2pi", lambda y, x: np.arctan2(y, x) / np.pi, WIDE, WIDE),
        unary("atanh", np.arctanh, UNIT),
        unary("atanpi", lambda x: np.arctan(x) / np.pi, WIDE),
        unary("cbrt", np.cbrt, WIDE),
        unary("ceil", np.ceil, WIDE),
        binary("copysign", np.copysign, WIDE, WIDE),
        unary("cos", np.cos, WIDE),
        unary("cosh", np.cosh, WIDE),
        unary("cospi", lambda x: np.cos(np.pi * x), WIDE),
        unary("erf", np.vectorize(math.erf), (-4, 4)),
        unary("erfc", np.vectorize(math.erfc), (-4, 4)),
        unary("exp", np.exp, WIDE),
        unary("exp10", lambda x: 10**x, WIDE),
        unary("exp2", np.exp2, WIDE),
        unary("expm1", np.expm1, WIDE),
        unary("fabs", np.abs, WIDE),
        binary("fdim", lambda x, y: np.maximum(x - y, 0), WIDE, WIDE),
        unary("floor", np.floor, WIDE),
        ("fma", Function("fma(x, y, x)", lambda x, y, n: x * y + x, WIDE)),
        binary("fmax", np.fmax, WIDE, WIDE),
        binary("fmin", np.fmin, WIDE, WIDE),
        binary("fmod", np.fmod, WIDE, DIVISOR),
        storing("fract", "second", lambda x: x - 2 * np.floor(x), WIDE),
        storing("frexp", "whole", lambda x: np.subtract(*np.frexp(x)), WIDE),
        binary("hypot", np.hypot, WIDE, WIDE),
        unary("ilogb", lambda x: np.frexp(x)[1] - 1, WIDE),
        with_int("ldexp", np.ldexp, WIDE),
        unary("lgamma", np.vectorize(math.lgamma), (0.01, 20)),
        storing("lgamma_r", "whole", lambda x: np.vectorize(math.lgamma)(x) - 1, (0.01, 20)),
        unary("log", np.log, POSITIVE),
        unary("log10", np.log10, POSITIVE),
        unary("log1p", np.log1p, POSITIVE),
        unary("log2", np.log2, POSITIVE),
        unary("logb", lambda x: np.frexp(x)[1] - 1, WIDE),
        ("mad", Function("mad(x, y, x)", lambda x, y, n: x * y + x, WIDE)),
        binary("maxmag", lambda x, y: np.where(abs(x) > abs(y), x, y), WIDE, WIDE),
        binary("minmag", lambda x, y: np.where(abs(x) < abs(y), x, y), WIDE, WIDE),
        storing("modf", "second", lambda x: np.subtract(*np.modf(x)), WIDE),
        binary("nextafter", np.nextafter, WIDE, WIDE),
        binary("pow", np.power, POSITIVE, (-4, 4)),
        with_int("pown", np.power, DIVISOR),
        binary("powr", np.power, POSITIVE, (-4, 4)),
        binary("remainder", remainder, WIDE, DIVISOR),
        # Drivers may give as few as three bits of the quotient, so it stays small.
        ("remquo", Function("(remquo(x, y, &whole) - whole)", remainder_less_quotient, (-3, 3))),
        unary("rint", np.rint, WIDE),
        with_int("rootn", lambda x, n: x ** (1 / n), POSITIVE),
        unary("round", lambda x: np.trunc(x + np.copysign(0.5, x)), WIDE),
        unary("rsqrt", lambda x: 1 / np.sqrt(x), POSITIVE),
        unary("sin", np.sin, WIDE),
        storing("sincos", "second", lambda x: np.sin(x) - np.cos(x), WIDE),
        unary("sinh", np.sinh, WIDE),
        unary("sinpi", lambda x: np.sin(np.pi * x), WIDE),
        unary("sqrt", np.sqrt, POSITIVE),
        unary("tan", np.tan, WIDE),
        unary("tanh", np.tanh, (-4, 4)),
        unary("tanpi", lambda x: np.tan(np.pi * (x - np.rint(x))), WIDE),
        unary("tgamma", np.vectorize(math.gamma), (0.01, 20)),
        unary("trunc", np.trunc, WIDE),
    ]
)
# These exist for float alone, and run only when named.
NATIVE = {
    f"native_{name}": replace(FUNCTIONS[name], expression=f"native_{FUNCTIONS[name].expression}")
    for name in ["cos", "exp", "exp10", "exp2", "log", "log10", "log2", "powr", "rsqrt", "sin", "sqrt", "tan"]
}


def rate(device: Device, function: Function, type_name: str, options: str, tolerance: float) -> float:
    """Billions of calls a second, or NaN if a sum is wrong."""
    generator = np.random.default_rng(1)
    count = ITEMS + CALLS * STRIDE
    x, y = (generator.uniform(*bounds, count).astype(TYPES[type_name]) for bounds in (function.x, function.y))
    n = generator.integers(1, 21, count, dtype=np.int32) * generator.choice(np.array([-1, 1], np.int32), count)
    buffers = [*map(device.put, (x, y, n)), device.zeros(ITEMS, x.dtype)]
    macros = {"T": type_name, "CALLS": CALLS, "STRIDE": STRIDE, "EXPRESSION": function.expression}
    source = "".join(f"#define {name} {value}\n" for name, value in macros.items()) + SOURCE
    kernel = cl.Kernel(cl.Program(device.context, source).build(options), "run")
    kernel.set_args(*buffers)

    times: list[float] = []
    while len(times) < 5 or sum(times[1:]) < SECONDS_PER_FUNCTION:
        times.append(device.time(lambda: device.launch(kernel, (ITEMS,))))

    sums = device.get(buffers[-1], x.dtype)
    at = np.arange(CHECKED_ITEMS)[:, None] + np.arange(CALLS) * STRIDE
    terms = function.reference(x[at].astype(np.float64), y[at].astype(np.float64), n[at])
    is_right = np.all(abs(sums[:CHECKED_ITEMS] - terms.sum(axis=1)) <= tolerance * abs(terms).sum(axis=1))
    return ITEMS * CALLS / min(times) / 1e9 if is_right else math.nan


def measure(names: list[str], options: str) -> Rates:
    """On the driver that the environment selects."""
    warnings.simplefilter("ignore")
    device = Device(Path(__file__).parent)
    return {
        f"{name} {type_name}": rate(device, (FUNCTIONS | NATIVE)[name], type_name, options, tolerance)
        for name in names
        for type_name, tolerance in (ROUGH_TOLERANCES if name in NATIVE or options else TOLERANCES).items()
    }


def run_driver(driver: Driver, names: list[str], options: str) -> Rates:
    command = [sys.executable, __file__, "--child", "--only", ",".join(names), f"--options={options}"]
    with driver.environment() as environment:
        rates: Rates = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    return rates


def report(results: dict[str, Rates], names: list[str]) -> None:
    """Prints a Markdown table."""
    ours, *peers = results.values()
    type_names = [type_name for type_name in TYPES if any(key.endswith(type_name) for key in ours)]
    columns = [*results, "ratio"] if peers else [*results]
    print("| function |", " | ".join(f"{kind} {column}" for kind in type_names for column in columns), "|")
    print("|---|" + "--:|" * len(type_names) * len(columns))
    ratios: dict[str, dict[str, float]] = {type_name: {} for type_name in type_names}
    for name in names:
        cells = []
        for type_name in type_names:
            rates = [driver.get(f"{name} {type_name}") for driver in results.values()]
            cells += ["" if rate is None else "wrong" if math.isnan(rate) else f"{rate:.2f}" for rate in rates]
            others = [rate for rate in rates[1:] if rate and not math.isnan(rate)]
            if rates[0] and not math.isnan(rates[0]) and others:
                ratios[type_name][name] = rates[0] / max(others)
                cells.append(f"{ratios[type_name][name]:.2f}")
            elif peers:
                cells.append("")
        print(f"| {name} |", " | ".join(cells), "|")
    for type_name, by_name in ratios.items():
        if by_name:
            worst, mean = min(by_name, key=by_name.__getitem__), statistics.geometric_mean(by_name.values())
            print(f"\n{type_name}: geometric mean {mean:.2f}, lowest {by_name[worst]:.2f} ({worst})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("drivers", nargs="*", metavar="NAME[=PATH]")
    parser.add_argument("--only", default=",".join(FUNCTIONS), help="comma-separated function names, native_ ones too")
    parser.add_argument("--options", default="", help="build options; with any, float alone runs, checked loosely")
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    names = arguments.only.split(",")
    if unknown := [name for name in names if name not in FUNCTIONS | NATIVE]:
        parser.error(f"no such function: {', '.join(unknown)}")
    if arguments.child:
        print(json.dumps(measure(names, arguments.options)))
        return 0
    drivers = choose(arguments.drivers)
    results = {name: run_driver(driver, names, arguments.options) for name, driver in drivers.items()}
    report(results, names)
    return int(any(map(math.isnan, next(iter(results.values())).values())))


if __name__ == "__main__":
    sys.exit(main())
