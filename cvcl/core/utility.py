"""The settings and clocks that libraries written for cv2 call, often at import. None of them starts a device."""

import os
import time

from cvcl.core import checks
from cvcl.errors import public

__all__ = ["getNumThreads", "getNumberOfCPUs", "getThreadNum", "getTickCount", "getTickFrequency", "setNumThreads"]
__all__ += ["setUseOptimized", "useOptimized"]

_threads = -1
_optimized = True


@public
def getNumberOfCPUs() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@public
def setNumThreads(nthreads: int) -> None:
    """Set what `getNumThreads` returns, and nothing else: an OpenCL runtime chooses its own threads."""
    global _threads
    _threads = checks.integer("nthreads", nthreads)


@public
def getNumThreads() -> int:
    """The number last given to `setNumThreads`, with 0 as 1; at first or after a negative one, the number of cores."""
    return getNumberOfCPUs() if _threads < 0 else max(_threads, 1)


@public
def getThreadNum() -> int:
    """0, as outside any of cv2's parallel loops."""
    return 0


@public
def setUseOptimized(onoff: bool) -> None:
    """Set what `useOptimized` returns, and nothing else: cvcl has one set of kernels."""
    global _optimized
    _optimized = checks.flag("onoff", onoff)


@public
def useOptimized() -> bool:
    """The flag last given to `setUseOptimized`; True at first."""
    return _optimized


@public
def getTickCount() -> int:
    """A steady clock. Calls on UMats return before their kernels end, so time them with `ocl.finish`."""
    return time.perf_counter_ns()


@public
def getTickFrequency() -> float:
    """The ticks of `getTickCount` in a second."""
    return 1e9
