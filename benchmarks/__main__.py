"""The command: choose cases, measure them, and print the ratios with the worst first."""

import importlib
import json
import os
import pkgutil
import re
import statistics
import tempfile
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks import cases
from benchmarks.case import CASES, SIZES, Frame


def _show_cv2_the_gpu() -> None:
    """With PoCL installed beside NVIDIA's driver, cv2 finds no device until the loader lists only that driver."""
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # Without its pool, cv2 allocates each result anew on NVIDIA, which would flatter cvcl.
    os.environ.setdefault("OPENCV_OPENCL_BUFFERPOOL_LIMIT", "4096MB")
    if Path("/dev/nvidiactl").exists() and not os.environ.get("CVCL_DEVICE"):
        folder = Path(tempfile.gettempdir(), f"cvcl-vendors-{os.getuid()}")
        folder.mkdir(0o700, exist_ok=True)
        (folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        os.environ.pop("OCL_ICD_FILENAMES", None)
        os.environ["OCL_ICD_VENDORS"] = str(folder)


def _line(row: dict[str, Any]) -> str:
    label = f"{row['case']:<30}{row['size']:<10}{row['kind']:<11}{row['interface']:<8}"
    if "failure" in row:
        return f"{label}FAILED {row['failure']}"
    notes = [f"{name} {us:,.1f}" for name, us in sorted(row["peers"].items(), key=lambda item: item[1])]
    notes += [f"{name}: {row[name]:,.1f}" for name in ("frozen_us", "cv2_us") if name in row]
    notes += [f"{name}: {row[name]}" for name in ("refused", "unchecked") if name in row]
    ratio = f"{row['ratio']:6.2f}x" if "ratio" in row else " " * 7
    share = f"{row['of_copy']:5.0%}" if "of_copy" in row else " " * 5
    return f"{label}{row['us']:>10,.1f} {ratio} {share}  {', '.join(notes)}"


@click.command()
@click.argument("patterns", nargs=-1)
@click.option("--sizes", default="4k", help=f"Comma-separated, of {', '.join(SIZES)}.")
@click.option("--interfaces", help="Comma-separated, of umat, roi and ndarray. Default: umat on a GPU, else ndarray.")
@click.option("--sweep", is_flag=True, help="Every channel count and depth of each case.")
@click.option("--photo", type=click.Path(exists=True), help="Tile the frames from this file; by default, noise.")
@click.option("--peers/--no-peers", default=True, help="Time the peers too.")
@click.option("--in-order", is_flag=True, help="Keep cvcl's launches from overlapping.")
@click.option("--seconds", default=0.1, help="Time spent on each measurement.")
@click.option("--json", "output", type=click.Path(path_type=Path), help="Save the rows here.")
def main(
    patterns: tuple[str, ...],
    sizes: str,
    interfaces: str | None,
    sweep: bool,
    photo: str | None,
    peers: bool,
    in_order: bool,
    seconds: float,
    output: Path | None,
) -> None:
    """Time the cases whose name, file or tag matches one of the regular expressions PATTERNS; by default, all."""
    _show_cv2_the_gpu()
    import cvcl
    from benchmarks import measure

    for module in pkgutil.iter_modules(cases.__path__):
        importlib.import_module(f"{cases.__name__}.{module.name}")
    device = cvcl.ocl.getDevice()
    if in_order:
        cvcl.UMat.queue()
    copy = measure.copy_speed(seconds)
    click.echo(f"{device.name} ({device.platform})" + (f", copying {copy / 1e6:.2f} TB/s" if copy else ""))
    if measure.on_gpu() and not measure.cv2_has_gpu():
        click.echo("cv2 does not see this GPU, so cv2.UMat is left out")

    rows: list[dict[str, Any]] = []
    pixels = cvcl.imread(photo) if photo else None
    for case in CASES.values():
        names = (case.name, case.work.__module__.rpartition(".")[2], *case.tags)
        if patterns and not any(re.fullmatch(pattern, name) for pattern in patterns for name in names):
            continue
        frames = {"x".join(map(str, case.size)): case.size} if case.size else {s: SIZES[s] for s in sizes.split(",")}
        for size, (width, height) in frames.items():
            for cn, dtype in case.kinds if sweep else case.kinds[:1]:
                for interface in (interfaces or ("umat" if measure.on_gpu() else "ndarray")).split(","):
                    row = {"case": case.name, "size": size, "kind": f"{dtype}x{cn}", "interface": interface}
                    frame = Frame(width, height, cn, dtype, np.random.default_rng(len(rows)), pixels)
                    try:
                        row |= measure.measure(case, frame, interface, seconds, peers)
                    except Exception as failure:
                        row["failure"] = f"{type(failure).__name__}: {failure}"[:600]
                    if row.get("peers"):
                        row["ratio"] = min(row["peers"].values()) / row["us"]
                    if copy and "us" in row and interface != "ndarray":
                        row["of_copy"] = row["bytes"] / row["us"] / copy
                    rows.append(row | {"tags": case.tags})
                    if output:
                        output.write_text(json.dumps({"device": device.name, "copy": copy, "rows": rows}, indent=1))

    click.echo(f"{'case':<30}{'size':<10}{'kind':<11}{'through':<8}{'us':>10} {'ratio':>7} {'copy':>5}  peers, us")
    for row in sorted(rows, key=lambda row: row.get("ratio", 0)):
        click.echo(_line(row))
    if ratios := [row["ratio"] for row in rows if "ratio" in row]:
        click.echo(
            f"geometric mean of {len(ratios)} ratios to the fastest peer: {statistics.geometric_mean(ratios):.2f}x"
        )
    if builds := [row["build_s"] for row in rows if row.get("build_s")]:
        click.echo(f"{len(builds)} first calls built kernels: median {statistics.median(builds):.2f} s")
    if any("failure" in row for row in rows):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
