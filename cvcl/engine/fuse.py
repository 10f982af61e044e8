"""`@cv.fuse`: run a function's cvcl calls as few kernels, with the results that they give one by one."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cvcl.engine.array import Array, adopt, is_small
from cvcl.engine.batch import run_batch
from cvcl.engine.dispatch import device_of
from cvcl.engine.freeze import Frozen
from cvcl.engine.playing import played
from cvcl.engine.tape import Tape, state
from cvcl.engine.types import C_NAMES
from cvcl.errors import bad, public

if TYPE_CHECKING:
    from cvcl.runtime.device import Device

_HOSTS = {np.ndarray, np.memmap}


class Fused:
    """A function under `@cv.fuse`. Its body runs on every call, recording instead of launching."""

    def __init__(self, body: Callable[..., Any]) -> None:
        functools.update_wrapper(self, body)
        self.body = body

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if state.tape is not None:
            return self.body(*args, **kwargs)
        if kwargs:
            return self._call_with_hosts(args, kwargs)
        for each in args:
            if type(each) in _HOSTS:
                return self._call_with_hosts(args, kwargs)
        return played(Tape(), self.body, args)

    def _call_with_hosts(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        given = (*args, *kwargs.values())
        hosts = list(filter(_is_image, given))
        if len(hosts) > 1 and _tangled(hosts):
            # Stand-ins for two views of one memory would not see each other's writes.
            return self.body(*args, **kwargs)
        tape, body, device = Tape(), self.body, device_of(given)
        if kwargs:
            body = functools.partial(body, **{name: _stand_in(tape, each, device) for name, each in kwargs.items()})
        return played(tape, body, [_stand_in(tape, each, device) for each in args])

    def __get__(self, instance: object, owner: type | None = None) -> Fused:
        return self if instance is None else Fused(self.body.__get__(instance, owner))

    def __reduce__(self) -> str | tuple[Any, ...]:
        # As a decorator, this object has taken the body's name, under which pickle would look the body up.
        by_name = getattr(self.body, "__globals__", {}).get(getattr(self.body, "__name__", None)) is self
        return self.body.__name__ if by_name and self.body.__module__ != "__main__" else (Fused, (self.body,))

    @public
    def batch(self, images: Any, *rest: Any, **kwargs: Any) -> Any:
        """Call the function on each image, in shared launches, and return the results stacked.

        `images` is a list, or an array whose first axis counts them. A list among the other arguments gives one value
        for each image. Blobs are joined along their N axis.
        """
        if not isinstance(images, (list, tuple, np.ndarray, Array)):
            raise bad("images", images, "a list of images, or an array of them")
        if state.tape is not None:
            return run_batch(self.body, images, rest, kwargs)
        tape = Tape()
        device = device_of((*(images if isinstance(images, (list, tuple)) else [images]), *rest, *kwargs.values()))

        def adopted(each: Any) -> Any:
            """A matrix or table stays an ndarray: its numbers are wanted, and a stand-in would only hide them."""
            if isinstance(each, list):
                return [item if is_small(item) else _stand_in(tape, item, device) for item in each]
            return each if is_small(each) else _stand_in(tape, each, device)

        if isinstance(images, (list, tuple)):
            images = [each if isinstance(each, Array) else _stand_in(tape, each, device) for each in images]
        else:
            images = _stand_in(tape, images, device)
        kwargs = {name: adopted(each) for name, each in kwargs.items()}
        return played(tape, run_batch, (self.body, images, [adopted(each) for each in rest], kwargs))

    @public
    def freeze(self, *examples: Any) -> Frozen:
        """Run the body once, on copies of these arguments, and return a plan that repeats its launches."""
        return Frozen(self.body, examples)


def _is_image(argument: Any) -> bool:
    return type(argument) in _HOSTS and argument.ndim > 0 and argument.dtype in C_NAMES


def _tangled(hosts: Sequence[Any]) -> bool:
    return any(a is not b and np.may_share_memory(a, b) for a, b in itertools.combinations(hosts, 2))


def _stand_in(tape: Tape, argument: Any, device: Device) -> Any:
    if not _is_image(argument):
        return argument
    if id(argument) not in tape.hosts:
        tape.hosts[id(argument)] = adopt(argument, device, "argument")
    return tape.hosts[id(argument)]


@public
def fuse(function: Callable[..., Any]) -> Fused:
    """Make a function run its cvcl calls as one kernel, or as few as pays. Results are unchanged."""
    if not callable(function):
        raise bad("function", function, "a function")
    return Fused(function)
