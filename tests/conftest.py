import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from support import placed, random_array

cv2.ocl.setUseOpenCL(False)
# Seeded, and without deadlines, since any example may build a kernel.
settings.register_profile(
    "cvcl", derandomize=True, deadline=None, database=None, max_examples=20, suppress_health_check=list(HealthCheck)
)
settings.load_profile("cvcl")

IMAGES = Path(__file__).parents[2] / "shared" / "images"


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the whole type matrix")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def random_image(rng):
    """random_image(shape, dtype): noise over an integer type's whole range, or floats in [-100, 100)."""
    return lambda shape, dtype=np.uint8: random_array(rng, shape, dtype)


@pytest.fixture(params=["umat", "roi", "ndarray"])
def on_device(request):
    """on_device(image) gives a whole UMat, then a ROI at an odd offset with a padded step, then the ndarray itself."""
    return lambda image: placed(image, request.param)


@pytest.fixture
def images():
    """The folder of real image files, which lies beside the checkout."""
    if not IMAGES.is_dir():
        pytest.skip(f"the sample images are not at {IMAGES}")
    return IMAGES


@pytest.fixture
def portable_cv2():
    """IPP's results differ from those that cv2 gives on other CPUs."""
    used = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    yield
    cv2.ipp.setUseIPP(used)
