"""The manual's code runs, its links lead somewhere, and its lists are true."""

import doctest
import importlib
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import cvcl as cv

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Its one block is a sketch of an operation that does not exist.
SKETCHES = "architecture.md"


def blocks(page, language):
    """Each fenced block, padded so that a traceback shows its lines in the page."""
    text = page.read_text()
    found = re.finditer(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return ["\n" * text.count("\n", 0, each.start(1)) + each[1] for each in found]


def run_python(page):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), names)
    return names


def test_the_readme_works_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    # The scripts only add the set-up, which is done by now.
    programs = {"scripts/run": [sys.executable, "-m", "cvcl"], ".venv/bin/python": [sys.executable]}
    for line in blocks(PAGES[0], "sh")[0].strip().splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (ROOT / program).exists() or program.startswith(".venv")
        if program != "scripts/test":
            arguments = [ROOT / each if each.startswith("examples/") else each for each in arguments]
            subprocess.run([*programs[program], *arguments], check=True, timeout=300)
    edges = cv2.imread("edges.png", cv2.IMREAD_UNCHANGED)
    assert (edges.shape, np.unique(edges).tolist()) == ((480, 640), [0, 255])

    names = run_python(PAGES[0])
    image = cv2.imread("sample.png")
    expected = cv2.addWeighted(image, 1.5, cv2.GaussianBlur(image, (5, 5), 0), -0.5, 0)
    assert np.array_equal(cv2.imread("sharp.png"), expected)
    with cv.profile() as profile:
        names["sharpen"](names["frame"])
    assert len(profile.launches) == 1


@pytest.mark.parametrize("name", [page.name for page in PAGES[1:] if blocks(page, "python") and page.name != SKETCHES])
def test_python_blocks_run_in_order(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_python(ROOT / "docs" / name)["cv"] is cv


def test_doctests():
    paths = [path for path in ROOT.glob("cvcl/**/*.py") if ">>> " in path.read_text()]
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for path in paths]
    results = {name: doctest.testmod(importlib.import_module(name), globs={"cv": cv, "np": np}) for name in names}
    assert results
    assert not [name for name, result in results.items() if result.failed or not result.attempted]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]

    broken = []
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert not broken


def test_the_list_of_names_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "list_api.py"))
    assert "`GaussianBlur`" in script["PAGE"].read_text()
    assert script["PAGE"].read_text() == script["current_page"](), "run: .venv/bin/python scripts/list_api.py"


def test_what_is_called_absent_is_so():
    section = (ROOT / "docs" / "moving-from-cv2.md").read_text().split("## What is absent")[1].split("\n## ")[0]
    names = re.findall(r"`(\w+)`", "".join(line for line in section.splitlines() if line.startswith("|")))
    assert names
    assert [name for name in names if hasattr(cv, name) or not hasattr(cv2, name)] == []
