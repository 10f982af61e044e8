"""`cv.ocl`: choosing a device and waiting for it."""

from cvcl.errors import error, public
from cvcl.runtime import selection
from cvcl.runtime.discovery import DeviceInfo

__all__ = ["devices", "finish", "getDevice", "haveAmdBlas", "haveAmdFft", "haveOpenCL", "setDevice"]
__all__ += ["setUseOpenCL", "useOpenCL"]


@public
def devices() -> list[DeviceInfo]:
    """List the OpenCL devices, best first, each with its `number`, `name`, `platform`, `kind` and `memory`."""
    return selection.devices()


@public
def getDevice() -> DeviceInfo:
    """Describe the current device, starting one if need be."""
    return next(info for info in devices() if info.handle == selection.current().handle)


@public
def setDevice(device: int | str) -> None:
    """Choose the device for new arrays: by number, by "gpu" or "cpu", or by part of its name. UMats stay on theirs."""
    selection.select(device)


@public
def finish() -> None:
    """Wait until all launched work is done. Only timing needs this: reading a result waits by itself."""
    for device in selection.started():
        device.finish()


@public
def haveOpenCL() -> bool:
    """Whether there is a device that builds and runs a kernel."""
    try:
        selection.current()
    except error:
        return False
    return True


@public
def useOpenCL() -> bool:
    """The same as `haveOpenCL`: cvcl has no other way to compute."""
    return haveOpenCL()


@public
def setUseOpenCL(flag: bool) -> None:
    """Do nothing. Libraries turn cv2's OpenCL off at import; cvcl has no other way to compute."""


@public
def haveAmdBlas() -> bool:
    """False: `gemm` is cvcl's own kernel."""
    return False


@public
def haveAmdFft() -> bool:
    """False: `dft` is cvcl's own kernel."""
    return False
