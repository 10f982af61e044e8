import gc

import numpy as np
import pytest
from pyopencl import enqueue_nd_range_kernel
from support import assert_matches

import cvcl as cv
from cvcl.runtime import device, memory, selection, transfer


def test_a_steady_loop_allocates_nothing(random_image):
    image = random_image((300, 400, 3))
    fused = cv.fuse(lambda a: cv.GaussianBlur(cv.GaussianBlur(a, (5, 5), 0), (5, 5), 0))

    def loop():
        for _ in range(3):
            cv.minMaxLoc(fused(cv.add(cv.UMat(image), image))[..., 0])

    loop()
    with cv.profile() as profile:
        loop()
    assert profile.launches and not profile.allocations and not profile.builds


def test_results_go_back_to_the_pool_without_the_garbage_collector(random_image):
    image = random_image((300, 400, 3))
    calls = [
        cv.bitwise_not,
        cv.fuse(lambda a: cv.bitwise_not(a, dst=a + 1)),
        lambda a: cv.fuse(cv.bitwise_not).batch([a]),
    ]
    gc.disable()
    try:
        for call in calls:
            call(image)
            with cv.profile() as profile:
                for _ in range(20):
                    call(image)
            assert not profile.allocations
    finally:
        gc.enable()


def test_the_pool_is_capped():
    pool = memory.Pool(bytearray, 1000)
    block = pool.take(400)
    pool.give(400, block)
    assert pool.take(400) is block
    for size in (400, 400, 400, 5000):
        pool.give(size, bytearray(size))
        assert pool.held <= 1000


def test_out_of_memory_empties_the_pool_and_retries_once(monkeypatch):
    current = selection.current()
    cv.UMat(100, 100, cv.CV_8U)
    allocate, failures = current._allocate, [MemoryError()]

    def failing(size):
        if failures:
            raise failures.pop()
        return allocate(size)

    monkeypatch.setattr(current, "_allocate", failing)
    current.pool.clear()
    current.pool.give(256, allocate(256))
    kept = cv.UMat(np.ones((1234, 77), np.uint8))
    assert not failures and current.pool.held == 0
    failures += [MemoryError(), MemoryError()]
    with pytest.raises(cv.error, match="out of memory"):
        cv.add(kept, kept)
    assert (cv.add(kept, kept).get() == 2).all()


def test_kept_results_pin_no_more_than_the_cap(monkeypatch):
    transfers = selection.current().transfers
    monkeypatch.setattr(transfer, "PINNED_CAP", transfers.lent + (4 << 20))
    frame = cv.UMat(np.zeros((500, 500), np.uint8))
    kept = [(frame + value).get() for value in range(100)]
    assert transfers.lent <= transfer.PINNED_CAP
    assert all((each == value).all() for value, each in enumerate(kept))


def test_a_loop_that_never_reads_does_not_queue_without_bound(monkeypatch):
    events = []
    monkeypatch.setattr(selection.current(), "_enqueue", lambda *args: events.append(enqueue_nd_range_kernel(*args)))
    frame = cv.UMat(np.zeros((700, 700), np.uint8))
    for _ in range(5 * device.LAUNCHES_AHEAD):
        cv.bitwise_not(frame, dst=frame)
    assert events[-2 * device.LAUNCHES_AHEAD - 1].command_execution_status == 0


def test_arrays_past_four_gigabytes():
    if cv.ocl.getDevice().kind != "GPU" or selection.current().max_buffer < 16 << 30:
        pytest.skip("needs a GPU with 16 GB buffers")
    rows, cols = 70_001, 66_001
    frame = cv.UMat(rows, cols, cv.CV_8UC1, 1.0)
    frame[-1, -2:] = (200, 0)
    assert cv.countNonZero(frame) == rows * cols - 1
    assert cv.sumElems(frame)[0] == rows * cols + 198
    assert cv.minMaxLoc(cv.add(frame, frame)) == (0, 255, (cols - 1, rows - 1), (cols - 2, rows - 1))
    corner = frame[-9:, -9:].get()
    for function in (lambda a: cv.GaussianBlur(a, (5, 5), 0), lambda a: cv.dilate(a, None), cv.transpose):
        assert_matches(function(frame)[-4:, -4:], function(corner)[-4:, -4:])
    assert_matches(cv.flip(frame, -1)[:9, :9], corner[::-1, ::-1])
    assert_matches(frame.get()[-9:, -9:], corner)
