"""cv2's hints. One only permits an approximation, so the exact result serves each of them."""

from typing import Any

from cvcl.core import checks

__all__ = ["ALGO_HINT_ACCURATE", "ALGO_HINT_APPROX", "ALGO_HINT_DEFAULT"]

ALGO_HINT_DEFAULT, ALGO_HINT_ACCURATE, ALGO_HINT_APPROX = range(3)
_HINTS = dict(enumerate(("ALGO_HINT_DEFAULT", "ALGO_HINT_ACCURATE", "ALGO_HINT_APPROX")))


def check_hint(hint: Any) -> None:
    checks.choice("hint", checks.integer("hint", hint), _HINTS)
