"""How far a pipeline looks around each pixel, found by recording it on an image that has no pixels."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from cvcl.engine.array import Array, wrap
from cvcl.engine.dispatch import copy_of, run
from cvcl.engine.graph import BORDER_WRAP, Kind
from cvcl.engine.layout import form_of
from cvcl.engine.recipe import Term
from cvcl.engine.tape import MAX_DEPTH, Deferred, NeedsValues, Node, Ref, Tape, ref_of, state
from cvcl.engine.types import DType
from cvcl.errors import error
from cvcl.runtime import selection
from cvcl.runtime.memory import Storage, size_class


class Footprint(NamedTuple):
    """A pipeline's result, and the radius of the input pixels on which each of its pixels depends."""

    radius: int
    shape: tuple[int, ...]
    dtype: DType
    # The numbers of its point stages and the radii of its filters, to tell two recordings apart.
    numbers: tuple[Any, ...]


class _Apart(Enum):
    """A value that does not depend on the image."""

    UNIFORM = auto()
    FOREIGN = auto()


class _Launches(list[Any]):
    """Ends a recording when it needs real pixels."""

    def append(self, launch: Any) -> None:
        raise _refusal(f"it writes into part of an array, reads values midway, or chains over {MAX_DEPTH} calls")


def _refusal(reason: str) -> error:
    return error(f"the pipeline cannot be tiled: {reason}")


def footprint(body: Callable[[Any], Any], shape: tuple[int, ...], dtype: DType) -> Footprint:
    """Record `body` on a stand-in, and raise unless each pixel of its result depends only on a neighbourhood.

    A body that needs real pixels is stopped after its first launch, so try a small shape before a huge one.
    """
    form = form_of(selection.current(), shape, dtype)
    image = Storage(form.device, form.nbytes, size_class(form.nbytes))
    outer, state.tape = state.tape, Tape()
    state.tape.captured = _Launches()
    try:
        # The copy lets the body use its argument as `dst`.
        result = body(run(copy_of, (wrap(True, image, form.packed),)))
        if not isinstance(result, Array):
            kind = "a number from the whole image" if isinstance(result, Deferred) else f"a {type(result).__name__}"
            raise _refusal(f"it returns {kind}, not one image made by cvcl calls")
        if result._layout.form.shape[:2] != shape[:2] or len(result._layout.form.shape) > 3:
            raise _refusal("it changes the size or the layout of the image")
        walk = _Walk(image)
        radius = walk.of_ref(ref_of(result))
    except NeedsValues:
        raise _refusal("it reads pixels or statistics midway, or passes the image to numpy or cv2") from None
    finally:
        state.tape = outer
    if radius is _Apart.FOREIGN:
        raise _refusal("its result is not made from the image")
    made = result._layout.form
    return Footprint(0 if radius is _Apart.UNIFORM else radius, made.shape, made.dtype, tuple(walk.numbers))


class _Walk:
    def __init__(self, image: Storage) -> None:
        self.image = image
        self.numbers: list[Any] = []
        self.known: dict[tuple[Node, int], int | _Apart] = {}

    def of_ref(self, ref: Ref) -> int | _Apart:
        node, detail = ref
        if type(node) is not Node:
            # A single pixel from elsewhere can only be broadcast.
            is_pixel = detail.form.rows * detail.form.cols == 1 or not any(detail.strides[:2])
            return 0 if node is self.image else _Apart.UNIFORM if is_pixel else _Apart.FOREIGN
        return self._of_place(node, node.recipe.graph.outputs[detail])

    def _of_place(self, node: Node, place: int) -> int | _Apart:
        if (node, place) not in self.known:
            is_input = place < len(node.refs)
            self.known[node, place] = self.of_ref(node.refs[place]) if is_input else self._radius(node, place)
        return self.known[node, place]

    def _radius(self, node: Node, place: int) -> int | _Apart:
        at = place - len(node.refs)
        term, block = node.recipe.graph.terms[at], node.recipe.pieces[at]
        stage = term.stage
        if stage is None:
            return _Apart.FOREIGN
        if term.near:
            source, radius = term.near
            before = self._of_place(node, source)
            self.numbers.append((radius, block if stage.kind is Kind.STENCIL else None))
            return _Apart.FOREIGN if before is _Apart.FOREIGN else radius + (0 if before is _Apart.UNIFORM else before)
        sources = [self._of_place(node, each) for each in term.sources]
        tables = [self._of_place(node, each) for each in term.tables]
        if stage.kind in (Kind.POINT, Kind.CONSTANT):
            self.numbers.append((stage.function, block))
        if stage.kind is Kind.ALIAS and _keeps_pixels(node, term):
            return tables[0]
        if not any(isinstance(each, int) for each in (*sources, *tables)):
            moves_only = stage.kind in (Kind.POINT, Kind.CONSTANT) or stage.function == "view"
            return _Apart.UNIFORM if moves_only and _Apart.FOREIGN not in sources else _Apart.FOREIGN
        if ("BORDER", BORDER_WRAP) in stage.macros:
            raise _refusal("it uses BORDER_WRAP, which reads the far side of the image")
        if stage.kind is not Kind.POINT or any(isinstance(each, int) for each in tables):
            raise _refusal(f"its stage {stage.function!r} moves pixels, or reads pixels at any distance")
        if _Apart.FOREIGN in sources:
            raise _refusal("it combines the image with another array, which would need tiling too")
        return max(each for each in sources if isinstance(each, int))


def _keeps_pixels(node: Node, alias: Term) -> bool:
    """Whether an alias only gives its source another dtype or shape of the same pixels."""
    graph, (place,) = node.recipe.graph, alias.tables
    if place >= graph.arity:
        layout = graph.layouts[place - graph.arity]
    else:
        source, detail = node.refs[place]
        layout = source.recipe.graph.written[detail] if type(source) is Node else detail
    return alias.layout.contiguous and alias.layout.form.sides == layout.form.sides
