"""`findContours`. The device traces the borders; the host only sorts the list of them into cv2's tree."""

from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cvcl.core import checks
from cvcl.core.umat import UMat
from cvcl.engine.array import Image, is_umat
from cvcl.errors import public
from cvcl.imgproc import tracing
from cvcl.imgproc.phases import as_resident, computed, handed_out, leading

__all__ = ["CHAIN_APPROX_NONE", "CHAIN_APPROX_SIMPLE", "CHAIN_APPROX_TC89_KCOS", "CHAIN_APPROX_TC89_L1"]
__all__ += ["RETR_CCOMP", "RETR_EXTERNAL", "RETR_FLOODFILL", "RETR_LIST", "RETR_TREE", "findContours"]

RETR_EXTERNAL, RETR_LIST, RETR_CCOMP, RETR_TREE, RETR_FLOODFILL = range(5)
CHAIN_APPROX_NONE, CHAIN_APPROX_SIMPLE, CHAIN_APPROX_TC89_L1, CHAIN_APPROX_TC89_KCOS = range(1, 5)

_MODES = {RETR_EXTERNAL: "RETR_EXTERNAL", RETR_LIST: "RETR_LIST", RETR_CCOMP: "RETR_CCOMP", RETR_TREE: "RETR_TREE"}
_METHODS = {CHAIN_APPROX_NONE: "CHAIN_APPROX_NONE", CHAIN_APPROX_SIMPLE: "CHAIN_APPROX_SIMPLE"}
# Rows of the directory that come down with its counts, which saves most masks a transfer.
_FIRST_ROWS = 2048

Indices: TypeAlias = NDArray[Any]


class _Contour(UMat):
    """A view of some of the points. It is filled in on first use: making thousands would outlast the tracing."""

    __slots__ = ("_among", "_index")

    _among: tuple[Image, Indices, Indices]
    _index: int

    def __getattr__(self, name: str) -> Any:
        if name not in ("_storage", "_layout", "_parent"):
            return self._missing(name)
        points, starts, lengths = self._among
        layout = points._layout.view((int(lengths[self._index]), 1, 2), (8, 8, 4), 8 * int(starts[self._index]))
        self._storage, self._layout, self._parent = points._storage, layout, None
        return getattr(self, name)


def _views(points: Image, starts: Indices, lengths: Indices) -> tuple[Image, ...]:
    views = tuple(map(object.__new__, repeat(_Contour, len(starts))))
    among = points, starts, lengths
    for index, view in enumerate(views):
        view._among, view._index = among, index
    return views


def _capacity(count: int) -> int:
    """A power of two, so that the frames of a video share their plans."""
    return max(1 << (count - 1).bit_length(), _FIRST_ROWS)


def _ends(links: Indices) -> Indices:
    """Where each chain of links ends, in an item that links to itself."""
    while ((further := links[links]) != links).any():
        links = further
    return links


def _parents(heads: Indices, left_heads: Indices) -> Indices:
    """The border left of a contour's start is its sibling if both are outer borders or both holes, else its parent."""
    ranks = np.empty(heads[-1] + 2, np.int32)
    ranks[heads], ranks[-1] = np.arange(len(heads)), -1
    left = ranks[left_heads]
    siblings = (left >= 0) & ((heads ^ left_heads) & 1 == 0)
    return left[_ends(np.where(siblings, left, np.arange(len(heads))))]


def _flat(chosen: Indices) -> tuple[Indices, Indices]:
    """As `_tree`, for contours without parents."""
    hierarchy = np.full((len(chosen), 4), -1, np.int32)
    hierarchy[1:, 1] = np.arange(len(chosen) - 1)
    hierarchy[:-1, 0] = hierarchy[1:, 1] + 1
    return chosen[::-1], hierarchy


def _tree(parents: Indices) -> tuple[Indices, Indices]:
    """cv2's order, depth first and the last found first, and each row's (next, previous, first child, parent)."""
    count = len(parents)
    # One more row, which index -1 reaches, stands for the frame.
    links = np.full((count + 1, 4), -1, np.int64)
    following, preceding, child, parent = links.T
    parent[:-1] = parents
    # Much quicker than a stable argsort.
    keys = np.sort(parent[:-1] << 32 | np.arange(count))
    families, grouped = keys >> 32, keys & 0xFFFFFFFF
    same = families[1:] == families[:-1]
    earlier, later, last = grouped[:-1][same], grouped[1:][same], np.append(~same, True)
    following[later], preceding[earlier], child[families[last]] = earlier, later, grouped[last]

    climbed = _ends(np.where((following < 0) & (parent >= 0), parent, np.arange(count + 1)))
    leaps = np.where(child >= 0, child, following[climbed])
    # The list doubles each time, and so does the length of a leap.
    order = leaps[-1:]
    while len(order) < count:
        order, leaps = np.concatenate((order, leaps[order[: count - len(order)]])), leaps[leaps]
    rank = np.full(count + 1, -1, np.int32)
    rank[order] = np.arange(count)
    return order, rank[links.take(order, axis=0)]


def _arranged(heads: Indices, left_heads: Indices, mode: int) -> tuple[Indices, Indices]:
    """The contours to return, in their order, and their hierarchy. `heads` is sorted; odd ones start holes."""
    holes = heads & 1
    if mode == RETR_LIST or not holes.any():
        return _flat(np.arange(len(heads)))
    parents = _parents(heads, left_heads)
    if mode == RETR_EXTERNAL:
        return _flat(np.flatnonzero(parents < 0))
    return _tree(parents if mode == RETR_TREE else np.where(holes, parents, -1))


@public
def findContours(
    image: Image, mode: int, method: int, contours: Any = None, hierarchy: Image | None = None, offset: Any = None
) -> tuple[tuple[Image, ...], Image]:
    """Return the borders of a mask's non-zero regions and their hierarchy, with cv2's points and order.

    The contours are views of one new array, whatever `contours` holds. It waits for the device; earlier stages fuse
    into its first kernel. The Teh-Chin methods, and int32 images of labels, are not implemented.

    >>> contours, _ = cv.findContours(np.ones((2, 3), np.uint8), cv.RETR_LIST, cv.CHAIN_APPROX_SIMPLE)
    >>> contours[0].tolist()
    [[[0, 0]], [[0, 1]], [[2, 1]], [[2, 0]]]
    """
    mode = checks.choice("mode", checks.integer("mode", mode), _MODES)
    simple = checks.choice("method", checks.integer("method", method), _METHODS) == CHAIN_APPROX_SIMPLE
    offset = (0, 0) if offset is None else checks.integers("offset", offset, 2, -(2**30), 2**30)
    as_umat = is_umat(image) or is_umat(hierarchy)
    image = as_resident("image", image, hierarchy)
    cracks = 0
    if image._layout.form.size:
        bits, before = computed(tracing.counted, (image,))
        cracks = int(leading(before, image._layout.form.rows, (1,))[0])
    if not cracks:
        return (), UMat() if as_umat else None

    places, cycles, directory = computed(tracing.traced, (bits, before), _capacity(cracks), simple)
    rows = leading(directory, 0, (_FIRST_ROWS, 4))
    count, total = rows[0, :2].tolist()
    rows = rows[1 : count + 1] if count < _FIRST_ROWS else leading(directory, 1, (count, 4))
    points = computed(tracing.points, (bits, before, places, cycles, directory), _capacity(total), simple, offset)

    heads, left_heads, starts, lengths = rows.take(rows[:, 0].argsort(), axis=0).T.copy()
    order, links = _arranged(heads, left_heads, mode)
    starts, lengths = starts[order], lengths[order]
    if as_umat:
        found = _views(points, starts, lengths)
    else:
        held = leading(points, 0, (total, 2))[:, None]
        found = tuple(
            [held[start:stop] for start, stop in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)]
        )
    return found, handed_out(links[None], as_umat, hierarchy)
