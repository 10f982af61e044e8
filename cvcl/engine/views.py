"""Crops, flips, transposes, broadcasts and channel slices of values that are not stored yet."""

from __future__ import annotations

from cvcl.engine.graph import Value, gather, point, shape_with, shown_as
from cvcl.engine.layout import Layout

Step = tuple[int, int]


def pick_channels(source: Value, cn: int, first: int, step: int = 1) -> Value:
    """Channels `first`, `first + step`, ... of each pixel."""
    macros = {"FIRST": first, "STEP": step}
    return point("engine/view.cl:pick", source, dtype=source.dtype, cn=cn, macros=macros, cost=0)


def remapped(source: Value, shape: tuple[int, ...], origin: Step, across: Step = (1, 0), down: Step = (0, 1)) -> Value:
    """The image whose pixel (x, y) is the source's at `origin + x * across + y * down`; all must lie inside it."""
    direction = across[0] if across in ((1, 0), (-1, 0)) else 0
    numbers = zip(("x0", "y0", "xx", "yx", "xy", "yy"), (*origin, *across, *down), strict=True)
    return gather(
        "engine/view.cl:view",
        source,
        shape=shape,
        dtype=source.dtype,
        macros={"DIRECTION": direction},
        turns=across[0] == 0 and across[1] != 0,
        args=dict(numbers),
        has_run=bool(direction),
        cost=0,
    )


def view_of(source: Value, stored: Layout, wanted: Layout) -> Value | None:
    """What `wanted` would show if `source` were stored as `stored`; None unless it maps axes onto axes."""
    sizes = (source.cols, source.rows, source.cn)
    steps = (stored.xstep, stored.ystep, stored.cstep)
    order = sorted((axis for axis in range(3) if sizes[axis] > 1), key=lambda axis: -steps[axis])
    form = wanted.form
    if len(wanted.axes) > 1 or form.dtype != source.dtype or not form.size:
        return None

    origin, rest = [0, 0, 0], wanted.offset
    for axis in order:
        origin[axis], rest = divmod(rest, steps[axis])
    moves = []
    low, high = origin.copy(), origin.copy()
    for size, stride in ((form.cols, wanted.xstep), (form.rows, wanted.ystep), (form.cn, wanted.cstep)):
        move = [0, 0, 0]
        if size > 1 and stride:
            axis = next(axis for axis in order if stride % steps[axis] == 0)
            move[axis] = stride // steps[axis]
            (high if stride > 0 else low)[axis] += move[axis] * (size - 1)
        moves.append(move)
    across, down, deep = moves
    if across[2] or down[2] or deep[0] or deep[1] or min(low) < 0 or any(map(int.__ge__, high, sizes)):
        return None

    if form.cn != source.cn or origin[2] or (form.cn > 1 and deep[2] != 1):
        source = pick_channels(source, form.cn, origin[2], deep[2])
    across = across if form.cols > 1 else [1, 0]
    down = down if form.rows > 1 else [0, 1]
    geometry = (origin[0], origin[1]), (across[0], across[1]), (down[0], down[1])
    if geometry != ((0, 0), (1, 0), (0, 1)) or (form.cols, form.rows) != sizes[:2]:
        return remapped(source, form.shape, *geometry)
    return shown_as(source, shape_with(source, form.cn))
