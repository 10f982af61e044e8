"""Keep the yellow things in colour, and turn the rest grey."""

from sample import save_pair, scene

import cvcl as cv


@cv.fuse
def keep_yellow(image):
    yellow = cv.inRange(cv.cvtColor(image, cv.COLOR_BGR2HSV), (18, 120, 120), (32, 255, 255))
    gray = cv.cvtColor(cv.cvtColor(image, cv.COLOR_BGR2GRAY), cv.COLOR_GRAY2BGR)
    return cv.copyTo(image, yellow, gray)


image = scene()
result = keep_yellow(image)
print("yellow stays", result[160, 160].tolist(), "and red becomes", result[70, 70].tolist())
save_pair(__file__, image, result)
