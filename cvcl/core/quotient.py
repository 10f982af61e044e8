"""Division by a number that a kernel learns only at launch."""

import numpy as np
from numpy.typing import NDArray


def divisors(**numbers: int) -> dict[str, NDArray[np.uint32]]:
    """For each number, the argument `by_<name>` with which a kernel's QUOTIENT divides by it."""
    args = {}
    for name, number in numbers.items():
        shift = (number - 1).bit_length()
        args[f"by_{name}"] = np.array([-(-(1 << 31 + shift) // number), shift], np.uint32)
    return args
