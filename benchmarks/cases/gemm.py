"""Matrix products, against cuBLAS through torch."""

from typing import Any

from benchmarks.case import case


def _add(m: int, n: int, k: int, flags: int = 0) -> None:
    shapes = [(k, m) if flags & 1 else (m, k), (n, k) if flags & 2 else (k, n)]

    def peer(a: Any, b: Any) -> Any:
        return (a.T if flags & 1 else a) @ (b.T if flags & 2 else b)

    @case(
        f"gemm {m}x{n}x{k} {'NT'[flags & 1]}{'NT'[flags >> 1]}",
        inputs=lambda frame: [frame.random(shape) for shape in shapes],
        kinds=((1, "float32"), (1, "float64")),
        size=(n, m),
        tolerance=2e-5,
        relative=True,
        # Without a BLAS, cv2 takes seconds for each.
        with_cv2=m * n * k <= 2**30,
    )
    def product(cv: Any, a: Any, b: Any) -> Any:
        return cv.gemm(a, b, 1, None, 0, flags=flags)

    product.torch(peer)
    product.reference(peer)


for transposes in range(4):
    _add(4096, 4096, 4096, transposes)
_add(1024, 1024, 1024)
_add(1001, 1003, 999)
_add(3001, 2003, 2501)
_add(8192, 64, 4096)
_add(64, 8192, 4096)
_add(4096, 4096, 64)
_add(16, 4096, 4096)
_add(4096, 1, 4096)
_add(1, 4099, 4097)
_add(128, 128, 65536)
_add(1000000, 3, 3)
