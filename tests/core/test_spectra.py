from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import Guarded, assert_matches, full

import cvcl as cv
from cvcl.core import fft, fft_kernels
from cvcl.engine.dispatch import run
from cvcl.engine.schedule import schedule_for
from cvcl.runtime import selection

INVERSE, SCALE, ROWS = cv.DFT_INVERSE, cv.DFT_SCALE, cv.DFT_ROWS
TO_COMPLEX, TO_REAL = cv.DFT_COMPLEX_OUTPUT, cv.DFT_REAL_OUTPUT
# Each way through the code: (channels, flags).
WAYS = [(1, 0), (1, TO_COMPLEX), (1, INVERSE | SCALE), (2, SCALE), (2, INVERSE), (2, INVERSE | TO_REAL)]


def noise(rng, shape, cn=1, dtype=np.float32):
    return rng.standard_normal((*shape, 2) if cn == 2 else shape).astype(dtype)


def relative_error(result, expected):
    return np.linalg.norm((np.asarray(result) - expected).ravel()) / max(np.linalg.norm(expected.ravel()), 1e-300)


def assert_close(result, expected, dtype=np.float32):
    result = np.asarray(result)
    assert (result.shape, result.dtype) == (expected.shape, dtype)
    assert relative_error(result, expected) < (5e-7 if dtype == np.float32 else 1e-13)


def check_dft(src, flags, **options):
    assert_close(cv.dft(src, flags=flags, **options), cv2.dft(src.astype(float), flags=flags, **options), src.dtype)


def as_complex(array):
    return array[..., 0] + 1j * array[..., 1].astype(float)


def packed(line):
    """The 1-D packing of a real line's whole spectrum."""
    return np.delete(np.stack([line.real, line.imag], -1).ravel(), 1)[: len(line)]


@pytest.mark.parametrize(("cn", "flags"), WAYS)
@pytest.mark.parametrize("rows", [0, ROWS])
@pytest.mark.parametrize("shape", [(12, 20), (15, 21), full((11, 37)), full((2, 2)), full((3, 2)), full((70, 128))])
@pytest.mark.parametrize("dtype", [np.float32, full(np.float64)])
def test_dft_matches_cv2(rng, shape, cn, flags, rows, dtype):
    check_dft(noise(rng, shape, cn, dtype), flags | rows)


@pytest.mark.parametrize("shape", [(70, 128), (64, 105), (35, 98), (66, 97)])
def test_lines_of_several_vectors(rng, shape):
    if schedule_for(selection.current()).wide:
        pytest.skip("only the kernel for CPUs moves elements in vectors")
    for cn, flags in WAYS:
        check_dft(noise(rng, shape, cn), flags)
        check_dft(noise(rng, shape, cn), flags | ROWS)
    src = noise(rng, (shape[0] & -2, shape[1] & -2))
    assert_close(cv.dct(src), cv2.dct(src.astype(float)))
    assert_close(cv.idct(src), cv2.idct(src.astype(float)))


@pytest.mark.parametrize(("cn", "flags"), WAYS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (10, 1), full((1, 37)), full((37, 1))])
def test_one_row_or_column(rng, shape, cn, flags):
    src = noise(rng, shape, cn)
    check_dft(src, flags)
    check_dft(src, flags | ROWS)


def test_one_dimension_gives_cv2s_shapes(rng):
    src = noise(rng, (10,))
    assert_close(cv.dft(src), packed(np.fft.fft(src.astype(float))))
    check_dft(src, TO_COMPLEX)
    assert cv.dct(src).shape == cv2.dct(src).shape
    assert cv.mulSpectrums(src, src, 0).shape == cv2.mulSpectrums(src, src, 0).shape


@pytest.mark.parametrize("shape", [(6, 8), (5, 7), (6, 7), (5, 8), (37, 22)])
def test_packing_is_as_documented_and_inverts(rng, shape):
    src = noise(rng, shape)
    whole, cols = np.fft.fft2(src.astype(float)), shape[1]
    expected = np.stack([packed(row) for row in whole])
    expected[:, 0] = packed(whole[:, 0])
    if cols % 2 == 0:
        expected[:, -1] = packed(whole[:, cols // 2])
    assert_close(cv.dft(src), expected)
    assert_close(cv.idft(cv.dft(src), flags=SCALE), src)


def test_inverse_to_real_reads_only_half(rng):
    src = noise(rng, (6, 10), 2)
    assert_close(cv.idft(src, flags=TO_REAL | SCALE), np.fft.irfft2(as_complex(src)[:, :6]))


def test_flags_without_meaning_change_nothing(rng):
    real, both = noise(rng, (6, 10)), noise(rng, (6, 10), 2)
    assert_matches(cv.idft(real, flags=TO_COMPLEX), cv.idft(real))
    assert_matches(cv.dft(both, flags=TO_REAL | cv.DFT_COMPLEX_INPUT), cv.dft(both))


@pytest.mark.parametrize(("cn", "flags"), [*WAYS, (1, ROWS), full(2, ROWS | INVERSE | TO_REAL)])
@pytest.mark.parametrize("count", [3, 4, 99])
def test_nonzero_rows(rng, cn, flags, count):
    src = noise(rng, (10, 12), cn)
    cuts_result = flags & INVERSE and (cn == 1 or flags & TO_REAL)
    zeroed = src.astype(float)
    zeroed[len(src) if cuts_result else count :] = 0
    expected = cv2.dft(zeroed, flags=flags)
    expected[count if cuts_result else len(src) :] = 0
    assert_close(cv.dft(src, flags=flags, nonzeroRows=count), expected)


def test_rows_do_not_leak_into_each_other(rng):
    src = noise(rng, (4, 12))
    src[0] = np.nan
    src[2] *= 1e20
    assert_close(cv.dft(src, flags=ROWS)[1::2], cv2.dft(src[1::2].astype(float), flags=ROWS))


@pytest.mark.parametrize("length", [3 * 2**15, 20011, full(2**22), full(3_000_017), full(7**7)])
def test_long_lines(rng, length):
    src = noise(rng, (1, length), 2)
    assert relative_error(as_complex(cv.dft(src)), np.fft.fft(as_complex(src))) < 5e-7


@pytest.mark.parametrize("shape", [full((20000, 6)), full((3, 20011)), full((10007, 5))])
@pytest.mark.parametrize(("cn", "flags"), WAYS)
def test_long_sides(rng, shape, cn, flags):
    check_dft(noise(rng, shape, cn), flags)


@pytest.mark.parametrize("shape", [(35, 2400), full((2400, 70)), full((34, 2250)), full((33, 1031)), full((1031, 37))])
def test_split_lines_on_a_cpu(rng, monkeypatch, shape):
    if schedule_for(selection.current()).wide:
        pytest.skip("the kernel is not for this device")
    monkeypatch.setattr(fft, "kernel_for", lambda _, dtype: fft_kernels.LaneKernel(dtype, 16384))
    for cn, flags in WAYS[:: 1 if shape != (35, 2400) else len(WAYS)]:
        check_dft(noise(rng, shape, cn), flags)


@pytest.mark.parametrize("shape", [(35, 37 * 48), (41 * 30, 38), full((3, 37 * 35)), full((37 * 41 * 3, 5))])
def test_split_lines_with_a_large_prime_factor(rng, monkeypatch, shape):
    small = (
        fft_kernels.GroupKernel(np.dtype("f4"), min(selection.current().max_group, 256), 8192)
        if schedule_for(selection.current()).wide
        else fft_kernels.LaneKernel(np.dtype("f4"), 16384)
    )
    monkeypatch.setattr(fft, "kernel_for", lambda *_: small)
    for cn, flags in WAYS:
        check_dft(noise(rng, shape, cn), flags)
    check_dft(noise(rng, shape), 0, nonzeroRows=2)
    src, (down, along) = noise(rng, shape), map(cosine_matrix, shape)
    assert_close(cv.dct(src), down @ src @ along.T)
    assert_close(cv.idct(src), down.T @ src @ along)


def test_a_long_line_with_a_large_prime_factor_is_not_padded(rng):
    src = noise(rng, (1, 131 * 256), 2)
    with cv.profile() as profile:
        result = cv.dft(src)
    assert len(profile.launches) <= 3
    assert relative_error(as_complex(result), np.fft.fft(as_complex(src))) < 5e-7


@pytest.mark.parametrize("shape", [(240, 320), (256, 256), (127, 251), full((1080, 1920)), full((1009, 2003))])
@pytest.mark.parametrize("cn", [1, 2])
def test_error_is_within_twice_cv2s(rng, shape, cn):
    src = noise(rng, shape, cn)
    exact = cv2.dft(src.astype(float))
    assert relative_error(cv.dft(src), exact) <= 2 * relative_error(cv2.dft(src), exact)


def test_float64(rng):
    src = noise(rng, (12, 37), 2, np.float64)
    assert relative_error(as_complex(cv.dft(src)), np.fft.fft2(as_complex(src))) < 2e-15


@given(st.integers(1, 50), st.integers(1, 50), st.sampled_from(WAYS[::2]))
def test_any_size(rows, cols, way):
    check_dft(noise(np.random.default_rng(rows), (rows, cols), way[0]), way[1])


@pytest.mark.parametrize(
    ("shape", "limits"),
    [
        ((9, 360), {}),
        ((37, 3), {}),
        ((2, 2048), {"max_group": 8, "local_bytes": 2048}),
        full((77, 1920), {"local_bytes": 16384}),
        full((1021, 62), {"max_group": 48}),
        full((2160, 4096), {}),
    ],
)
def test_the_kernel_for_gpus_on_any_device(rng, monkeypatch, shape, limits):
    def kernel_for(device, dtype):
        kernel = fft_kernels.GroupKernel(dtype, min(device.max_group, 256), min(device.local_bytes, 32768))
        return replace(kernel, **{name: min(limit, getattr(kernel, name)) for name, limit in limits.items()})

    monkeypatch.setattr(fft, "kernel_for", kernel_for)
    src = noise(rng, shape)
    # A builder of its own, since results are cached by builder.
    assert_close(run(lambda src: cv.core.spectra.fourier(src), (src,)), cv2.dft(src.astype(float)))


@pytest.mark.parametrize("function", ["dft", "dct"])
def test_views_and_in_place(rng, function):
    src = noise(rng, (12, 20))
    expected = getattr(cv2, function)(src.astype(float))
    guarded = Guarded(src)
    assert getattr(cv, function)(guarded.view, guarded.view) is guarded.view
    assert_close(guarded.view, expected)
    guarded.assert_intact()
    assert getattr(cv, function)(src, src) is src
    assert_close(src, expected)


def test_complex_dst_at_an_odd_element(rng):
    src = noise(rng, (6, 10), 2)
    dst = cv.UMat(np.zeros(121, np.float32))[1:].reshape(6, 10, 2)
    assert_close(cv.dft(cv.UMat(src), dst), cv2.dft(src.astype(float)))


def test_earlier_stages_fuse_into_two_launches(random_image):
    def spectrum(image):
        return cv.dft(cv.copyMakeBorder(image, 0, 1, 0, 3, cv.BORDER_CONSTANT).astype(np.float32))

    image = cv.UMat(random_image((11, 17)))
    with cv.profile() as profile:
        fused = cv.fuse(spectrum)(image)
    assert len(profile.launches) == 2
    assert_matches(fused, spectrum(image).get())


def cosine_matrix(n):
    matrix = np.cos(np.pi * np.outer(np.arange(n), np.arange(n) + 0.5) / n) * np.sqrt(2 / n)
    matrix[0] /= np.sqrt(2)
    return matrix


@pytest.mark.parametrize("shape", [(8, 8), (15, 21), (1, 10), (10, 1), (1, 1), (6, 37), full((37, 41))])
@pytest.mark.parametrize("dtype", [np.float32, full(np.float64)])
def test_dct(rng, shape, dtype):
    src, (down, along) = noise(rng, shape, 1, dtype), map(cosine_matrix, shape)
    assert_close(cv.dct(src), down @ src @ along.T, dtype)
    assert_close(cv.dct(src, flags=cv.DCT_ROWS), src @ along.T, dtype)
    assert_close(cv.idct(src), down.T @ src @ along, dtype)
    assert_close(cv.dct(src, flags=cv.DCT_INVERSE | cv.DCT_ROWS), src @ along, dtype)
    if all(side == 1 or side % 2 == 0 for side in shape):
        assert_close(cv.dct(src), cv2.dct(src.astype(float)), dtype)


@pytest.mark.parametrize("shape", [(6, 8), (5, 7), (6, 37), (5, 2), (1, 8), (1, 1), (8, 1), (7, 1), (3, 1100)])
@pytest.mark.parametrize("cn", [1, 2])
@pytest.mark.parametrize("dtype", [np.float32, full(np.float64)])
def test_mul_spectrums(rng, on_device, shape, cn, dtype):
    a, b = noise(rng, shape, cn, dtype), noise(rng, shape, cn, dtype)
    for flags in (0, ROWS):
        for conjugate in (False, True):
            expected = cv2.mulSpectrums(a.astype(float), b.astype(float), flags, conjB=conjugate)
            assert_close(cv.mulSpectrums(on_device(a), on_device(b), flags, conjB=conjugate), expected, dtype)


def test_optimal_size():
    for size in (*range(-2, 300), 1081, 10**6 + 1, 2125763999, 2125764000, 2**31 - 1):
        assert cv.getOptimalDFTSize(size) == cv2.getOptimalDFTSize(size)


REAL = np.ones((4, 6), np.float32)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: cv.dft(REAL.astype(np.uint8)), "src"),
        (lambda: cv.dft(np.ones((4, 6, 3), np.float32)), "src"),
        (lambda: cv.dft(REAL[:0]), "src"),
        (lambda: cv.dft(REAL, flags=cv.DFT_COMPLEX_INPUT), "src"),
        (lambda: cv.dft(REAL, flags=128), "flags"),
        (lambda: cv.idft(REAL, nonzeroRows="2"), "nonzeroRows"),
        (lambda: cv.dft(REAL[:, :1], nonzeroRows=2), "nonzeroRows"),
        (lambda: cv.dct(np.ones((4, 6, 2), np.float32)), "src"),
        (lambda: cv.mulSpectrums(REAL, REAL), "flags"),
        (lambda: cv.mulSpectrums(REAL, REAL[:2], 0), "b is"),
        (lambda: cv.mulSpectrums(REAL, REAL.astype(float), 0), "b is"),
        (lambda: cv.mulSpectrums(REAL, REAL, 0, conjB="yes"), "conjB"),
        (lambda: cv.getOptimalDFTSize(2.5), "vecsize"),
    ],
)
def test_bad_input(call, named):
    with pytest.raises(cv.error, match=named):
        call()
