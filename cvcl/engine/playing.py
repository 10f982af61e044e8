"""One fused call from start to end: its body is recorded, and what outlives it is computed and handed back."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from cvcl.engine.array import CLASSES, Array, write_back
from cvcl.engine.pixels import exposed
from cvcl.engine.tape import Tape, realise, state

_FINAL = (int, float, type(None))


def played(tape: Tape, body: Callable[..., Any], args: Sequence[Any]) -> Any:
    """Record `body`, compute all that outlives it, and give stand-ins among its results back as ndarrays."""
    state.tape = tape
    try:
        try:
            result = body(*args)
        finally:
            # Also after an error: a UMat that the body stored somewhere must hold its pixels.
            if waiting := tape.waiting():
                realise(waiting)
        if type(result) is CLASSES[False] or type(result) in _FINAL:
            return result
        return mapped(result, lambda each: _exported(each, tape))
    finally:
        state.tape = None
        if tape.hosts:
            _give_back(tape)


def _exported(result: Any, tape: Tape) -> Any:
    if not isinstance(result, Array) or not result._on_host:
        return result
    host = result._storage.host
    return host if tape.hosts.get(id(host)) is result else exposed(result)


def _give_back(tape: Tape) -> None:
    """Bring the ndarray arguments up to date. Kernels must be done with their memory before their owner goes on."""
    lender = None
    for standin in tape.hosts.values():
        if standin._storage.size:
            write_back(standin)
        else:
            lender = standin._storage.device
    if lender is not None:
        lender.finish()


def mapped(result: Any, change: Callable[[Any], Any]) -> Any:
    """Apply `change` to a result, or to each item in its tuples, lists and dicts."""
    if isinstance(result, (tuple, list)):
        items = [mapped(each, change) for each in result]
        if all(map(operator.is_, items, result)):
            return result
        return type(result)(*items) if hasattr(result, "_fields") else type(result)(items)
    if type(result) is dict:
        return {key: mapped(each, change) for key, each in result.items()}
    return change(result)
