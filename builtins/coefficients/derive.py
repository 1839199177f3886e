"""Derives the math library's constants and polynomials and writes cl/math/coefficients.h.

Needs mpmath. Run it after changing an interval or a degree, and commit the header.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mpmath import mp
from remez import Curve, Real, Sample, grid, minimax, rounded

HEADER = Path(__file__).resolve().parent.parent / "cl" / "math" / "coefficients.h"
TURN_WORDS = 20
STIRLING_START = 4


@dataclass(frozen=True)
class Format:
    bits: int
    exponent_bits: int
    suffix: str

    def pick(self, for_float: Real, for_double: Real) -> Real:
        return for_float if self == FLOAT else for_double

    def literal(self, value: Real) -> str:
        digits, exponent = float(rounded(mp.mpf(value), self.bits)).hex().split("p")
        return f"{digits.rstrip('0').rstrip('.')}p{exponent}{self.suffix}"


FLOAT = Format(24, 8, "f")
DOUBLE = Format(53, 11, "")


@dataclass(frozen=True)
class Approximation:
    """Becomes the macro NAME(x), or NAME_NUMERATOR(x) and NAME_DENOMINATOR(x)."""

    name: str
    meaning: str
    curve: Curve
    # What an error in the curve adds to the relative error of the function that uses it. If None, 1 / curve.
    weight: Curve | None
    places: Sequence[Real]
    degree: int
    denominator_degree: int = 0
    fixed: Sequence[Real] = ()


def around_zero(reach: Real) -> list[Real]:
    return grid(-reach, reach)


def squares_to(reach: Real) -> list[Real]:
    return grid(0, mp.mpf(reach) ** 2)


def widening_to(high: Real) -> list[Real]:
    """A grid from zero that thins out, for curves that flatten."""
    return [mp.expm1(place) for place in grid(0, mp.log1p(high))]


def of_root(function: Curve) -> Curve:
    return lambda square: function(mp.sqrt(square))


def odd_tail(name: str, spelling: str, function: Curve, reach: Real, degree: int, slope: Real = 1) -> Approximation:
    """The polynomial P in function(r) = slope r + r^3 P(r^2)."""
    return Approximation(
        name,
        f"({spelling} - its first term) / r^3 of x = r^2",
        of_root(lambda r: (function(r) - slope * r) / r**3),
        of_root(lambda r: r**3 / function(r)),
        squares_to(reach),
        degree,
    )


def even_tail(name: str, spelling: str, function: Curve, reach: Real, degree: int) -> Approximation:
    """The polynomial P in function(r) = 1 + r^2 P(r^2)."""
    return Approximation(
        name,
        f"({spelling} - 1) / r^2 of x = r^2",
        of_root(lambda r: (function(r) - 1) / r**2),
        of_root(lambda r: r**2 / function(r)),
        squares_to(reach),
        degree,
    )


def odd_ratio(
    name: str,
    spelling: str,
    function: Curve,
    places: Sequence[Real],
    degree: int,
    denominator_degree: int = 0,
    fixed: Sequence[Real] = (),
) -> Approximation:
    """The polynomial or rational function R in function(r) = r R(r^2)."""
    curve = of_root(lambda r: function(r) / r)
    return Approximation(name, f"{spelling} / r of x = r^2", curve, None, places, degree, denominator_degree, fixed)


def exponential_tail(name: str, base: Real, spelling: str, places: Sequence[Real], degree: int) -> Approximation:
    """The polynomial P in base^x = 1 + x P(x). Results below 1 have half the ulp, so their errors count double."""
    return Approximation(
        name,
        f"({spelling}^x - 1) / x",
        lambda x: (base**x - 1) / x,
        lambda x: abs(x) if x < 0 else x / 2,
        places,
        degree,
    )


def log_of_ratio(r: Real) -> Real:
    return 2 * mp.atanh(r)


def log2_of_ratio(r: Real) -> Real:
    return log_of_ratio(r) / mp.ln2


def approximations(form: Format) -> Iterator[Approximation]:
    pick = form.pick
    # An argument's multiple is found in working precision, so the remainder can be a little over half a step.
    half_octave = mp.mpf("0.5001")
    exp_reach = half_octave * mp.ln2
    yield exponential_tail("EXP_TAIL", mp.e, "e", around_zero(exp_reach), pick(4, 9))
    yield exponential_tail("EXP2_TAIL", 2, "2", around_zero(half_octave), pick(4, 9))
    yield exponential_tail("EXP10_TAIL", 10, "10", around_zero(half_octave * mp.log10(2)), pick(5, 9))
    yield Approximation(
        "EXPM1_TAIL",
        "(e^x - 1 - x) / x^2",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / abs(mp.expm1(x)),
        around_zero(exp_reach),
        pick(4, 9),
    )
    yield odd_tail("SINH_TAIL", "sinh r", mp.sinh, exp_reach, pick(1, 4))
    yield even_tail("COSH_TAIL", "cosh r", mp.cosh, exp_reach, pick(2, 4))
    yield odd_tail("TANH_TAIL", "tanh r", mp.tanh, exp_reach / 2, pick(1, 5))

    yield odd_tail("LOG_TAIL", "2 atanh r", log_of_ratio, 0.2, pick(2, 6), slope=2)
    slope = 2 / mp.ln2
    yield odd_tail("LOG2_TAIL", "2 atanh r / ln 2", log2_of_ratio, pick(0.1716, 0.1032), pick(2, 5), slope)
    yield Approximation(
        "CBRT_TAIL",
        "((1 - x)^(-2/3) - 1) / x",
        lambda x: (mp.cbrt(1 - x) ** -2 - 1) / x,
        abs,
        around_zero(0.104),
        pick(4, 11),
    )

    slack = pick(0.012, 0.0002)
    yield odd_tail("SIN_TAIL", "sin r", mp.sin, mp.pi / 2 + slack, pick(3, 7))
    yield odd_tail("QUADRANT_SIN_TAIL", "sin r", mp.sin, mp.pi / 4 + slack, pick(2, 5))
    yield even_tail("QUADRANT_COS_TAIL", "cos r", mp.cos, mp.pi / 4 + slack, pick(2, 5))
    yield odd_ratio("TAN", "tan r", mp.tan, squares_to(mp.pi / 4 + slack), pick(1, 3), pick(2, 3), fixed=[1])
    yield odd_ratio("SINPI", "sin(pi r)", mp.sinpi, squares_to(0.5), pick(4, 8))
    yield odd_tail("TANPI_TAIL", "tan(pi r)", lambda r: mp.tan(mp.pi * r), 0.25, pick(5, 13), mp.pi)
    yield odd_tail("ASIN_TAIL", "asin r", mp.asin, 0.5, pick(4, 11))
    yield odd_tail("ATAN_TAIL", "atan r", mp.atan, 0.41422, pick(3, 9))

    yield odd_ratio("ERF", "erf r", mp.erf, widening_to(erf_limit(form) ** 2), pick(5, 12), pick(5, 12))
    yield Approximation(
        "ERFC",
        "erfc(x) e^(x^2)",
        lambda x: mp.erfc(x) * mp.exp(x**2),
        None,
        widening_to(erfc_limit(form)),
        pick(4, 9),
        pick(4, 10),
        fixed=[1],
    )
    yield Approximation(
        "GAMMA",
        "gamma(1 + x) e^x / (1 + x)^(x + 1/2)",
        lambda x: mp.gamma(1 + x) * mp.exp(x) / (1 + x) ** (x + 0.5),
        None,
        widening_to(gamma_limit(form)),
        pick(3, 7),
        pick(3, 7),
        fixed=[1],
    )
    yield Approximation(
        "LGAMMA",
        "lgamma(1 + x) / (x (x - 1))",
        lambda x: mp.loggamma(1 + x) / (x * (x - 1)),
        None,
        grid(0, STIRLING_START - 1),
        pick(3, 8),
        pick(3, 7),
    )
    yield Approximation(
        "STIRLING_TAIL",
        "(lgamma(1 / r) - Stirling's first terms) / r of x = r^2",
        of_root(lambda r: (mp.loggamma(1 / r) - (1 / r - 0.5) * (-mp.log(r) - 1) - stirling_constant()) / r),
        of_root(lambda r: r / mp.loggamma(1 / r)),
        squares_to(mp.one / STIRLING_START),
        pick(1, 6),
    )
    if form == FLOAT:
        yield from quick_approximations()


def quick_approximations() -> Iterator[Approximation]:
    """For native_, half_ and relaxed functions."""
    yield exponential_tail("QUICK_EXP2_TAIL", 2, "2", grid(0, 1), 4)
    # The relaxed limit near 1 is on the absolute error.
    yield replace(odd_ratio("QUICK_LOG2", "2 atanh r / ln 2", log2_of_ratio, squares_to(0.1716), 2), weight=mp.sqrt)
    yield odd_ratio("QUICK_SINPI", "sin(pi r)", mp.sinpi, squares_to(0.5), 3)
    yield replace(even_tail("QUICK_COSPI_TAIL", "cos(pi r)", mp.cospi, 0.5, 3), weight=abs)
    yield odd_ratio("QUICK_ATAN", "atan r", mp.atan, squares_to(1), 4, fixed=[1])
    yield Approximation(
        "QUICK_ACOS", "acos(x) / sqrt(1 - x)", lambda x: mp.acos(x) / mp.sqrt(1 - x), None, grid(0, 1), 4
    )


def stirling_constant() -> Real:
    return (mp.log(2 * mp.pi) - 1) / 2


def erf_limit(form: Format) -> Real:
    """Where erf rounds to 1."""
    return mp.erfinv(1 - mp.ldexp(1, -form.bits - 1))


def erfc_limit(form: Format) -> Real:
    """Past where erfc rounds to 0."""
    return form.pick(10.125, 27.25)


def gamma_limit(form: Format) -> Real:
    """Past where gamma(x) overflows and gamma(-x) rounds to 0."""
    return form.pick(44, 186)


def parts(name: str, value: Real, widths: dict[str, int]) -> Iterator[tuple[str, Real]]:
    """Splits a value into a sum. A short part has exact products with exponents, and leaves a positive rest."""
    for suffix, bits in widths.items():
        part = mp.mpf(value, prec=bits, rounding="d" if suffix == "SHORT" else "n")
        yield f"{name}_{suffix}", part
        value -= part


def constants(form: Format) -> Iterator[tuple[str, Real]]:
    full = {"HIGH": form.bits, "LOW": form.bits}
    short = {"SHORT": form.bits - form.exponent_bits - 1, "REST": form.bits}
    yield from {
        "PI": mp.pi,
        "INVERSE_PI": 1 / mp.pi,
        "TAN_EIGHTH_PI": mp.tan(mp.pi / 8),
        "SQRT_HALF": mp.sqrt(0.5),
        "LN_2": mp.ln2,
        "LOG2_E": 1 / mp.ln2,
        "LOG2_10": mp.log(10, 2),
        "LOG10_E": mp.log10(mp.e),
        "LOG10_2": mp.log10(2),
        "ERF_LIMIT": erf_limit(form),
        "ERFC_LIMIT": erfc_limit(form),
        "GAMMA_LIMIT": gamma_limit(form),
        "STIRLING_START": STIRLING_START,
        "STIRLING_CONSTANT": stirling_constant(),
    }.items()
    yield from parts("PI", mp.pi, {"HIGH": form.bits, "MIDDLE": form.bits, "LOW": form.bits})
    yield from parts("LOG2_E", 1 / mp.ln2, full)
    yield from parts("LN_2", mp.ln2, short)
    yield from parts("LOG10_2", mp.log10(2), short)
    if form == DOUBLE:
        yield from parts("LOG2_THREE_HALVES", mp.log(1.5, 2), short)


def polynomial(name: str, coefficients: Sequence[Real], form: Format) -> Iterator[str]:
    highest, *others = (form.literal(value) for value in reversed(coefficients))
    yield f"#define {name}(x) {'MAD(' * len(others)}{highest}, \\"
    yield from (f"    x, {value}), \\" for value in others[:-1])
    yield f"    x, {others[-1]})"


def macros(wanted: Approximation, form: Format) -> list[str]:
    values = [wanted.curve(place) for place in wanted.places]
    samples = [
        Sample(place, value, wanted.weight(place) if wanted.weight else 1 / value)
        for place, value in zip(wanted.places, values, strict=True)
    ]
    fit = minimax(samples, wanted.fixed, wanted.degree, wanted.denominator_degree, form.bits)
    error = float(mp.ldexp(fit.worst(samples), form.bits))
    interval = f"[{round(float(wanted.places[0]), 3):g}, {float(wanted.places[-1]):.3g}]"
    lines = ["", f"// {wanted.meaning}, on {interval}. Adds at most {error:.2f} ulp."]
    if not wanted.denominator_degree:
        return [*lines, *polynomial(wanted.name, fit.numerator, form)]
    return [
        *lines,
        *polynomial(f"{wanted.name}_NUMERATOR", fit.numerator, form),
        *polynomial(f"{wanted.name}_DENOMINATOR", fit.denominator, form),
    ]


def section(form: Format) -> Iterator[str]:
    yield ""
    yield from (f"#define {name} ({form.literal(value)})" for name, value in constants(form))
    for wanted in approximations(form):
        yield from macros(wanted, form)
    yield ""


def turn_bits() -> Iterator[str]:
    """The binary digits of 1 / (2 pi), enough for the largest double, after a word of zeros for small exponents."""
    with mp.workprec(64 * (TURN_WORDS + 2)):
        digits = int(mp.ldexp(1 / (2 * mp.pi), 64 * (TURN_WORDS - 1)))
    words = [f"0x{digits >> 64 * index & 2**64 - 1:016x}UL" for index in reversed(range(TURN_WORDS))]
    yield "// The binary digits of 1 / (2 pi), with the point after the first word."
    yield "#define TURNS_PER_RADIAN_WORDS \\"
    yield ", \\\n".join("    " + ", ".join(words[start : start + 4]) for start in range(0, TURN_WORDS, 4))
    yield from (
        f"#define {name} ({DOUBLE.literal(value)})" for name, value in parts("TURN", 2 * mp.pi, {"HIGH": 53, "LOW": 53})
    )


def main() -> None:
    mp.prec = 320
    lines = [
        "// Constants and minimax polynomials. Written by builtins/coefficients/derive.py: edit that, not this.",
        "",
        *turn_bits(),
        "",
        "#if REAL_BITS == 32",
        *section(FLOAT),
        "#else",
        *section(DOUBLE),
        "#endif",
    ]
    HEADER.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
