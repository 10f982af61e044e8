import cv2
import numpy as np
import pytest
from support import assert_matches

from cvcl.engine.dispatch import run
from cvcl.imgproc.labelling import hysteresis

SHAPES = [(1, 1), (1, 70), (70, 1), (9, 31), (8, 32), (33, 64), (41, 133), (3, 2100)]


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("density", [0, 0.3, 0.55, 0.95, 1])
def test_hysteresis_agrees_with_cv2s_components(rng, on_device, connectivity, density):
    for shape in SHAPES:
        levels = (rng.random(shape) < density) * rng.choice(np.uint8([1, 2]), shape, p=[0.95, 0.05])
        labels = cv2.connectedComponents(levels, connectivity=connectivity)[1]
        kept = np.isin(labels, labels[levels > 1]) * np.uint8(255)
        assert_matches(run(hysteresis, (on_device(levels),), (connectivity,)), kept)
