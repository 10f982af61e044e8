import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from support import assert_matches, random_array

import cvcl as cv


def chain(cv, a, b):
    return cv.absdiff(cv.GaussianBlur(cv.add(a, b), (5, 5), 0), a)


def test_eight_threads_on_shared_and_separate_arrays(random_image):
    common = random_image((260, 351, 3))
    shared, canvas, fused = cv.UMat(common), cv.UMat(8 * 260, 351, cv.CV_8UC3), cv.fuse(chain)

    def work(seed):
        rng = np.random.default_rng(seed)
        for turn in range(24):
            own = random_array(rng, common.shape)
            result = (fused if turn % 2 else chain)(
                cv, cv.UMat(own) if turn % 4 < 2 else own, shared if turn % 3 else common
            )
            assert_matches(result, chain(cv2, own, common))
            gray = own[..., 0] // (seed + 100)
            assert cv.countNonZero(cv.UMat(gray)) == np.count_nonzero(gray)
        cv.add(own, shared, dst=canvas[seed * 260 :][:260])
        return cv2.add(own, common)

    with ThreadPoolExecutor(8) as pool:
        expected = np.vstack(list(pool.map(work, range(8))))
    assert_matches(canvas, expected)


def test_short_lived_threads_hand_their_umats_on():
    frames = [cv.UMat(np.zeros((3, 5), np.int32))]
    for _ in range(2000):
        thread = threading.Thread(target=lambda: frames.append(frames.pop() + 1))
        thread.start()
        thread.join()
    assert (frames[0].get() == 2000).all()


def test_a_fused_body_may_hand_an_intermediate_to_another_thread(random_image):
    @cv.fuse
    def body(a):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(cv.bitwise_not, cv.add(a, a)).result()

    image = random_image((5, 9))
    assert_matches(body(cv.UMat(image)), ~cv2.add(image, image))
