"""From the files, folders and globs on a command line to pairs of input and output. Nothing here writes."""

import glob
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import click

from cvcl.cli.sources import RAW_EXTENSIONS
from cvcl.imgcodecs.formats import BY_EXTENSION, extension_of

EXTENSIONS = (*BY_EXTENSION, *RAW_EXTENSIONS)


class Task(NamedTuple):
    source: str
    target: str


@dataclass
class Inputs:
    """What some names stand for. Each file comes with its path below the folder, or the glob's fixed start."""

    files: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # Files in folders whose extension is not an image's.
    others: list[str] = field(default_factory=list)
    has_folder: bool = False


def gather(names: Sequence[str], with_raw: bool, output: str | None = None) -> Inputs:
    """List the input files. Hidden files, and an output folder inside an input folder, are passed over."""
    inputs = Inputs()
    wanted = EXTENSIONS if with_raw else BY_EXTENSION
    for name in map(os.path.expanduser, names):
        if os.path.lexists(name) and not os.path.isdir(name):
            inputs.files.append((name, os.path.basename(name)))
            continue
        if os.path.isdir(name):
            base, matches, missing = name, [name], "the folder holds no images"
        else:
            # A folder may have brackets in its name, so the part of the pattern that exists is taken as it is.
            base = os.path.dirname(name)
            while base != os.path.dirname(base) and not os.path.isdir(base):
                base = os.path.dirname(base)
            matches = sorted(glob.glob(glob.escape(base) + name[len(base) :], recursive=True))
            missing = "no image matches" if re.search(r"[*?[]", name) else "No such file or directory"
        before = len(inputs.files)
        inputs.has_folder |= any(map(os.path.isdir, matches))
        inner = _inner_folder(output, base)
        for path in dict.fromkeys(path for match in matches for path in _walk(match, (), inputs.problems)):
            if inner and os.path.abspath(path).startswith(inner):
                continue
            if extension_of(path) in wanted and not _is_special(path):
                inputs.files.append((path, os.path.relpath(path, base or os.curdir)))
            else:
                inputs.others.append(path)
        if len(inputs.files) == before:
            inputs.problems.append(f"{name}: {missing}")
    return inputs


def _is_special(path: str) -> bool:
    """A pipe or a device, on which reading could wait for ever."""
    return os.path.exists(path) and not os.path.isfile(path)


def _inner_folder(output: str | None, base: str) -> str | None:
    """How the paths in the output folder start, if that lies inside an input folder."""
    if not output or not os.path.isdir(output):
        return None
    root, inner = (os.path.join(os.path.realpath(each), "") for each in (base, output))
    return os.path.join(os.path.abspath(base), inner[len(root) :]) if inner != root and inner.startswith(root) else None


def _walk(path: str, above: tuple[str, ...], problems: list[str]) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    elif (real := os.path.realpath(path)) not in above:
        try:
            names = sorted(os.listdir(path))
        except OSError as failure:
            problems.append(f"{path}: {failure.strerror}")
            return
        for name in names:
            if not name.startswith("."):
                yield from _walk(os.path.join(path, name), (*above, real), problems)


def _renamed(path: str, extension: str | None) -> str:
    if extension is None or _same_format(extension_of(path), extension):
        return path
    return os.path.splitext(path)[0] + extension


def _same_format(one: str, other: str) -> bool:
    return BY_EXTENSION.get(one, one) == BY_EXTENSION.get(other, other)


def pair(inputs: Inputs, output: str | None, extension: str | None, in_place: bool) -> list[Task]:
    """Give each input its output: in the folder `output`, at `output` itself, or with none, where the input is."""
    if output is None:
        return [Task(source, _renamed(source, extension)) for source, _ in inputs.files]
    is_single = len(inputs.files) == 1 and not inputs.has_folder
    suffix = extension_of(os.path.basename(output))
    if os.path.isdir(output) or not (suffix in EXTENSIONS or (suffix and is_single)):
        if os.path.exists(output) and not os.path.isdir(output):
            raise click.UsageError(f"-o {output} is a file; expected a folder")
        tasks = [Task(source, os.path.join(output, below)) for source, below in inputs.files]
        if in_place or extension is None:
            return [Task(source, _renamed(target, extension)) for source, target in tasks]
        return [Task(source, os.path.splitext(target)[0] + extension) for source, target in tasks]
    if not inputs.files:
        return []
    if not is_single:
        raise click.UsageError(f"-o {output} names one file, but the input is a folder or several files; name a folder")
    if suffix not in EXTENSIONS:
        raise click.UsageError(f"-o {output}: use one of {' '.join(EXTENSIONS)}, or end a folder's name with {os.sep}")
    if extension and not _same_format(suffix, extension):
        raise click.UsageError(f"--format {extension[1:]} contradicts -o {output}")
    return [Task(inputs.files[0][0], output)]


def identity(path: str) -> str:
    """The same text for any two names of one file, whether or not it exists yet."""
    real = os.path.realpath(path)
    return real.casefold() if sys.platform in ("darwin", "win32") else real


def checked(tasks: Sequence[Task], also_read: Collection[str], in_place: bool) -> list[Task]:
    """Drop repeats, and refuse the whole job if it would lose a file."""
    sources = {path: identity(path) for path in (*also_read, *(task.source for task in tasks))}
    read = set(sources.values())
    by_target: dict[str, Task] = {}
    for task in tasks:
        target = identity(task.target)
        first = by_target.setdefault(target, task)
        if sources[first.source] != sources[task.source]:
            raise click.UsageError(f"{first.source} and {task.source} would both be written to {task.target}")
        if target in read and target != sources[task.source]:
            raise click.UsageError(f"the result of {task.source} would overwrite {task.target}, which is another input")
        if target in read and not in_place:
            raise click.UsageError(f"{task.target} is an input; to overwrite it, add --in-place")
    return list(by_target.values())
