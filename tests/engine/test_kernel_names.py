"""Any two kernel files may meet in a fused program, where the headers stand once, at the top."""

import re
from collections import defaultdict
from pathlib import Path

import cvcl

KERNELS = Path(cvcl.__file__).parent / "kernels"
# A macro, or a function whose name is not made unique by FN.
DEFINITION = re.compile(r"^\s*#\s*define (\w+)|^INLINE [\w *]*?[ *](?!FN\()([a-z]\w*)\(", re.MULTILINE)


def test_includes_point_down_the_layers():
    below = {"engine": set(), "core": {"engine"}, "imgproc": {"engine", "core"}, "dnn": {"engine", "core"}}
    for layer, allowed in below.items():
        texts = [path.read_text("utf-8") for path in (KERNELS / layer).rglob("*.*")]
        assert set(re.findall(r'#include "(\w+)/', "".join(texts))) - {layer} <= allowed


def test_no_other_file_defines_a_name_of_a_header():
    homes = defaultdict(set)
    for path in (*KERNELS.rglob("*.h"), *KERNELS.rglob("*.cl")):
        for macro, function in DEFINITION.findall(path.read_text("utf-8")):
            homes[macro or function].add(path.relative_to(KERNELS).as_posix())
    assert homes["FOR_RUN"] == {"engine/loops.h"}
    shared = {name: files for name, files in homes.items() if len(files) > 1}
    assert {name: files for name, files in shared.items() if any(each.endswith(".h") for each in files)} == {}
