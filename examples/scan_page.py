"""Straighten a page that was photographed at a slant in uneven light, and make it black and white."""

import numpy as np
from PIL import Image, ImageDraw
from sample import save_pair

import cvcl as cv

SIZE = (320, 240)
FLAT = np.float32([(0, 0), (319, 0), (319, 239), (0, 239)])
CORNERS = np.float32([(60, 25), (285, 45), (305, 225), (20, 200)])


def photograph():
    page = Image.new("L", SIZE, 235)
    ImageDraw.Draw(page).text((30, 25), "Flour  500 g\nWater  350 g\nSalt  10 g\nYeast  3 g", 40, font_size=38)
    slanted = cv.warpPerspective(np.asarray(page), cv.getPerspectiveTransform(FLAT, CORNERS), SIZE, borderValue=50)
    return (slanted * np.linspace(0.35, 1, SIZE[0])).astype(np.uint8)


@cv.fuse
def scan(photo, corners):
    flat = cv.warpPerspective(photo, cv.getPerspectiveTransform(corners, FLAT), SIZE)
    return cv.adaptiveThreshold(flat[4:-4, 4:-4], 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 21, 12)


photo = photograph()
page = scan(photo, CORNERS)
print(f"ink covers {np.mean(page == 0):.0%} of the page")
save_pair(__file__, photo, np.pad(page, 4))
