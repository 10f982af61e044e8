"""The two ends of a matrix product: its operands, and what becomes of its sums."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cvcl.core import checks
from cvcl.core.matmul_tiles import Tile
from cvcl.core.quotient import divisors
from cvcl.engine import types
from cvcl.engine.graph import Args, Macros, Tables, Value, whole
from cvcl.engine.schedule import floor_power_of_two
from cvcl.engine.types import DType


class Matrix(NamedTuple):
    """An operand: one channel, with the matrices of a batch one below the other."""

    value: Value
    transposed: bool = False


class Epilogue(NamedTuple):
    """What kernels/core/epilogue.cl does to a result: add its channel's bias, then keep it within limits."""

    bias: Value | None = None
    limits: Mapping[str, int] = {}

    @property
    def tables(self) -> dict[str, Value]:
        return {} if self.bias is None else {"bias": self.bias}


PLAIN = Epilogue()


class Result(NamedTuple):
    """Where a kernel's sums go, and what happens to them on the way."""

    shape: tuple[int, ...]
    dtype: DType
    batches: int
    a_batches: int
    m: int
    n: int
    width: int
    alpha: float = 1
    c: Matrix | None = None
    beta: float = 0
    epilogue: Epilogue = PLAIN

    def by(
        self,
        function: str,
        sources: list[Value],
        groups: int,
        group: int,
        macros: Macros,
        args: Args,
        tables: Tables,
        rereads: int = 1,
        reach: int = 16,
    ) -> Value:
        """The result, as a kernel that ends in kernels/core/gemm_emit.cl writes it."""
        work = types.float_for(self.dtype)
        own: dict[str, Any] = {"WORK_T": work, "STORE_N": 1, "SCALED": self.alpha != 1, "FOLDED": self.width != self.n}
        if self.c is not None:
            own |= {"ADDEND": f"SRC{len(sources) or ''}", "C_TRANSPOSED": self.c.transposed}
            sources = [*sources, self.c.value]
        numbers = {name: getattr(self, name) for name in ("batches", "a_batches", "m", "n", "width")}
        numbers |= {"alpha": checks.cast(self.alpha, work), "beta": checks.cast(self.beta, work)}
        numbers |= divisors(width=self.width) | {"image_step": np.int64(self.batches * self.m * self.width)}
        return whole(
            function,
            *sources,
            shape=self.shape,
            dtype=self.dtype,
            grid=(groups * group,),
            group=(group,),
            macros={**own, **self.epilogue.limits, **macros},
            args={**numbers, **args},
            tables={**tables, **self.epilogue.tables},
            rereads=rereads,
            reach=reach,
        )

    def tiled(self, tile: Tile, k: int, part_k: int) -> tuple[int, Args]:
        """The work-groups that these tiles take, and the numbers from which each finds its `Share`."""
        down, across = -(-self.m // tile.rows), -(-self.n // tile.cols)
        args: Args = {"k": k, "part_k": part_k, "down": down, "across": across}
        groups = down * across * self.batches * -(-k // part_k)
        return groups, {**args, **divisors(down=down, across=across, batches=self.batches)}

    def split(self, parts: int) -> "Result":
        """Where the sums go if the terms are split into parts, which `joined` then adds."""
        if parts == 1:
            return self
        shape = (parts * self.batches * self.m, self.n)
        return Result(shape, types.float_for(self.dtype), self.batches, self.a_batches, self.m, self.n, self.n)

    def joined(self, sums: Value, parts: int) -> Value:
        if parts == 1:
            return sums
        # Few results need all compute units, and many need large groups to keep memory busy.
        count, device = sums.size // parts, sums.device
        group = min(64 if count < 1024 * device.compute_units else 256, device.max_group)
        macros, args = {"AT_ONCE": min(floor_power_of_two(parts), 16)}, {"parts": parts}
        return self.by("core/gemm.cl:gemm_total", [], -(-count // group), group, macros, args, {"parts": sums})


def parts_of(k: int, wanted: int, unit: int) -> tuple[int, int]:
    """Up to `wanted` parts of k terms, and the terms in each, a multiple of `unit`."""
    part_k = -(-k // (wanted * unit)) * unit
    return -(-k // part_k), part_k
