"""The GPU's schedules under a simulator that reports races and bad accesses, and devices with low limits.

With low limits, one example of each family runs by default, and all with --full.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import full

TESTS = Path(__file__).parents[1]
SHARES = 4
# Oclgrind cannot run some intrinsics that optimising and inlining emit.
OCLGRIND = ["oclgrind", "--data-races", "--build-options", "-cl-opt-disable -Dalways_inline=noinline -U__clang__"]


def simulate(prefix, share, everything, size, **environment):
    path = os.pathsep.join(filter(None, [str(TESTS), str(TESTS.parent), os.environ.get("PYTHONPATH")]))
    command = [*prefix, sys.executable, TESTS / "api" / "simulate.py", *map(str, (share, SHARES, everything, *size))]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path} | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:4000]) == (0, ""), f"at {done.stdout.split()[-1:]}"
    assert done.stdout


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize(("schedule", "everything"), [("gpu", 1), full("cpu", 1)])
def test_no_race_or_bad_access(share, schedule, everything):
    if not shutil.which("oclgrind"):
        pytest.skip("oclgrind is not installed")
    # pyopencl's cache would hide the build options.
    simulate(
        OCLGRIND, share, everything, (10, 38), CVCL_SCHEDULE=schedule, CVCL_DEVICE="oclgrind", PYOPENCL_NO_CACHE="1"
    )


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize(("group", "everything"), [(8, 0), (48, 0), full(8, 1), full(48, 1)])
def test_small_groups_little_local_memory_and_no_float64(share, group, everything):
    limits = f"group={group},local=16384,fp64=0,shared=0"
    simulate([], share, everything, (22, 70), CVCL_SCHEDULE="gpu", CVCL_LIMITS=limits)
