"""Each step of `cvcl process` on a folder of JPEGs, beside a script that does the same with cv2 in threads.

    python -m benchmarks.steps PHOTO_OR_FOLDER... [--count 40] [--size 4000x3000]

Inputs and timing are those of `benchmarks.folder`.
"""

import statistics
import tempfile
from pathlib import Path

import click
import cv2

from benchmarks.folder import CORES, SHARPEN, make_inputs, timed, with_cv2, with_cvcl
from cvcl.cli.options import size as parse_size

GRAY = "a = cv.cvtColor(a, cv.COLOR_BGR2GRAY)"
LUMA = "a = cv.cvtColor(a, cv.COLOR_BGR2YCrCb); a[..., 0] = {}(a[..., 0]); a = cv.cvtColor(a, cv.COLOR_YCrCb2BGR)"
STEPS = {
    "resize 50%": "a = cv.resize(a, (round(w / 2), round(h / 2)), interpolation=cv.INTER_AREA)",
    "letterbox 640": "n = round(h * 640 / w); a = cv.resize(a, (640, n)); top = (640 - n) // 2; "
    "a = cv.copyMakeBorder(a, top, 640 - n - top, 0, 0, cv.BORDER_CONSTANT, value=(114,) * 3)",
    "crop 11 21 301 201": "a = a[21:222, 11:312]",
    "border 16": "a = cv.copyMakeBorder(a, 16, 16, 16, 16, cv.BORDER_CONSTANT)",
    "rotate 15": "m = cv.getRotationMatrix2D(((w - 1) / 2, (h - 1) / 2), -15, 1); "
    "size = np.ceil(abs(m[:, :2]) @ (w, h)); m[:, 2] += (size - (w, h)) / 2; "
    "a = cv.warpAffine(a, m, size.astype(int))",
    "flip horizontal": "a = cv.flip(a, 1)",
    "gray": GRAY,
    "channels bgr": "a = cv.cvtColor(a, cv.COLOR_BGR2RGB)",
    "depth 8": "pass",
    "scale 1.2": "a = cv.convertScaleAbs(a, alpha=1.2)",
    "gamma 2.2": "a = cv.LUT(a, np.rint(np.linspace(0, 1, 256) ** (1 / 2.2) * 255).astype(np.uint8))",
    "invert": "a = cv.bitwise_not(a)",
    "normalize": "a = cv.normalize(a, None, 0, 255, cv.NORM_MINMAX)",
    "equalize": LUMA.format("cv.equalizeHist"),
    "clahe": LUMA.format("cv.createCLAHE(2).apply"),
    "threshold otsu": f"{GRAY}; a = cv.threshold(a, 0, 255, cv.THRESH_OTSU)[1]",
    "blend {other}": "a = cv.addWeighted(a, 0.5, once(r'{other}'), 0.5, 0)",
    "blur 2": "a = cv.GaussianBlur(a, (0, 0), 2)",
    "sharpen": SHARPEN,
    "median 5": "a = cv.medianBlur(a, 5)",
    "denoise": "a = cv.bilateralFilter(a, 7, 25, 3)",
    "dilate 5": "a = cv.dilate(a, np.ones((5, 5), np.uint8))",
    "erode 5": "a = cv.erode(a, np.ones((5, 5), np.uint8))",
    "edges": f"{GRAY}; a = cv.Canny(a, 100, 200)",
    "spectrum": f"{GRAY}; a = cv.magnitude(*cv.split(cv.dft(a.astype(np.float32), flags=cv.DFT_COMPLEX_OUTPUT))); "
    "a = cv.normalize(np.fft.fftshift(cv.log(a + 1)), None, 0, 255, cv.NORM_MINMAX, cv.CV_8U)",
}


@click.command(help=__doc__.splitlines()[0])
@click.argument("photos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=40, show_default=True)
@click.option("--size", type=parse_size, default="4000x3000", show_default=True, help="Of the inputs.")
def main(photos, count, size):
    with tempfile.TemporaryDirectory() as scratch:
        source, one, ours, theirs = (Path(scratch, name) for name in ("in", "one", "ours", "theirs"))
        source.mkdir()
        one.mkdir()
        make_inputs(photos, source, count, size)
        first, ratios = source / "0000.jpg", []
        # Results are compared in a format that loses nothing, in a run that also builds the kernels.
        cv2.imwrite(one / "0000.bmp", cv2.imread(first))
        print(f"{count} photographs of {size[0]}x{size[1]}, {CORES} cores")
        print(f"{'step':20}{'cvcl, s':>8}{'cv2, s':>8}{'ratio':>8}")

        def both(folder, step):
            seconds = timed(with_cvcl(folder, ours, step.format(other=first)), ours)
            return seconds, timed(with_cv2(folder, theirs, STEPS[step].format(other=first), CORES), theirs)

        for step in STEPS:
            both(one, step)
            if cv2.absdiff(cv2.imread(ours / "0000.bmp"), cv2.imread(theirs / "0000.bmp")).mean() > 0.5:
                raise click.ClickException(f"cv2 wrote other results for {step}")
            seconds, peer = both(source, step)
            ratios.append(peer / seconds)
            print(f"{step.split()[0]:20}{seconds:8.2f}{peer:8.2f}{ratios[-1]:8.2f}")
        print(f"geometric mean: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
