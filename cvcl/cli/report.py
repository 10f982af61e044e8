"""What commands say on standard error."""

import sys

import click


def complain(message: str) -> None:
    """Write one line, over the progress bar if there is one."""
    clear = "\r\033[K" if sys.stderr.isatty() else ""
    click.echo(f"{clear}cvcl: {' '.join(part.strip() for part in printable(message).splitlines())}", err=True)


def printable(text: str) -> str:
    """Text that holds a file name, which may be in no encoding at all."""
    return click.format_filename(text)


def cause_of(failure: Exception) -> str:
    if isinstance(failure, OSError) and failure.strerror:
        return failure.strerror
    return str(failure) or type(failure).__name__
