import shlex

import pytest
from click.testing import CliRunner

import cvcl as cv
from cvcl.cli import main


@pytest.fixture
def cvcl(tmp_path, monkeypatch):
    """cvcl("process ...") runs a command line in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def call(line, status=0):
        result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return call


@pytest.fixture
def photo(cvcl, random_image):
    """The pixels of in.png."""
    image = random_image((60, 90, 3))
    cv.imwrite("in.png", image)
    return image
