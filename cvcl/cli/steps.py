"""The steps of `cvcl process`. Each takes grey, BGR or BGRA of any depth, and runs inside one fused call."""

import functools
import re
from typing import Any

import numpy as np
from click import Choice, IntRange, Option
from numpy.typing import NDArray

import cvcl as cv
from cvcl.cli import options
from cvcl.cli.options import MAX_SIDE, Number
from cvcl.cli.sources import Layer, layer
from cvcl.cli.step import argument, step
from cvcl.cli.tones import at_depth, level, on_lightness, paint, scaled, white, with_channels
from cvcl.engine.array import Image
from cvcl.imgcodecs.picture import channels_of, upright

_INTERPOLATIONS = {"nearest": "NEAREST", "linear": "LINEAR", "cubic": "CUBIC", "area": "AREA", "lanczos": "LANCZOS4"}
_BORDERS = {
    "constant": "CONSTANT",
    "replicate": "REPLICATE",
    "reflect": "REFLECT",
    "reflect101": "REFLECT_101",
    "wrap": "WRAP",
}
_DEPTHS = {"8": np.uint8, "16": np.uint16, "float": np.float32}
_ANY, _SIGMA, _PIXELS = Number(-1e9, 1e9), Number(0, 100, min_open=True), IntRange(0, MAX_SIDE)
_INTERPOLATION = Option(
    ["--interpolation"], type=Choice(_INTERPOLATIONS), help="[default: area to shrink, else linear]"
)


def _colour(default: str) -> Option:
    text = "A name, #RRGGBB, a grey level, R,G,B or R,G,B,A."
    return Option(["--color", "--colour"], type=options.colour, default=default, metavar="COLOR", help=text)


def _odd(text: str) -> int:
    if not str(text).isdecimal() or int(text) not in range(1, 256, 2):
        raise ValueError(f"{text!r} is not an odd number from 1 to 255")
    return int(text)


def _resized(image: Image, width: float, height: float, interpolation: str | None = None) -> Image:
    size = max(round(width), 1), max(round(height), 1)
    if size == image.shape[1::-1]:
        return image
    name = interpolation or ("area" if size[0] <= image.shape[1] and size[1] <= image.shape[0] else "linear")
    return cv.resize(image, size, interpolation=getattr(cv, f"INTER_{_INTERPOLATIONS[name]}"))


@step(
    "resize 1600x1600 --fit",
    argument("size", options.loose_size),
    Option(["--fit"], is_flag=True, help="Keep the proportions, fit inside SIZE, and never enlarge."),
    _INTERPOLATION,
)
def resize(image: Image, size: Any, fit: bool, interpolation: str | None) -> Image:
    """Change the size to WxH, Wx, xH or a percentage."""
    rows, cols = image.shape[:2]
    if isinstance(size, float):
        factors = [size]
    else:
        factors = [side / have for side, have in zip(size, (cols, rows), strict=True) if side]
    factors = [min(*factors, 1)] if fit else factors
    return _resized(image, cols * factors[0], rows * factors[-1], interpolation)


@step("letterbox 640x640", argument("size", options.size), _colour("114"), _INTERPOLATION)
def letterbox(image: Image, size: tuple[int, int], color: tuple[int, ...], interpolation: str | None) -> Image:
    """Scale to fit WxH, and pad to exactly that size."""
    factor = min(size[0] / image.shape[1], size[1] / image.shape[0])
    image = _resized(image, image.shape[1] * factor, image.shape[0] * factor, interpolation or "linear")
    across, down = size[0] - image.shape[1], size[1] - image.shape[0]
    widths = down // 2, down - down // 2, across // 2, across - across // 2
    return cv.copyMakeBorder(image, *widths, cv.BORDER_CONSTANT, value=paint(image, color))


@step(
    "crop 10 20 64 48",
    argument("x", _PIXELS),
    argument("y", _PIXELS),
    argument("width", IntRange(1)),
    argument("height", IntRange(1)),
)
def crop(image: Image, x: int, y: int, width: int, height: int) -> Image:
    """Keep the rectangle whose top left corner is X, Y."""
    if x + width > image.shape[1] or y + height > image.shape[0]:
        raise cv.error(f"{width}x{height} at {x},{y} does not lie inside the {image.shape[1]}x{image.shape[0]} image")
    return image[y : y + height, x : x + width]


@step(
    "border 16 --color white",
    argument("width", _PIXELS),
    Option(["--mode"], type=Choice(_BORDERS), default="constant", help="What fills the border."),
    _colour("black"),
)
def border(image: Image, width: int, mode: str, color: tuple[int, ...]) -> Image:
    """Add a border of WIDTH pixels on every side."""
    kind = getattr(cv, f"BORDER_{_BORDERS[mode]}")
    return cv.copyMakeBorder(image, width, width, width, width, kind, value=paint(image, color))


@step("flip horizontal", argument("direction", Choice(["horizontal", "vertical", "both", "h", "v"])))
def flip(image: Image, direction: str) -> Image:
    """Mirror left to right (horizontal), top to bottom (vertical), or both."""
    return upright(image, {"h": 2, "b": 3, "v": 4}[direction[0]])


@step("rotate -15", argument("degrees", _ANY), _colour("transparent"))
def rotate(image: Image, degrees: float, color: tuple[int, ...]) -> Image:
    """Turn clockwise, on a canvas that holds the whole image."""
    if degrees % 90 == 0:
        return upright(image, (1, 6, 3, 8)[int(degrees // 90) % 4])
    rows, cols = image.shape[:2]
    matrix = cv.getRotationMatrix2D(((cols - 1) / 2, (rows - 1) / 2), -degrees, 1)
    size = np.ceil(abs(matrix[:, :2]) @ (cols, rows))
    matrix[:, 2] += (size - (cols, rows)) / 2
    return cv.warpAffine(image, matrix, (int(size[0]), int(size[1])), borderValue=paint(image, color))


@step("gray", colours_only=True)
def gray(image: Image) -> Image:
    """Convert to grey."""
    return with_channels(image, 1)


def _order(text: str) -> tuple[int, ...]:
    order = []
    if re.fullmatch(r"[0-3](,[0-3])*", text):
        order = [int(each) for each in text.split(",")]
    elif re.fullmatch(r"[bgra]+", text.lower()):
        order = ["bgra".index(each) for each in text.lower()]
        order[:3] = order[2::-1]
    if len(order) not in (1, 3, 4):
        raise ValueError(f"{text!r} is not 1, 3 or 4 channels, such as g, bgr or 2,1,0")
    return tuple(order)


@step("channels bgr", argument("order", _order))
def channels(image: Image, order: tuple[int, ...]) -> Image:
    """Pick or reorder channels.

    ORDER names the sources of red, green, blue and alpha: `bgr` swaps red and blue, `rgb` drops alpha, and `g` gives
    green as a grey image. Numbers count as cv2 does, blue first: `2,1,0` swaps red and blue.
    """
    image = with_channels(image, 4) if max(order) >= channels_of(image) else image
    planes = cv.split(image)
    return cv.merge([planes[each] for each in order])


@step("depth 8", argument("bits", Choice(_DEPTHS)))
def depth(image: Image, bits: str) -> Image:
    """Convert to 8 or 16 bits, or to floats, where white is 1."""
    return at_depth(image, _DEPTHS[bits])


@step("scale 1.2 -10", argument("gain", _ANY), argument("offset", _ANY, 0), colours_only=True)
def scale(image: Image, gain: float, offset: float) -> Image:
    """Multiply the values by GAIN and add OFFSET. To change the size, use resize."""
    return scaled(image, image.dtype, gain, level(image, offset))


@functools.lru_cache(8)
def _gamma_table(value: float, dtype: Any) -> NDArray[Any]:
    return np.rint(np.linspace(0, 1, int(white(dtype)) + 1) ** (1 / value) * white(dtype)).astype(dtype)


@step("gamma 2.2", argument("value", Number(0.01, 100)), colours_only=True)
def gamma(image: Image, value: float) -> Image:
    """Raise the values to the power 1 / VALUE: above 1 brightens."""
    if image.dtype.char in "BH":
        return cv.LUT(image, _gamma_table(value, image.dtype))
    return at_depth(np.maximum(at_depth(image, np.float32), 0) ** (1 / value), image.dtype)


@step("invert", colours_only=True)
def invert(image: Image) -> Image:
    """Make a negative."""
    return 1 - image if image.dtype.kind == "f" else ~image


@step("normalize", colours_only=True)
def normalize(image: Image) -> Image:
    """Stretch the values so that the lowest is black and the highest white."""
    return cv.normalize(image, None, 0, white(image.dtype), cv.NORM_MINMAX)


@step("equalize", colours_only=True)
def equalize(image: Image) -> Image:
    """Flatten the histogram of the brightness."""
    return on_lightness(image, cv.equalizeHist) if image.dtype == np.uint8 else clahe(image, 0, 1)


@step(
    "clahe 3",
    argument("limit", Number(0, 1000), 2),
    Option(["--tiles"], type=IntRange(1, 256), default=8, help="Tiles along each side."),
    colours_only=True,
)
def clahe(image: Image, limit: float, tiles: int) -> Image:
    """Raise local contrast, by up to LIMIT (default 2)."""
    return on_lightness(image, cv.createCLAHE(limit, (tiles, tiles)).apply)


def _threshold_level(text: str) -> float | str:
    if text in ("otsu", "triangle", "adaptive"):
        return text
    if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", text) or float(text) > 255:
        raise ValueError(f"{text!r} is not a level from 0 to 255, otsu, triangle or adaptive")
    return float(text)


@step(
    "threshold otsu",
    argument("value", _threshold_level),
    Option(["--invert"], is_flag=True, help="Swap black and white."),
    colours_only=True,
)
def threshold(image: Image, value: float | str, invert: bool) -> Image:
    """Make values above VALUE white, and the rest black.

    VALUE is a level from 0 to 255, applied to each channel, or otsu, triangle or adaptive, which work on 8-bit grey.
    """
    kind = cv.THRESH_BINARY_INV if invert else cv.THRESH_BINARY
    if not isinstance(value, str):
        return cv.threshold(image, level(image, value), white(image.dtype), kind)[1]
    image = at_depth(with_channels(image, 1), np.uint8)
    if value == "adaptive":
        return cv.adaptiveThreshold(image, 255, cv.ADAPTIVE_THRESH_MEAN_C, kind, 31, 10)
    return cv.threshold(image, 0, 255, kind | getattr(cv, f"THRESH_{value.upper()}"))[1]


@step(
    "blend other.png --weight 0.3",
    argument("other", layer),
    Option(["--weight"], type=Number(0, 1), default=0.5, help="The share of OTHER."),
    colours_only=True,
)
def blend(image: Image, other: Layer, weight: float) -> Image:
    """Mix with the image in the file OTHER, which is stretched to the same size."""
    cn = max(channels_of(image), min(channels_of(other.picture.pixels), 3))
    top = _resized(other.shown(), image.shape[1], image.shape[0])
    return cv.addWeighted(
        with_channels(image, cn), 1 - weight, at_depth(with_channels(top, cn), image.dtype), weight, 0
    )


@step("blur 1.5", argument("sigma", _SIGMA))
def blur(image: Image, sigma: float) -> Image:
    """Smooth with a Gaussian of SIGMA pixels."""
    return cv.GaussianBlur(image, (0, 0), sigma)


@step(
    "sharpen 0.8",
    argument("amount", Number(0, 100), 1),
    Option(["--sigma"], type=_SIGMA, default=1.0, help="The size of the detail, in pixels."),
    colours_only=True,
)
def sharpen(image: Image, amount: float, sigma: float) -> Image:
    """Add AMOUNT (default 1) times the difference from a blurred copy."""
    return cv.addWeighted(image, 1 + amount, blur(image, sigma), -amount, 0)


@step("median 5", argument("size", _odd, "3"))
def median(image: Image, size: int) -> Image:
    """Remove specks with the median of a square of SIZE (default 3)."""
    return cv.medianBlur(image, size)


@step("denoise 30", argument("strength", Number(0, 255, min_open=True), 25), colours_only=True)
def denoise(image: Image, strength: float) -> Image:
    """Smooth differences below STRENGTH (default 25) with a bilateral filter."""
    work = image if image.dtype == np.uint8 else at_depth(image, np.float32)
    return at_depth(cv.bilateralFilter(work, 7, level(work, strength), 3), image.dtype)


@step("dilate 5", argument("size", _odd, "3"))
def dilate(image: Image, size: int) -> Image:
    """Grow bright areas by a square of SIZE (default 3)."""
    return cv.dilate(image, np.ones((size, size), np.uint8))


@step("erode 5", argument("size", _odd, "3"))
def erode(image: Image, size: int) -> Image:
    """Shrink bright areas by a square of SIZE (default 3)."""
    return cv.erode(image, np.ones((size, size), np.uint8))


@step("edges 50 150", argument("low", Number(0), 100), argument("high", Number(0), 200))
def edges(image: Image, low: float, high: float) -> Image:
    """Find Canny's edges, between thresholds LOW and HIGH (default 100, 200)."""
    return cv.Canny(at_depth(with_channels(image, 1), np.uint8), low, high)


@step("spectrum")
def spectrum(image: Image) -> Image:
    """Show the logarithm of the Fourier magnitude, with low frequencies in the middle."""
    plane = with_channels(image, 1)
    waves = cv.dft(scaled(plane, np.float32, 255 / white(plane.dtype)), flags=cv.DFT_COMPLEX_OUTPUT)
    strength = cv.log(cv.magnitude(waves[..., 0], waves[..., 1]) + 1)
    rows, cols = image.shape[:2]
    centred = cv.copyMakeBorder(strength, rows // 2, 0, cols // 2, 0, cv.BORDER_WRAP)[:rows, :cols]
    return cv.normalize(centred, None, 0, 255, cv.NORM_MINMAX, cv.CV_8U)
