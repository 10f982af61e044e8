"""Building kernels through caches on disk, any file of which may be damaged: the kernel is then built again.

pyopencl's cache of binaries is not used. It has no checksums, and a killed process can leave it locked for good.
"""

from __future__ import annotations

import atexit
import contextlib
import glob
import hashlib
import json
import os
import zlib
from pathlib import Path
from typing import Any

import pyopencl as cl

from cvcl.runtime.discovery import POCL, cache_folder


def kernel(context: cl.Context, source: str, options: list[str]) -> cl.Kernel:
    """Return the kernel called `run` in `source`."""
    program = _program(context, source, options)
    try:
        return cl.Kernel(program, "run")
    except cl.Error:
        raise
    except Exception:
        # pyopencl keeps the glue for calling a kernel in a database, which is damaged or cannot be written.
        cl._PYOPENCL_NO_CACHE = True
        return cl.Kernel(program, "run")


def _program(context: cl.Context, source: str, options: list[str]) -> Any:
    device = context.devices[0]
    # NVIDIA's driver has a sound cache of its own.
    if device.platform.name == "NVIDIA CUDA" or os.environ.get("PYOPENCL_NO_CACHE"):
        return _compiled(context, source, options)
    forced = os.environ.get("PYOPENCL_BUILD_OPTIONS", "")
    driver = device.platform.version, device.name, device.driver_version
    # pyopencl adds its own folder to the options, so PoCL builds anew for each environment.
    key = "\n".join([*driver, cl.__file__, *options, *forced.split(), source])
    record = cache_folder() / "cvcl" / hashlib.sha256(key.encode()).hexdigest()
    if device.platform.name == POCL:
        return _from_pocl(context, source, options, record)
    if binary := _read(record):
        with contextlib.suppress(cl.Error):
            return cl.Program(context, [device], [binary]).build(options)
    program = _compiled(context, source, options)
    _write(record, program.binaries[0])
    return program


def _compiled(context: cl.Context, source: str, options: list[str]) -> Any:
    return cl.Program(context, source).build(options, cache_dir=False)  # type: ignore[arg-type]


def _from_pocl(context: cl.Context, source: str, options: list[str], record: Path) -> Any:
    """PoCL caches builds itself, and aborts the process on a damaged one. So the record holds their checksums.

    A build's folder is named by a hash that PoCL does not tell. A new tag in the options gives a new folder.
    """
    root = Path(os.environ.get("POCL_CACHE_DIR") or cache_folder() / "pocl" / "kcache")
    tag, folders, known = json.loads(_read(record) or "[null, [], {}]")
    sound = tag and known.items() <= _checksums(root, folders).items()
    if not sound:
        tag, earlier = os.urandom(8).hex(), _folders(root)
    program = _compiled(context, source, [*options, f"-DBUILD_{tag}"])

    def note_new_files() -> None:
        found = _checksums(root, folders) | known
        if not sound or found != known:
            _write(record, json.dumps([tag, folders, found]).encode())

    if not sound:
        folders, known = list(_folders(root) - earlier), {}
        note_new_files()
    # Launches add the machine code.
    atexit.register(note_new_files)
    return program


def _folders(root: Path) -> set[str]:
    with contextlib.suppress(OSError):
        return {f"{group.name}/{name}" for group in root.glob("??") for name in os.listdir(group)}
    return set()


def _checksums(root: Path, folders: list[str]) -> dict[str, int]:
    with contextlib.suppress(OSError):
        patterns = [f"{each}/{kind}" for each in folders for kind in ("program.bc", "run/*/run.so")]
        names = [name for each in patterns for name in glob.glob(each, root_dir=root)]
        return {name: zlib.crc32((root / name).read_bytes()) for name in names}
    return {}


def _read(record: Path) -> bytes | None:
    try:
        data = record.read_bytes()
    except OSError:
        return None
    return data[32:] if hashlib.sha256(data[32:]).digest() == data[:32] else None


def _write(record: Path, data: bytes) -> None:
    # Two processes that write at once can only spoil the digest.
    with contextlib.suppress(OSError):
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(hashlib.sha256(data).digest() + data)
