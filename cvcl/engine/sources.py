"""Kernel text from the package's files. Includes are spliced here, because drivers key their caches on the text."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_DEFINE = re.compile(r"^\s*#\s*define (\w+)", re.MULTILINE)
_COMMENT = re.compile(r"[ \t]*//.*")


@cache
def _read(name: str) -> tuple[str, tuple[str, ...]]:
    """A file with the .cl files that it includes put in place, and the .h files that any of them includes."""
    headers: list[str] = []

    def splice(match: re.Match[str]) -> str:
        text, more = _included(match[1])
        headers.extend(more)
        return text

    # Without comments, rewording one leaves the drivers' caches valid.
    text = _COMMENT.sub("", files("cvcl").joinpath("kernels", name).read_text("utf-8"))
    return _INCLUDE.sub(splice, text), tuple(headers)


def _included(name: str) -> tuple[str, tuple[str, ...]]:
    """What stands in a file's place, and the headers that it needs. A header is itself one of those."""
    text, headers = _read(name)
    return ("", (*headers, name)) if name.endswith(".h") else (text, headers)


class Source:
    """A program being put together. Each .h file stands once, at the top; a .cl file stands wherever it is used."""

    def __init__(self, macros: dict[str, object]) -> None:
        self._top = _defined(macros)
        self._headers = dict.fromkeys(["engine/types.h", "engine/loops.h"])
        self._parts: list[str] = []

    def add(self, *lines: str) -> None:
        self._parts += lines

    def use(self, names: Iterable[str], macros: dict[str, object], glue: str = "") -> None:
        """Add files, then `glue`, under these macros. Those, and the files' own, end here."""
        text = ""
        for name in names:
            part, headers = _included(name)
            self._headers.update(dict.fromkeys(headers))
            text += part
        ended = dict.fromkeys([*(name.partition("(")[0] for name in macros), *_DEFINE.findall(text)])
        self.add(*_defined(macros), text, glue, *(f"#undef {name}" for name in ended))

    def __str__(self) -> str:
        return "\n".join([*self._top, *(_read(name)[0] for name in self._headers), *self._parts, ""])


def _defined(macros: dict[str, object]) -> list[str]:
    return [f"#define {name} {value}" for name, value in macros.items()]
