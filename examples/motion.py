"""Find what moved between two frames."""

from sample import COUNTERS, save_pair, scene

import cvcl as cv


@cv.fuse
def moved(before, after):
    change = cv.absdiff(cv.cvtColor(before, cv.COLOR_BGR2GRAY), cv.cvtColor(after, cv.COLOR_BGR2GRAY))
    return cv.threshold(cv.GaussianBlur(change, (5, 5), 0), 40, 255, cv.THRESH_BINARY)[1]


x, y, radius, colour = COUNTERS[4]
first = cv.UMat(scene())
second = cv.UMat(scene([*COUNTERS[:4], (x + 14, y + 8, radius, colour), COUNTERS[5]], seed=1))

mask = moved(first, second)
print("movement in the rectangle", cv.boundingRect(mask))
save_pair(__file__, second, second.clone().setTo((255, 0, 255), mask))
