import gc
import os

import numpy as np
import pytest
from support import assert_matches

import cvcl as cv


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available() or cv.ocl.getDevice().platform != "NVIDIA CUDA":
        pytest.skip("needs cvcl and PyTorch on one NVIDIA GPU")
    return torch


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_numpy_round_trip(random_image, dtype):
    image = random_image((9, 14, 3), dtype)
    view = cv.from_dlpack(image[::-1, 2:])[1:]
    assert_matches(np.from_dlpack(view, device="cpu"), image[::-1, 2:][1:])


def test_import_is_a_copy(random_image):
    image = random_image((4, 5))
    before, copy = image.copy(), cv.from_dlpack(image)
    image += 1
    assert_matches(copy, before)


def test_refusals():
    with pytest.raises(cv.error, match=r"from_dlpack: tensor is of type list"):
        cv.from_dlpack([1, 2])
    with pytest.raises(cv.error, match="complex64"):
        cv.from_dlpack(np.zeros(3, np.complex64))
    with pytest.raises(BufferError):
        cv.UMat(np.zeros(3)).__dlpack__(copy=False)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64, bool])
def test_torch_both_ways_without_the_host(torch, random_image, dtype):
    image = random_image((37, 51, 3), dtype)
    source = cv.UMat(image)
    with cv.profile() as profile:
        tensor = torch.from_dlpack(source[1:, ::2])
        back = cv.from_dlpack(tensor.permute(2, 0, 1)[:, 3:])
    assert tensor.is_cuda
    assert not profile.transfers
    assert_matches(tensor.cpu().numpy(), image[1:, ::2])
    assert_matches(back, image[1:, ::2].transpose(2, 0, 1)[:, 3:])


def test_export_waits_for_kernels_and_outlives_its_source(torch):
    frame = cv.UMat(np.zeros((4000, 4000), np.int32))
    for _ in range(500):
        frame += 1
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.from_dlpack(frame)
        del frame
        gc.collect()
        cv.UMat(4000, 4000, cv.CV_32S, 7.0)
        assert bool((tensor == 500).all())


def test_a_dropped_tensor_is_not_reused_under_pending_cuda_work(torch):
    ones, twos = (cv.UMat(np.full((2000, 2000), value, np.float32)) for value in (1, 2))
    tensor = torch.from_dlpack(ones)
    torch.cuda._sleep(300_000_000)
    late = tensor + 0
    del tensor
    other = torch.from_dlpack(twos)
    assert bool((late == 1).all()) and bool((other == 2).all())


def test_import_waits_for_cuda_and_outlives_its_source(torch):
    tensor = torch.zeros(2000, 2000, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(300_000_000)
        tensor += 5
    frame = cv.from_dlpack(tensor)
    tensor.zero_()
    del tensor
    assert (frame.get() == 5).all()


def test_shared_memory_is_given_back(torch):
    frame = cv.UMat(np.zeros((12000, 10000), np.float32))
    torch.from_dlpack(frame[:1])
    descriptors = len(os.listdir("/proc/self/fd"))
    for rows in list(range(1000, 12001, 1000)) * 3:
        assert torch.from_dlpack(frame[:rows]).shape == (rows, 10000)
    assert len(os.listdir("/proc/self/fd")) < descriptors + 12


def test_cupy(torch, random_image):
    cupy = pytest.importorskip("cupy")
    image = random_image((37, 51, 3))
    array = cupy.from_dlpack(cv.UMat(image))
    assert_matches(array.get(), image)
    assert_matches(cv.from_dlpack(array[::-1]), image[::-1])
