"""Fourier transforms along one axis, of any length, as chains of kernels.

A line that fits local memory takes one kernel. A longer one takes a kernel for each of a few factors of its length.
Large prime factors become a convolution of a convenient length (Bluestein's method): within one of those kernels if
that fits, and otherwise of the whole line.
"""

import bisect
import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cvcl.core.fft_kernels import WORD_BYTES, GroupKernel, LaneKernel, kernel_for, pairs, roots
from cvcl.engine.graph import Value, whole
from cvcl.engine.layout import MAX_EXTENT
from cvcl.errors import error

_FINE_BITS = 10


class Strips(NamedTuple):
    """Complex numbers between two kernels, in strips of `strip` columns (0: plain rows) that are `step` apart."""

    value: Value
    rows: int
    strip: int
    step: int


@dataclass(frozen=True)
class Reader:
    """Where lines come from. `name` picks a branch of `fetch` in kernels/core/fourier/ends.cl."""

    name: str
    source: Value | Strips
    conjugate: bool = False
    # A factor for each element, applied after conjugation.
    weights: NDArray[Any] | None = None


@dataclass(frozen=True)
class Writer:
    """Where lines go: an array of this `shape`, or with `between`, `Strips` of (rows, cols). `name` picks in `put`."""

    name: str
    shape: tuple[int, ...]
    between: bool = False
    gain: float = 1
    conjugate: bool = False
    # A factor for each element, applied before conjugation.
    weights: NDArray[Any] | None = None


@cache
def smooth_lengths() -> list[int]:
    """The numbers below 2^31 that have no prime factor above 5, in order."""
    odd = [3**threes * 5**fives for threes in range(20) for fives in range(14)]
    return sorted(each << twos for each in odd for twos in range(31) if each << twos < 2**31)


def smooth_from(length: int) -> list[int]:
    return smooth_lengths()[bisect.bisect_left(smooth_lengths(), length) :]


def _primes(kernel: LaneKernel | GroupKernel, length: int) -> tuple[list[int], int]:
    """The prime factors that the kernel has butterflies for, largest first, and the product of the others."""
    primes = []
    for prime in reversed(kernel.primes):
        while length % prime == 0:
            primes.append(prime)
            length //= prime
    return primes, length


def _factors(kernel: LaneKernel | GroupKernel, length: int, columns: bool) -> list[int] | None:
    """Lengths that fit the kernel and multiply to `length`: few, and alike unless the kernel prefers others.

    None if a prime is too large.
    """
    primes, rough = _primes(kernel, length)
    if rough > 1:
        return None
    if kernel.fits(length, columns):
        return [length]
    for last in kernel.last_factors:
        if length % last == 0 and kernel.fits(length // last, True):
            return [length // last, last]
    for count in range(2, len(primes) + 1):
        factors = [1] * count
        for prime in primes:
            factors[factors.index(min(factors))] *= prime
        if all(kernel.fits(each, True) for each in factors):
            return factors
    return None


def _padded_length(length: int) -> int:
    """A quick length for the convolution. Few are chosen from, so that nearby lengths share their kernels."""
    least = 2 * length - 2
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9))


def _convolution(reader: Reader, writer: Writer, length: int, parts: int) -> tuple[Reader, Writer, NDArray[Any]]:
    """The ends and the response that make a convolution transform `parts` pieces of this length.

    As in a line's first step, pieces are read interleaved and written one after the other.
    """
    padded, chirp = _padded_length(length), roots(np.arange(length, dtype=np.int64) ** 2, 2 * length)
    taps = np.zeros(padded, np.complex128)
    taps[:length] = chirp.conj()
    taps[padded - length + 1 :] = taps[length - 1 : 0 : -1]
    before, after = np.repeat(chirp, parts), np.tile(chirp, parts)
    reader = replace(reader, weights=before if reader.weights is None else before * reader.weights)
    after = after if writer.weights is None else after * writer.weights
    # The way back is a forward transform between two conjugations.
    writer = replace(writer, weights=after.conj(), conjugate=not writer.conjugate)
    return reader, writer, np.fft.fft(taps).conj() / padded


def transformed(
    reader: Reader, writer: Writer, length: int, lines: int, columns: bool = False, count: int = 0, kept: int = 0
) -> Any:
    """The forward transform of `lines` rows or columns: a `Value`, or `Strips` if the writer says `between`.

    With `count`, only so many elements of a line are read and the rest are zero. With `kept`, only so many are written.
    """
    count, kept = count or length, kept or length
    like = reader.source.value if isinstance(reader.source, Strips) else reader.source
    kernel = kernel_for(like.device, like.dtype)
    job = _Job(kernel, lines, columns)
    if factors := _factors(kernel, length, columns):
        return job.chain(reader, writer, factors, count, kept)
    padded, rough = _padded_length(length), _primes(kernel, length)[1]
    if kernel.convolves(padded, columns):
        return job.chain(reader, writer, [length], count, kept)
    is_a_step = 1 < rough < length and kernel.convolves(_padded_length(rough), True)
    if is_a_step and (factors := _factors(kernel, length // rough, True)):
        return job.chain(reader, writer, [rough, *factors], count, kept)

    limit = min(MAX_EXTENT, like.device.max_buffer) // (2 * like.dtype.itemsize)
    if padded > limit:
        raise error(f"a length of {length:,} has a large prime factor and needs {padded:,}; the limit is {limit:,}")
    reader, writer, response = _convolution(reader, writer, length, 1)
    factors = _factors(kernel, padded, columns)
    assert factors
    spectrum = job.chain(reader, job.between(padded), factors, count, padded)
    return job.chain(Reader("buffer", spectrum, True, response), writer, factors, padded, kept)


@dataclass(frozen=True)
class _Job:
    kernel: LaneKernel | GroupKernel
    lines: int
    columns: bool

    def between(self, length: int) -> Writer:
        return Writer("complex", (length, self.lines) if self.columns else (self.lines, length), between=True)

    def chain(self, reader: Reader, writer: Writer, factors: list[int], count: int, kept: int) -> Any:
        """Transform lines of `count` elements padded with zeros to the factors' product, and write the first `kept`."""
        length, done = math.prod(factors), 1
        for factor in factors[:-1]:
            reader = Reader("buffer", self.step(reader, self.between(length), length, factor, done, count, length))
            done, count = done * factor, length
        return self.step(reader, writer, length, factors[-1], done, count, kept)

    def step(self, reader: Reader, writer: Writer, length: int, factor: int, done: int, count: int, kept: int) -> Any:
        """One kernel: the step of `factor` after steps that multiply to `done`. Only a first step may be rough."""
        dtype, parts, source = self.kernel.dtype, length // factor, reader.source
        response, span = None, factor
        if _primes(self.kernel, factor)[1] > 1:
            reader, writer, response = _convolution(reader, writer, factor, parts)
            span = len(response)
        across, turning = self.columns or parts > 1, parts > 1 and done == 1 and not self.columns
        setup = self.kernel.setup(span, across, response is not None, isinstance(source, Strips), turning)
        named = {"before": reader.weights, "after": writer.weights, "filter": response}
        if done > 1:
            named["coarse"] = roots(np.arange(0, done * factor, 1 << _FINE_BITS), done * factor)
            named["fine"] = roots(np.arange(1 << _FINE_BITS), done * factor) - 1
            if isinstance(self.kernel, LaneKernel) and not self.columns:
                named["spread"] = roots(np.outer(np.arange(factor), np.arange(setup.tile)), done * factor)
        tables = setup.tables | {name: pairs(each, dtype) for name, each in named.items() if each is not None}
        held = source if isinstance(source, Strips) else Strips(source, 0, 0, 0)
        if held is source:
            tables["held"] = held.value

        shape, strip, step = writer.shape, 0, writer.shape[1]
        if writer.between:
            rows, cols = shape
            strip = self.kernel.strip(rows)
            # A split line's steps have wide tiles, which do better with plain rows.
            strip *= cols >= 4 * strip and parts == 1
            if self.columns and setup.tile * 2 * dtype.itemsize < WORD_BYTES:
                # So narrow a tile only fills whole words with several of its rows.
                strip = min(strip, setup.tile)
            # An odd number of cache lines between strips keeps them from all sharing one set.
            step = (rows | 1 if rows > 16 else rows) * strip or cols
            shape = (-(-cols // strip), step, 2) if strip else (rows, cols, 2)

        macros = setup.macros | {f"READ_{reader.name}": 1, f"WRITE_{writer.name}": 1, "FINE_BITS": _FINE_BITS}
        macros |= {"COLUMNS": self.columns, "SPLIT": parts > 1, "PADDED": count < span * parts, "CUT": kept < length}
        macros |= {"HELD_STRIP": held.strip, "DST_STRIP": strip}
        macros["INDEX_T"] = "int" if max(math.prod(shape), held.value.size) < 2**31 else "long"
        args = setup.args | {"lines": self.lines, "parts": parts, "done": done, "count": count, "kept": kept}
        args |= {"factor": factor, "height": held.rows, "held_step": held.step, "dst_step": step}
        args["sign"] = dtype.type(-1 if reader.conjugate else 1)
        args["gain"] = np.array([writer.gain, -writer.gain if writer.conjugate else writer.gain], dtype)
        value = whole(
            setup.function,
            *(() if held is source else (held.value,)),
            shape=shape,
            dtype=dtype,
            grid=(-(-self.lines * parts // setup.tile) * setup.sharers * setup.group,),
            group=(setup.group,),
            macros=macros,
            args=args,
            tables=tables,
            reach=setup.reach,
        )
        return Strips(value, writer.shape[0], strip, step) if writer.between else value
