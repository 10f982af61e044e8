"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import stat
import zlib
from collections.abc import Collection, Iterable


def _draft_prefix(path: str) -> str:
    # A checksum, since the name itself may already be as long as names can be.
    return f".cvcl-{zlib.crc32(os.fsencode(os.path.basename(path))):08x}"


def write_atomically(path: str, parts: Iterable[bytes]) -> None:
    """Write a hidden draft beside `path` and rename it. A link is followed, and an old file's permissions stay."""
    path = os.path.realpath(path)
    old = os.stat(path) if os.path.exists(path) else None
    if old and not (stat.S_ISREG(old.st_mode) and os.access(path, os.W_OK)):
        raise OSError(errno.EACCES, "Not a writable file", path)
    draft = os.path.join(os.path.dirname(path), f"{_draft_prefix(path)}-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            file.writelines(parts)
            if old:
                # After a power cut, the rename may have reached the disk without the data that replaces the old file.
                file.flush()
                os.fsync(file.fileno())
                os.chmod(draft, stat.S_IMODE(old.st_mode))
        os.replace(draft, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def remove_drafts(paths: Collection[str]) -> None:
    """Delete the drafts of these files that a killed process left."""
    wanted = {(os.path.dirname(path), _draft_prefix(path)) for path in map(os.path.realpath, paths)}
    for folder in {folder for folder, _ in wanted}:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                if name.endswith(".part") and (folder, name.rpartition("-")[0]) in wanted:
                    os.unlink(os.path.join(folder, name))
