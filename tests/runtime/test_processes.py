"""Starting, forking, failing and exiting, each in an interpreter of its own."""

import importlib.util
import os
import random
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pyopencl
import pytest
from support import full

import cvcl as cv

PREAMBLE = """
import multiprocessing, os, sys
import numpy as np
import cvcl as cv

def work(value):
    return int(cv.add(np.full((9, 9), value, np.uint8), np.ones((9, 9), np.uint8))[4, 4])

class Countdown:
    def __len__(self):
        return 3

    def __getitem__(self, index):
        return work(2 - index)

def error_of(function, *args):
    try:
        function(*args)
    except cv.error as failure:
        return str(failure)

if __name__ == "__main__":
"""


@pytest.fixture
def run(tmp_path):
    """Run a script, require a clean and silent exit, and return what it printed."""

    def run(body, **environment):
        script = tmp_path / "script.py"
        script.write_text(PREAMBLE + textwrap.indent(textwrap.dedent(body), "    "))
        path = os.pathsep.join(filter(None, [str(Path(cv.__file__).parents[1]), os.environ.get("PYTHONPATH")]))
        environment = os.environ | {"PYTHONPATH": path} | environment
        command = [sys.executable, "-W", "ignore::DeprecationWarning", script]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
        return done.stdout.strip()

    return run


def test_import_starts_nothing(run):
    assert run("print('pyopencl' in sys.modules, 'cv2' in sys.modules)") == "False False"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_of_a_parent_that_only_imported(run, method):
    body = f"""
    with multiprocessing.get_context("{method}").Pool(3) as pool:
        print(pool.map(work, range(6)), work(9))
    """
    assert run(body) == "[1, 2, 3, 4, 5, 6] 10"


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")
@pytest.mark.parametrize(
    ("method", "started", "expected"), [("fork", 0, "[3, 2, 1]"), ("spawn", 1, "[3, 2, 1]"), ("fork", 1, "'spawn'")]
)
def test_pytorch_loader_workers(run, method, started, expected):
    body = f"""
    from torch.utils.data import DataLoader
    if {started}:
        work(0)
    loader = DataLoader(Countdown(), None, num_workers=2, multiprocessing_context="{method}")
    try:
        print([list(loader) for epoch in range(2)][-1])
    except cv.error as failure:
        print(failure)
    """
    # On a busy machine, Python's tracker may warn at exit of a semaphore that the loader's queue has already removed.
    assert expected in run(body, PYTHONWARNINGS="ignore:resource_tracker")


@pytest.mark.parametrize("leave", ["os._exit", "sys.exit"])
def test_use_after_a_fork_raises_and_the_parent_goes_on(run, leave):
    body = """
    frame = cv.UMat(np.ones((400, 400), np.uint8))
    frozen = cv.fuse(cv.add).freeze(frame, frame)
    cv.add(frame, frame), work(1)
    if not os.fork():
        calls = [(work, 1), (cv.add, frame, frame), (frame.get,), (cv.UMat, np.ones(3)), (cv.ocl.finish,)]
        calls += [(cv.subtract, frame, frame), (frozen, frame, frame), (cv.ocl.devices,), (cv.minMaxLoc, frame)]
        print(all("spawn" in error_of(*call) for call in calls), flush=True)
        LEAVE(0)
    print(os.wait()[1], work(2))
    """
    assert run(body.replace("LEAVE", leave)) == "True\n0 3"


def test_first_use_from_many_threads_builds_once(run):
    body = """
    from concurrent.futures import ThreadPoolExecutor
    with cv.profile() as profile, ThreadPoolExecutor(16) as pool:
        print(list(pool.map(work, range(16))) == list(range(1, 17)), [build.stages for build in profile.builds])
    """
    assert run(body) == "True [('add',)]"


def test_exit_with_work_pending(run):
    body = """
    frame = cv.UMat(np.ones((2000, 2000), np.uint8))
    kept = frame.get()
    for _ in range(100):
        frame = cv.add(frame, frame)
    print("done")
    """
    assert run(body) == "done"


@pytest.mark.parametrize("driver", [None, "/nowhere/libbroken.so"])
def test_no_working_driver_gives_the_install_command(run, tmp_path, driver):
    if driver:
        (tmp_path / "broken.icd").write_text(driver)
    body = """
    sys.prefix = "/nowhere"  # where the cpu extra would be
    print(cv.ocl.haveOpenCL(), error_of(work, 1))
    """
    printed = run(body, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="", CVCL_DEVICE="")
    assert printed.startswith("False add: no OpenCL device was found") and " install " in printed


def test_the_loader_never_sees_an_empty_list_of_drivers(run):
    # It would corrupt the heap, which only some layouts of memory show.
    assert run("cv.ocl.devices(); print(os.environ.get('OCL_ICD_FILENAMES'))", OCL_ICD_FILENAMES="") == "None"


def test_a_broken_driver_and_a_doubled_one_do_no_harm(run, tmp_path):
    drivers = list(Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd"))
    if not drivers:
        pytest.skip("no driver is registered in a vendors folder")
    (tmp_path / "0.icd").write_text("/nowhere/libbroken.so")
    for at, driver in enumerate(drivers * 2):
        (tmp_path / f"driver{at}.icd").write_text(driver.read_text())
    assert run("print(work(1), len(cv.ocl.devices()))", OCL_ICD_VENDORS=str(tmp_path)) == f"2 {len(cv.ocl.devices())}"


def test_the_cpu_extra_is_found_after_cv2_has_started_opencl(run, tmp_path):
    listed = [Path(sys.prefix, "lib", "libintelocl.so"), *map(Path, os.environ.get("OCL_ICD_FILENAMES", "").split(":"))]
    driver = next((each for each in listed if each.name == "libintelocl.so" and each.exists()), None)
    if not driver:
        pytest.skip("Intel's CPU runtime is not installed")
    body = f"""
    import cv2
    cv2.ocl.haveOpenCL()
    sys.prefix = "{driver.parents[1]}"
    print(work(1))
    """
    assert run(body, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="", CVCL_DEVICE="intel") == "2"


def test_an_unknown_device_lists_the_known(run):
    printed = run("print(error_of(work, 1))", CVCL_DEVICE="no such card")
    assert "CVCL_DEVICE is 'no such card'; expected one of 0 (" in printed


def test_a_home_that_cannot_be_written(run, tmp_path):
    # Under a file, not even root can make a folder.
    (tmp_path / "file").touch()
    home = str(tmp_path / "file" / "home")
    assert run("os.environ.pop('POCL_CACHE_DIR', None)\nprint(work(1))", HOME=home, XDG_CACHE_HOME=home) == "2"


DAMAGES = {
    "cut": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "zeroed": lambda data: bytes(len(data)),
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
    "hole": lambda data: data[:4096] + bytes(len(data[4096:8192])) + data[8192:],
}
WITH_CACHES = "del os.environ['PYOPENCL_NO_CACHE']\nos.environ.pop('POCL_CACHE_DIR', None)\nprint(work(1))"


def caches_in(home):
    return {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache"), "PYOPENCL_NO_CACHE": ""}


@pytest.mark.parametrize("damage", ["cut", *map(full, list(DAMAGES)[1:])])
@pytest.mark.parametrize("files", ["*", "*.so", full("*.bc"), full("*.sqlite")])
def test_a_damaged_cache_is_built_again(run, tmp_path, files, damage):
    home = tmp_path / "home"
    environment, body = caches_in(home), WITH_CACHES

    def contents(folder):
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.stat().st_size}

    assert run(body, **environment) == "2"
    for path, data in contents(home).items():
        if path.match(files):
            path.write_bytes(DAMAGES[damage](data))
    assert run(body, **environment) == "2"
    mended = contents(home / "cache")
    assert run(body, **environment) == "2"
    assert contents(home / "cache").keys() == mended.keys(), "a warm start built kernels"


def test_a_damaged_cache_is_built_again_for_each_environment(run, tmp_path):
    shutil.copytree(Path(pyopencl.__file__).parent, tmp_path / "other" / "pyopencl")
    for libraries in Path(pyopencl.__file__).parents[1].glob("pyopencl.libs"):
        (tmp_path / "other" / libraries.name).symlink_to(libraries)
    body = f"sys.path[:0] = FIRST\n{WITH_CACHES}"
    first, second = body.replace("FIRST", "[]"), body.replace("FIRST", repr([str(tmp_path / "other")]))
    environment = caches_in(tmp_path / "home")
    assert run(first, **environment) == "2"
    earlier = set((tmp_path / "home").rglob("*.so"))
    assert run(second, **environment) == "2"
    for path in set((tmp_path / "home").rglob("*.so")) - earlier:
        path.write_bytes(b"")
    assert run(second, **environment) == "2"


def test_umats_of_two_devices_are_refused(run):
    body = """
    if len(cv.ocl.devices()) < 2:
        sys.exit()
    cv.ocl.setDevice(0)
    first = cv.UMat(np.ones((3, 3), np.uint8))
    cv.ocl.setDevice(1)
    second = cv.UMat(np.ones((3, 3), np.uint8))
    print(error_of(cv.add, first, second), error_of(cv.add, first, first, second), cv.add(first, first).get()[0, 0])
    """
    printed = run(body, POCL_DEVICES="pthread pthread")
    if not printed:
        pytest.skip("there is one device")
    assert "different devices" in printed and "another device" in printed and printed.endswith(" 2")


@pytest.mark.skipif(sys.platform != "linux", reason="threads are tied to cores on Linux only")
def test_no_thread_leaves_the_cores_that_the_process_is_allowed(run):
    body = """
    last = {max(os.sched_getaffinity(0))}
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), last)
    print(work(1), all(os.sched_getaffinity(int(thread)) == last for thread in os.listdir("/proc/self/task")))
    """
    assert run(body, POCL_MAX_PTHREAD_COUNT="1") == "2 True"


@pytest.mark.skipif(sys.platform != "linux", reason="threads are tied to cores on Linux only")
def test_each_core_has_one_of_pocls_threads(run):
    device = cv.ocl.getDevice()
    cores = sorted(os.sched_getaffinity(0))
    if device.platform != "Portable Computing Language" or not 1 < len(cores) == device.handle.max_compute_units:
        pytest.skip("needs PoCL, with a thread for each of several cores")
    body = """
    work(1)
    allowed = [os.sched_getaffinity(int(thread)) for thread in os.listdir("/proc/self/task")]
    print(sorted(min(each) for each in allowed if len(each) == 1))
    """
    assert run(body) == str(cores)


def test_without_float64(run):
    body = "print(work(1), error_of(cv.add, np.ones((3, 3)), np.ones((3, 3))))"
    assert run(body, CVCL_LIMITS="fp64=0").startswith("2 add: this call needs float64")


def test_past_the_largest_buffer_the_error_states_it_and_work_goes_on(run):
    body = "print(error_of(cv.UMat, 3000, 3000, cv.CV_8U), work(1))"
    assert run(body, CVCL_LIMITS="buffer=4000000").endswith("is 4,000,000 2")
