"""Draw sample.png, a few coloured counters on a table. The other examples take their input from here."""

from pathlib import Path

import numpy as np

import cvcl as cv

# x, y, radius, and the colour as blue, green, red.
COUNTERS = [
    (70, 70, 38, (50, 50, 220)),
    (165, 60, 26, (60, 200, 240)),
    (255, 85, 42, (230, 150, 60)),
    (60, 175, 28, (90, 200, 80)),
    (160, 160, 44, (60, 200, 240)),
    (265, 190, 24, (50, 50, 220)),
]


def scene(counters=COUNTERS, seed=0):
    """Return a 320x240 BGR image, with a camera's noise."""
    y, x = np.mgrid[:240, :320]
    image = (35 + x / 16 + 5 * np.sin(y / 3 + np.sin(x / 40) * 2))[..., None] * (0.8, 1.0, 1.2)
    for left, top, radius, colour in counters:
        distance = np.hypot(x - left, y - top)[..., None]
        cover = np.clip(radius - distance + 0.5, 0, 1)
        groove = 1 - 0.25 * np.exp(-((distance - 0.7 * radius) ** 2) / 3)
        image += cover * (groove * colour - image)
    image += np.random.default_rng(seed).normal(0, 2, image.shape)
    return image.clip(0, 255).astype(np.uint8)


def save_pair(script, before, after):
    """Write two 8-bit images of one height side by side, to a JPEG in the current folder, named after the script."""
    halves = [np.broadcast_to(np.atleast_3d(np.asarray(each)), (*each.shape[:2], 3)) for each in (before, after)]
    gap = np.full((len(before), 8, 3), 255, np.uint8)
    save(f"{Path(script).stem}.jpg", np.hstack([halves[0], gap, halves[1]]), [cv.IMWRITE_JPEG_QUALITY, 85])


def save(name, image, params=()):
    if not cv.imwrite(name, image, params):
        raise SystemExit(f"could not write {name}")
    print(f"wrote {name}")


if __name__ == "__main__":
    save("sample.png", scene())
