"""`connectedComponents`, with and without statistics."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from cvcl.core import checks
from cvcl.core.depths import CV_32S, dtype_for
from cvcl.core.scan import capacity_for, prefix_sums
from cvcl.engine import types
from cvcl.engine.array import Image, is_umat, wrap
from cvcl.engine.dispatch import run
from cvcl.engine.graph import Value, gather, whole
from cvcl.engine.layout import form_of
from cvcl.engine.pixels import download
from cvcl.engine.schedule import schedule_for
from cvcl.engine.types import DType
from cvcl.errors import bad, error, public
from cvcl.imgproc.bitmask import bit_counts, checked_mask
from cvcl.imgproc.labelling import COUNT_PLANE, Forest
from cvcl.imgproc.phases import as_resident, cleared, computed, handed_out, leading

__all__ = ["CCL_BBDT", "CCL_BOLELLI", "CCL_DEFAULT", "CCL_GRANA", "CCL_SAUF", "CCL_SPAGHETTI", "CCL_WU"]
__all__ += ["CC_STAT_AREA", "CC_STAT_HEIGHT", "CC_STAT_LEFT", "CC_STAT_MAX", "CC_STAT_TOP", "CC_STAT_WIDTH"]
__all__ += ["connectedComponents", "connectedComponentsWithAlgorithm", "connectedComponentsWithStats"]
__all__ += ["connectedComponentsWithStatsWithAlgorithm"]

CCL_DEFAULT, CCL_WU, CCL_GRANA, CCL_BOLELLI, CCL_SAUF, CCL_BBDT, CCL_SPAGHETTI = range(-1, 6)
CC_STAT_LEFT, CC_STAT_TOP, CC_STAT_WIDTH, CC_STAT_HEIGHT, CC_STAT_AREA, CC_STAT_MAX = range(6)

# A forest's rows, columns, and whether it is paired.
_Kind: TypeAlias = tuple[int, int, bool]
_TALLY_WORDS = 9
# The words across and down that one work-item tallies, and the components whose tallies it holds at once.
_WIDE_TILE, _LOOPS_TILE = (1, 16, 1), (2, 256, 128)


def _numbered(image: Value, connectivity: int, paired: bool) -> Value:
    forest = Forest(checked_mask("image", image).device, image.rows, image.cols, paired)
    joined = forest.joined(image, connectivity)
    roots = forest.roots(joined)
    return forest.settled(joined, roots=roots, before=prefix_sums(bit_counts(roots)))


def _labels(numbered: Value, kind: _Kind, dtype: DType) -> Value:
    return Forest(numbered.device, *kind).painted(numbered, dtype)


def _tables(numbered: Value, kind: _Kind, capacity: int) -> tuple[Value, ...]:
    """Room for the stats of `capacity` labels, and for the bits of their centroids."""
    forest, schedule = Forest(numbered.device, *kind), schedule_for(numbered.device)
    width, height, recent = _WIDE_TILE if schedule.wide else _LOOPS_TILE
    tallies = whole(
        "imgproc/regions/statistics.cl:statistics",
        shape=(capacity, _TALLY_WORDS),
        dtype=types.S32,
        grid=(-(-forest.across // width) * -(-forest.rows // height),),
        group=(schedule.group,),
        macros=forest.macros | {"TILE_WIDTH": width, "TILE_HEIGHT": height, "RECENT": recent},
        args=forest.args,
        tables={"forest": numbered},
        update=cleared(numbered, (capacity, _TALLY_WORDS), capacity),
    )
    options: dict[str, Any] = {"args": forest.args, "tables": {"tallies": tallies}, "device": forest.device}
    return tuple(
        gather(f"imgproc/regions/measures.cl:{name}", shape=(capacity, cols), dtype=dtype, **options)
        for name, cols, dtype in (("stats", 5, types.S32), ("centroids", 2, types.U64))
    )


def _statistics(numbered: Image, kind: _Kind, count: int, as_umat: bool) -> Iterator[Image]:
    tables = computed(_tables, (numbered,), kind, capacity_for(count))
    for table, dtype in zip(tables, (types.S32, types.F64), strict=True):
        form = table._layout.form
        used = wrap(False, table._storage, form_of(form.device, (count, form.cols), dtype).packed)
        yield used if as_umat else download(used)


def _components(
    image: Image, connectivity: Any, ltype: Any, ccltype: Any, labels: Any, *measures: Any
) -> tuple[Any, ...]:
    """The count and the labels; given destinations for them, which may be None, also the stats and centroids."""
    connectivity = checks.choice("connectivity", checks.integer("connectivity", connectivity), {4: "4", 8: "8"})
    dtype = dtype_for("ltype", ltype)
    if dtype not in (types.S32, types.U16):
        raise bad("ltype", ltype, "CV_32S or CV_16U")
    # cv2's algorithms differ only in their order: most of them scan 2x2 blocks when diagonals connect.
    by_blocks = checks.integer("ccltype", ccltype, CCL_DEFAULT, CCL_SPAGHETTI) not in (CCL_WU, CCL_SAUF)
    as_umat = any(map(is_umat, (image, labels, *measures)))
    image = as_resident("image", image, labels, *measures)
    kind = image._layout.form.rows, image._layout.form.cols, by_blocks and connectivity == 8
    numbered = computed(_numbered, (image,), connectivity, kind[2])
    labels = run(_labels, (wrap(not as_umat, numbered._storage, numbered._layout),), (kind, dtype), labels)
    count = int(leading(numbered, COUNT_PLANE, (1,))[0])
    if dtype == types.U16 and count > 2**16:
        raise error(f"ltype is CV_16U, but the image needs {count:,} labels; expected CV_32S for more than 65,536")
    tables = _statistics(numbered, kind, count, as_umat) if measures else ()
    return count, labels, *(handed_out(table, as_umat, dst) for table, dst in zip(tables, measures, strict=True))


@public
def connectedComponents(
    image: Image, labels: Image | None = None, connectivity: int = 8, ltype: int = CV_32S
) -> tuple[int, Image]:
    """Return the number of labels, background included, and the labels in cv2's order.

    It waits for the device, to learn the number. Stages before and after it fuse into its first and last kernel.
    """
    return _components(image, connectivity, ltype, CCL_DEFAULT, labels)


@public
def connectedComponentsWithAlgorithm(
    image: Image, connectivity: int, ltype: int, ccltype: int, labels: Image | None = None
) -> tuple[int, Image]:
    """As `connectedComponents`. `ccltype` chooses the order of the labels, which is all that it changes in cv2."""
    return _components(image, connectivity, ltype, ccltype, labels)


@public
def connectedComponentsWithStats(
    image: Image,
    labels: Image | None = None,
    stats: Image | None = None,
    centroids: Image | None = None,
    connectivity: int = 8,
    ltype: int = CV_32S,
) -> tuple[int, Image, Image, Image]:
    """As `connectedComponents`, and for each label its (left, top, width, height, area) and its centroid."""
    return _components(image, connectivity, ltype, CCL_DEFAULT, labels, stats, centroids)


@public
def connectedComponentsWithStatsWithAlgorithm(
    image: Image,
    connectivity: int,
    ltype: int,
    ccltype: int,
    labels: Image | None = None,
    stats: Image | None = None,
    centroids: Image | None = None,
) -> tuple[int, Image, Image, Image]:
    """As `connectedComponentsWithStats`, in the order of labels that cv2 gives for `ccltype`."""
    return _components(image, connectivity, ltype, ccltype, labels, stats, centroids)
