"""Each example of the gallery runs, finds what it should, and draws the picture that the gallery shows."""

import runpy
from pathlib import Path

import cv2
import pytest

ROOT = Path(__file__).parents[2]
REPORTS = {
    "camera_to_tensor": "4 frames to float32 (4, 3, 240, 240) in 1 launch",
    "colour_key": "red becomes [101, 101, 101]",
    "count_objects": "6 objects",
    "motion": "(116, 116, 103, 97)",
    "remove_stripes": "40 cycles across and 20 down",
    "scan_page": "ink covers 10%",
}
# The first only draws input, and the second downloads its weights.
OTHERS = {"sample", "resnet18"}


@pytest.mark.parametrize("name", sorted({path.stem for path in ROOT.glob("examples/*.py")} - OTHERS))
def test_example(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert REPORTS[name] in capsys.readouterr().out
    # Not equality: versions of the JPEG and font libraries differ.
    assert cv2.PSNR(cv2.imread(f"{name}.jpg"), cv2.imread(str(ROOT / "docs" / "gallery" / f"{name}.jpg"))) > 30
    assert f"(gallery/{name}.jpg)" in (ROOT / "docs" / "gallery.md").read_text()
