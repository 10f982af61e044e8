"""Remove periodic interference by cutting its peak out of the spectrum."""

import numpy as np
from sample import save_pair, scene

import cvcl as cv

clean = cv.cvtColor(scene(), cv.COLOR_BGR2GRAY)
y, x = np.mgrid[:240, :320]
striped = (clean + 30 * np.sin(2 * np.pi * (x / 8 + y / 12))).clip(0, 255).astype(np.uint8)

spectrum = cv.dft(cv.UMat(striped).astype(np.float32), flags=cv.DFT_COMPLEX_OUTPUT)
strength = cv.magnitude(spectrum[..., 0], spectrum[..., 1])
# The picture itself is strongest at low frequencies, so look away from them.
_, _, _, (u, v) = cv.minMaxLoc(strength[:, 16:160])
u += 16
spectrum[v, u] = spectrum[-v, -u] = 0
restored = cv.idft(spectrum, flags=cv.DFT_SCALE | cv.DFT_REAL_OUTPUT).convertTo(cv.CV_8U)

print(f"stripes of {u} cycles across and {v} down; PSNR {cv.PSNR(striped, clean):.0f} dB before", end=", ")
print(f"{cv.PSNR(restored, clean):.0f} dB after")
save_pair(__file__, striped, restored)
