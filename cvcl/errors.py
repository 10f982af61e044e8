"""`cv.error`, and the decorator that makes a function part of the public API."""

import functools
import inspect
import reprlib
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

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


def _with_defaults(function: Callable[..., Any], args: Any, kwargs: Any) -> inspect.BoundArguments | None:
    """As in cv2, None stands for a parameter's default. Looking only after a refusal costs other calls nothing."""
    if not any(each is None for each in (*args, *kwargs.values())):
        return None
    bound = inspect.signature(function).bind(*args, **kwargs)
    empty, parameters = inspect.Parameter.empty, bound.signature.parameters
    defaults = {name: parameters[name].default for name, each in bound.arguments.items() if each is None}
    defaults = {name: each for name, each in defaults.items() if each is not None and each is not empty}
    bound.arguments.update(defaults)
    return bound if defaults else None


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Put the function's name in its errors, and raise `cv.error` for a wrong argument list, as cv2 does."""

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return function(*args, **kwargs)
        except error as failure:
            if not (filled := _with_defaults(function, args, kwargs)):
                failure.function = function.__qualname__
                raise
        except TypeError as failure:
            if failure.__traceback__ is not None and failure.__traceback__.tb_next is None:
                raise error(str(failure)) from None
            raise
        return wrapper(*filled.args, **filled.kwargs)

    return wrapper
