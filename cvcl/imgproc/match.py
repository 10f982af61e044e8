"""Template matching.

Every method is put together from the correlation of the centred image with the centred template, and from each
window's mean and variance. kernels/imgproc/match/match.h has the formulas.
"""

from functools import cache, reduce
from typing import Any

import numpy as np

from cvcl.core import checks
from cvcl.core.fft import smooth_from
from cvcl.core.spectra import real_spectrum, real_values, spectrum_product
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Value, alias, constant, gather, point, whole
from cvcl.engine.schedule import schedule_for
from cvcl.engine.views import remapped
from cvcl.errors import bad, public

__all__ = ["TM_CCOEFF", "TM_CCOEFF_NORMED", "TM_CCORR", "TM_CCORR_NORMED", "TM_SQDIFF", "TM_SQDIFF_NORMED"]
__all__ += ["matchTemplate"]

TM_SQDIFF, TM_SQDIFF_NORMED, TM_CCORR, TM_CCORR_NORMED, TM_CCOEFF, TM_CCOEFF_NORMED = range(6)
_METHODS = dict(enumerate(f"TM_{name}{end}" for name in ("SQDIFF", "CCORR", "CCOEFF") for end in ("", "_NORMED")))

_STAGES = "imgproc/match/stages.cl"
# Templates of up to this many pixels are correlated tap by tap, a few taps of a row at a time. On a GPU larger ones are
# too, up to a limit, while their products take less time than the DFT's further launches.
_DIRECT_AREA, _DIRECT_LIMIT, _DIRECT_PRODUCTS = 100, 1024, 3 * 10**8
_TAPS = 8
# What `template_plane` gives: the mask's weights, their squares, and those times the centred template.
_WEIGHTS, _SQUARED_WEIGHTS, _TEMPLATE = 1, 2, 3


class _Match:
    def __init__(self, image: Value, templ: Value, mask: Value | None, method: int) -> None:
        self.image, self.templ, self.method = image, templ, method
        self.shape = (image.rows - templ.rows + 1, image.cols - templ.cols + 1)
        self.padded = (smooth_from(max(image.rows, 2))[0], smooth_from(max(image.cols, 2))[0])
        self.schedule = schedule_for(image.device)
        self.weights = {"templ": templ} if mask is None else {"templ": templ, "mask": mask}
        self.mask_cn = 1 if mask is None else mask.cn
        self.facts = whole(
            "imgproc/match/facts.cl:facts",
            shape=(image.cn, 8),
            dtype=types.F32,
            grid=(image.cn * self.schedule.group,),
            group=(self.schedule.group,),
            macros={"GROUP": self.schedule.group, "PAIRED": 1, "MASK_CN": self.mask_cn},
            args={"cols": image.cols, "rows": image.rows, "cn": image.cn, "area": templ.rows * templ.cols},
            tables={"image": image, **self.weights},
        )
        self.spectrum = cache(self._spectrum)

    def _spectrum(self, of_image: bool, channel: int, power: int) -> Value:
        source = self.image if of_image else self.templ
        plane = gather(
            f"{_STAGES}:{'image' if of_image else 'template'}_plane",
            shape=(source.rows, self.padded[1]),
            dtype=types.F32,
            macros={"MASK_CN": self.mask_cn},
            args={"cols": source.cols, "rows": source.rows, "cn": source.cn, "channel": channel, "power": power},
            tables={"facts": self.facts, **({"image": source} if of_image else self.weights)},
            device=source.device,
        )
        return real_spectrum(plane, self.padded[0])

    def _product(self, channel: int, power: int, weights: int) -> Value:
        """The spectrum of a correlation. One mask may serve all channels."""
        own = channel if weights == _TEMPLATE or self.mask_cn > 1 else 0
        return spectrum_product(self.spectrum(True, channel, power), self.spectrum(False, own, weights), 0, True)

    def _values(self, spectrum: Value) -> Value:
        # The alias stores the spectrum: a transform reads single values, and a product is much quicker in runs.
        return real_values(alias(spectrum, self.padded), self.shape[0], 1 / spectrum.size)

    def products(self) -> Value:
        """The correlation over all channels, in rows that may be longer than the result's."""
        image, templ = self.image, self.templ
        area = templ.rows * templ.cols
        brief = self.schedule.wide and area <= _DIRECT_LIMIT and area * image.rows * image.cols <= _DIRECT_PRODUCTS
        if image.cn > 4 or not (area <= _DIRECT_AREA or brief):
            each = [self._product(channel, 1, _TEMPLATE) for channel in range(image.cn)]
            return self._values(reduce(lambda a, b: point(f"{_STAGES}:total", a, b, dtype=types.F32), each))
        return gather(
            f"{_STAGES}:correlate",
            image,
            shape=self.shape,
            dtype=types.F32,
            macros={"TAPS": _TAPS},
            args={"cols": templ.cols, "rows": templ.rows},
            tables={"facts": self.facts, "templ": templ},
            has_run=True,
            reach=(1, _TAPS - 1),
        )

    def plain(self) -> Value:
        image, templ, (rows, cols) = self.image, self.templ, self.shape
        wide, group = self.schedule.wide, self.schedule.group
        # CPUs are quickest in float64. Most GPUs are not: they sum floats in pairs, which take the room of an int64.
        floats = image.dtype == types.F32
        total = types.F64 if image.device.fp64 and not wide else types.S64
        macros: dict[str, Any] = {"CN": image.cn, "IMAGE_T": image.dtype, "PAIRED": floats and total == types.S64}
        window = {"cols": cols, "width": templ.cols, "height": templ.rows}

        # A stretch of a row, or a band of rows, starts by summing a whole window, so it grows with the window.
        stretch = -(-templ.cols // 32) * 8 if wide else cols
        stretches = -(-cols // stretch)
        window |= {"stretch": stretch, "stretches": stretches}
        dtype = types.S32 if not floats and templ.cols * image.cn * 255**2 < 2**31 else total
        macros["CHUNK"] = 16 // dtype.itemsize if wide else 1
        row_sums = whole(
            "imgproc/match/windows.cl:slide_along",
            shape=(image.rows, (image.cn + 1) * stretch * stretches),
            dtype=dtype,
            grid=(image.rows * stretches,),
            group=(group,),
            macros={**macros, "SUM_T": dtype},
            args=window,
            tables={"image": image},
        )
        band, span = (max(16, templ.rows // 4), 1) if wide else (max(128, 2 * templ.rows), max(512 // image.cn, 1))
        products = self.products()
        return whole(
            "imgproc/match/windows.cl:slide_down",
            shape=self.shape,
            dtype=types.F32,
            grid=(-(-rows // band) * -(-cols // span),),
            group=(group,),
            macros={**macros, "SUM_T": total, "SPAN": span, "METHOD": self.method},
            args={**window, "band": band, "products_step": products.cols},
            tables={"row_sums": row_sums, "products": products, "facts": self.facts},
        )

    def masked(self, binary: bool) -> Value:
        def correlation(channel: int, power: int, weights: int) -> Value:
            return remapped(self._values(self._product(channel, power, weights)), self.shape, (0, 0))

        macros, terms = {"METHOD": self.method}, None
        for channel in range(self.image.cn):
            by_weight = correlation(channel, 1, _WEIGHTS)
            terms = point(
                f"{_STAGES}:masked_channel",
                terms or constant(by_weight, np.zeros(6, np.float32)),
                correlation(channel, 1, _TEMPLATE),
                by_weight,
                by_weight if binary else correlation(channel, 1, _SQUARED_WEIGHTS),
                correlation(channel, 2, _WEIGHTS if binary else _SQUARED_WEIGHTS),
                dtype=types.F32,
                cn=6,
                macros=macros,
                args={"channel": channel},
                tables={"facts": self.facts},
            )
        assert terms is not None
        return point(f"{_STAGES}:masked_score", terms, dtype=types.F32, cn=1, macros=macros)


def _match(image: Value, templ: Value, mask: Value | None, method: Any) -> Value:
    checks.image("image", image, (types.U8, types.F32))
    checks.image("templ", templ, (image.dtype,), (image.cn,))
    method = checks.choice("method", checks.integer("method", method), _METHODS)
    if mask is not None and not mask.size:
        mask = None
    if mask is None and image.rows <= templ.rows and image.cols <= templ.cols and image.size < templ.size:
        image, templ = templ, image
    if templ.rows > image.rows or templ.cols > image.cols:
        raise bad("templ", checks.described(templ), f"an image that fits inside image, which is {image.shape}")
    if mask is None:
        return _Match(image, templ, None, method).plain()
    checks.image("mask", mask, (types.U8, types.BOOL, types.F32), dict.fromkeys((1, image.cn)))
    checks.same_size("mask", mask, "templ", templ)
    return _Match(image, templ, mask, method).masked(binary=mask.dtype != types.F32)


@public
def matchTemplate(
    image: Image, templ: Image, method: int, result: Image | None = None, mask: Image | None = None
) -> Image:
    """Score every place of `templ` inside `image`, as float32. Large and masked templates go through the DFT.

    With a mask, a flat window or template scores 0 under TM_CCORR_NORMED and TM_CCOEFF_NORMED where cv2 gives NaN,
    infinity or noise. Ends a fused kernel.
    """
    return run(_match, (image, templ, optional(mask)), (method,), result)
