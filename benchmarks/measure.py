"""Checking and timing one case, with cvcl and with each peer that is present."""

import importlib.util
import statistics
import time
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import cv2
import numpy as np

import cvcl
from benchmarks import npp
from benchmarks.case import Case, Frame

# Sets of buffers used in turn, so that no cache serves them.
SETS = 8
ROUNDS = 5
# Seconds. A call of cv2 on the CPU that takes longer is timed once, as it makes the reference.
LONG_CALL = 0.3

Calls = list[Callable[[], Any]]


@cache
def cuda() -> Any:
    """torch, if cvcl runs on a GPU that it has too."""
    if not on_gpu() or not importlib.util.find_spec("torch"):
        return None
    import torch

    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    return torch if torch.cuda.is_available() else None


@cache
def on_gpu() -> bool:
    return cvcl.ocl.getDevice().kind == "GPU"


@cache
def cv2_has_gpu() -> bool:
    return on_gpu() and cv2.ocl.useOpenCL() and cv2.ocl.Device_getDefault().name() == cvcl.ocl.getDevice().name


def microseconds(calls: Calls, finish: Callable[[], Any], seconds: float) -> float:
    """The median, over some rounds, of the time for each call of a run that ends with the device idle."""

    kept: deque[Any] = deque(maxlen=0)

    def one_round(count: int) -> float:
        start = time.perf_counter()
        for at in range(count):
            kept.append(calls[at % len(calls)]())
        finish()
        return (time.perf_counter() - start) / count

    one_round(1)
    if (once := one_round(1)) > seconds / ROUNDS:
        return statistics.median([once, one_round(1), one_round(1)] if once < seconds else [once]) * 1e6
    # A result that was dropped at once would be written to the same memory every time, which a cache would hold.
    kept = deque(maxlen=len(calls) - 1)
    one_round(len(calls))
    count = max(int(seconds / ROUNDS / one_round(len(calls))), len(calls))
    return statistics.median(one_round(count) for _ in range(ROUNDS)) * 1e6


def _flat(result: Any) -> list[np.ndarray]:
    if isinstance(result, (tuple, list)):
        return [array for each in result for array in _flat(each)]
    if hasattr(result, "cpu"):
        result = result.cpu()
    return [] if result is None else [np.asarray(result.get() if isinstance(result, cv2.UMat) else result)]


def _check(case: Case, got: Any, expected: Any) -> None:
    for ours, theirs in zip(_flat(got), _flat(expected), strict=True):
        if ours.shape == theirs.shape and (not ours.size or np.array_equal(ours, theirs)):
            continue
        work = np.float32 if ours.dtype.itemsize <= 2 or ours.dtype == np.float32 else np.float64
        error = np.abs(ours.astype(work) - theirs.reshape(ours.shape).astype(work)).max()
        if not error <= case.tolerance * (np.abs(theirs).max() if case.relative else 1):
            raise AssertionError(f"the result is off by {error}")


def _placed(
    arrays: list[np.ndarray], roi: bool, upload: Callable[[np.ndarray], Any], crop: Callable[..., Any]
) -> list[Any]:
    """The arrays on a device; with `roi`, as views at an odd place in wider images."""
    if not roi:
        return [upload(each) for each in arrays]
    padded = [np.pad(each, [(0, 0), (3, 4), *[(0, 0)] * (each.ndim - 2)], mode="reflect") for each in arrays]
    return [crop(upload(each), each.shape) for each in padded]


def _sliced(array: Any, _: tuple[int, ...]) -> Any:
    return array[:, 3:-4]


def _cv2_sliced(array: Any, shape: tuple[int, ...]) -> Any:
    return cv2.UMat(array, (0, shape[0]), (3, shape[1] - 4))


def measure(case: Case, frame: Frame, interface: str, seconds: float, peers: bool) -> dict[str, Any]:
    """Time a case through "umat", "roi" or "ndarray"; the times are in microseconds."""
    arrays = case.inputs(frame) if callable(case.inputs) else [frame.random() for _ in range(case.inputs)]
    roi, on_host = interface == "roi", interface == "ndarray" or case.round_trip
    count = min(SETS, max(2, (1 << 30) // max(sum(each.nbytes for each in arrays), 1)))

    def sets(upload: Callable[[np.ndarray], Any], crop: Callable[..., Any] = _sliced) -> list[list[Any]]:
        # Two sets outgrow a CPU's caches, where copying more would take longer than the timing.
        sets = 2 if upload is np.copy and sum(each.nbytes for each in arrays) > 1 << 24 else count
        return [_placed(arrays, roi, upload, crop) for _ in range(sets)]

    ours = sets(np.copy if on_host else cvcl.UMat)
    work = cvcl.fuse(partial(case.work, cvcl)) if case.fused else partial(case.work, cvcl)
    with cvcl.profile() as profile:
        result = _flat(work(*ours[0]))
    row: dict[str, Any] = {"build_s": sum(each.seconds for each in profile.builds), "peers": {}}
    row["bytes"] = sum(each.nbytes for each in (*arrays[: len(arrays) - case.overwrites], *result))

    torch = cuda() if peers or not case.with_cv2 else None
    tensors = sets(lambda each: torch.from_numpy(each).cuda()) if torch and case.peers else []
    cpu_seconds = 0.0
    if case.expected:
        _check(case, result, case.expected(*arrays))
    elif case.with_cv2:
        copies = _placed(arrays, roi, np.copy, _sliced)
        start = time.perf_counter()
        expected = case.work(cv2, *copies)
        cpu_seconds = time.perf_counter() - start
        _check(case, result, expected)
    elif tensors:
        _check(case, result, case.peers["torch"](*tensors[0]))
    else:
        row["unchecked"] = True

    row["us"] = microseconds([partial(work, *each) for each in ours], cvcl.ocl.finish, seconds)
    if case.fused and not roi and "unfreezable" not in case.tags:
        frozen = work.freeze(*ours[0])
        row["frozen_us"] = microseconds([partial(frozen, *each) for each in ours], cvcl.ocl.finish, seconds)
    if not peers:
        return row

    times = row["peers"]
    if cpu_seconds > LONG_CALL:
        times["cv2"] = cpu_seconds * 1e6
    elif case.with_cv2:
        times["cv2"] = microseconds([partial(case.work, cv2, *each) for each in sets(np.copy)], bool, seconds)
    if case.with_cv2 and cv2_has_gpu() and (case.round_trip or not on_host):
        try:
            if case.round_trip:
                calls: Calls = [lambda: _flat(case.work(cv2, *map(cv2.UMat, arrays)))]
            else:
                calls = [partial(case.work, cv2, *each) for each in sets(cv2.UMat, _cv2_sliced)]
            times["cv2.UMat"] = microseconds(calls, cv2.ocl.finish, seconds)
        except (cv2.error, AttributeError, TypeError):
            row["refused"] = "cv2.UMat"
    for name, peer in case.peers.items() if tensors and not on_host else ():
        try:
            if name == "NPP":
                calls = [peer(*each) for each in tensors]
            else:
                function = torch.compile(peer, dynamic=False) if name == "torch.compile" else peer
                calls = [partial(_read_if_scalar, function, each) for each in tensors]
            times[name] = microseconds(calls, torch.cuda.synchronize, seconds)
        except (npp.Missing, NotImplementedError):
            continue
        except Exception as failure:
            row["refused"] = f"{name}: {failure}"[:200]
    if case.round_trip and on_gpu():
        row["cv2_us"] = times.pop("cv2")
    return row


def _read_if_scalar(function: Callable[..., Any], tensors: list[Any]) -> Any:
    result = function(*tensors)
    return result.item() if getattr(result, "ndim", 1) == 0 else result


def copy_speed(seconds: float) -> float | None:
    """Bytes read and written a microsecond by CUDA's copy of an 8K frame."""
    if not (torch := cuda()):
        return None
    frames = torch.randint(255, (SETS, 2, 7680 * 4320 * 3), dtype=torch.uint8, device="cuda")
    calls = [partial(pair[0].copy_, pair[1]) for pair in frames]
    return frames[0].numel() / microseconds(calls, torch.cuda.synchronize, seconds)
