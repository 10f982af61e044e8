"""Count bright objects, and give each a colour of its own."""

import numpy as np
from sample import save_pair, scene

import cvcl as cv

image = cv.UMat(scene())
brightness = cv.extractChannel(cv.cvtColor(image, cv.COLOR_BGR2HSV), 2)
_, mask = cv.threshold(brightness, 0, 255, cv.THRESH_BINARY | cv.THRESH_OTSU)
mask = cv.morphologyEx(mask, cv.MORPH_OPEN, np.ones((3, 3), np.uint8))
count, labels, stats, _ = cv.connectedComponentsWithStats(mask)
print(f"{count - 1} objects, with areas {stats.get()[1:, cv.CC_STAT_AREA].tolist()}")

palette = np.random.default_rng(1).integers(70, 256, (count, 3), np.uint8)
palette[0] = 0
save_pair(__file__, image, palette[labels.get()])
