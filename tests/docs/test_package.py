"""What a user gets: the names in the package, and the files in its wheel."""

import inspect
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import cv2
import pytest

import cvcl as cv

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("module", "name"), [(cv, "imshow"), (cv.dnn, "readNet"), (cv.ocl, "Device")])
def test_a_missing_name_points_to_the_list(module, name):
    with pytest.raises(AttributeError, match=rf"no attribute '{name}'.*part of cv2.*docs/moving-from-cv2\.md"):
        getattr(module, name)


def test_only_public_names_show():
    added = {name for name in dir(cv) if not hasattr(cv2, name) and not name.startswith(("_", "COLOR_"))}
    assert added == {"from_dlpack", "fuse", "profile"}
    assert not any(hasattr(cv, name) for name in ("np", "checks", "sys", "border"))
    assert not any(inspect.ismodule(getattr(each, name)) for each in (cv.dnn, cv.ocl) for name in dir(each))
    starred = {}
    exec("from cvcl import *", starred)
    assert starred.keys() - {"__builtins__"} == {name for name in dir(cv) if not name.startswith("_")}


def test_help_loads_no_driver_and_no_codec():
    command = [sys.executable, "-X", "importtime", "-m", "cvcl", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True, timeout=300)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "cvcl.cli" in loaded
    assert not loaded & {"pyopencl", "PIL", "imagecodecs", "tifffile", "dask", "cv2"}


def test_the_wheel_holds_the_whole_package(tmp_path):
    # Built from a copy, since what an earlier build left in the checkout could hide a missing file.
    shutil.copytree(ROOT / "cvcl", tmp_path / "cvcl", ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("cvcl/**/*") if path.is_file()}
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=tmp_path, check=True, timeout=300)
    with zipfile.ZipFile(tmp_path / "dist" / f"cvcl-{cv.__version__}-py3-none-any.whl") as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files
    assert {"cvcl/py.typed", "cvcl/kernels/engine/types.h", "cvcl/kernels/engine/view.cl"} <= files
