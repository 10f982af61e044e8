"""What a builder made of one set of arguments, cached so that a repeated call runs no checks."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.graph import Kind, Value
from cvcl.engine.layout import Form, Layout
from cvcl.errors import error
from cvcl.runtime.memory import MAILBOX, size_class

Builder: TypeAlias = Callable[..., Value | tuple[Value, ...] | None]


class Fixed:
    """A copy of an array argument that can be a cache key. Builders read it with `np.asarray`."""

    def __init__(self, array: Any) -> None:
        array = np.asarray(array)
        if array.dtype.kind not in "biuf":
            raise error(f"an argument is an array of {array.dtype}; expected numbers")
        self._key = (array.tobytes(), array.shape, array.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        data, shape, own = self._key
        return np.array(np.frombuffer(data, own).reshape(shape), dtype or own.newbyteorder("="))

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self._key == other._key

    def __repr__(self) -> str:
        return f"{self._key[2]} array {self._key[1]}"


def hashable(argument: Any) -> Any:
    """Turn lists into tuples and arrays into `Fixed`."""
    if isinstance(argument, (tuple, list)):
        return tuple(map(hashable, argument))
    return argument if isinstance(argument, Hashable) else Fixed(argument)


class Recipe:
    """A builder's graph in a row: first its inputs, then each value after those that it reads."""

    def __init__(self, build: Builder, args: tuple[Any, ...], *forms: Form | None) -> None:
        inputs = [None if form is None else Value(form) for form in forms]
        self.values = [value for value in inputs if value is not None]
        self.arity = len(self.values)
        if len({value.device for value in self.values}) > 1:
            raise error("the arrays are on different devices; expected one (move a UMat with cv.UMat(array.get()))")
        made = build(*inputs, *args)
        self.single = not isinstance(made, tuple)
        results = made if isinstance(made, tuple) else () if made is None else (made,)

        places = {value: place for place, value in enumerate(self.values)}
        # An explicit stack: a builder may chain more stages than Python recurses.
        stack = list(reversed(results))
        while stack:
            value = stack[-1]
            if waiting := [each for each in (*value.sources, *value.tables) if each not in places]:
                stack += reversed(waiting)
            elif stack.pop() not in places:
                places[value] = len(self.values)
                self.values.append(value)
        self.wiring = [
            (value, [places[each] for each in value.sources], [places[each] for each in value.tables])
            for value in self.values[self.arity :]
        ]
        self.outputs = [places[value] for value in results]
        # How each result is written, and how its caller sees it.
        self.written: list[Layout] = [(value.shown and value.layout) or value.form.packed for value in results]
        self.shown: list[Layout] = [value.shown or value.form.packed for value in results]
        self.results = [(shown, _size_class(value)) for shown, value in zip(self.shown, results, strict=True)]


def _size_class(value: Value) -> int:
    is_total = value.stage is not None and value.stage.kind is Kind.REDUCTION
    return MAILBOX if is_total and value.form.nbytes <= MAILBOX else size_class(value.form.nbytes)


recipe_for = lru_cache(2048)(Recipe)
