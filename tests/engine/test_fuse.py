import pickle

import cv2
import numpy as np
import pytest
from support import assert_matches

import cvcl as cv
from cvcl.runtime import selection
from cvcl.runtime.memory import aligned_bytes


def letterbox(cv, nv12, gain=1 / 255):
    small = cv.resize(cv.cvtColor(nv12, cv.COLOR_YUV2RGB_NV12), (32, 18))
    boxed = cv.copyMakeBorder(small, 7, 7, 0, 0, cv.BORDER_CONSTANT, value=(114, 114, 114))
    return cv.dnn.blobFromImage(boxed, gain)


def motion(cv, a, b, level=25):
    change = cv.absdiff(cv.cvtColor(a, cv.COLOR_BGR2GRAY), cv.cvtColor(b, cv.COLOR_BGR2GRAY))
    return cv.countNonZero(cv.threshold(change, level, 255, cv.THRESH_BINARY)[1])


def unsharp(cv, a, amount=0.5):
    return cv.addWeighted(a, 1 + amount, cv.GaussianBlur(a, (5, 5), 0), -amount, 0)


@cv.fuse
def doubled(image):
    return cv.add(image, image)


def kernels(profile):
    """The launches, less the second one in which a reduction ends on devices without a global fence."""
    launches = profile.launches
    return [each.stages for at, each in enumerate(launches) if not (at and each.stages == launches[at - 1].stages)]


@pytest.mark.parametrize(
    ("pipeline", "shapes", "other_shapes", "number"),
    [
        (letterbox, [(108, 128)], [(150, 190)], 0.5),
        (motion, [(37, 51, 3)] * 2, [(90, 77, 3)] * 2, 99),
        (unsharp, [(37, 51, 3)], [(90, 77, 3)], 0.25),
    ],
)
def test_pipelines_are_one_kernel_at_any_size(random_image, pipeline, shapes, other_shapes, number):
    fused = cv.fuse(pipeline)
    images = [random_image(shape) for shape in shapes]
    frames = list(map(cv.UMat, images))
    with cv.profile() as profile:
        result = fused(cv, *frames)
    assert len(kernels(profile)) == 1
    assert profile.launches[0].stages[0] in str(profile)
    assert_matches(np.asarray(result), np.asarray(pipeline(cv, *frames)))
    assert_matches(np.asarray(result), pipeline(cv2, *images), rtol=1e-6)

    frames = [cv.UMat(random_image(shape)) for shape in other_shapes]
    with cv.profile() as profile:
        result = fused(cv, *frames, number)
    assert not profile.builds
    assert_matches(np.asarray(result), np.asarray(pipeline(cv, *frames, number)))


def test_numpy_style_preprocessing_is_one_kernel(random_image):
    def prepare(image):
        return (cv.resize(image, (20, 12))[1:, ::-1, ::-1].transpose(2, 0, 1)[None].astype(np.float32) - 3) / 255

    frame = cv.UMat(random_image((31, 45, 3)))
    with cv.profile() as profile:
        result = cv.fuse(prepare)(frame)
    assert len(profile.launches) == 1
    assert result.isContinuous()
    assert_matches(result, prepare(frame.get()))


def test_several_results_share_a_kernel_and_their_intermediate(random_image):
    def both(a, b):
        change = cv.absdiff(a, b)
        return {"change": change, "more": [cv.add(change, a), 3]}

    a, b = random_image((2, 9, 33, 3))
    with cv.profile() as profile:
        result = cv.fuse(both)(a, b=b)
    assert kernels(profile) == [("absdiff", "add")]
    assert_matches(result["change"], cv2.absdiff(a, b))
    assert_matches(result["more"][0], cv2.add(cv2.absdiff(a, b), a))
    directions = [each.direction for each in profile.transfers]
    assert directions in ([], ["upload", "upload", "download", "download"])


def test_a_blur_is_stored_before_an_enlargement(random_image):
    def body(image):
        return cv.resize(cv.GaussianBlur(image, (5, 5), 0), None, fx=3, fy=3)

    frame = cv.UMat(random_image((20, 30, 3)))
    with cv.profile() as profile:
        result = cv.fuse(body)(frame)
    assert len(profile.launches) == 2
    assert_matches(result, body(frame).get())


def test_a_long_chain_into_a_sum_fits_any_devices_arguments(rng, monkeypatch):
    device, sizes = selection.current(), []
    launch = device.launch
    monkeypatch.setattr(device, "launch", lambda *args: sizes.append(8 * len(args[1]) + len(args[2])) or launch(*args))
    image = rng.integers(100, size=(5, 7, 4)).astype(np.float64)

    @cv.fuse
    def total(image):
        for step in range(19):
            image = cv.add(image, (step, 1, 2, 3))
        return cv.sumElems(image)

    assert total(image) == tuple(image.sum((0, 1)) + 35 * np.array([171, 19, 38, 57]))
    assert 0 < max(sizes) <= 1024


def test_long_chains_and_wide_sums(random_image):
    def body(images):
        for _ in range(130):
            images[0] = images[0] + images[1]
        while len(images) > 1:
            images = [a ^ b for a, b in zip(images[::2], images[1::2], strict=True)]
        return images[0]

    images = random_image((32, 3, 5))
    assert_matches(cv.fuse(body)(list(map(cv.UMat, images))), body(list(images)))


def test_the_body_runs_on_every_call(random_image):
    image, offsets = random_image((5, 7)), iter([1, 2])
    fused = cv.fuse(lambda a: cv.add(a, next(offsets)))
    assert_matches(fused(image), cv2.add(image, 1))
    assert_matches(fused(image), cv2.add(image, 2))


def test_a_write_comes_after_earlier_reads(random_image):
    def body(a):
        before = cv.bitwise_not(a)
        shifted = cv.bitwise_not(a[1:])
        cv.add(a, 5, dst=a)
        cv.add(before, before, dst=before)
        before[:2] = 0
        return before, shifted, cv.bitwise_not(a)

    image = random_image((6, 35))
    for place in (np.copy, cv.UMat):
        ours, theirs = place(image), image.copy()
        for result, expected in zip((*cv.fuse(body)(ours), ours), (*body(theirs), theirs), strict=True):
            assert_matches(result, expected)


def test_an_ndarray_from_elsewhere_counts_as_it_was_when_recorded(random_image):
    image, other = random_image((2, 6, 35))
    expected = cv2.add(image, other)

    def body(a):
        total = cv.add(a, other)
        other[:] = 0
        return total

    assert_matches(cv.fuse(body)(image), expected)


def test_arguments_that_are_views_of_one_array(random_image):
    def body(a, b):
        cv.bitwise_not(a, dst=a)
        return cv.bitwise_not(b)

    ours = random_image((6, 35))
    theirs = ours.copy()
    assert_matches(cv.fuse(body)(ours[1:], ours[:-1]), body(theirs[1:], theirs[:-1]))


def test_stand_ins_behave_as_ndarrays(random_image):
    def body(a, weights):
        half = cv.add(a, a)
        half[0, 0] = half.min()
        half[1].fill(int(weights.sum()))
        return np.where(half > half.mean(), half, 0), half.ravel()[::2], len(a), a.nbytes, half.tolist(), a

    image, weights = random_image((6, 35)), np.ones(3)
    results = cv.fuse(body)(image, weights)
    assert results[-1] is image
    for result, expected in zip(results, body(image, weights), strict=True):
        assert type(result) is type(expected)
        np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize("key", [np.s_[:], np.s_[:, 1:-2]])
def test_numpy_and_cv2_write_through_to_stand_ins(random_image, key):
    def body(a):
        before, half = cv.bitwise_not(a), cv.add(a, a)
        unseen = cv.bitwise_not(half)
        cv2.rectangle(np.asarray(half), (1, 1), (9, 4), 200)
        raw = np.asarray(a)
        raw[0] = 7
        cv.add(a[1:], half[1:], dst=a[1:])
        raw[2] += raw[3]
        np.flipud(half)[0] = 1
        return before, unseen, half, cv.add(a, half), a[1:].copy()

    ours = random_image((6, 35))
    theirs = ours.copy()
    for result, expected in zip((*cv.fuse(body)(ours[key]), ours), (*body(theirs[key]), theirs), strict=True):
        assert_matches(result, expected)


def test_a_returned_view_of_an_argument_shares_its_memory(random_image):
    image = random_image((6, 35))
    assert np.shares_memory(cv.fuse(lambda a: a[1:])(image), image)


def test_a_result_that_escapes_is_computed_even_after_an_error(random_image):
    image, kept = random_image((6, 35)), []

    @cv.fuse
    def body(a):
        kept.append(cv.add(a, a))
        cv.add(a, "text")

    frame = cv.UMat(image)
    with pytest.raises(cv.error, match="add: src2 is 'text'"):
        body(frame)
    frame.setTo(0)
    assert_matches(kept[0], cv2.add(image, image))


def test_nesting_methods_and_pickling(random_image):
    class Stage:
        @cv.fuse
        def apply(self, image):
            return doubled(doubled(image))

    image = random_image((6, 35)) // 4
    with cv.profile() as profile:
        assert_matches(Stage().apply(image), image * 4)
    assert len(profile.launches) == 1
    assert pickle.loads(pickle.dumps(doubled)) is doubled


class TestBatch:
    def test_crops_of_different_sizes_with_their_own_numbers(self, random_image, on_device):
        def body(cv, crop, gain):
            return cv.dnn.blobFromImage(cv.resize(crop, (16, 12)), gain)

        image = random_image((90, 120, 3))
        frame, gains = on_device(image), [0.5 + k for k in range(9)]
        keys = [np.s_[k : 7 + 9 * k, 2 * k : 9 + 12 * k] for k in range(9)]
        with cv.profile() as profile:
            blob = cv.fuse(lambda *args: body(cv, *args)).batch([frame[key] for key in keys], gains)
        assert len(profile.launches) == 1
        assert type(blob) is type(frame)
        assert_matches(blob, np.concatenate([body(cv2, image[k], g) for k, g in zip(keys, gains, strict=True)]))

    def test_an_array_of_frames_through_two_kernels(self, random_image):
        def body(cv, image):
            blurred = cv.GaussianBlur(cv.GaussianBlur(image, (5, 5), 0), (5, 5), 0)
            return blurred, cv.absdiff(blurred, image)

        frames = random_image((5, 20, 33, 3))
        with cv.profile() as profile:
            results = cv.fuse(lambda image: body(cv, image)).batch(cv.UMat(frames))
        assert len(profile.launches) == 2
        for result, expected in zip(results, zip(*(body(cv2, each) for each in frames), strict=True), strict=True):
            assert_matches(result, np.stack(expected))

    def test_augmentation_with_new_parameters_is_one_launch_and_builds_nothing(self, random_image, rng):
        def body(image, matrix, table):
            hsv = cv.cvtColor(cv.warpAffine(image, matrix, (24, 20)), cv.COLOR_BGR2HSV)
            return cv.flip(cv.cvtColor(cv.LUT(hsv, table), cv.COLOR_HSV2BGR), 1)

        frames = list(map(cv.UMat, random_image((5, 21, 27, 3))))
        for _ in range(2):
            matrices = list(np.eye(2, 3) + rng.uniform(-0.2, 0.2, (5, 2, 3)))
            tables = list(random_image((5, 256, 1, 3)))
            with cv.profile() as profile:
                result = cv.fuse(body).batch(frames, matrices, tables)
            assert len(profile.launches) == 1
            assert_matches(result, np.stack([body(*each).get() for each in zip(frames, matrices, tables, strict=True)]))
        assert not profile.builds

    def test_a_transposed_result_is_still_one_launch(self, random_image):
        def body(image):
            return (image.astype(np.float32) / 255).transpose(2, 0, 1)[None]

        frames = random_image((3, 9, 11, 3))
        with cv.profile() as profile:
            assert_matches(cv.fuse(body).batch(frames), np.concatenate([body(each) for each in frames]))
        assert len(profile.launches) == 1

    def test_more_buffers_than_a_kernel_takes(self, random_image):
        frames = random_image((300, 3, 5))
        assert_matches(np.asarray(doubled.batch(list(map(cv.UMat, frames)))), np.stack([cv2.add(f, f) for f in frames]))

    def test_numbers_are_stacked(self, random_image):
        frames = random_image((3, 9, 11)) // 200
        assert cv.fuse(cv.countNonZero).batch(frames).tolist() == [np.count_nonzero(each) for each in frames]

    def test_small_and_large_arrays_for_each_image(self, random_image):
        for shape in ((3, 5), (90, 100)):
            frames, others = random_image((2, 3, *shape))
            total, same = cv.fuse(lambda a, b: (cv.add(a, b), b)).batch(frames, b=list(others))
            assert_matches(total, np.stack(list(map(cv2.add, frames, others))))
            assert_matches(same, others)

    def test_refusals(self, random_image):
        with pytest.raises(cv.error, match=r"batch: the result for image 1 is uint8 \(4, 3\); expected uint8 \(3, 3\)"):
            doubled.batch([random_image((3, 3)), random_image((4, 3))])
        with pytest.raises(cv.error, match="one value for each of the 1 images"):
            cv.fuse(cv.add).batch([random_image((3, 3))], [1, 2])
        with pytest.raises(cv.error, match="empty"):
            doubled.batch([])


class TestFreeze:
    def test_skips_the_body_and_takes_any_layout(self, random_image, on_device):
        calls = []

        def body(a):
            calls.append(1)
            return unsharp(cv, a)

        first, second = random_image((2, 20, 33, 3))
        frozen = cv.fuse(body).freeze(first)
        results = frozen(on_device(first)), frozen(on_device(second))
        assert len(calls) == 1
        assert type(results[0]) is type(on_device(first))
        assert_matches(results[0], unsharp(cv, first))
        assert_matches(results[1], unsharp(cv, second))

    def test_may_end_in_a_number(self, random_image):
        a, b, c = random_image((3, 37, 51, 3))
        assert cv.fuse(motion).freeze(cv, a, b)(cv, a, c) == motion(cv2, a, c)

    def test_writes_reach_the_argument_and_not_the_example(self, random_image, on_device):
        image = random_image((6, 35))
        before = image.copy()
        frozen = cv.fuse(lambda a: cv.bitwise_not(a, dst=a)).freeze(image)
        assert_matches(image, before)
        argument = on_device(image)
        frozen(argument)
        assert_matches(argument, ~before)

    @pytest.mark.parametrize("start", [0, 16, 48, 3])
    def test_works_on_ndarrays_where_they_lie(self, random_image, start):
        def body(a):
            cv.bitwise_not(a[1:], dst=a[1:])
            return cv.add(a[:3], a[3:]), a[2:]

        memory = aligned_bytes(300)
        memory[:] = random_image(300)
        expected = memory.copy()
        image = memory[start : start + 210].reshape(6, 35)
        frozen = cv.fuse(body).freeze(image)
        with cv.profile() as profile:
            results = frozen(image)
        for result, wanted in zip(results, body(expected[start : start + 210].reshape(6, 35)), strict=True):
            assert_matches(result, wanted)
        assert_matches(memory, expected)
        if selection.current().shares_memory:
            assert len(profile.launches) == 2

    def test_arrays_made_in_the_body_start_anew(self, random_image):
        def body(a):
            total = cv.UMat(np.ones((6, 35), np.uint8))
            total[1:] += a[1:]
            return total

        image = random_image((6, 35))
        frozen = cv.fuse(body).freeze(image)
        first = frozen(cv.UMat(image))
        assert_matches(frozen(cv.UMat(~image)), body(~image).get())
        assert_matches(first, body(image).get())

    @pytest.mark.parametrize(
        "body", [lambda a: cv.add(a, cv.countNonZero(a)), lambda a: a.get(), lambda a: cv.countNonZero(a) > 0]
    )
    def test_refuses_a_body_that_reads_values(self, random_image, body):
        with pytest.raises(cv.error, match="before its end"):
            cv.fuse(body).freeze(cv.UMat(random_image((6, 35))))

    def test_refuses_other_arguments(self, random_image):
        frozen = cv.fuse(cv.add).freeze(random_image((6, 35)), 1)
        for args in [(random_image((6, 36)), 1), (random_image((6, 35), np.int8), 1), (random_image((6, 35)), 2), ()]:
            with pytest.raises(cv.error, match="frozen"):
                frozen(*args)
