"""Large uploads, which several threads stage. Any device can take this path, whether or not it shares memory."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cvcl as cv
from cvcl.runtime import selection, transfer


@pytest.fixture
def upload(monkeypatch):
    device = selection.current()
    monkeypatch.setattr(transfer, "STAGE_FROM", 1)
    monkeypatch.setattr(transfer, "SLICE_BYTES", 4096)
    monkeypatch.setattr(transfer, "COPY_THREADS", 4)

    def upload(array, holding_the_lock=False):
        target = cv.UMat(np.zeros(array.shape, array.dtype.newbyteorder("=")))
        with monkeypatch.context() as patch, device.lock if holding_the_lock else contextlib.nullcontext():
            patch.setattr(device, "shares_memory", False)
            device.transfers.upload(array, target._storage.buffer)
        return target.get()

    return upload


@pytest.mark.parametrize("holding_the_lock", [False, True])
@pytest.mark.parametrize(
    "view",
    [lambda a: a, lambda a: a[None], lambda a: a[::-2, 3:, 1], lambda a: a[:1, ::2], lambda a: a.astype(">u2")],
    ids=["packed", "one item", "strided", "one row", "swapped"],
)
def test_every_slice_arrives(random_image, upload, view, holding_the_lock):
    array = view(random_image((611, 401, 3), np.uint16))
    np.testing.assert_array_equal(upload(array, holding_the_lock), array)


def test_a_helpers_failure_reaches_the_caller(monkeypatch, upload):
    caller, failed, copy = threading.current_thread(), threading.Event(), np.copyto

    def copy_or_fail(to, source):
        if threading.current_thread() is not caller:
            failed.set()
            raise MemoryError
        # The zeros are the target's own, which a device that shares memory copies without helpers.
        assert not source.any() or failed.wait(30)
        copy(to, source)

    monkeypatch.setattr(np, "copyto", copy_or_fail)
    with pytest.raises(MemoryError):
        upload(np.ones(100_000, np.int8))


def test_threads_upload_at_once(rng):
    images = [rng.integers(256, size=(900, 1000 + at, 3), dtype=np.uint8) for at in range(4)]
    device = selection.current()

    def staged(image):
        target = cv.UMat(np.zeros_like(image))
        device.transfers._stage(image, np.empty_like(image), target._storage.buffer)
        return np.array_equal(target.get(), image)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(staged, images * 10))
