"""Spreading independent items over a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

from cvcl.distributed.workers import imported, take_device
from cvcl.errors import error

CONNECT_SECONDS = 10


def _call(item: Any, function: Callable[[Any], Any], device: str | None) -> Any:
    take_device(device)
    return function(item)


def _unwrapped(holder: Callable[[], Any]) -> Any:
    return holder()


def map_items(
    address: str, function: Callable[[Any], Any], items: Sequence[Any], device: str | None, tell: Callable[[str], None]
) -> Generator[tuple[int, Any], None, None]:
    """Yield each item's index with its result or exception, as they end.

    Dask repeats the work of a worker that dies, so `function` must be safe to call twice on one item.
    """
    distributed = imported("distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as failure:
        raise error(f"cannot reach a Dask scheduler at {address!r}: {failure}") from None
    with client:
        if not client.nthreads():
            tell(f"the scheduler at {address} has no workers yet; waiting")
        # The function may hold images. As a task's result it is sent once, and can be made again if it is lost.
        shared = client.submit(_unwrapped, lambda: function, pure=False)
        futures = client.map(_call, items, function=shared, device=device, pure=False, batch_size=1000)
        places = {future.key: index for index, future in enumerate(futures)}
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as failure:
                if future.status != "error":
                    raise error(f"the scheduler at {address} went away, or cancelled the job") from failure
                result = failure
            yield places[future.key], result
