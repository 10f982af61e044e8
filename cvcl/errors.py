"""`cv.error`, and the decorator that makes a function part of the public API."""

import functools
import reprlib
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class error(Exception):
    """Bad input, or a device that cannot do the work."""

    function = ""

    def __str__(self) -> str:
        text = super().__str__()
        return f"{self.function}: {text}" if self.function else text


def bad(argument: str, got: object, accepted: str) -> error:
    """Return the error for an argument that is not accepted. `got` is quoted unless it is a `Text`."""
    return error(f"{argument} is {got if isinstance(got, Text) else reprlib.repr(got)}; expected {accepted}")


class Text(str):
    """A description of a value, for `bad`."""


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Put the function's name in its errors, and raise `cv.error` for a wrong argument list, as cv2 does."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except error as failure:
            failure.function = function.__qualname__
            raise
        except TypeError as failure:
            if failure.__traceback__ is not None and failure.__traceback__.tb_next is None:
                raise error(str(failure)) from None
            raise

    return wrapper
