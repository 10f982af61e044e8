"""What a call with new numbers, tables or places may take over from an earlier one, and what it may not."""

import cv2
import numpy as np
import pytest
from support import assert_matches

import cvcl as cv
from cvcl.engine import graph
from cvcl.engine.dispatch import run
from cvcl.engine.plan import plan_for
from cvcl.engine.recipe import Fixed
from cvcl.engine.schedule import GPU


def test_new_numbers_and_places_need_no_new_plan(random_image):
    image = random_image((40, 64))
    frame = cv.UMat(image)
    fused = cv.fuse(lambda a, number: cv.bitwise_not(cv.add(a, number)))
    for at in range(4):
        planned, key = plan_for.cache_info().misses, np.s_[at : at + 20, 16:48]
        assert_matches(cv.add(frame[key], at + 1), cv2.add(image[key], at + 1))
        assert_matches(fused(frame[key], at + 1), ~cv2.add(image[key], at + 1))
        assert not at or plan_for.cache_info().misses == planned


def test_a_varying_table_skips_its_builder_while_its_shape_stays(random_image):
    built = []

    def build(src, lut):
        built.append(lut)
        return graph.point("core/lookup.cl:look_up", src, dtype=src.dtype, tables={"lut": lut.as_table(src.device)})

    image = random_image((6, 35))
    for lut in (*random_image((3, 256)), random_image((1, 256))):
        assert_matches(run(build, (image,), (Fixed(lut),)), cv2.LUT(image, lut))
    assert len(built) == 2


def test_a_new_matrix_is_still_checked(random_image):
    image = random_image((21, 27, 3))
    for shift in (1, 2, 1e9, 3):
        matrix = np.array([[1, 0, shift], [0, 1, 0]], float)
        assert_matches(cv.warpAffine(image, matrix, (24, 20)), cv2.warpAffine(image, matrix, (24, 20)))
    with pytest.raises(cv.error, match="finite numbers"):
        cv.warpAffine(image, np.full((2, 3), np.nan), (24, 20))


def test_a_batch_sees_crops_as_they_now_are(random_image):
    image = random_image((40, 50, 3))
    frame = cv.UMat(image)
    crops = [frame, frame[3:20, 4:30], frame[3:20, 4:30][1:, 2:-1], frame[3:20, 4:30].adjustROI(1, 2, 3, 4)]
    expected = [image, image[3:20, 4:30], image[4:20, 6:29], image[2:22, 1:34]]
    assert_matches(cv.dnn.blobFromImages(crops, size=(16, 12)), cv2.dnn.blobFromImages(expected, size=(16, 12)))


def test_an_array_given_twice_may_be_two_the_next_time(random_image):
    images = random_image((2, 7, 33))
    for a, b in (images, map(cv.UMat, images)):
        cv.add(a, a)
        assert_matches(cv.add(a, b), cv2.add(*images))


def test_arguments_longer_than_the_device_takes(random_image):
    image, numbers = random_image((3, 2, 512), np.float32), random_image(512, np.float32)
    assert_matches(cv.add(image, numbers), image + numbers)
    assert_matches(cv.fuse(lambda a: cv.add(a, tuple(numbers))).batch([image, image])[1], image + numbers)


@pytest.mark.parametrize(("anchor", "roi"), [((3, 1), None), ((1, 1), (4, 0, 8, 5))])
def test_a_gpu_stencil_refuses_windows_beside_its_image(monkeypatch, anchor, roi):
    def build(src):
        return graph.stencil("", src, graph.Window(3, 3), anchor=anchor, border=0, dtype=src.dtype, roi=roi)

    monkeypatch.setattr(graph, "schedule_for", lambda _: GPU)
    with pytest.raises(cv.error, match="expected windows that each meet"):
        run(build, (np.zeros((5, 8), np.uint8),))


def test_none_stands_for_a_default(random_image):
    image = random_image((9, 12))
    assert_matches(cv.resize(image, (5, 4), None, None, None, interpolation=None), cv2.resize(image, (5, 4)))
    with pytest.raises(cv.error, match="resize: interpolation is 99"):
        cv.resize(image, (5, 4), None, None, None, 99)


def test_an_empty_array_is_not_compared_with_a_cached_zero(random_image):
    image = cv.UMat(random_image((4, 5)))
    cv.reduce(image, np.int64(0), cv.REDUCE_MAX)
    with pytest.raises(cv.error, match="dim"):
        cv.reduce(image, np.empty(0), cv.REDUCE_MAX)
