"""What the batches share. Batch NAME is batch_NAME.py, with one function for each file in kernels/NAME/.

Such a function sets up its buffers and returns (run, check). The check follows both the first run and the last, so all
that a kernel writes must come from `Device.output`, `Device.output_image` or `Device.state`, which are reset untimed.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Job = tuple[Callable[[], None], Callable[[], object]]


@dataclass(frozen=True)
class Scale:
    """How much work to do, as a factor of the usual amount."""

    factor: float

    def __call__(self, usual: int, power: int = 1, multiple: int = 1) -> int:
        """The size to use in place of `usual`, where the work grows as the size to the `power`."""
        return max(1, round(usual * self.factor ** (1 / power) / multiple)) * multiple

    def bits(self, usual: int) -> int:
        """The same for the logarithm of a size that must be a power of two."""
        return max(1, usual + round(np.log2(self.factor)))


def close(got: np.ndarray, want: ArrayLike, tolerance: float = 1e-4) -> bool:
    return np.allclose(np.ravel(got), np.ravel(want), rtol=tolerance, atol=tolerance)


def same(got: np.ndarray, want: ArrayLike) -> bool:
    return np.array_equal(np.ravel(got), np.ravel(want))


def within(got: np.ndarray, want: ArrayLike, distance: float) -> bool:
    return np.allclose(np.ravel(got), np.ravel(want), rtol=0, atol=distance)


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def sample(size: int, count: int = 500) -> np.ndarray:
    """About `count` indices below `size`, with both ends, at an odd stride so that they meet every vector lane."""
    return np.append(np.arange(0, size - 1, size // count | 1), size - 1)


def windows(array: np.ndarray, radius: int) -> np.ndarray:
    """A view of the square around each element of a 2D array whose edges repeat."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(array, radius, "edge"), (2 * radius + 1,) * 2)
