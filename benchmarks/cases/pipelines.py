"""Chains of calls: fused in cvcl, and as chains or compiled in the peers."""

import ctypes
from typing import Any

import numpy as np

import cvcl
from benchmarks import npp
from benchmarks.case import Frame, case

UINT8 = ((3, "uint8"),)
PIPELINE = {"fused": True, "kinds": UINT8, "tags": ("pipeline",)}
LINEAR, REPLICATE = 2, 2  # NPP's interpolation and border


def _scaled(width: int, height: int) -> tuple[int, int]:
    rows = round(640 * height / width)
    return rows, (640 - rows) // 2


@case("letterbox", inputs=lambda frame: [frame.nv12()], tolerance=1e-6, **PIPELINE)
def letterbox(cv: Any, nv12: Any) -> Any:
    rows, top = _scaled(nv12.shape[1], nv12.shape[0] // 3 * 2)
    small = cv.resize(cv.cvtColor(nv12, cv.COLOR_YUV2RGB_NV12), (640, rows))
    boxed = cv.copyMakeBorder(small, top, 640 - rows - top, 0, 0, cv.BORDER_CONSTANT, value=(114, 114, 114))
    return cv.dnn.blobFromImage(boxed, 1 / 255)


def _npp_to_planes(image: Any, planes: Any, *between: Any) -> Any:
    """uint8 pixels to float planes; each of `between` is an in-place function and its three constants."""
    floats = image.float()
    size = npp.size(image)
    pointers = npp.array(ctypes.c_void_p, [plane.data_ptr() for plane in planes])
    pointers.planes = planes
    return npp.chain(
        npp.call("nppiConvert_8u32f_C3R", image, floats, size),
        *(npp.call(name, npp.array(ctypes.c_float, values), floats, size) for name, values in between),
        npp.call("nppiCopy_32f_C3P3R", floats, pointers, npp.step(planes[0]), size),
    )


@letterbox.npp
def _(nv12: Any) -> Any:
    height, width = nv12.shape[0] // 3 * 2, nv12.shape[1]
    rows, top = _scaled(width, height)
    rgb, small, boxed = (nv12.new_empty((*shape, 3)) for shape in ((height, width), (rows, 640), (640, 640)))
    planes = npp.array(ctypes.c_void_p, [nv12.data_ptr(), nv12[height:].data_ptr()])
    gray = npp.array(ctypes.c_uint8, [114] * 3)
    return npp.chain(
        npp.call("nppiNV12ToRGB_8u_P2C3R", planes, npp.step(nv12), rgb, npp.size(rgb)),
        npp.call(
            "nppiResize_8u_C3R", rgb, npp.size(rgb), npp.rect(rgb), small, npp.size(small), npp.rect(small), LINEAR
        ),
        npp.call("nppiCopyConstBorder_8u_C3R", small, npp.size(small), boxed, npp.size(boxed), top, 0, gray),
        _npp_to_planes(boxed, boxed.new_empty((3, 640, 640)).float(), ("nppiMulC_32f_C3IR", [1 / 255] * 3)),
    )


@letterbox.compiled
def _(nv12: Any) -> Any:
    import torch

    height, width = nv12.shape[0] // 3 * 2, nv12.shape[1]
    rows, top = _scaled(width, height)
    y = (nv12[:height].float() - 16).clamp(min=0) * 1.164
    chroma = nv12[height:].reshape(height // 2, 1, width // 2, 1, 2).expand(-1, 2, -1, 2, -1).reshape(height, width, 2)
    u, v = (chroma.float() - 128).unbind(2)
    rgb = torch.stack([y + 1.596 * v, y - 0.391 * u - 0.813 * v, y + 2.018 * u]).clamp(0, 255)
    small = torch.nn.functional.interpolate(rgb[None], (rows, 640), mode="bilinear")
    return torch.nn.functional.pad(small, (0, 0, top, 640 - rows - top), value=114) / 255


@case("motion", inputs=2, **PIPELINE)
def motion(cv: Any, a: Any, b: Any) -> Any:
    change = cv.absdiff(cv.cvtColor(a, cv.COLOR_BGR2GRAY), cv.cvtColor(b, cv.COLOR_BGR2GRAY))
    return cv.countNonZero(cv.threshold(change, 25, 255, cv.THRESH_BINARY)[1])


@motion.npp
def _(a: Any, b: Any) -> Any:
    first, second, change = (a.new_empty(a.shape[:2]) for _ in range(3))
    size, count = npp.size(a), a.new_zeros(1).int()
    weights = npp.array(ctypes.c_float, [0.114, 0.587, 0.299])
    # NPP counts a range by itself, so it needs no threshold.
    return npp.chain(
        npp.call("nppiColorToGray_8u_C3C1R", a, first, size, weights),
        npp.call("nppiColorToGray_8u_C3C1R", b, second, size, weights),
        npp.call("nppiAbsDiff_8u_C1R", first, second, change, size),
        npp.call("nppiCountInRange_8u_C1R", change, size, count, 26, 255, npp.scratch()),
        count.item,
    )


@motion.compiled
def _(a: Any, b: Any) -> Any:
    def gray(image: Any) -> Any:
        blue, green, red = image.int().unbind(2)
        return (3735 * blue + 19235 * green + 9798 * red + 16384) >> 15

    return ((gray(a) - gray(b)).abs() > 25).sum()


@case("unsharp", tolerance=1, **PIPELINE)
def unsharp(cv: Any, a: Any) -> Any:
    blurred = cv.GaussianBlur(a, (5, 5), 0, borderType=cv.BORDER_DEFAULT | cv.BORDER_ISOLATED)
    return cv.addWeighted(a, 1.5, blurred, -0.5, 0)


@unsharp.npp
def _(a: Any) -> Any:
    # NPP has no weighted sum of uint8 with a negative weight; its unsharp filter does the whole job.
    sigma, weight, threshold = map(ctypes.c_float, (1.1, 0.5, 0))
    rest = (npp.size(a), ctypes.c_float(2), sigma, weight, threshold, REPLICATE, npp.scratch())
    return npp.call("nppiFilterUnsharpBorder_8u_C3R", a, npp.Point(0, 0), a.clone(), *rest)


@unsharp.compiled
def _(a: Any) -> Any:
    import torch

    height, width = a.shape[:2]
    weights = (1, 4, 6, 4, 1)
    padded = torch.nn.functional.pad(a.permute(2, 0, 1).float(), (2, 2, 2, 2), mode="reflect").permute(1, 2, 0)
    across = sum(weight * padded[:, k : k + width] for k, weight in enumerate(weights))
    blurred = (sum(weight * across[k : k + height] for k, weight in enumerate(weights)) / 256).round()
    return (1.5 * a - 0.5 * blurred).round().clamp(0, 255).to(torch.uint8)


@case("upload, invert, download", round_trip=True, kinds=UINT8)
def round_trip(cv: Any, a: Any) -> Any:
    return cv.bitwise_not(a)


MEAN, SCALE = (123.7, 116.3, 103.5), 1 / 58.0
# Boxes as (x, y, width, height) in a 1080p frame. New ones come with every call, as they do from a detector.
_rng = np.random.default_rng(1)


def _boxes(rng: np.random.Generator = _rng) -> np.ndarray:
    return np.hstack([rng.integers(0, (1500, 660), (64, 2)), rng.integers(60, 420, (64, 2))])


# The libraries that have been called since a case's inputs were made.
_started: set[Any] = set()


def _generator(cv: Any) -> np.random.Generator:
    """Seeded alike for each library's first call, since those results are compared."""
    rng = _rng if cv in _started else np.random.default_rng(0)
    _started.add(cv)
    return rng


def _one_frame(frame: Frame) -> list[np.ndarray]:
    _started.clear()
    return [frame.random()]


@case("64 crops to a blob", inputs=_one_frame, size=(1920, 1080), kinds=UINT8, tolerance=1e-5, tags=("batch",))
def crops(cv: Any, frame: Any) -> Any:
    parts = [frame[y : y + height, x : x + width] for x, y, width, height in _boxes(_generator(cv)).tolist()]
    return cv.dnn.blobFromImages(parts, SCALE, (224, 224), MEAN, swapRB=True)


@crops.torch
def _(frame: Any) -> Any:
    import torch
    from torchvision.ops import roi_align

    boxes = _boxes().astype(np.float32)
    boxes[:, 2:] += boxes[:, :2]
    planes = frame.flip(2).permute(2, 0, 1)[None].float()
    blob = roi_align(planes, [torch.from_numpy(boxes).cuda()], 224, sampling_ratio=1, aligned=True)
    return blob.sub_(blob.new_tensor(MEAN)[:, None, None]).mul_(SCALE)


def _augmentations(rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray]]:
    angles, scales = rng.uniform(-0.3, 0.3, 32), rng.uniform(0.8, 1.2, 32)
    cos, sin = scales * np.cos(angles), scales * np.sin(angles)
    matrices = np.stack([cos, sin, 320 * (1 - cos - sin), -sin, cos, 320 * (1 - cos + sin)], 1).reshape(32, 2, 3)
    ramps = np.arange(256)[:, None] * rng.uniform((0.98, 0.5, 0.7), (1.02, 1.5, 1.3), (32, 1, 3))
    ramps[..., 0] %= 180
    return list(matrices), list(ramps.clip(0, 255).astype(np.uint8)[:, :, None])


def augmented(cv: Any, image: Any, matrix: np.ndarray, table: np.ndarray) -> Any:
    hsv = cv.cvtColor(cv.warpAffine(image, matrix, (640, 640)), cv.COLOR_BGR2HSV)
    return cv.flip(cv.cvtColor(cv.LUT(hsv, table), cv.COLOR_HSV2BGR), 1)


_augment_all = cvcl.fuse(lambda *arguments: augmented(cvcl, *arguments)).batch


def _images(frame: Frame) -> list[np.ndarray]:
    _started.clear()
    return [frame.random((640, 640, 3)) for _ in range(32)]


@case("augment 32 images", inputs=_images, size=(640, 640), kinds=UINT8, tags=("batch",))
def augment(cv: Any, *images: Any) -> Any:
    matrices, tables = _augmentations(_generator(cv))
    if cv is cvcl:
        return list(_augment_all(list(images), matrices, tables))
    return [augmented(cv, *each) for each in zip(images, matrices, tables, strict=True)]


@augment.npp
def _(*images: Any) -> Any:
    import torch

    size, whole = npp.size(images[0]), npp.rect(images[0])
    tables = torch.zeros((32, 3, 256), dtype=torch.uint8, device="cuda")
    matrices = np.tile(np.eye(2, 3), (32, 1, 1))
    calls = []
    for image, matrix, table in zip(images, matrices, tables, strict=True):
        first, second = image.clone(), image.clone()
        pointers = npp.array(ctypes.c_void_p, [row.data_ptr() for row in table])
        calls += [
            npp.call(
                "nppiWarpAffine_8u_C3R",
                npp.pointer(image),
                size,
                npp.step(image),
                whole,
                first,
                whole,
                matrix.ctypes,
                LINEAR,
            ),
            npp.call("nppiRGBToHSV_8u_C3R", first, second, size),
            npp.call("nppiLUTPalette_8u_C3R", second, first, size, pointers, 8),
            npp.call("nppiHSVToRGB_8u_C3R", first, second, size),
            npp.call("nppiMirror_8u_C3R", second, first, size, 1),
        ]

    def run() -> Any:
        matrices[:], ramps = _augmentations(_rng)
        tables.copy_(torch.from_numpy(np.array(ramps)[:, :, 0].transpose(0, 2, 1)))
        return [each() for each in calls]

    return run


@augment.reference
def _(*images: Any) -> Any:
    # Plain calls, which their own cases check against cv2: the hue table would magnify its last bit in the warp.
    parameters = _augmentations(np.random.default_rng(0))
    return [augmented(cvcl, *each) for each in zip(images, *parameters, strict=True)]
