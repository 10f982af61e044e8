"""What commands say on standard error."""

import re
import sys

import click

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def complain(message: str) -> None:
    """Write one line, over the progress bar if there is one."""
    clear = "\r\033[K" if sys.stderr.isatty() else ""
    line = " ".join(part.strip() for part in message.split("\n"))
    click.echo(f"{clear}cvcl: {printable(line)}", err=True)


def printable(text: str) -> str:
    """Text that holds a file name, which may be in no encoding at all, or hold codes that a terminal would obey."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], click.format_filename(text))


def cause_of(failure: Exception) -> str:
    if isinstance(failure, OSError) and failure.strerror:
        return failure.strerror
    return str(failure) or type(failure).__name__
