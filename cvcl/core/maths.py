"""Powers, logarithms and polar coordinates."""

import math
from typing import Any

from cvcl.core import checks
from cvcl.engine import types
from cvcl.engine.array import Image
from cvcl.engine.dispatch import optional, run
from cvcl.engine.graph import Args, Macros, Value, constant, point
from cvcl.errors import public

__all__ = ["cartToPolar", "exp", "log", "magnitude", "patchNaNs", "phase", "polarToCart", "pow", "sqrt"]

_COORDINATES = (types.F32, types.F64)
# The powers that core/maths.cl has short forms for lie below this.
_SMALL_POWER = 16


def _in_floats(
    function: str, *sources: Value, args: Args | None = None, cost: int, mends: bool = False, **macros: int | str
) -> Value:
    dtype = sources[0].dtype
    known: Macros = {"WORK_T": types.float_for(dtype), **macros}
    return point(
        f"core/maths.cl:{function}", *sources, dtype=dtype, macros=known, args=args or {}, cost=cost, mends=mends
    )


def _elementary(src: Value, function: str) -> Value:
    return _in_floats("elementary", checks.array("src", src, types.FLOATS), cost=20, FUNCTION=f"FN({function})")


def _pow(src: Value, power: Any) -> Value | None:
    checks.array("src", src, types.NUMERIC)
    power = checks.number("power", power)
    if not src.size:
        return None
    work, small = types.float_for(src.dtype), abs(power) < _SMALL_POWER
    if power.is_integer():
        if src.dtype.kind != "f" and (power < 0 or not small or work == types.F64):
            # Past 64, only the sign and the parity of a power matter.
            exponent = int(math.copysign(min(abs(power), 64 + power % 2), power))
            return point(
                "core/integer_power.cl:integer_power", src, dtype=src.dtype, args={"exponent": exponent}, cost=30
            )
        if small:
            return _in_floats("small_power", src, args={"exponent": int(abs(power))}, cost=10, INVERSE=power < 0)
    if power == 0.5:
        return _in_floats("root", src, cost=10)
    held = checks.cast(power, work)
    function = "FN(fractional_power)" if small and not float(held).is_integer() else "pow"
    return _in_floats("any_power", src, args={"power": held}, cost=40, POWER=function)


def _magnitude(x: Value, y: Value) -> Value:
    checks.alike("y", y, "x", checks.array("x", x, _COORDINATES))
    return _in_floats("magnitude", x, y, cost=10)


def _phase(x: Value, y: Value, in_degrees: Any) -> Value:
    checks.alike("y", y, "x", checks.array("x", x, _COORDINATES))
    quarter = 90 if checks.flag("angleInDegrees", in_degrees) else math.pi / 2
    args = {"per_radian": checks.cast(quarter / (math.pi / 2), x.dtype), "quarter": checks.cast(quarter, x.dtype)}
    return _in_floats("phase", x, y, args=args, cost=30)


def _polar(x: Value, y: Value, in_degrees: Any) -> tuple[Value, Value]:
    return _magnitude(x, y), _phase(x, y, in_degrees)


def _cartesian(magnitude: Value | None, angle: Value, in_degrees: Any) -> tuple[Value, ...]:
    checks.array("angle", angle, _COORDINATES)
    length = checks.alike("magnitude", magnitude, "angle", angle) if magnitude else constant(angle, angle.dtype.type(1))
    degrees = checks.flag("angleInDegrees", in_degrees)
    if angle.dtype == types.F64:
        angle = _in_floats("wrapped", angle, cost=1, DEGREES=degrees)
    return tuple(_in_floats("cartesian", length, angle, cost=25, DEGREES=degrees, SINE=sine) for sine in (False, True))


def _patch(a: Value, val: Any) -> Value:
    args = {"replacement": checks.cast(checks.number("val", val), checks.array("a", a, types.FLOATS).dtype)}
    return _in_floats("patch", a, args=args, cost=1, mends=True)


def _both(first: Any, second: Any) -> tuple[Any, Any] | None:
    return None if first is None and second is None else (first, second)


@public
def pow(src: Image, power: float, dst: Image | None = None) -> Image:
    """Return `src ** power`. Integers round and saturate; a negative number's fractional power is NaN, or 0. Fuses."""
    return run(_pow, (src,), (power,), dst)


@public
def sqrt(src: Image, dst: Image | None = None) -> Image:
    """Return the square root of each element. Fuses."""
    return run(_elementary, (src,), ("sqrt",), dst)


@public
def exp(src: Image, dst: Image | None = None) -> Image:
    """Return e to the power of each element. Fuses."""
    return run(_elementary, (src,), ("exp",), dst)


@public
def log(src: Image, dst: Image | None = None) -> Image:
    """Return the natural logarithm of each element. Fuses."""
    return run(_elementary, (src,), ("log",), dst)


@public
def magnitude(x: Image, y: Image, magnitude: Image | None = None) -> Image:
    """Return the length of each vector (x, y). Fuses."""
    return run(_magnitude, (x, y), (), magnitude)


@public
def phase(x: Image, y: Image, angle: Image | None = None, angleInDegrees: bool = False) -> Image:
    """Return the angle of each vector, from 0 to a full turn, to the type's precision (cv2: 0.01 degrees). Fuses."""
    return run(_phase, (x, y), (angleInDegrees,), angle)


@public
def cartToPolar(
    x: Image, y: Image, magnitude: Image | None = None, angle: Image | None = None, angleInDegrees: bool = False
) -> tuple[Image, Image]:
    """Return `magnitude(x, y)` and `phase(x, y)`, in one launch. Fuses."""
    results: tuple[Image, Image] = run(_polar, (x, y), (angleInDegrees,), _both(magnitude, angle))
    return results


@public
def polarToCart(
    magnitude: Image | None, angle: Image, x: Image | None = None, y: Image | None = None, angleInDegrees: bool = False
) -> tuple[Image, Image]:
    """Return the x and y of vectors; a `magnitude` of None means 1. Fuses."""
    results: tuple[Image, Image] = run(_cartesian, (optional(magnitude), angle), (angleInDegrees,), _both(x, y))
    return results


@public
def patchNaNs(a: Image, val: float = 0) -> Image:
    """Replace each NaN in `a` by `val`, and return `a`. Fuses."""
    return run(_patch, (a,), (val,), a)
