"""cv2 in a process of its own, since odd input can crash it or make it hang."""

import contextlib
import pickle
import resource
import signal
import subprocess
import sys
from functools import reduce

# cv2's answers depend on the code that it picks for the CPU: (Intel's IPP, SIMD).
BUILDS = [(False, True), (True, True), (False, False)]


class Oracle:
    def __init__(self):
        self._child = None

    def ask(self, name, arguments, views, build=BUILDS[0]):
        """[`cv2.<name>(**arguments)`], or [] if cv2 refuses, crashes or hangs.

        `views` has (parent, rows, columns) for the arguments that are to be ROIs of UMats.
        """
        if self._child is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._child = subprocess.Popen([sys.executable, __file__], **pipes)
            assert pickle.load(self._child.stdout) == "ready"
        try:
            _send((name, arguments, views, build), self._child.stdin)
            return pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            self.close()
            return []

    def close(self):
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(BrokenPipeError), child:
                child.kill()


def _send(message, pipe):
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve():
    import cv2

    def fetched(result):
        if isinstance(result, tuple):
            return tuple(map(fetched, result))
        return result.get() if isinstance(result, cv2.UMat) else result

    cv2.ocl.setUseOpenCL(False)
    cv2.setNumThreads(0)
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _send("ready", sys.stdout.buffer)
    while True:
        name, arguments, views, (ipp, simd) = pickle.load(sys.stdin.buffer)
        cv2.setUseOptimized(simd)
        cv2.ipp.setUseIPP(ipp)
        # This signal ends the process. It counts the processor's time, so a busy machine changes nothing.
        signal.setitimer(signal.ITIMER_PROF, 1)
        try:
            arguments |= {key: cv2.UMat(cv2.UMat(parent), *ranges) for key, (parent, *ranges) in views.items()}
            _send([fetched(reduce(getattr, name.split("."), cv2)(**arguments))], sys.stdout.buffer)
        except Exception:
            _send([], sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
