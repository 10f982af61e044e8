"""From a camera's NV12 frames to a model's input tensor, in one launch."""

import numpy as np
from sample import save_pair, scene

import cvcl as cv

SIDE = 240
MEAN = np.float32([0.485, 0.456, 0.406])
DEVIATION = np.float32([0.229, 0.224, 0.225])


@cv.fuse
def prepare(nv12):
    """Convert to RGB, letterbox to a square, normalise, and lay out as (1, 3, H, W)."""
    rgb = cv.cvtColor(nv12, cv.COLOR_YUV2RGB_NV12)
    scale = SIDE / max(rgb.shape[:2])
    height, width = round(rgb.shape[0] * scale), round(rgb.shape[1] * scale)
    top, left = (SIDE - height) // 2, (SIDE - width) // 2
    small = cv.resize(rgb, (width, height))
    boxed = cv.copyMakeBorder(
        small, top, SIDE - height - top, left, SIDE - width - left, cv.BORDER_CONSTANT, value=(114, 114, 114)
    )
    return ((boxed.astype(np.float32) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None]


# A camera or a video decoder gives these as (H * 3 / 2, W) bytes.
frames = [cv.UMat(cv.cvtColor(scene(seed=seed), cv.COLOR_BGR2YUV_NV12)) for seed in range(4)]

with cv.profile() as profile:
    blob = prepare.batch(frames)
print(f"{len(frames)} frames to {blob.dtype} {blob.shape} in {len(profile.launches)} launch")

# torch.from_dlpack(blob) and cupy.from_dlpack(blob) work the same way, and stay on an NVIDIA GPU.
tensor = np.from_dlpack(blob, device="cpu")

seen = (tensor[0].transpose(1, 2, 0) * DEVIATION + MEAN) * 255
save_pair(__file__, frames[0], cv.resize(seen[..., ::-1].round().astype(np.uint8), (360, 360)))
