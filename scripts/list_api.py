"""Rewrite the list of names in docs/moving-from-cv2.md from the code: `.venv/bin/python scripts/list_api.py`."""

import re
from collections import defaultdict
from pathlib import Path

import cv2

import cvcl as cv

PAGE = Path(__file__).parents[1] / "docs" / "moving-from-cv2.md"
GENERATED = re.compile(r"(?<=<!-- scripts/list_api.py writes from here -->\n).*(?=<!-- to here -->)", re.DOTALL)
PARTS = {"core": "Core", "imgproc": "Image processing", "imgcodecs": "Image files"}
# Macros of C in cv2, such as CV_8UC(n), are callable here too; they belong with the constants.
CONSTANT = re.compile(r"[A-Z][A-Z0-9]+_")


def listed(names, theirs):
    """The names in order, with those that cv2 lacks in bold."""
    return ", ".join(f"`{name}`" if hasattr(theirs, name) else f"**`{name}`**" for name in sorted(names, key=str.lower))


def listing():
    parts, prefixes = defaultdict(list), set()
    for name in cv.__all__:
        if prefix := CONSTANT.match(name):
            prefixes.add(prefix[0])
        elif callable(each := getattr(cv, name)):
            parts[PARTS.get(each.__module__.split(".")[1], "General")].append(name)
    rows = {part: listed(parts[part], cv2) for part in (*PARTS.values(), "General")}
    rows["`cv.UMat`"] = listed([name for name in dir(cv.UMat) if name[0] != "_"], cv2.UMat)
    rows["`cv.dnn`"] = listed(cv.dnn.__all__, cv2.dnn)
    rows["`cv.ocl`"] = listed(cv.ocl.__all__, cv2.ocl)
    rows["Constants"] = ", ".join(f"`{prefix}*`" for prefix in sorted(prefixes))
    return "\n| Part | Names |\n|---|---|\n" + "".join(f"| {part} | {names} |\n" for part, names in rows.items()) + "\n"


def current_page():
    return GENERATED.sub(lambda _: listing(), PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(current_page())
