"""Masks that are hard to label and to trace."""

import cv2
import numpy as np

SHAPES = [(1, 1), (1, 70), (70, 1), (2, 2), (9, 31), (8, 32), (33, 64), (41, 133), (3, 2100)]


def speckles(rng, density):
    return [(rng.random(shape) < density) * rng.integers(1, 256, shape, np.uint8) for shape in SHAPES]


def patterns(rng):
    """Nested rings, one long winding line, a chessboard, single pixels, diagonals, and nested blobs."""
    y, x = np.indices((151, 203))
    rings = np.maximum(abs(y - 75), abs(x - 101)) % 2
    winding = (x % 2 == 0) | ((x % 4 == 1) & (y == 0)) | ((x % 4 == 3) & (y == 150))
    blobs = np.sin(cv2.GaussianBlur(rng.random(x.shape), (0, 0), 6) * 400) > 0
    return [each.astype(np.uint8) for each in (rings, winding, (x + y) % 2, x & y & 1, (x + y) % 3 == 0, blobs)]


def photographs(images):
    paths = [images / "photos" / "kodim23.png", images / "scans" / "page.png"]
    return [(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) < 110).astype(np.uint8) for path in paths]
