"""The schedules under a simulator that reports races and bad accesses, and devices with low limits."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from support import full

import cvcl as cv

TESTS = Path(__file__).parents[1]
KERNELS = Path(cv.__file__).parent / "kernels"
SHARES = 4
# Oclgrind cannot run some intrinsics that optimising and inlining emit.
OCLGRIND = ["oclgrind", "--data-races", "--build-options", "-cl-opt-disable -Dalways_inline=noinline -U__clang__"]


def simulate(prefix, share, everything, size, **environment):
    """Returns the kernel files that were used."""
    path = os.pathsep.join(filter(None, [str(TESTS), str(KERNELS.parents[1]), os.environ.get("PYTHONPATH")]))
    command = [*prefix, sys.executable, TESTS / "api" / "simulate.py", *map(str, (share, SHARES, everything, *size))]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path} | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:4000]) == (0, ""), f"at {done.stdout.splitlines()[-1:]} with {environment}"
    return done.stdout.splitlines()[-1].split()


def under_oclgrind(*schedules):
    if not shutil.which("oclgrind"):
        pytest.skip("oclgrind is not installed")
    # A cache would hide the build options.
    run = partial(simulate, OCLGRIND, everything=1, size=(10, 38), CVCL_DEVICE="oclgrind", PYOPENCL_NO_CACHE="1")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [pool.submit(run, share, CVCL_SCHEDULE=each) for each in schedules for share in range(SHARES)]
    return {name for each in runs for name in each.result()}


def test_every_kernel_file_runs_without_a_race_or_bad_access():
    files = {path.relative_to(KERNELS).as_posix() for kind in ("*.cl", "*.h") for path in KERNELS.rglob(kind)}
    # Only NVIDIA's matrix units run this one; tests/dnn/test_convolution.py tries each of its tiles there.
    files.remove("dnn/octets.cl")
    assert not files - under_oclgrind("gpu", "planar"), "no example of the catalog reaches these"


@pytest.mark.full
def test_the_cpu_schedule_with_strides_has_no_race_or_bad_access():
    assert under_oclgrind("cpu")


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize(("group", "everything"), [(8, 0), (48, 0), full(8, 1), full(48, 1)])
def test_small_groups_little_local_memory_and_no_float64(share, group, everything):
    """One example of each family runs by default, and all with --full."""
    limits = f"group={group},local=16384,fp64=0,shared=0"
    assert simulate([], share, everything, (22, 70), CVCL_SCHEDULE="gpu", CVCL_LIMITS=limits)
