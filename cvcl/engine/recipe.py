"""What a builder made of one set of arguments, cached so that a repeated call runs no checks.

A `Recipe` keeps its numbers apart from its `Graph`, which all calls share that differ in nothing else.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.engine.graph import Kind, Stage, Value, table, varying
from cvcl.engine.layout import Form, Layout, moved_block
from cvcl.errors import error
from cvcl.runtime.memory import MAILBOX, Storage, size_class

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

Builder: TypeAlias = Callable[..., Value | tuple[Value, ...] | None]
_MAX_MODELS = 256


class Fixed:
    """A copy of an array argument that can be a cache key. Builders read it with `np.asarray`."""

    __slots__ = ("_key",)

    def __init__(self, array: Any) -> None:
        array = np.asarray(array)
        if array.dtype.kind not in "biuf":
            raise error(f"an argument is an array of {array.dtype}; expected numbers")
        self._key = (array.tobytes(), array.shape, array.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        data, shape, own = self._key
        return np.array(np.frombuffer(data, own).reshape(shape), dtype or own.newbyteorder("="))

    def __hash__(self) -> int:
        # The bytes alone may hash as 0 does, and a numpy number would then compare itself with this as an array.
        return hash(self._key[:2])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self._key == other._key

    def __repr__(self) -> str:
        return f"{self._key[2]} array {self._key[1]}"

    def as_table(self, device: Device) -> Value:
        """A `varying` table of these numbers, for a builder that does not look at them."""
        array = np.asarray(self)
        like = array.shape, array.dtype
        return varying(table(device, array), self, lambda other: other._key[0] if other._key[1:] == like else None)


def hashable(argument: Any) -> Any:
    """Turn lists into tuples and arrays into `Fixed`."""
    if isinstance(argument, (tuple, list)):
        return tuple(map(hashable, argument))
    return argument if isinstance(argument, Hashable) else Fixed(argument)


class Term(NamedTuple):
    """A `Value` less its numbers; a table has no stage. It names other values by their places in its graph."""

    stage: Stage | None
    sources: tuple[int, ...]
    tables: tuple[int, ...]
    # Packed, but for an alias.
    layout: Layout
    grid: tuple[int, ...]
    near: tuple[int, int] | None


class Graph:
    """A builder's values in a row: its `arity` inputs, then each of `terms` after those that it reads. Interned."""

    def __init__(self, arity: int, terms: tuple[Any, ...], results: tuple[Any, ...], single: bool) -> None:
        self.arity = arity
        self.terms = list(map(Term._make, terms))
        self.single = single
        self.outputs = tuple([place for place, _, _ in results])
        # How each result is written; how its caller sees it, and its size in the pool.
        self.written: list[Layout] = [written for _, written, _ in results]
        self.results = [(shown, self._size_class(place, shown.form.nbytes)) for place, _, shown in results]
        self.layouts = [term.layout for term in self.terms]
        self.grids = [term.grid for term in self.terms]
        # All that decides its kernels: graphs of other sizes have the same.
        self.structure = arity, tuple([(*term[:3], term.layout.kind) for term in self.terms]), self.outputs

    def _size_class(self, place: int, nbytes: int) -> int:
        stage = self.terms[place - self.arity].stage if place >= self.arity else None
        return MAILBOX if stage and stage.kind is Kind.REDUCTION and nbytes <= MAILBOX else size_class(nbytes)


_graph = lru_cache(256)(Graph)


class Recipe:
    """A builder's graph and numbers. For each term, `pieces` has a stage's packed args or a table's packed view."""

    __slots__ = ("graph", "pieces", "tables")

    graph: Graph
    pieces: list[bytes]
    tables: list[Storage]

    def __init__(self, build: Builder, args: tuple[Any, ...], *forms: Form | None) -> None:
        rest = build, args[1:], forms
        model = _models.get(rest)
        if model is not None and self._vary(*model, args[0]):
            return
        values = self._build(build, args, forms)
        for at, value in enumerate(values):
            if value.varies and args and value.varies[0] is args[0]:
                if len(_models) >= _MAX_MODELS:
                    _models.clear()
                table = None if value.stage else sum(each.storage is not None for each in values[:at])
                _models[rest] = self, at, table, value.varies[1]

    def _build(self, build: Builder, args: tuple[Any, ...], forms: tuple[Form | None, ...]) -> list[Value]:
        """Run the builder, and return the values that became terms."""
        inputs = [None if form is None else Value(form) for form in forms]
        places = {value: place for place, value in enumerate(filter(None, inputs))}
        arity = len(places)
        if arity > 1 and len({value.device for value in places}) > 1:
            raise error("the arrays are on different devices; expected one (move a UMat with cv.UMat(array.get()))")
        made = build(*inputs, *args)
        results = made if isinstance(made, tuple) else () if made is None else (made,)

        self.pieces, self.tables = [], []
        terms, place_of = [], places.__getitem__
        # An explicit stack: a builder may chain more stages than Python recurses.
        stack = list(reversed(results))
        while stack:
            value = stack[-1]
            if waiting := [each for each in (*value.sources, *value.tables) if each not in places]:
                stack += reversed(waiting)
            elif stack.pop() not in places:
                places[value] = len(places)
                layout = value.layout if value.layout and not value.shown else value.form.packed
                if value.storage:
                    self.tables.append(value.storage)
                self.pieces.append(value.block)
                near = value.near and (places[value.near[0]], value.near[1])
                reads = tuple(map(place_of, value.sources)), tuple(map(place_of, value.tables))
                terms.append((value.stage, *reads, layout, value.grid, near))
        outputs = [
            (places[value], (value.shown and value.layout) or value.form.packed, value.shown or value.form.packed)
            for value in results
        ]
        self.graph = _graph(arity, tuple(terms), tuple(outputs), results is not made)
        return list(places)[arity:]

    def _vary(
        self, model: Recipe, at: int, table: int | None, numbers: Callable[[Any], bytes | None], new: Any
    ) -> bool:
        """Become `model` with the numbers for another first argument, if nothing else would differ."""
        data = numbers(new)
        if data is None:
            return False
        self.graph = graph = model.graph
        self.pieces = pieces = model.pieces.copy()
        self.tables = model.tables
        if table is None:
            pieces[at] = data + pieces[at][len(data) :]
        else:
            self.tables = model.tables.copy()
            self.tables[table], offset = graph.layouts[at].form.device.transfers.constant(data)
            pieces[at] = moved_block(graph.layouts[at].block, offset)
        return True


# By all of a call but its first plain argument: a recipe that `varying` marked, the term and table, and the function.
_models: dict[tuple[Any, ...], tuple[Recipe, int, int | None, Callable[[Any], bytes | None]]] = {}
recipe_for = lru_cache(1024)(Recipe)
